//! The forms that a launch's buffers and dispatches can take.

use serde_json::json;
use warpscope_base::source::DataFile;
use warpscope_protocol::run::{Analyze, Device, Run};

use super::wgsl;
use crate::support::{DEVICES, ask, floats, run, value, words};

const STEP: &str = "
@group(0) @binding(0) var<storage> source: array<u32>;
@group(1) @binding(3) var<storage, read_write> result: array<u32>;
@compute @workgroup_size(4) fn step(@builtin(global_invocation_id) id: vec3u) {
    result[id.x] = source[(id.x + 1) % 4] * 2;
}";

#[test]
fn ping_pong_is_one_submit() {
    let launch = json!({
        "buffers": { "a": { "u32": [1, 2, 3, 4] } },
        "dispatches": [{ "bind": { "source": "a", "result": "b" } }, { "bind": { "source": "b", "result": "a" } }],
        "repeat": 3,
    });
    for device in DEVICES {
        let stats = run(&wgsl(STEP, launch.clone()), device).stats;
        assert_eq!((words("a"), words("b")), (vec![192, 256, 64, 128], vec![64, 96, 128, 32]));
        assert_eq!((stats.dispatches, stats.submits, stats.uploads), (6, 1, 1));
    }
}

const INDIRECT: &str = "
@group(0) @binding(0) var<storage, read_write> sizes: array<u32, 4>;
@group(0) @binding(1) var<storage, read_write> visits: atomic<u32>;
@compute @workgroup_size(1) fn plan() { sizes = array(99, 3, 2, 1); }
@compute @workgroup_size(5) fn work() { atomicAdd(&visits, 1); }";

#[test]
fn an_indirect_dispatch_takes_its_size_from_an_earlier_one_on_any_device() {
    let dispatches = json!([{ "entry": "plan", "workgroups": 1 }, { "entry": "work", "indirect": { "buffer": "sizes", "offset": 4 } }]);
    let project = wgsl(INDIRECT, json!({ "dispatches": dispatches }));
    for device in DEVICES {
        assert_eq!(value(&run(&project, device), "visits"), 30);
    }
    for kernel in ["plan", "work"] {
        let simulated_kernels = vec![(kernel.into(), u32::MAX)];
        let report = ask(Run {
            recording: project.clone().into(),
            device: Device::Gpu,
            simulated_kernels,
            max_steps: None,
        })
        .unwrap();
        assert_eq!((words("visits"), report.stats.steps > 0), (vec![30], true));
    }
}

const PASTED: &str = "
struct Params { scale: f32, count: u32 }
@id(7) override BLOCK: u32;
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;
@vertex fn vertex() -> @builtin(position) vec4f { return vec4f(params.scale); }
@compute @workgroup_size(BLOCK) fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.count { output[id.x] = input[id.x] * params.scale + 1.0; }
}";

#[test]
fn a_pasted_shader_does_work_and_its_full_launch_needs_no_guess() {
    let expected: Vec<f32> = (1..=256).map(|number| number as f32).collect();
    for device in DEVICES {
        assert_eq!(run(&wgsl(PASTED, json!({})), device).assumptions.len(), 5);
        assert_eq!(floats("output"), expected);
    }
    let defaults = ask(Analyze(wgsl(PASTED, json!({})))).unwrap().defaults.unwrap();
    let full = warpscope_launch::Launch::default().completed_by(&defaults);
    assert_eq!(run(&wgsl(PASTED, json!(full)), Device::Simulator).assumptions, [""; 0]);
    assert_eq!(floats("output"), expected);
}

#[test]
fn given_data_sizes_the_rest() {
    run(
        &wgsl(PASTED, json!({ "buffers": { "input": { "f32": [5, 6, 7] } }, "overrides": { "7": 2 } })),
        Device::Simulator,
    );
    assert_eq!(floats("output"), [6.0, 7.0, 8.0]);
}

#[test]
fn fills_skip_the_header_and_padding_and_never_change() {
    let text = "struct Item { at: vec2f, id: u32 } struct All { count: u32, items: array<Item> }
        @group(0) @binding(0) var<storage, read_write> all_items: All;
        @compute @workgroup_size(1) fn main() { all_items.count = arrayLength(&all_items.items); }";
    let filled = |fill| run(&wgsl(text, json!({ "buffers": { "all_items": fill } })), Device::Simulator);
    filled(json!({ "length": 100_000, "fill": "index" }));
    let last = 99_999f32.to_bits();
    assert_eq!(
        (&words("all_items")[..2], &words("all_items")[399_998..]),
        (&[100_000, 0][..], &[last, last, 99_999, 0][..])
    );
    // SplitMix64's third number from seed 0 is 0x06c45d188009454f.
    assert_eq!(
        value(&filled(json!({ "length": 1, "fill": "random" })), "all_items")["items"][0]["id"],
        0x06c4_5d18
    );
}

#[test]
fn members_are_laid_over_a_guess_which_goes_on_following_the_sizes() {
    for length in [3, 70] {
        let buffers = json!({ "params": { "members": { "scale": 2 } }, "input": { "length": length, "fill": "index" } });
        run(&wgsl(PASTED, json!({ "buffers": buffers })), Device::Simulator);
        assert_eq!(floats("output"), (0..length).map(|index| index as f32 * 2.0 + 1.0).collect::<Vec<_>>());
    }
}

#[test]
fn members_are_laid_over_a_file_whose_values_the_page_is_told() {
    let buffers =
        json!({ "params": { "file": "p.csv", "members": { "scale": 10 } }, "input": { "f32": [1, 2, 3] } });
    let mut project = wgsl(PASTED, json!({ "buffers": buffers }));
    project.data.push(DataFile { name: "p.csv".into(), bytes: "count,scale\n2,5\n".into() });
    run(&project, Device::Simulator);
    assert_eq!(floats("output"), [11.0, 21.0, 0.0]);
    assert_eq!(ask(Analyze(project)).unwrap().values["params"], json!({ "count": 2, "scale": 10.0 }));
}

#[test]
fn a_flat_buffer_has_the_width_of_the_picture_that_it_or_its_input_came_from() {
    let shader = "@group(0) @binding(0) var<storage> source: array<u32>;
        @group(0) @binding(1) var<storage, read_write> copy: array<u32>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { copy[id.x] = source[id.x]; }";
    let mut project = wgsl(shader, json!({ "buffers": { "source": { "file": "wide.png" } } }));
    let picture = warpscope_data::Picture { width: 100, height: 48, rgba: vec![255; 100 * 48 * 4] };
    project.data.push(DataFile { name: "wide.png".into(), bytes: picture.to_png().unwrap().into() });
    let report = run(&project, Device::Simulator);
    assert_eq!((report.width_of("source"), report.width_of("copy")), (Some(100), Some(100)));
}
