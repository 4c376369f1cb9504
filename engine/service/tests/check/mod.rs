//! Check, Compare and the exercises, as the page and the command ask for them.

mod advice;
mod compare;
mod coverage;
mod cures;
mod files;
mod following;
mod generated;
mod generated_atomics;
mod lessons;
mod manual;
mod numbers;
mod objects;
mod orders;
mod profile;
mod recordings;

use crate::support;
use warpscope_base::finding::{Finding, Severity};
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::check::{Check, CheckReport};

fn check(project: &Project) -> CheckReport {
    match support::ask(Check { recording: project.clone().into(), ..Check::default() }) {
        Ok(report) => report,
        Err(Failure::Refused(findings)) => {
            panic!("{}{}", support::render(project, &findings), project.files[0].text)
        }
        Err(Failure::Cancelled) => unreachable!(),
    }
}

/// Errors and warnings.
fn faults(project: &Project) -> Vec<Finding> {
    check(project)
        .run
        .findings
        .into_iter()
        .filter(|finding| finding.kind.severity() != Severity::Note)
        .collect()
}

/// A kernel whose body starts on line 3, with `i` its local index and `g` its global id.
fn kernel(globals: &str, size: u32, body: &str) -> Project {
    let globals = globals.replace("buffer0", "@group(0) @binding(0) var<storage, read_write>");
    let globals = globals.replace("buffer1", "@group(0) @binding(1) var<storage, read_write>");
    let parameters = "@builtin(local_invocation_index) i: u32, @builtin(global_invocation_id) g: vec3u";
    let text = format!("{globals}\n@compute @workgroup_size({size}) fn main({parameters}) {{\n{body}\n}}");
    groups(Project::single("k.wgsl", &text), 1)
}

fn groups(project: Project, count: u32) -> Project {
    project.with_launch(&format!(r#"{{"dispatches": [{{"workgroups": [{count}]}}]}}"#))
}
