//! Textures and samplers.
//!
//! A texture is a buffer of texels in its format's own bytes: mip level by level, then layer or slice, row
//! and column, with no padding but what starts each level on a word.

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

    /// The level and coordinates of the texel that holds a byte.
    pub fn texel_at(&self, offset: u32) -> (u32, [u32; 3]) {
        let level = (0..self.levels).rfind(|&level| self.level_offset(level) <= offset.into()).unwrap_or(0);
        let index = (offset - self.level_offset(level) as u32) / self.format.bytes();
        let [width, height, _] = self.level_size(level);
        (level, [index % width, index / width % height, index / width / height])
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mipmap_filter: Filter,
    pub address: [Address; 3],
    pub compare: Option<Compare>,
}
