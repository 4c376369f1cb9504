//! Starting, moving and ending a session, and the state that the debugger's views share.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::machine::HOST;
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::debug::{
    Arrival, Cell, Direction, Go, Inspect, Inspection, Move, Sequel, StartDebugging, Started, StopDebugging,
    Stops, Unit,
};
use warpscope_protocol::run::Device;

use super::capitalized;
use crate::engine::{self, Worker};
use crate::state::{DebugTarget, Tone, app};
use crate::{editor, running, shell, widgets};

/// How long Debug records before it shows anything. The rest is recorded when a move gets there.
const FIRST_RECORDING_MS: f64 = 1500.0;
/// Play moves at most so often; faster speeds take several steps at once.
const FRAMES_PER_SECOND: u64 = 30;

pub struct State {
    /// `None` outside a session.
    pub here: RwSignal<Option<Arc<Inspection>>>,
    /// The stop before this one, for marking what changed.
    pub before: RwSignal<Option<Arc<Inspection>>>,
    pub is_open: Memo<bool>,
    /// The program has been edited since it was recorded.
    pub is_stale: Memo<bool>,
    /// Counts sessions.
    pub number: RwSignal<u32>,
    pub device: RwSignal<Device>,
    pub sequel: RwSignal<Sequel>,
    pub news: RwSignal<Option<String>>,
    pub stops: RwSignal<Stops>,
    pub watches: RwSignal<Vec<String>>,
    pub frame: RwSignal<usize>,
    pub unit: RwSignal<Unit>,
    /// The cell whose history is shown.
    pub cell: RwSignal<Option<Cell>>,
    pub playing: RwSignal<Option<Direction>>,
    /// Steps a second.
    pub speed: RwSignal<u64>,
    recorded: RwSignal<Arc<Project>>,
    moves_under_way: RwSignal<u32>,
    next_seek: RwSignal<Option<u64>>,
    /// Counts presses of Play, so that only the last goes on.
    plays: RwSignal<u32>,
}

static STATE: LazyLock<State> = LazyLock::new(|| {
    let (here, recorded) = (RwSignal::new(None), RwSignal::<Arc<Project>>::default());
    State {
        here,
        before: RwSignal::default(),
        is_open: Memo::new(move |_| here.read().is_some()),
        is_stale: Memo::new(move |_| here.read().is_some() && *recorded.read() != *app().project.read()),
        number: RwSignal::default(),
        device: RwSignal::default(),
        sequel: RwSignal::default(),
        news: RwSignal::default(),
        stops: RwSignal::default(),
        watches: RwSignal::default(),
        frame: RwSignal::default(),
        unit: RwSignal::default(),
        cell: RwSignal::default(),
        playing: RwSignal::default(),
        speed: RwSignal::new(4),
        recorded,
        moves_under_way: RwSignal::default(),
        next_seek: RwSignal::default(),
        plays: RwSignal::default(),
    }
});

pub fn state() -> &'static State {
    &STATE
}

/// Something of the present stop, or its default outside a session.
pub fn here<T: Default>(read: impl FnOnce(&Inspection) -> T) -> T {
    state().here.get().map(|here| read(&here)).unwrap_or_default()
}

pub fn is_assembly() -> bool {
    here(|it| it.standing.cycles.is_some())
}

/// Debugs on the chosen device: on the GPU, only the kernels kept for the simulator can be stepped.
pub fn start_as_asked() {
    app().trusted.set(true);
    start(app().device.get_untracked(), Move::Open);
}

pub fn start(device: Device, first: Move) {
    start_with(device, first, Sequel::default());
}

pub fn start_with(device: Device, first: Move, sequel: Sequel) {
    let (app, state) = (app(), state());
    state.playing.set(None);
    if app.job.read_untracked().is_some() && state.is_open.get_untracked() {
        engine::cancel();
    }
    state.number.update(|number| *number += 1);
    let (number, project) = (state.number.get_untracked(), app.project.get_untracked());
    let question = StartDebugging {
        project: app.project_to_run(),
        device,
        simulated_kernels: app.simulated_kernels.get_untracked(),
        most_milliseconds: Some(FIRST_RECORDING_MS),
        most_steps: None,
        sequel,
    };
    spawn_local(async move {
        let reply = engine::job("Recording", question).await;
        if number != state.number.get_untracked() {
            return;
        }
        state.here.set(None);
        match reply {
            Ok(Started { standing, device, sequel }) => {
                if *state.recorded.read_untracked() != project {
                    state.stops.write().watchpoints.clear();
                    state.cell.set(None);
                }
                if standing.cycles.is_none() && state.unit.get_untracked() == Unit::Cycle {
                    state.unit.set(Unit::Thread);
                }
                state.recorded.set(project);
                state.device.set(device);
                state.sequel.set(sequel);
                app.refusal.set(Vec::new());
                // Who comes from a finding still needs it, and its other thread.
                let is_for_finding =
                    matches!(first, Move::Moment(_)) && app.finding.read_untracked().is_some();
                ["Threads", "Memory", if is_for_finding { "Findings" } else { "Timeline" }]
                    .into_iter()
                    .for_each(shell::show_tab);
                travel(first).await;
            }
            Err(failure) => {
                app.say_failure(&failure);
                if let Failure::Refused(findings) = failure {
                    app.refusal.set(findings);
                }
            }
        }
    });
}

pub fn end() {
    let state = state();
    state.number.update(|number| *number += 1);
    state.playing.set(None);
    if state.moves_under_way.get_untracked() > 0 {
        engine::cancel();
    }
    if state.is_open.get_untracked() {
        state.here.set(None);
        state.cell.set(None);
        app().thread.set(None);
        app().say(Tone::Plain, "Ready");
        drop(Worker::Run.ask(StopDebugging));
    }
}

/// Moves, or outside a session starts one.
pub fn go(to: Move) {
    state().playing.set(None);
    match (state().is_open.get_untracked(), to) {
        (true, to) => spawn_local(async { _ = travel(to).await }),
        (false, to @ (Move::Line(Direction::Forward, _) | Move::Nan(_))) => start(Device::Simulator, to),
        (false, _) => start_as_asked(),
    }
}

/// For the scrubber: of the positions that come while one is on its way, only the last is visited.
pub fn scrub(position: u64) {
    let state = state();
    state.playing.set(None);
    if state.next_seek.write().replace(position).is_none() {
        spawn_local(async move {
            while let Some(position) = state.next_seek.get_untracked() {
                travel(Move::Seek(position)).await;
                state.next_seek.write().take_if(|next| *next == position);
            }
        });
    }
}

pub fn play(direction: Direction) {
    let state = state();
    if state.playing.get_untracked() == Some(direction) {
        return state.playing.set(None);
    }
    state.playing.set(Some(direction));
    state.plays.update(|count| *count += 1);
    let press = state.plays.get_untracked();
    spawn_local(async move {
        while state.playing.get_untracked().is_some() && state.plays.get_untracked() == press {
            let speed = state.speed.get_untracked();
            let count = speed.div_ceil(FRAMES_PER_SECOND);
            let due = js_sys::Date::now() + (1000 * count / speed) as f64;
            if travel(Move::Play(direction, count)).await.is_none_or(|arrival| arrival.halts) {
                state.playing.set(None);
            }
            widgets::sleep(Duration::from_millis((due - js_sys::Date::now()) as u64)).await;
        }
    });
}

async fn travel(to: Move) -> Option<Arrival> {
    let state = state();
    let is_quick =
        matches!(to, Move::Step(..) | Move::Seek(_) | Move::Play(..)) && to != Move::Seek(u64::MAX);
    let question = Go { to, stops: state.stops.get_untracked(), watches: state.watches.get_untracked() };
    let number = state.number.get_untracked();
    state.moves_under_way.update(|count| *count += 1);
    let reply =
        if is_quick { Worker::Run.ask(question).await } else { engine::job("Searching", question).await };
    state.moves_under_way.update(|count| *count -= 1);
    let (arrival, here) = match reply {
        _ if number != state.number.get_untracked() => return None,
        Ok(reply) => reply,
        Err(failure) => {
            app().say_failure(&failure);
            return None;
        }
    };
    let old = state.here.get_untracked();
    if old.as_ref().is_none_or(|old| old.standing.position != here.standing.position) {
        state.before.set(old);
    }
    if arrival.cell.is_some() {
        state.cell.set(arrival.cell);
    }
    state.news.set(arrival.news.as_deref().map(capitalized));
    state.frame.set(0);
    let line = here.calls.first().map(|call| format!(" on line {}", call.line.number)).unwrap_or_default();
    let tone = if here.standing.fault.is_some() { Tone::Error } else { Tone::Plain };
    app().say(
        tone,
        format!("Debugging {}{line}, at step {}", here.who, widgets::grouped(here.standing.position)),
    );
    app().thread.set(Some(here.standing.thread).filter(|&thread| thread != HOST));
    show(here);
    Some(arrival)
}

fn show(here: Inspection) {
    let call = here.calls.get(state().frame.get_untracked()).map(|call| call.span);
    let fault = here.standing.fault.as_ref().and_then(|fault| fault.span);
    if let Some(span) = fault.or(call).filter(|_| !state().is_stale.get_untracked()) {
        editor::reveal(span);
    }
    state().here.set(Some(Arc::new(here)));
}

/// Looks again from another frame, or with other watches.
pub fn look_again() {
    let state = state();
    let question = Inspect { frame: state.frame.get_untracked(), watches: state.watches.get_untracked() };
    let number = state.number.get_untracked();
    spawn_local(async move {
        if let Ok(here) = Worker::Run.ask(question).await
            && number == state.number.get_untracked()
        {
            show(here);
        }
    });
}

pub fn add_watch(text: String) {
    if !state().watches.read_untracked().contains(&text) {
        state().watches.write().push(text);
    }
    look_again();
}

pub fn remove_watch(text: &str) {
    state().watches.write().retain(|it| it != text);
    look_again();
}

pub fn install() {
    let (app, state) = (app(), state());
    Effect::new(move || {
        let Some(target) = app.debug_request.get() else { return };
        app.debug_request.set(None);
        untrack(|| match target {
            DebugTarget::Start => start_as_asked(),
            // Moments count turns of a run that is wholly on the simulator.
            DebugTarget::At(moment) => start(Device::Simulator, Move::Moment(moment)),
            DebugTarget::LastWrite(cell) => {
                start(Device::Simulator, Move::FinalWriter(cell.buffer, cell.offset))
            }
        });
    });
    Effect::watch(move || app.restarts.get(), |_, _, _| end(), false);
    // Another view has chosen a thread.
    Effect::new(move || {
        let followed = untrack(|| here(|it| Some(it.standing.thread)));
        if let Some((chosen, _)) =
            app.thread.get().zip(followed).filter(|(chosen, followed)| chosen != followed)
        {
            untrack(|| go(Move::Follow(chosen)));
        }
    });
    // The first Stop pauses what moves; the next ends the session.
    let stop =
        move || match state.playing.get_untracked().is_some() || state.moves_under_way.get_untracked() > 0 {
            true => state.playing.set(None),
            false if app.job.read_untracked().is_none() => end(),
            false => {}
        };
    running::on_stop(move || state.is_open.get(), stop);
}
