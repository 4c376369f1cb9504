//! The rules on an operand that is known before the shader runs, which hold even if the others are not known.

use std::ops::RangeInclusive;

use warpscope_wgsl_syntax::{Diagnostic, Verdict};

use super::arithmetic::bit_width;
use super::fold::Value;
use super::latest_phase;
use super::wording::spelled_number;
use crate::ir::{BinaryOperator, Builtin, Callee, Expression, ExpressionKind, Number, Phase, Scalar, Type};

/// What is wrong, and the phase of the values that make it so.
pub(super) type BrokenRule = (Diagnostic, Phase);

pub(super) fn broken_rule(expression: &Expression) -> Option<BrokenRule> {
    match &expression.kind {
        ExpressionKind::Binary(operator, left, right) => of_right_operand(*operator, &left.ty, right),
        ExpressionKind::Call(call) => match call.callee {
            Callee::Builtin(builtin) => of_call(builtin, &call.arguments),
            Callee::Function(_) => None,
        },
        _ => None,
    }
}

pub(super) fn of_right_operand(
    operator: BinaryOperator,
    left: &Type,
    right: &Expression,
) -> Option<BrokenRule> {
    let scalar = left.scalar()?;
    let fault = match operator {
        BinaryOperator::Divide | BinaryOperator::Remainder => {
            Value::of(right)?.integers().find(|divisor| *divisor == 0)?;
            // Native wgpu lets some pass beside a vector.
            let is_scalar = matches!((left, &right.ty), (Type::Scalar(_), Type::Scalar(_)));
            let verdict = if is_scalar { Verdict::Error } else { Verdict::Refused };
            Diagnostic::new(verdict, right.range, "this divisor is zero")
        }
        BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight if !scalar.is_abstract() => {
            let width = bit_width(scalar);
            let count = Value::of(right)?.integers().find(|count| *count >= width.into())?;
            let message = format!("this shifts by {count} bits, but `{}` has only {width}", scalar.name());
            Diagnostic::error(right.range, message).with_help(format!("shift by at most {}", width - 1))
        }
        _ => return None,
    };
    Some((fault, right.phase))
}

fn of_call(builtin: Builtin, arguments: &[Expression]) -> Option<BrokenRule> {
    match (builtin, arguments) {
        (Builtin::Clamp, [_, low, high]) => of_pair(
            low,
            high,
            |low, high| low > high,
            |low, high| {
                format!("`clamp` has its bounds the wrong way round: `low` is {low} and `high` is {high}")
            },
        ),
        (Builtin::Smoothstep, [low, high, _]) => of_pair(
            low,
            high,
            |low, high| low == high,
            |edge, _| format!("the edges of `smoothstep` must differ, but both are {edge}"),
        ),
        (Builtin::ExtractBits | Builtin::InsertBits, [value, .., offset, count]) => {
            of_bit_field(builtin, bit_width(value.ty.scalar()?), offset, count)
        }
        (Builtin::Ldexp, [value, exponent]) => of_exponent(value.ty.scalar()?, exponent),
        (Builtin::QuadBroadcast, [_, id]) => outside(builtin, "id", id, 0..=3),
        (Builtin::SubgroupBroadcast | Builtin::SubgroupShuffle, [_, id]) => {
            outside(builtin, "id", id, 0..=127)
        }
        (Builtin::SubgroupShuffleUp | Builtin::SubgroupShuffleDown, [_, delta]) => {
            outside(builtin, "delta", delta, 0..=127)
        }
        (Builtin::SubgroupShuffleXor, [_, mask]) => outside(builtin, "mask", mask, 0..=127),
        _ => None,
    }
}

/// Holds each component of one argument against that of another.
fn of_pair(
    first: &Expression,
    second: &Expression,
    is_wrong: fn(Number, Number) -> bool,
    message: fn(String, String) -> String,
) -> Option<BrokenRule> {
    let mut pairs = Value::of(first)?.numbers.into_iter().zip(Value::of(second)?.numbers);
    let (first_number, second_number) = pairs.find(|(first, second)| is_wrong(*first, *second))?;
    let spelled = |number| spelled_number(number, first.ty.scalar());
    let message = message(spelled(first_number), spelled(second_number));
    Some((Diagnostic::refused(first.range.to(second.range), message), latest_phase([first, second])))
}

fn of_bit_field(builtin: Builtin, width: u32, offset: &Expression, count: &Expression) -> Option<BrokenRule> {
    let first_bit = known_integer(offset)?;
    let bits = known_integer(count)?;
    if first_bit + bits <= width.into() {
        return None;
    }
    let message = format!(
        "`{}` is given {bits} bits from bit {first_bit}, but the value has only {width}",
        builtin.name()
    );
    Some((Diagnostic::refused(offset.range.to(count.range), message), latest_phase([offset, count])))
}

fn of_exponent(scalar: Scalar, exponent: &Expression) -> Option<BrokenRule> {
    let largest = match scalar {
        Scalar::F16 => half::f16::MAX_EXP,
        Scalar::F32 => f32::MAX_EXP,
        _ => f64::MAX_EXP,
    };
    let found = Value::of(exponent)?.integers().find(|found| *found > largest.into())?;
    let message =
        format!("the `exponent` of `ldexp` must be at most {largest} for this type, but it is {found}");
    Some((Diagnostic::refused(exponent.range, message), exponent.phase))
}

pub(super) fn outside(
    builtin: Builtin,
    parameter: &str,
    argument: &Expression,
    allowed: RangeInclusive<i128>,
) -> Option<BrokenRule> {
    let found = Value::of(argument)?.integers().find(|found| !allowed.contains(found))?;
    let message = format!(
        "the `{parameter}` of `{}` must be from {} to {}, not {found}",
        builtin.name(),
        allowed.start(),
        allowed.end()
    );
    Some((Diagnostic::refused(argument.range, message), argument.phase))
}

pub(super) fn known_integer(expression: &Expression) -> Option<i128> {
    expression.constant()?.number()?.integer()
}
