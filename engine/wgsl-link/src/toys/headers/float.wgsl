// The limits of an IEEE 754 single, under C's names, and the tests of its class.

#define FLT_RADIX 2
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_DECIMAL_DIG 9
#define FLT_HAS_SUBNORM 1
#define FLT_EPSILON 0x1p-23
#define FLT_TRUE_MIN 0x1p-149
#define FLT_MIN 0x1p-126
#define FLT_MAX 0x1.fffffep127
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_10_EXP 38

fn toys_exponent_bits(number: f32) -> u32 { return extractBits(bitcast<u32>(number), 23u, 8u); }
fn toys_has_fraction_bits(number: f32) -> bool { return extractBits(bitcast<u32>(number), 0u, 23u) != 0u; }

fn isfinite(number: f32) -> bool { return toys_exponent_bits(number) != 255u; }
fn isinf(number: f32) -> bool { return !isfinite(number) && !toys_has_fraction_bits(number); }
fn isnan(number: f32) -> bool { return !isfinite(number) && toys_has_fraction_bits(number); }
fn isnormal(number: f32) -> bool { return isfinite(number) && toys_exponent_bits(number) != 0u; }
