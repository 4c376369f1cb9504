//! The common transcendental functions, written without branches so that a row of them vectorises.
//!
//! They work in `f64` and round once, so they are within one unit in the last place, exact where the result
//! is a float, and the same on every platform. Unusual arguments go to `libm`.

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, LOG2_E, PI};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transcendental {
    Exp,
    Exp2,
    Log,
    Log2,
    Pow,
    Sin,
    Cos,
    Tanh,
}

impl Transcendental {
    /// The result without a branch, and whether the arguments are usual enough for it to be right. Only `Pow` uses `y`.
    #[inline(always)]
    pub fn quick(self, x: f32, y: f32) -> (f32, bool) {
        let wide = f64::from(x);
        // `&` where `&&` would be a branch.
        let is_positive = (x > 0.0) & (x < f32::INFINITY);
        let is_reducible = x.abs() < LARGEST_ANGLE;
        let (result, is_usual) = match self {
            Self::Exp => (wide_exp2(wide * LOG2_E), !x.is_nan()),
            Self::Exp2 => (wide_exp2(wide), !x.is_nan()),
            Self::Log => (wide_log2(wide) * LN_2, is_positive),
            Self::Log2 => (wide_log2(wide), is_positive),
            Self::Pow => (wide_exp2(f64::from(y) * wide_log2(wide)), is_positive & y.is_finite()),
            // The range reduction would lose the sign of a zero.
            Self::Sin => (wide_sine(wide, 0.0), (x != 0.0) & is_reducible),
            Self::Cos => (wide_sine(wide, 0.5), is_reducible),
            Self::Tanh => {
                let grown = wide_exp2(wide * (2.0 * LOG2_E));
                // Near zero the subtraction cancels, and `x` itself is the nearest float.
                let result = if x.abs() < 1e-4 { wide } else { (grown - 1.0) / (grown + 1.0) };
                (result, !x.is_nan())
            }
        };
        (result as f32, is_usual)
    }

    #[inline(always)]
    fn apply(self, x: f32, y: f32) -> f32 {
        let (result, is_usual) = self.quick(x, y);
        if is_usual {
            return result;
        }
        match self {
            Self::Exp => libm::expf(x),
            Self::Exp2 => libm::exp2f(x),
            Self::Log => libm::logf(x),
            Self::Log2 => libm::log2f(x),
            Self::Pow => libm::powf(x, y),
            Self::Sin => libm::sinf(x),
            Self::Cos => libm::cosf(x),
            Self::Tanh => libm::tanhf(x),
        }
    }
}

#[inline]
pub fn exp(x: f32) -> f32 {
    Transcendental::Exp.apply(x, 0.0)
}

#[inline]
pub fn exp2(x: f32) -> f32 {
    Transcendental::Exp2.apply(x, 0.0)
}

#[inline]
pub fn log(x: f32) -> f32 {
    Transcendental::Log.apply(x, 0.0)
}

#[inline]
pub fn log2(x: f32) -> f32 {
    Transcendental::Log2.apply(x, 0.0)
}

/// Where WGSL leaves the result open, such as for a negative base, it is C's.
#[inline]
pub fn pow(base: f32, exponent: f32) -> f32 {
    Transcendental::Pow.apply(base, exponent)
}

#[inline]
pub fn sin(x: f32) -> f32 {
    Transcendental::Sin.apply(x, 0.0)
}

#[inline]
pub fn cos(x: f32) -> f32 {
    Transcendental::Cos.apply(x, 0.0)
}

#[inline]
pub fn tanh(x: f32) -> f32 {
    Transcendental::Tanh.apply(x, 0.0)
}

/// Below this, [`wide_sine`]'s range reduction keeps a float's precision.
const LARGEST_ANGLE: f32 = 1e7;

/// Adding this leaves a number rounded to an integer, in the low bits.
const SHIFTER: f64 = (3u64 << 51) as f64;
const FRACTION_BITS: u32 = 52;
const EXPONENT_BIAS: u64 = 1023;

const fn reciprocals<const N: usize>(mut numbers: [f64; N]) -> [f64; N] {
    let mut index = 0;
    while index < N {
        numbers[index] = 1.0 / numbers[index];
        index += 1;
    }
    numbers
}

#[inline(always)]
fn polynomial<const N: usize>(x: f64, highest_first: [f64; N]) -> f64 {
    let mut sum = highest_first[0];
    for coefficient in &highest_first[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// The whole part of `x` goes straight into a double's exponent, and the rest through the series of `exp`.
#[inline(always)]
fn wide_exp2(x: f64) -> f64 {
    const TAYLOR: [f64; 10] =
        reciprocals([362880.0, 40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0]);
    // Far outside a float's range, and well inside a double's.
    let x = if x < -200.0 { -200.0 } else { x };
    let x = if x > 200.0 { 200.0 } else { x };

    let shifted = x + SHIFTER;
    let rest = x - (shifted - SHIFTER);
    let power_of_two = f64::from_bits(shifted.to_bits().wrapping_add(EXPONENT_BIAS) << FRACTION_BITS);
    polynomial(rest * LN_2, TAYLOR) * power_of_two
}

/// Splits `x` into a power of two and a factor `f` from √½ to √2, where `ln f = 2 atanh((f - 1) / (f + 1))`.
#[inline(always)]
fn wide_log2(x: f64) -> f64 {
    const ATANH: [f64; 7] = reciprocals([13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0]);
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> FRACTION_BITS;
    let factor =
        f64::from_bits(x.to_bits().wrapping_sub(biased.wrapping_sub(EXPONENT_BIAS) << FRACTION_BITS));
    // By bits, since SIMD has no conversion from a 64-bit integer.
    let exponent = f64::from_bits(SHIFTER.to_bits() | biased) - (SHIFTER + EXPONENT_BIAS as f64);

    let ratio = (factor - 1.0) / (factor + 1.0);
    exponent + ratio * polynomial(ratio * ratio, ATANH) * (2.0 * LOG2_E)
}

/// The sine of `x + phase * π`.
#[inline(always)]
fn wide_sine(x: f64, phase: f64) -> f64 {
    // The head has 27 bits, so its product with a count of half turns is exact.
    const PI_HEAD: f64 = f64::from_bits(PI.to_bits() & !0x3ff_ffff);
    const PI_TAIL: f64 = (PI - PI_HEAD) + 1.2246467991473532e-16;
    const TAYLOR: [f64; 8] =
        reciprocals([-1307674368000.0, 6227020800.0, -39916800.0, 362880.0, -5040.0, 120.0, -6.0, 1.0]);

    let shifted = (x * FRAC_1_PI + phase) + SHIFTER;
    let half_turns = (shifted - SHIFTER) - phase;
    let rest = (x - half_turns * PI_HEAD) - half_turns * PI_TAIL;
    let sine_of_rest = rest * polynomial(rest * rest, TAYLOR);
    // An odd count of half turns flips the sign.
    f64::from_bits(sine_of_rest.to_bits() ^ (shifted.to_bits() << 63))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_the_nearest_floats_but_for_near_ties() {
        type Exact = fn(f64, f64) -> f64;
        let functions: [(Transcendental, Exact); 8] = [
            (Transcendental::Exp, |x, _| libm::exp(x)),
            (Transcendental::Exp2, |x, _| libm::exp2(x)),
            (Transcendental::Log, |x, _| libm::log(x)),
            (Transcendental::Log2, |x, _| libm::log2(x)),
            (Transcendental::Pow, libm::pow),
            (Transcendental::Sin, |x, _| libm::sin(x)),
            (Transcendental::Cos, |x, _| libm::cos(x)),
            (Transcendental::Tanh, |x, _| libm::tanh(x)),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut number = || match random.u8(..4) {
            0 => f32::from_bits(random.u32(..)),
            1 => random.i32(-12..12) as f32,
            _ => (random.f32() - 0.3) * [0.01, 4.0, 150.0, 1e7][random.usize(..4)],
        };
        for (function, exact) in functions {
            let mut misrounded = 0;
            for _ in 0..30_000 {
                let (x, y) = (number(), number());
                let found = function.apply(x, y);
                let expected = exact(x.into(), y.into()) as f32;
                if expected.is_nan() {
                    assert!(found.is_nan(), "{function:?}({x}, {y}) is {found}, not NaN");
                    continue;
                }
                let units_apart = found.to_bits().abs_diff(expected.to_bits());
                assert!(units_apart <= 1, "{function:?}({x}, {y}) is {found}, not {expected}");
                let (_, is_usual) = function.quick(x, y);
                if is_usual {
                    misrounded += units_apart;
                }
            }
            assert!(misrounded < 10, "{function:?}: {misrounded}");
        }
    }
}
