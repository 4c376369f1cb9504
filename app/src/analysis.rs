//! Has the project analysed as it is typed, and keeps the result in `App::analysis`.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::finding::Finding;
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Analysis, Analyze, BrowserMessages};

use crate::state::app;
use crate::{engine, run};

pub fn install() {
    // What our own compiler says, without the browser's messages.
    let ours = RwSignal::new(Analysis::default());
    engine::watch_with(
        || project().map(Analyze),
        move |reply| match reply {
            Some(Ok(analysis)) => ours.set(analysis),
            Some(Err(Failure::Refused(findings))) => ours.set(Analysis { findings, ..Analysis::default() }),
            _ => {}
        },
    );
    Effect::new(move || app().analysis.set(Arc::new(ours.get())));
    add_browser_messages(ours);
}

/// `None` until one has been opened.
fn project() -> Option<Project> {
    let project = Arc::unwrap_or_clone(app().fitted.get());
    if project.files.is_empty() { None } else { Some(project) }
}

/// Browsers refuse some WGSL that our compiler takes, so a clean shader gets their opinion too.
fn add_browser_messages(ours: RwSignal<Analysis>) {
    let question = move || {
        let is_clean = !ours.read().findings.iter().any(Finding::is_error);
        let is_shader = app().language_can(|can| can.is_shader);
        // Untracked, so that an edit is asked about only once our compiler has passed it.
        if is_clean && is_shader && run::state().has_gpu() {
            untrack(project).map(BrowserMessages)
        } else {
            None
        }
    };
    engine::watch_with(question, move |reply| {
        if let Some(Ok(messages)) = reply
            && !messages.is_empty()
        {
            let mut analysis = ours.get_untracked();
            analysis.findings.extend(messages);
            app().analysis.set(Arc::new(analysis));
        }
    });
}
