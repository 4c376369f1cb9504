//! Textures and samplers.
//!
//! A texture is a buffer of texels in its format's own bytes: mip level by level, then layer or slice, row
//! and column, with no padding but what starts each level on a word.

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use crate::texel::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    #[serde(rename = "1d")]
    D1,
    #[serde(rename = "2d")]
    D2,
    #[serde(rename = "2d-array")]
    D2Array,
    #[serde(rename = "cube")]
    Cube,
    #[serde(rename = "cube-array")]
    CubeArray,
    #[serde(rename = "3d")]
    D3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextureInfo {
    pub dimension: Dimension,
    pub format: Format,
    /// Width, height, and depth or layers (six for each cube).
    pub size: [u32; 3],
    pub levels: u32,
}

impl TextureInfo {
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        let shrink = |size: u32| size.checked_shr(level).unwrap_or(0).max(1);
        let [width, height, depth] = self.size;
        [shrink(width), shrink(height), if self.dimension == Dimension::D3 { shrink(depth) } else { depth }]
    }

    /// The byte at which a level starts.
    pub fn level_offset(&self, level: u32) -> u64 {
        let texel = u64::from(self.format.bytes());
        let bytes = |level| self.level_size(level).iter().fold(texel, |bytes, &side| bytes * u64::from(side));
        (0..level).map(|level| bytes(level).next_multiple_of(4)).sum()
    }

    pub fn bytes(&self) -> u64 {
        self.level_offset(self.levels)
    }

    /// The byte at which a texel starts, or `None` outside the texture.
    pub fn texel_offset(&self, level: u32, [x, y, z]: [u32; 3]) -> Option<u32> {
        let [width, height, depth] = self.level_size(level);
        let is_inside = level < self.levels && x < width && y < height && z < depth;
        if !is_inside {
            return None;
        }
        let index = (z * height + y) * width + x;
        Some(self.level_offset(level) as u32 + index * self.format.bytes())
    }

    /// Whether a box of texels lies within a level.
    pub fn holds_box(&self, level: u32, origin: [u32; 3], size: [u32; 3]) -> bool {
        let sides = self.level_size(level);
        let fits = |axis: usize| u64::from(origin[axis]) + u64::from(size[axis]) <= sides[axis].into();
        level < self.levels && (0..3).all(fits)
    }

    /// The level and coordinates of the texel that holds a byte.
    pub fn texel_at(&self, offset: u32) -> (u32, [u32; 3]) {
        let level = (0..self.levels).rfind(|&level| self.level_offset(level) <= offset.into()).unwrap_or(0);
        let index = (offset - self.level_offset(level) as u32) / self.format.bytes();
        let [width, height, _] = self.level_size(level);
        (level, [index % width, index / width % height, index / width / height])
    }

    /// In bytes, mip level after mip level.
    pub fn texel_offsets(self) -> impl Iterator<Item = u32> {
        (0..self.levels).flat_map(move |level| {
            let start = self.level_offset(level) as u32;
            (0..self.level_size(level).iter().product())
                .map(move |index: u32| start + index * self.format.bytes())
        })
    }
}

/// What a shader sees of a texture. Its dimension is that of the variable that it is bound to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextureView {
    /// The first mip level. A storage texture sees that one alone.
    pub level: u32,
    /// `None` for all the rest, as with `layers`.
    pub levels: Option<u32>,
    pub layer: u32,
    pub layers: Option<u32>,
    /// `None` for the texture's own. Another is its [`Format::srgb_twin`].
    pub format: Option<Format>,
}

impl TextureView {
    /// The texture's mip levels that it sees.
    pub fn level_range(&self, texture: &TextureInfo) -> Range<u32> {
        let end = self.levels.map_or(texture.levels, |count| self.level.saturating_add(count));
        self.level..end.min(texture.levels)
    }

    /// The texture's layers that it sees with a dimension. A volume is one layer.
    pub fn layer_range(&self, texture: &TextureInfo, dimension: Dimension) -> Range<u32> {
        let all = if texture.dimension == Dimension::D3 { 1 } else { texture.size[2] };
        let count = match dimension {
            Dimension::D1 | Dimension::D2 | Dimension::D3 => 1,
            Dimension::Cube => 6,
            Dimension::D2Array | Dimension::CubeArray => self.layers.unwrap_or(all),
        };
        self.layer..self.layer.saturating_add(count).min(all)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Address {
    #[default]
    ClampToEdge,
    Repeat,
    MirrorRepeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// A level of detail. It is kept as its bits, so that a sampler can be a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lod(u32);

impl Lod {
    pub fn new(level: f32) -> Self {
        Self(level.to_bits())
    }

    pub fn get(self) -> f32 {
        f32::from_bits(self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mipmap_filter: Filter,
    pub address: [Address; 3],
    pub compare: Option<Compare>,
    /// The least and the most.
    pub lod: [Lod; 2],
    /// Only a GPU heeds it.
    pub max_anisotropy: u16,
}

/// WebGPU's.
impl Default for Sampler {
    fn default() -> Self {
        Self {
            mag_filter: Filter::Nearest,
            min_filter: Filter::Nearest,
            mipmap_filter: Filter::Nearest,
            address: [Address::ClampToEdge; 3],
            compare: None,
            lod: [0.0, 32.0].map(Lod::new),
            max_anisotropy: 1,
        }
    }
}

impl Sampler {
    /// As WebGPU's descriptor, which a launch takes too.
    pub fn to_json(&self) -> serde_json::Value {
        let [u, v, w] = self.address;
        let mut json = serde_json::json!({
            "magFilter": self.mag_filter, "minFilter": self.min_filter, "mipmapFilter": self.mipmap_filter,
            "addressModeU": u, "addressModeV": v, "addressModeW": w,
        });
        if let Some(compare) = self.compare {
            json["compare"] = serde_json::json!(compare);
        }
        if self.lod != Self::default().lod {
            json["lodMinClamp"] = self.lod[0].get().into();
            json["lodMaxClamp"] = self.lod[1].get().into();
        }
        if self.max_anisotropy > 1 {
            json["maxAnisotropy"] = self.max_anisotropy.into();
        }
        json
    }
}
