//! The controller's state, as signals that change only when their part of it does.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::finding::Finding;
use warpscope_controller::{Busy, Checked, Claim, Controller, Gpu, Now, Session, Shown, Stamped};
use warpscope_launch::recording::Change;
use warpscope_protocol::Failure;
use warpscope_protocol::check::Comparison;
use warpscope_protocol::debug::{Cell, Direction, Inspection, Watchpoint};
use warpscope_protocol::queues::RecordedWorkload;
use warpscope_protocol::run::{Device, RunReport};

use crate::state::app;

/// A signal that views can read, and not write.
pub struct Mirror<T>(RwSignal<T>);

impl<T: Default + Send + Sync + 'static> Default for Mirror<T> {
    fn default() -> Self {
        Self(RwSignal::default())
    }
}

impl<T: Clone + Send + Sync + 'static> Mirror<T> {
    pub fn get(&self) -> T {
        self.0.get()
    }

    pub fn get_untracked(&self) -> T {
        self.0.get_untracked()
    }

    pub fn track(&self) {
        self.0.track();
    }

    /// Sets it, unless it has that value already.
    fn follow(&self, value: T)
    where
        T: PartialEq,
    {
        if *self.0.read_untracked() != value {
            self.0.set(value);
        }
    }
}

impl<T: Send + Sync + 'static> Mirror<Option<Arc<T>>> {
    /// A new value counts as a change even where it equals the last, since it is of another moment.
    fn share(&self, value: Option<&Arc<T>>) {
        if self.0.read_untracked().as_ref().map(Arc::as_ptr) != value.map(Arc::as_ptr) {
            self.0.set(value.cloned());
        }
    }
}

type Shared<T> = Mirror<Option<Arc<T>>>;

/// Each field is the controller's part of that name.
#[derive(Default)]
pub struct State {
    pub gpu: Mirror<Gpu>,
    pub now: Mirror<Now>,
    pub busy: Mirror<Option<Busy>>,
    pub can_stop: Mirror<bool>,

    pub runs: Mirror<u32>,
    pub is_starting: Mirror<bool>,
    pub is_current: Mirror<bool>,
    pub screen: Shared<Shown>,
    /// Counts screens, after each of which any array may have changed.
    pub screens: Mirror<u32>,
    pub changes: Mirror<u32>,
    pub unsettled: Mirror<BTreeMap<String, Json>>,
    pub refusal: Shared<Stamped<Vec<Finding>>>,
    pub is_playing: Mirror<bool>,
    pub rate: Mirror<Option<f64>>,

    pub checked: Shared<Stamped<Checked>>,
    pub compared: Shared<Stamped<Comparison>>,
    pub workload: Shared<Stamped<Result<RecordedWorkload, Failure>>>,

    /// The debugger's session, as it was when it opened. Its parts that change follow.
    pub session: Mirror<Option<Session>>,
    pub session_number: Mirror<Option<u32>>,
    pub here: Shared<Inspection>,
    pub before: Shared<Inspection>,
    pub stop_message: Mirror<Option<String>>,
    pub call: Mirror<usize>,
    pub cell: Mirror<Option<Cell>>,
    pub watchpoints: Mirror<Vec<Watchpoint>>,
    pub playing: Mirror<Option<Direction>>,
}

static STATE: LazyLock<State> = LazyLock::new(State::default);

pub fn state() -> &'static State {
    &STATE
}

impl State {
    pub(super) fn follow(&self, controller: &Controller) {
        self.gpu.follow(controller.gpu().clone());
        self.now.follow(controller.now());
        self.busy.follow(controller.busy());
        self.can_stop.follow(controller.can_stop());

        self.runs.follow(controller.runs());
        self.is_starting.follow(controller.is_starting());
        self.is_current.follow(controller.is_current());
        self.screen.share(controller.screen());
        self.screens.follow(controller.screens());
        self.changes.follow(controller.changes());
        self.unsettled.follow(controller.unsettled().clone());
        self.refusal.share(controller.refusal());
        self.is_playing.follow(controller.is_playing());
        self.rate.follow(controller.rate());

        self.checked.share(controller.checked());
        self.compared.share(controller.compared());
        self.workload.share(controller.workload());

        self.playing.follow(controller.playing());
        match controller.session() {
            // Views keep to the session before until this one stands somewhere.
            Some(Session { here: None, .. }) => {}
            session => self.follow_session(session),
        }
    }

    fn follow_session(&self, session: Option<&Session>) {
        let number = session.map(|session| session.number);
        if self.session_number.get_untracked() != number {
            self.session.0.set(session.cloned());
        }
        self.session_number.follow(number);
        self.here.share(session.and_then(|session| session.here.as_ref()));
        self.before.share(session.and_then(|session| session.before.as_ref()));
        self.stop_message.follow(session.and_then(|session| session.stop_message.clone()));
        self.call.follow(session.map_or(0, |session| session.call));
        self.cell.follow(session.and_then(|session| session.cell));
        self.watchpoints.follow(session.map_or(Vec::new(), |session| session.watchpoints.clone()));
    }

    /// The report of the run on the screen.
    pub fn report(&self) -> Option<Arc<RunReport>> {
        self.screen.get().map(|screen| screen.report.clone())
    }

    /// What has made a result stale, if anything.
    pub fn change_since(&self, claim: Claim) -> Option<Change> {
        claim.change(self.now.get())
    }

    pub fn has_gpu(&self) -> bool {
        matches!(self.gpu.get(), Gpu::Found(_))
    }

    /// The one that the user has chosen, or the simulator where there is no GPU.
    pub fn device(&self) -> Device {
        if self.has_gpu() && app().wants_gpu.get() { Device::Gpu } else { Device::Simulator }
    }
}
