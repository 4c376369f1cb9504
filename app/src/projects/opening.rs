//! Puts a project on the screen in place of the open one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::source::{FileId, Project};
use warpscope_protocol::link::{self, Shared};

use super::current::{OPEN, what_is_saved};
use super::history::{Unsaved, remember_saved};
use super::recording;
use super::saving::{save, save_if_changed};
use super::store::{self, Entry};
use crate::notices;
use crate::run::{self, Controller};
use crate::state::{Tone, app};

const FIRST_EXAMPLE: &str = include_str!("../../../shaders/examples/script/ripples.cs");

thread_local!(static LISTENERS: RefCell<Vec<fn()>> = RefCell::default());

/// Calls a function as soon as a project has been opened, before any effect sees it.
pub fn on_open(listener: fn()) {
    LISTENERS.with_borrow_mut(|listeners| listeners.push(listener));
}

/// Opens one of our own programs as a new project, and runs it.
pub fn open_example(title: &str, project: Project) {
    open_unsaved(Unsaved::Example, Shared { title: title.into(), project, extras: BTreeMap::new() });
}

pub fn open_first_example() {
    open_example("Ripples", Project::single("ripples.cs", FIRST_EXAMPLE));
}

/// Opens a new project without running it.
pub fn open_new(title: &str, project: Project, extras: BTreeMap<String, Json>) {
    open_unsaved(Unsaved::New, Shared { title: title.into(), project, extras });
}

/// Opens what came from the user's files. To open a file is to ask for its run, on the chosen device.
pub fn open_and_run(shared: Shared) {
    show(None, Entry::new(shared, true));
    save();
    run::intend(Controller::run);
}

pub fn open_unsaved(kind: Unsaved, shared: Shared) {
    let json = link::to_json(&shared);
    show(None, Entry::new(shared, true));
    kind.remember(&json);
    if kind == Unsaved::Example {
        run::intend(Controller::run);
    }
}

/// The error is a sentence.
pub async fn open_saved(id: String) -> Result<(), String> {
    let loaded = store::load(&id).await?;
    let Entry { binned, shared, .. } = loaded.peek();
    if *binned {
        return Err(format!("“{}” has been deleted. File, Projects has it in the bin.", shared.title));
    }
    show_saved(id, loaded.take_up());
    Ok(())
}

pub fn show_saved(id: String, entry: Entry) {
    show(Some(id.clone()), entry);
    remember_saved(&id);
}

/// `id` is `None` for a project that is not saved.
pub fn show(id: Option<String>, entry: Entry) {
    let Shared { title, mut project, mut extras } = entry.shared;
    let app = app();
    // The last keystroke in the project that is leaving may not have reached the store yet.
    save_if_changed();

    make_line_ends_plain(&mut project);
    let recording = recording::take(&mut extras, &project);
    let status = format!("Opened “{title}”, ready to run");

    OPEN.id.set(id);
    OPEN.title.set(title);
    OPEN.mismatch.set(None);
    let project = Arc::new(project);
    app.fitted.set(project.clone());
    app.project.set(project);
    app.extras.set(extras);
    OPEN.kept.set_value(Some(what_is_saved()));
    app.trusted.set(entry.trusted);
    forget_the_last_project();
    app.opened.update(|count| *count += 1);

    let is_replayed = recording.is_some();
    run::intend(|controller| controller.open(recording));
    if !is_replayed {
        app.say(Tone::Plain, status);
    }
    crate::editor::show_file(FileId::MAIN);
    for listener in LISTENERS.with_borrow(Vec::clone) {
        untrack(listener);
    }
    for topic in ["link", "fork", "files"] {
        notices::dismiss(topic);
    }
}

fn forget_the_last_project() {
    let app = app();
    app.secrets.set(Default::default());
    app.analysis.set(Arc::default());
    app.simulated_kernels.set(Vec::new());
    app.cell.set(None);
    app.finding.set(None);
}

/// The editor has one kind of line ending, and offsets must mean the same to it and to the engine.
pub fn make_line_ends_plain(project: &mut Project) {
    for file in project.files.iter_mut().chain([&mut project.launch]) {
        file.text = with_plain_line_ends(&file.text);
    }
}

pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
