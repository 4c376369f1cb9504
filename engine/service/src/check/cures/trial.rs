//! One run of a program with barriers put in.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::insertion::{Insertion, before_insertions, insert};
use warpscope_base::limits::Target;
use warpscope_base::machine::{LaunchInfo, Pause, Schedule, Until};
use warpscope_base::observer::Observer;
use warpscope_base::source::Project;
use warpscope_checks::races::{Conflict, Race, RaceKey, Races};
use warpscope_protocol::Failure;

use crate::Service;
use crate::plan::Plan;

/// A trial of a longer run ends here, or later, once it has been through each group in which a race was first
/// seen. Whether a barrier diverges elsewhere is still known, from the uniformity analysis.
const WHOLE_RUN_STEPS: u64 = 5_000_000;
/// Steps between two looks at the user's Stop.
pub(super) const SLICE_STEPS: u64 = 1_000_000;

/// A run that had races.
#[derive(Clone, Copy)]
pub(crate) struct RacyRun<'a> {
    pub plan: &'a Plan,
    pub schedule: Schedule,
    pub races: &'a Races,
    /// What else is wrong with it, which is then no fault of a barrier's.
    pub known: &'a [Finding],
    pub steps: u64,
}

/// What came of one set of barriers.
#[derive(Clone)]
pub(super) enum Verdict {
    /// The program does not compile, diverges, fails or has a new race.
    Harmful,
    /// These races are left.
    Harmless(BTreeSet<RaceKey>),
}

pub(super) struct Trial<'a> {
    racy: RacyRun<'a>,
    races_before: BTreeSet<RaceKey>,
    groups: RacyGroups,
}

/// The groups in which a race was first seen, and that a run has yet to finish.
#[derive(Clone)]
struct RacyGroups {
    /// The index of a launch, and a group of it.
    ahead: BTreeSet<(u64, u64)>,
    /// The one in progress.
    launch: u64,
}

impl Observer for RacyGroups {
    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch = launch.index;
    }

    fn group_ended(&mut self, _: u64, group: u64) {
        self.ahead.remove(&(self.launch, group));
    }
}

impl<'a> Trial<'a> {
    pub fn new(racy: RacyRun<'a>, races: &[Race]) -> Self {
        let groups_of = |Conflict { earlier, later, launch, .. }: &Conflict| {
            [earlier, later].map(|access| (launch.index, launch.group_of(access.moment.thread)))
        };
        let curable =
            races.iter().filter(|race| race.worst.barrier_statement(racy.plan.program.front_end).is_some());
        let groups =
            RacyGroups { ahead: curable.flat_map(|race| groups_of(race.worst)).collect(), launch: 0 };
        Self { racy, races_before: races.iter().map(|race| race.key.clone()).collect(), groups }
    }

    /// Also gives the steps that it took.
    pub async fn run(&self, service: &mut Service, fix: &[Insertion]) -> Result<(Verdict, u64), Failure> {
        let RacyRun { plan: before, schedule, .. } = self.racy;
        let mut project = Project::clone(before.recording.project());
        insert(&mut project.files, fix);
        let recording = before.recording.with_project(Arc::new(project), before.actions().clone());
        let Ok(plan) = service.plan(&recording, &Target::simulator()) else {
            return Ok((Verdict::Harmful, 0));
        };
        let program = &plan.program;
        let Ok(mut machine) = plan.machine(schedule).await else { return Ok((Verdict::Harmful, 0)) };
        if program.warnings.iter().chain(&program.uniformity_findings()).any(|found| self.is_harm(found, fix))
        {
            return Ok((Verdict::Harmful, 0));
        }

        let mut races = Races::new(Rc::new(program.allowed()));
        let mut faults = program.fault_report();
        let mut groups = self.groups.clone();
        // Waiting at a barrier takes steps, and a script's kernel that gains one runs whole groups.
        let max_steps = self.racy.steps.saturating_mul(8).max(WHOLE_RUN_STEPS);
        let ends_well = loop {
            service.platform.yield_now().await?;
            let until = Until { position: u64::MAX, steps: machine.clock().steps + SLICE_STEPS };
            match machine.run(until, &mut (&mut races, &mut (&mut faults, &mut groups))) {
                Pause::Finished | Pause::NeedsGpu => break true,
                Pause::Fault(finding) => break !self.is_harm(&finding, fix),
                Pause::Stopped if groups.ahead.is_empty() && machine.clock().steps >= WHOLE_RUN_STEPS => {
                    break true;
                }
                Pause::Stopped if machine.clock().steps > max_steps => break false,
                Pause::Stopped => {}
            }
        };

        let key = |race: &Race| {
            let accesses =
                [race.worst.earlier, race.worst.later].map(|access| before_insertions(access.span, fix));
            RaceKey::new(&race.worst.variable, accesses, &before.program.sources)
        };
        let left: BTreeSet<RaceKey> = races.distinct(&program.sources).iter().map(key).collect();
        // A race that only now shows was hidden behind the one that went, so the program is no better.
        let has_new_race = !left.is_subset(&self.races_before);
        let has_new_fault = faults.findings().iter().any(|found| self.is_harm(found, fix));
        let verdict = if ends_well && !has_new_race && !has_new_fault {
            Verdict::Harmless(left)
        } else {
            Verdict::Harmful
        };
        Ok((verdict, machine.clock().steps))
    }

    /// An error, or a barrier that not every thread reaches, that the program did not have before.
    fn is_harm(&self, finding: &Finding, fix: &[Insertion]) -> bool {
        let span = finding.span.map(|span| before_insertions(span, fix));
        let is_known = self.racy.known.iter().any(|known| known.kind == finding.kind && known.span == span);
        !is_known && (finding.kind.severity() == Severity::Error || finding.kind == Kind::NonUniformBarrier)
    }
}
