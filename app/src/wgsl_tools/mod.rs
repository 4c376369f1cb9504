//! Tools for WGSL programs: the layout of their structs, and a page to take a kernel away in.

mod layout;

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_protocol::run::ExportPage;

use crate::engine;
use crate::local_files::download;
use crate::shell::{Command, Dock, Menu, Tab};
use crate::state::{Tone, app};

pub fn install() {
    let is_shader = || app().language_can(|can| can.is_shader);
    Tab::new(Dock::Bottom, 25, "Layout", layout::view).when(is_shader).add();
    Command::new("Export as an HTML page", || spawn_local(export()))
        .menu(Menu::File)
        .enabled(is_shader)
        .add();
}

async fn export() {
    let project = Arc::unwrap_or_clone(app().project_to_run.get_untracked());
    let stem =
        project.files.first().and_then(|file| file.name.rsplit_once('.')).map_or("kernel", |(stem, _)| stem);
    let name = format!("{stem}.html");
    match engine::ask(ExportPage(project)).await {
        Ok(page) => {
            download(&name, page.as_bytes());
            app().say(Tone::Good, format!("Saved {name}, which runs by itself in a browser with WebGPU"));
        }
        Err(failure) => app().say_failure(&failure),
    }
}
