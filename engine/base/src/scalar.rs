//! The one arithmetic: constant folding, the host machine, the simulator and watch expressions all call this.
//!
//! What is not here is Rust's own: IEEE 754's `+ - * /`, `sqrt`, `abs`, `floor`, `ceil` and `trunc`, integers that wrap
//! (`wrapping_add`), and shift counts modulo the width (`wrapping_shl`). Nothing calls the platform's maths library, so
//! every platform gives the same bits.
//!
//! Numbers of 32 bits follow WGSL, in CPU code too, so that a method means the same on both sides. Where C# differs:
//!
//! | | WGSL | C# |
//! | --- | --- | --- |
//! | `%` on reals | [`remainder_f32`]: by a rounded quotient | [`double::remainder`]: exact. For `double` only |
//! | a real too large for an `int` | [`f32_to_i32`]: the largest that a float holds | `as i32`: `i32::MAX`. For `double` only |
//! | `pow` of a negative base | [`pow`]: GPUs give NaN | [`script_pow`]: a whole exponent is allowed |
//! | `log10` | none: a kernel scales [`log2`] | [`log10`]: exact at powers of ten. For CPU code only |
//! | an integer over zero | [`divide_i32`]: the dividend | throws. A script follows WGSL, at either width |

pub mod double;
mod transcendental;
pub mod wide;

pub use libm::{
    acosf as acos, acoshf as acosh, asinf as asin, asinhf as asinh, atan2f as atan2, atanf as atan,
    atanhf as atanh, coshf as cosh, frexpf as frexp, ldexpf as ldexp, log10f as log10, sinhf as sinh,
    tanf as tan,
};
pub use transcendental::{Transcendental, cos, exp, exp2, log, log2, pow, sin, tanh};

/// A zero divisor, or `MIN / -1`, gives the dividend.
#[inline]
pub fn divide_i32(dividend: i32, divisor: i32) -> i32 {
    dividend.checked_div(divisor).unwrap_or(dividend)
}

#[inline]
pub fn divide_u32(dividend: u32, divisor: u32) -> u32 {
    dividend.checked_div(divisor).unwrap_or(dividend)
}

#[inline]
pub fn divide_i64(dividend: i64, divisor: i64) -> i64 {
    dividend.checked_div(divisor).unwrap_or(dividend)
}

#[inline]
pub fn divide_u64(dividend: u64, divisor: u64) -> u64 {
    dividend.checked_div(divisor).unwrap_or(dividend)
}

/// A zero divisor, or `MIN % -1`, gives zero.
#[inline]
pub fn remainder_i32(dividend: i32, divisor: i32) -> i32 {
    dividend.checked_rem(divisor).unwrap_or(0)
}

#[inline]
pub fn remainder_u32(dividend: u32, divisor: u32) -> u32 {
    dividend.checked_rem(divisor).unwrap_or(0)
}

#[inline]
pub fn remainder_i64(dividend: i64, divisor: i64) -> i64 {
    dividend.checked_rem(divisor).unwrap_or(0)
}

#[inline]
pub fn remainder_u64(dividend: u64, divisor: u64) -> u64 {
    dividend.checked_rem(divisor).unwrap_or(0)
}

/// WGSL's formula. The quotient is rounded as any other is, so a large one gives another result than C#'s `%` does.
#[inline]
pub fn remainder_f32(dividend: f32, divisor: f32) -> f32 {
    dividend - divisor * (dividend / divisor).trunc()
}

/// Truncates, and clamps to an integer that a float can hold. NaN gives zero.
#[inline]
pub fn f32_to_i32(value: f32) -> i32 {
    (value as i32).min(2_147_483_520)
}

#[inline]
pub fn f32_to_u32(value: f32) -> u32 {
    (value as u32).min(4_294_967_040)
}

/// If one operand is NaN, the other. Unlike `f32::min`, it treats the two zeros alike on every platform.
#[inline]
pub fn min_f32(a: f32, b: f32) -> f32 {
    if b < a || a.is_nan() { b } else { a }
}

#[inline]
pub fn max_f32(a: f32, b: f32) -> f32 {
    if a < b || a.is_nan() { b } else { a }
}

/// Gives `high` where the bounds are the wrong way round.
#[inline]
pub fn clamp_f32(value: f32, low: f32, high: f32) -> f32 {
    min_f32(max_f32(value, low), high)
}

#[inline]
pub fn saturate(value: f32) -> f32 {
    clamp_f32(value, 0.0, 1.0)
}

#[inline]
pub fn inverse_sqrt(value: f32) -> f32 {
    1.0 / value.sqrt()
}

/// Not fused, which WGSL allows.
#[inline]
pub fn multiply_add(a: f32, b: f32, c: f32) -> f32 {
    a * b + c
}

/// A script's `pow`. It takes the steps of the `power` function in generated WGSL, so that the two round alike.
pub fn script_pow(base: f32, exponent: f32) -> f32 {
    if exponent == 2.0 {
        return base * base;
    }
    if base < 0.0 && exponent == exponent.floor() {
        let is_odd = remainder_f32(exponent, 2.0).abs() == 1.0;
        let magnitude = pow(-base, exponent);
        return if is_odd { -magnitude } else { magnitude };
    }
    pow(base, exponent)
}

/// Zero for NaN.
#[inline]
pub fn sign_f32(value: f32) -> f32 {
    f32::from(value > 0.0) - f32::from(value < 0.0)
}

/// Ties go to the even neighbour.
#[inline]
pub fn round(value: f32) -> f32 {
    value.round_ties_even()
}

#[inline]
pub fn fract(value: f32) -> f32 {
    value - value.floor()
}

#[inline]
pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from * (1.0 - share) + to * share
}

#[inline]
pub fn step(edge: f32, value: f32) -> f32 {
    f32::from(edge <= value)
}

#[inline]
pub fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    let share = saturate((value - low) / (high - low));
    share * share * (3.0 - 2.0 * share)
}

/// The nearest `f16`, with ties to even and infinity beyond its range.
#[inline]
pub fn quantize_to_f16(value: f32) -> f32 {
    half::f16::from_f32(value).to_f32()
}

/// All ones where no bit is set.
#[inline]
pub fn first_leading_bit_u32(value: u32) -> u32 {
    31u32.wrapping_sub(value.leading_zeros())
}

/// The highest bit that differs from the sign.
#[inline]
pub fn first_leading_bit_i32(value: i32) -> i32 {
    first_leading_bit_u32((value ^ (value >> 31)) as u32) as i32
}

#[inline]
pub fn first_trailing_bit(value: u32) -> u32 {
    if value == 0 { u32::MAX } else { value.trailing_zeros() }
}

/// `count` ones from bit `offset` up, cut off at the top of the word.
#[inline]
pub fn bit_field(offset: u32, count: u32) -> u32 {
    (((1u64 << count.min(32)) - 1) << offset.min(32)) as u32
}

#[inline]
pub fn extract_bits_u32(value: u32, offset: u32, count: u32) -> u32 {
    (value & bit_field(offset, count)).wrapping_shr(offset)
}

/// The field's top bit fills the bits above it.
#[inline]
pub fn extract_bits_i32(value: i32, offset: u32, count: u32) -> i32 {
    let field = bit_field(offset, count);
    // Up to the top of the word, so that the way down spreads the sign.
    let above = field.leading_zeros();
    (value & field as i32).wrapping_shl(above).wrapping_shr(above.wrapping_add(offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edges_follow_the_specification() {
        assert_eq!([divide_i32(7, 0), divide_i32(i32::MIN, -1)], [7, i32::MIN]);
        assert_eq!([remainder_i32(7, 0), remainder_i32(i32::MIN, -1), remainder_i32(-7, 2)], [0, 0, -1]);
        assert_eq!((f32_to_u32(1e20), f32_to_i32(1e20), f32_to_u32(-3.0)), (4_294_967_040, 2_147_483_520, 0));
        assert_eq!([round(2.5), round(-3.5), min_f32(f32::NAN, 1.0)], [2.0, -4.0, 1.0]);
        assert_eq!([-1, 0, -5, 5].map(first_leading_bit_i32), [-1, -1, 2, 2]);
        assert_eq!(
            [(4, 4), (4, 0), (28, 9), (40, 1)].map(|(at, n)| extract_bits_i32(-128, at, n)),
            [-8, 0, -1, 0]
        );
        assert_eq!([(0, 32), (28, 9), (32, 1)].map(|(at, n)| extract_bits_u32(!0, at, n)), [!0, 15, 0]);
    }
}
