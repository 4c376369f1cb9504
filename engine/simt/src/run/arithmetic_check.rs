//! Announces arithmetic that WGSL leaves undefined, or that is seldom meant.

use warpscope_base::layout::Scalar;
use warpscope_base::observer::Cause;

use crate::code::op::{ArithmeticCheck, Reg, Rule};
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;

impl Interpreter<'_> {
    #[inline(never)]
    pub fn check_arithmetic(&mut self, gang: &Gang, check: &ArithmeticCheck) {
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
        let (scalar, words) = if check.is_wide { (Scalar::F64, 2) } else { (Scalar::F32, 1) };
        let operands = |lane| {
            let join = move |bits: u64, &reg: &Reg| bits << 32 | u64::from(registers.get(reg, lane));
            check.operands.chunks(words).map(move |regs| scalar.number(regs.iter().rfold(0, join)))
        };
        let faulty = gang.active.clone().split_lanes(|lane| {
            check.evidence.iter().any(|&reg| shows_fault(registers.get(reg, lane)))
                && !operands(lane).any(f64::is_nan)
        });
        let Some(lane) = faulty.lowest() else { return };

        let as_shown = |number| if check.is_wide { number } else { printing_alike(number as f32) };
        let operands: Vec<f64> = operands(lane).map(as_shown).collect();
        let cause = match check.rule {
            Rule::NoNan => Cause::Nan { operation: check.operation, operands: &operands },
            Rule::NoZeroDivisor { is_float } => Cause::DivisionByZero { is_float },
            Rule::Domain(rule) => Cause::Domain { function: check.operation, arguments: &operands, rule },
        };
        self.fault(gang, Some(check.span), &faulty, cause);
    }
}

/// 0.1, and not 0.10000000149011612.
fn printing_alike(number: f32) -> f64 {
    format!("{number:e}").parse().unwrap_or(number.into())
}
