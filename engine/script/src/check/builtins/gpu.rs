//! Groups, waves and atomics.

use warpscope_base::source::Span;

use super::{Call, bare, exactly};
use crate::check::Checker;
use crate::ir::{Atomic, BinaryOp, Expr, ExprKind, Intrinsic, Scalar, Type, Wave};
use crate::syntax::ast::Mode;

pub fn time(span: Span) -> Expr {
    bare(Intrinsic::Time, Type::FLOAT, span)
}

pub fn is_group_vector(value: &Expr) -> bool {
    use Intrinsic::{GroupCount, GroupId, GroupSize, LocalId};
    matches!(value.kind, ExprKind::Intrinsic(GroupId | LocalId | GroupSize | GroupCount, _))
}

pub fn sync(_: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    let [] = exactly(values)?;
    Some(bare(Intrinsic::GroupSync, Type::Void, span))
}

pub fn count_bits(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    let [holds] = exactly(values)?;
    let one_or_zero = checker.convert(holds, &Type::BOOL).convert(&Type::UINT);
    let ty = one_or_zero.ty.clone();
    Some(Expr::intrinsic(Intrinsic::Wave(Wave::Sum), vec![one_or_zero], ty, span))
}

impl<'a> Checker<'a> {
    /// With a `step`, the call has no argument but its place: it is `Increment` or `Decrement`.
    pub(super) fn interlocked(&mut self, atomic: Atomic, step: Option<i32>, call: Call<'a>) -> Option<Expr> {
        let Call { name, mut arguments, span } = call;
        let (count, takes_reals) = match atomic {
            Atomic::Add if step.is_some() => (1, false),
            Atomic::Add | Atomic::Min | Atomic::Max | Atomic::Exchange => (2, true),
            Atomic::And | Atomic::Or | Atomic::Xor => (2, false),
            Atomic::CompareExchange => (3, true),
        };
        if arguments.len() != count {
            return None;
        }

        let first = arguments.remove(0);
        if first.mode != Mode::Ref {
            // The quotation's closing backtick ends this one too.
            let help = format!("write `ref {}", &self.quote(first.span)[1..]);
            self.error_with(first.span, "the place that `Interlocked` changes is passed with `ref`", help);
        }
        let place = self.given(first, None);
        let ty = place.ty.clone();
        if !self.is_writable(&place, true) {
            return Some(Expr::unknown(span));
        }
        if !matches!(ty, Type::Scalar(scalar) if scalar.is_integer() || (scalar.is_real() && takes_reals)) {
            let kinds = if takes_reals { "numbers of 32 or 64 bits" } else { "integers of 32 or 64 bits" };
            let message = format!(
                "`Interlocked.{}` works on {kinds}, and this is `{}`",
                name.text,
                self.type_name(&ty)
            );
            let help = if matches!(ty, Type::Vector(..)) { "change one component at a time" } else { "" };
            return Some(self.error_with(place.span, message, help));
        }

        let values = match step {
            Some(step) => vec![Expr::int(step, span).convert(&ty)],
            None => arguments.into_iter().map(|argument| self.given_as(argument, &ty)).collect(),
        };
        let is_result_used = self.body.discarded != span;
        if atomic == Atomic::Add && is_result_used {
            let [amount] = exactly(values)?;
            return Some(self.atomic_sum(place, amount, span));
        }
        let operands = std::iter::once(place).chain(values).collect();
        Some(Expr::intrinsic(Intrinsic::Atomic(atomic), operands, ty, span))
    }

    /// The intrinsic gives the value from before, and .NET's `Add` the one after: the amount is added again.
    fn atomic_sum(&mut self, mut place: Expr, mut amount: Expr, span: Span) -> Expr {
        let ty = place.ty.clone();
        let mut before = Vec::new();
        if amount.as_literal().is_none() {
            place = self.body.pin(place, &mut before);
            amount = self.body.hold("amount", amount, &mut before);
        }
        let old = Expr::intrinsic(Intrinsic::Atomic(Atomic::Add), vec![place, amount.clone()], ty, span);
        old.binary(BinaryOp::Add, amount).after(before)
    }

    pub(super) fn wave(&mut self, operation: Wave, mut values: Vec<Expr>, span: Span) -> Option<Expr> {
        let takes_lane =
            matches!(operation, Wave::Shuffle | Wave::ShuffleXor | Wave::ShuffleUp | Wave::ShuffleDown);
        if values.len() != 1 + usize::from(takes_lane) {
            return None;
        }
        let value = self.wave_operand(operation, values.remove(0))?;
        let ty = if operation == Wave::Ballot { Type::Vector(Scalar::Uint, 4) } else { value.ty.clone() };
        let mut operands = vec![value];
        if let Some(lane) = values.pop() {
            operands.push(self.convert(lane, &Type::UINT));
        }
        Some(Expr::intrinsic(Intrinsic::Wave(operation), operands, ty, span))
    }

    fn wave_operand(&mut self, operation: Wave, value: Expr) -> Option<Expr> {
        if matches!(operation, Wave::All | Wave::Any | Wave::Ballot) {
            return Some(self.convert(value, &Type::BOOL));
        }
        let value = self.narrowed_if_weak(value);
        let is_bitwise = matches!(operation, Wave::And | Wave::Or | Wave::Xor);
        let only_moves = matches!(
            operation,
            Wave::ReadFirst | Wave::Shuffle | Wave::ShuffleXor | Wave::ShuffleUp | Wave::ShuffleDown
        );
        match value.ty.shape()? {
            (Scalar::Int | Scalar::Uint, _) => Some(value),
            (Scalar::Float, _) if !is_bitwise => Some(value),
            (Scalar::Long | Scalar::Ulong | Scalar::Double, _) if only_moves => Some(value),
            _ => None,
        }
    }
}
