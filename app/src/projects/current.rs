//! The open project: its title, its place in the store, and the forms in which it leaves the page.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::source::Project;
use warpscope_protocol::link::{self, Shared};

use super::history::{remember_in_tab, remember_saved};
use super::{additions, secrets};
use crate::local_files;
use crate::state::app;

/// A project and its extras.
pub type Saved = (Arc<Project>, BTreeMap<String, Json>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Saving {
    #[default]
    Done,
    Underway,
    /// With data files, which can take long enough to be worth showing.
    UnderwayWithData,
    Failed,
}

pub struct Open {
    /// `None` until it is saved.
    pub id: RwSignal<Option<String>>,
    pub title: RwSignal<String>,
    /// What was opened or last handed to the store.
    pub kept: StoredValue<Option<Saved>>,
    pub saving: RwSignal<Saving>,
    /// Why what is on the screen is not what the store has, in a few words.
    pub mismatch: RwSignal<Option<&'static str>>,
    /// The browser would not promise to keep the store.
    pub may_be_cleared: RwSignal<bool>,
    /// Fires when the list of saved projects may have changed.
    pub saves: Trigger,
}

pub static OPEN: LazyLock<Open> = LazyLock::new(|| Open {
    id: RwSignal::default(),
    title: RwSignal::default(),
    kept: StoredValue::new(None),
    saving: RwSignal::default(),
    mismatch: RwSignal::default(),
    may_be_cleared: RwSignal::default(),
    saves: Trigger::new(),
});

/// The open project as it may leave the page.
pub fn snapshot() -> Shared {
    let (project, extras) = what_is_saved();
    untrack(|| Shared { title: OPEN.title.get(), project: secrets::hidden_in(&project), extras })
}

pub fn what_is_saved() -> Saved {
    let mut extras = app().extras.get_untracked();
    extras.retain(|key, _| !additions::is_for_links_only(key));
    (app().project.get_untracked(), extras)
}

/// Gives the open project a place in the store.
pub fn adopt(id: String, title: String) {
    remember_saved(&id);
    OPEN.id.set(Some(id));
    OPEN.mismatch.set(None);
    OPEN.title.set(title);
}

/// The open project stays on the screen, as one that is not saved.
pub fn disown() {
    OPEN.id.set(None);
    OPEN.mismatch.set(Some("deleted"));
    remember_in_tab("", "");
}

pub fn download_project() {
    let shared = snapshot();
    local_files::download(&format!("{}.warpscope.json", shared.title), link::to_json(&shared).as_bytes());
}

/// It is tracked.
pub fn title() -> String {
    OPEN.title.get()
}
