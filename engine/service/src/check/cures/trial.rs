//! One run of a program with barriers put in.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use warpscope_base::faults::FaultReport;
use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::insertion::{Insertion, before_insertions, insert};
use warpscope_base::limits::Target;
use warpscope_base::machine::{LaunchInfo, Pause, Schedule, Until};
use warpscope_base::observer::Observer;
use warpscope_base::source::Project;
use warpscope_checks::allow::Allowed;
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
pub(in crate::check) struct Patient<'a> {
    pub plan: &'a Plan,
    pub schedule: Schedule,
    pub races: &'a Races,
    /// What else is wrong with it, which is then no fault of a barrier's.
    pub known: &'a [Finding],
    pub steps: u64,
}

/// The races that remain, or `None` where the barriers did harm.
pub(super) type Verdict = Option<BTreeSet<RaceKey>>;

pub(super) struct Trial<'a> {
    patient: Patient<'a>,
    races_before: BTreeSet<RaceKey>,
    scenes: Scenes,
}

/// The groups that a run has yet to finish, each with the index of its launch.
#[derive(Clone)]
struct Scenes {
    ahead: BTreeSet<(u64, u64)>,
    launch: u64,
}

impl Observer for Scenes {
    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch = launch.index;
    }

    fn group_ended(&mut self, _: u64, group: u64) {
        self.ahead.remove(&(self.launch, group));
    }
}

impl<'a> Trial<'a> {
    pub fn new(patient: Patient<'a>, races: &[Race]) -> Self {
        let groups = |Conflict { earlier, later, launch, .. }: &Conflict| {
            [earlier, later].map(|access| (launch.index, launch.group_of(access.moment.thread)))
        };
        let curable = races.iter().filter(|race| patient.races.barrier_for(race.worst).is_some());
        let scenes = Scenes { ahead: curable.flat_map(|race| groups(race.worst)).collect(), launch: 0 };
        Self { patient, races_before: races.iter().map(|race| race.key.clone()).collect(), scenes }
    }

    /// Also gives the steps that it took.
    pub async fn run(&self, service: &mut Service, fix: &[Insertion]) -> Result<(Verdict, u64), Failure> {
        let Patient { plan: before, schedule, .. } = self.patient;
        let mut project = Project::clone(before.recording.project());
        insert(&mut project.files, fix);
        let recording = before.recording.with_project(Arc::new(project), before.actions().clone());
        let Ok(plan) = service.plan(&recording, &Target::simulator()) else { return Ok((None, 0)) };
        let program = &plan.program;
        let Ok(mut machine) = plan.machine(schedule).await else { return Ok((None, 0)) };
        if program.warnings.iter().chain(&program.uniformity_findings()).any(|found| self.is_harm(found, fix))
        {
            return Ok((None, 0));
        }

        let allowed = Rc::new(Allowed::new(&program.sources, program.language()));
        let (mut races, mut scenes) = (Races::new(program.language(), allowed), self.scenes.clone());
        let mut faults = FaultReport::new(program.language());
        // Waiting at a barrier takes steps, and a script's kernel that gains one runs whole groups.
        let patience = self.patient.steps.saturating_mul(8).max(WHOLE_RUN_STEPS);
        let is_sound = loop {
            service.platform.yield_now().await?;
            let until = Until { position: u64::MAX, steps: machine.clock().steps + SLICE_STEPS };
            match machine.run(until, &mut (&mut races, &mut (&mut faults, &mut scenes))) {
                Pause::Finished | Pause::NeedsGpu => break true,
                Pause::Fault(finding) => break !self.is_harm(&finding, fix),
                Pause::Stopped if scenes.ahead.is_empty() && machine.clock().steps >= WHOLE_RUN_STEPS => {
                    break true;
                }
                Pause::Stopped if machine.clock().steps > patience => break false,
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
        let is_sound = is_sound
            && left.is_subset(&self.races_before)
            && !faults.findings.list().iter().any(|found| self.is_harm(found, fix));
        Ok((is_sound.then_some(left), machine.clock().steps))
    }

    /// An error, or a barrier that not every thread reaches, that the program did not have before.
    fn is_harm(&self, finding: &Finding, fix: &[Insertion]) -> bool {
        let span = finding.span.map(|span| before_insertions(span, fix));
        let is_known =
            self.patient.known.iter().any(|known| (known.kind, known.span) == (finding.kind, span));
        !is_known && (finding.kind.severity() == Severity::Error || finding.kind == Kind::NonUniformBarrier)
    }
}
