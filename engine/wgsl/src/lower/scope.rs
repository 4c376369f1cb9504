//! Steps, places and names: what the lowering records for a debugger.

use std::ops::Range;

use warpscope_base::source::Span;
use warpscope_simt::code::kernel::{Local, Shown, StatementInfo};
use warpscope_simt::code::op::{Label, Op, Reg};

use crate::lower::types::cells;
use crate::lower::{Lowered, Lowerer, Result};

#[derive(Default)]
pub struct Scope {
    /// The statement of the outline that is being lowered.
    pub source: Option<usize>,
    /// The last of the kernel's statements that was begun, here or in a caller.
    pub statement: Option<u32>,
    /// The call that a debugger shows.
    pub call: u32,
    /// The last of the kernel's locals that is in scope.
    pub locals: Option<u32>,
    open: Vec<OpenName>,
}

/// A name that is in scope.
struct OpenName {
    /// The byte at which its scope ends.
    end: usize,
    regs: Vec<Reg>,
    /// [`Scope::locals`] before it was declared.
    previous: Option<u32>,
}

impl Scope {
    /// For a call that the user does not see as one.
    pub fn inherited(&self) -> Self {
        Self { source: None, open: Vec::new(), ..*self }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }
}

impl Lowerer<'_> {
    /// The bytes of the shader that a span stands for, if they are in this statement; else the statement's.
    pub(super) fn range(&self, span: naga::Span) -> Option<Range<usize>> {
        let whole = &self.outline.statements[self.frame.scope.source?].range;
        match span.to_range().map(|range| self.text.original(range)) {
            Some(part) if whole.start <= part.start && part.end <= whole.end && !part.is_empty() => {
                Some(part)
            }
            _ => Some(whole.clone()),
        }
    }

    /// `None` in code that is hidden from the user.
    pub(super) fn span(&self, span: naga::Span) -> Option<Span> {
        self.places.span(self.range(span)?)
    }

    /// Of the statement of the outline that is being lowered.
    pub(super) fn source_statement_span(&self) -> Option<Span> {
        self.span(naga::Span::UNDEFINED)
    }

    /// Of the statement that a debugger shows here, which in hidden code is a caller's.
    pub(super) fn statement_span(&self) -> Option<Span> {
        self.frame.scope.statement.map(|index| self.code.ir.statements[index as usize].span)
    }

    pub(super) fn begin_statement(&mut self, index: usize) -> Result {
        let statement = &self.outline.statements[index];
        let open = &self.frame.scope.open;
        let ended = open.iter().rev().take_while(|name| name.end <= statement.range.start).count();
        self.close_scopes(open.len() - ended);

        self.frame.scope.source = Some(index);
        if let Some(span) = self.steps[index] {
            self.step(span);
        }

        // naga lists all variables at the top of their function. Each is declared here, where the source does.
        if let Some(declared) = &statement.declares
            && declared.is_variable
            && let Some(&variable) = self.frame.declarations.get(&statement.range.start)
        {
            let name = self.places.name(declared.name.clone()).map(|(name, _)| name);
            let pointer = Lowered::Pointer(self.local_variable(variable, name)?);
            self.show(declared.name.clone(), &pointer, declared.scope_end);
        }
        Ok(())
    }

    pub(super) fn step(&mut self, span: Span) {
        let statement = self.place(span);
        self.code.push(Op::Step { statement, count: 1 });
    }

    /// Makes this the place at which a debugger shows a thread.
    pub(super) fn place(&mut self, span: Span) -> u32 {
        let scope = &mut self.frame.scope;
        let index = self.code.ir.statements.len() as u32;
        self.code.ir.statements.push(StatementInfo {
            span,
            call: scope.call,
            locals: scope.locals,
            is_barrier: false,
        });
        scope.statement = Some(index);
        index
    }

    pub(super) fn join(&mut self, label: Label, statement: Option<u32>) {
        self.code.push(Op::Join { label, statement });
    }

    /// Lets a debugger show a value, or what a pointer points at, if the user knows the name declared there.
    pub(super) fn show(&mut self, declared: Range<usize>, lowered: &Lowered, scope_end: usize) {
        let Some((name, source_type)) = self.places.name(declared) else { return };
        let mut shown = match lowered {
            Lowered::Value(value) => Shown::Value(value.ty.clone(), value.regs.clone()),
            Lowered::Pointer(pointer) => pointer.shown(),
            Lowered::Resource(index) => {
                Shown::Text(vec![(self.code.ir.resources[*index as usize].name.clone(), None)])
            }
        };
        let regs: Vec<Reg> = match &shown {
            Shown::Value(_, regs) => regs.clone(),
            Shown::Text(pieces) => pieces.iter().filter_map(|(_, reg)| *reg).collect(),
        };
        // The source's own type says more, as an enum does of its integer.
        if let Shown::Value(ty, _) = &mut shown
            && let Some(source_type) = source_type
            && cells(source_type) as usize == regs.len()
        {
            *ty = source_type.clone();
        }

        self.code.size += regs.len();
        let scope = &mut self.frame.scope;
        let previous = scope.locals.replace(self.code.ir.locals.len() as u32);
        self.code.ir.locals.push(Local { name: name.into(), shown, previous });
        scope.open.push(OpenName { end: scope_end, regs, previous });
    }

    /// Ends the scopes of all but the first so many names.
    pub(super) fn close_scopes(&mut self, depth: usize) {
        let scope = &mut self.frame.scope;
        let closed = scope.open.split_off(depth.min(scope.open.len()));
        if let Some(oldest) = closed.first() {
            scope.locals = oldest.previous;
            self.code.push(Op::KeepAlive(closed.into_iter().flat_map(|name| name.regs).collect()));
        }
    }
}
