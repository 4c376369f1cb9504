//! Lists, objects and numbers of other widths, as results and as controls; and a script's files and clock.

use serde_json::json;
use warpscope_base::action::Action;
use warpscope_base::layout::Scalar;
use warpscope_base::source::DataFile;
use warpscope_protocol::check::Check;
use warpscope_protocol::panel::{Describe, Editor, Extent, Inspect, Rows, Sort};
use warpscope_protocol::run::Device;

use super::script;
use crate::support::{DEVICES, act, ask, press, run, set, value, words};

#[test]
fn results_hold_what_a_kernel_left_in_objects_and_count_no_download() {
    let project = script(
        "class Layer { public float[] W = new float[2]; public int n; }
        Layer[] layers = { new Layer(), new Layer() };
        int[][] rows = { new int[1], new int[5000] };
        [Kernel] void Fill(int i) { layers[i].W[1] = i + 1; layers[i].n = 7; rows[i][0] = 9; }
        void Start() => Dispatch(Fill, 2);",
    );
    for device in DEVICES {
        let report = run(&project, device);
        assert_eq!(
            value(&report, "layers"),
            json!([[{ "W": [0.0, 1.0], "n": 7 }], [{ "W": [0.0, 2.0], "n": 7 }]])
        );
        assert_eq!(value(&report, "rows")[1].as_array().unwrap().len(), 5000);

        // The panel asks several times a second, and gets only the start.
        let glance = ask(Inspect).unwrap().report;
        let row = value(&glance, "rows")[1].as_array().unwrap().clone();
        assert_eq!((&row[0], row.last().unwrap()), (&json!(9), &json!("…")));
        assert_eq!(glance.stats.downloads, 0);
    }
}

#[test]
fn a_list_is_set_edited_and_loaded_as_an_array_is() {
    let mut project = script(
        r#"public List<int> list = new(), loaded = new(), old = new();
        public List<string> names = new();
        public void Grow() { list.Add(list.Sum()); Print(string.Join(" ", names)); }"#,
    )
    .with_launch(
        r#"{ "set": { "list": [1, 2], "loaded": { "file": "a.csv" }, "names": ["a", "b"],
                      "old": [{ "items": [5, 0], "Count": 1 }] } }"#,
    );
    project.data.push(DataFile { name: "a.csv".into(), bytes: "7\n8\n9\n".into() });
    let panel = ask(Describe(project.files.clone())).unwrap();
    assert!(matches!(panel.field("list").unwrap().editor, Editor::Array { .. }));
    assert!(matches!(panel.field("names").unwrap().editor, Editor::List { .. }));

    run(&project, Device::Simulator);
    let report = act([Action::SetWord { path: "list".into(), word: 1, bits: 10 }, press("Grow")]);
    assert_eq!([words("list"), words("loaded"), words("old")], [vec![1, 10, 11], vec![7, 8, 9], vec![5]]);
    assert_eq!(report.log, ["a b"]);
    assert_eq!(ask(Inspect).unwrap().state.values["names"], json!(["a", "b"]));
    act([set("list", json!([])), press("Grow")]);
    assert_eq!(words("list"), [0]);
}

#[test]
fn an_object_is_changed_in_place_and_a_nullable_may_be_null() {
    let project = script(
        r#"public class Settings { public double rate = 0.5; public float[] W = { 1 }; int kept = 3; public int Kept => kept; }
        public Settings settings = new(); [List] public List<Settings> many = new(); public int? limit;
        Settings alias;
        void Start() { settings = new(); alias = settings; }
        public void Tell() => Print($"{alias.rate} {alias.Kept} {alias.W.Length} {limit ?? -1}");"#,
    );
    let panel = ask(Describe(project.files.clone())).unwrap();
    assert_eq!(panel.field("settings").unwrap().default, json!({ "rate": 0.5 }));
    assert!(panel.field("many").unwrap().read_only);
    assert!(matches!(panel.field("limit").unwrap().editor, Editor::Optional { .. }));

    run(&project, Device::Simulator);
    let changes = [set("settings", json!({ "rate": 0.25 })), set("limit", 4), press("Tell")];
    let report = act(changes.into_iter().chain([set("limit", json!(null)), press("Tell")]));
    assert_eq!(report.log, ["0.25 3 1 4", "0.25 3 1 -1"]);
}

#[test]
fn an_object_of_plain_values_has_them_in_its_control() {
    let project =
        script("public class P { public int x = 4; int y = 5; } public P p; void Start() => p = new();");
    run(&project, Device::Simulator);
    assert_eq!(ask(Inspect).unwrap().state.values["p"], json!({ "x": 4 }));
}

#[test]
fn arrays_of_bytes_and_doubles_are_loaded_sorted_and_measured() {
    let mut project =
        script("public byte[] bytes; public double[] wide; public short[,] grid = new short[3, 3];")
            .with_launch(r#"{ "set": { "bytes": { "file": "a.csv" }, "wide": { "file": "a.csv" } } }"#);
    project.data.push(DataFile { name: "a.csv".into(), bytes: "50\n200\n30\n40\n10\n".into() });
    let report = run(&project, Device::Simulator);
    assert_eq!(value(&report, "bytes"), json!([50, 200, 30, 40, 10]));
    assert_eq!(value(&report, "grid"), json!([[0, 0, 0], [0, 0, 0], [0, 0, 0]]));

    for (path, scalar) in [("bytes", Scalar::U8), ("wide", Scalar::F64)] {
        let rows =
            |sort| ask(Rows { path: path.into(), stride: scalar.size(), rows: 0..9, sort, version: 0 });
        assert_eq!(rows(None).unwrap().indices, [0, 1, 2, 3, 4]);
        assert_eq!(rows(Some(Sort { word: 0, scalar, descending: false })).unwrap().indices, [4, 2, 3, 0, 1]);
        assert_eq!(ask(Extent { path: path.into(), scalar }).unwrap(), [10.0, 200.0]);
    }
}

#[test]
fn a_script_reads_the_projects_files_and_its_own_are_reported() {
    let mut project = script(
        r#"public string first = File.ReadAllText("in/a.txt");
        void Start() => File.WriteAllText("b.txt", first + "!");"#,
    );
    project.data.push(DataFile { name: "in/a.txt".into(), bytes: "hello".into() });
    for device in DEVICES {
        assert_eq!(run(&project, device).files, [DataFile { name: "b.txt".into(), bytes: "hello!".into() }]);
    }
}

#[test]
fn a_stopwatch_has_the_real_time_in_a_run_and_the_same_in_every_check() {
    let project = script(
        "public double taken; int[] count = new int[1];
        [Kernel] void Count(int i) => Interlocked.Increment(ref count[0]);
        void Start() { var watch = Stopwatch.StartNew(); Dispatch(Count, 99); taken = watch.Elapsed.TotalMilliseconds; }",
    );
    let check = || ask(Check { recording: project.clone().into(), ..Check::default() }).unwrap().run;
    let counted = value(&check(), "taken").as_f64().unwrap();
    assert_eq!(value(&check(), "taken"), counted);
    assert!(check().findings.is_empty() && counted > 0.0);
    assert!(value(&run(&project, Device::Simulator), "taken").as_f64().unwrap() > counted);
}
