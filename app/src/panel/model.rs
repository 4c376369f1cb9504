//! What the panel's views share: the panel, the values that it shows, and how they relate to the last run.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::{Map, Value as Json};
use warpscope_base::source::{Language, Project};
use warpscope_data::units::System;
use warpscope_protocol::panel::{Describe, Field, Inspect, Panel, State};
use warpscope_protocol::run::{Ending, OutputInfo};

use super::launch;
use crate::engine::Worker;
use crate::state::app;
use crate::widgets;

pub struct Model {
    /// Of the last code that compiled.
    pub panel: RwSignal<Arc<Panel>>,
    /// The launch's `set`, and the passwords.
    pub settings: Memo<Map<String, Json>>,
    /// What a run would start from.
    pub preview: RwSignal<State>,
    /// The last run's state, and the number of that run.
    pub live: RwSignal<Option<(u32, State)>>,
    /// Values on their way to the live run.
    pub pending: RwSignal<BTreeMap<String, Json>>,
    /// The project as the last run has it.
    pub ran: RwSignal<Arc<Project>>,
    /// A run has started, and its report has not come.
    pub is_starting: RwSignal<bool>,
    /// The last run finished, and is of the project as it is now, so the panel can go on with it.
    pub is_current: Memo<bool>,
    /// Counts reports, after each of which any array may have changed.
    pub reports: RwSignal<u32>,
    /// Counts reports and frames.
    pub changes: RwSignal<u32>,
    pub units: RwSignal<System>,
}

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let (ran, is_starting) = (RwSignal::<Arc<Project>>::default(), RwSignal::new(false));
    let settings = Memo::new(|_| {
        let set = launch::parse(&app().project.read()).and_then(|mut launch| launch.remove("set"));
        let mut settings = if let Some(Json::Object(set)) = set { set } else { Map::new() };
        settings.extend(app().secrets.get());
        settings
    });
    let is_current = Memo::new(move |_| {
        let is_finished = app().report.read().as_ref().is_some_and(|it| it.ending == Ending::Finished);
        let (ran, project) = (ran.get(), app().project.get());
        is_finished && !is_starting.get() && ran.files == project.files && ran.launch == project.launch
    });
    Model {
        panel: RwSignal::default(),
        settings,
        preview: RwSignal::default(),
        live: RwSignal::default(),
        pending: RwSignal::default(),
        ran,
        is_starting,
        is_current,
        reports: RwSignal::default(),
        changes: RwSignal::default(),
        units: RwSignal::default(),
    }
});

pub fn model() -> &'static Model {
    &MODEL
}

pub fn is_script() -> bool {
    app().language.get() == Some(Language::Script)
}

/// An output of the last run.
pub fn output(name: &str) -> Option<OutputInfo> {
    app().report.read().as_ref()?.outputs.iter().find(|output| output.name == name).cloned()
}

impl Model {
    fn with_live<T>(&self, read: impl FnOnce(&State) -> Option<T>) -> Option<T> {
        self.live.read().as_ref().and_then(|(_, state)| read(state))
    }

    fn is_live(&self) -> bool {
        self.is_current.get() && self.live.read().as_ref().is_some_and(|(run, _)| *run == app().runs.get())
    }

    pub fn value(&self, path: &str, field: &Field) -> Json {
        let live = || {
            self.pending
                .read()
                .get(path)
                .cloned()
                .or_else(|| self.with_live(|it| it.values.get(path).cloned()))
        };
        let planned = || match self.settings.read().get(path) {
            // A file, or a struct that may leave members out.
            Some(Json::Object(_)) => {
                self.pending.read().get(path).or(self.preview.read().values.get(path)).cloned()
            }
            setting => setting.cloned(),
        };
        let value = if field.read_only || self.is_live() { live() } else { planned() };
        value.unwrap_or_else(|| field.default.clone())
    }

    pub fn expression(&self, number: u32) -> Option<u32> {
        let planned = || self.preview.read().expressions.get(&number).copied();
        let has_same_code = self.ran.read().files == app().project.read().files;
        let is_catching_up = has_same_code && self.is_starting.get();
        let live = || self.with_live(|it| it.expressions.get(&number).copied());
        if self.is_live() || is_catching_up { live().or_else(planned) } else { planned() }
    }

    pub fn is_shown(&self, show_if: Option<u32>) -> bool {
        show_if.is_none_or(|number| self.expression(number) != Some(0))
    }

    pub fn has_scene(&self) -> bool {
        self.with_live(|it| Some(it.has_scene)) == Some(true)
    }
}

pub fn install() {
    let (model, app) = (model(), app());
    let clear = move || {
        model.panel.set(Arc::default());
        model.live.set(None);
        model.preview.set(State::default());
        model.pending.set(BTreeMap::new());
    };
    let code = Memo::new(move |_| (app.opened.get(), is_script().then(|| app.project.read().files.clone())));
    Effect::watch(move || app.opened.get(), move |_, _, _| clear(), false);
    let settled = widgets::debounced(Duration::from_millis(100), move || code.get().1);
    Worker::Language.watch_with(
        move || settled.get().flatten().map(Describe),
        move |reply| match reply {
            Some(Ok(panel)) if panel != **model.panel.read_untracked() => model.panel.set(Arc::new(panel)),
            None => model.panel.set(Arc::default()),
            _ => {}
        },
    );
    Effect::new(move || {
        if app.runs.get() > 0 {
            model.ran.set(app.project.get_untracked());
            model.is_starting.set(true);
        }
    });
    Effect::new(move || {
        let has_report = app.report.read().is_some();
        model.is_starting.set(false);
        model.reports.update(|count| *count += 1);
        model.changes.update(|count| *count += 1);
        if has_report && untrack(is_script) { spawn_local(inspect()) } else { model.live.set(None) }
    });
}

async fn inspect() {
    let (model, run) = (model(), app().runs.get_untracked());
    let (sent, is_settled) = (model.pending.get_untracked(), super::actions::is_idle());
    if let Ok(state) = Worker::Run.ask(Inspect).await
        && run == app().runs.get_untracked()
    {
        model.live.set(Some((run, state)));
        if is_settled {
            model.pending.update(|pending| pending.retain(|path, value| sent.get(path) != Some(value)));
        }
    }
}
