//! Paces the debugger by the service's clock.

use warpscope_base::finding::Finding;
use warpscope_base::machine::Machine;
use warpscope_debug::tape::{Interruption, Pace, Waiting};
use warpscope_protocol::{Failure, Progress};

use crate::Service;

const PROGRESS_MS: f64 = 200.0;

pub(super) struct Pacer<'a> {
    service: &'a mut Service,
    next_progress: f64,
    /// On the platform's clock. From then on, work is stopped as if by the user.
    pub deadline: f64,
    /// False for the short work that follows a move, which must answer even if the move was stopped.
    pub can_stop: bool,
}

impl<'a> Pacer<'a> {
    pub fn new(service: &'a mut Service) -> Self {
        Self {
            next_progress: service.platform.now() + PROGRESS_MS,
            service,
            deadline: f64::INFINITY,
            can_stop: true,
        }
    }
}

impl Pace for Pacer<'_> {
    fn yield_now(&mut self, position: u64) -> Waiting<'_> {
        Box::pin(async move {
            let now = self.service.platform.now();
            if now >= self.next_progress {
                self.next_progress = now + PROGRESS_MS;
                self.service.platform.progress(Progress { text: format!("step {position}"), fraction: None });
            }
            let is_stopped = self.service.platform.yield_now().await.is_err() || now >= self.deadline;
            if is_stopped && self.can_stop { Err(Interruption::Cancelled) } else { Ok(()) }
        })
    }

    fn serve_gpu<'a>(&'a mut self, machine: &'a mut dyn Machine) -> Waiting<'a> {
        Box::pin(async move { self.service.gpu.serve(machine).await.map_err(interruption) })
    }
}

fn interruption(failure: Failure) -> Interruption {
    match failure {
        Failure::Cancelled => Interruption::Cancelled,
        Failure::Refused(findings) => {
            let first = findings.into_iter().next();
            Interruption::Failed(first.unwrap_or_else(|| Finding::internal("a refusal has a finding")))
        }
    }
}

pub(super) fn failure(interruption: Interruption) -> Failure {
    match interruption {
        Interruption::Cancelled => Failure::Cancelled,
        Interruption::Failed(finding) => finding.into(),
    }
}
