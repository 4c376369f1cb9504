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
    let [x] = converted(checker, values, &Type::UINT)?;
    Some(x.math(Math::CountOneBits, []).convert(&Type::INT))
}

pub fn leading_zero_count(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [x] = converted(checker, values, &Type::UINT)?;
    Some(x.math(Math::CountLeadingZeros, []).convert(&Type::INT))
}

pub fn trailing_zero_count(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [x] = converted(checker, values, &Type::UINT)?;
    Some(x.math(Math::CountTrailingZeros, []).convert(&Type::INT))
}

pub fn log2(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [x] = converted(checker, values, &Type::UINT)?;
    // With the lowest bit set, zero gives 0, as in .NET.
    Some(x.with(BinaryOp::Or, 1.0).math(Math::FirstLeadingBit, []).convert(&Type::INT))
}

pub fn is_pow2(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [x] = converted(checker, values, &Type::UINT)?;
    Some(x.math(Math::CountOneBits, []).with(BinaryOp::Equal, 1.0))
}

pub fn rotate_left(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    rotate(checker, values, BinaryOp::ShiftLeft, BinaryOp::ShiftRight)
}

pub fn rotate_right(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    rotate(checker, values, BinaryOp::ShiftRight, BinaryOp::ShiftLeft)
}

/// Shifts count modulo 32, so a count of zero needs no case of its own.
fn rotate(checker: &mut Checker, values: Vec<Expr>, ahead: BinaryOp, back: BinaryOp) -> Option<Expr> {
    let operands = converted(checker, values, &Type::UINT)?;
    checker.reusing(operands, |[x, count]| {
        let rest = Expr::number(32.0, &Type::UINT, x.span).binary(BinaryOp::Subtract, count.clone());
        x.clone().binary(ahead, count).binary(BinaryOp::Or, x.binary(back, rest))
    })
}
