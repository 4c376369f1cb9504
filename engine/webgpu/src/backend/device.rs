//! The device, which makes the other objects and counts their memory.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use warpscope_base::limits::MEMORY_BYTES;
use warpscope_base::memory::BufferId;
use warpscope_base::texture::TextureInfo;
use wgpu_hal::{self as hal, DeviceError, PipelineError};
use wgpu_types as wgt;

use super::binding::{BindGroupDescriptor, PipelineLayout};
use super::{
    Api, BindGroup, BindGroupLayout, Buffer, ComputePipeline, Fence, QuerySet, Queue, Recorder, Sampler,
    ShaderModule, Texture, Unused, View, ignored,
};
use crate::shaders::Program;
use crate::watcher::OriginKind;
use crate::work::{self, Action, Storage};

/// wgpu fills this buffer on every device. The simulator has no video, and a watcher should not hear of it.
const VIDEO_PARAMETERS: &str = "(wgpu internal) default external texture params buffer";

#[derive(Debug)]
pub struct Device {
    queue: Queue,
    /// Of its buffers and textures, used or not.
    bytes: AtomicU64,
    storages_made: AtomicU64,
    pipelines_made: AtomicU64,
}

impl Device {
    pub fn new(queue: Queue) -> Self {
        Self { queue, bytes: 0.into(), storages_made: 0.into(), pipelines_made: 0.into() }
    }

    /// Takes it from what the device has left.
    fn reserve(&self, bytes: u64) -> Result<(), DeviceError> {
        let within_limit = |held: u64| held.checked_add(bytes).filter(|total| *total <= MEMORY_BYTES);
        match self.bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, within_limit) {
            Ok(_) => Ok(()),
            Err(_) => Err(DeviceError::OutOfMemory),
        }
    }

    /// Its bytes have been reserved.
    fn storage(&self, label: hal::Label, bytes: u64, texture: Option<TextureInfo>) -> Arc<Storage> {
        let id = self.storages_made.fetch_add(1, Ordering::Relaxed);
        Arc::new(Storage::new(BufferId(id), label.unwrap_or("").into(), bytes as u32, texture))
    }

    fn free(&self, storage: &Arc<Storage>) {
        self.bytes.fetch_sub(storage.bytes.into(), Ordering::Relaxed);
        if storage.is_used() {
            self.queue.post(Action::Free(storage.clone()), OriginKind::Device);
        }
    }
}

impl hal::Device for Device {
    type A = Api;

    unsafe fn create_buffer(&self, descriptor: &hal::BufferDescriptor) -> Result<(Buffer, u64), DeviceError> {
        let bytes = descriptor.size.next_multiple_of(4);
        let is_staging = descriptor.memory_flags.contains(hal::MemoryFlags::TRANSIENT);
        if is_staging || descriptor.label == Some(VIDEO_PARAMETERS) {
            return Ok((Buffer::staging(bytes)?, bytes));
        }
        self.reserve(bytes)?;
        Ok((Buffer::simulated(self.storage(descriptor.label, bytes, None), descriptor.usage), bytes))
    }

    unsafe fn destroy_buffer(&self, buffer: Buffer) {
        if let Some(storage) = buffer.storage() {
            self.free(&storage);
        }
    }

    unsafe fn map_buffer(
        &self,
        buffer: &Buffer,
        range: hal::MemoryRange,
    ) -> Result<hal::BufferMapping, DeviceError> {
        buffer.map(range, &self.queue)
    }

    unsafe fn unmap_buffer(&self, buffer: &Buffer) {
        buffer.unmap(&self.queue);
    }

    unsafe fn flush_mapped_ranges<I>(&self, _: &Buffer, _: I) {}

    unsafe fn invalidate_mapped_ranges<I>(&self, _: &Buffer, _: I) {}

    unsafe fn create_texture(&self, descriptor: &hal::TextureDescriptor) -> Result<Texture, DeviceError> {
        let shape = Texture::shape(descriptor).ok_or(DeviceError::Unexpected)?;
        self.reserve(shape.bytes())?;
        Ok(Texture::new(descriptor, shape, |info| self.storage(descriptor.label, info.bytes(), Some(info))))
    }

    unsafe fn destroy_texture(&self, texture: Texture) {
        for storage in texture.storages() {
            self.free(storage);
        }
    }

    unsafe fn create_texture_view(
        &self,
        texture: &Texture,
        descriptor: &hal::TextureViewDescriptor,
    ) -> Result<View, DeviceError> {
        Ok(texture.view(descriptor))
    }

    unsafe fn create_sampler(&self, descriptor: &hal::SamplerDescriptor) -> Result<Sampler, DeviceError> {
        Ok(Sampler::new(descriptor))
    }

    unsafe fn create_command_encoder(
        &self,
        _: &hal::CommandEncoderDescriptor<Queue>,
    ) -> Result<Recorder, DeviceError> {
        Ok(Recorder::new(self.queue.simulator.clone()))
    }

    unsafe fn create_bind_group_layout(
        &self,
        descriptor: &hal::BindGroupLayoutDescriptor,
    ) -> Result<BindGroupLayout, DeviceError> {
        Ok(BindGroupLayout::new(descriptor))
    }

    unsafe fn create_pipeline_layout(
        &self,
        descriptor: &hal::PipelineLayoutDescriptor<BindGroupLayout>,
    ) -> Result<PipelineLayout, DeviceError> {
        Ok(PipelineLayout::new(descriptor))
    }

    unsafe fn create_bind_group(&self, descriptor: &BindGroupDescriptor) -> Result<BindGroup, DeviceError> {
        BindGroup::new(descriptor).ok_or(DeviceError::Unexpected)
    }

    unsafe fn create_shader_module(
        &self,
        descriptor: &hal::ShaderModuleDescriptor,
        input: hal::ShaderInput,
    ) -> Result<ShaderModule, hal::ShaderError> {
        match input {
            hal::ShaderInput::Naga(read) => {
                Ok(ShaderModule(Program::of_stage(descriptor.label.unwrap_or(""), read)))
            }
            _ => Err(hal::ShaderError::Compilation("the simulator takes no driver's own code".into())),
        }
    }

    unsafe fn create_compute_pipeline(
        &self,
        descriptor: &hal::ComputePipelineDescriptor<PipelineLayout, ShaderModule, Unused>,
    ) -> Result<ComputePipeline, PipelineError> {
        let pipeline = Arc::new(work::ComputePipeline {
            id: self.pipelines_made.fetch_add(1, Ordering::Relaxed),
            label: descriptor.label.unwrap_or("").into(),
            program: descriptor.stage.module.0.clone(),
            bind_groups: descriptor.layout.bind_groups.clone(),
        });
        Ok(ComputePipeline { pipeline, subgroup_size: self.queue.simulator.options().schedule.subgroup_size })
    }

    unsafe fn destroy_compute_pipeline(&self, destroyed: ComputePipeline) {
        let id = destroyed.pipeline.id;
        self.queue.home.post(move |engine| engine.retire_pipeline(id));
    }

    unsafe fn create_render_pipeline(
        &self,
        _: &hal::RenderPipelineDescriptor<PipelineLayout, ShaderModule, Unused>,
    ) -> Result<Unused, PipelineError> {
        Ok(Unused)
    }

    unsafe fn create_pipeline_cache(
        &self,
        _: &hal::PipelineCacheDescriptor,
    ) -> Result<Unused, hal::PipelineCacheError> {
        Ok(Unused)
    }

    unsafe fn create_query_set(
        &self,
        descriptor: &wgt::QuerySetDescriptor<hal::Label>,
    ) -> Result<QuerySet, DeviceError> {
        Ok(QuerySet(Arc::new(Mutex::new(vec![0; descriptor.count as usize]))))
    }

    unsafe fn create_fence(&self) -> Result<Fence, DeviceError> {
        Ok(Fence(0.into()))
    }

    unsafe fn get_fence_value(&self, fence: &Fence) -> Result<hal::FenceValue, DeviceError> {
        Ok(fence.0.load(Ordering::Acquire))
    }

    /// wgpu waits only for submits that have returned, and those are done.
    unsafe fn wait(
        &self,
        fence: &Fence,
        value: hal::FenceValue,
        _: Option<Duration>,
    ) -> Result<bool, DeviceError> {
        Ok(fence.0.load(Ordering::Acquire) >= value)
    }

    unsafe fn start_graphics_debugger_capture(&self) -> bool {
        false
    }

    fn get_internal_counters(&self) -> wgt::HalCounters {
        wgt::HalCounters::default()
    }

    fn check_if_oom(&self) -> Result<(), DeviceError> {
        Ok(())
    }

    ignored! { &Self:
        add_raw_buffer(&Buffer);
        add_raw_texture(&Texture);
        destroy_texture_view(View);
        destroy_sampler(Sampler);
        destroy_bind_group_layout(BindGroupLayout);
        destroy_pipeline_layout(PipelineLayout);
        destroy_bind_group(BindGroup);
        destroy_shader_module(ShaderModule);
        destroy_render_pipeline(Unused);
        destroy_pipeline_cache(Unused);
        destroy_query_set(QuerySet);
        destroy_fence(Fence);
        destroy_ray_tracing_pipeline(Unused);
        destroy_acceleration_structure(Unused);
        stop_graphics_debugger_capture();
    }

    // The rest is ray tracing, which the adapter does not offer.

    unsafe fn create_ray_tracing_pipeline(
        &self,
        _: &hal::RayTracingPipelineDescriptor<PipelineLayout, ShaderModule, Unused>,
    ) -> Result<Unused, PipelineError> {
        Err(DeviceError::Unexpected.into())
    }

    unsafe fn get_raytracing_pipeline_group_data(
        &self,
        _: &Unused,
        _: Range<u32>,
    ) -> Result<Vec<u8>, DeviceError> {
        Err(DeviceError::Unexpected)
    }

    unsafe fn create_acceleration_structure(
        &self,
        _: &hal::AccelerationStructureDescriptor,
    ) -> Result<Unused, DeviceError> {
        Err(DeviceError::Unexpected)
    }

    unsafe fn get_acceleration_structure_build_sizes(
        &self,
        _: &hal::GetAccelerationStructureBuildSizesDescriptor<Buffer>,
    ) -> hal::AccelerationStructureBuildSizes {
        hal::AccelerationStructureBuildSizes::default()
    }

    unsafe fn get_acceleration_structure_device_address(&self, _: &Unused) -> u64 {
        0
    }

    fn tlas_instance_to_bytes(&self, _: hal::TlasInstance, _: &mut Vec<u8>) {}
}
