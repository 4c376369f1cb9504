//! Nullable values. `T?` is a struct of a `bool` and a `T`, so kernels can hold one.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::Arg;
use crate::ir::{self, BinaryOp, Expr, ExprKind, StructKind, Type, UnaryOp};
use crate::lower::when;
use crate::syntax::ast::{Name, TypeRef};

impl<'a> Checker<'a> {
    /// `inner?`. As in C#, that of a type parameter is the parameter itself unless it is constrained to structs.
    pub(super) fn written_nullable(&mut self, inner: &'a TypeRef<'a>) -> Type {
        let ty = self.value_type(inner);
        let is_any_type = inner.last_name().is_some_and(|name| {
            self.type_argument(name.text).is_some()
                && !self.trees[name.span.file.0 as usize].struct_parameters.contains(&name.text)
        });
        if is_any_type { ty } else { self.nullable_of(ty, inner.span) }
    }

    /// The type itself, if it can be null already.
    pub(super) fn nullable_of(&mut self, ty: Type, span: Span) -> Type {
        if self.can_be_null(&ty) || matches!(ty, Type::Unknown | Type::Void) {
            return ty;
        }
        let key = (StructKind::Nullable, ty.clone());
        if let Some(id) = self.wrappers.get(&key) {
            return Type::Struct(*id);
        }
        let fields = vec![ir::Field::new("HasValue", Type::BOOL, span), ir::Field::new("Value", ty, span)];
        let id = self.program.add_struct("Nullable", StructKind::Nullable, fields, span);
        self.wrappers.insert(key, id);
        Type::Struct(id)
    }

    /// The `T` of a `T?`.
    pub(super) fn nullable_value(&self, ty: &Type) -> Option<Type> {
        let Type::Struct(id) = *ty else { return None };
        (self.program[id].kind == StructKind::Nullable).then(|| self.program[id].fields[1].ty.clone())
    }

    pub(super) fn can_be_null(&self, ty: &Type) -> bool {
        ty.is_array() || *ty == Type::String || self.nullable_value(ty).is_some()
    }

    /// Whether a value of any type is not null.
    pub(super) fn has_value(&self, value: Expr) -> Expr {
        match value.ty {
            _ if self.nullable_value(&value.ty).is_some() => value.field(0, Type::BOOL),
            _ if self.can_be_null(&value.ty) => value.differs_from_null(),
            _ => Expr::bool(true, value.span),
        }
    }

    /// What a nullable holds, or zero. Any other value is left as it is.
    pub(super) fn unwrapped(&self, value: Expr) -> Expr {
        match self.nullable_value(&value.ty) {
            Some(ty) => value.field(1, ty),
            None => value,
        }
    }

    /// `value.Value`, which fails for null.
    pub(super) fn required_value(&mut self, nullable: Expr) -> Expr {
        let span = nullable.span;
        let mut block = Vec::new();
        let nullable = self.body.reusable(nullable, &mut block);
        let failure = self.raise(
            "InvalidOperationException",
            Expr::text("Nullable object must have a value.", span),
            span,
        );
        block.push(when(self.has_value(nullable.clone()).unary(UnaryOp::Not), vec![failure], span));
        self.unwrapped(nullable).after(block)
    }

    /// `value` is not null, and has the type that `nullable` holds.
    pub(super) fn wrapped(&self, value: Expr, nullable: &Type) -> Expr {
        let span = value.span;
        Expr::new(ExprKind::Construct(vec![Expr::bool(true, span), value]), nullable.clone(), span)
    }

    /// What `present` makes of a value that is not null, or else `otherwise`, whose type the result has.
    pub(super) fn if_has_value(
        &mut self,
        value: Expr,
        present: impl FnOnce(&mut Self, Expr) -> Expr,
        otherwise: Expr,
    ) -> Expr {
        let mut block = Vec::new();
        let value = self.body.reusable(value, &mut block);
        let result = present(self, self.unwrapped(value.clone()));
        let result = self.convert(result, &otherwise.ty);
        self.has_value(value).choose(result, otherwise).after(block)
    }

    /// An operator on operands of which some are nullable: it gives null if one is. `apply` is the plain operator.
    pub(super) fn lifted(
        &mut self,
        operands: Vec<Expr>,
        apply: impl FnOnce(&mut Self, Vec<Expr>) -> Expr,
    ) -> Expr {
        let span = operands[0].span;
        let mut block = Vec::new();
        let operands = self.body.settle(operands, &mut block);
        let result = apply(self, operands.iter().map(|operand| self.unwrapped(operand.clone())).collect());
        let ty = self.nullable_of(result.ty.clone(), span);
        let result = self.convert(result, &ty);
        self.all_have_values(&operands).choose(result, Expr::zero(ty, span)).after(block)
    }

    fn all_have_values(&self, operands: &[Expr]) -> Expr {
        let tests = operands.iter().map(|operand| self.has_value(operand.clone()));
        tests
            .reduce(|left, right| left.binary(BinaryOp::AndAlso, right))
            .unwrap_or(Expr::bool(true, Span::default()))
    }

    /// Null equals null, and is neither above nor below anything.
    pub(super) fn lifted_binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
        if matches!(op, BinaryOp::And | BinaryOp::Or) && self.unwrapped(left.clone()).ty == Type::BOOL {
            return self.three_valued(op, [left, right], span);
        }
        if !op.compares() {
            return self.lifted(vec![left, right], |checker, sides| {
                checker.binary(op, sides[0].clone(), sides[1].clone(), span)
            });
        }
        let is_null =
            |side: &Expr| matches!(side.kind, ExprKind::Zero) && self.nullable_value(&side.ty).is_some();
        let is_with_null = is_null(&left) || is_null(&right);
        let mut block = Vec::new();
        let sides = self.body.settle(vec![left, right], &mut block);
        let presence = [0, 1].map(|side| self.has_value(sides[side].clone()));
        let otherwise = match op {
            BinaryOp::Equal | BinaryOp::NotEqual => presence[0].clone().binary(op, presence[1].clone()),
            _ => Expr::bool(false, span),
        };
        // The plain type may have no `==`.
        if is_with_null {
            return otherwise.after(block);
        }
        let holds = self.binary(op, self.unwrapped(sides[0].clone()), self.unwrapped(sides[1].clone()), span);
        let holds = self.convert(holds, &Type::BOOL);
        self.all_have_values(&sides).choose(holds, otherwise).after(block)
    }

    /// `&` or `|` on `bool?`: one side may settle it though the other is null.
    fn three_valued(&mut self, op: BinaryOp, sides: [Expr; 2], span: Span) -> Expr {
        let ty = self.nullable_of(Type::BOOL, span);
        let mut block = Vec::new();
        let sides = sides.map(|side| self.convert(side, &ty));
        let sides = self.body.settle(sides.into(), &mut block);
        let settling = Expr::bool(op == BinaryOp::Or, span);
        let [first, second] = [0, 1].map(|side| {
            let is_settling = self.unwrapped(sides[side].clone()).binary(BinaryOp::Equal, settling.clone());
            self.has_value(sides[side].clone()).binary(BinaryOp::AndAlso, is_settling)
        });
        let otherwise = self.all_have_values(&sides).choose(sides[0].clone(), Expr::zero(ty.clone(), span));
        first.binary(BinaryOp::OrElse, second).choose(self.wrapped(settling, &ty), otherwise).after(block)
    }

    /// `value.GetValueOrDefault(...)`. `None` for any other method.
    pub(super) fn nullable_method(
        &mut self,
        value: &Expr,
        name: Name,
        arguments: &[Arg<'a>],
    ) -> Option<Expr> {
        if name.text != "GetValueOrDefault" {
            return None;
        }
        let ty = self.nullable_value(&value.ty)?;
        let otherwise = match arguments {
            [] => Expr::zero(ty, value.span),
            [given] => self.given_as(given.clone(), &ty),
            _ => return None,
        };
        Some(self.if_has_value(value.clone(), |_, inner| inner, otherwise))
    }
}
