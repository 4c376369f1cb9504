//! Arithmetic on scalars of 64 bits. Each is held in two registers, so that no other instruction pays for them.

use warpscope_base::invariant;
use warpscope_base::layout::Scalar;
use warpscope_base::scalar::{self, double, wide};

use crate::code::function::{Comparison, Function};
use crate::code::op::Reg;

/// The registers of a scalar's low and high words.
pub type Pair = [Reg; 2];

/// Applies a function to every active lane. A narrower operand or result is in the low word, with zero above it.
#[derive(Clone, Debug)]
pub struct WideMap {
    pub function: WideFunction,
    pub to: Pair,
    pub from: [Pair; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WideFunction {
    /// With `U`, `I` and `F` standing for `u64`, `i64` and `f64`. Counts, offsets and exponents stay narrow.
    Widened(Function),
    /// At least one of the two has 64 bits.
    Convert { from: Scalar, to: Scalar },
}

impl WideFunction {
    #[inline]
    pub fn apply(self, operands: [u64; 3]) -> u64 {
        match self {
            Self::Widened(function) => function.apply_wide(operands),
            Self::Convert { from, to } => convert(operands[0], from, to),
        }
    }

    pub fn has_wide_result(self) -> bool {
        match self {
            Self::Widened(function) => !matches!(function, Function::Compare(_) | Function::FrexpExponent),
            Self::Convert { to, .. } => to.is_wide(),
        }
    }
}

impl Function {
    /// See [`WideFunction::Widened`].
    #[inline]
    pub(crate) fn apply_wide(self, [a, b, c]: [u64; 3]) -> u64 {
        let [i, j, k] = [a, b, c].map(u64::cast_signed);
        let [x, y, z] = [a, b, c].map(f64::from_bits);
        match self {
            Self::Move => a,
            Self::Select if a != 0 => b,
            Self::Select => c,
            Self::Compare(comparison) => comparison.holds_wide(a, b).into(),
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::MultiplyAdd => a.wrapping_mul(b).wrapping_add(c),
            Self::DivideU => scalar::divide_u64(a, b),
            Self::DivideI => scalar::divide_i64(i, j) as u64,
            Self::RemainderU => scalar::remainder_u64(a, b),
            Self::RemainderI => scalar::remainder_i64(i, j) as u64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRightU => a.wrapping_shr(b as u32),
            Self::ShiftRightI => i.wrapping_shr(b as u32) as u64,
            Self::MinU => a.min(b),
            Self::MaxU => a.max(b),
            Self::MinI => i.min(j) as u64,
            Self::MaxI => i.max(j) as u64,
            Self::ClampI => i.max(j).min(k) as u64,
            Self::AbsI => i.wrapping_abs() as u64,
            Self::CountOnes => a.count_ones().into(),
            Self::LeadingZeros => a.leading_zeros().into(),
            Self::TrailingZeros => a.trailing_zeros().into(),
            Self::ReverseBits => a.reverse_bits(),
            Self::FirstLeadingBitU => wide::first_leading_bit_u64(a),
            Self::FirstLeadingBitI => wide::first_leading_bit_i64(i) as u64,
            Self::FirstTrailingBit => wide::first_trailing_bit(a),
            Self::BitField => wide::bit_field(a as u32, b as u32),
            Self::ExtractBitsU => wide::extract_bits_u64(a, b as u32, c as u32),
            Self::ExtractBitsI => wide::extract_bits_i64(i, b as u32, c as u32) as u64,
            Self::AddF => (x + y).to_bits(),
            Self::SubtractF => (x - y).to_bits(),
            Self::MultiplyF => (x * y).to_bits(),
            Self::MultiplyAddF => double::multiply_add(x, y, z).to_bits(),
            Self::DivideF => (x / y).to_bits(),
            Self::RemainderF => double::remainder(x, y).to_bits(),
            Self::MinF => double::min(x, y).to_bits(),
            Self::MaxF => double::max(x, y).to_bits(),
            // As for an `f32`, and unlike a script's `double`.
            Self::SignF if x.is_nan() => 0,
            Self::SignF => double::sign(x).to_bits(),
            Self::Floor => x.floor().to_bits(),
            Self::Ceil => x.ceil().to_bits(),
            Self::Round => double::round(x).to_bits(),
            Self::Trunc => x.trunc().to_bits(),
            Self::Sqrt => x.sqrt().to_bits(),
            Self::Ldexp => double::ldexp(x, b as i32).to_bits(),
            Self::FrexpFraction => double::frexp(x).0.to_bits(),
            Self::FrexpExponent => (double::frexp(x).1 as u32).into(),
            Self::Pow => double::pow(x, y).to_bits(),
            Self::Atan2 => double::atan2(x, y).to_bits(),
            Self::Exp => double::exp(x).to_bits(),
            Self::Exp2 => double::exp2(x).to_bits(),
            Self::Log => double::log(x).to_bits(),
            Self::Log2 => double::log2(x).to_bits(),
            Self::Sin => double::sin(x).to_bits(),
            Self::Cos => double::cos(x).to_bits(),
            Self::Tan => double::tan(x).to_bits(),
            Self::Asin => double::asin(x).to_bits(),
            Self::Acos => double::acos(x).to_bits(),
            Self::Atan => double::atan(x).to_bits(),
            Self::Sinh => double::sinh(x).to_bits(),
            Self::Cosh => double::cosh(x).to_bits(),
            Self::Tanh => double::tanh(x).to_bits(),
            Self::Asinh => double::asinh(x).to_bits(),
            Self::Acosh => double::acosh(x).to_bits(),
            Self::Atanh => double::atanh(x).to_bits(),
            Self::FloatOfU
            | Self::FloatOfI
            | Self::UnsignedOfF
            | Self::SignedOfF
            | Self::FloatOfHalfBits
            | Self::HalfBitsOfF
            | Self::RoundToHalf => {
                invariant::broken("a scalar of 64 bits changes its type by `WideFunction::Convert`");
                0
            }
        }
    }
}

impl Comparison {
    #[inline]
    fn holds_wide(self, a: u64, b: u64) -> bool {
        let (x, y) = (f64::from_bits(a), f64::from_bits(b));
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::LessU => a < b,
            Self::LessEqualU => a <= b,
            Self::LessI => (a as i64) < b as i64,
            Self::LessEqualI => a as i64 <= b as i64,
            Self::EqualF => x == y,
            Self::NotEqualF => x != y,
            Self::LessF => x < y,
            Self::LessEqualF => x <= y,
        }
    }
}

/// Between the bits that registers hold, so an `f16` is an `f32` on both sides. Each conversion rounds once.
fn convert(bits: u64, from: Scalar, to: Scalar) -> u64 {
    let from = if from == Scalar::F16 { Scalar::F32 } else { from };
    let number = from.number(bits);
    match (from.integer(bits), from, to) {
        (Some(integer), _, _) if to.is_integer() => to.wrap(integer),
        (Some(integer), _, Scalar::F32) => (integer as f32).to_bits().into(),
        (_, _, Scalar::F16) => double::to_half(number).to_f32().to_bits().into(),
        (_, Scalar::F32, Scalar::I64) => wide::f32_to_i64(number as f32) as u64,
        (_, Scalar::F32, Scalar::U64) => wide::f32_to_u64(number as f32),
        (_, _, Scalar::I64) => wide::f64_to_i64(number) as u64,
        (_, _, Scalar::U64) => wide::f64_to_u64(number),
        _ => to.bits(number),
    }
}
