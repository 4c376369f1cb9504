//! Starts a debugging session at the entrance that the user chose.

use warpscope_debug::tape::Interruption;
use warpscope_debug::{Debugger, ExecutionPoint};
use warpscope_protocol::Failure;
use warpscope_protocol::debug::{Entrance, StartDebugging, Started};
use warpscope_protocol::run::Device;

use super::opening::{Opened, Opening};
use super::pacer::{Pacer, failure};
use super::writer;
use crate::{Answer, Service};

impl Answer for StartDebugging {
    async fn answer(self, service: &mut Service) -> Result<Started, Failure> {
        // Its checkpoints are freed before the new ones are taken.
        service.debugger = None;
        let mut opening = Opening::new(service, &self).await?;
        let Opened { mut debugger, skipped, arrival } = match &self.entrance {
            Entrance::Start => {
                opening.plan = opening.plan.with_some_frames(1);
                opening.open(service, None).await?
            }
            Entrance::Again { skipped } => opening.open(service, skipped.map(|count| count as usize)).await?,
            Entrance::Frame(frame) => opening.open_at_frame(service, *frame).await?,
            Entrance::Dispatch(index) => opening.open_at_dispatch(service, *index).await?,
            Entrance::Writer { output, offset, is_picked } => {
                writer::open(service, &opening, output, *offset, *is_picked).await?
            }
        };

        let point = record_ahead(service, &mut debugger, &self).await?;
        service.debugger = Some(debugger);
        Ok(Started {
            skipped: skipped.map(|count| count as u32),
            starts_at: opening.starts_at(skipped),
            has_frames: opening.plan.has_frames(),
            device: if opening.is_hybrid { Device::Gpu } else { Device::Simulator },
            recording: opening.plan.recording,
            dropped: opening.plan.dropped,
            point,
            arrival,
        })
    }
}

/// Records as far as the question's limits allow. The rest is recorded when a move gets there.
async fn record_ahead(
    service: &mut Service,
    debugger: &mut Debugger,
    question: &StartDebugging,
) -> Result<ExecutionPoint, Failure> {
    let platform = service.platform.clone();
    let deadline = platform.now() + question.most_milliseconds.unwrap_or(f64::INFINITY);
    let mut pacer = Pacer::new(service);
    pacer.deadline = deadline;

    match debugger.record(question.most_steps.unwrap_or(u64::MAX), &mut pacer).await {
        // It was the deadline, and not the user.
        Err(Interruption::Cancelled) if !platform.is_cancelled() => {}
        outcome => outcome.map_err(failure)?,
    }
    pacer.can_stop = false;
    debugger.execution_point(&mut pacer).await.map_err(failure)
}
