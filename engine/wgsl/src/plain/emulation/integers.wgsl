// `u64` and `i64`, as a low and a high word. An `i64` uses the function for `u64` where it has none of its own.

// An element of an array of `vec3`s.
struct PaddedVector { @size(32) vector: array<vec2u, 3> }

const ALL_ONES = vec2u(0xffffffffu, 0xffffffffu);
const TOP_BIT = 0x80000000u;

// Quotients and roots are estimated in `f32` and then corrected in integers. This factor outweighs all the error that
// WGSL allows such an estimate, so that it is never too large.
const UNDERESTIMATE = 1.0f - 0x1p-18f;

fn u32_to_u64(value: u32) -> vec2u { return vec2u(value, 0u); }
fn i32_to_i64(value: i32) -> vec2u { return bitcast<vec2u>(vec2i(value, value >> 31u)); }
fn u64_to_u32(value: vec2u) -> u32 { return value.x; }
fn u64_to_i32(value: vec2u) -> i32 { return bitcast<i32>(value.x); }
fn u64_to_bool(value: vec2u) -> bool { return (value.x | value.y) != 0u; }
// Out of any array's bounds if the value is.
fn u64_to_index(value: vec2u) -> u32 { return select(value.x, 0xffffffffu, value.y != 0u); }
fn u64_estimate(value: vec2u) -> f32 { return f32(value.y) * 0x1p32f + f32(value.x); }

fn u64_select(if_false: vec2u, if_true: vec2u, condition: bool) -> vec2u {
    return select(if_false, if_true, condition);
}

fn u64_equal(a: vec2u, b: vec2u) -> bool { return all(a == b); }
fn u64_less(a: vec2u, b: vec2u) -> bool { return select((a.y < b.y), (a.x < b.x), a.y == b.y); }
fn u64_less_equal(a: vec2u, b: vec2u) -> bool { return !u64_less(b, a); }
fn u64_min(a: vec2u, b: vec2u) -> vec2u { return select(a, b, u64_less(b, a)); }
fn u64_max(a: vec2u, b: vec2u) -> vec2u { return select(a, b, u64_less(a, b)); }
fn u64_clamp(value: vec2u, low: vec2u, high: vec2u) -> vec2u { return u64_min(u64_max(value, low), high); }
fn u64_abs(value: vec2u) -> vec2u { return value; }

fn has_top_bit(value: vec2u) -> bool { return value.y >= TOP_BIT; }
fn i64_less(a: vec2u, b: vec2u) -> bool { return u64_less(vec2u(a.x, a.y ^ TOP_BIT), vec2u(b.x, b.y ^ TOP_BIT)); }
fn i64_less_equal(a: vec2u, b: vec2u) -> bool { return !i64_less(b, a); }
fn i64_min(a: vec2u, b: vec2u) -> vec2u { return select(a, b, i64_less(b, a)); }
fn i64_max(a: vec2u, b: vec2u) -> vec2u { return select(a, b, i64_less(a, b)); }
fn i64_clamp(value: vec2u, low: vec2u, high: vec2u) -> vec2u { return i64_min(i64_max(value, low), high); }
fn i64_abs(value: vec2u) -> vec2u { return negated_if(has_top_bit(value), value); }
fn i64_sign(value: vec2u) -> vec2u { return i64_clamp(value, ALL_ONES, vec2u(1u, 0u)); }

fn u64_and(a: vec2u, b: vec2u) -> vec2u { return a & b; }
fn u64_or(a: vec2u, b: vec2u) -> vec2u { return a | b; }
fn u64_xor(a: vec2u, b: vec2u) -> vec2u { return a ^ b; }
fn u64_complement(value: vec2u) -> vec2u { return ~value; }

// Counts are taken modulo 64. What crosses between the words moves in two steps, since no shift is by 32.
fn u64_shift_left(value: vec2u, count: u32) -> vec2u {
    let bits = count & 31u;
    let low = value.x << bits;
    let high = (value.y << bits) | ((value.x >> 1u) >> (31u - bits));
    return select(vec2u(low, high), vec2u(0u, low), (count & 32u) != 0u);
}

fn u64_shift_right(value: vec2u, count: u32) -> vec2u {
    let bits = count & 31u;
    let high = value.y >> bits;
    let low = (value.x >> bits) | ((value.y << 1u) << (31u - bits));
    return select(vec2u(low, high), vec2u(high, 0u), (count & 32u) != 0u);
}

fn sign_bits(value: vec2u) -> vec2u { return vec2u(0u - (value.y >> 31u)); }

fn i64_shift_right(value: vec2u, count: u32) -> vec2u {
    return u64_shift_right(value ^ sign_bits(value), count) ^ sign_bits(value);
}

fn u64_add(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn u64_subtract(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn u64_negate(value: vec2u) -> vec2u { return u64_subtract(vec2u(0u, 0u), value); }
fn negated_if(condition: bool, value: vec2u) -> vec2u { return select(value, u64_negate(value), condition); }

// WGSL has only the low word of a product, so the high one is made from halves of words. No sum here overflows.
fn word_product(a: u32, b: u32) -> vec2u {
    let a_low = a & 0xffffu;
    let a_high = a >> 16u;
    let b_low = b & 0xffffu;
    let b_high = b >> 16u;
    let first = a_high * b_low + ((a_low * b_low) >> 16u);
    let second = a_low * b_high + (first & 0xffffu);
    return vec2u(a * b, a_high * b_high + (first >> 16u) + (second >> 16u));
}

fn u64_multiply(a: vec2u, b: vec2u) -> vec2u {
    let low = word_product(a.x, b.x);
    return vec2u(low.x, low.y + a.x * b.y + a.y * b.x);
}

// All three words of the product with one word, plus `carried`.
fn product_with_word(a: vec2u, word: u32, carried: vec2u) -> vec3u {
    let low = u64_add(word_product(a.x, word), vec2u(carried.x, 0u));
    let carries = u64_add(vec2u(low.y, 0u), vec2u(carried.y, 0u));
    return vec3u(low.x, u64_add(word_product(a.y, word), carries));
}

// The quotient, and then the remainder. Each round finds 17 bits or more. A zero divisor gives the dividend, and zero.
fn u64_division(dividend: vec2u, divisor: vec2u) -> vec4u {
    if !u64_to_bool(divisor) {
        return vec4u(dividend, 0u, 0u);
    }
    let reciprocal = UNDERESTIMATE / u64_estimate(divisor);
    var quotient = vec2u(0u, 0u);
    var remainder = dividend;
    while !u64_less(remainder, divisor) {
        let estimate = max(u64_estimate(remainder) * reciprocal, 1.0f);
        let high = u32(estimate * 0x1p-32f);
        let part = vec2u(u32(estimate - f32(high) * 0x1p32f), high);
        quotient = u64_add(quotient, part);
        remainder = u64_subtract(remainder, u64_multiply(part, divisor));
    }
    return vec4u(quotient, remainder);
}

fn u64_divide(a: vec2u, b: vec2u) -> vec2u { return u64_division(a, b).xy; }
fn u64_remainder(a: vec2u, b: vec2u) -> vec2u { return u64_division(a, b).zw; }

fn i64_divide(a: vec2u, b: vec2u) -> vec2u {
    return negated_if(has_top_bit(a ^ b), u64_divide(i64_abs(a), i64_abs(b)));
}

fn i64_remainder(a: vec2u, b: vec2u) -> vec2u {
    return negated_if(has_top_bit(a), u64_remainder(i64_abs(a), i64_abs(b)));
}

fn leading_zeros(value: vec2u) -> u32 {
    let is_short = value.y == 0u;
    return countLeadingZeros(select(value.y, value.x, is_short)) + select(0u, 32u, is_short);
}

fn u64_countLeadingZeros(value: vec2u) -> vec2u { return vec2u(leading_zeros(value), 0u); }
fn u64_countTrailingZeros(value: vec2u) -> vec2u { return u64_countLeadingZeros(u64_reverseBits(value)); }
fn u64_countOneBits(value: vec2u) -> vec2u { return vec2u(countOneBits(value.x) + countOneBits(value.y), 0u); }
fn u64_reverseBits(value: vec2u) -> vec2u { return reverseBits(value.yx); }
// With no such bit, the difference wraps to all ones.
fn u64_firstLeadingBit(value: vec2u) -> vec2u { return u64_subtract(vec2u(63u, 0u), u64_countLeadingZeros(value)); }
fn i64_firstLeadingBit(value: vec2u) -> vec2u { return u64_firstLeadingBit(value ^ sign_bits(value)); }

fn u64_firstTrailingBit(value: vec2u) -> vec2u {
    return select(ALL_ONES, u64_countTrailingZeros(value), u64_to_bool(value));
}

// So many ones, or 64 of them.
fn low_bits(count: u32) -> vec2u { return select(~u64_shift_left(ALL_ONES, count), ALL_ONES, count >= 64u); }
fn field_width(offset: u32, count: u32) -> u32 { return min(count, 64u - min(offset, 64u)); }

fn u64_extractBits(value: vec2u, offset: u32, count: u32) -> vec2u {
    return u64_shift_right(value, offset) & low_bits(field_width(offset, count));
}

fn i64_extractBits(value: vec2u, offset: u32, count: u32) -> vec2u {
    let above = 64u - field_width(offset, count);
    return i64_shift_right(u64_shift_left(u64_extractBits(value, offset, count), above), above);
}

fn u64_insertBits(value: vec2u, field: vec2u, offset: u32, count: u32) -> vec2u {
    let mask = u64_shift_left(low_bits(field_width(offset, count)), offset);
    return (value & ~mask) | (u64_shift_left(field, offset) & mask);
}
