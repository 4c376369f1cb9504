//! What a run says of the files that filled its arrays.

use serde_json::json;
use warpscope_base::driver::Fate;
use warpscope_base::source::{DataFile, Project};
use warpscope_protocol::panel::Preview;

use super::script;
use crate::support::{DEVICES, ask, floats, run};

fn filled(members: &str, csv: &str) -> Project {
    let launch = json!({ "set": { "data": { "file": "five.csv" } } });
    let data = vec![DataFile { name: "five.csv".into(), bytes: csv.into() }];
    Project { data, ..script(members).with_launch(&launch.to_string()) }
}

#[test]
fn an_array_tells_whether_it_still_holds_its_file() {
    for (start, fate) in [
        ("Print(data[0]);", Fate::Intact),
        ("Dispatch(Read, 1);", Fate::Intact),
        ("data[0] = 9;", Fate::Changed),
        ("Dispatch(Write, 1);", Fate::Changed),
        ("data = new float[2];", Fate::Replaced),
    ] {
        let members = format!(
            "public float[] data; float first; void Start() {{ {start} }}
            [Kernel] void Read(uint i) => first = data[i]; [Kernel] void Write(uint i) => data[i] = 9;"
        );
        for device in DEVICES {
            let report = run(&filled(&members, "1\n2\n"), device);
            let file = report.outputs.iter().find_map(|output| output.file.as_ref()).unwrap();
            assert_eq!((file.name.as_str(), file.fate), ("five.csv", fate), "{start}");
            let is_told = report.assumptions.concat().contains("`data` no longer holds `five.csv`");
            assert_eq!(is_told, fate == Fate::Replaced, "{start}");
        }
    }
}

#[test]
fn a_script_names_the_lines_that_its_file_left_out() {
    let report = run(&filled("public float[] data;", "1\n# 2\n3\n"), DEVICES[0]);
    assert_eq!(floats("data"), [1.0, 3.0]);
    assert!(report.assumptions.concat().contains("line 2"), "{:?}", report.assumptions);
}

#[test]
fn a_table_starts_from_its_input_and_not_from_what_the_run_made_of_it() {
    let project = script("public int[] cells = { 1, 2 }; void Start() { cells[0] = 50; cells[1] = 60; }");
    run(&project, DEVICES[0]);
    let preview = Preview { project, settings: Default::default(), table: Some("cells".into()) };
    assert_eq!(ask(preview).unwrap().values["cells"], json!([1, 2]));
}
