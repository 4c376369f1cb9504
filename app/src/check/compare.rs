//! Compare: the first element on which the simulator and the GPU disagree.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::words::count;
use warpscope_protocol::check::{Compare, Comparison};

use super::Dated;
use crate::shell::{self, Command, Menu};
use crate::state::{DebugTarget, Tone, app};
use crate::widgets::{icon, icons, prose};
use crate::{editor, engine};

static LAST: LazyLock<RwSignal<Option<Arc<Dated<Comparison>>>>> = LazyLock::new(RwSignal::default);

pub fn install() {
    LazyLock::force(&LAST);
    Command::new("Compare the simulator with the GPU", compare)
        .menu(Menu::Tools)
        .enabled(|| app().has_gpu())
        .add();
}

fn compare() {
    let app = app();
    crate::running::stop();
    shell::show_tab(super::findings::TITLE);
    app.say(Tone::Plain, "Comparing…");
    LAST.set(None);
    let date = Dated::now();
    let question = Compare {
        project: app.project_to_run(),
        max_steps: app.max_steps.get_untracked(),
        tolerance: Compare::TOLERANCE,
    };
    spawn_local(async move {
        match engine::job("Comparing", question).await {
            Ok(comparison) => {
                let tone = if comparison.mismatch.is_some() { Tone::Warning } else { Tone::Good };
                app.say(tone, format!("Compared: {}", comparison.summary().replace('`', "")));
                LAST.set(Some(date(comparison)));
            }
            Err(failure) => app.say_failure(&failure),
        }
    });
}

pub fn button() -> AnyView {
    let title = || match app().has_gpu() {
        true => "Run on the simulator and on the GPU, and find the first element that differs",
        false => "Comparing needs WebGPU, which this browser does not offer",
    };
    view! {
        <button class="quiet" title=title disabled=|| !app().has_gpu() on:click=|_| compare()>
            {icon(icons::COLUMNS)} "Compare"
        </button>
    }
    .into_any()
}

pub fn view() -> AnyView {
    (|| LAST.get().filter(|it| it.project == app().project.get()).map(|it| card(&it))).into_any()
}

fn card(dated: &Dated<Comparison>) -> AnyView {
    let mismatch = dated.value.mismatch.as_ref();
    let (class, label, picture) = if mismatch.is_some() {
        ("warning", "warning", icons::WARNING)
    } else {
        ("good", "agreed", icons::CHECK)
    };
    let help = match mismatch {
        Some(it) => format!(
            "{} in `{}`: {}",
            count(it.difference.count, "difference"),
            it.difference.variable,
            it.advice
        ),
        None => format!(
            "integers are equal, and floats within {} of each other, relative to their size",
            Compare::TOLERANCE
        ),
    };
    let store = mismatch.and_then(|it| it.store).map(|(span, moment)| {
        view! {
            <button class="link place" on:click=move |_| editor::select(span)>{format!("line {}", dated.sources.line(span))}</button>
            <button title="Open the debugger at the store that made this element" on:click=move |_| app().debug(DebugTarget::At(moment))>
                {icon(icons::BUG)} "Go to the store"
            </button>
        }
    });
    view! {
        <div class=format!("finding comparison is-{class}") role="group" aria-label="Comparison">
            <span class="severity" role="img" aria-label=label>{icon(picture)}</span>
            <div class="what">
                <p><b class="kind">"compare"</b> " " {prose(&dated.value.summary())}</p>
                <p class="help">{prose(&help)}</p>
            </div>
            <div class="actions">{store}</div>
        </div>
    }
    .into_any()
}
