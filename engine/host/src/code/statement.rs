//! Statements. Each is one step, as in a kernel; so is each test of a loop.

use warpscope_base::invariant::{self, OrBroken};
use warpscope_base::source::Span;
use warpscope_script::ir::{BinaryOp, Case, Expr, Scalar, Stmt, StmtKind};

use super::arithmetic::component_words;
use super::expression::has_effects;
use super::{Compiler, Exits, Handler, Op, Register};

impl Compiler<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            let top = self.top;
            self.statement(statement);
            self.top = top;
        }
    }

    fn step(&mut self, span: Span) {
        self.span = span;
        let is_hidden = span == Stmt::HIDDEN || self.program[self.function].is_system;
        self.push(if is_hidden { Op::HiddenStep } else { Op::Step });
    }

    fn statement(&mut self, statement: &Stmt) {
        let only_holds_others =
            matches!(statement.kind, StmtKind::Block(_) | StmtKind::Loop { .. } | StmtKind::Try { .. });
        if !(self.inside_expression || only_holds_others || statement.is_hidden()) {
            self.step(statement.span);
        }
        match &statement.kind {
            StmtKind::Let(id, value) => self.value_into(self.local(*id), value),
            StmtKind::Assign { target, op, value } => self.assign(target, *op, value, statement.span),
            StmtKind::Eval(expr) => {
                self.value(expr);
            }
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { condition, then, otherwise } => self.branch(condition, then, otherwise),
            StmtKind::Loop { condition, test_first, body, step } => {
                self.repeat(condition.as_ref(), *test_first, body, step, statement.span);
            }
            StmtKind::Switch { value, cases } => self.switch(value, cases),
            StmtKind::Try { body, exception, handler } => self.attempt(body, self.local(*exception), handler),
            StmtKind::Break => {
                let jump = self.push(Op::Jump(Op::UNRESOLVED));
                match self.exits.last_mut() {
                    Some(exits) => exits.breaks.push(jump),
                    None => invariant::broken("a `break` lies in a loop or a switch"),
                }
            }
            StmtKind::Continue => {
                let jump = self.push(Op::Jump(Op::UNRESOLVED));
                match self.exits.iter_mut().rfind(|exits| exits.is_loop) {
                    Some(exits) => exits.continues.push(jump),
                    None => invariant::broken("a `continue` lies in a loop"),
                }
            }
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    self.value_into(Register::RESULT, value);
                }
                self.push(Op::Return);
            }
        }
    }

    fn branch(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let condition = self.value(condition);
        let past_then = self.push(Op::JumpUnless(condition, Op::UNRESOLVED));
        self.block(then);
        if otherwise.is_empty() {
            return self.land([past_then]);
        }
        let to_end = self.push(Op::Jump(Op::UNRESOLVED));
        self.land([past_then]);
        self.block(otherwise);
        self.land([to_end]);
    }

    fn attempt(&mut self, body: &[Stmt], exception: Register, handler: &[Stmt]) {
        let first = self.code.ops.len();
        self.block(body);
        let to_end = self.push(Op::Jump(Op::UNRESOLVED));
        let start = self.label() as usize;
        self.code.routines[self.function.0 as usize].handlers.push(Handler {
            covers: first..start,
            exception,
            start,
        });
        self.block(handler);
        self.land([to_end]);
    }

    /// The test stands at the bottom, so that an iteration takes one jump.
    fn repeat(
        &mut self,
        condition: Option<&Expr>,
        test_first: bool,
        body: &[Stmt],
        step: &[Stmt],
        span: Span,
    ) {
        let to_test = if test_first { Some(self.push(Op::Jump(Op::UNRESOLVED))) } else { None };
        let start = self.label();
        let exits = self.enclosed(true, |this| this.block(body));
        self.land(exits.continues);
        self.block(step);

        self.land(to_test);
        if let Some(condition) = condition {
            self.step(condition.span);
            let holds = self.value(condition);
            self.push(Op::JumpIf(holds, start));
        } else {
            // Even an empty, endless loop takes steps, so that a limit stops it.
            self.step(span);
            self.push(Op::Jump(start));
        }
        self.land(exits.breaks);
    }

    fn enclosed(&mut self, is_loop: bool, compile: impl FnOnce(&mut Self)) -> Exits {
        self.exits.push(Exits { is_loop, ..Exits::default() });
        compile(self);
        self.exits.pop().or_broken("exits nest")
    }

    fn switch(&mut self, value: &Expr, cases: &[Case]) {
        let value = self.value(value);
        let matches = self.temporary(1);
        let mut entries = Vec::new();
        for case in cases {
            let mut jumps = Vec::new();
            for label in &case.labels {
                let label = self.constant((*label as u32).into());
                self.scalar_binary(BinaryOp::Equal, Scalar::Uint, matches, value, label);
                jumps.push(self.push(Op::JumpIf(matches, Op::UNRESOLVED)));
            }
            entries.push(jumps);
        }
        let unmatched = self.push(Op::Jump(Op::UNRESOLVED));
        let mut to_end = Vec::new();
        match cases.iter().position(|case| case.default) {
            Some(default) => entries[default].push(unmatched),
            None => to_end.push(unmatched),
        }

        let exits = self.enclosed(false, |this| {
            for (case, jumps) in cases.iter().zip(entries) {
                this.land(jumps);
                this.block(&case.body);
                to_end.push(this.push(Op::Jump(Op::UNRESOLVED)));
            }
        });
        self.land(exits.breaks.into_iter().chain(to_end));
    }

    fn assign(&mut self, target: &Expr, op: Option<BinaryOp>, source: &Expr, span: Span) {
        let (whole, components) = target.split_swizzle();
        let words = self.layouts.size(&target.ty);
        // The right side runs after the target is found and read, and may change either.
        let is_disturbed = has_effects(source);
        let place = self.place(whole, is_disturbed);
        let value = match op {
            Some(op) => {
                self.span = target.span;
                let old = if components.is_empty() {
                    self.load(place, words)
                } else {
                    self.gather(place, components, &target.ty)
                };
                let old = if is_disturbed { self.saved(old, words) } else { old };
                let value = self.value(source);
                self.span = span;
                self.binary(op, &target.ty, old, value)
            }
            None => self.value(source),
        };
        self.span = target.span;
        if components.is_empty() {
            return self.store(place, value, words);
        }
        // In `v.yx = v`, the first store would change what the second reads.
        let value = self.saved(value, words);
        let each = component_words(&target.ty);
        for (index, component) in (0..).zip(components) {
            self.store(place.plus(u32::from(*component) * each), value.plus(index * each), each);
        }
    }
}
