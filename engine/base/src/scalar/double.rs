//! A script's `double`, and native wgpu's `f64`. Each function has its `f32` twin in the parent module.

pub use libm::{
    acos, asin, asinh, atan, atan2, atanh, cos, cosh, exp, exp2, frexp, ldexp, log, log2, log10, pow, sin,
    sinh, tan, tanh,
};

/// `libm` gives a number for some large negative arguments.
#[inline]
pub fn acosh(value: f64) -> f64 {
    if value < 1.0 { f64::NAN } else { libm::acosh(value) }
}

/// The nearest. The `half` crate looks at the high word alone, so that is told whether the low one breaks a tie.
#[inline]
pub fn to_half(value: f64) -> half::f16 {
    let bits = value.to_bits();
    half::f16::from_f64_const(f64::from_bits(bits | u64::from(bits as u32 != 0) << 32))
}

/// Exact, as in C#.
#[inline]
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    dividend % divisor
}

/// If one operand is NaN, the other. Of two zeros, the first.
#[inline]
pub fn min(a: f64, b: f64) -> f64 {
    if b < a || a.is_nan() { b } else { a }
}

#[inline]
pub fn max(a: f64, b: f64) -> f64 {
    if a < b || a.is_nan() { b } else { a }
}

#[inline]
pub fn clamp(value: f64, low: f64, high: f64) -> f64 {
    min(max(value, low), high)
}

/// NaN stays NaN, as in C#; a `float`'s becomes zero.
#[inline]
pub fn saturate(value: f64) -> f64 {
    value.clamp(0.0, 1.0)
}

#[inline]
pub fn inverse_sqrt(value: f64) -> f64 {
    1.0 / value.sqrt()
}

#[inline]
pub fn multiply_add(a: f64, b: f64, c: f64) -> f64 {
    a * b + c
}

#[inline]
pub fn sign(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value.signum() }
}

#[inline]
pub fn round(value: f64) -> f64 {
    value.round_ties_even()
}

#[inline]
pub fn fract(value: f64) -> f64 {
    value - value.floor()
}

#[inline]
pub fn mix(from: f64, to: f64, share: f64) -> f64 {
    from * (1.0 - share) + to * share
}

#[inline]
pub fn step(edge: f64, value: f64) -> f64 {
    f64::from(edge <= value)
}

#[inline]
pub fn smoothstep(low: f64, high: f64, value: f64) -> f64 {
    let share = saturate((value - low) / (high - low));
    share * share * (3.0 - 2.0 * share)
}
