//! The one list of findings: the compiler's, the last run's and Check's.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use warpscope_base::finding::{Finding, Kind, Moment, Severity};
use warpscope_base::source::{FileId, Language, Sources, Span};
use warpscope_base::words::count;
use warpscope_protocol::run::Ending;

use super::{Dated, STATE, compare};
use crate::editor::{self, Decoration};
use crate::shell::{self, Dock, Tab};
use crate::state::{DebugTarget, app};
use crate::widgets::{self, icon, icons, prose};

pub const TITLE: &str = "Findings";

/// More than anyone reads, and few enough to draw at every keystroke.
const MOST_SHOWN: usize = 200;

#[derive(PartialEq)]
struct Ran {
    findings: Vec<Finding>,
    /// Its moments are the debugger's.
    is_check: bool,
}

static RAN: LazyLock<RwSignal<Option<Arc<Dated<Ran>>>>> = LazyLock::new(RwSignal::default);

#[derive(Clone, PartialEq)]
struct Entry {
    finding: Finding,
    sources: Arc<Sources>,
    is_check: bool,
    is_stale: bool,
}

pub fn install() {
    let app = app();
    LazyLock::force(&RAN);
    // An animation reports at every frame, mostly with the same findings.
    let latest = Memo::new(move |_| {
        let report = app.report.get();
        let is_check = report
            .as_ref()
            .zip(STATE.checked.get())
            .is_some_and(|(report, checked)| Arc::ptr_eq(report, &checked.value.run));
        let findings = report.as_ref().map_or_else(|| app.refusal.get(), |report| report.findings.clone());
        (report.is_some().then(|| app.runs.get_untracked()), findings, is_check)
    });
    Effect::new(move || {
        let (_, findings, is_check) = latest.get();
        let had_errors =
            RAN.read_untracked().as_ref().is_some_and(|it| it.value.findings.iter().any(Finding::is_error));
        if findings.iter().any(Finding::is_error) && !had_errors {
            shell::show_tab(TITLE);
        }
        RAN.set(Some(Dated::now()(Ran { findings, is_check })));
    });
    let entries = Memo::new(|_| entries());
    Tab::new(Dock::Bottom, 0, TITLE, move || view(entries))
        .badge(move || {
            entries.read().iter().filter(|it| it.finding.kind.severity() != Severity::Note).count()
        })
        .add();

    let fresh = move || {
        let compiled = app.analysis.get();
        let is_new = |it: &&Entry| !it.is_stale && !compiled.findings.contains(&it.finding);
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
        let is_listed =
            |it: &Finding| entries.read().iter().any(|entry| !entry.is_stale && entry.finding == *it);
        let spans = app.finding.get().filter(is_listed).map_or([None; 2], |it| [it.span, it.other]);
        spans.into_iter().flatten().map(|span| Decoration::span(span).class("finding-place")).collect()
    });
}

/// Lists the findings of a check that another feature made of the open project.
pub fn show_findings(findings: Vec<Finding>) {
    RAN.set(Some(Dated::now()(Ran { findings, is_check: true })));
}

fn entries() -> Vec<Entry> {
    let (analysis, sources) = (app().analysis.get(), app().sources.get());
    let compiled = analysis.findings.iter().map(|it| Entry {
        finding: it.clone(),
        sources: sources.clone(),
        is_check: false,
        is_stale: false,
    });
    let mut entries: Vec<_> = compiled.collect();
    if let Some(ran) = RAN.get() {
        let is_stale = ran.is_stale();
        // What a compiler finds is known afresh at every keystroke.
        let is_static = |it: &Finding| {
            it.moment.is_none()
                && matches!(
                    it.kind,
                    Kind::CompileError | Kind::LaunchError | Kind::CompileWarning | Kind::NonUniformBarrier
                )
        };
        let is_known = |it: &Finding| {
            analysis.findings.iter().any(|known| (known.kind, known.span) == (it.kind, it.span))
        };
        let is_outdated = ran.project != app().project.get();
        for finding in
            ran.value.findings.iter().filter(|it| !(is_known(it) || (is_outdated && is_static(it))))
        {
            entries.push(Entry {
                finding: finding.clone(),
                sources: ran.sources.clone(),
                is_check: ran.value.is_check,
                is_stale,
            });
        }
    }
    entries.sort_by_key(|it| (it.is_stale, it.finding.kind.severity()));
    entries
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
fn scope(entries: &[Entry]) -> String {
    let ran = RAN.get();
    let Some(ran) = ran.as_ref().filter(|it| it.value.is_check) else {
        return "Press Check to look for races, bad indices and slow accesses.".into();
    };
    if ran.is_stale() {
        return "The program has changed since it was checked. Check it again.".into();
    }
    let findings: Vec<_> = entries.iter().map(|it| it.finding.clone()).collect();
    let mut text = format!("Checked with this input: {}.", super::tally(&findings));
    if let Some(checked) = STATE.checked.get().filter(|it| it.value.run.findings == ran.value.findings) {
        let report = &checked.value.report;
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
    }
    text
}

fn row(entry: &Entry) -> AnyView {
    let Entry { finding, sources, is_stale, .. } = entry;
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
    let is_stale = *is_stale;
    let choose = move |_| {
        app().finding.set(Some(chosen.clone()));
        if !is_stale {
            chosen.moment.inspect(|moment| app().thread.set(Some(moment.thread)));
            chosen.span.inspect(|span| editor::reveal(*span));
        }
    };
    view! {
        <li class=format!("finding is-{severity}") class:stale=is_stale class:chosen=is_chosen class:at-cursor=is_at_cursor on:click=choose>
            <span class="severity" role="img" aria-label=severity>{icon(picture)}</span>
            <div class="what">
                <p>
                    <b class="kind">{finding.kind.name()}</b> " " {prose(&finding.message)}
                    {(finding.count > 1).then(|| view! { <span class="times">{format!(" ({} times)", widgets::grouped(finding.count))}</span> })}
                </p>
                {finding.help.as_ref().map(|help| view! { <p class="help">{prose(help)}</p> })}
            </div>
            <div class="actions">{places} {(!is_stale).then(|| actions(entry))}</div>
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
    let is_stale = entry.is_stale;
    let go = move |event: leptos::ev::MouseEvent| {
        event.stop_propagation();
        editor::select(if is_stale {
            app().sources.read_untracked().line_span(span.file, line)
        } else {
            span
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
            if is_check {
                app().debug(DebugTarget::At(moment))
            } else {
                super::debug_after_check(finding.clone())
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
    view! {
        {finding.moment.map(|moment| debug(moment, "Inspect", "Open the debugger at this step, in this thread"))}
        {finding.other_moment.map(|moment| debug(moment, "Other thread", "Open the debugger at the other access"))}
        {allow}
    }
    .into_any()
}

fn allow(kind: Kind, span: Span) {
    let sources = app().sources.get_untracked();
    let line = sources.line_span(span.file, sources.line(span));
    let opener = if app().language.get_untracked() == Some(Language::Tgpu) { ";" } else { "//" };
    let text = sources.text(line);
    let indent = &text[..text.len() - text.trim_start().len()];
    let comment = format!("{indent}{opener} warpscope: allow({})\n", kind.name());
    app().edit(|project| {
        project.files[usize::from(span.file.0)].text.insert_str(line.start as usize, &comment)
    });
    super::check_as_asked();
}
