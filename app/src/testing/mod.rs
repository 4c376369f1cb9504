//! The project's test cases and `[Test]` methods: running them, keeping them, and the way from a failure to the
//! debugger.

mod actions;
mod failure;
mod opened;
mod pane;
mod results;
mod row;

use leptos::prelude::*;

use self::opened::Opened;
use crate::shell::{self, Command, Dock, Slot, Tab};
use crate::state::app;

pub fn install() {
    results::install();
    // A capture is a record of one run, with no launch to make a case of.
    let has_tests = || !app().is_capture.get();
    Tab::new(Dock::Bottom, 15, actions::TESTS_TAB, pane::view).when(has_tests).badge(results::failures).add();
    Command::new("Run tests", actions::run_all).enabled(has_tests).add();
    shell::add(Slot::StatusBar, 55, || reminder);
}

/// That the controls are a test's must show from every tab.
fn reminder() -> Option<AnyView> {
    let label = format!("Launch: {}", Opened::now()?.test);
    let title = "A test is open in place of your own launch";
    let show = |_| shell::show_tab(actions::TESTS_TAB);
    Some(view! { <button class="link" title=title on:click=show>{label}</button> }.into_any())
}
