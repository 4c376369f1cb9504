//! The rows of maths. Each function also goes by its name in any case of letters after `Math.` and its kin.

use std::f64::consts;

use super::Meaning::*;
use super::Side::*;
use super::{Row, row};
use crate::check::builtins::maths::Domain::*;
use crate::check::builtins::{bits, maths, vectors};
use crate::ir::Math;

#[rustfmt::skip]
pub const FUNCTIONS: &[Row] = &[
    row("T abs(T x)", Both, Formula(maths::abs), "The absolute value.").offered_as("Abs").also(&["fabs"]),
    row("T min(T a, T b)", Both, Formula(maths::min), "The lesser value.").offered_as("Min").also(&["fmin"]),
    row("T max(T a, T b)", Both, Formula(maths::max), "The greater value.").offered_as("Max").also(&["fmax"]),
    row("T clamp(T x, T low, T high)", Both, Primitive(Math::Clamp, 3, Number),
        "`x`, kept from `low` to `high`.").offered_as("Clamp"),
    row("T saturate(T x)", Both, Primitive(Math::Saturate, 1, Real), "`x`, kept from 0 to 1.")
        .dotted(&["Clamp01"]),
    row("int sign(T x)", Both, Formula(maths::sign), "-1, 0 or 1, for each component.").offered_as("Sign"),
    row("T sqrt(T x)", Both, Primitive(Math::Sqrt, 1, Real), "The square root.").offered_as("Sqrt"),
    row("T rsqrt(T x)", Both, Primitive(Math::InverseSqrt, 1, Real), "`1 / sqrt(x)`")
        .also(&["inversesqrt"]).dotted(&["ReciprocalSqrtEstimate"]),
    row("T cbrt(T x)", Both, Formula(maths::cbrt), "The cube root.").offered_as("Cbrt"),
    row("T rcp(T x)", Both, Formula(maths::rcp), "`1 / x`"),
    row("T pow(T x, T y)", Both, Primitive(Math::Pow, 2, Real), "`x` to the power `y`.").offered_as("Pow"),
    row("T exp(T x)", Both, Primitive(Math::Exp, 1, Real), "e to the power `x`.").offered_as("Exp"),
    row("T exp2(T x)", Both, Primitive(Math::Exp2, 1, Real), "2 to the power `x`."),
    row("T log(T x, T base = e)", Both, Formula(maths::log), "The logarithm.").offered_as("Log"),
    row("T log2(T x)", Both, Primitive(Math::Log2, 1, Real), "The logarithm to base 2.").offered_as("Log2"),
    row("T log10(T x)", Both, Primitive(Math::Log10, 1, Real), "The logarithm to base 10.")
        .offered_as("Log10"),
    row("T sin(T radians)", Both, Primitive(Math::Sin, 1, Real), "The sine.").offered_as("Sin"),
    row("T cos(T radians)", Both, Primitive(Math::Cos, 1, Real), "The cosine.").offered_as("Cos"),
    row("T tan(T radians)", Both, Primitive(Math::Tan, 1, Real), "The tangent.").offered_as("Tan"),
    row("void sincos(T radians, out T sine, out T cosine)", Both, Arguments(maths::sincos),
        "The sine and the cosine."),
    row("T asin(T x)", Both, Primitive(Math::Asin, 1, Real), "The angle whose sine is `x`.")
        .offered_as("Asin"),
    row("T acos(T x)", Both, Primitive(Math::Acos, 1, Real), "The angle whose cosine is `x`.")
        .offered_as("Acos"),
    row("T atan(T x)", Both, Primitive(Math::Atan, 1, Real), "The angle whose tangent is `x`.")
        .offered_as("Atan"),
    row("T atan2(T y, T x)", Both, Primitive(Math::Atan2, 2, Real),
        "The angle of the point (x, y), from -π to π.").offered_as("Atan2"),
    row("T sinh(T x)", Both, Primitive(Math::Sinh, 1, Real), "The hyperbolic sine.").offered_as("Sinh"),
    row("T cosh(T x)", Both, Primitive(Math::Cosh, 1, Real), "The hyperbolic cosine.").offered_as("Cosh"),
    row("T tanh(T x)", Both, Primitive(Math::Tanh, 1, Real), "The hyperbolic tangent.").offered_as("Tanh"),
    row("T asinh(T x)", Both, Primitive(Math::Asinh, 1, Real), "The inverse of `sinh`.").offered_as("Asinh"),
    row("T acosh(T x)", Both, Primitive(Math::Acosh, 1, Real), "The inverse of `cosh`.").offered_as("Acosh"),
    row("T atanh(T x)", Both, Primitive(Math::Atanh, 1, Real), "The inverse of `tanh`.").offered_as("Atanh"),
    row("T radians(T degrees)", Both, Formula(maths::radians), "Degrees as radians."),
    row("T degrees(T radians)", Both, Formula(maths::degrees), "Radians as degrees."),
    row("T floor(T x)", Both, Primitive(Math::Floor, 1, Real), "Rounds down.")
        .offered_as("Floor").dotted(&["FloorToInt"]),
    row("T ceil(T x)", Both, Primitive(Math::Ceil, 1, Real), "Rounds up.")
        .offered_as("Ceiling").dotted(&["CeilToInt"]),
    row("T round(T x, int digits = 0)", Both, Formula(maths::round),
        "Rounds to the nearest; halves go to the even number.").offered_as("Round").dotted(&["RoundToInt"]),
    row("T trunc(T x)", Both, Primitive(Math::Trunc, 1, Real), "Rounds towards zero.").offered_as("Truncate"),
    row("T frac(T x)", Both, Primitive(Math::Fract, 1, Real), "`x - floor(x)`").also(&["fract"]),
    row("T fmod(T x, T y)", Both, Formula(maths::fmod), "The remainder, with the sign of `x`."),
    row("T copysign(T x, T y)", Both, Primitive(Math::CopySign, 2, Real), "The size of `x` with the sign of `y`.")
        .offered_as("CopySign"),
    row("T lerp(T a, T b, T t)", Both, Formula(maths::lerp), "`a` where `t` is 0, and `b` where it is 1.")
        .offered_as("Lerp").also(&["mix"]).dotted(&["LerpUnclamped"]),
    row("T unlerp(T a, T b, T x)", Both, Formula(maths::unlerp), "The `t` for which `lerp(a, b, t)` is `x`.")
        .dotted(&["InverseLerp"]),
    row("T step(T edge, T x)", Both, Primitive(Math::Step, 2, Real),
        "0 where `x` is below the edge, or else 1."),
    row("T smoothstep(T low, T high, T x)", Both, Primitive(Math::Smoothstep, 3, Real),
        "A smooth rise from 0 at `low` to 1 at `high`."),
    row("T mad(T a, T b, T c)", Both, Formula(maths::mad), "`a * b + c`"),
    row("T fma(T a, T b, T c)", Both, Formula(maths::fma),
        "`a * b + c`, which a device may round only once.").offered_as("FusedMultiplyAdd"),
    row("bool isnan(T x)", Both, Formula(maths::isnan), "Whether it is not a number."),
    row("bool isinf(T x)", Both, Formula(maths::isinf), "Whether it is infinite.").dotted(&["IsInfinity"]),
    row("bool isfinite(T x)", Both, Formula(maths::isfinite), "Whether it is a number, and not infinite."),
    row("float dot(floatN a, floatN b)", Both, Formula(vectors::dot), "The dot product."),
    row("float3 cross(float3 a, float3 b)", Both, Formula(vectors::cross), "The cross product."),
    row("float length(floatN v)", Both, Formula(vectors::length), "A vector's length."),
    row("float lengthsq(floatN v)", Both, Formula(vectors::lengthsq), "The square of a vector's length.")
        .dotted(&["LengthSquared"]),
    row("float distance(floatN a, floatN b)", Both, Formula(vectors::distance), "`length(a - b)`"),
    row("float distancesq(floatN a, floatN b)", Both, Formula(vectors::distancesq), "`lengthsq(a - b)`")
        .dotted(&["DistanceSquared"]),
    row("floatN normalize(floatN v)", Both, Primitive(Math::Normalize, 1, Geometry),
        "The vector of length 1 in the same direction."),
    row("floatN reflect(floatN incoming, floatN normal)", Both, Primitive(Math::Reflect, 2, Geometry),
        "A direction after it bounces off a surface."),
    row("floatN refract(floatN incoming, floatN normal, float ratio)", Both, Formula(vectors::refract),
        "A direction after it enters a material."),
    row("float csum(floatN v)", Both, Formula(vectors::csum), "The sum of the components."),
    row("float cmin(floatN v)", Both, Formula(vectors::cmin), "The least component."),
    row("float cmax(floatN v)", Both, Formula(vectors::cmax), "The greatest component."),
    row("bool all(boolN v)", Both, Formula(vectors::all), "Whether every component is true."),
    row("bool any(boolN v)", Both, Formula(vectors::any), "Whether some component is true."),
    row("T select(T ifFalse, T ifTrue, boolN condition)", Both, Formula(vectors::select),
        "Chooses for each component. HLSL's order, with the condition first, works too."),
    row("T mul(a, b)", Both, Formula(vectors::mul),
        "The matrix product. A vector on the right is a column, and on the left a row."),
    row("floatNxM transpose(floatMxN m)", Both, Formula(vectors::transpose), "Swaps rows and columns."),
    row("float determinant(floatNxN m)", Both, Formula(vectors::determinant), "The determinant."),
    row("floatNxN inverse(floatNxN m)", Both, Formula(vectors::inverse), "The matrix that undoes this one."),
    row("uint asuint(T x)", Both, Formula(bits::asuint), "The same bits as a `uint`."),
    row("int asint(T x)", Both, Formula(bits::asint), "The same bits as an `int`."),
    row("float asfloat(T x)", Both, Formula(bits::asfloat), "The same bits as a `float`."),
    row("T countbits(T x)", Both, Primitive(Math::CountOneBits, 1, Bits), "The number of bits that are 1."),
    row("T reversebits(T x)", Both, Primitive(Math::ReverseBits, 1, Bits), "The bits in reverse order."),
    row("T firstbithigh(T x)", Both, Primitive(Math::FirstLeadingBit, 1, Bits),
        "The position of the highest 1; all ones if there is none."),
    row("T firstbitlow(T x)", Both, Primitive(Math::FirstTrailingBit, 1, Bits),
        "The position of the lowest 1; all ones if there is none."),
    row("T lzcnt(T x)", Both, Primitive(Math::CountLeadingZeros, 1, Bits),
        "The number of zeros above the highest 1."),
    row("T tzcnt(T x)", Both, Primitive(Math::CountTrailingZeros, 1, Bits),
        "The number of zeros below the lowest 1."),
];

#[rustfmt::skip]
pub const CONSTANTS: &[Row] = &[
    row("double PI", Both, Constant(consts::PI), "3.14159...").offered_as("PI"),
    row("double Tau", Both, Constant(consts::TAU), "2π").offered_as("Tau"),
    row("double E", Both, Constant(consts::E), "2.71828...").offered_as("E"),
];

#[rustfmt::skip]
pub const BIT_CONVERTER: &[Row] = &[
    row("int SingleToInt32Bits(float x)", Both, Values(bits::float_to_int), "The same bits as an `int`."),
    row("uint SingleToUInt32Bits(float x)", Both, Values(bits::float_to_uint), "The same bits as a `uint`."),
    row("float Int32BitsToSingle(int bits)", Both, Values(bits::to_float), "The same bits as a `float`."),
    row("float UInt32BitsToSingle(uint bits)", Both, Values(bits::to_float), "The same bits as a `float`."),
    row("long DoubleToInt64Bits(double x)", Both, Values(bits::double_to_long), "The same bits as a `long`."),
    row("double Int64BitsToDouble(long bits)", Both, Values(bits::to_double), "The same bits as a `double`."),
];

#[rustfmt::skip]
pub const BIT_OPERATIONS: &[Row] = &[
    row("int PopCount(uint x)", Both, Values(bits::pop_count), "The number of bits that are 1."),
    row("int LeadingZeroCount(uint x)", Both, Values(bits::leading_zero_count),
        "The number of zeros above the highest 1."),
    row("int TrailingZeroCount(uint x)", Both, Values(bits::trailing_zero_count),
        "The number of zeros below the lowest 1."),
    row("int Log2(uint x)", Both, Values(bits::log2), "The position of the highest 1, or 0."),
    row("bool IsPow2(uint x)", Both, Values(bits::is_pow2), "Whether exactly one bit is 1."),
    row("uint RotateLeft(uint x, int count)", Both, Values(bits::rotate_left), "Rotates the bits."),
    row("uint RotateRight(uint x, int count)", Both, Values(bits::rotate_right), "Rotates the bits."),
];
