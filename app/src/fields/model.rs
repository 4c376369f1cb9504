//! The script's panel, and the values that it shows.
//!
//! A value has two sources. The *live* one is what the run on the screen holds. The *planned* one is what a new run
//! would start from, and is shown while that run is not of the project in the editor.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use leptos::prelude::*;
use serde_json::{Map, Value as Json};
use warpscope_launch::{Launch, Section};
use warpscope_protocol::panel::{Describe, Field, Panel, State};

use crate::state::app;
use crate::{engine, run, widgets};

const TYPING_PAUSE: Duration = Duration::from_millis(100);

pub struct Model {
    /// Of the last code that compiled.
    pub panel: RwSignal<Arc<Panel>>,
    /// The launch's `set`, and the passwords.
    pub settings: Memo<Map<String, Json>>,
    /// What a run would start from.
    pub preview: RwSignal<State>,
}

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let settings = Memo::new(|_| {
        let launch = Launch::of(&app().project.read()).unwrap_or_default();
        let given = launch.entries(Section::Set).map(|(path, value)| (path.clone(), value.clone()));
        given.chain(app().secrets.get()).collect()
    });
    Model { panel: RwSignal::default(), settings, preview: RwSignal::default() }
});

pub fn model() -> &'static Model {
    &MODEL
}

pub fn has_fields() -> bool {
    app().language_can(|can| can.has_host_code)
}

impl Model {
    pub fn value(&self, path: &str, field: &Field) -> Json {
        let is_live = field.read_only || run::state().is_current.get();
        let value = if is_live { live_value(path) } else { self.planned_value(path) };
        value.unwrap_or_else(|| field.default.clone())
    }

    fn planned_value(&self, path: &str) -> Option<Json> {
        match self.settings.read().get(path) {
            // A file, or a struct that may leave members out: only the engine knows what that comes to.
            Some(Json::Object(_)) => {
                unsettled_value(path).or_else(|| self.preview.read().values.get(path).cloned())
            }
            setting => setting.cloned(),
        }
    }

    /// The value of one of the expressions that attributes such as `ShowIf` hold.
    pub fn expression(&self, number: u32) -> Option<u32> {
        let run = run::state();
        let planned = || self.preview.read().expressions.get(&number).copied();
        let live = || run.screen.get()?.state.expressions.get(&number).copied();

        // While the same code starts again, the run before still numbers its expressions alike.
        let has_same_code =
            || run.screen.get().is_some_and(|screen| screen.project.files == app().project.read().files);
        let is_restarting = run.is_starting.get() && has_same_code();
        if run.is_current.get() || is_restarting { live().or_else(planned) } else { planned() }
    }

    pub fn is_shown(&self, show_if: Option<u32>) -> bool {
        show_if.is_none_or(|number| self.expression(number) != Some(0))
    }

    pub fn has_scene(&self) -> bool {
        run::state().screen.get().is_some_and(|screen| screen.state.has_scene)
    }
}

/// One that the user has given, and the run has yet to report.
fn unsettled_value(path: &str) -> Option<Json> {
    run::state().unsettled.get().remove(path)
}

fn live_value(path: &str) -> Option<Json> {
    unsettled_value(path).or_else(|| run::state().screen.get()?.state.values.get(path).cloned())
}

pub fn install() {
    let model = model();
    let app = app();
    // With the project's number, so that a project with the same code is described again after the clearing.
    let code = Memo::new(move |_| (app.opened.get(), has_fields().then(|| app.project.read().files.clone())));
    let clear = move || {
        model.panel.set(Arc::default());
        model.preview.set(State::default());
    };
    Effect::watch(move || app.opened.get(), move |_, _, _| clear(), false);

    let settled = widgets::debounced(TYPING_PAUSE, move || {
        let (_, files) = code.get();
        files
    });
    engine::watch_with(
        move || settled.get().flatten().map(Describe),
        move |reply| match reply {
            Some(Ok(panel)) if panel != **model.panel.read_untracked() => model.panel.set(Arc::new(panel)),
            None => model.panel.set(Arc::default()),
            // The same panel, or code that does not compile.
            Some(_) => {}
        },
    );
}
