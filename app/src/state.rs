//! What every view shares: the open project, what the compiler last said of it, the user's choices, and the
//! selection. All that is known of its runs is in `run`.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use leptos::prelude::*;
use serde::de::IgnoredAny;
use serde_json::Value as Json;
use warpscope_base::finding::Finding;
use warpscope_base::language::{Capabilities, LanguageId};
use warpscope_base::source::{FileId, Project, SourceFile, Sources, Span};
pub use warpscope_controller::{Status, Tone};
use warpscope_launch::capture::is_capture;
use warpscope_launch::{Launch, Section};
use warpscope_protocol::Failure;
use warpscope_protocol::check::Model;
use warpscope_protocol::debug::Breakpoint;
use warpscope_protocol::queues::Part;
use warpscope_protocol::run::{Analysis, Device};

use crate::widgets;

/// Under which the browser remembers the choice of device.
const DEVICE_KEY: &str = "device";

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
    /// The project as it was when `refit` last made its launch agree with its code. It lags while the user types.
    pub fitted: RwSignal<Arc<Project>>,
    /// The project with its secrets, for a question that runs it.
    pub project_to_run: Memo<Arc<Project>>,
    /// The project's files, then the library files of the last analysis.
    pub sources: Memo<Arc<Sources>>,
    pub language: Memo<Option<LanguageId>>,
    /// The project is a record of an application's work.
    pub is_capture: Memo<bool>,
    /// Counts the projects opened, so that a feature can drop what it kept for the one before.
    pub opened: RwSignal<u32>,
    /// What features keep with the project, by feature. It is saved, and travels in links.
    pub extras: RwSignal<BTreeMap<String, Json>>,
    /// Values for the launch's `set` that must reach neither a link nor storage.
    pub secrets: RwSignal<serde_json::Map<String, Json>>,
    /// It lags the project by a moment while the user types.
    pub analysis: RwSignal<Arc<Analysis>>,

    pub wants_gpu: RwSignal<bool>,
    /// False for a stranger's program, and for a capture, until the user presses Run. Until then nothing may start on the GPU.
    pub trusted: RwSignal<bool>,
    /// Kernels to simulate in a run on the GPU, each with how many of its first groups.
    pub simulated_kernels: RwSignal<Vec<(String, u32)>>,
    /// `None` for the default.
    pub max_steps: RwSignal<Option<u64>>,
    /// The hardware that the profile assumes.
    pub model: RwSignal<Model>,
    pub breakpoints: RwSignal<Vec<Breakpoint>>,
    pub watches: RwSignal<Vec<String>>,
    /// Of an animation. `None` for as many as the screen shows.
    pub frames_per_second: RwSignal<Option<u32>>,
    /// The part of the run that the queue model is showing.
    pub workload: RwSignal<Option<Part>>,

    pub status: RwSignal<Status>,
    /// Stands in for the status while the pointer or the focus is on something that has a description.
    pub hint: RwSignal<Option<String>>,
    /// The selected cell, in a buffer of the run on the screen.
    pub cell: RwSignal<Option<MemoryCell>>,
    /// The selected finding.
    pub finding: RwSignal<Option<Finding>>,
    /// The editor's cursor.
    pub line: RwSignal<Option<(FileId, u32)>>,
}

/// A byte of a buffer, by the name that the run's outputs give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryCell {
    pub buffer: String,
    pub offset: u32,
}

impl App {
    fn new() -> Self {
        let project = RwSignal::new(Arc::new(Project::default()));
        let secrets = RwSignal::default();
        let analysis = RwSignal::new(Arc::new(Analysis::default()));
        // A memo of their own, so that an analysis with the same libraries disturbs nothing that reads `sources`.
        let libraries = Memo::new(move |_| analysis.read().library_files.clone());
        let sources = Memo::new(move |_| with_libraries(&project.read(), &libraries.read()));
        Self {
            project,
            fitted: RwSignal::default(),
            project_to_run: Memo::new(move |_| with_secrets(project.get(), secrets.get())),
            sources,
            language: Memo::new(move |_| project.read().language()),
            is_capture: Memo::new(move |last| is_still_capture(&project.read(), last == Some(&true))),
            opened: RwSignal::default(),
            extras: RwSignal::default(),
            secrets,
            analysis,
            wants_gpu: RwSignal::new(widgets::remembered(DEVICE_KEY).is_none_or(|device| device == "gpu")),
            trusted: RwSignal::new(true),
            simulated_kernels: RwSignal::default(),
            max_steps: RwSignal::default(),
            model: RwSignal::default(),
            breakpoints: RwSignal::default(),
            watches: RwSignal::default(),
            frames_per_second: RwSignal::default(),
            workload: RwSignal::default(),
            status: RwSignal::new(Status::new(Tone::Plain, "Ready")),
            hint: RwSignal::default(),
            cell: RwSignal::default(),
            finding: RwSignal::default(),
            line: RwSignal::default(),
        }
    }

    /// Asks something of the open project's language, such as `|can| can.has_warps`. It is tracked.
    pub fn language_can(&self, question: impl FnOnce(Capabilities) -> bool) -> bool {
        self.language.get().is_some_and(|language| question(language.capabilities()))
    }

    pub fn edit(&self, change: impl FnOnce(&mut Project)) {
        self.project.update(|project| change(Arc::make_mut(project)));
    }

    /// Changes the launch, unless its text has a mistake. The error is a sentence.
    pub fn edit_launch(&self, change: impl FnOnce(&mut Launch)) -> Result<(), String> {
        self.try_edit(|project| Launch::edit(project, change))
    }

    /// Makes an edit that needs a launch with no mistake. The error is a sentence.
    pub fn try_edit(&self, change: impl FnOnce(&mut Project) -> Result<(), Finding>) -> Result<(), String> {
        let mut project = Project::clone(&self.project.read_untracked());
        change(&mut project).map_err(|_| "the launch file has a mistake: correct that first")?;
        if project != **self.project.read_untracked() {
            self.project.set(Arc::new(project));
        }
        Ok(())
    }

    /// The text that the places of a result point into. It is tracked.
    pub fn sources_of(&self, project: &Project) -> Arc<Sources> {
        if project.files == self.project.read().files {
            return self.sources.get();
        }
        with_libraries(project, &self.analysis.read().library_files)
    }

    pub fn choose_device(&self, device: Device) {
        let wants_gpu = device == Device::Gpu;
        self.wants_gpu.set(wants_gpu);
        widgets::remember(DEVICE_KEY, if wants_gpu { "gpu" } else { "simulator" });
    }

    /// Sets the status line.
    pub fn say(&self, tone: Tone, text: impl Into<String>) {
        self.status.set(Status::new(tone, text));
    }

    pub fn say_failure(&self, failure: &Failure) {
        self.show_status(Status::of_failure(failure));
    }

    pub fn show_status(&self, mut status: Status) {
        status.text = placed(&status.text, status.span, &self.sources.read_untracked());
        self.status.set(status);
    }
}

/// The CSS class that gives a text this tone.
pub fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Good => "good",
        Tone::Warning => "warning",
        Tone::Error => "error",
    }
}

/// "sum.cs, line 3: what happened".
pub fn placed(message: &str, span: Option<Span>, sources: &Sources) -> String {
    match span {
        Some(span) => format!("{}, line {}: {message}", sources.file(span.file).name, sources.line(span)),
        None => message.into(),
    }
}

/// One whose launch is being typed in stays a capture, although that is not JSON just then.
fn is_still_capture(project: &Project, was_capture: bool) -> bool {
    let text = &project.launch.text;
    if !text.contains("\"capture\"") {
        return false;
    }
    is_capture(project) || (was_capture && serde_json::from_str::<IgnoredAny>(text).is_err())
}

fn with_libraries(project: &Project, libraries: &[SourceFile]) -> Arc<Sources> {
    let mut sources = Sources::new(project);
    for file in libraries {
        sources.add(file.clone());
    }
    Arc::new(sources)
}

/// A launch that cannot be read stays as it is, for a run to refuse.
fn with_secrets(mut project: Arc<Project>, secrets: serde_json::Map<String, Json>) -> Arc<Project> {
    if !secrets.is_empty() {
        _ = Launch::edit(Arc::make_mut(&mut project), |launch| {
            for (path, value) in secrets {
                launch.put(Section::Set, &path, Some(value));
            }
        });
    }
    project
}
