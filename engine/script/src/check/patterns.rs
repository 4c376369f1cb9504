//! The patterns of `case` and `is`. Each becomes a plain condition.

use warpscope_base::source::Span;

use super::Checker;
use crate::ir::{BinaryOp, Expr, Type, UnaryOp};
use crate::lower::assign;
use crate::syntax::ast::{self, Name, Pattern};

impl<'a> Checker<'a> {
    /// `value is pattern`
    pub(super) fn pattern_test(&mut self, value: &'a ast::Expr<'a>, pattern: &'a Pattern<'a>) -> Expr {
        let value = self.expression(value, None);
        let mut before = Vec::new();
        let value = self.body.reusable(value, &mut before);
        self.matches(&value, pattern).after(before)
    }

    /// `value` can be used many times.
    pub(super) fn matches(&mut self, value: &Expr, pattern: &'a Pattern<'a>) -> Expr {
        match pattern {
            Pattern::Any => Expr::bool(true, value.span),
            Pattern::Bind(name) => self.binding_pattern(value, *name),
            Pattern::Compare(op, other) => {
                let other = self.expression(other, Some(&value.ty));
                let span = other.span;
                let result = self.binary(*op, value.clone(), other, span);
                self.convert(result, &Type::BOOL)
            }
            Pattern::Not(inner) => self.matches(value, inner).unary(UnaryOp::Not),
            Pattern::Join(op, left, right) => {
                self.matches(value, left).binary(*op, self.matches(value, right))
            }
            Pattern::Tuple(patterns, span) => self.tuple_pattern(value, patterns, *span),
        }
    }

    /// It always holds, and assigns the variable on the way.
    fn binding_pattern(&mut self, value: &Expr, name: Name<'a>) -> Expr {
        let local = self.declare(name, value.ty.clone());
        self.body.hoist(local, Expr::zero(value.ty.clone(), value.span), name.span);
        let variable = self.body.function.read(local, name.span);
        Expr::bool(true, value.span).after(vec![assign(variable, value.clone(), name.span)])
    }

    /// A statement for each part, since one long `&&` would be as deep as the tuple is long.
    fn tuple_pattern(&mut self, value: &Expr, patterns: &'a [Pattern<'a>], span: Span) -> Expr {
        let mut before = Vec::new();
        let parts = self.parts(value.clone().at(span), patterns.len(), &mut before);
        let all = self.body.hold("matches", Expr::bool(true, value.span), &mut before);
        for (part, pattern) in parts.iter().zip(patterns) {
            let so_far = all.clone().binary(BinaryOp::AndAlso, self.matches(part, pattern));
            before.push(assign(all.clone(), so_far, span));
        }
        all.after(before)
    }
}
