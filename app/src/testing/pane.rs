//! The Tests tab.

use leptos::prelude::*;
use warpscope_base::lcov::Tracefile;
use warpscope_base::words::{count, nonzero_counts};
use warpscope_protocol::testing::junit::Junit;
use warpscope_protocol::testing::{Home, Tally};

use super::opened::{self, Opened};
use super::results::{self, Entry, TESTING};
use super::{actions, row};
use crate::local_files;
use crate::run;
use crate::state::app;
use crate::widgets::{self, icon, icons};

/// Failures come first, so what is left out has passed or has not run, unless hundreds fail.
const MOST_ROWS: usize = 200;
/// Fewer are found by eye.
const FEWEST_TO_FILTER: usize = 5;

pub fn view() -> AnyView {
    let shown = Memo::new(|_| results::shown());
    let is_running = move || TESTING.is_running.get();
    let needs_filter =
        Memo::new(|_| TESTING.entries.read().len() >= FEWEST_TO_FILTER || !TESTING.filter.read().is_empty());
    view! {
        <div class="findings-pane tests-pane">
            <div class="toolbar">
                <button disabled=move || is_running() || shown.read().is_empty() on:click=|_| actions::run_all()>
                    {icon(icons::PLAY)} "Run tests"
                </button>
                <button disabled=is_running title="Keep the launch and its results as a test" on:click=|_| actions::add()>
                    {icon(icons::PLUS)} "Add test"
                </button>
                <Show when=move || needs_filter.get()>
                    <input type="search" aria-label="Filter the tests" placeholder="Name" bind:value=TESTING.filter />
                </Show>
                <Show when=|| run::state().has_gpu()>
                    <label class="row" title="Take the values from the GPU. Check stays on the simulator">
                        <input type="checkbox" bind:checked=TESTING.wants_gpu /> "Test on the GPU"
                    </label>
                </Show>
                <span class="tally">{move || summary(&shown.read())}</span>
            </div>
            {open_test}
            {move || list(shown.get())}
        </div>
    }
    .into_any()
}

/// "3 passed, 1 failed, 2 not run".
fn summary(entries: &[Entry]) -> String {
    let mut tally = Tally::default();
    for outcome in entries.iter().filter_map(Entry::current) {
        tally.add(&outcome.report);
    }
    let total = entries.len() as u64;
    let stale = entries.iter().filter(|entry| entry.is_stale).count() as u64;
    let unrun = entries.iter().filter(|entry| entry.outcome.is_none()).count() as u64;
    if unrun == total {
        return nonzero_counts(&[(total, "test")]).concat();
    }
    let mut parts = if stale + unrun < total { vec![tally.to_string()] } else { Vec::new() };
    parts.extend((stale > 0).then(|| format!("{stale} out of date")));
    parts.extend((unrun > 0).then(|| format!("{unrun} not run")));
    parts.join(", ")
}

fn open_test() -> Option<AnyView> {
    let opened = Opened::now()?;
    let is_case = |entry: &Entry| entry.test.name == opened.test && entry.test.home == Home::File;
    let can_save = opened.is_edited() && TESTING.entries.read().iter().any(is_case);
    let state = if can_save { ", with changes that the test does not have yet." } else { "." };
    let banner = view! {
        <div class="toolbar open-test">
            <span>"The launch is that of " <b>{opened.test}</b> {state}</span>
            {can_save.then(|| view! { <button on:click=|_| opened::save()>"Save to the test"</button> })}
            <button on:click=|_| opened::close()>"Back to your launch"</button>
        </div>
    };
    Some(banner.into_any())
}

fn list(mut entries: Vec<Entry>) -> AnyView {
    if entries.is_empty() {
        return widgets::empty(advice());
    }
    entries.sort_by_key(|entry| !entry.has_failed());
    let hidden = entries.len().saturating_sub(MOST_ROWS) as u64;
    view! {
        <ul class="findings" aria-label="Tests">
            {entries.iter().take(MOST_ROWS).map(row::view).collect_view()}
            {(hidden > 0).then(|| view! { <li class="findings-note">{format!("and {}", count(hidden, "more test"))}</li> })}
            {reports(&entries)}
        </ul>
    }
    .into_any()
}

fn advice() -> &'static str {
    if !TESTING.entries.read().is_empty() {
        "No test has that in its name."
    } else if app().language_can(|can| can.has_host_code) {
        "No tests yet. Add test keeps the launch with the results that it gives now. A method marked `[Test]` is a test too."
    } else {
        "No tests yet. Add test keeps the launch with the results that it gives now. You can also drop case files here."
    }
}

/// What the tests that are up to date have run between them, and their reports to take away.
fn reports(entries: &[Entry]) -> Option<AnyView> {
    let (mut coverage, mut junit) = (Tracefile::default(), Junit::default());
    let mut current = entries.iter().filter_map(|entry| Some((&entry.test, entry.current()?))).peekable();
    current.peek()?;
    for (test, outcome) in current {
        let sources = outcome.report.sources(&outcome.project);
        coverage.add(&sources, &outcome.report.coverage);
        junit.add(&test.name, &outcome.project.files.first()?.name, &outcome.report, &sources);
    }

    let sentences = coverage.files().map(|file| {
        let [lines, branches] = [file.lines, file.branches].map(|share| format!("{} of {}", share.ran, share.total));
        let unrun = file.unrun_in_words().map_or(String::new(), |lines| format!("; {lines} never ran"));
        view! { <p>{format!("{}: the tests ran {lines} lines and {branches} branches{unrun}.", file.name)}</p> }
    });
    let download = |label: &'static str, name: &'static str, text: String| {
        let press = move |_| local_files::download(name, text.as_bytes());
        view! { <button class="quiet" on:click=press>{icon(icons::DOWNLOAD)} {label}</button> }
    };
    let row = view! {
        <li class="finding test-reports">
            <div class="what">{sentences.collect_view()}</div>
            <div class="actions">
                {download("JUnit XML", "junit.xml", junit.text())}
                {download("Coverage", "lcov.info", coverage.text())}
            </div>
        </li>
    };
    Some(row.into_any())
}
