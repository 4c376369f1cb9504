//! Has the launch and the main file's ending follow the code as it is edited, pasted over or renamed in.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use warpscope_base::link::LinkOptions;
use warpscope_base::source::{Project, Sources};
use warpscope_base::words;
use warpscope_launch::refit::{Aside, Role};
use warpscope_protocol::run::{Fit, Refit, Refitted};

use crate::state::{Tone, app};
use crate::{engine, widgets};

/// Long enough to skip the states in the middle of a word, short enough to feel immediate.
const TYPING_PAUSE: Duration = Duration::from_millis(120);

/// Something of one project, which means nothing once another has been opened.
#[derive(Clone, Default)]
struct OfProject<T> {
    /// The project's number in `App::opened`.
    opened: u32,
    value: T,
}

pub fn install() {
    let app = app();
    let last_fit = StoredValue::new(OfProject::<Fit>::default());
    let settled = widgets::debounced(TYPING_PAUSE, move || OfProject {
        opened: app.opened.get(),
        value: app.project.get(),
    });
    let project = move || {
        let opened = app.opened.get();
        match settled.get() {
            Some(typed) if typed.opened == opened => typed,
            // A project that has just been opened is asked about at once, so that its first edit has names to go by.
            _ => OfProject { opened, value: app.fitted.get_untracked() },
        }
    };
    engine::follow(project, move |project| refit(project, last_fit));
}

async fn refit(project: OfProject<Arc<Project>>, last_fit: StoredValue<OfProject<Fit>>) {
    let app = app();
    let OfProject { opened, value: mut project } = project;
    let old_fit =
        last_fit.with_value(|last| if last.opened == opened { last.value.clone() } else { Fit::default() });

    let is_code_edited = is_other_code(&project, &app.fitted.read_untracked());
    let question = Refit { project: Project::clone(&project), fit: old_fit.clone(), is_code_edited };
    // Where the engine fails, the project goes on as it is: a run must not wait for ever.
    let unchanged = |_| Refitted { fit: old_fit.clone(), ..Refitted::default() };
    let Refitted { fit, language, launch, renamed } = engine::ask(question).await.unwrap_or_else(unchanged);

    let changes_project = launch.is_some() || language.is_some();
    let would_undo_an_edit = changes_project && project != app.project.get_untracked();
    if opened != app.opened.get_untracked() || would_undo_an_edit {
        // What overtook it is asked about next.
        return;
    }

    if changes_project {
        let changed = Arc::make_mut(&mut project);
        if let Some(language) = language {
            changed.files[0].set_language(language);
        }
        if let Some(text) = launch {
            changed.launch.text = text;
        }
        app.project.set(project.clone());
    }
    move_secrets(&renamed, &fit);

    let new_file_name = if language.is_some() { Some(project.files[0].name.as_str()) } else { None };
    let newly_aside = fit.aside.iter().filter(|part| !old_fit.aside.contains(part));
    tell(new_file_name, newly_aside.map(Aside::name).collect());

    last_fit.set_value(OfProject { opened, value: fit });
    if project != app.fitted.get_untracked() {
        app.fitted.set(project);
    }
}

/// Defines decide what the code is, as much as its text does.
fn is_other_code(project: &Project, before: &Project) -> bool {
    let options = |project: &Project| LinkOptions::of(&Sources::new(project));
    let is_shader = project.language().is_some_and(|language| language.capabilities().is_shader);
    project.files != before.files || (is_shader && options(project) != options(before))
}

/// A password is not in the launch. It follows its field's name, and goes with its field.
fn move_secrets(renamed: &[(String, String)], fit: &Fit) {
    let Some(names) = &fit.names else { return };
    let before = app().secrets.get_untracked();
    let mut after = serde_json::Map::new();
    for (old_path, value) in &before {
        let path = renamed.iter().find(|(old, _)| old == old_path).map_or(old_path, |(_, new)| new);
        if names.iter().any(|name| name.role == Role::Field && name.name == *path) {
            after.insert(path.clone(), value.clone());
        }
    }
    if after != before {
        app().secrets.set(after);
    }
}

fn tell(new_file_name: Option<&str>, set_aside: Vec<String>) {
    let mut sentences = Vec::new();
    if let Some(name) = new_file_name {
        sentences.push(format!("The file is now {name}"));
    }
    if !set_aside.is_empty() {
        let names = words::list(&set_aside).replace('`', "");
        sentences.push(format!("Set aside from the launch until the code has a place for it: {names}"));
    }
    if !sentences.is_empty() {
        app().say(Tone::Plain, sentences.join(". "));
    }
}
