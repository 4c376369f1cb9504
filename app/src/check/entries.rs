//! The one list of findings: the compiler's, Check's, and those of the run on the screen.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Sources;
use warpscope_launch::recording::Change;

use crate::run::{self, Claim};
use crate::state::app;

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub finding: Finding,
    /// The text that its places point into.
    pub sources: Arc<Sources>,
    /// Its moments are the debugger's.
    pub is_check: bool,
    /// What has changed since it was found.
    pub change: Option<Change>,
}

impl Entry {
    /// Its places are those of the text in the editor.
    pub fn is_in_place(&self) -> bool {
        self.change != Some(Change::Program)
    }

    /// A run that has gone on has still had what was found in it.
    pub fn is_stale(&self) -> bool {
        matches!(self.change, Some(Change::Program | Change::Inputs))
    }
}

/// The worst first, and those of an earlier version last.
pub fn all() -> Vec<Entry> {
    let state = run::state();
    let mut entries = of_compiler(&app().analysis.get().findings);
    if let Some(refusal) = state.refusal.get()
        && state.change_since(refusal.claim).is_none()
    {
        add(&mut entries, of_compiler(&refusal.value));
    }

    let screen = state.screen.get();
    let screen_change = screen.as_ref().and_then(|screen| state.change_since(Claim::Run(screen.identity)));
    let has_this_program_run = screen.is_some() && screen_change != Some(Change::Program);
    if let Some(checked) = state.checked.get() {
        let change = state.change_since(checked.claim);
        let sources = app().sources_of(checked.value.recording.project());
        // Once the edited program has run, what was found in the old one is of no more use.
        let is_superseded = change == Some(Change::Program) && has_this_program_run;
        if !is_superseded {
            add(&mut entries, listed(&checked.value.findings, &sources, true, change));
        }
    }
    if let Some(screen) = screen {
        let sources = app().sources_of(&screen.project);
        add(&mut entries, listed(&screen.report.findings, &sources, false, screen_change));
    }

    entries.sort_by_key(|entry| (entry.is_stale(), entry.finding.kind.severity()));
    entries
}

fn of_compiler(findings: &[Finding]) -> Vec<Entry> {
    // With no findings the list need not follow the text.
    if findings.is_empty() {
        return Vec::new();
    }
    listed(findings, &app().sources.get(), false, None)
}

fn listed(
    findings: &[Finding],
    sources: &Arc<Sources>,
    is_check: bool,
    change: Option<Change>,
) -> Vec<Entry> {
    let entry =
        |finding: &Finding| Entry { finding: finding.clone(), sources: sources.clone(), is_check, change };
    findings.iter().map(entry).collect()
}

fn add(entries: &mut Vec<Entry>, mut more: Vec<Entry>) {
    // What a compiler finds is known afresh at every keystroke.
    more.retain(|new| !(new.is_stale() && is_found_without_running(&new.finding)));
    let is_found_again = |known: &Entry| more.iter().any(|new| !new.is_stale() && is_same(known, new));
    entries.retain(|known| !(known.is_stale() && is_found_again(known)));
    more.retain(|new| !entries.iter().any(|known| is_same(known, new)));
    entries.extend(more);
}

fn is_found_without_running(finding: &Finding) -> bool {
    use Kind::{BrowserRefuses, CompileError, CompileWarning, LaunchError, NonUniformBarrier, Unsimulated};
    let is_static = matches!(
        finding.kind,
        CompileError | LaunchError | CompileWarning | BrowserRefuses | NonUniformBarrier | Unsimulated
    );
    is_static && finding.moment.is_none()
}

/// A finding of Check's stands for any other of its kind on its line.
fn is_same(known: &Entry, new: &Entry) -> bool {
    let line = |entry: &Entry| entry.finding.span.map(|span| (span.file, entry.sources.line(span)));
    known.finding.kind == new.finding.kind
        && line(known) == line(new)
        && (known.is_check || known.finding.span == new.finding.span)
}
