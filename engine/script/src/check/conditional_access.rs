//! `value?.rest` and `value ?? other`.

use super::Checker;
use super::body::Binding;

use crate::ir::{Expr, Type};
use crate::lower::when;
use crate::syntax::ast::{self, TESTED_VALUE};

impl<'a> Checker<'a> {
    pub(super) fn if_not_null(&mut self, value: &'a ast::Expr<'a>, rest: &'a ast::Expr<'a>) -> Expr {
        let span = rest.span;
        let mut block = Vec::new();
        let value = self.expression(value, None);
        self.expect_null_in(&value.ty);
        let value = self.body.hold("tested", value, &mut block);
        // A variable that the rest declares outlives it, so this opens no scope. The rest names the value first of all.
        self.body.bind(TESTED_VALUE, Binding::Alias(self.unwrapped(value.clone())), span);
        let result = self.expression(rest, None);
        let is_there = self.has_value(value);
        if result.ty == Type::Void {
            block.push(when(is_there, vec![result.evaluate()], span));
            return Expr::nothing(span).after(block);
        }
        let ty = self.nullable_of(result.ty.clone(), span);
        is_there.choose(self.convert(result, &ty), Expr::zero(ty, span)).after(block)
    }

    pub(super) fn coalesce(&mut self, left: &'a ast::Expr<'a>, right: &'a ast::Expr<'a>) -> Expr {
        let left = self.expression(left, None);
        let span = left.span;
        let present = self.unwrapped(left.clone());
        let is_null = matches!(*right.kind, ast::ExprKind::Null);
        let wanted = if is_null { &left.ty } else { &present.ty };
        let right = self.expression(right, Some(wanted));
        // Generic code may be given a struct.
        let may_be_struct = self.is_in_generic_code() || self.expect_null_in(&left.ty);
        if !self.can_be_null(&left.ty) && !left.is_unknown() && !may_be_struct {
            return self.error(span, format!("`{}` is never `null`", self.type_name(&left.ty)));
        }
        let ty = self.common_type(&[present, right.clone()], None, span);
        let right = self.convert(right, &ty);
        self.if_has_value(left, |_, present| present, right)
    }
}
