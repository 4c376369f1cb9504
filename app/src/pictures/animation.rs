//! The controls of a program that plays: play, pause, single frames and the rate.

use leptos::prelude::*;
use warpscope_protocol::panel::Animation;

use crate::fields::model;
use crate::run::{self, Controller};
use crate::state::app;
use crate::widgets::{grouped, icon, icon_button, icons};

/// Whether the program takes frames. It is tracked.
pub fn can_play() -> bool {
    model().panel.read().has_update || app().language_can(|can| can.is_shader)
}

/// How the run on the screen plays. It is not tracked.
pub fn current() -> Animation {
    run::state().screen.get_untracked().and_then(|screen| screen.animation).unwrap_or_default()
}

pub fn transport() -> AnyView {
    let is_playing = || run::state().is_playing.get();
    let toggle = move |_| run::intend(if untrack(is_playing) { Controller::pause } else { Controller::play });
    let name = move || if is_playing() { "Pause" } else { "Play" };
    view! {
        <button class="quiet icon-only" aria-label=name title=name on:click=toggle>
            {move || icon(if is_playing() { icons::PAUSE } else { icons::PLAY })}
        </button>
        {icon_button(icons::NEXT_FRAME, "Next frame", || run::intend(Controller::play_one_frame))}
        {rate_limit()}
        <span class="frames dim">{frame_count}</span>
    }
    .into_any()
}

fn rate_limit() -> AnyView {
    let limit = app().frames_per_second;
    // No limit is the value 0.
    let option = move |rate: Option<u32>| {
        let text = rate.map_or("Full speed".into(), |rate| format!("{rate} fps"));
        view! { <option value=rate.unwrap_or(0) selected=limit.get_untracked() == rate>{text}</option> }
    };
    let choose = move |event| limit.set(event_target_value(&event).parse().ok().filter(|rate| *rate > 0));
    let options = [None, Some(30), Some(10), Some(2)].map(option);
    view! { <select aria-label="Frame rate" on:change=choose>{options}</select> }.into_any()
}

/// From the report that the controls show, so that the two always agree.
fn frame_count() -> String {
    let frames = grouped(run::state().report().map_or(0, |report| report.frames.into()));
    let Some(rate) = run::state().rate.get() else { return format!("Frame {frames}") };
    let decimals = if rate < 10.0 { 1 } else { 0 };
    format!("Frame {frames} · {rate:.decimals$} fps")
}
