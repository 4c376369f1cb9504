//! A recording's launches and copies, as a workload.

use std::ops::Range;

use warpscope_base::limits::Target;
use warpscope_protocol::Failure;
use warpscope_protocol::queues::{
    DEFAULT_QUEUES, Device, Launch, Part, RecordWorkload, RecordedWorkload, Recorder, Work, Workload,
};

use crate::plan::{Plan, name_of};
use crate::session::{Itinerary, Session};
use crate::{Answer, Service};

struct Recorded {
    launches: Vec<Launch>,
    /// The part of the run that made them, in words.
    part: String,
}

impl Answer for RecordWorkload {
    async fn answer(self, service: &mut Service) -> Result<RecordedWorkload, Failure> {
        let plan = service.plan(&self.recording, &Target::simulator())?;
        if !plan.program.language().capabilities().has_dispatches {
            return Err(Failure::because(
                "assembly is one launch, with nothing to queue; use a script or a workload file",
            ));
        }
        let Recorded { launches, part } = match self.part {
            Part::Whole => whole(service, &plan, self.max_steps).await?,
            Part::Latest => latest(service, &plan, self.max_steps).await?,
        };
        Ok(RecordedWorkload {
            workload: Workload { device: Device::K20, queues: DEFAULT_QUEUES, launches },
            part,
        })
    }
}

async fn whole(service: &mut Service, plan: &Plan, max_steps: Option<u64>) -> Result<Recorded, Failure> {
    let mut recorder = Recorder::default();
    let (session, taken) = plan.observe_in_time(&service.platform, max_steps, &mut recorder).await?;
    session.outcome()?;
    let mut part = match taken.tally().in_words() {
        Some(actions) => format!("the start, then {actions}"),
        None => "the run".into(),
    };
    if taken.len() < plan.actions().len() {
        part += &format!(", of {} actions in all", plan.actions().len());
    }
    Ok(Recorded { launches: recorder.finish(), part })
}

/// The last action that launched a kernel. Looks from the last checkpoint on, then from the one before, and so on to the start.
async fn latest(service: &mut Service, plan: &Plan, max_steps: Option<u64>) -> Result<Recorded, Failure> {
    let mut end = plan.actions().len();
    for checkpoint in service.checkpoints_along(plan) {
        let mut session = plan.session(max_steps)?;
        session.restore(&checkpoint).await?;
        if let Some(found) = latest_among(service, &mut session, plan, checkpoint.actions..end).await? {
            return Ok(found);
        }
        end = checkpoint.actions;
    }
    let mut session = plan.session(max_steps)?;
    let at_start = finish(service, &mut session).await?;
    if let Some(found) = latest_among(service, &mut session, plan, 0..end).await? {
        return Ok(found);
    }
    let part = if plan.actions().is_empty() { "the run" } else { "the start" };
    Ok(Recorded { launches: at_start, part: part.into() })
}

/// The last of these actions that launched a kernel. `session` is just before the first of them.
async fn latest_among(
    service: &mut Service,
    session: &mut Session,
    plan: &Plan,
    range: Range<usize>,
) -> Result<Option<Recorded>, Failure> {
    let actions = plan.actions().iter().take(range.end).collect();
    let mut itinerary = Itinerary::new(&actions, range.start, session.clock());
    let mut latest = None;
    while let Some(action) = itinerary.next(session.clock()) {
        let name = name_of(&action, Some(session.frames()));
        session.begin(&action)?;
        let launches = finish(service, session).await?;
        if launches.iter().any(|launch| matches!(launch.work, Work::Kernel { .. })) {
            latest = Some(Recorded { launches, part: name });
        }
    }
    Ok(latest)
}

async fn finish(service: &mut Service, session: &mut Session) -> Result<Vec<Launch>, Failure> {
    let mut recorder = Recorder::default();
    session.run_observed(&service.platform, &mut recorder).await;
    session.outcome()?;
    Ok(recorder.finish())
}
