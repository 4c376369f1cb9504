//! What a function does with each of its operands, as far as that shows whether a wrong number would matter.

use crate::code::audit::values::{Computation, Values};
use crate::code::function::{Comparison, Function};
use crate::code::op::Reg;

bitflags::bitflags! {
    /// What becomes of a value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Uses: u32 {
        /// All of it counts, and not only its low bits.
        const WHOLE = 1;
        /// In a buffer or a texture.
        const STORED = 1 << 1;
        /// It is taken for an unsigned amount: made a float, divided, or the greater of two.
        const AMOUNT = 1 << 2;
        /// It is compared with a bound.
        const RANGE_CHECKED = 1 << 3;
        const CLAMPED = 1 << 4;
        /// It is added to or multiplied, which may undo a wrap.
        const CALCULATED = 1 << 5;
        /// It goes into a hash, or into something else that wants it wrapped.
        const MIXED = 1 << 6;
        /// Its low bits are taken, as for a place in a ring.
        const MASKED = 1 << 7;
        const HIGH_HALF = 1 << 8;
        const SHIFTED_LEFT = 1 << 9;
        const SHIFTED_RIGHT = 1 << 10;

        /// A float's positive infinity would show, and is not just compared or clamped.
        const SHOWS_INFINITY = 1 << 11;
        const SHOWS_MINUS_INFINITY = 1 << 12;
        const DIVISOR = 1 << 13;
        const TRUNCATED = 1 << 14;
        /// It is multiplied by thousands, as in `fract(sin(x) * 43758.5453)`.
        const AMPLIFIED = 1 << 15;
        /// It is divided by about 2^32: it was a fraction of a turn, or a random word.
        const NORMALIZED = 1 << 16;

        /// It is unsigned, and compared as if it could be negative: `k >= 0u`, or the bound in `k < n - 1u`.
        const TAKEN_FOR_SIGNED = 1 << 17;
        /// It is taken from all ones, which gives how much can be added to it.
        const COMPLEMENTED = 1 << 18;

        const SHOWS_EITHER = Self::SHOWS_INFINITY.bits() | Self::SHOWS_MINUS_INFINITY.bits();
        /// By something that is not looked into.
        const ANY = Self::WHOLE.bits() | Self::SHOWS_EITHER.bits();
    }
}

/// How a function uses one operand.
#[derive(Clone, Copy)]
pub struct Role {
    pub direct: Uses,
    /// What the operand inherits from the uses of the result.
    pub inherits: fn(Uses) -> Uses,
}

impl Role {
    /// The result is the operand.
    pub const COPIED: Self = Self { direct: Uses::empty(), inherits: |uses| uses };

    fn ends(direct: Uses) -> Self {
        Self { direct, inherits: |_| Uses::empty() }
    }

    /// An operation on bits, which may be a step of a hash.
    pub fn bitwise(direct: Uses) -> Self {
        Self { direct, inherits: |uses| uses & Uses::MIXED }
    }

    fn float(inherits: fn(Uses) -> Uses) -> Self {
        Self { direct: Uses::empty(), inherits }
    }

    fn and(self, direct: Uses) -> Self {
        Self { direct: self.direct | direct, ..self }
    }
}

/// A larger operand gives a larger result.
fn rising(uses: Uses) -> Uses {
    uses & (Uses::SHOWS_EITHER | Uses::DIVISOR)
}

fn falling(uses: Uses) -> Uses {
    let mut mirrored = uses & Uses::DIVISOR;
    mirrored.set(Uses::SHOWS_INFINITY, uses.contains(Uses::SHOWS_MINUS_INFINITY));
    mirrored.set(Uses::SHOWS_MINUS_INFINITY, uses.contains(Uses::SHOWS_INFINITY));
    mirrored
}

fn either_way(uses: Uses) -> Uses {
    rising(uses) | falling(uses)
}

/// For each operand in turn, as many as the function takes. Any other is used in [`Uses::ANY`] way.
pub fn roles(made: Computation, values: &Values) -> Vec<Role> {
    match made.function {
        Function::Move | Function::RoundToHalf => vec![Role::COPIED],
        Function::Select => vec![Role::ends(Uses::WHOLE), Role::COPIED, Role::COPIED],
        Function::Compare(comparison) => compared(comparison, made.from, values),
        _ => integer_roles(made, values).unwrap_or_else(|| float_roles(made, values)),
    }
}

fn compared(comparison: Comparison, [a, b, _]: [Reg; 3], values: &Values) -> Vec<Role> {
    use Comparison as C;
    let is_with_zero = [a, b].iter().any(|&reg| values.constant(reg) == Some(0));
    let uses = match comparison {
        C::Equal | C::NotEqual => Uses::WHOLE,
        // `a - b > 0u` takes the difference for one that can be negative.
        C::LessU if values.constant(b) == Some(0) => Uses::WHOLE | Uses::TAKEN_FOR_SIGNED,
        C::LessEqualU if values.constant(a) == Some(0) => Uses::WHOLE | Uses::TAKEN_FOR_SIGNED,
        C::LessU | C::LessEqualU if is_with_zero => Uses::WHOLE | Uses::AMOUNT,
        // Which side is checked against which takes the whole flow to tell.
        C::LessU | C::LessEqualU => Uses::WHOLE,
        C::LessI | C::LessEqualI => Uses::WHOLE | Uses::RANGE_CHECKED,
        C::EqualF | C::NotEqualF | C::LessF | C::LessEqualF => Uses::empty(),
    };
    vec![Role::ends(uses); 2]
}

fn integer_roles(
    Computation { function, from: [a, b, _] }: Computation,
    values: &Values,
) -> Option<Vec<Role>> {
    use Function as F;
    let whole = Role::ends(Uses::WHOLE);
    let amount = whole.and(Uses::AMOUNT);
    let to_float = |direct| Role {
        direct,
        inherits: |uses| if uses.contains(Uses::NORMALIZED) { Uses::MIXED } else { Uses::empty() },
    };
    let right = values.constant(b);
    let takes_all_ones = [a, b].iter().any(|&reg| values.constant(reg) == Some(u32::MAX));
    let complemented = if takes_all_ones && matches!(function, F::Subtract | F::Xor) {
        Uses::COMPLEMENTED
    } else {
        Uses::empty()
    };
    Some(match function {
        F::Add | F::Subtract | F::Multiply | F::MultiplyAdd => {
            let direct = Uses::CALCULATED | complemented;
            vec![Role { direct, inherits: |uses| uses & (Uses::MIXED | Uses::WHOLE) }; 3]
        }
        // These two are also a float's `-` and `abs`.
        F::Xor => vec![Role { direct: Uses::MIXED | complemented, inherits: falling }; 2],
        F::And => {
            // A test of the lowest bit is no mask.
            let is_parity = right == Some(1) || values.constant(a) == Some(1);
            let direct = if is_parity { Uses::empty() } else { Uses::MASKED };
            vec![Role { direct, inherits: |uses| uses & Uses::MIXED | either_way(uses) }; 2]
        }
        F::Or => vec![Role::bitwise(Uses::empty()); 2],
        F::ShiftLeft => vec![Role::bitwise(Uses::SHIFTED_LEFT), whole],
        F::ShiftRightU | F::ShiftRightI => {
            let taken = match right {
                Some(16 | 32) => Uses::HIGH_HALF,
                // The top bits of a phase pick an entry of a table.
                Some(22..32) if function == F::ShiftRightU => Uses::MIXED,
                _ => Uses::empty(),
            };
            vec![Role::bitwise(Uses::WHOLE | Uses::SHIFTED_RIGHT | taken), whole]
        }
        F::RemainderU | F::RemainderI => {
            let dividend = match right {
                Some(2) => Uses::empty(),
                Some(modulus) if !modulus.is_power_of_two() && function == F::RemainderU => amount.direct,
                Some(modulus) if !modulus.is_power_of_two() => Uses::WHOLE,
                _ => Uses::MASKED,
            };
            vec![Role::bitwise(dividend), whole]
        }
        F::DivideU => vec![amount; 2],
        F::MaxU => vec![amount.and(Uses::CLAMPED); 2],
        F::MinU | F::MinI | F::MaxI | F::ClampI => vec![whole.and(Uses::RANGE_CHECKED | Uses::CLAMPED); 3],
        F::CountOnes | F::ReverseBits | F::ExtractBitsU | F::ExtractBitsI => vec![Role::ends(Uses::MIXED)],
        F::FloatOfU => vec![to_float(amount.direct)],
        F::FloatOfI => vec![to_float(Uses::WHOLE)],
        _ => return None,
    })
}

fn float_roles(Computation { function, from: [a, b, _] }: Computation, values: &Values) -> Vec<Role> {
    use Function as F;
    let scaled_by = |factor: Option<f32>| match factor {
        Some(factor) if factor.abs() >= 1e3 => Role::float(either_way).and(Uses::AMPLIFIED),
        Some(factor) if factor != 0.0 && factor.abs() <= 4e-9 => {
            Role::float(either_way).and(Uses::NORMALIZED)
        }
        Some(factor) if factor > 0.0 => Role::float(rising),
        _ => Role::float(either_way),
    };
    let [left, right] = [a, b].map(|reg| values.float_constant(reg));
    match function {
        F::AddF => vec![Role::float(rising); 2],
        F::SubtractF => vec![Role::float(rising), Role::float(falling)],
        F::MultiplyF => vec![scaled_by(right), scaled_by(left)],
        F::MultiplyAddF => vec![scaled_by(right), scaled_by(left), Role::float(rising)],
        F::DivideF => vec![scaled_by(right.map(f32::recip)), Role::ends(Uses::DIVISOR)],
        F::MinF => vec![Role::float(|uses| rising(uses) - Uses::SHOWS_INFINITY); 2],
        F::MaxF => vec![Role::float(|uses| rising(uses) - Uses::SHOWS_MINUS_INFINITY); 2],
        F::Sqrt => vec![Role::float(rising)],
        F::Exp | F::Exp2 => vec![Role::float(|uses| uses & Uses::SHOWS_INFINITY)],
        F::Tanh | F::Atan | F::SignF => vec![Role::ends(Uses::empty())],
        F::Floor | F::Trunc | F::UnsignedOfF | F::SignedOfF => vec![Role::ends(Uses::ANY | Uses::TRUNCATED)],
        _ => Vec::new(),
    }
}
