//! A number's bits: HLSL's `asuint` and its kin, and .NET's `BitConverter` and `BitOperations`.

use warpscope_base::source::Span;

use super::exactly;
use super::maths::MathCall;
use crate::check::Checker;
use crate::ir::{BinaryOp, Expr, Math, Scalar, Type};

pub fn asuint(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    bitcast(checker.sole_operand(call)?, Scalar::Uint)
}

pub fn asint(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    bitcast(checker.sole_operand(call)?, Scalar::Int)
}

pub fn asfloat(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    bitcast(checker.sole_operand(call)?, Scalar::Float)
}

fn bitcast(value: Expr, to: Scalar) -> Option<Expr> {
    let (from @ (Scalar::Int | Scalar::Uint | Scalar::Float), size) = value.ty.shape()? else { return None };
    Some(if from == to { value } else { value.math(Math::Bitcast, []).typed(Type::numbers(to, size)) })
}

/// Just so many arguments, as a type. An `int` is taken for a `uint` too, which C# would refuse.
fn converted<const N: usize>(checker: &mut Checker, values: Vec<Expr>, ty: &Type) -> Option<[Expr; N]> {
    let convert =
        |value: Expr| if value.ty == Type::INT { value.convert(ty) } else { checker.convert(value, ty) };
    exactly(values.into_iter().map(convert).collect())
}

impl Checker<'_> {
    /// The one argument, as a `uint` or a `ulong`.
    fn bits_of(&mut self, values: Vec<Expr>) -> Option<Expr> {
        let [value] = exactly(values)?;
        if matches!(value.ty, Type::Scalar(Scalar::Long | Scalar::Ulong)) && !self.body.is_weak(&value) {
            return Some(value.convert(&Type::Scalar(Scalar::Ulong)));
        }
        let [bits] = converted(self, vec![value], &Type::UINT)?;
        Some(bits)
    }
}

pub fn double_to_long(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [x] = converted(checker, values, &Type::DOUBLE)?;
    checker.body.facts.names_wide = true;
    Some(x.math(Math::Bitcast, []).typed(Type::LONG))
}

pub fn to_double(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [bits] = converted(checker, values, &Type::LONG)?;
    checker.body.facts.names_wide = true;
    Some(bits.math(Math::Bitcast, []).typed(Type::DOUBLE))
}

pub fn float_to_int(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [x] = converted(checker, values, &Type::FLOAT)?;
    Some(x.math(Math::Bitcast, []).typed(Type::INT))
}

pub fn float_to_uint(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [x] = converted(checker, values, &Type::FLOAT)?;
    Some(x.math(Math::Bitcast, []).typed(Type::UINT))
}

pub fn to_float(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [bits] = converted(checker, values, &Type::UINT)?;
    Some(bits.math(Math::Bitcast, []).typed(Type::FLOAT))
}

pub fn pop_count(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let x = checker.bits_of(values)?;
    Some(x.math(Math::CountOneBits, []).convert(&Type::INT))
}

pub fn leading_zero_count(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let x = checker.bits_of(values)?;
    Some(x.math(Math::CountLeadingZeros, []).convert(&Type::INT))
}

pub fn trailing_zero_count(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let x = checker.bits_of(values)?;
    Some(x.math(Math::CountTrailingZeros, []).convert(&Type::INT))
}

pub fn log2(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let x = checker.bits_of(values)?;
    // With the lowest bit set, zero gives 0, as in .NET.
    let x = x.with(BinaryOp::Or, 1.0);
    if x.ty.is_wide() {
        return Some(
            Expr::int(63, x.span)
                .binary(BinaryOp::Subtract, x.math(Math::CountLeadingZeros, []).convert(&Type::INT)),
        );
    }
    Some(x.math(Math::FirstLeadingBit, []).convert(&Type::INT))
}

pub fn is_pow2(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [x] = exactly(values)?;
    let x = checker.narrowed_if_weak(x);
    // The least `int` has one bit too.
    let bits = checker.bits_of(vec![x.not_negative()])?;
    Some(bits.math(Math::CountOneBits, []).with(BinaryOp::Equal, 1.0))
}

pub fn rotate_left(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    rotate(checker, values, BinaryOp::ShiftLeft, BinaryOp::ShiftRight)
}

pub fn rotate_right(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    rotate(checker, values, BinaryOp::ShiftRight, BinaryOp::ShiftLeft)
}

/// Shifts count modulo the width, so a count of zero needs no case of its own.
fn rotate(checker: &mut Checker, values: Vec<Expr>, ahead: BinaryOp, back: BinaryOp) -> Option<Expr> {
    let [x, count] = exactly(values)?;
    let x = checker.bits_of(vec![x])?;
    let [count] = converted(checker, vec![count], &Type::UINT)?;
    checker.reusing([x, count], |[x, count]| {
        let rest = Expr::number(if x.ty.is_wide() { 64.0 } else { 32.0 }, &Type::UINT, x.span)
            .binary(BinaryOp::Subtract, count.clone());
        x.clone().binary(ahead, count).binary(BinaryOp::Or, x.binary(back, rest))
    })
}
