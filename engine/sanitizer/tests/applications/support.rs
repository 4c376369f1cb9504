//! A small application, which says where it is as the package's JavaScript does.

use pollster::block_on;
use warpscope_base::finding::Severity;
use warpscope_sanitizer::{Sanitizer, Settings};
use warpscope_webgpu::{Options, Rules, Simulator};
use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

pub const RACE: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
var<workgroup> tile: array<u32, 64>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  tile[i] = i + 1u;
  data[i] = tile[63u - i];
}";

/// Its result depends on the order of threads, which only a rerun shows.
pub const LAST_WINS: &str = "@group(0) @binding(0) var<storage, read_write> data: array<atomic<u32>>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  atomicStore(&data[0], i);
}";

pub struct App {
    pub sanitizer: Sanitizer,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    simulator: Simulator,
    /// Whether it marks its commands. An application in Rust does not.
    pub has_markers: bool,
}

impl App {
    pub fn new() -> Self {
        Self::with(Settings::default())
    }

    pub fn with(settings: Settings) -> Self {
        let sanitizer = Sanitizer::new(settings);
        Self::open(Options { watcher: Some(sanitizer.watcher()), ..Options::default() }, sanitizer)
    }

    pub fn unchecked() -> Self {
        Self::open(Options::default(), Sanitizer::new(Settings::default()))
    }

    fn open(options: Options, sanitizer: Sanitizer) -> Self {
        let simulator = Simulator::new(Options { rules: Rules::Native, ..options });
        let instance = wgpu::Instance::from_core(simulator.instance());
        let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
        let descriptor =
            wgpu::DeviceDescriptor { required_features: wgpu::Features::SUBGROUP, ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).unwrap();
        Self { sanitizer, device, queue, simulator, has_markers: true }
    }

    /// Mapped at creation.
    pub fn buffer(&self, label: &str, words: &[u32]) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some(label),
            contents: bytemuck::cast_slice(words),
            usage: Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT | Usage::COPY_SRC | Usage::COPY_DST,
        })
    }

    pub fn readback(&self, size: u64) -> wgpu::Buffer {
        let usage = Usage::MAP_READ | Usage::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn pipeline(&self, label: &str, wgsl: &str) -> wgpu::ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let module =
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&format!("{label} pipeline")),
            layout: None,
            module: &module,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    pub fn write(&self, buffer: &wgpu::Buffer, first_word: u64, words: &[u32]) {
        self.simulator.set_place(Some("app.js:10:3"));
        self.queue.write_buffer(buffer, first_word * 4, bytemuck::cast_slice(words));
        self.simulator.set_place(None);
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Before a copy or a clear.
    pub fn mark(&self, encoder: &mut wgpu::CommandEncoder) {
        if self.has_markers {
            encoder.insert_debug_marker(&self.simulator.marker(Some("app.js:30:3")));
        }
    }

    /// One workgroup, with the resources at the bindings from 0 up.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::ComputePipeline,
        resources: &[wgpu::BindingResource],
    ) {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });

        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        if self.has_markers {
            pass.insert_debug_marker(&self.simulator.marker(Some("app.js:20:3")));
        }
        pass.dispatch_workgroups(1, 1, 1);
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.encoder();
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// A new module and pipeline on a new buffer, in a submit of their own.
    pub fn run(&self, label: &str, wgsl: &str, words: &[u32]) -> wgpu::Buffer {
        let buffer = self.buffer("values", words);
        self.submit(|encoder| {
            self.record(encoder, &self.pipeline(label, wgsl), &[buffer.as_entire_binding()])
        });
        buffer
    }

    pub fn read(&self, buffer: &wgpu::Buffer) -> Vec<u32> {
        let readback = self.readback(buffer.size());
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &readback, 0, None));
        self.map(&readback)
    }

    pub fn map(&self, readback: &wgpu::Buffer) -> Vec<u32> {
        readback.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::pod_collect_to_vec(&readback.get_mapped_range(..).unwrap())
    }

    /// Of its errors and warnings.
    pub fn kinds(&self) -> Vec<&'static str> {
        let kinds = self.sanitizer.findings().into_iter().map(|reported| reported.kind());
        kinds.filter(|kind| kind.severity() != Severity::Note).map(|kind| kind.name()).collect()
    }
}
