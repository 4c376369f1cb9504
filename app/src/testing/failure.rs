//! Why a test failed, with a way from each reason to its code and to the debugger.

use leptos::prelude::*;
use warpscope_base::finding::{Finding, Moment};
use warpscope_base::machine::{HOST, Schedule};
use warpscope_base::source::{FileId, Sources, Span};
use warpscope_launch::recording::Actions;
use warpscope_protocol::testing::{self, Element, Miss, Test, TestReport};

use super::results::Outcome;
use super::{actions, opened};
use crate::editor;
use crate::widgets::{icon, icons, prose};

/// The rest are for Check to list, once the test is open.
const MOST_FINDINGS: usize = 10;

struct Failure<'a> {
    test: &'a Test,
    report: &'a TestReport,
    sources: Sources,
}

pub fn view(test: &Test, outcome: &Outcome) -> AnyView {
    let report = &outcome.report;
    let failure = Failure { test, report, sources: report.sources(&outcome.project) };
    let unlisted = report.findings.len().saturating_sub(MOST_FINDINGS);
    view! {
        <ul class="reasons">
            {report.misses.iter().map(|miss| failure.miss(miss)).collect_view()}
            {report.findings.iter().take(MOST_FINDINGS).map(|finding| failure.finding(finding)).collect_view()}
            {(unlisted > 0).then(|| view! { <li class="help">{format!("and {unlisted} more")}</li> })}
            {(!report.log.is_empty()).then(|| view! { <li><details><summary>"What it printed"</summary><pre>{report.log.join("\n")}</pre></details></li> })}
        </ul>
    }
    .into_any()
}

impl Failure<'_> {
    fn miss(&self, miss: &Miss) -> AnyView {
        view! {
            <li><p>{prose(&miss.message)}</p></li>
            {miss.elements.iter().map(|element| self.element(element)).collect_view()}
        }
        .into_any()
    }

    fn element(&self, Element { message, store, remark, .. }: &Element) -> AnyView {
        let origin = store.iter().map(|store| format!("stored by {}", store.who)).chain(remark.clone());
        let origin = origin.map(|part| format!(" · {part}")).collect::<String>();
        view! {
            <li class="element">
                <p>{prose(message)}<span class="help">{prose(&origin)}</span></p>
                {store.as_ref().map(|store| self.place(store.span))}
                {store.as_ref().map(|store| self.inspect_button(Actions::default(), None, store.moment))}
            </li>
        }
        .into_any()
    }

    fn finding(&self, finding: &Finding) -> AnyView {
        // A fault on the CPU, such as a failed assertion, has no moment of its own: it is where the run ends.
        let end = (self.report.is_checked && finding.is_error())
            .then_some(Moment { position: u64::MAX, thread: HOST });
        let actions = &self.report.checked_actions;
        let inspect = finding
            .moment
            .or(end)
            .map(|moment| self.inspect_button(actions.clone(), finding.schedule, moment));
        view! {
            <li>
                <p><b class="kind">{finding.kind.name()}</b> " " {prose(&finding.message)}</p>
                {finding.span.map(|span| self.place(span))}
                {inspect}
            </li>
        }
        .into_any()
    }

    fn place(&self, span: Span) -> AnyView {
        let test = self.test.clone();
        let go = move |_| {
            if span.file == FileId::LAUNCH {
                opened::open(&test);
            }
            editor::select(span);
        };
        view! { <button class="link place" on:click=go>{testing::place(&self.sources, span)}</button> }
            .into_any()
    }

    fn inspect_button(&self, actions: Actions, schedule: Option<Schedule>, moment: Moment) -> AnyView {
        let test = self.test.clone();
        let open = move |_| actions::inspect(&test, actions.clone(), schedule, moment);
        view! {
            <button title="Open the test in the debugger at this step, in this thread" on:click=open>
                {icon(icons::BUG)} "Inspect"
            </button>
        }
        .into_any()
    }
}
