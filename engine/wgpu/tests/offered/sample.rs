//! The sample of docs/applications.md.

use pollster::block_on;

const REVERSE: &str = "var<workgroup> tile: array<u32, 64>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
    tile[i] = i;
    let mirrored = tile[63 - i];
}";

#[test]
#[should_panic = "data-race"]
fn the_barrier_is_missing() {
    let instance = warpscope_wgpu::instance(); // in place of wgpu::Instance::default()
    let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = block_on(adapter.request_device(&Default::default())).unwrap();
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("reverse"),
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("reverse.wgsl"),
            source: wgpu::ShaderSource::Wgsl(REVERSE.into()),
        }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
}
