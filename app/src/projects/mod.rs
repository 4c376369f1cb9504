//! Opening, saving and sharing projects.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::source::{FileId, Project};

use crate::state::{Tone, app};

#[derive(Clone, Default)]
struct Hooks {
    for_links: Vec<(&'static str, &'static str, Rc<dyn Fn() -> Option<Json>>)>,
    scrubbers: Vec<Rc<dyn Fn(&mut Project)>>,
    droppers: Vec<Rc<dyn Fn(&str, &[u8]) -> bool>>,
}

thread_local! {
    static HOOKS: RefCell<Hooks> = RefCell::default();
}

/// Lets a link hold passing state, which `app().extras[key]` has when the link is opened. `what` ends the
/// sentence "The link also holds …".
pub fn add_to_links(key: &'static str, what: &'static str, state: impl Fn() -> Option<Json> + 'static) {
    HOOKS.with_borrow_mut(|hooks| hooks.for_links.push((key, what, Rc::new(state))));
}

/// Takes out of a copy of the project what must not be saved, shared or downloaded.
pub fn scrub_with(scrub: impl Fn(&mut Project) + 'static) {
    HOOKS.with_borrow_mut(|hooks| hooks.scrubbers.push(Rc::new(scrub)));
}

/// Offers each dropped or opened file, by name and bytes, to a feature, which says whether it took it.
pub fn on_file(take: impl Fn(&str, &[u8]) -> bool + 'static) {
    HOOKS.with_borrow_mut(|hooks| hooks.droppers.push(Rc::new(take)));
}

/// Opens one of our own programs as a new project, and runs it. It is saved once it is changed.
pub fn open_example(title: &str, project: Project) {
    open_new(title, project, BTreeMap::new());
    crate::running::run();
}

/// Opens a new project without running it.
pub fn open_new(title: &str, project: Project, extras: BTreeMap<String, Json>) {
    let app = app();
    crate::running::stop();
    app.project.set(Arc::new(project));
    app.extras.set(extras);
    app.report.set(None);
    app.opened.update(|count| *count += 1);
    crate::editor::show_file(FileId::MAIN);
    app.say(Tone::Plain, format!("Opened {title}"));
}

pub fn install() {
    let text = include_str!("../../../tests/cases/script/group-sum.cs");
    let hash = window().location().hash().unwrap_or_default();
    match warpscope_protocol::link::decode(&hash) {
        Ok(shared) => open_new(&shared.title, shared.project, shared.extras),
        Err(_) => open_example("Group sum", Project::single("group-sum.cs", text)),
    }
}
