//! Announces arithmetic that WGSL leaves undefined, or that is seldom meant.

use warpscope_base::invariant::OrBroken;
use warpscope_base::layout::Scalar;
use warpscope_base::observer::Cause;
use warpscope_base::words::printing_alike;

use crate::code::op::{ArithmeticCheck, Atomic, Reg, Rule};
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::mask::Mask;
use crate::run::suspects::Figures;

impl Interpreter<'_> {
    #[inline(never)]
    pub fn check_arithmetic(&mut self, gang: &mut Gang, check: &ArithmeticCheck) {
        let registers = &gang.registers;
        let shows_fault = check.rule.evidence_test();
        // Faults are rare, so look at whole rows first, inactive lanes and all. Unlike `any`, the fold vectorises.
        let may_show_fault = |&reg: &Reg| match registers.uniform(reg) {
            Some(value) => shows_fault(value),
            None => registers.lanes_of(reg).iter().fold(false, |any, &value| any | shows_fault(value)),
        };
        if check.evidence.iter().any(may_show_fault) {
            self.suspect_faulty_lanes(gang, check);
        }
    }

    #[inline(never)]
    fn suspect_faulty_lanes(&mut self, gang: &mut Gang, check: &ArithmeticCheck) {
        let mut results = Vec::new();
        let share = check.results.len().div_ceil(check.evidence.len());
        for (component, regs) in check.results.chunks(share).enumerate() {
            let is_faulty = |lane| check.is_broken(component, |reg| gang.registers.get(reg, lane));
            let lanes = gang.active.clone().split_lanes(is_faulty);
            if !lanes.is_empty() {
                results.extend(regs.iter().map(|&reg| (reg, lanes.clone())));
            }
        }
        if results.is_empty() {
            return;
        }

        let figures = [&check.operands[..], &check.evidence].concat();
        let kept = check.clone();
        self.suspect(gang, Some(check.span), &results, &figures, move |figures, tell| {
            kept.explain(figures, tell)
        });
    }

    /// For a sum of floats, while the scratch still holds what each lane found. Its NaN is stored as it is made.
    #[inline(never)]
    pub fn check_atomic_sum(&mut self, gang: &Gang, atomic: &Atomic, lanes: &Mask) {
        let Some(span) = atomic.address.span else { return };
        let terms =
            |lane: usize| [self.scratch[lane], gang.registers.get(atomic.value, lane)].map(f32::from_bits);
        let faulty = lanes.clone().split_lanes(|lane| {
            let [found, added] = terms(lane);
            (found + added).is_nan() && !found.is_nan() && !added.is_nan()
        });
        let Some(lane) = faulty.lowest() else { return };
        let operands = terms(lane).map(f64::from);
        self.announce_fault(gang, span, &faulty, false, &move |_: &Figures, tell: &mut dyn FnMut(Cause)| {
            tell(Cause::Nan { operation: "+", operands: &operands });
        });
    }
}

impl Rule {
    /// One test without a branch serves both kinds of evidence. A NaN's bits, less the sign, are above infinity's.
    #[inline]
    fn evidence_test(self) -> impl Fn(u32) -> bool {
        let is_of_nan = matches!(self, Self::NoNan { .. });
        let (mask, most) = if is_of_nan { (u32::MAX >> 1, f32::INFINITY.to_bits()) } else { (1, 0) };
        move |evidence| evidence & mask > most
    }
}

/// In these, `word` gives the registers of one thread.
impl ArithmeticCheck {
    fn is_broken(&self, component: usize, word: impl Fn(Reg) -> u32) -> bool {
        if !self.rule.evidence_test()(word(self.evidence[component])) {
            return false;
        }
        // A NaN is announced where it is made, not at each operation that passes it on.
        !matches!(self.rule, Rule::NoNan { .. }) || !self.inputs(component, word).any(f64::is_nan)
    }

    /// The floats that one component of the result is made from.
    fn inputs(&self, component: usize, word: impl Fn(Reg) -> u32) -> impl Iterator<Item = f64> {
        let (first, step) = match self.rule {
            Rule::NoNan { is_componentwise: true } => (component, self.evidence.len()),
            _ => (0, 1),
        };
        let (scalar, words) = if self.is_wide { (Scalar::F64, 2) } else { (Scalar::F32, 1) };
        let join =
            move |regs: &[Reg]| regs.iter().rfold(0, |bits: u64, &reg| bits << 32 | u64::from(word(reg)));
        self.operands.chunks(words).skip(first).step_by(step).map(move |regs| scalar.number(join(regs)))
    }

    fn explain(&self, figures: &Figures, tell: &mut dyn FnMut(Cause)) {
        let word = |reg| figures.word(reg);
        let component = (0..self.evidence.len()).find(|&component| self.is_broken(component, word));
        let inputs = self.inputs(component.or_broken("a fault is explained for a thread that had it"), word);
        let as_shown = |number| if self.is_wide { number } else { printing_alike(number as f32) };
        let operands: Vec<f64> = inputs.map(as_shown).collect();
        let operation = self.operation;
        tell(match self.rule {
            Rule::NoNan { .. } => Cause::Nan { operation, operands: &operands },
            Rule::NoZeroDivisor { is_float } => Cause::DivisionByZero { is_float },
            Rule::Domain(rule) => Cause::Domain { function: operation, arguments: &operands, rule },
        });
    }
}
