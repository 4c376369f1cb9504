//! The conversation with the run worker: one job at a time, and any number of reads beside it.

use std::collections::BTreeMap;

use warpscope_protocol::wire::{self, Encoded};
use warpscope_protocol::{Ask, Failure, Progress};

use crate::{Controller, Order, Session};

/// How long the worker has to obey before it is replaced.
const PATIENCE_MS: f64 = 3000.0;
/// Work that is mostly over at once is shown only when it has taken this long.
const UNNOTICED_MS: f64 = 500.0;

/// Names a question. Later ones have greater numbers.
pub type Ticket = u32;
type Reply = Result<Encoded, Failure>;
type Then = Box<dyn FnOnce(&mut Controller, Reply)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JobKind {
    FindGpu,
    /// It makes the live run anew.
    Start,
    Action,
    Frame,
    /// Short, and not for the user to wait for or to stop.
    Internal,
    /// A move of the debugger that is mostly over at once.
    Step,
    Search,
    /// Anything else that the user waits for.
    Errand,
    /// Nobody asked for it just now, so it gives way to all else.
    Background,
}

impl JobKind {
    pub fn is_debugging(self) -> bool {
        matches!(self, Self::Step | Self::Search)
    }
}

pub(crate) struct Job {
    pub kind: JobKind,
    ticket: Ticket,
    label: String,
    progress: Option<Progress>,
    sent_at: f64,
    pub is_cancelled: bool,
    /// When to cancel it, for what is waiting.
    pub cancel_at: Option<f64>,
    replace_at: Option<f64>,
    /// `None` once nobody wants its reply.
    then: Option<Then>,
}

/// What a read looks at. Its reply is dropped if that has been replaced by the time it comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Run,
    Session,
}

struct Read {
    subject: Subject,
    /// The number of the run or session that it was asked of.
    generation: u32,
    then: Box<dyn FnOnce(Reply)>,
}

#[derive(Default)]
pub(crate) struct Worker {
    pub job: Option<Job>,
    reads: BTreeMap<Ticket, Read>,
    last_ticket: Ticket,
}

/// The job that the user is waiting for.
#[derive(Clone, Debug, PartialEq)]
pub struct Busy {
    pub text: String,
    pub fraction: Option<f64>,
    /// Whatever the status line says is of the time before it.
    pub is_frame: bool,
}

fn decode<A: Ask>(reply: Reply) -> Result<A::Reply, Failure> {
    wire::decode(&reply?)?
}

impl Job {
    fn shown_from(&self) -> Option<f64> {
        match self.kind {
            JobKind::FindGpu | JobKind::Internal => None,
            JobKind::Frame | JobKind::Step => Some(self.sent_at + UNNOTICED_MS),
            JobKind::Start | JobKind::Action | JobKind::Search | JobKind::Errand | JobKind::Background => {
                Some(self.sent_at)
            }
        }
    }

    pub fn drop_reply(&mut self) {
        self.then = None;
    }

    pub fn deadlines(&self) -> impl Iterator<Item = f64> {
        [self.shown_from(), self.cancel_at, self.replace_at].into_iter().flatten()
    }
}

impl Controller {
    fn send<A: Ask>(&mut self, question: &A) -> Ticket {
        self.worker.last_ticket += 1;
        let ticket = self.worker.last_ticket;
        self.orders.push(Order::Ask { ticket, name: A::NAME, question: wire::encode(question) });
        ticket
    }

    /// Only the agenda starts jobs, and only while there is none.
    pub(crate) fn start_job<A: Ask>(
        &mut self,
        kind: JobKind,
        label: impl Into<String>,
        question: A,
        then: impl FnOnce(&mut Self, Result<A::Reply, Failure>) + 'static,
    ) {
        self.worker.job = Some(Job {
            kind,
            ticket: self.send(&question),
            label: label.into(),
            progress: None,
            sent_at: self.time,
            is_cancelled: false,
            cancel_at: None,
            replace_at: None,
            then: Some(Box::new(|controller, reply| then(controller, decode::<A>(reply)))),
        });
    }

    /// Asks something that changes nothing. `then` is dropped, and not called, where there is nothing to read or
    /// the reply would be of another run or session than the one on the screen when it was asked.
    pub fn read<A: Ask>(
        &mut self,
        subject: Subject,
        question: A,
        then: impl FnOnce(Result<A::Reply, Failure>) + 'static,
    ) {
        if let Some(generation) = self.generation(subject) {
            let ticket = self.send(&question);
            let then = Box::new(|reply| then(decode::<A>(reply)));
            self.worker.reads.insert(ticket, Read { subject, generation, then });
        }
    }

    fn generation(&self, subject: Subject) -> Option<u32> {
        match subject {
            Subject::Run if self.screen().is_none() || self.is_starting() => None,
            Subject::Run => Some(self.runs()),
            Subject::Session => match self.session()? {
                Session { here: None, .. } => None,
                session => Some(session.number),
            },
        }
    }

    pub fn receive(&mut self, ticket: Ticket, reply: Encoded) {
        if let Some(read) = self.worker.reads.remove(&ticket) {
            if self.generation(read.subject) == Some(read.generation) {
                (read.then)(Ok(reply));
            }
        } else if let Some(job) = self.worker.job.take_if(|job| job.ticket == ticket)
            && let Some(then) = job.then
        {
            then(self, Ok(reply));
        }
    }

    pub fn receive_progress(&mut self, ticket: Ticket, progress: Progress) {
        if let Some(job) = &mut self.worker.job
            && job.ticket == ticket
        {
            job.progress = Some(progress);
        }
    }

    /// The worker has crashed, or is being replaced. Its run and its debugger are gone; the recording is not.
    pub fn lose_worker(&mut self, failure: Failure) {
        self.worker.reads.clear();
        if let Some(then) = self.worker.job.take().and_then(|job| job.then) {
            then(self, Err(failure));
        }
        self.lose_run();
        self.debugging.forget();
    }

    /// Tells the worker to give up its job, and waits for as long as that takes.
    pub(crate) fn cancel_job(&mut self) {
        let Some(job) = &mut self.worker.job else { return };
        job.is_cancelled = true;
        job.cancel_at = None;
        self.orders.push(Order::Cancel(job.ticket));
    }

    /// Tells the worker to give up its job, and replaces it if it has not done so in time.
    pub(crate) fn cancel_job_or_replace_worker(&mut self) {
        self.cancel_job();
        if let Some(job) = &mut self.worker.job {
            job.replace_at.get_or_insert(self.time + PATIENCE_MS);
        }
    }

    pub(crate) fn keep_deadlines(&mut self) {
        let Some(job) = &self.worker.job else { return };
        let has_passed = |deadline: Option<f64>| deadline.is_some_and(|deadline| deadline <= self.time);
        if has_passed(job.replace_at) {
            self.orders.push(Order::ReplaceWorker);
            self.lose_worker(Failure::Cancelled);
        } else if has_passed(job.cancel_at) {
            // A frame on the GPU cannot be stopped, and its run is worth waiting for.
            if job.kind == JobKind::Frame {
                self.cancel_job();
            } else {
                self.cancel_job_or_replace_worker();
            }
        }
    }

    pub fn busy(&self) -> Option<Busy> {
        let job = self.worker.job.as_ref()?;
        if job.shown_from()? > self.time {
            return None;
        }

        let is_waited_for = job.kind == JobKind::Frame && job.is_cancelled && job.replace_at.is_none();
        let text = match &job.progress {
            _ if is_waited_for => {
                format!("{}, which cannot be interrupted: Stop gives up the whole run", job.label)
            }
            Some(progress) => format!("{}: {}", job.label, progress.text),
            None => job.label.clone(),
        };
        let fraction = job.progress.as_ref().and_then(|progress| progress.fraction);
        Some(Busy { text, fraction, is_frame: job.kind == JobKind::Frame })
    }
}
