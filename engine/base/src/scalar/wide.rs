//! WGSL's rules, carried over to the `i64`, `u64` and `f64` of native wgpu. Each has its twin in the parent module.
//!
//! An `f64` holds every integer of 32 bits, so Rust's `as` is the conversion to those.

/// Truncates, and clamps to an integer that the float can hold. NaN gives zero.
#[inline]
pub fn f32_to_i64(value: f32) -> i64 {
    (value as i64).min(i64::MAX >> 39 << 39)
}

#[inline]
pub fn f32_to_u64(value: f32) -> u64 {
    (value as u64).min(u64::MAX << 40)
}

#[inline]
pub fn f64_to_i64(value: f64) -> i64 {
    (value as i64).min(i64::MAX >> 10 << 10)
}

#[inline]
pub fn f64_to_u64(value: f64) -> u64 {
    (value as u64).min(u64::MAX << 11)
}

/// All ones where no bit is set.
#[inline]
pub fn first_leading_bit_u64(value: u64) -> u64 {
    63u64.wrapping_sub(value.leading_zeros().into())
}

/// The highest bit that differs from the sign.
#[inline]
pub fn first_leading_bit_i64(value: i64) -> i64 {
    first_leading_bit_u64((value ^ (value >> 63)) as u64) as i64
}

#[inline]
pub fn first_trailing_bit(value: u64) -> u64 {
    if value == 0 { u64::MAX } else { value.trailing_zeros().into() }
}

/// `count` ones from bit `offset` up, cut off at the top.
#[inline]
pub fn bit_field(offset: u32, count: u32) -> u64 {
    (((1u128 << count.min(64)) - 1) << offset.min(64)) as u64
}

#[inline]
pub fn extract_bits_u64(value: u64, offset: u32, count: u32) -> u64 {
    (value & bit_field(offset, count)).wrapping_shr(offset)
}

/// The field's top bit fills the bits above it.
#[inline]
pub fn extract_bits_i64(value: i64, offset: u32, count: u32) -> i64 {
    let field = bit_field(offset, count);
    let above = field.leading_zeros();
    (value & field as i64).wrapping_shl(above).wrapping_shr(above.wrapping_add(offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_too_large_becomes_the_last_float_that_fits() {
        assert_eq!(f32_to_i64(1e30), (i64::MAX as f32).next_down() as i64);
        assert_eq!(f32_to_u64(1e30), (u64::MAX as f32).next_down() as u64);
        assert_eq!(f64_to_i64(1e30), (i64::MAX as f64).next_down() as i64);
        assert_eq!(f64_to_u64(1e30), (u64::MAX as f64).next_down() as u64);
        assert_eq!((f64_to_i64(-1e30), f64_to_u64(-1.0)), (i64::MIN, 0));
    }
}
