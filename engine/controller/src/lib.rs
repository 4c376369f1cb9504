//! The page's one run controller: a state machine that alone talks to the run worker.
//!
//! It has no DOM, no clock and no worker of its own. Its host tells it the time and its [`Inputs`], passes on the
//! user's intentions and the worker's replies, and after each of those carries out its [`Order`]s. Views read its
//! state, in which nothing is ever of an earlier run without saying so: a result has a [`Claim`], and a reply that
//! has been overtaken never reaches whoever asked.

mod agenda;
mod animation;
mod debugging;
mod live;
mod status;
mod verdicts;
mod worker;
mod workload;

use std::collections::VecDeque;
use std::sync::Arc;

use warpscope_base::finding::Finding;
use warpscope_base::source::Project;
use warpscope_launch::Recording;
use warpscope_launch::recording::{Actions, Journal};
use warpscope_protocol::Failure;
use warpscope_protocol::check::Model;
use warpscope_protocol::debug::Breakpoint;
use warpscope_protocol::queues::Part;
use warpscope_protocol::run::{Adapter, Device, NoGpu};

pub use self::debugging::{Bookmark, Session};
pub use self::live::Shown;
pub use self::status::{Claim, Now, Stamped, Status, Tone};
pub use self::verdicts::{Checked, tally};
pub use self::worker::{Busy, Subject, Ticket};

/// All that the controller needs to know of the page.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// As it is in the editor, with its secrets.
    pub project: Arc<Project>,
    /// Its launch has yet to follow an edit of the code. Nothing starts meanwhile, since it might be refused.
    pub is_refitting: bool,
    pub wants_gpu: bool,
    /// False for a stranger's program, which starts nothing on the GPU.
    pub is_trusted: bool,
    /// `None` for the default.
    pub max_steps: Option<u64>,
    pub simulated_kernels: Vec<(String, u32)>,
    pub model: Model,
    pub breakpoints: Vec<Breakpoint>,
    pub watches: Vec<String>,
    /// `None` for as many as the screen shows.
    pub frames_per_second: Option<u32>,
    /// While a view shows the program's launches in the queue model.
    pub workload: Option<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    /// Send a question, and pass its reply to [`Controller::receive`].
    Ask {
        ticket: Ticket,
        name: &'static str,
        question: warpscope_protocol::wire::Encoded,
    },
    /// Tell the worker to give up this question and those before it.
    Cancel(Ticket),
    /// It does not obey. The controller has already given up all that it held.
    ReplaceWorker,
    Say(Status),
    Cue(Cue),
}

/// Something that happened, which a view may want to bring to the front.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// A run or a press has ended, and is on the screen.
    Ran,
    /// A recording that came with the project has been run, or has been given up.
    Replayed {
        is_whole: bool,
    },
    /// The finding that the debugger is opening at.
    Inspecting(Finding),
    SessionOpened {
        is_at_moment: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Gpu {
    #[default]
    Searching,
    Missing(NoGpu),
    Found(Adapter),
}

#[derive(Default)]
pub struct Controller {
    /// Milliseconds since any fixed moment.
    time: f64,
    inputs: Inputs,
    gpu: Gpu,
    /// A run on it was refused, so it may be gone.
    doubts_gpu: bool,
    /// The run on the screen. Where there is none, the actions that the next Check or Debug should take.
    journal: Journal,
    now: Now,
    live: live::Live,
    playback: animation::Playback,
    verdicts: verdicts::Verdicts,
    workload: workload::Follower,
    debugging: debugging::Debugging,
    worker: worker::Worker,
    agenda: VecDeque<agenda::Task>,
    orders: Vec<Order>,
}

impl Controller {
    /// Call before each intention or reply, and when the inputs change.
    pub fn update(&mut self, time: f64, inputs: Inputs) {
        self.time = time;
        let before = std::mem::replace(&mut self.inputs, inputs);
        if before.project != self.inputs.project {
            self.update_now();
            // The workload follows a change of the launch, and not an edit of the code.
            if before.project.files == self.inputs.project.files {
                self.workload.outdate(time);
            }
        }
    }

    /// Another project has been opened, and is in the inputs. It may bring a recording, which is then replayed.
    pub fn open(&mut self, recording: Option<Recording>) {
        self.abandon_all();
        self.end_session();
        self.forget_run();
        self.verdicts = verdicts::Verdicts::default();
        self.workload = workload::Follower::default();

        let project = self.inputs.project.clone();
        self.journal = match recording {
            Some(recording) => Journal { recording, reached: project },
            None => self.journal.restarted(project),
        };
        self.update_now();
        if !self.journal.recording.actions().is_empty() {
            self.replay_unasked();
        }
    }

    /// What the user has done, on the project as it is now: what Check, Debug and a link are about.
    pub fn recording(&self) -> Recording {
        self.journal.recording_of(&self.inputs.project)
    }

    /// The project as it is now, with nothing done to it.
    pub fn start(&self) -> Recording {
        self.journal.recording.with_project(self.inputs.project.clone(), Actions::default())
    }

    /// What results are held against.
    pub fn now(&self) -> Now {
        self.now
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Nothing has been edited since the journal's last action.
    fn is_as_run(&self) -> bool {
        self.journal.reached == self.inputs.project
    }

    /// Call whenever the journal or the project has changed.
    fn update_now(&mut self) {
        let run =
            if self.is_as_run() { self.journal.recording.identity() } else { self.recording().identity() };
        self.now = Now { run, start: self.start().identity() };
    }

    fn device(&self) -> Device {
        let has_gpu = matches!(self.gpu, Gpu::Found(_));
        if has_gpu && self.inputs.wants_gpu && self.inputs.is_trusted {
            Device::Gpu
        } else {
            Device::Simulator
        }
    }

    fn say(&mut self, tone: Tone, text: impl Into<String>) {
        self.orders.push(Order::Say(Status::new(tone, text)));
    }

    fn say_failure(&mut self, failure: &Failure) {
        self.orders.push(Order::Say(Status::of_failure(failure)));
    }

    fn cue(&mut self, cue: Cue) {
        self.orders.push(Order::Cue(cue));
    }
}
