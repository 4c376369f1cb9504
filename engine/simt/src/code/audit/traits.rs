//! What a function makes of its operands, as far as that shows whether its result is an amount.

use crate::code::audit::formulas::{Formulas, looks_random};
use crate::code::audit::values::{Computation, Origin, Values};
use crate::code::function::Function;
use crate::code::op::Reg;

bitflags::bitflags! {
    /// What a value may have come from.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// It is a pattern of bits and not an amount: a hash, a mask or a carry.
        const BITS = 1;
        /// If it is unsigned, it may be a negative number that wrapped.
        const MAYBE_NEGATIVE = 1 << 1;
        /// It is worked out from a thread's id or a loop's counter.
        const POSITION = 1 << 2;
    }
}

/// The least word that is taken for a negative constant. 4,000,000,000 is below it.
const NEGATIVE_CONSTANTS: u32 = 0xf000_0000;

pub fn constant_traits(word: u32) -> Traits {
    if looks_random(word) {
        Traits::BITS
    } else if word >= NEGATIVE_CONSTANTS {
        Traits::MAYBE_NEGATIVE
    } else {
        Traits::empty()
    }
}

/// The traits that a result takes from one of its operands.
pub fn passed_on(made: Computation, operand: usize, values: &Values) -> Traits {
    use Function as F;
    match made.function {
        F::Multiply if is_square(made, values) => Traits::BITS,
        F::Select if operand == 0 => Traits::BITS,
        F::Move | F::Select | F::Add | F::Subtract | F::Multiply => Traits::all(),
        F::Or => Traits::BITS,
        _ => Traits::empty(),
    }
}

/// The traits that a result has whatever its operands are.
pub fn made_traits(to: Reg, made: Computation, values: &Values, formulas: &Formulas) -> Traits {
    use Function as F;
    match made.function {
        F::Xor | F::ReverseBits | F::FirstLeadingBitU | F::FirstTrailingBit => Traits::BITS,
        // `1u << n` is an amount.
        F::ShiftLeft if values.constant(made.from[0]).is_none() => Traits::BITS,
        F::Add if made.from.iter().any(|&count| values.is_carried(count, to)) => Traits::POSITION,
        F::Subtract if !formulas.is_signed(to) => Traits::MAYBE_NEGATIVE,
        _ => Traits::empty(),
    }
}

pub fn is_never_negative(reg: Reg, values: &Values) -> bool {
    let Origin::Computed(made) = values.origin(reg) else { return false };
    made.function == Function::AbsI || is_square(made, values)
}

fn is_square(made: Computation, values: &Values) -> bool {
    made.function == Function::Multiply && values.first(made.from[0]) == values.first(made.from[1])
}
