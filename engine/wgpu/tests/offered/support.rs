//! A device, and a short way to run one statement on it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pollster::block_on;
use wgpu::BufferUsages as Usage;

pub const SOUND: &str = "data[i] = i + 7;";
pub const RACE: &str = "data[0] = i;";
pub const SAME_VALUE_RACE: &str = "data[0] = 1;";

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn new(instance: &wgpu::Instance) -> Self {
        let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
        let descriptor =
            wgpu::DeviceDescriptor { required_features: wgpu::Features::SUBGROUP, ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue }
    }

    /// Of four words.
    pub fn buffer(&self, label: &str, usage: Usage) -> wgpu::Buffer {
        let usage = usage | Usage::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size: 16, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// Two groups of two threads, which run a statement on line 4.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, statement: &str, data: &wgpu::Buffer) {
        let wgsl = format!(
            "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {{
    let i = id.x;
    {statement}
}}"
        );
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let module = wgpu::ShaderModuleDescriptor { label: Some("step.wgsl"), source };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("step"),
            layout: None,
            module: &self.device.create_shader_module(module),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: data.as_entire_binding() }],
        });

        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(2, 1, 1);
    }

    pub fn first_word(&self, readback: &wgpu::Buffer) -> u32 {
        readback.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::cast_slice(&readback.get_mapped_range(..).unwrap())[0]
    }

    /// Gives `data[0]`.
    pub fn run(&self, statement: &str) -> u32 {
        let data = self.buffer("totals", Usage::STORAGE | Usage::COPY_SRC);
        let readback = self.buffer("readback", Usage::MAP_READ);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.record(&mut encoder, statement, &data);
        encoder.copy_buffer_to_buffer(&data, 0, &readback, 0, None);
        self.queue.submit([encoder.finish()]);
        self.first_word(&readback)
    }

    pub fn panic_of(&self, statement: &str) -> Option<String> {
        let panic = catch_unwind(AssertUnwindSafe(|| self.run(statement))).err()?;
        Some(*panic.downcast::<String>().unwrap())
    }
}
