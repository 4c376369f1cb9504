//! Findings, cures and the profile of a WGSL program are on the lines that the user wrote, in whichever file.

use expect_test::expect;
use warpscope_base::insertion::insert;
use warpscope_base::source::{FileId, Project, SourceFile};
use warpscope_protocol::run::{Analyze, Device};

use super::{check, faults};
use crate::support::{self, render};

const MAIN: &str = "\
#import exchange
@group(0) @binding(0) var<storage, read_write> out: array<u32, WIDTH>;
@compute @workgroup_size(WIDTH) fn main(@builtin(local_invocation_index) i: u32) { out[i] = mirrored(i); }";
const EXCHANGE: &str = "\
#define PUT(i) slots[i] = i;
var<workgroup> slots: array<u32, WIDTH>;
fn mirrored(i: u32) -> u32 {
#ifdef NEVER
    slots[0] = 0u;
#else
    PUT(i)
#endif
    return slots[WIDTH - 1u - i];
}";

fn project(exchange: &str, defines: &str) -> Project {
    let files = vec![SourceFile::new("main.wgsl", MAIN), SourceFile::new("shared/exchange.wgsl", exchange)];
    let launch = format!(r#"{{"include": ["shared"], "defines": {{ {defines} }} }}"#);
    Project { files, ..Project::default() }.with_launch(&launch)
}

#[test]
fn a_race_in_an_imported_file_is_shown_and_cured_there() {
    let mut project = project(EXCHANGE, r#""WIDTH": 8"#);
    let found = faults(&project);
    expect![[r#"
        shared/exchange.wgsl:9:12: data-race: thread 0 reads `slots[7]`, which thread 7 writes on line 7
          put `workgroupBarrier()` after line 7 (tried: the race is gone)
    "#]]
    .assert_eq(&render(&project, &found));
    insert(&mut project.files, &found[0].fix);
    assert!(project.files[1].text.contains("    PUT(i)\n    workgroupBarrier();\n#endif"));
    assert_eq!(render(&project, &faults(&project)), "");
}

#[test]
fn a_comment_in_an_imported_file_allows_its_finding() {
    let project =
        project(&EXCHANGE.replace("- i];", "- i]; // warpscope: allow(data-race)"), r#""WIDTH": 8"#);
    assert_eq!(render(&project, &faults(&project)), "");
}

#[test]
fn the_profile_counts_each_file_s_lines() {
    let lines = check(&project(EXCHANGE, r#""WIDTH": 8"#)).profile.lines;
    let counts: Vec<_> = lines.iter().map(|line| (line.file, line.line, line.executions)).collect();
    assert_eq!(counts, [(FileId::MAIN, 3, 8), (FileId(1), 7, 8), (FileId(1), 9, 8)]);
}

#[test]
fn a_missing_define_is_named_and_offered_as_a_control() {
    let project = project(EXCHANGE, "");
    let analysis = support::ask(Analyze(project.clone())).unwrap();
    expect![[r#"
        shared/exchange.wgsl:2:34: compile-error: unknown name `WIDTH`
          if `WIDTH` is a define, give it with `-D WIDTH=VALUE`, with `"defines": {"WIDTH": VALUE}` in the launch, or under Defines in the page
    "#]].assert_eq(&render(&project, &analysis.findings[..1]));
    let defines: Vec<_> = analysis.defines.iter().map(|define| (&*define.name, define.is_flag)).collect();
    assert_eq!(defines, [("NEVER", true), ("WIDTH", false)]);
}

/// In a sample, a comment that is a file's name starts that file.
#[test]
fn the_samples_of_the_manual_give_42() {
    let samples: Vec<_> =
        include_str!("../../../../docs/imports.md").split("```").skip(1).step_by(2).collect();
    assert_eq!(samples.len(), 3);
    for sample in samples {
        let named = sample.split("\n// ").skip(1).filter_map(|file| file.split_once('\n'));
        let files = named.map(|(name, text)| SourceFile::new(name, text)).collect();
        let project = Project { files, ..Project::default() };
        support::run(&project, Device::Simulator);
        assert_eq!(support::words("out"), [42], "{sample}");
    }
}
