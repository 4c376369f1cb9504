//! Captures, as project files and as WebGPU Inspector's.

use std::fs::{self, File};

use serde_json::json;
use tempfile::TempDir;

use crate::warpscope;

const SHADER: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
    data[i] = i + 5;
}";

#[test]
fn a_capture_is_checked_and_held_to_its_results() {
    let dispatch = |buffer: &str| json!({ "label": buffer, "workgroups": [1], "bind": { "0:0": buffer } });
    let mut compared = dispatch("long");
    compared["results"] = json!([{ "buffer": "long", "u32": [5, 7] }]);
    let launch = json!({
        "capture": {},
        "buffers": { "long": { "bytes": 8 }, "short": { "bytes": 4 } },
        "dispatches": [dispatch("short"), compared, dispatch("short")],
    });
    let project = json!({ "warpscope": 1, "files": [{ "name": "k.wgsl", "text": SHADER }], "launch": launch.to_string() });
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.warpscope.json"), project.to_string()).unwrap();

    let answer = warpscope(folder.path(), &["check", "a.warpscope.json", "--json"]);
    let finding = &answer.json()["findings"][0];
    assert_eq!((answer.status, &finding["dispatches"]), (1, &json!([1, 3])));
    assert_eq!(finding["dispatch_label"], "short");

    let arguments = ["check", "a.warpscope.json", "--json", "--allow", "out-of-bounds", "--compare"];
    let answer = warpscope(folder.path(), &arguments);
    let mismatch = json!({
        "dispatch": 2, "dispatch_label": "long", "buffer": "long", "reason": "unexplained",
        "element": "data[1]", "simulator": "6", "gpu": "7", "count": 1, "line": 3,
    });
    assert_eq!((answer.status, &answer.json()["comparison"]["mismatch"]), (1, &mismatch));
}

#[test]
fn an_inspector_file_runs() {
    let description = json!({
        "objects": {
            "1": { "type": "Buffer", "label": "sums", "descriptor": { "size": 8 } },
            "2": { "type": "ShaderModule", "descriptor": { "code": SHADER } },
            "3": { "type": "ComputePipeline", "descriptor": { "compute": { "module": 2 } } },
            "4": { "type": "BindGroup", "descriptor": { "entries": [{ "binding": 0, "resource": { "buffer": 1 } }] } },
        },
        "commands": [
            { "object": "encoder", "method": "beginComputePass", "result": "pass" },
            { "object": "pass", "method": "setPipeline", "args": [3] },
            { "object": "pass", "method": "setBindGroup", "args": [0, 4] },
            { "object": "pass", "method": "dispatchWorkgroups", "args": [1] },
            { "object": "encoder", "method": "finish", "result": "commands" },
            { "method": "submit", "args": [["commands"]] },
        ],
    })
    .to_string();
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.WGPUC"), format!("WGPUCAP 1 {}\n{description}", description.len()))
        .unwrap();
    let answer = warpscope(folder.path(), &["run", "a.WGPUC"]);
    assert_eq!((answer.status, answer.out.as_str()), (0, "sums = [5,6]\n"));
}

#[test]
fn a_file_over_the_limit_is_refused() {
    let folder = TempDir::new().unwrap();
    for name in ["a.warpscope.json", "a.wgpuc"] {
        File::create(folder.path().join(name)).unwrap().set_len((384 << 20) + 1).unwrap();
        let answer = warpscope(folder.path(), &["check", name]);
        assert_eq!(answer.status, 3);
        assert!(answer.err.contains("is over the size limit of 384 MiB"), "{}", answer.err);
    }
}
