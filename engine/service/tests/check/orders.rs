//! What reruns find, what they leave out, and where the debugger opens for them.

use expect_test::{Expect, expect};
use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::source::{Project, Sources};
use warpscope_protocol::check::Check;
use warpscope_protocol::debug::{Go, Inspection, Move, StartDebugging, Stops};

use super::{check, faults, groups, kernel};
use crate::support::{self, ask};

fn case(file: &str) -> Project {
    let path =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/portability").join(file);
    let launch = std::fs::read_to_string(path.with_extension("json")).unwrap();
    let name = format!("k.{}", path.extension().unwrap().display());
    Project::single(&name, &std::fs::read_to_string(&path).unwrap()).with_launch(&launch)
}

fn says(file: &str, expected: Expect) {
    let project = case(file);
    expected.assert_eq(&support::render(&project, &faults(&project)));
}

#[test]
fn a_finding_names_its_threads_values_and_cure() {
    says(
        "look-back-with-wrong-fallback.wgsl",
        expect![[r#"
            k.wgsl:42:7: order-dependent: this runs only when workgroups overlap in time, and then `tiles[1]` ends as 998 instead of 1014; nothing orders thread 0 (group 0) on line 36 and thread 32 (group 1) on line 30 at `tiles[5]`
              any GPU runs groups side by side, and under load one falls far behind: the code that copes with that must give the same result as the rest
        "#]],
    );
    says(
        "loses-an-update-between-groups.wgsl",
        expect![[r#"
        k.wgsl:3:16: order-dependent: thread 3 (group 3) atomically stores to `total`, which thread 0 (group 0) atomically loads on line 3, in either order: when workgroups overlap in time, `total` ends as 1 instead of 4
          a GPU runs groups side by side, so another can come between any two atomics: make the change in one atomic or a compare-exchange loop, or use a second dispatch
    "#]],
    );
    says(
        "look-back-with-flags-apart.wgsl",
        expect![[r#"
        k.wgsl:9:14: relaxed-order: thread 4 (group 4) may read `sums[0]` as 0 instead of 1, and miss what thread 5 (group 5) writes on line 11, although `flags[0]` is written after that on line 12 and read first on line 8: then `sums[1]` ends as 2 instead of 3
          atomics are relaxed: any GPU may reorder them, though seldom enough to pass a test; no barrier reaches another group, so pack the flag and the value into one atomic, or read the value in a second dispatch
        k.wgsl:8:5: forward-progress: thread 4 (group 4) waits in this loop while `flags[0]` is 0, until thread 5 (group 5) changes it to 1 on line 12
          nothing promises that one group runs while another waits, and Apple's and mobile GPUs hang or time out here: split the work into two dispatches, or give up after some tries and compute the value instead
    "#]],
    );
    says(
        "waits-for-a-distant-group.wgsl",
        expect![[r#"
        k.wgsl:4:5: forward-progress: thread 39 waits in this loop while `marks[19]` is 0, for a group that has not started to change it on line 6
          nothing promises that one group runs while another waits, and Apple's and mobile GPUs hang or time out here: split the work into two dispatches, or give up after some tries and compute the value instead
    "#]],
    );
    says(
        "atomics-and-the-wrong-barrier.wgsl",
        expect![[r#"
            k.wgsl:3:139: relaxed-order: thread 0 may read `c` as 1 instead of 64, and miss what thread 1 writes on line 3, although the barrier on line 3 lies between them: then `o[0]` ends as 1 instead of 64
              atomics are relaxed: any GPU may reorder them, though seldom enough to pass a test; each barrier orders only its own memory, so put `storageBarrier()` there too
        "#]],
    );
    says(
        "clears-behind-the-wrong-barrier.wgsl",
        expect![[r#"
        k.wgsl:5:14: relaxed-order: thread 63 may change `counts[1]` before thread 1 stores 0 to it on line 3, which undoes that, although the barrier on line 4 lies between them: then `counts[0]` ends as 7 instead of 8
          atomics are relaxed: any GPU may reorder them, though seldom enough to pass a test; each barrier orders only its own memory, so put `storageBarrier()` there too
    "#]],
    );
    says(
        "resets-behind-the-wrong-barrier.wgsl",
        expect![[r#"
        k.wgsl:4:13: relaxed-order: thread 1 may read `count` as 0 instead of 5, which thread 0 writes later on line 6, although the barrier on line 5 lies between them: then `seen[1]` ends as 0 instead of 5
          atomics are relaxed: any GPU may reorder them, though seldom enough to pass a test; each barrier orders only its own memory, so put `storageBarrier()` there too
    "#]],
    );
}

fn start_debugging(project: &Project, finding: &Finding) {
    let recording = project.clone().into();
    ask(StartDebugging { recording, schedule: finding.schedule, ..StartDebugging::default() }).unwrap();
}

fn go(to: Move, watch: &str) -> Inspection {
    let (_, here) = ask(Go { to, stops: Stops::default(), watches: vec![watch.into()] }).unwrap();
    here
}

fn watched(here: &Inspection) -> String {
    here.watches[0].as_ref().unwrap().value.to_string()
}

#[test]
fn the_debugger_opens_at_both_places_of_a_reruns_finding() {
    for file in [
        "look-back-with-wrong-fallback.wgsl",
        "look-back-without-bound.wgsl",
        "loses-an-update-between-groups.wgsl",
        "lock-between-groups.wgsl",
        "waits-through-a-broadcast.wgsl",
        "resets-behind-the-wrong-barrier.wgsl",
        "script-waits-for-a-group.cs",
    ] {
        let project = case(file);
        let sources = Sources::new(&project);
        let findings = faults(&project);
        assert!(!findings.is_empty(), "{file}");
        for finding in findings {
            start_debugging(&project, &finding);
            for (span, moment) in [(finding.span, finding.moment), (finding.other, finding.other_moment)] {
                let here = go(Move::Moment(moment.unwrap()), "0");
                assert_eq!(here.point.thread, moment.unwrap().thread, "{file}: {finding:?}");
                assert_eq!(here.calls[0].line.number, sources.line(span.unwrap()), "{file}: {finding:?}");
            }
        }
    }
}

#[test]
fn a_stalled_group_keeps_its_own_memory_in_the_debugger() {
    let project = case("look-back-with-wrong-fallback.wgsl");
    let finding = &faults(&project)[0];
    start_debugging(&project, finding);
    let moment = finding.moment.unwrap();
    assert_eq!(watched(&go(Move::Moment(moment), "word")), "0");

    // Seven groups have drawn a ticket, the highest first, and only the last of them has gone on.
    for group in 0..7 {
        let here = go(Move::Moment(Moment { thread: group * 32, ..moment }), "own_tile");
        assert_eq!(watched(&here), (6 - group).to_string());
    }
    let later = go(Move::Follow(11 * 32), "i");
    assert!(later.point.position > moment.position && later.point.thread == 11 * 32);
}

#[test]
fn a_long_spin_runs_out_and_a_longer_one_is_relieved() {
    let globals = "buffer0 marks: array<atomic<u32>, 2>; buffer1 data: array<u32, 2>;";
    let body = "if g.x == 1u {\nvar tries = 0u;\nwhile atomicLoad(&marks[0]) == 0u && tries < 100000u { tries++; }\n\
                if tries == 100000u { data[tries] = 1u; }\n}\natomicStore(&marks[g.x], 1u);";
    let project = groups(kernel(globals, 1, body), 2);
    expect![[r#"
        k.wgsl:5:7: order-dependent: thread 1 (group 1) atomically loads `marks[0]`, which thread 0 (group 0) atomically stores to on line 8, in either order: when threads run in reverse, thread 1 writes index 100000 of `data`, which has 2 elements
          a GPU promises no order, and need not run one workgroup while another waits: use a second dispatch
    "#]].assert_eq(&support::render(&project, &faults(&project)));

    // A bound that is never reached leaves no finding, and the rerun still ends.
    let body = "let ticket = atomicAdd(&marks[1], 1u);\n\
                for (var tries = 0u; ticket >= 128u && atomicLoad(&marks[0]) == 0u && tries < 0xffffffffu; tries++) {}\n\
                atomicStore(&marks[0], 1u);";
    assert_eq!(faults(&groups(kernel(globals, 128, body), 2)), []);
}

#[test]
fn the_report_says_which_reruns_were_left_out() {
    let left_out = |project: Project, is_quick| {
        ask(Check { recording: project.into(), is_quick, ..Check::default() })
            .unwrap()
            .reruns_left_out
            .join("\n")
    };
    let globals = "enable subgroups; buffer0 data: array<u32, 64>; buffer1 next: atomic<u32>;";
    let append = "data[atomicAdd(&next, 1u)] = subgroupAdd(i);";
    assert_eq!(left_out(kernel(globals, 64, append), false), "");
    expect!["It was not rerun in other orders or subgroup widths, since the check was quick."]
        .assert_eq(&left_out(kernel(globals, 64, append), true));
    expect![[r#"
        Results in other orders of threads were not compared, since its errors could change them.
        Some subgroup widths were not tried, since its errors could change the result there."#]]
    .assert_eq(&left_out(kernel(globals, 64, &format!("{append} data[0] = i;")), false));
    expect!["It did not run to its end, so it was not rerun in other orders or subgroup widths."]
        .assert_eq(&left_out(kernel(globals, 64, &format!("{append} assert(i < 5u);")), false));
    expect!["It did not run to its end, so no rerun was compared with it."]
        .assert_eq(&left_out(case("barrier-of-all-groups.wgsl"), false));
}

#[test]
fn what_only_a_rerun_reaches_has_run() {
    let findings = check(&case("look-back-with-fallback.wgsl")).run.findings;
    assert!(findings.iter().all(|finding| finding.kind != Kind::NotRun), "{findings:?}");
}

#[test]
fn a_race_hides_neither_a_wait_nor_a_width() {
    let globals = "enable subgroups; buffer0 data: array<u32, 128>; buffer1 flag: atomic<u32>;";
    let body = "data[0] = i;\ndata[g.x] += subgroupAdd(1u);\n\
                if g.x == 0u { atomicStore(&flag, 1u); }\nif g.x == 64u { while atomicLoad(&flag) == 0u {} }";
    let kinds: Vec<Kind> = check(&groups(kernel(globals, 64, body), 2))
        .run
        .findings
        .iter()
        .map(|finding| finding.kind)
        .collect();
    for kind in [Kind::DataRace, Kind::ForwardProgress, Kind::SubgroupDependent] {
        assert!(kinds.contains(&kind), "{kinds:?}");
    }
    assert!(!kinds.contains(&Kind::OrderDependent), "{kinds:?}");
}
