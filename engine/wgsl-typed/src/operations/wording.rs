//! How messages speak of types and values, and the cures that they offer.

use warpscope_base::words::joined;
use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use super::component_count;
use super::conversions::{concrete_type, with_scalar};
use crate::ir::{Constant, Expression, Number, Scalar, Type};

/// Users do not write abstract types, so those are described.
pub(crate) fn described(ty: &Type) -> String {
    match *ty {
        Type::Scalar(Scalar::AbstractInt) => "an integer".into(),
        Type::Scalar(Scalar::AbstractFloat) => "a float".into(),
        Type::Vector { scalar: Scalar::AbstractInt, size } => format!("a `vec{size}` of integers"),
        Type::Vector { scalar: Scalar::AbstractFloat, size } => format!("a `vec{size}` of floats"),
        _ => format!("`{}`", concrete_type(ty)),
    }
}

/// `what` names the place that the value is for, such as "the `level` of `textureLoad`".
pub(super) fn wrong_type(what: &str, wanted: &Type, found: &Expression) -> Diagnostic {
    let message = format!("{what} must be {}, but this is {}", described(wanted), described(&found.ty));
    with_cure(Diagnostic::error(found.range, message), &found.ty, wanted)
}

/// Adds how to get from one type to the other, where that is plain.
pub(super) fn with_cure(diagnostic: Diagnostic, found: &Type, wanted: &Type) -> Diagnostic {
    match cure(found, &concrete_type(wanted)) {
        Some(cure) => diagnostic.with_help(cure),
        None => diagnostic,
    }
}

fn cure(found: &Type, wanted: &Type) -> Option<String> {
    match (found, wanted) {
        (Type::Pointer(view), _) if view.ty == *wanted => return Some("read what it points to: `*p`".into()),
        (_, Type::Pointer(view)) if view.ty == *found => return Some("pass its address: `&x`".into()),
        _ => {}
    }
    if with_scalar(found, wanted.scalar()?) == *wanted && found.scalar().is_some() {
        return Some(format!("convert it: `{wanted}(...)`"));
    }
    match (component_count(found)?, component_count(wanted)?) {
        (1, _) => Some(format!("put it in each component: `{wanted}(...)`")),
        (has, needs) if has > needs => Some(format!("pick components: `v.{}`", &"xyzw"[..needs as usize])),
        _ => Some(format!("add components: `{wanted}(v, ...)`")),
    }
}

/// For values that must have one scalar type and do not. `need` is such as "`+` needs operands of one type".
pub(super) fn mixed_scalars(need: &str, first: &Type, second: &Type, range: TextRange) -> Diagnostic {
    let message = format!("{need}, but has {} and {}", described(first), described(second));
    let diagnostic = Diagnostic::error(range, message);
    let (Some(first_scalar), Some(second_scalar)) = (first.scalar(), second.scalar()) else {
        return diagnostic;
    };
    // Towards the type that loses least.
    let is_first_kept = second_scalar == Scalar::Bool || first_scalar.is_float() || !second_scalar.is_float();
    let (changed, kept) = if is_first_kept && first_scalar != Scalar::Bool {
        (second, first_scalar)
    } else {
        (first, second_scalar)
    };
    let converted = with_scalar(changed, kept.concrete());
    diagnostic.with_help(format!("convert the `{}`: `{converted}(...)`", concrete_type(changed)))
}

/// A scalar, a vector or a matrix, much as it would be written.
pub(super) fn spelled(value: &Constant, ty: &Type) -> String {
    match (value, ty.part(0)) {
        (Constant::Number(number), _) => spelled_number(*number, ty.scalar()),
        (Constant::Composite(parts), Some(part_type @ Type::Scalar(_))) => {
            let parts: Vec<String> = parts.iter().map(|part| spelled(part, &part_type)).collect();
            format!("vec{}({})", parts.len(), joined(&parts, ", "))
        }
        _ => format!("{}(...)", concrete_type(ty)),
    }
}

pub(super) fn spelled_number(number: Number, scalar: Option<Scalar>) -> String {
    match number {
        Number::Bool(value) => value.to_string(),
        Number::Integer(value) => value.to_string(),
        Number::Float(value) if matches!(scalar, Some(Scalar::F32 | Scalar::F16)) => {
            format!("{:?}", value as f32)
        }
        Number::Float(value) => format!("{value:?}"),
    }
}
