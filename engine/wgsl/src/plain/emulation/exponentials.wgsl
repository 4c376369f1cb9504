// Powers, logarithms and hyperbolic functions of `f64`, with C's special cases. Each is worked out in `Real`s, and
// rounded once.

const LN2 = Real(false, -1i, vec2u(0xd1cf79acu, 0xb17217f7u));
const LOG2_E = Real(false, 0i, vec2u(0x5c17f0bcu, 0xb8aa3b29u));
// The same in two parts. The first is so short that its products with exponents are exact.
const LN2_HEAD = Real(false, -1i, vec2u(0x00000000u, 0xb17217f7u));
const LN2_REST = Real(false, -33i, vec2u(0xc9e3b398u, 0xd1cf79abu));
const HIGH_WORD_OF_SQRT2 = 0xb504f333u;

// `2^doublings * e^rest`, where `rest` is within about ln(2) / 2 of zero.
struct Power { doublings: i32, rest: Real }

// From 2,048 on, every power overflows or vanishes.
fn bounded_exponent(x: Real) -> Real { return Real(x.is_negative, min(x.exponent, 11i), x.fraction); }

// Of `e^(head + tail)`. `head` has at most 61 bits, so that taking the doublings from it loses nothing.
fn power_of_e(unbounded_head: Real, tail: Real) -> Power {
    let head = bounded_exponent(unbounded_head);
    let doublings = i32(round((real_estimate(head) + real_estimate(tail)) * 1.442695f));
    let count = i32_to_real(-doublings);
    let small_terms = real_add(tail, real_multiply(count, LN2_REST));
    return Power(doublings, real_add(real_add(head, real_multiply(count, LN2_HEAD)), small_terms));
}

fn power_value(power: Power) -> Real {
    return real_scaled(series(power.rest, INVERSE_FACTORIALS, 1u, 15u), power.doublings);
}

// Near zero, the series leaves out its first term, which would cancel.
fn real_exp_minus_one(x: Real) -> Real {
    let power = power_of_e(x, REAL_ZERO);
    let is_near_zero = power.doublings == 0i;
    let sum = series(power.rest, INVERSE_FACTORIALS + u32(is_near_zero), 1u, 15u);
    let elsewhere = real_subtract(real_scaled(sum, power.doublings), REAL_ONE);
    return real_select(elsewhere, real_multiply(sum, power.rest), is_near_zero);
}

fn f64_exp(x: vec2u) -> vec2u {
    return nan_if(f64_is_nan(x), real_to_f64(power_value(power_of_e(f64_to_real(x), REAL_ZERO))));
}

fn f64_exp2(x: vec2u) -> vec2u {
    let exponent = bounded_exponent(f64_to_real(x));
    let doublings = i32(round(real_estimate(exponent)));
    let rest = real_multiply(real_add(exponent, i32_to_real(-doublings)), LN2);
    return nan_if(f64_is_nan(x), real_to_f64(power_value(Power(doublings, rest))));
}

// `2^doublings * (1 + excess)`, where the second factor is between sqrt(1/2) and sqrt(2).
struct Factors { doublings: i32, excess: Real }

fn factors_of(x: Real) -> Factors {
    let doublings = x.exponent + i32(x.fraction.y > HIGH_WORD_OF_SQRT2);
    return Factors(doublings, real_subtract(Real(false, x.exponent - doublings, x.fraction), REAL_ONE));
}

// ln(1 + excess) is 2 atanh(ratio).
fn log_near_one(excess: Real) -> Real {
    let ratio = real_divide(excess, real_add(excess, REAL_TWO));
    return real_scaled(real_multiply(ratio, series(real_multiply(ratio, ratio), INVERSE_ODD_NUMBERS, 1u, 12u)), 1i);
}

fn log_of_factors(factors: Factors) -> Real {
    return real_add(real_multiply(i32_to_real(factors.doublings), LN2), log_near_one(factors.excess));
}

fn real_log_of_one_plus(x: Real) -> Real {
    let factors = factors_of(real_add(x, REAL_ONE));
    return log_of_factors(Factors(factors.doublings, real_select(factors.excess, x, factors.doublings == 0i)));
}

// `result` holds where `x` is finite and above zero.
fn logarithm_of(x: vec2u, result: Real) -> vec2u {
    let ordinary = select(x, real_to_f64(result), f64_is_finite(x));
    return nan_if(is_nan_or_below_zero(x), select(ordinary, f64_negate(F64_INFINITY), f64_is_zero(x)));
}

fn f64_log(x: vec2u) -> vec2u { return logarithm_of(x, log_of_factors(factors_of(f64_to_real(x)))); }

fn f64_log2(x: vec2u) -> vec2u {
    let factors = factors_of(f64_to_real(x));
    return logarithm_of(x, real_add(i32_to_real(factors.doublings), real_multiply(log_near_one(factors.excess), LOG2_E)));
}

// Its product with an `f64` is exact.
fn first_eight_bits(x: Real) -> Real { return Real(x.is_negative, x.exponent, vec2u(0u, x.fraction.y & 0xff000000u)); }

// The product of `exponent` and the logarithm may be 745, and must still be right to 56 binary places. So both the ratio
// and the logarithm are split into a short head, whose products are exact, and a tail.
fn real_pow(base: Real, exponent: Real) -> Real {
    let factors = factors_of(base);
    let denominator = real_add(factors.excess, REAL_TWO);
    let ratio_head = first_eight_bits(real_divide(factors.excess, denominator));
    let ratio_tail = real_divide(real_subtract(factors.excess, real_multiply(ratio_head, denominator)), denominator);
    let ratio = real_add(ratio_head, ratio_tail);
    let squared = real_multiply(ratio, ratio);
    let later_terms = real_multiply(real_multiply(ratio, squared), series(squared, INVERSE_ODD_NUMBERS + 1u, 1u, 12u));

    let doublings = i32_to_real(factors.doublings);
    let of_doublings = real_multiply(doublings, LN2_HEAD);
    let of_ratio = real_scaled(ratio_head, 1i);
    let head = first_eight_bits(real_add(of_doublings, of_ratio));
    let small_terms = real_add(real_multiply(doublings, LN2_REST), real_scaled(real_add(ratio_tail, later_terms), 1i));
    let tail = real_add(real_add(real_subtract(of_doublings, head), of_ratio), small_terms);

    let product = real_multiply(exponent, head);
    return power_value(power_of_e(product, real_select(real_multiply(exponent, tail), REAL_ZERO, product.exponent > 10i)));
}

fn f64_is_whole(x: vec2u) -> bool { return u64_equal(f64_trunc(x), x); }

fn f64_pow(base: vec2u, exponent: vec2u) -> vec2u {
    var magnitude = real_to_f64(real_pow(f64_to_real(base), f64_to_real(exponent)));
    let is_extreme = f64_is_zero(base) | f64_is_infinite(base);
    magnitude = select(magnitude, select(F64_ZERO, F64_INFINITY, f64_is_zero(base) == has_top_bit(exponent)), is_extreme);

    let is_whole = f64_is_whole(exponent);
    let halved = vec2u(exponent.x, exponent.y - 0x100000u);
    let is_negative = has_top_bit(base) & is_whole & !f64_is_whole(halved);
    let is_invalid = either_is_nan(base, exponent) | (has_top_bit(base) & !is_extreme & !is_whole);
    let is_one = f64_is_zero(exponent) | u64_equal(base, F64_ONE);
    return select(nan_if(is_invalid, f64_with_sign(is_negative, magnitude)), F64_ONE, is_one);
}

// The result of an odd function, from that for the argument's magnitude.
fn odd_result(x: vec2u, magnitude: Real) -> vec2u {
    return nan_if(f64_is_nan(x), real_to_f64(real_with_sign(has_top_bit(x), magnitude)));
}

fn f64_sinh(x: vec2u) -> vec2u {
    let growth = real_exp_minus_one(f64_to_real(f64_abs(x)));
    return odd_result(x, real_scaled(real_add(growth, real_divide(growth, real_add(growth, REAL_ONE))), -1i));
}

fn f64_cosh(x: vec2u) -> vec2u {
    let power = power_value(power_of_e(f64_to_real(x), REAL_ZERO));
    return nan_if(f64_is_nan(x), real_to_f64(real_scaled(real_add(power, real_divide(REAL_ONE, power)), -1i)));
}

fn f64_tanh(x: vec2u) -> vec2u {
    let growth = real_exp_minus_one(real_scaled(f64_to_real(f64_abs(x)), 1i));
    return odd_result(x, real_divide(growth, real_add(growth, REAL_TWO)));
}

fn f64_asinh(x: vec2u) -> vec2u {
    let magnitude = f64_to_real(f64_abs(x));
    let squared = real_multiply(magnitude, magnitude);
    let root_minus_one = real_divide(squared, real_add(real_sqrt(real_add(squared, REAL_ONE)), REAL_ONE));
    return select(odd_result(x, real_log_of_one_plus(real_add(magnitude, root_minus_one))), x, f64_is_infinite(x));
}

fn f64_acosh(x: vec2u) -> vec2u {
    let excess = real_subtract(f64_to_real(x), REAL_ONE);
    let root = real_sqrt(real_multiply(excess, real_add(excess, REAL_TWO)));
    return nan_if(excess.is_negative, logarithm_of(x, real_log_of_one_plus(real_add(excess, root))));
}

fn f64_atanh(x: vec2u) -> vec2u {
    let magnitude = f64_to_real(f64_abs(x));
    let gap = real_subtract(REAL_ONE, magnitude);
    let result = odd_result(x, real_scaled(real_log_of_one_plus(real_divide(real_scaled(magnitude, 1i), gap)), -1i));
    return nan_if(gap.is_negative, select(f64_with_sign(has_top_bit(x), F64_INFINITY), result, u64_to_bool(gap.fraction)));
}
