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
    pub call: u32,
    pub locals: Option<u32>,
    /// For each name in scope: the byte at which that ends, its registers, and `locals` before it.
    open: Vec<(usize, Vec<Reg>, Option<u32>)>,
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
        let part = span.to_range().map(|range| self.text.original(range));
        let is_inside =
            |part: &Range<usize>| whole.start <= part.start && part.end <= whole.end && !part.is_empty();
        Some(part.filter(is_inside).unwrap_or(whole.clone()))
    }

    pub(super) fn span(&self, span: naga::Span) -> Option<Span> {
        self.places.span(self.range(span)?)
    }

    pub(super) fn begin_statement(&mut self, index: usize) -> Result {
        let statement = &self.outline.statements[index];
        let open = &self.frame.scope.open;
        let ended = open.iter().rev().take_while(|(end, ..)| *end <= statement.range.start).count();
        self.close_scopes(open.len() - ended);
        self.frame.scope.source = Some(index);
        if let Some(span) = self.steps[index] {
            self.step(span);
        }
        if let Some(declared) = statement.declares.as_ref().filter(|it| it.is_variable)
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
        let (scope, statements) = (&mut self.frame.scope, &mut self.code.ir.statements);
        statements.push(StatementInfo { span, call: scope.call, locals: scope.locals, is_barrier: false });
        *scope.statement.insert(statements.len() as u32 - 1)
    }

    pub(super) fn join(&mut self, label: Label, statement: Option<u32>) {
        self.code.push(Op::Join { label, statement });
    }

    /// Lets a debugger show a value, or what a pointer points at, if the user knows the name declared there.
    pub(super) fn show(&mut self, declared: Range<usize>, lowered: &Lowered, scope_end: usize) {
        let Some((name, richer)) = self.places.name(declared) else { return };
        let shown = match lowered {
            Lowered::Value(value) => Shown::Value(value.ty.clone(), value.regs.clone()),
            Lowered::Pointer(pointer) => pointer.shown(),
            Lowered::Resource(index) => {
                Shown::Text(vec![(self.code.ir.resources[*index as usize].name.clone(), None)])
            }
        };
        let (regs, shown) = match shown {
            Shown::Value(ty, regs) => {
                let ty = richer.filter(|richer| cells(richer) as usize == regs.len()).cloned().unwrap_or(ty);
                (regs.clone(), Shown::Value(ty, regs))
            }
            Shown::Text(pieces) => (pieces.iter().filter_map(|(_, reg)| *reg).collect(), Shown::Text(pieces)),
        };
        let (scope, locals) = (&mut self.frame.scope, &mut self.code.ir.locals);
        self.code.size += regs.len();
        locals.push(Local { name: name.into(), shown, previous: scope.locals });
        scope.open.push((scope_end, regs, scope.locals.replace(locals.len() as u32 - 1)));
    }

    /// Ends the scopes of all but the first so many names.
    pub(super) fn close_scopes(&mut self, depth: usize) {
        let scope = &mut self.frame.scope;
        let closed = scope.open.split_off(depth.min(scope.open.len()));
        if let Some((.., before)) = closed.first() {
            scope.locals = *before;
            self.code.push(Op::KeepAlive(closed.into_iter().flat_map(|(_, regs, _)| regs).collect()));
        }
    }
}
