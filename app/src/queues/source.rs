//! Where the workload comes from: the sliders, the open script's run, or a file.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::source::{Columns, LineIndex};
use warpscope_protocol::Failure;
use warpscope_protocol::queues::{Device, Launch, MAX_QUEUES, Ranks, ReadWorkload, RecordWorkload, Workload};

use crate::engine::{self, Worker};
use crate::state::app;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Ranks,
    Script,
    File,
}

/// Launches, or the sentence that stands in for them.
type Launches = Result<Arc<Vec<Launch>>, String>;

#[derive(Clone, Copy)]
pub struct Settings {
    pub source: RwSignal<Source>,
    pub device: RwSignal<Device>,
    pub queues: RwSignal<u32>,
    pub ranks: RwSignal<Ranks>,
    recorded: RwSignal<Launches>,
    /// The run that `recorded` stands for.
    recorded_run: StoredValue<Option<(u32, u32)>>,
    from_file: RwSignal<Launches>,
}

impl Settings {
    pub fn new() -> Self {
        Self {
            source: RwSignal::new(Source::Ranks),
            device: RwSignal::new(Device::K20),
            queues: RwSignal::new(MAX_QUEUES),
            ranks: RwSignal::default(),
            recorded: RwSignal::new(Ok(Arc::default())),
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

    /// For an effect: records the script again after each of its runs, while it is the source.
    pub fn follow_script(self) {
        let run = Some((app().opened.get(), app().runs.get()));
        if self.source.get() != Source::Script || self.recorded_run.get_value() == run {
            return;
        }
        self.recorded_run.set_value(run);
        self.recorded.set(Err("Running the script on the simulator…".into()));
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
