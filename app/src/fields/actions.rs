//! Carries the user's changes from a control to the launch and to the run.

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::action::Action;
use warpscope_launch::{Launch, files};

use super::model::model;
use super::settings;
use crate::run::{self, Controller};
use crate::state::{Tone, app};

/// Gives a field a value: in the launch, and in the run.
pub fn set(path: &str, value: Json) {
    let Some(field) = model().panel.read_untracked().field(path).cloned() else { return };
    let stored = if value == field.default { None } else { Some(value.clone()) };
    apply(Action::Set { path: path.into(), value }, field.restarts, || settings::store(path, stored));
}

/// Changes the launch by `store`, and makes the same change in the run: by `action`, or by starting again.
pub fn apply(action: Action, restarts: bool, store: impl FnOnce() -> Result<(), String>) {
    if let Err(problem) = run::change(action, restarts, store) {
        app().say(Tone::Error, problem);
    }
}

/// Edits the launch, drops the files that it no longer names, and starts again.
pub fn edit_and_restart(change: impl FnOnce(&mut Launch)) {
    match app().try_edit(|project| files::edit(project, change)) {
        Ok(()) => run::intend(Controller::restart),
        Err(problem) => app().say(Tone::Error, problem),
    }
}

/// For an action that the launch does not keep.
pub fn send(action: Action) {
    run::intend(|controller| controller.act(action));
}
