//! The recording in a link: what its author did to the run, which is done again when the link is opened.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::source::Project;
use warpscope_launch::Recording;
use warpscope_protocol::link::recording::{self as stored, EXTRA};

use super::{additions, secrets};
use crate::notices::{self, Notice};
use crate::run::{self, Controller, Cue};
use crate::state::{Tone, app};

pub fn install() {
    additions::add_to_links(EXTRA, "what was done to the run", |shared| {
        let recording = run::intend(|controller| controller.recording());
        if recording.actions().is_empty() { None } else { Some(store_recording(&recording, shared)) }
    });
    run::on_cue(|cue| match cue {
        Cue::Replayed { is_whole: false } => offer_replay(),
        Cue::Ran => notices::dismiss(EXTRA),
        _ => {}
    });
}

/// For a link to `shared`.
pub fn store_recording(recording: &Recording, shared: &Project) -> Json {
    stored::store(&secrets::hidden_in_recording(recording, shared), shared)
}

/// Takes it out of the extras of a project that is being opened.
pub fn take(extras: &mut BTreeMap<String, Json>, project: &Project) -> Option<Recording> {
    notices::dismiss(EXTRA);
    match stored::restore(&extras.remove(EXTRA)?, project) {
        Ok(recording) => Some(recording),
        Err(refusal) => {
            let text = format!("The run in this link {refusal}. The program itself is whole.");
            notices::notify(Notice::new(EXTRA, Tone::Warning, text));
            None
        }
    }
}

fn offer_replay() {
    let actions =
        run::intend(|controller| controller.recording().actions().tally()).in_words().unwrap_or_default();
    let text =
        format!("This link holds a run of {actions}, which takes long to repeat. Run starts a new one.");
    notices::notify(Notice::new(EXTRA, Tone::Plain, text).action("Replay it", || {
        app().trusted.set(true);
        run::intend(Controller::replay);
    }));
}
