//! WGSL's numeric built-in functions. [`row`] is the table: how each is lowered, and what can go wrong in it.

mod domain;
mod geometry;
mod numeric;
mod packing;

use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_base::shader::Origin;
use warpscope_simt::code::function::Function;
use warpscope_simt::code::op::Rule;
use warpscope_wgsl_typed::ir::Builtin;

use self::domain::Domain;
use crate::lower::audit::Done;
use crate::lower::builder::Builder;
use crate::lower::call::BuiltinCall;
use crate::lower::expression::scalar_of;
use crate::lower::value::{Value, by_kind};
use crate::lower::{Lowerer, Result};

enum Lowering {
    /// One instruction for each component.
    Each(Function),
    /// The same, with the instruction for unsigned, signed or floating-point arguments.
    ByKind(Function, Function, Function),
    // A formula of so many arguments:
    One(fn(&mut Builder, &Value) -> Value),
    Two(fn(&mut Builder, &Value, &Value) -> Value),
    Three(fn(&mut Builder, &Value, &Value, &Value) -> Value),
    Four(fn(&mut Builder, &Value, &Value, &Value, &Value) -> Value),
}

/// What a check reports of a built-in.
enum Hazard {
    Safe,
    /// It takes any argument, but can make a NaN of infinities, component by component.
    MakesNan,
    /// The same, where a result takes in several components.
    CombinesToNan,
    /// WGSL leaves its result undefined outside a domain.
    Partial(Domain),
}

/// `None` for `bitcast`, which needs its result's type, and for the built-ins of other families.
fn row(function: Builtin) -> Option<(Lowering, Hazard)> {
    use Hazard::{CombinesToNan, MakesNan, Partial, Safe};
    use Lowering::{ByKind, Each, Four, One, Three, Two};
    use Scalar::{I32, U32};
    use {Builtin as B, Function as F};

    Some(match function {
        B::All => (One(|code, x| Value::single(Scalar::Bool, code.fold(F::And, &x.regs))), Safe),
        B::Any => (One(|code, x| Value::single(Scalar::Bool, code.fold(F::Or, &x.regs))), Safe),
        B::Select => (Three(Builder::select), Safe),

        B::Abs => (One(Builder::abs), Safe),
        B::Sign => (One(Builder::sign), Safe),
        B::Min => (ByKind(F::MinU, F::MinI, F::MinF), Safe),
        B::Max => (ByKind(F::MaxU, F::MaxI, F::MaxF), Safe),
        B::Clamp => (Three(Builder::clamp), Safe),
        B::Saturate => (One(|code, x| code.clamp_between(x, 0.0, 1.0)), Safe),
        B::Step => (Two(Builder::step), Safe),
        B::Smoothstep => (Three(Builder::smoothstep), Partial(domain::DISTINCT_EDGES)),
        B::Mix => (Three(Builder::mix), MakesNan),
        B::Fma => (Each(F::MultiplyAddF), MakesNan),

        B::Ceil => (Each(F::Ceil), Safe),
        B::Floor => (Each(F::Floor), Safe),
        B::Round => (Each(F::Round), Safe),
        B::Trunc => (Each(F::Trunc), Safe),
        B::Fract => (One(Builder::fract), MakesNan),
        B::Modf => (One(Builder::modf), Safe),
        B::Frexp => (One(Builder::frexp), Safe),
        B::Ldexp => (Each(F::Ldexp), Safe),
        B::QuantizeToF16 => (Each(F::RoundToHalf), Safe),

        B::Exp => (Each(F::Exp), Safe),
        B::Exp2 => (Each(F::Exp2), Safe),
        B::Log => (Each(F::Log), Partial(domain::POSITIVE)),
        B::Log2 => (Each(F::Log2), Partial(domain::POSITIVE)),
        B::Pow => (Each(F::Pow), Partial(domain::POWER)),
        B::Sqrt => (Each(F::Sqrt), Partial(domain::NOT_NEGATIVE)),
        B::InverseSqrt => (One(Builder::inverse_sqrt), Partial(domain::POSITIVE)),

        B::Sin => (Each(F::Sin), MakesNan),
        B::Cos => (Each(F::Cos), MakesNan),
        B::Tan => (Each(F::Tan), MakesNan),
        B::Asin => (Each(F::Asin), Partial(domain::WITHIN_ONE)),
        B::Acos => (Each(F::Acos), Partial(domain::WITHIN_ONE)),
        B::Atan => (Each(F::Atan), Safe),
        B::Atan2 => (Each(F::Atan2), Safe),
        B::Sinh => (Each(F::Sinh), Safe),
        B::Cosh => (Each(F::Cosh), Safe),
        B::Tanh => (Each(F::Tanh), Safe),
        B::Asinh => (Each(F::Asinh), Safe),
        B::Acosh => (Each(F::Acosh), Partial(domain::AT_LEAST_ONE)),
        B::Atanh => (Each(F::Atanh), Partial(domain::STRICTLY_WITHIN_ONE)),
        B::Radians => (One(|code, x| code.scaled(x, 1f64.to_radians())), Safe),
        B::Degrees => (One(|code, x| code.scaled(x, 1f64.to_degrees())), Safe),

        B::Dot => (Two(Builder::dot), CombinesToNan),
        B::Cross => (Two(Builder::cross), CombinesToNan),
        B::Length => (One(Builder::length), Safe),
        B::Distance => (Two(Builder::distance), CombinesToNan),
        B::Normalize => (One(Builder::normalize), Partial(domain::NONZERO_LENGTH)),
        B::FaceForward => (Three(Builder::face_forward), Safe),
        B::Reflect => (Two(Builder::reflect), CombinesToNan),
        B::Refract => (Three(Builder::refract), CombinesToNan),
        B::Transpose => (One(|_, matrix| geometry::transpose(matrix)), Safe),
        B::Determinant => (One(Builder::determinant), CombinesToNan),

        B::CountOneBits => (Each(F::CountOnes), Safe),
        B::CountLeadingZeros => (Each(F::LeadingZeros), Safe),
        B::CountTrailingZeros => (Each(F::TrailingZeros), Safe),
        B::ReverseBits => (Each(F::ReverseBits), Safe),
        B::FirstLeadingBit => (ByKind(F::FirstLeadingBitU, F::FirstLeadingBitI, F::FirstLeadingBitU), Safe),
        B::FirstTrailingBit => (Each(F::FirstTrailingBit), Safe),
        B::ExtractBits => (ByKind(F::ExtractBitsU, F::ExtractBitsI, F::ExtractBitsU), Safe),
        B::InsertBits => (Four(Builder::insert_bits), Safe),

        B::Pack4x8snorm | B::Pack2x16snorm => (One(|code, x| code.pack_normalized(x, I32)), Safe),
        B::Pack4x8unorm | B::Pack2x16unorm => (One(|code, x| code.pack_normalized(x, U32)), Safe),
        B::Pack2x16float => (One(Builder::pack_halves), Safe),
        B::Pack4xI8 | B::Pack4xU8 => (One(Builder::pack_integers), Safe),
        B::Pack4xI8Clamp => (One(|code, x| code.pack_clamped(x, -128.0, 127.0)), Safe),
        B::Pack4xU8Clamp => (One(|code, x| code.pack_clamped(x, 0.0, 255.0)), Safe),
        B::Unpack4x8snorm => (One(|code, x| code.unpack_normalized(x, 4, I32)), Safe),
        B::Unpack4x8unorm => (One(|code, x| code.unpack_normalized(x, 4, U32)), Safe),
        B::Unpack2x16snorm => (One(|code, x| code.unpack_normalized(x, 2, I32)), Safe),
        B::Unpack2x16unorm => (One(|code, x| code.unpack_normalized(x, 2, U32)), Safe),
        B::Unpack2x16float => (One(Builder::unpack_halves), Safe),
        B::Unpack4xI8 => (One(|code, x| code.unpack_bytes(x, I32)), Safe),
        B::Unpack4xU8 => (One(|code, x| code.unpack_bytes(x, U32)), Safe),
        B::Dot4I8Packed => (Two(|code, a, b| code.dot_packed(a, b, I32)), Safe),
        B::Dot4U8Packed => (Two(|code, a, b| code.dot_packed(a, b, U32)), Safe),

        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn numeric_builtin(&mut self, call: &BuiltinCall) -> Result<Value> {
        let arguments = call.arguments.iter().map(|argument| argument.as_value());
        let operands = &arguments.collect::<Result<Vec<&Value>>>()?[..];
        let start = self.code.ir.ops.len();
        let result = match call.builtin {
            Builtin::Bitcast => self.code.bitcast(call.value(0)?, scalar_of(call.result_type()?)?),
            _ => self.by_row(call, operands)?,
        };
        let done =
            Done { range: call.call.range, name: call.builtin.name(), operands, result: Some(&result) };
        self.audit_builtin(call.builtin, done, start);
        Ok(result)
    }

    fn by_row(&mut self, call: &BuiltinCall, arguments: &[&Value]) -> Result<Value> {
        let (lowering, hazard) =
            row(call.builtin).ok_or_else(|| Finding::internal("every numeric built-in has a row"))?;
        let scalar = call.value(0)?.scalar();
        // A script's `Math.Pow` is C's on every device, which takes a negative base with a whole exponent.
        let is_generated = matches!(self.places.shader.origin, Origin::Generated(_));
        let is_c_power = call.builtin == Builtin::Pow && scalar == Scalar::F64 && is_generated;
        let hazard = if is_c_power { Hazard::MakesNan } else { hazard };
        let code = &mut self.code;
        let result = match (lowering, arguments) {
            (Lowering::Each(function), _) => code.each(function, arguments),
            (Lowering::ByKind(unsigned, signed, float), _) => {
                code.each(by_kind(scalar, unsigned, signed, float), arguments)
            }
            (Lowering::One(formula), [x]) => formula(code, x),
            (Lowering::Two(formula), [x, y]) => formula(code, x, y),
            (Lowering::Three(formula), [x, y, z]) => formula(code, x, y, z),
            (Lowering::Four(formula), [x, y, z, w]) => formula(code, x, y, z, w),
            _ => return Err(Finding::internal("a built-in's row takes as many arguments as WGSL gives it")),
        };

        let name = call.builtin.name();
        let range = call.call.range;
        let result = match hazard {
            Hazard::Partial(domain) => {
                let is_outside = (domain.is_outside)(&mut self.code, arguments);
                self.checked(range, name, Rule::Domain(domain.needs), arguments, &is_outside, &result)
            }
            Hazard::MakesNan | Hazard::CombinesToNan if scalar.is_float() => {
                let rule = Rule::NoNan { is_componentwise: matches!(hazard, Hazard::MakesNan) };
                self.checked(range, name, rule, arguments, &result, &result)
            }
            Hazard::MakesNan | Hazard::CombinesToNan | Hazard::Safe => result,
        };
        Ok(self.code.rounded(result))
    }
}

#[cfg(test)]
mod tests {
    use warpscope_wgsl_typed::ir::Family;

    use super::*;

    #[test]
    fn every_numeric_built_in_has_a_row() {
        for &builtin in Builtin::ALL.iter().filter(|&&builtin| builtin != Builtin::Bitcast) {
            assert_eq!(row(builtin).is_some(), builtin.family() == Family::Numeric, "{builtin:?}");
        }
    }
}
