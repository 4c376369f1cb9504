//! Literals, and the automatic conversions that lead from their abstract types to concrete ones.

use std::collections::HashMap;
use std::rc::Rc;

use warpscope_wgsl_syntax::ast::{Literal, Suffix};
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};

use super::arithmetic::{Arithmetic, integer_range};
use super::fold::fault_diagnostic;
use super::wording::{spelled_number, wrong_type};
use super::{Operations, Result, constant, results};
use crate::ir::{Constant, Expression, ExpressionKind, Number, Phase, Scalar, Type};

/// By the address of the abstract array's elements, which are kept so that nothing else gets it. A table that is used
/// in many places is thus converted once.
pub(super) type ConvertedArrays = HashMap<(*const Constant, Scalar), (Rc<[Constant]>, Constant)>;

/// Those that an abstract number would rather become are first.
const BY_RANK: [Scalar; 10] = [
    Scalar::AbstractInt,
    Scalar::I32,
    Scalar::U32,
    Scalar::AbstractFloat,
    Scalar::F32,
    Scalar::F16,
    Scalar::I64,
    Scalar::U64,
    Scalar::F64,
    Scalar::Bool,
];

/// Where a conversion is, and what an integer that does not fit there is.
#[derive(Clone, Copy)]
struct Place {
    range: TextRange,
    of_overflow: Verdict,
}

impl Operations {
    pub fn literal(&mut self, literal: Literal, range: TextRange) -> Result {
        let (number, written, suffix) = match literal {
            Literal::Bool(value) => (Number::Bool(value), Scalar::Bool, None),
            Literal::Integer(value, suffix) => (Number::Integer(value.into()), Scalar::AbstractInt, suffix),
            Literal::Float(value, suffix) => (Number::Float(value), Scalar::AbstractFloat, suffix),
        };
        let scalar = suffix.map_or(written, suffix_scalar);
        let (number, fault) = convert_number(number, written, scalar, range);
        // Not `report`: a literal must fit even where it is not evaluated.
        match fault {
            Some(fault) if fault.is_fatal() => return Err(fault),
            fault => self.diagnostics.extend(fault),
        }
        Ok(constant(Constant::Number(number), Type::Scalar(scalar), range))
    }

    /// Whether an automatic conversion leads from one type to the other, or they are the same.
    pub fn converts(from: &Type, to: &Type) -> bool {
        let (Some(from_scalar), Some(to_scalar)) = (leaf_scalar(from), leaf_scalar(to)) else {
            return from == to;
        };
        scalar_converts(from_scalar, to_scalar) && with_scalar(from, to_scalar) == *to
    }

    /// The automatic conversion, which [`Self::converts`] must allow. The value may not fit.
    pub fn convert(&mut self, value: Expression, to: &Type) -> Result {
        self.convert_value(value, to, Verdict::Error)
    }

    fn convert_value(&mut self, value: Expression, to: &Type, of_overflow: Verdict) -> Result {
        if value.ty == *to {
            return Ok(value);
        }
        let known = match value.constant() {
            Some(known) if Self::converts(&value.ty, to) => known,
            _ => return Err(wrong_type("the value", to, &value)),
        };
        let converted =
            self.convert_constant(known, &value.ty, to, Place { range: value.range, of_overflow })?;
        Ok(Expression { kind: ExpressionKind::Constant(converted), ty: to.clone(), ..value })
    }

    /// As [`Self::convert`], for a value that may be of the wrong type. `what` names the place that it is for.
    pub fn convert_for(&mut self, value: Expression, to: &Type, what: impl FnOnce() -> String) -> Result {
        if Self::converts(&value.ty, to) {
            self.convert(value, to)
        } else {
            Err(wrong_type(&what(), to, &value))
        }
    }

    /// Gives an abstract value the type that it has where nothing asks for another. Here native wgpu lets an integer
    /// wrap, as in `let seed = 0xdeadbeef`.
    pub fn concretize(&mut self, value: Expression) -> Result {
        let ty = concrete_type(&value.ty);
        self.convert_value(value, &ty, Verdict::Refused)
    }

    /// A pipeline's value for an override, as WebGPU converts it. `None` if the type cannot hold it.
    pub fn override_value(given: f64, scalar: Scalar) -> Option<Number> {
        if !given.is_finite() {
            return None;
        }
        if scalar.is_integer() {
            let whole = given as i128;
            return integer_range(scalar).contains(&whole).then_some(Number::Integer(whole));
        }
        let number = Arithmetic::new(Scalar::F64).convert(Number::Float(given), scalar);
        number.to_f64().is_finite().then_some(number)
    }

    fn convert_constant(
        &mut self,
        value: &Constant,
        from: &Type,
        to: &Type,
        place: Place,
    ) -> Result<Constant> {
        match (value, from, to) {
            (Constant::Number(number), Type::Scalar(from), Type::Scalar(to)) => {
                let (number, fault) = convert_number(*number, *from, *to, place.range);
                if let Some(mut fault) = fault {
                    if to.is_integer() {
                        fault = fault.with_verdict(place.of_overflow);
                    }
                    self.report(fault, Phase::Const)?;
                }
                Ok(Constant::Number(number))
            }
            (Constant::Composite(elements), Type::Array { .. }, _) => {
                self.convert_array(elements, from, to, place)
            }
            (Constant::Composite(parts), ..) => self.convert_parts(parts, from, to, place),
            _ => Ok(Constant::zero(to)),
        }
    }

    fn convert_array(
        &mut self,
        elements: &Rc<[Constant]>,
        from: &Type,
        to: &Type,
        place: Place,
    ) -> Result<Constant> {
        let scalar = match leaf_scalar(to) {
            Some(scalar) if !self.is_skipped => scalar,
            _ => return Ok(Constant::Zero),
        };
        let key = (elements.as_ptr(), scalar);
        if let Some((_, converted)) = self.converted_arrays.get(&key) {
            return Ok(converted.clone());
        }
        let converted = self.convert_parts(elements, from, to, place)?;
        self.converted_arrays.insert(key, (Rc::clone(elements), converted.clone()));
        Ok(converted)
    }

    fn convert_parts(
        &mut self,
        parts: &[Constant],
        from: &Type,
        to: &Type,
        place: Place,
    ) -> Result<Constant> {
        let part_types = (0..).map_while(|index| from.part(index).zip(to.part(index)));
        let converted = parts
            .iter()
            .zip(part_types)
            .map(|(part, (from, to))| self.convert_constant(part, &from, &to, place));
        Ok(Constant::Composite(converted.collect::<Result<_>>()?))
    }
}

fn convert_number(
    number: Number,
    from: Scalar,
    to: Scalar,
    range: TextRange,
) -> (Number, Option<Diagnostic>) {
    let arithmetic = Arithmetic::new(from);
    let converted = arithmetic.convert(number, to);
    let fault =
        arithmetic.fault().map(|fault| fault_diagnostic(fault, &spelled_number(number, Some(from)), range));
    (converted, fault)
}

fn suffix_scalar(suffix: Suffix) -> Scalar {
    match suffix {
        Suffix::I32 => Scalar::I32,
        Suffix::U32 => Scalar::U32,
        Suffix::F32 => Scalar::F32,
        Suffix::F16 => Scalar::F16,
        Suffix::I64 => Scalar::I64,
        Suffix::U64 => Scalar::U64,
        Suffix::F64 => Scalar::F64,
    }
}

pub(super) fn scalar_converts(from: Scalar, to: Scalar) -> bool {
    match from {
        Scalar::AbstractInt => to != Scalar::Bool,
        Scalar::AbstractFloat => to.is_float(),
        _ => from == to,
    }
}

/// The one of two that the other converts to.
pub(super) fn common_scalar(first: Scalar, second: Scalar) -> Option<Scalar> {
    if scalar_converts(first, second) {
        Some(second)
    } else {
        scalar_converts(second, first).then_some(first)
    }
}

/// What the scalars of all the values convert to, or else two types that disagree. Values without one are passed over.
pub(super) fn shared_scalar<'a>(
    values: impl IntoIterator<Item = &'a Expression>,
) -> std::result::Result<Scalar, [&'a Type; 2]> {
    let mut typed = values.into_iter().filter_map(|value| Some((value.ty.scalar()?, &value.ty)));
    let Some((mut shared, mut source)) = typed.next() else {
        return Ok(Scalar::AbstractInt);
    };
    for (scalar, ty) in typed {
        if common_scalar(shared, scalar).ok_or([source, ty])? != shared {
            shared = scalar;
            source = ty;
        }
    }
    Ok(shared)
}

/// Overload resolution: the allowed type that `found` converts to most readily. It is abstract only in a constant
/// expression.
pub(super) fn best_scalar(
    found: Scalar,
    phase: Phase,
    is_allowed: impl Fn(Scalar) -> bool,
) -> Option<Scalar> {
    BY_RANK.into_iter().find(|&scalar| {
        scalar_converts(found, scalar)
            && is_allowed(scalar)
            && (phase == Phase::Const || !scalar.is_abstract())
    })
}

/// What an automatic conversion would change.
pub(super) fn leaf_scalar(ty: &Type) -> Option<Scalar> {
    match ty {
        Type::Array { element, .. } => leaf_scalar(element),
        Type::Struct(structure) => results::split_type(structure)?.scalar(),
        _ => ty.scalar(),
    }
}

/// The type of the same shape, with another [`leaf_scalar`].
pub(super) fn with_scalar(ty: &Type, scalar: Scalar) -> Type {
    match *ty {
        _ if leaf_scalar(ty).is_none_or(|leaf| leaf == scalar) => ty.clone(),
        Type::Vector { size, .. } => Type::Vector { scalar, size },
        Type::Matrix { columns, rows, .. } => Type::Matrix { scalar, columns, rows },
        Type::Array { ref element, length } => {
            Type::Array { element: Rc::new(with_scalar(element, scalar)), length }
        }
        Type::Struct(ref result) => match results::split_type(result) {
            Some(split) => results::of_same_function(result, &with_scalar(split, scalar)),
            None => ty.clone(),
        },
        _ => Type::Scalar(scalar),
    }
}

pub(super) fn concrete_type(ty: &Type) -> Type {
    leaf_scalar(ty).map_or_else(|| ty.clone(), |scalar| with_scalar(ty, scalar.concrete()))
}
