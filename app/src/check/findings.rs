//! The Findings tab, and the findings' marks in the editor.

use leptos::prelude::*;
use warpscope_base::finding::{Finding, Kind, Moment, Severity};
use warpscope_base::insertion::{Insertion, insert};
use warpscope_base::source::{FileId, Language, Span};
use warpscope_base::words::count;
use warpscope_controller::{Checked, tally};
use warpscope_protocol::debug::Move;
use warpscope_protocol::run::Ending;

use super::entries::{self, Entry};
use super::{actions, compare};
use crate::editor::{self, Decoration};
use crate::run::{self, Controller, Cue};
use crate::shell::{self, Dock, Tab};
use crate::state::app;
use crate::widgets::{self, icon, icons, prose};

/// More than anyone reads, and few enough to draw at every keystroke.
const MOST_SHOWN: usize = 200;

pub fn install() {
    let (app, state) = (app(), run::state());
    let has_run_into_errors = Memo::new(move |_| {
        let has_any = |findings: &[Finding]| findings.iter().any(Finding::is_error);
        state.report().is_some_and(|report| has_any(&report.findings))
            || state.refusal.get().is_some_and(|refusal| state.change_since(refusal.claim).is_none())
            || state.checked.get().is_some_and(|checked| {
                state.change_since(checked.claim).is_none() && has_any(&checked.value.findings)
            })
    });
    Effect::new(move || _ = has_run_into_errors.get().then(|| shell::show_tab(actions::FINDINGS_TAB)));
    run::on_cue(|cue| {
        if let Cue::Inspecting(finding) = cue {
            crate::state::app().finding.set(Some(finding.clone()));
        }
    });
    let entries = Memo::new(|_| entries::all());
    Tab::new(Dock::Bottom, 0, actions::FINDINGS_TAB, move || view(entries))
        .badge(move || {
            entries.read().iter().filter(|it| it.finding.kind.severity() != Severity::Note).count()
        })
        .add();

    let fresh = move || {
        let compiled = app.analysis.get();
        let is_new = |entry: &&Entry| !entry.is_stale() && !compiled.findings.contains(&entry.finding);
        entries.read().iter().filter(is_new).map(|it| it.finding.clone()).collect::<Vec<_>>()
    };
    editor::underline(move || {
        let twin = |it: &Finding| {
            let mut twin = it.clone();
            twin.span = it
                .other
                .filter(|_| it.other != it.span && matches!(it.kind, Kind::DataRace | Kind::SameValueRace));
            twin
        };
        fresh().iter().flat_map(|it| [twin(it), it.clone()]).collect()
    });
    editor::decorate(move || {
        let is_listed = |finding: &Finding| {
            entries.read().iter().any(|entry| entry.is_in_place() && entry.finding == *finding)
        };
        let spans = app.finding.get().filter(is_listed).map_or([None; 2], |it| [it.span, it.other]);
        spans.into_iter().flatten().map(|span| Decoration::span(span).class("finding-place")).collect()
    });
}

fn view(entries: Memo<Vec<Entry>>) -> AnyView {
    let list = move || {
        let entries = entries.read();
        let more = entries.len().checked_sub(MOST_SHOWN).filter(|&more| more > 0);
        view! {
            <ul class="findings" aria-label="Findings">{entries.iter().take(MOST_SHOWN).map(row).collect_view()}</ul>
            {more.map(|more| view! { <p class="findings-note">{format!("and {more} more")}</p> })}
        }
    };
    view! {
        <div class="findings-pane">
            <div class="toolbar">
                <span>{move || scope(&entries.read())}</span>
                {compare::button()}
            </div>
            {compare::view()}
            {list}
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
    let mut text = format!(
        "Checked with this input: {}. {}",
        tally(&findings, coverage.has_gaps()),
        coverage.describe()
    );
    if report.run.ending != Ending::Finished {
        text += " The program did not run to its end.";
    }
    if report.orders > 0 {
        text += &format!(" Rerun in {} of threads.", count(report.orders.into(), "other order"));
    }
    if !report.widths.is_empty() {
        text += &format!(
            " Rerun with subgroups of {}.",
            report.widths.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")
        );
    }
    let is_thinned = report.run.ending == Ending::Finished && !coverage.left_out.is_empty();
    let rest = is_thinned.then(|| view! { " " <button class="link" on:click=|_| run::intend(Controller::check_all)>"Check all of it"</button> });
    view! { {prose(&text)} {rest} }.into_any()
}

fn row(entry: &Entry) -> AnyView {
    let Entry { finding, sources, .. } = entry;
    let (severity, picture) = match finding.kind.severity() {
        Severity::Error => ("error", icons::ERROR),
        Severity::Warning => ("warning", icons::WARNING),
        Severity::Note => ("note", icons::INFO),
    };
    let line = |span: Span| (span.file, sources.line(span));
    let other = finding.other.filter(|&other| finding.span.map(line) != Some(line(other)));
    let places = [finding.span, other].into_iter().flatten().map(|span| place(entry, span)).collect_view();
    let (chosen, lines) = (finding.clone(), [finding.span, finding.other].map(|span| span.map(line)));
    let is_chosen = {
        let finding = finding.clone();
        move || app().finding.read().as_ref() == Some(&finding)
    };
    let is_at_cursor = move || app().line.get().is_some_and(|line| lines.contains(&Some(line)));
    let is_in_place = entry.is_in_place();
    let choose = move |_| {
        app().finding.set(Some(chosen.clone()));
        if is_in_place {
            if untrack(crate::debug::is_open)
                && let Some(moment) = chosen.moment
            {
                run::intend(|controller| controller.go(Move::Follow(moment.thread)));
            }
            chosen.span.inspect(|span| editor::reveal(*span));
        }
    };
    view! {
        <li class=format!("finding is-{severity}") class:stale=entry.is_stale() class:chosen=is_chosen class:at-cursor=is_at_cursor on:click=choose>
            <span class="severity" role="img" aria-label=severity>{icon(picture)}</span>
            <div class="what">
                <p>
                    <b class="kind">{finding.kind.name()}</b> " " {prose(&finding.message)}
                    {(finding.count > 1).then(|| view! { <span class="times">{format!(" ({} times)", widgets::grouped(finding.count))}</span> })}
                </p>
                {finding.help.as_ref().map(|help| view! { <p class="help">{prose(help)}</p> })}
            </div>
            <div class="actions">{places} {(!entry.is_stale()).then(|| actions(entry))}</div>
        </li>
    }
    .into_any()
}

fn place(entry: &Entry, span: Span) -> AnyView {
    let line = entry.sources.line(span);
    let label = match span.file {
        FileId::MAIN => format!("line {line}"),
        file => format!("{}:{line}", entry.sources.file(file).name),
    };
    let is_in_place = entry.is_in_place();
    let go = move |event: leptos::ev::MouseEvent| {
        event.stop_propagation();
        editor::select(if is_in_place {
            span
        } else {
            app().sources.read_untracked().line_span(span.file, line)
        });
    };
    view! { <button class="link place" on:click=go>{label}</button> }.into_any()
}

fn actions(entry: &Entry) -> AnyView {
    let debug = |moment: Moment, label: &'static str, title: &'static str| {
        let (finding, is_check) = (entry.finding.clone(), entry.is_check);
        let open = move |event: leptos::ev::MouseEvent| {
            event.stop_propagation();
            app().finding.set(Some(finding.clone()));
            match run::state().checked.get_untracked() {
                Some(checked) if is_check => actions::debug_at(&checked.value.recording, moment),
                _ => run::intend(|controller| controller.inspect(finding.clone())),
            }
        };
        view! { <button title=title on:click=open>{icon(icons::BUG)} {label}</button> }
    };
    let finding = &entry.finding;
    let can_allow = entry.is_check
        && (finding.kind == Kind::DataRace || !finding.is_error())
        && finding.kind != Kind::CompileWarning;
    let allow = finding.span.filter(|span| can_allow && usize::from(span.file.0) < app().project.read_untracked().files.len()).map(|span| {
        let kind = finding.kind;
        view! { <button class="quiet" title="It is intended: silence it with a comment" on:click=move |_| allow(kind, span)>"Allow"</button> }
    });
    let cure = (!finding.fix.is_empty()).then(|| {
        let fix = finding.fix.clone();
        let press = move |event: leptos::ev::MouseEvent| {
            event.stop_propagation();
            edit_and_check(&fix);
        };
        view! { <button class="primary" title="Put in what the advice names, and check again" on:click=press>"Add the barrier"</button> }
    });
    view! {
        {cure}
        {finding.moment.map(|moment| debug(moment, "Inspect", "Open the debugger at this step, in this thread"))}
        {finding.other_moment.map(|moment| debug(moment, "Other thread", "Open the debugger at the other access"))}
        {allow}
    }
    .into_any()
}

fn allow(kind: Kind, span: Span) {
    let sources = app().sources.get_untracked();
    let line = sources.line_span(span.file, sources.line(span));
    let opener = app().language.get_untracked().unwrap_or(Language::Script).comment_opener();
    let text = sources.text(line);
    let indent = &text[..text.len() - text.trim_start().len()];
    let comment = format!("{indent}{opener} warpscope: allow({})\n", kind.name());
    edit_and_check(&[Insertion { file: span.file, at: line.start, text: comment }]);
}

fn edit_and_check(insertions: &[Insertion]) {
    app().edit(|project| insert(&mut project.files, insertions));
    actions::check_as_asked();
}
