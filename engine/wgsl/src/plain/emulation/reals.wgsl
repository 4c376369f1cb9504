// The working form of a float. It has 11 bits more than an `f64`, no overflow and no NaN.
//
// An operation cuts its result off, and sets a low bit if anything was lost. From operands that were `f64`s, that
// rounds as the exact result would. A chain of operations loses about 2^-60 in each.

// `fraction * 2^(exponent - 63)`. The fraction has its top bit set, unless it is zero.
struct Real { is_negative: bool, exponent: i32, fraction: vec2u }

// Below that of any other number, whatever it is multiplied by.
const EXPONENT_OF_ZERO = -0x100000i;

const REAL_ZERO = Real(false, EXPONENT_OF_ZERO, vec2u(0u, 0u));
const REAL_ONE = Real(false, 0i, vec2u(0u, TOP_BIT));
const REAL_TWO = Real(false, 1i, vec2u(0u, TOP_BIT));

fn real_normalized(is_negative: bool, exponent: i32, fraction: vec2u) -> Real {
    let zeros = leading_zeros(fraction);
    let lowered = select(exponent - i32(zeros), EXPONENT_OF_ZERO, zeros == 64u);
    return Real(is_negative, lowered, u64_shift_left(fraction, zeros));
}

fn u64_to_real(value: vec2u) -> Real { return real_normalized(false, 63i, value); }
fn i64_to_real(value: vec2u) -> Real { return real_normalized(has_top_bit(value), 63i, i64_abs(value)); }
fn i32_to_real(value: i32) -> Real { return real_normalized(value < 0i, 31i, vec2u(0u, u32(abs(value)))); }

// Of a number that is known to be small.
fn real_estimate(x: Real) -> f32 {
    let magnitude = ldexp(f32(x.fraction.y), clamp(x.exponent, -64i, 64i) - 31i);
    return select(magnitude, -magnitude, x.is_negative);
}

fn real_with_sign(is_negative: bool, x: Real) -> Real { return Real(is_negative, x.exponent, x.fraction); }
fn real_scaled(x: Real, doublings: i32) -> Real { return Real(x.is_negative, x.exponent + doublings, x.fraction); }

fn real_select(if_false: Real, if_true: Real, condition: bool) -> Real {
    return Real(
        select(if_false.is_negative, if_true.is_negative, condition),
        select(if_false.exponent, if_true.exponent, condition),
        select(if_false.fraction, if_true.fraction, condition),
    );
}

// In magnitude.
fn real_is_smaller(a: Real, b: Real) -> bool {
    return select((a.exponent < b.exponent), u64_less(a.fraction, b.fraction), a.exponent == b.exponent);
}

fn with_sticky_bit(value: vec2u, is_inexact: bool) -> vec2u { return vec2u(value.x | u32(is_inexact), value.y); }

// By any count.
fn shift_right_sticky(value: vec2u, count: u32) -> vec2u {
    let bounded = min(count, 63u);
    let lost_from_low = value.x & ~select(0xffffffffu << (bounded & 31u), 0u, bounded >= 32u);
    let lost_from_high = value.y & ~select(0xffffffffu, 0xffffffffu << (bounded & 31u), bounded >= 32u);
    return with_sticky_bit(u64_shift_right(value, bounded), (lost_from_low | lost_from_high) != 0u);
}

// The operands need not be normalized. Both move down a bit, to make room for a carry.
fn real_add_ordered(larger: Real, smaller: Real) -> Real {
    let aligned = shift_right_sticky(smaller.fraction, u32(larger.exponent - smaller.exponent) + 1u);
    let sum = u64_add(u64_shift_right(larger.fraction, 1u), negated_if(larger.is_negative != smaller.is_negative, aligned));
    let is_negative = larger.is_negative & (smaller.is_negative | u64_to_bool(sum));
    return real_normalized(is_negative, larger.exponent + 1i, sum);
}

fn real_add(a: Real, b: Real) -> Real {
    let swaps = real_is_smaller(a, b);
    return real_add_ordered(real_select(a, b, swaps), real_select(b, a, swaps));
}

fn real_subtract(a: Real, b: Real) -> Real { return real_add(a, real_with_sign(!b.is_negative, b)); }

fn real_multiply(a: Real, b: Real) -> Real {
    let low = product_with_word(a.fraction, b.fraction.x, vec2u(0u, 0u));
    let high = product_with_word(a.fraction, b.fraction.y, low.yz);
    let is_full = has_top_bit(high.yz);
    let fraction = select(u64_shift_left(high.yz, 1u), high.yz, is_full);
    let exponent = a.exponent + b.exponent + i32(is_full);
    return Real(a.is_negative != b.is_negative, exponent, with_sticky_bit(fraction, (low.x | high.x) != 0u));
}

// A long division of 62-bit numbers. The remainder stays below twice the divisor, so only its low 64 bits are worked out.
struct Division { divisor: vec2u, reciprocal: f32, quotient: vec2u, remainder: vec2u }

// A zero divisor counts as a tiny one.
fn division_begun(a: Real, b: Real) -> Division {
    let divisor = u64_shift_right(b.fraction | vec2u(0u, TOP_BIT), 2u);
    return Division(divisor, UNDERESTIMATE / f32(divisor.y), vec2u(0u, 0u), u64_shift_right(a.fraction, 2u));
}

// By at most 15 bits, so that the digit has at most 16.
fn division_continued(so_far: Division, bits: u32) -> Division {
    let digit = u32(f32(so_far.remainder.y) * so_far.reciprocal * f32(1u << bits));
    let divisor = so_far.divisor;
    let carry = (digit * (divisor.x >> 16u) + ((digit * (divisor.x & 0xffffu)) >> 16u)) >> 16u;
    let taken = vec2u(digit * divisor.x, digit * divisor.y + carry);
    let remainder = u64_subtract(u64_shift_left(so_far.remainder, bits), taken);
    let quotient = u64_add(u64_shift_left(so_far.quotient, bits), vec2u(digit, 0u));
    return Division(divisor, so_far.reciprocal, quotient, remainder);
}

fn division_ended(so_far: Division) -> Division {
    let is_short = !u64_less(so_far.remainder, so_far.divisor);
    let remainder = select(so_far.remainder, u64_subtract(so_far.remainder, so_far.divisor), is_short);
    return Division(so_far.divisor, so_far.reciprocal, u64_add(so_far.quotient, vec2u(u32(is_short), 0u)), remainder);
}

fn real_divide(a: Real, b: Real) -> Real {
    var division = division_begun(a, b);
    division = division_continued(division, 15u);
    division = division_continued(division, 15u);
    division = division_continued(division, 15u);
    division = division_ended(division_continued(division, 15u));
    let quotient = with_sticky_bit(division.quotient, u64_to_bool(division.remainder));
    return real_normalized(a.is_negative != b.is_negative, a.exponent - b.exponent + 3i, quotient);
}

// Exact. `a` is no smaller than `b`.
fn real_remainder(a: Real, b: Real) -> Real {
    var division = division_begun(a, b);
    for (var bits = a.exponent - b.exponent; bits > 0i; bits -= 15i) {
        division = division_continued(division, u32(min(bits, 15i)));
    }
    return real_normalized(a.is_negative, b.exponent + 2i, division_ended(division).remainder);
}

// Of a root that is a little too small. The difference is small, so the low 64 bits of the square are enough.
fn root_shortfall(square: vec2u, root: vec2u) -> vec2u { return u64_subtract(square, u64_multiply(root, root)); }
fn root_digit(square: vec2u, root: vec2u, slope: f32) -> vec2u {
    return vec2u(u32(u64_estimate(root_shortfall(square, root)) * slope), 0u);
}

// Of the magnitude, with the sign kept. Newton's steps, each from below, take the root from 15 to 60 binary places.
fn real_sqrt(x: Real) -> Real {
    // From 1 to 4, with 60 binary places.
    let square = u64_shift_right(x.fraction | vec2u(0u, TOP_BIT), 3u - u32(x.exponent & 1i));
    let estimate = sqrt(f32(square.y) * 0x1p-28f);
    let slope = 0.5f * UNDERESTIMATE / estimate;

    var root = vec2u(u32(estimate * UNDERESTIMATE * 0x1p15f) << 15u, 0u);
    root = u64_add(root, root_digit(square, root, slope * 0x1p-30f));
    root = u64_add(u64_shift_left(root, 15u), root_digit(square, root, slope * 0x1p-15f));
    root = u64_add(u64_shift_left(root, 15u), root_digit(u64_shift_left(square, 30u), root, slope * 0x1p-30f));

    let shortfall = root_shortfall(u64_shift_left(square, 60u), root);
    let to_next_square = u64_shift_left(root, 1u) | vec2u(1u, 0u);
    root = u64_add(root, vec2u(u32(!u64_less(shortfall, to_next_square)), 0u));
    let is_inexact = u64_to_bool(shortfall) & !u64_equal(shortfall, to_next_square);
    let result = Real(x.is_negative, x.exponent >> 1u, with_sticky_bit(u64_shift_left(root, 3u), is_inexact));
    return real_select(x, result, u64_to_bool(x.fraction));
}
