//! Evaluates the built-in functions that work on bits: counts, fields, packing and `bitcast`.

use half::f16;

use super::arithmetic::{Arithmetic, Fault, bit_width, is_unsigned, wrapped};
use super::fold::Value;
use crate::ir::{Builtin, Number, Scalar};

/// The caller wraps the result to `scalar`.
pub(super) fn of_integers(builtin: Builtin, arguments: &[i128], scalar: Scalar) -> Option<i128> {
    let width = bit_width(scalar);
    let value = *arguments.first()?;
    let bits = (value & ones(width)) as u64;
    let field = |offset: i128, count: i128| {
        let offset = offset.min(width.into()) as u32;
        (offset, count.min((width - offset).into()) as u32)
    };
    Some(match (builtin, &arguments[1..]) {
        (Builtin::CountOneBits, []) => bits.count_ones().into(),
        (Builtin::CountLeadingZeros, []) => (bits.leading_zeros() - (u64::BITS - width)).into(),
        (Builtin::CountTrailingZeros, []) => bits.trailing_zeros().min(width).into(),
        (Builtin::ReverseBits, []) => (bits.reverse_bits() >> (u64::BITS - width)).into(),
        (Builtin::FirstLeadingBit, []) => value.max(!value).checked_ilog2().map_or(-1, i128::from),
        (Builtin::FirstTrailingBit, []) if value == 0 => -1,
        (Builtin::FirstTrailingBit, []) => value.trailing_zeros().into(),
        (Builtin::ExtractBits, &[offset, count]) => {
            let (offset, count) = field(offset, count);
            extract(value, offset, count, !is_unsigned(scalar))
        }
        (Builtin::InsertBits, &[inserted, offset, count]) => {
            let (offset, count) = field(offset, count);
            value & !(ones(count) << offset) | (inserted & ones(count)) << offset
        }
        _ => return None,
    })
}

fn ones(count: u32) -> i128 {
    (1 << count) - 1
}

fn extract(value: i128, offset: u32, count: u32, is_signed: bool) -> i128 {
    let field = (value >> offset) & ones(count);
    let is_negative = is_signed && count > 0 && field >> (count - 1) == 1;
    if is_negative { field - (1 << count) } else { field }
}

/// The first field is the lowest.
fn join(fields: impl Iterator<Item = i128>, width: u32) -> i128 {
    fields.zip(0..).fold(0, |word, (field, index)| word | (field & ones(width)) << (index * width))
}

fn fields(word: i128, width: u32, is_signed: bool) -> impl Iterator<Item = i128> {
    (0..32 / width).map(move |index| extract(word, index * width, width, is_signed))
}

/// The functions that pack a vector into a `u32`, unpack one, or multiply two packed ones.
pub(super) fn packed(builtin: Builtin, arguments: &[Value], arithmetic: &Arithmetic) -> Option<Vec<Number>> {
    let first = arguments.first()?;
    let word = match builtin {
        Builtin::Pack4x8snorm => pack_normalized(first, 8, true),
        Builtin::Pack4x8unorm => pack_normalized(first, 8, false),
        Builtin::Pack2x16snorm => pack_normalized(first, 16, true),
        Builtin::Pack2x16unorm => pack_normalized(first, 16, false),
        Builtin::Pack4xI8 | Builtin::Pack4xU8 => join(first.integers(), 8),
        Builtin::Pack4xI8Clamp => join(first.integers().map(|value| value.clamp(-128, 127)), 8),
        Builtin::Pack4xU8Clamp => join(first.integers().map(|value| value.min(255)), 8),
        Builtin::Pack2x16float => {
            let halves = first.floats().into_iter().map(|value| arithmetic.rounded_to(Scalar::F16, value));
            join(halves.map(|half| to_bits(Number::Float(half), Scalar::F16)), 16)
        }
        Builtin::Dot4I8Packed | Builtin::Dot4U8Packed => {
            let bytes =
                |value: &Value| Some(fields(value.integers().next()?, 8, builtin == Builtin::Dot4I8Packed));
            bytes(first)?.zip(bytes(arguments.get(1)?)?).map(|(left, right)| left * right).sum()
        }
        _ => return unpacked(builtin, first.integers().next()?, arithmetic),
    };
    Some(vec![Number::Integer(word)])
}

fn unpacked(builtin: Builtin, word: i128, arithmetic: &Arithmetic) -> Option<Vec<Number>> {
    Some(match builtin {
        Builtin::Unpack4x8snorm => unpack_normalized(word, 8, true),
        Builtin::Unpack4x8unorm => unpack_normalized(word, 8, false),
        Builtin::Unpack2x16snorm => unpack_normalized(word, 16, true),
        Builtin::Unpack2x16unorm => unpack_normalized(word, 16, false),
        Builtin::Unpack4xI8 => fields(word, 8, true).map(Number::Integer).collect(),
        Builtin::Unpack4xU8 => fields(word, 8, false).map(Number::Integer).collect(),
        Builtin::Unpack2x16float => {
            fields(word, 16, false).map(|bits| from_bits(bits, Scalar::F16, arithmetic)).collect()
        }
        _ => return None,
    })
}

fn pack_normalized(vector: &Value, width: u32, is_signed: bool) -> i128 {
    let scale = ones(width - u32::from(is_signed)) as f32;
    let lowest = if is_signed { -1.0 } else { 0.0 };
    let field = |value: f64| (0.5 + scale * (value as f32).clamp(lowest, 1.0)).floor() as i128;
    join(vector.floats().into_iter().map(field), width)
}

fn unpack_normalized(word: i128, width: u32, is_signed: bool) -> Vec<Number> {
    let scale = ones(width - u32::from(is_signed)) as f32;
    fields(word, width, is_signed)
        .map(|field| Number::Float((field as f32 / scale).max(-1.0).into()))
        .collect()
}

pub(super) fn bitcast(value: &Value, to: Scalar, arithmetic: &Arithmetic) -> Option<Vec<Number>> {
    let from = value.ty.scalar()?;
    let mut bytes = Vec::new();
    for number in &value.numbers {
        bytes.extend_from_slice(&to_bits(*number, from).to_le_bytes()[..from.size() as usize]);
    }
    let words =
        bytes.chunks(to.size() as usize).map(|word| join(word.iter().map(|byte| i128::from(*byte)), 8));
    Some(words.map(|bits| from_bits(bits, to, arithmetic)).collect())
}

fn to_bits(number: Number, scalar: Scalar) -> i128 {
    match (number, scalar) {
        (Number::Integer(value), _) => value,
        (_, Scalar::F16) => f16::from_f64_const(number.to_f64()).to_bits().into(),
        (_, Scalar::F32) => (number.to_f64() as f32).to_bits().into(),
        _ => number.to_f64().to_bits().into(),
    }
}

fn from_bits(bits: i128, scalar: Scalar, arithmetic: &Arithmetic) -> Number {
    let value = match scalar {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        Scalar::F64 => f64::from_bits(bits as u64),
        _ => return Number::Integer(wrapped(scalar, bits)),
    };
    if !value.is_finite() {
        arithmetic.note(Fault::Undefined);
    }
    Number::Float(value)
}
