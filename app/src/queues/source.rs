//! Where the workload comes from: the sliders, the open script's run, or a file.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::source::{Columns, LineIndex};
use warpscope_protocol::Failure;
use warpscope_protocol::queues::{Device, Launch, MAX_QUEUES, Ranks, ReadWorkload, RecordWorkload, Workload};

use crate::engine::{self, Worker};
use crate::state::app;
use crate::widgets::debounced;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Ranks,
    Script,
    File,
}

/// Launches, or the sentence that stands in for them.
type Launches = Result<Arc<Vec<Launch>>, String>;

/// The counts of projects opened and of runs, and the launch, which holds the controls' values.
type RunKey = (u32, u32, String);

/// Long enough to skip the values that a slider passes.
const SETTLING: Duration = Duration::from_millis(250);
const RECORDING: &str = "Running the program on the simulator…";

#[derive(Clone, Copy)]
pub struct Settings {
    pub source: RwSignal<Source>,
    pub device: RwSignal<Device>,
    pub queues: RwSignal<u32>,
    pub ranks: RwSignal<Ranks>,
    recorded: RwSignal<Launches>,
    /// The run that `recorded` stands for.
    recorded_run: StoredValue<Option<RunKey>>,
    from_file: RwSignal<Launches>,
}

impl Settings {
    pub fn new() -> Self {
        Self {
            source: RwSignal::new(Source::Ranks),
            device: RwSignal::new(Device::K20),
            queues: RwSignal::new(MAX_QUEUES),
            ranks: RwSignal::default(),
            recorded: RwSignal::new(Err(RECORDING.into())),
            recorded_run: StoredValue::new(None),
            from_file: RwSignal::new(Err("Open a workload file, or drop one on the page.".into())),
        }
    }

    pub fn workload(self) -> Result<Workload, String> {
        let launches = match self.source.get() {
            Source::Ranks => self.ranks.get().launches(),
            Source::Script => self.recorded.get()?.to_vec(),
            Source::File => self.from_file.get()?.to_vec(),
        };
        Ok(Workload { device: self.device.get(), queues: self.queues.get(), launches })
    }

    /// While the program is the source, records it again after each run and each change of its controls.
    pub fn follow_script(self) {
        let key =
            Memo::new(|_| (app().opened.get(), app().runs.get(), app().project.read().launch.text.clone()));
        let settled = debounced(SETTLING, move || key.get());
        Effect::new(move || {
            let run = settled.get();
            if self.source.get() == Source::Script && run.is_some() && self.recorded_run.get_value() != run {
                self.record(run);
            }
        });
    }

    fn record(self, run: Option<RunKey>) {
        let project_of = |run: &Option<RunKey>| run.as_ref().map(|(opened, ..)| *opened);
        if project_of(&run) != project_of(&self.recorded_run.read_value()) {
            self.recorded.set(Err(RECORDING.into()));
        }
        self.recorded_run.set_value(run.clone());
        let question =
            RecordWorkload { project: app().project_to_run(), max_steps: app().max_steps.get_untracked() };
        spawn_local(async move {
            let launches = match engine::job("Recording the launches", question).await {
                Ok(workload) if workload.launches.is_empty() => Err("This run launches no kernel.".into()),
                Ok(workload) => Ok(Arc::new(workload.launches)),
                Err(Failure::Cancelled) => Err("Stopped. Press Run to record the script again.".into()),
                Err(failure) => Err(format!("The script did not finish: {}", failure.summary())),
            };
            if self.recorded_run.get_value() == run {
                self.recorded.set(launches);
            }
        });
    }

    pub fn open_file(self, name: String, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned();
        self.source.set(Source::File);
        spawn_local(async move {
            let question = ReadWorkload { text: text.clone(), device: None, queues: None };
            let launches = Worker::Language.ask(question).await.map(|workload| {
                self.device.set(workload.device);
                self.queues.set(workload.queues);
                Arc::new(workload.launches)
            });
            self.from_file.set(launches.map_err(|failure| {
                let Failure::Refused(findings) = &failure else { return "Stopped.".into() };
                let place = findings.first().and_then(|it| it.span).map_or(String::new(), |span| {
                    let place = LineIndex::new(&text).place(&text, span.start, Columns::Characters);
                    format!(", line {}, column {}", place.line, place.column)
                });
                format!("{name}{place}: {}", failure.summary())
            }));
        });
    }
}
