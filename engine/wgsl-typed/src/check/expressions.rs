//! Expressions: names, operators, loads, and what a place asks of the value in it.

use std::rc::Rc;

use warpscope_wgsl_syntax::ast::{self, Templated};
use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use super::names::{Meaning, Wanted};
use super::{Checker, Result, spaces, types};
use crate::ir::{
    Access, AddressSpace, BinaryOperator, Constant, Expression, ExpressionKind, Phase, Scalar, Type, View,
};
use crate::operations::{described, is_decided};

pub fn at_runtime(kind: ExpressionKind, ty: Type, range: TextRange) -> Expression {
    Expression { kind, ty, phase: Phase::Runtime, range }
}

pub fn folded(constant: Constant, ty: Type, phase: Phase, range: TextRange) -> Expression {
    Expression { kind: ExpressionKind::Constant(constant), ty, phase, range }
}

pub fn integer_of(value: &Expression) -> Option<i128> {
    value.constant()?.number()?.integer()
}

impl<'a> Checker<'a> {
    /// It may be a reference.
    pub(super) fn expression(&mut self, text: &ast::Expression<'a>) -> Result<Expression> {
        let range = text.range;
        match &text.kind {
            ast::ExpressionKind::Literal(literal) => self.literal(*literal, range),
            ast::ExpressionKind::Name(name) => self.name(name),
            ast::ExpressionKind::Call(call) => self.call_for_value(call),
            ast::ExpressionKind::Parenthesized(inner) => self.expression(inner),
            ast::ExpressionKind::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                self.operations.unary(*operator, operand, range)
            }
            ast::ExpressionKind::AddressOf(operand) => self.address_of(operand, range),
            ast::ExpressionKind::Dereference(operand) => self.dereference(operand, range),
            ast::ExpressionKind::Binary(operator, left, right) => self.binary(*operator, left, right, range),
            ast::ExpressionKind::Index { base, index } => {
                let base = self.expression(base)?;
                let index = self.value(index)?;
                self.index(base, index, range)
            }
            ast::ExpressionKind::Member { base, name } => {
                let base = self.expression(base)?;
                self.member(base, *name, range)
            }
        }
    }

    /// It is never a reference.
    pub(super) fn value(&mut self, text: &ast::Expression<'a>) -> Result<Expression> {
        let expression = self.expression(text)?;
        self.load(expression)
    }

    pub(super) fn load(&mut self, expression: Expression) -> Result<Expression> {
        let Type::Reference(view) = &expression.ty else { return Ok(expression) };
        let ty = view.ty.clone();
        if !ty.is_constructible() {
            return Err(self.cannot_load(&ty, expression.range));
        }
        self.note_read(&expression);
        let range = expression.range;
        Ok(at_runtime(ExpressionKind::Load(Box::new(expression)), ty, range))
    }

    pub(super) fn cannot_load(&self, ty: &Type, range: TextRange) -> Diagnostic {
        let what = self.quoted(range, "this");
        match ty {
            Type::Atomic(_) => {
                Diagnostic::error(range, format!("{what} is an atomic, which cannot be read plainly"))
                    .with_help("write `atomicLoad(&...)`, and give the other atomic functions a pointer too")
            }
            _ => Diagnostic::error(range, format!("{what} is `{ty}`, which cannot be copied as a whole"))
                .with_help("take a part of it, or a pointer to it with `&`"),
        }
    }

    fn literal(&mut self, literal: ast::Literal, range: TextRange) -> Result<Expression> {
        let value = self.operations.literal(literal, range)?;
        if let Type::Scalar(scalar) = value.ty {
            self.check_scalar_is_available(scalar, range)?;
        }
        Ok(value)
    }

    fn name(&mut self, text: &Templated<'a>) -> Result<Expression> {
        let range = text.range;
        let reference =
            |space, ty: &Type, access| Type::Reference(Rc::new(View { space, ty: ty.clone(), access }));
        let expression = match self.resolve(text.name)? {
            Some(Meaning::Constant(ty, value)) => folded(value, ty, Phase::Const, range),
            Some(Meaning::Override(id)) => {
                let declared = &self.module.overrides[id.0];
                folded(
                    Constant::Number(declared.value),
                    Type::Scalar(declared.scalar),
                    Phase::Override,
                    range,
                )
            }
            Some(Meaning::Variable(id)) => {
                let variable = self.module.variable(id);
                let ty = match variable.space {
                    AddressSpace::Handle => variable.ty.clone(),
                    space => reference(space, &variable.ty, variable.access),
                };
                at_runtime(ExpressionKind::Variable(id), ty, range)
            }
            Some(Meaning::Local(id)) => {
                let local = &self.body.locals[id.0];
                let ty = if local.is_variable {
                    reference(AddressSpace::Function, &local.ty, Access::ReadWrite)
                } else {
                    local.ty.clone()
                };
                at_runtime(ExpressionKind::Local(id), ty, range)
            }
            Some(other) => return Err(self.misused(text.name, &other, Wanted::Value)),
            None => return Err(self.unknown(text.name, Wanted::Value)),
        };
        types::check_no_template(text)?;
        Ok(expression)
    }

    fn address_of(&mut self, operand: &ast::Expression<'a>, range: TextRange) -> Result<Expression> {
        let operand = self.expression(operand)?;
        let Type::Reference(view) = &operand.ty else {
            let message = format!("{} has no address", self.quoted(operand.range, "this value"));
            let help = match &operand.ty {
                Type::Pointer(_) => "it is a pointer already",
                handle if spaces::is_handle(handle) => "pass a texture or a sampler by itself",
                _ => "only a `var` has one, and its elements and members",
            };
            return Err(Diagnostic::error(range, message).with_help(help));
        };
        if let ExpressionKind::Index { base, .. } | ExpressionKind::Member { base, .. } = &operand.kind
            && base.ty.view().is_some_and(|whole| matches!(whole.ty, Type::Vector { .. }))
        {
            return Err(Diagnostic::error(range, "a vector's component has no address")
                .with_help("point at the whole vector, or copy the component to a `var`"));
        }
        let ty = Type::Pointer(view.clone());
        Ok(at_runtime(ExpressionKind::AddressOf(Box::new(operand)), ty, range))
    }

    fn dereference(&mut self, operand: &ast::Expression<'a>, range: TextRange) -> Result<Expression> {
        let operand = self.expression(operand)?;
        if !matches!(operand.ty, Type::Pointer(_)) {
            let message =
                format!("{} is `{}`, not a pointer", self.quoted(operand.range, "this"), operand.ty);
            return Err(Diagnostic::error(range, message));
        }
        Ok(Expression { range, ..through_pointer(operand) })
    }

    fn binary(
        &mut self,
        operator: BinaryOperator,
        left: &ast::Expression<'a>,
        right: &ast::Expression<'a>,
        range: TextRange,
    ) -> Result<Expression> {
        let left = self.value(left)?;
        let right = if is_decided(operator, &left) {
            self.skipped_value(right, left.phase)?
        } else {
            self.value(right)?
        };
        self.operations.binary(operator, left, right, range)
    }

    /// The right side of a `&&` or `||` whose left side, known in this phase, decides it.
    fn skipped_value(&mut self, text: &ast::Expression<'a>, phase: Phase) -> Result<Expression> {
        let was_skipped = self.operations.is_skipped;
        let pipeline_diagnostics = self.operations.pipeline_diagnostics.len();
        self.operations.is_skipped |= phase == Phase::Const;
        let value = self.value(text);
        self.operations.is_skipped = was_skipped;
        self.operations.pipeline_diagnostics.truncate(pipeline_diagnostics);
        let value = value?;
        if self.body.function_name.is_empty() {
            self.check_phase(&value, Phase::Override, "an operand outside a function")?;
        }
        Ok(value)
    }

    pub(super) fn condition(&mut self, text: &ast::Expression<'a>) -> Result<Expression> {
        let value = self.value(text)?;
        let help = match value.ty {
            Type::BOOL => return Ok(value),
            Type::Vector { scalar: Scalar::Bool, .. } => "wrap it in `all(...)` or `any(...)`",
            _ => "compare it with something, as in `x != 0`",
        };
        let message = format!(
            "a condition is a `bool`, but {} is {}",
            self.quoted(text.range, "this"),
            described(&value.ty)
        );
        Err(Diagnostic::error(text.range, message).with_help(help))
    }

    /// `what` names the place, such as "an array's length".
    pub(super) fn check_phase(&self, value: &Expression, latest: Phase, what: &str) -> Result {
        if value.phase <= latest {
            return Ok(());
        }
        let found = self.quoted(value.range, "this");
        let message = match value.phase {
            Phase::Override => format!("{what} must be a constant, but {found} rests on an override"),
            _ => format!("{what} must be known before the shader runs, but {found} is not"),
        };
        Err(Diagnostic::error(value.range, message))
    }

    pub(super) fn constant_value(&self, value: &Expression, what: &str) -> Result<Constant> {
        // Browsers take `true || x` for a constant whatever `x` is. Elsewhere it stays whole, for uniformity's sake.
        if let ExpressionKind::Binary(operator, left, _) = &value.kind
            && is_decided(*operator, left)
        {
            return self.constant_value(left, what);
        }
        self.check_phase(value, Phase::Const, what)?;
        value
            .constant()
            .cloned()
            .ok_or_else(|| Diagnostic::error(value.range, format!("{what} has no value")))
    }

    /// An integer in a type or an attribute. It may be abstract.
    pub(super) fn early_integer(
        &mut self,
        text: &ast::Expression<'a>,
        latest: Phase,
        what: &str,
    ) -> Result<Expression> {
        // A type is worked out even where the value around it is not.
        let was_skipped = std::mem::replace(&mut self.operations.is_skipped, false);
        let value = self.value(text)?;
        self.operations.is_skipped = was_skipped;

        if !matches!(value.ty, Type::Scalar(scalar) if scalar.is_integer()) {
            let found = self.quoted(text.range, "this");
            return Err(Diagnostic::error(
                text.range,
                format!("{what} is an integer, but {found} is {}", described(&value.ty)),
            ));
        }
        self.check_phase(&value, latest, what)?;
        if value.ty == Type::Scalar(Scalar::AbstractInt) && integer_of(&value) > Some(i32::MAX.into()) {
            let message = format!(
                "{what} is an `i32` here, and {} does not fit in one",
                self.quoted(text.range, "this")
            );
            self.report(Diagnostic::refused(text.range, message).with_help("make it a `u32`"));
        }
        Ok(value)
    }

    /// Of an [`Self::early_integer`]. It is 0 where the overrides' values give none.
    pub(super) fn positive(&mut self, value: &Expression, what: &str) -> Result<u32> {
        let number = integer_of(value);
        if let Some(count @ 1..) = number.and_then(|number| u32::try_from(number).ok()) {
            return Ok(count);
        }
        let start = if value.phase == Phase::Const { "" } else { "with these overrides " };
        let message = match number {
            Some(number @ ..1) => format!("{start}{what} is {number}, and it must be at least 1"),
            Some(number) => format!("{start}{what} is {number}, which is too large"),
            None => format!("{start}{what} has no value"),
        };
        self.fail_in(value.phase, Diagnostic::error(value.range, message))?;
        Ok(0)
    }

    /// A constant's fault is the module's. An override's counts only in a pipeline that uses it.
    pub(super) fn fail_in(&mut self, phase: Phase, fault: Diagnostic) -> Result {
        if phase == Phase::Const {
            return Err(fault);
        }
        self.operations.pipeline_diagnostics.push(fault);
        Ok(())
    }
}

/// The reference that a pointer stands for. Anything else is left as it is.
pub fn through_pointer(expression: Expression) -> Expression {
    let Type::Pointer(view) = &expression.ty else { return expression };
    let ty = Type::Reference(view.clone());
    let range = expression.range;
    at_runtime(ExpressionKind::Dereference(Box::new(expression)), ty, range)
}
