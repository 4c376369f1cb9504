//! Copies of a box of texels, in wgpu's terms.

use warpscope_base::texel_copy::{TexelCopy, TexelSource, Texels};

use crate::context::{Context, Object};
use crate::texture;

enum Side<'a> {
    /// With the bytes of a texel.
    Texture(wgpu::TexelCopyTextureInfo<'a>, u32),
    Buffer(wgpu::TexelCopyBufferInfo<'a>),
}

/// An upload goes to the queue, and so lands before all that the encoder holds. `None` where a side is missing.
pub(crate) fn encode(context: &Context, encoder: &mut wgpu::CommandEncoder, copy: &TexelCopy) -> Option<()> {
    let extent = texture::extent(copy.size);
    let to = side(context, copy.to)?;
    let from = match &copy.from {
        TexelSource::Place(place) => side(context, *place)?,
        TexelSource::Bytes(bytes) => {
            let Side::Texture(to, texel_bytes) = to else { return None };
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(extent.width * texel_bytes),
                rows_per_image: Some(extent.height),
            };
            context.gpu.queue.write_texture(to, bytes, layout, extent);
            return Some(());
        }
    };
    match (from, to) {
        (Side::Texture(from, _), Side::Texture(to, _)) => encoder.copy_texture_to_texture(from, to, extent),
        (Side::Texture(from, _), Side::Buffer(to)) => encoder.copy_texture_to_buffer(from, to, extent),
        (Side::Buffer(from), Side::Texture(to, _)) => encoder.copy_buffer_to_texture(from, to, extent),
        (Side::Buffer(_), Side::Buffer(_)) => return None,
    }
    Some(())
}

fn side(context: &Context, place: Texels) -> Option<Side<'_>> {
    match (place, context.objects.get(&place.buffer())?) {
        (Texels::Texture { level, origin: [x, y, z], .. }, Object::Texture(object, info)) => {
            let corner = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z },
                ..texture::level(object, level)
            };
            Some(Side::Texture(corner, info.format.bytes()))
        }
        (Texels::Rows { offset, bytes_per_row, rows_per_image, .. }, Object::Buffer(buffer)) => {
            let layout = wgpu::TexelCopyBufferLayout {
                offset: offset.into(),
                bytes_per_row: Some(bytes_per_row),
                rows_per_image: Some(rows_per_image),
            };
            Some(Side::Buffer(wgpu::TexelCopyBufferInfo { buffer, layout }))
        }
        _ => None,
    }
}
