//! Types and evaluates what is done to values: literals, conversions, operators, constructors and built-in calls.
//!
//! Operands come already loaded, so none is a reference. A result is folded if all its operands are constants, and its
//! phase is the latest of theirs. Each operation first builds its typed expression, which `fold` then holds to the
//! rules on known arguments, and evaluates.

mod arithmetic;
mod bits;
mod calls;
mod constructors;
mod conversions;
mod fold;
mod known_arguments;
mod memory;
mod numeric;
mod operators;
mod results;
mod signatures;
mod textures;
mod wording;

use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};

pub(crate) use self::constructors::check_depth;
use self::conversions::ConvertedArrays;
pub(crate) use self::memory::least_end_of_view;
pub(crate) use self::operators::is_decided;
pub(crate) use self::wording::described;
use crate::ir::{Constant, Expression, ExpressionKind, Phase, Type};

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

/// The caller sets [`crate::ir::Call::is_uniformity_enforced`].
pub(crate) enum Called {
    Value { value: Expression, must_use: bool },
    Nothing(crate::ir::Call),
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
    converted_arrays: ConvertedArrays,
}

impl Operations {
    /// Reports a mistake in values that are known at `phase`.
    fn report(&mut self, fault: Diagnostic, phase: Phase) -> Result<()> {
        if self.is_skipped {
            return Ok(());
        }
        if phase == Phase::Override {
            self.pipeline_diagnostics.push(fault.with_verdict(Verdict::Refused));
        } else if fault.is_fatal() {
            return Err(fault);
        } else if self.diagnostics.last().is_none_or(|last| last.range != fault.range) {
            // One is enough for all the parts of a value.
            self.diagnostics.push(fault);
        }
        Ok(())
    }
}

fn constant(value: Constant, ty: Type, range: TextRange) -> Expression {
    Expression { kind: ExpressionKind::Constant(value), ty, phase: Phase::Const, range }
}

fn latest_phase<'a>(operands: impl IntoIterator<Item = &'a Expression>) -> Phase {
    operands.into_iter().map(|operand| operand.phase).max().unwrap_or(Phase::Const)
}

/// Of a scalar, which has one, or of a vector.
fn component_count(ty: &Type) -> Option<u32> {
    match *ty {
        Type::Scalar(_) => Some(1),
        Type::Vector { size, .. } => Some(size),
        _ => None,
    }
}
