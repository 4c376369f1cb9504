//! Textures and views. Each aspect is a texture of the simulator's, and a compressed one is kept as its blocks.

use std::borrow::Borrow;
use std::sync::Arc;

use warpscope_base::texture::{Dimension, Format, TextureInfo, TextureView};
use wgpu_hal as hal;
use wgpu_types::{self as wgt, TextureFormat};

use crate::work::{Action, Bound, Place, Rows, Storage};

#[derive(Clone, Debug)]
pub struct Texture {
    format: TextureFormat,
    is_multisampled: bool,
    /// The colour, the depth, or a stencil that is alone.
    main: Aspect,
    /// Beside a depth.
    stencil: Option<Aspect>,
}

#[derive(Clone, Debug)]
struct Aspect {
    storage: Arc<Storage>,
    info: TextureInfo,
}

/// A texture's aspects, before they have memory.
pub struct Shape {
    main: TextureInfo,
    stencil: Option<TextureInfo>,
}

impl Shape {
    pub fn bytes(&self) -> u64 {
        self.main.bytes() + self.stencil.map_or(0, |stencil| stencil.bytes())
    }
}

#[derive(Debug)]
pub struct View {
    texture: Texture,
    format: TextureFormat,
    range: wgt::ImageSubresourceRange,
}

/// `None` for one that the simulator cannot read as it is.
pub fn simulated_format(format: TextureFormat) -> Option<Format> {
    Format::all().find(|ours| warpscope_gpu::wgpu_format(*ours) == format)
}

/// Of a texture's main aspect.
fn stored_format(format: TextureFormat) -> Option<Format> {
    use TextureFormat::*;
    simulated_format(match format {
        Stencil8 => R8Uint,
        Depth24Plus | Depth24PlusStencil8 | Depth32FloatStencil8 => Depth32Float,
        _ if format.is_compressed() && format.block_copy_size(None) == Some(8) => Rg32Uint,
        _ if format.is_compressed() => Rgba32Uint,
        _ => format,
    })
}

fn info(descriptor: &hal::TextureDescriptor, format: TextureFormat) -> Option<TextureInfo> {
    let wgt::Extent3d { width, height, depth_or_array_layers } = descriptor.size;
    // The simulator takes a multisampled texture as an array of its samples.
    let depth = depth_or_array_layers * descriptor.sample_count;
    let dimension = match descriptor.dimension {
        wgt::TextureDimension::D1 => Dimension::D1,
        wgt::TextureDimension::D2 if depth == 1 => Dimension::D2,
        wgt::TextureDimension::D2 => Dimension::D2Array,
        wgt::TextureDimension::D3 => Dimension::D3,
    };
    let levels = descriptor.mip_level_count;
    let (block_width, block_height) = format.block_dimensions();
    let size = [in_blocks(width, block_width, levels), in_blocks(height, block_height, levels), depth];
    Some(TextureInfo { dimension, format: stored_format(format)?, size, levels })
}

/// A side that still holds each level's blocks when it is halved, although those round up and halving rounds down.
fn in_blocks(side: u32, block: u32, levels: u32) -> u32 {
    let needed_for = |level: u32| match (side >> level).div_ceil(block) {
        0 | 1 => 1,
        blocks => blocks << level,
    };
    (0..levels).map(needed_for).fold(1, u32::max)
}

impl Texture {
    /// `None` for a format that the adapter does not offer.
    pub fn shape(descriptor: &hal::TextureDescriptor) -> Option<Shape> {
        let has_stencil_beside = descriptor.format.is_combined_depth_stencil_format();
        let stencil =
            if has_stencil_beside { Some(info(descriptor, TextureFormat::Stencil8)?) } else { None };
        Some(Shape { main: info(descriptor, descriptor.format)?, stencil })
    }

    /// `allocate` makes the storage of an aspect.
    pub fn new(
        descriptor: &hal::TextureDescriptor,
        shape: Shape,
        allocate: impl Fn(TextureInfo) -> Arc<Storage>,
    ) -> Self {
        let aspect = |info| Aspect { storage: allocate(info), info };
        Self {
            format: descriptor.format,
            is_multisampled: descriptor.sample_count > 1,
            main: aspect(shape.main),
            stencil: shape.stencil.map(aspect),
        }
    }

    pub fn storages(&self) -> impl Iterator<Item = &Arc<Storage>> {
        [&self.main].into_iter().chain(&self.stencil).map(|aspect| &aspect.storage)
    }

    pub fn view(&self, descriptor: &hal::TextureViewDescriptor) -> View {
        View { texture: self.clone(), format: descriptor.format, range: descriptor.range }
    }

    fn aspect(&self, is_stencil: bool) -> &Aspect {
        match &self.stencil {
            Some(stencil) if is_stencil => stencil,
            _ => &self.main,
        }
    }

    fn copied_aspect(&self, base: &hal::TextureCopyBase) -> &Aspect {
        self.aspect(base.aspect == hal::FormatAspects::STENCIL)
    }

    pub fn texel_bytes(&self, base: &hal::TextureCopyBase) -> u32 {
        self.copied_aspect(base).info.format.bytes()
    }

    pub fn place(&self, base: &hal::TextureCopyBase) -> Place {
        let (block_width, block_height) = self.format.block_dimensions();
        let wgt::Origin3d { x, y, z } = base.origin;
        Place::Texture {
            storage: self.copied_aspect(base).storage.clone(),
            level: base.mip_level,
            origin: [x / block_width, y / block_height, z + base.array_layer],
        }
    }

    /// In blocks.
    pub fn size(&self, extent: hal::CopyExtent) -> [u32; 3] {
        let (block_width, block_height) = self.format.block_dimensions();
        [extent.width.div_ceil(block_width), extent.height.div_ceil(block_height), extent.depth]
    }

    /// The buffer's side of a copy, which may leave out a stride that it does not need.
    pub fn rows(&self, region: &hal::BufferTextureCopy) -> Rows {
        let [width, height, _] = self.size(region.size);
        let layout = region.buffer_layout;
        Rows {
            offset: layout.offset as u32,
            bytes_per_row: layout.bytes_per_row.unwrap_or(width * self.texel_bytes(&region.texture_base)),
            rows_per_image: layout.rows_per_image.unwrap_or(height),
        }
    }
}

impl Borrow<dyn hal::DynTexture> for Texture {
    fn borrow(&self) -> &dyn hal::DynTexture {
        self
    }
}

impl View {
    pub fn bound(&self) -> Bound {
        if self.format.is_compressed() {
            return Bound::Compressed(self.format);
        }
        let range = self.range;
        let aspect = self.texture.aspect(range.aspect == wgt::TextureAspect::StencilOnly);
        let view = TextureView {
            level: range.base_mip_level,
            levels: range.mip_level_count,
            layer: range.base_array_layer,
            layers: if self.texture.is_multisampled { None } else { range.array_layer_count },
            format: simulated_format(self.format).filter(|format| *format != aspect.info.format),
        };
        Bound::Texture { storage: aspect.storage.clone(), view }
    }

    /// What zeroes an attachment, which is one layer of one level.
    pub fn clears(&self) -> Vec<Action> {
        let texture = &self.texture;
        let aspects = match self.range.aspect {
            wgt::TextureAspect::All => [&texture.main].into_iter().chain(&texture.stencil).collect(),
            aspect => vec![texture.aspect(aspect == wgt::TextureAspect::StencilOnly)],
        };
        let level = self.range.base_mip_level;
        let origin = [0, 0, self.range.base_array_layer];
        let clear = |Aspect { storage, info }: &Aspect| {
            let [width, height, _] = info.level_size(level);
            let to = Place::Texture { storage: storage.clone(), level, origin };
            Action::ClearTexels { to, size: [width, height, 1], texel_bytes: info.format.bytes() }
        };
        aspects.into_iter().map(clear).collect()
    }
}
