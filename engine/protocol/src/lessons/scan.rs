//! Parts an exercise's file into the student's text, the teacher's notes, and the blocks that have a role.

use std::ops::Range;

use warpscope_base::finding::Finding;
use warpscope_base::source::{FileId, LineIndex, Span};

use super::mistake;

/// A fenced block with a role. Its span takes in the fences.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The first two words after its opening fence, in lower case.
    pub(super) language: String,
    pub(super) role: String,
    pub text: String,
    pub span: Span,
    /// The byte at which `text` starts.
    pub start: u32,
}

#[derive(Default)]
pub struct Scanned {
    pub text: String,
    pub notes: Vec<Span>,
    /// One counts inside a note too, where a teacher may hide it from view.
    pub blocks: Vec<Block>,
    is_in_note: bool,
}

pub fn scan(file: &str) -> Result<Scanned, Finding> {
    let index = LineIndex::new(file);
    let mut lines = (1..=index.line_count()).map(|line| index.line_range(file, line));
    let mut scanned = Scanned::default();
    while let Some(line) = lines.next() {
        let Some(info) = file[line.clone()].trim_start_matches('\u{feff}').trim().strip_prefix("```") else {
            scanned.add_line(file, line);
            continue;
        };

        let Some(close) = lines.find(|close| file[close.clone()].trim() == "```") else {
            return Err(mistake(Span::new(FileId::MAIN, line), "this block is never closed"));
        };
        let start = index.line_range(file, index.line(line.start as u32) + 1).start;
        let span = Span::new(FileId::MAIN, line.start..close.end);
        match info.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            [language, role, ..] => {
                scanned.blocks.push(Block {
                    language: language.into(),
                    role: role.into(),
                    text: file[start..close.start].to_owned(),
                    span,
                    start: start as u32,
                });
                scanned.text.push('\n');
            }
            _ if scanned.is_in_note => scanned.notes.push(span),
            _ => scanned.text += &format!("{}\n", &file[span.range()]),
        }
    }
    Ok(scanned)
}

impl Scanned {
    fn add_line(&mut self, file: &str, line: Range<usize>) {
        let notes_before = self.notes.len();
        let shown = self.take_notes_out(file, line);
        // A line that is all note must not part the paragraph around it.
        if shown.trim().is_empty() && (self.is_in_note || self.notes.len() > notes_before) {
            return;
        }

        let shown = shown.trim_start_matches('\u{feff}');
        let title = shown.trim_start().trim_start_matches('#');
        // `#Hint` is a heading here, though Markdown wants a space.
        match shown.trim_start().len() - title.len() {
            0 => self.text += shown,
            level => self.text += &format!("{} {}", "#".repeat(level), title.trim_start()),
        }
        self.text.push('\n');
    }

    /// Records the parts of a line that are notes, and returns the rest.
    fn take_notes_out(&mut self, file: &str, line: Range<usize>) -> String {
        let mut shown = String::new();
        let mut at = line.start;
        while at < line.end {
            let rest = &file[at..line.end];
            if self.is_in_note {
                let end = rest.find("-->");
                let length = end.map_or(rest.len(), |end| end + "-->".len());
                self.notes.push(Span::new(FileId::MAIN, at..at + length));
                self.is_in_note = end.is_none();
                at += length;
            } else {
                let start = start_of_note(rest);
                let length = start.unwrap_or(rest.len());
                shown += &rest[..length];
                self.is_in_note = start.is_some();
                at += length;
            }
        }
        shown
    }
}

/// One between backticks is code.
fn start_of_note(text: &str) -> Option<usize> {
    let mut is_code = false;
    for (at, character) in text.char_indices() {
        if character == '`' {
            // A backtick that nothing closes opens nothing.
            is_code = !is_code && text[at + 1..].contains('`');
        }
        if !is_code && text[at..].starts_with("<!--") {
            return Some(at);
        }
    }
    None
}
