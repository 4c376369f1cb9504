//! Render passes and bundles, which wgpu validates and the simulator skips.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use warpscope_webgpu::wgc::binding_model::BindGroup;
use warpscope_webgpu::wgc::command::{self, CommandEncoder, RenderBundle, RenderBundleEncoder, RenderPass};
use warpscope_webgpu::wgc::device::Device;
use warpscope_webgpu::wgc::pipeline::RenderPipeline;
use warpscope_webgpu::wgc::resource::{Buffer, QuerySet, TextureView};
use warpscope_webgpu::wgt::{self, Color, IndexFormat, StoreOp, TextureFormat};

use crate::encoder::{NO_COLOR, TimestampWrites};
use crate::objects::{Context, Object, unwrapped};
use crate::reply::{Outcome, TypeError};
use crate::textures::{TextureOrView, require_formats};

pub enum Recorder {
    Pass(Box<RenderPass>),
    Bundle(Box<RenderBundleEncoder>),
}

/// The two have methods of the same names, and no trait.
macro_rules! on_either {
    ($recorder:expr, $method:ident($($argument:expr),*)) => {
        match $recorder {
            Recorder::Pass(pass) => pass.$method($($argument),*),
            Recorder::Bundle(bundle) => bundle.$method($($argument),*),
        }
    };
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    SetPipeline { pipeline: Object<RenderPipeline> },
    SetBindGroup { index: u32, bind_group: Option<Object<BindGroup>>, offsets: Vec<u32> },
    SetImmediates { offset: u32 },
    SetIndexBuffer { buffer: Object<Buffer>, format: IndexFormat, offset: u64, size: Option<u64> },
    SetVertexBuffer { slot: u32, buffer: Option<Object<Buffer>>, offset: u64, size: Option<u64> },
    Draw { count: u32, instances: u32, first: u32, first_instance: u32 },
    DrawIndexed { count: u32, instances: u32, first: u32, base_vertex: i32, first_instance: u32 },
    DrawIndirect { buffer: Object<Buffer>, offset: u64 },
    DrawIndexedIndirect { buffer: Object<Buffer>, offset: u64 },
    PushDebugGroup { label: String },
    PopDebugGroup {},
    InsertDebugMarker { label: String },

    SetViewport { area: [f32; 4], depths: [f32; 2] },
    SetScissorRect { area: [u32; 4] },
    SetBlendConstant { color: Color },
    SetStencilReference { reference: u32 },
    BeginOcclusionQuery { index: u32 },
    EndOcclusionQuery {},
    ExecuteBundles { bundles: Vec<Object<RenderBundle>> },
    End {},

    Finish { label: String },
}

impl Call {
    pub fn run(self, context: &Context) -> Outcome {
        let target: Rc<RefCell<Recorder>> = context.target()?;
        let recorder = &mut *target.borrow_mut();
        match self {
            Self::SetPipeline { pipeline } => on_either!(recorder, set_pipeline(pipeline.0)),
            Self::SetBindGroup { index, bind_group, offsets } => {
                on_either!(recorder, set_bind_group(index, unwrapped(bind_group), &offsets));
            }
            Self::SetImmediates { offset } => on_either!(recorder, set_immediates(offset, context.bytes)),
            Self::SetIndexBuffer { buffer, format, offset, size } => {
                on_either!(recorder, set_index_buffer(buffer.0, format, offset, size));
            }
            Self::SetVertexBuffer { slot, buffer, offset, size } => {
                on_either!(recorder, set_vertex_buffer(slot, unwrapped(buffer), offset, size));
            }
            Self::Draw { count, instances, first, first_instance } => {
                on_either!(recorder, draw(count, instances, first, first_instance));
            }
            Self::DrawIndexed { count, instances, first, base_vertex, first_instance } => {
                on_either!(recorder, draw_indexed(count, instances, first, base_vertex, first_instance));
            }
            Self::DrawIndirect { buffer, offset } => on_either!(recorder, draw_indirect(buffer.0, offset)),
            Self::DrawIndexedIndirect { buffer, offset } => {
                on_either!(recorder, draw_indexed_indirect(buffer.0, offset));
            }
            Self::PopDebugGroup {} => on_either!(recorder, pop_debug_group()),
            other => {
                return match recorder {
                    Recorder::Pass(pass) => other.run_on_pass(pass),
                    Recorder::Bundle(bundle) => other.run_on_bundle(context, bundle),
                };
            }
        }
        Ok(Value::Null)
    }

    fn run_on_pass(self, pass: &mut RenderPass) -> Outcome {
        match self {
            Self::PushDebugGroup { label } => pass.push_debug_group(&label, NO_COLOR),
            Self::InsertDebugMarker { label } => pass.insert_debug_marker(&label, NO_COLOR),
            Self::SetViewport { area: [x, y, width, height], depths: [near, far] } => {
                pass.set_viewport(x, y, width, height, near, far);
            }
            Self::SetScissorRect { area: [x, y, width, height] } => {
                pass.set_scissor_rect(x, y, width, height)
            }
            Self::SetBlendConstant { color } => pass.set_blend_constant(color),
            Self::SetStencilReference { reference } => pass.set_stencil_reference(reference),
            Self::BeginOcclusionQuery { index } => pass.begin_occlusion_query(index),
            Self::EndOcclusionQuery {} => pass.end_occlusion_query(),
            Self::ExecuteBundles { bundles } => {
                pass.execute_bundles(&bundles.into_iter().map(|Object(bundle)| bundle).collect::<Vec<_>>());
            }
            Self::End {} => pass.end(),
            _ => return Err(TypeError("a render pass has no such method".into())),
        }
        Ok(Value::Null)
    }

    fn run_on_bundle(self, context: &Context, bundle: &mut RenderBundleEncoder) -> Outcome {
        match self {
            Self::PushDebugGroup { label } => bundle.push_debug_group(&label),
            Self::InsertDebugMarker { label } => bundle.insert_debug_marker(&label),
            Self::Finish { label } => {
                return context
                    .create(bundle.finish(&command::RenderBundleDescriptor { label: Some(label.into()) }));
            }
            _ => return Err(TypeError("a bundle's encoder has no such method".into())),
        }
        Ok(Value::Null)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pass {
    label: String,
    color_attachments: Vec<Option<ColorAttachment>>,
    depth_stencil_attachment: Option<DepthStencilAttachment>,
    occlusion_query_set: Option<Object<QuerySet>>,
    timestamp_writes: Option<TimestampWrites>,
}

impl Pass {
    pub fn begin(self, encoder: &Arc<CommandEncoder>) -> Rc<RefCell<Recorder>> {
        let colors = self.color_attachments.into_iter().map(|color| color.map(ColorAttachment::into_core));
        let pass = encoder.begin_render_pass(command::ResolvedRenderPassDescriptor {
            label: Some(self.label.into()),
            color_attachments: colors.collect(),
            depth_stencil_attachment: self.depth_stencil_attachment.map(DepthStencilAttachment::into_core),
            timestamp_writes: self.timestamp_writes.map(Into::into),
            occlusion_query_set: unwrapped(self.occlusion_query_set),
            multiview_mask: None,
        });
        Rc::new(RefCell::new(Recorder::Pass(Box::new(pass))))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum LoadOp {
    Load,
    Clear,
}

impl LoadOp {
    fn with<Value>(self, clear_value: Value) -> wgt::LoadOp<Value> {
        match self {
            Self::Load => wgt::LoadOp::Load,
            Self::Clear => wgt::LoadOp::Clear(clear_value),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ColorAttachment {
    view: TextureOrView,
    depth_slice: Option<u32>,
    resolve_target: Option<TextureOrView>,
    clear_value: Color,
    load_op: LoadOp,
    store_op: StoreOp,
}

impl ColorAttachment {
    fn into_core(self) -> command::RenderPassColorAttachment {
        command::RenderPassColorAttachment {
            view: self.view.into_view(),
            depth_slice: self.depth_slice,
            resolve_target: self.resolve_target.map(TextureOrView::into_view),
            load_op: self.load_op.with(self.clear_value),
            store_op: self.store_op,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DepthStencilAttachment {
    view: TextureOrView,
    depth_clear_value: Option<f32>,
    depth_load_op: Option<LoadOp>,
    depth_store_op: Option<StoreOp>,
    depth_read_only: bool,
    stencil_clear_value: u32,
    stencil_load_op: Option<LoadOp>,
    stencil_store_op: Option<StoreOp>,
    stencil_read_only: bool,
}

impl DepthStencilAttachment {
    fn into_core(self) -> command::RenderPassDepthStencilAttachment<Arc<TextureView>> {
        command::RenderPassDepthStencilAttachment {
            view: self.view.into_view(),
            depth: command::PassChannel {
                load_op: self.depth_load_op.map(|load| load.with(self.depth_clear_value)),
                store_op: self.depth_store_op,
                read_only: self.depth_read_only,
            },
            stencil: command::PassChannel {
                load_op: self.stencil_load_op.map(|load| load.with(Some(self.stencil_clear_value))),
                store_op: self.stencil_store_op,
                read_only: self.stencil_read_only,
            },
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BundleEncoder {
    label: String,
    color_formats: Vec<Option<TextureFormat>>,
    depth_stencil_format: Option<TextureFormat>,
    sample_count: u32,
    depth_read_only: bool,
    stencil_read_only: bool,
}

impl BundleEncoder {
    pub fn create(self, device: &Arc<Device>) -> Result<Rc<RefCell<Recorder>>, TypeError> {
        require_formats(
            device,
            self.color_formats.iter().flatten().copied().chain(self.depth_stencil_format),
        )?;
        let encoder = device.create_render_bundle_encoder(&command::RenderBundleEncoderDescriptor {
            label: Some(self.label.into()),
            color_formats: self.color_formats.into(),
            depth_stencil: self.depth_stencil_format.map(|format| wgt::RenderBundleDepthStencil {
                format,
                depth_read_only: self.depth_read_only,
                stencil_read_only: self.stencil_read_only,
            }),
            sample_count: self.sample_count,
            multiview: None,
        });
        Ok(Rc::new(RefCell::new(Recorder::Bundle(encoder))))
    }
}
