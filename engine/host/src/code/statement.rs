//! Statements. Each is one step, as in a kernel; so is each test of a loop.

use warpscope_base::source::Span;
use warpscope_script::ir::{BinaryOp, Case, Expr, ExprKind, Scalar, Stmt, StmtKind};

use super::expression::has_effects;
use super::{Compiler, Exits, Op, Register};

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
        self.push(Op::Step);
    }

    fn statement(&mut self, statement: &Stmt) {
        if !self.inside_expression && !matches!(statement.kind, StmtKind::Block(_) | StmtKind::Loop { .. }) {
            self.step(statement.span);
        }
        match &statement.kind {
            StmtKind::Let(id, value) => {
                let to = self.code.routines[self.function.0 as usize].locals[id.0 as usize];
                self.value_into(to, value);
            }
            StmtKind::Assign { target, op, value } => self.assign(target, *op, value, statement.span),
            StmtKind::Eval(expr) => drop(self.value(expr)),
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { condition, then, otherwise } => {
                let condition = self.value(condition);
                let mut skip = self.push(Op::JumpUnless(condition, 0));
                self.block(then);
                if !otherwise.is_empty() {
                    let end = self.push(Op::Jump(0));
                    self.land([std::mem::replace(&mut skip, end)]);
                    self.block(otherwise);
                }
                self.land([skip]);
            }
            StmtKind::Loop { condition, test_first, body, step } => {
                let first = test_first.then(|| self.push(Op::Jump(0)));
                let start = self.label();
                let exits = self.enclosed(true, |this| this.block(body));
                self.land(exits.continues);
                self.block(step);
                self.land(first);
                self.step(condition.as_ref().map_or(statement.span, |it| it.span));
                let condition = condition.as_ref().map(|it| self.value(it));
                self.push(condition.map_or(Op::Jump(start), |it| Op::JumpIf(it, start)));
                self.land(exits.breaks);
            }
            StmtKind::Switch { value, cases } => self.switch(value, cases),
            StmtKind::Break => {
                let jump = self.push(Op::Jump(0));
                self.exits.last_mut().into_iter().for_each(|it| it.breaks.push(jump));
            }
            StmtKind::Continue => {
                let jump = self.push(Op::Jump(0));
                self.exits
                    .iter_mut()
                    .rfind(|it| it.is_loop)
                    .into_iter()
                    .for_each(|it| it.continues.push(jump));
            }
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    self.value_into(Register(Register::IN_FRAME), value);
                }
                self.push(Op::Return);
            }
        }
    }

    fn enclosed(&mut self, is_loop: bool, compile: impl FnOnce(&mut Self)) -> Exits {
        self.exits.push(Exits { is_loop, ..Exits::default() });
        compile(self);
        self.exits.pop().unwrap_or_default()
    }

    fn switch(&mut self, value: &Expr, cases: &[Case]) {
        let (value, matches) = (self.value(value), self.temporary(1));
        let mut test = |label: &i64| {
            let label = self.constant((*label as u32).into());
            self.scalar_binary(BinaryOp::Equal, Scalar::Uint, matches, value, label);
            self.push(Op::JumpIf(matches, 0))
        };
        let entries: Vec<Vec<usize>> =
            cases.iter().map(|case| case.labels.iter().map(&mut test).collect()).collect();
        let mut unmatched = Some(self.push(Op::Jump(0)));
        let mut ends = Vec::new();
        let exits = self.enclosed(false, |this| {
            for (case, entries) in cases.iter().zip(entries) {
                this.land(entries.into_iter().chain(unmatched.take_if(|_| case.default)));
                this.block(&case.body);
                ends.push(this.push(Op::Jump(0)));
            }
        });
        self.land(exits.breaks.into_iter().chain(ends).chain(unmatched));
    }

    fn assign(&mut self, target: &Expr, op: Option<BinaryOp>, source: &Expr, span: Span) {
        let (whole, components) = match &target.kind {
            ExprKind::Swizzle(vector, components) if components.len() > 1 => (&**vector, &components[..]),
            _ => (target, &[][..]),
        };
        let (words, is_disturbed) = (self.layouts.size(&target.ty), has_effects(source));
        let place = self.place(whole, is_disturbed);
        let value = match op {
            Some(op) => {
                self.span = target.span;
                let old = if components.is_empty() {
                    self.load(place, words)
                } else {
                    self.gather(place, components)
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
        let value = self.saved(value, words);
        for (index, component) in (0..).zip(components) {
            self.store(place.plus((*component).into()), value.plus(index), 1);
        }
    }
}
