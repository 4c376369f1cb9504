//! Shader modules and pipelines.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use warpscope_base::finding::Severity;
use warpscope_webgpu::wgc::binding_model::PipelineLayout;
use warpscope_webgpu::wgc::device::Device;
use warpscope_webgpu::wgc::pipeline::{self, ComputePipeline, RenderPipeline};
use warpscope_webgpu::wgt::error::WebGpuError;
use warpscope_webgpu::wgt::{self, ShaderStages};
use warpscope_webgpu::{Message, Module, PipelineError, Stage};

use crate::objects::{Context, Object, unwrapped};
use crate::reply::{Outcome, TypeError, error_json};
use crate::textures::require_formats;

/// Gives its compilation messages.
pub fn create_module(context: &Context, device: &Arc<Device>, label: &str, code: &str) -> Outcome {
    let module = Module::new(device, label, code);
    let messages = module.messages().iter().map(|message| message_json(message, code)).collect();
    context.create(Arc::new(module))?;
    Ok(messages)
}

/// `span` is an offset and a length in UTF-16.
fn message_json(message: &Message, code: &str) -> Value {
    let span = message.range.clone().and_then(|range| {
        let parts = [code.get(..range.start)?, code.get(range)?];
        Some(parts.map(|part| part.encode_utf16().count()))
    });
    let kind = if message.severity == Severity::Error { "error" } else { "warning" };
    json!({ "message": message.text, "type": kind, "span": span })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    GetBindGroupLayout { index: u32 },
}

impl Call {
    pub fn run_on_compute(self, context: &Context) -> Outcome {
        let Self::GetBindGroupLayout { index } = self;
        context.create(context.target::<Arc<ComputePipeline>>()?.get_bind_group_layout(index))
    }

    pub fn run_on_render(self, context: &Context) -> Outcome {
        let Self::GetBindGroupLayout { index } = self;
        context.create(context.target::<Arc<RenderPipeline>>()?.get_bind_group_layout(index))
    }
}

/// With the members of all three stages.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StageDescriptor {
    module: Object<Module>,
    entry_point: Option<String>,
    constants: Vec<(String, f64)>,
    #[serde(default)]
    buffers: Vec<Option<VertexBuffer>>,
    #[serde(default)]
    targets: Vec<Option<ColorTarget>>,
}

impl StageDescriptor {
    fn stage(&self) -> Stage<'_> {
        Stage { module: &self.module.0, entry: self.entry_point.as_deref(), constants: &self.constants }
    }
}

#[derive(Deserialize)]
pub struct Compute {
    label: String,
    layout: Option<Object<PipelineLayout>>,
    compute: StageDescriptor,
}

impl Compute {
    pub fn create_or_raise(self, device: &Arc<Device>) -> Arc<ComputePipeline> {
        self.create(device).unwrap_or_else(|error| {
            device.handle_error(error, Some(&self.label), "Device::create_compute_pipeline");
            warpscope_webgpu::invalid_compute_pipeline(device, &self.label)
        })
    }

    pub fn create_or_give_error(self, context: &Context, device: &Arc<Device>) -> Outcome {
        match self.create(device) {
            Ok(pipeline) => context.create(pipeline),
            Err(error) => {
                context.create(warpscope_webgpu::invalid_compute_pipeline(device, &self.label))?;
                Ok(error_json(error.webgpu_error_type(), &error))
            }
        }
    }

    fn create(&self, device: &Arc<Device>) -> Result<Arc<ComputePipeline>, PipelineError> {
        let layout = unwrapped(self.layout.clone());
        warpscope_webgpu::create_compute_pipeline(device, &self.label, layout, self.compute.stage())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Render {
    label: String,
    layout: Option<Object<PipelineLayout>>,
    vertex: StageDescriptor,
    primitive: Primitive,
    depth_stencil: Option<DepthStencil>,
    multisample: wgt::MultisampleState,
    fragment: Option<StageDescriptor>,
}

impl Render {
    pub fn create_or_raise(self, device: &Arc<Device>) -> Result<Arc<RenderPipeline>, TypeError> {
        self.require_formats(device)?;
        Ok(match self.descriptor(device) {
            Ok(descriptor) => device.create_render_pipeline(descriptor.into()),
            Err(error) => {
                device.handle_error(error, Some(&self.label), "Device::create_render_pipeline");
                warpscope_webgpu::invalid_render_pipeline(device, &self.label)
            }
        })
    }

    pub fn create_or_give_error(self, context: &Context, device: &Arc<Device>) -> Outcome {
        self.require_formats(device)?;
        let error = match self.descriptor(device) {
            Err(error) => error_json(error.webgpu_error_type(), &error),
            Ok(descriptor) => match device.create_render_pipeline_or_error(descriptor.into()) {
                Ok(pipeline) => return context.create(pipeline),
                Err(error) => error_json(error.webgpu_error_type(), &error),
            },
        };
        context.create(warpscope_webgpu::invalid_render_pipeline(device, &self.label))?;
        Ok(error)
    }

    fn require_formats(&self, device: &Device) -> Result<(), TypeError> {
        let targets = self.fragment.iter().flat_map(|fragment| fragment.targets.iter().flatten());
        require_formats(device, targets.map(|target| target.format))?;
        require_formats(device, self.depth_stencil.as_ref().map(|state| state.format))
    }

    fn descriptor(
        &self,
        device: &Arc<Device>,
    ) -> Result<pipeline::RenderPipelineDescriptor<'_>, PipelineError> {
        let buffers = self.vertex.buffers.iter().map(|buffer| buffer.as_ref().map(VertexBuffer::to_core));
        let vertex = pipeline::VertexState {
            stage: self.vertex.stage().for_render(device, ShaderStages::VERTEX)?,
            buffers: buffers.collect(),
        };
        let fragment = match &self.fragment {
            None => None,
            Some(fragment) => Some(pipeline::FragmentState {
                stage: fragment.stage().for_render(device, ShaderStages::FRAGMENT)?,
                targets: fragment
                    .targets
                    .iter()
                    .map(|target| target.as_ref().map(ColorTarget::to_core))
                    .collect(),
            }),
        };
        Ok(pipeline::RenderPipelineDescriptor {
            label: Some(self.label.as_str().into()),
            layout: unwrapped(self.layout.clone()),
            vertex,
            primitive: self.primitive.to_core(),
            depth_stencil: self.depth_stencil.as_ref().map(DepthStencil::to_core),
            multisample: self.multisample,
            fragment,
            multiview_mask: None,
            cache: None,
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VertexBuffer {
    array_stride: u64,
    step_mode: wgt::VertexStepMode,
    attributes: Vec<wgt::VertexAttribute>,
}

impl VertexBuffer {
    fn to_core(&self) -> pipeline::VertexBufferLayout<'_> {
        pipeline::VertexBufferLayout {
            array_stride: self.array_stride,
            step_mode: self.step_mode,
            attributes: self.attributes.as_slice().into(),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ColorTarget {
    format: wgt::TextureFormat,
    blend: Option<wgt::BlendState>,
    write_mask: u32,
}

impl ColorTarget {
    fn to_core(&self) -> wgt::ColorTargetState {
        let write_mask = wgt::ColorWrites::from_bits_retain(self.write_mask);
        wgt::ColorTargetState { format: self.format, blend: self.blend, write_mask }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Primitive {
    topology: wgt::PrimitiveTopology,
    strip_index_format: Option<wgt::IndexFormat>,
    front_face: wgt::FrontFace,
    cull_mode: CullMode,
    unclipped_depth: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum CullMode {
    None,
    Front,
    Back,
}

impl Primitive {
    fn to_core(&self) -> wgt::PrimitiveState {
        wgt::PrimitiveState {
            topology: self.topology,
            strip_index_format: self.strip_index_format,
            front_face: self.front_face,
            cull_mode: match self.cull_mode {
                CullMode::None => None,
                CullMode::Front => Some(wgt::Face::Front),
                CullMode::Back => Some(wgt::Face::Back),
            },
            unclipped_depth: self.unclipped_depth,
            ..Default::default()
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DepthStencil {
    format: wgt::TextureFormat,
    depth_write_enabled: Option<bool>,
    depth_compare: Option<wgt::CompareFunction>,
    stencil_front: wgt::StencilFaceState,
    stencil_back: wgt::StencilFaceState,
    stencil_read_mask: u32,
    stencil_write_mask: u32,
    depth_bias: i32,
    depth_bias_slope_scale: f32,
    depth_bias_clamp: f32,
}

impl DepthStencil {
    fn to_core(&self) -> wgt::DepthStencilState {
        wgt::DepthStencilState {
            format: self.format,
            depth_write_enabled: self.depth_write_enabled,
            depth_compare: self.depth_compare,
            stencil: wgt::StencilState {
                front: self.stencil_front,
                back: self.stencil_back,
                read_mask: self.stencil_read_mask,
                write_mask: self.stencil_write_mask,
            },
            bias: wgt::DepthBiasState {
                constant: self.depth_bias,
                slope_scale: self.depth_bias_slope_scale,
                clamp: self.depth_bias_clamp,
            },
        }
    }
}
