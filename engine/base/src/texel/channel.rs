//! One channel of a texel, between its stored bits and those of a shader's scalar.

use crate::layout::Scalar;

/// Where [`Channel::SharedExponent`] keeps it, and what it is when a mantissa counts in ones.
const SHARED_EXPONENT_SHIFT: u32 = 27;
const SHARED_EXPONENT_BIAS: i32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Unorm,
    /// `Unorm`, with the colours on the sRGB curve.
    Srgb,
    Snorm,
    Uint,
    Sint,
    Float,
    /// An `f16` without its sign and the end of its mantissa.
    Ufloat,
    /// A mantissa of nine bits. The word's top five are the exponent of all three.
    SharedExponent,
}

/// One stored channel of a texel.
#[derive(Clone, Copy)]
pub struct Field {
    /// Its place in the shader's `vec4`.
    pub component: usize,
    pub channel: Channel,
    /// The index of the word that it lies in, and its lowest bit there.
    pub word: usize,
    pub shift: u32,
    pub width: u32,
}

impl Field {
    /// Its greatest unsigned value, which is also its mask.
    fn most(self) -> u32 {
        u32::MAX >> (32 - self.width)
    }

    /// From the word that it lies in to the bits of the shader's scalar.
    pub fn decode(self, word: u32) -> u32 {
        let most = self.most();
        let raw = (word >> self.shift) & most;
        let unused_bits = 32 - self.width;
        let signed = ((raw << unused_bits) as i32) >> unused_bits;
        let from_half = |bits: u32| (Scalar::F16.number(bits.into()) as f32).to_bits();
        match self.channel {
            Channel::Unorm => (raw as f32 / most as f32).to_bits(),
            Channel::Srgb => srgb_to_linear(raw as f32 / most as f32).to_bits(),
            Channel::Snorm => (signed as f32 / (most / 2) as f32).max(-1.0).to_bits(),
            Channel::Sint => signed as u32,
            Channel::Float if self.width == 16 => from_half(raw),
            Channel::Ufloat => from_half(raw << (15 - self.width)),
            Channel::SharedExponent => {
                let exponent = (word >> SHARED_EXPONENT_SHIFT) as i32 - SHARED_EXPONENT_BIAS;
                libm::ldexpf(raw as f32, exponent).to_bits()
            }
            Channel::Uint | Channel::Float => raw,
        }
    }

    /// The word that it lies in, with its share of a shader's `vec4` stored.
    pub fn encode(self, word: u32, texel: [u32; 4]) -> u32 {
        let bits = texel[self.component];
        let float = f32::from_bits(bits);
        let most = self.most();
        let most_signed = (most / 2) as i32;
        let raw = match self.channel {
            Channel::Unorm => (float.clamp(0.0, 1.0) * most as f32).round_ties_even() as u32,
            Channel::Srgb => (linear_to_srgb(float.clamp(0.0, 1.0)) * most as f32).round_ties_even() as u32,
            Channel::Snorm => (float.clamp(-1.0, 1.0) * most_signed as f32).round_ties_even() as i32 as u32,
            Channel::Uint => bits.min(most),
            Channel::Sint => (bits as i32).clamp(-most_signed - 1, most_signed) as u32,
            Channel::Float if self.width == 16 => Scalar::F16.bits(float.into()) as u32,
            Channel::Float => bits,
            Channel::Ufloat => unsigned_float(float, self.width - 5),
            // No channel can be stored without the others.
            Channel::SharedExponent => return with_shared_exponent(texel),
        };
        word & !(most << self.shift) | (raw & most) << self.shift
    }
}

/// Of the highest bit of a finite number above zero.
fn exponent_of(value: f32) -> i32 {
    libm::frexpf(value).1 - 1
}

/// The nearest one with five bits of exponent. A finite number stays finite.
fn unsigned_float(value: f32, mantissa_bits: u32) -> u32 {
    const LEAST_EXPONENT: i32 = -14;
    let infinity = 31 << mantissa_bits;
    match value {
        f32::INFINITY => infinity,
        ..=0.0 => 0,
        _ if value.is_nan() => infinity | 1,
        _ => {
            let exponent = exponent_of(value).max(LEAST_EXPONENT);
            // Its leading one, which a subnormal lacks, is added to the exponent's field.
            let mantissa = libm::ldexpf(value, mantissa_bits as i32 - exponent).round_ties_even() as u32;
            ((((exponent - LEAST_EXPONENT) as u32) << mantissa_bits) + mantissa).min(infinity - 1)
        }
    }
}

fn with_shared_exponent([red, green, blue, _]: [u32; 4]) -> u32 {
    const GREATEST: f32 = 65408.0;
    let in_range = |value: f32| if value > 0.0 { value.min(GREATEST) } else { 0.0 };
    let color = [red, green, blue].map(f32::from_bits).map(in_range);
    let mantissa = |value: f32, exponent: i32| libm::ldexpf(value, -exponent).round() as u32;

    let brightest = color.into_iter().fold(f32::MIN_POSITIVE, f32::max);
    let mut exponent = (exponent_of(brightest) - 8).max(-SHARED_EXPONENT_BIAS);
    if mantissa(brightest, exponent) == 1 << 9 {
        exponent += 1;
    }
    let [red, green, blue] = color.map(|value| mantissa(value, exponent));
    red | green << 9 | blue << 18 | ((exponent + SHARED_EXPONENT_BIAS) as u32) << SHARED_EXPONENT_SHIFT
}

fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.0031308 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}
