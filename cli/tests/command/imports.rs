//! Finding a WGSL program's files on disk, and `-D` and `-I`.

use serde_json::json;
use tempfile::TempDir;
use warpscope_protocol::link;

use crate::warpscope;

const MAIN: &str = "\
import package::maths::twice;
#ifdef OTHER
#include \"other.tmpl\"
#else
#import seed
#endif
@group(0) @binding(0) var<storage, read_write> out: array<TYPE, 1>;
@compute @workgroup_size(1) fn main() { out[0] = twice(SEED) + BASE; }";

fn tree() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("repo/src/kernels/main.wesl", MAIN),
        ("repo/src/kernels/unused.wgsl", "not WGSL"),
        ("repo/src/maths.wesl", "\u{feff}fn twice(x: u32) -> u32 {\r\n  return 2 * x;\r\n}"),
        ("repo/shared/seed.wgsl", "const SEED = 20;"),
        ("repo/shared/other.tmpl", "\nconst SEED = missing;"),
        (
            "repo/runs/run.json",
            "{\n\"defines\": {\n\"TYPE\": \"u32\", \"BASE\": 1},\n\"include\": [\"../shared\"]}",
        ),
        ("repo/runs/wrong.json", "{\n\"defines\": {\n\"TYPE\": \"u32\"},\n\"buffers\": {\"gone\": [1]}}"),
    ] {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn options_start_from_the_current_folder_and_win_over_the_launch() {
    let tree = tree();
    let run = |folder: &str, line: &str| {
        warpscope(&tree.path().join(folder), &line.split(' ').chain(["--json"]).collect::<Vec<_>>()).json()
    };
    let out = |folder: &str, line: &str| run(folder, line)["buffers"]["out"].clone();
    assert_eq!(out("repo/src/kernels", "run main.wesl -I ../../shared -DTYPE=u32 -D BASE=2u"), json!([42]));
    assert_eq!(out("repo", "run src/kernels/main.wesl --launch runs/run.json"), json!([41]));
    assert_eq!(
        out("repo", "run src/kernels/main.wesl --launch runs/run.json -D BASE=3 -D OTHER=false"),
        json!([43])
    );

    let place = |line: &str| {
        let finding = &run("repo", &format!("run src/kernels/main.wesl {line}"))["findings"][0];
        format!("{}:{}", finding["file"].as_str().unwrap(), finding["line"])
    };
    assert_eq!(place("--launch runs/run.json -D OTHER"), "shared/other.tmpl:2");
    assert_eq!(place("--launch runs/wrong.json -I shared -D BASE=1"), "runs/wrong.json:4");
}

#[test]
fn what_is_missing_is_named_with_its_option() {
    let tree = tree();
    for (options, mention) in
        [("-DTYPE=u32", "`-I DIR`"), ("-Ishared", "`-D TYPE=VALUE`"), ("-D1+1", "NAME=VALUE")]
    {
        let answer = warpscope(&tree.path().join("repo"), &["run", "src/kernels/main.wesl", options]);
        assert_eq!(answer.status, 2);
        assert!(answer.err.contains(mention), "{}", answer.err);
    }
}

#[test]
fn a_link_holds_what_any_defines_need_and_runs_as_a_project() {
    let tree = tree();
    let main = tree.path().join("repo/src/kernels/main.wesl");
    let answer = warpscope(tree.path(), &["link", main.to_str().unwrap(), "--launch", "repo/runs/run.json"]);
    let shared = link::decode(answer.out.trim()).unwrap();
    let mut names: Vec<_> = shared.project.files.iter().map(|file| file.name.as_str()).collect();
    names[1..].sort();
    assert_eq!(names, ["src/kernels/main.wesl", "shared/other.tmpl", "shared/seed.wgsl", "src/maths.wesl"]);

    let elsewhere = tempfile::tempdir().unwrap();
    std::fs::write(elsewhere.path().join("a.warpscope.json"), link::to_json(&shared)).unwrap();
    let result = warpscope(elsewhere.path(), &["run", "a.warpscope.json", "-D", "BASE=5", "--json"]).json();
    assert_eq!(result["buffers"]["out"], json!([45]));
}
