//! Keeps this tab's project in step with what other tabs do to it. The store is the truth.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::current::{self, OPEN};
use super::following::{self, Followed};
use super::store::{self, ForeignChange};
use super::{opening, saving};
use crate::notices::{self, Notice};
use crate::state::Tone;

pub fn install() {
    store::watch(|is_own_turn| {
        OPEN.saves.notify();
        spawn_local(async move { report(follow(is_own_turn).await) });
    });
}

fn report(outcome: Result<(), String>) {
    if let Err(problem) = outcome {
        notices::notify(Notice::new("fork", Tone::Error, problem));
    }
}

/// Makes the open project what the store has. The error is a sentence.
pub async fn catch_up() -> Result<(), String> {
    follow(true).await
}

/// While the other tab is still being typed in, its changes are only announced: each would end this tab's run.
async fn follow(takes_up_changes: bool) -> Result<(), String> {
    let Some(id) = OPEN.id.get_untracked() else { return Ok(()) };
    let before = current::what_is_saved();
    // What is typed here meanwhile goes to the store, which keeps both versions.
    let is_undisturbed =
        || OPEN.id.get_untracked().as_ref() == Some(&id) && current::what_is_saved() == before;
    let title = OPEN.title.get_untracked();
    match store::foreign_change_to(&id).await {
        Some(ForeignChange::Deleted) if is_undisturbed() => {
            current::disown();
            let text = format!("“{title}” was deleted in another tab. What you see here is no longer saved.");
            notices::notify(Notice::new("fork", Tone::Warning, text).action("Save it again", saving::save));
        }
        Some(ForeignChange::Edited) if takes_up_changes => {
            let loaded = store::load(&id).await?;
            if is_undisturbed() && !loaded.peek().binned {
                let followed = Followed::now();
                opening::show_saved(id, loaded.take_up());
                if let Some(followed) = followed {
                    following::start(followed);
                }
            }
        }
        Some(ForeignChange::Edited) if is_undisturbed() && OPEN.mismatch.get_untracked().is_none() => {
            OPEN.mismatch.set(Some("out of date"));
            let text =
                format!("“{title}” was changed in another tab. If you change it here, you make a copy.");
            let show = || spawn_local(async { report(catch_up().await) });
            notices::notify(Notice::new("fork", Tone::Warning, text).action("Show the new version", show));
        }
        _ => {}
    }
    Ok(())
}
