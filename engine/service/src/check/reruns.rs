//! Runs a program again in other orders and with other subgroup widths, and compares what it leaves.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::machine::{Machine, Order, Schedule};
use warpscope_checks::allow::Allowed;
use warpscope_checks::dependence::{self, Departure};
use warpscope_checks::outcome::{Outcome, ROUNDING};
use warpscope_protocol::run::Ending;
use warpscope_protocol::{Failure, Progress};

use super::pass::Hazards;
use crate::Service;
use crate::plan::Plan;
use crate::session::Session;

/// Above so many steps, orders are tried a warp at a time and not a thread at a time.
const SMALL_RUN: u64 = 2_000_000;
/// Above so many steps, only the reverse order and two other widths are tried.
const LARGE_RUN: u64 = 100_000_000;

pub(super) struct Reruns<'a> {
    plan: &'a Plan,
    allowed: &'a Rc<Allowed>,
    first: &'a Hazards,
    /// What the first run found, by kind and place.
    known: Vec<Finding>,
    /// All that is compared, if not everything is.
    results: Option<&'a [String]>,
    pub orders: u32,
    pub widths: Vec<u32>,
}

/// What a rerun is held against.
struct Baseline {
    outcome: Outcome,
    steps: u64,
}

impl<'a> Reruns<'a> {
    pub fn new(
        plan: &'a Plan,
        allowed: &'a Rc<Allowed>,
        first: &'a Hazards,
        known: &[Finding],
        results: Option<&'a [String]>,
    ) -> Self {
        Self { plan, allowed, first, known: known.to_vec(), results, orders: 0, widths: Vec::new() }
    }

    /// `session` has finished the first run.
    pub async fn run(
        &mut self,
        service: &mut Service,
        session: &mut Session,
    ) -> Result<Vec<Finding>, Failure> {
        let sources = &self.plan.program.sources;
        let suspects = dependence::order_suspects(self.first.races.conflicts(), sources);
        let mut found = Vec::new();
        let is_needed = !suspects.is_empty() || self.first.trace.uses_subgroups;
        let Some(machine) = session.machine().filter(|_| is_needed) else { return Ok(found) };
        let baseline = Baseline { outcome: self.outcome(machine), steps: machine.clock().steps };
        let subgroup_size = self.plan.program.subgroup_size();

        for order in orders(baseline.steps).into_iter().filter(|_| !suspects.is_empty()) {
            self.orders += 1;
            service.platform.progress(Progress { text: format!("order {}", self.orders), fraction: None });
            let (departure, ..) =
                self.rerun(service, Schedule { order, subgroup_size }, &baseline, 0.0).await?;
            if let Some(departure) = departure {
                found.extend(dependence::order_findings(&suspects, order, &departure, sources));
                break;
            }
        }

        // Another width is another order too, so it says nothing of a result that depends on order.
        let depends_on_order = !found.is_empty();
        let widths: &[u32] = if baseline.steps > LARGE_RUN { &[64, 8] } else { &[64, 16, 8, 4, 128, 32] };
        for &width in
            widths.iter().filter(|&&width| self.first.trace.uses_subgroups && width != subgroup_size)
        {
            self.widths.push(width);
            service.platform.progress(Progress { text: format!("subgroups of {width}"), fraction: None });
            let (departure, warnings, hazards) =
                self.rerun(service, Schedule::warps(width), &baseline, ROUNDING).await?;
            let departure = departure.filter(|it| !(depends_on_order && matches!(it, Departure::Result(_))));
            if let Some(departure) =
                departure.filter(|_| found.iter().all(|it| it.kind != Kind::SubgroupDependent))
            {
                let traces = [&self.first.trace, &hazards.trace];
                found.push(dependence::width_finding([subgroup_size, width], &departure, traces, sources));
            }
            for mut warning in warnings {
                warning.message = format!("with subgroups of {width}, {}", warning.message);
                (warning.moment, warning.other_moment) =
                    (warning.span.and_then(|span| self.first.trace.moment(span)), None);
                self.known.push(warning.clone());
                found.push(warning);
            }
        }
        self.widths.sort_unstable();
        Ok(found)
    }

    fn outcome(&self, machine: &dyn Machine) -> Outcome {
        let outcome = Outcome::of(machine, &self.first.trace.written);
        match self.results {
            Some(names) => outcome.only(names),
            None => outcome,
        }
    }

    /// How it departed from the first run, and the warnings that only it gave.
    async fn rerun(
        &self,
        service: &mut Service,
        schedule: Schedule,
        baseline: &Baseline,
        tolerance: f64,
    ) -> Result<(Option<Departure>, Vec<Finding>, Hazards), Failure> {
        let language = self.plan.program.language();
        let mut hazards = Hazards::new(language, self.allowed, false);
        let patience = baseline.steps.saturating_mul(64).max(1_000_000);
        let mut session =
            self.plan.observe(&service.platform, schedule, Some(patience), &mut hazards).await?;
        let mut report = session.report().await;
        let stop = report.findings.pop_if(|_| report.ending == Ending::Fault);
        let mut found =
            [report.findings, hazards.findings(&self.plan.program.sources, &BTreeMap::new())].concat();
        let is_known = |it: &Finding| {
            self.known.iter().any(|known| {
                known.kind == it.kind
                    && (known.span == it.span || (known.span, known.other) == (it.other, it.span))
            })
        };
        found.retain(|it| !is_known(it) && !self.allowed.silences(it));
        let departure = match (stop, found.iter().find(|it| it.is_error())) {
            (Some(stop), _) if stop.kind == Kind::Limit => Some(Departure::Endless),
            (Some(stop), _) => Some(Departure::Finding(stop)),
            (None, Some(error)) => Some(Departure::Finding(error.clone())),
            (None, None) => {
                let outcome = session.machine().map(|machine| self.outcome(machine));
                outcome.and_then(|it| baseline.outcome.difference(&it, tolerance)).map(Departure::Result)
            }
        };
        // What follows from an error is not worth a warning of its own.
        let is_sound = matches!(departure, None | Some(Departure::Result(_)));
        found.retain(|it| is_sound && it.kind.severity() == Severity::Warning);
        Ok((departure, found, hazards))
    }
}

fn orders(steps: u64) -> Vec<Order> {
    let shuffled = |lanes, seed| Order::Shuffled { lanes, seed };
    if steps <= SMALL_RUN {
        vec![shuffled(1, 0), Order::Warps { lanes: 1 }, shuffled(1, 1), shuffled(4, 2), shuffled(128, 3)]
    } else if steps <= LARGE_RUN {
        vec![shuffled(32, 0), shuffled(8, 1)]
    } else {
        vec![shuffled(32, 0)]
    }
}
