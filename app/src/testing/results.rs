//! The project's tests, and what came of each when it last ran.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use warpscope_base::source::Project;
use warpscope_launch::case;
use warpscope_protocol::run::Device;
use warpscope_protocol::testing::{Test, TestReport};

use super::opened;
use crate::notices;
use crate::state::app;

pub struct Outcome {
    pub report: TestReport,
    /// What ran: the project, with the test for its launch.
    pub project: Project,
    pub device: Device,
}

/// A test, and its last outcome.
#[derive(Clone)]
pub struct Entry {
    pub test: Test,
    pub outcome: Option<Arc<Outcome>>,
    /// The program, the test or its data has changed since.
    pub is_stale: bool,
}

pub struct Testing {
    pub entries: Memo<Vec<Entry>>,
    /// By the test's name.
    pub outcomes: RwSignal<BTreeMap<String, Arc<Outcome>>>,
    pub is_running: RwSignal<bool>,
    pub wants_gpu: RwSignal<bool>,
    pub filter: RwSignal<String>,
}

pub static TESTING: LazyLock<Testing> = LazyLock::new(|| Testing {
    entries: Memo::new(|_| entries()),
    outcomes: RwSignal::default(),
    is_running: RwSignal::default(),
    wants_gpu: RwSignal::default(),
    filter: RwSignal::default(),
});

pub fn install() {
    LazyLock::force(&TESTING);
    Effect::new(|| {
        app().opened.track();
        TESTING.outcomes.write().clear();
        TESTING.filter.write().clear();
        notices::dismiss(opened::TOPIC);
    });
}

impl Outcome {
    /// Whether the test would run the same program on the same input now.
    pub fn is_of(&self, test: &Test, now: &Project) -> bool {
        let is_unchanged = |name: &str| {
            let [then, now] =
                [&self.project, now].map(|project| project.data.iter().find(|file| file.name == name));
            then == now
        };
        self.project.files == now.files
            && self.project.launch.text == test.launch
            && case::named_files(&test.launch).iter().all(|used| is_unchanged(&used.file))
    }
}

impl Entry {
    /// Unless it has not run as it is now.
    pub fn current(&self) -> Option<&Outcome> {
        self.outcome.as_deref().filter(|_| !self.is_stale)
    }

    pub fn has_failed(&self) -> bool {
        self.current().is_some_and(|outcome| !outcome.report.has_passed())
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        let identity = |entry: &Self| (entry.outcome.as_ref().map(Arc::as_ptr), entry.is_stale);
        self.test == other.test && identity(self) == identity(other)
    }
}

fn entries() -> Vec<Entry> {
    let project = opened::with_own_launch();
    let outcomes = TESTING.outcomes.read();
    let entry = |test: Test| {
        let outcome = outcomes.get(&test.name).cloned();
        let is_stale = outcome.as_ref().is_some_and(|outcome| !outcome.is_of(&test, &project));
        Entry { test, outcome, is_stale }
    };
    Test::all_of(&project, &app().analysis.read().tests).into_iter().map(entry).collect()
}

/// Those whose names hold the filter's text.
pub fn shown() -> Vec<Entry> {
    let filter = TESTING.filter.read().trim().to_lowercase();
    let mut entries = TESTING.entries.get();
    entries.retain(|entry| entry.test.name.to_lowercase().contains(&filter));
    entries
}

pub fn failures() -> usize {
    // Until a test has run, no keystroke pays for reading the cases.
    if TESTING.outcomes.read().is_empty() {
        return 0;
    }
    TESTING.entries.read().iter().filter(|entry| entry.has_failed()).count()
}
