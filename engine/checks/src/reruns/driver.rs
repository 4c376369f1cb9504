//! Makes the reruns that a first run calls for, and holds each against it.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::language::Language;
use warpscope_base::machine::{Order, STALL_STEPS, Schedule};
use warpscope_base::observer::Observer;
use warpscope_base::source::Sources;
use warpscope_base::words::grouped;

use super::departure::Departure;
use super::dependence::{self, Blame};
use super::evidence::{Evidence, Untried};
use super::handoffs::{Handoffs, MOST_ATOMICS};
use super::orders::{self, ALL_WIDTHS, MOST_ORDERS, ORDERS_FOR_SIGNALS, OVERTAKING};
use super::rerun::Rerun;
use super::waits::Waits;
use super::{Ended, Report, Subject};
use crate::allow::Allowed;
use crate::outcome::ROUNDING;
use crate::pass::Pass;

/// The most places whose atomics are reordered, in a run each.
const MOST_TRIALS: usize = 6;

pub struct Reruns<'a> {
    language: &'static dyn Language,
    sources: &'a Sources,
    allowed: &'a Rc<Allowed>,
    first_pass: &'a Pass,
    first: Ended,
    subgroup_size: u32,
    /// What it has found so far, which stands if it is interrupted.
    pub report: Report,
}

impl<'a> Reruns<'a> {
    /// `first_pass` has listened to the first run, which had [`Schedule::warps`] of this size.
    pub fn new(
        language: &'static dyn Language,
        sources: &'a Sources,
        allowed: &'a Rc<Allowed>,
        first_pass: &'a Pass,
        first: Ended,
        subgroup_size: u32,
    ) -> Self {
        Self { language, sources, allowed, first_pass, first, subgroup_size, report: Report::default() }
    }

    pub async fn run<S: Subject>(&mut self, subject: &mut S) -> Result<(), S::Interruption> {
        if let Err(fault) = &self.first.outcome {
            if fault.kind == Kind::Deadlock && self.first_pass.trace.has_several_groups {
                // With more groups in progress, the one that it waits for may show itself.
                self.leave_out("It did not run to its end, so no rerun was compared with it.");
                let (rerun, handoffs) = self.try_order(subject, OVERTAKING, true).await?;
                let mut evidence = Evidence::new(self.first_pass.races.conflicts(), self.sources);
                evidence.add(handoffs, rerun);
                self.try_handoffs(subject, evidence.into_trials(true)).await?;
            } else {
                self.leave_out(
                    "It did not run to its end, so it was not rerun in other orders or subgroup widths.",
                );
            }
            return Ok(());
        }
        let depends_on_order = self.try_orders(subject).await?;
        if self.first_pass.trace.uses_subgroups {
            self.try_widths(subject, depends_on_order).await?;
        }
        Ok(())
    }

    fn leave_out(&mut self, sentence: &str) {
        if !self.report.left_out.iter().any(|known| known == sentence) {
            self.report.left_out.push(sentence.into());
        }
    }

    /// Whether the first run had an error that makes any other order give another result. Other errors, such as an
    /// access out of bounds, do the same in every run.
    fn is_racy(&self) -> bool {
        let races = |finding: &Finding| matches!(finding.kind, Kind::DataRace | Kind::BarrierDivergence);
        self.first.findings.iter().any(races)
    }

    /// True if one made a difference.
    async fn try_orders<S: Subject>(&mut self, subject: &mut S) -> Result<bool, S::Interruption> {
        let conflicts = self.first_pass.races.conflicts();
        if dependence::order_suspects(conflicts, self.sources).is_empty() {
            return Ok(false);
        }
        let may_signal = orders::may_signal(conflicts);
        let orders = orders::orders(self.first.steps, conflicts);
        let is_racy = self.is_racy();
        if is_racy {
            self.leave_out(
                "Results in other orders of threads were not compared, since its errors could change them.",
            );
        } else if orders.len() < MOST_ORDERS {
            self.leave_out("The run is long, so fewer orders of threads were tried than for a short one.");
        }

        let mut has_changed = false;
        let mut evidence = Evidence::new(conflicts, self.sources);
        for (index, order) in orders.into_iter().enumerate() {
            let compares = !is_racy && !has_changed;
            let shows_signals = may_signal && index < ORDERS_FOR_SIGNALS;
            let seeks_handoffs = shows_signals && evidence.has_suspects();
            let seeks_waits = shows_signals && matches!(order, Order::Overlapped { .. });
            if !(compares || seeks_handoffs || seeks_waits) {
                continue;
            }
            let order = if compares { order } else { orders::in_whole_warps(order) };
            let (rerun, handoffs) = self.try_order(subject, order, seeks_handoffs).await?;
            if compares {
                has_changed = self.report_change(&rerun);
            }
            // What follows from a race, or from a changed result, is not worth a warning of its own.
            if !is_racy && !has_changed {
                self.add_warnings(&rerun);
            }
            evidence.add(handoffs, rerun);
        }
        self.try_handoffs(subject, evidence.into_trials(is_racy || has_changed)).await?;
        Ok(has_changed)
    }

    /// Also reports the waits that it meets.
    async fn try_order<S: Subject>(
        &mut self,
        subject: &mut S,
        order: Order,
        seeks_handoffs: bool,
    ) -> Result<(Rerun, Handoffs<'a>), S::Interruption> {
        self.report.orders += 1;
        let purpose = format!("order {}", self.report.orders);
        let schedule = Schedule { order, subgroup_size: self.subgroup_size };
        let mut waits = Waits::default();
        let mut handoffs = Handoffs::new(self.sources);
        let observer: &mut dyn Observer =
            if seeks_handoffs { &mut (&mut waits, &mut handoffs) } else { &mut waits };
        let rerun = self.rerun(subject, schedule, purpose, observer).await?;
        self.report.visits.add_unseen(&rerun.pass.visits);

        let finished = if self.first.outcome.is_ok() { self.first_pass.races.conflicts() } else { &[] };
        for wait in waits.findings(finished, self.language, self.sources) {
            self.add(wait, schedule);
        }
        if handoffs.has_overflowed {
            let most = grouped(MOST_ATOMICS as u64);
            self.leave_out(&format!(
                "Only the first {most} atomics of a launch were checked for `relaxed-order`."
            ));
        }
        Ok((rerun, handoffs))
    }

    /// False if another order of threads has changed nothing.
    fn report_change(&mut self, rerun: &Rerun) -> bool {
        let Some(departure) = self.departure_from_first(rerun, 0.0) else { return false };
        // A wait is the better account of a deadlock.
        let is_deadlock = matches!(&departure, Departure::Finding(found) if found.kind == Kind::Deadlock);
        if is_deadlock && self.has_found(Kind::ForwardProgress) {
            return false;
        }
        let findings = self.blame(rerun, &departure).order_findings();
        self.report.findings.extend(findings);
        true
    }

    /// Repeats reruns, each with the accesses of one place out of order.
    async fn try_handoffs<S: Subject>(
        &mut self,
        subject: &mut S,
        trials: Vec<Untried>,
    ) -> Result<(), S::Interruption> {
        let mut count = 0;
        for Untried { mut handoffs, schedule, outcome, written } in trials {
            handoffs.retain(|handoff| !self.allowed.covers(Kind::RelaxedOrder, handoff.place.span));
            for mut handoff in handoffs {
                if count == MOST_TRIALS {
                    self.leave_out(&format!(
                        "The atomics of only {MOST_TRIALS} places were tried out of order."
                    ));
                    return Ok(());
                }
                count += 1;
                let purpose = format!("atomics out of order, {count}");
                let trial = self.rerun(subject, schedule, purpose, &mut handoff).await?;
                if let Some(departure) = trial.departure_from(&outcome, &written, ROUNDING)
                    && let Some(finding) = handoff.finding(&departure, self.language, self.sources)
                {
                    self.add(finding, schedule);
                }
            }
        }
        Ok(())
    }

    /// Tries them all, since each may bring warnings of its own, but reports only the first that departs.
    async fn try_widths<S: Subject>(
        &mut self,
        subject: &mut S,
        depends_on_order: bool,
    ) -> Result<(), S::Interruption> {
        let widths = orders::widths(self.first.steps);
        if widths.len() < ALL_WIDTHS.len() {
            self.leave_out("The run is long, so fewer subgroup widths were tried than for a short one.");
        }
        let first_schedule = Schedule::warps(self.subgroup_size);
        let mut has_departed = false;
        for &width in widths.iter().filter(|&&width| width != first_schedule.subgroup_size) {
            let schedule = Schedule::warps(width);
            // In the same warps, a race falls as it did.
            if self.is_racy() && schedule.order != first_schedule.order {
                self.leave_out(
                    "Some subgroup widths were not tried, since its errors could change the result there.",
                );
                continue;
            }
            self.report.widths.push(width);
            self.report.widths.sort_unstable();
            let rerun = self.rerun(subject, schedule, format!("subgroups of {width}"), &mut ()).await?;
            self.report.visits.add_unseen(&rerun.pass.visits);

            match self.departure_from_first(&rerun, ROUNDING) {
                // Another width is another order too, so it says nothing of a result that depends on order.
                Some(Departure::Result(_)) if depends_on_order => {}
                Some(departure) if !has_departed => {
                    has_departed = true;
                    let finding = self.blame(&rerun, &departure).width_finding(self.subgroup_size);
                    self.report.findings.push(finding);
                }
                _ => {}
            }
            self.add_warnings(&rerun);
        }
        Ok(())
    }

    fn departure_from_first(&self, rerun: &Rerun, tolerance: f64) -> Option<Departure> {
        rerun.departure_from(self.first.outcome.as_ref().ok()?, &self.first_pass.trace.written, tolerance)
    }

    fn blame<'b>(&'b self, rerun: &'b Rerun, departure: &'b Departure) -> Blame<'b> {
        Blame {
            first: self.first_pass,
            rerun: &rerun.pass,
            schedule: rerun.schedule,
            departure,
            language: self.language,
            sources: self.sources,
        }
    }

    /// What follows from an error is not worth a warning of its own.
    fn add_warnings(&mut self, rerun: &Rerun) {
        if rerun.outcome().is_err() {
            return;
        }
        for finding in &rerun.ended.findings {
            if finding.kind.severity() == Severity::Warning {
                let mut finding = finding.clone();
                finding.message = format!("{}, {}", rerun.schedule.in_words(), finding.message);
                self.add(finding, rerun.schedule);
            }
        }
    }

    /// For a finding whose moments are of a rerun.
    fn add(&mut self, mut finding: Finding, schedule: Schedule) {
        if !self.is_known(&finding) {
            finding.schedule = Some(schedule);
            self.report.findings.push(finding);
        }
    }

    fn has_found(&self, kind: Kind) -> bool {
        self.report.findings.iter().any(|finding| finding.kind == kind)
    }

    /// Whether an earlier run found this kind at this place, or at its two places the other way round. Which of the
    /// races on one variable show depends on the order, so those count as one.
    fn is_known(&self, finding: &Finding) -> bool {
        let earlier = self.first.findings.iter().chain(&self.report.findings);
        earlier.filter(|known| known.kind == finding.kind).any(|known| {
            let is_mirrored = known.span == finding.other && known.other == finding.span;
            let is_race = matches!(known.kind, Kind::DataRace | Kind::SameValueRace);
            known.span == finding.span || is_mirrored || (is_race && known.variable == finding.variable)
        })
    }

    /// A run that takes longer is taken to be endless.
    fn max_steps(&self, order: Order) -> u64 {
        let launches: u64 = self.first_pass.launches.by_kernel.values().sum();
        let stalls = match order {
            Order::Overlapped { .. } => STALL_STEPS * u64::from(launches.max(1).ilog2() + 2),
            _ => 0,
        };
        self.first.steps.saturating_mul(64).max(1_000_000).saturating_add(stalls)
    }

    /// `observer` listens beside the usual checks.
    async fn rerun<S: Subject>(
        &self,
        subject: &mut S,
        schedule: Schedule,
        purpose: String,
        observer: &mut dyn Observer,
    ) -> Result<Rerun, S::Interruption> {
        let mut pass = Pass::new(self.language, self.allowed);
        let max_steps = self.max_steps(schedule.order);
        let mut ended = subject.run(schedule, max_steps, purpose, &mut (&mut pass, observer)).await?;

        ended.findings.extend(pass.findings(self.sources, &BTreeMap::new()));
        ended.findings.retain(|finding| !self.is_known(finding) && !self.allowed.silences(finding));
        Ok(Rerun { schedule, pass, ended })
    }
}
