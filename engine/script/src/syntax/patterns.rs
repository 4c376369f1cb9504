//! Patterns, after `case` and `is` and in the arms of a switch expression.

use super::ast::{Label, Name, PartsPattern, Pattern, TypeRef};
use super::expressions::{RELATIONAL, SHIFT, binary_op};
use super::parser::{LEVEL, Parser};
use crate::ir::BinaryOp;

impl<'s> Parser<'s> {
    pub(super) fn label(&mut self) -> Label<'s> {
        let start = self.span();
        let pattern = self.pattern();
        // Not a whole expression: in `when ready => 1`, the `=>` belongs to the arm and starts no lambda.
        let guard = self.optional("when", |parser| parser.nested(LEVEL, |parser| parser.operators(0)));
        Label { pattern, guard, span: self.since(start) }
    }

    pub(super) fn pattern(&mut self) -> Pattern<'s> {
        let conjunction = |parser: &mut Self| parser.joined("and", BinaryOp::AndAlso, Self::simple_pattern);
        self.nested(LEVEL, |parser| parser.joined("or", BinaryOp::OrElse, conjunction))
    }

    fn joined(&mut self, word: &str, op: BinaryOp, part: impl Fn(&mut Self) -> Pattern<'s>) -> Pattern<'s> {
        self.chain(|parser| {
            let mut left = part(parser);
            while parser.eat(word) {
                left = Pattern::Join(op, Box::new(left), Box::new(part(parser)));
                parser.link();
            }
            left
        })
    }

    fn simple_pattern(&mut self) -> Pattern<'s> {
        let start = self.span();
        if self.eat("_") {
            Pattern::Any
        } else if self.eat("not") {
            Pattern::Not(Box::new(self.nested(LEVEL, Self::simple_pattern)))
        } else if self.eat("..") {
            let rest = if matches!(self.peek(0), "," | "]") { None } else { Some(Box::new(self.pattern())) };
            Pattern::Rest(rest, self.since(start))
        } else if self.eat("[") {
            Pattern::List(self.list("]", Self::pattern), self.since(start))
        } else if self.is("var") && self.peek(1) == "(" {
            self.variables_pattern()
        } else if self.is("{") || (self.is("(") && !self.at_cast()) {
            self.parts_pattern(None)
        } else if self.at_type_pattern() {
            let ty = self.type_ref();
            if matches!(self.peek(0), "(" | "{") && !self.token().starts_line {
                self.parts_pattern(Some(ty))
            } else {
                Pattern::Type(ty, self.pattern_variable())
            }
        } else {
            self.comparison_pattern()
        }
    }

    /// Whether a type is next, which cannot be the name of a constant.
    fn at_type_pattern(&self) -> bool {
        let Some(after) = self.skip_type(self.at) else { return false };
        if self.is("(") || self.is("nameof") || self.text_at(after - 1) == "?" {
            return false;
        }
        self.skip_declared(self.at).is_some()
            || matches!(self.text_at(after - 1), ">" | "]")
            || (matches!(self.text_at(after), "(" | "{") && !self.token_at(after).starts_line)
    }

    fn pattern_variable(&mut self) -> Option<Name<'s>> {
        let is_variable =
            self.at_name() && !matches!(self.peek(0), "and" | "or" | "when") && !self.token().starts_line;
        if is_variable { Some(self.bump_name()) } else { None }
    }

    /// `var (a, b)`
    fn variables_pattern(&mut self) -> Pattern<'s> {
        let var = TypeRef::named(self.bump_name());
        self.bump();
        let positions = self.list(")", |parser| Pattern::Type(var.clone(), Some(parser.name())));
        let span = self.since(var.span);
        Pattern::Parts(Box::new(PartsPattern {
            ty: None,
            positions,
            properties: Vec::new(),
            variable: None,
            span,
        }))
    }

    fn parts_pattern(&mut self, ty: Option<TypeRef<'s>>) -> Pattern<'s> {
        let start = ty.as_ref().map_or(self.span(), |ty| ty.span);
        let mut positions = Vec::new();
        if self.eat("(") {
            positions = self.list(")", |parser| {
                parser.argument_name();
                parser.pattern()
            });
            // Plain brackets.
            if ty.is_none() && positions.len() == 1 {
                return positions.remove(0);
            }
        }
        let has_properties = self.is("{") && (positions.is_empty() || !self.token().starts_line);
        let mut properties = Vec::new();
        if has_properties {
            self.bump();
            properties = self.list("}", Self::property_pattern);
        }
        let variable = self.pattern_variable();
        Pattern::Parts(Box::new(PartsPattern {
            ty,
            positions,
            properties,
            variable,
            span: self.since(start),
        }))
    }

    fn property_pattern(&mut self) -> (Vec<Name<'s>>, Pattern<'s>) {
        let mut path = vec![self.name()];
        while self.eat(".") {
            path.push(self.name());
            self.link();
        }
        self.expect(":");
        (path, self.pattern())
    }

    /// `< 3`, or a plain value.
    fn comparison_pattern(&mut self) -> Pattern<'s> {
        let op = match binary_op(self.peek(0)) {
            Some((relation, RELATIONAL)) => {
                self.bump();
                relation
            }
            _ => BinaryOp::Equal,
        };
        Pattern::Compare(op, self.operators(SHIFT))
    }
}
