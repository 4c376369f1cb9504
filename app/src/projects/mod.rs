//! Which project is open, and keeping it saved.
//!
//! An example or a link becomes a saved project with its first change. The tab's history entry names what is
//! open, so a reload brings it back and two tabs do not disturb each other.

mod additions;
mod current;
mod files;
mod files_dialog;
mod history;
mod list;
mod opening;
mod recording;
mod saving;
mod secrets;
mod sharing;
mod store;
mod tabs;
mod undo;

use std::sync::LazyLock;

pub use additions::add_to_links;
pub use files::on_files;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
pub use opening::{on_open, open_example, open_new, open_saved};
pub use recording::store_recording;
pub use saving::saved_id;
pub use secrets::hide_fields;
pub use sharing::{Remark, copy_link_to, remark_on_links};
use warpscope_protocol::link;

use self::current::OPEN;
use self::history::tab_state;
use self::opening::{open_first_example, open_unsaved};
use self::saving::save_if_changed;
use crate::shell;
use crate::state::{Tone, app};

use crate::notices::{self, Notice};

/// Opens what the history entry or the address names; failing that, the latest project or the first example.
async fn open_what_the_tab_names() {
    let (state, fragment) = (tab_state(), window().location().hash().unwrap_or_default());
    let outcome = match state.split_once(' ') {
        Some(("saved", id)) => open_saved(id.into()).await,
        _ if !fragment.is_empty() => sharing::open_link(&fragment),
        Some((kind, json)) => link::from_json(json.as_bytes())
            .map(|shared| open_unsaved(kind, shared))
            .map_err(|_| String::new()),
        _ => Err(String::new()),
    };
    let Err(mut problem) = outcome else { return };
    if app().opened.get_untracked() == 0 {
        let latest = if shell::is_embedded() { None } else { store::list().await.into_iter().next() };
        let outcome = match latest {
            Some(latest) => open_saved(latest.id).await,
            None => Err(String::new()),
        };
        if let Err(other) = outcome {
            open_first_example();
            problem = if problem.is_empty() { other } else { problem };
        }
    }
    if !problem.is_empty() {
        notices::notify(Notice::new("link", Tone::Error, problem));
    }
}

pub fn install() {
    let app = app();
    LazyLock::force(&OPEN);
    list::install();
    files::install();
    files_dialog::install();
    sharing::install();
    recording::install();
    tabs::install();
    Effect::new(move || {
        app.project.track();
        app.extras.track();
        untrack(save_if_changed);
    });
    Effect::new(|| document().set_title(&format!("{} · Warpscope", OPEN.title.get())));
    window_event_listener(ev::popstate, |_| spawn_local(open_what_the_tab_names()));
    window_event_listener(ev::beforeunload, |event| {
        if store::has_unsaved() {
            event.prevent_default();
        }
    });
    spawn_local(open_what_the_tab_names());
}
