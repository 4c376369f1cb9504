//! Joins a kernel's operations on integers into formulas, and knows those of hashes and generators by their shape.

use std::collections::BTreeMap;

use warpscope_base::layout::Scalar;

use crate::code::audit::values::{Computation, Values};
use crate::code::audit::{Audit, Test};
use crate::code::function::{Comparison, Function};
use crate::code::kernel::KernelIr;
use crate::code::op::{Op, Reg};

/// A longer formula is judged by itself, and not as a part of the next.
const MOST_TERMS_OF_A_PART: usize = 8;
pub const MOST_TERMS: usize = 2 * MOST_TERMS_OF_A_PART + 1;

/// Whether a constant is large and has no pattern, in binary or in decimal, as those of hashes are.
pub fn looks_random(word: u32) -> bool {
    let is_plain = |number: u32| number < 1 << 24 || number.is_multiple_of(1000);
    !is_plain(word) && !is_plain(word.wrapping_neg()) && (word ^ word >> 1).count_ones() >= 8
}

/// A scale is even, small, or one less than a power of two. A factor that stirs bits is none of those.
pub fn stirs_bits(factor: u32) -> bool {
    let size = factor.cast_signed().unsigned_abs();
    size % 2 == 1 && size > 256 && !(size + 1).is_power_of_two()
}

/// One operation on integers.
pub struct Step<'a> {
    pub audit: &'a Audit,
    pub function: Function,
    is_meant: bool,
    /// For each operand, whether it is a step that is judged with this one.
    pub takes_in: [bool; 2],
    /// Itself, and those that it takes in.
    terms: usize,
}

/// The operations on integers, by the register of each result.
pub struct Formulas<'a> {
    values: &'a Values<'a>,
    steps: BTreeMap<Reg, Step<'a>>,
}

impl<'a> Formulas<'a> {
    pub fn of(ir: &'a KernelIr, values: &'a Values<'a>) -> Self {
        let mut formulas = Self { values, steps: BTreeMap::new() };
        for op in &ir.ops {
            if let Op::Audit(audit) = op
                && let Test::Integer { function, is_meant } = audit.test
            {
                formulas.add(audit, function, is_meant);
            }
        }
        formulas
    }

    fn add(&mut self, audit: &'a Audit, function: Function, is_meant: bool) {
        let terms_of = |index: usize| match self.step(audit.operand(index)) {
            Some(part) if is_remainder(part.function) || (is_remainder(function) && index == 1) => 0,
            Some(part) if part.audit.scalar == audit.scalar && part.terms <= MOST_TERMS_OF_A_PART => {
                part.terms
            }
            _ => 0,
        };
        let parts = [0, 1].map(terms_of);
        let takes_in = parts.map(|terms| terms > 0);
        let step = Step { audit, function, is_meant, takes_in, terms: 1 + parts[0] + parts[1] };
        self.steps.insert(audit.outcome(), step);
    }

    pub fn step(&self, reg: Reg) -> Option<&Step<'a>> {
        self.steps.get(&self.values.original(reg))
    }

    pub fn is_part_of(&self, whole: Reg, operand: Reg) -> bool {
        self.step(whole)
            .is_some_and(|step| (0..2).any(|at| step.takes_in[at] && step.audit.operand(at) == operand))
    }

    pub fn is_signed(&self, reg: Reg) -> bool {
        self.step(reg).is_some_and(|step| is_signed(step.audit.scalar))
    }

    /// Whether the operation that makes it shows so by itself.
    pub fn is_meant_to_wrap(&self, reg: Reg) -> bool {
        let Some(step) = self.step(reg) else { return false };
        let constants = [0, 1].map(|index| self.values.constant(step.audit.operand(index)));
        let is_unsigned = !is_signed(step.audit.scalar);
        let flips_top_bit = is_unsigned && constants.contains(&Some(1 << 31));
        step.is_meant
            || match step.function {
                Function::Multiply => constants.into_iter().flatten().any(stirs_bits),
                Function::Subtract => flips_top_bit || (is_unsigned && constants[0] == Some(0)),
                Function::Add => flips_top_bit || self.is_polynomial_hash(step),
                _ => false,
            }
    }

    /// `h = h * 31 + x`, in a loop or twice over. The factor may also be a parameter, as a generator's is.
    fn is_polynomial_hash(&self, sum: &Step) -> bool {
        let Some((state, factor)) = self.horner_step(sum) else { return false };
        let is_in_loop = self.values.is_carried(state, sum.audit.outcome());
        let before = self.step(state).and_then(|before| self.horner_step(before));
        let is_repeated =
            before.is_some_and(|(_, earlier)| self.values.constant(factor).is_some() && earlier == factor);
        is_in_loop || is_repeated
    }

    /// The `h` and the `31` of `h * 31 + x`.
    fn horner_step(&self, sum: &Step) -> Option<(Reg, Reg)> {
        let is_factor = |reg: Reg| match self.values.constant(reg) {
            Some(factor) => factor % 2 == 1 && factor >= 17,
            None => self.values.is_parameter(reg),
        };
        if sum.function != Function::Add {
            return None;
        }
        let products = (0..2).filter_map(|at| self.values.made_by(Function::Multiply, sum.audit.operand(at)));
        let mut orders = products.flat_map(|[a, b, _]| [(a, b), (b, a)]);
        orders
            .find(|&(_, factor)| is_factor(factor))
            .map(|(state, factor)| (state, self.values.original(factor)))
    }

    /// The result that this tests for having wrapped: the sum in `a + b < a`, or the product in `a * b / a`.
    pub fn checked_for_wrapping(&self, made: Computation) -> Option<Reg> {
        use Comparison::{LessEqualI, LessEqualU, LessI, LessU};
        let [a, b, _] = made.from;
        let is_made_from = |result: Reg, function: Function, operand: Reg| {
            let is_operand = |reg: &Reg| self.values.first(*reg) == self.values.first(operand);
            self.values.made_by(function, result).is_some_and(|from| from[..2].iter().any(is_operand))
        };
        match made.function {
            Function::Compare(LessU | LessEqualU | LessI | LessEqualI) => [(a, b), (b, a)]
                .into_iter()
                .find(|&(sum, operand)| is_made_from(sum, Function::Add, operand))
                .map(|(sum, _)| sum),
            Function::DivideU | Function::DivideI if is_made_from(a, Function::Multiply, b) => Some(a),
            _ => None,
        }
    }
}

pub fn is_remainder(function: Function) -> bool {
    matches!(function, Function::RemainderU | Function::RemainderI)
}

pub fn is_signed(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::I32 | Scalar::I64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_constants_of_hashes_are_told_from_scales_and_limits() {
        for constant in [0x9e37_79b9, 2_166_136_261, 2_891_336_453, 1_013_904_223, 374_761_393] {
            assert!(looks_random(constant), "{constant}");
        }
        for constant in [4_000_000_000, 0x7fff_ffff, 0xffff_0000, 12_345, (-2_000_000_000i32).cast_unsigned()]
        {
            assert!(!looks_random(constant), "{constant}");
        }
        for factor in [1973, 16_807, 69_069, 1_664_525, 16_777_619, 2_654_435_761] {
            assert!(stirs_bits(factor), "{factor}");
        }
        for factor in [3, 10, 255, 1000, 44_100, 65_535, 65_536, u32::MAX] {
            assert!(!stirs_bits(factor), "{factor}");
        }
    }
}
