//! Uploads between dispatches, copies of texels, views, and bindings by number.

use expect_test::expect;
use serde_json::{Value as Json, json};
use warpscope_protocol::run::Device;

use super::wgsl;
use crate::support::{DEVICES, complaints, run, words};

const ADD: &str = "@group(0) @binding(0) var<storage, read_write> sums: array<u32, 2>;
@group(1) @binding(3) var<storage> terms: array<u32, 2>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { sums[i] += terms[i]; }";

const READ: &str = "@group(0) @binding(0) var image: texture_2d<u32>;
@group(0) @binding(1) var<storage, read_write> seen: array<u32, 3>;
@compute @workgroup_size(1) fn main() {
    seen = array(textureLoad(image, vec2(1, 0), 0).r, textureDimensions(image).x, textureNumLevels(image));
}";

fn with_textures(steps: Json) -> Json {
    let texture =
        json!({ "texture": { "size": [8, 4, 2], "format": "r32uint", "levels": 3, "dimension": "2d" } });
    let buffers =
        json!({ "image": texture, "other": texture, "rows": { "bytes": 512 }, "seen": { "bytes": 12 } });
    json!({ "buffers": buffers, "dispatches": steps })
}

#[test]
fn each_dispatch_sees_the_uploads_before_it() {
    let dispatch = json!({ "workgroups": [1], "bind": { "1:3": "given", "2:0": "sums" } });
    let launch = json!({
        "buffers": { "given": { "u32": [1, 2] } },
        "dispatches": [dispatch, { "write": { "buffer": "given", "offset": 4, "u32": [50] } }, dispatch],
    });
    for device in DEVICES {
        run(&wgsl(ADD, launch.clone()), device);
        assert_eq!(words("sums"), [2, 52]);
    }
}

#[test]
fn a_box_of_texels_goes_through_a_buffer_and_a_texture_into_a_view() {
    let rows = json!({ "buffer": "rows", "offset": 8, "bytesPerRow": 256 });
    let copy = |from: &Json, to: &Json| json!({ "copy": { "from": from, "to": to, "extent": [2, 2, 1] } });
    let corner = json!({ "buffer": "image", "origin": [6, 2, 0] });
    let between = json!({ "buffer": "other", "level": 1, "origin": [2, 0, 0] });
    let view = json!({ "buffer": "image", "level": 1, "levels": 1, "layer": 1, "layers": 1 });
    let launch = with_textures(json!([
        { "write": { "buffer": "image", "origin": [6, 2, 0], "extent": [2, 2, 1], "u32": [5, 6, 7, 8] } },
        copy(&corner, &rows),
        copy(&rows, &between),
        copy(&between, &json!({ "buffer": "image", "level": 1, "origin": [0, 0, 1] })),
        { "workgroups": [1], "bind": { "image": view } },
    ]));
    for device in DEVICES {
        run(&wgsl(READ, launch.clone()), device);
        assert_eq!([&words("rows")[..5], &words("rows")[64..69]], [[0, 0, 5, 6, 0], [0, 0, 7, 8, 0]]);
        assert_eq!(words("seen"), [6, 4, 1]);
    }
}

#[test]
fn what_webgpu_would_refuse_is_refused() {
    let steps = [
        json!({ "write": { "buffer": "rows", "offset": 2, "u32": [1] } }),
        json!({ "write": { "buffer": "rows" } }),
        json!({ "write": { "buffer": "image", "level": 2, "u32": [1] } }),
        json!({ "write": { "buffer": "image", "level": 3, "u32": [1] } }),
        json!({ "copy": { "from": "image", "to": "other", "extent": [9, 1, 1] } }),
        json!({ "copy": { "from": "image", "to": "image", "extent": [1, 1, 1] } }),
        json!({ "copy": { "from": "image", "to": "rows", "extent": [2, 2, 1] } }),
        json!({ "copy": { "from": "image", "to": { "buffer": "rows", "bytesPerRow": 256 }, "extent": [2, 3, 1] } }),
        json!({ "workgroups": [1], "bind": { "image": { "buffer": "image", "layer": 2 } } }),
    ];
    let read = json!({ "workgroups": [1], "bind": { "image": { "buffer": "other", "layers": 1 } } });
    let said =
        steps.map(|step| complaints(&wgsl(READ, with_textures(json!([read, step]))), Device::Simulator));
    expect![[r#"
        launch.json:47:7: launch-error: the offset is 2 bytes, and WebGPU copies and clears in multiples of 4
          `offset` and `size` count bytes, not elements
        launch.json:47:7: launch-error: this needs its bytes: a `file`, or a list under `u32`, `i32` or `f32`
        launch.json:47:7: launch-error: this has 4 bytes, but 2 × 1 × 2 texels of `r32uint` need 16
        launch.json:47:7: launch-error: `image` has no level 3: it has 3
        launch.json:48:9: launch-error: 9 × 1 × 1 texels from (0, 0, 0) leave level 0 of `image`, which is 8 × 4 × 2
        launch.json:46:5: launch-error: a layer of `image` is copied to itself, and WebGPU forbids that
          copy through another texture
        launch.json:49:9: launch-error: `bytesPerRow` needs a multiple of 256 that is 256 or more
        launch.json:49:9: launch-error: the rows end at byte 520, and `rows` has 512
        launch.json:51:9: launch-error: `image` cannot see 1 layer of `image` from layer 2
    "#]].assert_eq(&said.concat());
}
