//! The Findings tab, and the findings' marks in the editor.

use leptos::prelude::*;
use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_controller::{Checked, tally};
use warpscope_protocol::run::Ending;

use super::entries::{self, Entry};
use super::{actions, compare, list};
use crate::editor::{self, Decoration};
use crate::run::{self, Controller, Cue};
use crate::shell::{self, Dock, Tab};
use crate::state::app;
use crate::widgets::prose;

pub fn install() {
    // A memo, so that the tab comes forward when errors appear, and not each time that they change.
    let has_errors = Memo::new(|_| has_run_into_errors());
    Effect::new(move || {
        if has_errors.get() {
            shell::show_tab(actions::FINDINGS_TAB);
        }
    });
    run::on_cue(|cue| {
        if let Cue::Inspecting(finding) = cue {
            app().finding.set(Some(finding.clone()));
        }
    });

    let entries = Memo::new(|_| entries::all());
    let is_counted = |entry: &&Entry| entry.finding.kind.severity() != Severity::Note;
    Tab::new(Dock::Bottom, 0, actions::FINDINGS_TAB, move || view(entries))
        .badge(move || entries.read().iter().filter(is_counted).count())
        .add();
    editor::underline(move || underlined(&entries.read()));
    editor::decorate(move || places_of_chosen(entries));
}

/// Errors while typing do not count: they would keep taking the user's tab away.
fn has_run_into_errors() -> bool {
    let state = run::state();
    let has_error = |findings: &[Finding]| findings.iter().any(Finding::is_error);
    let is_current = |claim| state.change_since(claim).is_none();
    state.report().is_some_and(|report| has_error(&report.findings))
        || state.refusal.get().is_some_and(|refusal| is_current(refusal.claim))
        || state
            .checked
            .get()
            .is_some_and(|checked| is_current(checked.claim) && has_error(&checked.value.findings))
}

/// The editor underlines the compiler's findings by itself. A race is underlined at both of its accesses.
fn underlined(entries: &[Entry]) -> Vec<Finding> {
    let analysis = app().analysis.get();
    let mut underlined = Vec::new();
    for Entry { finding, .. } in entries.iter().filter(|entry| !entry.is_stale()) {
        if analysis.findings.contains(finding) {
            continue;
        }
        let is_race = matches!(finding.kind, Kind::DataRace | Kind::SameValueRace);
        if is_race && finding.other != finding.span {
            let mut at_other_access = finding.clone();
            at_other_access.span = finding.other;
            underlined.push(at_other_access);
        }
        underlined.push(finding.clone());
    }
    underlined
}

fn places_of_chosen(entries: Memo<Vec<Entry>>) -> Vec<Decoration> {
    let Some(chosen) = app().finding.get() else { return Vec::new() };
    if !entries.read().iter().any(|entry| entry.is_in_place() && entry.finding == chosen) {
        return Vec::new();
    }
    let spans = [chosen.span, chosen.other].into_iter().flatten();
    spans.map(|span| Decoration::span(span).class("finding-place")).collect()
}

fn view(entries: Memo<Vec<Entry>>) -> AnyView {
    view! {
        <div class="findings-pane">
            <div class="toolbar">
                <span>{move || scope(&entries.read())}</span>
                {compare::button()}
            </div>
            {compare::view()}
            {list::view(entries)}
        </div>
    }
    .into_any()
}

/// What the list does and does not cover.
fn scope(entries: &[Entry]) -> AnyView {
    let Some(checked) = run::state().checked.get() else {
        return "Press Check to look for races, bad indices and slow accesses.".into_any();
    };
    if let Some(change) = run::state().change_since(checked.claim) {
        return format!("{}. Check it again.", change.since_it_was("checked")).into_any();
    }
    let findings: Vec<_> =
        entries.iter().filter(|entry| !entry.is_stale()).map(|entry| entry.finding.clone()).collect();
    let Checked { report: Some(report), .. } = &checked.value else {
        return format!("Checked with this input: {}.", tally(&findings, false)).into_any();
    };
    let coverage = &report.coverage;
    let unseen = coverage.never_ran().map_or(String::new(), |unseen| format!("; {unseen}"));
    let mut text = format!(
        "Checked with this input: {}{unseen}. {}",
        tally(&findings, coverage.has_gaps()),
        coverage.describe()
    );
    if report.run.ending != Ending::Finished {
        text += " The program did not run to its end.";
    }
    for sentence in report.describe_reruns() {
        text += &format!(" {sentence}");
    }
    let is_thinned = report.run.ending == Ending::Finished && !coverage.left_out.is_empty();
    let rest = is_thinned.then(|| view! { " " <button class="link" on:click=|_| run::intend(Controller::check_all)>"Check all of it"</button> });
    view! { {prose(&text)} {rest} }.into_any()
}
