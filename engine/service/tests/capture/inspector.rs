//! Importing `.wgpuc` files, which these tests lay out as WebGPU Inspector does.

use expect_test::expect;
use serde_json::{Value as Json, json};
use warpscope_base::source::{DataFile, Project};
use warpscope_protocol::Failure;
use warpscope_protocol::capture::{ImportCapture, Reason};
use warpscope_protocol::check::Check;
use warpscope_protocol::run::Device;

use super::{bytes_of, compare, edited, kernel, list};
use crate::support::{ask, run, words};

fn id(id: impl Into<Json>) -> Json {
    json!({ "__id": id.into() })
}

fn call(object: impl Into<Json>, method: &str, args: Json, result: impl Into<Json>) -> Json {
    json!({ "object": object.into(), "method": method, "args": args, "result": result.into() })
}

/// One dispatch. `snapshots` are the payloads of the group's two entries.
fn pass(name: &str, group: u32, offsets: &[u32], snapshots: [u32; 2]) -> Vec<Json> {
    let mut bind = call(name, "setBindGroup", json!([0, id(group), offsets]), 0);
    bind["bufferData"] = (0..)
        .zip(snapshots)
        .map(|(entry, payload)| json!({ "entryIndex": entry, "__payloadId": payload }))
        .collect();
    vec![
        call("_0", "beginComputePass", json!([{ "label": name }]), name),
        call(name, "setPipeline", json!([id(6)]), 0),
        bind,
        call(name, "dispatchWorkgroups", json!([1]), 0),
        call(name, "end", json!([]), 0),
    ]
}

/// Two passes add a scaled input to their output: from a part of `arena` to `sums`, which is new, and from there to
/// `totals`, whose earlier contents the file cannot have. Then it copies `sums`.
pub fn description() -> Json {
    let buffer =
        |label: &str, size: u32| json!({ "type": "Buffer", "label": label, "descriptor": { "size": size } });
    let group = |layout: u32, input: u32, output: u32| {
        let entries = json!([
            { "binding": 0, "resource": { "buffer": id(input), "size": 16 } },
            { "binding": 1, "resource": { "buffer": id(output) } },
        ]);
        json!({ "type": "BindGroup", "descriptor": { "layout": id(layout), "entries": entries } })
    };
    let code = kernel("output[i] += input[i] * GAIN;") + "override GAIN: u32;";
    let dynamic = json!({ "entries": [{ "binding": 0, "buffer": { "hasDynamicOffset": true } }] });
    let objects = json!({
        "1": { "type": "Adapter", "descriptor": { "vendor": "acme", "subgroupMinSize": 64, "subgroupMaxSize": 64 } },
        "2": buffer("arena", 512),
        "3": buffer("sums", 16),
        "4": buffer("totals", 16),
        "5": { "type": "ShaderModule", "label": "scale", "descriptor": { "code": code } },
        "6": { "type": "ComputePipeline", "descriptor": { "compute": { "module": id(5), "constants": { "GAIN": 10 } } } },
        "7": { "type": "BindGroupLayout", "descriptor": dynamic },
        "8": group(7, 2, 3),
        "9": group(99, 3, 4),
        "10": buffer("kept", 16),
    });
    let commands = [
        vec![call(20, "createBuffer", json!([{}]), 3), call(20, "createCommandEncoder", json!([]), "_0")],
        pass("first", 8, &[256], [0, 1]),
        pass("second", 9, &[], [1, 2]),
        vec![
            call("_0", "copyBufferToBuffer", json!([id(3), 0, id(10), 0, 16]), 0),
            call("_0", "finish", json!([]), "_9"),
            call(21, "submit", json!([[id("_9")]]), 0),
        ],
    ];
    json!({ "objects": objects, "commands": commands.concat(), "payloadTable": [[0, 16], [16, 16], [32, 16]] })
}

pub fn file(description: &Json) -> Vec<u8> {
    let json = description.to_string();
    let mut bytes = format!("WGPUCAP 1 {}\n{json}", json.len()).into_bytes();
    bytes.resize(bytes.len().next_multiple_of(8), b'\n');
    bytes.extend(bytes_of(&[1, 2, 3, 4, 10, 20, 30, 40, 105, 205, 305, 405]));
    bytes
}

pub fn import(bytes: &[u8]) -> Result<Project, Failure> {
    ask(ImportCapture { file: DataFile { name: "frame.wgpuc".into(), bytes: bytes.into() } })
}

#[test]
fn snapshots_become_inputs_and_results() {
    let project = import(&file(&description())).unwrap();
    let listed = list(&project);
    let labels: Vec<_> = listed.dispatches.iter().map(|row| row.label.as_str()).collect();
    assert_eq!((labels, listed.adapter.as_deref()), (vec!["first", "second"], Some("acme")));
    assert_eq!(project.files[0].name, "scale.wgsl");

    run(&project, Device::Simulator);
    assert_eq!(words("kept"), [10, 20, 30, 40]);
    run(&edited(project, 0, "* GAIN", "* GAIN + 1"), Device::Simulator);
    assert_eq!(words("kept"), [11, 21, 31, 41]);
}

#[test]
fn a_difference_that_comes_from_what_the_file_lacks_says_so() {
    let comparison = compare(&import(&file(&description())).unwrap());
    let first = comparison.first().unwrap();
    assert_eq!((comparison.differing, first.dispatch, first.reason), (1, Some(1), Reason::Incomplete));
    assert_eq!(first.advice, "the capture lacks what `totals` held before the pass, which may be the cause");
}

#[test]
fn a_finding_that_may_come_from_a_short_snapshot_says_so() {
    let mut description = description();
    description["payloadTable"][0] = json!([0, 8]);
    let project = edited(import(&file(&description)).unwrap(), 0, "input[i] * GAIN", "GAIN / input[i]");
    assert!(list(&project).notes[1].starts_with("It has only the start of some buffers"));
    let report = ask(Check { recording: project.into(), ..Check::default() }).unwrap();
    assert_eq!(
        report.run.findings[0].guess.as_deref(),
        Some(
            "the capture lacks what `arena` held before the pass, so this may not happen in the application"
        )
    );
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_the_cause() {
    let sound = file(&description());
    let mut unsubmitted = description();
    unsubmitted["commands"].as_array_mut().unwrap().pop();
    let files: [&[u8]; 8] = [
        b"",
        br#"{"schemaVersion": "1.0"}"#,
        b"WGPUCAP 2 2\n{}",
        b"WGPUCAP 1 2\r\n{}",
        b"WGPUCAP 1 2\n{}",
        b"WGPUCAP 1 200\n{}",
        &sound[..sound.len() - 1],
        &file(&unsubmitted),
    ];
    expect![[r#"
        `frame.wgpuc` does not start with `WGPUCAP`, as WebGPU Inspector's captures do
        `frame.wgpuc` does not start with `WGPUCAP`, as WebGPU Inspector's captures do: load it in WebGPU Inspector, and save it again
        `frame.wgpuc` comes from a newer WebGPU Inspector (format 2; this reads up to 1)
        `frame.wgpuc` is damaged: its line endings were changed, as if it were text
        `frame.wgpuc` is damaged: missing field `objects` at line 1 column 2
        `frame.wgpuc` was cut short: it has 2 of the 200 bytes that describe it
        `frame.wgpuc` was cut short: it has 47 of its 48 bytes of data
        `frame.wgpuc` has no compute dispatch that was submitted"#]]
        .assert_eq(&files.map(|bytes| import(bytes).unwrap_err().summary().to_owned()).join("\n"));
}
