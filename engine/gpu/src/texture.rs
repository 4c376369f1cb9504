//! Textures and samplers in wgpu's terms.

use warpscope_base::invariant::OrBroken;
use warpscope_base::texel::Purpose;
use warpscope_base::texture::{Address, Compare, Dimension, Filter, Format, Sampler, TextureInfo};
use wgpu::TextureUsages as Usage;

use crate::Gpu;

/// In the order of [`Format::all`], which a test holds.
pub fn format(format: Format) -> wgpu::TextureFormat {
    use wgpu::TextureFormat::*;
    #[rustfmt::skip]
    let formats = [
        Rgba8Unorm, Rgba8UnormSrgb, Rgba8Snorm, Rgba8Uint, Rgba8Sint, Bgra8Unorm, Bgra8UnormSrgb,
        R8Unorm, R8Snorm, R8Uint, R8Sint, Rg8Unorm, Rg8Snorm, Rg8Uint, Rg8Sint,
        R16Uint, R16Sint, R16Float, Rg16Uint, Rg16Sint, Rg16Float, Rgba16Uint, Rgba16Sint, Rgba16Float,
        R32Uint, R32Sint, R32Float, Rg32Uint, Rg32Sint, Rg32Float, Rgba32Uint, Rgba32Sint, Rgba32Float,
        Rgb10a2Unorm, Rgb10a2Uint, Depth16Unorm,
        R16Unorm, R16Snorm, Rg16Unorm, Rg16Snorm, Rgba16Unorm, Rgba16Snorm,
        Rg11b10Ufloat, Rgb9e5Ufloat, Depth32Float, R64Uint,
    ];
    let theirs = Format::all().zip(formats).find(|(ours, _)| *ours == format).map(|(_, theirs)| theirs);
    theirs.or_broken_with("every texture format has its twin in wgpu", || Rgba8Unorm)
}

pub(crate) fn view_dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    match dimension {
        Dimension::D1 => wgpu::TextureViewDimension::D1,
        Dimension::D2 => wgpu::TextureViewDimension::D2,
        Dimension::D2Array => wgpu::TextureViewDimension::D2Array,
        Dimension::Cube => wgpu::TextureViewDimension::Cube,
        Dimension::CubeArray => wgpu::TextureViewDimension::CubeArray,
        Dimension::D3 => wgpu::TextureViewDimension::D3,
    }
}

pub(crate) fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

/// It is not yet known how it will be bound, so it gets every usage that the device has for its format.
pub(crate) fn create(gpu: &Gpu, name: &str, info: &TextureInfo) -> wgpu::Texture {
    let mut usage = Usage::COPY_SRC | Usage::COPY_DST | Usage::TEXTURE_BINDING;
    usage.set(Usage::STORAGE_BINDING, gpu.supports(info.format, Purpose::StorageWrite));
    usage.set(Usage::STORAGE_ATOMIC, gpu.supports(info.format, Purpose::Atomics));
    let has_views =
        gpu.adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::VIEW_FORMATS);
    let twin = if has_views { info.format.srgb_twin().map(format) } else { None };
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some(name),
        size: extent(info.size),
        mip_level_count: info.levels,
        sample_count: 1,
        dimension: view_dimension(info.dimension).compatible_texture_dimension(),
        format: format(info.format),
        usage,
        view_formats: twin.as_slice(),
        texture_binding_view_dimension: None,
    })
}

pub(crate) fn level(texture: &wgpu::Texture, mip_level: u32) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() }
}

/// Copies all levels to a texture of the same size and format.
pub(crate) fn copy(
    encoder: &mut wgpu::CommandEncoder,
    from: &wgpu::Texture,
    to: &wgpu::Texture,
    info: &TextureInfo,
) {
    for index in 0..info.levels {
        encoder.copy_texture_to_texture(level(from, index), level(to, index), extent(info.level_size(index)));
    }
}

/// Writes all levels, from the packed form of [`TextureInfo`].
pub(crate) fn write(queue: &wgpu::Queue, texture: &wgpu::Texture, info: &TextureInfo, words: &[u32]) {
    for index in 0..info.levels {
        let size = info.level_size(index);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: info.level_offset(index),
            bytes_per_row: Some(size[0] * info.format.bytes()),
            rows_per_image: Some(size[1]),
        };
        queue.write_texture(level(texture, index), bytemuck::cast_slice(words), layout, extent(size));
    }
}

pub(crate) fn sampler(device: &wgpu::Device, sampler: &Sampler) -> wgpu::Sampler {
    let filter =
        |filter| if filter == Filter::Linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
    let [address_mode_u, address_mode_v, address_mode_w] = sampler.address.map(|address| match address {
        Address::ClampToEdge => wgpu::AddressMode::ClampToEdge,
        Address::Repeat => wgpu::AddressMode::Repeat,
        Address::MirrorRepeat => wgpu::AddressMode::MirrorRepeat,
    });
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        address_mode_w,
        mag_filter: filter(sampler.mag_filter),
        min_filter: filter(sampler.min_filter),
        mipmap_filter: match sampler.mipmap_filter {
            Filter::Linear => wgpu::MipmapFilterMode::Linear,
            Filter::Nearest => wgpu::MipmapFilterMode::Nearest,
        },
        compare: sampler.compare.map(|compare| match compare {
            Compare::Never => wgpu::CompareFunction::Never,
            Compare::Less => wgpu::CompareFunction::Less,
            Compare::Equal => wgpu::CompareFunction::Equal,
            Compare::LessEqual => wgpu::CompareFunction::LessEqual,
            Compare::Greater => wgpu::CompareFunction::Greater,
            Compare::NotEqual => wgpu::CompareFunction::NotEqual,
            Compare::GreaterEqual => wgpu::CompareFunction::GreaterEqual,
            Compare::Always => wgpu::CompareFunction::Always,
        }),
        lod_min_clamp: sampler.lod[0].get(),
        lod_max_clamp: sampler.lod[1].get(),
        anisotropy_clamp: sampler.max_anisotropy,
        ..Default::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_is_wgpus_of_the_same_name() {
        for ours in Format::all() {
            assert_eq!(format!("{:?}", format(ours)).to_lowercase(), ours.name().replace('-', ""));
        }
    }
}
