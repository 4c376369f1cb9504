// Taylor's series, summed in fixed point. Every maths function reduces its argument until one of these is short.

// With 63 binary places: 1/0! to 1/18!, and then 1/1, 1/3 and so on to 1/25. Tables are variables, since naga
// copies the whole of a constant each time that it is indexed.
var<private> COEFFICIENTS = array<vec2u, 32>(
    vec2u(0x00000000u, 0x80000000u), vec2u(0x00000000u, 0x80000000u), vec2u(0x00000000u, 0x40000000u),
    vec2u(0x55555555u, 0x15555555u), vec2u(0x55555555u, 0x05555555u), vec2u(0x11111111u, 0x01111111u),
    vec2u(0x2d82d82eu, 0x002d82d8u), vec2u(0x06806807u, 0x00068068u), vec2u(0x00d00d01u, 0x0000d00du),
    vec2u(0xe3a556c7u, 0x0000171du), vec2u(0xc9f6ef14u, 0x0000024fu), vec2u(0xcc8acfebu, 0x00000035u),
    vec2u(0x7bb63bfeu, 0x00000004u), vec2u(0x5849184fu, 0x00000000u), vec2u(0x064e5d2au, 0x00000000u),
    vec2u(0x006b9fd0u, 0x00000000u), vec2u(0x0006b9fdu, 0x00000000u), vec2u(0x0000654bu, 0x00000000u),
    vec2u(0x000005a1u, 0x00000000u),
    vec2u(0x00000000u, 0x80000000u), vec2u(0xaaaaaaabu, 0x2aaaaaaau), vec2u(0x9999999au, 0x19999999u),
    vec2u(0x49249249u, 0x12492492u), vec2u(0x38e38e39u, 0x0e38e38eu), vec2u(0x2e8ba2e9u, 0x0ba2e8bau),
    vec2u(0xd89d89d9u, 0x09d89d89u), vec2u(0x88888889u, 0x08888888u), vec2u(0x87878788u, 0x07878787u),
    vec2u(0x286bca1bu, 0x06bca1afu), vec2u(0x18618618u, 0x06186186u), vec2u(0x42c8590bu, 0x0590b216u),
    vec2u(0xeb851eb8u, 0x051eb851u),
);
const INVERSE_FACTORIALS = 0u;
const INVERSE_ODD_NUMBERS = 19u;

// The high half of a product, up to 3 too small.
fn fixed_product(a: vec2u, b: vec2u) -> vec2u {
    let crossed = u64_add(vec2u(word_product(a.x, b.y).y, 0u), vec2u(word_product(a.y, b.x).y, 0u));
    return u64_add(word_product(a.y, b.y), crossed);
}

// The sum of `COEFFICIENTS[first + n * stride] * x^n` for `n` below `terms`. `x` lies between -1 and 1, and each of
// Horner's partial sums between 0 and 2.
fn series(x: Real, first: u32, stride: u32, terms: u32) -> Real {
    let magnitude = u64_shift_right(x.fraction, u32(min(-1i - x.exponent, 63i)));
    var sum = vec2u(0u, 0u);
    for (var n = terms; n > 0u; n--) {
        sum = u64_add(COEFFICIENTS[first + (n - 1u) * stride], negated_if(x.is_negative, fixed_product(sum, magnitude)));
    }
    return real_normalized(false, 0i, sum);
}
