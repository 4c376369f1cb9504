//! Captures: their dispatches, findings and debugging, and what is refused.

mod compare;
mod cut;
mod inspector;
mod spoilt;

use expect_test::expect;
use serde_json::{Value as Json, json};
use warpscope_base::finding::Kind;
use warpscope_base::source::{DataFile, Project, SourceFile};
use warpscope_launch::capture::text_hash;
use warpscope_protocol::capture::{CaptureComparison, CompareCapture, DispatchList, ListDispatches};
use warpscope_protocol::check::{Check, Compare};
use warpscope_protocol::debug::{Entrance, Inspect, ReadCells, StartDebugging};
use warpscope_protocol::run::{Analyze, Device};

use crate::support::{DEVICES, ask, complaints, run, words};

/// Four threads, which read `input` and write `output`. The body is line 4.
fn kernel(body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {{
    {body}
}}"
    )
}

/// Of some modules, each a name and a text.
fn capture(modules: &[(&str, String)], buffers: Json, steps: Json) -> Project {
    let files: Vec<_> =
        modules.iter().map(|(name, text)| SourceFile::new(format!("{name}.wgsl"), text)).collect();
    let hashes: Json = files.iter().map(|file| (file.name.clone(), text_hash(&file.text))).collect();
    let launch = json!({ "capture": { "modules": hashes }, "buffers": buffers, "dispatches": steps });
    Project { files, ..Project::default() }.with_launch(&format!("{launch:#}"))
}

/// Of a [`kernel`], labelled with its module's name.
fn dispatch(module: &str, input: impl Into<Json>, output: impl Into<Json>) -> Json {
    let bind = json!({ "0:0": input.into(), "0:1": output.into() });
    json!({ "label": module, "module": format!("{module}.wgsl"), "workgroups": [1], "bind": bind })
}

fn leaving(mut step: Json, buffer: &str, words: [u32; 4]) -> Json {
    step["results"] = json!([{ "buffer": buffer, "u32": words }]);
    step
}

fn write(buffer: &str, words: [u32; 4]) -> Json {
    json!({ "write": { "buffer": buffer, "u32": words } })
}

/// Three of four words each.
fn buffers() -> Json {
    json!({ "a": { "bytes": 16, "label": "weights" }, "b": { "bytes": 16 }, "c": { "bytes": 16 } })
}

/// Doubles `a` into `b`, adds one into `c`, and doubles that into `b`.
fn chain() -> Project {
    let modules =
        [("double", kernel("output[i] = input[i] * 2;")), ("add", kernel("output[i] = input[i] + 1;"))];
    let mut second = leaving(dispatch("add", "b", "c"), "c", [3, 5, 7, 9]);
    second["debug_groups"] = json!(["model", "layer"]);
    let steps = json!([
        { "write": { "buffer": "a", "file": "1.bin" } },
        leaving(dispatch("double", "a", "b"), "b", [2, 4, 6, 8]),
        second,
        leaving(dispatch("double", "c", "b"), "b", [6, 10, 14, 18]),
    ]);
    let input = DataFile { name: "1.bin".into(), bytes: bytes_of(&[1, 2, 3, 4]).into() };
    Project { data: vec![input], ..capture(&modules, buffers(), steps) }
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn edited(mut project: Project, module: usize, old: &str, new: &str) -> Project {
    project.files[module].text = project.files[module].text.replace(old, new);
    project
}

fn list(project: &Project) -> DispatchList {
    ask(ListDispatches { recording: project.clone().into() }).unwrap()
}

fn compare(project: &Project) -> CaptureComparison {
    let recording = project.clone().into();
    ask(CompareCapture { recording, max_steps: None, tolerance: Compare::TOLERANCE }).unwrap()
}

/// The dispatches of each finding of a check that is of this kind.
fn dispatches_with(project: &Project, kind: Kind) -> Vec<Vec<u32>> {
    let report = ask(Check { recording: project.clone().into(), ..Check::default() }).unwrap();
    let found = report.run.findings.iter().filter(|finding| finding.kind == kind);
    found.map(|finding| finding.dispatches.clone().unwrap().indices).collect()
}

/// What the debugger says on entering, and an expression's value there.
fn enter(project: &Project, entrance: Entrance, expression: &str) -> String {
    let recording = project.clone().into();
    let started = ask(StartDebugging { recording, entrance, ..StartDebugging::default() }).unwrap();
    let mut here = ask(Inspect { frame: 0, watches: vec![expression.into()] }).unwrap();
    let value = here.watches.remove(0).map_or_else(|problem| problem, |found| found.value.to_string());
    format!("{} [{value}]", started.arrival.unwrap().message.unwrap_or_default()).trim().into()
}

#[test]
fn it_is_a_list_of_dispatches_with_their_buffers() {
    let mut text = String::new();
    for row in list(&edited(chain(), 1, "+ 1", "+ 2")).dispatches {
        text += &format!("{} {:?} edited: {}\n", row.label, row.debug_groups, row.is_edited);
        for bound in row.work.unwrap().bindings {
            let verb = if bound.is_written { "writes" } else { "reads" };
            text += &format!("  {verb} {} as {}, {:?}\n", bound.buffer, bound.variable, bound.label);
        }
    }
    expect![[r#"
        double [] edited: false
          reads a as input, Some("weights")
          writes b as output, None
        add ["model", "layer"] edited: true
          reads b as input, None
          writes c as output, None
        double [] edited: false
          reads c as input, None
          writes b as output, None
    "#]]
    .assert_eq(&text);
}

#[test]
fn an_edit_reaches_the_later_dispatches_on_both_devices() {
    for device in DEVICES {
        run(&chain(), device);
        assert_eq!(words("b"), [6, 10, 14, 18]);
        run(&edited(chain(), 1, "+ 1", "+ 2"), device);
        assert_eq!(words("b"), [8, 12, 16, 20]);
    }
}

#[test]
fn the_results_of_a_dispatch_that_cannot_run_stand_in_for_it() {
    let project = edited(chain(), 1, "+ 1", "+ typo");
    assert!(ask(Analyze(project.clone())).unwrap().is_capture);
    run(&project, Device::Simulator);
    assert_eq!(words("b"), [6, 10, 14, 18]);
    assert_eq!(dispatches_with(&project, Kind::CompileError), [[1]]);
    assert_eq!(list(&project).dispatches[1].work.clone().unwrap_err().kind, Kind::CompileError);
}

#[test]
fn a_finding_names_every_dispatch_in_which_it_occurs() {
    let faults = [
        (Kind::DataRace, "output[i * (1 - input[0])] = i;"),
        (Kind::OutOfBounds, "output[i + input[0]] = i;"),
        (Kind::OutOfBounds, "output[i] = input[i + input[0]];"),
        (Kind::DiscardedRead, "output[i] = select(input[i + input[0]], 0, i == 3);"),
        (Kind::DivisionByZero, "output[i] = i / (1 - input[0]);"),
        (Kind::UnwrittenRead, "if input[0] == 0 { tile[i] = 1; } output[i] = tile[i];"),
    ];
    for (kind, body) in faults {
        let text = kernel(body) + "var<workgroup> tile: array<u32, 4>;";
        let [sound, faulty] = ["a", "b"].map(|input| dispatch("k", input, "c"));
        let steps = json!([write("b", [1; 4]), sound, faulty, sound, sound, faulty, faulty, sound]);
        assert_eq!(dispatches_with(&capture(&[("k", text)], buffers(), steps), kind), [[1, 4, 5]], "{body}");
    }
}

#[test]
fn a_note_of_the_model_names_the_dispatches_that_pay_for_it() {
    let text = kernel("output[i * (1 + input[0])] = i;").replace("size(4)", "size(32)");
    let [dense, spread] = ["a", "b"].map(|input| dispatch("k", input, "c"));
    let mut buffers = buffers();
    buffers["c"]["bytes"] = 4096.into();
    let project =
        capture(&[("k", text)], buffers, json!([write("b", [31; 4]), dense, spread, dense, spread]));
    assert_eq!(dispatches_with(&project, Kind::Uncoalesced), [[1, 3]]);
}

#[test]
fn a_finding_of_a_rerun_names_its_own_dispatch() {
    let long =
        kernel("for (var k = 0u; k < 50; k++) { output[i] += input[0]; }").replace("size(4)", "size(64)");
    let slots = "@group(0) @binding(0) var<storage, read_write> next: atomic<u32>;
        @group(0) @binding(1) var<storage, read_write> slots: array<u32>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
            slots[i] = atomicExchange(&next, i + 1);
        }";
    let mut buffers = buffers();
    buffers["d"] = json!({ "bytes": 256 });
    let filler = dispatch("long", "a", "d");
    let steps = json!([filler, dispatch("slots", "b", "c"), filler, filler, filler]);
    let project = capture(&[("long", long), ("slots", slots.into())], buffers, steps);
    assert_eq!(dispatches_with(&project, Kind::OrderDependent), [[1]]);
}

#[test]
fn the_debugger_opens_at_any_dispatch() {
    let entered = [0, 1, 2].map(|index| enter(&chain(), Entrance::Dispatch(index), "input[3]"));
    assert_eq!(entered, ["[4]", "[8]", "[9]"]);

    let question = StartDebugging {
        recording: chain().into(),
        entrance: Entrance::Dispatch(3),
        ..StartDebugging::default()
    };
    assert_eq!(ask(question).unwrap_err().summary(), "there is no dispatch 4: the launch has 3");
}

#[test]
fn a_buffer_with_the_name_of_a_variable_that_is_another_can_still_be_read() {
    let buffers =
        json!({ "input": { "u32": [1, 2, 3, 4] }, "output": { "u32": [5, 6, 7, 8] }, "b": { "bytes": 16 } });
    let project =
        capture(&[("k", kernel("output[i] = input[i];"))], buffers, json!([dispatch("k", "input", "b")]));
    assert_eq!(enter(&project, Entrance::Dispatch(0), "output[0]"), "[0]");
    let cells = ask(ReadCells { region: "output (buffer)".into(), from: 0 }).unwrap();
    assert_eq!(cells[0].value.to_string(), "5");
}

#[test]
fn a_writer_is_found_across_dispatches_copies_and_uploads() {
    let modules = [
        ("all", kernel("output[i] = input[i] + 10;")),
        ("one", kernel("if i == 1 { output[i] = input[i]; }")),
    ];
    let steps = json!([
        write("a", [1, 2, 3, 4]),
        dispatch("all", "a", "b"),
        dispatch("one", "a", "b"),
        { "write": { "buffer": "b", "offset": 8, "u32": [7] } },
        { "copy": { "from": "b", "to": "c" } },
        { "write": { "buffer": "b", "offset": 12, "u32": [8] } },
    ]);
    let project = capture(&modules, buffers(), steps);
    let mut text = String::new();
    for (buffer, offset) in [("b", 0), ("b", 4), ("b", 8), ("b", 12), ("c", 12), ("a", 0)] {
        text += &enter(&project, Entrance::Writer { output: buffer.into(), offset, is_picked: false }, "i");
        text += "\n";
    }
    expect![[r#"
        in dispatch 1 (`all`), thread 0 writes `output[0]` on line 4; that array ends up as `b` [0]
        in dispatch 2 (`one`), thread 1 writes `output[1]` on line 4 of `one.wgsl`; that array ends up as `b` [1]
        the launch uploads `b[2]` on line 54 of `launch.json`, just before this step [`i` is not in scope here]
        the launch uploads `b[3]` on line 69 of `launch.json`, just before this step [`i` is not in scope here]
        in dispatch 1 (`all`), thread 3 writes `output[3]` on line 4; that array ends up as `b`; the copy on line 63 of `launch.json` carries that to `c[3]` [3]
        the launch uploads `a[0]` on line 21 of `launch.json`, just before this step [0]
    "#]].assert_eq(&text);
}

#[test]
fn what_is_wrong_with_a_step_is_said_at_its_place() {
    let modules = [("k", kernel("output[i] = input[i];"))];
    let steps = [
        json!({ "module": "k.wgsl", "workgroups": [1], "bind": { "0:0": "a" } }),
        json!({ "module": "k.wgsl", "bind": { "0:0": "a", "0:1": "b" } }),
        dispatch("k", "a", "nowhere"),
        dispatch("j", "a", "b"),
        json!({ "write": { "buffer": "a", "offset": 8, "u32": [1, 2, 3] } }),
        json!({ "write": { "buffer": "a", "file": "lost.bin" } }),
        json!({ "clear": "a", "results": [{ "buffer": "a", "file": "lost.bin" }] }),
    ];
    let said = steps.map(|step| {
        complaints(&capture(&modules, buffers(), json!([dispatch("k", "a", "b"), step])), Device::Simulator)
    });
    expect![[r#"
        k.wgsl:2:48: launch-error: `main` uses `output`, and nothing is bound to it
          name a buffer under `0:1` in the dispatch's `bind`
        launch.json:31:5: launch-error: a capture's dispatch needs `workgroups` or `indirect`
        launch.json:39:9: launch-error: `nowhere` is not among the launch's `buffers`
        launch.json:33:7: launch-error: there is no module `j.wgsl`
          did you mean `k.wgsl`?
        launch.json:32:7: launch-error: 12 bytes from offset 8 end at 20, and `a` has 16
          `offset` and `size` count bytes, not elements
        launch.json:34:9: launch-error: there is no file `lost.bin`
          there are none to choose from
        launch.json:36:11: launch-error: there is no file `lost.bin`
          there are none to choose from
    "#]]
    .assert_eq(&said.concat());
}

#[test]
fn a_capture_beyond_a_limit_is_refused() {
    let modules = [("k", kernel(""))];
    let large: Json = (0..9).map(|index| (format!("b{index}"), json!({ "bytes": 256 << 20 }))).collect();
    let long = capture(&modules, buffers(), json!([]))
        .launch
        .text
        .replace("[]", &format!("[{}{{}}]", "{},".repeat(65_536)));
    let projects =
        [capture(&modules, large, json!([])), capture(&modules, buffers(), json!([])).with_launch(&long)];
    expect![[r#"
        launch.json:32:5: limit: with `b8` the buffers take 2.3 GiB of memory; the limit for one run is 2 GiB
          use fewer or smaller buffers; this limit is fixed
        launch.json:19:3: limit: the launch lists 65537 steps; the limit is 65536
          use `repeat`, on a dispatch or the launch
    "#]]
    .assert_eq(&projects.map(|project| complaints(&project, Device::Simulator)).concat());
}
