//! Which bits of a function's result depend on the suspect bits of an operand.

use crate::code::function::Function;

/// One lane's operand.
#[derive(Clone, Copy, Default)]
pub struct Operand {
    pub value: u32,
    /// The bits that might as well have been others.
    pub suspect: u32,
}

/// The other operands that decide what the one at `index` reaches. [`reached`] looks at no more than these.
pub fn deciders(function: Function, index: usize) -> &'static [usize] {
    use Function as F;
    match (function, index) {
        (F::Select, 1 | 2) | (F::And | F::Or | F::Multiply | F::MultiplyAdd, 1) => &[0],
        (F::And | F::Or | F::Multiply | F::MultiplyAdd, 0) => &[1],
        (F::ShiftLeft | F::ShiftRightU | F::ShiftRightI | F::ExtractBitsU | F::ExtractBitsI, 0) => &[1, 2],
        _ => &[],
    }
}

/// Whether any bit of the operand at `index` reaches the whole result, whatever the others are.
pub fn reaches_all(function: Function, index: usize) -> bool {
    deciders(function, index).is_empty() && reached(function, index, 1, Default::default()) == u32::MAX
}

/// The bits that these bits of the operand at `index` reach.
pub fn reached(function: Function, index: usize, bits: u32, operands: [Operand; 3]) -> u32 {
    use Function as F;
    let [a, b, c] = operands;
    let other = if index == 0 { b } else { a };
    match (function, index) {
        (F::Move | F::Xor, _) => bits,
        (F::Select, 1) if a.value == 0 => 0,
        (F::Select, 2) if a.value != 0 => 0,
        (F::Select, 1 | 2) => bits,
        (F::And, _) => bits & (other.value | other.suspect),
        (F::Or, _) => bits & (!other.value | other.suspect),
        (F::Multiply | F::MultiplyAdd, 0 | 1) if other.value | other.suspect == 0 => 0,
        (F::ShiftLeft | F::ShiftRightU | F::ShiftRightI | F::ExtractBitsU | F::ExtractBitsI, 0)
            if b.suspect | c.suspect == 0 =>
        {
            function.apply([bits, b.value, c.value])
        }
        (F::Compare(_), _) => 1,
        // A float times zero is among these, since it may be a NaN or an infinity.
        _ => u32::MAX,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suspect_bits_change_no_bit_that_they_are_not_said_to_reach() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || [0, 0, 1, 8, 0xff00, u32::MAX, random.u32(..)][random.usize(..7)];
        for &function in Function::PLAIN {
            for _ in 0..500 {
                let operands = [(); 3].map(|()| Operand { value: word(), suspect: word() });
                let mut may_change = 0;
                for index in (0..3).filter(|&index| operands[index].suspect != 0) {
                    let mut known = [Operand::default(); 3];
                    deciders(function, index).iter().for_each(|&other| known[other] = operands[other]);
                    may_change |= reached(function, index, operands[index].suspect, known);
                }

                let result = function.apply(operands.map(|operand| operand.value));
                let other =
                    function.apply(operands.map(|operand| operand.value ^ (word() & operand.suspect)));
                assert_eq!((result ^ other) & !may_change, 0, "{function:?}");
            }
        }
    }
}
