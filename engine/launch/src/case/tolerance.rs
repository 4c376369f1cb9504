//! How far a number may be from the one that a case expects.

use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;

use crate::Node;

/// A number agrees if it is within any one of these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    /// A share of the expected number.
    pub relative: f64,
    /// Steps from one float to the next.
    pub ulp: u64,
}

impl Tolerance {
    /// Absolute for numbers up to 1, and relative beyond.
    pub fn mixed(bound: f64) -> Self {
        Self { absolute: bound, relative: bound, ulp: 0 }
    }

    pub(super) fn read(node: &Node) -> Result<Self, Finding> {
        let bound = |node: &Node| {
            let number = node.value.scalar().as_f64().filter(|number| *number >= 0.0);
            number.ok_or_else(|| node.expected("a number, 0 or more"))
        };
        if !node.value.is_object() {
            return bound(node).map(Self::mixed);
        }
        node.only(&["absolute", "relative", "ulp"])?;
        let given = |key| node.get(key).as_ref().map_or(Ok(0.0), bound);
        Ok(Self {
            absolute: given("absolute")?,
            relative: given("relative")?,
            ulp: node.whole_or("ulp", 0..=u32::MAX, 0)?.into(),
        })
    }

    /// `float` is the type that the result has, if it is a float's. An infinity or a NaN agrees only with its like.
    pub fn admits(self, got: f64, expected: f64, float: Option<Scalar>) -> bool {
        if !got.is_finite() || !expected.is_finite() {
            return got == expected || (got.is_nan() && expected.is_nan());
        }
        let is_near = (got - expected).abs() <= self.absolute.max(self.relative * expected.abs());
        is_near
            || float.and_then(|float| ulps_between(got, expected, float)).is_some_and(|ulps| ulps <= self.ulp)
    }
}

/// With both rounded to a float's type. `None` if it cannot hold one of them.
pub fn ulps_between(one: f64, other: f64, float: Scalar) -> Option<u64> {
    let sign = 1 << (float.size() * 8 - 1);
    let rank = |number: f64| {
        let bits = float.bits(number);
        let magnitude = i128::from(bits & (sign - 1));
        float.number(bits).is_finite().then_some(if bits & sign == 0 { magnitude } else { -magnitude })
    };
    Some(rank(one)?.abs_diff(rank(other)?) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ulps_count_the_floats_of_the_results_own_type() {
        let next = f64::from(1f32.next_up());
        assert_eq!(ulps_between(1.0, next, Scalar::F32), Some(1));
        assert_eq!(ulps_between(1.0, next, Scalar::F64), Some(1 << 29));
        assert_eq!(ulps_between(1.0, 1.001, Scalar::F16), Some(1));
        let least = f64::from(0f32.next_up());
        assert_eq!(ulps_between(-least, least, Scalar::F32), Some(2));
        assert_eq!(ulps_between(-0.0, 0.0, Scalar::F32), Some(0));
        assert_eq!(ulps_between(f32::MAX.into(), 1e39, Scalar::F32), None);
    }

    #[test]
    fn no_tolerance_admits_a_nan_or_an_infinity_for_a_number() {
        let wide = Tolerance { absolute: 1e300, relative: 1e300, ulp: u64::MAX };
        for (got, expected) in [(f64::NAN, 1.0), (f64::INFINITY, 1e38), (1.0, f64::INFINITY)] {
            assert!(!wide.admits(got, expected, Some(Scalar::F32)));
        }
        assert!(Tolerance::default().admits(f64::NAN, f64::NAN, None));
    }
}
