//! Opens a folder, a zip or several shaders, and asks which program is meant where there are several.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::source::{DataFile, Project};
use warpscope_base::words;
use warpscope_protocol::folder::{OpenFolder, Opened};
use warpscope_protocol::link::{self, Shared};

use super::following::{self, FolderKey, Followed, Origin};
use super::opening;
use crate::notices::{self, Notice};
use crate::shell::{self, Command, Menu, Slot};
use crate::state::Tone;
use crate::widgets::Dialog;
use crate::{engine, local_files};

/// Programs that get a line. The rest are found by typing.
const MAX_LINES: usize = 200;

/// The last folder that held several programs. It is kept, so that another of them can be opened.
struct Choice {
    files: Vec<DataFile>,
    programs: Vec<String>,
    /// If the chosen one is to be followed.
    followed: Option<FolderKey>,
}

thread_local! {
    static CHOICE: RwSignal<Option<Arc<Choice>>> = RwSignal::default();
    static IS_CHOOSING: RwSignal<bool> = RwSignal::default();
}

pub fn install() {
    // Read here first, so that the root of the page owns them.
    let choice = CHOICE.with(|choice| *choice);
    let is_choosing = IS_CHOOSING.with(|is_choosing| *is_choosing);

    let pick = || {
        let picked = local_files::pick_folder();
        spawn_local(async {
            match picked.await {
                Ok(files) => open(files),
                Err(problem) => refuse(problem),
            }
        });
    };
    Command::new("Open a folder…", pick).menu(Menu::File).add();
    if following::can_pick_folder() {
        Command::new("Open a folder and follow it…", pick_to_follow).menu(Menu::File).add();
    }
    Command::new("Open another of its programs…", move || is_choosing.set(true))
        .enabled(move || choice.read().is_some())
        .menu(Menu::File)
        .add();
    shell::add(Slot::Overlay, 0, move || {
        view! { <Dialog title="Choose a program" open=is_choosing>{choice.get_untracked().map(chooser)}</Dialog> }
    });
}

fn pick_to_follow() {
    spawn_local(async {
        match following::pick_folder().await {
            Ok(Some((key, files))) => ask(as_data(files), None, Some(key)),
            Ok(None) => {}
            Err(problem) => refuse(problem),
        }
    });
}

/// Each file is a path and its bytes.
pub fn open(files: Vec<(String, Vec<u8>)>) {
    ask(as_data(files), None, None);
}

fn as_data(files: Vec<(String, Vec<u8>)>) -> Vec<DataFile> {
    files.into_iter().map(|(name, bytes)| DataFile { name, bytes: bytes.into() }).collect()
}

fn ask(files: Vec<DataFile>, choice: Option<String>, followed: Option<FolderKey>) {
    let reply = engine::ask(OpenFolder { files: files.clone(), choice: choice.clone() });
    spawn_local(async move {
        match reply.await {
            Ok(Opened::Project(project)) => match link::check_size(&project) {
                Ok(()) => match followed.zip(choice.or_else(|| main_path(&files, &project))) {
                    Some((key, main)) => following::start(Followed::new(Origin::Folder { key, main })),
                    None => opening::open_and_run(Shared::titled_by_name(project)),
                },
                Err(refusal) => refuse(format!("The project {refusal}.")),
            },
            Ok(Opened::Programs(programs)) => {
                CHOICE.with(|choice| choice.set(Some(Arc::new(Choice { files, programs, followed }))));
                IS_CHOOSING.with(|is_choosing| is_choosing.set(true));
            }
            Err(failure) => refuse(format!("{}.", words::capitalized(&failure.summary().replace('`', "")))),
        }
    });
}

/// A script's project names its files without their folders.
fn main_path(files: &[DataFile], project: &Project) -> Option<String> {
    let main = project.files.first()?;
    let is_main = |file: &&DataFile| {
        let has_name = file.name == main.name || file.name.ends_with(&format!("/{}", main.name));
        has_name && file.bytes.ends_with(main.text.as_bytes())
    };
    Some(files.iter().find(is_main)?.name.clone())
}

fn refuse(problem: String) {
    notices::notify(Notice::new("files", Tone::Error, problem));
}

fn chooser(choice: Arc<Choice>) -> AnyView {
    let filter = RwSignal::new(String::new());
    let total = choice.programs.len();
    let choice = StoredValue::new(choice);
    let matching = Memo::new(move |_| {
        let typed = filter.read().to_lowercase();
        let programs = &choice.read_value().programs;
        programs.iter().filter(|path| path.to_lowercase().contains(typed.trim())).cloned().collect::<Vec<_>>()
    });

    let line = move |path: String| {
        let label = path.clone();
        let choose = move |_| {
            ask(choice.read_value().files.clone(), Some(path.clone()), choice.read_value().followed);
            IS_CHOOSING.with(|is_choosing| is_choosing.set(false));
        };
        view! { <li><button class="quiet program" on:click=choose>{label}</button></li> }
    };
    let summary = move || match matching.read().len() {
        count if count > MAX_LINES => format!("The first {MAX_LINES} of {count}. Type to narrow them."),
        count if count < total => format!("{count} of {total} programs."),
        _ => format!("{total} programs. The one that you choose comes with the files that it needs."),
    };
    view! {
        <input
            type="search"
            class="program-filter"
            aria-label="Filter the programs"
            placeholder="Filter"
            autofocus
            on:input=move |event| filter.set(event_target_value(&event))
        />
        <p class="dim" aria-live="polite">{summary}</p>
        <ul class="entries">{move || matching.get().into_iter().take(MAX_LINES).map(line).collect_view()}</ul>
    }
    .into_any()
}
