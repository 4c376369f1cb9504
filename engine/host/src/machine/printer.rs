//! Makes JSON of a field that has no layout, in time and room that grow only with what it holds.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::Value as Json;
use warpscope_base::json;
use warpscope_base::memory::BufferId;
use warpscope_script::ir::{Field, GlobalId, StructId, StructKind, Type};

use super::Host;
use crate::array::{Array, Location};
use crate::compiled::Compiled;

/// Objects and arrays within one another that are followed.
const DEEPEST: usize = 32;
/// Values that one field may print of what it has printed already. Shared objects could double at each level.
const REPEATED_VALUES: usize = 200_000;
/// Bytes of a string that count as one value.
const VALUE_BYTES: usize = 64;
const LEFT_OUT: &str = "…";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// An object is `[{…}]` with all its fields, and a list is such an object.
    Whole,
    /// The start of that, which is cheap enough for every frame of an animation.
    Start,
    /// What a control edits. A list is its items, and an object is `{…}` with its public values.
    Control,
}

impl Detail {
    fn most_cells(self) -> usize {
        match self {
            Self::Whole => usize::MAX,
            Self::Start => 2048,
            Self::Control => 65_536,
        }
    }
}

/// For each of some buffers, a word's index and the words from there on.
pub type DeviceWords = BTreeMap<BufferId, (u32, Vec<u32>)>;

pub struct FieldJson {
    pub json: Json,
    /// Something was left out, for its size or as a cycle.
    pub is_cut: bool,
    /// The words that only the device has, without which parts of it say "(on the device)".
    pub missing: BTreeMap<BufferId, Range<u32>>,
}

impl Compiled {
    /// Whether the control of an object has a line for one of its fields.
    pub fn is_edited_in_object(&self, field: &Field) -> bool {
        field.public && (field.ty == Type::String || !self.layouts.holds_handles(&field.ty))
    }
}

pub(super) struct Printer<'a> {
    host: &'a Host,
    detail: Detail,
    fetched: &'a DeviceWords,
    /// The handles that lead to the part in progress. To meet one again is a cycle.
    path: Vec<u32>,
    printed: BTreeSet<u32>,
    repeats_left: usize,
    cells_left: usize,
    is_cut: bool,
    missing: BTreeMap<BufferId, Range<u32>>,
}

impl<'a> Printer<'a> {
    pub fn field(host: &'a Host, id: GlobalId, detail: Detail, fetched: &'a DeviceWords) -> FieldJson {
        let mut printer = Self {
            host,
            detail,
            fetched,
            path: Vec::new(),
            printed: BTreeSet::new(),
            repeats_left: REPEATED_VALUES,
            cells_left: detail.most_cells(),
            is_cut: false,
            missing: BTreeMap::new(),
        };
        let json = printer.json(&host.compiled.program[id].ty, &host.field_words(id));
        FieldJson { json, is_cut: printer.is_cut, missing: printer.missing }
    }

    /// Whether there is room for the object with this handle, which holds so many values.
    fn admits(&mut self, handle: u32, values: usize) -> bool {
        if self.printed.insert(handle) {
            return true;
        }
        let left = self.repeats_left.checked_sub(values);
        self.repeats_left = left.unwrap_or(0);
        left.is_some()
    }

    fn leave_out(&mut self) -> Json {
        self.is_cut = true;
        LEFT_OUT.into()
    }

    fn json(&mut self, ty: &Type, words: &[u32]) -> Json {
        let Host { compiled, heap, .. } = self.host;
        match ty {
            Type::String => {
                let text = heap.text(words[0]);
                if self.admits(words[0], text.len() / VALUE_BYTES) { text.into() } else { self.leave_out() }
            }
            Type::Struct(id) => self.fields(*id, words),
            Type::Array(..) | Type::Image => self.reference(words[0]),
            _ => compiled.program.layout(ty).map_or(Json::Null, |layout| json::decode_at(&layout, words, 0)),
        }
    }

    fn fields(&mut self, id: StructId, words: &[u32]) -> Json {
        let compiled = &self.host.compiled;
        let declared = &compiled.program[id];
        let offsets = compiled.layouts.offsets(id);
        if declared.kind == StructKind::Nullable {
            let value = &words[offsets[1] as usize..];
            return if words[0] == 0 { Json::Null } else { self.json(&declared.fields[1].ty, value) };
        }
        let is_edited_object = self.detail == Detail::Control && declared.kind.is_object();
        let members = declared.fields.iter().zip(offsets);
        members
            .filter(|(field, _)| !is_edited_object || compiled.is_edited_in_object(field))
            .map(|(field, at)| (field.name.clone(), self.json(&field.ty, &words[*at as usize..])))
            .collect()
    }

    fn reference(&mut self, handle: u32) -> Json {
        let host = self.host;
        let Some(array) = host.heap.array(handle) else { return Json::Null };
        if self.path.len() == DEEPEST
            || self.path.contains(&handle)
            || !self.admits(handle, array.word_count())
        {
            return self.leave_out();
        }

        let header = &array.header;
        let is_control = self.detail == Detail::Control;
        let list = if is_control { host.list_contents(handle) } else { None };
        let (shown, count) = list.unwrap_or((array, header.count));
        self.path.push(handle);
        let items = self.elements(shown, count);
        self.path.pop();
        let Some(mut items) = items else { return "(on the device)".into() };

        if is_control && list.is_none() && host.compiled.program.class_of(&header.ty).is_some() {
            return items.pop().unwrap_or_default();
        }
        // Lists within lists, from the last index outwards.
        let rows =
            |items: Vec<Json>, length: &u32| items.chunks(*length.max(&1) as usize).map(Json::from).collect();
        let inner = if header.ty == Type::Image { &[] } else { &header.lengths[1..header.rank.into()] };
        inner.iter().rfold(items, rows).into()
    }

    /// The first `count` of an array. `None` if their words have yet to be fetched.
    fn elements(&mut self, array: &'a Array, count: u32) -> Option<Vec<Json>> {
        let stride = array.header.stride as usize;
        let shown = (count as usize).min(self.cells_left / stride);
        let cells = 0..shown * stride;
        self.cells_left -= cells.len();

        let words = self.first_words(array, array.header.words_of(cells.clone()).end);
        // References that a kernel stores are read back at once, so the host's old copy leads to all else that must be fetched.
        if words.is_none() && !array.header.holds_handles {
            return None;
        }
        let element = array.header.ty.element_or_self();
        let contents = array.cells_in(words.as_deref().unwrap_or(array.local()), cells);
        let mut items: Vec<Json> = contents.chunks(stride).map(|item| self.json(&element, item)).collect();
        if shown < count as usize {
            items.push(self.leave_out());
        }
        words.map(|_| items)
    }

    fn first_words(&mut self, array: &'a Array, count: usize) -> Option<Cow<'a, [u32]>> {
        let stale_at = if array.is_fresh(0..count) { None } else { array.header.location() };
        let Some(Location { buffer, word }) = stale_at else { return Some(array.local_words(0, count)) };
        let within = |(first, words): &'a (u32, Vec<u32>)| {
            words.get(word.checked_sub(*first)? as usize..)?.get(..count)
        };
        if let Some(words) = self.fetched.get(&buffer).and_then(within) {
            return Some(words.into());
        }
        let end = word + count as u32;
        let range = self.missing.entry(buffer).or_insert(word..end);
        *range = range.start.min(word)..range.end.max(end);
        None
    }
}
