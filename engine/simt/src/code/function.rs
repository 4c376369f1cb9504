//! The functions of up to three words that an instruction can apply to every lane.

use warpscope_base::scalar;

/// `Equal` and `NotEqual` compare bits. For "greater", swap the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Comparison {
    Equal,
    NotEqual,
    LessU,
    LessEqualU,
    LessI,
    LessEqualI,
    EqualF,
    NotEqualF,
    LessF,
    LessEqualF,
}

impl Comparison {
    #[inline]
    pub fn holds(self, a: u32, b: u32) -> bool {
        let (x, y) = (f32::from_bits(a), f32::from_bits(b));
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::LessU => a < b,
            Self::LessEqualU => a <= b,
            Self::LessI => (a as i32) < b as i32,
            Self::LessEqualI => a as i32 <= b as i32,
            Self::EqualF => x == y,
            Self::NotEqualF => x != y,
            Self::LessF => x < y,
            Self::LessEqualF => x <= y,
        }
    }
}

/// Declares each function with its meaning, in terms of the operands as `u32`, `i32` and `f32`.
macro_rules! functions {
    ($unsigned:pat, $signed:pat, $floats:pat, $($name:ident => $result:expr,)*) => {
        /// A final `U`, `I` or `F` says that the operands are `u32`, `i32` or `f32`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Function { $($name,)* Compare(Comparison) }

        impl Function {
            #[cfg(test)]
            pub(crate) const PLAIN: &[Self] = &[$(Self::$name,)*];

            #[inline]
            pub fn apply(self, [a, b, c]: [u32; 3]) -> u32 {
                let $unsigned = (a, b, c);
                let $signed = (a as i32, b as i32, c as i32);
                let $floats = (f32::from_bits(a), f32::from_bits(b), f32::from_bits(c));
                match self {
                    $(Self::$name => Word::bits($result),)*
                    Self::Compare(comparison) => comparison.holds(a, b).into(),
                }
            }
        }
    };
}

functions! {
    // The three operands as `u32`, as `i32` and as `f32`.
    (a, b, c), (i, j, k), (x, y, z),
    Move => a,
    Select => if a != 0 { b } else { c },
    Add => a.wrapping_add(b),
    Subtract => a.wrapping_sub(b),
    Multiply => a.wrapping_mul(b),
    MultiplyAdd => a.wrapping_mul(b).wrapping_add(c),
    DivideU => scalar::divide_u32(a, b),
    DivideI => scalar::divide_i32(i, j),
    RemainderU => scalar::remainder_u32(a, b),
    RemainderI => scalar::remainder_i32(i, j),
    And => a & b,
    Or => a | b,
    Xor => a ^ b,
    ShiftLeft => a.wrapping_shl(b),
    ShiftRightU => a.wrapping_shr(b),
    ShiftRightI => i.wrapping_shr(b),
    MinU => a.min(b),
    MaxU => a.max(b),
    MinI => i.min(j),
    MaxI => i.max(j),
    ClampI => i.max(j).min(k),
    AbsI => i.wrapping_abs(),
    CountOnes => a.count_ones(),
    LeadingZeros => a.leading_zeros(),
    TrailingZeros => a.trailing_zeros(),
    ReverseBits => a.reverse_bits(),
    FirstLeadingBitU => scalar::first_leading_bit_u32(a),
    FirstLeadingBitI => scalar::first_leading_bit_i32(i),
    FirstTrailingBit => scalar::first_trailing_bit(a),
    BitField => scalar::bit_field(a, b),
    ExtractBitsU => scalar::extract_bits_u32(a, b, c),
    ExtractBitsI => scalar::extract_bits_i32(i, b, c),
    FloatOfU => a as f32,
    FloatOfI => i as f32,
    UnsignedOfF => scalar::f32_to_u32(x),
    SignedOfF => scalar::f32_to_i32(x),
    FloatOfHalfBits => half::f16::from_bits(a as u16).to_f32(),
    HalfBitsOfF => u32::from(half::f16::from_f32(x).to_bits()),
    RoundToHalf => scalar::quantize_to_f16(x),
    AddF => x + y,
    SubtractF => x - y,
    MultiplyF => x * y,
    // It rounds twice, so the optimiser may fuse a product and a sum into it.
    MultiplyAddF => scalar::multiply_add(x, y, z),
    DivideF => x / y,
    RemainderF => scalar::remainder_f32(x, y),
    MinF => scalar::min_f32(x, y),
    MaxF => scalar::max_f32(x, y),
    SignF => scalar::sign_f32(x),
    Floor => x.floor(),
    Ceil => x.ceil(),
    Round => scalar::round(x),
    Trunc => x.trunc(),
    Sqrt => x.sqrt(),
    Ldexp => scalar::ldexp(x, j),
    FrexpFraction => scalar::frexp(x).0,
    FrexpExponent => scalar::frexp(x).1,
    Pow => scalar::pow(x, y),
    Exp => scalar::exp(x),
    Exp2 => scalar::exp2(x),
    Log => scalar::log(x),
    Log2 => scalar::log2(x),
    Sin => scalar::sin(x),
    Cos => scalar::cos(x),
    Tan => scalar::tan(x),
    Asin => scalar::asin(x),
    Acos => scalar::acos(x),
    Atan => scalar::atan(x),
    Atan2 => scalar::atan2(x, y),
    Sinh => scalar::sinh(x),
    Cosh => scalar::cosh(x),
    Tanh => scalar::tanh(x),
    Asinh => scalar::asinh(x),
    Acosh => scalar::acosh(x),
    Atanh => scalar::atanh(x),
}

/// A result as a lane holds it.
trait Word {
    fn bits(self) -> u32;
}

impl Word for u32 {
    fn bits(self) -> u32 {
        self
    }
}

impl Word for i32 {
    fn bits(self) -> u32 {
        self as u32
    }
}

impl Word for f32 {
    fn bits(self) -> u32 {
        self.to_bits()
    }
}
