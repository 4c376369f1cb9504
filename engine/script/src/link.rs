//! Finds the library files that a project needs, from the words that it uses.
//!
//! It works on tokens, before anything is parsed or checked, so it may link a file too many. That costs only time.

use std::collections::HashSet;

use warpscope_base::source::{FileId, SourceFile, Sources};

use crate::syntax::lexer::{self, Token, TokenKind};

/// The parts of .NET that are written in the script language itself.
const SYSTEM: [(&str, &str); 4] = [
    ("System.Arrays.cs", include_str!("../system/Arrays.cs")),
    ("System.Collections.cs", include_str!("../system/Collections.cs")),
    ("System.Random.cs", include_str!("../system/Random.cs")),
    ("System.Text.cs", include_str!("../system/Text.cs")),
];

const TYPE_WORDS: [&str; 5] = ["class", "struct", "enum", "interface", "record"];

/// What one file can want of another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Symbol<'t> {
    Type(&'t str),
    /// An extension method.
    Method(&'t str),
}

impl<'t> Symbol<'t> {
    fn name(self) -> &'t str {
        let (Self::Type(name) | Self::Method(name)) = self;
        name
    }
}

#[derive(Default)]
struct Symbols<'t> {
    /// Its outermost types, and its extension methods.
    offered: Vec<Symbol<'t>>,
    /// All the types that it declares.
    declared: HashSet<Symbol<'t>>,
    /// In the order of the text, which decides the order of the linked files.
    wanted: Vec<Symbol<'t>>,
    has_script: bool,
}

/// A token with its neighbours.
#[derive(Clone, Copy)]
struct Context<'c, 't> {
    tokens: &'c [Token<'t>],
    index: usize,
}

impl<'t> Context<'_, 't> {
    fn token(self, offset: isize) -> Option<Token<'t>> {
        self.tokens.get(self.index.checked_add_signed(offset)?).copied()
    }

    /// Empty past either end.
    fn text(self, offset: isize) -> &'t str {
        self.token(offset).map_or("", |token| token.text)
    }

    fn is_before_word(self) -> bool {
        self.token(1).is_some_and(|next| next.kind == TokenKind::Word)
    }

    fn is_member_of(self, owners: &[&str]) -> bool {
        self.text(-1) == "." && owners.contains(&self.text(-2))
    }

    fn may_name_type(self) -> bool {
        matches!(self.text(-1), "new" | ":" | "static" | "<")
            || matches!(self.text(1), "." | "<")
            || (self.text(1) == "[" && matches!(self.text(2), "]" | ","))
            || self.is_before_word()
    }

    /// At the `this` of `Name(this` or of `Name<T>(this`.
    fn extension_name(self) -> &'t str {
        if self.text(-2) == ">" { self.text(-5) } else { self.text(-2) }
    }
}

impl<'t> Symbols<'t> {
    fn of(text: &'t str) -> Self {
        let tokens = lexer::tokens(FileId::MAIN, text, 0..text.len(), &mut Vec::new());
        let mut symbols = Self::default();
        let mut used = HashSet::new();
        // The braces of a namespace do not count.
        let mut depth = 0_usize;
        let mut is_in_namespace_head = false;
        for (index, token) in tokens.iter().enumerate() {
            let context = Context { tokens: &tokens, index };
            match token.text {
                "namespace" => is_in_namespace_head = true,
                ";" => is_in_namespace_head = false,
                "{" if is_in_namespace_head => is_in_namespace_head = false,
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                "Script" if context.text(-1) == ":" => symbols.has_script = true,
                "this" if context.text(-1) == "(" && context.is_before_word() => {
                    symbols.offered.push(Symbol::Method(context.extension_name()));
                }
                // The checker makes a call of this from `new string('-', 20)`.
                "string" if context.text(-1) == "new" && context.text(1) == "(" => {
                    symbols.wanted.push(Symbol::Method("Repeated"));
                }
                text if token.kind == TokenKind::String && text.starts_with(['$', '@']) => {
                    symbols.wanted.extend(interpolated_symbols(text));
                }
                word if token.kind != TokenKind::Word || crate::syntax::is_keyword(word) => {}
                name if TYPE_WORDS.contains(&context.text(-1)) => {
                    symbols.declared.insert(Symbol::Type(name));
                    if depth == 0 {
                        symbols.offered.push(Symbol::Type(name));
                    }
                }
                // `Math.Max` is built in, and must not link the `Max` of arrays.
                _ if context.is_member_of(&["Math", "MathF", "Wave", "Interlocked"]) => {}
                name if context.is_member_of(&["System", "Text", "Generic"]) => {
                    symbols.wanted.push(Symbol::Type(name))
                }
                name => {
                    if let Some(symbol) = used_symbol(name, context)
                        && used.insert(symbol)
                    {
                        symbols.wanted.push(symbol);
                    }
                }
            }
        }
        symbols
    }
}

fn used_symbol<'t>(name: &'t str, context: Context) -> Option<Symbol<'t>> {
    if context.text(-1) == "." && context.text(1) == "(" {
        Some(Symbol::Method(name))
    } else if context.may_name_type() {
        Some(Symbol::Type(name))
    } else {
        None
    }
}

fn ends_word(character: char) -> bool {
    !lexer::is_word_character(character)
}

/// The words before and after each dot in an interpolated string, which is one token.
fn interpolated_symbols(text: &str) -> impl Iterator<Item = Symbol<'_>> {
    text.match_indices('.').flat_map(|(dot, _)| {
        let owner = text[..dot].rsplit(ends_word).next().unwrap_or("");
        let member = text[dot + 1..].split(ends_word).next().unwrap_or("");
        [Symbol::Type(owner), Symbol::Method(member)]
    })
}

/// A file that may be linked.
struct Candidate<'t> {
    name: &'t str,
    text: &'t str,
    /// Most files are not needed, and this superset of what it offers costs less than its tokens.
    likely_names: HashSet<&'t str>,
    symbols: Option<Symbols<'t>>,
    is_linked: bool,
}

impl<'t> Candidate<'t> {
    fn new((name, text): (&'t str, &'t str)) -> Self {
        let mut likely_names = HashSet::new();
        for word in TYPE_WORDS {
            for (start, _) in text.match_indices(word) {
                likely_names.extend(text[start + word.len()..].trim_start().split(ends_word).next());
            }
        }
        // In `Name<T>(this`, the name is the third piece from the end.
        for (start, _) in text.match_indices("(this ") {
            likely_names.extend(text[..start].rsplit(ends_word).take(3));
        }
        Self { name, text, likely_names, symbols: None, is_linked: false }
    }

    fn symbols(&mut self) -> &Symbols<'t> {
        self.symbols.get_or_insert_with(|| Symbols::of(self.text))
    }

    fn offers(&mut self, symbol: Symbol<'t>) -> bool {
        self.likely_names.contains(symbol.name())
            && !self.symbols().has_script
            && self.symbols().offered.contains(&symbol)
    }
}

/// Adds each file of `library` that offers a name which the project, or a file already added, uses and lacks.
/// Of two files that offer a type, the first is taken. A file with a script of its own is never a library.
pub fn link(sources: &mut Sources, library: &[SourceFile]) {
    for file in needed_files(sources, library) {
        sources.add(file);
    }
}

fn needed_files(sources: &Sources, library: &[SourceFile]) -> Vec<SourceFile> {
    let own: Vec<Symbols> = sources.files().map(|(_, file)| Symbols::of(&file.text)).collect();
    let is_lacking = |symbol: &Symbol| !own.iter().any(|file| file.declared.contains(symbol));
    let mut wanted: Vec<Symbol> =
        own.iter().flat_map(|file| &file.wanted).copied().filter(is_lacking).collect();
    let files = library.iter().map(|file| (file.name.as_str(), file.text.as_str())).chain(SYSTEM);
    let mut candidates: Vec<Candidate> = files.map(Candidate::new).collect();

    let mut needed = Vec::new();
    let mut asked = HashSet::new();
    while let Some(symbol) = wanted.pop() {
        if !asked.insert(symbol) {
            continue;
        }
        for candidate in &mut candidates {
            if !candidate.offers(symbol) {
                continue;
            }
            if !candidate.is_linked {
                candidate.is_linked = true;
                needed.push(SourceFile::new(candidate.name, candidate.text));
                let found = candidate.symbols();
                wanted.extend(found.wanted.iter().filter(|symbol| !found.declared.contains(*symbol)));
            }
            // The overloads of a method may be in several files.
            if matches!(symbol, Symbol::Type(_)) {
                break;
            }
        }
    }
    needed
}

pub struct OfferedType {
    pub name: String,
    /// The comment above it.
    pub doc: String,
}

/// The public types that `library` offers, for the editor. They are those whose declaration is not indented.
pub fn offered_types(library: &[SourceFile]) -> Vec<OfferedType> {
    let mut offered = Vec::new();
    for text in library.iter().map(|file| file.text.as_str()).chain(SYSTEM.map(|(_, text)| text)) {
        let mut comment = Vec::new();
        for line in text.lines().filter(|line| !line.starts_with([' ', '\t'])) {
            if line.starts_with("//") {
                comment.push(line.trim_start_matches('/').trim());
                continue;
            }
            if let Some(name) = public_type_in(line) {
                offered.push(OfferedType { name: name.into(), doc: comment.join("\n") });
            }
            comment.clear();
        }
    }
    offered
}

/// A leading `_` marks a type as the library's own.
fn public_type_in(line: &str) -> Option<&str> {
    let name =
        line.split(ends_word).skip_while(|word| !matches!(*word, "class" | "struct" | "enum")).nth(1)?;
    if name.starts_with('_') || line.contains(": Script") { None } else { Some(name) }
}

/// The extension methods that .NET has for `string` or `T[]`, for the editor.
pub fn system_extensions(receiver: &str) -> impl Iterator<Item = &'static str> {
    // These two stand for `string.Join` and `new string`.
    let is_public = |line: &&str| !line.contains(" Join") && !line.contains(" Repeated");
    SYSTEM.into_iter().flat_map(|(_, text)| text.lines()).filter(is_public).filter_map(move |line| {
        let (head, parameters) = line.split_once("(this ")?;
        if parameters.split(' ').next() != Some(receiver) {
            return None;
        }
        head.trim_end_matches("<T>").rsplit(' ').next()
    })
}
