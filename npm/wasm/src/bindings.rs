//! Bind groups and layouts.

use std::sync::Arc;

use serde::Deserialize;
use warpscope_webgpu::wgc::binding_model::{self as model, BindGroup, BindGroupLayout};
use warpscope_webgpu::wgc::device::Device;
use warpscope_webgpu::wgc::resource::{Buffer, Sampler};
use warpscope_webgpu::wgt::{self, ShaderStages, ShaderStagesWGPU, ShaderStagesWebGPU};

use crate::objects::{Object, unwrapped};
use crate::reply::TypeError;
use crate::textures::{TextureOrView, require_formats};

#[derive(Deserialize)]
pub struct GroupLayout {
    label: String,
    entries: Vec<LayoutEntry>,
}

/// wgpu checks that it has one kind of resource.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayoutEntry {
    binding: u32,
    visibility: u32,
    buffer: Option<BufferLayout>,
    sampler: Option<SamplerLayout>,
    texture: Option<TextureLayout>,
    storage_texture: Option<StorageTextureLayout>,
    external_texture: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BufferLayout {
    r#type: BufferType,
    has_dynamic_offset: bool,
    min_binding_size: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum BufferType {
    Uniform,
    Storage,
    ReadOnlyStorage,
}

#[derive(Deserialize)]
struct SamplerLayout {
    r#type: wgt::SamplerBindingType,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureLayout {
    sample_type: SampleType,
    view_dimension: wgt::TextureViewDimension,
    multisampled: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SampleType {
    Float,
    UnfilterableFloat,
    Depth,
    Sint,
    Uint,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StorageTextureLayout {
    access: wgt::StorageTextureAccess,
    format: wgt::TextureFormat,
    view_dimension: wgt::TextureViewDimension,
}

impl GroupLayout {
    pub fn create(self, device: &Arc<Device>) -> Result<Arc<BindGroupLayout>, TypeError> {
        let storage_textures = self.entries.iter().filter_map(|entry| entry.storage_texture.as_ref());
        require_formats(device, storage_textures.map(|layout| layout.format))?;
        let entries: Vec<_> = self.entries.into_iter().map(LayoutEntry::into_core).collect();
        let descriptor =
            model::BindGroupLayoutDescriptor { label: Some(self.label.into()), entries: entries.into() };
        Ok(device.create_bind_group_layout(&descriptor))
    }
}

impl LayoutEntry {
    fn into_core(self) -> model::BindGroupLayoutEntry {
        let stages = ShaderStagesWebGPU::from_bits_retain(self.visibility);
        model::BindGroupLayoutEntry {
            binding: self.binding,
            visibility: ShaderStages::from_internal_flags(stages, ShaderStagesWGPU::empty()),
            buffer: self.buffer.map(BufferLayout::into_core),
            sampler: self.sampler.map(|layout| model::SamplerBindingLayout { ty: layout.r#type }),
            texture: self.texture.map(TextureLayout::into_core),
            storage_texture: self.storage_texture.map(
                |StorageTextureLayout { access, format, view_dimension }| {
                    model::StorageTextureBindingLayout { access, format, view_dimension }
                },
            ),
            external_texture: self.external_texture.map(|_| model::ExternalTextureBindingLayout),
            acceleration_structure: None,
            count: None,
        }
    }
}

impl BufferLayout {
    fn into_core(self) -> model::BufferBindingLayout {
        model::BufferBindingLayout {
            ty: match self.r#type {
                BufferType::Uniform => wgt::BufferBindingType::Uniform,
                BufferType::Storage => wgt::BufferBindingType::Storage { read_only: false },
                BufferType::ReadOnlyStorage => wgt::BufferBindingType::Storage { read_only: true },
            },
            has_dynamic_offset: self.has_dynamic_offset,
            min_binding_size: wgt::BufferSize::new(self.min_binding_size),
        }
    }
}

impl TextureLayout {
    fn into_core(self) -> model::TextureBindingLayout {
        model::TextureBindingLayout {
            sample_type: match self.sample_type {
                SampleType::Float => wgt::TextureSampleType::Float { filterable: true },
                SampleType::UnfilterableFloat => wgt::TextureSampleType::Float { filterable: false },
                SampleType::Depth => wgt::TextureSampleType::Depth,
                SampleType::Sint => wgt::TextureSampleType::Sint,
                SampleType::Uint => wgt::TextureSampleType::Uint,
            },
            view_dimension: self.view_dimension,
            multisampled: self.multisampled,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PipelineLayout {
    label: String,
    bind_group_layouts: Vec<Option<Object<BindGroupLayout>>>,
    immediate_size: u32,
}

impl PipelineLayout {
    pub fn create(self, device: &Arc<Device>) -> Arc<model::PipelineLayout> {
        device.create_pipeline_layout(&model::PipelineLayoutDescriptor {
            label: Some(self.label.into()),
            bind_group_layouts: self.bind_group_layouts.into_iter().map(unwrapped).collect(),
            immediate_size: self.immediate_size,
        })
    }
}

#[derive(Deserialize)]
pub struct Group {
    label: String,
    layout: Object<BindGroupLayout>,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    binding: u32,
    resource: Resource,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Resource {
    Buffer { buffer: Object<Buffer>, offset: u64, size: Option<u64> },
    Sampler(Object<Sampler>),
    Texture(TextureOrView),
}

impl Group {
    pub fn create(self, device: &Arc<Device>) -> Arc<BindGroup> {
        let into_core =
            |Entry { binding, resource }| model::BindGroupEntry { binding, resource: resource.into_core() };
        device.create_bind_group(&model::BindGroupDescriptor {
            label: Some(self.label.into()),
            layout: self.layout.0,
            entries: self.entries.into_iter().map(into_core).collect(),
        })
    }
}

impl Resource {
    fn into_core(self) -> model::BindingResource<'static> {
        match self {
            Self::Buffer { buffer, offset, size } => {
                model::BindingResource::Buffer(model::BufferBinding { buffer: buffer.0, offset, size })
            }
            Self::Sampler(sampler) => model::BindingResource::Sampler(sampler.0),
            Self::Texture(texture) => model::BindingResource::TextureView(texture.into_view()),
        }
    }
}
