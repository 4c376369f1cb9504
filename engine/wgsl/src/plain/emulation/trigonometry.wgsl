// Trigonometric functions of `f64` and their inverses, with C's special cases. Each is worked out in `Real`s, and
// rounded once.

const HALF_PI = Real(false, 0i, vec2u(0x2168c235u, 0xc90fdaa2u));

// The highest word first. The binary point comes after the second.
var<private> TWO_OVER_PI = array<u32, 39>(
    0x00000000u, 0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
    0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau, 0x09d1921cu, 0xfe1deb1cu, 0xb129a73eu,
    0xe88235f5u, 0x2ebb4484u, 0xe99c7026u, 0xb45f7e41u, 0x3991d639u, 0x835339f4u, 0x9c845f8bu, 0xbdf9283bu,
    0x1ff897ffu, 0xde05980fu, 0xef2f118bu, 0x5a0a6d1fu, 0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du,
    0x7527bac7u, 0xebe5f17bu, 0x3d0739f7u, 0x8a5292eau, 0x6bfb5fb1u, 0x1f8d5d08u, 0x56033046u,
);

// Of 0, 1/4, 1/2, 3/4 and 1, with 64 binary places.
var<private> ARCTANGENTS = array<vec2u, 5>(
    vec2u(0x00000000u, 0x00000000u), vec2u(0x5901bac5u, 0x3eb6ebf2u), vec2u(0x86ed3da3u, 0x76b19c15u),
    vec2u(0x34f70924u, 0xa4bc7d19u), vec2u(0x2168c235u, 0xc90fdaa2u),
);

// `quarter_turns * pi / 2 + rest`, where `rest` is within pi / 4 of zero.
struct Angle { quarter_turns: u32, rest: Real }

// Of the magnitude, by Payne and Hanek's method. Only 192 bits of 2 / pi matter: higher ones give whole turns. No `f64`
// is within 2^-62 of a quarter turn, so 64 good bits are left.
fn reduced_angle(x: vec2u) -> Angle {
    let magnitude = f64_to_real(f64_abs(x));
    let whole = u64_shift_right(magnitude.fraction, 11u);
    let first_bit = u32(clamp(magnitude.exponent, -1i, 1023i) + 10i);

    // The highest four words of the product so far, the lowest first.
    var product = vec4u(0u, 0u, 0u, 0u);
    var carried = vec2u(0u, 0u);
    var lower = TWO_OVER_PI[first_bit / 32u + 6u];
    for (var word = 6u; word > 0u; word--) {
        let higher = TWO_OVER_PI[first_bit / 32u + word - 1u];
        let sum = product_with_word(whole, u64_shift_left(vec2u(lower, higher), first_bit % 32u).y, carried);
        product = vec4u(product.yzw, sum.x);
        carried = sum.yz;
        lower = higher;
    }

    // Two bits count the quarter turns. Past half of one, the rest is measured back from the next.
    let is_past_half = (product.w & 0x20000000u) != 0u;
    let share = select(product, ~product, is_past_half);
    let high = vec2u(share.z, share.w & 0x3fffffffu);
    let zeros = leading_zeros(high);
    let fraction = select(u64_shift_left(high, zeros) | u64_shift_right(share.xy, 64u - zeros), share.xy, zeros == 64u);
    let rest = real_multiply(Real(is_past_half, 1i - i32(zeros), fraction), HALF_PI);

    let is_small = magnitude.exponent < -1i;
    return Angle(select((product.w >> 30u) + u32(is_past_half), 0u, is_small), real_select(rest, magnitude, is_small));
}

// Of the angle with so many more quarter turns. After an odd number of them, it is the cosine of the rest.
fn sine(angle: Angle, more_quarter_turns: u32) -> Real {
    let quarter_turns = angle.quarter_turns + more_quarter_turns;
    let is_cosine = (quarter_turns & 1u) != 0u;
    let squared = real_with_sign(true, real_multiply(angle.rest, angle.rest));
    let sum = series(squared, INVERSE_FACTORIALS + u32(!is_cosine), 2u, 9u);
    let result = real_select(real_multiply(sum, angle.rest), sum, is_cosine);
    return real_with_sign(result.is_negative != ((quarter_turns & 2u) != 0u), result);
}

fn with_sign_of_angle(x: vec2u, result: Real) -> vec2u {
    return nan_if(!f64_is_finite(x), real_to_f64(real_with_sign(result.is_negative != has_top_bit(x), result)));
}

fn f64_sin(x: vec2u) -> vec2u { return with_sign_of_angle(x, sine(reduced_angle(x), 0u)); }
fn f64_cos(x: vec2u) -> vec2u { return with_sign_of_angle(f64_abs(x), sine(reduced_angle(x), 1u)); }

fn f64_tan(x: vec2u) -> vec2u {
    let angle = reduced_angle(x);
    return with_sign_of_angle(x, real_divide(sine(angle, 0u), sine(angle, 1u)));
}

// In the first octant, the point is turned back by the nearest of `ARCTANGENTS`, which leaves a slope of at most 1/8.
fn real_atan2(y: Real, x: Real) -> Real {
    let is_steep = real_is_smaller(x, y);
    let rise = real_with_sign(false, real_select(y, x, is_steep));
    let run = real_with_sign(false, real_select(x, y, is_steep));
    let estimate = real_estimate(real_scaled(rise, 31i - run.exponent)) / f32(run.fraction.y | TOP_BIT);
    let quarters = i32(round(4.0f * estimate));
    let known = real_scaled(i32_to_real(quarters), -2i);
    let slope = real_divide(real_subtract(rise, real_multiply(known, run)), real_add(run, real_multiply(known, rise)));
    let squared = real_with_sign(true, real_multiply(slope, slope));
    let rest = real_multiply(slope, series(squared, INVERSE_ODD_NUMBERS, 1u, 10u));
    let in_octant = real_add(real_normalized(false, -1i, ARCTANGENTS[quarters]), rest);

    let axis = real_select(real_select(REAL_ZERO, real_scaled(HALF_PI, 1i), x.is_negative), HALF_PI, is_steep);
    return real_with_sign(y.is_negative, real_add(axis, real_with_sign(is_steep != x.is_negative, in_octant)));
}

fn f64_atan2(y: vec2u, x: vec2u) -> vec2u {
    return nan_if(either_is_nan(y, x), real_to_f64(real_atan2(f64_to_real(y), f64_to_real(x))));
}

fn f64_atan(x: vec2u) -> vec2u { return f64_atan2(x, F64_ONE); }

// sqrt(1 - x^2), from factors that are exact near 1.
fn other_leg(x: Real) -> Real { return real_sqrt(real_multiply(real_subtract(REAL_ONE, x), real_add(REAL_ONE, x))); }

fn f64_asin(x: vec2u) -> vec2u {
    let leg = f64_to_real(x);
    return nan_if(u64_less(F64_ONE, f64_abs(x)), real_to_f64(real_atan2(leg, other_leg(leg))));
}

fn f64_acos(x: vec2u) -> vec2u {
    let leg = f64_to_real(x);
    return nan_if(u64_less(F64_ONE, f64_abs(x)), real_to_f64(real_atan2(other_leg(leg), leg)));
}
