use serde_json::json;
use warpscope_base::action::Action;
use warpscope_base::layout::Scalar;
use warpscope_base::source::DataFile;
use warpscope_protocol::panel::{Control, ControlKind, Describe, Editor, Inspect, Preview, Rows, Save, Sort};
use warpscope_protocol::run::Device;

use super::{act, script};
use crate::support::{DEVICES, ask, complaints, floats, run, value};

fn outline(controls: &[Control]) -> String {
    let text = |control: &Control| match &control.kind {
        ControlKind::Group(inner) => format!("{}({})", control.label, outline(inner)),
        ControlKind::Button => format!("{}!", control.label),
        ControlKind::Field(field) => format!("{}={}", control.label, field.default),
    };
    controls.iter().map(text).collect::<Vec<_>>().join(" ")
}

#[test]
fn public_members_become_a_tree_with_their_defaults() {
    let project = script(
        r#"public class Wind : Library { public float gust = 2; int secret; }
        [Group("Physics/Forces"), Label("Pull")] public float2 gravity = float2(0, -9.5f);
        [Hidden] public int unseen;
        int own;
        public Wind wind = new();
        [Group("Physics")] public void Kick() {}
        [Group("Physics/Forces")] public string name = "a" + 1;"#,
    );
    let panel = ask(Describe(project.files)).unwrap();
    assert_eq!(
        outline(&panel.controls),
        r#"Physics(Forces(Pull=[0.0,-9.5] name="a1") Kick!) wind(gust=2.0)"#
    );
}

#[test]
fn only_what_start_alone_reads_restarts_the_run() {
    let project = script(
        "public int size, both, handled, later; [OnChange(Start)] public int watched; int[] cells;
        [Kernel] void Fill(uint i) => cells[i] = size + both + watched;
        void Start() { cells = new int[1]; handled = 1; Dispatch(Fill, 1); }
        void Update() => cells[0] = both + later;",
    );
    let panel = ask(Describe(project.files)).unwrap();
    assert_eq!(
        panel.fields().filter(|(_, field)| field.restarts).map(|(path, _)| path).collect::<Vec<_>>(),
        ["size"]
    );
}

#[test]
fn a_struct_that_holds_itself_has_an_editor_of_bounded_size() {
    let project =
        script("public struct Tree { public Tree[] a, b, c, d; public string name; } public Tree root;");
    let panel = ask(Describe(project.files)).unwrap();
    assert!(panel.field("root").unwrap().editor.any(&|editor| *editor == Editor::Other));
}

#[test]
fn a_preview_takes_the_settings_that_still_apply() {
    let project = script(
        "[Range(1, 10)] public int n = 1; public bool on; public float x; [ShowIf(on)] public int m;
        void Start() { while (true) {} }",
    );
    let settings = json!({ "on": true, "x": "text", "gone": 1 }).as_object().cloned().unwrap();
    let state = ask(Preview { project, settings, table: None }).unwrap();
    assert_eq!((&state.values["x"], &state.values["on"]), (&json!(0.0), &json!(true)));
    assert_eq!(state.expressions.into_values().collect::<Vec<_>>(), [1]);
}

#[test]
fn settings_and_buttons_go_on_with_the_live_run() {
    let project = script(
        "[OnChange(Count)] public uint step = 1; [ReadOnly] public uint changes, total;
        void Count() => changes++;
        [Kernel] void Bump(uint i) => Interlocked.Add(ref total, step);
        public void Add() => Dispatch(Bump, 10);",
    );
    for device in DEVICES {
        run(&project, device);
        act([Action::Call("Add".into()), Action::Set { path: "step".into(), value: json!(5) }]);
        act([Action::Call("Add".into())]);
        let values = ask(Inspect).unwrap().state.values;
        assert_eq!((&values["total"], &values["changes"]), (&json!(60), &json!(1)));
        assert_eq!(value(&run(&project, device), "total"), 0, "a new run forgets the presses");
    }
}

#[test]
fn rows_sort_by_value_and_edit_in_place() {
    let project = script(
        "public struct Row { public int id; public float x; } [Table] public Row[] rows = new Row[5];
        float zero;
        void Start() {
            float[] xs = { 2, 0 / zero, -1, 2, -7 };
            for (int i = 0; i < 5; i++) rows[i] = new Row { id = i, x = xs[i] };
        }",
    );
    run(&project, Device::Simulator);
    let order = |descending, version| {
        let sort = Some(Sort { word: 1, scalar: Scalar::F32, descending });
        ask(Rows { path: "rows".into(), stride: 8, rows: 0..9, sort, version }).unwrap().indices
    };
    assert_eq!((order(false, 0), order(true, 0)), (vec![4, 2, 0, 3, 1], vec![0, 3, 2, 4, 1]));
    act([Action::SetWord { path: "rows".into(), word: 9, bits: 8f32.to_bits() }]);
    assert_eq!(order(true, 1), [4, 0, 3, 2, 1]);
}

#[test]
fn a_launch_fills_arrays_from_files_and_runs_frames() {
    let mut project = script(
        "[File] public float[,] grid; public float corner, clock;
        void Start() => corner = grid[0, 2] + grid.GetLength(0) * 100;
        void Update() => clock += Frame;",
    )
    .with_launch(r#"{ "set": { "grid": { "file": "g.csv" } }, "frames": 4 }"#);
    project.data.push(DataFile { name: "g.csv".into(), bytes: "1;2;3,5\r\n4;5;6\r\n".into() });
    let report = run(&project, Device::Simulator);
    assert_eq!((value(&report, "corner"), value(&report, "clock")), (json!(203.5), json!(6.0)));
    assert_eq!(floats("grid"), [1.0, 2.0, 3.5, 4.0, 5.0, 6.0]);
    let saved = ask(Save { path: "grid".into(), file_name: "a.csv".into(), width: None }).unwrap();
    assert_eq!(&saved[..], b"1.0,2.0,3.5\n4.0,5.0,6.0\n");

    project.data[0].bytes = "1,2\n3,x\n".into();
    assert!(
        complaints(&project, Device::Simulator).contains("`g.csv`: line 2: `x` in column 2 is not a number")
    );
}

#[test]
fn looking_at_a_run_changes_nothing_in_it() {
    let project = script(
        "[ReadOnly] public int looks; [ShowIf(Look() > 0)] public int extra; int[] none = new int[0];
        [ShowIf(none[looks] > 0)] public int never;
        int Look() => ++looks;
        public void Press() => Print(looks);",
    );
    for device in DEVICES {
        run(&project, device);
        assert_eq!(ask(Inspect).unwrap().state.expressions.into_values().next(), Some(1));
        assert_eq!(act([Action::Call("Press".into())]).log, ["0"]);
    }
}

#[test]
fn frames_count_on_from_those_of_the_launch() {
    let project = script(r#"void Update() => Print($"{Frame} {Time}");"#).with_launch(r#"{ "frames": 30 }"#);
    run(&project, Device::Simulator);
    let report = act(crate::support::frames(1));
    assert_eq!((report.frames, report.log[30].as_str()), (31, "30 0.5"));
}
