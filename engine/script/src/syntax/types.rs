//! Types: reading one, and looking past one, which is how a declaration is told from an expression.

use super::ast::{TypeKind, TypeRef};
use super::lexer::TokenKind;
use super::parser::{LEVEL, Parser, is_type_keyword};

/// Bounds a look ahead: the depth of a type, its type arguments and an array's rank. Without it, text such as
/// `a < a < a < ...` would take quadratic time.
const LOOKAHEAD_LIMIT: usize = 8;
/// The `[]`s in a row that are read as one type.
const SUFFIX_LIMIT: usize = 8;
/// A type within a type takes the checker far more stack than a bracket does.
const INNER_TYPE_COST: u32 = 4 * LEVEL;

impl<'s> Parser<'s> {
    /// The token after a type that starts at `index`, if one does.
    pub(super) fn skip_type(&self, index: usize) -> Option<usize> {
        self.skip_inner_type(index, 0)
    }

    /// The token after the type arguments whose `<` is at `index`, if that is what they are.
    pub(super) fn skip_type_arguments(&self, index: usize) -> Option<usize> {
        self.skip_inner_type_arguments(index, 0)
    }

    fn skip_inner_type(&self, start: usize, depth: usize) -> Option<usize> {
        if depth > LOOKAHEAD_LIMIT {
            return None;
        }
        let mut index = match self.text_at(start) {
            "(" => self.skip_tuple_type(start, depth + 1)?,
            word if is_type_keyword(word) => start + 1,
            _ => self.skip_named_type(start, depth + 1)?,
        };
        loop {
            if self.is_nullable_mark(index) {
                index += 1;
            }
            match self.rank_at(index) {
                Some(rank) => index += rank + 1,
                None => return Some(index),
            }
        }
    }

    fn skip_tuple_type(&self, mut index: usize, depth: usize) -> Option<usize> {
        let mut parts = 0;
        while parts == 0 || self.text_at(index) == "," {
            index = self.skip_inner_type(index + 1, depth)?;
            if self.is_name_at(index) {
                index += 1;
            }
            parts += 1;
        }
        if self.text_at(index) == ")" && parts > 1 { Some(index + 1) } else { None }
    }

    fn skip_named_type(&self, start: usize, depth: usize) -> Option<usize> {
        if !self.is_name_at(start) {
            return None;
        }
        let mut index = start + 1;
        while self.text_at(index) == "." && self.is_name_at(index + 1) {
            index += 2;
        }
        if self.text_at(index) == "<" { self.skip_inner_type_arguments(index, depth) } else { Some(index) }
    }

    fn skip_inner_type_arguments(&self, mut index: usize, depth: usize) -> Option<usize> {
        for _ in 0..LOOKAHEAD_LIMIT {
            index = self.skip_inner_type(index + 1, depth)?;
            match self.text_at(index) {
                ">" => return Some(index + 1),
                "," => {}
                _ => break,
            }
        }
        None
    }

    /// The token after `Type name`, if those start at `index`.
    pub(super) fn skip_declared(&self, index: usize) -> Option<usize> {
        if self.text_at(index) == "await" {
            return None;
        }
        let name = self.skip_type(index)?;
        let token = self.token_at(name);
        let is_assigned = self.text_at(name + 1) == "=";
        // `int in = 3` is a declaration with a bad name, and `x and y` is none.
        let is_name = self.is_name_at(name) || (token.kind == TokenKind::Word && is_assigned);
        let is_operator = matches!(token.text, "with" | "and" | "or" | "when") && !is_assigned;
        // A half-typed line must not swallow the start of the next one.
        if is_name && !is_operator && !token.starts_line { Some(name + 1) } else { None }
    }

    /// The `?` of `T?` touches its type, which tells it from that of `a ? b : c`.
    fn is_nullable_mark(&self, index: usize) -> bool {
        self.text_at(index) == "?" && self.touches_previous(index)
    }

    /// The rank of a `[]` or `[,]` at `index`. It takes one token more than that.
    pub(super) fn rank_at(&self, index: usize) -> Option<usize> {
        if self.text_at(index) != "[" {
            return None;
        }
        let commas = (1..LOOKAHEAD_LIMIT).take_while(|ahead| self.text_at(index + ahead) == ",").count();
        if self.text_at(index + commas + 1) == "]" { Some(commas + 1) } else { None }
    }

    pub(super) fn type_arguments(&mut self) -> Vec<TypeRef<'s>> {
        if !self.eat("<") {
            return Vec::new();
        }
        self.nested(INNER_TYPE_COST, |parser| parser.list(">", Self::type_ref))
    }

    pub(super) fn type_ref(&mut self) -> TypeRef<'s> {
        let start = self.span();
        let kind = if self.eat("(") {
            self.tuple_type()
        } else if self.at_name() || is_type_keyword(self.peek(0)) {
            self.named_type()
        } else {
            self.expected("a type");
            return TypeRef { kind: TypeKind::Error, span: start };
        };

        let mut ty = TypeRef { kind, span: self.since(start) };
        if self.is_nullable_mark(self.at) {
            self.bump();
            ty = TypeRef { kind: TypeKind::Nullable(Box::new(ty)), span: self.since(start) };
        }
        self.array_suffixes(ty)
    }

    fn tuple_type(&mut self) -> TypeKind<'s> {
        let part = |parser: &mut Self| {
            let ty = parser.type_ref();
            let name = if parser.at_name() { Some(parser.bump_name()) } else { None };
            (ty, name)
        };
        TypeKind::Tuple(self.nested(INNER_TYPE_COST, |parser| parser.list(")", part)))
    }

    fn named_type(&mut self) -> TypeKind<'s> {
        let mut last = self.bump_name();
        let mut path = vec![last];
        while self.is(".") && self.is_name_at(self.at + 1) {
            self.bump();
            last = self.bump_name();
            path.push(last);
        }
        if !is_type_keyword(last.text) {
            self.tree.object_types.push(last.text);
        }
        TypeKind::Named(path, self.type_arguments())
    }

    pub(super) fn array_suffixes(&mut self, mut ty: TypeRef<'s>) -> TypeRef<'s> {
        let mut ranks = Vec::new();
        while ranks.len() < SUFFIX_LIMIT
            && let Some(rank) = self.rank_at(self.at)
        {
            self.at += rank + 1;
            ranks.push(rank as u8);
            // Any array may be null, so its `?` says nothing.
            if self.is_nullable_mark(self.at) {
                self.bump();
            }
        }
        // In C# the first bracket is the outermost array.
        for rank in ranks.into_iter().rev() {
            ty = TypeRef { span: self.since(ty.span), kind: TypeKind::Array(Box::new(ty), rank) };
        }
        ty
    }

    /// Where the next named type will stand in [`File::object_types`](super::ast::File::object_types).
    pub(super) fn next_type_mention(&self) -> usize {
        self.tree.object_types.len()
    }

    /// Takes back a mention that turned out to need no object. It is blanked, so that the others keep their places.
    pub(super) fn forget_type_mention(&mut self, mention: usize) {
        if let Some(name) = self.tree.object_types.get_mut(mention) {
            *name = "";
        }
    }
}
