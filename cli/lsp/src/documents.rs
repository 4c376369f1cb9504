//! The texts that the editor has open, and places in them as it counts.

use std::collections::BTreeMap;

use lsp_types::{Position, Range, TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri};
use warpscope_base::language::LanguageId;
use warpscope_base::source::{Columns, LineIndex, Place, Sources, Span};
use warpscope_local::uri;

/// A text with no file of its own gets a path in here, where nothing is on disk.
const UNSAVED_FOLDER: &str = "/.warpscope-unsaved";

pub struct Document {
    pub uri: Uri,
    pub text: String,
    pub version: i32,
}

/// By absolute path.
#[derive(Default)]
pub struct Documents {
    open: BTreeMap<String, Document>,
    unsaved_count: u64,
}

impl Documents {
    /// Gives its path.
    pub fn open(&mut self, item: TextDocumentItem) -> String {
        let path = self.path_of(&item.uri).unwrap_or_else(|| {
            self.unsaved_count += 1;
            format!(
                "{UNSAVED_FOLDER}/{0}/untitled-{0}.{1}",
                self.unsaved_count,
                ending_of(item.language_id.as_str())
            )
        });
        self.open.insert(path.clone(), Document { uri: item.uri, text: item.text, version: item.version });
        path
    }

    pub fn close(&mut self, path: &str) {
        self.open.remove(path);
    }

    pub fn get(&self, path: &str) -> Option<&Document> {
        self.open.get(path)
    }

    pub fn get_mut(&mut self, path: &str) -> Option<&mut Document> {
        self.open.get_mut(path)
    }

    pub fn paths(&self) -> Vec<String> {
        self.open.keys().cloned().collect()
    }

    pub fn path_of(&self, uri: &Uri) -> Option<String> {
        let of_unsaved =
            || self.open.iter().find(|(_, document)| document.uri == *uri).map(|(path, _)| path.clone());
        uri::to_path(&uri.0).or_else(of_unsaved)
    }

    /// As the editor spelled it, if it has.
    pub fn uri_of(&self, path: &str) -> Uri {
        self.open.get(path).map_or_else(|| uri::of_path(path).into(), |document| document.uri.clone())
    }
}

/// Editors name a language by its ending, or as Monaco does.
fn ending_of(language: &str) -> &str {
    let known = LanguageId::ALL.iter().find(|id| id.facts().editor_mode == language);
    known.map_or(language, |id| id.ending())
}

impl Document {
    pub fn change(&mut self, change: Change) {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let lines = LineIndex::new(&self.text);
                let [start, end] = [part.range.start, part.range.end]
                    .map(|position| lines.offset(&self.text, place_of(position), Columns::Utf16) as usize);
                self.text.replace_range(start.min(end)..end.max(start), &part.text);
            }
        }
    }
}

pub fn place_of(position: Position) -> Place {
    Place { line: position.line.saturating_add(1), column: position.character.saturating_add(1) }
}

pub fn range_of(sources: &Sources, span: Span) -> Range {
    let position = |offset| {
        let Place { line, column } = sources.place(span.file, offset, Columns::Utf16);
        Position { line: line - 1, character: column - 1 }
    };
    Range { start: position(span.start), end: position(span.end) }
}
