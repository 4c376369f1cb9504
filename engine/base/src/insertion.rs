//! Adding a statement to a user's source: the places where one can stand, and the text to put there.

use serde::{Deserialize, Serialize};

use crate::finding::{Finding, Kind};
use crate::language::LanguageId;
use crate::source::{Columns, FileId, SourceFile, Sources, Span};

/// A place where a statement can be put.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    /// The whole of what it follows: a statement with its body, or a label.
    pub after: Span,
    /// The statements around it.
    pub depth: u32,
    /// The loop whose own body it is in.
    pub in_loop: Option<Span>,
    /// Nothing follows it in that body.
    pub is_last: bool,
    /// It follows a body of one statement, which needs braces to have two.
    pub needs_braces: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Insertion {
    pub file: FileId,
    pub at: u32,
    pub text: String,
}

impl Insertion {
    /// What a finding's fix is called where it is offered.
    pub const FIX_TITLE: &str = "Add the barrier";
}

impl Gap {
    /// The line on which what it follows ends.
    pub fn line(&self, sources: &Sources) -> u32 {
        sources.lines(self.after.file).line(self.after.end)
    }

    /// Puts a statement here as the user would: on a line of its own, unless other code follows on this one.
    pub fn fill(&self, statement: &str, language: LanguageId, sources: &Sources) -> Vec<Insertion> {
        let file = self.after.file;
        let insertion = |at: u32, text: String| Insertion { file, at, text };
        if self.needs_braces {
            return vec![
                insertion(self.after.start, "{ ".into()),
                insertion(self.after.end, format!(" {statement} }}")),
            ];
        }

        let newline = line_ending(&sources.file(file).text);
        let line_end = sources.line_span(file, self.line(sources)).end;
        let rest = sources.text(Span { file, start: self.after.end, end: line_end }).trim_start();
        if rest.is_empty() || rest.starts_with(language.comment_opener()) {
            let indentation = indentation(sources, self.after);
            return vec![insertion(line_end, format!("{newline}{indentation}{statement}"))];
        }

        let mut inserted = format!(" {statement}");
        if language.facts().is_line_oriented {
            // The code that follows moves to a line of its own, and keeps its column.
            let column = sources.place(file, self.after.end, Columns::Characters).column as usize;
            inserted += newline;
            inserted += &" ".repeat(column - 1);
        }
        vec![insertion(self.after.end, inserted)]
    }
}

/// The comment that silences a finding, for those that may be intended: warnings, notes and races.
pub fn allow_comment(finding: &Finding, language: LanguageId, sources: &Sources) -> Option<Insertion> {
    let kind = finding.kind;
    let may_be_intended = kind == Kind::DataRace || (!finding.is_error() && kind != Kind::CompileWarning);
    let span = finding.span.filter(|span| may_be_intended && span.file != FileId::LAUNCH)?;
    let indentation = indentation(sources, span);
    let newline = line_ending(&sources.file(span.file).text);
    Some(Insertion {
        file: span.file,
        at: sources.line_span(span.file, sources.line(span)).start,
        text: format!(
            "{indentation}{} warpscope: allow({}){newline}",
            language.comment_opener(),
            kind.name()
        ),
    })
}

fn line_ending(text: &str) -> &'static str {
    ["\r\n", "\n", "\r"].into_iter().find(|ending| text.contains(ending)).unwrap_or("\n")
}

/// Of the line on which a span starts.
fn indentation(sources: &Sources, span: Span) -> &str {
    let line = sources.text(sources.line_span(span.file, sources.line(span)));
    &line[..line.len() - line.trim_start().len()]
}

/// Makes insertions whose places are those of the files as they are now. One outside its file is left out.
pub fn insert(files: &mut [SourceFile], insertions: &[Insertion]) {
    let mut from_the_end: Vec<&Insertion> = insertions.iter().collect();
    from_the_end.sort_by_key(|insertion| insertion.at);
    for Insertion { file, at, text } in from_the_end.into_iter().rev() {
        if let Some(file) = files.get_mut(usize::from(file.0))
            && file.text.is_char_boundary(*at as usize)
        {
            file.text.insert_str(*at as usize, text);
        }
    }
}

/// Where a span of files with these insertions was before them.
pub fn before_insertions(span: Span, insertions: &[Insertion]) -> Span {
    let mut in_order: Vec<&Insertion> =
        insertions.iter().filter(|insertion| insertion.file == span.file).collect();
    in_order.sort_by_key(|insertion| insertion.at);
    let back = |mut offset: u32| {
        for insertion in &in_order {
            if offset > insertion.at {
                // An offset inside the inserted text goes to the place of the insertion.
                offset = offset.saturating_sub(insertion.text.len() as u32).max(insertion.at);
            }
        }
        offset
    };
    Span { start: back(span.start), end: back(span.end), ..span }
}
