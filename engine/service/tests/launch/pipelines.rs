//! Launches of several modules, with parts of buffers, copies and clears.

use expect_test::expect;
use serde_json::{Value as Json, json};
use warpscope_base::finding::Kind;
use warpscope_base::source::{FileId, Project, SourceFile};
use warpscope_protocol::bench::Parameters;
use warpscope_protocol::check::Check;
use warpscope_protocol::debug::{Entrance, Go, Inspect, Move, ReadHistory, StartDebugging, Stops};
use warpscope_protocol::queues::RecordWorkload;
use warpscope_protocol::run::{Analyze, Device};

use super::wgsl;
use crate::support::{DEVICES, ask, complaints, render, run, words};

const FILL: &str = "override BASE: u32;
@group(0) @binding(0) var<storage, read_write> items: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
    items[i] = BASE + i + 100 * arrayLength(&items);
}";

const SUM: &str = "const LANES = 4u;
struct Pair { low: u32, high: u32 }
@group(0) @binding(0) var<storage> items: array<Pair>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32, 2>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
    sums[i] = items[i].low + items[i].high;
    debugPrintf(\"pair %u\", i);
}";

fn two_modules(launch: Json) -> Project {
    let mut project = wgsl(FILL, launch);
    project.files.push(SourceFile::new("sum.wgsl", SUM));
    project
}

fn pipeline() -> Project {
    let tail = json!({ "items": { "buffer": "items", "offset": 256 } });
    two_modules(json!({
        "buffers": { "items": { "length": 70 }, "seeds": { "u32": [7, 8] } },
        "dispatches": [
            { "copy": { "from": "seeds", "to": { "buffer": "items", "offset": 16 } } },
            { "overrides": { "BASE": 10 }, "bind": { "items": { "buffer": "items", "size": 16 } } },
            { "overrides": { "BASE": 20 }, "bind": tail },
            { "module": "sum.wgsl", "bind": tail },
            { "copy": { "from": "sums", "to": "kept" } },
            { "copy": { "from": { "buffer": "kept", "offset": 4 }, "to": "last" } },
            { "clear": { "buffer": "sums", "size": 4 } },
        ],
    }))
}

#[test]
fn modules_share_parts_of_buffers_on_both_devices() {
    for device in DEVICES {
        let mut report = run(&pipeline(), device);
        assert_eq!(words("items")[..7], [410, 411, 412, 413, 7, 8, 0]);
        assert_eq!(words("items")[63..], [0, 620, 621, 622, 623, 0, 0]);
        assert_eq!([words("sums"), words("kept"), words("last")], [&[0, 1245][..], &[1241, 1245], &[1245]]);
        report.log.sort();
        assert_eq!(report.log.len(), 2, "{:?}", report.log);
        assert_eq!((report.stats.dispatches, report.findings), (3, Vec::new()));
    }
}

#[test]
fn a_dispatch_has_defines_of_its_own() {
    let text = "@group(0) @binding(0) var<storage, read_write> total: u32;
        @compute @workgroup_size(1) fn main() { total = total * 10 + DIGIT; }";
    let launch = json!({ "defines": { "DIGIT": 1 }, "dispatches": [{}, { "defines": { "DIGIT": 2 } }, {}] });
    run(&wgsl(text, launch), Device::Simulator);
    assert_eq!(words("total"), [121]);
}

#[test]
fn textures_are_copied_and_cleared_whole() {
    let text = "@group(0) @binding(0) var image: texture_storage_2d<r32uint, write>;
        @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) { textureStore(image, id.xy, vec4(id.x + 5)); }";
    let launch = json!({
        "buffers": { "image": { "texture": { "size": [2, 1] } } },
        "dispatches": [{}, { "copy": { "from": "image", "to": "kept" } }, { "clear": "image" }],
    });
    for device in DEVICES {
        run(&wgsl(text, launch.clone()), device);
        assert_eq!([words("image"), words("kept")], [[0, 0], [5, 6]]);
    }
}

const HALVES: &str = "@group(0) @binding(0) var<storage, read_write> low: array<u32>;
@group(0) @binding(1) var<storage, read_write> high: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> step: u32;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
    low[i / 2 * step] = i;
    atomicAdd(&high[i], 1);
}";

#[test]
fn the_checks_know_a_part_by_its_own_name_and_length() {
    let bind = json!({
        "low": { "buffer": "all", "offset": 256, "size": 16 },
        "high": { "buffer": "all", "offset": 512, "size": 12 },
        "step": { "buffer": "steps", "offset": 256, "size": 4 },
    });
    let mut steps = [0; 65];
    steps[64] = 3;
    let buffers = json!({ "all": { "bytes": 1024 }, "steps": { "u32": steps[..] } });
    let project =
        wgsl(HALVES, json!({ "buffers": buffers, "dispatches": [{ "workgroups": 1, "bind": bind }] }));
    let report = ask(Check { recording: project.into(), ..Check::default() }).unwrap();
    let errors = report.run.findings.iter().filter(|finding| finding.is_error());
    let messages: Vec<&str> = errors.map(|finding| finding.message.as_str()).collect();
    expect![[r#"
        [
            "thread 1 writes `low[0]`, which thread 0 also writes on line 5",
            "thread 3 writes index 3 of `high`, which has 3 elements",
        ]
    "#]]
    .assert_debug_eq(&messages);
    assert_eq!(words("all")[128..132], [1, 1, 1, 0]);
}

#[test]
fn a_wrong_step_gets_its_place_and_cause() {
    let part = |offset: u32, size: u32| json!({ "buffer": "all", "offset": offset, "size": size });
    let steps = [
        json!({ "bind": { "low": part(16, 16) } }),
        json!({ "bind": { "low": part(256, 1024) } }),
        json!({ "bind": { "low": part(0, 0) } }),
        json!({ "bind": { "low": part(0, 260), "high": part(256, 16) } }),
        json!({ "bind": { "low": part(0, 16), "step": part(256, 16) } }),
        json!({ "copy": { "from": "all", "to": "all" } }),
        json!({ "copy": { "from": "all", "to": "step" } }),
        json!({ "copy": { "from": "all" } }),
        json!({ "clear": part(2, 4) }),
        json!({ "clear": "all", "workgroups": 1 }),
        json!({ "module": "b.wgsl", "bind": { "low": "all" } }),
        json!({ "overrides": { "BASE": 1 }, "bind": { "low": "all" } }),
    ];
    let said = |step: Json| {
        let launch =
            json!({ "dispatches": [step], "buffers": { "all": { "bytes": 1024 }, "step": { "value": 1 } } });
        complaints(&Project::single("a.wgsl", HALVES).with_launch(&launch.to_string()), Device::Simulator)
    };
    expect![[r#"
        launch.json:1:25: launch-error: `low` is bound at offset 16, and WebGPU needs a multiple of 256
          pad the parts of the buffer, or `copy` this one into a buffer of its own
        launch.json:1:25: launch-error: 1024 bytes from offset 256 end at 1280, and `all` has 1024
          `offset` and `size` count bytes, not elements
        launch.json:1:25: launch-error: the part of `all` that is bound to `low` has 0 bytes, but `array<u32>` needs at least 4: `low[0]` (`u32`, aligned to 4) lies at bytes 0 to 3
          give it as typed JSON under `value`, which adds the padding; the Layout view shows each offset
        launch.json:1:16: launch-error: `all` is bound to both `low` and `high`, and WebGPU forbids that for what is written
          parts of one buffer must be all read-only, or all `read_write` and apart
        launch.json:1:16: launch-error: `all` is bound to both `low` and `step`, and WebGPU forbids that for what is written
          parts of one buffer must be all read-only, or all `read_write` and apart
        launch.json:1:17: launch-error: `all` is copied to itself, and WebGPU forbids that
          copy through another buffer
        launch.json:1:38: launch-error: the copy takes 1024 bytes of `all`, and `step` has room for 4
          give the copy a `size`, or make its target larger
        launch.json:1:17: launch-error: a copy needs `to`, with a buffer's name
        launch.json:1:17: launch-error: the offset is 2 bytes, and WebGPU copies and clears in multiples of 4
          `offset` and `size` count bytes, not elements
        launch.json:1:31: launch-error: there is no key `workgroups`
          choose from `clear`, `repeat`, `once`, `label`, `debug_groups`, `results`, `lacks`
        launch.json:1:17: launch-error: there is no module `b.wgsl`
          did you mean `a.wgsl`?
        launch.json:1:30: launch-error: there is no override `BASE`
          there are none to choose from
    "#]].assert_eq(&steps.map(said).concat());
}

fn who_wrote(buffer: &str, index: u32) -> String {
    let entrance = Entrance::Writer { output: buffer.into(), offset: index * 4, is_picked: false };
    let started =
        ask(StartDebugging { recording: pipeline().into(), entrance, ..StartDebugging::default() }).unwrap();
    started.arrival.unwrap().message.unwrap() + "\n"
}

#[test]
fn a_writer_is_found_across_modules_copies_and_clears() {
    let asked =
        [("items", 65), ("items", 5), ("items", 6), ("sums", 1), ("sums", 0), ("kept", 0), ("last", 0)];
    expect![[r#"
        thread 1 writes `items[1]` on line 4
        `seeds[1]` has its initial value; the copy on line 14 of `launch.json` carries that to `items[5]`
        no thread writes `items[6]`: it keeps its initial value
        thread 1 writes `sums[1]` on line 6 of `sum.wgsl`
        the launch clears `sums[0]` on line 69 of `launch.json`, just before this step
        thread 0 writes `sums[0]` on line 6 of `sum.wgsl`; the copy on line 54 of `launch.json` carries that to `kept[0]`
        thread 1 writes `sums[1]` on line 6 of `sum.wgsl`; 2 copies carry that to `last[0]`, the last on line 60 of `launch.json`
    "#]].assert_eq(&asked.map(|(buffer, index)| who_wrote(buffer, index)).concat());
}

#[test]
fn the_debugger_sees_each_dispatchs_own_overrides_and_parts() {
    let watch = |expression: &str| {
        ask(Inspect { frame: 0, watches: vec![expression.into()] }).unwrap().watches.remove(0)
    };
    let value = |expression: &str| watch(expression).map(|found| found.value.to_string()).ok();

    who_wrote("items", 1);
    assert_eq!([value("BASE"), value("LANES")], [Some("10".into()), None]);
    who_wrote("items", 65);
    assert_eq!(value("BASE").unwrap(), "20");
    who_wrote("kept", 1);
    assert_eq!(
        [value("BASE"), value("LANES"), value("items[1].high")],
        [None, Some("4".into()), Some("623".into())]
    );

    let cell = watch("sums[0]").unwrap().cell.unwrap();
    ask(Go { to: Move::Seek(u64::MAX), stops: Stops::default(), watches: Vec::new() }).unwrap();
    let history = ask(ReadHistory { cell, around: 0 }).unwrap();
    let verbs: Vec<&str> = history.entries.iter().map(|entry| entry.operation.verb()).collect();
    assert_eq!(verbs, ["writes", "copies out", "clears"]);
}

#[test]
fn the_page_and_the_tools_see_every_module() {
    let analysis = ask(Analyze(pipeline())).unwrap();
    assert_eq!(analysis.kernels, ["main", "main (sum.wgsl)"]);
    let reflection = analysis.reflection.unwrap();
    let resources: Vec<&str> = reflection.resources.iter().map(|resource| resource.name.as_str()).collect();
    assert_eq!(
        (resources, reflection.structs.len(), &reflection.entries[1].uses),
        (vec!["items", "sums"], 1, &vec![0, 1])
    );
    assert_eq!(ask(Parameters(pipeline())).unwrap(), ["BASE", "group size"]);

    let workload =
        ask(RecordWorkload { recording: pipeline().into(), ..RecordWorkload::default() }).unwrap().workload;
    let names: Vec<&str> = workload.launches.iter().map(|launch| launch.name.as_str()).collect();
    expect!["upload, copy, main, main, main (sum.wgsl), copy, copy, clear sums"].assert_eq(&names.join(", "));
}

#[test]
fn an_entry_point_that_no_step_runs_is_noted_in_its_own_module() {
    let project = two_modules(json!({ "dispatches": [{ "module": "sum.wgsl" }] }));
    let findings = ask(Check { recording: project.into(), ..Check::default() }).unwrap().run.findings;
    let idle = findings.iter().filter(|finding| finding.kind == Kind::NotRun);
    assert_eq!(idle.map(|finding| finding.span.unwrap().file).collect::<Vec<_>>(), [FileId::MAIN]);
}

#[test]
fn a_file_without_an_entry_point_is_checked_and_nothing_runs() {
    let project = wgsl("fn mask(a: u32, b: u32) -> u32 { return a & b | 1; }", json!({ "dispatches": [{}] }));
    let report = ask(Check { recording: project.clone().into(), ..Check::default() }).unwrap();
    expect![[r#"
        a.wgsl:1:43: browser-refuses: browsers refuse this: mixing `&` and `|` needs brackets
          write `(a & b) | 1`, which is how it runs here
        a.wgsl:1:1: not-run: the shader has no compute entry point, so nothing ran
          mark a function with `@compute @workgroup_size(64)`; vertex and fragment functions do not run here
    "#]]
    .assert_eq(&render(&project, &report.run.findings));
    assert_eq!(report.coverage.describe(), "It ran no kernel.");
}
