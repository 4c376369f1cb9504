//! A barrier is advised only where it was tried, and cured the race.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::insertion::insert;
use warpscope_base::source::Project;

use super::{faults, kernel};
use crate::support;

const PART: &str = "buffer0 data: array<u32, 64>; var<workgroup> part: array<u32, 64>;";

fn races(project: &Project) -> Vec<Finding> {
    faults(project).into_iter().filter(|finding| finding.kind == Kind::DataRace).collect()
}

/// Every race of the project gets this advice.
fn is_advised(project: &Project, advice: &str) {
    let races = races(project);
    assert!(!races.is_empty());
    for race in &races {
        assert!(race.help.as_ref().unwrap().contains(advice), "{}", support::render(project, &races));
    }
}

#[test]
fn a_race_across_turns_of_a_loop_is_cured_at_the_end_of_its_body() {
    let body = "part[i] = i; workgroupBarrier();
for (var gap = 32u; gap > 0u; gap /= 2u) {
    if i < gap {
        let other = part[i + gap];
        part[i] += other;
    }
}
if i == 0u { data[0] = part[0]; }";
    is_advised(&kernel(PART, 64, body), "`workgroupBarrier()` at the end of the loop's body, after line 8");

    let script = "class A : Script { uint total; [GroupShared(64)] uint[] part;
    [Kernel(64)] void Add(uint i) {
        part[i] = i; Group.Sync();
        for (uint gap = 32; gap > 0; gap /= 2)
        {
            if (i < gap)
            {
                uint other = part[i + gap];
                part[i] = part[i] + other;
            }
        }
        if (i == 0) total = part[0];
    }
    void Start() => Dispatch(Add, 64); }";
    is_advised(
        &Project::single("a.cs", script),
        "`Group.Sync()` at the end of the loop's body, after line 10",
    );
}

#[test]
fn a_sweep_that_lacks_its_barrier_is_not_told_to_use_atomics() {
    let body = "part[i] = i; part[i + 8u] = i; workgroupBarrier();
for (var gap = 8u; gap > 0u; gap /= 2u) {
    if i < 8u / gap {
        let high = (2u * i + 2u) * gap - 1u;
        let left = part[high - gap];
        part[high - gap] = part[high];
        part[high] += left;
    }
}
workgroupBarrier(); data[i] = part[i];";
    let project = kernel(PART, 8, body);
    is_advised(&project, "at the end of the loop's body, after line 10");
    assert!(!support::render(&project, &races(&project)).contains("atomic"));
}

/// The main file with the fix of the first race, which must leave the project with no fault.
fn cured(project: &Project) -> String {
    let mut fixed = project.clone();
    insert(&mut fixed.files, &races(project)[0].fix);
    assert_eq!(support::render(&fixed, &faults(&fixed)), "", "{}", fixed.files[0].text);
    fixed.files.remove(0).text
}

fn script(members: &str) -> Project {
    let head = "class A : Script { uint[] data = new uint[64]; [GroupShared(64)] uint[] part;";
    Project::single("a.cs", &format!("{head}\n{members}\nvoid Start() => Dispatch(Add, 64); }}"))
}

#[test]
fn a_fix_is_written_as_the_user_would_write_it() {
    let project = kernel(PART, 64, "  part[i] = i; // Mine.\r\n  data[i] = part[63u - i];");
    assert!(cured(&project).contains("  part[i] = i; // Mine.\r\n  workgroupBarrier();\r\n  data[i]"));
    let project = kernel(PART, 64, "part[i] = i; data[i] = part[63u - i];");
    assert!(cured(&project).contains("part[i] = i; workgroupBarrier(); data[i]"));

    let project = script(
        "[Kernel(64)] void Add(uint i) { part[i] = i; Group.Sync();
        for (uint gap = 32; gap > 0; gap /= 2) if (i < gap) part[i] += part[i + gap]; }",
    );
    assert!(cured(&project).contains("gap /= 2) { if (i < gap) part[i] += part[i + gap]; Group.Sync(); }"));
}

#[test]
fn a_step_that_overwrites_what_it_reads_gets_two_barriers() {
    let body = "part[i] = 1u; workgroupBarrier();
for (var gap = 1u; gap < 64u; gap *= 2u) {
    let other = select(0u, part[(i - gap) % 64u], i >= gap);
    part[i] += other;
}
data[i] = part[i];";
    let project = kernel(PART, 64, body);
    is_advised(&project, "after line 5 and another at the end of the loop's body, after line 6");
    cured(&project);
    assert_eq!(support::words("data"), (1..=64).collect::<Vec<_>>());
}

#[test]
fn a_race_inside_functions_is_cured_between_their_calls() {
    let project = script(
        "void Put(uint i) => part[i] = i;
        uint Take(uint i) => part[63 - i];
        [Kernel(64)] void Add(uint i) {
            if (i % 2 == 0) Put(i); else Put(i);
            data[i] = Take(i);
        }",
    );
    is_advised(&project, "put `Group.Sync()` after line 5");
    cured(&project);
}

#[test]
fn assembly_gets_its_barrier_after_a_label_that_some_threads_jump_to() {
    let text = "BNE R7, 1, read\nST 0, R7\nread: LD R1, 0\n";
    let project = Project::single("k.tgpu", text).with_launch(r#"{"threads": 4, "blocks": 1}"#);
    assert_eq!(cured(&project), "BNE R7, 1, read\nST 0, R7\nread: SYNCB\n      LD R1, 0\n");

    let numbered =
        Project { files: Project::single("k.tgpu", &text.replace("1, read", "1, 2")).files, ..project };
    assert!(races(&numbered)[0].fix.is_empty());
    is_advised(&numbered, "no place for one was tried");
}

#[test]
fn no_place_is_named_where_a_barrier_would_diverge_or_only_change_the_race() {
    let bodies = [
        "if i < 32u {\n part[i] = i;\n data[i] = part[31u - i];\n}",
        "let old = data[0];\ndata[0] = old + i;",
    ];
    for body in bodies {
        let project = kernel(PART, 64, body);
        let found = races(&project);
        assert!(!found.is_empty() && found.iter().all(|race| race.fix.is_empty()), "{body}");
        assert!(!support::render(&project, &found).contains("after line"), "{body}");
    }
}
