//! What every view shares: the open project, what the engine last said of it, and the selection.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::finding::{Finding, Moment};
use warpscope_base::source::{FileId, Language, Project, Sources};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Adapter, Analysis, Device, RunReport};

static APP: OnceLock<App> = OnceLock::new();

/// The page's state. It can be reached from anywhere, event handlers and futures included.
pub fn app() -> &'static App {
    APP.get_or_init(App::new)
}

/// Makes the signals while the root of the page is their owner.
pub fn install() {
    app();
}

pub struct App {
    /// Follows the editor key by key. Change it with [`App::edit`], and the editor follows.
    pub project: RwSignal<Arc<Project>>,
    /// The project's files, then the library files of the last analysis.
    pub sources: Memo<Arc<Sources>>,
    pub language: Memo<Option<Language>>,
    /// Counts the projects opened, so that a feature can drop what it kept for the one before.
    pub opened: RwSignal<u32>,
    /// What features keep with the project, by feature. It is saved, and travels in links.
    pub extras: RwSignal<BTreeMap<String, Json>>,
    /// Values for the launch's `set` that must reach neither a link nor storage.
    pub secrets: RwSignal<serde_json::Map<String, Json>>,
    /// It lags the project by a moment while the user types.
    pub analysis: RwSignal<Arc<Analysis>>,
    /// The last run. Whoever changes what the run worker holds sets it again, and the views read anew.
    pub report: RwSignal<Option<Arc<RunReport>>>,
    /// Why the last run could not start.
    pub refusal: RwSignal<Vec<Finding>>,
    /// Counts the runs started.
    pub runs: RwSignal<u32>,
    /// Counts restarts of the run worker, each of which loses the run and the debugger's state there.
    pub restarts: RwSignal<u32>,
    pub device: RwSignal<Device>,
    pub gpu: RwSignal<Gpu>,
    /// False for a stranger's program until the user presses Run. Until then nothing may start on the GPU.
    pub trusted: RwSignal<bool>,
    pub simulated_kernels: RwSignal<Vec<(String, u32)>>,
    /// `None` for the default.
    pub max_steps: RwSignal<Option<u64>>,
    /// The question that the user is waiting for.
    pub job: RwSignal<Option<Job>>,
    pub status: RwSignal<(Tone, String)>,
    /// Stands in for the status while the pointer or the focus is on something that has a description.
    pub hint: RwSignal<Option<String>>,
    pub thread: RwSignal<Option<u64>>,
    pub cell: RwSignal<Option<MemoryCell>>,
    pub finding: RwSignal<Option<Finding>>,
    /// The editor's cursor.
    pub line: RwSignal<Option<(FileId, u32)>>,
    /// Set by [`App::debug`]; the debugger takes it.
    pub debug_request: RwSignal<Option<DebugTarget>>,
    pub is_dark: RwSignal<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Gpu {
    Searching,
    Missing,
    Found(Adapter),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub text: String,
    pub fraction: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Good,
    Warning,
    Error,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A byte of a buffer, by the name that the run's outputs give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryCell {
    pub buffer: String,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DebugTarget {
    Start,
    At(Moment),
    /// The last store to a cell in the whole run: "Who wrote this?"
    LastWrite(MemoryCell),
}

impl App {
    fn new() -> Self {
        let project = RwSignal::new(Arc::new(Project::default()));
        let analysis = RwSignal::new(Arc::new(Analysis::default()));
        let libraries = Memo::new(move |_| analysis.read().library_files.clone());
        let sources = Memo::new(move |_| {
            let mut sources = Sources::new(&project.read());
            for file in libraries.get() {
                sources.add(file);
            }
            Arc::new(sources)
        });
        Self {
            project,
            sources,
            language: Memo::new(move |_| project.read().language()),
            opened: RwSignal::default(),
            extras: RwSignal::default(),
            secrets: RwSignal::default(),
            analysis,
            report: RwSignal::default(),
            refusal: RwSignal::default(),
            runs: RwSignal::default(),
            restarts: RwSignal::default(),
            device: RwSignal::default(),
            gpu: RwSignal::new(Gpu::Searching),
            trusted: RwSignal::new(true),
            simulated_kernels: RwSignal::default(),
            max_steps: RwSignal::default(),
            job: RwSignal::default(),
            status: RwSignal::new((Tone::Plain, "Ready".into())),
            hint: RwSignal::default(),
            thread: RwSignal::default(),
            cell: RwSignal::default(),
            finding: RwSignal::default(),
            line: RwSignal::default(),
            debug_request: RwSignal::default(),
            is_dark: RwSignal::default(),
        }
    }

    pub fn edit(&self, change: impl FnOnce(&mut Project)) {
        self.project.update(|project| change(Arc::make_mut(project)));
    }

    /// The project for a question that runs it: with its secrets. Tracks nothing.
    pub fn project_to_run(&self) -> Project {
        let mut project = Project::clone(&self.project.read_untracked());
        let secrets = self.secrets.get_untracked();
        let text = Some(project.launch.text.trim()).filter(|text| !text.is_empty()).unwrap_or("{}");
        if !secrets.is_empty()
            && let Ok(Json::Object(mut launch)) = serde_json::from_str(text)
            && let Json::Object(set) = launch.entry("set").or_insert(serde_json::json!({}))
        {
            set.extend(secrets);
            project.launch.text = Json::Object(launch).to_string();
        }
        project
    }

    pub fn has_gpu(&self) -> bool {
        matches!(*self.gpu.read(), Gpu::Found(_))
    }

    /// Sets the status line.
    pub fn say(&self, tone: Tone, text: impl Into<String>) {
        self.status.set((tone, text.into()));
    }

    /// Puts a failure on the status line, with its place.
    pub fn say_failure(&self, failure: &Failure) {
        match failure {
            Failure::Cancelled => self.say(Tone::Plain, "Stopped"),
            Failure::Refused(findings) => {
                let first = findings.iter().find(|it| it.is_error()).or(findings.first());
                self.say(Tone::Error, first.map(|it| self.describe(it)).unwrap_or_default());
            }
        }
    }

    /// "sum.cs, line 3: what happened".
    pub fn describe(&self, finding: &Finding) -> String {
        let sources = self.sources.get_untracked();
        match finding.span {
            Some(span) => {
                format!("{}, line {}: {}", sources.file(span.file).name, sources.line(span), finding.message)
            }
            None => finding.message.clone(),
        }
    }

    pub fn debug(&self, target: DebugTarget) {
        self.debug_request.set(Some(target));
    }
}
