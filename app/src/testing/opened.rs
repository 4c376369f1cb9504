//! A test as the project's launch, where the controls edit it and the debugger runs it. The project's own launch
//! waits among its extras.

use std::sync::Arc;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use warpscope_base::source::{Project, SourceFile};
use warpscope_launch::case;
use warpscope_protocol::testing::{Home, Test};

use crate::notices::{self, Notice};
use crate::projects;
use crate::state::{Tone, app};

const EXTRA: &str = "tests";
pub const TOPIC: &str = "tests";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    pub test: String,
    /// The test's text when it was opened or last saved.
    as_kept: String,
    own_launch: String,
}

impl Opened {
    pub fn now() -> Option<Self> {
        Self::deserialize(app().extras.read().get(EXTRA)?).ok()
    }

    pub fn is_edited(&self) -> bool {
        app().project.read().launch.text != self.as_kept
    }

    fn store(&self) {
        app().extras.write().insert(EXTRA.into(), json!(self));
    }
}

/// The project as it would be with no test open.
pub fn with_own_launch() -> Arc<Project> {
    let mut project = app().project.get();
    if let Some(opened) = Opened::now() {
        Arc::make_mut(&mut project).launch.text = opened.own_launch;
    }
    project
}

pub fn open(test: &Test) {
    if test.home == Home::Launch {
        return close();
    }
    offer_edits_back();
    show(&test.name, &test.launch, &test.launch);
}

/// `text` becomes the launch. It differs from `as_kept` by the user's edits.
fn show(test: &str, as_kept: &str, text: &str) {
    let own_launch = projects::hidden_in(&with_own_launch()).launch.text;
    Opened { test: test.into(), as_kept: as_kept.into(), own_launch }.store();
    set_launch(text);
}

pub fn close() {
    let Some(opened) = Opened::now() else { return };
    offer_edits_back();
    app().extras.write().remove(EXTRA);
    set_launch(&opened.own_launch);
}

/// Puts the launch, as it has been edited, in the open case's place.
pub fn save() {
    let Some(opened) = Opened::now() else { return };
    let text = projects::hidden_in(&app().project.read()).launch.text;
    if !case::is_case(&text) {
        let problem = format!("{} was not saved: a test needs an `expect`.", opened.test);
        return notices::notify(Notice::new(TOPIC, Tone::Error, problem));
    }
    app().edit(|project| case::keep(project, &SourceFile::new(&opened.test, &text)));
    Opened { as_kept: text, ..opened }.store();
}

/// Has the launch follow a test that has got another text, unless the user has changed the launch too.
pub fn follow(test: &Test) {
    if Opened::now().is_some_and(|opened| opened.test == test.name && !opened.is_edited()) {
        open(test);
    }
}

fn set_launch(text: &str) {
    if app().project.read().launch.text != text {
        app().edit(|project| project.launch.text = text.into());
    }
}

/// For when the launch is about to be replaced.
fn offer_edits_back() {
    let Some(opened) = Opened::now().filter(Opened::is_edited) else { return };
    let edited = app().project.read().launch.text.clone();
    let text = format!("Your changes to {} were not saved.", opened.test);
    let restore = move || show(&opened.test, &opened.as_kept, &edited);
    notices::notify(Notice::new(TOPIC, Tone::Warning, text).action("Bring them back", restore));
}
