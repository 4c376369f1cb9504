//! OpenACC's regions and atomics: `#pragma acc kernels`, `parallel` and `atomic`.

use warpscope_base::source::Span;

use super::Checker;
use super::assignment::{Source, Target};
use super::parallel_pragma::read_head;
use crate::ir::{Atomic, BinaryOp, Block, Expr, ExprKind, Intrinsic, LocalId, Type, UnaryOp};
use crate::lower::dependence;
use crate::syntax::ast::{self, Directive, ExprKind as Syntax};

const ATOMIC_FORMS: &str =
    "write `x += value`, with `-`, `&`, `|` or `^` if you like, or `x++`; to keep the old value, `old = x++`";

/// `target op= amount`
struct Update<'a> {
    target: &'a ast::Expr<'a>,
    op: BinaryOp,
    /// `None` for `++` and `--`.
    amount: Option<&'a ast::Expr<'a>>,
    gives_old: bool,
}

impl<'a> Checker<'a> {
    /// Whether the iterations of a region's loop are seen to be independent. If not, a warning says why it stays.
    pub(super) fn can_move(
        &mut self,
        written: &'a ast::For<'a>,
        directive: &'a Directive<'a>,
        span: Span,
    ) -> bool {
        let obstacle = if read_head(written).is_some() {
            self.obstacle_in(written, directive, span)
        } else {
            Some("its iterations cannot be counted before it starts".into())
        };
        if let Some(obstacle) = &obstacle {
            let help = "if its iterations are independent, put `#pragma acc loop` before it";
            self.warn(written.head, format!("this loop stays on the CPU: {obstacle}"), help);
        }
        obstacle.is_none()
    }

    /// Checks the loop as a plain one, for its code alone.
    fn obstacle_in(
        &mut self,
        written: &'a ast::For<'a>,
        directive: &'a Directive<'a>,
        span: Span,
    ) -> Option<String> {
        let first_local = self.body.function.next_local();
        let was_trial = std::mem::replace(&mut self.body.is_trial, true);
        let own = directive.reductions.iter().map(|(_, variable)| variable).chain(&directive.private);
        let own: Vec<_> = own.filter_map(|variable| self.expression(variable, None).root()).collect();
        let mut block = Vec::new();
        self.scoped(span, |checker| checker.serial_loop(written, &mut block));
        self.body.is_trial = was_trial;
        let obstacle = dependence::obstacle(&block, first_local, &own);
        for local in (first_local.0..self.body.function.next_local().0).map(LocalId) {
            self.body.function[local].generated = true;
        }
        obstacle.map(|(span, why)| format!("{} {why}", self.quote(span)))
    }

    /// A plain read or write is one access as it is.
    pub(super) fn atomic_statement(&mut self, change: &'a ast::Expr<'a>, block: &mut Block) {
        if let Some(update) = self.update_in(change) {
            return block.push(self.atomic_update(&update, change.span).evaluate());
        }
        let Syntax::Assign(target, None, value) = &*change.kind else {
            self.error_with(change.span, "this cannot be made atomic", ATOMIC_FORMS);
            return;
        };
        let operand = self.operand(target);
        let value = match self.update_in(value) {
            Some(update) => self.atomic_update(&update, value.span),
            None if self.sources.text(value.span).contains(self.sources.text(target.span))
                && matches!(*value.kind, Syntax::Binary(..)) =>
            {
                self.error_with(change.span, "this cannot be made atomic", ATOMIC_FORMS)
            }
            None => self.expression(value, None),
        };
        self.store(Target { operand, span: target.span }, Source::Ready(value), change.span, block);
    }

    fn update_in(&self, change: &'a ast::Expr<'a>) -> Option<Update<'a>> {
        let is_same =
            |one: &ast::Expr, other: &ast::Expr| self.sources.text(one.span) == self.sources.text(other.span);
        let (target, op, amount) = match &*change.kind {
            Syntax::Step { target, op, postfix } => {
                return Some(Update { target, op: *op, amount: None, gives_old: *postfix });
            }
            Syntax::Assign(target, Some(op), amount) => (target, *op, amount),
            Syntax::Assign(target, None, value) => match &*value.kind {
                Syntax::Binary(op, left, right) if is_same(left, target) => (target, *op, right),
                Syntax::Binary(op, left, right) if is_same(right, target) && *op != BinaryOp::Subtract => {
                    (target, *op, left)
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(Update { target, op, amount: Some(amount), gives_old: false })
    }

    fn atomic_update(&mut self, update: &Update<'a>, span: Span) -> Expr {
        let mut before = Vec::new();
        let place = self.expression(update.target, None);
        if !self.is_writable(&place, true) {
            return Expr::unknown(span);
        }
        let ty = place.ty.clone();
        let atomic = match (update.op, &ty) {
            (BinaryOp::Add | BinaryOp::Subtract, Type::Scalar(_)) if ty != Type::BOOL => Atomic::Add,
            (BinaryOp::And, Type::Scalar(scalar)) if scalar.is_integer() => Atomic::And,
            (BinaryOp::Or, Type::Scalar(scalar)) if scalar.is_integer() => Atomic::Or,
            (BinaryOp::Xor, Type::Scalar(scalar)) if scalar.is_integer() => Atomic::Xor,
            _ => return self.error_with(span, "this cannot be made atomic", ATOMIC_FORMS),
        };
        let place = self.body.pin(place, &mut before);
        let amount =
            update.amount.map_or(Expr::number(1.0, &ty, span), |amount| self.expression_as(amount, &ty));
        let amount = self.body.reusable(amount, &mut before);
        let operand = match (update.op, &ty) {
            (BinaryOp::Subtract, &Type::FLOAT | &Type::DOUBLE) => amount.clone().unary(UnaryOp::Negate),
            (BinaryOp::Subtract, _) => {
                Expr::zero(ty.clone(), span).binary(BinaryOp::Subtract, amount.clone())
            }
            _ => amount.clone(),
        };
        let old = Expr::new(ExprKind::Intrinsic(Intrinsic::Atomic(atomic), vec![place, operand]), ty, span);
        if update.gives_old { old } else { old.binary(update.op, amount) }.after(before)
    }
}
