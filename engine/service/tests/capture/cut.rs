//! Cutting a capture down to one dispatch.

use serde_json::json;
use warpscope_base::source::{DataFile, Project};
use warpscope_protocol::capture::{CutCapture, Reason};
use warpscope_protocol::link;
use warpscope_protocol::run::Device;

use super::{capture, chain, compare, dispatch, edited, kernel, list};
use crate::support::{ask, run, words};

/// As whoever gets its link opens it.
fn cut(project: &Project, dispatch: u32) -> Project {
    let cut = ask(CutCapture { recording: project.clone().into(), dispatch, max_steps: None }).unwrap();
    link::decode(&link::encode(&cut.into()).unwrap()).unwrap().project
}

#[test]
fn a_cut_has_one_module_with_its_inputs_and_results() {
    let cut = cut(&chain(), 1);
    assert_eq!(cut.files, chain().files[1..]);
    let rows = list(&cut).dispatches;
    assert_eq!((rows.len(), rows[0].label.as_str(), rows[0].debug_groups.len()), (1, "add", 2));
    run(&cut, Device::Simulator);
    assert_eq!([words("b"), words("c")], [[2, 4, 6, 8], [3, 5, 7, 9]]);
    let comparison = compare(&cut);
    assert_eq!((comparison.compared, comparison.differing), (1, 0));
}

#[test]
fn a_cut_has_the_inputs_that_the_gpu_had_and_knows_of_an_edit() {
    let cut = cut(&edited(chain(), 0, "* 2", "* 3"), 2);
    run(&cut, Device::Simulator);
    assert_eq!(words("b"), [9, 15, 21, 27]);
    assert_eq!(compare(&cut).first().unwrap().reason, Reason::Edited);
}

#[test]
fn a_cut_keeps_only_what_is_bound_of_a_large_buffer() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = (0..4 << 20).map(|_| random.u8(..)).collect();
    let part = |offset: u32| json!({ "buffer": "arena", "offset": offset, "size": 16 });
    let mut step = dispatch("k", part(2 << 20), "b");
    step.as_object_mut().unwrap().remove("workgroups");
    step["indirect"] = json!({ "buffer": "counts", "offset": 516 });
    let buffers =
        json!({ "arena": { "bytes": noise.len() }, "b": { "bytes": 16 }, "counts": { "bytes": 1024 } });
    let steps = json!([
        { "write": { "buffer": "arena", "file": "1.bin" } },
        { "write": { "buffer": "counts", "offset": 516, "u32": [1, 1, 1] } },
        step,
    ]);
    let data = vec![DataFile { name: "1.bin".into(), bytes: noise[..].into() }];
    let project = Project { data, ..capture(&[("k", kernel("output[i] = input[i];"))], buffers, steps) };

    let cut = cut(&project, 0);
    assert!(link::encode(&cut.clone().into()).unwrap().len() < 1000);
    run(&cut, Device::Simulator);
    assert_eq!(super::bytes_of(&words("b")), noise[2 << 20..][..16]);
}

#[test]
fn a_cut_keeps_views_samplers_overrides_and_immediates() {
    let text = "override GAIN: f32; var<immediate> shift: f32;
        @group(0) @binding(0) var image: texture_2d<f32>;
        @group(1) @binding(0) var smooth_: sampler;
        @group(0) @binding(2) var<storage, read_write> output: f32;
        @compute @workgroup_size(1) fn main() {
            output = textureSampleLevel(image, smooth_, vec2(0.5), 0).r * GAIN + shift;
        }";
    let buffers = json!({
        "image": { "texture": { "size": [4, 2, 2], "format": "r8unorm", "levels": 2 } },
        "linear": { "sampler": { "magFilter": "linear" } },
        "output": { "bytes": 4 },
    });
    let view = json!({ "buffer": "image", "level": 1, "layer": 1, "layers": 1 });
    let steps = json!([
        { "write": { "buffer": "image", "level": 1, "origin": [0, 0, 1], "u32": [0xff00] } },
        {
            "workgroups": [1],
            "overrides": { "GAIN": 4 },
            "immediates": [10f32.to_bits()],
            "bind": { "0:0": view, "1:0": "linear", "0:2": "output" },
        },
    ]);
    let project = capture(&[("k", text.into())], buffers, steps);
    for project in [cut(&project, 0), project] {
        assert_eq!(run(&project, Device::Simulator).findings, []);
        assert_eq!(words("output"), [12f32.to_bits()]);
    }
}
