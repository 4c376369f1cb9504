//! wgpu's command encoder, on a [`Recorder`].

use std::ops::Range;

use wgpu_hal::{self as hal, DeviceError};
use wgpu_types as wgt;

use super::recorder::{buffer_to_buffer, buffer_to_texture, texture_to_buffer, texture_to_texture};
use super::{
    Api, BindGroup, Buffer, CommandBuffer, ComputePipeline, PipelineLayout, QuerySet, Recorder, Texture,
    Unused, View, ignored,
};
use crate::work::{Action, Groups};

type GroupData<'a> = hal::PipelineGroupData<'a, Buffer>;

impl hal::CommandEncoder for Recorder {
    type A = Api;

    unsafe fn begin_encoding(&mut self, label: hal::Label) -> Result<(), DeviceError> {
        self.begin(label);
        Ok(())
    }

    unsafe fn discard_encoding(&mut self) {
        self.reset();
    }

    unsafe fn end_encoding(&mut self) -> Result<CommandBuffer, DeviceError> {
        Ok(CommandBuffer(self.finish()))
    }

    unsafe fn reset_all<I>(&mut self, _: I) {
        self.reset();
    }

    unsafe fn clear_buffer(&mut self, buffer: &Buffer, range: hal::MemoryRange) {
        let offset = range.start as u32;
        let bytes = (range.end - range.start) as u32;
        self.record(buffer.storage().map(|buffer| Action::Clear { buffer, offset, bytes }));
    }

    unsafe fn copy_buffer_to_buffer<T>(&mut self, from: &Buffer, to: &Buffer, regions: T)
    where
        T: Iterator<Item = hal::BufferCopy>,
    {
        self.record(regions.filter_map(|region| buffer_to_buffer(from, to, region)));
    }

    unsafe fn copy_buffer_to_texture<T>(&mut self, from: &Buffer, to: &Texture, regions: T)
    where
        T: Iterator<Item = hal::BufferTextureCopy>,
    {
        self.record(regions.map(|region| buffer_to_texture(from, to, &region)));
    }

    unsafe fn copy_texture_to_buffer<T>(
        &mut self,
        from: &Texture,
        _: wgt::TextureUses,
        to: &Buffer,
        regions: T,
    ) where
        T: Iterator<Item = hal::BufferTextureCopy>,
    {
        self.record(regions.filter_map(|region| texture_to_buffer(from, to, &region)));
    }

    unsafe fn copy_texture_to_texture<T>(
        &mut self,
        from: &Texture,
        _: wgt::TextureUses,
        to: &Texture,
        regions: T,
    ) where
        T: Iterator<Item = hal::TextureCopy>,
    {
        self.record(regions.map(|region| texture_to_texture(from, to, &region)));
    }

    unsafe fn write_timestamp(&mut self, set: &QuerySet, index: u32) {
        self.record([Action::Timestamp { queries: set.0.clone(), index }]);
    }

    /// Each query that the adapter offers has one value, so the stride is its size.
    unsafe fn copy_query_results(
        &mut self,
        set: &QuerySet,
        range: Range<u32>,
        buffer: &Buffer,
        offset: u64,
        _: wgt::BufferSize,
    ) {
        let queries = set.0.clone();
        self.record(buffer.storage().map(|to| Action::Resolve { queries, range, to, offset: offset as u32 }));
    }

    unsafe fn insert_debug_marker(&mut self, label: &str) {
        self.mark(label);
    }

    unsafe fn begin_debug_marker(&mut self, label: &str) {
        self.debug_groups = self.debug_groups.iter().cloned().chain([label.to_owned()]).collect();
    }

    unsafe fn end_debug_marker(&mut self) {
        if let Some((_, outer)) = self.debug_groups.split_last() {
            self.debug_groups = outer.into();
        }
    }

    unsafe fn begin_compute_pass(&mut self, descriptor: &hal::ComputePassDescriptor<QuerySet>) {
        self.begin_pass(descriptor.label, descriptor.timestamp_writes.as_ref());
    }

    unsafe fn end_compute_pass(&mut self) {
        self.end_pass();
    }

    unsafe fn set_compute_pipeline(&mut self, pipeline: &ComputePipeline) {
        self.pass.pipeline = Some(pipeline.pipeline.clone());
    }

    unsafe fn set_bind_group(
        &mut self,
        _: &PipelineLayout,
        index: u32,
        group: &BindGroup,
        dynamic_offsets: &[u32],
    ) {
        self.pass.bind_groups[index as usize] = Some((group.clone(), dynamic_offsets.to_vec()));
    }

    unsafe fn set_immediates(&mut self, _: &PipelineLayout, offset: u32, words: &[u32]) {
        self.pass.set_immediates(offset, words);
    }

    unsafe fn dispatch_workgroups(&mut self, counts: [u32; 3]) {
        self.dispatch(Groups::Direct(counts));
    }

    unsafe fn dispatch_workgroups_indirect(&mut self, buffer: &Buffer, offset: u64) {
        if let Some(buffer) = buffer.storage() {
            self.dispatch(Groups::Indirect { buffer, offset: offset as u32 });
        }
    }

    unsafe fn begin_render_pass(
        &mut self,
        descriptor: &hal::RenderPassDescriptor<QuerySet, View>,
    ) -> Result<(), DeviceError> {
        self.render_pass(descriptor);
        Ok(())
    }

    unsafe fn end_render_pass(&mut self) {
        self.end_pass();
    }

    // Commands run one after another, and need no barriers.

    unsafe fn transition_buffers<'a, T>(&mut self, barriers: T)
    where
        T: Iterator<Item = hal::BufferBarrier<'a, Buffer>>,
    {
        barriers.for_each(|barrier| self.barrier(&barrier));
    }

    unsafe fn transition_textures<'a, T>(&mut self, _: T)
    where
        T: Iterator<Item = hal::TextureBarrier<'a, Texture>>,
    {
    }

    // Nothing is drawn.
    ignored! { &mut Self:
        begin_query(&QuerySet, u32);
        end_query(&QuerySet, u32);
        reset_queries(&QuerySet, Range<u32>);
        set_render_pipeline(&Unused);
        set_index_buffer(hal::BufferBinding<Buffer, u64>, wgt::IndexFormat);
        set_vertex_buffer(u32, hal::BufferBinding<Buffer, u64>);
        set_viewport(&hal::Rect<f32>, Range<f32>);
        set_scissor_rect(&hal::Rect<u32>);
        set_stencil_reference(u32);
        set_blend_constants(&[f32; 4]);
        draw(u32, u32, u32, u32);
        draw_indexed(u32, u32, i32, u32, u32);
        draw_indirect(&Buffer, u64, u32);
        draw_indexed_indirect(&Buffer, u64, u32);
        draw_indirect_count(&Buffer, u64, &Buffer, u64, u32);
        draw_indexed_indirect_count(&Buffer, u64, &Buffer, u64, u32);
    }

    // The rest is mesh shading and ray tracing, which the adapter does not offer.
    ignored! { &mut Self:
        draw_mesh_tasks(u32, u32, u32);
        draw_mesh_tasks_indirect(&Buffer, u64, u32);
        draw_mesh_tasks_indirect_count(&Buffer, u64, &Buffer, u64, u32);
        read_acceleration_structure_compact_size(&Unused, &Buffer);
        place_acceleration_structure_barrier(hal::AccelerationStructureBarrier);
        copy_acceleration_structure_to_acceleration_structure(&Unused, &Unused, wgt::AccelerationStructureCopy);
        begin_ray_tracing_pass(&hal::RayTracingPassDescriptor);
        end_ray_tracing_pass();
        set_ray_tracing_pipeline(&Unused);
        trace_rays([u32; 3], GroupData, GroupData, GroupData);
        trace_rays_indirect(&Buffer, u64, GroupData, GroupData, GroupData);
    }

    unsafe fn build_acceleration_structures<'a, T>(&mut self, _: u32, _: T)
    where
        Api: 'a,
        T: IntoIterator<Item = hal::BuildAccelerationStructureDescriptor<'a, Buffer, Unused>>,
    {
    }

    unsafe fn set_acceleration_structure_dependencies(_: &[&CommandBuffer], _: &[&Unused]) {}
}
