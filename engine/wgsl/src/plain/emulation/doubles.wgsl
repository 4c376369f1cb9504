// `f64` by IEEE 754, rounding to the nearest even. Each function has the simulator's formula, and so its bits.

const F64_ZERO = vec2u(0u, 0u);
const F64_HALF = vec2u(0u, 0x3fe00000u);
const F64_ONE = vec2u(0u, 0x3ff00000u);
const F64_TWO = vec2u(0u, 0x40000000u);
const F64_THREE = vec2u(0u, 0x40080000u);
const F64_INFINITY = vec2u(0u, 0x7ff00000u);
// The only one that is made: .NET's `double.NaN`.
const F64_NAN = vec2u(0u, 0xfff80000u);
const F64_RADIANS_PER_DEGREE = vec2u(0xa2529d39u, 0x3f91df46u);
const F64_DEGREES_PER_RADIAN = vec2u(0x1a63c1f8u, 0x404ca5dcu);

// As a `Real`, an infinity is a number so large that it stays one, and its reciprocal zero, beside any `f64`.
const EXPONENT_OF_INFINITY = 8192i;

fn f64_abs(x: vec2u) -> vec2u { return vec2u(x.x, x.y & ~TOP_BIT); }
fn f64_negate(x: vec2u) -> vec2u { return vec2u(x.x, x.y ^ TOP_BIT); }

fn f64_with_sign(is_negative: bool, magnitude: vec2u) -> vec2u {
    return magnitude | vec2u(0u, select(0u, TOP_BIT, is_negative));
}

fn f64_biased_exponent(x: vec2u) -> i32 { return i32((x.y >> 20u) & 0x7ffu); }
fn f64_is_finite(x: vec2u) -> bool { return f64_biased_exponent(x) != 0x7ffi; }
fn f64_is_infinite(x: vec2u) -> bool { return u64_equal(f64_abs(x), F64_INFINITY); }
fn f64_is_nan(x: vec2u) -> bool { return (f64_abs(x).y | u32(x.x != 0u)) > F64_INFINITY.y; }
fn f64_is_zero(x: vec2u) -> bool { return !f64_to_bool(x); }
fn nan_if(is_invalid: bool, result: vec2u) -> vec2u { return select(result, F64_NAN, is_invalid); }

// Not normalized where it is subnormal or zero.
fn f64_fields(x: vec2u) -> Real {
    let biased = f64_biased_exponent(x);
    return Real(has_top_bit(x), max(biased, 1i) - 1023i, f64_with_sign(biased != 0i, f64_abs(u64_shift_left(x, 11u))));
}

fn f64_to_real(x: vec2u) -> Real {
    let fields = f64_fields(x);
    let exponent = select(EXPONENT_OF_INFINITY, fields.exponent, f64_is_finite(x));
    return real_normalized(fields.is_negative, exponent, fields.fraction);
}

// The fraction's top bit adds one to the exponent, as does a carry out of the rounding.
fn real_to_f64(x: Real) -> vec2u {
    let fraction = shift_right_sticky(x.fraction, u32(max(-1022i - x.exponent, 0i)));
    let kept = u64_shift_right(fraction, 11u);
    let rounds_up = (fraction.x & 0x7ffu) + (kept.x & 1u) > 0x400u;
    let magnitude = u64_add(kept, vec2u(u32(rounds_up), u32(max(x.exponent + 1022i, 0i)) << 20u));
    return f64_with_sign(x.is_negative, select(magnitude, F64_INFINITY, x.exponent > 1023i));
}

fn real_to_f32_bits(x: Real) -> u32 {
    let fraction = shift_right_sticky(x.fraction, u32(max(-126i - x.exponent, 0i)));
    let kept = fraction.y >> 8u;
    let rounds_up = ((fraction.y & 0xffu) | u32(fraction.x != 0u)) + (kept & 1u) > 0x80u;
    let magnitude = kept + u32(rounds_up) + (u32(max(x.exponent + 126i, 0i)) << 23u);
    return select(magnitude, 0x7f800000u, x.exponent > 127i) | select(0u, TOP_BIT, x.is_negative);
}

fn f64_to_bool(x: vec2u) -> bool { return u64_to_bool(f64_abs(x)); }
fn u64_to_f64(value: vec2u) -> vec2u { return real_to_f64(u64_to_real(value)); }
fn i64_to_f64(value: vec2u) -> vec2u { return real_to_f64(i64_to_real(value)); }
fn u64_to_f32(value: vec2u) -> f32 { return bitcast<f32>(real_to_f32_bits(u64_to_real(value))); }
fn i64_to_f32(value: vec2u) -> f32 { return bitcast<f32>(real_to_f32_bits(i64_to_real(value))); }

fn f64_to_f32(x: vec2u) -> f32 {
    return bitcast<f32>(select(real_to_f32_bits(f64_to_real(x)), 0xffc00000u, f64_is_nan(x)));
}

// On the way to an `f16`, which must be rounded only once.
fn f64_to_sticky_f32(x: vec2u) -> f32 {
    return f64_to_f32(vec2u((x.x & 0xe0000000u) | (u32((x.x & 0x1fffffffu) != 0u) << 29u), x.y));
}

fn f32_to_f64(x: f32) -> vec2u {
    let bits = bitcast<u32>(x);
    let biased = i32((bits >> 23u) & 0xffu);
    let fraction = ((bits & 0x7fffffu) << 8u) | select(0u, TOP_BIT, biased != 0i);
    let exponent = select(max(biased, 1i) - 127i, EXPONENT_OF_INFINITY, biased == 0xffi);
    let real = real_normalized(bits >= TOP_BIT, exponent, vec2u(0u, fraction));
    return nan_if((bits & ~TOP_BIT) > 0x7f800000u, real_to_f64(real));
}

// Truncates, and clamps to the greatest magnitude on each side of zero. NaN gives zero.
fn f64_to_integer(x: vec2u, most_below: vec2u, most_above: vec2u) -> vec2u {
    let fields = f64_fields(x);
    let whole = select(u64_shift_right(fields.fraction, u32(63i - fields.exponent)), ALL_ONES, fields.exponent > 63i);
    let magnitude = u64_min(whole, select(most_above, most_below, fields.is_negative));
    return select(negated_if(fields.is_negative, magnitude), vec2u(0u, 0u), (fields.exponent < 0i) | f64_is_nan(x));
}

// As in WGSL, the greatest is one that the float can hold.
fn f64_to_u32(x: vec2u) -> u32 { return f64_to_integer(x, vec2u(0u, 0u), vec2u(0xffffffffu, 0u)).x; }
fn f64_to_i32(x: vec2u) -> i32 { return u64_to_i32(f64_to_integer(x, vec2u(TOP_BIT, 0u), vec2u(0x7fffffffu, 0u))); }
fn f64_to_u64(x: vec2u) -> vec2u { return f64_to_integer(x, vec2u(0u, 0u), vec2u(0xfffff800u, 0xffffffffu)); }
fn f64_to_i64(x: vec2u) -> vec2u { return f64_to_integer(x, vec2u(0u, TOP_BIT), vec2u(0xfffffc00u, 0x7fffffffu)); }
fn f32_to_u64(x: f32) -> vec2u { return f64_to_integer(f32_to_f64(x), vec2u(0u, 0u), vec2u(0u, 0xffffff00u)); }
fn f32_to_i64(x: f32) -> vec2u { return f64_to_integer(f32_to_f64(x), vec2u(0u, TOP_BIT), vec2u(0u, 0x7fffff80u)); }

// An `i64` in the same order. Both zeros give zero.
fn f64_rank(x: vec2u) -> vec2u { return negated_if(has_top_bit(x), f64_abs(x)); }
fn either_is_nan(a: vec2u, b: vec2u) -> bool { return f64_is_nan(a) | f64_is_nan(b); }
fn f64_equal(a: vec2u, b: vec2u) -> bool { return (u64_equal(a, b) & !f64_is_nan(a)) | f64_is_zero(a | b); }
fn f64_less(a: vec2u, b: vec2u) -> bool { return i64_less(f64_rank(a), f64_rank(b)) & !either_is_nan(a, b); }

fn f64_less_equal(a: vec2u, b: vec2u) -> bool {
    return i64_less_equal(f64_rank(a), f64_rank(b)) & !either_is_nan(a, b);
}

fn f64_select(if_false: vec2u, if_true: vec2u, condition: bool) -> vec2u {
    return select(if_false, if_true, condition);
}

fn f64_min(a: vec2u, b: vec2u) -> vec2u { return select(a, b, f64_less(b, a) | f64_is_nan(a)); }
fn f64_max(a: vec2u, b: vec2u) -> vec2u { return select(a, b, f64_less(a, b) | f64_is_nan(a)); }
fn f64_clamp(x: vec2u, low: vec2u, high: vec2u) -> vec2u { return f64_min(f64_max(x, low), high); }
fn f64_saturate(x: vec2u) -> vec2u { return f64_clamp(x, F64_ZERO, F64_ONE); }
fn f64_step(edge: vec2u, x: vec2u) -> vec2u { return select(F64_ZERO, F64_ONE, f64_less_equal(edge, x)); }

fn f64_sign(x: vec2u) -> vec2u {
    return select(f64_with_sign(has_top_bit(x), F64_ONE), F64_ZERO, f64_is_zero(x) | f64_is_nan(x));
}

fn f64_add(a: vec2u, b: vec2u) -> vec2u {
    // A NaN's bits are larger than any number's.
    let swaps = u64_less(f64_abs(a), f64_abs(b));
    let larger = select(a, b, swaps);
    let smaller = select(b, a, swaps);
    let sum = real_to_f64(real_add_ordered(f64_fields(larger), f64_fields(smaller)));
    let unbounded = nan_if(f64_is_nan(larger) | u64_equal(larger, f64_negate(smaller)), larger);
    return select(unbounded, sum, f64_is_finite(larger));
}

fn f64_subtract(a: vec2u, b: vec2u) -> vec2u { return f64_add(a, f64_negate(b)); }

fn f64_multiply(a: vec2u, b: vec2u) -> vec2u {
    let is_zero_times_infinity = (f64_is_zero(a) | f64_is_zero(b)) & !(f64_is_finite(a) & f64_is_finite(b));
    return nan_if(either_is_nan(a, b) | is_zero_times_infinity, real_to_f64(real_multiply(f64_to_real(a), f64_to_real(b))));
}

fn f64_divide(a: vec2u, b: vec2u) -> vec2u {
    let is_invalid = either_is_nan(a, b) | f64_is_zero(a | b) | !(f64_is_finite(a) | f64_is_finite(b));
    return nan_if(is_invalid, real_to_f64(real_divide(f64_to_real(a), f64_to_real(b))));
}

fn f64_remainder(a: vec2u, b: vec2u) -> vec2u {
    if !f64_is_finite(a) | f64_is_nan(b) | f64_is_zero(b) {
        return F64_NAN;
    }
    if u64_less(f64_abs(a), f64_abs(b)) {
        return a;
    }
    return real_to_f64(real_remainder(f64_to_real(a), f64_to_real(b)));
}

fn is_nan_or_below_zero(x: vec2u) -> bool { return u64_less(F64_INFINITY, x) & f64_to_bool(x); }
fn f64_sqrt(x: vec2u) -> vec2u { return nan_if(is_nan_or_below_zero(x), real_to_f64(real_sqrt(f64_to_real(x)))); }
fn f64_inverseSqrt(x: vec2u) -> vec2u { return f64_divide(F64_ONE, f64_sqrt(x)); }
fn f64_fma(a: vec2u, b: vec2u, c: vec2u) -> vec2u { return f64_add(f64_multiply(a, b), c); }
fn f64_radians(x: vec2u) -> vec2u { return f64_multiply(x, F64_RADIANS_PER_DEGREE); }
fn f64_degrees(x: vec2u) -> vec2u { return f64_multiply(x, F64_DEGREES_PER_RADIAN); }

fn f64_mix(first: vec2u, second: vec2u, share: vec2u) -> vec2u {
    return f64_fma(first, f64_subtract(F64_ONE, share), f64_multiply(second, share));
}

fn f64_smoothstep(low: vec2u, high: vec2u, x: vec2u) -> vec2u {
    let share = f64_saturate(f64_divide(f64_subtract(x, low), f64_subtract(high, low)));
    return f64_multiply(f64_multiply(share, share), f64_subtract(F64_THREE, f64_add(share, share)));
}

// The bits after the binary point, in a number of 1 or more.
fn f64_fraction_mask(x: vec2u) -> vec2u { return low_bits(u32(clamp(1075i - f64_biased_exponent(x), 0i, 52i))); }

// Adds `bias` to those bits, and then clears them. A magnitude below 1 has no place for that, and is told its result.
fn f64_to_whole(x: vec2u, bias: vec2u, small_becomes_one: bool) -> vec2u {
    let mask = f64_fraction_mask(x);
    let small = f64_with_sign(has_top_bit(x), select(F64_ZERO, F64_ONE, small_becomes_one));
    return select(u64_add(x, bias & mask) & ~mask, small, f64_biased_exponent(x) < 1023i);
}

fn f64_trunc(x: vec2u) -> vec2u { return f64_to_whole(x, vec2u(0u, 0u), false); }
fn f64_ceil(x: vec2u) -> vec2u { return f64_negate(f64_floor(f64_negate(x))); }
fn f64_floor(x: vec2u) -> vec2u { return f64_to_whole(x, sign_bits(x), has_top_bit(x) & f64_to_bool(x)); }
fn f64_fract(x: vec2u) -> vec2u { return f64_subtract(x, f64_floor(x)); }

fn f64_round(x: vec2u) -> vec2u {
    let mask = f64_fraction_mask(x);
    let is_odd = u64_to_bool(x & u64_add(mask, vec2u(1u, 0u)));
    let bias = u64_add(u64_shift_right(mask, 1u), vec2u(u32(is_odd), 0u));
    return f64_to_whole(x, bias, u64_less(F64_HALF, f64_abs(x)));
}

fn f64_ldexp(x: vec2u, exponent: i32) -> vec2u {
    return nan_if(f64_is_nan(x), real_to_f64(real_scaled(f64_to_real(x), clamp(exponent, -4096i, 4096i))));
}

// The members of what `modf` and `frexp` give.
fn f64_modf_whole(x: vec2u) -> vec2u { return f64_trunc(x); }
fn f64_modf_fract(x: vec2u) -> vec2u { return f64_subtract(x, f64_trunc(x)); }

fn f64_frexp_exp(x: vec2u) -> i32 {
    return select(0i, f64_to_real(x).exponent + 1i, f64_is_finite(x) & f64_to_bool(x));
}

fn f64_frexp_fract(x: vec2u) -> vec2u { return f64_ldexp(x, -f64_frexp_exp(x)); }
