//! A WGSL program plays: its frames, what they give it, changes on the way, and the debugger in a frame.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use warpscope_base::action::{Action, Frame, Mouse};
use warpscope_base::source::Project;
use warpscope_launch::recording::Journal;
use warpscope_protocol::debug::{Entrance, StartDebugging};
use warpscope_protocol::panel::Inspect;
use warpscope_protocol::run::{Device, Run};

use super::wgsl;
use crate::support::{
    DEVICES, act, ask, complaints, floats, frames, recording, run, set, use_on, value, words,
};

/// Notes what each frame was given.
const NOTES: &str = "struct Params { time: f32, frame: u32, gain: f32, mouse: vec2f }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> seen: array<vec4f, 8>;
@compute @workgroup_size(1) fn main() { seen[params.frame % 8] = vec4f(params.time * 60, params.gain, params.mouse); }";

fn notes(more: Json) -> Project {
    let mut launch = json!({ "dispatches": [{ "workgroups": [1] }] });
    launch.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    wgsl(NOTES, launch)
}

fn seen(frames: usize) -> Vec<Vec<f32>> {
    floats("seen")
        .chunks(4)
        .take(frames)
        .map(|note| note.iter().map(|number| number.round()).collect())
        .collect()
}

fn pointing_at(position: [f32; 2]) -> Action {
    Action::Frame(Frame { mouse: Mouse { position, ..Mouse::default() }, ..Frame::default() })
}

#[test]
fn frames_give_the_time_and_the_mouse_and_a_change_acts_from_the_next() {
    let play = json!({ "params.time": "time", "params.frame": "frame", "params.mouse": "mouse" });
    let project =
        notes(json!({ "play": play, "frames": 2, "buffers": { "params": { "members": { "gain": 3 } } } }));
    for device in DEVICES {
        assert_eq!(run(&project, device).frames, 2);
        assert!(ask(Inspect).unwrap().animation.unwrap().plays_at_once);
        assert_eq!(act([set("params.gain", 5), pointing_at([7.0, 9.0])]).frames, 3);
        assert_eq!(seen(4), [[0., 3., 0., 0.], [1., 3., 0., 0.], [2., 5., 7., 9.], [0.; 4]]);
    }
}

#[test]
fn guessed_inputs_leave_the_first_frame_alone_and_go_on_from_it() {
    let value = json!({ "time": 1, "frame": 1, "gain": 2, "mouse": [4, 4] });
    let report = run(&notes(json!({ "buffers": { "params": { "value": value } } })), Device::Simulator);
    assert!(report.assumptions.iter().any(|sentence| sentence.contains("`params.time` the time")));
    assert!(!ask(Inspect).unwrap().animation.unwrap().plays_at_once);
    act([frames(1), vec![pointing_at([7.0, 9.0])]].concat());
    assert_eq!(seen(4), [[0.; 4], [60., 2., 4., 4.], [61., 2., 4., 4.], [62., 2., 7., 9.]]);
}

#[test]
fn a_step_runs_once_or_in_each_frame_and_knows_its_repetition() {
    let shader = "@group(0) @binding(0) var<uniform> round: u32;
        @group(0) @binding(1) var<storage> before: u32;
        @group(0) @binding(2) var<storage, read_write> after: u32;
        @compute @workgroup_size(1) fn seed() { after = 9; }
        @compute @workgroup_size(1) fn append() { after = before * 10 + round; }";
    let copy = json!({ "copy": { "from": "after", "to": "before" } });
    let dispatches = json!([
        { "entry": "seed", "workgroups": [1], "once": true, "then": copy },
        { "entry": "append", "workgroups": [1], "repeat": 3, "then": copy },
    ]);
    let project =
        wgsl(shader, json!({ "dispatches": dispatches, "play": { "round": "repetition" }, "frames": 2 }));
    for device in DEVICES {
        run(&project, device);
        assert_eq!(words("after"), [9_012_012]);
    }
}

#[test]
fn a_half_changes_without_its_neighbour() {
    let shader = "enable f16; struct Halves { low: f16, high: f16 }
        @group(0) @binding(0) var<uniform> halves: Halves;
        @group(0) @binding(1) var<storage, read_write> result: vec2f;
        @compute @workgroup_size(1) fn main() { result = vec2f(f32(halves.low), f32(halves.high)); }";
    let buffers = json!({ "halves": { "value": { "low": 1, "high": 2 } } });
    run(
        &wgsl(shader, json!({ "buffers": buffers, "dispatches": [{ "workgroups": [1] }] })),
        Device::Simulator,
    );
    let report = act([vec![set("halves.low", 3), set("halves.high", 4)], frames(1)].concat());
    assert_eq!(value(&report, "result"), json!([3.0, 4.0]));
}

#[test]
fn a_pixel_leads_to_its_frame_from_a_checkpoint_that_holds_the_textures() {
    // The first frame is too long to replay, so the debugger starts from the live run's own textures.
    let shader = "@group(0) @binding(0) var<uniform> frame: u32;
@group(0) @binding(1) var trail: texture_storage_2d<r32uint, read_write>;
@compute @workgroup_size(1) fn slow() { var n = 0u; while n < 1100000 { n += 1 + frame; } textureStore(trail, vec2(0), vec4u(n)); }
@compute @workgroup_size(4) fn main(@builtin(local_invocation_id) id: vec3u) {
    if id.x != 2 || frame < 9 { textureStore(trail, id.xy, textureLoad(trail, id.xy) + 1); }
}";
    let launch = json!({
        "buffers": { "trail": { "texture": { "size": [4, 1] } } },
        "dispatches": [{ "entry": "slow", "workgroups": [1], "once": true }, { "entry": "main", "workgroups": [1] }],
        "play": { "frame": "frame" },
    });
    for device in DEVICES {
        let recording = use_on(device, &wgsl(shader, launch.clone()), &frames(11));
        let entrance = Entrance::Writer { output: "trail".into(), offset: 8, is_picked: true };
        let started = ask(StartDebugging { recording, entrance, ..StartDebugging::default() }).unwrap();
        assert!(started.skipped.is_some() && started.has_frames);
        let message = started.arrival.unwrap().message.unwrap();
        assert!(
            message.starts_with("thread 2 writes") && message.ends_with("on line 5, in frame 8"),
            "{message}"
        );
    }
}

#[test]
fn a_moved_slider_keeps_its_place_in_the_recording_through_an_edit_of_the_launch() {
    let with_gain = |gain: u32, frames: u32| {
        let buffers = json!({ "params": { "members": { "gain": gain } } });
        notes(json!({ "play": { "params.frame": "frame" }, "buffers": buffers, "frames": frames }))
    };
    let actions = [vec![set("params.gain", 5)], frames(1)].concat();
    let journal =
        Journal { recording: recording(&with_gain(3, 1), &actions), reached: with_gain(5, 1).into() };
    ask(Run { recording: journal.recording_of(&Arc::new(with_gain(5, 2))), ..Run::default() }).unwrap();
    assert_eq!(seen(3).iter().map(|note| note[1]).collect::<Vec<_>>(), [3.0, 3.0, 5.0]);
}

#[test]
fn a_mistake_in_play_or_sliders_is_named() {
    for (more, words) in [
        (json!({ "play": { "params.tim": "time" } }), "did you mean `time`?"),
        (json!({ "play": { "params.time": "clock" } }), "there is no input `clock`"),
        (json!({ "play": { "params.frame": "time" } }), "`time` needs a float"),
        (json!({ "play": { "param": "time" } }), "no dispatch uses a buffer `param`"),
        (json!({ "sliders": { "params": [0, 1] } }), "a slider needs a number or a vector"),
        (json!({ "sliders": { "params.gain": [1, 1] } }), "its lowest and its highest value"),
        (json!({ "frames": -1 }), "`frames` needs a whole number"),
    ] {
        let complaint = complaints(&notes(more), Device::Simulator);
        assert!(complaint.starts_with("launch.json:") && complaint.contains(words), "{complaint}");
    }
}
