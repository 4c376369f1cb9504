//! What an editor needs to know of one file as it is written, under any defines.

use std::collections::BTreeMap;
use std::ops::Range;

use warpscope_base::link::LinkOptions;
use warpscope_base::source::{FileId, SourceFile, Sources, Span};
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};

use crate::context::Context;
use crate::directives::{Directive, Part, parts};
use crate::finder::shader_bytes;
use crate::modules::{Import, MOST_HANDS, MOST_SEGMENTS, import_statements};
use crate::syntax::is_separator;

pub struct DirectiveLine<'a> {
    pub keyword: &'a str,
    pub arguments: Vec<Token<'a>>,
    pub bytes: Range<usize>,
}

pub fn directive_lines(file: &SourceFile) -> Vec<DirectiveLine<'_>> {
    let line = |part| match part {
        Part::Directive(Directive { keyword, arguments, bytes }) => {
            Some(DirectiveLine { keyword, arguments, bytes })
        }
        Part::Code { .. } => None,
    };
    parts(&file.text, shader_bytes(&file.name, &file.text)).into_iter().filter_map(line).collect()
}

/// What a file takes from others. What leads to no file is left out.
#[derive(Default)]
pub struct Imports {
    pub items: Vec<ImportedItem>,
    /// The files of which it can name every declaration.
    pub whole: Vec<FileId>,
    /// For each `::` after a module's path: the byte at which it ends, and that module.
    pub paths: BTreeMap<usize, FileId>,
}

pub struct ImportedItem {
    /// What the importing file calls it.
    pub name: String,
    /// Of the last word of its path.
    pub span: Span,
    /// Where it is declared, and as what.
    pub file: FileId,
    pub declared_name: String,
}

pub fn imports(sources: &Sources, file: FileId, options: &LinkOptions) -> Imports {
    let files = crate::listed(sources);
    let context = Context::new(sources, &files, FileId::MAIN, options);
    let mut surveyor = Surveyor { context, written: BTreeMap::new(), modules: BTreeMap::new() };
    let mut imports = Imports { whole: surveyor.included(file), ..Imports::default() };
    for import in surveyor.written(file).to_vec() {
        if import.name == "*" || (import.is_directive && import.path.len() == 1) {
            imports.whole.extend(surveyor.module(&import.path, file));
        } else {
            imports.items.extend(surveyor.item(&import));
        }
    }

    let prefixes: BTreeMap<String, Vec<String>> =
        surveyor.written(file).iter().map(|import| (import.name.clone(), import.path.clone())).collect();
    let tokens = tokens(&sources.file(file).text);
    for separator in (0..tokens.len()).filter(|index| is_separator(&tokens, *index)) {
        let mut path = path_before(&tokens, separator);
        if let Some(prefix) = path.first().and_then(|first| prefixes.get(first)) {
            path.splice(..1, prefix.iter().cloned());
        }
        if let Some(module) = surveyor.module(&path, file) {
            imports.paths.insert(tokens[separator + 1].end(), module);
        }
    }
    imports
}

fn path_before(tokens: &[Token], mut separator: usize) -> Vec<String> {
    let mut path = Vec::new();
    while let Some(segment) = tokens[..separator].last()
        && matches!(segment.kind, TokenKind::Word | TokenKind::Text)
        && path.len() < MOST_SEGMENTS
    {
        path.push(segment.text.to_owned());
        match separator.checked_sub(3) {
            Some(earlier) if is_separator(tokens, earlier) => separator = earlier,
            _ => break,
        }
    }
    path.reverse();
    path
}

struct Surveyor<'a> {
    context: Context<'a>,
    /// By file, once it has been read.
    written: BTreeMap<FileId, Vec<Import>>,
    /// The answers of the finder, by the asking file and the module's path.
    modules: BTreeMap<(FileId, Vec<String>), Option<FileId>>,
}

impl Surveyor<'_> {
    fn included(&self, file: FileId) -> Vec<FileId> {
        let source = self.context.sources.file(file);
        let name = |part| match part {
            Part::Directive(directive @ Directive { keyword: "include", .. }) => {
                directive.included(&source.text)
            }
            Part::Directive(directive @ Directive { keyword: "import", .. }) => {
                directive.imported_whole(&source.text)
            }
            _ => None,
        };
        let names =
            parts(&source.text, shader_bytes(&source.name, &source.text)).into_iter().filter_map(name);
        names.filter_map(|name| self.context.find_file(name, file)).collect()
    }

    fn written(&mut self, file: FileId) -> &[Import] {
        self.written.entry(file).or_insert_with(|| written_imports(self.context.sources.file(file), file))
    }

    fn module(&mut self, path: &[String], from: FileId) -> Option<FileId> {
        if path.is_empty() {
            return None;
        }
        *self.modules.entry((from, path.to_vec())).or_insert_with(|| self.context.find_module(path, from))
    }

    /// Follows it through the modules that only pass it on.
    fn item(&mut self, import: &Import) -> Option<ImportedItem> {
        let mut hand = import.clone();
        for _ in 0..MOST_HANDS {
            let declared_name = hand.path.pop()?;
            let file = self.module(&hand.path, hand.span.file)?;
            match self.written(file).iter().find(|further| further.name == declared_name) {
                Some(further) => hand = further.clone(),
                None => {
                    return Some(ImportedItem {
                        name: import.name.clone(),
                        span: import.span,
                        file,
                        declared_name,
                    });
                }
            }
        }
        None
    }
}

/// Those of every branch of its conditions. What does not read as an import is for linking to report.
fn written_imports(source: &SourceFile, file: FileId) -> Vec<Import> {
    let read = |tokens: &[Token]| {
        Import::read_all(tokens, Span::new(file, 0..0), |bytes| Some(Span::new(file, bytes)))
            .unwrap_or_default()
    };
    let mut imports = Vec::new();
    for part in parts(&source.text, shader_bytes(&source.name, &source.text)) {
        match part {
            Part::Directive(directive @ Directive { keyword: "import", .. }) => {
                let listed = read(&directive.arguments).into_iter();
                imports.extend(listed.map(|import| Import { is_directive: true, ..import }));
            }
            Part::Directive(_) => {}
            Part::Code { tokens, .. } => {
                for statement in import_statements(&tokens) {
                    imports.extend(read(&tokens[statement.start + 1..statement.end]));
                }
            }
        }
    }
    imports
}
