//! Launches at the edge of what a GPU takes, and what kernels print.

use expect_test::{Expect, expect};
use warpscope_protocol::run::{Device, Emit, Run};

use super::{checked, script};
use crate::support::{DEVICES, ask, complaints, run, words};

fn refused(members: &str, expected: Expect) {
    expected.assert_eq(&complaints(&script(members), Device::Simulator));
}

#[test]
fn more_groups_than_one_dimension_takes_are_folded() {
    let project = script(
        "uint[] seen = new uint[70001];
         [Kernel(1)] void Line(uint i) => seen[i] += Group.Id.x + Group.Count.x;
         [Kernel(1, 1)] void Column(uint2 id) => seen[id.y] += 1;
         void Start() { Dispatch(Line, 70001); Dispatch(Column, uint2(1, 70001)); }",
    );
    for device in DEVICES {
        run(&project, device);
        assert!(words("seen").into_iter().eq(70_002..140_003));
    }
}

#[test]
fn a_kernel_may_run_partly_on_each_device() {
    let members = "uint[] seen = new uint[40];
        [Kernel(4), Cpu(Groups = 2)] void Marked(uint i) => seen[i] += i;
        [Kernel(4)] void Switched(uint i) => seen[i] += i;
        void Start() { Dispatch(Marked, 40); Dispatch(Switched, 40); }";
    let simulated_kernels = vec![("Switched".into(), 3)];
    let report = ask(Run {
        recording: script(members).into(),
        device: Device::Gpu,
        simulated_kernels,
        ..Run::default()
    });
    // A step for each simulated thread, and a few for the host.
    assert!((8 + 12..8 + 12 + 8).contains(&report.unwrap().stats.steps));
    assert!(words("seen").into_iter().eq((0..40).map(|thread| thread * 2)));
}

#[test]
fn kernels_print_in_the_order_of_their_threads() {
    let project = script(
        r#"enum Side { Left, Right }
        [Kernel(2)] void Say(uint i) => Print($"{i}: {i * 0.5f:F2} {(Side)(i % 2),5} {i == 1} {int2(-1, (int)i)} {{é}}");
        [Kernel] void Flood(uint i) => Print("many");
        void Start() { Print("before"); Dispatch(Say, 3); Print("after"); Dispatch(Flood, 20000); }"#,
    );
    for device in DEVICES {
        let log = run(&project, device).log;
        let lines = [
            "0: 0.00  Left False (-1, 0) {é}",
            "1: 0.50 Right True (-1, 1) {é}",
            "2: 1.00  Left False (-1, 2) {é}",
        ];
        assert_eq!(log[..5], ["before", lines[0], lines[1], lines[2], "after"]);
        assert_eq!(log[5 + 15_360..], ["… and 4640 more lines that did not fit in the kernel's log"]);
    }
}

#[test]
fn a_failed_assertion_names_its_first_thread_however_much_was_printed() {
    let project = script(
        r#"[Kernel] void Test(uint i) { Print("many"); Assert(i < 19990, $"{i} is too large"); }
        void Start() { Dispatch(Test, 20000); Assert(false); }"#,
    );
    for device in DEVICES {
        let expected = "test.cs:2:45: assertion: an assertion failed in thread 19990: 19990 is too large\n";
        assert_eq!(complaints(&project, device), expected);
    }
}

#[test]
fn limits_are_refused_in_the_scripts_own_terms() {
    refused(
        "[Kernel] void Fill(uint i, float[] huge) => huge[i] = 1; void Start() => Dispatch(Fill, 1, new float[40000000]);",
        expect![[r#"
            test.cs:2:74: launch-error: `huge` takes 152.6 MiB (160000000 bytes), and this device binds at most 128 MiB (134217728 bytes, `maxStorageBufferBindingSize`)
              split it into several arrays, and launch once for each
        "#]],
    );
    refused(
        "[GroupShared(20000)] float[] tile; [Kernel] void Fill(uint i) => tile[i] = 1; void Start() => Dispatch(Fill, 1);",
        expect![[r#"
            test.cs:2:50: compile-error: `Fill` has 80000 bytes of `[GroupShared]` memory, and this device allows 49152 (`maxComputeWorkgroupStorageSize`)
              make the group or its arrays smaller
        "#]],
    );
    refused(
        "[Kernel(1, 1, 65)] void Deep(uint3 id) {} void Start() => Dispatch(Deep, uint3(1, 1, 1));",
        expect![[r#"
            test.cs:2:25: compile-error: `Deep` has 65 threads along z in a group, and this device allows 64 (`maxComputeWorkgroupSizeZ`)
              make the group or its arrays smaller
        "#]],
    );
    refused(
        "float[] missing; [Kernel] void Fill(uint i) => missing[i] = 1; void Start() => Dispatch(Fill, 1);",
        expect![[r#"
            test.cs:2:80: launch-error: `Fill` uses `missing`, which is null
              make it with `new` before this launch
        "#]],
    );
}

#[test]
fn a_barrier_under_a_threads_own_condition_is_still_reported() {
    let project = script(
        "[GroupShared(64)] uint[] tile;
         [Kernel(64)] void Split(uint i) { tile[i] = i; Group.Sync(); uint own = tile[i]; if (own < 5) Group.Sync(); }
         void Start() => Dispatch(Split, 64);",
    );
    assert!(checked(&project, true).contains("barrier-divergence"));
}

#[test]
fn a_plain_access_races_with_an_atomic_one() {
    let project = script(
        "float total; float[] seen = new float[64];
         [Kernel] void Add(uint i) { Interlocked.Add(ref total, 1f); seen[i] = total; }
         void Start() => Dispatch(Add, 64);",
    );
    let found = checked(&project, true);
    assert!(found.contains("data-race") && found.contains("`total`"), "{found}");
}

#[test]
fn generated_wgsl_reads_like_the_script() {
    let text = include_str!("../../../../tests/cases/script/group-sum.cs");
    expect![[r#"
            struct Fields {
                total: atomic<u32>,
            }

            struct Params {
                n: u32,
            }

            @group(0) @binding(0) var<uniform> params: Params;
            @group(0) @binding(1) var<storage, read> values: array<u32>;
            var<workgroup> tile: array<u32, 256>;
            @group(0) @binding(2) var<storage, read_write> fields: Fields;

            @compute @workgroup_size(256)
            fn Add(
                @builtin(global_invocation_id) thread_id: vec3u,
                @builtin(local_invocation_index) local_index: u32,
            ) {
                let i = thread_id.x;
                let t = local_index;
                var chosen = 0u;
                if i < params.n {
                    chosen = values[i];
                } else {
                    chosen = 0u;
                }
                tile[t] = chosen;
                workgroupBarrier();
                for (var stride = 128u; stride > 0u; stride /= 2u) {
                    if t < stride {
                        tile[t] += tile[t + stride];
                    }
                    workgroupBarrier();
                }
                if t == 0u {
                    atomicAdd(&fields.total, tile[0]);
                }
            }
        "#]]
    .assert_eq(&ask(Emit(warpscope_base::source::Project::single("sum.cs", text))).unwrap().text);
}
