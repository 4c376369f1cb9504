//! Runs a program again in other orders and with other subgroup widths, and compares what it leaves.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::machine::{Machine, Order, Schedule};
use warpscope_checks::allow::Allowed;
use warpscope_checks::dependence::{self, Departure};
use warpscope_checks::outcome::{Outcome, ROUNDING};
use warpscope_checks::pass::Pass;
use warpscope_checks::races::Conflict;
use warpscope_protocol::run::Ending;
use warpscope_protocol::{Failure, Progress};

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
    first: &'a Pass,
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

struct Rerun {
    /// How it departed from the first run.
    departure: Option<Departure>,
    /// Those that only it gave.
    warnings: Vec<Finding>,
    pass: Pass,
}

impl<'a> Reruns<'a> {
    pub fn new(
        plan: &'a Plan,
        allowed: &'a Rc<Allowed>,
        first: &'a Pass,
        known: &[Finding],
        results: Option<&'a [String]>,
    ) -> Self {
        Self { plan, allowed, first, known: known.to_vec(), results, orders: 0, widths: Vec::new() }
    }

    /// `session` has finished the first run.
    pub async fn run(&mut self, service: &Service, session: &mut Session) -> Result<Vec<Finding>, Failure> {
        let suspects = dependence::order_suspects(self.first.races.conflicts(), &self.plan.program.sources);
        let uses_subgroups = self.first.trace.uses_subgroups;
        let mut found = Vec::new();
        if suspects.is_empty() && !uses_subgroups {
            return Ok(found);
        }
        let Some(machine) = session.machine() else { return Ok(found) };
        let baseline = Baseline { outcome: self.outcome(machine), steps: machine.clock().steps };

        if !suspects.is_empty() {
            found = self.try_orders(service, &baseline, &suspects).await?;
        }
        if uses_subgroups {
            let depends_on_order = !found.is_empty();
            found.extend(self.try_widths(service, &baseline, depends_on_order).await?);
        }
        Ok(found)
    }

    /// Ends at the first order that makes a difference.
    async fn try_orders(
        &mut self,
        service: &Service,
        baseline: &Baseline,
        suspects: &[&Conflict],
    ) -> Result<Vec<Finding>, Failure> {
        let program = &self.plan.program;
        for order in orders(baseline.steps) {
            self.orders += 1;
            service.platform.progress(Progress { text: format!("order {}", self.orders), fraction: None });
            let schedule = Schedule { order, subgroup_size: program.subgroup_size() };
            if let Some(departure) = self.rerun(service, schedule, baseline, 0.0).await?.departure {
                return Ok(dependence::order_findings(
                    suspects,
                    order,
                    &departure,
                    program.front_end,
                    &program.sources,
                ));
            }
        }
        Ok(Vec::new())
    }

    /// Tries them all, since each may bring warnings of its own, but reports only the first that departs.
    async fn try_widths(
        &mut self,
        service: &Service,
        baseline: &Baseline,
        depends_on_order: bool,
    ) -> Result<Vec<Finding>, Failure> {
        let program = &self.plan.program;
        let first_width = program.subgroup_size();
        let widths: &[u32] = if baseline.steps > LARGE_RUN { &[64, 8] } else { &[64, 16, 8, 4, 128, 32] };
        let mut found = Vec::new();
        let mut has_departed = false;
        for &width in widths.iter().filter(|&&width| width != first_width) {
            self.widths.push(width);
            service.platform.progress(Progress { text: format!("subgroups of {width}"), fraction: None });
            let rerun = self.rerun(service, Schedule::warps(width), baseline, ROUNDING).await?;

            match rerun.departure {
                // Another width is another order too, so it says nothing of a result that depends on order.
                Some(Departure::Result(_)) if depends_on_order => {}
                Some(departure) if !has_departed => {
                    has_departed = true;
                    let traces = [&self.first.trace, &rerun.pass.trace];
                    found.push(dependence::width_finding(
                        [first_width, width],
                        &departure,
                        traces,
                        &program.sources,
                    ));
                }
                _ => {}
            }
            for mut warning in rerun.warnings {
                warning.message = format!("with subgroups of {width}, {}", warning.message);
                // The debugger replays the first run, whose turns are others.
                warning.moment = warning.span.and_then(|span| self.first.trace.moment(span));
                warning.other_moment = None;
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

    /// Whether an earlier run found this kind at this place, or at its two places the other way round.
    fn is_known(&self, finding: &Finding) -> bool {
        self.known.iter().filter(|known| known.kind == finding.kind).any(|known| {
            let is_mirrored = known.span == finding.other && known.other == finding.span;
            known.span == finding.span || is_mirrored
        })
    }

    async fn rerun(
        &self,
        service: &Service,
        schedule: Schedule,
        baseline: &Baseline,
        tolerance: f64,
    ) -> Result<Rerun, Failure> {
        let program = &self.plan.program;
        let mut pass = Pass::new(program.front_end, self.allowed);
        // A run that takes this much longer than the first is taken to be endless.
        let max_steps = baseline.steps.saturating_mul(64).max(1_000_000);
        let mut session = self.plan.observe(&service.platform, schedule, Some(max_steps), &mut pass).await?;
        let mut report = session.report().await;
        let stop = if report.ending == Ending::Fault { report.findings.pop() } else { None };

        let mut found = report.findings;
        found.extend(pass.findings(&program.sources, &BTreeMap::new()));
        found.retain(|finding| !self.is_known(finding) && !self.allowed.silences(finding));

        let failure = match stop {
            Some(stop) if stop.kind == Kind::Limit => Some(Departure::Endless),
            Some(stop) => Some(Departure::Finding(stop)),
            None => found.iter().find(|finding| finding.is_error()).cloned().map(Departure::Finding),
        };
        if failure.is_some() {
            // What follows from an error is not worth a warning of its own.
            return Ok(Rerun { departure: failure, warnings: Vec::new(), pass });
        }

        let outcome = session.machine().map(|machine| self.outcome(machine));
        let difference = outcome.and_then(|outcome| baseline.outcome.difference(&outcome, tolerance));
        found.retain(|finding| finding.kind.severity() == Severity::Warning);
        Ok(Rerun { departure: difference.map(Departure::Result), warnings: found, pass })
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
