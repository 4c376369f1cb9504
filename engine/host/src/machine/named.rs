//! The arrays and objects of the heap, under the names that lead to them now: `layers[1].W`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use warpscope_base::layout;
use warpscope_base::machine::{Region, RegionInfo};
use warpscope_script::ir::{GlobalId, StructKind, Type};

use super::Host;
use super::reach::index_text;
use crate::array::{Array, Header};
use crate::heap::FIELDS;

/// References that are followed beyond the variables themselves, nearest first.
const MOST_FOLLOWED: usize = 512;

/// A reference, and what a script would write for it.
struct Named {
    name: String,
    handle: u32,
    /// For the array of a list, how much of it is in use.
    count: Option<u32>,
}

/// An array's type, with no more than a list's `count` of elements.
pub fn shortened(ty: layout::Type, count: Option<u32>) -> layout::Type {
    match ty {
        layout::Type::Array { element, stride, .. } if count.is_some() => {
            layout::Type::Array { element, stride, count }
        }
        other => other,
    }
}

impl Host {
    pub(super) fn visible_globals(&self) -> impl Iterator<Item = GlobalId> {
        let program = &self.compiled.program;
        program.global_ids().filter(|id| !program[*id].generated && program[*id].group_shared.is_none())
    }

    pub(super) fn visible_global(&self, path: &str) -> Option<GlobalId> {
        self.visible_globals().find(|id| self.compiled.program[*id].path == path)
    }

    /// The array of a `List<T>`, and how much of it is in use.
    pub(super) fn list_contents(&self, list: u32) -> Option<(&Array, u32)> {
        let list = self
            .heap
            .array(list)
            .filter(|list| self.compiled.program.list_item(&list.header.ty).is_some())?;
        let fields = list.local_words(0, 2);
        let items = self.heap.array(fields[0])?;
        Some((items, fields[1].min(items.header.count)))
    }

    /// An object is its fields, and a box is its value.
    pub(super) fn shown_layout(&self, array: &Header) -> layout::Type {
        let program = &self.compiled.program;
        let layout = |ty: &Type| program.shown_layout(ty).unwrap_or_else(|| program.gpu_layout(ty));
        match program.class_of(&array.ty) {
            Some(class) if program[class].kind == StructKind::Box => layout(&program[class].fields[0].ty),
            Some(class) => layout(&Type::Struct(class)),
            None => {
                let element = array.ty.element_or_self();
                let element = program.element_layout(&element).unwrap_or_else(|| layout(&element));
                layout::Type::array(element, Some(array.count))
            }
        }
    }

    /// Adds the references in a value.
    fn references_in(&self, name: &str, ty: &Type, words: &[u32], found: &mut VecDeque<Named>) {
        let program = &self.compiled.program;
        match ty {
            Type::Struct(id) if self.compiled.layouts.holds_handles(ty) => {
                for ((index, field), offset) in
                    (0..).zip(&program[*id].fields).zip(self.compiled.layouts.offsets(*id))
                {
                    let name = program.name_within(name, ty, &[index]);
                    self.references_in(&name, &field.ty, &words[*offset as usize..], found);
                }
            }
            _ if self.referent(ty, words).is_some() => {
                found.push_back(Named { name: name.into(), handle: words[0], count: None })
            }
            _ => {}
        }
    }

    /// A variable that has no value yet may hold any word, so this tests the type too.
    pub(super) fn referent(&self, ty: &Type, words: &[u32]) -> Option<&Array> {
        let program = &self.compiled.program;
        let handle = *words.first()?;
        if !ty.is_array() || handle == FIELDS {
            return None;
        }
        let array = self.heap.array(handle)?;
        let fits = match (program.class_of(&array.header.ty), program.class_of(ty)) {
            (Some(own), Some(wanted)) => {
                program.is_subtype(own, wanted) || program[own].span == program[wanted].span
            }
            (None, None) => array.header.stride == self.compiled.layouts.stride(&ty.element_or_self()),
            _ => false,
        };
        fits.then_some(array)
    }

    fn named_references(&self, with_locals: bool) -> Vec<Named> {
        let program = &self.compiled.program;
        let mut pending = VecDeque::new();
        for id in self.visible_globals().filter(|id| !program[*id].attributes.password) {
            self.references_in(&program[id].path, &program[id].ty, &self.field_words(id), &mut pending);
        }
        if with_locals {
            for (local, words) in self.plain_locals() {
                self.references_in(&local.name, &local.ty, words, &mut pending);
            }
        }

        let most = pending.len() + MOST_FOLLOWED;
        let mut followed = BTreeSet::new();
        let mut named = Vec::new();
        while let Some(reference) = pending.pop_front() {
            if let Some(array) = self.heap.array(reference.handle).filter(|array| array.header.holds_handles)
                && followed.insert(reference.handle)
            {
                let is_object = program.class_of(&array.header.ty).is_some();
                let room = most.saturating_sub(named.len() + pending.len());
                let room = reference.count.map_or(room, |count| room.min(count as usize));
                for (index, words) in (0..).zip(array.local().chunks(array.header.stride as usize).take(room))
                {
                    let index = if is_object { String::new() } else { index_text(&array.header, index) };
                    self.references_in(
                        &(reference.name.clone() + &index),
                        &array.header.ty.element_or_self(),
                        words,
                        &mut pending,
                    );
                }
                if let Some((items, count)) = self.list_contents(reference.handle)
                    && let Some(last) = pending.back_mut()
                    && self.heap.array(last.handle).is_some_and(|array| array.header.id == items.header.id)
                {
                    last.count = Some(count);
                }
            }
            named.push(reference);
        }
        named
    }

    pub(super) fn name_in_fields(&self, handle: u32) -> Option<String> {
        self.named_references(false).into_iter().find(|named| named.handle == handle).map(|named| named.name)
    }

    /// Those that hold only what a debugger can read as numbers.
    pub(super) fn named_arrays(&self, with_locals: bool) -> Vec<RegionInfo> {
        let region = |array: &Array, name: String, ty: layout::Type| RegionInfo {
            region: Region::Buffer(array.header.id),
            name,
            bytes: ty.size(),
            ty,
            writable: true,
            texture: None,
        };
        let mut regions = Vec::new();
        let mut names = BTreeMap::new();
        for Named { name, handle, count } in self.named_references(with_locals) {
            names.entry(handle).or_insert_with(|| name.clone());
            if let Some(array) = self.heap.array(handle).filter(|array| array.header.count > 0)
                && let Some(ty) = self.plain_layout(&array.header)
            {
                regions.push(region(array, name, shortened(ty, count)));
            }
        }
        for (pool, ty) in self.pool_layouts(&names) {
            regions.push(region(pool, String::new(), ty));
        }
        if let Some(fields) = self.heap.array(FIELDS).filter(|fields| fields.word_count() > 0) {
            regions.push(region(fields, String::new(), self.compiled.kernels.fields_layout()));
        }
        regions
    }

    /// Of an array of plain values; or of an object, without its references and strings.
    fn plain_layout(&self, array: &Header) -> Option<layout::Type> {
        let program = &self.compiled.program;
        let shown = self.shown_layout(array);
        let (Some(class), layout::Type::Struct(whole), true) =
            (program.class_of(&array.ty), &shown, array.holds_handles)
        else {
            // One that a kernel has used has a buffer, which would otherwise be shown as bare words.
            let is_bound_array = array.has_own_buffer && program.class_of(&array.ty).is_none();
            return (!array.holds_handles || is_bound_array).then_some(shown);
        };
        let fields = whole.members.iter().zip(&program[class].fields);
        let plain = fields.filter(|(_, field)| !self.compiled.layouts.holds_handles(&field.ty));
        let members: Vec<_> = plain.map(|(member, _)| member.clone()).collect();
        let has_any = program[class].kind == StructKind::Object && !members.is_empty();
        has_any.then(|| layout::Type::Struct(layout::StructType { members, ..(**whole).clone() }.into()))
    }
}
