//! Runs audits. Faults are rare, so a sieve looks at whole rows first, and only then is each lane judged.

mod sieve;
mod sums;
mod verdict;

use std::rc::Rc;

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
    #[inline(never)]
    pub fn audit(&mut self, gang: &mut Gang, audit: &Rc<Audit>) {
        match audit.test {
            Test::AtomicSum => self.audit_atomic_sum(gang, audit),
            Test::SubgroupSum(summed) => self.audit_subgroup_sum(gang, audit, summed),
            Test::Portable(Pitfall::WeakExchange)
                if gang.loops.iter().any(|open| open.info.may_retry(open.start)) => {}
            _ if sieve::may_fail(gang, audit) => self.judge_lanes(gang, audit),
            _ => {}
        }
    }

    #[inline(never)]
    fn judge_lanes(&mut self, gang: &mut Gang, audit: &Rc<Audit>) {
        // The lanes of one formula may go wrong at different places.
        let mut failed: Vec<(usize, Span)> = Vec::new();
        gang.active.each(|lane| {
            let verdict = audit.verdict(Thread(&|reg| gang.registers.get(reg, lane)));
            failed.extend(verdict.map(|(span, _)| (lane, span)));
        });
        while let Some(&(_, span)) = failed.first() {
            let lanes = gang.active.clone().split_lanes(|lane| failed.contains(&(lane, span)));
            failed.retain(|&(_, other)| other != span);
            self.report(gang, audit, span, lanes);
        }
    }

    fn report(&mut self, gang: &mut Gang, audit: &Rc<Audit>, span: Span, lanes: Mask) {
        let kept = audit.clone();
        let explain = move |figures: &Figures, tell: &mut dyn FnMut(Cause)| {
            if let Some((_, fault)) = kept.verdict(Thread(&|reg| figures.word(reg))) {
                tell(Cause::Number(&fault));
            }
        };
        let Some(result) = audit.result else {
            self.announce_fault(gang, span, &lanes, false, &explain);
            return;
        };

        // A narrow result's high word is a constant.
        let words = if result[1].index() < self.code.rows { &result[..] } else { &result[..1] };
        let results: Vec<(Reg, Mask)> = words.iter().map(|&reg| (reg, lanes.clone())).collect();
        let figures: Vec<Reg> = Audit::clone(audit).regs_mut().map(|reg| *reg).collect();
        self.suspect(gang, Some(span), &results, &figures, explain);
    }
}
