//! Texture formats, and a texel's way between its bytes and a shader's `vec4`.

mod channel;
mod formats;

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use self::channel::{Channel, Field};
use self::formats::{Encoding, FORMATS};
pub use self::formats::{Feature, Purpose, Support};
use crate::layout::Scalar;

/// One of WebGPU's uncompressed formats, or native wgpu's `r64uint`, by its place in [`FORMATS`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Format(u8);

impl std::fmt::Debug for Format {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.name())
    }
}

impl Format {
    pub const RGBA8_UNORM: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..FORMATS.len() as u8).map(Self)
    }

    /// By WebGPU's name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|format| format.name().eq_ignore_ascii_case(name))
    }

    /// The number may come from a damaged message, so it wraps.
    fn encoding(self) -> &'static Encoding {
        &FORMATS[self.0 as usize % FORMATS.len()]
    }

    pub fn name(self) -> &'static str {
        self.encoding().name
    }

    /// The format that differs from it only by `-srgb`. A view may have either.
    pub fn srgb_twin(self) -> Option<Self> {
        match self.name().strip_suffix("-srgb") {
            Some(linear) => Self::named(linear),
            None => Self::all().find(|format| format.name().strip_suffix("-srgb") == Some(self.name())),
        }
    }

    pub fn channels(self) -> u32 {
        self.encoding().widths.len() as u32
    }

    /// Of one texel.
    pub fn bytes(self) -> u32 {
        self.encoding().widths.iter().sum::<u32>().div_ceil(8)
    }

    /// What a shader sees in each channel.
    pub fn scalar(self) -> Scalar {
        match self.encoding().channel {
            Channel::Uint if self.encoding().widths == [64] => Scalar::U64,
            Channel::Uint => Scalar::U32,
            Channel::Sint => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// What a channel holds, if that is less than a shader can give it and the format is not normalised.
    pub fn range_of(self, channel: usize) -> Option<RangeInclusive<f64>> {
        let width = *self.encoding().widths.get(channel)?;
        if width >= 32 {
            return None;
        }
        let values = f64::from(1u32 << width);
        match self.encoding().channel {
            Channel::Uint => Some(0.0..=values - 1.0),
            Channel::Sint => Some(-values / 2.0..=values / 2.0 - 1.0),
            Channel::Float => Some(half::f16::MIN.into()..=half::f16::MAX.into()),
            _ => None,
        }
    }

    /// What a device needs, to use a texture of this format so.
    pub fn support(self, purpose: Purpose) -> Support {
        self.encoding().support(purpose)
    }

    /// The stored channels of the texel at a byte offset.
    fn fields(self, offset: u32) -> impl Iterator<Item = Field> {
        const ALPHA: usize = 3;
        let &Encoding { name, channel, widths, .. } = self.encoding();
        let components = if name.starts_with("bgra") { [2, 1, 0, ALPHA] } else { [0, 1, 2, ALPHA] };
        let mut bit = offset % 4 * 8;
        components.into_iter().zip(widths).map(move |(component, &width)| {
            let channel =
                if channel == Channel::Srgb && component == ALPHA { Channel::Unorm } else { channel };
            let field =
                Field { component, channel, word: (offset / 4 + bit / 32) as usize, shift: bit % 32, width };
            bit += width;
            field
        })
    }

    /// The bits of the `vec4` that a shader reads at a byte offset. Missing channels are (0, 0, 0, 1).
    pub fn load(self, words: &[u32], offset: u32) -> [u64; 4] {
        let scalar = self.scalar();
        let mut texel = [0, 0, 0, scalar.bits(1.0)];
        if scalar.is_wide() {
            texel[0] = scalar.load(words, offset);
            return texel;
        }
        for field in self.fields(offset) {
            texel[field.component] = field.decode(words.get(field.word).copied().unwrap_or(0)).into();
        }
        texel
    }

    /// Writes the bits of a shader's `vec4` at a byte offset. Values out of range are clamped.
    pub fn store(self, words: &mut [u32], offset: u32, texel: [u64; 4]) {
        if self.scalar().is_wide() {
            return self.scalar().store(words, offset, texel[0]);
        }
        let texel = texel.map(|bits| bits as u32);
        for field in self.fields(offset) {
            if let Some(word) = words.get_mut(field.word) {
                *word = field.encode(*word, texel);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn storing_what_was_loaded_changes_nothing() {
        let words = [0x3c01_4122, 0x3344_3566, 0x1234_5678, 0x4000_0001].repeat(2);
        // A shared exponent can spell one colour in several ways.
        for format in Format::all().filter(|format| format.name() != "rgb9e5ufloat") {
            let mut copy = vec![0; 8];
            let size = format.bytes();
            format.store(&mut copy, size, format.load(&words, size));
            let texel = |words: &[u32]| {
                bytemuck::cast_slice::<_, u8>(words)[size as usize..][..size as usize].to_vec()
            };
            assert_eq!(texel(&copy), texel(&words), "{format:?}");
        }
    }

    #[test]
    fn bgra_swaps_red_and_blue() {
        let texel = Format::named("bgra8unorm").unwrap().load(&[0x3300_00ff], 0);
        assert_eq!(texel.map(|bits| f32::from_bits(bits as u32)), [0.0, 0.0, 1.0, 0.2]);
    }

    /// The word that a colour is stored as, and the colour that is read from it.
    fn through(name: &str, color: [f32; 3]) -> (u32, [f32; 3]) {
        let format = Format::named(name).unwrap();
        let [red, green, blue] = color.map(|channel| channel.to_bits().into());
        let mut words = [u32::MAX];
        format.store(&mut words, 0, [red, green, blue, 0]);
        let texel = format.load(&words, 0);
        (words[0], [0, 1, 2].map(|channel| f32::from_bits(texel[channel] as u32)))
    }

    #[test]
    fn unsigned_floats_round_and_clamp() {
        assert_eq!(through("rg11b10ufloat", [1.0; 3]), (0x781e_03c0, [1.0; 3]));
        assert_eq!(through("rg11b10ufloat", [-1.0, 1e9, 1e9]).1, [0.0, 65024.0, 64512.0]);
        let least = 0.5f32.powi(20);
        assert_eq!(through("rg11b10ufloat", [least, 1.999, f32::INFINITY]).1, [least, 2.0, f32::INFINITY]);
    }

    #[test]
    fn the_brightest_channel_picks_a_shared_exponent() {
        assert_eq!(through("rgb9e5ufloat", [1.0, 0.5, 0.001]), (0x8001_0100, [1.0, 0.5, 0.0]));
        assert_eq!(through("rgb9e5ufloat", [1e9, -1.0, 200.0]).1, [65408.0, 0.0, 256.0]);
        assert_eq!(through("rgb9e5ufloat", [1.9999, 0.0, 0.0]).1, [2.0, 0.0, 0.0]);
    }

    #[test]
    fn each_tier_allows_what_webgpu_lists() {
        let count =
            |purpose, support| Format::all().filter(|format| format.support(purpose) == support).count();
        assert_eq!(count(Purpose::StorageWrite, Support::Always), 16);
        assert_eq!(count(Purpose::StorageWrite, Support::With(Feature::Tier1)), 23);
        assert_eq!(count(Purpose::StorageReadWrite, Support::Always), 3);
        assert_eq!(count(Purpose::StorageReadWrite, Support::With(Feature::Tier2)), 15);
    }
}
