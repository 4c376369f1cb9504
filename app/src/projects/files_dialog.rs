//! The files of the open project: adding, renaming and removing them.

use leptos::prelude::*;
use warpscope_base::language::LanguageId;
use warpscope_base::limits::PROJECT_FILES;
use warpscope_base::source::{DataFile, FileId, Project, SourceFile};
use warpscope_base::words;

use super::files;
use super::undo::Undo;
use crate::local_files;
use crate::shell::{self, Command, Menu, Slot};
use crate::state::app;
use crate::widgets::{self, Dialog, icon_button, icons};

pub fn install() {
    let is_open = RwSignal::new(false);
    Command::new("Files of this project…", move || is_open.set(true)).menu(Menu::File).add();
    shell::add(Slot::EditorTools, 0, move || {
        icon_button(icons::PLUS, "Add or rename files", move || is_open.set(true))
    });
    shell::add(Slot::Overlay, 0, move || {
        view! { <Dialog title="Files of this project" open=is_open>{body(is_open)}</Dialog> }
    });
}

/// As in ".cs, .wgsl or .tgpu".
fn source_endings() -> String {
    let endings: Vec<String> =
        LanguageId::ALL.iter().map(|language| format!(".{}", language.ending())).collect();
    match endings.split_last() {
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => String::new(),
    }
}

fn rename(index: usize, name: &str) -> Result<(), String> {
    let project = app().project.get_untracked();
    let Some(language) = LanguageId::of(name) else {
        return Err(format!("A name ends with {}.", source_endings()));
    };
    if project.files.len() > 1 && !language.capabilities().has_several_files {
        return Err("Only a script has several files, and their names end with .cs.".into());
    }
    if name.contains(['/', '\\']) {
        return Err("A name has no slash.".into());
    }
    let clashes = |(at, other): (usize, &SourceFile)| at != index && other.name.eq_ignore_ascii_case(name);
    if project.files.iter().enumerate().any(clashes) {
        return Err(format!("There already is a {name}."));
    }
    app().edit(|project| project.files[index].name = name.into());
    Ok(())
}

fn add_library() {
    app().edit(|project| {
        let mut number = 1;
        while project.files.iter().any(|file| file.name == format!("Library{number}.cs")) {
            number += 1;
        }
        let name = format!("Library{number}");
        let text = format!("public class {name} : Library\n{{\n}}\n");
        project.files.push(SourceFile::new(name + ".cs", &text));
    });
    crate::editor::show_file(FileId(app().project.read_untracked().files.len() as u16 - 1));
}

/// What the dialog says under its list.
#[derive(Clone, Copy, Default)]
struct Messages {
    problem: RwSignal<Option<String>>,
    /// The name of the file that was removed last.
    removed: RwSignal<Option<(String, Undo)>>,
}

fn body(is_open: RwSignal<bool>) -> AnyView {
    let app = app();
    let messages = Messages::default();
    let sources = move || {
        let project = app.project.get();
        project.files.iter().enumerate().map(|(index, file)| source_row(index, file, messages)).collect_view()
    };
    let data = move || {
        let project = app.project.get();
        project.data.iter().enumerate().map(|(index, file)| data_row(index, file, messages)).collect_view()
    };
    let undo = move || {
        let (name, undo) = messages.removed.get()?;
        Some(super::list::undo_row(format!("Removed {name}."), move || {
            undo.apply();
            messages.removed.set(None);
        }))
    };
    let can_add = move || {
        let has_several_files = app.language_can(|can| can.has_several_files);
        has_several_files && app.project.read().files.len() < PROJECT_FILES
    };
    let then_close = move |act: fn()| {
        move |_| {
            act();
            is_open.set(false);
        }
    };
    view! {
        <ul class="entries">{sources} {data}</ul>
        <p class="error" role="alert">{messages.problem}</p>
        {undo}
        <div class="row">
            <button disabled=move || !can_add() on:click=then_close(add_library)>"New library file"</button>
            <button on:click=then_close(files::pick_additions)>"Add sources or data…"</button>
        </div>
    }
    .into_any()
}

fn source_row(index: usize, file: &SourceFile, messages: Messages) -> AnyView {
    let name = file.name.clone();
    let is_main = index == 0;
    let detail = if is_main { "main file".into() } else { words::bytes(file.text.len() as u64) };
    let on_change = move |event| messages.problem.set(rename(index, event_target_value(&event).trim()).err());
    let download = move || files::download_file(FileId(index as u16));
    let remove = move |project: &mut Project| {
        project.files.remove(index);
    };
    view! {
        <li>
            <input aria-label=format!("Name of {name}") value=name.clone() on:change=on_change />
            <span class="dim">{detail}</span>
            {icon_button(icons::DOWNLOAD, format!("Download {name}"), download)}
            {(!is_main).then(|| remove_button(name.clone(), messages, remove))}
        </li>
    }
    .into_any()
}

fn data_row(index: usize, file: &DataFile, messages: Messages) -> AnyView {
    let download = move || {
        let project = app().project.get_untracked();
        local_files::download(&project.data[index].name, &project.data[index].bytes);
    };
    let remove = move |project: &mut Project| {
        project.data.remove(index);
    };
    view! {
        <li>
            <span class="name">{file.name.clone()}</span>
            <span class="dim">{words::bytes(file.bytes.len() as u64)}</span>
            {icon_button(icons::DOWNLOAD, format!("Download {}", file.name), download)}
            {remove_button(file.name.clone(), messages, remove)}
        </li>
    }
    .into_any()
}

fn remove_button(name: String, messages: Messages, remove: impl Fn(&mut Project) + 'static) -> AnyView {
    widgets::remove_button(icons::TRASH, format!("Remove {name}"), move || {
        let mut project = Project::clone(&app().project.read_untracked());
        remove(&mut project);
        messages.removed.set(Some((name.clone(), Undo::replace_project(project))));
    })
}
