//! The editor's questions, for all three languages.

use serde::{Deserialize, Serialize};
use warpscope_base::source::{FileId, SourceFile, Span};

/// A place in a project's source files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cursor {
    pub files: Vec<SourceFile>,
    pub file: FileId,
    /// In bytes.
    pub offset: u32,
}

/// Each name is one of Monaco's, among both its completion kinds and its symbol kinds (but for `Keyword`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symbol {
    Variable,
    Field,
    Constant,
    Property,
    Method,
    Function,
    Class,
    Struct,
    Enum,
    EnumMember,
    Keyword,
}

/// What could be typed here, the nearest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Complete(pub Cursor);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub label: String,
    pub symbol: Symbol,
    pub detail: String,
    /// Markdown, as every `doc` is.
    pub doc: String,
}

/// Markdown on the name here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hover(pub Cursor);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExplainCall(pub Cursor);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signatures {
    pub list: Vec<Signature>,
    pub active: u32,
    pub parameter: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub label: String,
    /// Each is a part of the label.
    pub parameters: Vec<String>,
    pub doc: String,
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub name: String,
    pub symbol: Symbol,
    pub span: Span,
    pub extent: Span,
    pub children: Vec<Outline>,
}

crate::asks! {
    Complete => Vec<Completion>,
    Hover => Option<String>,
    ExplainCall => Option<Signatures>,
    FindDefinition => Option<Span>,
    FindReferences => Vec<Span>,
    Rename => Vec<Span>,
    ListSymbols => Vec<Outline>,
}
