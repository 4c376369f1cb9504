//! What the buttons of several of Check's views do.

use warpscope_base::finding::Moment;
use warpscope_base::machine::Schedule;
use warpscope_launch::Recording;

use crate::run::{self, Bookmark, Controller};
use crate::shell;

pub const FINDINGS_TAB: &str = "Findings";

pub fn check_as_asked() {
    shell::show_tab(FINDINGS_TAB);
    run::intend(Controller::check);
}

/// Opens the debugger at a moment of a run that was wholly simulated.
pub fn debug_at(recording: &Recording, schedule: Option<Schedule>, moment: Moment) {
    run::intend(|controller| controller.debug_at(Bookmark::simulated(recording.clone(), schedule, moment)));
}
