//! Compare: the first element on which the simulator and the GPU disagree.

use leptos::prelude::*;
use warpscope_base::words::count;
use warpscope_protocol::check::{Compare, Comparison};

use super::actions;
use crate::editor;
use crate::run::{self, Controller};
use crate::shell::{self, Command, Menu};
use crate::state::app;
use crate::widgets::{icon, icons, prose};

pub fn install() {
    Command::new("Compare the simulator with the GPU", compare)
        .menu(Menu::Tools)
        .enabled(|| run::state().has_gpu())
        .add();
}

fn compare() {
    shell::show_tab(actions::FINDINGS_TAB);
    run::intend(Controller::compare);
}

pub fn button() -> AnyView {
    let title = || {
        if run::state().has_gpu() {
            "Run on the simulator and on the GPU, and find the first element that differs"
        } else {
            "Comparing needs WebGPU, which this browser does not offer"
        }
    };
    view! {
        <button class="quiet" title=title disabled=|| !run::state().has_gpu() on:click=|_| compare()>
            {icon(icons::COLUMNS)} "Compare"
        </button>
    }
    .into_any()
}

pub fn view() -> AnyView {
    // A memo, so that the card is not made again at every frame of an animation.
    let is_current = Memo::new(|_| {
        let compared = run::state().compared.get();
        compared.is_some_and(|compared| run::state().change_since(compared.claim).is_none())
    });
    let current_card = move || {
        if !is_current.get() {
            return None;
        }
        run::state().compared.get().map(|compared| card(&compared.value))
    };
    current_card.into_any()
}

fn card(comparison: &Comparison) -> AnyView {
    let mismatch = comparison.mismatch.as_ref();
    let (class, label, picture) = if mismatch.is_some() {
        ("warning", "warning", icons::WARNING)
    } else {
        ("good", "agreed", icons::CHECK)
    };
    let help = match mismatch {
        Some(mismatch) => {
            let differences = count(mismatch.difference.count, "difference");
            format!("{differences} in `{}`: {}", mismatch.difference.variable, mismatch.advice)
        }
        None => format!(
            "integers are equal, and floats within {} of each other, relative to their size",
            Compare::TOLERANCE
        ),
    };
    let store = mismatch.and_then(|mismatch| mismatch.store).map(|(span, moment)| {
        let recording = comparison.recording.clone();
        view! {
            <button class="link place" on:click=move |_| editor::select(span)>{format!("line {}", app().sources.read().line(span))}</button>
            <button title="Open the debugger at the store that made this element" on:click=move |_| actions::debug_at(&recording, None, moment)>
                {icon(icons::BUG)} "Go to the store"
            </button>
        }
    });
    view! {
        <div class=format!("finding comparison is-{class}") role="group" aria-label="Comparison">
            <span class="severity" role="img" aria-label=label>{icon(picture)}</span>
            <div class="what">
                <p><b class="kind">"compare"</b> " " {prose(&comparison.summary())}</p>
                <p class="help">{prose(&help)}</p>
            </div>
            <div class="actions">{store}</div>
        </div>
    }
    .into_any()
}
