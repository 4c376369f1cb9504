//! Which of the user's places and names the WGSL stands for, and which of it is hidden.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use warpscope_base::layout::Type;
use warpscope_base::shader::{MappedName, Mapping, Origin, Role, Shader};
use warpscope_base::source::Span;

use crate::text::outline::Outline;

pub struct Places<'a> {
    shader: &'a Shader,
    /// By start, outer ones first.
    mappings: Vec<Nested<'a>>,
    /// By the byte at which each is declared.
    names: BTreeMap<usize, &'a MappedName>,
}

/// A mapping of generated code to the source.
struct Nested<'a> {
    generated: Range<usize>,
    mapping: &'a Mapping,
    /// The index of the one around it.
    outer: Option<usize>,
}

impl<'a> Places<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        let mut places = Self { shader, mappings: Vec::new(), names: BTreeMap::new() };
        let Origin::Generated(map) = &shader.origin else { return places };
        places.names = map.names.iter().map(|name| (name.declared_at as usize, name)).collect();

        // Of mappings of the same bytes, a statement's counts as the outermost and a plain access's as the innermost.
        let mut sorted: Vec<&Mapping> = map.mappings.iter().collect();
        sorted.sort_by_key(|mapping| {
            let Mapping { generated, role, .. } = mapping;
            (generated.start, Reverse(generated.end), *role != Role::Statement, *role == Role::PlainAccess)
        });
        for mapping in sorted {
            let generated = mapping.generated.start as usize..mapping.generated.end as usize;
            let outer = places.around(generated.clone()).next();
            places.mappings.push(Nested { generated, mapping, outer });
        }
        places
    }

    /// The index of the first mapping that starts after a byte.
    fn first_after(&self, offset: usize) -> usize {
        self.mappings.partition_point(|nested| nested.generated.start <= offset)
    }

    /// The indices of the mappings that cover a range, innermost first.
    fn around(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let last_begun = self.first_after(range.start).checked_sub(1);
        std::iter::successors(last_begun, |&index| self.mappings[index].outer)
            .filter(move |&index| range.end <= self.mappings[index].generated.end)
    }

    fn innermost(&self, range: Range<usize>) -> Option<&'a Mapping> {
        self.around(range).next().map(|index| self.mappings[index].mapping)
    }

    pub fn span(&self, range: Range<usize>) -> Option<Span> {
        match self.shader.origin {
            Origin::Files(_) => self.shader.source_span(range),
            Origin::Generated(_) => self.innermost(range).map(|mapping| mapping.source),
        }
    }

    pub fn is_plain_access(&self, range: Range<usize>) -> bool {
        self.innermost(range).is_some_and(|mapping| mapping.role == Role::PlainAccess)
    }

    /// The user's name for what is declared here, and the type to show it as.
    pub fn name(&self, declared: Range<usize>) -> Option<(&'a str, Option<&'a Type>)> {
        match &self.shader.origin {
            Origin::Files(map) => {
                map.span(declared.clone()).map(|_| (map.written_name(&self.shader.text[declared]), None))
            }
            Origin::Generated(_) => {
                self.names.get(&declared.start).map(|mapped| (&*mapped.name, mapped.ty.as_ref()))
            }
        }
    }

    /// For each statement of the outline that takes a step, the place that a debugger shows.
    pub fn steps(&self, outline: &Outline) -> Vec<Option<Span>> {
        // One statement of a script may become several of WGSL. Only the first takes its step.
        let mut is_taken = vec![false; self.mappings.len()];
        let mut steps = Vec::new();
        for statement in &outline.statements {
            let step = if !statement.takes_step {
                None
            } else if let Origin::Files(_) = self.shader.origin {
                self.span(statement.range.clone())
            } else if let Some(index) = self.source_statement(&statement.range)
                && !is_taken[index]
            {
                is_taken[index] = true;
                Some(self.mappings[index].mapping.source)
            } else {
                None
            };
            steps.push(step);
        }
        steps
    }

    /// The index of the statement's mapping that a generated statement belongs to.
    fn source_statement(&self, range: &Range<usize>) -> Option<usize> {
        let is_statement = |&index: &usize| self.mappings[index].mapping.role == Role::Statement;
        // A header's mapping may cover its condition alone, so look inside before looking around.
        let starts_inside = |&index: &usize| self.mappings[index].generated.start < range.end;
        let mut inside = (self.first_after(range.start)..self.mappings.len()).take_while(starts_inside);
        inside.find(is_statement).or_else(|| self.around(range.start..range.start + 1).find(is_statement))
    }
}
