//! The declarations in WGSL that may be half typed, from the tokens alone.
//!
//! Half-typed text may lack any closing token, so every search for one is bounded. That keeps a scan linear.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use warpscope_base::ide::Symbol;
use warpscope_base::source::{FileId, Span};
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};
use warpscope_wgsl_syntax::words::is_keyword;

// How many tokens each search looks at.
const LONGEST_TYPE: usize = 64;
const LONGEST_VALUE: usize = 200;
const LONGEST_PARAMETER_LIST: usize = 500;
const LONGEST_HEADER: usize = 1000;

/// Stands between two parts, to end any search.
pub const SEPARATOR: &str = ";";

/// A stretch of the text that is read by itself, so that what it leaves open ends with it.
#[derive(Default)]
pub struct Part {
    pub bytes: Range<usize>,
    /// If it is a file as written.
    pub file: Option<FileId>,
    /// Whether the last part can name its declarations without importing them.
    pub is_visible: bool,
    /// In order, in bytes from its start. They declare nothing.
    pub directives: Vec<Range<usize>>,
}

pub struct Declaration<'a> {
    pub name: Token<'a>,
    /// The index of that token.
    pub at: usize,
    pub kind: Symbol,
    pub part: &'a Part,
    pub home: Home<'a>,
    /// The tokens that a hover shows.
    pub head: Range<usize>,
    /// The tokens of its type, if that is written.
    pub ty: Range<usize>,
    /// The tokens after its `=`.
    pub value: Range<usize>,
    /// The bytes in which a local can be named.
    pub scope: Range<usize>,
    /// Of its name in the user's files.
    pub place: Option<Span>,
    pub checked_type: Option<String>,
}

impl Declaration<'_> {
    pub fn is_member(&self) -> bool {
        matches!(self.home, Home::Struct(_))
    }

    pub fn is_parameter(&self) -> bool {
        self.head.start == self.at && !self.is_member()
    }
}

/// Where a name may be declared once.
#[derive(Clone, Copy, PartialEq)]
pub enum Home<'a> {
    Module,
    /// By the token that opens it: a brace, or a `for`. A parameter's is its function's body.
    Block(usize),
    Struct(&'a str),
}

pub struct Scan<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    /// In the order of the text.
    pub declarations: Vec<Declaration<'a>>,
    /// For each bracket, the one that pairs with it. An unclosed one has the token before which it must end.
    pub partners: Vec<usize>,
    /// Indices of `declarations`.
    pub(super) by_name: HashMap<&'a str, Vec<usize>>,
    /// The same, by the names under which the last part imports them.
    pub(super) imported: BTreeMap<&'a str, usize>,
}

/// The home and the last byte of the names that are declared at some place.
#[derive(Clone, Copy)]
struct Enclosure<'a> {
    home: Home<'a>,
    end: usize,
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a str, parts: &'a [Part]) -> Self {
        let mut scan = Self {
            text,
            tokens: Vec::new(),
            declarations: Vec::new(),
            partners: Vec::new(),
            by_name: HashMap::new(),
            imported: BTreeMap::new(),
        };
        let mut done = 0;
        for part in parts {
            scan.add_tokens(done..part.bytes.start);
            let own = scan.add_tokens(part.bytes.clone());
            done = part.bytes.end;

            let is_in_directive = |at: &usize| {
                let offset = scan.tokens[*at].start - part.bytes.start;
                let next = part.directives.partition_point(|line| line.end <= offset);
                part.directives.get(next).is_some_and(|line| line.start <= offset)
            };
            let (directives, code): (Vec<usize>, Vec<usize>) = own.partition(is_in_directive);
            scan.pair_brackets(&directives);
            scan.pair_brackets(&code);
            scan.declare_all(&code, part);
        }
        scan
    }

    fn add_tokens(&mut self, bytes: Range<usize>) -> Range<usize> {
        let first = self.tokens.len();
        let found = tokens(&self.text[bytes.clone()]).into_iter();
        self.tokens.extend(found.map(|token| Token { start: token.start + bytes.start, ..token }));
        self.partners.resize(self.tokens.len(), self.tokens.len());
        first..self.tokens.len()
    }

    fn pair_brackets(&mut self, indices: &[usize]) {
        let mut open: Vec<usize> = Vec::new();
        let is_brace = |opener: usize| self.tokens[opener].text == "{";
        for &at in indices {
            let opener = match self.tokens[at].text {
                "(" | "[" | "{" => {
                    open.push(at);
                    None
                }
                ")" | "]" => open.pop_if(|opener| !is_brace(*opener)),
                "}" => {
                    // A brace also closes the brackets that were left open inside it.
                    while open.pop_if(|opener| !is_brace(*opener)).is_some() {}
                    open.pop()
                }
                // These stand only at module scope.
                "fn" | "struct" | "alias" => {
                    for unclosed in open.drain(..) {
                        self.partners[unclosed] = at;
                    }
                    None
                }
                _ => None,
            };
            if let Some(opener) = opener {
                self.partners[opener] = at;
                self.partners[at] = opener;
            }
        }
    }

    /// A token's text, which is empty past the end.
    pub fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// The text of the token that stands `back` tokens before `at`, which is empty before the start.
    pub fn word_before(&self, at: usize, back: usize) -> &'a str {
        at.checked_sub(back).map_or("", |earlier| self.word(earlier))
    }

    /// Where a token starts. A missing one starts beyond the text, so that an unclosed scope holds the text's end.
    pub fn byte(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(self.text.len() + 1, |token| token.start)
    }

    /// The text of these tokens, on one line.
    pub fn source(&self, range: &Range<usize>) -> String {
        let tokens = self.tokens.get(range.clone()).unwrap_or(&[]);
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return String::new() };
        one_line(&self.text[first.start..last.end()])
    }

    /// The token after a type that starts at `start`.
    pub fn type_end(&self, start: usize) -> usize {
        let mut open_angles = 0;
        for at in start..start + LONGEST_TYPE {
            let word = self.word(at);
            if matches!(word, "" | ";" | "=" | "{" | "}") {
                return at;
            }
            // `>>` is one token that closes two.
            open_angles += i32::from(word == "<") - word.matches('>').count() as i32;
            let is_in_path = word == ":" || self.is_separator(at + 1);
            if open_angles <= 0 && self.word(at + 1) != "<" && !is_in_path {
                return at + 1;
            }
        }
        start
    }

    /// Whether `::` starts here.
    pub fn is_separator(&self, at: usize) -> bool {
        self.word(at) == ":" && self.word(at + 1) == ":"
    }

    /// The block that follows the header in which token `from` stands.
    fn body_after(&self, from: usize) -> Enclosure<'a> {
        let mut header = from..self.tokens.len().min(from + LONGEST_HEADER);
        let opener = header.find(|&at| self.word(at) == "{");
        let closer = opener.map_or(self.tokens.len(), |opener| self.partners[opener]);
        Enclosure { home: Home::Block(opener.unwrap_or(from)), end: self.byte(closer) + 1 }
    }

    fn declare_all(&mut self, code: &[usize], part: &'a Part) {
        let module = Enclosure { home: Home::Module, end: 0 };
        let mut blocks = Vec::new();
        // In the header of a `for`, whose variable lasts to the end of the body.
        let mut in_loop = None;
        // Where a `name: type` would belong.
        let mut fields: Option<Enclosure> = None;

        for &at in code {
            match self.word(at) {
                "{" => {
                    blocks.push(self.body_after(at));
                    in_loop = None;
                    fields = fields.filter(|fields| matches!(fields.home, Home::Struct(_)));
                }
                "}" => {
                    blocks.pop();
                    fields = None;
                }
                "for" => in_loop = Some(Enclosure { home: Home::Block(at), ..self.body_after(at) }),
                keyword @ ("fn" | "struct" | "alias") => {
                    // Any block that is still open was left unclosed.
                    blocks.clear();
                    in_loop = None;
                    fields = match keyword {
                        "fn" => Some(self.body_after(at)),
                        "struct" => Some(Enclosure { home: Home::Struct(self.word(at + 1)), end: 0 }),
                        _ => None,
                    };
                    let kind = if keyword == "fn" { Symbol::Function } else { Symbol::Struct };
                    self.declare(at, at + 1, kind, module, part);
                }
                keyword @ ("var" | "let" | "const" | "override") => {
                    let has_address_space = self.word(at + 1) == "<";
                    let name = if has_address_space { self.type_end(at) } else { at + 1 };
                    let kind =
                        if matches!(keyword, "var" | "let") { Symbol::Variable } else { Symbol::Constant };
                    self.declare(at, name, kind, in_loop.or(blocks.last().copied()).unwrap_or(module), part);
                }
                _ if self.word(at + 1) == ":" && !self.is_separator(at + 1) => {
                    let Some(fields) = fields else { continue };
                    let kind =
                        if matches!(fields.home, Home::Struct(_)) { Symbol::Field } else { Symbol::Variable };
                    self.declare(at, at, kind, fields, part);
                }
                _ => {}
            }
        }
    }

    /// Notes the declaration that starts at token `start`, unless its name has yet to be typed.
    fn declare(&mut self, start: usize, at: usize, kind: Symbol, enclosure: Enclosure<'a>, part: &'a Part) {
        let name = match self.tokens.get(at) {
            Some(&token) if token.kind == TokenKind::Word && !is_keyword(token.text) => token,
            _ => return,
        };

        let has_parameters = kind == Symbol::Function && self.word(at + 1) == "(";
        let after_name =
            if has_parameters { self.partners[at + 1].min(at + LONGEST_PARAMETER_LIST) + 1 } else { at + 1 };
        let is_alias = kind == Symbol::Struct && self.word(after_name) == "=";
        let ty = if is_alias || matches!(self.word(after_name), ":" | "->") {
            let first = self.after_attributes(after_name + 1);
            first..self.type_end(first)
        } else {
            after_name..after_name
        };

        let semicolon = (ty.end..ty.end + LONGEST_VALUE).find(|&at| matches!(self.word(at), ";" | "}" | ""));
        let end = semicolon.unwrap_or(ty.end);
        let value = if self.word(ty.end) == "=" { ty.end + 1..end } else { 0..0 };
        // A constant is shown with its value.
        let head = start..if kind == Symbol::Constant { end } else { ty.end };
        // A local can be named after its declaration, and a parameter in the body.
        let scope = match enclosure.home {
            Home::Block(body) if start == at => self.byte(body)..enclosure.end,
            Home::Block(_) => self.byte(end) + 1..enclosure.end,
            Home::Module | Home::Struct(_) => 0..0,
        };

        self.by_name.entry(name.text).or_default().push(self.declarations.len());
        let home = enclosure.home;
        self.declarations.push(Declaration {
            name,
            at,
            kind,
            part,
            home,
            head,
            ty,
            value,
            scope,
            place: None,
            checked_type: None,
        });
    }

    fn after_attributes(&self, mut at: usize) -> usize {
        let limit = at + LONGEST_TYPE;
        while self.word(at) == "@" && at < limit {
            at = if self.word(at + 2) == "(" { self.partners[at + 2] + 1 } else { at + 2 };
        }
        at
    }
}
