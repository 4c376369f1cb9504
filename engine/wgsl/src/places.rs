//! Which of the user's places and names the WGSL stands for, and which of it is hidden.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use warpscope_base::layout::Type;
use warpscope_base::shader::{Mapping, Origin, Role, Shader, SourceMap};
use warpscope_base::source::Span;
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::{Block, Module, Name, Statement, StatementKind};

#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub shader: &'a Shader,
    pub index: &'a MapIndex,
}

impl<'a> Places<'a> {
    pub fn span(&self, range: TextRange) -> Option<Span> {
        match &self.shader.origin {
            Origin::Files(map) => map.span(range.bytes()),
            Origin::Generated(_) => self.index.innermost(range).map(|mapping| mapping.source),
        }
    }

    pub fn is_plain_access(&self, range: TextRange) -> bool {
        self.index.innermost(range).is_some_and(|mapping| mapping.role == Role::PlainAccess)
    }

    /// The user's name for what is declared here, and the type to show it as.
    pub fn name(&self, declared: &'a Name) -> Option<(&'a str, Option<&'a Type>)> {
        match &self.shader.origin {
            Origin::Files(map) => {
                map.span(declared.range.bytes()).map(|_| (map.written_name(&declared.text), None))
            }
            Origin::Generated(map) => {
                let mapped = &map.names[*self.index.names.get(&declared.range.start)?];
                Some((&mapped.name, mapped.ty.as_ref()))
            }
        }
    }

    /// Linking may have changed a name, to keep it apart from another file's.
    pub fn written_name(&self, name: &'a str) -> &'a str {
        match &self.shader.origin {
            Origin::Files(map) => map.written_name(name),
            Origin::Generated(_) => name,
        }
    }

    /// The place that a debugger shows for a statement or a header, if it takes a step.
    pub fn step(&self, range: TextRange) -> Option<Span> {
        match &self.shader.origin {
            Origin::Files(map) => map.span(range.bytes()),
            Origin::Generated(_) => self.index.steps.get(&range.start).copied(),
        }
    }
}

/// A generated shader's map, arranged for searching. A user's own WGSL leaves it empty.
#[derive(Default)]
pub struct MapIndex {
    /// By start, outer ones first.
    mappings: Vec<Nested>,
    /// Indices into the map's names, by the byte at which each is declared.
    names: BTreeMap<u32, usize>,
    /// By the byte at which the statement that takes it starts.
    steps: BTreeMap<u32, Span>,
}

struct Nested {
    mapping: Mapping,
    /// The index of the one around it.
    outer: Option<usize>,
}

impl MapIndex {
    pub fn new(shader: &Shader, module: &Module) -> Self {
        let mut index = Self::default();
        if let Origin::Generated(map) = &shader.origin {
            index.names = map.names.iter().enumerate().map(|(at, name)| (name.declared_at, at)).collect();
            index.nest(map);
            index.give_out_steps(module);
        }
        index
    }

    fn nest(&mut self, map: &SourceMap) {
        // Of mappings of the same bytes, a statement's counts as the outermost and a plain access's as the innermost.
        let mut sorted = map.mappings.clone();
        sorted.sort_by_key(|Mapping { generated, role, .. }| {
            (generated.start, Reverse(generated.end), *role != Role::Statement, *role == Role::PlainAccess)
        });
        for mapping in sorted {
            let outer = self.around(mapping.generated.start, mapping.generated.end).next();
            self.mappings.push(Nested { mapping, outer });
        }
    }

    /// One statement of a script may become several of WGSL. Only the first takes its step.
    fn give_out_steps(&mut self, module: &Module) {
        let mut ranges = Vec::new();
        for body in module.functions.iter().flat_map(|function| &function.body) {
            gather_steps(body, &mut ranges);
        }
        ranges.sort();

        let mut is_taken = vec![false; self.mappings.len()];
        for range in ranges {
            if let Some(index) = self.source_statement(range)
                && !is_taken[index]
            {
                is_taken[index] = true;
                self.steps.insert(range.start, self.mappings[index].mapping.source);
            }
        }
    }

    /// The index of the first mapping that starts after a byte.
    fn first_after(&self, offset: u32) -> usize {
        self.mappings.partition_point(|nested| nested.mapping.generated.start <= offset)
    }

    /// The indices of the mappings that cover some bytes, innermost first.
    fn around(&self, start: u32, end: u32) -> impl Iterator<Item = usize> {
        let last_begun = self.first_after(start).checked_sub(1);
        std::iter::successors(last_begun, |&index| self.mappings[index].outer)
            .filter(move |&index| end <= self.mappings[index].mapping.generated.end)
    }

    fn innermost(&self, range: TextRange) -> Option<&Mapping> {
        self.around(range.start, range.end).next().map(|index| &self.mappings[index].mapping)
    }

    /// The index of the statement's mapping that a generated statement belongs to.
    fn source_statement(&self, range: TextRange) -> Option<usize> {
        let is_statement = |&index: &usize| self.mappings[index].mapping.role == Role::Statement;
        // A header's mapping may cover its condition alone, so look inside before looking around.
        let starts_inside = |&index: &usize| self.mappings[index].mapping.generated.start < range.end;
        let mut inside = (self.first_after(range.start)..self.mappings.len()).take_while(starts_inside);
        inside.find(is_statement).or_else(|| self.around(range.start, range.start + 1).find(is_statement))
    }
}

/// The simple statements and the headers of a block, at any depth.
fn gather_steps(block: &Block, ranges: &mut Vec<TextRange>) {
    each_statement(block, &mut |statement| match &statement.kind {
        StatementKind::Block(_) => {}
        StatementKind::If { clauses, .. } => ranges.extend(clauses.iter().map(|(test, _)| test.header)),
        StatementKind::Switch { selector, .. } => ranges.push(selector.header),
        StatementKind::Loop(looped) => {
            ranges.extend(looped.test.iter().chain(&looped.break_if).map(|test| test.header));
        }
        _ => ranges.push(statement.range),
    });
}

/// At any depth, with those in the header of a `for`.
pub fn each_statement(block: &Block, visit: &mut dyn FnMut(&Statement)) {
    for statement in &block.statements {
        visit(statement);
        match &statement.kind {
            StatementKind::Block(inner) => each_statement(inner, visit),
            StatementKind::If { clauses, otherwise } => {
                for inner in clauses.iter().map(|(_, inner)| inner).chain(otherwise) {
                    each_statement(inner, visit);
                }
            }
            StatementKind::Switch { cases, .. } => {
                for case in cases {
                    each_statement(&case.body, visit);
                }
            }
            StatementKind::Loop(looped) => {
                looped.start.iter().chain(&looped.update).for_each(&mut *visit);
                each_statement(&looped.body, visit);
                each_statement(&looped.continuing, visit);
            }
            _ => {}
        }
    }
}
