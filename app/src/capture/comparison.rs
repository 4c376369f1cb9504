//! The first element where the simulator differs from what the captured GPU left.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::words::{capitalized, count};
use warpscope_protocol::capture::{CaptureComparison, CompareCapture, RecordedMismatch};
use warpscope_protocol::check::Compare;

use super::model::Model;
use crate::editor;
use crate::run::{self, Bookmark, Claim, Stamped};
use crate::state::{Status, Tone, app};
use crate::widgets::{icon, icon_button, icons, prose};

pub fn compare(model: Model) {
    let recording = run::intend(|controller| {
        controller.hold();
        controller.recording()
    });
    let claim = Claim::Run(recording.identity());
    let max_steps = app().max_steps.get_untracked();
    let question = CompareCapture { recording, max_steps, tolerance: Compare::TOLERANCE };
    model.compared.set(None);
    spawn_local(async move {
        match run::errand("Comparing", question).await {
            Ok(value) => show(model, Stamped { value, claim }),
            Err(failure) => app().say_failure(&failure),
        }
    });
}

fn show(model: Model, compared: Stamped<CaptureComparison>) {
    let first = compared.value.first();
    let tone = if first.is_some() { Tone::Warning } else { Tone::Good };
    let status = Status::new(tone, format!("Compared: {}", compared.value.summary().replace('`', "")));
    app().show_status(status.as_verdict(compared.claim, "compared"));
    if let Some(mismatch) = first {
        model.selected.set(mismatch.dispatch);
        if let Some((span, _)) = mismatch.store {
            editor::reveal(span);
        }
    }
    model.compared.set(Some(Arc::new(compared)));
}

pub fn view(model: Model) -> AnyView {
    (move || model.current_comparison().map(|compared| card(model, compared))).into_any()
}

fn card(model: Model, compared: Arc<Stamped<CaptureComparison>>) -> AnyView {
    let comparison = &compared.value;
    let first = comparison.first();
    let class = if first.is_some() { "finding is-warning" } else { "finding is-good" };
    let help = first.map(|mismatch| view! { <p class="help">{prose(&help(mismatch))}</p> });
    let store = first.and_then(|mismatch| mismatch.store).map(|(_, moment)| {
        let place = Bookmark::simulated(comparison.recording.clone(), None, moment);
        view! {
            <button
                title="Open the debugger at the store that made this element"
                on:click=move |_| run::intend(|controller| controller.debug_at(place.clone()))
            >
                {icon(icons::BUG)} "Go to the store"
            </button>
        }
    });
    view! {
        <div class=class role="group" aria-label="First difference" tabindex="0">
            <div class="what"><p>{prose(&capitalized(&comparison.summary()))}</p> {help}</div>
            <div class="actions">
                {store} {icon_button(icons::CLOSE, "Close the comparison", move || model.compared.set(None))}
            </div>
        </div>
    }
    .into_any()
}

fn help(RecordedMismatch { difference, advice, .. }: &RecordedMismatch) -> String {
    format!("{} in `{}`: {advice}", count(difference.count, "difference"), difference.variable)
}
