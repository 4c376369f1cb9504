//! Where a control's value is kept: in the launch's `set`, or for a password in memory alone.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::source::Project;
use warpscope_launch::Section;
use warpscope_protocol::panel::Preview;

use super::model::{has_fields, model};
use crate::state::app;
use crate::{engine, projects};

pub fn is_secret(path: &str) -> bool {
    model().panel.read().field(path).is_some_and(|field| field.editor.is_secret())
}

thread_local! {
    /// The open project's fields that have ever held a password. Its recording may hold one still.
    static ONCE_SECRET: RefCell<BTreeSet<String>> = RefCell::default();
}

/// Keeps a field's value, or with `None` goes back to its default.
pub fn store(path: &str, value: Option<Json>) -> Result<(), String> {
    let (secret, public) = if untrack(|| is_secret(path)) { (value, None) } else { (None, value) };
    app().edit_launch(|launch| launch.put(Section::Set, path, public))?;
    if app().secrets.read_untracked().get(path) != secret.as_ref() {
        ONCE_SECRET.with_borrow_mut(|paths| paths.insert(path.into()));
        let mut secrets = app().secrets.write();
        match secret {
            Some(value) => secrets.insert(path.into(), value),
            None => secrets.shift_remove(path),
        };
    }
    Ok(())
}

pub fn install() {
    projects::hide_fields(
        |path| untrack(|| is_secret(path)),
        |path| ONCE_SECRET.with_borrow(|paths| paths.contains(path)),
    );
    keep_passwords_out_of_the_launch();
    keep_previewing();
}

/// A value moves out of the launch when its field becomes a password, and never the other way.
fn keep_passwords_out_of_the_launch() {
    let app = app();
    // Whether each field was a password when a panel last had it.
    let was_password = StoredValue::new(BTreeMap::<String, bool>::new());
    Effect::new(move |last_opened: Option<u32>| {
        let opened = app.opened.get();
        let panel = model().panel.get();
        if last_opened != Some(opened) {
            was_password.set_value(BTreeMap::new());
            app.secrets.set(Default::default());
            ONCE_SECRET.take();
            return opened;
        }

        for (path, field) in panel.fields() {
            let is_secret = field.editor.is_secret();
            let before = was_password.write_value().insert(path.into(), is_secret);
            let was_secret = before == Some(true) || app.secrets.read_untracked().contains_key(path);
            let setting = model().settings.read_untracked().get(path).cloned();
            // A launch with a mistake in it is left as the user has it.
            _ = store(path, if was_secret && !is_secret { None } else { setting });
        }
        opened
    });
}

fn keep_previewing() {
    let model = model();
    let question = move || {
        model.panel.track();
        model.settings.track();
        has_fields().then(|| preview(None))
    };
    engine::watch_with(question, move |reply| {
        if let Some(Ok(state)) = reply {
            model.preview.set(state);
        }
    });
}

/// Asks what a run would start from. An array is left out, unless it is `table`.
pub fn preview(table: Option<String>) -> Preview {
    let project = Project { launch: Default::default(), ..Project::clone(&app().project.read_untracked()) };
    Preview { project, settings: model().settings.get_untracked(), table }
}
