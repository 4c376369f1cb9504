//! Has the project analysed as it is typed, and keeps the result in `App::analysis`.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Analysis, Analyze};

use crate::engine;
use crate::state::app;

pub fn install() {
    let show = |analysis| app().analysis.set(Arc::new(analysis));
    engine::watch_with(
        || project().map(Analyze),
        move |reply| match reply {
            Some(Ok(analysis)) => show(analysis),
            Some(Err(Failure::Refused(findings))) => show(Analysis { findings, ..Analysis::default() }),
            _ => {}
        },
    );
}

/// `None` until one has been opened.
fn project() -> Option<Project> {
    let project = Arc::unwrap_or_clone(app().fitted.get());
    if project.files.is_empty() { None } else { Some(project) }
}
