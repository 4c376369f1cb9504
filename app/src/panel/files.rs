//! Files into arrays, and buffers into files.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::action::Action;
use warpscope_base::finding::Finding;
use warpscope_base::source::{DataFile, FileId, Project};
use warpscope_data::{FileFormat, SaveFormat};
use warpscope_launch::{Launch, Section, files};
use warpscope_protocol::panel::{Editor, Save, Shows};
use warpscope_protocol::run::Analyze;
use web_sys::DragEvent;

use super::actions;
use super::model::{model, output};
use crate::local_files;
use crate::state::{Tone, app};
use crate::widgets::{self, icon, icon_button, icons};
use crate::{engine, run};

/// A lone data file that is dropped anywhere goes to the script's `[File]` array, if it has just one.
pub fn install() {
    let problem = RwSignal::new(None::<String>);
    Effect::new(move || _ = problem.get().map(|text| app().say(Tone::Error, text)));
    let name = StoredValue::new(String::new());
    crate::projects::on_files(move |files| {
        let panel = model().panel.get_untracked();
        let takers: Vec<_> = panel
            .fields()
            .filter(|(_, field)| matches!(field.editor, Editor::Array { shows: Shows::File, .. }))
            .collect();
        if let ([(path, field)], [(file_name, _)]) = (&takers[..], &files[..])
            && FileFormat::of(file_name).is_ok()
        {
            name.set_value(path.to_string());
            Target { name, section: Section::Set, restarts: field.restarts, problem }
                .receive(std::mem::take(files));
        }
    });
}

/// An entry of the launch that can name a file: a script's field, or a WGSL buffer.
#[derive(Clone, Copy)]
pub struct Target {
    pub name: StoredValue<String>,
    pub section: Section,
    pub restarts: bool,
    pub problem: RwSignal<Option<String>>,
}

impl Target {
    fn receive(self, mut files: Vec<(String, Vec<u8>)>) {
        let Some(((name, bytes), path)) = files.pop().zip(self.name.try_get_value()) else { return };
        if !files.is_empty() {
            return self.problem.set(Some(format!("`{path}` takes one file, not {}", files.len() + 1)));
        }
        spawn_local(async move {
            _ = self.problem.try_set(self.load(path, DataFile { name, bytes }).await.err())
        });
    }

    /// Tries the file on a copy of the project, so that one that does not fit changes nothing.
    async fn load(self, path: String, file: DataFile) -> Result<(), String> {
        let fill = |project: &mut Project| {
            files::fill_from(project, self.section, &path, file.clone())
                .map_err(|mistake| mistake.message.clone())
        };
        let mut trial = Project::clone(&app().project.read_untracked());
        fill(&mut trial)?;
        let analysis = engine::ask(Analyze(trial)).await.map_err(|failure| failure.summary().to_owned())?;
        let is_launch_error = |finding: &&Finding| {
            finding.is_error() && finding.span.is_none_or(|span| span.file == FileId::LAUNCH)
        };
        if let Some(error) = analysis.findings.iter().find(is_launch_error) {
            return Err(error.message.clone());
        }
        // The project may have changed meanwhile, and with it the name that is free.
        let mut filled = Project::clone(&app().project.read_untracked());
        let action = Action::Load { path: path.clone(), file: Arc::new(fill(&mut filled)?) };
        actions::apply(action, self.restarts, || {
            app().project.set(Arc::new(filled));
            Ok(())
        });
        Ok(())
    }

    fn pick(self) {
        local_files::pick_files(&FileFormat::endings().join(","), false, move |files| self.receive(files));
    }

    pub fn button(self, label: &str) -> AnyView {
        icon_button(icons::UPLOAD, format!("Load a file into {label}"), move || self.pick())
    }

    pub fn zone(self, label: &str) -> AnyView {
        view! {
            <button class="drop-zone" title="CSV, NumPy, raw bytes, PNG or JPEG" on:click=move |_| self.pick()>
                {icon(icons::UPLOAD)} {format!("Drop or pick a file for {label}")}
            </button>
        }
        .into_any()
    }

    /// Lets a file be dropped on a view.
    pub fn accepting(self, inner: AnyView) -> AnyView {
        let is_over = RwSignal::new(false);
        let claim = move |event: &DragEvent, over: bool| {
            event.prevent_default();
            event.stop_propagation();
            is_over.set(over);
        };
        let dropped = move |event: DragEvent| {
            claim(&event, false);
            let files = event.data_transfer().and_then(|it| it.files());
            spawn_local(async move { self.receive(local_files::read_files(files).await) });
        };
        view! {
            <div class:drop-target=is_over on:dragover=move |event| claim(&event, true) on:dragleave=move |_| is_over.set(false) on:drop=dropped>
                {inner}
            </div>
        }
        .into_any()
    }
}

/// Edits the launch, drops the files that it no longer names, and starts again.
pub fn edit_and_restart(change: impl FnOnce(&mut Launch)) {
    match app().try_edit(|project| files::edit(project, change)) {
        Ok(()) => actions::restart(),
        Err(problem) => app().say(Tone::Error, problem),
    }
}

/// What was left out of the file that fills an output of the run on the screen.
pub fn notes(name: StoredValue<String>) -> AnyView {
    let notes = Memo::new(move |_| {
        output(&name.read_value()).and_then(|output| output.file).map_or(Vec::new(), |file| file.notes)
    });
    let line = |note: &String| view! { <p class="file-note dim">{widgets::prose(note)}</p> };
    (move || notes.read().iter().map(line).collect_view()).into_any()
}

/// Offers a buffer of the last run in each format. `width` is the elements in a row, where it is a grid.
pub fn save_menu(path: String, width: Option<u32>) -> AnyView {
    let (label, title) = (format!("Save {path}"), format!("Save {path} as a file"));
    let save = move |event: web_sys::Event| {
        let select: web_sys::HtmlSelectElement = event_target(&event);
        let (path, file_name) = (path.clone(), format!("{path}.{}", select.value()));
        select.set_selected_index(0);
        spawn_local(async move {
            match run::errand("Saving", Save { path, file_name: file_name.clone(), width }).await {
                Ok(bytes) => local_files::download(&file_name, &bytes),
                Err(failure) => app().say_failure(&failure),
            }
        });
    };
    let names = ["CSV", "NumPy (.npy)", "Raw bytes (.bin)", "PNG"];
    let option =
        |(format, name): (SaveFormat, &'static str)| view! { <option value=format.ending()>{name}</option> };
    view! {
        <span class="save-menu" title=title>
            {icon(icons::DOWNLOAD)}
            <select aria-label=label disabled=|| run::state().report().is_none() on:change=save>
                <option disabled selected>"Save as"</option>
                {SaveFormat::ALL.into_iter().zip(names).map(option).collect_view()}
            </select>
        </span>
    }
    .into_any()
}
