//! Audits of sums that several threads add to: those of atomics and of subgroups.

use warpscope_base::layout::Scalar;
use warpscope_base::number_fault::{NumberFault, Operation};
use warpscope_base::observer::Cause;

use crate::code::audit::{Audit, Summed};
use crate::code::wide::Pair;
use crate::run::audit::verdict::{Thread, as_maybe_negative, integer, wrapped};
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::suspects::Figures;

/// Up to 128 integers of at most this size cannot overflow their sum.
const SMALL: u32 = 1 << 23;

impl Interpreter<'_> {
    /// The atomic has left what each lane found in the scratch. Asking it for those in a register would make it look
    /// to the other checks as if the program used them.
    pub(super) fn audit_atomic_sum(&mut self, gang: &Gang, audit: &Audit) {
        let scalar = audit.scalar;
        let found = std::mem::take(&mut self.scratch);
        let added = gang.registers.wide_lanes(audit.operands[0]);
        let verdict = |lane: usize| {
            let high = if scalar.is_wide() { found[gang.lanes + lane] } else { 0 };
            let terms = [u64::from(found[lane]) | u64::from(high) << 32, added.get(lane)];
            if scalar.is_float() {
                let sum = scalar.number(scalar.bits(scalar.number(terms[0]) + scalar.number(terms[1])));
                return infinite_sum(audit, terms.iter().map(|&bits| scalar.number(bits)), sum);
            }
            let terms = terms.map(|bits| integer(bits, scalar));
            if as_maybe_negative(terms[1], scalar) != terms[1] {
                return None;
            }
            wrapped_sum(audit, terms.into_iter())
        };
        self.announce_sums(gang, audit, verdict);
        self.scratch = found;
    }

    pub(super) fn audit_subgroup_sum(&mut self, gang: &Gang, audit: &Audit, summed: Summed) {
        let scalar = audit.scalar;
        let (added, Some(result)) = (audit.operands[0], audit.result) else { return };
        let number =
            |pair: Pair, lane: usize| Thread(&|reg| gang.registers.get(reg, lane)).number(pair, scalar);
        let mut may_overflow = false;
        gang.active.each(|lane| {
            may_overflow |= match scalar {
                Scalar::F16 | Scalar::F32 | Scalar::F64 => number(result, lane).is_infinite(),
                _ => number(added, lane).abs() > SMALL.into(),
            };
        });
        // Where a subgroup is spread over several gangs, this one cannot see all the terms.
        if !may_overflow || !self.geometry.holds_whole_subgroups() {
            return;
        }

        let size = self.geometry.subgroup_size;
        let bits = gang.registers.wide_lanes(added);
        self.announce_sums(gang, audit, |lane| {
            let first = lane / size * size;
            let end = match summed {
                Summed::All => first + size,
                Summed::UpToOwn => lane + 1,
                Summed::BeforeOwn => lane,
            };
            let lanes = (first..end).filter(|&other| gang.active.contains(other));
            if scalar.is_float() {
                infinite_sum(audit, lanes.map(|other| number(added, other)), number(result, lane))
            } else {
                wrapped_sum(audit, lanes.map(|other| integer(bits.get(other), scalar)))
            }
        });
    }

    #[inline]
    fn announce_sums(&mut self, gang: &Gang, audit: &Audit, verdict: impl Fn(usize) -> Option<NumberFault>) {
        let mut first = None;
        gang.active.each(|lane| {
            if first.is_none() {
                first = verdict(lane);
            }
        });
        let Some(fault) = first else { return };
        let lanes = gang.active.clone().split_lanes(|lane| verdict(lane).is_some());
        let explain = move |_: &Figures, tell: &mut dyn FnMut(Cause)| tell(Cause::Number(&fault));
        self.announce_fault(gang, audit.span, &lanes, false, &explain);
    }
}

fn infinite_sum(audit: &Audit, terms: impl Iterator<Item = f64> + Clone, sum: f64) -> Option<NumberFault> {
    if !sum.is_infinite() || !terms.clone().all(f64::is_finite) {
        return None;
    }
    let operation = Operation { name: audit.operation, scalar: audit.scalar, operands: terms.collect() };
    Some(NumberFault::Infinite { operation, result: audit.scalar })
}

#[inline]
fn wrapped_sum(audit: &Audit, terms: impl Iterator<Item = i128> + Clone) -> Option<NumberFault> {
    let exact = terms.clone().sum();
    let result = wrapped(exact, audit.scalar);
    if result == exact {
        return None;
    }
    Some(NumberFault::Wrapped {
        operation: audit.operation,
        operands: terms.collect(),
        result,
        scalar: audit.scalar,
    })
}
