//! Takes out of a project, and out of its recording, what must not be saved, shared or downloaded.

use std::cell::Cell;
use std::sync::Arc;

use warpscope_base::source::Project;
use warpscope_launch::{Launch, Recording, Section};

/// Tests of a field's path.
#[derive(Clone, Copy)]
struct Secrets {
    is_secret: fn(&str) -> bool,
    was_secret: fn(&str) -> bool,
}

thread_local!(static SECRETS: Cell<Secrets> = Cell::new(Secrets { is_secret: |_| false, was_secret: |_| false }));

/// Says which fields hold a secret, and which have held one since the project was opened.
pub fn hide_fields(is_secret: fn(&str) -> bool, was_secret: fn(&str) -> bool) {
    SECRETS.set(Secrets { is_secret, was_secret });
}

pub fn hidden_in(project: &Project) -> Project {
    let mut project = project.clone();
    // A shader has no fields, and a capture's launch is too long to read at every key for nothing.
    if project.language().is_some_and(|language| language.capabilities().is_shader) {
        return project;
    }
    // A launch that cannot be read is the user's own text, and the panel has put nothing into it.
    _ = Launch::edit(&mut project, |launch| {
        launch.retain(Section::Set, |path| !(SECRETS.get().is_secret)(path))
    });
    project
}

/// A recording remembers earlier values, so a field that has ever held a secret keeps only its value in `shared`.
pub fn hidden_in_recording(recording: &Recording, shared: &Project) -> Recording {
    let Secrets { is_secret, was_secret } = SECRETS.get();
    let is_hidden = |path: &str| is_secret(path) || was_secret(path);
    let public = Launch::of(shared).unwrap_or_default();
    let mut start = Project::clone(recording.project());
    _ = Launch::edit(&mut start, |launch| {
        launch.retain(Section::Set, |path| !is_hidden(path));
        for (path, value) in public.entries(Section::Set).filter(|(path, _)| is_hidden(path)) {
            launch.put(Section::Set, path, Some(value.clone()));
        }
    });
    let actions = recording.actions().iter().filter(|action| !action.field().is_some_and(is_hidden));
    recording.with_project(Arc::new(start), actions.collect())
}
