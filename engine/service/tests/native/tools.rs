//! What Check and the debugger say of them.

use expect_test::{Expect, expect};
use warpscope_base::finding::{Kind, Severity};
use warpscope_base::source::{FileId, Project};
use warpscope_protocol::check::Check;
use warpscope_protocol::debug::{
    Direction, Entrance, Go, Inspect, Line, Move, ReadHistory, StartDebugging, Stops,
};

use crate::support::{ask, render};

/// One workgroup of four threads. The body starts on line 3, with `i` the thread's index.
fn kernel(variable: &str, body: &str) -> Project {
    let text = format!(
        "@group(0) @binding(0) {variable};\n@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {{\n{body}\n}}"
    );
    let contents =
        if variable.contains("texture") { r#"{"texture": {"size": [2, 2]}}"# } else { r#"{"fill": "zero"}"# };
    let launch = format!(r#"{{"buffers": {{"data": {contents}}}, "dispatches": [{{"workgroups": [1]}}]}}"#);
    Project::single("a.wgsl", &text).with_launch(&launch)
}

fn buffer(ty: &str, body: &str) -> Project {
    kernel(&format!("var<storage, read_write> data: {ty}"), body)
}

fn texture(format: &str, body: &str) -> Project {
    kernel(&format!("var data: texture_storage_2d<{format}, atomic>"), body)
}

/// The errors and warnings of each, without their help and that browsers refuse them all.
fn check_findings(projects: &[Project], expected: Expect) {
    let mut text = String::new();
    for project in projects {
        let mut findings =
            ask(Check { recording: project.clone().into(), ..Check::default() }).unwrap().run.findings;
        findings.retain(|finding| {
            finding.kind.severity() != Severity::Note && finding.kind != Kind::BrowserRefuses
        });
        findings.iter_mut().for_each(|finding| finding.help = None);
        text += &render(project, &findings);
    }
    expected.assert_eq(&text);
}

#[test]
fn atomics_do_not_race_with_each_other() {
    check_findings(
        &[
            buffer("atomic<u64>", "atomicAdd(&data, 0xffffffff); _ = atomicLoad(&data);"),
            buffer("atomic<f32>", "atomicSub(&data, 0.25);"),
            buffer("array<vec4<f64>, 4>", "data[i].y = f64(i); data[i].z = data[i].y;"),
            texture("r32sint", "textureAtomicMin(data, vec2(1, 1), -i32(i));"),
            texture("r64uint", "textureAtomicMax(data, vec2(1, 1), u64(i) << 40);"),
        ],
        expect![],
    );
}

#[test]
fn a_race_on_a_wide_scalar_is_one_finding() {
    check_findings(
        &[
            buffer("u64", "data = u64(i) << 32;"),
            buffer("u64", "data = u64(i);"),
            buffer("u64", "data = 1lu << 40;"),
            buffer("vec4<u64>", "data[i] = 5;"),
            texture(
                "r32uint",
                "textureAtomicAdd(data, vec2(0, 1), 1);\nif i == 3 { textureStore(data, vec2(1, 1), textureLoad(data, vec2(0, 1))); }",
            ),
        ],
        expect![[r#"
            a.wgsl:3:1: data-race: thread 1 writes `data`, which thread 0 also writes on line 3
            a.wgsl:3:1: data-race: thread 1 writes `data`, which thread 0 also writes on line 3
            a.wgsl:3:1: same-value-race: thread 1 writes `data`, which thread 0 also writes on line 3, with the same value
            a.wgsl:3:1: data-race: thread 1 stores into `data`, which thread 0 also stores into on line 3
            a.wgsl:4:44: data-race: thread 3 reads `data[0, 1]`, which thread 0 atomically updates on line 3
        "#]],
    );
}

#[test]
fn atomics_that_do_not_commute_are_found_out() {
    let order_findings = |project: Project| {
        let findings = ask(Check { recording: project.into(), ..Check::default() }).unwrap().run.findings;
        let of_order = findings.into_iter().filter(|finding| finding.kind == Kind::OrderDependent);
        of_order.map(|finding| finding.message.clone()).collect::<Vec<_>>().join("\n")
    };
    let small_after_large =
        order_findings(buffer("atomic<f32>", "atomicAdd(&data, select(1.0, 16777216.0, i == 0));"));
    assert!(small_after_large.starts_with("floats meet in `data` in any order"), "{small_after_large}");
    assert_eq!(order_findings(buffer("atomic<f32>", "atomicAdd(&data, 0.25);")), "");

    let mixed = "textureAtomicAdd(data, vec2(0, 0), 1);\ntextureAtomicMax(data, vec2(0, 0), 9 - i);";
    assert!(order_findings(texture("r32uint", mixed)).contains("`data[0, 0]` ends as"));
    assert_eq!(order_findings(texture("r32uint", "textureAtomicAdd(data, vec2(0, 0), i);")), "");
}

#[test]
fn faults_show_every_digit() {
    check_findings(
        &[
            buffer("array<u64, 4>", "data[u64(i) << 32] = 1;"),
            buffer("array<i64, 4>", "var own = array<i64, 2>(); data[i] = own[i64(i) * -5000000000];"),
            buffer("array<u64, 4>", "data[i] = 7 / (u64(i) << 32);"),
            buffer("array<f64, 4>", "data[i] = sqrt(f64(i) - 1e-300);"),
            buffer("array<f64, 4>", "let huge = f64(i) * 1e300;\ndata[i] = (huge - huge) + huge * huge * 0;"),
            texture("r64uint", "textureAtomicMax(data, vec2(i, 0), 1);"),
        ],
        expect![[r#"
            a.wgsl:3:1: out-of-bounds: thread 1 writes index 4294967296 of `data`, which has 4 elements
            a.wgsl:3:38: out-of-bounds: thread 1 reads index -5000000000 of `own`, which has 2 elements; the value is stored to `data`
            a.wgsl:3:11: division-by-zero: thread 0 divides by zero; the value is stored to `data`
            a.wgsl:3:11: nan: thread 0 calls `sqrt(-1e-300)`, whose result is not defined: it needs an argument of zero or more; the value is stored to `data`
            a.wgsl:4:27: overflow: thread 1 overflows a 64-bit float: `*` of 1e300 and 1e300; the value is stored to `data`
            a.wgsl:4:27: nan: thread 1 makes a NaN: `*` of inf and 0; the value is stored to `data`
            a.wgsl:3:1: out-of-bounds: thread 2 writes texel (2, 0) of `data`, which is 2 x 2
        "#]],
    );
}

#[test]
fn the_debugger_shows_every_digit() {
    let project = buffer(
        "array<atomic<u64>, 2>",
        "let big = 0xfffffffffffffff0lu + u64(i);
        var mixed = array(vec2(-1li, i64(big)), vec2(1li << 53, 1));
        let third = 1 / f64(i + 3);
        atomicMax(&data[1], big);
        mixed[i].x += 1;",
    );
    let go = |to| ask(Go { to, stops: Stops::default(), watches: Vec::new() }).unwrap();
    let watch = |text: &str| {
        ask(Inspect { frame: 0, watches: vec![text.into()] }).unwrap().watches.remove(0).unwrap()
    };
    ask(StartDebugging { recording: project.clone().into(), ..StartDebugging::default() }).unwrap();
    go(Move::Open);
    go(Move::Line(Direction::Forward, Line { file: FileId::MAIN, number: 7 }));
    for (text, expected) in [
        ("big", "18446744073709551600"),
        ("mixed", "[(-1, -16), (9007199254740992, 1)]"),
        ("third", "0.3333333333333333"),
        ("data", "[0, 18446744073709551603]"),
        ("data[1] - big", "3"),
        ("big + 1 > big && big != 18446744073709551601", "true"),
        ("mixed[1].x + 1", "9007199254740993"),
        ("i64(big) >> 2", "-4"),
        ("~big", "15"),
        ("third * 3 == 1lf", "true"),
    ] {
        assert_eq!(watch(text).value.to_string(), expected, "{text}");
    }

    let history = ask(ReadHistory { cell: watch("data[1]").cell.unwrap(), around: 0 }).unwrap();
    let values: Vec<&str> =
        history.entries.iter().filter(|entry| entry.thread < 2).map(|entry| entry.value.as_str()).collect();
    assert_eq!(values, ["18446744073709551600", "18446744073709551601"]);

    let entrance = Entrance::Writer { output: "data".into(), offset: 8, is_picked: false };
    let started =
        ask(StartDebugging { recording: project.into(), entrance, ..StartDebugging::default() }).unwrap();
    expect!["thread 3 writes `data[1]` on line 6"].assert_eq(&started.arrival.unwrap().message.unwrap());
}
