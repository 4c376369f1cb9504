//! Captures with a few values changed at random get an answer or a refusal, and never a panic or an internal error.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use warpscope_base::finding::Kind;
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::capture::{CompareCapture, CutCapture, ListDispatches};
use warpscope_protocol::check::Check;

use super::inspector::{description, file, import};
use super::{capture, dispatch, kernel, leaving, write};
use crate::support::ask;

const ROUNDS: u64 = 300;
const MAX_STEPS: Option<u64> = Some(10_000);

/// Changes one value, at any depth: to an awkward one, or to its neighbour.
fn spoil(json: &mut Json, random: &mut Rng) {
    let mut children: Vec<&mut Json> = match json {
        Json::Array(items) => items.iter_mut().collect(),
        Json::Object(members) => members.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && random.u32(0..12) > 0 {
        let child = random.usize(..children.len());
        if random.u32(0..12) == 0 {
            *children[child] = children[random.usize(..children.len())].clone();
        } else {
            spoil(children[child], random);
        }
        return;
    }
    let numbers =
        [0, 1, 2, 3, 4, 5, 8, 12, 16, 31, 32, 255, 256, 260, 512, -1, (1 << 32) - 4, (1i64 << 32) - 1];
    let others =
        [json!(null), json!([]), json!({}), json!(0.5), json!(""), json!("a"), json!("b"), json!("image")];
    *json = if json.is_number() || random.bool() {
        numbers[random.usize(..numbers.len())].into()
    } else {
        others[random.usize(..others.len())].clone()
    };
}

fn spoilt(mut json: Json, seed: u64) -> Json {
    let mut random = Rng::with_seed(seed);
    for _ in 0..random.u32(1..=3) {
        spoil(&mut json, &mut random);
    }
    json
}

/// Whether it could be listed.
fn ask_everything(project: Project) -> bool {
    let recording = || project.clone().into();
    let check = Check { recording: recording(), max_steps: MAX_STEPS, ..Check::default() };
    let mut answers = vec![
        ask(ListDispatches { recording: recording() }).map(|_| Vec::new()),
        ask(check).map(|report| report.run.findings),
        ask(CompareCapture { recording: recording(), max_steps: MAX_STEPS, tolerance: 0.0 })
            .map(|_| Vec::new()),
    ];
    for dispatch in 0..2 {
        answers.push(
            ask(CutCapture { recording: recording(), dispatch, max_steps: MAX_STEPS }).map(|_| Vec::new()),
        );
    }
    for answer in &answers {
        let (Ok(findings) | Err(Failure::Refused(findings))) = answer else { panic!("nothing stops it") };
        let is_sound = findings.iter().all(|finding| finding.kind != Kind::InternalError);
        assert!(is_sound, "{findings:?}\n{}", project.launch.text);
    }
    answers[0].is_ok()
}

fn varied_capture() -> Project {
    let painter = "@group(0) @binding(0) var image: texture_storage_2d<rgba8uint, write>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_id) id: vec3u) {
            textureStore(image, id.xy, vec4(7));
        }";
    let buffers = json!({
        "a": { "bytes": 1024 },
        "b": { "bytes": 16 },
        "image": { "texture": { "size": [4, 4, 2], "format": "rgba8uint", "levels": 2 } },
    });
    let texels =
        json!({ "buffer": "image", "level": 1, "origin": [0, 0, 1], "extent": [2, 1, 1], "u32": [1, 2] });
    let rows = json!({ "buffer": "a", "offset": 256, "bytesPerRow": 256, "rowsPerImage": 2 });
    let view = json!({ "buffer": "image", "level": 1, "layer": 1, "layers": 1 });
    let late = json!([{ "buffer": "a", "offset": 4, "u32": [9, 9] }]);
    let steps = json!([
        write("a", [1, 1, 1, 4]),
        { "write": texels },
        { "module": "paint.wgsl", "indirect": { "buffer": "a", "offset": 0 }, "bind": { "0:0": view }, "results": [texels] },
        { "copy": { "from": { "buffer": "image", "level": 1, "origin": [0, 0, 1] }, "to": rows, "extent": [2, 2, 1] } },
        leaving(dispatch("add", json!({ "buffer": "a", "offset": 256, "size": 16 }), "b"), "b", [1, 2, 3, 4]),
        { "copy": { "from": { "buffer": "b", "offset": 8 }, "to": { "buffer": "a", "offset": 4 } }, "repeat": 1, "results": late },
    ]);
    capture(&[("add", kernel("output[i] = input[i] + 1;")), ("paint", painter.into())], buffers, steps)
}

#[test]
fn a_spoilt_launch_is_answered_or_refused() {
    let project = varied_capture();
    let launch: Json = serde_json::from_str(&project.launch.text).unwrap();
    let is_listed =
        |seed: &u64| ask_everything(project.clone().with_launch(&spoilt(launch.clone(), *seed).to_string()));
    assert!((0..ROUNDS).filter(is_listed).count() as u64 > ROUNDS / 4);
}

#[test]
fn a_spoilt_inspector_file_is_answered_or_refused() {
    let is_listed = |seed: &u64| match import(&file(&spoilt(description(), *seed))) {
        Ok(project) => ask_everything(project),
        Err(failure) => {
            assert!(failure.summary().starts_with("`frame.wgpuc` "), "{failure:?}");
            false
        }
    };
    assert!((0..ROUNDS).filter(is_listed).count() as u64 > ROUNDS / 4);
}
