//! The Controls tab: a script's fields and buttons, or for WGSL the form of its launch.

mod shortcuts;
mod tree;

use leptos::prelude::*;

use crate::fields::model;
use crate::shell::{Dock, Tab};
use crate::state::app;
use crate::wgsl_form;

pub fn install() {
    shortcuts::install();

    let is_shader = || app().language_can(|can| can.is_shader);
    let has_controls = Memo::new(|_| !model().panel.read().controls.is_empty() || tree::needs_transport());
    let view = move || (move || if is_shader() { wgsl_form::view() } else { tree::view() }).into_any();
    // A capture has its list of dispatches instead, since a form of thousands of steps would serve nobody.
    let is_offered = move || !app().is_capture.get() && (is_shader() || has_controls.get());
    Tab::new(Dock::Side, 0, tree::TAB, view).when(is_offered).add();
}
