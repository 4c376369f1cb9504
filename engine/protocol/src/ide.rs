//! The editor's questions, for every language.

use serde::{Deserialize, Serialize};
pub use warpscope_base::ide::{Completion, Outline, Signature, Signatures, Symbol};
use warpscope_base::source::{FileId, SourceFile, Span};

/// A place in a project's source files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cursor {
    pub files: Vec<SourceFile>,
    /// It says how WGSL's files are joined.
    #[serde(default)]
    pub launch: SourceFile,
    pub file: FileId,
    /// In bytes.
    pub offset: u32,
}

/// What could be typed here, the nearest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Complete(pub Cursor);

/// Markdown on the name here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hover(pub Cursor);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExplainCall(pub Cursor);

/// The span may be in a library file, numbered as an analysis of the same files numbers it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindDefinition(pub Cursor);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindReferences(pub Cursor);

/// The places to write the new name. It is refused if that would change what the program means.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rename(pub Cursor, pub String);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListSymbols(pub FileId, pub SourceFile);

crate::asks! {
    Complete => Vec<Completion>,
    Hover => Option<String>,
    ExplainCall => Option<Signatures>,
    FindDefinition => Option<Span>,
    FindReferences => Vec<Span>,
    Rename => Vec<Span>,
    ListSymbols => Vec<Outline>,
}
