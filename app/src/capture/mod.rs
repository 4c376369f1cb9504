//! A capture of an application's compute work: the list of its dispatches, and what can be done with each.

mod actions;
mod comparison;
mod details;
mod list;
mod model;

use leptos::prelude::*;
use warpscope_base::words::count;

use self::model::Model;
use crate::shell::{Dock, Tab};
use crate::state::app;
use crate::widgets::{icon, icons, prose};

pub fn install() {
    let model = Model::follow();
    Tab::new(Dock::Left, 10, "Dispatches", move || view(model)).when(|| app().is_capture.get()).add();

    // Having run one version on the GPU is not asking for the next.
    Effect::new(|| {
        app().project.track();
        if app().is_capture.get() && app().trusted.get_untracked() {
            app().trusted.set(false);
        }
    });
}

fn view(model: Model) -> AnyView {
    let has_results = move || model.list.read().has_results;
    let compare_hint = move || {
        if has_results() {
            "Find the first element where the simulator differs from the results that were captured"
        } else {
            "This capture holds none of the GPU's results"
        }
    };
    let problem =
        move || model.problem.get().map(|text| view! { <p class="problem error">{prose(&text)}</p> });
    view! {
        <div class="capture-pane">
            <div class="toolbar">
                <button title="Run every dispatch on the simulator, with the shaders as they are now" on:click=|_| actions::replay()>
                    "Replay"
                </button>
                <button title="Find races and faults in every dispatch" on:click=|_| actions::check_all()>
                    "Check all"
                </button>
                <button title=compare_hint disabled=move || !has_results() on:click=move |_| comparison::compare(model)>
                    "First difference"
                </button>
            </div>
            {problem}
            {move || notes(&model.list.read().notes)}
            {comparison::view(model)}
            {list::view(model)}
            {details::view(model)}
        </div>
    }
    .into_any()
}

fn notes(notes: &[String]) -> Option<AnyView> {
    if notes.is_empty() {
        return None;
    }
    let summary = format!(" {} on what it lacks", count(notes.len() as u64, "note"));
    let items = notes.iter().map(|note| view! { <li>{note.clone()}</li> }).collect_view();
    let view = view! {
        <details class="assumptions" open=notes.len() == 1>
            <summary>{icon(icons::WARNING)} {summary}</summary>
            <ul>{items}</ul>
        </details>
    };
    Some(view.into_any())
}
