//! The macros that a file can use, and what one stands for where it is used.

use warpscope_base::ide::Symbol;
use warpscope_base::link::Define;
use warpscope_base::source::{FileId, Span};
use warpscope_wgsl_link::{DirectiveLine, directive_lines};
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};

use super::Item;
use super::declarations::one_line;
use super::facts::Facts;

/// In characters. What is longer is cut short.
const LONGEST_SHOWN: usize = 400;

/// The name that a line defines, and its parameters.
pub fn definition<'l, 'a>(line: &'l DirectiveLine<'a>) -> Option<(Token<'a>, &'l [Token<'a>])> {
    if !matches!(line.keyword, "define" | "calcdefine") {
        return None;
    }
    let (name, rest) = line.arguments.split_first().filter(|(name, _)| name.kind == TokenKind::Word)?;
    let has_parameters = rest.first().is_some_and(|next| next.text == "(" && next.start == name.end());
    let count = if has_parameters { rest.iter().take_while(|token| token.text != ")").count() } else { 0 };
    Some((*name, &rest[..count]))
}

impl Facts {
    /// The launch's, then the file's own, then those of the files that `others` lists. Conditions are not applied, so
    /// a name may come more than once.
    pub fn macros(&self, file: FileId, others: impl Iterator<Item = FileId>) -> Vec<Item> {
        let mut items: Vec<Item> =
            self.options.defines.iter().map(|(name, define)| given(name, define)).collect();
        for file in std::iter::once(file).chain(others.filter(|other| *other != file)) {
            let source = self.sources.file(file);
            for line in directive_lines(source) {
                let Some((name, parameters)) = definition(&line) else { continue };
                let kind = if parameters.is_empty() { Symbol::Constant } else { Symbol::Function };
                let code = shortened(one_line(&source.text[line.bytes.clone()].replace('\\', " ")));
                let declared = Some(Span::new(file, name.range()));
                items.push(Item { declared, ..Item::undeclared(name.text, kind, &code, "") });
            }
        }
        items
    }

    /// What linking put in place of a word, and of its arguments.
    pub fn expansion(&self, word: Span) -> Option<String> {
        let text = &self.program_of(word.file)?.text;
        let start = text.map().offset_of(word.file, word.start)?;
        let whole = text.map().span(start..start + 1).filter(|whole| whole.start == word.start)?;
        if text.map().copied_span(start..start + 1).is_some() {
            return None;
        }
        let rest = text.text().get(start..)?;
        let is_within = |token: &Token| {
            text.map().span(start + token.start..start + token.end()).is_some_and(|span| whole.contains(span))
        };
        let last = tokens(rest).into_iter().take_while(is_within).last()?;
        Some(shortened(one_line(&text.map().with_written_names(&rest[..last.end()]))))
    }
}

/// One item for a macro at a use, from all its definitions.
pub fn at_use(definitions: Vec<Item>, expansion: Option<String>) -> Option<Item> {
    let is_spelled = |item: &Item| {
        let body = item.code.split_once(&format!(" {} ", item.name)).map(|(_, body)| body);
        body.is_some() && body == expansion.as_deref()
    };
    // The launch's beats those of the files.
    if let Some(sure) = definitions.iter().find(|item| item.declared.is_none() || is_spelled(item)) {
        return Some(sure.clone());
    }

    let mut item = definitions.first()?.clone();
    let lines: Vec<&str> = definitions.iter().map(|item| item.code.as_str()).collect();
    item.code = shortened(lines.join("\n"));
    if let Some(expansion) = expansion {
        item.doc = format!("Here it is `{expansion}`.");
    }
    Some(item)
}

fn given(name: &str, define: &Define) -> Item {
    let (code, doc) = match define {
        Define::On => (format!("#define {name} 1"), "The launch defines it."),
        Define::Text(text) => (format!("#define {name} {}", one_line(text)), "The launch defines it."),
        Define::Off => (format!("#undef {name}"), "The launch turns it off."),
    };
    Item::undeclared(name, Symbol::Constant, &shortened(code), doc)
}

fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(LONGEST_SHOWN) {
        text.replace_range(end.., "…");
    }
    text
}
