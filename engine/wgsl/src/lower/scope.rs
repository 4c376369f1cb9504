//! Steps, places and names: what the lowering records for a debugger.

use warpscope_base::source::Span;
use warpscope_simt::code::kernel::{Local, Shown, StatementInfo};
use warpscope_simt::code::op::{Label, Op, Reg};
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::Name;

use crate::lower::value::cells;
use crate::lower::{Lowered, Lowerer};

#[derive(Default)]
pub struct Scope {
    /// The statement or the header that is being lowered.
    pub source: Option<TextRange>,
    /// The last of the kernel's statements that was begun, here or in a caller.
    pub statement: Option<u32>,
    /// The call that a debugger shows.
    pub call: u32,
    /// The last of the kernel's locals that is in scope.
    pub locals: Option<u32>,
    /// The last `source` that was searched for names such as `hash`, and whether it has one.
    pub wrapping: Option<(TextRange, bool)>,
    open: Vec<OpenName>,
}

/// A name that is in scope.
struct OpenName {
    regs: Vec<Reg>,
    /// [`Scope::locals`] before it was declared.
    previous: Option<u32>,
}

impl Scope {
    /// For a call that the user does not see as one.
    pub fn inherited(&self) -> Self {
        Self { open: Vec::new(), ..*self }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }
}

impl<'a> Lowerer<'a> {
    /// Of what is being lowered, or in hidden code of the user's statement that led there.
    pub(super) fn nearest_span(&self) -> Option<Span> {
        self.frame.scope.source.and_then(|source| self.places.span(source)).or(self.statement_span())
    }

    /// Of the statement that a debugger shows here, which in hidden code is a caller's.
    pub(super) fn statement_span(&self) -> Option<Span> {
        self.frame.scope.statement.map(|index| self.code.ir.statements[index as usize].span)
    }

    pub(super) fn begin_statement(&mut self, range: TextRange) {
        self.frame.scope.source = Some(range);
        if let Some(span) = self.places.step(range) {
            self.step(span);
        }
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
    pub(super) fn show(&mut self, declared: &'a Name, lowered: &Lowered) {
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

        let regs = self.code.words(&regs);
        if let Shown::Value(_, shown_regs) = &mut shown {
            shown_regs.clone_from(&regs);
        }

        self.code.size += regs.len();
        let scope = &mut self.frame.scope;
        let previous = scope.locals.replace(self.code.ir.locals.len() as u32);
        self.code.ir.locals.push(Local { name: name.into(), shown, previous });
        scope.open.push(OpenName { regs, previous });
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
