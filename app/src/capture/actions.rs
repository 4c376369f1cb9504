//! What the capture's buttons do. All of it is on the simulator.

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::finding::Finding;
use warpscope_protocol::capture::CutCapture;
use warpscope_protocol::link::Shared;

use crate::notices::{self, Notice};
use crate::run::{self, Controller};
use crate::state::{MemoryCell, Tone, app};
use crate::{editor, projects, shell};

pub fn replay() {
    app().trusted.set(false);
    run::intend(Controller::run);
}

pub fn check_all() {
    shell::show_tab("Findings");
    run::intend(Controller::check_all);
}

pub fn debug(index: u32) {
    run::intend(|controller| controller.debug_dispatch(index));
}

/// As the last dispatch leaves it, which takes a run.
pub fn show_buffer(buffer: String, offset: u32) {
    app().cell.set(Some(MemoryCell { buffer, offset }));
    shell::show_tab("Buffers");
    let state = run::state();
    if !state.is_current.get_untracked() && state.busy.get_untracked().is_none() {
        replay();
    }
}

pub fn show_finding(finding: &Finding) {
    app().finding.set(Some(finding.clone()));
    shell::show_tab("Findings");
    if let Some(span) = finding.span {
        editor::select(span);
    }
}

/// Opens a new project of one dispatch.
pub fn cut(index: u32, label: String) {
    let recording = run::intend(|controller| controller.start());
    let question = CutCapture { recording, dispatch: index, max_steps: app().max_steps.get_untracked() };
    spawn_local(async move {
        let project = match run::errand("Cutting", question).await {
            Ok(project) => project,
            Err(failure) => return app().say_failure(&failure),
        };
        let whole = projects::saved_id();
        let title = format!("Dispatch {} ({label})", index + 1);
        projects::open_capture(Shared { title, ..project.into() });

        let text =
            "This is a new project, of that dispatch alone. Share makes a link of it, if its data is small.";
        let mut notice =
            Notice::new("files", Tone::Good, text).action("Download project", projects::download_project);
        if let Some(id) = whole {
            notice = notice.action("Back to the whole capture", move || spawn_local(go_back(id.clone())));
        }
        notices::notify(notice);
    });
}

async fn go_back(id: String) {
    if let Err(problem) = projects::open_saved(id).await {
        app().say(Tone::Error, problem);
    }
}
