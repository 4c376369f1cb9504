//! The project's test cases and `[Test]` methods: running them, keeping them, and the way from a failure to the
//! debugger.

mod actions;
mod failure;
mod opened;
mod pane;
mod results;
mod row;

use leptos::prelude::*;

use crate::shell::{Command, Dock, Tab};
use crate::state::app;

pub fn install() {
    results::install();
    // A capture is a record of one run, with no launch to make a case of.
    let has_tests = || !app().is_capture.get();
    Tab::new(Dock::Bottom, 15, actions::TESTS_TAB, pane::view).when(has_tests).badge(results::failures).add();
    Command::new("Run tests", actions::run_all).enabled(has_tests).add();
}
