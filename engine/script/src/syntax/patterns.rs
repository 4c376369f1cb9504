//! Patterns, after `case` and `is` and in the arms of a switch expression.

use super::ast::{Label, Pattern};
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
        } else if self.skip_declared(self.at).is_some() {
            // A value has one type, known when the script compiles, so `int n` tests no more than `var n`.
            self.type_ref();
            Pattern::Bind(self.name())
        } else if self.is("(") && !self.at_cast() {
            self.bump();
            let mut parts = self.list(")", Self::pattern);
            if parts.len() == 1 { parts.remove(0) } else { Pattern::Tuple(parts, self.since(start)) }
        } else if self.is("{") || self.is("[") {
            self.unsupported(
                start,
                "property and list patterns are",
                "test the members in a `when` or an `if`",
            );
            self.skip_group();
            Pattern::Any
        } else {
            self.comparison_pattern()
        }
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
