//! `check` of many programs, its formats for tools, and `--watch`.

use std::fs::File;

use expect_test::expect;
use serde_json::json;

use crate::{Files, Running, answer_of, command};

const HEAD: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32, 4>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {\n";

fn kernel(body: &str) -> String {
    format!("{HEAD}  {body}\n}}\n")
}

fn repository() -> Files {
    Files::new(&[
        ("shaders/clean.wgsl", &kernel("data[i] = i;")),
        ("shaders/a, b/race.wgsl", &kernel("data[0] = i;")),
        ("shaders/typo.wgsl", &kernel("data[i] = j;")),
        ("README.md", "Not a program."),
    ])
}

#[test]
fn a_folder_gives_a_line_for_each_finding() {
    let files = repository();
    let answer = files.run("check . --format short");
    expect![[r#"
        shaders/a, b/race.wgsl:3:3: error[data-race]: thread 1 writes `data[0]`, which thread 0 also writes on line 3
        shaders/typo.wgsl:3:13: error[compile-error]: unknown name `j`
    "#]].assert_eq(&answer.out);
    // The worst of the statuses: a program that is refused.
    assert_eq!(answer.status, 2);
    assert_eq!(files.run("check . --format short -j 1").out, answer.out);
    files.write("shaders/typo.wgsl", kernel("data[i] = 1u;"));
    assert_eq!(files.run("check shaders").status, 1);
    assert_eq!(files.run("check shaders/clean.wgsl shaders/typo.wgsl").status, 0);
}

#[test]
fn annotations_escape_what_github_would_take_for_syntax() {
    expect![[r#"
        ::error file=shaders/a%2C b/race.wgsl,line=3,col=3,endColumn=10,title=data-race::thread 1 writes `data[0]`, which thread 0 also writes on line 3%0Ahelp: the last store wins, and that may be either: give each thread its own element, or let only one store
        ::error file=shaders/typo.wgsl,line=3,col=13,endColumn=14,title=compile-error::unknown name `j`%0Ahelp: did you mean `i`?
    "#]].assert_eq(&repository().run("check . --format github").out);
}

#[test]
fn sarif_has_a_rule_and_a_place_for_each_result() {
    let sarif = repository().run("check . --format sarif").json();
    assert_eq!(sarif["version"], "2.1.0");
    let run = &sarif["runs"][0];
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    let mut results = Vec::new();
    for result in run["results"].as_array().unwrap() {
        assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]));
        let place = &result["locations"][0]["physicalLocation"];
        results.push(json!([
            result["ruleId"],
            place["artifactLocation"]["uri"],
            place["region"]["startLine"]
        ]));
    }
    expect![[r#"[["data-race","shaders/a%2C%20b/race.wgsl",3],["compile-error","shaders/typo.wgsl",3]]"#]]
        .assert_eq(&json!(results).to_string());
}

#[test]
fn a_folders_program_is_checked_with_the_launch_beside_it() {
    let unsized_kernel = kernel("data[i] = i;").replace("array<u32, 4>", "array<u32>");
    let launch = r#"{ "buffers": { "data": { "length": 3 } }, "dispatches": [{ "workgroups": [1] }] }"#;
    let files = Files::new(&[("fill.wgsl", &unsized_kernel), ("fill.json", launch)]);
    assert_eq!(files.run("check fill.wgsl").status, 0);
    assert!(files.run("check . --format short").out.contains("error[out-of-bounds]"));
}

#[test]
fn standard_input_is_checked_under_its_name_with_what_that_includes() {
    let typed = format!("#include \"slot.wgsl\"\n{}", kernel("data[slot(i)] = i;"));
    let files =
        Files::new(&[("lib/slot.wgsl", "fn slot(i: u32) -> u32 { return i / 2u; }"), ("typed", &typed)]);
    let arguments = ["check", "-", "--stdin-name", "lib/main.wgsl", "--format", "short"];
    let answer =
        answer_of(command(files.path(), &arguments).stdin(File::open(files.path().join("typed")).unwrap()));
    assert!(
        answer.status == 1 && answer.out.starts_with("lib/main.wgsl:4:3: error[data-race]"),
        "{}",
        answer.out
    );
}

#[test]
fn a_watch_checks_again_when_an_included_file_is_saved() {
    let main = format!("#include \"../slot.wgsl\"\n{}", kernel("data[slot(i)] = i;"));
    let slot = |body: &str| format!("fn slot(i: u32) -> u32 {{ return {body}; }}");
    let files = Files::new(&[("slot.wgsl", &slot("i / 2u")), ("app/main.wgsl", &main)]);
    let arguments = ["check", "app/main.wgsl", "--watch", "--format", "short"];
    let mut watch = Running::start(&mut command(files.path(), &arguments));
    assert!(watch.next_line().contains("error[data-race]"));
    files.write("slot.wgsl", slot("i + 1u"));
    assert!(watch.next_line().contains("error[out-of-bounds]"));
}

#[test]
fn each_shells_completions_know_the_commands_and_their_options() {
    let files = Files::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = files.run(&format!("completions {shell}")).out;
        assert!(script.contains("warpscope") && script.contains("junit"), "{shell}");
    }
}
