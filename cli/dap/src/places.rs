//! Files, lines and columns, as the client names them.

use std::path::Path;

use serde_json::{Value as Json, json};
use warpscope_base::source::{Columns, FileId, Sources, Span};
use warpscope_local::disk::absolute;
use warpscope_system::files;
use warpscope_wgsl_link::paths;

use crate::messages::Source;

/// What the client calls the first line and the first column.
#[derive(Clone, Copy)]
pub struct Numbering {
    pub first_line: u32,
    pub first_column: u32,
}

impl Numbering {
    pub fn line_from_client(self, line: u32) -> u32 {
        line.saturating_add(1 - self.first_line)
    }

    pub fn line_for_client(self, line: u32) -> u32 {
        line.saturating_sub(1 - self.first_line)
    }
}

/// The files of a launched program.
pub struct Places {
    pub sources: Sources,
    /// The first so many are on disk. The client reads the others, of the library or a project file, by reference.
    pub saved_files: usize,
    pub numbering: Numbering,
}

impl Places {
    fn is_saved(&self, file: FileId) -> bool {
        usize::from(file.0) < self.saved_files
    }

    /// A client may spell a path otherwise than the launch did, or reach it through a link.
    pub fn file_of(&self, source: &Source) -> Option<FileId> {
        let mut ids = self.sources.files().map(|(id, _)| id);
        if let Some(reference @ 1..) = source.source_reference {
            return ids.find(|&id| reference_of(id) == reference);
        }
        let canonical = |path: &str| files::canonical(Path::new(path)).ok();
        let wanted = canonical(source.path.as_ref()?)?;
        ids.find(|&id| self.is_saved(id) && canonical(&self.sources.file(id).name).as_ref() == Some(&wanted))
    }

    pub fn source(&self, file: FileId) -> Json {
        let path = &self.sources.file(file).name;
        if self.is_saved(file) {
            json!({ "name": paths::name(path), "path": in_style_of_system(&absolute(path)) })
        } else {
            json!({ "name": paths::name(path), "sourceReference": reference_of(file) })
        }
    }

    /// An object with the `source`, `line` and `column` at which a span starts.
    pub fn start_of(&self, span: Span) -> Json {
        let place = self.sources.place(span.file, span.start, Columns::Utf16);
        json!({
            "source": self.source(span.file),
            "line": self.numbering.line_for_client(place.line),
            "column": place.column - 1 + self.numbering.first_column,
        })
    }
}

/// Zero would mean none.
fn reference_of(file: FileId) -> u32 {
    u32::from(file.0) + 1
}

/// By its drive, since wasm does not know which system it runs on.
fn in_style_of_system(path: &str) -> String {
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    if has_drive { path.replace('/', "\\") } else { path.into() }
}
