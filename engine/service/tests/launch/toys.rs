//! Shaders in compute.toys's dialect, with the launch that it implies.

use serde_json::{Value as Json, json};
use warpscope_base::action::{Action, Frame, Mouse};
use warpscope_base::link::Dialect;
use warpscope_base::source::Project;
use warpscope_protocol::debug::{Entrance, StartDebugging};
use warpscope_protocol::panel::{HELD_KEYS, Show, Subject};
use warpscope_protocol::run::{Analyze, Device, DialectOffer};

use super::wgsl;
use crate::support::{DEVICES, act, ask, complaints, floats, frames, run, set, use_on, words};

/// On a screen of 4 by 2.
fn toy(text: &str, mut buffers: Json) -> Project {
    buffers["screen"] = json!({ "texture": { "size": [4, 2] } });
    wgsl(text, json!({ "dialect": "compute.toys", "buffers": buffers }))
}

/// One thread runs `body`, which fills `result`.
fn single(declarations: &str, ty: &str, body: &str) -> Project {
    let head = "#workgroup_count main 1 1 1\n@compute @workgroup_size(1) fn main()";
    toy(&format!("{declarations}\n#storage result {ty}\n{head} {{\n{body}\n}}"), json!({}))
}

const PASSES: &str = "#storage digits uint
#dispatch_once seed
@compute @workgroup_size(4, 2) fn seed(@builtin(global_invocation_id) id: uint3) {
    passStore(2, int2(id.xy), float4(1));
}
#dispatch_count double 3
@compute @workgroup_size(4, 2) fn double(@builtin(global_invocation_id) id: uint3) {
    passStore(2, int2(id.xy), 2 * passLoad(2, int2(id.xy), 0));
    if all(id.xy == uint2(0)) { digits = digits * 10 + dispatch.id + 1; }
}
@compute @workgroup_size(2, 2) fn show(@builtin(global_invocation_id) id: uint3) {
    let doubled = passSampleLevelBilinearRepeat(2, float2(0.1), 0).x;
    textureStore(screen, id.xy, float4(doubled / 128, custom.green, float(id.x) / (SCREEN_WIDTH - 1), 0.3));
}";

#[test]
fn passes_run_in_order_and_the_screen_shows_as_light() {
    let last_pixel = || {
        let subject = Subject::Texture { path: "screen".into(), level: 0, layer: 0 };
        let rgba = ask(Show { subject, canvas: None }).unwrap().pixels.unwrap().rgba;
        rgba[28..].to_vec()
    };
    for device in DEVICES {
        run(&toy(PASSES, json!({ "custom": { "value": { "green": 0.25, "unread": 1 } } })), device);
        assert_eq!((words("digits"), last_pixel()), (vec![123], vec![71, 137, 255, 255]));
        act([vec![set("custom.green", 0)], frames(1)].concat());
        assert_eq!((words("digits"), last_pixel()), (vec![123_123], vec![188, 0, 255, 255]));
    }
}

#[test]
fn a_store_through_the_prelude_is_found_on_the_line_that_asked_for_it() {
    let recording = use_on(Device::Simulator, &toy(PASSES, json!({})), &frames(2));
    let third_layer = 2 * 4 * 2 * 8;
    let entrance = Entrance::Writer { output: "pass_out".into(), offset: third_layer, is_picked: true };
    let started = ask(StartDebugging { recording, entrance, ..StartDebugging::default() }).unwrap();
    let message = started.arrival.unwrap().message.unwrap();
    assert!(message.ends_with("on line 8, in frame 2"), "{message}");
}

#[test]
fn the_mouse_moves_only_in_a_drag_and_keys_are_held() {
    let body =
        "result = array(mouse.pos.x, mouse.start.x, mouse.click, int(mouse.zoom * 100), int(keyDown(200)));";
    let frame = |x: f32, down, wheel| {
        let mouse = Mouse { position: [x, 0.0], down, wheel, ..Mouse::default() };
        Action::Frame(Frame { mouse, ..Frame::default() })
    };
    run(&single("", "array<int, 5>", body), Device::Simulator);
    act([frame(0.5, false, 0.0)]);
    assert_eq!(words("result"), [2, 0, 0, 100, 0]);
    act([frame(1.5, true, 0.0), set(HELD_KEYS, json!([200])), frame(3.5, true, 2.0)]);
    assert_eq!(words("result"), [3, 1, 1, 110, 1]);
    act([set(HELD_KEYS, json!([])), frame(0.5, false, 0.0)]);
    assert_eq!(words("result"), [3, 1, 0, 110, 0]);
}

#[test]
fn the_standard_headers_and_data_give_their_values() {
    let declarations = "#include <string>\n#include <float>\n#data table u32 5, 0x10\n#data table u32 7";
    let body = "let number = itoa(-105); let word = strrev(\"ab\"); let huge = FLT_MAX * (2 + time.elapsed);
        result = array(number.len, number.chars[0], number.chars[3], word.chars[0], uint(isinf(huge)),
            uint(isnormal(FLT_MIN)), uint(isnan(FLT_MAX)), data.table[1] + data.table[2]);";
    run(&single(declarations, "array<uint, 8>", body), Device::Simulator);
    assert_eq!(words("result"), [4, 45, 53, 98, 1, 1, 0, 23]);

    let scan = "#define SCAN_TYPE uint\n#define SCAN_WORKGROUP_SIZE 5\n#include \"davidar/scan\"
        #storage sums array<uint, 5>\n#workgroup_count main 1 1 1
        @compute @workgroup_size(5) fn main(@builtin(local_invocation_index) t: uint) { sums[t] = scan_pass(t, t + 1); }";
    run(&toy(scan, json!({})), Device::Simulator);
    assert_eq!(words("sums"), [1, 3, 6, 10, 15]);
}

#[test]
fn hashes_are_even_and_noise_is_smooth_and_spans_its_range() {
    let includes = ["Dave_Hoskins/hash", "iq/noise_simplex_2d", "nikat/noise_simplex_3d"];
    let includes = includes.map(|name| format!("#include \"{name}\"\n")).concat();
    let body = "for (var i = 0; i < 2000; i++) {
        let at = float3(0.011, 0.007, -0.005) * float(i - 1000);
        result[i] = float4(hash13(at), hash21(float(i)).y, noise_simplex_2d(at.xy), noise_simplex_3d(at));
    }";
    run(&single(&includes, "array<float4, 2000>", body), Device::Simulator);
    let all = floats("result");
    let column = |index: usize| all.iter().copied().skip(index).step_by(4).collect::<Vec<f32>>();
    for hashes in [column(0), column(1)] {
        let in_quarter =
            |quarter: u8| hashes.iter().filter(|hash| (**hash * 4.0).floor() == f32::from(quarter)).count();
        assert!((0..4).map(in_quarter).all(|count| (430..570).contains(&count)));
    }
    for noise in [column(2), column(3)] {
        let largest = noise.iter().fold(0f32, |largest, value| largest.max(value.abs()));
        assert!((0.4..1.1).contains(&largest), "{largest}");
        assert!(noise.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.08));
    }
}

#[test]
fn a_channel_is_srgb_with_mip_levels_and_an_assertion_stops_on_its_line() {
    let shader = "#storage result float2\n#workgroup_count main 1 1 1\n@compute @workgroup_size(1) fn main() {
        result = float2(textureSampleLevel(channel0, trilinear, float2(0.1), 9).r, float(textureNumLevels(channel1)));
        #assert time.frame == 0\n}";
    let channel = json!({ "texture": { "size": [2, 1] }, "u32": [0xff, 0] });
    let mut project = toy(shader, json!({ "channel0": channel }));
    run(&project, Device::Simulator);
    assert!((floats("result")[0] - 0.5).abs() < 0.01 && floats("result")[1] == 7.0);

    project.launch.text = project.launch.text.replacen('{', "{ \"frames\": 2,", 1);
    let complaint = complaints(&project, Device::Simulator);
    assert!(complaint.starts_with("a.wgsl:5:") && complaint.contains("assertion"), "{complaint}");
}

#[test]
fn the_manuals_toy_runs_with_its_launch() {
    let manual = include_str!("../../../../docs/playing.md");
    let last_sample = |language: &str| manual.rsplit(&format!("```{language}\n")).next()?.split("```").next();
    let launch = last_sample("json").unwrap().replace("[800, 450]", "[16, 16]");
    run(&Project::single("toy.wgsl", last_sample("wgsl").unwrap()).with_launch(&launch), Device::Simulator);
    let brightest = (0..16).map(|x| 4.0 * (9.0 * f64::from(x) / 16.0).sin().abs()).fold(0.0, f64::max);
    assert_eq!(words("brightest"), [(brightest * 255.0) as u32]);
}

#[test]
fn the_dialect_is_offered_and_a_mistake_in_its_launch_keeps_its_place() {
    let offer = |project: Project| ask(Analyze(project)).unwrap().dialect_offer;
    assert_eq!(offer(wgsl(PASSES, json!({}))), Some(DialectOffer::Use(Dialect::ComputeToys)));
    assert_eq!(offer(toy(PASSES, json!({}))), None);
    let plain =
        "@group(0) @binding(0) var<uniform> time: f32; @compute @workgroup_size(1) fn main() { _ = time; }";
    assert_eq!(offer(toy(plain, json!({}))), Some(DialectOffer::Leave(Dialect::ComputeToys)));
    assert!(complaints(&wgsl(PASSES, json!({})), Device::Simulator).contains("--dialect compute.toys"));

    let launch = "{ \"dialect\": \"compute.toys\",\n\"buffers\": { \"custom\": {\n\"value\": { \"green\": \"x\" } } } }";
    let complaint = complaints(&Project::single("a.wgsl", PASSES).with_launch(launch), Device::Simulator);
    assert!(complaint.starts_with("launch.json:3:12:"), "{complaint}");
}
