//! A limit on steps or on size bounds the work, whatever the program spends it on.

use warpscope_base::finding::Kind;
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Device, Run, RunReport};

use super::script;
use crate::support::{DEVICES, ask, run, try_run, value};

fn run_for(project: Project, device: Device, max_steps: u64) -> RunReport {
    let report =
        ask(Run { recording: project.into(), device, max_steps: Some(max_steps), ..Run::default() }).unwrap();
    assert!(report.findings.iter().any(|finding| finding.kind == Kind::Limit), "{:?}", report.findings);
    report
}

#[test]
fn objects_that_point_at_each_other_are_printed_once() {
    let project = script(
        "class Link { public int id; public Link back, on; } Link first = new Link();
        void Start() {
            var last = first;
            for (int k = 1; k < 10; k++) { last.on = new Link(); last.on.back = last; last = last.on; last.id = k; }
        }",
    );
    let first = value(&run(&project, Device::Simulator), "first").to_string();
    assert_eq!((first.matches("\"id\"").count(), first.matches('…').count()), (10, 9), "{first}");
}

#[test]
fn a_built_in_counts_as_the_loop_that_it_stands_for() {
    for statement in [
        "Array.Fill(cells, 1);",
        "Array.Clear(cells);",
        "Array.Copy(cells, cells, 100000);",
        "Array.Sort(cells);",
        "Array.Reverse(cells);",
        "cells = new int[6400000];",
        "text = \"\".PadLeft(400000);",
    ] {
        let members = format!(
            "int[] cells = new int[100000]; string text; int turns; void Start() {{ while (true) {{ turns++; {statement} }} }}"
        );
        let turns = value(&run_for(script(&members), Device::Simulator, 1_000_000), "turns");
        assert!(turns.as_u64().unwrap() <= 11, "{statement} ran {turns} times");
    }
}

#[test]
fn a_dispatch_that_does_nothing_is_still_a_step() {
    let launch = r#"{ "dispatches": [{ "workgroups": [1], "repeat": 4000000000 }] }"#;
    let project = Project::single("a.wgsl", "@compute @workgroup_size(1) fn idle() {}").with_launch(launch);
    for device in DEVICES {
        assert!(run_for(project.clone(), device, 1000).stats.dispatches <= 1001);
    }
}

#[test]
fn the_log_is_bounded_in_bytes() {
    let project = script(
        "void Start() { var line = \"\".PadLeft(1000000); for (int k = 0; k < 50; k++) Print(line); }",
    );
    let log = run(&project, Device::Simulator).log;
    assert_eq!((log.len(), log[33].as_str()), (34, "… the log keeps its first 32 MiB"));
}

#[test]
fn what_is_nested_or_doubled_too_far_is_a_limit() {
    let chain = |level: fn(u32) -> String| (1..40).map(level).collect::<String>();
    let kernel = "@compute @workgroup_size(1) fn main()";
    let structs = chain(|k| format!("struct S{k} {{ a: S{0}, b: S{0} }}", k - 1));
    for project in [
        Project::single("a.wgsl", &format!("struct S0 {{ a: f32 }} {structs} {kernel} {{ var s: S39; }}")),
        Project::single("a.wgsl", &format!("{kernel} {}{}", "{".repeat(500), "}".repeat(500))),
        Project::single(
            "a.wgsl",
            &format!("{kernel} {{ let a = {}1{}; }}", "(".repeat(500), ")".repeat(500)),
        ),
        script(&format!(
            "struct S0 {{ int a; }} {} S39 s;",
            chain(|k| format!("struct S{k} {{ S{} a, b; }}", k - 1))
        )),
        script(&format!("void Start() {}{}", "{".repeat(5000), "}".repeat(5000))),
        script(&format!("int a = {}1{};", "(".repeat(5000), ")".repeat(5000))),
    ] {
        let Err(Failure::Refused(findings)) = try_run(&project, Device::Simulator) else { panic!("it runs") };
        assert_eq!(findings[0].kind, Kind::Limit, "{}", findings[0].message);
    }
}
