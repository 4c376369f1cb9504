//! A guess causes no fault, and a finding that rests on one says so.

use expect_test::expect;
use serde_json::{Value as Json, json};
use warpscope_base::finding::{Finding, Severity};
use warpscope_protocol::check::Check;
use warpscope_protocol::run::{Device, RunReport};

use super::wgsl;
use crate::support::{DEVICES, ask, complaints, run, words};

const OUT: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;";
const MAIN: &str = "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u)";

fn check(text: &str, launch: Json) -> RunReport {
    ask(Check { recording: wgsl(text, launch).into(), ..Check::default() }).unwrap().run
}

fn faults(report: &RunReport) -> Vec<&Finding> {
    report.findings.iter().filter(|finding| finding.kind.severity() != Severity::Note).collect()
}

/// What was assumed for a shader that must be found sound.
fn assumed(text: &str) -> String {
    let report = check(text, json!({}));
    assert_eq!(faults(&report), [] as [&Finding; 0], "{text}");
    report.assumptions.join("\n") + "\n\n"
}

#[test]
fn a_guess_has_the_dimensions_and_sizes_that_the_shader_uses() {
    let shaders = [
        format!(
            "{OUT} @compute @workgroup_size(8, 8) fn main(@builtin(local_invocation_index) i: u32) {{ out[i] = i; }}"
        ),
        format!(
            "{OUT} @group(0) @binding(1) var ramp: texture_2d<f32>; {MAIN} {{ out[id.x] = u32(textureLoad(ramp, vec2(id.x, 0), 0).x); }}"
        ),
        format!("{OUT} {MAIN} {{ for (var k = 0u; k < 3; k++) {{ out[id.x * 3 + k] = k; }} }}"),
        format!(
            "@group(0) @binding(0) var<storage, read_write> out: array<u32, 512>; {MAIN} {{ out[id.x * 4] = 1; }}"
        ),
        format!(
            "{OUT} @group(0) @binding(1) var layers: texture_2d_array<f32>; {MAIN} {{ out[id.x] = u32(textureLoad(layers, vec2(id.x, 0), 2, 1).x); }}"
        ),
        format!(
            "{OUT} override STRIDE: u32; var<workgroup> rows: array<u32, 32 / STRIDE>; {MAIN} {{ _ = &rows; out[id.x] = STRIDE; }}"
        ),
    ];
    expect![[r#"
        `main` has no size: took 1 × 1 × 1 workgroups.
        `out` is not given: took 4096 elements, all zero.

        `main` has no size: took 1 × 1 × 1 workgroups.
        `out` is not given: took 4096 elements, all zero.
        `ramp` is not given: took 64 × 64 texels of `rgba8unorm`, a ramp.

        `main` has no size: took 4 × 1 × 1 workgroups.
        `out` is not given: took 768 elements, all zero; the shader reaches that far.

        `main` has no size: took 2 × 1 × 1 workgroups.
        `out` is not given: took `array<u32, 512>`, all zero.

        `main` has no size: took 1 × 1 × 1 workgroups.
        `out` is not given: took 4096 elements, all zero.
        `layers` is not given: took 128 × 64 × 3 texels of `rgba8unorm` in 2 levels, a ramp; the shader reaches that far.
        `layers` has data for one level: each further one averages the one before.

        The override `STRIDE` has no value: took 8.
        `main` has no size: took 4 × 1 × 1 workgroups.
        `out` is not given: took 256 elements, all zero.

    "#]].assert_eq(&shaders.map(|text| assumed(&text)).concat());
}

#[test]
fn a_guessed_buffer_holds_what_the_first_thread_reads() {
    assumed(&format!(
        "@group(0) @binding(0) var<storage, read_write> pair: array<u32, 2>;
        @group(0) @binding(1) var<storage> table: array<u32>;
        {MAIN} {{ if id.x < 2 {{ pair[id.x] = table[3]; }} }}"
    ));
    assert_eq!(words("pair"), [3, 3]);
}

#[test]
fn guessed_values_that_cause_a_fault_give_way_to_zeros() {
    let position = assumed(&format!(
        "{OUT} @group(0) @binding(1) var<uniform> row_base: u32; {MAIN} {{ out[row_base + id.x] = 1; }}"
    ));
    assert!(position.contains("`row_base` is not given: took 0."), "{position}");

    let links = assumed(&format!(
        "{OUT} @group(0) @binding(1) var<storage> next: array<u32>;
        {MAIN} {{ var at = id.x; while at != 0 {{ at = next[at]; }} out[id.x] = 1; }}"
    ));
    assert!(links.contains("`next` is not given: took 256 elements, all zero."), "{links}");
}

#[test]
fn a_shader_that_only_counts_gets_many_workgroups() {
    assumed(
        "@group(0) @binding(0) var<storage, read_write> visits: atomic<u32>;
        @compute @workgroup_size(4) fn main() { atomicAdd(&visits, 1); }",
    );
    assert_eq!(words("visits"), [256]);
}

#[test]
fn a_limit_that_the_shader_needs_is_raised_and_warned_of() {
    let text = format!("{OUT} var<workgroup> tile: array<u32, 5000>;
        @compute @workgroup_size(512) fn main(@builtin(local_invocation_index) i: u32) {{ tile[i] = i; out[i] = tile[i]; }}");
    for device in DEVICES {
        run(&wgsl(&text, json!({})), device);
        assert_eq!(words("out"), (0..512).collect::<Vec<_>>());
    }
    expect![[r#"
        a.wgsl:2:42: browser-refuses: a workgroup of `main` has 512 threads, over WebGPU's default `maxComputeInvocationsPerWorkgroup` of 256
          a browser refuses it unless the page asks for more in `requiredLimits`; if yours does, say so in the launch: `"limits": { "maxComputeInvocationsPerWorkgroup": 512 }`
        a.wgsl:2:42: browser-refuses: `main` uses 20000 bytes of workgroup memory, over WebGPU's default `maxComputeWorkgroupStorageSize` of 16384
          a browser refuses it unless the page asks for more in `requiredLimits`; if yours does, say so in the launch: `"limits": { "maxComputeWorkgroupStorageSize": 20000 }`
    "#]].assert_eq(&complaints(&wgsl(&text, json!({})), Device::Simulator));
    let limits = json!({ "maxComputeInvocationsPerWorkgroup": 512, "maxComputeWorkgroupStorageSize": 32768 });
    assert_eq!(complaints(&wgsl(&text, json!({ "limits": limits })), Device::Simulator), "");
}

#[test]
fn a_sampler_filters_only_what_can_be_filtered() {
    let text = format!("{OUT}
        @group(0) @binding(1) var photo: texture_2d<f32>;
        @group(0) @binding(2) var labels: texture_2d<u32>;
        @group(0) @binding(3) var for_photo: sampler;
        @group(0) @binding(4) var for_labels: sampler;
        {MAIN} {{ out[id.x] = u32(textureSampleLevel(photo, for_photo, vec2(0.5), 0).x) + textureGather(0, labels, for_labels, vec2(0.5)).x; }}");
    for device in DEVICES {
        let assumptions = run(&wgsl(&text, json!({})), device).assumptions;
        expect![[r#"
            `for_photo` is not given: took a linear sampler that clamps.
            `for_labels` is not given: took a nearest sampler that clamps, since its texture cannot be filtered."#]].assert_eq(&assumptions[assumptions.len() - 2..].join("\n"));
    }
}

#[test]
fn a_finding_names_the_guesses_that_it_rests_on_and_no_others() {
    let head = format!(
        "{OUT} @group(0) @binding(1) var<uniform> shift: u32; @group(0) @binding(2) var<uniform> seed: u32;
        var<workgroup> tile: array<u32, 32>; {MAIN}"
    );
    let given = json!({ "buffers": { "out": { "length": 64 }, "shift": { "value": 1 } }, "dispatches": [{ "workgroups": 1 }] });
    let cases = [
        ("{ out[id.x + 1] = seed; }", json!({})),
        ("{ out[id.x + shift] = seed; }", json!({})),
        ("{ out[id.x + shift] = seed; }", given),
        ("{ out[id.x] = 8 / seed; }", json!({})),
        ("{ out[id.x % 64] = id.x; }", json!({})),
        ("{ tile[id.x] = seed; }", json!({})),
    ];
    let mut said = String::new();
    for (body, launch) in cases {
        for finding in faults(&check(&format!("{head} {body}"), launch)) {
            said += &format!(
                "{body} {}: {}\n",
                finding.kind.name(),
                finding.guess.as_deref().unwrap_or("no guess")
            );
        }
    }
    expect![[r#"
        { out[id.x + 1] = seed; } out-of-bounds: this rests on a guess at the size of `out` and the number of workgroups; give what is real in the launch, under `buffers` and a dispatch's `workgroups`
        { out[id.x + shift] = seed; } out-of-bounds: this rests on a guess at `shift`, the size of `out` and the number of workgroups; give what is real in the launch, under `buffers` and a dispatch's `workgroups`
        { out[id.x + shift] = seed; } out-of-bounds: no guess
        { out[id.x] = 8 / seed; } division-by-zero: this rests on a guess at `seed`; give what is real in the launch, under `buffers`
        { out[id.x % 64] = id.x; } data-race: this rests on a guess at the number of workgroups; give what is real in the launch, under a dispatch's `workgroups`
        { tile[id.x] = seed; } out-of-bounds: no guess
    "#]].assert_eq(&said);
}
