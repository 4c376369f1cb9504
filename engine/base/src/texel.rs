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

struct Encoding {
    name: &'static str,
    channel: Channel,
    /// The bits of each channel, from the lowest up.
    widths: &'static [u32],
}

const fn encoding(name: &'static str, channel: Channel, widths: &'static [u32]) -> Encoding {
    Encoding { name, channel, widths }
}

/// One stored channel of a texel.
#[derive(Clone, Copy)]
struct Field {
    /// Its place in the shader's `vec4`.
    component: usize,
    channel: Channel,
    /// The index of the word that it lies in, and its lowest bit there.
    word: usize,
    shift: u32,
    width: u32,
}

impl Field {
    /// Its greatest unsigned value, which is also its mask.
    fn most(self) -> u32 {
        u32::MAX >> (32 - self.width)
    }

    /// From its stored bits to those of the shader's scalar.
    fn decode(self, raw: u32) -> u32 {
        let most = self.most();
        let unused_bits = 32 - self.width;
        let signed = ((raw << unused_bits) as i32) >> unused_bits;
        match self.channel {
            Channel::Unorm => (raw as f32 / most as f32).to_bits(),
            Channel::Srgb => srgb_to_linear(raw as f32 / most as f32).to_bits(),
            Channel::Snorm => (signed as f32 / (most / 2) as f32).max(-1.0).to_bits(),
            Channel::Sint => signed as u32,
            Channel::Float if self.width == 16 => Scalar::F32.bits(Scalar::F16.number(raw)),
            Channel::Uint | Channel::Float => raw,
        }
    }

    /// From the bits of the shader's scalar to those that are stored.
    fn encode(self, bits: u32) -> u32 {
        let float = f32::from_bits(bits);
        let most = self.most();
        let most_signed = (most / 2) as i32;
        let raw = match self.channel {
            Channel::Unorm => (float.clamp(0.0, 1.0) * most as f32).round_ties_even() as u32,
            Channel::Srgb => (linear_to_srgb(float.clamp(0.0, 1.0)) * most as f32).round_ties_even() as u32,
            Channel::Snorm => (float.clamp(-1.0, 1.0) * most_signed as f32).round_ties_even() as i32 as u32,
            Channel::Uint => bits.min(most),
            Channel::Sint => (bits as i32).clamp(-most_signed - 1, most_signed) as u32,
            Channel::Float if self.width == 16 => Scalar::F16.bits(float.into()),
            Channel::Float => bits,
        };
        raw & most
    }
}

const FORMATS: &[Encoding] = &[
    encoding("rgba8unorm", Channel::Unorm, &[8; 4]),
    encoding("rgba8unorm-srgb", Channel::Srgb, &[8; 4]),
    encoding("rgba8snorm", Channel::Snorm, &[8; 4]),
    encoding("rgba8uint", Channel::Uint, &[8; 4]),
    encoding("rgba8sint", Channel::Sint, &[8; 4]),
    encoding("bgra8unorm", Channel::Unorm, &[8; 4]),
    encoding("bgra8unorm-srgb", Channel::Srgb, &[8; 4]),
    encoding("r8unorm", Channel::Unorm, &[8]),
    encoding("r8snorm", Channel::Snorm, &[8]),
    encoding("r8uint", Channel::Uint, &[8]),
    encoding("r8sint", Channel::Sint, &[8]),
    encoding("rg8unorm", Channel::Unorm, &[8; 2]),
    encoding("rg8snorm", Channel::Snorm, &[8; 2]),
    encoding("rg8uint", Channel::Uint, &[8; 2]),
    encoding("rg8sint", Channel::Sint, &[8; 2]),
    encoding("r16uint", Channel::Uint, &[16]),
    encoding("r16sint", Channel::Sint, &[16]),
    encoding("r16float", Channel::Float, &[16]),
    encoding("rg16uint", Channel::Uint, &[16; 2]),
    encoding("rg16sint", Channel::Sint, &[16; 2]),
    encoding("rg16float", Channel::Float, &[16; 2]),
    encoding("rgba16uint", Channel::Uint, &[16; 4]),
    encoding("rgba16sint", Channel::Sint, &[16; 4]),
    encoding("rgba16float", Channel::Float, &[16; 4]),
    encoding("r32uint", Channel::Uint, &[32]),
    encoding("r32sint", Channel::Sint, &[32]),
    encoding("r32float", Channel::Float, &[32]),
    encoding("rg32uint", Channel::Uint, &[32; 2]),
    encoding("rg32sint", Channel::Sint, &[32; 2]),
    encoding("rg32float", Channel::Float, &[32; 2]),
    encoding("rgba32uint", Channel::Uint, &[32; 4]),
    encoding("rgba32sint", Channel::Sint, &[32; 4]),
    encoding("rgba32float", Channel::Float, &[32; 4]),
    encoding("rgb10a2unorm", Channel::Unorm, &[10, 10, 10, 2]),
    encoding("rgb10a2uint", Channel::Uint, &[10, 10, 10, 2]),
    encoding("depth16unorm", Channel::Unorm, &[16]),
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

    /// The number may come from a damaged message, so it wraps.
    fn encoding(self) -> &'static Encoding {
        &FORMATS[self.0 as usize % FORMATS.len()]
    }

    pub fn name(self) -> &'static str {
        self.encoding().name
    }

    pub fn channels(self) -> u32 {
        self.encoding().widths.len() as u32
    }

    /// Of one texel.
    pub fn bytes(self) -> u32 {
        self.encoding().widths.iter().sum::<u32>() / 8
    }

    /// What a shader sees in each channel.
    pub fn scalar(self) -> Scalar {
        match self.encoding().channel {
            Channel::Uint => Scalar::U32,
            Channel::Sint => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// The stored channels of the texel at a byte offset.
    fn fields(self, offset: u32) -> impl Iterator<Item = Field> {
        const ALPHA: usize = 3;
        let &Encoding { name, channel, widths } = self.encoding();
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
    pub fn load(self, words: &[u32], offset: u32) -> [u32; 4] {
        let mut texel = [0, 0, 0, self.scalar().bits(1.0)];
        for field in self.fields(offset) {
            let word = words.get(field.word).copied().unwrap_or(0);
            texel[field.component] = field.decode((word >> field.shift) & field.most());
        }
        texel
    }

    /// Writes the bits of a shader's `vec4` at a byte offset. Values out of range are clamped.
    pub fn store(self, words: &mut [u32], offset: u32, texel: [u32; 4]) {
        for field in self.fields(offset) {
            if let Some(word) = words.get_mut(field.word) {
                let others = *word & !(field.most() << field.shift);
                *word = others | field.encode(texel[field.component]) << field.shift;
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
        assert_eq!(texel.map(f32::from_bits), [0.0, 0.0, 1.0, 0.2]);
    }
}
