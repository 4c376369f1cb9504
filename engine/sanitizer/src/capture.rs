//! The project of a submit that had new findings.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Project;
use warpscope_checks::policy::Policy;
use warpscope_launch::capture::text_hash;
use warpscope_protocol::link::{self, Shared};
use warpscope_webgpu::{Runner, Step};

use crate::projects::{Before, project};
use crate::whole_check;

#[derive(Clone, Debug)]
pub struct CapturedProject {
    /// It holds a hash of the contents, so that several processes can share a folder.
    pub file_name: String,
    pub json: String,
}

/// A dispatch that gave new errors or warnings.
pub struct FaultyDispatch {
    /// With its own inputs.
    pub alone: Result<Project, Finding>,
    /// Never empty.
    pub findings: Vec<Finding>,
}

/// Follows a submit.
#[derive(Default)]
pub struct Capture {
    pub before: Before,
    pub faulty: Vec<FaultyDispatch>,
    /// Its new faults of the API. A project has no such calls, so it tells of them in its notes.
    pub misuses: Vec<Finding>,
}

impl Capture {
    /// `steps` are those that ran. An error is the reason why there is no project.
    pub fn finish(
        self,
        steps: &[Step],
        runner: &Runner,
        policy: &Policy,
    ) -> Vec<Result<CapturedProject, Finding>> {
        let dispatches = steps.iter().filter(|step| step.call.is_some()).count();
        let mut found = self.faulty.iter().flat_map(|faulty| &faulty.findings).chain(&self.misuses);
        let Some(kind) = found.next().map(|first| first.kind) else { return Vec::new() };
        if dispatches == 0 {
            return Vec::new();
        }

        let note =
            |misuse: &Finding| format!("{}: in the application, {}.", misuse.kind.name(), misuse.message);
        let whole = project(steps, &self.before, runner, self.misuses.iter().map(note).collect());
        if self.faulty.is_empty() {
            return vec![whole.map(|whole| file(whole, kind))];
        }
        if let Ok(whole) = whole
            && (dispatches == 1 || self.is_reproduced_by(&whole, runner, policy))
        {
            return vec![Ok(file(whole, kind))];
        }
        let alone = |faulty: FaultyDispatch| Ok(file(faulty.alone?, faulty.findings[0].kind));
        self.faulty.into_iter().map(alone).collect()
    }

    /// Check compares no reruns after a race, and reports NaNs in one dispatch only, so one dispatch can hide another's.
    fn is_reproduced_by(&self, whole: &Project, runner: &Runner, policy: &Policy) -> bool {
        let Ok(found) = whole_check::check(whole.clone(), policy, runner.max_steps()) else { return false };
        let bytes = |finding: &Finding| finding.span.map(|span| span.range());
        let is_found = |wanted: &Finding| {
            found.iter().any(|finding| finding.kind == wanted.kind && bytes(finding) == bytes(wanted))
        };
        self.faulty.iter().flat_map(|faulty| &faulty.findings).all(is_found)
    }
}

fn file(project: Project, kind: Kind) -> CapturedProject {
    let title = kind.name().to_owned();
    let json = link::to_json(&Shared { title, ..project.into() });
    CapturedProject { file_name: format!("{}-{:08x}.warpscope.json", kind.name(), text_hash(&json)), json }
}
