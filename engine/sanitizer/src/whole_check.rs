//! Asks Check itself about a project, for its reruns, its barrier trials and its profile.

use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{FileId, Project};
use warpscope_checks::policy::Policy;
use warpscope_protocol::Failure;
use warpscope_protocol::check::Check;
use warpscope_service::{Platform, Service};
use warpscope_webgpu::{Pipeline, Runner};

use crate::sanitizer::{Settings, is_of_the_profile};

/// The application waits for its submit, so nobody is yielded to and nothing is timed.
struct Uninterrupted;

impl Platform for Uninterrupted {
    fn now(&self) -> f64 {
        0.0
    }
}

/// What Check finds in the project of one dispatch, or else a note that says why it was not asked.
pub fn further_findings(
    project: Result<Project, Finding>,
    pipeline: &Pipeline,
    settings: &Settings,
    runner: &Runner,
) -> Vec<Finding> {
    match project.and_then(|project| check(project, &settings.policy, runner.max_steps())) {
        Ok(mut findings) => {
            findings.retain(|finding| settings.shows(finding.kind) || !is_of_the_profile(finding.kind));
            findings
        }
        Err(reason) if reason.kind == Kind::InternalError => vec![reason],
        Err(reason) => {
            let entry = &pipeline.entry;
            let message = format!("`{entry}` was checked in one run, with no reruns or trials of barriers");
            vec![Finding::new(Kind::NotRun, None, message).with_help(reason.message.clone())]
        }
    }
}

/// Those of its findings that are about its shaders. Fails with the reason why it could not be checked.
pub fn check(project: Project, policy: &Policy, max_steps: Option<u64>) -> Result<Vec<Finding>, Finding> {
    let question = Check {
        recording: project.into(),
        max_steps,
        allowed: policy.allowed().collect(),
        is_aside: true,
        ..Check::default()
    };
    let mut findings = match pollster::block_on(Service::new(Rc::new(Uninterrupted)).ask(question)) {
        Ok(report) => report.run.findings,
        Err(failure @ Failure::Refused(_)) => {
            return Err(Finding::new(Kind::NotRun, None, failure.summary()));
        }
        Err(Failure::Cancelled) => return Err(Finding::internal("nobody stops an application's check")),
    };
    let keeps_it_from_running = |finding: &&Finding| {
        matches!(finding.kind, Kind::CompileError | Kind::LaunchError | Kind::InternalError)
    };
    if let Some(refusal) = findings.iter().find(keeps_it_from_running) {
        return Err(refusal.clone());
    }
    // What this work did not reach, the rest of the application may.
    findings.retain(|finding| {
        finding.kind != Kind::NotRun && finding.span.is_some_and(|span| span.file != FileId::LAUNCH)
    });
    for finding in &mut findings {
        // Those are the project's, and the application has its own names for them.
        finding.dispatches = None;
    }
    Ok(findings)
}
