//! What the user is told when work cannot be done.

use std::sync::mpsc::channel;

use expect_test::expect;
use warpscope_webgpu::{NoticeKind, Options, Simulator};

use crate::support::{Gpu, native};
use crate::textures::texture;

/// The text of the one notice, which is a fault that has lost the device.
fn fault(options: Options, work: impl FnOnce(&Gpu, &Simulator)) -> String {
    let simulator = native(options);
    let gpu = Gpu::on(&simulator);
    let (sender, losses) = channel();
    gpu.device.set_device_lost_callback(move |reason, _| _ = sender.send(reason));
    work(&gpu, &simulator);

    assert_eq!(losses.try_recv(), Ok(wgpu::DeviceLostReason::Unknown));
    let [notice] = simulator.take_notices().try_into().unwrap();
    assert_eq!(notice.kind, NoticeKind::Fault);
    notice.text
}

#[test]
fn an_endless_loop_ends_at_the_limit_with_its_place() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> data: u32;
@compute @workgroup_size(1) fn main() {
    loop { if data == 1 { break; } }
}";
    let text = fault(Options { max_steps: Some(1000), ..Options::default() }, |gpu, simulator| {
        let pipeline = gpu.pipeline(wgsl);
        let group = gpu.bind(&pipeline, &[gpu.buffer(&[0]).as_entire_binding()]);
        gpu.pass(&pipeline, |pass| {
            pass.set_bind_group(0, &group, &[]);
            pass.insert_debug_marker(&simulator.marker(Some("my app.js:7:3")));
            pass.dispatch_workgroups(1, 1, 1);
        });
    });
    expect![[r#"
        error[limit]: the program was still running at the limit of 1000 steps
          --> kernels:3:12
          |
        3 |     loop { if data == 1 { break; } }
          |            ^^^^^^^^^^^^
          |
          = help: look for a loop that never ends, or raise the simulator's option for the most steps
          = note: in a dispatch of `main`, by the pipeline `work`
          = note: recorded at my app.js:7:3
          = note: the rest of the submit did not run"#]]
    .assert_eq(&text);
}

#[test]
fn a_compressed_texture_cannot_be_read() {
    let wgsl = "@group(0) @binding(0) var picture: texture_2d<f32>;
@compute @workgroup_size(1) fn main() { _ = textureLoad(picture, vec2(0), 0); }";
    let text = fault(Options::default(), |gpu, _| {
        let picture =
            texture(gpu, wgpu::TextureFormat::Bc1RgbaUnorm, wgpu::TextureDimension::D2, [4, 4, 1], 1);
        let view = picture.create_view(&Default::default());
        gpu.dispatch(&gpu.pipeline(wgsl), &[wgpu::BindingResource::TextureView(&view)]);
    });
    expect![[r#"
        error[unsimulated]: the simulator cannot read `picture`, whose format Bc1RgbaUnorm is compressed
          --> kernels:1:27
          |
        1 | @group(0) @binding(0) var picture: texture_2d<f32>;
          |                           ^^^^^^^
          |
          = help: bind a texture of an uncompressed format
          = note: in a dispatch of `main`, by the pipeline `work`
          = note: the rest of the submit did not run"#]]
    .assert_eq(&text);
}
