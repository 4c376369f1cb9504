//! Textures in a launch.

use serde_json::json;
use warpscope_base::layout::Scalar;
use warpscope_base::texel::{Format, Purpose, Support};
use warpscope_protocol::run::Device;

use super::wgsl;
use crate::support::{DEVICES, complaints, floats, run, words};

#[test]
fn every_format_loads_alike_on_both_devices() {
    for format in
        Format::all().filter(|format| !format.name().starts_with("depth") && !format.scalar().is_wide())
    {
        let scalar = format.scalar().name();
        let text = format!(
            "@group(0) @binding(0) var image: texture_2d<{scalar}>;
            @group(0) @binding(1) var<storage, read_write> seen: array<vec4f, 6>;
            @compute @workgroup_size(3, 2) fn main(@builtin(local_invocation_id) id: vec3u) {{
                seen[id.y * 3 + id.x] = vec4f(textureLoad(image, id.xy, 0));
            }}"
        );
        let image = json!({ "texture": { "size": [3, 2], "format": format.name() }, "fill": "random" });
        let [simulated, real] = DEVICES.map(|device| {
            run(&wgsl(&text, json!({ "buffers": { "image": image } })), device);
            floats("seen")
        });
        let agree = simulated.iter().zip(&real).all(|(a, b)| (a - b).abs() <= 3e-3 * a.abs().max(1.0));
        assert!(agree && simulated[0] != simulated[4], "{format:?}: {simulated:?} and {real:?}");
    }
}

#[test]
fn every_storage_format_holds_what_was_stored() {
    let mut on_the_gpu = 0;
    for format in Format::all().filter(|format| format.support(Purpose::StorageWrite) != Support::Never) {
        let scalar = format.scalar();
        // Two bits hold the last of each.
        let given = match scalar {
            Scalar::F32 if format.name().ends_with("snorm") => [-0.6, 0.3, 0.9, -1.0],
            Scalar::F32 => [0.6, 0.3, 0.9, 1.0],
            Scalar::I32 => [-100.0, 7.0, 90.0, -1.0],
            _ => [200.0, 7.0, 90.0, 3.0],
        };
        let [red, green, blue, alpha] = given;
        let texel = format!("vec4<{}>({red}, {green}, {blue}, {alpha})", scalar.name());
        let (access, action) = match format.support(Purpose::StorageReadWrite) {
            Support::Never => ("write", format!("textureStore(image, vec2(1, 0), {texel});")),
            _ => (
                "read_write",
                format!(
                    "textureStore(image, vec2(0, 0), {texel}); textureBarrier(); textureStore(image, vec2(1, 0), textureLoad(image, vec2(0, 0)));"
                ),
            ),
        };
        let text = format!(
            "@group(0) @binding(0) var image: texture_storage_2d<{}, {access}>;
            @compute @workgroup_size(1) fn main() {{ {action} }}",
            format.name()
        );
        let launch = json!({ "buffers": { "image": { "texture": { "size": [2, 1] } } }, "dispatches": [{ "workgroups": 1 }] });
        let project = wgsl(&text, launch);

        for device in DEVICES {
            if device == Device::Gpu && complaints(&project, device).contains("launch-error: this GPU") {
                continue;
            }
            on_the_gpu += usize::from(device == Device::Gpu);
            run(&project, device);
            let held = format.load(&words("image"), format.bytes()).map(|bits| scalar.number(bits));
            let step = if format.bytes() * 8 / format.channels() < 16 { 0.016 } else { 0.0005 };
            let mut channels = held.iter().zip(given).take(format.channels() as usize);
            assert!(
                channels.all(|(held, given)| (held - given).abs() < step),
                "{format:?} on {device:?}: {held:?}"
            );
        }
    }
    assert!(on_the_gpu >= 30, "only {on_the_gpu}");
}

#[test]
fn a_dispatch_reads_one_level_and_writes_the_next() {
    let text = "@group(0) @binding(0) var fine: texture_2d<u32>;
        @group(0) @binding(1) var coarse: texture_storage_2d<r32uint, write>;
        @compute @workgroup_size(1) fn halve(@builtin(global_invocation_id) id: vec3u) {
            var sum = 0u;
            for (var i = 0u; i < 4; i++) { sum += textureLoad(fine, id.xy * 2 + vec2(i % 2, i / 2), 0).x; }
            textureStore(coarse, id.xy, vec4(sum));
        }";
    let halve = |level: u32| json!({ "bind": { "fine": { "buffer": "pyramid", "level": level }, "coarse": { "buffer": "pyramid", "level": level + 1 } } });
    let pyramid = json!({ "texture": { "size": [4, 4], "levels": 3 }, "fill": "index" });
    for device in DEVICES {
        run(
            &wgsl(text, json!({ "buffers": { "pyramid": pyramid }, "dispatches": [halve(0), halve(1)] })),
            device,
        );
        assert_eq!(words("pyramid")[15..], [15, 10, 18, 42, 50, 120]);
    }
}

#[test]
fn texels_are_given_as_words_bytes_or_values() {
    let text = "@group(0) @binding(0) var image: texture_1d<f32>; @compute @workgroup_size(1) fn main() {}";
    for (form, data) in [
        ("u32", json!([0xff33_00ffu32, 0xff])),
        ("u32", json!([255, 0, 51, 255, 255, 0, 0, 0])),
        ("f32", json!([1, 0, 0.2, 1, 1, 0, 0, 0])),
        ("value", json!([[1, 0, 0.2, 1], [1, 0, 0, 0]])),
    ] {
        run(
            &wgsl(text, json!({ "buffers": { "image": { "texture": { "size": 2 }, form: data } } })),
            Device::Simulator,
        );
        assert_eq!(words("image"), [0xff33_00ff, 0xff]);
    }
}
