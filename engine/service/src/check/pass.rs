//! One run of a program with the checks listening.

use std::ops::ControlFlow;
use std::rc::Rc;

use warpscope_base::faults::FaultReport;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::machine::{Clock, LaunchInfo, Machine, Pause, Until};
use warpscope_base::observer::{Access, Barrier, Fault, Interest, Observer, Statement};
use warpscope_base::source::{Language, Sources};
use warpscope_checks::allow::Allowed;
use warpscope_checks::races::Races;
use warpscope_checks::spin;
use warpscope_checks::trace::Trace;
use warpscope_checks::unwritten::UnwrittenReads;
use warpscope_protocol::Failure;

use crate::Service;
use crate::run::Budget;

/// Every check that can find something wrong in a single run.
pub(super) struct Hazards {
    pub races: Races,
    pub trace: Trace,
    unwritten: UnwrittenReads,
    faults: FaultReport,
    /// Races and faults only.
    is_quick: bool,
}

impl Hazards {
    pub fn new(language: Language, allowed: &Rc<Allowed>, is_quick: bool) -> Self {
        let faults = FaultReport::new(language);
        let races = Races::new(language, allowed.clone());
        Self { races, trace: Trace::default(), unwritten: UnwrittenReads::new(language), faults, is_quick }
    }

    pub fn findings(&self, sources: &Sources) -> Vec<Finding> {
        let mut found = self.races.findings(sources);
        // A read that came too early is a race, and is said to be one already.
        let is_race = |read: &Finding| {
            let is_it = |race: &Finding| race.kind == Kind::DataRace && race.variable == read.variable;
            let lines =
                found.iter().filter(|race| is_it(race)).flat_map(|race| [race.span, race.other]).flatten();
            lines
                .map(|span| sources.line(span))
                .any(|line| read.span.is_some_and(|span| sources.line(span) == line))
        };
        let unwritten: Vec<_> =
            self.unwritten.findings.list().iter().filter(|it| !is_race(it)).cloned().collect();
        found.extend(unwritten);
        found.extend(self.faults.findings.list().iter().cloned());
        found
    }
}

impl Observer for Hazards {
    fn interest(&self) -> Interest {
        Interest { statements: !self.is_quick, accesses: true, arithmetic: !self.is_quick }
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        self.trace.statement(statement)
    }

    fn access(&mut self, access: &Access) {
        self.races.access(access);
        if !self.is_quick {
            self.unwritten.access(access);
            self.trace.access(access);
        }
    }

    fn barrier(&mut self, barrier: &Barrier) {
        self.races.barrier(barrier);
    }

    fn fault(&mut self, fault: &Fault) {
        self.faults.fault(fault);
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.races.launch_began(launch);
        self.unwritten.launch_began(launch);
        self.trace.launch_began(launch);
        self.faults.launch_began(launch);
    }

    fn group_began(&mut self, position: u64, group: u64) {
        self.races.group_began(position, group);
        self.unwritten.group_began(position, group);
    }
}

/// Runs a machine to its end, and gives what stopped it short of that. Fails only if the user stops it.
pub(super) async fn drive(
    service: &mut Service,
    language: Language,
    machine: &mut dyn Machine,
    observer: &mut dyn Observer,
    max_steps: Option<u64>,
) -> Result<Option<Finding>, Failure> {
    let budget = Budget::new(max_steps, Clock::default());
    let mut slices = 0u64;
    loop {
        service.breathe().await?;
        let now = machine.clock();
        let slice = budget.slice(now, machine.next().map(|next| next.span));
        // A program that ends exactly at the limit has finished, so a spent budget gets one empty slice.
        let until = *slice.as_ref().unwrap_or(&Until { position: now.position, steps: now.steps });
        let mut pause = machine.run(until, observer);
        slices += 1;
        // An assembly thread may wait in a loop, since the others do get their turns.
        let is_due = language != Language::Tgpu && (slices.is_power_of_two() || slices.is_multiple_of(64));
        if pause == Pause::Stopped && is_due && budget.slice(machine.clock(), None).is_ok() {
            pause = spin::probe(machine, observer);
        }
        match (pause, slice) {
            (Pause::Finished, _) => return Ok(None),
            (Pause::Fault(finding), _) | (_, Err(finding)) => return Ok(Some(finding)),
            _ => {}
        }
    }
}
