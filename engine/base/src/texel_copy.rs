//! Copies of a box of texels: between textures, between a texture and a buffer, and from the CPU.

use std::rc::Rc;

use crate::memory::BufferId;
use crate::source::Span;
use crate::texture::TextureInfo;

/// At least one of its sides is a texture. Two textures have texels of one size.
#[derive(Clone, Debug, PartialEq)]
pub struct TexelCopy {
    pub from: TexelSource,
    pub to: Texels,
    /// Width, height, and depth or layers.
    pub size: [u32; 3],
    /// Where the user asked for it. Without one it is Warpscope's own, and is not announced.
    pub cause: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TexelSource {
    /// An upload, with no padding between rows.
    Bytes(Rc<[u8]>),
    Place(Texels),
}

/// Where a box of texels starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Texels {
    Texture {
        buffer: BufferId,
        level: u32,
        origin: [u32; 3],
    },
    /// In a plain buffer, from a byte offset.
    Rows {
        buffer: BufferId,
        offset: u32,
        bytes_per_row: u32,
        rows_per_image: u32,
    },
}

/// Where the rows of a box lie among the bytes of a buffer or a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowLayout {
    pub first_byte: u64,
    pub bytes_per_row: u64,
    pub rows_per_image: u64,
}

impl TexelCopy {
    /// `None` for an upload.
    pub fn source(&self) -> Option<Texels> {
        match self.from {
            TexelSource::Bytes(_) => None,
            TexelSource::Place(place) => Some(place),
        }
    }

    pub fn texel_count(&self) -> u64 {
        self.size.iter().fold(1, |count: u64, &side| count.saturating_mul(side.into()))
    }
}

impl Texels {
    pub fn buffer(self) -> BufferId {
        match self {
            Self::Texture { buffer, .. } | Self::Rows { buffer, .. } => buffer,
        }
    }

    /// `texture` is what its buffer holds. `None` unless a texture's side lies within a texture, or the other in none.
    pub fn layout(self, texture: Option<&TextureInfo>, size: [u32; 3]) -> Option<RowLayout> {
        match (self, texture) {
            (Self::Texture { level, origin, .. }, Some(info)) => {
                if !info.holds_box(level, origin, size) {
                    return None;
                }
                let [width, height, _] = info.level_size(level).map(u64::from);
                let [x, y, z] = origin.map(u64::from);
                let texel = u64::from(info.format.bytes());
                Some(RowLayout {
                    first_byte: info.level_offset(level) + ((z * height + y) * width + x) * texel,
                    bytes_per_row: width * texel,
                    rows_per_image: height,
                })
            }
            (Self::Rows { offset, bytes_per_row, rows_per_image, .. }, None) => Some(RowLayout {
                first_byte: offset.into(),
                bytes_per_row: bytes_per_row.into(),
                rows_per_image: rows_per_image.into(),
            }),
            _ => None,
        }
    }
}

impl RowLayout {
    /// With no padding.
    pub fn packed([width, height, _]: [u32; 3], texel_bytes: u32) -> Self {
        let bytes_per_row = u64::from(width) * u64::from(texel_bytes);
        Self { first_byte: 0, bytes_per_row, rows_per_image: height.into() }
    }

    /// The first byte of each row of a box, image by image.
    pub fn row_starts(self, [_, height, depth]: [u32; 3]) -> impl Iterator<Item = u64> {
        (0..depth).flat_map(move |image| (0..height).map(move |row| self.row_start(image, row)))
    }

    /// The byte after a box's last.
    pub fn end(self, [width, height, depth]: [u32; 3], texel_bytes: u32) -> u64 {
        if [width, height, depth].contains(&0) {
            return self.first_byte;
        }
        self.row_start(depth - 1, height - 1).saturating_add(u64::from(width) * u64::from(texel_bytes))
    }

    fn row_start(self, image: u32, row: u32) -> u64 {
        let rows_before = u64::from(image) * self.rows_per_image + u64::from(row);
        self.first_byte.saturating_add(rows_before.saturating_mul(self.bytes_per_row))
    }
}
