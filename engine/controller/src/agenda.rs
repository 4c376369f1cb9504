//! What the worker does next, and what gives way to what.

use warpscope_protocol::run::{FindGpu, NoGpu};
use warpscope_protocol::{Ask, Failure};

use crate::worker::JobKind;
use crate::{Controller, Gpu, Order};

/// A question about the run lets the work in progress go on for so long, since that is the run that it is about.
const GRACE_MS: f64 = 1000.0;

/// Something to start when the worker is free. It makes its question only then, from the state at that time.
pub(crate) struct Task {
    /// Of two that follow each other with the same topic, only the later matters.
    pub topic: Option<&'static str>,
    start: Box<dyn FnOnce(&mut Controller)>,
}

impl Controller {
    /// Starts what is due, and gives all that its host must now do.
    pub fn take_orders(&mut self) -> Vec<Order> {
        self.keep_deadlines();
        while self.worker.job.is_none() {
            if !self.start_next() {
                break;
            }
        }
        std::mem::take(&mut self.orders)
    }

    /// When to call [`Controller::take_orders`] again if nothing else happens.
    pub fn next_deadline(&self) -> Option<f64> {
        let of_job = self.worker.job.iter().flat_map(|job| job.deadlines());
        let deadlines = of_job.chain(self.debugging.next_step_at()).chain(self.workload_is_due_at());
        deadlines.filter(|deadline| *deadline > self.time).min_by(f64::total_cmp)
    }

    /// False if there is nothing to start.
    fn start_next(&mut self) -> bool {
        if self.gpu == Gpu::Searching || std::mem::take(&mut self.doubts_gpu) {
            self.find_gpu();
            return true;
        }
        if self.inputs.is_refitting {
            return self.start_screen_update() || self.start_frame();
        }
        // The screen catches up before anything else is asked, so that what is asked is about what is shown.
        let is_catching_up = self.start_run()
            || self.start_screen_update()
            || self.start_frame_between_changes()
            || self.start_action();
        if is_catching_up {
            return true;
        }
        if let Some(task) = self.agenda.pop_front() {
            (task.start)(self);
            return true;
        }
        self.start_played_step() || self.start_workload() || self.start_frame()
    }

    fn find_gpu(&mut self) {
        self.start_job(JobKind::FindGpu, "", FindGpu, |controller, reply| match reply {
            // The worker was replaced before it could answer, so the next is asked.
            Err(Failure::Cancelled) => {}
            Err(failure) => controller.gpu = Gpu::Missing(NoGpu::Refused(failure.summary().into())),
            Ok(found) => controller.gpu = found.map_or_else(Gpu::Missing, Gpu::Found),
        });
    }

    pub(crate) fn enqueue(&mut self, topic: Option<&'static str>, start: impl FnOnce(&mut Self) + 'static) {
        self.give_way();
        if topic.is_some() {
            self.agenda.pop_back_if(|last| last.topic == topic);
        }
        self.agenda.push_back(Task { topic, start: Box::new(start) });
    }

    /// Asks something that the user waits for, after all that was asked before it. `then` is dropped, and not
    /// called, if Stop or another project comes first.
    pub fn errand<A: Ask>(
        &mut self,
        label: &str,
        question: A,
        then: impl FnOnce(Result<A::Reply, Failure>) + 'static,
    ) {
        let label = label.to_owned();
        self.enqueue(None, |controller| {
            controller.start_job(JobKind::Errand, label, question, |_, reply| then(reply))
        });
    }

    /// Background work stops, and starts again when there is time.
    pub(crate) fn give_way(&mut self) {
        if let Some(job) = &mut self.worker.job
            && job.kind == JobKind::Background
            && !job.is_cancelled
        {
            job.drop_reply();
            self.workload.outdate(self.time);
            self.cancel_job_or_replace_worker();
        }
    }

    /// Makes room for a question about the run as it stands: it plays no further, and what is slow is cut short.
    pub fn hold(&mut self) {
        self.pause();
        self.debugging.pause();
        self.agenda.clear();
        self.give_way();
        let deadline = self.time + GRACE_MS;
        if let Some(job) = &mut self.worker.job
            && job.kind != JobKind::FindGpu
            && !job.is_cancelled
        {
            job.cancel_at = Some(job.cancel_at.map_or(deadline, |earlier| earlier.min(deadline)));
        }
    }

    /// Gives up all that is in progress or waiting, for a new run or another project.
    pub(crate) fn abandon_all(&mut self) {
        self.agenda.clear();
        self.debugging.pause();
        self.give_way();
        if let Some(job) = &mut self.worker.job
            && job.kind != JobKind::FindGpu
        {
            // The debugger stands where a search was stopped, and its session must hear of that.
            if !job.kind.is_debugging() {
                job.drop_reply();
            }
            self.cancel_job_or_replace_worker();
        }
    }

    fn is_at_work(&self) -> bool {
        let has_job = self
            .worker
            .job
            .as_ref()
            .is_some_and(|job| !matches!(job.kind, JobKind::Internal | JobKind::FindGpu));
        has_job
            || !self.agenda.is_empty()
            || self.live.has_work()
            || self.is_playing()
            || self.debugging.is_playing()
    }

    pub fn can_stop(&self) -> bool {
        self.is_at_work() || self.session().is_some()
    }

    /// Stops all that moves. Where nothing does, it ends the debugger's session.
    pub fn stop(&mut self) {
        if !self.is_at_work() {
            return self.end_session();
        }
        self.pause();
        self.debugging.pause();
        self.agenda.clear();
        self.stop_run();

        // A frame on the GPU cannot be stopped, and its run is worth waiting for, until the user says otherwise.
        if self.worker.job.as_ref().is_some_and(|job| job.kind == JobKind::Frame && !job.is_cancelled) {
            self.cancel_job();
        } else {
            self.cancel_job_or_replace_worker();
        }
    }
}
