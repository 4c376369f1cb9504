//! Puts a version from disk on the screen: the first as a new project, and each later one as an edit.

use std::cell::RefCell;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::source::{FileId, Project};
use warpscope_base::words;
use warpscope_launch::capture::is_capture;
use warpscope_protocol::link::{self, Shared};

use super::merge::{Base, Merged};
use crate::notices::{self, Notice};
use crate::projects::current::{OPEN, snapshot, what_is_saved};
use crate::projects::history::{self, Unsaved};
use crate::projects::store::{self, Entry};
use crate::projects::undo::Undo;
use crate::projects::{opening, saving};
use crate::run::{self, Controller};
use crate::state::{Tone, app};

/// Of the notices on changes made in the page.
pub const TOPIC: &str = "followed edits";
/// A project with more data is not copied into the tab's history at each save.
const MOST_REMEMBERED_BYTES: usize = 1 << 20;

thread_local!(static ON_DISK: RefCell<Project> = RefCell::default());

pub fn open(mut shared: Shared) -> Base {
    opening::make_line_ends_plain(&mut shared.project);
    let base = Base::of(&shared.project);
    ON_DISK.set(shared.project.clone());
    let is_program = !is_capture(&shared.project);
    opening::show(None, Entry::new(shared, is_program));
    remember_unsaved();
    if is_program {
        run::intend(Controller::run);
    }
    base
}

pub fn update(base: &Base, mut disk: Project) -> Base {
    opening::make_line_ends_plain(&mut disk);
    saving::save_if_changed();
    let page = app().project.get_untracked();
    let Merged { project, base, replaced } = base.merge(&page, &disk);
    ON_DISK.set(disk);

    let is_changed = project != *page;
    if !replaced.is_empty() {
        keep_a_copy(&replaced);
    }
    if is_changed {
        move_breakpoints(&page, &project);
        app().project.set(Arc::new(project));
        // What is on disk needs no saving.
        if OPEN.id.read_untracked().is_none() {
            OPEN.kept.set_value(Some(what_is_saved()));
            remember_unsaved();
        }
    }
    let has_just_opened = run::intend(|controller| controller.screen().is_none() && controller.runs() == 0);
    if is_changed || has_just_opened {
        rerun();
    }
    base
}

/// Drops all that was changed in the page, moved controls too.
pub fn revert() {
    replace_project(ON_DISK.with_borrow(Project::clone), "The project is now as it is on disk.");
    rerun();
}

/// So that a reload shows it even once the files are out of reach.
fn remember_unsaved() {
    let shared = snapshot();
    if shared.project.data.iter().map(|file| file.bytes.len()).sum::<usize>() <= MOST_REMEMBERED_BYTES {
        Unsaved::New.remember(&link::to_json(&shared));
    } else {
        history::remember_in_tab("", "");
    }
}

/// Saves the project as it is on the screen, before some of that gives way.
fn keep_a_copy(replaced: &[String]) {
    let mut entry = saving::open_entry();
    let replaced = words::list(replaced);
    spawn_local(async move {
        entry.shared.title = store::free_title(&format!("{} (edited in the page)", entry.shared.title)).await;
        let text = format!(
            "A save on disk replaced what you had changed here in {replaced}. Your version is under File, Projects as “{}”.",
            entry.shared.title
        );
        store::save(store::new_id(), entry.clone());
        let bring_back = move || {
            replace_project(
                entry.shared.project.clone(),
                "Your version is back. The files on disk are untouched.",
            );
        };
        notices::notify(Notice::new(TOPIC, Tone::Warning, text).action("Bring mine back", bring_back));
    });
}

fn replace_project(project: Project, what_happened: &str) {
    move_breakpoints(&app().project.read_untracked(), &project);
    Undo::replace_project(project).offer(Notice::new(TOPIC, Tone::Plain, what_happened));
}

/// A breakpoint knows its file by number, and those after a file that goes are renumbered.
fn move_breakpoints(before: &Project, after: &Project) {
    let renumbered = |file: FileId| match before.files.get(usize::from(file.0)) {
        Some(old) if file != FileId::MAIN => {
            after.files.iter().position(|new| new.name == old.name).map(|index| FileId(index as u16))
        }
        _ => Some(file),
    };
    let mut breakpoints = app().breakpoints.get_untracked();
    breakpoints.retain_mut(|breakpoint| {
        renumbered(breakpoint.line.file).map(|file| breakpoint.line.file = file).is_some()
    });
    if breakpoints != *app().breakpoints.read_untracked() {
        app().breakpoints.set(breakpoints);
    }
}

/// As after a change of the launch. A new run would end a debugging session, and drop the presses that Check is to
/// repeat, so then the results only go stale.
fn rerun() {
    let may_start = app().trusted.get_untracked() && !app().is_capture.get_untracked();
    let is_debugging = run::state().session_number.get_untracked().is_some();
    run::intend(|controller| {
        if !may_start || is_debugging || controller.recording().actions().tally().presses > 0 {
            return;
        }
        // The run in progress may be the endless loop that this save has mended.
        if controller.is_starting() { controller.run() } else { controller.restart() }
    });
}
