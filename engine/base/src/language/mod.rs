//! What Warpscope asks of a language.
//!
//! A language has two halves. Its [`LanguageId`] and [`Facts`] are plain data, for stored formats and for the page,
//! which links no compiler. Its [`Language`] is implemented by the crate of its front end.

mod advice;
mod id;

pub use self::advice::{Advice, BadIndex, BarrierNames};
pub use self::id::{Capabilities, Facts, LanguageId};
use crate::finding::Finding;
use crate::ide::{Completion, Cursor, NOTHING_TO_RENAME, Outline, Signatures};
use crate::insertion::Gap;
use crate::source::{FileId, SourceFile, Sources, Span};

/// `program` is there when no finding is an error.
#[derive(Debug)]
pub struct Checked<P> {
    pub program: Option<P>,
    pub findings: Vec<Finding>,
}

impl<P> Checked<P> {
    /// The program, or the findings that stopped it.
    pub fn into_result(self) -> Result<P, Vec<Finding>> {
        self.program.ok_or(self.findings)
    }
}

/// For a front end whose warnings, if it has any, are a part of its program.
impl<P> From<Result<P, Vec<Finding>>> for Checked<P> {
    fn from(result: Result<P, Vec<Finding>>) -> Self {
        match result {
            Ok(program) => Self { program: Some(program), findings: Vec::new() },
            Err(findings) => Self { program: None, findings },
        }
    }
}

/// A front end: from text to a typed program, and the editor's questions.
///
/// The editor's questions come with text that is half typed, and must answer whatever it holds. Each has a default
/// that finds nothing, so a language can be run before it can be edited in comfort.
pub trait Language {
    /// What the back ends take. A language that compiles to another's program gets that one's back ends, debugger
    /// and checks.
    type Program
    where
        Self: Sized;

    /// Compiles a project's files, and adds to `sources` those of `library` that they need.
    fn compile(sources: &mut Sources, library: &[SourceFile]) -> Checked<Self::Program>
    where
        Self: Sized;

    /// Only adds to `sources` those files of `library` that they need.
    fn link(&self, _sources: &mut Sources, _library: &[SourceFile]) {}

    fn id(&self) -> LanguageId;

    fn advice(&self) -> &'static Advice;

    /// Whether text that was pasted under another ending is plainly a program in this language.
    fn recognizes(&self, _text: &str) -> bool {
        false
    }

    /// The places in a file that has compiled where a statement can be put, for trying a barrier there. `None` where
    /// a new statement would change the meaning of the rest.
    fn gaps(&self, _file: FileId, _text: &str) -> Option<Vec<Gap>> {
        None
    }

    /// The code in a file that says that its integers are meant to wrap. The spans do not overlap.
    fn unchecked_spans(&self, _file: FileId, _text: &str) -> Vec<Span> {
        Vec::new()
    }

    /// What could be typed at the cursor, the nearest first.
    fn completions(&self, _cursor: Cursor) -> Vec<Completion> {
        Vec::new()
    }

    /// Markdown on the name at the cursor.
    fn hover(&self, _cursor: Cursor) -> Option<String> {
        None
    }

    /// The call around the cursor.
    fn signatures(&self, _cursor: Cursor) -> Option<Signatures> {
        None
    }

    /// Where the name at the cursor is declared. A library file has the id that [`Language::compile`] gives it.
    fn definition(&self, _cursor: Cursor) -> Option<Span> {
        None
    }

    /// Every mention of the name at the cursor, in the order of the source.
    fn references(&self, _cursor: Cursor) -> Vec<Span> {
        Vec::new()
    }

    /// The places to write a new name for the one at the cursor, or why that would break the program.
    fn rename(&self, _cursor: Cursor, _name: &str) -> Result<Vec<Span>, String> {
        Err(NOTHING_TO_RENAME.into())
    }

    /// What one file declares.
    fn outline(&self, _file: FileId, _text: &str) -> Vec<Outline> {
        Vec::new()
    }
}
