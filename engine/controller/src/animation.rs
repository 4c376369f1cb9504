//! The frames of a script that has `Update`, or of a WGSL program: play, pause, single frames, the rate, the mouse
//! and the keys.

use warpscope_base::action::{Action, Frame, Keys, Mouse};
use warpscope_protocol::panel::{Act, Acted, Animation};

use crate::worker::JobKind;
use crate::{Controller, Tone};

/// A slow frame counts as no longer than this, so that a simulation does not leap.
const LONGEST_FRAME_MS: f64 = 100.0;
/// A browser may announce one refresh twice.
const SHORTEST_FRAME_MS: f64 = 1.0;
/// A screen's refreshes are not quite regular, and one that comes so much early still counts.
const EARLY_MS: f64 = 4.0;

#[derive(Default)]
pub(crate) struct Playback {
    wants_to_play: bool,
    /// The user pressed Play, so even a program that does not play at once does.
    was_asked: bool,
    single_frames: u32,
    /// The time of a refresh of the screen that has had no frame yet.
    refresh: Option<f64>,
    /// That of the refresh that had the last frame, unless there has been a pause since.
    last_refresh: Option<f64>,
    /// A frame has run since the last change or press.
    pub has_frame_since_action: bool,
    /// For the next frame.
    mouse: Mouse,
    /// A button that was pressed and let go between two frames still counts for one.
    was_left_pressed: bool,
    was_right_pressed: bool,
    held_keys: Keys,
    /// Since the last frame. Like a button, each counts for one even if it has been let go.
    pressed_keys: Keys,
    next_number: u32,
    /// Taken at the last screen, while it plays.
    reading: Option<Reading>,
    rate: Option<f64>,
}

/// How many frames had run at a time. Two of them give a rate.
#[derive(Clone, Copy)]
struct Reading {
    frames: u32,
    time: f64,
}

impl Playback {
    pub fn restart(&mut self, plays: bool) {
        // What the user has set playing goes on through a change of its launch, or an edit and Run.
        let was_asked = self.was_asked && self.wants_to_play;
        *self = Self { wants_to_play: plays, was_asked, ..Self::default() };
    }

    /// The first screen of a run has said how its program plays.
    pub fn meet(&mut self, animation: Option<Animation>) {
        self.wants_to_play &= self.was_asked || animation.is_some_and(|animation| animation.plays_at_once);
    }

    /// A screen shows so many.
    pub fn note_frames(&mut self, frames: u32, time: f64) {
        self.next_number = frames;
        self.rate = match self.reading {
            Some(last) if last.frames < frames && last.time < time => {
                Some(f64::from(frames - last.frames) * 1e3 / (time - last.time))
            }
            _ => None,
        };
        self.reading = self.wants_to_play.then_some(Reading { frames, time });
    }

    fn pause(&mut self) {
        self.wants_to_play = false;
        self.single_frames = 0;
        self.refresh = None;
        self.last_refresh = None;
        self.reading = None;
    }

    fn next_frame(&mut self, refresh: f64, animation: Animation) -> Frame {
        let mut frame = Frame::default();
        if let Some(last) = self.last_refresh {
            let seconds = (refresh - last).min(LONGEST_FRAME_MS) / 1e3;
            frame.ticks = (seconds * f64::from(Frame::TICKS_PER_SECOND)).round() as u16;
        }
        if animation.reads_mouse {
            frame.mouse = Mouse {
                down: self.mouse.down || self.was_left_pressed,
                right_down: self.mouse.right_down || self.was_right_pressed,
                ..self.mouse
            };
        }
        if animation.reads_keys {
            frame.keys = self.held_keys.with(self.pressed_keys);
        }

        self.pressed_keys = Keys::default();
        self.last_refresh = self.wants_to_play.then_some(refresh);
        self.forget_mouse_events();
        self.single_frames = self.single_frames.saturating_sub(1);
        frame
    }

    /// Keeps where the mouse is and which buttons are down, and drops what it has done since the last frame.
    fn forget_mouse_events(&mut self) {
        self.was_left_pressed = false;
        self.was_right_pressed = false;
        self.mouse.delta = [0.0; 2];
        self.mouse.wheel = 0.0;
    }
}

impl Controller {
    /// That of a run that can go on.
    fn animation(&self) -> Option<Animation> {
        if self.live.can_go_on() { self.screen()?.animation } else { None }
    }

    pub fn is_playing(&self) -> bool {
        self.playback.wants_to_play && self.animation().is_some()
    }

    /// Frames a second, of late. After a pause it lasts until the screen shows the last frame.
    pub fn rate(&self) -> Option<f64> {
        if self.is_playing() || self.has_frame_running() || self.has_unseen_frames() {
            self.playback.rate
        } else {
            None
        }
    }

    fn has_unseen_frames(&self) -> bool {
        self.screen().is_some_and(|screen| screen.report.frames < self.playback.next_number)
    }

    fn has_frame_running(&self) -> bool {
        self.worker.job.as_ref().is_some_and(|job| job.kind == JobKind::Frame)
    }

    /// Goes on, or where the run cannot, starts another.
    pub fn play(&mut self) {
        if self.animation().is_none() {
            self.run();
        }
        self.playback.wants_to_play = true;
        self.playback.was_asked = true;
    }

    pub fn pause(&mut self) {
        if self.is_playing() {
            self.workload.outdate(self.time);
        }
        self.playback.pause();
    }

    pub fn play_one_frame(&mut self) {
        let asked = self.playback.single_frames + 1;
        self.pause();
        self.playback.single_frames = asked;
    }

    pub fn move_mouse(&mut self, change: impl FnOnce(&mut Mouse)) {
        change(&mut self.playback.mouse);
        if self.is_playing() {
            self.playback.was_left_pressed |= self.playback.mouse.down;
            self.playback.was_right_pressed |= self.playback.mouse.right_down;
        } else {
            self.playback.forget_mouse_events();
        }
    }

    pub fn press_keys(&mut self, keys: Keys) {
        self.playback.held_keys = self.playback.held_keys.with(keys);
        self.playback.pressed_keys = self.playback.pressed_keys.with(keys);
    }

    pub fn release_keys(&mut self, keys: Keys) {
        self.playback.held_keys = self.playback.held_keys.without(keys);
    }

    pub fn release_all_keys(&mut self) {
        self.playback.held_keys = Keys::default();
    }

    fn wants_frame(&self) -> bool {
        (self.playback.wants_to_play || self.playback.single_frames > 0) && self.animation().is_some()
    }

    /// Its host should call [`Controller::screen_refreshes`] before the screen's next refresh.
    pub fn waits_for_refresh(&self) -> bool {
        self.wants_frame() && self.playback.refresh.is_none() && !self.has_frame_running()
    }

    /// `time` is that of the refresh itself, which is far more regular than that of the call.
    pub fn screen_refreshes(&mut self, time: f64) {
        let shortest_gap =
            self.inputs.frames_per_second.map_or(SHORTEST_FRAME_MS, |rate| 1e3 / f64::from(rate) - EARLY_MS);
        if self.wants_frame() && self.playback.last_refresh.is_none_or(|last| time - last >= shortest_gap) {
            self.playback.refresh = Some(time);
        }
    }

    /// A slider that is dragged always has a value waiting, and must not hold up the animation that shows it.
    pub(crate) fn start_frame_between_changes(&mut self) -> bool {
        self.live.has_actions_waiting() && !self.playback.has_frame_since_action && self.start_frame()
    }

    pub(crate) fn start_frame(&mut self) -> bool {
        let (Some(animation), Some(refresh)) = (self.animation(), self.playback.refresh) else {
            return false;
        };
        if !self.playback.wants_to_play {
            self.playback.rate = None;
            self.workload.outdate(self.time);
        }
        self.playback.refresh = None;
        self.playback.has_frame_since_action = true;

        let action = Action::Frame(self.playback.next_frame(refresh, animation));
        let number = self.playback.next_number;
        let label = format!("Running frame {number}");
        self.start_job(JobKind::Frame, label, Act(action.clone()), move |controller, reply| {
            match reply {
                Ok(Acted { is_taken: true, .. }) => controller.playback.next_number += 1,
                Ok(_) => controller.say(Tone::Plain, format!("Stopped before frame {number}")),
                Err(_) => {}
            }
            controller.finish_action(action, reply);
        });
        true
    }
}
