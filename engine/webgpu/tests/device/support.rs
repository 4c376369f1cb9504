//! Devices, and short ways to make and read things on them.

use pollster::block_on;
use warpscope_webgpu::{Options, Rules, Simulator};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages as Usage, Features};

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

pub fn native(options: Options) -> Simulator {
    Simulator::new(Options { rules: Rules::Native, ..options })
}

pub fn simulated() -> Gpu {
    Gpu::on(&native(Options::default()))
}

pub fn software() -> Gpu {
    Gpu::open(&wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    }))
}

impl Gpu {
    pub fn on(simulator: &Simulator) -> Self {
        Self::open(&wgpu::Instance::from_core(simulator.instance()))
    }

    fn open(instance: &wgpu::Instance) -> Self {
        let adapter = block_on(instance.request_adapter(&Default::default())).expect("there is an adapter");
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features().difference(Features::all_experimental_mask()),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue }
    }

    pub fn empty_buffer(&self, size: u64, usage: Usage) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// For any use by a shader or a copy.
    pub fn buffer(&self, words: &[u32]) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("data"),
            contents: bytemuck::cast_slice(words),
            usage: Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT | Usage::COPY_SRC | Usage::COPY_DST,
        })
    }

    pub fn pipeline(&self, wgsl: &str) -> wgpu::ComputePipeline {
        self.pipeline_of(wgpu::ShaderSource::Wgsl(wgsl.into()), None, &[])
    }

    pub fn pipeline_of(
        &self,
        source: wgpu::ShaderSource,
        layout: Option<&wgpu::PipelineLayout>,
        constants: &[(&str, f64)],
    ) -> wgpu::ComputePipeline {
        let module =
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("kernels"), source });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("work"),
            layout,
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
            cache: None,
        })
    }

    /// At the bindings from 0 up.
    pub fn bind(
        &self,
        pipeline: &wgpu::ComputePipeline,
        resources: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    pub fn pass(&self, pipeline: &wgpu::ComputePipeline, record: impl FnOnce(&mut wgpu::ComputePass)) {
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            record(&mut pass);
        });
    }

    /// One workgroup.
    pub fn dispatch(&self, pipeline: &wgpu::ComputePipeline, resources: &[wgpu::BindingResource]) {
        let group = self.bind(pipeline, resources);
        self.pass(pipeline, |pass| {
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
        });
    }

    pub fn map(&self, slice: wgpu::BufferSlice, mode: wgpu::MapMode) {
        slice.map_async(mode, Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    pub fn read(&self, buffer: &wgpu::Buffer) -> Vec<u32> {
        self.read_part(buffer, 0, buffer.size())
    }

    pub fn read_part(&self, buffer: &wgpu::Buffer, offset: u64, size: u64) -> Vec<u32> {
        let readback = self.empty_buffer(size, Usage::MAP_READ | Usage::COPY_DST);
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, offset, &readback, 0, size));
        self.map(readback.slice(..), wgpu::MapMode::Read);
        bytemuck::cast_slice(&readback.get_mapped_range(..).unwrap()).to_vec()
    }
}
