//! The timelines, and the grid of threads.

use std::sync::LazyLock;

use leptos::prelude::*;
use warpscope_protocol::debug::cell;
use warpscope_protocol::debug::chart::{Target, View};
use warpscope_protocol::debug::export::Panel;

use super::chart::{Lens, chart_plot};
use super::export;
use super::inputs::choice;
use super::session::{go, has_cycles, here, show_cell};
use crate::run::state;
use crate::shell;
use crate::state::app;
use crate::widgets::Zoom;

/// What the timeline shows, which outlasts its tab and its session.
#[derive(Clone, Copy)]
struct Shown {
    view: RwSignal<View>,
    lens: Lens,
}

static SHOWN: LazyLock<Shown> =
    LazyLock::new(|| Shown { view: RwSignal::new(View::Lines), lens: Lens::new() });

/// What a timeline has a row for. Views with the same rows keep each other's zoom.
#[derive(Clone, PartialEq)]
enum Rows {
    Threads,
    Registers,
    CellsOf(String),
}

pub fn install() {
    let Shown { view, lens } = *SHOWN;
    Effect::watch(move || app().opened.get(), move |_, _, _| view.set(View::Lines), false);

    // A zoom is of no use once rows or columns mean something else.
    let meaning = Memo::new(move |_| {
        let rows = match view.get() {
            View::Values(name) | View::Accesses(name) => Rows::CellsOf(name),
            View::Registers => Rows::Registers,
            _ => Rows::Threads,
        };
        (rows, lens.by_cycle.get(), state().session_number.get())
    });
    Effect::watch(move || meaning.get(), move |_, _, _| lens.follows.set(true), false);
}

pub fn show(view: View) {
    SHOWN.view.set(view);
    shell::show_tab("Timeline");
}

/// What a click on any of the debugger's pictures does.
pub fn pick(target: Target) {
    if let Some(cell) = target.cell {
        show_cell(cell);
    }
    if let Some(destination) = target.destination() {
        go(destination);
    }
}

fn label(view: &View) -> String {
    match view {
        View::Values(name) => format!("{name}: values"),
        View::Accesses(name) => format!("{name}: reads and writes"),
        View::Variable(text) => format!("{text} in each thread"),
        View::Registers => "Registers".into(),
        View::Lines => "Threads by line".into(),
        _ => "Threads by state".into(),
    }
}

fn views() -> Vec<(String, View)> {
    let mut views = vec![View::Lines, View::States];
    if let Some(here) = state().here.get() {
        if here.has_registers {
            views.push(View::Registers);
        }
        for name in here.regions.iter().map(cell::label) {
            views.extend([View::Values(name.clone()), View::Accesses(name)]);
        }
        views.extend(here.table.columns.iter().cloned().map(View::Variable));
    }
    // The one that is shown may be of a variable that is out of scope here.
    let shown = SHOWN.view.get();
    if !views.contains(&shown) {
        views.push(shown);
    }
    views.into_iter().map(|view| (label(&view), view)).collect()
}

fn zoom_buttons(lens: Lens, all: &'static str) -> AnyView {
    let show_all = move |_| {
        lens.follows.set(false);
        lens.view.set(None);
    };
    view! {
        <button class="quiet" title="Keep to the followed thread" aria-pressed=move || lens.follows.get().to_string() on:click=move |_| lens.follows.set(true)>
            "Follow"
        </button>
        <button class="quiet" aria-pressed=move || (!lens.follows.get() && lens.view.read().is_none()).to_string() on:click=show_all>
            {all}
        </button>
    }
    .into_any()
}

pub fn view() -> AnyView {
    let Shown { view, lens } = *SHOWN;
    let has_cycles = Memo::new(|_| has_cycles());
    let times = || vec![("over cycles".into(), true), ("over instructions".into(), false)];
    view! {
        <div class="toolbar debug-tools">
            {choice("What the timeline shows", view, views)}
            {move || has_cycles.get().then(|| choice("What time counts", lens.by_cycle, times))}
            {zoom_buttons(lens, "Whole recording")}
            <span class="spacer dim debug-advice">"Click to go there. The wheel zooms time, and with Shift rows."</span>
            {export::button("the timeline", move || Panel::Chart(lens.request(view.get())))}
        </div>
        {chart_plot(view.into(), lens, Zoom::Each, pick)}
    }
    .into_any()
}

/// "16 × 16", without the dimensions at the end that are 1.
fn dimensions(size: [u32; 3]) -> String {
    let last_used = size.iter().rposition(|&side| side > 1).unwrap_or(0);
    size[..=last_used].iter().map(u32::to_string).collect::<Vec<_>>().join(" × ")
}

pub fn grid() -> AnyView {
    let lens = Lens::new();
    let size = || {
        here(|here| {
            let launch = here.launch.as_ref()?;
            Some(format!(
                "{}: {} groups of {}",
                launch.name,
                dimensions(launch.groups),
                dimensions(launch.group_size)
            ))
        })
    };
    view! {
        <div class="toolbar debug-tools">
            {zoom_buttons(lens, "Whole launch")}
            <span class="spacer dim debug-advice">{size}</span>
            {export::button("the grid", move || Panel::Chart(lens.request(View::Grid)))}
        </div>
        {chart_plot(Signal::stored(View::Grid), lens, Zoom::Both, pick)}
    }
    .into_any()
}
