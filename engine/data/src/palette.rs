//! The colours of heatmaps: from dark blue through red to pale yellow, growing lighter all the way.

pub const STOPS: [[u8; 3]; 7] = [
    [12, 10, 46],
    [62, 20, 112],
    [132, 34, 122],
    [198, 58, 92],
    [240, 112, 48],
    [250, 184, 56],
    [252, 248, 190],
];

/// The colour at a fraction of the range. NaN is grey.
pub fn heat(fraction: f32) -> [u8; 4] {
    if fraction.is_nan() {
        return [128, 128, 128, 255];
    }
    let position = fraction.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let index = (position as usize).min(STOPS.len() - 2);
    let mix = |channel: usize| {
        let (low, high) = (f32::from(STOPS[index][channel]), f32::from(STOPS[index + 1][channel]));
        (low + (high - low) * (position - index as f32) + 0.5) as u8
    };
    [mix(0), mix(1), mix(2), 255]
}

/// The least and the greatest of the finite numbers, or 0 and 1 if there are none.
pub fn extent(numbers: impl Iterator<Item = f64>) -> [f64; 2] {
    let finite = numbers.filter(|number| number.is_finite()).map(|number| [number; 2]);
    finite.reduce(|[low, high], [next, _]| [low.min(next), high.max(next)]).unwrap_or([0.0, 1.0])
}
