//! The run on the screen: starting it, carrying the user's actions to it, and looking at it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde_json::Value as Json;
use warpscope_base::action::Action;
use warpscope_base::finding::Finding;
use warpscope_base::source::Project;
use warpscope_base::words::{count, duration};
use warpscope_launch::recording::{Identity, Journal};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Act, Acted, Animation, Inspect, Screen, State};
use warpscope_protocol::run::{Device, Ending, Run, RunReport};

use crate::worker::JobKind;
use crate::{Claim, Controller, Cue, Order, Stamped, Status, Tone};

/// A start that takes longer is not repeated unasked, and a recording that came with a link is not run further.
const QUICK_SECONDS: f64 = 3.0;
/// Boxes, tables and plots follow an animation this often. Pictures follow every frame.
const SCREEN_UPDATE_MS: f64 = 250.0;

/// One moment of the live run.
#[derive(Debug, PartialEq)]
pub struct Shown {
    pub report: Arc<RunReport>,
    pub state: State,
    pub animation: Option<Animation>,
    /// What ran, whose text the report's places point into.
    pub project: Arc<Project>,
    pub identity: Identity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Afresh,
    /// With the journal's actions.
    Replay,
    ReplayIfQuick,
}

#[derive(Default)]
pub(crate) struct Live {
    wanted: Option<Start>,
    /// Counts the runs begun.
    number: u32,
    /// The screen is still that of the run before.
    is_starting: bool,
    /// The worker has a run that has taken all of the journal, and can take more.
    can_go_on: bool,
    was_slow_to_start: bool,
    /// Changes and presses that have not been sent.
    waiting: VecDeque<Action>,
    /// Values that the user has given, and the screen does not show yet.
    unsettled: BTreeMap<String, Json>,
    screen: Option<Arc<Shown>>,
    is_screen_behind: bool,
    screen_updated_at: f64,
    /// The time of the work whose outcome the status line will give with the next screen.
    to_announce: Option<f64>,
    screens: u32,
    /// Counts all that may have changed a picture.
    changes: u32,
    refusal: Option<Arc<Stamped<Vec<Finding>>>>,
}

impl Live {
    pub fn has_work(&self) -> bool {
        self.wanted.is_some() || !self.waiting.is_empty()
    }

    pub fn has_actions_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn can_go_on(&self) -> bool {
        self.can_go_on && !self.is_starting && self.wanted.is_none()
    }
}

/// What views read.
impl Controller {
    pub fn screen(&self) -> Option<&Arc<Shown>> {
        self.live.screen.as_ref()
    }

    pub fn runs(&self) -> u32 {
        self.live.number
    }

    pub fn screens(&self) -> u32 {
        self.live.screens
    }

    pub fn changes(&self) -> u32 {
        self.live.changes
    }

    pub fn is_starting(&self) -> bool {
        self.live.is_starting || self.live.wanted.is_some()
    }

    /// The screen is of the project as it is now, and its run can go on.
    pub fn is_current(&self) -> bool {
        self.live.can_go_on() && self.is_as_run()
    }

    pub fn unsettled(&self) -> &BTreeMap<String, Json> {
        &self.live.unsettled
    }

    /// Why the last run, check or session could not start.
    pub fn refusal(&self) -> Option<&Arc<Stamped<Vec<Finding>>>> {
        self.live.refusal.as_ref()
    }
}

/// What the user intends.
impl Controller {
    /// From the start, at once, whatever is in progress.
    pub fn run(&mut self) {
        self.start_at_once(Start::Afresh);
    }

    /// Runs the recording again, with all its actions.
    pub fn replay(&mut self) {
        self.start_at_once(Start::Replay);
    }

    pub(crate) fn replay_unasked(&mut self) {
        self.start_at_once(Start::ReplayIfQuick);
    }

    fn start_at_once(&mut self, start: Start) {
        self.abandon_all();
        self.live.waiting.clear();
        self.want(start);
    }

    fn want(&mut self, start: Start) {
        self.give_way();
        self.live.wanted = Some(start);
        self.playback.restart(start == Start::Afresh);
        self.say(Tone::Plain, "Running…");
    }

    /// The launch has been changed in a way that only a new run can show. It follows the one in progress.
    pub fn restart(&mut self) {
        if self.live.was_slow_to_start && !self.is_starting() {
            return self.say(Tone::Plain, "The change takes effect with the next run");
        }
        // The new launch has their values.
        self.live.waiting.retain(|action| matches!(action, Action::Call(_) | Action::SetWord { .. }));
        self.want(Start::Afresh);
    }

    /// The user has moved a control, which has made the project `changed`. The same change reaches the run as an
    /// action, or where it `restarts` or the run cannot go on, through a new run.
    pub fn change(&mut self, action: Action, changed: Arc<Project>, restarts: bool) {
        let goes_on = !restarts && self.will_take_actions();
        if let Action::Set { path, value } = &action {
            self.live.unsettled.insert(path.clone(), value.clone());
        }
        self.inputs.project = changed.clone();
        if goes_on {
            self.journal.reached = changed;
            self.wait_with(action);
        } else {
            self.restart();
        }
        self.update_now();
    }

    /// An action that no launch keeps, such as a press. Where the run cannot take it, a new run does.
    pub fn act(&mut self, action: Action) {
        if !self.will_take_actions() && self.live.wanted.is_none() {
            self.want(Start::Afresh);
        }
        self.wait_with(action);
    }

    fn will_take_actions(&self) -> bool {
        (self.live.can_go_on || self.live.is_starting) && self.live.wanted.is_none() && self.is_as_run()
    }

    fn wait_with(&mut self, action: Action) {
        self.give_way();
        self.live.waiting.pop_back_if(|last| last.is_superseded_by(&action));
        self.live.waiting.push_back(action);
    }

    /// For Stop. A change that is waiting stays, since its control shows it.
    pub(crate) fn stop_run(&mut self) {
        if self.live.wanted.take().is_some() {
            self.say(Tone::Plain, "Stopped");
        }
        self.live.waiting.retain(|action| action.field().is_some());
    }

    /// For another project.
    pub(crate) fn forget_run(&mut self) {
        // The counters go on, so that views can tell the next run from the last.
        let Live { number, screens, changes, .. } = self.live;
        self.live = Live { number, screens, changes, ..Live::default() };
        self.pause();
    }

    /// The worker no longer has a run to show.
    pub(crate) fn lose_run(&mut self) {
        let live = &mut self.live;
        live.screen = None;
        live.to_announce = None;
        live.is_starting = false;
        live.can_go_on = false;
        live.is_screen_behind = false;
    }

    pub(crate) fn refuse(&mut self, failure: &Failure, start: Identity) {
        self.say_failure(failure);
        if let Failure::Refused(findings) = failure {
            self.live.refusal =
                Some(Arc::new(Stamped { value: findings.clone(), claim: Claim::Start(start) }));
        }
    }

    pub(crate) fn forget_refusal(&mut self) {
        self.live.refusal = None;
    }
}

/// What the agenda starts. Each says whether it had anything to do.
impl Controller {
    pub(crate) fn start_run(&mut self) -> bool {
        let Some(start) = self.live.wanted.take() else { return false };
        let recording = if start == Start::Afresh { self.start() } else { self.recording() };
        self.journal = Journal { recording: recording.clone(), reached: self.inputs.project.clone() };
        self.begin_run();
        self.say(Tone::Plain, "Running…");

        let device = self.device();
        let max_steps = self.inputs.max_steps;
        let asked = self.now.start;
        let question =
            Run { recording, device, max_steps, simulated_kernels: self.inputs.simulated_kernels.clone() };
        self.start_job(JobKind::Start, "Running", question, move |controller, reply| match reply {
            Ok(report) => controller.finish_start(start, &report),
            Err(failure) => {
                controller.lose_run();
                controller.refuse(&failure, asked);
                controller.doubts_gpu = device == Device::Gpu;
            }
        });
        if start == Start::ReplayIfQuick
            && let Some(job) = &mut self.worker.job
        {
            job.cancel_at = Some(self.time + QUICK_SECONDS * 1e3);
        }
        true
    }

    /// The job that is about to start makes another run the live one.
    pub(crate) fn begin_run(&mut self) {
        let live = &mut self.live;
        live.number += 1;
        live.is_starting = true;
        live.can_go_on = false;
        live.is_screen_behind = false;
        live.to_announce = None;
        live.refusal = None;
        self.workload.outdate(self.time);
        self.update_now();
    }

    /// That job has left a run to show.
    pub(crate) fn show_run(&mut self, can_go_on: bool) {
        self.live.can_go_on = can_go_on;
        self.live.is_screen_behind = true;
    }

    fn finish_start(&mut self, start: Start, report: &RunReport) {
        let has_all = report.actions as usize == self.journal.recording.actions().len();
        let is_cut_short =
            report.ending == Ending::Stopped || (report.ending == Ending::Finished && !has_all);
        self.live.was_slow_to_start = is_cut_short || report.stats.seconds > QUICK_SECONDS;
        if start != Start::Afresh {
            self.cue(Cue::Replayed { is_whole: !is_cut_short });
            // A part of a recording is another run than the one that the page would answer about.
            if is_cut_short {
                self.lose_run();
                return self.say(Tone::Plain, "Ready");
            }
        }
        self.show_run(report.ending == Ending::Finished);
        self.live.to_announce = Some(report.stats.seconds);
    }

    pub(crate) fn start_action(&mut self) -> bool {
        let Some(action) = self.live.waiting.pop_front() else { return false };
        self.workload.outdate(self.time);
        if !self.live.can_go_on {
            // The run has ended before it, and its control shows it, so it belongs to the recording all the same.
            self.journal.recording.push(action);
            self.live.unsettled.clear();
            self.update_now();
            return true;
        }
        self.playback.has_frame_since_action = false;
        self.start_job(JobKind::Action, "Running", Act(action.clone()), |controller, reply| {
            controller.finish_action(action, reply);
        });
        true
    }

    pub(crate) fn finish_action(&mut self, action: Action, reply: Result<Acted, Failure>) {
        self.live.is_screen_behind = true;
        self.live.changes += 1;
        let Acted { ending, is_taken, seconds } = match reply {
            Ok(acted) => acted,
            Err(failure) => {
                // The launch has its value, which the run lacks.
                if action.field().is_some() {
                    self.journal.recording.push(action);
                    self.live.can_go_on = false;
                }
                self.pause();
                return self.say_failure(&failure);
            }
        };
        // The rest of a frame that could not be taken back runs when the animation goes on.
        self.live.can_go_on = ending == Ending::Finished || (ending == Ending::Stopped && action.is_frame());
        if ending != Ending::Finished || matches!(action, Action::Call(_)) {
            self.live.to_announce = Some(seconds);
        }
        if is_taken {
            self.journal.recording.push(action);
        }
    }

    pub(crate) fn start_screen_update(&mut self) -> bool {
        let live = &self.live;
        let can_wait = self.is_playing()
            && live.to_announce.is_none()
            && self.time - live.screen_updated_at < SCREEN_UPDATE_MS;
        if !live.is_screen_behind || can_wait {
            return false;
        }
        self.start_job(JobKind::Internal, "", Inspect, |controller, reply| match reply {
            Ok(screen) => controller.show(screen),
            // The screen is still behind, so it is asked for again.
            Err(Failure::Cancelled) => {}
            Err(failure) => {
                controller.lose_run();
                controller.say_failure(&failure);
            }
        });
        true
    }

    fn show(&mut self, Screen { report, state, animation }: Screen) {
        self.update_now();
        if self.live.is_starting {
            self.playback.meet(animation);
        }
        self.playback.note_frames(report.frames, self.time);
        if let Some(seconds) = self.live.to_announce.take() {
            self.orders.push(Order::Say(outcome(&report, seconds)));
            self.cue(Cue::Ran);
        }

        let recording = &self.journal.recording;
        let project = recording.project().clone();
        let identity = recording.identity();
        let live = &mut self.live;
        live.screen = Some(Arc::new(Shown { report: Arc::new(report), state, animation, project, identity }));
        live.is_starting = false;
        live.is_screen_behind = false;
        live.screen_updated_at = self.time;
        live.screens += 1;
        live.changes += 1;

        // A control keeps the value that the user gave until the run has taken it.
        if live.wanted.is_none() {
            let waiting = &live.waiting;
            live.unsettled.retain(|path, _| waiting.iter().any(|action| action.field() == Some(path)));
        }
    }
}

/// How a run, or one action in it, came out.
fn outcome(report: &RunReport, seconds: f64) -> Status {
    let device = if report.device == Device::Gpu { "the GPU" } else { "the simulator" };
    let time = duration(seconds);
    let errors = report.findings.iter().filter(|finding| finding.is_error()).count() as u64;
    match (report.ending, report.findings.last()) {
        (Ending::Finished, _) if errors > 0 => Status::new(
            Tone::Warning,
            format!("Finished on {device} in {time}, with {}", count(errors, "error")),
        ),
        (Ending::Finished, _) => Status::new(Tone::Good, format!("Finished on {device} in {time}")),
        (Ending::Fault, Some(fault)) => Status::of_finding(fault),
        _ => Status::new(Tone::Plain, format!("Stopped after {time} on {device}")),
    }
}
