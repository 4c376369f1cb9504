//! Which project is open, and keeping it saved.
//!
//! An example or a link becomes a saved project with its first change. The tab's history entry names what is
//! open, so a reload brings it back and two tabs do not disturb each other.

mod additions;
mod captures;
mod current;
mod files;
mod files_dialog;
mod folders;
mod following;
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
pub use captures::open_capture;
pub use current::{download_project, title};
pub use files::on_files;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
pub use opening::{on_open, open_example, open_new, open_saved};
pub use recording::store_recording;
pub use saving::saved_id;
pub use secrets::{hidden_in, hide_fields};
pub use sharing::{Remark, copy_link_to, remark_on_links};
pub use undo::Undo;
use warpscope_protocol::link;

use self::current::OPEN;
use self::following::Followed;
use self::history::{Unsaved, tab_state};
use self::opening::{open_first_example, open_unsaved};
use self::saving::save_if_changed;
use crate::notices::{self, Notice};
use crate::shell;
use crate::state::{Tone, app};

async fn open_at_start() {
    match captures::open_handed_over().await {
        None => open_what_the_tab_names().await,
        Some(Ok(())) => {}
        Some(Err(problem)) => {
            // Not the first example, which would run on the GPU.
            let is_anything_open = app().opened.get_untracked() > 0;
            if !is_anything_open && open_latest().await != Ok(true) {
                files::open_new_shader();
            }
            notices::notify(Notice::new("link", Tone::Error, problem));
        }
    }
}

/// Opens what the history entry or the address names; failing that, the latest project or the first example.
async fn open_what_the_tab_names() {
    // To open a project makes the tab forget what it followed.
    let followed = Followed::named_by_tab();
    let opened_before = app().opened.get_untracked();
    let mut named = open_named().await;
    if let Some(followed) = followed {
        let has_its_project = app().opened.get_untracked() > opened_before;
        let resumed = following::follow(if has_its_project { followed } else { followed.afresh() }).await;
        named = named.and(resumed);
    }
    let is_anything_open = app().opened.get_untracked() > 0;
    let mut problem = named.err();
    if !is_anything_open {
        let latest = open_latest().await;
        if latest != Ok(true) {
            open_first_example();
        }
        problem = problem.or(latest.err());
    }
    if let Some(problem) = problem {
        notices::notify(Notice::new("link", Tone::Error, problem));
    }
}

/// Does nothing if the tab names nothing. The error is a sentence.
async fn open_named() -> Result<(), String> {
    let state = tab_state();
    if let Some(id) = history::saved_id_in(&state) {
        return open_saved(id.into()).await;
    }
    let fragment = history::fragment();
    if !fragment.is_empty() {
        return sharing::open_link(&fragment);
    }
    if let Some((kind, json)) = Unsaved::read(&state)
        && let Ok(shared) = link::from_json(json.as_bytes())
    {
        open_unsaved(kind, shared);
    }
    Ok(())
}

/// Says whether there was one to open.
async fn open_latest() -> Result<bool, String> {
    if shell::is_embedded() {
        return Ok(false);
    }
    let Some(latest) = store::list().await.into_iter().next() else {
        return Ok(false);
    };
    open_saved(latest.id).await?;
    Ok(true)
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
    spawn_local(open_at_start());
}
