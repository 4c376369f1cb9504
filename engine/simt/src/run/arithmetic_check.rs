//! Announces arithmetic that WGSL leaves undefined, or that is seldom meant.

use warpscope_base::layout::Scalar;
use warpscope_base::observer::Cause;
use warpscope_base::words::printing_alike;

use crate::code::op::{ArithmeticCheck, Reg, Rule};
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;

impl Interpreter<'_> {
    #[inline(never)]
    pub fn check_arithmetic(&mut self, gang: &mut Gang, check: &ArithmeticCheck) {
        let registers = &gang.registers;
        // One test without a branch serves both kinds of evidence. A NaN's bits, less the sign, are above infinity's.
        let (mask, most) =
            if check.rule == Rule::NoNan { (u32::MAX >> 1, f32::INFINITY.to_bits()) } else { (1, 0) };
        let shows_fault = move |evidence: u32| evidence & mask > most;

        // Faults are rare, so look at whole rows first, inactive lanes and all. Unlike `any`, the fold vectorises.
        let may_show_fault = |&reg: &Reg| match registers.uniform(reg) {
            Some(value) => shows_fault(value),
            None => registers.lanes_of(reg).iter().fold(false, |any, &value| any | shows_fault(value)),
        };
        if !check.evidence.iter().any(may_show_fault) {
            return;
        }

        // A NaN is announced where it is made, not at each operation that passes it on.
        let is_wide = check.is_wide;
        let faulty = gang.active.clone().split_lanes(|lane| {
            check.evidence.iter().any(|&reg| shows_fault(registers.get(reg, lane)))
                && !numbers(&check.operands, is_wide, |reg| registers.get(reg, lane)).any(f64::is_nan)
        });
        if faulty.is_empty() {
            return;
        }

        let mut results = Vec::new();
        let share = check.results.len().div_ceil(check.evidence.len());
        for (&evidence, regs) in check.evidence.iter().zip(check.results.chunks(share)) {
            let lanes = faulty.clone().split_lanes(|lane| shows_fault(registers.get(evidence, lane)));
            results.extend(regs.iter().map(|&reg| (reg, lanes.clone())));
        }

        let &ArithmeticCheck { rule, operation, .. } = check;
        let regs = check.operands.clone();
        self.suspect(gang, Some(check.span), &results, &check.operands, move |figures, tell| {
            let as_shown = |number| if is_wide { number } else { printing_alike(number as f32) };
            let operands: Vec<f64> = numbers(&regs, is_wide, |reg| figures.word(reg)).map(as_shown).collect();
            tell(match rule {
                Rule::NoNan => Cause::Nan { operation, operands: &operands },
                Rule::NoZeroDivisor { is_float } => Cause::DivisionByZero { is_float },
                Rule::Domain(rule) => Cause::Domain { function: operation, arguments: &operands, rule },
            });
        });
    }
}

/// The floats that one lane holds in these registers.
fn numbers(regs: &[Reg], is_wide: bool, word: impl Fn(Reg) -> u32) -> impl Iterator<Item = f64> {
    let (scalar, words) = if is_wide { (Scalar::F64, 2) } else { (Scalar::F32, 1) };
    let join = move |regs: &[Reg]| regs.iter().rfold(0, |bits: u64, &reg| bits << 32 | u64::from(word(reg)));
    regs.chunks(words).map(move |regs| scalar.number(join(regs)))
}
