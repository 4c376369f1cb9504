//! One test in the list: its verdict, and what can be done with it.

use leptos::prelude::*;
use warpscope_protocol::run::Device;
use warpscope_protocol::testing::{Home, Test};

use super::results::{Entry, Outcome, TESTING};
use super::{actions, failure, opened};
use crate::widgets::{icon, icon_button, icons, prose, remove_button};

pub fn view(entry: &Entry) -> AnyView {
    let (class, verdict, picture) = match entry.current() {
        Some(outcome) if outcome.report.has_passed() => ("is-good", "passed", icons::CHECK),
        Some(_) => ("is-error", "failed", icons::ERROR),
        None if entry.is_stale => ("stale", "out of date", icons::RESET),
        None => ("stale", "not run", icons::INFO),
    };
    view! {
        <li class=format!("finding test {class}")>
            <span class="severity" role="img" aria-label=verdict>{icon(picture)}</span>
            <div class="what">
                <p><b class="kind">{entry.test.name.clone()}</b> " " <span class="help">{prose(&account(entry))}</span></p>
            </div>
            <div class="actions">{buttons(entry)}</div>
            {entry.current().filter(|_| entry.has_failed()).map(|outcome| failure::view(&entry.test, outcome))}
        </li>
    }
    .into_any()
}

fn account(entry: &Entry) -> String {
    let Some(Outcome { report, device, .. }) = entry.outcome.as_deref() else { return String::new() };
    let verdict = if report.has_passed() { "passed" } else { "failed" };
    let device = if *device == Device::Gpu { "the GPU" } else { "the simulator" };
    if entry.is_stale {
        format!("{verdict} before a change. Run it again.")
    } else if report.has_passed() {
        format!("passed on {device}: {}", report.basis())
    } else {
        format!("failed on {device}")
    }
}

fn buttons(entry: &Entry) -> AnyView {
    let Test { name, home, .. } = &entry.test;
    let act = |action: fn(Test)| {
        let test = entry.test.clone();
        move || action(test.clone())
    };
    // What Check finds is mended in the program, and not by expecting other values.
    let can_update = *home != Home::Method
        && entry
            .current()
            .is_some_and(|outcome| !outcome.report.misses.is_empty() && outcome.report.findings.is_empty());
    let update = can_update.then(|| {
        let update = act(actions::update);
        view! {
            <button class="quiet" title="Expect what the program gives now" disabled=|| TESTING.is_running.get() on:click=move |_| update()>
                "Update"
            </button>
        }
    });
    let open = (*home != Home::Launch).then(|| {
        let open = act(|test| opened::open(&test));
        view! { <button class="quiet" title="Make it the launch, to run, debug or edit it" on:click=move |_| open()>"Open"</button> }
    });
    view! {
        {update}
        {open}
        {icon_button(icons::PLAY, format!("Run {name}"), act(|test| actions::run(vec![test])))}
        {(*home == Home::File).then(|| remove_button(icons::TRASH, format!("Remove {name}"), act(|test| actions::remove(&test))))}
    }
    .into_any()
}
