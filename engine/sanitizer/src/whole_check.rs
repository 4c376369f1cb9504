//! Asks Check itself about a project, for its reruns, its barrier trials and its profile.

use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{FileId, Project};
use warpscope_checks::policy::Policy;
use warpscope_protocol::Failure;
use warpscope_protocol::check::Check;
use warpscope_service::{Platform, Service};

/// The application waits for its submit, so nobody is yielded to and nothing is timed.
struct Uninterrupted;

impl Platform for Uninterrupted {
    fn now(&self) -> f64 {
        0.0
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
    Ok(findings)
}
