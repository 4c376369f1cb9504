//! `debugPrintf` and `assert`.

use expect_test::expect;
use serde_json::json;
use warpscope_base::source::SourceFile;
use warpscope_protocol::run::Device;

use super::wgsl;
use crate::support::{DEVICES, complaints, run, words};

fn kernel(parameters: &str, body: &str) -> warpscope_base::source::Project {
    let text = format!(
        "enable wgpu_debug_printf;
struct In {{ @builtin(local_invocation_index) i: u32, @builtin(global_invocation_id) at: vec3u }}
@group(0) @binding(0) var<storage, read_write> data: array<u32, 4>;
fn shout(x: f32) {{ debugPrintf(\"*/ \\\"%.2f\\\"\\n\", x); }}
@compute @workgroup_size(2) fn main({parameters}) {{
{body}
}}"
    );
    wgsl(&text, json!({ "dispatches": [{ "workgroups": [1] }] }))
}

#[test]
fn lines_come_thread_by_thread_with_the_id_however_the_entry_point_gets_it() {
    for (parameters, index) in [
        ("@builtin(global_invocation_id) id: vec3<u32>", "id.x"),
        ("@builtin(local_invocation_index) i: u32,", "i"),
        ("input: In", "input.i"),
    ] {
        let body = format!("debugPrintf(\"%d of %u\", {index}, max(1u, 2u)); shout(0.5); data[{index}] = 9;");
        for device in DEVICES {
            let log = run(&kernel(parameters, &body), device).log;
            assert_eq!(
                log,
                [
                    "[thread 0] 0 of 2",
                    "[thread 0] */ \"0.50\"",
                    "[thread 1] 1 of 2",
                    "[thread 1] */ \"0.50\""
                ]
            );
            assert_eq!(words("data"), [9, 9, 0, 0]);
        }
    }
}

#[test]
fn a_full_log_counts_what_it_lost_and_still_reports_an_assertion() {
    let body =
        "for (var k = 0; k < 20000; k++) { debugPrintf(\"x\"); }\nassert(input.i < 1, \"i is %u\", input.i);";
    for device in DEVICES {
        let report = crate::support::try_run(&kernel("input: In", body), device).unwrap();
        assert_eq!(report.log.last().unwrap(), "[7232 more lines did not fit the log of this dispatch]");
        let said = crate::support::render(&kernel("input: In", body), &report.findings);
        assert_eq!(said, "a.wgsl:7:1: assertion: `input.i < 1` is false in thread 1: i is 1\n");
    }
}

#[test]
fn a_call_may_stand_in_an_included_file_and_print_any_scalar() {
    let main = "#include \"say.wgsl\"
        var<immediate> lift: u32;
        @compute @workgroup_size(1) fn main() { say(lift); }";
    let say = "fn say(n: u32) {
debugPrintf(\"%d%f%u\",n,n,n>0); debugPrintf(\"%lx %ld\", u64(n) << 40, -i64(n));
assert(n<1,\"%g\",n);
}";
    let mut project =
        wgsl(main, json!({ "buffers": { "lift": { "value": 3 } }, "dispatches": [{ "workgroups": 1 }] }));
    project.files.push(SourceFile::new("say.wgsl", say));
    for device in DEVICES {
        let report = crate::support::try_run(&project, device).unwrap();
        assert_eq!(report.log, ["[thread 0] 33.0000001", "[thread 0] 30000000000 -3"]);
        let said = crate::support::render(&project, &report.findings);
        assert!(said.ends_with("say.wgsl:3:1: assertion: `n<1` is false in thread 0: 3\n"), "{said}");
    }
}

#[test]
fn mistakes_in_a_call_have_their_own_place() {
    let bodies = [
        "debugPrintf(\"%u %u\", 1u);",
        "debugPrintf(\"%u and %u\", dota[0], 1);",
        "debugPrintf(\"%f\", vec2f());",
        "assert();",
        "assert(data[0]);",
    ];
    let said: String = bodies.iter().map(|body| complaints(&kernel("", body), Device::Simulator)).collect();
    expect![[r#"
        a.wgsl:6:1: compile-error: the format asks for 2 values, and the call gives 1 value
        a.wgsl:6:26: compile-error: unknown name `dota`
          did you mean `data`?
        a.wgsl:6:19: compile-error: `f32` converts a scalar, not `vec2<f32>`
          take one component, or convert each: `vec2<f32>(...)`
        a.wgsl:6:1: compile-error: `assert` takes a condition, and then may take a format string and its values
        a.wgsl:6:8: compile-error: the `condition` of `assert` must be `bool`, but this is `u32`
          convert it: `bool(...)`
    "#]].assert_eq(&said);
}
