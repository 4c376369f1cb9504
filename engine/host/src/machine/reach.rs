//! Follows a kernel's ways through the heap, as a launch must: see [`warpscope_script::ir::Reached`].

use std::collections::HashSet;

use warpscope_script::ir::{Reached, Type, Way};

use super::Host;
use super::launch::Launch;
use crate::array::Header;

/// A longer name keeps only its end: that of a linked list's last node would be as long as the list.
const LONGEST_NAME: usize = 80;

/// One array or object that a way leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Found {
    pub way: usize,
    pub handle: u32,
    /// Which of the way's sources gave it.
    source: usize,
    /// The earlier one that it was found in, and the element of that.
    within: Option<(usize, u32)>,
}

/// The search for all of them.
struct Search<'r> {
    ways: &'r [Reached],
    found: Vec<Found>,
    seen: HashSet<(usize, u32)>,
    first_null: Option<usize>,
}

impl Search<'_> {
    fn add(&mut self, found: Found) {
        if found.handle == 0 {
            self.first_null = self.first_null.or(self.ways[found.way].is_required.then_some(found.way));
        } else if self.seen.insert((found.way, found.handle)) {
            self.found.push(found);
        }
    }
}

/// `[3]`, or `[1, 0]`, for an element by its flat index.
pub fn index_text(array: &Header, mut flat: u32) -> String {
    let mut indices = Vec::new();
    for length in array.lengths[..array.rank.into()].iter().rev() {
        indices.insert(0, (flat % length).to_string());
        flat /= length;
    }
    format!("[{}]", indices.join(", "))
}

impl Host {
    /// Fails with a way that must not lead to null, and does.
    pub(super) fn follow_ways(&self, launch: &Launch) -> Result<Vec<Found>, usize> {
        let program = &self.compiled.program;
        let kernel = &program[launch.kernel];
        let offset = |ty: &Type, path: &[u32]| self.compiled.layouts.offset_within(program, ty, path);
        let mut search =
            Search { ways: &kernel.reached, found: Vec::new(), seen: HashSet::new(), first_null: None };
        // For each way, those that go on from it.
        let mut onward = vec![Vec::new(); kernel.reached.len()];
        for (way, reached) in kernel.reached.iter().enumerate() {
            for (source, step) in reached.sources.iter().enumerate() {
                let handle = match step {
                    Way::Field(id, path) => self.field_word(*id, offset(&program[*id].ty, path)),
                    Way::Argument(index, path) => {
                        self.state.memory[self.argument_address(launch, *index)
                            + offset(&kernel.locals[*index as usize].ty, path)]
                    }
                    Way::Element(from, _) | Way::Among(from) | Way::Also(from) => {
                        onward[*from].push((way, source));
                        continue;
                    }
                };
                search.add(Found { way, handle, source, within: None });
            }
        }

        let mut next = 0;
        while let Some(&Found { way: from, handle, .. }) = search.found.get(next) {
            let array = self.heap.array(handle);
            for (array, &(way, source)) in array.into_iter().cycle().zip(&onward[from]) {
                let step = |handle, element| Found { way, handle, source, within: Some((next, element)) };
                match &kernel.reached[way].sources[source] {
                    Way::Element(_, path) => {
                        let first = offset(&kernel.reached[from].ty.element_or_self(), path);
                        for element in 0..array.header.count {
                            let word = first + (element * array.header.stride) as usize;
                            search.add(step(array.local().get(word).copied().unwrap_or(0), element));
                        }
                    }
                    Way::Among(_) if array.header.ty != kernel.reached[way].ty => {}
                    _ => search.add(step(handle, 0)),
                }
            }
            next += 1;
        }
        search.first_null.map_or(Ok(search.found), Err)
    }

    /// How much of an array is in use, if a launch found it in a list.
    pub(super) fn list_count(&self, launch: &Launch, items: u32) -> Option<u32> {
        let (list, _) = launch.found.iter().find(|found| found.handle == items)?.within?;
        self.list_contents(launch.found[list].handle).map(|(_, count)| count)
    }

    /// What the kernel would call each: `layers[1].W`.
    pub(super) fn names_of(&self, launch: &Launch) -> Vec<String> {
        let program = &self.compiled.program;
        let kernel = &program[launch.kernel];
        let mut names: Vec<String> = Vec::new();
        for found in &launch.found {
            let (from, element) = found.within.unwrap_or_default();
            let name = match &kernel.reached[found.way].sources[found.source] {
                Way::Field(id, path) => program.name_within(&program[*id].path, &program[*id].ty, path),
                Way::Argument(index, path) => {
                    let parameter = &kernel.locals[*index as usize];
                    program.name_within(&parameter.name, &parameter.ty, path)
                }
                Way::Element(way, path) => {
                    let ty = &kernel.reached[*way].ty;
                    let index = match self.heap.array(launch.found[from].handle) {
                        Some(array) if program.class_of(ty).is_none() => index_text(&array.header, element),
                        _ => String::new(),
                    };
                    program.name_within(&(names[from].clone() + &index), &ty.element_or_self(), path)
                }
                Way::Among(_) | Way::Also(_) => names[from].clone(),
            };
            let start = name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME));
            names.push(if start == 0 { name } else { format!("…{}", &name[start..]) });
        }
        names
    }
}
