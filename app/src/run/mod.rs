//! The run controller's place in the page: it gives the controller its worker, its clock and its inputs, and gives
//! views its state as signals. Views read [`state`], and send it intentions through [`intend`].

mod state;

use std::cell::RefCell;

use futures_channel::oneshot;
use gloo::render::{AnimationFrame, request_animation_frame};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use warpscope_base::action::Action;
pub use warpscope_controller::{Bookmark, Claim, Controller, Cue, Stamped, Subject};
use warpscope_controller::{Inputs, Order};
use warpscope_protocol::{Ask, Failure};
use wasm_bindgen::JsValue;

pub use self::state::state;
use crate::engine::{self, Message, Receiver, Watched, Worker};
use crate::state::app;

thread_local! {
    static CONTROLLER: RefCell<Controller> = RefCell::default();
    static WORKER: Worker = const { Worker::new("Run", receive) };
    static LISTENERS: RefCell<Vec<fn(&Cue)>> = RefCell::default();
    static ALARM: RefCell<Option<Alarm>> = const { RefCell::new(None) };
    /// The request to be called before the screen's next refresh.
    static NEXT_REFRESH: RefCell<Option<AnimationFrame>> = const { RefCell::new(None) };
}

struct Alarm {
    deadline: f64,
    /// Dropping it cancels it.
    _timer: Timeout,
}

pub fn install() {
    state();
    Effect::new(|| {
        // Read here only to be tracked.
        inputs();
        catch_up();
    });
}

/// Listeners are called at once, so they may send intentions of their own.
pub fn on_cue(listener: fn(&Cue)) {
    LISTENERS.with_borrow_mut(|listeners| listeners.push(listener));
}

/// In milliseconds.
fn now() -> f64 {
    window().performance().map_or(0.0, |clock| clock.now())
}

fn inputs() -> Inputs {
    let app = app();
    Inputs {
        project: app.project_to_run.get(),
        is_refitting: app.project.read().files != app.fitted.read().files,
        wants_gpu: app.wants_gpu.get(),
        is_trusted: app.trusted.get(),
        max_steps: app.max_steps.get(),
        simulated_kernels: app.simulated_kernels.get(),
        model: app.model.get(),
        breakpoints: app.breakpoints.get(),
        watches: app.watches.get(),
        frames_per_second: app.frames_per_second.get(),
        workload: app.workload.get(),
    }
}

/// Tells the controller something, and carries out what follows from it.
pub fn intend<T>(intention: impl FnOnce(&mut Controller) -> T) -> T {
    refresh_inputs();
    let result = CONTROLLER.with_borrow_mut(intention);
    carry_out();
    result
}

/// Gives the controller the present time and inputs, with no intention.
fn catch_up() {
    intend(|_| {});
}

/// Moves a control: `store` puts its value into the project, and the run gets the same as an action.
pub fn change(
    action: Action,
    restarts: bool,
    store: impl FnOnce() -> Result<(), String>,
) -> Result<(), String> {
    refresh_inputs();
    store()?;
    let changed = app().project_to_run.get_untracked();
    CONTROLLER.with_borrow_mut(|controller| controller.change(action, changed, restarts));
    carry_out();
    Ok(())
}

fn refresh_inputs() {
    let inputs = untrack(inputs);
    CONTROLLER.with_borrow_mut(|controller| controller.update(now(), inputs));
}

fn carry_out() {
    let orders = CONTROLLER.with_borrow_mut(Controller::take_orders);
    CONTROLLER.with_borrow(|controller| {
        state().follow(controller);
        if let Some(deadline) = controller.next_deadline() {
            wake_at(deadline);
        }
        if controller.waits_for_refresh() {
            wait_for_refresh();
        }
    });

    let mut cues = Vec::new();
    for order in orders {
        match order {
            Order::Ask { ticket, name, question } => {
                WORKER.with(|worker| worker.ask(ticket, name, &question))
            }
            Order::Cancel(ticket) => WORKER.with(|worker| worker.cancel(ticket)),
            Order::ReplaceWorker => WORKER.with(Worker::terminate),
            Order::Say(status) => app().show_status(status),
            Order::Cue(cue) => cues.push(cue),
        }
    }

    // Last, so that a listener's own orders follow these.
    for cue in &cues {
        for listener in LISTENERS.with_borrow(Vec::clone) {
            untrack(|| listener(cue));
        }
    }
}

/// An earlier alarm serves too, since the controller then names its next deadline again.
fn wake_at(deadline: f64) {
    if ALARM.with_borrow(|alarm| alarm.as_ref().is_some_and(|alarm| alarm.deadline <= deadline)) {
        return;
    }
    let timer = Timeout::new((deadline - now()).ceil() as u32, || {
        ALARM.set(None);
        catch_up();
    });
    ALARM.set(Some(Alarm { deadline, _timer: timer }));
}

fn wait_for_refresh() {
    if NEXT_REFRESH.with_borrow(Option::is_some) {
        return;
    }
    let request = request_animation_frame(|time| {
        NEXT_REFRESH.set(None);
        intend(|controller| controller.screen_refreshes(time));
    });
    NEXT_REFRESH.set(Some(request));
}

fn receive(message: Message) {
    intend(|controller| match message {
        Message::Reply(ticket, reply) => controller.receive(ticket, reply),
        Message::Progress(ticket, progress) => controller.receive_progress(ticket, progress),
        Message::Crash(failure) => {
            WORKER.with(Worker::terminate);
            controller.lose_worker(failure);
        }
    });
}

/// Asks something that the user waits for: the status bar shows `label` and the progress, and Stop ends it.
pub async fn errand<A: Ask>(label: &str, question: A) -> Result<A::Reply, Failure> {
    let (sender, receiver) = oneshot::channel();
    intend(|controller| controller.errand(label, question, |reply| _ = sender.send(reply)));
    receiver.await.unwrap_or(Err(Failure::Cancelled))
}

/// Looks at the run or the session on the screen. `None` if there is none, or another by the time of the reply.
pub async fn read<A: Ask>(subject: Subject, question: A) -> Option<Result<A::Reply, Failure>> {
    let (sender, receiver) = oneshot::channel();
    intend(|controller| controller.read(subject, question, |reply| _ = sender.send(reply)));
    receiver.await.ok().filter(|reply| !matches!(reply, Err(Failure::Cancelled)))
}

/// Keeps a signal at the reply to a read that depends on other signals.
pub fn watch<A: Ask>(subject: Subject, question: impl Fn() -> Option<A> + 'static) -> Watched<A::Reply>
where
    A::Reply: Send + Sync,
{
    let (reply, receive) = engine::watched();
    watch_with(subject, question, receive);
    reply
}

/// Like [`watch`], but hands each reply to a function. It asks again for each new run or session.
pub fn watch_with<A: Ask>(
    subject: Subject,
    question: impl Fn() -> Option<A> + 'static,
    receive: impl Receiver<A::Reply>,
) {
    let question = move || {
        match subject {
            Subject::Run => state().is_starting.track(),
            Subject::Session => state().session_number.track(),
        }
        question()
    };
    engine::keep_asking(question, async move |question| read(subject, question).await, receive);
}

/// Moves an object, such as an `OffscreenCanvas`, to the run worker, where it becomes the global `name`.
pub fn transfer(name: &str, object: &JsValue) {
    WORKER.with(|worker| worker.keep(name, object));
}
