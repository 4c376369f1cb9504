//! Files into arrays.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::action::Action;
use warpscope_base::finding::Finding;
use warpscope_base::source::{DataFile, FileId, Project};
use warpscope_data::FileFormat;
use warpscope_launch::{Section, files};
use warpscope_protocol::panel::{Editor, Field, Shows};
use warpscope_protocol::run::Analyze;
use web_sys::DragEvent;

use crate::fields::{actions, model};
use crate::forms::Problem;
use crate::state::{Tone, app};
use crate::widgets::{icon, icon_button, icons};
use crate::{engine, local_files, projects};

/// A lone data file that is dropped anywhere goes to the script's `[File]` array, if it has just one.
pub fn install() {
    // Such a drop has no line of a form to show its problem under.
    let problem = Problem::default();
    Effect::new(move || {
        if let Some(text) = problem.get() {
            app().say(Tone::Error, text);
        }
    });

    let name = StoredValue::new(String::new());
    projects::on_files(move |files| {
        let panel = model().panel.get_untracked();
        let takes_file = |field: &Field| matches!(field.editor, Editor::Array { shows: Shows::File, .. });
        let file_fields: Vec<_> = panel.fields().filter(|(_, field)| takes_file(field)).collect();
        if let [(path, field)] = &file_fields[..]
            && let [(file_name, _)] = &files[..]
            && FileFormat::of(file_name).is_ok()
        {
            name.set_value(path.to_string());
            let target = FileTarget { name, section: Section::Set, restarts: field.restarts, problem };
            target.receive(std::mem::take(files));
        }
    });
}

/// An entry of the launch that can name a file: a script's field, or a WGSL buffer.
#[derive(Clone, Copy)]
pub struct FileTarget {
    pub name: StoredValue<String>,
    pub section: Section,
    /// A new file takes effect only in a new run.
    pub restarts: bool,
    pub problem: Problem,
}

impl FileTarget {
    pub fn button(self, label: &str) -> AnyView {
        icon_button(icons::UPLOAD, format!("Load a file into {label}"), move || self.pick())
    }

    pub fn drop_zone(self, label: &str) -> AnyView {
        view! {
            <button class="drop-zone" title="CSV, NumPy, raw bytes, PNG or JPEG" on:click=move |_| self.pick()>
                {icon(icons::UPLOAD)} {format!("Drop or pick a file for {label}")}
            </button>
        }
        .into_any()
    }

    /// Lets a file be dropped on a view.
    pub fn accepting_drops(self, inner: AnyView) -> AnyView {
        let is_over = RwSignal::new(false);
        // Keeps the event from the window, which would open the file as a project.
        let claim = |event: &DragEvent| {
            event.prevent_default();
            event.stop_propagation();
        };
        let hover = move |event: DragEvent| {
            claim(&event);
            is_over.set(true);
        };
        let dropped = move |event: DragEvent| {
            claim(&event);
            is_over.set(false);
            let files = event.data_transfer().and_then(|transfer| transfer.files());
            spawn_local(async move { self.receive(local_files::read_files(files).await) });
        };
        view! {
            <div class:drop-target=is_over on:dragover=hover on:dragleave=move |_| is_over.set(false) on:drop=dropped>
                {inner}
            </div>
        }
        .into_any()
    }

    fn pick(self) {
        local_files::pick_files(&FileFormat::endings().join(","), false, move |files| self.receive(files));
    }

    fn receive(self, mut files: Vec<(String, Vec<u8>)>) {
        // Its view may have gone while the files were read.
        let Some(path) = self.name.try_get_value() else { return };
        if files.len() > 1 {
            return self.problem.set(Some(format!("`{path}` takes one file, not {}", files.len())));
        }
        let Some((name, bytes)) = files.pop() else { return };
        spawn_local(async move {
            let outcome = self.load(path, DataFile { name, bytes: bytes.into() }).await;
            self.problem.try_set(outcome.err());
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
        if let Some(error) = analysis.findings.iter().find(|finding| is_launch_error(finding)) {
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
}

fn is_launch_error(finding: &Finding) -> bool {
    finding.is_error() && finding.span.is_none_or(|span| span.file == FileId::LAUNCH)
}
