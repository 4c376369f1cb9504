//! The files of the open project: adding, renaming and removing them.

use leptos::prelude::*;
use warpscope_base::limits::PROJECT_FILES;
use warpscope_base::source::{FileId, Language, Project, SourceFile};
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

fn rename(index: usize, name: &str) -> Result<(), String> {
    let project = app().project.get_untracked();
    let Some(language) = Language::of(name) else {
        return Err("A name ends with .cs, .wgsl or .tgpu.".into());
    };
    if project.files.len() > 1 && language != Language::Script {
        return Err("Only a script has several files, and their names end with .cs.".into());
    }
    if name.contains(['/', '\\']) {
        return Err("A name has no slash.".into());
    }
    if project.files.iter().enumerate().any(|(at, it)| at != index && it.name.eq_ignore_ascii_case(name)) {
        return Err(format!("There already is a {name}."));
    }
    app().edit(|project| project.files[index].name = name.into());
    Ok(())
}

fn add_library() {
    app().edit(|project| {
        let is_free = |name: &String| project.files.iter().all(|it| it.name != format!("{name}.cs"));
        let name = (1..).map(|number| format!("Library{number}")).find(is_free).unwrap_or_default();
        let text = format!("public class {name} : Library\n{{\n}}\n");
        project.files.push(SourceFile::new(name + ".cs", &text));
    });
    crate::editor::show_file(FileId(app().project.read_untracked().files.len() as u16 - 1));
}

fn body(is_open: RwSignal<bool>) -> AnyView {
    let app = app();
    let problem = RwSignal::new(None::<String>);
    let removed = RwSignal::new(None::<(String, Undo)>);
    let remove_button = move |name: String, remove: Box<dyn Fn(&mut Project)>| {
        widgets::remove_button(icons::TRASH, format!("Remove {name}"), move || {
            let mut project = Project::clone(&app.project.read_untracked());
            remove(&mut project);
            removed.set(Some((name.clone(), Undo::replace_project(project))));
        })
    };
    let source_row = move |(index, file): (usize, &SourceFile)| {
        let name = file.name.clone();
        let on_change = move |event| problem.set(rename(index, event_target_value(&event).trim()).err());
        view! {
            <li>
                <input aria-label=format!("Name of {name}") value=name.clone() on:change=on_change />
                <span class="dim">{if index == 0 { "main file".into() } else { words::bytes(file.text.len() as u64) }}</span>
                {icon_button(icons::DOWNLOAD, format!("Download {name}"), move || files::download_file(FileId(index as u16)))}
                {(index > 0).then(|| remove_button(name.clone(), Box::new(move |it| _ = it.files.remove(index))))}
            </li>
        }
    };
    let data_row = move |index: usize| {
        let file = &app.project.read_untracked().data[index];
        let download = move || {
            let project = app.project.get_untracked();
            local_files::download(&project.data[index].name, &project.data[index].bytes);
        };
        view! {
            <li>
                <span class="name">{file.name.clone()}</span>
                <span class="dim">{words::bytes(file.bytes.len() as u64)}</span>
                {icon_button(icons::DOWNLOAD, format!("Download {}", file.name), download)}
                {remove_button(file.name.clone(), Box::new(move |it| _ = it.data.remove(index)))}
            </li>
        }
    };
    let undo = move || {
        removed.get().map(|(name, undo)| {
            super::list::undo_row(format!("Removed {name}."), move || {
                undo.apply();
                removed.set(None);
            })
        })
    };
    let can_add = move || {
        app.language.get() == Some(Language::Script) && app.project.read().files.len() < PROJECT_FILES
    };
    let then_close = move |act: fn()| {
        move |_| {
            act();
            is_open.set(false);
        }
    };
    view! {
        <ul class="entries">
            {move || app.project.get().files.iter().enumerate().map(source_row).collect_view()}
            {move || (0..app.project.get().data.len()).map(data_row).collect_view()}
        </ul>
        <p class="error" role="alert">{problem}</p>
        {undo}
        <div class="row">
            <button disabled=move || !can_add() on:click=then_close(add_library)>"New library file"</button>
            <button on:click=then_close(files::pick_additions)>"Add sources or data…"</button>
        </div>
    }
    .into_any()
}
