//! One module: its text, what it imports, what it declares, and the names that each declaration uses.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::mapped::{Edit, MappedText};
use warpscope_base::source::FileId;
use warpscope_wgsl_syntax::ast::{Declaration, Name};
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, bytes, tokens};
use warpscope_wgsl_syntax::{Diagnostic, Verdict, free_names, parse};

use super::imports::{Import, import_statements, qualified_paths};
use super::place;
use crate::context::{Context, Result, error};
use crate::syntax::{
    closers, follows_separator, is_declared_here, is_separator, is_word, text_at, text_before,
};

pub(super) struct Module {
    pub file: FileId,
    /// Without its imports.
    pub text: MappedText,
    pub imports: BTreeMap<String, Import>,
    /// Those that make all of a module's items known: `*`, and as in early naga_oil an `#import` that no use goes
    /// through.
    pub bare_imports: Vec<Import>,
    /// Its `enable`, `requires` and `diagnostic` directives.
    pub directives: Vec<Range<usize>>,
    pub items: Vec<Item>,
    /// Indices of `items`. A name that is declared twice has both, for the checker to refuse.
    pub declared: BTreeMap<String, Vec<usize>>,
}

pub(super) struct Item {
    /// `None` for a `const_assert`.
    pub name: Option<Use>,
    pub bytes: Range<usize>,
    pub uses: Vec<Use>,
}

/// A name or a path, where it stands.
#[derive(Clone)]
pub(super) struct Use {
    pub bytes: Range<usize>,
    pub path: Vec<String>,
}

/// A text's `import` statements, and the text without them or naga_oil's marks on functions.
pub(super) fn take_imports(text: MappedText) -> Result<(MappedText, Vec<Import>)> {
    let tokens = tokens(text.text());
    let mut imports = Vec::new();
    let mut edits = Vec::new();
    for statement in import_statements(&tokens) {
        let whole = bytes(&tokens, statement.clone());
        let arguments = &tokens[statement.start + 1..statement.end];
        imports.extend(Import::read_all(arguments, place(&text, whole.clone()), |bytes| {
            text.map().span(bytes)
        })?);
        edits.push(Edit::replace(whole, ""));
    }
    for (index, token) in tokens.iter().enumerate() {
        let is_override = token.text == "override" && text_at(&tokens, index + 3) != "(";
        if text_at(&tokens, index + 1) == "fn" && (token.text == "virtual" || is_override) {
            edits.push(Edit::replace(token.range(), ""));
        }
    }
    Ok((if edits.is_empty() { text } else { text.edited(edits) }, imports))
}

impl Module {
    pub fn read(context: &mut Context, file: FileId, text: MappedText, imports: Vec<Import>) -> Self {
        let tokens = tokens(text.text());
        let directives = directives(&tokens);
        let items = match items(text.text(), &tokens) {
            Ok(items) => items,
            Err(diagnostic) => {
                context.report(syntax_error(&text, &diagnostic));
                rough_items(&tokens)
            }
        };
        let mut declared: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, item) in items.iter().enumerate() {
            if let Some(name) = &item.name {
                declared.entry(name.path.join("::")).or_default().push(index);
            }
        }

        let used: BTreeSet<&String> =
            items.iter().flat_map(|item: &Item| &item.uses).map(|used| &used.path[0]).collect();
        let is_bare =
            |import: &&Import| import.name == "*" || (import.is_directive && !used.contains(&import.name));
        let bare_imports = imports.iter().filter(is_bare).cloned().collect();
        let mut module =
            Self { file, text, imports: BTreeMap::new(), bare_imports, directives, items, declared };
        for import in imports {
            module.add_import(context, import);
        }
        module
    }

    fn add_import(&mut self, context: &mut Context, import: Import) {
        let name = &import.name;
        let earlier = self.imports.get(name).filter(|earlier| earlier.path != import.path && name != "*");
        if let Some(earlier) = earlier {
            let finding = error(import.span, format!("`{name}` is imported twice, from different modules"));
            context.report(finding.with_other(earlier.span).with_help("give one another name, with `as`"));
        }
        self.imports.insert(name.clone(), import);
    }
}

fn items(text: &str, tokens: &[Token]) -> std::result::Result<Vec<Item>, Diagnostic> {
    // The parser knows no paths and no strings, so each is shown to it as a name or a number of the same length.
    let mut plain = text.to_owned();
    for token in tokens.iter().filter(|token| token.kind == TokenKind::Text) {
        plain.replace_range(token.range(), &("0".to_owned() + &" ".repeat(token.text.len() - 1)));
    }
    let mut paths = BTreeMap::new();
    for (bytes, path) in qualified_paths(tokens) {
        plain.replace_range(bytes.clone(), &"p".repeat(bytes.len()));
        paths.insert(bytes.start, path);
    }
    let use_of = |name: Name| {
        let bytes = name.range.bytes();
        Use { path: paths.get(&bytes.start).cloned().unwrap_or_else(|| vec![name.text.into()]), bytes }
    };
    let item = |declaration: &Declaration| Item {
        name: declaration.name().map(use_of),
        bytes: declaration.range.bytes(),
        uses: free_names(declaration).into_iter().map(use_of).collect(),
    };
    Ok(parse(&plain)?.module.declarations.iter().map(item).collect())
}

/// The items of a text that is half typed, as far as its brackets show them. Locals count among their uses.
fn rough_items(tokens: &[Token]) -> Vec<Item> {
    let item = |range: Range<usize>| {
        let tokens = &tokens[range];
        let word = |index: usize| Use { bytes: tokens[index].range(), path: vec![tokens[index].text.into()] };
        let declared =
            (0..tokens.len()).find(|index| is_word(tokens, *index) && is_declared_here(tokens, *index));
        let is_use = |index: &usize| {
            let is_in_path = follows_separator(tokens, *index) || is_separator(tokens, index + 1);
            let is_name = is_word(tokens, *index) && !matches!(text_before(tokens, *index), "." | "@");
            is_name && !is_in_path && !is_declared_here(tokens, *index)
        };
        let paths = qualified_paths(tokens).into_iter().map(|(bytes, path)| Use { bytes, path });
        let uses = (0..tokens.len()).filter(is_use).map(word).chain(paths).collect();
        Item { name: declared.map(word), bytes: bytes(tokens, 0..tokens.len()), uses }
    };
    top_level(tokens).into_iter().map(item).collect()
}

/// The tokens of each directive and declaration.
fn top_level(tokens: &[Token]) -> Vec<Range<usize>> {
    let closers = closers(tokens);
    let mut found = Vec::new();
    let mut start = 0;
    let mut index = 0;
    while index < tokens.len() {
        let is_last = matches!(tokens[index].text, ";" | "{");
        index = tokens.len().min(closers[index] + 1);
        if is_last || index == tokens.len() {
            found.push(start..index);
            start = index;
        }
    }
    found
}

fn directives(tokens: &[Token]) -> Vec<Range<usize>> {
    let is_directive =
        |range: &Range<usize>| matches!(tokens[range.start].text, "enable" | "requires" | "diagnostic");
    top_level(tokens).into_iter().filter(is_directive).map(|range| bytes(tokens, range)).collect()
}

fn syntax_error(text: &MappedText, diagnostic: &Diagnostic) -> Finding {
    let kind = if diagnostic.verdict == Verdict::Limit { Kind::Limit } else { Kind::CompileError };
    let mut finding = Finding::new(kind, text.map().span(diagnostic.range.bytes()), &diagnostic.message);
    finding.help = diagnostic.help.clone();
    finding.with_other(diagnostic.other.and_then(|other| text.map().span(other.bytes())))
}
