//! Texture formats, and a texel's way between its bytes and a shader's `vec4`.

use serde::{Deserialize, Serialize};

use crate::layout::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Channel {
    Unorm,
    /// `Unorm`, with the colours on the sRGB curve.
    Srgb,
    Snorm,
    Uint,
    Sint,
    Float,
}

/// One of WebGPU's uncompressed formats, by its place in [`FORMATS`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Format(u8);

/// Name, kind of channel, and the bits of each channel from the lowest up.
const FORMATS: &[(&str, Channel, &[u32])] = &[
    ("rgba8unorm", Channel::Unorm, &[8; 4]),
    ("rgba8unorm-srgb", Channel::Srgb, &[8; 4]),
    ("rgba8snorm", Channel::Snorm, &[8; 4]),
    ("rgba8uint", Channel::Uint, &[8; 4]),
    ("rgba8sint", Channel::Sint, &[8; 4]),
    ("bgra8unorm", Channel::Unorm, &[8; 4]),
    ("bgra8unorm-srgb", Channel::Srgb, &[8; 4]),
    ("r8unorm", Channel::Unorm, &[8]),
    ("r8snorm", Channel::Snorm, &[8]),
    ("r8uint", Channel::Uint, &[8]),
    ("r8sint", Channel::Sint, &[8]),
    ("rg8unorm", Channel::Unorm, &[8; 2]),
    ("rg8snorm", Channel::Snorm, &[8; 2]),
    ("rg8uint", Channel::Uint, &[8; 2]),
    ("rg8sint", Channel::Sint, &[8; 2]),
    ("r16uint", Channel::Uint, &[16]),
    ("r16sint", Channel::Sint, &[16]),
    ("r16float", Channel::Float, &[16]),
    ("rg16uint", Channel::Uint, &[16; 2]),
    ("rg16sint", Channel::Sint, &[16; 2]),
    ("rg16float", Channel::Float, &[16; 2]),
    ("rgba16uint", Channel::Uint, &[16; 4]),
    ("rgba16sint", Channel::Sint, &[16; 4]),
    ("rgba16float", Channel::Float, &[16; 4]),
    ("r32uint", Channel::Uint, &[32]),
    ("r32sint", Channel::Sint, &[32]),
    ("r32float", Channel::Float, &[32]),
    ("rg32uint", Channel::Uint, &[32; 2]),
    ("rg32sint", Channel::Sint, &[32; 2]),
    ("rg32float", Channel::Float, &[32; 2]),
    ("rgba32uint", Channel::Uint, &[32; 4]),
    ("rgba32sint", Channel::Sint, &[32; 4]),
    ("rgba32float", Channel::Float, &[32; 4]),
    ("rgb10a2unorm", Channel::Unorm, &[10, 10, 10, 2]),
    ("rgb10a2uint", Channel::Uint, &[10, 10, 10, 2]),
    ("depth16unorm", Channel::Unorm, &[16]),
];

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

    fn entry(self) -> &'static (&'static str, Channel, &'static [u32]) {
        &FORMATS[self.0 as usize % FORMATS.len()]
    }

    pub fn name(self) -> &'static str {
        self.entry().0
    }

    pub fn channels(self) -> u32 {
        self.entry().2.len() as u32
    }

    /// Of one texel.
    pub fn bytes(self) -> u32 {
        self.entry().2.iter().sum::<u32>() / 8
    }

    /// What a shader sees in each channel.
    pub fn scalar(self) -> Scalar {
        match self.entry().1 {
            Channel::Uint => Scalar::U32,
            Channel::Sint => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// For each stored channel: its place in the `vec4`, its first bit in the texel, its width and its kind.
    fn fields(self) -> impl Iterator<Item = (usize, u32, u32, Channel)> {
        let &(name, channel, widths) = self.entry();
        let order = if name.starts_with('b') { [2, 1, 0, 3] } else { [0, 1, 2, 3] };
        order.into_iter().zip(widths).scan(0, move |bit, (index, &width)| {
            *bit += width;
            let channel = if (channel, index) == (Channel::Srgb, 3) { Channel::Unorm } else { channel };
            Some((index, *bit - width, width, channel))
        })
    }

    /// The bits of the `vec4` that a shader reads at a byte offset. Missing channels are (0, 0, 0, 1).
    pub fn load(self, words: &[u32], offset: u32) -> [u32; 4] {
        let mut texel = [0, 0, 0, self.scalar().bits(1.0)];
        for (index, bit, width, channel) in self.fields() {
            let (bit, most) = (offset % 4 * 8 + bit, u32::MAX >> (32 - width));
            let raw = (words.get((offset / 4 + bit / 32) as usize).unwrap_or(&0) >> (bit % 32)) & most;
            let signed = ((raw << (32 - width)) as i32) >> (32 - width);
            texel[index] = match channel {
                Channel::Unorm => (raw as f32 / most as f32).to_bits(),
                Channel::Srgb => srgb_to_linear(raw as f32 / most as f32).to_bits(),
                Channel::Snorm => (signed as f32 / (most / 2) as f32).max(-1.0).to_bits(),
                Channel::Sint => signed as u32,
                Channel::Float if width == 16 => Scalar::F32.bits(Scalar::F16.number(raw)),
                Channel::Uint | Channel::Float => raw,
            };
        }
        texel
    }

    /// Writes the bits of a shader's `vec4` at a byte offset. Values out of range are clamped.
    pub fn store(self, words: &mut [u32], offset: u32, texel: [u32; 4]) {
        for (index, bit, width, channel) in self.fields() {
            let (bit, most) = (offset % 4 * 8 + bit, u32::MAX >> (32 - width));
            let (bits, float, half) = (texel[index], f32::from_bits(texel[index]), (most / 2) as i32);
            let raw = match channel {
                Channel::Unorm => (float.clamp(0.0, 1.0) * most as f32).round_ties_even() as u32,
                Channel::Srgb => {
                    (linear_to_srgb(float.clamp(0.0, 1.0)) * most as f32).round_ties_even() as u32
                }
                Channel::Snorm => (float.clamp(-1.0, 1.0) * half as f32).round_ties_even() as i32 as u32,
                Channel::Uint => bits.min(most),
                Channel::Sint => (bits as i32).clamp(-half - 1, half) as u32,
                Channel::Float if width == 16 => Scalar::F16.bits(float.into()),
                Channel::Float => bits,
            };
            if let Some(word) = words.get_mut((offset / 4 + bit / 32) as usize) {
                *word = *word & !(most << (bit % 32)) | (raw & most) << (bit % 32);
            }
        }
    }
}

fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.0031308 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn storing_what_was_loaded_changes_nothing() {
        let words = [0x3c01_4122, 0x3344_3566, 0x1234_5678, 0x4000_0001].repeat(2);
        for format in Format::all() {
            let (mut copy, size) = (vec![0; 8], format.bytes());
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
        assert_eq!(texel.map(f32::from_bits), [0.0, 0.0, 1.0, 0.2]);
    }
}
