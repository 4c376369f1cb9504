//! Hands the open project to the store as it changes.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::current::{OPEN, adopt, snapshot, what_is_saved};
use super::history;
use super::store::{self, Entry};
use crate::notices;
use crate::shell;
use crate::state::app;

pub fn save_if_changed() {
    let now = what_is_saved();
    if OPEN.kept.with_value(|kept| kept.as_ref().is_some_and(|kept| *kept != now)) {
        OPEN.kept.set_value(Some(now));
        save();
    }
}

pub fn save() {
    if shell::is_embedded() {
        return;
    }
    let is_linked = !history::fragment().is_empty();
    let id = OPEN.id.get_untracked().unwrap_or_else(adopt_as_new);
    if is_linked {
        history::remember_saved(&id);
        notices::dismiss("link");
    }
    store::save(id, open_entry());
}

/// Returns its new id.
fn adopt_as_new() -> String {
    let id = store::new_id();
    let title = OPEN.title.get_untracked();
    adopt(id.clone(), title.clone());
    spawn_local(number_title(id.clone(), title));
    id
}

/// What `open_saved` takes to come back to the open project, unless that is not saved.
pub fn saved_id() -> Option<String> {
    save_if_changed();
    OPEN.id.get_untracked()
}

pub fn open_entry() -> Entry {
    let is_trusted = app().trusted.get_untracked() && !app().is_capture.get_untracked();
    Entry::new(snapshot(), is_trusted)
}

/// Renames a newly saved project if an older one has its title.
async fn number_title(id: String, title: String) {
    if store::list().await.iter().any(|other| other.title == title && other.id != id) {
        let title = store::free_title(&title).await;
        if OPEN.id.get_untracked() == Some(id) {
            OPEN.title.set(title);
            save();
        }
    }
}
