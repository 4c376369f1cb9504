//! The debugger's session: opening one, moving in it, and ending it.

use std::sync::Arc;

use warpscope_base::finding::Moment;
use warpscope_base::invariant::OrBroken;
use warpscope_base::machine::Schedule;
use warpscope_base::words::{self, capitalized, grouped};
use warpscope_launch::Recording;
use warpscope_launch::recording::Change;
use warpscope_protocol::debug::{
    Arrival, Cell, Direction, Entrance, Go, Inspect, Inspection, Move, StartDebugging, Started,
    StopDebugging, Stops, Watchpoint,
};
use warpscope_protocol::run::Device;

use crate::worker::JobKind;
use crate::{Claim, Controller, Cue, Now, Tone};

/// How long Debug simulates before it shows anything. The rest is simulated when a move gets there.
const FIRST_RECORDING_MS: f64 = 1500.0;
/// Play moves at most so often; faster speeds take several steps at once.
const MOVES_PER_SECOND: u64 = 30;

#[derive(Clone, Debug)]
pub struct Session {
    /// Counts sessions.
    pub number: u32,
    /// The run that the user asked about, which `recording` is or stands for.
    pub claim: Claim,
    pub recording: Arc<Recording>,
    /// For one that starts at a checkpoint: the actions before that, and the place in words.
    pub skipped: Option<u32>,
    pub starts_at: Option<String>,
    pub has_frames: bool,
    /// The GPU, if some kernels run there.
    pub device: Device,
    /// For a session of one of Check's reruns.
    pub schedule: Option<Schedule>,
    /// `None` until the first move has arrived.
    pub here: Option<Arc<Inspection>>,
    /// The stop before this one, for marking what changed.
    pub before: Option<Arc<Inspection>>,
    pub stop_message: Option<String>,
    /// The chosen one of [`Inspection::calls`].
    pub call: usize,
    /// The cell whose history is shown.
    pub cell: Option<Cell>,
    pub watchpoints: Vec<Watchpoint>,
}

impl Session {
    /// Its lines are not those in the editor.
    fn is_edited(&self, now: Now) -> bool {
        self.claim.change(now) == Some(Change::Program)
    }

    /// How to come to the same step of the user's recording as it is now, and to make a move from there.
    fn reopening(&self, then: Move) -> Opening {
        let entrance = match self.skipped {
            Some(count) => Entrance::Again { skipped: Some(count) },
            None => Entrance::Start,
        };
        let moment = match &self.here {
            Some(here) => Moment { position: here.point.position, thread: here.point.thread },
            None => Moment { position: 0, thread: 0 },
        };
        let mut moves = vec![Move::Moment(moment)];
        // The cell whose writer is sought is one of the old program's.
        if !matches!(then, Move::Writer(_)) {
            moves.push(then);
        }
        Opening { recording: None, entrance, device: Some(self.device), schedule: self.schedule, moves }
    }
}

/// A step of a recording, which can be opened again.
#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    pub recording: Recording,
    pub skipped: Option<u32>,
    pub device: Device,
    /// `None` for the debugger's usual one.
    pub schedule: Option<Schedule>,
    pub moment: Moment,
}

impl Bookmark {
    /// A moment of a check, which counts the turns of a run that is wholly on the simulator.
    pub fn simulated(recording: Recording, schedule: Option<Schedule>, moment: Moment) -> Self {
        Self { recording, skipped: None, device: Device::Simulator, schedule, moment }
    }
}

#[derive(Default)]
pub(crate) struct Debugging {
    session: Option<Session>,
    sessions: u32,
    playing: Option<Play>,
}

#[derive(Clone, Copy)]
struct Play {
    direction: Direction,
    steps_per_second: u64,
    due: f64,
}

/// How to open a session.
struct Opening {
    /// `None` for the user's own, as it is by then.
    recording: Option<Recording>,
    entrance: Entrance,
    /// `None` for the one that the user has chosen.
    device: Option<Device>,
    schedule: Option<Schedule>,
    /// What to do after the entrance.
    moves: Vec<Move>,
}

/// What a move has to tell, if it is the one that opens a session.
#[derive(Default)]
struct Introduction {
    /// A sentence to put before what the move itself says.
    preface: Option<String>,
    is_at_moment: bool,
}

impl Debugging {
    pub fn pause(&mut self) {
        self.playing = None;
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    pub fn next_step_at(&self) -> Option<f64> {
        self.playing.map(|play| play.due)
    }

    pub fn forget(&mut self) {
        self.session = None;
        self.playing = None;
    }
}

/// Opening and ending.
impl Controller {
    pub fn session(&self) -> Option<&Session> {
        self.debugging.session.as_ref()
    }

    /// From the start of the recording. On the GPU, only the kernels kept for the simulator can be stepped.
    pub fn debug(&mut self) {
        self.open_session(Opening {
            recording: None,
            entrance: Entrance::Start,
            device: None,
            schedule: None,
            moves: vec![Move::Open],
        });
    }

    pub fn debug_at(&mut self, Bookmark { recording, skipped, device, schedule, moment }: Bookmark) {
        self.open_session(Opening {
            recording: Some(recording),
            entrance: Entrance::Again { skipped },
            device: Some(device),
            schedule,
            moves: vec![Move::Moment(moment)],
        });
    }

    pub fn debug_frame(&mut self, frame: u32) {
        let device = self.session().map(|session| session.device);
        self.open_session(Opening {
            recording: None,
            entrance: Entrance::Frame(frame),
            device,
            schedule: None,
            moves: Vec::new(),
        });
    }

    /// At the first statement of one of a launch's dispatches.
    pub fn debug_dispatch(&mut self, index: u32) {
        self.open_session(Opening {
            recording: None,
            entrance: Entrance::Dispatch(index),
            schedule: None,
            device: Some(Device::Simulator),
            moves: Vec::new(),
        });
    }

    /// "Who wrote this?", for a byte of an output of the run on the screen, or of another recording.
    pub fn find_writer(&mut self, output: String, offset: u32, recording: Option<Recording>) {
        let entrance = Entrance::Writer { output, offset, is_picked: recording.is_none() };
        self.open_session(Opening {
            recording,
            entrance,
            device: Some(Device::Simulator),
            schedule: None,
            moves: Vec::new(),
        });
    }

    fn open_session(&mut self, opening: Opening) {
        self.hold();
        self.enqueue(None, |controller| controller.start_session(opening));
    }

    fn start_session(&mut self, Opening { recording, entrance, device, schedule, moves }: Opening) {
        let question = StartDebugging {
            recording: recording.unwrap_or_else(|| self.recording()),
            entrance,
            schedule,
            device: device.unwrap_or(self.device()),
            skips_on: self.device(),
            simulated_kernels: self.inputs.simulated_kernels.clone(),
            most_milliseconds: Some(FIRST_RECORDING_MS),
            most_steps: None,
        };
        let asked = self.now;
        self.start_job(JobKind::Search, "Recording", question, move |controller, reply| match reply {
            Ok(started) => controller.enter(started, Claim::Run(asked.run), schedule, moves),
            Err(failure) => {
                controller.debugging.forget();
                controller.refuse(&failure, asked.start);
            }
        });
    }

    fn enter(&mut self, started: Started, claim: Claim, schedule: Option<Schedule>, moves: Vec<Move>) {
        let Started { recording, skipped, starts_at, dropped, has_frames, device, arrival, .. } = started;
        self.forget_refusal();

        // A cell is known by its array's number, which holds for as long as the program and its launch do.
        let (cell, watchpoints) = match self.debugging.session.take() {
            Some(before) if before.recording.project() == recording.project() => {
                (before.cell, before.watchpoints)
            }
            _ => (None, Vec::new()),
        };
        self.debugging.sessions += 1;
        self.debugging.session = Some(Session {
            number: self.debugging.sessions,
            claim,
            recording: Arc::new(recording),
            skipped,
            starts_at,
            has_frames,
            device,
            schedule,
            here: None,
            before: None,
            stop_message: None,
            call: 0,
            cell,
            watchpoints,
        });

        let mut introduction =
            Introduction { preface: None, is_at_moment: matches!(moves[..], [Move::Moment(_)]) };
        if !dropped.is_empty() {
            introduction.preface = Some(format!("The program no longer takes {}.", words::list(&dropped)));
        } else if let Some(schedule) = schedule {
            introduction.preface = Some(format!("This is what happens {}.", schedule.in_words()));
        }
        match arrival {
            Some(arrival) => self.inspect_entrance(arrival, introduction),
            None => self.start_moves(moves, introduction),
        }
    }

    /// The entrance has itself led to a place, so all that is left is to look at it.
    fn inspect_entrance(&mut self, arrival: Arrival, introduction: Introduction) {
        let question = Inspect { frame: 0, watches: self.inputs.watches.clone() };
        self.start_job(JobKind::Step, "Recording", question, move |controller, reply| match reply {
            Ok(here) => controller.arrive(arrival, here, introduction),
            Err(failure) => controller.say_failure(&failure),
        });
    }

    fn start_moves(&mut self, moves: Vec<Move>, introduction: Introduction) {
        let mut moves = moves.into_iter();
        let first =
            moves.next().or_broken_with("an entrance that leads to no place has a move", || Move::Open);
        self.start_move(first, introduction);
        for then in moves {
            self.enqueue(None, |controller| controller.start_move(then, Introduction::default()));
        }
    }

    pub fn end_session(&mut self) {
        if let Some(job) = &mut self.worker.job
            && job.kind.is_debugging()
        {
            job.drop_reply();
            self.cancel_job_or_replace_worker();
        }
        if self.debugging.session.is_some() {
            self.debugging.forget();
            self.say(Tone::Plain, "Ready");
            self.enqueue(None, |controller| {
                controller.start_job(JobKind::Internal, "", StopDebugging, |_, _| {})
            });
        }
    }
}

/// Moving.
impl Controller {
    /// Outside a session it opens one. So does it after an edit, since the lines and the breakpoints that the user
    /// sees are then those of another program: at the same step, where the move starts.
    pub fn go(&mut self, to: Move) {
        self.debugging.pause();
        match self.session() {
            Some(session) if session.is_edited(self.now) => self.open_session(session.reopening(to)),
            Some(_) => {
                // Of the positions that a scrubber passes, only the last is visited.
                let topic = matches!(to, Move::Seek(_)).then_some("seek");
                self.enqueue(topic, |controller| controller.start_move(to, Introduction::default()));
            }
            None if matches!(to, Move::Line(Direction::Forward, _) | Move::Nan(_)) => {
                self.open_session(Opening {
                    recording: None,
                    entrance: Entrance::Start,
                    device: Some(Device::Simulator),
                    schedule: None,
                    moves: vec![to],
                });
            }
            None => self.debug(),
        }
    }

    pub fn playing(&self) -> Option<Direction> {
        self.debugging.playing.map(|play| play.direction)
    }

    /// Plays through the session at a speed, or with `None` pauses.
    pub fn play_steps(&mut self, direction: Option<Direction>, steps_per_second: u64) {
        let is_edited = self.session().is_some_and(|session| session.is_edited(self.now));
        if is_edited && let Some(direction) = direction {
            self.go(Move::Play(direction, 0));
        }
        self.debugging.playing =
            direction.map(|direction| Play { direction, steps_per_second, due: self.time });
    }

    pub(crate) fn start_played_step(&mut self) -> bool {
        let Some(play) = &mut self.debugging.playing else { return false };
        if play.due > self.time {
            return false;
        }
        let steps = play.steps_per_second.div_ceil(MOVES_PER_SECOND);
        play.due = self.time + 1e3 * steps as f64 / play.steps_per_second as f64;
        let to = Move::Play(play.direction, steps);
        self.start_move(to, Introduction::default());
        true
    }

    fn start_move(&mut self, to: Move, introduction: Introduction) {
        let Some(session) = self.session() else { return self.debugging.pause() };
        let is_quick =
            matches!(to, Move::Step(..) | Move::Seek(_) | Move::Play(..)) && to != Move::Seek(u64::MAX);
        let stops =
            Stops { breakpoints: self.inputs.breakpoints.clone(), watchpoints: session.watchpoints.clone() };
        let question = Go { to, stops, watches: self.inputs.watches.clone() };
        let kind = if is_quick { JobKind::Step } else { JobKind::Search };
        self.start_job(kind, "Searching", question, move |controller, reply| match reply {
            Ok((arrival, here)) => controller.arrive(arrival, here, introduction),
            Err(failure) => {
                controller.debugging.pause();
                controller.say_failure(&failure);
            }
        });
    }

    fn arrive(&mut self, arrival: Arrival, here: Inspection, introduction: Introduction) {
        if arrival.halts() {
            self.debugging.pause();
        }
        let line =
            here.calls.first().map(|call| format!(" on line {}", call.line.number)).unwrap_or_default();
        let tone = if here.point.fault.is_some() { Tone::Error } else { Tone::Plain };
        self.say(tone, format!("Debugging {}{line}, at step {}", here.who, grouped(here.point.position)));

        let Some(session) = &mut self.debugging.session else { return };
        let position = here.point.position;
        let last_stop = session.here.replace(Arc::new(here));
        let is_first = last_stop.is_none();
        // A move that only changes the thread keeps the marks on what the last step changed.
        if last_stop.as_ref().is_none_or(|last| last.point.position != position) {
            session.before = last_stop;
        }
        let sentences = introduction.preface.into_iter().chain(arrival.message.as_deref().map(capitalized));
        session.stop_message = sentences.reduce(|first, second| format!("{first} {second}"));
        session.call = 0;
        session.cell = arrival.cell.or(session.cell);

        if is_first {
            self.cue(Cue::SessionOpened { is_at_moment: introduction.is_at_moment });
        }
    }

    /// Looks again, from one of the followed thread's calls and with the watches as they are now.
    pub fn look(&mut self, call: usize) {
        self.enqueue(Some("look"), move |controller| {
            if controller.session().is_none() {
                return;
            }
            let question = Inspect { frame: call, watches: controller.inputs.watches.clone() };
            controller.start_job(JobKind::Step, "Looking", question, move |controller, reply| {
                if let (Ok(here), Some(session)) = (reply, &mut controller.debugging.session) {
                    session.here = Some(Arc::new(here));
                    session.call = call;
                }
            });
        });
    }

    pub fn select_cell(&mut self, cell: Option<Cell>) {
        if let Some(session) = &mut self.debugging.session {
            session.cell = cell;
        }
    }

    pub fn change_watchpoints(&mut self, change: impl FnOnce(&mut Vec<Watchpoint>)) {
        if let Some(session) = &mut self.debugging.session {
            change(&mut session.watchpoints);
        }
    }
}
