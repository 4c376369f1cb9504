//! The patterns of `case` and `is`. Each becomes a plain condition.

use warpscope_base::source::Span;

use super::Checker;
use super::names::Operand;
use super::objects::Narrowing;
use crate::ir::{BinaryOp, Block, Expr, Math, Type, UnaryOp};
use crate::lower::{assign, fold, when};
use crate::syntax::ast::{self, ExprKind as Syntax, Name, PartsPattern, Pattern};

/// Tests in a row, each made only if those before it hold. They are statements, since one long `&&` would be too deep.
struct Tests {
    block: Block,
    holds: Expr,
}

impl Tests {
    /// `before` and `test` run only while the tests hold.
    fn add(&mut self, mut before: Block, test: Expr) {
        let span = test.span;
        before.push(assign(self.holds.clone(), test, span));
        self.block.push(when(self.holds.clone(), before, span));
    }

    fn finish(self) -> Expr {
        self.holds.after(self.block)
    }
}

impl<'a> Checker<'a> {
    /// `value is pattern`
    pub(super) fn pattern_test(&mut self, value: &'a ast::Expr<'a>, pattern: &'a Pattern<'a>) -> Expr {
        let value = self.expression(value, None);
        self.matches_once(value, pattern)
    }

    fn matches_once(&mut self, value: Expr, pattern: &'a Pattern<'a>) -> Expr {
        let mut before = Vec::new();
        let value = self.body.reusable(value, &mut before);
        self.matches(&value, pattern).after(before)
    }

    /// `value` can be used many times.
    pub(super) fn matches(&mut self, value: &Expr, pattern: &'a Pattern<'a>) -> Expr {
        match pattern {
            Pattern::Any => Expr::bool(true, value.span),
            Pattern::Type(ty, name) => {
                let Narrowing { holds, value } = match self.declared_type(ty) {
                    Some(ty) => self.narrowing(value, &ty),
                    None => Narrowing { holds: Expr::bool(true, value.span), value: value.clone() },
                };
                match name {
                    Some(name) if holds.is_true() => self.binding(value, *name),
                    Some(name) => holds.binary(BinaryOp::AndAlso, self.binding(value, *name)),
                    None => holds,
                }
            }
            Pattern::Compare(op, other) => self.comparison_pattern(value, *op, other),
            Pattern::Not(inner) => self.matches(value, inner).unary(UnaryOp::Not),
            Pattern::Join(op, left, right) => {
                self.matches(value, left).binary(*op, self.matches(value, right))
            }
            Pattern::Parts(parts) => self.parts_pattern(value, parts),
            Pattern::List(items, span) => self.list_pattern(value, items, *span),
            Pattern::Rest(_, span) => {
                self.error(*span, "a list pattern has one `..`, and no other pattern has any")
            }
        }
    }

    /// It always holds, and assigns the variable on the way.
    fn binding(&mut self, value: Expr, name: Name<'a>) -> Expr {
        let span = value.span;
        let local = self.declare(name, value.ty.clone());
        self.body.hoist(local, Expr::zero(value.ty.clone(), span), name.span);
        let variable = self.body.function.read(local, name.span);
        Expr::bool(true, span).after(vec![assign(variable, value, name.span)])
    }

    /// With a constant; or a test for a type, which the parser cannot tell from one.
    fn comparison_pattern(&mut self, value: &Expr, op: BinaryOp, written: &'a ast::Expr<'a>) -> Expr {
        let span = written.span;
        if matches!(*written.kind, Syntax::Null) {
            self.expect_null_in(&value.ty);
            return self.has_value(value.clone()).unary(UnaryOp::Not);
        }
        let other = match written.last_name().map(|_| self.operand(written)) {
            Some(Operand::Class(class)) if let Some(ty) = self.type_of_class(class) => {
                return self.narrowing(value, &ty).holds;
            }
            Some(Operand::Type(ty)) => return self.narrowing(value, &ty).holds,
            Some(constant) => self.whole_operand(constant, span),
            None => self.expression(written, Some(&value.ty)),
        };
        if self.is_object(&value.ty) && !other.ty.is_array() {
            let Narrowing { holds, value } = self.narrowing(value, &other.ty);
            return holds.binary(BinaryOp::AndAlso, self.compared_with(value, op, other));
        }
        self.compared_with(value.clone(), op, other)
    }

    fn compared_with(&mut self, value: Expr, op: BinaryOp, constant: Expr) -> Expr {
        let span = constant.span;
        let is_nan = constant.as_literal().and_then(fold::real).is_some_and(f64::is_nan);
        if is_nan && op == BinaryOp::Equal && matches!(value.ty, Type::FLOAT | Type::DOUBLE) {
            return value.math(Math::IsNan, []).typed(Type::BOOL);
        }
        let result = self.binary(op, value, constant, span);
        self.convert(result, &Type::BOOL)
    }

    fn tests(&mut self, first: Expr) -> Tests {
        let mut block = Vec::new();
        let holds = self.body.hold("matches", first, &mut block);
        Tests { block, holds }
    }

    fn parts_pattern(&mut self, value: &Expr, pattern: &'a PartsPattern<'a>) -> Expr {
        let ty = match &pattern.ty {
            Some(ty) => self.value_type(ty),
            None => self.unwrapped(value.clone()).ty,
        };
        let Narrowing { holds, value } = self.narrowing(value, &ty);
        let value = value.at(pattern.span);
        let mut tests = self.tests(holds);
        if !pattern.positions.is_empty() {
            let mut before = Vec::new();
            let mut of_parts = self.tests(Expr::bool(true, pattern.span));
            for (part, inner) in self
                .parts(value.clone(), pattern.positions.len(), &mut before)
                .into_iter()
                .zip(&pattern.positions)
            {
                of_parts.add(Vec::new(), self.matches_once(part, inner));
            }
            tests.add(before, of_parts.finish());
        }
        for (path, inner) in &pattern.properties {
            let mut member = value.clone();
            for (depth, name) in path.iter().enumerate() {
                if depth > 0 && self.can_be_null(&member.ty) {
                    tests.add(Vec::new(), self.has_value(member.clone()));
                }
                member = self.unwrapped(member);
                self.offer_members(&Operand::Value(member.clone()), *name);
                member = self.read_member(member, *name);
            }
            tests.add(Vec::new(), self.matches_once(member, inner));
        }
        if let Some(name) = pattern.variable {
            tests.add(Vec::new(), self.binding(value, name));
        }
        tests.finish()
    }

    fn list_pattern(&mut self, value: &Expr, patterns: &'a [Pattern<'a>], span: Span) -> Expr {
        let is_array = matches!(self.element(&value.ty), Some((_, 1)));
        if !is_array && self.class_of_type(&value.ty).is_none() {
            let message = format!(
                "a list pattern needs an array or a list, and this is `{}`",
                self.type_name(&value.ty)
            );
            return if value.is_unknown() { Expr::bool(true, span) } else { self.error(span, message) };
        }
        let rest = patterns.iter().position(|pattern| matches!(pattern, Pattern::Rest(..)));
        let fixed = patterns.len() as i32 - i32::from(rest.is_some());
        let length = self.length_of(value.clone());
        let mut tests = self.tests(self.has_value(value.clone()));
        let enough = if rest.is_some() { BinaryOp::GreaterEqual } else { BinaryOp::Equal };
        tests.add(Vec::new(), length.clone().binary(enough, Expr::int(fixed, span)));
        let from_end = |count: i32| length.clone().binary(BinaryOp::Subtract, Expr::int(count, span));
        for (position, pattern) in patterns.iter().enumerate() {
            let from_start = Expr::int(position as i32, span);
            let mut before = Vec::new();
            let (item, pattern) = match pattern {
                Pattern::Rest(None, _) if rest == Some(position) => continue,
                Pattern::Rest(Some(inner), _) if is_array => {
                    (self.copy_of(value.clone(), from_start, from_end(fixed), &mut before), &**inner)
                }
                Pattern::Rest(Some(inner), _) => (
                    self.call_member(value.clone(), "Slice", vec![from_start, from_end(fixed)], span),
                    &**inner,
                ),
                _ if rest.is_some_and(|rest| rest < position) => {
                    (self.item_at(value.clone(), from_end((patterns.len() - position) as i32)), pattern)
                }
                _ => (self.item_at(value.clone(), from_start), pattern),
            };
            tests.add(before, self.matches_once(item, pattern));
        }
        tests.finish()
    }
}
