//! Which of the user's places and names the WGSL stands for, and which of it is hidden.

use std::collections::BTreeMap;
use std::ops::Range;

use warpscope_base::layout::Type;
use warpscope_base::shader::{MappedName, Mapping, Origin, Role, Shader};
use warpscope_base::source::Span;

use crate::text::outline::Outline;

pub struct Places<'a> {
    shader: &'a Shader,
    /// By start, outer ones first, each with the index of the one around it.
    mappings: Vec<(&'a Mapping, Option<usize>)>,
    names: BTreeMap<usize, &'a MappedName>,
}

impl<'a> Places<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        let mut it = Self { shader, mappings: Vec::new(), names: BTreeMap::new() };
        let Origin::Generated(map) = &shader.origin else { return it };
        it.names = map.names.iter().map(|name| (name.declared_at as usize, name)).collect();
        let mut sorted: Vec<&Mapping> = map.mappings.iter().collect();
        sorted.sort_by_key(|it| {
            (
                it.generated.start,
                u32::MAX - it.generated.end,
                it.role != Role::Statement,
                it.role == Role::PlainAccess,
            )
        });
        for mapping in sorted {
            let range = mapping.generated.start as usize..mapping.generated.end as usize;
            let outer = it.around(range).next();
            it.mappings.push((mapping, outer));
        }
        it
    }

    /// The mappings that cover a range, innermost first.
    fn around(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let last = self.mappings.partition_point(|(it, _)| it.generated.start as usize <= range.start);
        std::iter::successors(last.checked_sub(1), |&index| self.mappings[index].1)
            .filter(move |&index| range.end <= self.mappings[index].0.generated.end as usize)
    }

    pub fn span(&self, range: Range<usize>) -> Option<Span> {
        match self.shader.origin {
            Origin::File { .. } => self.shader.source_span(range),
            Origin::Generated(_) => self.around(range).next().map(|index| self.mappings[index].0.source),
        }
    }

    pub fn is_plain_access(&self, range: Range<usize>) -> bool {
        self.around(range).next().is_some_and(|index| self.mappings[index].0.role == Role::PlainAccess)
    }

    /// The user's name for what is declared here, and the type to show it as.
    pub fn name(&self, declared: Range<usize>) -> Option<(&'a str, Option<&'a Type>)> {
        match self.shader.origin {
            Origin::File { bytes, .. } => {
                (declared.start < bytes as usize).then(|| (&self.shader.text[declared], None))
            }
            Origin::Generated(_) => self.names.get(&declared.start).map(|it| (&*it.name, it.ty.as_ref())),
        }
    }

    /// For each statement of the outline that takes a step, the place that a debugger shows.
    pub fn steps(&self, outline: &Outline) -> Vec<Option<Span>> {
        let mut is_taken = vec![false; self.mappings.len()];
        let is_statement = |index: &usize| self.mappings[*index].0.role == Role::Statement;
        let mut step = |range: &Range<usize>| {
            if let Origin::File { .. } = self.shader.origin {
                return self.span(range.clone());
            }
            // A header's mapping may cover its condition alone.
            let next = self.mappings.partition_point(|(it, _)| it.generated.start as usize <= range.start);
            let starts_inside =
                |index: &usize| (self.mappings[*index].0.generated.start as usize) < range.end;
            let inside = (next..self.mappings.len()).take_while(starts_inside).find(is_statement);
            let index = inside.or_else(|| self.around(range.start..range.start + 1).find(is_statement))?;
            (!std::mem::replace(&mut is_taken[index], true)).then(|| self.mappings[index].0.source)
        };
        outline.statements.iter().map(|it| if it.takes_step { step(&it.range) } else { None }).collect()
    }
}
