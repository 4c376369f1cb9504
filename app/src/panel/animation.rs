//! The frame loop of a script that has `Update`: play, pause, single frames, the rate and the mouse.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use futures_channel::oneshot;
use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_protocol::panel::{Act, Action, Capture, Frame, Mouse};
use warpscope_protocol::run::Ending;

use super::actions;
use super::model::model;
use crate::engine::Worker;
use crate::running;
use crate::state::{DebugTarget, MemoryCell, app};
use crate::widgets::{self, icon, icon_button, icons};

/// Boxes, tables and plots follow an animation this often. Pictures follow every frame.
const REPORT_MS: f64 = 250.0;
/// A slow frame counts as no longer than this, so that a simulation does not leap.
const LONGEST_FRAME_SECONDS: f32 = 0.1;
const NEXT_FRAME: &str = "M3.5 3v10L10 8zM12.5 3v10";

struct Transport {
    is_playing: RwSignal<bool>,
    /// Frames a second at most; 0 for as many as the screen shows.
    limit: RwSignal<u32>,
    /// Frames done, and their recent rate.
    reading: RwSignal<(u32, Option<f64>)>,
}

static TRANSPORT: LazyLock<Transport> = LazyLock::new(|| Transport {
    is_playing: RwSignal::new(false),
    limit: RwSignal::new(0),
    reading: RwSignal::default(),
});

#[derive(Default)]
struct Clock {
    next: Frame,
    /// A button that was pressed and let go between two frames still counts for one.
    was_pressed: [bool; 2],
    single_frames: u32,
    last_frame_ms: Option<f64>,
    /// The time and the frame of the last report.
    reported: (f64, u32),
}

thread_local!(static CLOCK: RefCell<Clock> = RefCell::default());

fn now() -> f64 {
    window().performance().map_or(0.0, |it| it.now())
}

pub fn install() {
    let (model, transport) = (model(), &*TRANSPORT);
    running::on_stop(move || transport.is_playing.get(), pause);
    // Each run that finishes its start plays, as soon as its panel says that it can.
    let ready_run = Memo::new(move |_| {
        let is_finished = app().report.read().as_ref().is_some_and(|it| it.ending == Ending::Finished);
        (is_finished && !model.is_starting.get() && model.panel.read().has_update).then(|| app().runs.get())
    });
    Effect::new(move |played: Option<Option<u32>>| {
        let run = ready_run.get();
        transport.is_playing.set(run.is_some() && run != played.flatten());
        if transport.is_playing.get_untracked() {
            CLOCK.take();
            transport.reading.set((0, None));
            actions::serve();
        }
        run.or(played.flatten())
    });
    Effect::new(|| _ = crate::debug::is_open().then(pause));
}

fn pause() {
    TRANSPORT.is_playing.set(false);
    TRANSPORT.reading.set((CLOCK.with_borrow(|clock| clock.next.number), None));
    CLOCK.with_borrow_mut(|clock| (clock.last_frame_ms, clock.single_frames) = (None, 0));
}

fn can_go_on() -> bool {
    app().report.read_untracked().as_ref().is_some_and(|report| report.ending == Ending::Finished)
}

pub fn wants_frame() -> bool {
    let is_asked = TRANSPORT.is_playing.get_untracked() || CLOCK.with_borrow(|clock| clock.single_frames > 0);
    is_asked && can_go_on()
}

pub fn is_playing() -> bool {
    TRANSPORT.is_playing.get()
}

pub fn move_mouse(change: impl FnOnce(&mut Mouse)) {
    let is_playing = TRANSPORT.is_playing.get_untracked();
    CLOCK.with_borrow_mut(|Clock { next: Frame { mouse, .. }, was_pressed, .. }| {
        change(mouse);
        *was_pressed =
            [was_pressed[0] | mouse.down, was_pressed[1] | mouse.right_down].map(|it| it && is_playing);
        if !is_playing {
            (mouse.delta, mouse.wheel) = ([0.0; 2], 0.0);
        }
    });
}

impl Clock {
    fn tick(&mut self, is_playing: bool) -> Frame {
        let last = std::mem::replace(&mut self.last_frame_ms, is_playing.then(now));
        let elapsed = last.map_or(1.0 / 60.0, |last| ((now() - last) / 1e3) as f32);
        let mut frame = Frame { delta_time: elapsed.min(LONGEST_FRAME_SECONDS), ..self.next };
        let [left, right] = std::mem::take(&mut self.was_pressed);
        (frame.mouse.down, frame.mouse.right_down) =
            (frame.mouse.down || left, frame.mouse.right_down || right);
        (self.next.time, self.next.number) = (frame.time + frame.delta_time, frame.number + 1);
        (self.next.mouse.delta, self.next.mouse.wheel) = ([0.0; 2], 0.0);
        self.single_frames = self.single_frames.saturating_sub(1);
        frame
    }
}

/// Waits for the screen, and runs one frame if one is due.
pub async fn frame() {
    if !wants_frame() {
        return;
    }
    let (shown, screen) = oneshot::channel();
    request_animation_frame(move || _ = shown.send(()));
    _ = screen.await;
    let (is_playing, limit) = (TRANSPORT.is_playing.get_untracked(), TRANSPORT.limit.get_untracked());
    let last = CLOCK.with_borrow(|clock| clock.last_frame_ms);
    let is_early = limit > 0 && last.is_some_and(|last| now() - last < 1e3 / f64::from(limit) - 4.0);
    if wants_frame() && !is_early && !model().is_starting.get_untracked() {
        run(CLOCK.with_borrow_mut(|clock| clock.tick(is_playing))).await;
    }
}

async fn run(frame: Frame) {
    let (run, (reported_at, reported_frame)) =
        (app().runs.get_untracked(), CLOCK.with_borrow(|clock| clock.reported));
    let wants_report = !TRANSPORT.is_playing.get_untracked() || now() - reported_at >= REPORT_MS;
    let reply = Worker::Run.ask(Act { actions: vec![Action::Frame(frame)], wants_report }).await;
    match reply {
        _ if run != app().runs.get_untracked() => {}
        Ok(None) => model().changes.update(|count| *count += 1),
        // Stop pauses an animation; the rest of the frame runs when it plays again.
        Ok(Some(report)) if report.ending == Ending::Stopped => pause(),
        Ok(Some(report)) if report.ending == Ending::Finished => {
            let (done, seconds) = (frame.number + 1, (now() - reported_at) / 1e3);
            let rate = (reported_at > 0.0).then(|| f64::from(done - reported_frame) / seconds);
            TRANSPORT.reading.set((done, rate));
            CLOCK.with_borrow_mut(|clock| clock.reported = (now(), done));
            app().report.set(Some(Arc::new(report)));
        }
        Ok(Some(report)) => running::show_outcome(Ok(report)),
        Err(failure) => {
            pause();
            app().say_failure(&failure);
        }
    }
}

/// Brings the boxes up to the picture.
async fn catch_up() {
    let run = app().runs.get_untracked();
    if let Ok(Some(report)) = Worker::Run.ask(Act { actions: Vec::new(), wants_report: true }).await
        && run == app().runs.get_untracked()
    {
        app().report.set(Some(Arc::new(report)));
    }
}

/// Opens the debugger at the last store to a cell. An animation first goes one frame on, and the debugger runs
/// that same frame from the state before it.
pub fn debug(cell: MemoryCell) {
    pause();
    spawn_local(async move {
        if model().panel.read_untracked().has_update && can_go_on() {
            let mut frame = CLOCK.with_borrow_mut(|clock| clock.tick(false));
            frame.mouse = Mouse { position: frame.mouse.position, ..Mouse::default() };
            _ = Worker::Run.ask(Capture(frame)).await;
            run(frame).await;
        }
        app().debug(DebugTarget::LastWrite(cell));
    });
}

pub fn transport() -> AnyView {
    let Transport { is_playing, limit, reading } = *TRANSPORT;
    let toggle = move |_| {
        if is_playing.get_untracked() {
            pause();
            spawn_local(catch_up());
        } else if can_go_on() {
            is_playing.set(true);
            CLOCK.with_borrow_mut(|clock| clock.reported.0 = 0.0);
            actions::serve();
        } else {
            running::run();
        }
    };
    let single = move || {
        is_playing.set(false);
        CLOCK.with_borrow_mut(|clock| {
            (clock.last_frame_ms, clock.single_frames) = (None, clock.single_frames + 1)
        });
        actions::serve();
    };
    let name = move || if is_playing.get() { "Pause" } else { "Play" };
    let text = move || match reading.get() {
        (frames, Some(rate)) if is_playing.get() => {
            format!("Frame {} · {rate:.*} fps", widgets::grouped(frames.into()), usize::from(rate < 10.0))
        }
        (frames, _) => format!("Frame {}", widgets::grouped(frames.into())),
    };
    let choice = move |rate: u32| {
        let text = if rate == 0 { "Full speed".into() } else { format!("{rate} fps") };
        view! { <option value=rate selected=limit.get_untracked() == rate>{text}</option> }
    };
    view! {
        <button class="quiet icon-only" aria-label=name title=name on:click=toggle>
            {move || icon(if is_playing.get() { icons::PAUSE } else { icons::PLAY })}
        </button>
        {icon_button(NEXT_FRAME, "Next frame", single)}
        <select aria-label="Frame rate" on:change=move |event| limit.set(event_target_value(&event).parse().unwrap_or(0))>
            {[0, 30, 10, 2].map(choice)}
        </select>
        <span class="frames dim">{text}</span>
    }
    .into_any()
}
