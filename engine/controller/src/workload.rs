//! Keeps the program's launches recorded for the queue model, while a view shows them.

use std::sync::Arc;

use warpscope_protocol::Failure;
use warpscope_protocol::queues::{Part, RecordWorkload, RecordedWorkload};

use crate::worker::JobKind;
use crate::{Claim, Controller, Stamped};

/// Long enough to skip the values that a slider passes.
const SETTLING_MS: f64 = 250.0;

/// It follows each run, change, press and pause. It follows neither an edit, which is mostly half typed, nor each
/// frame of an animation; what it has then says that it is stale, or which frame it is of.
#[derive(Default)]
pub(crate) struct Follower {
    recorded: Option<Arc<Stamped<Result<RecordedWorkload, Failure>>>>,
    /// What was last asked for.
    part: Option<Part>,
    outdated_at: Option<f64>,
}

impl Follower {
    pub fn outdate(&mut self, time: f64) {
        self.outdated_at = Some(time);
    }
}

impl Controller {
    pub fn workload(&self) -> Option<&Arc<Stamped<Result<RecordedWorkload, Failure>>>> {
        if self.workload.part == self.inputs.workload { self.workload.recorded.as_ref() } else { None }
    }

    pub(crate) fn workload_is_due_at(&self) -> Option<f64> {
        let wanted_part = self.inputs.workload?;
        match self.workload.outdated_at {
            Some(time) => Some(time + SETTLING_MS),
            None if self.workload.part != Some(wanted_part) => Some(self.time),
            None => None,
        }
    }

    pub(crate) fn start_workload(&mut self) -> bool {
        let (Some(part), Some(due)) = (self.inputs.workload, self.workload_is_due_at()) else { return false };
        if due > self.time {
            return false;
        }

        if self.workload.part != Some(part) {
            self.workload.part = Some(part);
            self.workload.recorded = None;
        }
        self.workload.outdated_at = None;

        let recording = self.recording();
        let claim = Claim::Run(recording.identity());
        let question = RecordWorkload { recording, part, max_steps: self.inputs.max_steps };
        self.start_job(JobKind::Background, "Recording the launches", question, move |controller, value| {
            controller.workload.recorded = Some(Arc::new(Stamped { value, claim }));
        });
        true
    }
}
