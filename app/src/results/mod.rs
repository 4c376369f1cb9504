//! Taking the run on the screen away: as a report, or its animation as a GIF.

mod film;
mod report;

use leptos::prelude::*;

use crate::{projects, run};

pub fn install() {
    report::install();
    film::install();
}

fn has_run() -> bool {
    run::state().report().is_some() && !run::state().is_starting.get()
}

/// The project's, without the ending that it has if it is named after its file.
fn title() -> String {
    let title = untrack(projects::title);
    match warpscope_base::language::LanguageId::of(&title).and(title.rsplit_once('.')) {
        Some((stem, _)) => stem.into(),
        None => title,
    }
}
