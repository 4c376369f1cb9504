//! The table of formats: how each is stored, and what a device needs to use it.

use self::Feature::{Bgra8Storage, Float32Filterable, Int64Atomics, TextureAtomics, Tier1, Tier2};
use self::Support::{Always, Never, With};
use super::channel::Channel::{self, Float, SharedExponent, Sint, Snorm, Srgb, Ufloat, Uint, Unorm};

/// A way to use a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To make one at all, and bind it as a `texture_2d` or the like.
    Sampled,
    /// With a linear sampler that does not compare.
    Filtered,
    /// To copy data into it.
    Upload,
    StorageWrite,
    StorageRead,
    StorageReadWrite,
    Atomics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// On a device with WebGPU's default features.
    Always,
    With(Feature),
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Tier1,
    /// It brings `Tier1` with it.
    Tier2,
    Bgra8Storage,
    Float32Filterable,
    TextureAtomics,
    Int64Atomics,
}

impl Feature {
    /// WebGPU's name or, for a native one, wgpu's.
    pub fn name(self) -> &'static str {
        match self {
            Tier1 => "texture-formats-tier1",
            Tier2 => "texture-formats-tier2",
            Bgra8Storage => "bgra8unorm-storage",
            Float32Filterable => "float32-filterable",
            TextureAtomics => "TEXTURE_ATOMIC",
            Int64Atomics => "TEXTURE_INT64_ATOMIC",
        }
    }

    /// No browser has it.
    pub fn is_native(self) -> bool {
        matches!(self, TextureAtomics | Int64Atomics)
    }
}

pub struct Encoding {
    pub name: &'static str,
    pub channel: Channel,
    /// The bits of each channel, from the lowest up.
    pub widths: &'static [u32],
    /// As a storage texture that is only written.
    write: Support,
    read_write: Support,
}

impl Encoding {
    pub fn support(&self, purpose: Purpose) -> Support {
        let is_depth = self.name.starts_with("depth");
        let is_integer = matches!(self.channel, Uint | Sint);
        let is_norm16 = matches!(self.channel, Unorm | Snorm) && self.widths[0] == 16 && !is_depth;
        match purpose {
            Purpose::Sampled | Purpose::Upload | Purpose::Atomics if self.widths == [64] => {
                With(Int64Atomics)
            }
            Purpose::Sampled | Purpose::Upload if is_norm16 => With(Tier1),
            Purpose::Upload if is_depth && self.channel == Float => Never,
            Purpose::Filtered if is_integer || is_depth || is_norm16 => Never,
            Purpose::Filtered if self.widths[0] == 32 => With(Float32Filterable),
            Purpose::Sampled | Purpose::Upload | Purpose::Filtered => Always,
            Purpose::StorageRead if self.write == With(Bgra8Storage) => Never,
            Purpose::StorageWrite | Purpose::StorageRead => self.write,
            Purpose::StorageReadWrite => self.read_write,
            Purpose::Atomics if is_integer && self.widths == [32] => With(TextureAtomics),
            Purpose::Atomics => Never,
        }
    }
}

const fn encoding(
    name: &'static str,
    channel: Channel,
    widths: &'static [u32],
    write: Support,
    read_write: Support,
) -> Encoding {
    Encoding { name, channel, widths, write, read_write }
}

/// Stored data holds a format by its position, so new ones go last.
pub const FORMATS: &[Encoding] = &[
    encoding("rgba8unorm", Unorm, &[8; 4], Always, With(Tier2)),
    encoding("rgba8unorm-srgb", Srgb, &[8; 4], Never, Never),
    encoding("rgba8snorm", Snorm, &[8; 4], Always, Never),
    encoding("rgba8uint", Uint, &[8; 4], Always, With(Tier2)),
    encoding("rgba8sint", Sint, &[8; 4], Always, With(Tier2)),
    encoding("bgra8unorm", Unorm, &[8; 4], With(Bgra8Storage), Never),
    encoding("bgra8unorm-srgb", Srgb, &[8; 4], Never, Never),
    encoding("r8unorm", Unorm, &[8], With(Tier1), With(Tier2)),
    encoding("r8snorm", Snorm, &[8], With(Tier1), Never),
    encoding("r8uint", Uint, &[8], With(Tier1), With(Tier2)),
    encoding("r8sint", Sint, &[8], With(Tier1), With(Tier2)),
    encoding("rg8unorm", Unorm, &[8; 2], With(Tier1), Never),
    encoding("rg8snorm", Snorm, &[8; 2], With(Tier1), Never),
    encoding("rg8uint", Uint, &[8; 2], With(Tier1), Never),
    encoding("rg8sint", Sint, &[8; 2], With(Tier1), Never),
    encoding("r16uint", Uint, &[16], With(Tier1), With(Tier2)),
    encoding("r16sint", Sint, &[16], With(Tier1), With(Tier2)),
    encoding("r16float", Float, &[16], With(Tier1), With(Tier2)),
    encoding("rg16uint", Uint, &[16; 2], With(Tier1), Never),
    encoding("rg16sint", Sint, &[16; 2], With(Tier1), Never),
    encoding("rg16float", Float, &[16; 2], With(Tier1), Never),
    encoding("rgba16uint", Uint, &[16; 4], Always, With(Tier2)),
    encoding("rgba16sint", Sint, &[16; 4], Always, With(Tier2)),
    encoding("rgba16float", Float, &[16; 4], Always, With(Tier2)),
    encoding("r32uint", Uint, &[32], Always, Always),
    encoding("r32sint", Sint, &[32], Always, Always),
    encoding("r32float", Float, &[32], Always, Always),
    encoding("rg32uint", Uint, &[32; 2], Always, Never),
    encoding("rg32sint", Sint, &[32; 2], Always, Never),
    encoding("rg32float", Float, &[32; 2], Always, Never),
    encoding("rgba32uint", Uint, &[32; 4], Always, With(Tier2)),
    encoding("rgba32sint", Sint, &[32; 4], Always, With(Tier2)),
    encoding("rgba32float", Float, &[32; 4], Always, With(Tier2)),
    encoding("rgb10a2unorm", Unorm, &[10, 10, 10, 2], With(Tier1), Never),
    encoding("rgb10a2uint", Uint, &[10, 10, 10, 2], With(Tier1), Never),
    encoding("depth16unorm", Unorm, &[16], Never, Never),
    encoding("r16unorm", Unorm, &[16], With(Tier1), Never),
    encoding("r16snorm", Snorm, &[16], With(Tier1), Never),
    encoding("rg16unorm", Unorm, &[16; 2], With(Tier1), Never),
    encoding("rg16snorm", Snorm, &[16; 2], With(Tier1), Never),
    encoding("rgba16unorm", Unorm, &[16; 4], With(Tier1), Never),
    encoding("rgba16snorm", Snorm, &[16; 4], With(Tier1), Never),
    encoding("rg11b10ufloat", Ufloat, &[11, 11, 10], With(Tier1), Never),
    encoding("rgb9e5ufloat", SharedExponent, &[9; 3], Never, Never),
    encoding("depth32float", Float, &[32], Never, Never),
    encoding("r64uint", Uint, &[64], With(Int64Atomics), With(Int64Atomics)),
];
