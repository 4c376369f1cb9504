//! What the author of a suspect value is told: where it ends up, or that it is discarded.

use expect_test::{Expect, expect};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{Project, Sources};
use warpscope_protocol::check::Check;
use warpscope_protocol::run::{Device, Run};

use super::{check, kernel};
use crate::support;

const BUFFERS: &str = "buffer0 a: array<u32, 6>; buffer1 out: array<u32, 8>;";

/// Each finding of a value, with the line and thread of its use.
fn told(project: &Project, findings: &[Finding]) -> String {
    let sources = Sources::new(project);
    let is_of_value =
        |finding: &&Finding| finding.kind.follows_a_value() || finding.kind == Kind::DiscardedRead;
    let mut text = String::new();
    for finding in findings.iter().filter(is_of_value) {
        text += &support::render(project, std::slice::from_ref(finding));
        if let Some(other) = finding.other {
            let thread = finding.other_moment.or(finding.moment).unwrap().thread;
            text += &format!("  used on line {} by thread {thread}\n", sources.line(other));
        }
    }
    text
}

fn says(project: Project, expected: Expect) {
    expected.assert_eq(&told(&project, &check(&project).run.findings));
}

/// Run and a quick check follow reads as the full check does.
fn every_run_says(project: Project, expected: Expect) {
    let full = told(&project, &check(&project).run.findings);
    expected.assert_eq(&full);
    let quick = support::ask(Check { recording: project.clone().into(), is_quick: true, ..Check::default() });
    assert_eq!(told(&project, &quick.unwrap().run.findings), full);
    assert_eq!(told(&project, &support::try_run(&project, Device::Simulator).unwrap().findings), full);
}

#[test]
fn a_read_is_a_note_until_its_value_is_used() {
    every_run_says(kernel(BUFFERS, 8, "out[i] = select(0u, a[i], i < 6u);"), expect![[""]]);
    // Thread 6 discards its value, so the error is about thread 7.
    every_run_says(kernel(BUFFERS, 8, "let x = a[i];\nif i != 6u {\nout[i] = x;\n}"), expect![[""]]);
    every_run_says(kernel(BUFFERS, 8, "let x = a[i];\n_ = out[x];"), expect![[""]]);
    let getter = format!("{BUFFERS} fn get(i: u32) -> u32 {{ return a[i]; }}");
    every_run_says(kernel(&getter, 8, "let one = 1u;\nif get(i) > 0u { out[i] = one; }"), expect![[""]]);
}

#[test]
fn a_value_is_followed_to_another_thread() {
    let body = "let x = subgroupShuffleXor(a[i], 2u);\nif i < 6u { out[i] = x; }";
    every_run_says(kernel(&format!("enable subgroups; {BUFFERS}"), 8, body), expect![[""]]);
}

#[test]
fn texels_are_followed_too() {
    let globals = "buffer0 out: array<f32, 8>; @group(0) @binding(1) var picture: texture_2d<f32>;";
    let texel = "let texel = textureLoad(picture, vec2(i32(i) - 1, 0), 0);";
    every_run_says(kernel(globals, 2, &format!("{texel}\nif i > 0u {{ out[i] = texel.r; }}")), expect![[""]]);
    every_run_says(kernel(globals, 2, &format!("{texel}\nout[i] = texel.a;")), expect![[""]]);
}

#[test]
fn printing_and_asserting_use_a_value() {
    let globals = format!("enable wgpu_debug_printf; {BUFFERS}");
    every_run_says(kernel(&globals, 7, "let x = a[i];\ndebugPrintf(\"%u\", x);"), expect![[""]]);
    every_run_says(kernel(&globals, 7, "let x = a[i];\nassert(x < 1000u, \"large\");"), expect![[""]]);
}

#[test]
fn a_script_gets_the_same() {
    let script = |last: &str| {
        let text = format!(
            "class Pad : Script {{ int[] a = new int[6]; int[] padded = new int[8];
             void Start() => Dispatch(Fill, 8);
             [Kernel] void Fill(int i) {{ int x = a[i]; int share = 12 / i;
             {last} }} }}"
        );
        Project::single("pad.cs", &text)
    };
    says(script("padded[i] = i < 6 && i > 0 ? x + share : 0;"), expect![[""]]);
    says(script("padded[i] = share; Print(x);"), expect![[""]]);
}

#[test]
fn each_way_to_miss_a_lane_has_its_own_cure() {
    let globals = format!("enable subgroups; {BUFFERS}");
    says(kernel(&globals, 4, "out[i] = subgroupShuffleUp(i, 1u);"), expect![[""]]);
    says(kernel(&globals, 3, "out[i] = quadSwapX(i);"), expect![[""]]);
    says(kernel(&globals, 4, "if i > 0u { out[i] = subgroupBroadcast(i, 0u); }"), expect![[""]]);
}

#[test]
fn a_discarded_nan_hides_no_later_one() {
    let text = "@group(0) @binding(0) var<storage, read_write> out: array<f32, 4>;
        @compute @workgroup_size(4) fn first(@builtin(local_invocation_index) i: u32) {
            let x = f32(i) * 1e38;
            out[i] = select(0.0, 0.0 / x, i > 0u);
        }
        @compute @workgroup_size(1) fn second() { out[0] = out[0] % out[1]; }";
    let launch =
        r#"{"dispatches": [{"entry": "first", "workgroups": [1]}, {"entry": "second", "workgroups": [1]}]}"#;
    says(Project::single("k.wgsl", text).with_launch(launch), expect![[""]]);
}

#[test]
fn a_run_that_stops_early_does_not_call_a_read_discarded() {
    let project = kernel(BUFFERS, 8, "let x = a[i];\nwhile out[0] == 0u {}\nout[i] = x;");
    let run = Run {
        recording: project.clone().into(),
        device: Device::Simulator,
        max_steps: Some(1000),
        ..Run::default()
    };
    expect![[""]].assert_eq(&told(&project, &support::ask(run).unwrap().findings));
}

#[test]
fn a_comment_counts_at_the_read_and_not_at_the_use() {
    let kinds = |body: &str| -> Vec<Kind> {
        check(&kernel(BUFFERS, 8, body)).run.findings.iter().map(|finding| finding.kind).collect()
    };
    assert_eq!(kinds("_ = a[i]; // warpscope: allow(out-of-bounds)"), []);
    assert_eq!(kinds("let x = a[i]; // warpscope: allow(out-of-bounds)\nout[i] = x;"), []);
    assert_eq!(kinds("let x = a[i];\nout[i] = x; // warpscope: allow(out-of-bounds)"), [Kind::OutOfBounds]);
}
