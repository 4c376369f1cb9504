//! What an editor asks about WGSL.
//!
//! The cursor is always in a file as it is written, with its directives and whatever is half typed. `declarations` reads
//! that from the tokens. Where the checker has read a word of the linked program, `facts` has its answer instead.

mod builtins;
mod declarations;
mod facts;
mod inference;
mod items;
mod layouts;
mod macros;
mod references;
mod repair;
mod scopes;
mod signatures;
#[cfg(test)]
mod tests;
mod view;

use warpscope_base::ide::{Cursor, Layout, Outline, Symbol};
use warpscope_base::source::{FileId, Project, SourceFile, Sources, Span};
use warpscope_wgsl_link::directive_lines;

use self::declarations::{Declaration, Home, Part, Scan};
use self::facts::Facts;
pub use self::references::{references, rename};
use self::view::{Surroundings, View};

/// Something that can be named.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub name: String,
    pub kind: Symbol,
    pub code: String,
    pub doc: String,
    /// Of its name, if the user declares it.
    pub declared: Option<Span>,
    pub layout: Option<Layout>,
}

impl Item {
    fn undeclared(name: &str, kind: Symbol, code: &str, doc: &str) -> Self {
        Self { name: name.into(), kind, code: code.into(), doc: doc.into(), declared: None, layout: None }
    }
}

fn sources_of(cursor: Cursor, files: Vec<SourceFile>) -> Sources {
    Sources::new(&Project { files, launch: cursor.launch.clone(), ..Project::default() })
}

fn ask<T>(cursor: Cursor, question: impl FnOnce(&View) -> T) -> T {
    let facts = Facts::around(sources_of(cursor, cursor.files.to_vec()), cursor.file);
    let surroundings = Surroundings::of(&facts, cursor.file);
    question(&View::new(&facts, &surroundings))
}

/// The nearest first.
pub fn completions(cursor: Cursor) -> Vec<Item> {
    ask(cursor, |view| view.completions(cursor.offset))
}

/// What the word at the cursor names.
pub fn item_at(cursor: Cursor) -> Option<Item> {
    ask(cursor, |view| view.item(view.word_at(cursor.offset)?))
}

/// The function being called around the cursor, its parameters, and which of them the cursor is in.
pub fn call_at(cursor: Cursor) -> Option<(Item, Vec<String>, u32)> {
    ask(cursor, |view| view.call_at(cursor.offset))
}

/// What a file declares at module scope, with the members of its structs.
pub fn outline(file: FileId, text: &str) -> Vec<Outline> {
    let source = SourceFile { name: String::new(), text: text.into() };
    let directives = directive_lines(&source).into_iter().map(|line| line.bytes).collect();
    let parts = [Part { bytes: 0..text.len(), directives, ..Part::default() }];
    let scan = Scan::new(text, &parts);
    let entry = |declaration: &Declaration| Outline {
        name: declaration.name.text.into(),
        symbol: declaration.kind,
        span: Span::new(file, declaration.name.range()),
        extent: Span::new(file, scan.extent(declaration)),
        children: Vec::new(),
    };

    let mut entries: Vec<Outline> = Vec::new();
    for declaration in &scan.declarations {
        match (declaration.home, entries.last_mut()) {
            (Home::Module, _) => entries.push(entry(declaration)),
            (Home::Struct(name), Some(structure)) if structure.name == name => {
                let member = entry(declaration);
                structure.extent = structure.extent.to(member.extent);
                structure.children.push(member);
            }
            _ => {}
        }
    }
    entries
}
