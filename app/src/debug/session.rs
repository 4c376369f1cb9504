//! What the debugger's views share beside the controller's session, and what the page does when that moves.

use std::sync::LazyLock;

use leptos::prelude::*;
use warpscope_launch::recording::Change;
use warpscope_protocol::debug::{Cell, Direction, Inspection, Move, Unit};

use crate::run::{self, Controller, Cue, state};
use crate::state::app;
use crate::{editor, shell};

pub struct Choices {
    pub unit: RwSignal<Unit>,
    /// Turns a second, or cycles where there are any.
    pub speed: RwSignal<u64>,
    /// What has changed since the session's run was recorded.
    pub change: Memo<Option<Change>>,
}

static CHOICES: LazyLock<Choices> = LazyLock::new(|| Choices {
    unit: RwSignal::default(),
    speed: RwSignal::new(4),
    change: Memo::new(|_| state().change_since(state().session.get()?.claim)),
});

static IS_OPEN: LazyLock<Memo<bool>> =
    LazyLock::new(|| Memo::new(|_| state().session_number.get().is_some()));

/// Whether a session is open. It is tracked.
pub fn is_open() -> bool {
    IS_OPEN.get()
}

pub fn choices() -> &'static Choices {
    &CHOICES
}

/// The session's lines are not those in the editor.
pub fn is_edited() -> bool {
    choices().change.get() == Some(Change::Program)
}

/// Something of the present stop, or its default outside a session.
pub fn here<T: Default>(read: impl FnOnce(&Inspection) -> T) -> T {
    state().here.get().map(|here| read(&here)).unwrap_or_default()
}

/// The session's machine counts cycles.
pub fn has_cycles() -> bool {
    here(|here| here.point.cycle.is_some())
}

pub fn start_as_asked() {
    app().trusted.set(true);
    run::intend(Controller::debug);
}

pub fn end() {
    run::intend(Controller::end_session);
}

/// Moves, or outside a session starts one.
pub fn go(to: Move) {
    run::intend(|controller| controller.go(to));
}

/// A second press pauses.
pub fn play(direction: Direction) {
    let is_playing = state().playing.get_untracked() == Some(direction);
    let direction = if is_playing { None } else { Some(direction) };
    run::intend(|controller| controller.play_steps(direction, choices().speed.get_untracked()));
}

/// Looks again, from one of the followed thread's calls.
pub fn look_from(call: usize) {
    run::intend(|controller| controller.look(call));
}

pub fn select_cell(cell: Option<Cell>) {
    run::intend(|controller| controller.select_cell(cell));
}

/// Selects a cell, and brings its history to the front.
pub fn show_cell(cell: Cell) {
    select_cell(Some(cell));
    shell::show_tab("Memory");
}

pub fn add_watch(text: String) {
    if !app().watches.read_untracked().contains(&text) {
        app().watches.write().push(text);
    }
    look_from(state().call.get_untracked());
}

pub fn remove_watch(text: &str) {
    app().watches.write().retain(|watch| watch != text);
    look_from(state().call.get_untracked());
}

fn show_tabs(cue: &Cue) {
    let Cue::SessionOpened { is_at_moment } = *cue else { return };
    // Who comes from a finding still needs it, and its other thread.
    let is_for_finding = is_at_moment && app().finding.read().is_some();
    shell::show_tab("Threads");
    shell::show_tab("Memory");
    shell::show_tab(if is_for_finding { "Findings" } else { "Timeline" });

    if !has_cycles() && choices().unit.get() == Unit::Cycle {
        choices().unit.set(Unit::Thread);
    }
}

fn reveal_the_stop() {
    let Some(here) = state().here.get() else { return };
    let call = here.calls.get(state().call.get_untracked()).map(|call| call.span);
    let fault = here.point.fault.as_ref().and_then(|fault| fault.span);
    if !untrack(is_edited)
        && let Some(span) = fault.or(call)
    {
        editor::reveal(span);
    }
}

pub fn install() {
    LazyLock::force(&IS_OPEN);
    run::on_cue(show_tabs);
    Effect::new(reveal_the_stop);
    let change_speed = |&speed: &u64, _: Option<&u64>, _| {
        run::intend(|controller| controller.play_steps(controller.playing(), speed));
    };
    let speed = choices().speed;
    Effect::watch(move || speed.get(), change_speed, false);
}
