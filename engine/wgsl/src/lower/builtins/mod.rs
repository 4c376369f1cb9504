//! WGSL's numeric built-in functions. [`row`] is the table: how each is lowered, and what can go wrong in it.
//!
//! The table has no fallback, so a function that naga gains does not compile until it has a row.

mod domain;
mod geometry;
mod numeric;
mod packing;

use naga::MathFunction;
use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::Function;
use warpscope_simt::code::op::Rule;

use self::domain::Domain;
use crate::lower::builder::Builder;
use crate::lower::value::{Value, by_kind, is_float};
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

/// What a check reports of a built-in. Each holds the name to report it by.
enum Hazard {
    Safe,
    /// It takes any argument, but can make a NaN of infinities.
    MakesNan(&'static str),
    /// WGSL leaves its result undefined outside a domain.
    Partial(&'static str, Domain),
}

/// `None` for the functions that naga has only for other languages.
fn row(function: MathFunction) -> Option<(Lowering, Hazard)> {
    use Hazard::{MakesNan, Partial, Safe};
    use Lowering::{ByKind, Each, Four, One, Three, Two};
    use Scalar::{I32, U32};
    use {Function as F, MathFunction as M};

    Some(match function {
        M::Abs => (One(Builder::abs), Safe),
        M::Sign => (One(Builder::sign), Safe),
        M::Min => (ByKind(F::MinU, F::MinI, F::MinF), Safe),
        M::Max => (ByKind(F::MaxU, F::MaxI, F::MaxF), Safe),
        M::Clamp => (Three(Builder::clamp), Safe),
        M::Saturate => (One(|code, x| code.clamp_between(x, 0.0, 1.0)), Safe),
        M::Step => (Two(Builder::step), Safe),
        M::SmoothStep => (Three(Builder::smoothstep), Partial("smoothstep", domain::DISTINCT_EDGES)),
        M::Mix => (Three(Builder::mix), MakesNan("mix")),
        M::Fma => (Each(F::MultiplyAddF), MakesNan("fma")),

        M::Ceil => (Each(F::Ceil), Safe),
        M::Floor => (Each(F::Floor), Safe),
        M::Round => (Each(F::Round), Safe),
        M::Trunc => (Each(F::Trunc), Safe),
        M::Fract => (One(Builder::fract), MakesNan("fract")),
        M::Modf => (One(Builder::modf), Safe),
        M::Frexp => (One(Builder::frexp), Safe),
        M::Ldexp => (Each(F::Ldexp), Safe),
        M::QuantizeToF16 => (Each(F::RoundToHalf), Safe),

        M::Exp => (Each(F::Exp), Safe),
        M::Exp2 => (Each(F::Exp2), Safe),
        M::Log => (Each(F::Log), Partial("log", domain::POSITIVE)),
        M::Log2 => (Each(F::Log2), Partial("log2", domain::POSITIVE)),
        M::Pow => (Each(F::Pow), Partial("pow", domain::POWER)),
        M::Sqrt => (Each(F::Sqrt), Partial("sqrt", domain::NOT_NEGATIVE)),
        M::InverseSqrt => (One(Builder::inverse_sqrt), Partial("inverseSqrt", domain::POSITIVE)),

        M::Sin => (Each(F::Sin), MakesNan("sin")),
        M::Cos => (Each(F::Cos), MakesNan("cos")),
        M::Tan => (Each(F::Tan), MakesNan("tan")),
        M::Asin => (Each(F::Asin), Partial("asin", domain::WITHIN_ONE)),
        M::Acos => (Each(F::Acos), Partial("acos", domain::WITHIN_ONE)),
        M::Atan => (Each(F::Atan), Safe),
        M::Atan2 => (Each(F::Atan2), Safe),
        M::Sinh => (Each(F::Sinh), Safe),
        M::Cosh => (Each(F::Cosh), Safe),
        M::Tanh => (Each(F::Tanh), Safe),
        M::Asinh => (Each(F::Asinh), Safe),
        M::Acosh => (Each(F::Acosh), Partial("acosh", domain::AT_LEAST_ONE)),
        M::Atanh => (Each(F::Atanh), Partial("atanh", domain::STRICTLY_WITHIN_ONE)),
        M::Radians => (One(|code, x| code.scaled(x, std::f32::consts::PI / 180.0)), Safe),
        M::Degrees => (One(|code, x| code.scaled(x, 1f32.to_degrees())), Safe),

        M::Dot => (Two(Builder::dot), MakesNan("dot")),
        M::Cross => (Two(Builder::cross), MakesNan("cross")),
        M::Length => (One(Builder::length), Safe),
        M::Distance => (Two(Builder::distance), MakesNan("distance")),
        M::Normalize => (One(Builder::normalize), Partial("normalize", domain::NONZERO_LENGTH)),
        M::FaceForward => (Three(Builder::face_forward), Safe),
        M::Reflect => (Two(Builder::reflect), MakesNan("reflect")),
        M::Refract => (Three(Builder::refract), MakesNan("refract")),
        M::Transpose => (One(|_, matrix| geometry::transpose(matrix)), Safe),
        M::Determinant => (One(Builder::determinant), MakesNan("determinant")),

        M::CountOneBits => (Each(F::CountOnes), Safe),
        M::CountLeadingZeros => (Each(F::LeadingZeros), Safe),
        M::CountTrailingZeros => (Each(F::TrailingZeros), Safe),
        M::ReverseBits => (Each(F::ReverseBits), Safe),
        M::FirstLeadingBit => (ByKind(F::FirstLeadingBitU, F::FirstLeadingBitI, F::FirstLeadingBitU), Safe),
        M::FirstTrailingBit => (Each(F::FirstTrailingBit), Safe),
        M::ExtractBits => (ByKind(F::ExtractBitsU, F::ExtractBitsI, F::ExtractBitsU), Safe),
        M::InsertBits => (Four(Builder::insert_bits), Safe),

        M::Pack4x8snorm | M::Pack2x16snorm => (One(|code, x| code.pack_normalized(x, I32)), Safe),
        M::Pack4x8unorm | M::Pack2x16unorm => (One(|code, x| code.pack_normalized(x, U32)), Safe),
        M::Pack2x16float => (One(Builder::pack_halves), Safe),
        M::Pack4xI8 | M::Pack4xU8 => (One(Builder::pack_integers), Safe),
        M::Pack4xI8Clamp => (One(|code, x| code.pack_clamped(x, -128.0, 127.0)), Safe),
        M::Pack4xU8Clamp => (One(|code, x| code.pack_clamped(x, 0.0, 255.0)), Safe),
        M::Unpack4x8snorm => (One(|code, x| code.unpack_normalized(x, 4, I32)), Safe),
        M::Unpack4x8unorm => (One(|code, x| code.unpack_normalized(x, 4, U32)), Safe),
        M::Unpack2x16snorm => (One(|code, x| code.unpack_normalized(x, 2, I32)), Safe),
        M::Unpack2x16unorm => (One(|code, x| code.unpack_normalized(x, 2, U32)), Safe),
        M::Unpack2x16float => (One(Builder::unpack_halves), Safe),
        M::Unpack4xI8 => (One(|code, x| code.unpack_bytes(x, I32)), Safe),
        M::Unpack4xU8 => (One(|code, x| code.unpack_bytes(x, U32)), Safe),
        M::Dot4I8Packed => (Two(|code, a, b| code.dot_packed(a, b, I32)), Safe),
        M::Dot4U8Packed => (Two(|code, a, b| code.dot_packed(a, b, U32)), Safe),

        M::Outer | M::Inverse => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn builtin(
        &mut self,
        function: MathFunction,
        arguments: &[&Value],
        span: naga::Span,
    ) -> Result<Value> {
        let (lowering, hazard) = row(function).ok_or_else(|| self.unreadable("this built-in function"))?;
        let scalar = arguments[0].scalar();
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

        match hazard {
            Hazard::Partial(name, domain) => {
                let is_outside = (domain.is_outside)(&mut self.code, arguments);
                self.check(span, name, Rule::Domain(domain.needs), arguments, &is_outside);
            }
            Hazard::MakesNan(name) if is_float(scalar) => {
                self.check(span, name, Rule::NoNan, arguments, &result)
            }
            Hazard::MakesNan(_) | Hazard::Safe => {}
        }
        Ok(self.code.rounded(result))
    }
}
