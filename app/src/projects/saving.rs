//! Hands the open project to the store as it changes.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::current::{OPEN, adopt, snapshot, what_is_saved};
use super::history::remember_in_tab;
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
    // A link in the address would open the program as it was.
    let is_linked = !window().location().hash().unwrap_or_default().is_empty();
    let id = OPEN.id.get_untracked().unwrap_or_else(|| {
        let (id, title) = (store::new_id(), OPEN.title.get_untracked());
        adopt(id.clone(), title.clone());
        spawn_local(number_title(id.clone(), title));
        id
    });
    if is_linked {
        remember_in_tab(&format!("saved {id}"), "");
        notices::dismiss("link");
    }
    store::save(id, open_entry());
}

/// What [`open_saved`] takes to come back to the open project, unless that is not saved.
pub fn saved_id() -> Option<String> {
    save_if_changed();
    OPEN.id.get_untracked()
}

pub fn open_entry() -> Entry {
    Entry::new(snapshot(), app().trusted.get_untracked())
}

/// Renames a newly saved project if an older one has its title.
async fn number_title(id: String, title: String) {
    if store::list().await.iter().any(|it| it.title == title && it.id != id) {
        let title = store::free_title(&title).await;
        if OPEN.id.get_untracked() == Some(id) {
            OPEN.title.set(title);
            save();
        }
    }
}
