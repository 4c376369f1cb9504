//! Programs, and what their authors are told.

use expect_test::{Expect, expect};
use warpscope_base::source::Project;

use super::{check, faults, groups, kernel};
use crate::support;

fn says(project: Project, expected: Expect) {
    expected.assert_eq(&support::render(&project, &faults(&project)));
}

fn is_clean(project: Project) {
    assert_eq!(support::render(&project, &faults(&project)), "");
}

fn case(name: &str) -> Project {
    let read = |ending| {
        std::fs::read_to_string(format!("{}/../../tests/cases/{name}.{ending}", env!("CARGO_MANIFEST_DIR")))
            .unwrap()
    };
    Project::single("k.wgsl", &read("wgsl")).with_launch(&read("json"))
}

const DATA: &str = "buffer0 data: array<u32, 64>;";

#[test]
fn each_cause_of_a_race_has_its_own_cure() {
    says(
        case("hazards/read-after-write-bug"),
        expect![[r#"
            k.wgsl:6:3: data-race: thread 32 writes `tile[32]`, which thread 31 reads on line 7
              put `workgroupBarrier()` after line 6 (tried: the race is gone)
        "#]],
    );
    says(
        case("hazards/write-after-read-loop-bug"),
        expect![[r#"
            k.wgsl:9:5: data-race: thread 0 writes `tile[0]`, which thread 11 reads on line 11
              put `workgroupBarrier()` at the end of the loop's body, after line 11 (tried: the race is gone)
        "#]],
    );
    says(
        case("hazards/wrong-barrier-storage-bug"),
        expect![[r#"
            k.wgsl:8:13: data-race: thread 0 reads `stage[1]`, which thread 1 writes on line 6
              each barrier orders only its own memory, and the one between these does not order storage buffers: put `storageBarrier()` after line 6 (tried: the race is gone)
        "#]],
    );
    says(
        case("hazards/cross-workgroup-bug"),
        expect![[r#"
        k.wgsl:10:18: data-race: thread 8 (group 1) reads `stage[0]`, which thread 0 (group 0) writes on line 6
          no barrier orders two workgroups: read from `stage` and write to a second buffer, or split the kernel into two dispatches
    "#]],
    );
    says(
        case("hazards/vector-component-bug"),
        expect![[r#"
        k.wgsl:5:3: data-race: thread 1 stores into `out[0]`, which thread 0 also stores into on line 5
          a store to one component may rewrite the whole vector: let one thread own each vector, or use an array of scalars
    "#]],
    );
    says(
        case("hazards/warp-synchronous-bug"),
        expect![[r#"
            k.wgsl:11:19: data-race: thread 0 reads `sums[2]`, which thread 2 writes on line 11
              put `workgroupBarrier()` at the end of the loop's body, after line 15 (tried: the race is gone)
        "#]],
    );
    says(
        case("reports/stencil-in-place"),
        expect![[r#"
        k.wgsl:7:16: data-race: thread 16 (group 1) reads `heat[15]`, which thread 15 (group 0) writes on line 8
          no barrier orders two workgroups: read from `heat` and write to a second buffer, or split the kernel into two dispatches
    "#]],
    );
    says(
        kernel(DATA, 8, "data[0] += i;"),
        expect![[r#"
        k.wgsl:3:1: data-race: thread 0 writes `data[0]`, which thread 7 reads on line 3
          threads read the old value and overwrite each other's updates: make it an `atomic` and use `atomicAdd` or its kin, or give each thread its own element and combine them afterwards
    "#]],
    );
    says(
        groups(kernel(DATA, 8, "data[i] = g.x;"), 2),
        expect![[r#"
        k.wgsl:3:1: data-race: thread 8 (group 1) writes `data[0]`, which thread 0 (group 0) also writes on line 3
          the last store wins, and that may be either: give each thread its own element (use the global id, in every dimension that the dispatch has), or let only one store
    "#]],
    );
}

#[test]
fn a_barrier_is_tried_among_directives() {
    let text = "#define PUT(at) tile[at] = at;
        var<workgroup> tile: array<u32, 2>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
        #ifdef GUARDED
            if i < 1 {
        #else
            {
        #endif
                PUT(i)
                let other = tile[1 - i];
            }
        }";
    let project = Project::single("k.wgsl", text);
    let told = support::render(&project, &faults(&project));
    assert!(told.contains("put `workgroupBarrier()` after line 9 (tried: the race is gone)"), "{told}");
}

#[test]
fn spare_threads_are_not_blamed_for_an_index_that_is_none_of_theirs() {
    let project = kernel("buffer0 data: array<u32, 4>;", 8, "if i == 1u { data[i * 200u] = 1u; }");
    let told = support::render(&project, &faults(&project));
    assert!(told.contains("writes index 200") && !told.contains("spare"), "{told}");
}

#[test]
fn each_cause_of_a_bad_index_has_its_own_cure() {
    says(
        case("reports/tail-threads-unguarded"),
        expect![[r#"
        k.wgsl:5:3: out-of-bounds: thread 20 writes index 20 of `squares`, which has 20 elements
          32 threads run for 20 elements, and no guard stops the spare ones: do the access only `if index < arrayLength(&squares)` (`<`, not `<=`)
    "#]],
    );
    says(
        case("reports/vec3-packed-tight"),
        expect![[r#"
            k.wgsl:6:19: out-of-bounds: thread 3 reads index 3 of `corners`, which has 3 elements; the value is stored to `heights`
              the buffer's 48 bytes would be 4 elements of 12 bytes, but an array of `vec3<f32>` has a stride of 16 bytes: pad each element on the host, or declare a flat array of scalars
        "#]],
    );
    says(
        kernel(DATA, 1, "data[1] = data[i - 1u];"),
        expect![[r#"
        k.wgsl:3:11: out-of-bounds: thread 0 reads index 4294967295 of `data`, which has 64 elements; the value is stored to `data`
          an unsigned subtraction went 1 below zero and wrapped: test first, with `if`
    "#]],
    );
    says(
        groups(kernel(DATA, 16, "data[g.x] = 1u;"), 64),
        expect![[r#"
        k.wgsl:3:1: out-of-bounds: thread 64 writes index 64 of `data`, which has 64 elements
          the dispatch counts items, but `workgroups` counts groups of 16, so 1024 threads run for 64 items: dispatch [4, 1, 1] workgroups, and guard the last one
    "#]],
    );
    says(
        groups(kernel("var<workgroup> tile: array<u32, 8>;", 8, "tile[g.x] = 1u;"), 2),
        expect![[r#"
        k.wgsl:3:1: out-of-bounds: thread 8 writes index 8 of `tile`, which has 8 elements
          each group has its own `tile`: index it by the local id, not the global one
    "#]],
    );
}

#[test]
fn a_barrier_in_a_comment_does_not_change_the_cure() {
    let body = "tile[i] = i;\n// workgroupBarrier();\ndata[i] = tile[63u - i];";
    let found = faults(&kernel(&format!("{DATA} var<workgroup> tile: array<u32, 64>;"), 64, body));
    assert!(found[0].help.as_ref().unwrap().contains("after line 3"));
}

#[test]
fn races_around_a_barrier_that_some_threads_miss_are_not_reported_too() {
    let body = "if i < 8u { tile[i] = i; workgroupBarrier(); }\ndata[i] = tile[i % 8u];";
    let found = faults(&kernel(&format!("{DATA} var<workgroup> tile: array<u32, 8>;"), 64, body));
    assert_eq!(
        found.iter().map(|finding| finding.kind.name()).collect::<Vec<_>>(),
        ["barrier-divergence", "non-uniform-barrier"]
    );
}

#[test]
fn a_race_stands_once_with_its_count() {
    let found = faults(&groups(kernel("var<workgroup> tile: array<u32, 32>;", 64, "tile[i / 2u] = i;"), 15));
    assert_eq!(found.iter().map(|finding| finding.count).collect::<Vec<_>>(), [480]);
}

#[test]
fn stores_of_one_value_are_an_error_once_another_value_or_a_read_joins_them() {
    let kinds =
        |body| faults(&kernel(DATA, 8, body)).iter().map(|finding| finding.kind.name()).collect::<Vec<_>>();
    assert_eq!(kinds("data[0] = 1u;"), ["same-value-race"]);
    assert_eq!(kinds("data[0] = i / 7u;"), ["data-race"]);
    assert_eq!(kinds("data[0] = 1u;\nif i == 0u { data[1] = data[0]; }"), ["data-race"]);
}

#[test]
fn halves_of_a_word_and_texels_are_apart() {
    let halves = "enable f16; buffer0 data: array<f16, 64>;";
    is_clean(kernel(halves, 64, "data[i] = f16(i);"));
    says(
        kernel(halves, 64, "data[i | 1u] = f16(i);"),
        expect![[r#"
        k.wgsl:3:1: data-race: thread 1 writes `data[1]`, which thread 0 also writes on line 3
          the last store wins, and that may be either: give each thread its own element, or let only one store
    "#]],
    );

    let picture = "@group(0) @binding(0) var picture: texture_storage_2d<r32uint, read_write>;";
    let pass_on = |barrier| {
        let store = "textureStore(picture, vec2u(i, 0), vec4u(i));";
        let copy = "textureStore(picture, vec2u(i, 1), textureLoad(picture, vec2u(7 - i, 0)));";
        let launch =
            r#"{"buffers": {"picture": {"texture": {"size": [8, 2]}}}, "dispatches": [{"workgroups": [1]}]}"#;
        kernel(picture, 8, &format!("{store}\n{barrier}();\n{copy}")).with_launch(launch)
    };
    is_clean(pass_on("textureBarrier"));
    says(
        pass_on("storageBarrier"),
        expect![[r#"
            k.wgsl:5:36: data-race: thread 0 reads `picture[7, 0]`, which thread 7 writes on line 3
              each barrier orders only its own memory, and the one between these does not order textures: put `textureBarrier()` after line 3 (tried: the race is gone)
        "#]],
    );
}

#[test]
fn order_matters_only_where_the_result_changes() {
    let list = "buffer0 data: array<u32, 64>; buffer1 next: atomic<u32>;";
    says(
        kernel(list, 8, "data[atomicAdd(&next, 1u)] = i + 1u;"),
        expect![[r#"
        k.wgsl:3:17: order-dependent: the counter `next` hands out slots in the order that threads arrive: when threads run in reverse, `data[0]` ends as 8 instead of 1 (the same values, in another order)
          this is normal for appending to a list; if the order matters, sort afterwards or use a prefix sum, and if not, add the comment `warpscope: allow(order-dependent)`
    "#]],
    );
    says(
        case("reports/cleared-without-barrier"),
        expect![[r#"
        k.wgsl:10:14: order-dependent: thread 0 atomically updates `tally[5]`, which thread 5 atomically stores to on line 9, in either order: when threads run in reverse, `counts[0]` ends as 0 instead of 1
          atomics do not order each other: put a barrier between the two, or between groups a second dispatch
    "#]],
    );
    says(
        kernel(list, 8, "atomicExchange(&next, i);"),
        expect![[r#"
        k.wgsl:3:17: order-dependent: thread 1 atomically updates `next`, which thread 0 also atomically updates on line 3, in either order: when threads run in reverse, `next` ends as 0 instead of 7
          whichever thread comes first or last wins: if that matters, use an operation that commutes, such as a minimum or a sum
    "#]],
    );
    says(
        kernel(list, 8, "atomicAdd(&next, 1u);\natomicMax(&next, 5u);"),
        expect![[r#"
        k.wgsl:4:12: order-dependent: thread 0 atomically updates `next`, which thread 7 also atomically updates on line 3, in either order: when threads run in reverse, `next` ends as 12 instead of 8
          atomics do not order each other: put a barrier between the two, or between groups a second dispatch
    "#]],
    );
    is_clean(kernel(list, 8, "data[atomicAdd(&next, 1u)] = 1u;"));
    assert_eq!(check(&kernel(list, 8, "atomicAdd(&next, i);")).orders, 0);
}

#[test]
fn waiting_for_another_workgroup_is_a_deadlock_or_luck() {
    let flag = "buffer0 flag: atomic<u32>;";
    let wait_in = |group| {
        let body = format!(
            "if g.x == {group}u {{ while atomicLoad(&flag) == 0u {{}} }}\nelse {{ atomicStore(&flag, 1u); }}"
        );
        groups(kernel(flag, 1, &body), 2)
    };
    says(
        wait_in(0),
        expect![[r#"
        k.wgsl:3:16: deadlock: thread 0 waits in this loop for a value that no running thread will write
          groups need not run at the same time, so one may never wait for another: split the work into two dispatches
    "#]],
    );
    says(
        wait_in(1),
        expect![[r#"
            k.wgsl:3:16: forward-progress: thread 1 waits in this loop while `flag` is 0, for a group that has not started to change it on line 4
              nothing promises that one group runs while another waits, and Apple's and mobile GPUs hang or time out here: split the work into two dispatches, or give up after some tries and compute the value instead
        "#]],
    );
    is_clean(kernel(flag, 1, "for (var turn = 0; turn < 30000; turn++) { atomicLoad(&flag); }"));
}

#[test]
fn other_subgroup_widths_give_warnings_only() {
    says(
        case("reports/assumes-32-lanes"),
        expect![[r#"
        k.wgsl:9:3: subgroup-dependent: with subgroups of 16 instead of 64, thread 16 writes `run_sum[0]`, which thread 0 also writes on line 10
          a subgroup has from 4 to 128 threads, as the GPU chooses: read its size instead of assuming one
        k.wgsl:12:24: unwritten-read: thread 32 reads `run_sum[1]`, which no thread of its group has stored to
          it reads zero here, but other GPU interfaces leave rubbish: store to every element first, from the threads without data too, and then pass a barrier
    "#]],
    );
}

#[test]
fn a_comment_silences_its_own_kind_and_line_only() {
    is_clean(kernel(DATA, 8, "data[0] = i; // warpscope: allow(data-race)"));
    is_clean(kernel(DATA, 8, "// warpscope: allow(nan, data-race)\r\n\r\ndata[0] = i;"));
    says(
        kernel(DATA, 8, "data[0] = i; // warpscope: allow(data-race)\ndata[0] = i + 9u;"),
        expect![[r#"
        k.wgsl:4:1: data-race: thread 1 writes `data[0]`, which thread 0 also writes on line 4
          the last store wins, and that may be either: give each thread its own element, or let only one store
    "#]],
    );
    says(
        kernel(DATA, 8, "data[0] = 1u; // warpscope: allow(same-valeu-race)"),
        expect![[r#"
        k.wgsl:3:15: compile-warning: `same-valeu-race` is not a kind of finding that can be allowed
          did you mean `same-value-race`?
        k.wgsl:3:1: same-value-race: thread 1 writes `data[0]`, which thread 0 also writes on line 3, with the same value
          it works on common GPUs, but it is still a race: let one thread store, use `atomicStore`, or add `// warpscope: allow(same-value-race)`
    "#]],
    );
}

#[test]
fn scripts_get_advice_in_their_own_words() {
    let script = |body: &str| {
        let text = format!(
            "public class A : Script {{ uint[] data = new uint[20]; uint total;\n[Kernel(32)] void K(uint i) {{\n{body}\n}} void Start() {{ Dispatch(K, 20); }} }}"
        );
        Project::single("k.cs", &text)
    };
    says(
        script("total += i;"),
        expect![[r#"
        k.cs:3:1: data-race: thread 0 writes `total`, which thread 19 reads on line 3
          threads read the old value and overwrite each other's updates: use `Interlocked.Add` or its kin, or give each thread its own element and combine them afterwards
    "#]],
    );
    says(
        script("Interlocked.Add(ref total, 1);\ndata[i] = total;"),
        expect![[r#"
            k.cs:4:11: data-race: thread 0 reads `total`, which thread 19 atomically updates on line 3
              an atomic is safe only against other atomics: make the plain access one too
        "#]],
    );
    says(
        script("data[i] = i;\nGroup.Sync();"),
        expect![[r#"
        k.cs:3:1: out-of-bounds: thread 20 writes index 20 of `data`, which has 20 elements
          a kernel with `Group.Sync()` runs whole groups, so 32 threads run for the 20 asked for: guard the access with `if (i < data.Length)`
    "#]],
    );
    is_clean(script("if (i < 20) data[i] = i;\nGroup.Sync();\nif (i == 0) total = data[19];"));
}

#[test]
fn assembly_is_ordered_by_its_own_barriers() {
    let exchange = |barrier: &str, distance: u32| {
        let text = format!("ST R7, R7\n{barrier}\nADD R0, R7, {distance}\nBNE R6, 0, end\nLD R1, R0\nend:");
        Project::single("k.tgpu", &text).with_launch(r#"{"threads": 4, "blocks": 2}"#)
    };
    is_clean(exchange("SYNCB", 1));
    is_clean(exchange("SYNC", 2));
    says(
        exchange("NOP", 1),
        expect![[r#"
            k.tgpu:1:1: data-race: thread 1 writes `memory[1]`, which thread 0 reads on line 5
              put `SYNCB` after line 1 (tried: the race is gone)
        "#]],
    );
    says(
        exchange("SYNCB", 2),
        expect![[r#"
            k.tgpu:5:1: data-race: thread 0 (block 0) reads `memory[2]`, which thread 2 (block 1) writes on line 1
              put `SYNC` after line 1 (tried: the race is gone)
        "#]],
    );
    says(
        Project::single("k.tgpu", "LD R0, 0\nADD R0, R0, 1\nST 0, R0").with_launch(r#"{"threads": 4}"#),
        expect![[r#"
        k.tgpu:1:1: data-race: thread 1 reads `memory[0]`, which thread 0 writes on line 3
          threads read the old value and overwrite each other's updates: give each thread its own cell, and combine them after a `SYNC`
    "#]],
    );
}
