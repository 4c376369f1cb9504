//! What features draw on the text: decorations, and findings underlined.

use std::sync::atomic::{AtomicU32, Ordering};

use leptos::prelude::*;
use serde_json::{Value as Json, json};
use warpscope_base::finding::Finding;
use warpscope_base::source::{FileId, Sources, Span};

use super::bridge::{self, Range};
use crate::state::app;

/// Start with [`Decoration::line`] or [`Decoration::span`], and add any of the rest.
#[derive(Clone, Debug)]
pub struct Decoration {
    span: Span,
    /// Monaco's `IModelDecorationOptions`.
    options: Json,
}

impl Decoration {
    pub fn line(file: FileId, line: u32) -> Self {
        let span = app().sources.read_untracked().line_span(file, line);
        Self { span, options: json!({ "isWholeLine": true, "showIfCollapsed": true }) }
    }

    pub fn span(span: Span) -> Self {
        Self { span, options: json!({}) }
    }

    fn with(mut self, option: &str, value: Json) -> Self {
        self.options[option] = value;
        self
    }

    /// A class for the background.
    pub fn class(self, class: &str) -> Self {
        self.with("className", class.into())
    }

    /// A class for a mark left of the line number, and its tooltip.
    pub fn glyph(self, class: &str, tooltip: &str) -> Self {
        self.with("glyphMarginClassName", class.into())
            .with("glyphMarginHoverMessage", json!({ "value": tooltip }))
    }

    /// A class for the strip between the line number and the text, and its tooltip.
    pub fn strip(self, class: &str, tooltip: &str) -> Self {
        self.with("linesDecorationsClassName", class.into()).with("linesDecorationsTooltip", tooltip.into())
    }

    /// Text after the end that is no part of the file. `inline-note` is the usual class.
    pub fn after(self, text: &str, class: &str) -> Self {
        // Monaco's `InjectedTextCursorStops.None`.
        const NO_CURSOR_STOPS: u32 = 3;
        self.with(
            "after",
            json!({ "content": text, "inlineClassName": class, "cursorStops": NO_CURSOR_STOPS }),
        )
    }
}

pub fn decorate(decorations: impl Fn() -> Vec<Decoration> + 'static) {
    keep_marked(Box::new(move || {
        let decorations = decorations();
        let sources = app().sources.get_untracked();
        let mark = |Decoration { span, options }| {
            let range = Range::of(&sources, span);
            json!({ "file": span.file, "range": range, "decoration": options })
        };
        decorations.into_iter().map(mark).collect()
    }));
}

/// Underlines findings, with their messages on hover.
pub fn underline(findings: impl Fn() -> Vec<Finding> + 'static) {
    keep_marked(Box::new(move || {
        let findings = findings();
        let sources = app().sources.get_untracked();
        findings.iter().filter_map(|finding| marker(&sources, finding)).collect()
    }));
}

fn marker(sources: &Sources, finding: &Finding) -> Option<Json> {
    let span = finding.span?;
    let help = finding.help.iter().chain(&finding.guess).map(|line| format!("\n{line}")).collect::<String>();
    let marker = json!({
        "severity": finding.kind.severity(),
        "message": format!("{}{help}", finding.message),
        "code": finding.kind.name(),
    });
    Some(json!({ "file": span.file, "range": Range::of(sources, span), "marker": marker }))
}

/// Each call has a set of marks of its own, which the next value of `marks` replaces.
pub fn keep_marked(marks: Box<dyn Fn() -> Json>) {
    static OWNERS: AtomicU32 = AtomicU32::new(0);
    let owner = OWNERS.fetch_add(1, Ordering::Relaxed);
    Effect::new(move || bridge::set_marks(owner, &marks().to_string()));
    on_cleanup(move || bridge::set_marks(owner, "[]"));
}
