//! The common transcendental functions, written without branches so that a row of them vectorises.
//!
//! They work in `f64` and round once, so they are within one unit in the last place, exact where the result
//! is a float, and the same on every platform. Unusual arguments go to `libm`.

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, LOG2_E, PI};

use crate::code::function::Function;

/// Adding this leaves a number rounded to an integer, in the low bits.
const SHIFTER: f64 = (3u64 << 51) as f64;

#[inline(always)]
fn polynomial<const N: usize>(x: f64, highest_first: [f64; N]) -> f64 {
    let mut sum = highest_first[0];
    for coefficient in &highest_first[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

#[inline(always)]
fn exp2(x: f64) -> f64 {
    let x = if x < -200.0 { -200.0 } else { x };
    let x = if x > 200.0 { 200.0 } else { x };
    let shifted = x + SHIFTER;
    let taylor = [362880.0, 40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0].map(f64::recip);
    polynomial((x - (shifted - SHIFTER)) * LN_2, taylor)
        * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

#[inline(always)]
fn log2(x: f64) -> f64 {
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let near_one = f64::from_bits(x.to_bits().wrapping_sub(biased.wrapping_sub(1023) << 52));
    let exponent = f64::from_bits(SHIFTER.to_bits() | biased) - (SHIFTER + 1023.0);
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let atanh = polynomial(ratio * ratio, [13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0].map(f64::recip));
    exponent + ratio * atanh * (2.0 * LOG2_E)
}

/// The sine of `x + turn * π`.
#[inline(always)]
fn sine(x: f64, turn: f64) -> f64 {
    // The head has 27 bits, so its product with a count of half turns is exact.
    const PI_HEAD: f64 = f64::from_bits(PI.to_bits() & !0x3ff_ffff);
    const PI_TAIL: f64 = (PI - PI_HEAD) + 1.2246467991473532e-16;
    let shifted = (x * FRAC_1_PI + turn) + SHIFTER;
    let half_turns = (shifted - SHIFTER) - turn;
    let rest = (x - half_turns * PI_HEAD) - half_turns * PI_TAIL;
    let taylor =
        [-1307674368000.0, 6227020800.0, -39916800.0, 362880.0, -5040.0, 120.0, -6.0, 1.0].map(f64::recip);
    f64::from_bits((rest * polynomial(rest * rest, taylor)).to_bits() ^ shifted.to_bits() << 63)
}

/// The result, and whether these arguments are usual enough for it to be right.
#[inline(always)]
pub fn quick(function: Function, x: f32, y: f32) -> (f32, bool) {
    let (wide, is_positive) = (f64::from(x), (x > 0.0) & (x < f32::INFINITY));
    let (result, is_usual) = match function {
        Function::Exp => (exp2(wide * LOG2_E), !x.is_nan()),
        Function::Exp2 => (exp2(wide), !x.is_nan()),
        Function::Log => (log2(wide) * LN_2, is_positive),
        Function::Log2 => (log2(wide), is_positive),
        Function::Pow => (exp2(f64::from(y) * log2(wide)), is_positive & y.is_finite()),
        Function::Sin => (sine(wide, 0.0), (x != 0.0) & (x.abs() < 1e7)),
        Function::Cos => (sine(wide, 0.5), x.abs() < 1e7),
        Function::Tanh => {
            let grown = exp2(wide * (2.0 * LOG2_E));
            (if x.abs() < 1e-4 { wide } else { (grown - 1.0) / (grown + 1.0) }, !x.is_nan())
        }
        _ => (0.0, false),
    };
    (result as f32, is_usual)
}

/// [`quick`], or else `slow`.
#[inline(always)]
pub fn or_else(function: Function, x: f32, y: f32, slow: impl FnOnce() -> f32) -> f32 {
    let (result, is_usual) = quick(function, x, y);
    if is_usual { result } else { slow() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_the_nearest_floats_but_for_near_ties() {
        type Exact = fn(f64, f64) -> f64;
        let functions: [(Function, Exact); 8] = [
            (Function::Exp, |x, _| libm::exp(x)),
            (Function::Exp2, |x, _| libm::exp2(x)),
            (Function::Log, |x, _| libm::log(x)),
            (Function::Log2, |x, _| libm::log2(x)),
            (Function::Pow, libm::pow),
            (Function::Sin, |x, _| libm::sin(x)),
            (Function::Cos, |x, _| libm::cos(x)),
            (Function::Tanh, |x, _| libm::tanh(x)),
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
                let (found, expected) =
                    (function.apply([x.to_bits(), y.to_bits(), 0]), exact(x.into(), y.into()) as f32);
                let apart = if expected.is_nan() {
                    u32::from(!f32::from_bits(found).is_nan()) * 9
                } else {
                    found.abs_diff(expected.to_bits())
                };
                assert!(apart <= 1, "{function:?}({x}, {y}) is {}, not {expected}", f32::from_bits(found));
                misrounded += apart * u32::from(quick(function, x, y).1);
            }
            assert!(misrounded < 10, "{function:?}: {misrounded}");
        }
    }
}
