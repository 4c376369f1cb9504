//! Source files, places in them, and the project that holds them.
//!
//! Everything inside the engine is a byte offset. Lines, character columns and the editor's UTF-16 columns
//! are made here and nowhere else.

use serde::{Deserialize, Serialize};

use crate::file_bytes::FileBytes;
use crate::language::LanguageId;

/// A file of [`Sources`]: the project's files in order, then the library files that they need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub u16);

impl FileId {
    pub const MAIN: Self = Self(0);
    /// The project's launch, which is JSON text.
    pub const LAUNCH: Self = Self(u16::MAX);
}

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: std::ops::Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Self) -> Self {
        Self { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

impl SourceFile {
    /// Drops a byte-order mark, so that no compiler and no column sees one.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self { name: name.into(), text: text.trim_start_matches('\u{feff}').into() }
    }

    /// Gives its name that language's ending.
    pub fn set_language(&mut self, language: LanguageId) {
        let stem = self.name.rsplit_once('.').map_or(self.name.as_str(), |(stem, _)| stem);
        self.name = format!("{stem}.{}", language.ending());
    }
}

/// A file that a launch names, or that a script reads or writes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DataFile {
    pub name: String,
    pub bytes: FileBytes,
}

/// A path that a script gave, with forward slashes and neither `.` nor `..`. `None` if it leads out of the project's folder, or names no file.
pub fn path_within_project(written: &str) -> Option<String> {
    if written.starts_with(['/', '\\']) || written.contains([':', '\0']) {
        return None;
    }
    let mut parts = Vec::new();
    for part in written.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            name => parts.push(name),
        }
    }
    (!parts.is_empty()).then(|| parts.join("/"))
}

/// All that is needed to run a program. The first file is the main one, and its name picks the language.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Project {
    pub files: Vec<SourceFile>,
    /// The launch file. Blank text means an empty launch. A script's control values are its `set`.
    pub launch: SourceFile,
    pub data: Vec<DataFile>,
    /// For a script that the command read from disk: where it finds the files that `data` lacks. It is never stored.
    #[serde(default)]
    pub folder: Option<String>,
}

impl Project {
    pub fn single(name: &str, text: &str) -> Self {
        Self { files: vec![SourceFile::new(name, text)], ..Self::default() }.with_launch("")
    }

    pub fn with_launch(self, json: &str) -> Self {
        Self { launch: SourceFile::new("launch.json", json), ..self }
    }

    pub fn language(&self) -> Option<LanguageId> {
        LanguageId::of(&self.files.first()?.name)
    }
}

/// A line of a file, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Line {
    pub file: FileId,
    pub number: u32,
}

impl Line {
    /// The one on which a span starts.
    pub fn of(sources: &Sources, span: Span) -> Self {
        Self { file: span.file, number: sources.line(span) }
    }

    pub fn text(self, sources: &Sources) -> &str {
        sources.text(sources.line_span(self.file, self.number))
    }
}

/// A line and a column, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub line: u32,
    pub column: u32,
}

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Columns {
    Characters,
    /// As the editor does.
    Utf16,
}

impl Columns {
    fn width(self, character: char) -> u32 {
        if self == Self::Utf16 { character.len_utf16() as u32 } else { 1 }
    }
}

/// Where each line of a text starts. A line ends with LF, CRLF or a lone CR.
#[derive(Clone, Debug, PartialEq)]
pub struct LineIndex(Vec<u32>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut starts = vec![0];
        for (at, &byte) in bytes.iter().enumerate() {
            let is_lone_return = byte == b'\r' && bytes.get(at + 1) != Some(&b'\n');
            if byte == b'\n' || is_lone_return {
                starts.push(at as u32 + 1);
            }
        }
        Self(starts)
    }

    pub fn line_count(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn line(&self, offset: u32) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of a line, without its ending. Empty, at the end, for a line past the last.
    pub fn line_range(&self, text: &str, line: u32) -> std::ops::Range<usize> {
        let start_of = |index: usize| self.0.get(index).map_or(text.len(), |&start| start as usize);
        let index = line.saturating_sub(1) as usize;
        let start = start_of(index);
        let whole = text.get(start..start_of(index + 1)).unwrap_or("");
        start..start + whole.trim_end_matches(['\r', '\n']).len()
    }

    pub fn place(&self, text: &str, offset: u32, columns: Columns) -> Place {
        let line = self.line(offset);
        let start = self.0[line as usize - 1];
        let mut column = 1;
        for (at, character) in text.get(start as usize..).unwrap_or("").char_indices() {
            if start + at as u32 >= offset {
                break;
            }
            column += columns.width(character);
        }
        Place { line, column }
    }

    /// The byte offset of a place, kept within its line.
    pub fn offset(&self, text: &str, place: Place, columns: Columns) -> u32 {
        let range = self.line_range(text, place.line);
        let mut column = 1;
        for (at, character) in text.get(range.clone()).unwrap_or("").char_indices() {
            if column >= place.column {
                return (range.start + at) as u32;
            }
            column += columns.width(character);
        }
        range.end as u32
    }
}

#[derive(Clone, Debug, PartialEq)]
struct IndexedFile {
    file: SourceFile,
    lines: LineIndex,
}

impl IndexedFile {
    fn new(file: SourceFile) -> Self {
        Self { lines: LineIndex::new(&file.text), file }
    }
}

/// Every file that a [`Span`] can point into. An unknown file reads as empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Sources {
    files: Vec<IndexedFile>,
    launch: IndexedFile,
    missing: IndexedFile,
}

impl Sources {
    pub fn new(project: &Project) -> Self {
        let files = project.files.iter().cloned().map(IndexedFile::new).collect();
        Self {
            files,
            launch: IndexedFile::new(project.launch.clone()),
            missing: IndexedFile::new(SourceFile::default()),
        }
    }

    pub fn add(&mut self, file: SourceFile) -> FileId {
        self.files.push(IndexedFile::new(file));
        FileId(self.files.len() as u16 - 1)
    }

    /// The program's files, without the launch.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.files.iter().enumerate().map(|(index, entry)| (FileId(index as u16), &entry.file))
    }

    fn entry(&self, id: FileId) -> &IndexedFile {
        if id == FileId::LAUNCH {
            &self.launch
        } else {
            self.files.get(id.0 as usize).unwrap_or(&self.missing)
        }
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.entry(id).file
    }

    pub fn lines(&self, id: FileId) -> &LineIndex {
        &self.entry(id).lines
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.range()).unwrap_or("")
    }

    /// The line on which a span starts.
    pub fn line(&self, span: Span) -> u32 {
        self.lines(span.file).line(span.start)
    }

    pub fn line_span(&self, file: FileId, line: u32) -> Span {
        Span::new(file, self.lines(file).line_range(&self.file(file).text, line))
    }

    pub fn place(&self, file: FileId, offset: u32, columns: Columns) -> Place {
        self.lines(file).place(&self.file(file).text, offset, columns)
    }

    pub fn offset(&self, file: FileId, place: Place, columns: Columns) -> u32 {
        self.lines(file).offset(&self.file(file).text, place, columns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_or_utf16_units_after_any_line_ending() {
        for ending in ["\n", "\r\n", "\r"] {
            let sources = Sources::new(&Project::single("a.WGSL", &format!("\u{feff}x{ending}/*😀é*/ fn")));
            let offset = 1 + ending.len() as u32 + 11;
            for (columns, column) in [(Columns::Characters, 8), (Columns::Utf16, 9)] {
                let place = Place { line: 2, column };
                assert_eq!(sources.place(FileId::MAIN, offset, columns), place);
                assert_eq!(sources.offset(FileId::MAIN, place, columns), offset);
            }
            assert_eq!(sources.text(sources.line_span(FileId::MAIN, 1)), "x");
        }
    }
}
