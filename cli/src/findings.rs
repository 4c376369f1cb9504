//! Findings as rustc prints them, and as JSON.

use std::io::IsTerminal;
use std::ops::Range;

use codespan_reporting::diagnostic::{self, Diagnostic, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::{ColorChoice, StandardStream};
use codespan_reporting::term::{self, Chars, Config, DisplayStyle};
use serde_json::{Value as Json, json};
use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::source::{Columns, FileId, Sources, Span};

/// An excerpt of a longer line would fill the screen.
const LONGEST_EXCERPT: usize = 400;

/// Prints to standard error.
pub fn print(sources: &Sources, findings: &[Finding]) {
    let colour = if std::io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
    let out = StandardStream::stderr(colour);
    for finding in findings {
        let mut notes: Vec<_> = finding.help.iter().map(|help| format!("help: {help}")).collect();
        notes.extend((finding.count > 1).then(|| format!("note: this happened {} times", finding.count)));
        let primary = finding.span.map(|span| Label::primary(span.file, span.range()));
        let other = finding
            .other
            .map(|span| Label::secondary(span.file, span.range()).with_message(other_label(finding.kind)));
        let severity = match finding.kind.severity() {
            Severity::Error => diagnostic::Severity::Error,
            Severity::Warning => diagnostic::Severity::Warning,
            Severity::Note => diagnostic::Severity::Note,
        };
        let diagnostic = Diagnostic::new(severity)
            .with_code(finding.kind.name())
            .with_message(&finding.message)
            .with_labels(primary.into_iter().chain(other).collect())
            .with_notes(notes);
        let is_long =
            |span: Span| sources.line_span(span.file, sources.line(span)).range().len() > LONGEST_EXCERPT;
        let is_long = [finding.span, finding.other].into_iter().flatten().any(is_long);
        let display_style = if is_long { DisplayStyle::Medium } else { DisplayStyle::Rich };
        let config = Config { display_style, chars: Chars::ascii(), ..Config::default() };
        _ = term::emit_to_write_style(&mut out.lock(), &config, &Excerpts(sources), &diagnostic);
    }
}

fn other_label(kind: Kind) -> &'static str {
    if matches!(kind, Kind::DataRace | Kind::SameValueRace) { "the other access" } else { "see also" }
}

pub fn to_json(sources: &Sources, finding: &Finding) -> Json {
    let place =
        |span: Option<Span>| span.map(|span| sources.place(span.file, span.start, Columns::Characters));
    let file = |span: Option<Span>| span.map(|span| &sources.file(span.file).name);
    let (here, other) = (place(finding.span), place(finding.other));
    let mut json = json!({
        "kind": finding.kind,
        "severity": finding.kind.severity(),
        "file": file(finding.span),
        "line": here.map(|it| it.line),
        "column": here.map(|it| it.column),
        "other_file": file(finding.other),
        "other_line": other.map(|it| it.line),
        "other_column": other.map(|it| it.column),
        "variable": finding.variable,
        "message": finding.message,
        "help": finding.help,
        "count": finding.count,
    });
    if let Some(object) = json.as_object_mut() {
        object.retain(|_, value| !value.is_null());
    }
    json
}

struct Excerpts<'a>(&'a Sources);

impl<'a> Files<'a> for Excerpts<'a> {
    type FileId = FileId;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: FileId) -> Result<&'a str, Error> {
        Ok(&self.0.file(file).name)
    }

    fn source(&'a self, file: FileId) -> Result<&'a str, Error> {
        Ok(&self.0.file(file).text)
    }

    fn line_index(&'a self, file: FileId, byte: usize) -> Result<usize, Error> {
        Ok(self.0.lines(file).line(byte as u32) as usize - 1)
    }

    fn line_range(&'a self, file: FileId, index: usize) -> Result<Range<usize>, Error> {
        let start = |index: usize| self.0.line_span(file, index as u32 + 1).start as usize;
        Ok(start(index)..start(index + 1))
    }
}
