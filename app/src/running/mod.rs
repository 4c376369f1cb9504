//! Run and Stop, and the choices that a run depends on: the device and the step limit.

mod device;
mod step_limit;

use leptos::prelude::*;

use crate::run::{self, Controller, Cue};
use crate::shell::{self, Command, Slot};
use crate::state::app;
use crate::widgets::{icon, icons};

pub fn install() {
    step_limit::install();
    device::install();
    run::on_cue(show_log);
    Command::new("Run", run_as_asked).keys("Ctrl+Enter").add();
    Command::new("Stop", stop).keys("Ctrl+.").enabled(can_stop).add();
    shell::add(Slot::BarMiddle, 0, || {
        view! {
            <button class="primary" title="Run (Ctrl+Enter)" on:click=|_| run_as_asked()>
                {icon(icons::PLAY)} "Run"
            </button>
            <button class="quiet" title="Stop (Ctrl+.)" disabled=|| !can_stop() on:click=|_| stop()>
                {icon(icons::STOP)} "Stop"
            </button>
            {device::switch()}
            <span class="divider"></span>
        }
    });
}

fn run_as_asked() {
    app().trusted.set(true);
    run::intend(Controller::run);
}

fn stop() {
    run::intend(Controller::stop);
}

fn can_stop() -> bool {
    run::state().can_stop.get()
}

/// A run that printed something, and has nothing else to say, shows that.
fn show_log(cue: &Cue) {
    let has_only_a_log =
        run::state().report().is_some_and(|report| report.findings.is_empty() && !report.log.is_empty());
    if *cue == Cue::Ran && has_only_a_log && shell::is_showing("Findings") {
        shell::show_tab("Log");
    }
}
