//! Carries what the user does in the panel to the run, one question at a time.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::Value as Json;
use warpscope_protocol::panel::{Act, Action};
use warpscope_protocol::run::Ending;

use super::model::model;
use super::{animation, settings};
use crate::state::{Tone, app};
use crate::{engine, running, widgets};

/// A start that takes longer than this is not repeated unasked.
const QUICK_SECONDS: f64 = 3.0;

#[derive(Default)]
struct Queue {
    actions: Vec<Action>,
    wants_restart: bool,
    is_served: bool,
    is_sending: bool,
    is_slow_to_start: bool,
}

thread_local!(static QUEUE: RefCell<Queue> = RefCell::default());

pub fn install() {
    Effect::watch(
        || model().is_starting.get(),
        |is_starting, _, _| {
            let report = app().report.get_untracked().filter(|_| !is_starting);
            let is_slow =
                report.is_some_and(|it| it.ending == Ending::Stopped || it.stats.seconds > QUICK_SECONDS);
            QUEUE.with_borrow_mut(|queue| queue.is_slow_to_start = is_slow);
        },
        false,
    );
    running::on_stop(
        || app().job.read().is_some(),
        || QUEUE.with_borrow_mut(|it| (it.actions, it.wants_restart) = (Vec::new(), false)),
    );
}

/// Whether the run has all that the user did.
pub fn is_idle() -> bool {
    QUEUE.with_borrow(|queue| queue.actions.is_empty() && !queue.wants_restart && !queue.is_sending)
}

/// Gives a field a value: in the launch, and in the run.
pub fn set(path: &str, value: Json) {
    let Some(field) = model().panel.read_untracked().field(path).cloned() else { return };
    model().pending.update(|pending| drop(pending.insert(path.into(), value.clone())));
    let stored = Some(value.clone()).filter(|value| *value != field.default);
    apply(Action::Set { path: path.into(), value }, field.restarts, || settings::store(path, stored));
}

/// Changes the launch by `store`, and makes the same change in the run: by `action`, or by starting again.
pub fn apply(action: Action, restarts: bool, store: impl FnOnce() -> Result<(), String>) {
    let goes_on = model().is_current.get_untracked() && !restarts;
    if let Err(problem) = store() {
        return app().say(Tone::Error, problem);
    }
    if goes_on {
        model().ran.set(app().project.get_untracked());
        send(action);
    } else {
        restart();
    }
}

pub fn restart() {
    if QUEUE.with_borrow(|queue| queue.is_slow_to_start) {
        return app().say(Tone::Plain, "The change takes effect with the next run");
    }
    QUEUE.with_borrow_mut(|queue| queue.wants_restart = true);
    serve();
}

pub fn send(action: Action) {
    let is_behind = !model().is_current.get_untracked() && !model().is_starting.get_untracked();
    QUEUE.with_borrow_mut(|queue| {
        queue.wants_restart |= is_behind;
        // Of a slider's values, only the last matters.
        queue.actions.pop_if(|last| matches!((&*last, &action), (Action::Set { path: a, .. }, Action::Set { path: b, .. }) if a == b));
        queue.actions.push(action);
    });
    serve();
}

/// Starts the one loop that sends restarts, actions and frames, unless it is going.
pub fn serve() {
    if QUEUE.with_borrow_mut(|queue| std::mem::replace(&mut queue.is_served, true)) {
        return;
    }
    spawn_local(async {
        while !is_idle() || animation::wants_frame() {
            if app().job.read_untracked().is_some() || model().is_starting.get_untracked() {
                widgets::sleep(Duration::from_millis(10)).await;
            } else if QUEUE.with_borrow_mut(|queue| std::mem::take(&mut queue.wants_restart)) {
                QUEUE.with_borrow_mut(|queue| {
                    queue.actions.retain(|it| matches!(it, Action::Call(_) | Action::SetWord { .. }))
                });
                model().is_starting.set(true);
                running::run();
            } else {
                send_queued().await;
                animation::frame().await;
            }
        }
        QUEUE.with_borrow_mut(|queue| queue.is_served = false);
    });
}

async fn send_queued() {
    let actions = QUEUE.with_borrow_mut(|queue| std::mem::take(&mut queue.actions));
    let before = app().report.get_untracked().filter(|report| report.ending == Ending::Finished);
    let Some(before) = before.filter(|_| !actions.is_empty()) else { return };
    let (run, is_call) = (app().runs.get_untracked(), actions.iter().any(|it| matches!(it, Action::Call(_))));
    QUEUE.with_borrow_mut(|queue| queue.is_sending = true);
    let reply = engine::job("Running", Act { actions, wants_report: true }).await;
    QUEUE.with_borrow_mut(|queue| queue.is_sending = false);
    match reply {
        _ if run != app().runs.get_untracked() => {}
        Ok(Some(report)) if is_call || report.ending != Ending::Finished => {
            // The status line gives the time of this call, and the report that of the whole run.
            let mut call = report.clone();
            call.stats.seconds = (report.stats.seconds - before.stats.seconds).max(0.0);
            running::show_outcome(Ok(call));
            app().report.set(Some(Arc::new(report)));
        }
        Ok(report) => app().report.set(report.map(Arc::new)),
        Err(failure) => app().say_failure(&failure),
    }
}
