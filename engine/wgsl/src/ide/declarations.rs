//! The declarations in WGSL that may be half typed, and the types of simple expressions, from the tokens alone.

use std::ops::Range;

use super::Kind;
use crate::{Token, TokenKind, tokens};

pub struct Declaration<'a> {
    pub name: Token<'a>,
    pub kind: Kind,
    /// Tokens: the whole head, the type as written, and the value.
    pub head: Range<usize>,
    ty: Range<usize>,
    value: Range<usize>,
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
    partners: Vec<usize>,
}

/// Aliases, and variables whose values name variables, that are followed for one type.
const INFERENCE_DEPTH: u32 = 16;

impl<'a> Scan<'a> {
    pub fn new(text: &'a str) -> Self {
        let tokens = tokens(text);
        let (mut partners, mut open) = (vec![tokens.len(); tokens.len()], Vec::<usize>::new());
        for (at, token) in tokens.iter().enumerate() {
            match token.text {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => {
                    // A brace also closes the brackets that were left open inside it.
                    while token.text == "}" && open.pop_if(|it| tokens[*it].text != "{").is_some() {}
                    if let Some(from) = open.pop_if(|it| (tokens[*it].text == "{") == (token.text == "}")) {
                        (partners[from], partners[at]) = (at, from);
                    }
                }
                _ => {}
            }
        }
        let mut scan = Self { text, tokens, declarations: Vec::new(), partners };
        scan.declare_all();
        scan
    }

    pub fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |it| it.text)
    }

    fn byte(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(self.text.len() + 1, |it| it.start)
    }

    pub fn source(&self, range: &Range<usize>) -> String {
        let tokens = self.tokens.get(range.clone()).unwrap_or(&[]);
        let text =
            tokens.first().zip(tokens.last()).map_or("", |(first, last)| &self.text[first.start..last.end()]);
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The end of a type that starts at `at`.
    fn type_end(&self, at: usize) -> usize {
        let mut open = 0;
        let ends = |next: &usize| {
            let word = self.word(*next);
            open += i32::from(word == "<") - word.matches('>').count() as i32;
            matches!(word, "" | ";" | "=" | "{" | "}") || (open <= 0 && self.word(next + 1) != "<")
        };
        (at..at + 64)
            .find(ends)
            .map_or(at, |last| last + usize::from(!matches!(self.word(last), "" | ";" | "=" | "{" | "}")))
    }

    fn declare_all(&mut self) {
        // The open braces, and the function or struct whose head or members are being read.
        let (mut blocks, mut owner, mut loop_end) = (Vec::new(), None, None);
        for at in 0..self.tokens.len() {
            let whole = 0..self.text.len() + 1;
            let block_end = |scan: &Self, from: usize| {
                let brace = (from..scan.tokens.len().min(from + 1000)).find(|it| scan.word(*it) == "{");
                scan.byte(brace.map_or(usize::MAX, |it| scan.partners[it])) + 1
            };
            match self.word(at) {
                "{" => {
                    blocks.push(self.byte(self.partners[at]) + 1);
                    (owner, loop_end) = (owner.filter(|(kind, _)| *kind == Kind::Member), None);
                }
                "}" => (_, owner) = (blocks.pop(), None),
                "for" => loop_end = Some(block_end(self, at)),
                "fn" | "struct" | "alias" => {
                    let is_function = self.word(at) == "fn";
                    blocks.clear();
                    owner = (self.word(at) != "alias").then(|| {
                        (if is_function { Kind::Variable } else { Kind::Member }, self.word(at + 1))
                    });
                    self.declare(
                        at,
                        at + 1,
                        if is_function { Kind::Function } else { Kind::Type },
                        whole,
                        None,
                    );
                }
                "var" | "let" | "const" | "override" => {
                    let name = if self.word(at + 1) == "<" { self.type_end(at) } else { at + 1 };
                    let scope = loop_end.or(blocks.last().copied()).map_or(whole, |end| self.byte(name)..end);
                    let kind = if matches!(self.word(at), "const" | "override") {
                        Kind::Constant
                    } else {
                        Kind::Variable
                    };
                    self.declare(at, name, kind, scope, None);
                }
                _ if self.word(at + 1) == ":" => {
                    if let Some((kind, name)) = owner {
                        let scope =
                            if kind == Kind::Member { 0..0 } else { self.byte(at)..block_end(self, at) };
                        self.declare(at, at, kind, scope, Some(name));
                    }
                }
                _ => {}
            }
        }
    }

    fn declare(&mut self, start: usize, at: usize, kind: Kind, scope: Range<usize>, owner: Option<&'a str>) {
        let Some(name) = self.tokens.get(at).copied().filter(|it| it.kind == TokenKind::Word) else { return };
        let after = if kind == Kind::Function && self.word(at + 1) == "(" {
            self.partners[at + 1].min(at + 500) + 1
        } else {
            at + 1
        };
        let is_typed =
            matches!(self.word(after), ":" | "->") || (kind == Kind::Type && self.word(after) == "=");
        let ty = if is_typed { after + 1..self.type_end(after + 1) } else { after..after };
        let end = (ty.end..ty.end + 200).find(|it| matches!(self.word(*it), ";" | "")).unwrap_or(ty.end);
        let value = if self.word(ty.end) == "=" { ty.end + 1..end } else { 0..0 };
        let head = start..if kind == Kind::Constant { end } else { ty.end };
        self.declarations.push(Declaration { name, kind, head, ty, value, scope, owner });
    }

    /// The nearest first.
    pub fn visible(&self, offset: usize) -> Vec<&Declaration<'a>> {
        let mut found: Vec<_> = self.declarations.iter().filter(|it| it.scope.contains(&offset)).collect();
        found.sort_by_key(|it| std::cmp::Reverse(it.scope.start));
        found
    }

    pub fn find(&self, name: &str, offset: usize) -> Option<&Declaration<'a>> {
        self.declarations
            .iter()
            .filter(|it| it.name.text == name && it.scope.contains(&offset))
            .max_by_key(|it| it.scope.start)
    }

    pub fn members<'s>(&'s self, ty: &'s str) -> impl Iterator<Item = &'s Declaration<'a>> {
        self.declarations.iter().filter(move |it| it.kind == Kind::Member && it.owner == Some(ty))
    }

    pub fn type_of(&self, declaration: &Declaration, depth: u32) -> Option<String> {
        if !declaration.ty.is_empty() {
            return Some(self.source(&declaration.ty));
        }
        let value = &declaration.value;
        let mut at = value.clone().find(|it| !matches!(self.word(*it), "&" | "*" | "-" | "("))?;
        at = if self.word(at + 1) == "<" && self.word(self.type_end(at)) == "(" {
            self.type_end(at)
        } else {
            at + 1
        };
        while at < value.end && matches!(self.word(at), "." | "[" | "(") {
            at = if self.word(at) == "." { at + 2 } else { self.partners[at] + 1 };
        }
        // Beyond its first operand a value could have any type.
        (at == value.end).then(|| self.type_before(at, depth + 1))?
    }

    /// The type of the name, with its members, indices and calls, that ends before token `end`.
    pub fn type_before(&self, end: usize, depth: u32) -> Option<String> {
        let last = end.checked_sub(1).filter(|_| depth < INFERENCE_DEPTH)?;
        let open = *self.partners.get(last)?;
        let ty = match self.word(last) {
            "]" => element(&self.type_before(open, depth + 1)?)?,
            ")" => {
                let is_generic = self.word(open.wrapping_sub(1)).ends_with('>');
                let callee = (open.saturating_sub(16)..open)
                    .rfind(|it| !is_generic || self.word(it + 1) == "<" && self.type_end(*it) == open)?;
                let name = self.word(callee);
                match self.find(name, self.byte(callee)) {
                    Some(function) if function.kind == Kind::Function => self.source(&function.ty),
                    Some(_) => name.into(),
                    None if matches!(name, "f32" | "i32" | "u32" | "f16")
                        || ["vec", "mat", "array"]
                            .iter()
                            .any(|it| name.starts_with(it) && name != "arrayLength") =>
                    {
                        self.source(&(callee..open))
                    }
                    None if self.tokens[callee].kind == TokenKind::Word => return None,
                    None => self.type_before(last, depth + 1)?,
                }
            }
            name if self.word(last.wrapping_sub(1)) == "." => {
                let whole = self.type_before(last - 1, depth + 1)?;
                match vector(&whole) {
                    Some((_, scalar)) if name.len() == 1 => scalar,
                    Some((_, scalar)) => format!("vec{}<{scalar}>", name.len()),
                    None => self.source(&self.members(&whole).find(|it| it.name.text == name)?.ty),
                }
            }
            name => self.type_of(self.find(name, self.byte(last))?, depth)?,
        };
        let ty = ty.strip_prefix("ptr<").and_then(|_| argument(&ty, 1)).unwrap_or(ty);
        Some(
            self.find(&ty, 0)
                .filter(|it| !it.ty.is_empty() && it.kind == Kind::Type)
                .map_or(ty.clone(), |it| self.source(&it.ty)),
        )
    }
}

/// One of the arguments between a type's angle brackets.
fn argument(ty: &str, index: usize) -> Option<String> {
    let (inner, mut open) = (ty.split_once('<')?.1.strip_suffix('>')?, 0);
    let separates = |character| {
        open += i32::from(character == '<') - i32::from(character == '>');
        character == ',' && open == 0
    };
    inner.split(separates).nth(index).map(|it| it.trim().into())
}

fn scalar_of(ty: &str) -> String {
    let short =
        [('f', "f32"), ('i', "i32"), ('u', "u32"), ('h', "f16")].into_iter().find(|it| ty.ends_with(it.0));
    argument(ty, 0).unwrap_or(short.map_or("f32", |it| it.1).into())
}

/// The size and component of a vector type.
pub fn vector(ty: &str) -> Option<(usize, String)> {
    let size = ty.strip_prefix("vec")?.get(..1)?.parse().ok().filter(|it| (2..=4).contains(it))?;
    Some((size, scalar_of(ty)))
}

fn element(ty: &str) -> Option<String> {
    match ty.strip_prefix("mat") {
        Some(size) => Some(format!("vec{}<{}>", size.get(2..3)?, scalar_of(ty))),
        None => vector(ty).map(|(_, scalar)| scalar).or_else(|| argument(ty, 0)),
    }
}
