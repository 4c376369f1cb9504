//! Compiles the open programs as they are edited, and runs Check on one when it is saved.

use std::collections::BTreeMap;
use std::time::Duration;

use lsp_server::{Notification, Request};
use serde_json::{Value as Json, json};
use warpscope_base::finding::{Finding, Kind, counts_in_words};
use warpscope_base::language::LanguageId;
use warpscope_local::pool::Pool;
use warpscope_local::programs::{Program, can_be_main};
use warpscope_protocol::Failure;
use warpscope_protocol::check::{Check, CheckReport};
use warpscope_protocol::run::Analyze;
use warpscope_wgsl_link::paths;

use crate::client;
use crate::diagnostics::Mark;
use crate::workspace::{Reading, Workspace};

const CHECK_TIMEOUT: Duration = Duration::from_secs(120);

struct Compiled {
    reading: Reading,
    marks: Vec<Mark>,
    can_run: bool,
    /// Check's marks, which hold only for the text that it ran.
    checked: Vec<Mark>,
    /// While Check runs.
    progress: Option<Progress>,
}

pub struct Checking {
    /// Those of the open documents.
    programs: BTreeMap<Program, Compiled>,
    pool: Pool<Check, Program>,
    pub can_show_progress: bool,
    started: i32,
}

impl Default for Checking {
    fn default() -> Self {
        let pool = Pool::new(warpscope_system::cores(), CHECK_TIMEOUT);
        Self { programs: BTreeMap::new(), pool, can_show_progress: false, started: 0 }
    }
}

impl Checking {
    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.programs.values().flat_map(|compiled| compiled.marks.iter().chain(&compiled.checked))
    }

    pub fn is_running(&self) -> bool {
        !self.pool.is_idle()
    }

    /// Only what has changed is compiled again.
    pub fn compile(&mut self, workspace: &mut Workspace) {
        let mut earlier = std::mem::take(&mut self.programs);
        for path in workspace.documents.paths() {
            let reading = workspace.read_owner(&path);
            let program = reading.program.clone();
            if self.programs.contains_key(&program) {
                continue;
            }
            let is_unchanged = |old: &Compiled| {
                old.reading.project == reading.project && old.reading.unread == reading.unread
            };
            let kept = earlier.remove(&program).filter(is_unchanged);
            self.programs.insert(program, kept.unwrap_or_else(|| compile(workspace, reading)));
        }
        let programs = &self.programs;
        self.pool.cancel(|program| programs.get(program).is_none_or(|compiled| compiled.progress.is_none()));
    }

    /// Starts Check on each open program that has this file.
    pub fn check(&mut self, path: &str) {
        for (program, compiled) in &mut self.programs {
            let has_file =
                compiled.reading.file_at(path).is_some() || program.launch.as_deref() == Some(path);
            if has_file && compiled.can_run && compiled.progress.is_none() {
                let recording = compiled.reading.project.clone().into();
                self.pool.ask(program.clone(), &Check { recording, ..Check::default() });
                self.started += 1;
                compiled.progress =
                    Some(Progress::begin(self.can_show_progress.then_some(self.started), program));
            }
        }
    }

    /// Says whether a check has ended.
    pub fn take_reply(&mut self, workspace: &Workspace) -> bool {
        let Some((program, reply)) = self.pool.next_reply(Duration::ZERO) else { return false };
        let Some(compiled) = self.programs.get_mut(&program) else { return false };
        let summary = summary(&reply);
        let findings = reply.map_or_else(Failure::into_findings, |report| report.run.findings);
        let reading = &compiled.reading;
        let mark = |finding| Mark::of(workspace, reading, finding).with_actions(workspace, reading, finding);
        compiled.checked = findings.iter().map(mark).collect();

        client::log(format!("Check of {}: {summary}", program.file));
        if let Some(mut progress) = compiled.progress.take() {
            progress.outcome = summary;
        }
        true
    }
}

fn compile(workspace: &mut Workspace, reading: Reading) -> Compiled {
    let is_program =
        reading.program.launch.is_some() || can_be_main(&workspace.engine.disk, &reading.program.file);
    // C# that no script uses is not ours to judge. A shader with no compute entry point is, but it has no launch.
    let is_ours =
        is_program || LanguageId::of(&reading.program.file).is_some_and(|id| id.capabilities().is_shader);

    let mut findings = Vec::new();
    if is_ours && !reading.project.files.is_empty() {
        let analysis = workspace.engine.ask(Analyze(reading.project.clone()));
        findings = analysis.map_or_else(Failure::into_findings, |analysis| analysis.findings);
    }
    if !is_program || !reading.unread.is_empty() {
        findings.retain(|finding| finding.kind != Kind::LaunchError);
    }
    if is_ours {
        findings.extend(reading.unread.iter().cloned());
    }

    Compiled {
        marks: findings.iter().map(|finding| Mark::of(workspace, &reading, finding)).collect(),
        can_run: is_program && !findings.iter().any(Finding::is_error),
        reading,
        checked: Vec::new(),
        progress: None,
    }
}

fn summary(reply: &Result<CheckReport, Failure>) -> String {
    match reply {
        Ok(CheckReport { run, coverage, .. }) => {
            format!(
                "{}. {}",
                counts_in_words(run.findings.iter().map(|finding| finding.kind)),
                coverage.describe()
            )
        }
        Err(failure) => format!("not finished, since {}", failure.summary()),
    }
}

/// The editor's sign that Check is running. Dropping it ends that.
struct Progress {
    /// `None` for an editor that has no such sign.
    token: Option<i32>,
    outcome: String,
}

impl Progress {
    fn begin(token: Option<i32>, program: &Program) -> Self {
        if let Some(token) = token {
            client::send(Request::new(
                token.into(),
                "window/workDoneProgress/create".into(),
                json!({ "token": token }),
            ));
        }
        let progress = Self { token, outcome: "stopped, since the program has changed".into() };
        progress
            .send(json!({ "kind": "begin", "title": format!("Check of {}", paths::name(&program.file)) }));
        progress
    }

    fn send(&self, value: Json) {
        if let Some(token) = self.token {
            client::send(Notification::new("$/progress".into(), json!({ "token": token, "value": value })));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.send(json!({ "kind": "end", "message": self.outcome }));
    }
}
