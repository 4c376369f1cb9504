//! The calls of a command encoder and of a compute pass.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use warpscope_webgpu::Simulator;
use warpscope_webgpu::wgc::binding_model::BindGroup;
use warpscope_webgpu::wgc::command::{
    CommandBuffer, CommandEncoder, ComputePass, ComputePassDescriptor, PassTimestampWrites,
};
use warpscope_webgpu::wgc::device::Device;
use warpscope_webgpu::wgc::pipeline::ComputePipeline;
use warpscope_webgpu::wgc::resource::{Buffer, Labeled, ParentDevice, QuerySet};
use warpscope_webgpu::wgt::error::ErrorFilter;
use warpscope_webgpu::wgt::{BufferUsages, CommandBufferDescriptor, CommandEncoderDescriptor, Extent3d};

use crate::objects::{Context, Object, unwrapped};
use crate::render;
use crate::reply::{Outcome, Refusal};
use crate::textures::{PlaceInTexture, RowsInBuffer};

/// wgpu's debug markers have a colour, and WebGPU's do not.
pub const NO_COLOR: u32 = 0;

/// wgpu's encoder, with the few of WebGPU's rules that it lacks.
pub struct Encoder {
    core: Arc<CommandEncoder>,
    refusal: Cell<Option<String>>,
}

impl Encoder {
    pub fn new(device: &Arc<Device>, label: String) -> Self {
        let core = device.create_command_encoder(&CommandEncoderDescriptor { label: Some(label.into()) });
        Self { core, refusal: Cell::new(None) }
    }

    /// As with any invalid command, the first is told when the encoder is finished.
    fn refuse(&self, reason: String) {
        self.refusal.set(self.refusal.take().or(Some(reason)));
    }

    fn finish(&self, label: String, simulator: &Simulator) -> Arc<CommandBuffer> {
        let descriptor = CommandBufferDescriptor { label: Some(label.into()) };
        let finished = self.core.finish(&descriptor);
        let Some(reason) = self.refusal.take().or(simulator.take_refusal()) else {
            return finished;
        };
        let device = self.core.device();
        device.handle_error(Refusal(reason), Some(self.core.label()), "CommandEncoder::finish");
        // A second finish gives an invalid command buffer, and an error that the application did not cause.
        device.push_error_scope(ErrorFilter::Validation);
        let invalid = self.core.finish(&descriptor);
        drop(device.pop_error_scope());
        invalid
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    BeginComputePass {
        label: String,
        timestamp_writes: Option<TimestampWrites>,
    },
    BeginRenderPass(Box<render::Pass>),
    CopyBufferToBuffer {
        source: Object<Buffer>,
        source_offset: u64,
        destination: Object<Buffer>,
        destination_offset: u64,
        size: Option<u64>,
    },
    CopyBufferToTexture {
        source: RowsInBuffer,
        destination: PlaceInTexture,
        size: Extent3d,
    },
    CopyTextureToBuffer {
        source: PlaceInTexture,
        destination: RowsInBuffer,
        size: Extent3d,
    },
    CopyTextureToTexture {
        source: PlaceInTexture,
        destination: PlaceInTexture,
        size: Extent3d,
    },
    ClearBuffer {
        buffer: Object<Buffer>,
        offset: u64,
        size: Option<u64>,
    },
    ResolveQuerySet {
        query_set: Object<QuerySet>,
        first: u32,
        count: u32,
        destination: Object<Buffer>,
        offset: u64,
    },
    PushDebugGroup {
        label: String,
    },
    PopDebugGroup {},
    InsertDebugMarker {
        label: String,
    },
    /// The application's line for the next command, and the buffer that it copies to.
    MarkPlace {
        place: Option<String>,
        destination: Option<Object<Buffer>>,
    },
    Finish {
        label: String,
    },
}

impl Call {
    pub fn run(self, context: &Context) -> Outcome {
        let target: Rc<Encoder> = context.target()?;
        let encoder = &target.core;
        match self {
            Self::BeginComputePass { label, timestamp_writes } => {
                let timestamp_writes = timestamp_writes.map(Into::into);
                let descriptor = ComputePassDescriptor { label: Some(label.into()), timestamp_writes };
                return context.create(Rc::new(RefCell::new(encoder.begin_compute_pass(&descriptor))));
            }
            Self::BeginRenderPass(descriptor) => return context.create(descriptor.begin(encoder)),
            Self::Finish { label } => return context.create(target.finish(label, &context.gpu.simulator)),
            Self::CopyBufferToBuffer { source, source_offset, destination, destination_offset, size } => {
                encoder.copy_buffer_to_buffer(
                    source.0,
                    source_offset,
                    destination.0,
                    destination_offset,
                    size,
                );
            }
            Self::CopyBufferToTexture { source, destination, size } => {
                encoder.copy_buffer_to_texture(&source.into(), &destination.into(), &size);
            }
            Self::CopyTextureToBuffer { source, destination, size } => {
                encoder.copy_texture_to_buffer(&source.into(), &destination.into(), &size);
            }
            Self::CopyTextureToTexture { source, destination, size } => {
                if source.shares_volume_with(&destination) {
                    target.refuse(
                        "a copy cannot be from a mip level of a 3D texture to that same level".into(),
                    );
                }
                encoder.copy_texture_to_texture(&source.into(), &destination.into(), &size);
            }
            Self::ClearBuffer { buffer, offset, size } => encoder.clear_buffer(buffer.0, offset, size),
            Self::ResolveQuerySet { query_set, first, count, destination, offset } => {
                let queries = query_set.0.descriptor().count;
                if first >= queries {
                    target.refuse(format!("firstQuery is {first}, and the query set's count is {queries}"));
                }
                encoder.resolve_query_set(query_set.0, first, count, destination.0, offset);
            }
            Self::PushDebugGroup { label } => encoder.push_debug_group(&label),
            Self::PopDebugGroup {} => encoder.pop_debug_group(),
            Self::InsertDebugMarker { label } => encoder.insert_debug_marker(&label),
            Self::MarkPlace { place, destination } => {
                encoder.insert_debug_marker(&context.gpu.simulator.marker(place.as_deref()));
                if let Some(Object(buffer)) = destination
                    && buffer.usage().contains(BufferUsages::MAP_READ)
                {
                    warpscope_webgpu::expect_copy(&buffer, place.as_deref());
                }
            }
        }
        Ok(Value::Null)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TimestampWrites {
    query_set: Object<QuerySet>,
    beginning_of_pass_write_index: Option<u32>,
    end_of_pass_write_index: Option<u32>,
}

impl From<TimestampWrites> for PassTimestampWrites {
    fn from(writes: TimestampWrites) -> Self {
        Self {
            query_set: writes.query_set.0,
            beginning_of_pass_write_index: writes.beginning_of_pass_write_index,
            end_of_pass_write_index: writes.end_of_pass_write_index,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum PassCall {
    SetPipeline { pipeline: Object<ComputePipeline> },
    SetBindGroup { index: u32, bind_group: Option<Object<BindGroup>>, offsets: Vec<u32> },
    SetImmediates { offset: u32 },
    Dispatch { workgroups: [u32; 3] },
    DispatchIndirect { buffer: Object<Buffer>, offset: u64 },
    PushDebugGroup { label: String },
    PopDebugGroup {},
    InsertDebugMarker { label: String },
    MarkPlace { place: Option<String> },
    End {},
}

impl PassCall {
    pub fn run(self, context: &Context) -> Outcome {
        let target: Rc<RefCell<ComputePass>> = context.target()?;
        let mut pass = target.borrow_mut();
        match self {
            Self::SetPipeline { pipeline } => pass.set_pipeline(pipeline.0),
            Self::SetBindGroup { index, bind_group, offsets } => {
                pass.set_bind_group(index, unwrapped(bind_group), &offsets);
            }
            Self::SetImmediates { offset } => pass.set_immediates(offset, context.bytes),
            Self::Dispatch { workgroups: [x, y, z] } => pass.dispatch_workgroups(x, y, z),
            Self::DispatchIndirect { buffer, offset } => pass.dispatch_workgroups_indirect(buffer.0, offset),
            Self::PushDebugGroup { label } => pass.push_debug_group(&label, NO_COLOR),
            Self::PopDebugGroup {} => pass.pop_debug_group(),
            Self::InsertDebugMarker { label } => pass.insert_debug_marker(&label, NO_COLOR),
            Self::MarkPlace { place } => {
                pass.insert_debug_marker(&context.gpu.simulator.marker(place.as_deref()), NO_COLOR);
            }
            Self::End {} => pass.end(),
        }
        Ok(Value::Null)
    }
}
