//! Textures, their views, samplers, and the places that copies name.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use warpscope_webgpu::wgc::device::Device;
use warpscope_webgpu::wgc::resource::{self, Buffer, ParentDevice, Texture, TextureView};
use warpscope_webgpu::wgt::{self, ComponentSwizzle, TextureFormat, TextureUsages};

use crate::objects::{Context, Object};
use crate::reply::{Outcome, TypeError};

/// To name a format whose feature the device lacks is a TypeError, as it is in a browser that does not know the format.
pub fn require_formats(
    device: &Device,
    formats: impl IntoIterator<Item = TextureFormat>,
) -> Result<(), TypeError> {
    for format in formats {
        let missing = format.required_features().difference(*device.features());
        if missing.is_empty() {
            continue;
        }
        // wgpu has features of its own for what WebGPU's first tier adds.
        let is_webgpus = wgt::Features::all_webgpu_mask().contains(missing);
        let feature = if is_webgpus { missing.as_str() } else { None }.unwrap_or("texture-formats-tier1");
        let format = serde_json::json!(format);
        return Err(TypeError(format!(
            "the format {format} needs \"{feature}\" in the device's requiredFeatures"
        )));
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    label: String,
    size: wgt::Extent3d,
    mip_level_count: u32,
    sample_count: u32,
    dimension: wgt::TextureDimension,
    format: TextureFormat,
    usage: u32,
    view_formats: Vec<TextureFormat>,
    texture_binding_view_dimension: Option<wgt::TextureViewDimension>,
}

impl Descriptor {
    pub fn create(self, device: &Arc<Device>) -> Result<Arc<Texture>, TypeError> {
        require_formats(device, self.view_formats.iter().copied().chain([self.format]))?;
        Ok(device.create_texture(&resource::TextureDescriptor {
            label: Some(self.label.into()),
            size: self.size,
            mip_level_count: self.mip_level_count,
            sample_count: self.sample_count,
            dimension: self.dimension,
            format: self.format,
            usage: TextureUsages::from_bits_retain(self.usage),
            view_formats: self.view_formats,
            texture_binding_view_dimension: self.texture_binding_view_dimension,
        }))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    CreateView(View),
    Destroy {},
}

impl Call {
    pub fn run(self, context: &Context) -> Outcome {
        let texture: Arc<Texture> = context.target()?;
        match self {
            Self::CreateView(view) => context.create(view.create(&texture)?),
            Self::Destroy {} => {
                texture.destroy();
                Ok(Value::Null)
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    label: String,
    format: Option<TextureFormat>,
    dimension: Option<wgt::TextureViewDimension>,
    /// 0 for the texture's.
    usage: u32,
    aspect: wgt::TextureAspect,
    base_mip_level: u32,
    mip_level_count: Option<u32>,
    base_array_layer: u32,
    array_layer_count: Option<u32>,
    swizzle: [ComponentSwizzle; 4],
}

impl View {
    fn create(self, texture: &Arc<Texture>) -> Result<Arc<TextureView>, TypeError> {
        require_formats(texture.device(), self.format)?;
        let [r, g, b, a] = self.swizzle;
        Ok(texture.create_view(&resource::TextureViewDescriptor {
            label: Some(self.label.into()),
            format: self.format,
            dimension: self.dimension,
            usage: if self.usage == 0 { None } else { Some(TextureUsages::from_bits_retain(self.usage)) },
            range: wgt::ImageSubresourceRange {
                aspect: self.aspect,
                base_mip_level: self.base_mip_level,
                mip_level_count: self.mip_level_count,
                base_array_layer: self.base_array_layer,
                array_layer_count: self.array_layer_count,
            },
            swizzle: wgt::TextureComponentSwizzle { r, g, b, a },
        }))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TextureOrView {
    Texture(Object<Texture>),
    View(Object<TextureView>),
}

impl TextureOrView {
    pub fn into_view(self) -> Arc<TextureView> {
        match self {
            Self::Texture(Object(texture)) => texture.create_view(&Default::default()),
            Self::View(Object(view)) => view,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sampler {
    label: String,
    address_mode_u: wgt::AddressMode,
    address_mode_v: wgt::AddressMode,
    address_mode_w: wgt::AddressMode,
    mag_filter: wgt::FilterMode,
    min_filter: wgt::FilterMode,
    mipmap_filter: wgt::MipmapFilterMode,
    lod_min_clamp: f32,
    lod_max_clamp: f32,
    compare: Option<wgt::CompareFunction>,
    max_anisotropy: u16,
}

impl Sampler {
    pub fn create(self, device: &Arc<Device>) -> Arc<resource::Sampler> {
        device.create_sampler(&resource::SamplerDescriptor {
            label: Some(self.label.into()),
            address_modes: [self.address_mode_u, self.address_mode_v, self.address_mode_w],
            mag_filter: self.mag_filter,
            min_filter: self.min_filter,
            mipmap_filter: self.mipmap_filter,
            lod_min_clamp: self.lod_min_clamp,
            lod_max_clamp: self.lod_max_clamp,
            compare: self.compare,
            anisotropy_clamp: self.max_anisotropy,
            border_color: None,
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PlaceInTexture {
    texture: Object<Texture>,
    mip_level: u32,
    origin: wgt::Origin3d,
    aspect: wgt::TextureAspect,
}

impl PlaceInTexture {
    /// A mip level of a volume is one subresource, however far apart two places in it are.
    pub fn shares_volume_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.texture.0, &other.texture.0)
            && self.texture.0.descriptor().dimension == wgt::TextureDimension::D3
            && self.mip_level == other.mip_level
    }
}

impl From<PlaceInTexture> for wgt::TexelCopyTextureInfo<Arc<Texture>> {
    fn from(PlaceInTexture { texture, mip_level, origin, aspect }: PlaceInTexture) -> Self {
        Self { texture: texture.0, mip_level, origin, aspect }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rows {
    offset: u64,
    bytes_per_row: Option<u32>,
    rows_per_image: Option<u32>,
}

impl From<Rows> for wgt::TexelCopyBufferLayout {
    fn from(Rows { offset, bytes_per_row, rows_per_image }: Rows) -> Self {
        Self { offset, bytes_per_row, rows_per_image }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RowsInBuffer {
    buffer: Object<Buffer>,
    offset: u64,
    bytes_per_row: Option<u32>,
    rows_per_image: Option<u32>,
}

impl From<RowsInBuffer> for wgt::TexelCopyBufferInfo<Arc<Buffer>> {
    fn from(RowsInBuffer { buffer, offset, bytes_per_row, rows_per_image }: RowsInBuffer) -> Self {
        Self {
            buffer: buffer.0,
            layout: wgt::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image },
        }
    }
}
