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

/// Of each kind of file. A capture has thousands.
const MOST_ROWS: usize = 100;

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

/// Why a file cannot have this name, if it cannot.
fn check_name(project: &Project, index: usize, name: &str) -> Result<(), String> {
    let is_main = index == 0;
    let main_language = if is_main { LanguageId::of(name) } else { project.language() };
    let Some(language) = main_language else {
        return Err(format!("A name ends with one of {}.", files::source_endings().join(", ")));
    };
    // A shader includes files by their paths, whatever their endings.
    if language.capabilities().is_shader {
        let is_path = !name.contains('\\') && name.split('/').all(|part| !part.is_empty());
        return if is_path { Ok(()) } else { Err("A name is a path, such as shared/noise.wgsl.".into()) };
    }

    let others =
        project.files.iter().enumerate().filter(|(at, _)| *at != index).map(|(_, file)| file.name.as_str());
    if project.files.len() > 1 && !language.capabilities().has_several_files {
        return Err(format!("A .{} program is one file.", language.ending()));
    }
    if others.chain([name]).any(|other| LanguageId::of(other) != Some(language)) {
        return Err(format!("A name ends with .{}, as the main file's does.", language.ending()));
    }
    if name.contains(['/', '\\']) {
        return Err("A name has no slash.".into());
    }
    Ok(())
}

fn rename(index: usize, name: &str) -> Result<(), String> {
    let project = app().project.get_untracked();
    check_name(&project, index, name)?;
    let clashes = |(at, other): (usize, &SourceFile)| at != index && other.name.eq_ignore_ascii_case(name);
    if project.files.iter().enumerate().any(clashes) {
        return Err(format!("There already is a {name}."));
    }
    app().edit(|project| project.files[index].name = name.into());
    Ok(())
}

fn add_library() {
    let is_shader = untrack(|| app().language_can(|can| can.is_shader));
    let library = |number: u32| {
        if is_shader {
            let text = format!("// Use it with: #include \"library{number}.wgsl\"\n");
            SourceFile::new(format!("library{number}.wgsl"), &text)
        } else {
            let text = format!("public class Library{number} : Library\n{{\n}}\n");
            SourceFile::new(format!("Library{number}.cs"), &text)
        }
    };
    app().edit(|project| {
        let is_free = |new: &SourceFile| project.files.iter().all(|file| file.name != new.name);
        let new = (1..).map(library).find(is_free);
        project.files.extend(new);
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
    let filter = RwSignal::<String>::default();
    let sources = move || {
        let project = app.project.get();
        let names = project.files.iter().map(|file| file.name.as_str());
        rows(names, &filter.read(), |index| source_row(index, &project.files[index], messages))
    };
    let data = move || {
        let project = app.project.get();
        let names = project.data.iter().map(|file| file.name.as_str());
        rows(names, &filter.read(), |index| data_row(index, &project.data[index], messages))
    };
    let needs_filter =
        app.project.with_untracked(|project| project.files.len().max(project.data.len()) > MOST_ROWS);
    let filter_box = needs_filter.then(|| {
        let on_input = move |event| filter.set(event_target_value(&event));
        view! { <input type="search" aria-label="Filter the files" placeholder="Name" on:input=on_input /> }
    });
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
        {filter_box}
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

/// For the first files whose names hold the filter, and one that counts the rest.
fn rows<'a>(
    names: impl Iterator<Item = &'a str>,
    filter: &str,
    row: impl Fn(usize) -> AnyView,
) -> Vec<AnyView> {
    let filter = filter.to_lowercase();
    let mut matching = names.enumerate().filter(|(_, name)| name.to_lowercase().contains(&filter));
    let mut rows: Vec<AnyView> = matching.by_ref().take(MOST_ROWS).map(|(index, _)| row(index)).collect();
    let rest = matching.count() as u64;
    if rest > 0 {
        rows.push(view! { <li class="dim">{format!("and {} more", words::grouped(rest))}</li> }.into_any());
    }
    rows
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
