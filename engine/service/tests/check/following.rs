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
    every_run_says(
        kernel(BUFFERS, 8, "out[i] = select(0u, a[i], i < 6u);"),
        expect![[r#"
        k.wgsl:3:21: discarded-read: thread 6 reads index 6 of `a`, which has 6 elements, and discards the value
          bounds checks make that harmless, though WGSL allows a GPU to end the thread instead: to avoid the read, test the index with `if` first, or clamp it with `min`
    "#]],
    );
    // Thread 6 discards its value, so the error is about thread 7.
    every_run_says(
        kernel(BUFFERS, 8, "let x = a[i];\nif i != 6u {\nout[i] = x;\n}"),
        expect![[r#"
        k.wgsl:3:9: out-of-bounds: thread 7 reads index 7 of `a`, which has 6 elements; the value is stored to `out`
          8 threads run for 6 elements, and no guard stops the spare ones: do the access only `if index < arrayLength(&a)` (`<`, not `<=`)
          used on line 5 by thread 7
    "#]],
    );
    every_run_says(
        kernel(BUFFERS, 8, "let x = a[i];\n_ = out[x];"),
        expect![[r#"
        k.wgsl:3:9: out-of-bounds: thread 6 reads index 6 of `a`, which has 6 elements; the value indexes `out`
          8 threads run for 6 elements, and no guard stops the spare ones: do the access only `if index < arrayLength(&a)` (`<`, not `<=`)
          used on line 4 by thread 6
    "#]],
    );
    let getter = format!("{BUFFERS} fn item(i: u32) -> u32 {{ return a[i]; }}");
    every_run_says(
        kernel(&getter, 8, "let one = 1u;\nif item(i) > 0u { out[i] = one; }"),
        expect![[r#"
        k.wgsl:1:165: out-of-bounds: thread 6 reads index 6 of `a`, which has 6 elements; the value decides a branch
          8 threads run for 6 elements, and no guard stops the spare ones: do the access only `if index < arrayLength(&a)` (`<`, not `<=`)
          used on line 4 by thread 6
    "#]],
    );
}

#[test]
fn a_value_is_followed_to_another_thread() {
    let body = "let x = subgroupShuffleXor(a[i], 2u);\nif i < 6u { out[i] = x; }";
    every_run_says(
        kernel(&format!("enable subgroups; {BUFFERS}"), 8, body),
        expect![[r#"
        k.wgsl:3:28: out-of-bounds: thread 6 reads index 6 of `a`, which has 6 elements; the value is stored to `out`, in thread 4
          8 threads run for 6 elements, and no guard stops the spare ones: do the access only `if index < arrayLength(&a)` (`<`, not `<=`)
          used on line 4 by thread 4
    "#]],
    );
}

#[test]
fn texels_are_followed_too() {
    let globals = "buffer0 out: array<f32, 8>; @group(0) @binding(1) var picture: texture_2d<f32>;";
    let texel = "let texel = textureLoad(picture, vec2(i32(i) - 1, 0), 0);";
    every_run_says(
        kernel(globals, 2, &format!("{texel}\nif i > 0u {{ out[i] = texel.r; }}")),
        expect![[r#"
        k.wgsl:3:13: discarded-read: thread 0 reads texel (-1, 0) of `picture`, which is 8 x 1, and discards the value
          bounds checks make that harmless, though WGSL allows a GPU to end the thread instead: to avoid the read, test the index with `if` first, or clamp it with `min`
    "#]],
    );
    every_run_says(
        kernel(globals, 2, &format!("{texel}\nout[i] = texel.a;")),
        expect![[r#"
        k.wgsl:3:13: out-of-bounds: thread 0 reads texel (-1, 0) of `picture`, which is 8 x 1; the value is stored to `out`
          a coordinate went below zero: `clamp` it to the texture, as signed integers
          used on line 4 by thread 0
    "#]],
    );
}

#[test]
fn printing_and_asserting_use_a_value() {
    let globals = format!("enable wgpu_debug_printf; {BUFFERS}");
    every_run_says(
        kernel(&globals, 7, "let x = a[i];\ndebugPrintf(\"%u\", x);"),
        expect![[r#"
        k.wgsl:3:9: out-of-bounds: thread 6 reads index 6 of `a`, which has 6 elements; the value reaches an output
          7 threads run for 6 elements, and no guard stops the spare ones: do the access only `if index < arrayLength(&a)` (`<`, not `<=`)
          used on line 4 by thread 6
    "#]],
    );
    every_run_says(
        kernel(&globals, 7, "let x = a[i];\nassert(x < 1000u, \"large\");"),
        expect![[r#"
        k.wgsl:3:9: out-of-bounds: thread 6 reads index 6 of `a`, which has 6 elements; the value decides a branch
          7 threads run for 6 elements, and no guard stops the spare ones: do the access only `if index < arrayLength(&a)` (`<`, not `<=`)
          used on line 4 by thread 6
    "#]],
    );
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
    says(
        script("padded[i] = i < 6 && i > 0 ? x + share : 0;"),
        expect![[r#"
        pad.cs:3:50: discarded-read: thread 6 reads index 6 of `a`, which has 6 elements, and discards the value
          bounds checks make that harmless, though WGSL allows a GPU to end the thread instead: to avoid the read, test the index with `if` first, or clamp it with `min`
    "#]],
    );
    // The branches inside `pow` are not the author's.
    let powers = check(&script("float cube = pow(x - 2f, 3f); if (i < 6) padded[i] = (int)round(cube);"));
    assert!(powers.run.findings.iter().any(|finding| finding.kind == Kind::DiscardedRead));
    says(
        script("padded[i] = share; Print(x);"),
        expect![[r#"
        pad.cs:3:50: out-of-bounds: thread 6 reads index 6 of `a`, which has 6 elements; the value reaches an output
          8 threads were dispatched for 6 elements: dispatch fewer, or guard the access
          used on line 4 by thread 6
        pad.cs:3:68: division-by-zero: thread 0 divides by zero; the value is stored to `padded`
          on a GPU `x / 0` is `x` and `x % 0` is 0, with no error: test the divisor first
          used on line 4 by thread 0
    "#]],
    );
}

#[test]
fn each_way_to_miss_a_lane_has_its_own_cure() {
    let globals = format!("enable subgroups; {BUFFERS}");
    says(
        kernel(&globals, 4, "out[i] = subgroupShuffleUp(i, 1u);"),
        expect![[r#"
        k.wgsl:3:10: inactive-lane: thread 0 reads lane -1 of its subgroup, which has lanes 0 to 31; the value is stored to `out`
          each GPU may give another value there, and the simulator gives 0: let every thread make the call, then use the result only where that lane exists, by `subgroup_invocation_id` and `subgroup_size`
          used on line 3 by thread 0
    "#]],
    );
    says(
        kernel(&globals, 3, "out[i] = quadSwapX(i);"),
        expect![[r#"
        k.wgsl:3:10: inactive-lane: thread 2 reads lane 3 of its subgroup, which has no thread, since the workgroup does not fill a subgroup of 32; the value is stored to `out`
          each GPU may give another value there, and the simulator gives 0: make the workgroup's size a multiple of the subgroup's, or use the result only where that lane has a thread
          used on line 3 by thread 2
    "#]],
    );
    says(
        kernel(&globals, 4, "if i > 0u { out[i] = subgroupBroadcast(i, 0u); }"),
        expect![[r#"
        k.wgsl:3:22: inactive-lane: thread 1 reads lane 0 of its subgroup, whose thread does not make this call; the value is stored to `out`
          each GPU may give another value there, and the simulator gives 0: make the call outside the branch and before any `return`, where every thread takes part
          used on line 3 by thread 1
    "#]],
    );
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
    says(
        Project::single("k.wgsl", text).with_launch(launch),
        expect![[r#"
        k.wgsl:6:60: division-by-zero: thread 0 divides by zero; the value is stored to `out`
          a GPU may turn the infinity or NaN into any value: test the divisor first
          used on line 6 by thread 0
        k.wgsl:6:60: nan: thread 0 makes a NaN: `%` of 0 and 0; the value is stored to `out`
          it spreads through everything computed from it, and a GPU may give any value instead: clamp or test the operands first
          used on line 6 by thread 0
    "#]],
    );
}

#[test]
fn an_atomic_sum_can_make_a_nan() {
    let globals = "@group(0) @binding(0) var<storage, read_write> sum: atomic<f32>;";
    says(
        kernel(globals, 4, "let huge = exp(200.0 + f32(i));\natomicAdd(&sum, select(huge, -huge, i == 2u));"),
        expect![[r#"
            k.wgsl:3:12: overflow: thread 0 overflows a 32-bit float: `exp` of 200; the value is stored to `sum`
              it holds at most about 3.4e38, and beyond that any GPU may give an infinity or any other value: subtract the largest argument first, as a softmax does, or clamp the argument
              used on line 4 by thread 0
            k.wgsl:4:12: nan: thread 2 makes a NaN: `+` of inf and -inf
              it spreads through everything computed from it, and a GPU may give any value instead: clamp or test the operands first
        "#]],
    );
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
    expect![[r#"
        k.wgsl:3:9: discarded-read: thread 6 reads index 6 of `a`, which has 6 elements, and had not used the value when the run stopped
          bounds checks make that harmless, though WGSL allows a GPU to end the thread instead: to avoid the read, test the index with `if` first, or clamp it with `min`
    "#]].assert_eq(&told(&project, &support::ask(run).unwrap().findings));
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
