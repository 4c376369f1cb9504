//! One finding in the list: its text, its places, and what can be done about it.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use warpscope_base::finding::{Finding, Moment, Severity};
use warpscope_base::insertion::{Insertion, allow_comment, insert};
use warpscope_base::source::{FileId, Span};
use warpscope_protocol::debug::Move;

use super::actions;
use super::entries::Entry;
use crate::editor;
use crate::run;
use crate::state::app;
use crate::widgets::{self, icon, icons, prose};

pub fn view(entry: &Entry) -> AnyView {
    let Entry { finding, sources, .. } = entry;
    let (severity, picture) = match finding.kind.severity() {
        Severity::Error => ("error", icons::ERROR),
        Severity::Warning => ("warning", icons::WARNING),
        Severity::Note => ("note", icons::INFO),
    };
    let line = |span: Span| (span.file, sources.line(span));
    let other = finding.other.filter(|&other| finding.span.map(line) != Some(line(other)));
    let places = [finding.span, other].into_iter().flatten().map(|span| place(entry, span)).collect_view();
    let lines = [finding.span, finding.other].map(|span| span.map(line));
    let is_chosen = {
        let finding = finding.clone();
        move || app().finding.read().as_ref() == Some(&finding)
    };
    let at_least = if finding.is_count_partial() { "at least " } else { "" };
    let is_at_cursor = move || app().line.get().is_some_and(|line| lines.contains(&Some(line)));
    let on_click = {
        let entry = entry.clone();
        move |_| choose(&entry)
    };
    view! {
        <li class=format!("finding is-{severity}") class:stale=entry.is_stale() class:chosen=is_chosen class:at-cursor=is_at_cursor on:click=on_click>
            <span class="severity" role="img" aria-label=severity>{icon(picture)}</span>
            <div class="what">
                <p>
                    <b class="kind">{finding.kind.name()}</b> " " {prose(&finding.message)}
                    {(finding.count > 1).then(|| view! { <span class="times">{format!(" ({at_least}{} times)", widgets::grouped(finding.count))}</span> })}
                </p>
                {dispatches(finding)}
                {finding.help.as_ref().map(|help| view! { <p class="help">{prose(help)}</p> })}
                {finding.guess.as_ref().map(|guess| view! { <p class="help">{prose(guess)}</p> })}
            </div>
            <div class="actions">{places} {(!entry.is_stale()).then(|| buttons(entry))}</div>
        </li>
    }
    .into_any()
}

/// In a capture one line serves many dispatches, so it does not tell where a finding is.
fn dispatches(finding: &Finding) -> Option<AnyView> {
    if !app().is_capture.get() {
        return None;
    }
    let text = format!("in {}", finding.dispatches.as_ref()?);
    Some(view! { <p class="help">{prose(&text)}</p> }.into_any())
}

/// Marks it in the editor, and in an open debugger follows its thread.
fn choose(entry: &Entry) {
    let finding = &entry.finding;
    app().finding.set(Some(finding.clone()));
    if !entry.is_in_place() {
        return;
    }
    if untrack(crate::debug::is_open)
        && let Some(moment) = finding.moment
    {
        run::intend(|controller| controller.go(Move::Follow(moment.thread)));
    }
    if let Some(span) = finding.span {
        editor::reveal(span);
    }
}

fn place(entry: &Entry, span: Span) -> AnyView {
    let line = entry.sources.line(span);
    let label = match span.file {
        FileId::MAIN => format!("line {line}"),
        file => format!("{}:{line}", entry.sources.file(file).name),
    };
    let is_in_place = entry.is_in_place();
    let go = move |event: MouseEvent| {
        event.stop_propagation();
        if is_in_place {
            editor::select(span);
        } else {
            // Its offsets are an older text's, so the line with its number is the best guess.
            editor::select(app().sources.read_untracked().line_span(span.file, line));
        }
    };
    view! { <button class="link place" on:click=go>{label}</button> }.into_any()
}

fn buttons(entry: &Entry) -> AnyView {
    let finding = &entry.finding;
    let inspect =
        |moment| debug_button(entry, moment, "Inspect", "Open the debugger at this step, in this thread");
    let inspect_other = |moment| {
        if finding.kind.follows_a_value() {
            debug_button(entry, moment, "Where it is used", "Open the debugger where the value ends up")
        } else {
            debug_button(entry, moment, "Other thread", "Open the debugger at the other access")
        }
    };
    view! {
        {fix_button(finding)}
        {finding.moment.map(inspect)}
        {finding.other_moment.map(inspect_other)}
        {allow_button(entry)}
    }
    .into_any()
}

fn fix_button(finding: &Finding) -> Option<AnyView> {
    if finding.fix.is_empty() {
        return None;
    }
    let fix = finding.fix.clone();
    let press = move |event: MouseEvent| {
        event.stop_propagation();
        edit_and_check(&fix);
    };
    let title = "Put in what the advice names, and check again";
    Some(
        view! { <button class="primary" title=title on:click=press>{Insertion::FIX_TITLE}</button> }
            .into_any(),
    )
}

fn debug_button(entry: &Entry, moment: Moment, label: &'static str, title: &'static str) -> AnyView {
    let Entry { finding, is_check, .. } = entry.clone();
    let open = move |event: MouseEvent| {
        event.stop_propagation();
        app().finding.set(Some(finding.clone()));
        match run::state().checked.get_untracked() {
            Some(checked) if is_check => {
                actions::debug_at(&checked.value.recording, finding.schedule, moment)
            }
            // A plain run takes its threads in another order than the debugger, so it has to be found again.
            _ => run::intend(|controller| controller.inspect(finding.clone())),
        }
    };
    view! { <button title=title on:click=open>{icon(icons::BUG)} {label}</button> }.into_any()
}

/// Offered for what may be intended, in the user's own files.
fn allow_button(entry: &Entry) -> Option<AnyView> {
    let comment = allow_comment(&entry.finding, app().language.get_untracked()?, &entry.sources)?;
    let is_in_own_file = usize::from(comment.file.0) < app().project.read_untracked().files.len();
    if !(entry.is_check && is_in_own_file) {
        return None;
    }
    let allow = move |_| edit_and_check(std::slice::from_ref(&comment));
    let title = "It is intended: silence it with a comment";
    Some(view! { <button class="quiet" title=title on:click=allow>"Allow"</button> }.into_any())
}

fn edit_and_check(insertions: &[Insertion]) {
    app().edit(|project| insert(&mut project.files, insertions));
    actions::check_as_asked();
}
