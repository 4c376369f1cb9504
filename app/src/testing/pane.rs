//! The Tests tab.

use leptos::prelude::*;
use warpscope_base::coverage::shares_in_words;
use warpscope_base::lcov::{FileShare, Tracefile};
use warpscope_base::words::{count, nonzero_counts};
use warpscope_protocol::testing::junit::Junit;
use warpscope_protocol::testing::{Home, Tally};

use super::opened::{self, Opened};
use super::results::{self, Entry, Outcome, TESTING};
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
    entries.iter().find_map(Entry::current)?;
    let mut coverage = Tracefile::default();
    for Outcome { report, project, .. } in entries.iter().filter_map(Entry::current) {
        coverage.add(&report.sources(project), &report.coverage);
    }

    let sentence = |file: FileShare| {
        let shares = shares_in_words(file.lines, file.branches);
        let unrun = file.unrun_in_words().map_or(String::new(), |lines| format!("; {lines} never ran"));
        view! { <p>{format!("{}: the tests ran {shares}{unrun}.", file.name)}</p> }
    };
    let sentences = coverage.files().map(sentence).collect_view();
    let entries = entries.to_vec();
    let download_junit = move |_| local_files::download("junit.xml", junit(&entries).text().as_bytes());
    let download_lcov = move |_| local_files::download("lcov.info", coverage.text().as_bytes());
    let row = view! {
        <li class="finding test-reports">
            <div class="what">{sentences}</div>
            <div class="actions">
                <button class="quiet" on:click=download_junit>{icon(icons::DOWNLOAD)} "JUnit XML"</button>
                <button class="quiet" on:click=download_lcov>{icon(icons::DOWNLOAD)} "Coverage"</button>
            </div>
        </li>
    };
    Some(row.into_any())
}

fn junit(entries: &[Entry]) -> Junit {
    let mut junit = Junit::default();
    for entry in entries {
        let Some(Outcome { report, project, .. }) = entry.current() else { continue };
        let file = project.files.first().map_or("", |main| &main.name);
        junit.add(&entry.test.name, file, report, &report.sources(project));
    }
    junit
}
