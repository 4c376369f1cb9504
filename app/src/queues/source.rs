//! Where the workload comes from: the sliders, the open script's run, or a file.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::source::{Columns, LineIndex};
use warpscope_base::words::count;
use warpscope_launch::recording::Change;
use warpscope_protocol::Failure;
use warpscope_protocol::queues::{
    Device, Launch, MAX_QUEUES, Part, Ranks, ReadWorkload, RecordedWorkload, Workload,
};

use crate::state::app;
use crate::{engine, run};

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
    pub part: RwSignal<Part>,
    from_file: RwSignal<Launches>,
}

impl Settings {
    pub fn new() -> Self {
        Self {
            source: RwSignal::new(Source::Ranks),
            device: RwSignal::new(Device::K20),
            queues: RwSignal::new(MAX_QUEUES),
            ranks: RwSignal::default(),
            part: RwSignal::new(Part::Latest),
            from_file: RwSignal::new(Err("Open a workload file, or drop one on the page.".into())),
        }
    }

    pub fn workload(self) -> Result<Workload, String> {
        let launches = match self.source.get() {
            Source::Ranks => self.ranks.get().launches(),
            Source::Script => recorded()?.to_vec(),
            Source::File => self.from_file.get()?.to_vec(),
        };
        Ok(Workload { device: self.device.get(), queues: self.queues.get(), launches })
    }

    /// Has the program's launches recorded for as long as they are the source of the view that calls this.
    pub fn follow_script(self) {
        Effect::new(move || {
            let part = if self.source.get() == Source::Script { Some(self.part.get()) } else { None };
            app().workload.set(part);
        });
        on_cleanup(|| app().workload.set(None));
    }

    pub fn open_file(self, name: String, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned();
        self.source.set(Source::File);
        spawn_local(async move {
            let question = ReadWorkload { text: text.clone(), device: None, queues: None };
            match engine::ask(question).await {
                Ok(workload) => {
                    self.device.set(workload.device);
                    self.queues.set(workload.queues);
                    self.from_file.set(Ok(Arc::new(workload.launches)));
                }
                Err(failure) => self.from_file.set(Err(describe_refusal(&name, &text, &failure))),
            }
        });
    }
}

fn describe_refusal(name: &str, text: &str, failure: &Failure) -> String {
    let Failure::Refused(findings) = failure else { return "Stopped.".into() };
    match findings.first().and_then(|finding| finding.span) {
        Some(span) => {
            let place = LineIndex::new(text).place(text, span.start, Columns::Characters);
            format!("{name}, line {}, column {}: {}", place.line, place.column, failure.summary())
        }
        None => format!("{name}: {}", failure.summary()),
    }
}

fn recorded() -> Launches {
    let recorded = run::state().workload.get().ok_or("Running the program on the simulator…")?;
    match &recorded.value {
        Ok(RecordedWorkload { workload, .. }) if workload.launches.is_empty() => {
            Err("This run launches no kernel.".into())
        }
        Ok(RecordedWorkload { workload, .. }) => Ok(Arc::new(workload.launches.clone())),
        Err(Failure::Cancelled) => Err("Stopped. Press Run to record the script again.".into()),
        Err(failure) => Err(format!("The script did not finish: {}", failure.summary())),
    }
}

/// What the program's workload is of, and whether that is still so.
pub fn describe_recorded() -> Option<String> {
    let recorded = run::state().workload.get()?;
    let RecordedWorkload { workload, part } = recorded.value.as_ref().ok()?;
    let text = format!("{} in {part}.", count(workload.launches.len() as u64, "launch"));
    Some(match run::state().change_since(recorded.claim) {
        // The part is named, and it is the same however the run goes on.
        None | Some(Change::Actions) => text,
        Some(change) => format!("{text} {}: press Run.", change.since_it_was("recorded")),
    })
}
