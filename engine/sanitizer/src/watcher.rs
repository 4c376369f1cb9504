//! Follows one device's submits, and sends each step through the checks.

use std::collections::HashSet;
use std::sync::Arc;

use warpscope_base::command::{Command, Dispatch, Resource};
use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::invariant;
use warpscope_base::memory::{BufferId, Memory};
use warpscope_webgpu::{EarlyRead, Pipeline, Runner, Step, Submit, Watcher};

use crate::capture::{Capture, FaultyDispatch};
use crate::listening::{Heard, listen};
use crate::log::{Subject, exact_key, hash};
use crate::misuse;
use crate::projects::{Before, project};
use crate::reported::{Reported, Scene};
use crate::sanitizer::Sanitizer;
use crate::shaders::Shaders;
use crate::uploads::{self, Loss, Uploads};
use crate::whole_check;

pub struct DeviceWatcher {
    sanitizer: Sanitizer,
    shaders: Shaders,
    uploads: Uploads,
    submit: Progress,
}

/// Of the submit in progress.
#[derive(Default)]
struct Progress {
    place: Option<Arc<str>>,
    steps_left: usize,
    /// Those that have run, if a lost upload or a capture may need them.
    steps: Vec<Step>,
    capture: Option<Capture>,
}

impl Watcher for DeviceWatcher {
    fn submitted(&mut self, submit: &Submit) {
        self.uploads.submitted(&submit.steps);
        let has_dispatch = submit.steps.iter().any(|step| step.call.is_some());
        self.submit = Progress {
            place: submit.place.clone(),
            steps_left: submit.steps.len(),
            steps: Vec::new(),
            capture: if self.sanitizer.settings().capture && has_dispatch {
                Some(Capture::default())
            } else {
                None
            },
        };
    }

    fn run(&mut self, step: &Step, runner: &mut Runner) -> Result<(), Finding> {
        self.uploads.begin_step(self.submit.steps.len(), step, runner.memory());
        if let Some(capture) = &mut self.submit.capture {
            capture.before.keep(&step.command, runner.memory_mut());
        }
        if self.submit.capture.is_some() || self.uploads.has_suspects() {
            self.submit.steps.push(step.clone());
        }

        let outcome = match (&step.command, &step.call) {
            (Command::Dispatch(dispatch), Some(call)) => {
                self.dispatch(step, dispatch, &call.pipeline, runner)
            }
            _ => self.transfer(step, runner),
        };
        self.uploads.end_step(step, runner.memory());
        self.submit.steps_left -= 1;
        if self.submit.steps_left == 0 || outcome.is_err() {
            self.end_submit(runner);
        }
        outcome
    }

    fn read_too_early(&mut self, read: &EarlyRead) {
        let hash = hash((&read.label, &read.copy_place));
        let subject = Subject { sources: &Reported::no_sources(), hash, label: "" };
        let scene = Scene { place: read.copy_place.clone(), ..Scene::default() };
        self.submit.report_misuse(&self.sanitizer, misuse::unsubmitted_copy(read), subject, scene);
    }
}

impl DeviceWatcher {
    pub fn new(sanitizer: Sanitizer) -> Self {
        Self {
            sanitizer,
            shaders: Shaders::default(),
            uploads: Uploads::default(),
            submit: Progress::default(),
        }
    }

    fn transfer(&mut self, step: &Step, runner: &mut Runner) -> Result<(), Finding> {
        let replaced = self.uploads.replaced_by(step, runner.memory());
        runner.run(step.command.clone(), &mut ())?;
        if let Some(replaced) = replaced {
            self.uploads.uploaded(step, replaced, runner.memory());
        }
        Ok(())
    }

    fn dispatch(
        &mut self,
        step: &Step,
        dispatch: &Dispatch,
        pipeline: &Pipeline,
        runner: &mut Runner,
    ) -> Result<(), Finding> {
        let shader = self.shaders.get(pipeline, &self.sanitizer.settings().policy);
        let subject = shader.subject(pipeline);
        if let Some(skipped) = misuse::skipped_dispatch(dispatch, pipeline, runner.memory())
            && !shader.allowed.silences(&skipped)
        {
            let scene = Scene::of(step, runner.memory(), self.submit.place.clone());
            self.submit.report_misuse(&self.sanitizer, skipped, subject, scene);
        }

        let size_key = shader_and_size(dispatch, runner.memory());
        let mut before = Before::default();
        before.keep(&step.command, runner.memory_mut());
        let heard = listen(&step.command, &shader, &before, runner, &mut self.uploads);
        let alone = || project(std::slice::from_ref(step), &before, runner, Vec::new());

        // Check's own wording goes first, since it knows which barrier helps.
        let mut findings = Vec::new();
        if self.needs_whole_check(&heard, subject) && self.sanitizer.log().begin_whole_check(size_key) {
            findings = whole_check::further_findings(alone(), pipeline, self.sanitizer.settings(), runner);
            findings.retain(|finding| !shader.allowed.silences(finding));
            if !findings.is_empty() {
                self.sanitizer.log().note_faulty(size_key);
            }
        }
        let known: HashSet<u64> = findings.iter().map(|finding| exact_key(finding, subject)).collect();
        let is_unknown = |finding: &Finding| !known.contains(&exact_key(finding, subject));
        findings.extend(heard.findings.into_iter().filter(is_unknown));

        let scene = || Scene::of(step, runner.memory(), self.submit.place.clone());
        let mut new = self.sanitizer.log().add_dispatch(findings, subject, scene);
        if let Err(fault) = &heard.outcome {
            self.sanitizer.log().mark_fatal(fault, subject);
        }
        new.retain(|finding| finding.kind.severity() != Severity::Note);
        if let Some(capture) = &mut self.submit.capture
            && !new.is_empty()
        {
            capture.faulty.push(FaultyDispatch { alone: alone(), findings: new });
        }
        heard.outcome
    }

    fn needs_whole_check(&self, heard: &Heard, subject: Subject) -> bool {
        let is_new_race = |finding: &Finding| {
            matches!(finding.kind, Kind::DataRace | Kind::SameValueRace)
                && self.sanitizer.log().is_new(finding, subject)
        };
        if let Err(fault) = &heard.outcome {
            // A rerun may tell which workgroup it waits for.
            return fault.kind == Kind::Deadlock;
        }
        heard.calls_for_reruns
            || self.sanitizer.settings().wants_profile()
            || heard.findings.iter().any(is_new_race)
    }

    fn end_submit(&mut self, runner: &Runner) {
        for (buffer, loss) in self.uploads.take_losses() {
            self.report_loss(buffer, &loss, runner.memory());
        }
        let submit = std::mem::take(&mut self.submit);
        if let Some(capture) = submit.capture {
            let projects = capture.finish(&submit.steps, runner, &self.sanitizer.settings().policy);
            self.sanitizer.add_captured(projects);
        }
    }

    fn report_loss(&mut self, buffer: BufferId, loss: &Loss, memory: &Memory) {
        let reader = self.submit.steps.get(loss.reader.step).cloned();
        let (Some(reader), Some(target)) = (reader, memory.buffers.get(&buffer)) else {
            return invariant::broken("a lost upload has a step and a buffer");
        };
        let finding = uploads::describe(loss, &reader, buffer, &target.info);
        let mut scene = Scene::of(&reader, memory, self.submit.place.clone());
        scene.upload_place = loss.place.clone();

        if let Some(call) = &reader.call {
            let shader = self.shaders.get(&call.pipeline, &self.sanitizer.settings().policy);
            if !shader.allowed.silences(&finding) {
                self.submit.report_misuse(&self.sanitizer, finding, shader.subject(&call.pipeline), scene);
            }
        } else {
            let hash = hash((&finding.message, &loss.place));
            let subject = Subject { sources: &Reported::no_sources(), hash, label: "" };
            self.submit.report_misuse(&self.sanitizer, finding, subject, scene);
        }
    }
}

impl Progress {
    fn report_misuse(&mut self, sanitizer: &Sanitizer, finding: Finding, subject: Subject, scene: Scene) {
        if !sanitizer.settings().policy.allows(finding.kind)
            && sanitizer.log().add(finding.clone(), subject, || scene)
            && let Some(capture) = &mut self.capture
        {
            capture.misuses.push(finding);
        }
    }
}

/// Equal for dispatches of one entry point with the same overrides, workgroups and sizes of bindings.
fn shader_and_size(dispatch: &Dispatch, memory: &Memory) -> u64 {
    let size = |resource: &Resource| match *resource {
        Resource::Part { bytes, .. } => Some(bytes as usize),
        _ => Some(size_of_val(&*memory.buffers.get(&resource.buffer()?)?.words)),
    };
    let sizes: Vec<_> = dispatch.bindings.iter().map(|binding| size(&binding.resource)).collect();
    hash((dispatch.shader.id, &dispatch.entry, dispatch.groups.counts(memory), sizes))
}
