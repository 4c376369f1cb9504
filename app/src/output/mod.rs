//! What a run left: its buffers, its log, its files and its transfers.

mod buffer;
mod buffers;
mod files;
mod heatmap;
mod log;
mod shape;
mod table;
mod transfers;

use crate::run;
use crate::shell::{Dock, Tab};
use crate::state::app;

pub fn install() {
    let log_lines = || run::state().report().map_or(0, |report| report.log.len());
    let choices = buffers::Choices::new();
    Tab::new(Dock::Output, 0, "Buffers", move || buffers::view(choices)).add();
    Tab::new(Dock::Bottom, 10, "Log", log::view).badge(log_lines).add();
    Tab::new(Dock::Bottom, 15, "Written files", files::view)
        .when(|| files::count() > 0)
        .badge(files::count)
        .add();
    Tab::new(Dock::Bottom, 20, "Transfers", transfers::view)
        .when(|| app().language_can(|can| can.has_host_code))
        .add();
}
