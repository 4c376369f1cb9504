//! Runs audits. Faults are rare, so a sieve looks at whole rows first, and only then is each lane judged.

mod sieve;
mod sums;
mod verdict;

use std::rc::Rc;

use warpscope_base::finding::MOST_COUNTED_NUMBER_FAULTS;
use warpscope_base::number_fault::Pitfall;
use warpscope_base::observer::Cause;
use warpscope_base::source::Span;

use self::verdict::Thread;
use crate::code::audit::{Audit, Test};
use crate::code::op::Reg;
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::mask::Mask;
use crate::run::suspects::Figures;

impl Interpreter<'_> {
    /// `at` is its place in the code.
    #[inline(never)]
    pub fn audit(&mut self, gang: &mut Gang, audit: &Rc<Audit>, at: u32) {
        match audit.test {
            Test::AtomicSum => self.audit_atomic_sum(gang, audit),
            Test::SubgroupSum(summed) => self.audit_subgroup_sum(gang, audit, summed),
            Test::Portable(Pitfall::WeakExchange)
                if gang.loops.iter().any(|open| open.info.may_retry(open.start)) => {}
            _ if sieve::may_fail(gang, audit) => self.judge_lanes(gang, audit, at),
            _ => {}
        }
    }

    #[inline(never)]
    fn judge_lanes(&mut self, gang: &mut Gang, audit: &Rc<Audit>, at: u32) {
        if self.audit_repeats.get(&at).is_some_and(|&repeats| repeats >= MOST_COUNTED_NUMBER_FAULTS) {
            return;
        }
        // The lanes of one formula may go wrong at different places.
        let places = gang.active.grouped_by(|lane| {
            let verdict = audit.verdict(Thread(&|reg| gang.registers.get(reg, lane)));
            verdict.map(|verdict| audit.span_of(verdict))
        });
        for (span, lanes) in places {
            let Some(span) = span else { continue };
            let is_known_to_matter = self.report(gang, audit, span, &lanes);
            if is_known_to_matter {
                *self.audit_repeats.entry(at).or_default() += u64::from(lanes.count());
            }
        }
    }

    /// Answers as [`Self::suspect`] does.
    fn report(&mut self, gang: &mut Gang, audit: &Rc<Audit>, span: Span, lanes: &Mask) -> bool {
        let kept = audit.clone();
        let explain = move |figures: &Figures, tell: &mut dyn FnMut(Cause)| {
            let thread = Thread(&|reg| figures.word(reg));
            if let Some(verdict) = kept.verdict(thread) {
                tell(Cause::Number(&kept.fault(verdict, thread)));
            }
        };
        let Some(result) = audit.result else {
            self.announce_fault(gang, span, lanes, false, &explain);
            return true;
        };

        // A narrow result's high word is a constant.
        let words = if result[1].index() < self.code.rows { &result[..] } else { &result[..1] };
        let results: Vec<(Reg, Mask)> = words.iter().map(|&reg| (reg, lanes.clone())).collect();
        let figures: Vec<Reg> = Audit::clone(audit).regs_mut().map(|reg| *reg).collect();
        self.suspect(gang, Some(span), &results, &figures, explain)
    }
}
