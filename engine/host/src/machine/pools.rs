//! Pools: the arrays or objects of one type among which a kernel's threads choose, together in one buffer.
//!
//! An array keeps its slot from one launch to the next, so nothing moves unless it has changed. A pool and the table of
//! slots are arrays of the heap themselves, and a launch binds them like any other.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use warpscope_base::command::{Command, Packed, REFERENCES_REGION, View};
use warpscope_base::layout::{self, Member, StructType};
use warpscope_base::memory::BufferId;
use warpscope_script::ir::{Reached, Scalar, Type};

use super::launch::Launch;
use super::reach::Found;
use super::{Host, Interruption};
use crate::array::{Array, Location};
use crate::heap::FIELDS;
use crate::small;

const ROW_WORDS: usize = 4;
/// A pool goes by so many of the ways that lead into it.
const WAYS_IN_A_NAME: usize = 3;

#[derive(Clone, Copy)]
struct Pool {
    handle: u32,
    used_words: u32,
}

#[derive(Clone, Default)]
pub struct Pools {
    by_type: BTreeMap<Type, Pool>,
    /// The handle of the table, or null.
    table: u32,
    /// For each type an empty array, which is bound in place of null.
    empties: BTreeMap<Type, u32>,
}

impl Pools {
    pub fn handles(&self) -> impl Iterator<Item = u32> {
        self.by_type
            .values()
            .map(|pool| pool.handle)
            .chain([self.table])
            .chain(self.empties.values().copied())
    }
}

/// The names of a kernel's last launch, which take far longer to make than to compare.
pub struct KnownViews {
    found: Vec<Found>,
    packed: Vec<Packed>,
    views: Vec<View>,
}

impl Host {
    pub(super) fn empty_array(&mut self, ty: &Type) -> u32 {
        if !self.state.pools.empties.contains_key(ty) {
            let handle = self.heap.add_array(self.blank_array(ty, &[0]));
            self.state.pools.empties.insert(ty.clone(), handle);
        }
        self.state.pools.empties[ty]
    }

    fn words_in(&self, handle: u32) -> u32 {
        self.heap.array(handle).map_or(0, Array::word_count) as u32
    }

    /// Brings a launch's arrays of one type into their pool, up to date. Gives the handle of the pool.
    pub(super) fn gather(&mut self, launch: &mut Launch, ty: &Type) -> Result<u32, Interruption> {
        let compiled = self.compiled.clone();
        let ways = &compiled.program[launch.kernel].reached;
        let is_gathered = |way: usize| ways[way].is_pooled && ways[way].is_accessed && ways[way].ty == *ty;
        // Each with whether the kernel may write it.
        let mut members: BTreeMap<u32, bool> = BTreeMap::new();
        for found in launch.found.iter().filter(|found| is_gathered(found.way)) {
            *members.entry(found.handle).or_default() |= ways[found.way].is_written;
        }
        let names: BTreeSet<&str> =
            (0..ways.len()).filter(|way| is_gathered(*way)).map(|way| ways[way].name.as_str()).collect();
        let name = Vec::from_iter(names.into_iter().take(WAYS_IN_A_NAME)).join(", ");
        let mut pool = self.pool_with_room(launch, ty, &name, &members)?;

        let buffer = self.buffer_of(pool.handle);
        let mut runs = Vec::new();
        for (handle, is_written) in members {
            self.move_into(&mut pool, handle);
            let Some(array) = self.heap.array_mut(handle) else { continue };
            runs.extend(array.take_changes());
            array.note_use(is_written);
            let offset = array.header.slot.map_or(0, |slot| slot.word * 4);
            launch.packed.push(Packed {
                buffer: array.header.id,
                pack: buffer,
                offset,
                bytes: array.word_count() as u32 * 4,
            });
        }
        self.state.pools.by_type.insert(ty.clone(), pool);
        if !runs.is_empty() {
            self.state.commands.push(Command::Write { buffer, runs: joined(runs), cause: Some(launch.span) });
        }
        Ok(pool.handle)
    }

    /// The pool that a type has; or if that is too small, a new one that has taken over its living arrays.
    fn pool_with_room(
        &mut self,
        launch: &Launch,
        ty: &Type,
        name: &str,
        members: &BTreeMap<u32, bool>,
    ) -> Result<Pool, Interruption> {
        let old = self.state.pools.by_type.get(ty).copied();
        let old_buffer = old.map(|old| self.buffer_of(old.handle));
        let has_slot = |array: &Array| array.header.slot.is_some_and(|slot| Some(slot.buffer) == old_buffer);
        let newcomers =
            members.keys().filter_map(|handle| self.heap.array(*handle)).filter(|array| !has_slot(array));
        let more_words: u64 = newcomers.map(|array| array.word_count() as u64).sum();
        if let Some(old) = old
            && u64::from(old.used_words) + more_words <= self.words_in(old.handle).into()
        {
            return Ok(old);
        }

        let residents = self.heap.handles(|array| has_slot(array) && array.header.is_pooled);
        let all: BTreeSet<u32> = residents.iter().chain(members.keys()).copied().collect();
        let needed: u64 = all.iter().map(|handle| u64::from(self.words_in(*handle))).sum();
        self.within_limit(|| format!("all of `{name}` together take"), needed * 4, launch.span)?;
        // One that has grown once is likely to again.
        let wanted = if old.is_some() { needed + needed / 2 } else { needed };
        let words = wanted.min(self.compiled.kernels.binding_limit() / 4) as u32;
        let element = ty.element_or_self();
        let count = match element {
            Type::Small(small) => words.saturating_mul(small::per_word(small) as u32),
            _ => words / self.compiled.layouts.stride(&element),
        };
        let handle = self.heap.add_array(self.blank_array(&Type::array(element), &[count]));
        self.give_own_buffer(handle, name);

        let mut pool = Pool { handle, used_words: 0 };
        for resident in residents {
            self.move_into(&mut pool, resident);
        }
        Ok(pool)
    }

    /// Gives an array a slot if it has none, and moves the device's copy there.
    fn move_into(&mut self, pool: &mut Pool, handle: u32) {
        let buffer = self.buffer_of(pool.handle);
        let Some(array) = self.heap.array_mut(handle) else { return };
        let length = array.word_count() as u32;
        let from = array.header.location();
        let slot = array.header.slot.filter(|slot| slot.buffer == buffer).unwrap_or_else(|| {
            pool.used_words += length;
            Location { buffer, word: pool.used_words - length }
        });
        array.header.slot = Some(slot);
        array.header.is_pooled = true;
        if let Some(from) = from.filter(|from| *from != slot) {
            self.copy_on_device(from, slot, length);
        }
    }

    /// Writes the rows of a launch's pooled arrays, once they have their slots. Gives the handle of the table.
    pub(super) fn fill_table(&mut self, launch: &Launch) -> u32 {
        let compiled = self.compiled.clone();
        let ways = &compiled.program[launch.kernel].reached;
        let pooled = || launch.found.iter().filter(|found| ways[found.way].is_pooled);
        let rows = pooled().map(|found| found.handle - FIELDS + 1).max().unwrap_or(1);
        if (self.words_in(self.state.pools.table) as usize) < rows as usize * ROW_WORDS {
            let table =
                self.blank_array(&Type::array(Type::Vector(Scalar::Int, 4)), &[rows.next_power_of_two()]);
            self.state.pools.table = self.heap.add_array(table);
            self.give_own_buffer(self.state.pools.table, REFERENCES_REGION);
        }
        for found in pooled() {
            let Some(Array { header, .. }) = self.heap.array(found.handle) else { continue };
            let word = header.slot.map_or(0, |slot| slot.word);
            let start =
                header.packed.map_or(word / header.stride, |small| word * small::per_word(small) as u32);
            let [x, y, z] = header.lengths;
            let row = [start, compiled.program.class_of(&header.ty).map_or(x, |class| class.0), y, z];
            let at = (found.handle - FIELDS) as usize * ROW_WORDS;
            if let Some(table) = self.heap.array_mut(self.state.pools.table)
                && table.local().get(at..at + ROW_WORDS) != Some(&row)
            {
                table.write(at..at + ROW_WORDS).copy_from_slice(&row);
            }
        }
        self.upload(self.state.pools.table, false, None);
        self.state.pools.table
    }

    /// The pools of a launch and its objects, each as the members that the kernel would name.
    pub(super) fn views_of_references(&mut self, launch: &Launch) -> Vec<View> {
        if let Some(known) = self.known_views.get(&launch.kernel)
            && known.found == launch.found
            && known.packed == launch.packed
            && !launch.packed.is_empty()
        {
            return known.views.clone();
        }
        let program = &self.compiled.program;
        let ways = &program[launch.kernel].reached;
        let mut members: BTreeMap<BufferId, BTreeMap<u32, Member>> = BTreeMap::new();
        for (found, name) in launch.found.iter().zip(self.names_of(launch)) {
            let Some(array) = self.heap.array(found.handle) else { continue };
            let Reached { is_accessed, is_pooled, .. } = ways[found.way];
            let is_object = program.class_of(&array.header.ty).is_some();
            let location = if is_pooled {
                array.header.slot
            } else {
                Some(Location { buffer: array.header.id, word: 0 })
            };
            if is_accessed
                && (is_pooled || is_object)
                && array.word_count() > 0
                && let Some(Location { buffer, word }) = location
            {
                let member = || Member { name, ty: self.shown_layout(&array.header), offset: word * 4 };
                members.entry(buffer).or_default().entry(word).or_insert_with(member);
            }
        }
        let view = |(buffer, members)| View { buffer, name: String::new(), ty: pool_layout(members) };
        let views: Vec<View> = members.into_iter().map(view).collect();
        let known =
            KnownViews { found: launch.found.clone(), packed: launch.packed.clone(), views: views.clone() };
        self.known_views.insert(launch.kernel, known);
        views
    }

    /// Each pool, as the arrays that lie in it now. `names` are by handle.
    pub(super) fn pool_layouts(&self, names: &BTreeMap<u32, String>) -> Vec<(&Array, layout::Type)> {
        if self.state.pools.by_type.is_empty() {
            return Vec::new();
        }
        let mut members: BTreeMap<BufferId, BTreeMap<u32, Member>> = BTreeMap::new();
        for handle in self.heap.handles(|array| array.header.is_pooled && array.word_count() > 0) {
            if let Some(Array { header, .. }) = self.heap.array(handle)
                && let Some(Location { buffer, word }) = header.slot
            {
                let unnamed = || format!("({})", self.compiled.program.type_name(&header.ty));
                let name = names.get(&handle).cloned().unwrap_or_else(unnamed);
                let member = Member { name, ty: self.shown_layout(header), offset: word * 4 };
                members.entry(buffer).or_default().insert(word, member);
            }
        }
        let pools = self.state.pools.by_type.values().filter_map(|pool| self.heap.array(pool.handle));
        pools.filter_map(|pool| Some((pool, pool_layout(members.remove(&pool.header.id)?)))).collect()
    }
}

/// The members are by their first words.
pub(super) fn pool_layout(members: BTreeMap<u32, Member>) -> layout::Type {
    let members: Vec<Member> = members.into_values().collect();
    let size = members.last().map_or(0, |last| last.offset + last.ty.size());
    layout::Type::Struct(StructType { name: "Pool".into(), members, size, align: 4 }.into())
}

/// Runs that touch become one: a pool of small objects would otherwise be sent in as many pieces.
fn joined(runs: Vec<(u32, Rc<[u32]>)>) -> Vec<(u32, Rc<[u32]>)> {
    let touch = |one: &(u32, Rc<[u32]>), next: &(u32, Rc<[u32]>)| one.0 + one.1.len() as u32 == next.0;
    let join = |runs: &[(u32, Rc<[u32]>)]| {
        (runs[0].0, runs.iter().flat_map(|(_, words)| words.iter().copied()).collect())
    };
    runs.chunk_by(touch).map(join).collect()
}
