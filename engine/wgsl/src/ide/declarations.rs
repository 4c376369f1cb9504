//! The declarations in WGSL that may be half typed, from the tokens alone.
//!
//! Half-typed text may lack any closing token, so every search for one is bounded. That keeps a scan linear.

use std::cmp::Reverse;
use std::ops::Range;

use warpscope_base::ide::Symbol;

use crate::{Token, TokenKind, tokens};

// How many tokens each search looks at.
const LONGEST_TYPE: usize = 64;
const LONGEST_VALUE: usize = 200;
const LONGEST_PARAMETER_LIST: usize = 500;
const LONGEST_HEADER: usize = 1000;

pub struct Declaration<'a> {
    pub name: Token<'a>,
    pub kind: Symbol,
    /// The tokens that a hover shows.
    pub head: Range<usize>,
    /// The tokens of its type, if that is written.
    pub ty: Range<usize>,
    /// The tokens after its `=`.
    pub value: Range<usize>,
    /// Bytes in which it can be named.
    pub scope: Range<usize>,
    /// A member's struct, or a parameter's function.
    pub owner: Option<&'a str>,
}

pub struct Scan<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    pub declarations: Vec<Declaration<'a>>,
    /// For each bracket, the one that pairs with it, or else the end of the text.
    pub partners: Vec<usize>,
}

/// What a `name: type` would belong to.
#[derive(Clone, Copy)]
enum Owner<'a> {
    Function(&'a str),
    Struct(&'a str),
}

fn pair_brackets(tokens: &[Token]) -> Vec<usize> {
    let mut partners = vec![tokens.len(); tokens.len()];
    let mut open: Vec<usize> = Vec::new();
    let is_brace = |opener: usize| tokens[opener].text == "{";
    for (at, token) in tokens.iter().enumerate() {
        let opener = match token.text {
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
            _ => None,
        };
        if let Some(opener) = opener {
            partners[opener] = at;
            partners[at] = opener;
        }
    }
    partners
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a str) -> Self {
        let tokens = tokens(text);
        let partners = pair_brackets(&tokens);
        let mut scan = Self { text, tokens, declarations: Vec::new(), partners };
        scan.declare_all();
        scan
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
        self.text[first.start..last.end()].split_whitespace().collect::<Vec<_>>().join(" ")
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
            if open_angles <= 0 && self.word(at + 1) != "<" {
                return at + 1;
            }
        }
        start
    }

    /// The byte after the block that follows the header in which token `from` stands.
    fn body_end(&self, from: usize) -> usize {
        let mut header = from..self.tokens.len().min(from + LONGEST_HEADER);
        let opener = header.find(|&at| self.word(at) == "{");
        let closer = opener.map_or(self.tokens.len(), |opener| self.partners[opener]);
        self.byte(closer) + 1
    }

    fn declare_all(&mut self) {
        let everywhere = 0..self.text.len() + 1;
        // The byte at which each open block ends.
        let mut block_ends = Vec::new();
        // In the header of a `for`, whose variable lasts to the end of the body.
        let mut loop_end = None;
        let mut owner = None;

        for at in 0..self.tokens.len() {
            match self.word(at) {
                "{" => {
                    block_ends.push(self.byte(self.partners[at]) + 1);
                    loop_end = None;
                    if let Some(Owner::Function(_)) = owner {
                        owner = None;
                    }
                }
                "}" => {
                    block_ends.pop();
                    owner = None;
                }
                "for" => loop_end = Some(self.body_end(at)),
                keyword @ ("fn" | "struct" | "alias") => {
                    // These stand only at module scope, so any block that is still open was left unclosed.
                    block_ends.clear();
                    owner = match keyword {
                        "fn" => Some(Owner::Function(self.word(at + 1))),
                        "struct" => Some(Owner::Struct(self.word(at + 1))),
                        _ => None,
                    };
                    let kind = if keyword == "fn" { Symbol::Function } else { Symbol::Struct };
                    self.declare(at, at + 1, kind, everywhere.clone(), None);
                }
                keyword @ ("var" | "let" | "const" | "override") => {
                    let has_address_space = self.word(at + 1) == "<";
                    let name = if has_address_space { self.type_end(at) } else { at + 1 };
                    let scope = match loop_end.or(block_ends.last().copied()) {
                        Some(end) => self.byte(name)..end,
                        None => everywhere.clone(),
                    };
                    let kind =
                        if matches!(keyword, "var" | "let") { Symbol::Variable } else { Symbol::Constant };
                    self.declare(at, name, kind, scope, None);
                }
                _ if self.word(at + 1) == ":" => match owner {
                    Some(Owner::Function(function)) => {
                        self.declare(
                            at,
                            at,
                            Symbol::Variable,
                            self.byte(at)..self.body_end(at),
                            Some(function),
                        );
                    }
                    // A member is named only after a dot, so its scope is empty.
                    Some(Owner::Struct(structure)) => {
                        self.declare(at, at, Symbol::Field, 0..0, Some(structure))
                    }
                    None => {}
                },
                _ => {}
            }
        }
    }

    /// Notes the declaration that starts at token `start`, unless its name has yet to be typed.
    fn declare(
        &mut self,
        start: usize,
        name_at: usize,
        kind: Symbol,
        scope: Range<usize>,
        owner: Option<&'a str>,
    ) {
        let name = match self.tokens.get(name_at) {
            Some(&token) if token.kind == TokenKind::Word => token,
            _ => return,
        };

        let has_parameters = kind == Symbol::Function && self.word(name_at + 1) == "(";
        let after_name = if has_parameters {
            self.partners[name_at + 1].min(name_at + LONGEST_PARAMETER_LIST) + 1
        } else {
            name_at + 1
        };
        let is_alias = kind == Symbol::Struct && self.word(after_name) == "=";
        let ty = if is_alias || matches!(self.word(after_name), ":" | "->") {
            after_name + 1..self.type_end(after_name + 1)
        } else {
            after_name..after_name
        };

        let semicolon = (ty.end..ty.end + LONGEST_VALUE).find(|&at| matches!(self.word(at), ";" | ""));
        let end = semicolon.unwrap_or(ty.end);
        let value = if self.word(ty.end) == "=" { ty.end + 1..end } else { 0..0 };
        // A constant is shown with its value.
        let head = start..if kind == Symbol::Constant { end } else { ty.end };
        self.declarations.push(Declaration { name, kind, head, ty, value, scope, owner });
    }

    fn in_scope(&self, offset: usize) -> impl Iterator<Item = &Declaration<'a>> {
        self.declarations.iter().filter(move |declaration| declaration.scope.contains(&offset))
    }

    /// What can be named at a byte, the nearest first.
    pub fn visible(&self, offset: usize) -> Vec<&Declaration<'a>> {
        let mut found: Vec<_> = self.in_scope(offset).collect();
        found.sort_by_key(|declaration| Reverse(declaration.scope.start));
        found
    }

    /// What a name means at a byte.
    pub fn find(&self, name: &str, offset: usize) -> Option<&Declaration<'a>> {
        self.in_scope(offset)
            .filter(|declaration| declaration.name.text == name)
            .max_by_key(|declaration| declaration.scope.start)
    }

    pub fn members<'s>(&'s self, ty: &'s str) -> impl Iterator<Item = &'s Declaration<'a>> {
        self.declarations
            .iter()
            .filter(move |declaration| declaration.kind == Symbol::Field && declaration.owner == Some(ty))
    }
}
