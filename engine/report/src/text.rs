//! A finding as rustc would print it.

use std::ops::Range;

use codespan_reporting::diagnostic::{self, Diagnostic, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::{NoColor, WriteColor};
use codespan_reporting::term::{self, Chars, Config, DisplayStyle};
use warpscope_base::finding::{Finding, Severity};
use warpscope_base::source::{FileId, Sources, Span};

/// An excerpt of a longer line would fill the screen.
const LONGEST_EXCERPT: usize = 400;

/// Without colours. `notes` follow the finding's own, each in the style of its `help`.
pub fn to_text(sources: &Sources, finding: &Finding, notes: &[String]) -> String {
    let mut out = NoColor::new(Vec::new());
    write(&mut out, sources, finding, notes);
    String::from_utf8_lossy(&out.into_inner()).into_owned()
}

/// What a closed stream does not take is lost.
pub fn write(out: &mut impl WriteColor, sources: &Sources, finding: &Finding, notes: &[String]) {
    let is_on_long_line =
        |span: Span| sources.line_span(span.file, sources.line(span)).range().len() > LONGEST_EXCERPT;
    let omits_excerpts = [finding.span, finding.other].into_iter().flatten().any(is_on_long_line);
    let display_style = if omits_excerpts { DisplayStyle::Medium } else { DisplayStyle::Rich };
    let config = Config { display_style, chars: Chars::ascii(), ..Config::default() };
    let diagnostic = diagnostic(finding).with_notes_iter(notes.iter().map(|note| format!("note: {note}")));
    _ = term::emit_to_write_style(out, &config, &Excerpts(sources), &diagnostic);
}

fn diagnostic(finding: &Finding) -> Diagnostic<FileId> {
    let mut labels = Vec::new();
    if let Some(span) = finding.span {
        labels.push(Label::primary(span.file, span.range()));
    }
    if let Some(span) = finding.other {
        labels.push(Label::secondary(span.file, span.range()).with_message(finding.kind.other_label()));
    }

    let mut notes = finding.advice();
    if let Some(dispatches) = &finding.dispatches {
        notes.push(format!("note: in {dispatches}"));
    }
    if finding.count > 1 {
        let at_least = if finding.is_count_partial() { "at least " } else { "" };
        notes.push(format!("note: this happened {at_least}{} times", finding.count));
    }

    let severity = match finding.kind.severity() {
        Severity::Error => diagnostic::Severity::Error,
        Severity::Warning => diagnostic::Severity::Warning,
        Severity::Note => diagnostic::Severity::Note,
    };
    Diagnostic::new(severity)
        .with_code(finding.kind.name())
        .with_message(&finding.message)
        .with_labels(labels)
        .with_notes(notes)
}

/// The sources, as codespan reads them. It counts lines from 0.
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
