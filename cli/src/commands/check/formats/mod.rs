//! Findings for other tools to read: a line each, GitHub's annotations, or SARIF.

mod sarif;

use warpscope_base::finding::{Finding, Severity};
use warpscope_base::source::{Columns, FileId, Place, Sources, Span};

pub use self::sarif::Sarif;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Each finding with its code, for a reader
    Text,
    /// A line for each: FILE:LINE:COLUMN: SEVERITY[KIND]: MESSAGE
    Short,
    /// Workflow commands, which GitHub shows as annotations
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

/// A finding, and all that says where on disk it is.
pub struct Located<'a> {
    pub finding: &'a Finding,
    /// One that `--deny` names is an error.
    pub severity: Severity,
    pub sources: &'a Sources,
    /// The file that was checked, which stands for every place that is not on disk.
    pub program: &'a str,
    /// The first so many of the sources are on disk.
    pub saved_files: usize,
    pub is_launch_saved: bool,
}

struct Region<'a> {
    file: &'a str,
    start: Place,
    end: Place,
}

impl<'a> Located<'a> {
    /// `None` in the library, and inside a project file.
    fn region(&self, span: Option<Span>) -> Option<Region<'a>> {
        let span = span?;
        let is_saved = match span.file {
            FileId::LAUNCH => self.is_launch_saved,
            file => usize::from(file.0) < self.saved_files,
        };
        let place = |offset| self.sources.place(span.file, offset, Columns::Characters);
        let file = &self.sources.file(span.file).name;
        is_saved.then(|| Region { file, start: place(span.start), end: place(span.end) })
    }

    fn message(&self) -> String {
        let message = &self.finding.message;
        match self.finding.span {
            Some(span) if self.region(Some(span)).is_none() => {
                format!("in {}:{}: {message}", self.sources.file(span.file).name, self.sources.line(span))
            }
            _ => message.clone(),
        }
    }

    fn message_with_advice(&self) -> String {
        [vec![self.message()], self.finding.advice()].concat().join("\n")
    }

    /// As compilers print them, and editors read them.
    pub fn short(&self) -> String {
        let place = match self.region(self.finding.span) {
            Some(Region { file, start, .. }) => format!("{file}:{}:{}", start.line, start.column),
            None => self.program.into(),
        };
        let line =
            format!("{place}: {}[{}]: {}", self.severity.name(), self.finding.kind.name(), self.message());
        line.replace(char::is_control, " ")
    }

    pub fn github(&self) -> String {
        let escaped = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let property = |text: &str| escaped(text).replace(':', "%3A").replace(',', "%2C");
        let place = match self.region(self.finding.span) {
            // GitHub refuses columns in an annotation of several lines.
            Some(Region { file, start, end }) if start.line != end.line => {
                format!("file={},line={},endLine={}", property(file), start.line, end.line)
            }
            Some(Region { file, start, end }) => {
                format!(
                    "file={},line={},col={},endColumn={}",
                    property(file),
                    start.line,
                    start.column,
                    end.column
                )
            }
            None => format!("file={}", property(self.program)),
        };
        let command = if self.severity == Severity::Note { "notice" } else { self.severity.name() };
        format!(
            "::{command} {place},title={}::{}",
            self.finding.kind.name(),
            escaped(&self.message_with_advice())
        )
    }
}
