//! Runs a device's work on the simulator.

mod home;
mod pipelines;
mod steps;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use warpscope_base::command::Command;
use warpscope_base::finding::Finding;
use warpscope_base::invariant;
use warpscope_base::memory::BufferId;
use warpscope_base::source::{Project, Sources};
use warpscope_report::to_text;
use wgpu_types::Limits;

pub use self::home::Home;
use self::pipelines::Pipelines;
use self::steps::{Plan, Query};
use crate::locked;
use crate::simulator::{Notice, NoticeKind, Simulator};
use crate::watcher::{EarlyRead, Origin, Pipeline, Runner, Submit, Watcher};
use crate::work::{HostBytes, Work};

pub struct Engine {
    simulator: Simulator,
    runner: Runner,
    watcher: Box<dyn Watcher>,
    pipelines: Pipelines,
    submits: u64,
    timestamps: u64,
    unheard: Outcome,
}

/// What came of a submit.
#[derive(Default)]
pub struct Outcome {
    pub notices: Vec<Notice>,
    /// Some of its work was not done.
    pub has_faulted: bool,
}

impl Outcome {
    /// Of a submit to an engine that has gone.
    pub fn after_panic() -> Self {
        let mut outcome = Self::default();
        let sources = Sources::new(&Project::default());
        outcome.add_fault(to_text(&sources, &Finding::internal("the simulator does not panic"), &[]));
        outcome
    }

    fn add_fault(&mut self, text: String) {
        self.notices.push(Notice { kind: NoticeKind::Fault, text });
        self.has_faulted = true;
    }
}

impl Engine {
    fn new(simulator: Simulator, limits: Limits) -> Self {
        let options = simulator.options();
        let runner = Runner::new(options, limits);
        let watcher = match &options.watcher {
            Some(make) => make(),
            None => Box::new(()),
        };
        let pipelines = Pipelines::new(runner.kernels().clone());
        Self { simulator, runner, watcher, pipelines, submits: 0, timestamps: 0, unheard: Outcome::default() }
    }

    pub fn submit(&mut self, lists: &[Arc<[Work]>], place: Option<Arc<str>>) -> Outcome {
        let mut outcome = std::mem::take(&mut self.unheard);
        let works = lists.iter().flat_map(|list| list.iter());
        let plan = Plan::new(works, self.runner.memory(), &mut self.pipelines);
        if plan.skips_rendering {
            outcome.notices.extend(self.simulator.note_of_rendering());
        }

        let submit = Submit { number: self.submits, place, steps: plan.steps };
        self.submits += 1;
        self.watcher.submitted(&submit);
        let result = self.run(submit, plan.queries);
        self.watcher.finished();
        outcome.notices.extend(self.watcher.take_notices());
        if let Some(text) = result.err().or(plan.fault) {
            outcome.add_fault(text);
        }
        outcome
    }

    /// Nobody waits for its outcome, so the next submit tells of that too.
    pub fn submit_unheard(&mut self, work: Arc<[Work]>, place: Option<Arc<str>>) {
        self.unheard = self.submit(&[work], place);
    }

    /// Fails with the text of a fault.
    fn run(&mut self, submit: Submit, queries: Vec<(usize, Query)>) -> Result<(), String> {
        let mut queries = queries.into_iter().peekable();
        for (index, mut step) in submit.steps.into_iter().enumerate() {
            while let Some((_, query)) = queries.next_if(|(before, _)| *before == index) {
                self.answer(query, Some(&mut step.command));
            }
            let result = self.watcher.run(&step, &mut self.runner);
            if let Some(fault) = invariant::take_broken().or(result.err()) {
                return Err(describe(&fault, step.call.as_ref().map(|call| &*call.pipeline), &step.origin));
            }
        }
        for (_, query) in queries {
            self.answer(query, None);
        }
        Ok(())
    }

    fn answer(&mut self, query: Query, next: Option<&mut Command>) {
        match (query, next) {
            // A model: a step takes a nanosecond, and so does a timestamp, so that no two are equal.
            (Query::Timestamp { queries, index }, _) => {
                self.timestamps += 1;
                locked(&queries)[index as usize] = self.runner.steps() + self.timestamps;
            }
            (Query::Resolve { queries, range }, Some(Command::Write { runs, .. })) => {
                let values = &locked(&queries)[range.start as usize..range.end as usize];
                runs[0].1 = Rc::from(bytemuck::cast_slice::<u64, u32>(values));
            }
            (Query::Resolve { .. }, _) => invariant::broken("queries are resolved by a write"),
        }
    }

    /// A buffer that the simulator has not got is all zeros, and leaves `into` as it is.
    pub fn read(&self, buffer: BufferId, words: Range<usize>, into: &mut HostBytes) {
        if let Some(buffer) = self.runner.memory().buffers.get(&buffer) {
            into.words_mut()[..words.len()].copy_from_slice(&buffer.words[words]);
        }
    }

    pub fn read_too_early(&mut self, read: &EarlyRead) -> Vec<Notice> {
        self.watcher.read_too_early(read);
        self.watcher.take_notices()
    }

    pub fn retire_pipeline(&mut self, id: u64) {
        self.pipelines.retire(id);
    }
}

/// A fault, with its shader's line and the application's names.
fn describe(fault: &Finding, pipeline: Option<&Pipeline>, origin: &Origin) -> String {
    let mut notes = Vec::new();
    let mut project = Project::default();
    if let Some(pipeline) = pipeline {
        project = crate::shaders::as_project(&pipeline.module_label, &pipeline.shader.text);
        notes.push(match pipeline.label.as_str() {
            "" => format!("in a dispatch of `{}`", pipeline.entry),
            label => format!("in a dispatch of `{}`, by the pipeline `{label}`", pipeline.entry),
        });
        if pipeline.is_regenerated {
            notes.push("the lines are those of naga's translation of the module to WGSL".into());
        }
    }
    notes.extend(origin.place.as_ref().map(|place| format!("recorded at {place}")));
    notes.push("the rest of the submit did not run".into());
    to_text(&Sources::new(&project), fault, &notes).trim_end().into()
}
