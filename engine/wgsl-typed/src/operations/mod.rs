//! Types and evaluates what is done to values: literals, conversions, operators, constructors and built-in calls.
//!
//! Operands come already loaded, so none is a reference. A result is folded if all its operands are constants, and its
//! phase is the latest of theirs.

use warpscope_wgsl_syntax::ast::Literal;
use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use crate::ir::{BinaryOperator, Builtin, Expression, Number, Scalar, Type, UnaryOperator};

pub(crate) type Result<T = Expression> = std::result::Result<T, Diagnostic>;

/// What stands before a value constructor's arguments.
pub(crate) enum Constructor {
    Typed(Type),
    /// `vec3`, `mat2x2` or `array` alone, whose type comes from the arguments.
    Vector {
        size: u32,
    },
    Matrix {
        columns: u32,
        rows: u32,
    },
    Array,
}

/// An `Err` is a mistake that leaves an expression without a meaning. All others are gathered here.
#[derive(Default)]
pub(crate) struct Operations {
    /// Refusals and warnings that hold whatever the overrides are.
    pub diagnostics: Vec<Diagnostic>,
    /// Those that rest on an override's value. They count only in a pipeline that uses the declaration.
    pub pipeline_diagnostics: Vec<Diagnostic>,
    /// In the right side of a constant `&&` or `||` that its left side decides. There, nothing is evaluated, so no value
    /// is a mistake.
    pub is_skipped: bool,
}

#[expect(unused_variables)]
impl Operations {
    pub fn literal(&mut self, literal: Literal, range: TextRange) -> Result {
        Err(Diagnostic::error(range, "not written yet"))
    }

    /// Whether an automatic conversion leads from one type to the other, or they are the same.
    pub fn converts(from: &Type, to: &Type) -> bool {
        from == to
    }

    /// The automatic conversion, which [`Self::converts`] must allow. The value may not fit.
    pub fn convert(&mut self, value: Expression, to: &Type) -> Result {
        Ok(value)
    }

    /// Gives an abstract value the type that it has where nothing asks for another.
    pub fn concretize(&mut self, value: Expression) -> Result {
        Ok(value)
    }

    /// A pipeline's value for an override, as WebGPU converts it. `None` if the type cannot hold it.
    pub fn override_value(given: f64, scalar: Scalar) -> Option<Number> {
        None
    }

    pub fn unary(&mut self, operator: UnaryOperator, operand: Expression, range: TextRange) -> Result {
        Ok(operand)
    }

    pub fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Expression,
        right: Expression,
        range: TextRange,
    ) -> Result {
        Ok(left)
    }

    /// For `target op= value`: the value, converted so that the result has the target's type.
    pub fn compound_operand(
        &mut self,
        operator: BinaryOperator,
        target: &Type,
        value: Expression,
        range: TextRange,
    ) -> Result {
        Ok(value)
    }

    pub fn construct(
        &mut self,
        constructor: Constructor,
        arguments: Vec<Expression>,
        range: TextRange,
    ) -> Result {
        Err(Diagnostic::error(range, "not written yet"))
    }

    /// `template` is the type that `bitcast` and the buffer views take.
    pub fn call(
        &mut self,
        builtin: Builtin,
        template: Option<Type>,
        arguments: Vec<Expression>,
        range: TextRange,
    ) -> Result<Called> {
        Err(Diagnostic::error(range, "not written yet"))
    }
}

/// The caller sets [`crate::ir::Call::is_uniformity_enforced`].
pub(crate) enum Called {
    Value { value: Expression, must_use: bool },
    Nothing(crate::ir::Call),
}
