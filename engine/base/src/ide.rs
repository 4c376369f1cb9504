//! The editor's view of a program, as plain data. Every language answers in these types, and the protocol carries them.

mod layout;

use serde::{Deserialize, Serialize};

pub use self::layout::{Layout, Row, Size};
use crate::source::{FileId, SourceFile, Span};

/// Why a rename is refused where the cursor is on no name of the user's.
pub const NOTHING_TO_RENAME: &str = "there is nothing here that the project declares";

/// A place in a project.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub files: &'a [SourceFile],
    /// The files that the project's own may use.
    pub library: &'a [SourceFile],
    /// It says how WGSL's files are joined.
    pub launch: &'a SourceFile,
    pub file: FileId,
    /// In bytes.
    pub offset: u32,
}

impl<'a> Cursor<'a> {
    /// That of its file. Empty for a file that the project no longer has.
    pub fn text(&self) -> &'a str {
        self.files.get(usize::from(self.file.0)).map_or("", |file| &file.text)
    }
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub label: String,
    pub symbol: Symbol,
    pub detail: String,
    /// A language gives plain text, as for every `doc`. The service makes it Markdown, with [`as_markdown`].
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signatures {
    pub list: Vec<Signature>,
    /// The one of `list` that fits the call best.
    pub active: u32,
    /// The argument that the cursor is in.
    pub parameter: u32,
}

impl Signatures {
    /// For a call that has no overloads.
    pub fn only(signature: Signature, parameter: u32) -> Self {
        Self { list: vec![signature], active: 0, parameter }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub label: String,
    /// Each is a part of the label.
    pub parameters: Vec<String>,
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub name: String,
    pub symbol: Symbol,
    /// Of the name.
    pub span: Span,
    /// Of the whole declaration.
    pub extent: Span,
    pub children: Vec<Outline>,
}

/// A user's comment stays text, but for its code in backticks: it makes no link, image or heading.
pub fn as_markdown(comment: &str) -> String {
    let mut markdown = String::new();
    for line in comment.lines() {
        let has_paired_backticks = line.matches('`').count() % 2 == 0 && !line.contains("``");
        let mut is_in_code = false;
        for character in line.chars() {
            if character == '`' && has_paired_backticks {
                is_in_code = !is_in_code;
            } else if !is_in_code && "\\[]<>!#*_~&`".contains(character) {
                markdown.push('\\');
            }
            markdown.push(character);
        }
        markdown.push('\n');
    }
    markdown.trim_end().into()
}

/// A hover's Markdown: a declaration as a block of code, those of the paragraphs that are not empty, and its layout.
pub fn hover_card(editor_mode: &str, code: &str, paragraphs: &[&str], layout: Option<&Layout>) -> String {
    let mut card = format!("```{editor_mode}\n{}\n```", code.replace("```", "'''"));
    for paragraph in paragraphs.iter().filter(|paragraph| !paragraph.is_empty()) {
        card += "\n\n";
        card += &as_markdown(paragraph);
    }
    if let Some(layout) = layout {
        card += "\n\n";
        card += &layout.to_markdown();
    }
    card
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_makes_no_markup_but_its_code() {
        assert_eq!(as_markdown("# see [this](x) and `a[i]`"), "\\# see \\[this\\](x) and `a[i]`");
        assert_eq!(as_markdown("one ` a[i]"), "one \\` a\\[i\\]");
    }
}
