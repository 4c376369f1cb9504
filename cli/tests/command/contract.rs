//! Exit statuses, places in messages, and files as people save them.

use serde_json::json;
use tempfile::TempDir;

use crate::warpscope;

const DOUBLE: &str = "@group(0) @binding(0) var<storage, read_write> größe: array<f32>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
    größe[id.x] *= 2.0;
}
";
const LAUNCH: &str = "{\n  \"buffers\": { \"größe\": { \"f32\": [1, 2, 3, 0.1] } }\n}\n";

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![text.into(), windows.into(), text.replace('\n', "\r").into(), text.trim_end().into(), utf16]
}

#[test]
fn any_way_of_saving_gives_the_same_result_and_the_same_places() {
    let wrong = DOUBLE.replace("2.0", "zwei");
    let ways = as_people_save(DOUBLE).into_iter().zip(as_people_save(&wrong)).zip(as_people_save(LAUNCH));
    for ((shader, wrong), launch) in ways {
        let folder = folder(&[("a.WGSL", &shader), ("b.wgsl", &wrong), ("a.json", &launch)]);
        let result = warpscope(folder.path(), &["run", "a.WGSL", "--launch", "a.json", "--json"]).json();
        assert_eq!(result["buffers"], json!({ "größe": [2.0, 4.0, 6.0, 0.2] }));
        let answer = warpscope(folder.path(), &["run", "b.wgsl"]);
        assert_eq!(answer.status, 2);
        assert!(answer.err.contains("b.wgsl:3:20") && answer.err.contains("zwei"), "{}", answer.err);
    }
}

#[test]
fn what_cannot_be_read_is_named_in_one_json_object() {
    let launch = br#"{ "buffers": { "x": { "file": "gone.npy" } } }"#;
    let folder = folder(&[
        ("a.wgsl", DOUBLE.as_bytes()),
        ("a.json", launch),
        ("a.txt", b""),
        ("old.wgsl", b"\n// caf\xe9"),
    ]);
    for (arguments, mention) in [
        (&["run", "none.wgsl"][..], "cannot read `none.wgsl`"),
        (&["run", "a.wgsl", "--launch", "a.txt"], "`a.txt` is empty"),
        (&["run", "a.txt"], "names no language"),
        (&["run", "old.wgsl"], "`old.wgsl:2:7` is not UTF-8"),
        (&["run", "a.wgsl", "--launch", "a.json"], "cannot read `gone.npy`"),
        (&["run", "a.wgsl", "--on", "tpu"], "tpu"),
        (&["run", "a.wgsl", "--set", "n=1"], "for scripts"),
        (&["run", "a.wgsl", "--print", "grösse"], "größe"),
    ] {
        let answer = warpscope(folder.path(), &[arguments, &["--json"]].concat());
        let message = answer.json()["findings"][0]["message"].to_string();
        assert!(answer.status == 2 && message.contains(mention), "{arguments:?}: {message}");
    }
}

#[test]
fn data_files_are_found_from_the_launch_files_folder() {
    let launch = r#"{ "buffers": { "größe": { "file": "data/in.csv" } } }"#;
    let folder = folder(&[
        ("a.wgsl", DOUBLE.as_bytes()),
        ("runs/a.json", launch.as_bytes()),
        ("runs/data/in.csv", b"x\n1\n2\n3\n4\n"),
    ]);
    let answer = warpscope(folder.path(), &["run", "a.wgsl", "--launch", "runs/a.json"]);
    assert_eq!((answer.status, answer.out.as_str()), (0, "größe = [2.0,4.0,6.0,8.0]\n"));
}

#[test]
fn the_step_limit_exits_3_with_the_state_so_far() {
    let endless = DOUBLE.replace("größe[id.x] *= 2.0;", "größe[id.x] = 7.0;\nwhile größe[id.x] > 0.0 {}");
    let folder = folder(&[
        ("a.wgsl", endless.as_bytes()),
        ("b.wgsl", DOUBLE.as_bytes()),
        ("a.json", LAUNCH.as_bytes()),
    ]);
    let answer =
        warpscope(folder.path(), &["run", "a.wgsl", "--launch", "a.json", "--max-steps", "1000", "--json"]);
    assert_eq!((answer.status, &answer.json()["buffers"]["größe"][3]), (3, &json!(7.0)));
    assert!(answer.out.contains("--max-steps") && answer.out.contains("1000"), "{}", answer.out);
    assert_eq!(
        warpscope(folder.path(), &["run", "b.wgsl", "--launch", "a.json", "--max-steps", "4"]).status,
        0
    );
}

#[test]
fn a_script_takes_arguments_and_its_siblings() {
    let main = b"class Main : Script { public int n = 1; public int twice; Helper helper = new(); public void Go() { twice = helper.Twice(n); } }";
    let helper = b"class Helper : Library { public int Twice(int x) => 2 * x; }";
    let folder = folder(&[("p/main.cs", main), ("p/helper.cs", helper), ("p/broken.cs", b"class Other {{{")]);
    let result =
        warpscope(folder.path(), &["run", "p/main.cs", "--set", "n=21", "--call", "Go", "--json"]).json();
    assert_eq!(result["fields"]["twice"], 42);
    let answer = warpscope(folder.path(), &["run", "p/main.cs", "--call", "Goo"]);
    assert!(answer.status == 2 && answer.err.contains("`Go`"), "{}", answer.err);
}

#[test]
fn a_limit_of_nesting_exits_3() {
    let deep = DOUBLE.replace("2.0", &format!("{}2.0{}", "(".repeat(200), ")".repeat(200)));
    let folder = folder(&[("a.wgsl", deep.as_bytes())]);
    for command in ["run", "check"] {
        assert_eq!(warpscope(folder.path(), &[command, "a.wgsl"]).status, 3);
    }
}

#[test]
fn an_endless_answer_fails_alone() {
    let manual = include_str!("../../../shaders/lessons/12-streams.md");
    let model = manual.split("```cs model").nth(1).unwrap().split("```").next().unwrap();
    let endless =
        model.replace("red = new float[n];", "red = new float[99999]; while (n > 0) Array.Fill(red, 1f);");
    let folder = folder(&[("class/a.cs", endless.as_bytes()), ("class/b.cs", model.as_bytes())]);
    let result = warpscope(folder.path(), &["grade", "streams", "class", "--json"]).json();
    assert!(result["answers"][0]["reason"].as_str().unwrap().starts_with("limit"), "{result}");
    assert_eq!(result["answers"][1]["passed"], true);
}

#[test]
fn text_names_a_struct_of_long_arrays_without_printing_it() {
    let shader = "struct World { heights: array<u32, 65536> }
        @group(0) @binding(0) var<storage, read_write> world: World;
        @compute @workgroup_size(1) fn main() { world.heights[65535] = 7; }";
    let folder = folder(&[("a.wgsl", shader.as_bytes())]);
    assert_eq!(
        warpscope(folder.path(), &["run", "a.wgsl"]).out,
        "world has 256 KiB (`--print world` shows all)\n"
    );
    assert!(warpscope(folder.path(), &["run", "a.wgsl", "--print", "world"]).out.ends_with(",0,7]}\n"));
}
