//! Colours, and the scale that gives numbers theirs.

use serde::{Deserialize, Serialize};

pub type Rgb = [u8; 3];
pub type Rgba = [u8; 4];

/// For NaN and the infinities.
pub const NOT_FINITE: Rgb = rgb(0xff38a8);

/// From dark to light, so that it reads without colour vision too.
pub const GRADIENT: [Rgb; 6] =
    [rgb(0x281a5c), rgb(0x384e96), rgb(0x24849c), rgb(0x34b480), rgb(0xa4d648), rgb(0xfcea5c)];

/// Few enough that a GIF's palette holds them all, beside a theme's colours.
const GRADIENT_STEPS: f64 = 79.0;

/// From `0xRRGGBB`.
pub const fn rgb(hex: u32) -> Rgb {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

pub const fn opaque([red, green, blue]: Rgb) -> Rgba {
    [red, green, blue, u8::MAX]
}

/// The colour `share` of the way from one to the other.
pub(crate) fn mix(from: Rgb, to: Rgb, share: f64) -> Rgb {
    std::array::from_fn(|channel| {
        let start = f64::from(from[channel]);
        let end = f64::from(to[channel]);
        (start + (end - start) * share) as u8
    })
}

/// The colour `share` of the way along [`GRADIENT`], from 0 to 1.
fn gradient(share: f64) -> Rgb {
    let place = share.clamp(0.0, 1.0) * (GRADIENT.len() - 1) as f64;
    let stop = (place as usize).min(GRADIENT.len() - 2);
    mix(GRADIENT[stop], GRADIENT[stop + 1], place - stop as f64)
}

/// The colour about `share` of the way along [`GRADIENT`], for pictures that must do with a small palette.
pub fn stepped_gradient(share: f64) -> Rgb {
    gradient((share * GRADIENT_STEPS).round() / GRADIENT_STEPS)
}

/// Black or white, whichever reads on a colour.
pub(crate) fn ink_on([red, green, blue]: Rgb) -> Rgb {
    // Luma, in eighths.
    let is_light = 2 * u32::from(red) + 5 * u32::from(green) + u32::from(blue) > 8 * 140;
    rgb(if is_light { 0x1c2128 } else { 0xffffff })
}

/// A range of numbers, laid along [`GRADIENT`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ramp {
    pub low: f64,
    pub high: f64,
}

impl Ramp {
    pub const NOT_FINITE: Rgba = opaque(NOT_FINITE);

    /// From the least to the greatest finite number, if any is finite.
    pub fn over_finite(numbers: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut finite = numbers.into_iter().filter(|number| number.is_finite());
        let first = finite.next()?;
        let widen = |ramp: Self, number: f64| Self { low: ramp.low.min(number), high: ramp.high.max(number) };
        Some(finite.fold(Self { low: first, high: first }, widen))
    }

    /// The same, and from zero to zero if none is finite.
    pub fn over(numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::over_finite(numbers).unwrap_or_default()
    }

    /// 256 colours from low to high, and then the one for NaN and the infinities.
    pub fn palette() -> Vec<Rgba> {
        let ramp = Self { low: 0.0, high: 255.0 };
        (0..256).map(|step| ramp.rgba(step.into())).chain([Self::NOT_FINITE]).collect()
    }

    /// 0 for `low`, and 1 for `high`.
    pub(crate) fn share(self, number: f64) -> f64 {
        if self.high > self.low { (number - self.low) / (self.high - self.low) } else { 0.0 }
    }

    pub fn rgba(self, number: f64) -> Rgba {
        if number.is_finite() { opaque(gradient(self.share(number))) } else { Self::NOT_FINITE }
    }
}
