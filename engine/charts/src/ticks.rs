//! Round numbers along an axis: the multiples of 1, 2 or 5 times a power of ten.

/// Ticks for a quantity, between two ends in either order: about `count` at most, and two if that can be.
pub fn by_count(from: f64, to: f64, count: f64, is_whole: bool) -> impl Iterator<Item = f64> {
    const MOST_TICKS: u32 = 64;
    let low = from.min(to);
    let high = from.max(to);

    let rough_step = (high - low) / count.max(1.5);
    let power = 10f64.powf(rough_step.log10().floor());
    let steps = [0.5, 1.0, 2.0, 5.0, 10.0].map(|factor| factor * power);
    // None is wide enough only where an end is not a number.
    let roomy = steps.iter().position(|&step| step >= rough_step).unwrap_or(steps.len() - 1);
    // A lone tick tells no scale, so a finer step is better than that.
    let gives_two_ticks = |step: &f64| (high / step).floor() > (low / step).ceil();
    let mut step = steps[..=roomy].iter().copied().rfind(gives_two_ticks).unwrap_or(steps[roomy]);
    if is_whole {
        step = step.max(1.0);
    }

    let first = (low / step).ceil();
    (0..MOST_TICKS).map(move |index| (first + f64::from(index)) * step).take_while(move |&tick| tick <= high)
}

/// Ticks for a count, from `start` to before `end`, and at least `gap` apart.
pub fn by_gap(start: u64, end: u64, gap: f64) -> impl Iterator<Item = u64> {
    const MOST_TICKS: usize = 200;
    let power = 10u64.saturating_pow(gap.max(1.0).log10() as u32);
    let steps = [1, 2, 5, 10].map(|factor| power.saturating_mul(factor));
    // None is wide enough only where the axis has no pixels.
    let step = steps.into_iter().find(|&step| step as f64 >= gap).unwrap_or(1);
    (start.div_ceil(step)..end.div_ceil(step)).map(move |index| index * step).take(MOST_TICKS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_never_alone() {
        assert_eq!(Vec::from_iter(by_count(10.0, 0.0, 4.0, false)), [0.0, 5.0, 10.0]);
        assert_eq!(Vec::from_iter(by_count(1.0, 9.0, 2.0, false)), [2.0, 4.0, 6.0, 8.0]);
        assert_eq!(Vec::from_iter(by_count(0.0, 2.0, 8.0, true)), [0.0, 1.0, 2.0]);
        assert_eq!(Vec::from_iter(by_gap(15, 80, 11.0)), [20, 40, 60]);
    }
}
