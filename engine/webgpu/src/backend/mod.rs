//! wgpu-hal's traits, on the simulator.
//!
//! wgpu has validated all that reaches them. Every buffer and texture is under 4 GiB, so its offsets fit a `u32`.

// The traits declare their functions `unsafe`, since a driver trusts its caller. None of these bodies needs that.
#![expect(unsafe_code)]

mod adapter;
mod aliasing;
mod binding;
mod buffer;
mod capabilities;
mod device;
mod encoder;
mod queue;
mod recorder;
mod texture;

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use wgpu_hal as hal;

pub use self::adapter::{Adapter, open};
use self::binding::{BindGroup, BindGroupLayout, PipelineLayout, Sampler};
use self::buffer::Buffer;
pub use self::buffer::{expect_copy, relabel_buffer};
use self::device::Device;
use self::queue::Queue;
use self::recorder::Recorder;
use self::texture::{Texture, View};
use crate::shaders::Program;
use crate::work::{self, Queries, Work};

#[derive(Clone, Debug)]
pub struct Api;

impl hal::Api for Api {
    /// wgpu has no name for a back end of others. This one's is the only one that promises nothing.
    const VARIANT: wgpu_types::Backend = wgpu_types::Backend::Noop;

    type Instance = Adapter;
    type Surface = Unused;
    type Adapter = Adapter;
    type Device = Device;
    type Queue = Queue;
    type CommandEncoder = Recorder;
    type CommandBuffer = CommandBuffer;
    type Buffer = Buffer;
    type Texture = Texture;
    type SurfaceTexture = Texture;
    type TextureView = View;
    type Sampler = Sampler;
    type QuerySet = QuerySet;
    type Fence = Fence;
    type AccelerationStructure = Unused;
    type PipelineCache = Unused;
    type BindGroupLayout = BindGroupLayout;
    type BindGroup = BindGroup;
    type PipelineLayout = PipelineLayout;
    type ShaderModule = ShaderModule;
    type RenderPipeline = Unused;
    type RayTracingPipeline = Unused;
    type ComputePipeline = ComputePipeline;
}

/// An object of which the simulator needs nothing.
#[derive(Debug)]
pub struct Unused;

#[derive(Debug)]
pub struct CommandBuffer(Arc<[Work]>);

#[derive(Debug)]
pub struct QuerySet(Queries);

#[derive(Debug)]
pub struct Fence(AtomicU64);

#[derive(Debug)]
pub struct ShaderModule(Arc<Program>);

#[derive(Debug)]
pub struct ComputePipeline {
    pipeline: Arc<work::ComputePipeline>,
    subgroup_size: u32,
}

impl hal::ComputePipeline for ComputePipeline {
    fn get_subgroup_size(&self) -> Option<u32> {
        Some(self.subgroup_size)
    }
}

/// Lets wgpu hold each type behind these traits.
macro_rules! resources {
    ($($ty:ty: [$($role:ident),*],)*) => {$(
        impl hal::DynResource for $ty {
            fn as_any(&self) -> &dyn Any {
                self
            }

            fn as_any_mut(&mut self) -> &mut dyn Any {
                self
            }
        }
        $(impl hal::$role for $ty {})*
    )*};
}

resources! {
    Adapter: [],
    Device: [],
    Queue: [],
    Recorder: [],
    ComputePipeline: [],
    CommandBuffer: [DynCommandBuffer],
    Buffer: [DynBuffer],
    Texture: [DynTexture, DynSurfaceTexture],
    View: [DynTextureView],
    Sampler: [DynSampler],
    QuerySet: [DynQuerySet],
    Fence: [DynFence],
    BindGroupLayout: [DynBindGroupLayout],
    BindGroup: [DynBindGroup],
    PipelineLayout: [DynPipelineLayout],
    ShaderModule: [DynShaderModule],
    Unused: [DynAccelerationStructure, DynPipelineCache, DynRenderPipeline, DynRayTracingPipeline],
}

/// Functions of a trait that have nothing to do here, by the types of their parameters.
macro_rules! ignored {
    ($this:ty: $($name:ident($($parameter:ty),*);)*) => {
        $(unsafe fn $name(self: $this, $(_: $parameter),*) {})*
    };
}
use ignored;
