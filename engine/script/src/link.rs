//! Finds the library files that a project needs, from the words that it uses.
//!
//! It works on tokens, before anything is parsed or checked, so it may link a file too many. That costs only time.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use warpscope_base::source::{FileId, SourceFile, Sources};

use crate::syntax::lexer::{self, Token, TokenKind};

macro_rules! system_files {
    ($($name:literal),*) => {
        [$((concat!("System.", $name, ".cs"), include_str!(concat!("../system/", $name, ".cs")))),*]
    };
}

/// The parts of .NET that are written in the script language itself.
const SYSTEM: [(&str, &str); 17] = system_files![
    "Arrays",
    "Binary",
    "Collections",
    "Core",
    "Dictionary",
    "Exceptions",
    "Files",
    "LinkedList",
    "Linq",
    "Maths",
    "Matrices",
    "Numerics",
    "Parsing",
    "Random",
    "Span",
    "Text",
    "Time"
];

pub fn is_system_file(name: &str) -> bool {
    SYSTEM.iter().any(|(own, _)| *own == name)
}

const MOST_TYPE_PARAMETERS: isize = 8;
const TYPE_WORDS: [&str; 5] = ["class", "struct", "enum", "interface", "record"];

/// What one file can want of another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Symbol<'t> {
    Type(&'t str),
    /// An extension method.
    Method(&'t str),
    /// What the system library adds to a built-in class or type.
    Member(&'t str, &'t str),
}

impl<'t> Symbol<'t> {
    fn name(self) -> &'t str {
        let (Self::Type(name) | Self::Method(name) | Self::Member(_, name)) = self;
        name
    }
}

#[derive(Clone, Default)]
struct Symbols<'t> {
    /// Its outermost types, and its extension methods.
    offered: HashSet<Symbol<'t>>,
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

    /// In `delegate Result Name(` or `delegate Result Name<`, where the result is one word.
    fn names_delegate(self) -> bool {
        self.text(-2) == "delegate" && matches!(self.text(1), "(" | "<")
    }

    fn is_member_of(self, owners: &[&str]) -> bool {
        self.text(-1) == "." && owners.contains(&self.text(-2))
    }

    /// What the checker will want for a word or a sign of the language itself.
    fn implied(self) -> Option<Symbol<'t>> {
        let starts_var = self.text(-3) == "var" && self.text(-1) == "=";
        Some(match (self.text(0), self.text(1)) {
            ("yield", _) => Symbol::Type("_Iterator"),
            ("object", _) => Symbol::Type("Object"),
            ("try", _) | ("using", "(" | "var") => Symbol::Type("Exception"),
            ("using", _) if self.text(3) == "=" => Symbol::Type("Exception"),
            ("Span" | "ReadOnlySpan", "<") => Symbol::Type("_Span"),
            ("from", _) if self.text(2) == "in" || self.text(3) == "in" => Symbol::Type("Enumerable"),
            ("..", _) if matches!(self.text(-1), "[" | ",") => Symbol::Type("List"),
            ("string", "(") if self.text(-1) == "new" => Symbol::Member("string", "New"),
            // A lambda or a method, which may have no type but the one that it implies.
            ("(" | "static" | "delegate", _) | (_, ";") if starts_var => Symbol::Type("Func"),
            _ => return None,
        })
    }

    fn may_name_type(self) -> bool {
        matches!(self.text(-1), "new" | ":" | "static" | "<")
            || matches!(self.text(1), "." | "<" | "?" | ">")
            || matches!((self.text(-1), self.text(1)), ("(" | ",", ")" | ",") | ("is" | "as", _))
            || (self.text(1) == "[" && matches!(self.text(2), "]" | ","))
            || self.is_before_word()
    }

    /// At the `this` of `Name(this` or of `Name<T, R>(this`.
    fn extension_name(self) -> &'t str {
        let open =
            (3..2 * MOST_TYPE_PARAMETERS + 3).find(|back| self.text(-2) == ">" && self.text(-back) == "<");
        self.text(-open.unwrap_or(1) - 1)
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
        // The `Owner` of the `_Owner` that the token is in.
        let mut added_to = None;
        for (index, token) in tokens.iter().enumerate() {
            let context = Context { tokens: &tokens, index };
            symbols.wanted.extend(context.implied().filter(|symbol| used.insert(*symbol)));
            if token.kind == TokenKind::Word && context.text(-1) == "." {
                symbols.wanted.extend(
                    Some(member_symbol(context.text(-2), token.text)).filter(|symbol| used.insert(*symbol)),
                );
            }
            if let Some(owner) = added_to
                && depth == 1
                && token.kind == TokenKind::Word
            {
                symbols.offered.insert(Symbol::Member(owner, token.text));
            }
            match token.text {
                "namespace" => is_in_namespace_head = true,
                ";" => is_in_namespace_head = false,
                "{" if is_in_namespace_head => is_in_namespace_head = false,
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                "Script" if context.text(-1) == ":" => symbols.has_script = true,
                "this" if context.text(-1) == "(" && context.is_before_word() => {
                    symbols.offered.insert(Symbol::Method(context.extension_name()));
                }
                text if token.kind == TokenKind::String && text.starts_with(['$', '@']) => {
                    symbols.wanted.extend(interpolated_symbols(text));
                }
                word if token.kind != TokenKind::Word || crate::syntax::is_keyword(word) => {}
                name if TYPE_WORDS.contains(&context.text(-1)) || context.names_delegate() => {
                    symbols.declared.insert(Symbol::Type(name));
                    if depth == 0 {
                        added_to = name.strip_prefix('_');
                        symbols.offered.insert(Symbol::Type(name));
                    }
                }
                // `Math.Max` is built in, and must not link the `Max` of arrays.
                _ if context.is_member_of(&["Math", "MathF", "Wave", "Interlocked"]) => {}
                name if context.is_member_of(&[
                    "System",
                    "Text",
                    "Generic",
                    "Numerics",
                    "Diagnostics",
                    "IO",
                    "Linq",
                    "Globalization",
                ]) =>
                {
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
    if context.text(-1) == "." && matches!(context.text(1), "(" | "<") {
        Some(Symbol::Method(name))
    } else if context.may_name_type() {
        Some(Symbol::Type(name))
    } else {
        None
    }
}

/// An owner's other spellings lead to the same class.
fn member_symbol<'t>(owner: &'t str, name: &'t str) -> Symbol<'t> {
    let owner = match owner {
        "MathF" | "Mathf" | "math" => "Math",
        "String" => "string",
        "Char" => "char",
        "Int32" => "int",
        "Int64" => "long",
        "Single" => "float",
        "Double" => "double",
        "Boolean" => "bool",
        "Vector3" => "float3",
        other => other,
    };
    Symbol::Member(owner, name)
}

fn ends_word(character: char) -> bool {
    !lexer::is_word_character(character)
}

/// An interpolated string is one token. Any word in it may be a type, and any after a dot a member.
fn interpolated_symbols(text: &str) -> impl Iterator<Item = Symbol<'_>> {
    let members = text.match_indices('.').flat_map(|(dot, _)| {
        let owner = text[..dot].rsplit(ends_word).next().unwrap_or("");
        let member = text[dot + 1..].split(ends_word).next().unwrap_or("");
        [Symbol::Type(owner), Symbol::Method(member), member_symbol(owner, member)]
    });
    let made = text
        .match_indices("new ")
        .flat_map(|(start, word)| text[start + word.len()..].split(ends_word).next());
    members.chain(
        made.map(|name| if name == "string" { Symbol::Member("string", "New") } else { Symbol::Type(name) }),
    )
}

/// Those of [`SYSTEM`], which never change.
static SYSTEM_SYMBOLS: LazyLock<Vec<Symbols>> =
    LazyLock::new(|| SYSTEM.iter().map(|(_, text)| Symbols::of(text)).collect());

/// A file that may be linked.
struct Candidate<'t> {
    name: &'t str,
    text: &'t str,
    /// Most files are not needed, and this superset of what it offers costs less than its tokens.
    likely_names: Option<HashSet<&'t str>>,
    symbols: Option<Cow<'t, Symbols<'t>>>,
    is_linked: bool,
}

impl<'t> Candidate<'t> {
    fn new(file: &'t SourceFile) -> Self {
        let text = file.text.as_str();
        let mut likely_names = HashSet::new();
        for word in TYPE_WORDS {
            for (start, _) in text.match_indices(word) {
                likely_names.extend(text[start + word.len()..].trim_start().split(ends_word).next());
            }
        }
        for (start, word) in text.match_indices("delegate ") {
            likely_names.extend(text[start + word.len()..].split(ends_word).take(2));
        }
        // In `Name<T, R>(this`, the name is a few pieces from the end.
        for (start, _) in text.match_indices("(this ") {
            likely_names.extend(text[..start].rsplit(ends_word).take(2 * MOST_TYPE_PARAMETERS as usize + 1));
        }
        Self { name: &file.name, text, likely_names: Some(likely_names), symbols: None, is_linked: false }
    }

    fn of_system(((name, text), symbols): ((&'t str, &'t str), &'t Symbols<'t>)) -> Self {
        Self { name, text, likely_names: None, symbols: Some(Cow::Borrowed(symbols)), is_linked: false }
    }

    fn symbols(&mut self) -> &Symbols<'t> {
        self.symbols.get_or_insert_with(|| Cow::Owned(Symbols::of(self.text)))
    }

    fn offers(&mut self, symbol: Symbol<'t>) -> bool {
        self.likely_names.as_ref().is_none_or(|names| names.contains(symbol.name()))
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
    // Each with whether it is the system library that wants it. That uses nothing but itself.
    let mut wanted: Vec<(Symbol, bool)> = own
        .iter()
        .flat_map(|file| &file.wanted)
        .copied()
        .filter(is_lacking)
        .map(|symbol| (symbol, false))
        .collect();
    let system = SYSTEM.into_iter().zip(SYSTEM_SYMBOLS.iter()).map(Candidate::of_system);
    let mut candidates: Vec<Candidate> = library.iter().map(Candidate::new).chain(system).collect();

    let mut needed = Vec::new();
    let mut asked = HashSet::new();
    while let Some((symbol, is_for_system)) = wanted.pop() {
        if !asked.insert((symbol, is_for_system)) {
            continue;
        }
        for candidate in &mut candidates {
            let is_system = is_system_file(candidate.name);
            if (is_for_system && !is_system) || !candidate.offers(symbol) {
                continue;
            }
            if !candidate.is_linked {
                candidate.is_linked = true;
                needed.push(SourceFile::new(candidate.name, candidate.text));
                let found = candidate.symbols();
                wanted.extend(
                    found
                        .wanted
                        .iter()
                        .filter(|symbol| !found.declared.contains(*symbol))
                        .map(|symbol| (*symbol, is_system)),
                );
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
    let name = line
        .split(ends_word)
        .skip_while(|word| !matches!(*word, "class" | "struct" | "enum" | "interface"))
        .nth(1)?;
    if name.starts_with('_') || line.contains(": Script") { None } else { Some(name) }
}

/// The extension methods that .NET has for `string`, `T[]`, `IEnumerable<T>` or `Image`, for the editor.
pub fn system_extensions(receiver: &str) -> impl Iterator<Item = &'static str> {
    SYSTEM.into_iter().flat_map(|(_, text)| text.lines()).filter_map(move |line| {
        let (head, parameters) = line.split_once("(this ")?;
        let without_type_parameters =
            head.strip_suffix('>').map_or(head, |head| head.rsplit_once('<').map_or(head, |(name, _)| name));
        let extends_receiver = parameters.split(' ').next() == Some(receiver);
        if extends_receiver { without_type_parameters.rsplit(' ').next() } else { None }
    })
}

/// The static members that the system library adds to a built-in class or type, for the editor.
pub fn system_additions(owner: &str) -> impl Iterator<Item = &'static str> {
    let head = format!("static class _{owner}");
    let class = SYSTEM
        .into_iter()
        .flat_map(|(_, text)| text.lines())
        .skip_while(move |line| *line != head)
        .take_while(|line| *line != "}");
    class.filter_map(|line| {
        let (head, _) = line.trim_start().strip_prefix("public static ")?.split_once(['(', '<'])?;
        head.rsplit(' ').next().filter(|name| !name.is_empty() && *name != "New")
    })
}
