//! The types of simple expressions, as text: a name or a call, with the members and indices that follow it.
//!
//! A name's type is the checker's. It is worked out from the tokens only in code that the checker has not reached.

use warpscope_base::ide::Symbol;
use warpscope_wgsl_syntax::tokens::TokenKind;

use super::declarations::{Declaration, Scan};

/// Aliases, and variables whose values name variables, that are followed for one type.
const INFERENCE_DEPTH: u32 = 16;

/// How many tokens before its `(` a constructor such as `array<vec2<f32>, 4>` is looked for.
const LONGEST_CONSTRUCTOR: usize = 16;

impl Scan<'_> {
    pub fn type_of(&self, declaration: &Declaration, depth: u32) -> Option<String> {
        if let Some(ty) = &declaration.checked_type {
            return Some(ty.clone());
        }
        if !declaration.ty.is_empty() {
            return Some(self.source(&declaration.ty));
        }

        let value = &declaration.value;
        let name = value.clone().find(|&at| !matches!(self.word(at), "&" | "*" | "-" | "("))?;
        let is_generic_call = self.word(name + 1) == "<" && self.word(self.type_end(name)) == "(";
        let mut end = if is_generic_call { self.type_end(name) } else { name + 1 };
        while end < value.end {
            end = match self.word(end) {
                "." => end + 2,
                "[" | "(" => self.partners[end] + 1,
                _ => break,
            };
        }

        // Beyond its first operand a value could have any type.
        if end != value.end {
            return None;
        }
        self.type_before(end, depth + 1)
    }

    /// The type of the name, with its members, indices and calls, that ends before token `end`.
    pub fn type_before(&self, end: usize, depth: u32) -> Option<String> {
        if depth >= INFERENCE_DEPTH {
            return None;
        }
        let last = end.checked_sub(1)?;
        let ty = match self.tokens.get(last)?.text {
            "]" | ")" if self.partners[last] > last => return None,
            "]" => element(&self.type_before(self.partners[last], depth + 1)?)?,
            ")" => self.type_of_parentheses(last, depth)?,
            member if self.word_before(last, 1) == "." => {
                let whole = self.type_before(last - 1, depth + 1)?;
                self.type_of_member(&whole, member, depth)?
            }
            name => self.type_of(self.lookup(name, self.byte(last))?, depth)?,
        };
        Some(self.resolve_alias(pointee(ty)))
    }

    /// The type of the call, constructor or parenthesised expression that token `closer` ends.
    fn type_of_parentheses(&self, closer: usize, depth: u32) -> Option<String> {
        let opener = self.partners[closer];
        let callee = self.callee(opener)?;
        let name = self.word(callee);
        match self.lookup(name, self.byte(callee)) {
            Some(function) if function.kind == Symbol::Function => self.type_of(function, depth),
            Some(_) => Some(name.into()),
            None if is_built_in_type(name) => Some(self.source(&(callee..opener))),
            // A built-in function, whose type depends on its arguments.
            None if self.tokens[callee].kind == TokenKind::Word => None,
            None => self.type_before(closer, depth + 1),
        }
    }

    /// The token before a `(`, or before the template list that stands there.
    pub fn callee(&self, opener: usize) -> Option<usize> {
        if !self.word_before(opener, 1).ends_with('>') {
            return opener.checked_sub(1);
        }
        let mut candidates = opener.saturating_sub(LONGEST_CONSTRUCTOR)..opener;
        candidates.rfind(|&at| self.word(at + 1) == "<" && self.type_end(at) == opener)
    }

    fn type_of_member(&self, whole: &str, name: &str, depth: u32) -> Option<String> {
        if let Some(vector) = Vector::parse(whole) {
            return Some(vector.swizzle_type(name));
        }
        let member = self.members(whole).into_iter().find(|member| member.name.text == name)?;
        self.type_of(member, depth)
    }

    fn resolve_alias(&self, ty: String) -> String {
        match self.type_named(&ty) {
            Some(alias) if !alias.ty.is_empty() => self.source(&alias.ty),
            _ => ty,
        }
    }
}

pub struct Vector {
    pub size: usize,
    scalar: String,
}

impl Vector {
    pub fn parse(ty: &str) -> Option<Self> {
        let size = ty.strip_prefix("vec")?.get(..1)?.parse().ok()?;
        (2..=4).contains(&size).then(|| Self { size, scalar: scalar_of(ty) })
    }

    pub fn swizzle_type(&self, swizzle: &str) -> String {
        match swizzle.len() {
            1 => self.scalar.clone(),
            size => format!("vec{size}<{}>", self.scalar),
        }
    }
}

fn is_built_in_type(name: &str) -> bool {
    let is_composite = ["vec", "mat", "array"].iter().any(|prefix| name.starts_with(prefix));
    matches!(name, "f32" | "i32" | "u32" | "f16") || (is_composite && name != "arrayLength")
}

/// What a pointer type points to. Any other type is given back.
fn pointee(ty: String) -> String {
    if ty.starts_with("ptr<") { type_argument(&ty, 1).unwrap_or(ty) } else { ty }
}

/// One of the arguments between a type's angle brackets.
fn type_argument(ty: &str, index: usize) -> Option<String> {
    let (_, rest) = ty.split_once('<')?;
    let arguments = rest.strip_suffix('>')?;
    let mut open_angles = 0;
    let separates = |character| {
        open_angles += i32::from(character == '<') - i32::from(character == '>');
        character == ',' && open_angles == 0
    };
    arguments.split(separates).nth(index).map(|argument| argument.trim().into())
}

/// The component of a vector or matrix type, spelled `vec3<u32>` or `vec3u`.
fn scalar_of(ty: &str) -> String {
    let from_suffix = match ty.chars().next_back() {
        Some('i') => "i32",
        Some('u') => "u32",
        Some('h') => "f16",
        _ => "f32",
    };
    type_argument(ty, 0).unwrap_or_else(|| from_suffix.into())
}

/// What indexing a matrix, a vector or an array gives.
fn element(ty: &str) -> Option<String> {
    if let Some(columns_by_rows) = ty.strip_prefix("mat") {
        let rows = columns_by_rows.get(2..3)?;
        return Some(format!("vec{rows}<{}>", scalar_of(ty)));
    }
    match Vector::parse(ty) {
        Some(vector) => Some(vector.scalar),
        None => type_argument(ty, 0),
    }
}
