//! The page's side of its two workers.
//!
//! One answers questions about the text, so that the editor stays quick; the other holds the run and the
//! debugger. Each takes its questions in order, and is started again if it crashes or will not stop.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_channel::oneshot;
use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_protocol::{Ask, Failure, Progress, wire};
use wasm_bindgen::prelude::*;

use crate::shell::{self, Notice};
use crate::state::{Job, Tone, app};

/// How long a worker has to obey Stop before it is replaced.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worker {
    Language,
    Run,
}

#[wasm_bindgen(js_namespace = warpscope)]
extern "C" {
    /// `static/ts/workers.ts`.
    type Channel;

    #[wasm_bindgen(js_name = startWorker)]
    fn start_worker(name: &str, receive: &JsValue) -> Channel;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(method)]
    fn post(this: &Channel, message: &Array, transfer: &Array);

    #[wasm_bindgen(method)]
    fn terminate(this: &Channel);
}

#[derive(Default)]
struct Connection {
    channel: Option<Channel>,
    waiting: BTreeMap<u32, oneshot::Sender<Result<Vec<u8>, Failure>>>,
    last_id: u32,
    /// The questions that Stop ends, with what to call each.
    jobs: BTreeMap<u32, String>,
}

thread_local! {
    static CONNECTIONS: [RefCell<Connection>; 2] = Default::default();
}

impl Worker {
    fn with<T>(self, act: impl FnOnce(&mut Connection) -> T) -> T {
        CONNECTIONS.with(|all| act(&mut all[self as usize].borrow_mut()))
    }

    fn post(self, parts: &[JsValue], transfer: &[JsValue]) {
        self.with(|connection| {
            let channel = connection.channel.get_or_insert_with(|| {
                let receive = move |kind: String, id: u32, body: JsValue| self.receive(&kind, id, &body);
                let receive = Closure::<dyn Fn(String, u32, JsValue)>::new(receive).into_js_value();
                start_worker(&format!("{self:?}"), &receive)
            });
            channel.post(&parts.iter().collect(), &transfer.iter().collect());
        });
    }

    fn send(self, name: &str, question: &[u8]) -> (u32, oneshot::Receiver<Result<Vec<u8>, Failure>>) {
        let (sender, receiver) = oneshot::channel();
        let id = self.with(|connection| {
            connection.last_id += 1;
            connection.waiting.insert(connection.last_id, sender);
            connection.last_id
        });
        let bytes = Uint8Array::from(question);
        self.post(&["ask".into(), id.into(), name.into(), bytes.clone().into()], &[bytes.buffer().into()]);
        (id, receiver)
    }

    fn receive(self, kind: &str, id: u32, body: &JsValue) {
        match kind {
            "reply" => {
                if let Some(sender) = self.with(|connection| connection.waiting.remove(&id)) {
                    _ = sender.send(Ok(Uint8Array::new(body).to_vec()));
                }
            }
            "progress" => {
                let label = self.with(|connection| connection.jobs.get(&id).cloned());
                if let (Some(label), Ok(Progress { text, fraction })) =
                    (label, wire::decode(&Uint8Array::new(body).to_vec()))
                {
                    app().job.set(Some(Job { text: format!("{label}: {text}"), fraction }));
                }
            }
            _ => {
                let cause = body.as_string().unwrap_or_default();
                self.restart(&Failure::because(format!("the engine crashed ({cause})")));
                let text = "The engine crashed and was started again. Your work is safe.";
                shell::notify(Notice::new("crash", Tone::Warning, text));
            }
        }
    }

    fn restart(self, failure: &Failure) {
        let (channel, waiting) = self.with(|it| (it.channel.take(), std::mem::take(&mut it.waiting)));
        channel.inspect(Channel::terminate);
        for sender in waiting.into_values() {
            _ = sender.send(Err(failure.clone()));
        }
        if self == Self::Run {
            app().report.set(None);
            app().restarts.update(|count| *count += 1);
        }
    }

    /// Sends a question at once. Its reply comes after those of the questions before it.
    pub fn ask<A: Ask>(self, question: A) -> impl Future<Output = Result<A::Reply, Failure>> {
        let (_, receiver) = self.send(A::NAME, &wire::encode(&question));
        async move { wire::decode(&receiver.await.unwrap_or(Err(Failure::Cancelled))?)? }
    }

    /// Keeps a signal at the reply to a question that depends on other signals. Only one is on its way at a
    /// time, and of those that come up meanwhile only the last is sent. No question gives `None`.
    pub fn watch<A: Ask>(self, question: impl Fn() -> Option<A> + 'static) -> Watched<A::Reply>
    where
        A::Reply: Send + Sync,
    {
        let reply = RwSignal::new(None);
        self.watch_with(question, move |it| _ = reply.try_set(it.map(|it| it.map(Arc::new))));
        reply.read_only()
    }

    /// Like [`Worker::watch`], but hands each reply to a function.
    pub fn watch_with<A: Ask>(
        self,
        question: impl Fn() -> Option<A> + 'static,
        receive: impl Fn(Option<Result<A::Reply, Failure>>) + Clone + 'static,
    ) {
        let alive = StoredValue::new(());
        follow(question, move |question| {
            let reply = question.map(|question| self.ask(question));
            let receive = receive.clone();
            async move {
                let reply = match reply {
                    Some(reply) => Some(reply.await),
                    None => None,
                };
                if !alive.is_disposed() {
                    receive(reply);
                }
            }
        });
    }
}

/// Does some slow work for each value that depends on signals: one at a time, and of the values that come up
/// meanwhile only for the last. The work may outlive its view, so it should use `try_set`.
pub fn follow<T: 'static, F: Future<Output = ()>>(
    value: impl Fn() -> T + 'static,
    work: impl Fn(T) -> F + Clone + 'static,
) {
    let next = StoredValue::new_local(None::<T>);
    let is_working = StoredValue::new(false);
    Effect::new(move || {
        next.set_value(Some(value()));
        if is_working.try_update_value(|it| std::mem::replace(it, true)) == Some(false) {
            let work = work.clone();
            spawn_local(async move {
                while let Some(value) = next.try_update_value(Option::take).flatten() {
                    work(value).await;
                }
                is_working.try_set_value(false);
            });
        }
    });
}

pub type Watched<T> = ReadSignal<Option<Result<Arc<T>, Failure>>>;

/// Asks the run worker something that the user waits for: the status bar shows `label` and the progress, and
/// Stop ends it.
pub async fn job<A: Ask>(label: &str, question: A) -> Result<A::Reply, Failure> {
    wire::decode(&job_encoded(label, A::NAME, wire::encode(&question)).await?)?
}

async fn job_encoded(label: &str, name: &str, question: Vec<u8>) -> Result<Vec<u8>, Failure> {
    let show_first = || {
        let text = Worker::Run.with(|connection| connection.jobs.values().next().cloned());
        app().job.set(text.map(|text| Job { text, fraction: None }));
    };
    let (id, receiver) = Worker::Run.send(name, &question);
    Worker::Run.with(|connection| connection.jobs.insert(id, label.into()));
    show_first();
    let reply = receiver.await.unwrap_or(Err(Failure::Cancelled));
    Worker::Run.with(|connection| connection.jobs.remove(&id));
    show_first();
    reply
}

/// Cancels everything that the run worker has been asked.
pub fn cancel() {
    let Some(last) = Worker::Run.with(|connection| connection.waiting.keys().next_back().copied()) else {
        return;
    };
    Worker::Run.post(&["cancel".into(), last.into()], &[]);
    let restarts = app().restarts.get_untracked();
    let replace_if_stuck = move || {
        let is_stuck = Worker::Run.with(|connection| connection.waiting.range(..=last).next().is_some());
        if is_stuck && restarts == app().restarts.get_untracked() {
            Worker::Run.restart(&Failure::Cancelled);
        }
    };
    set_timeout(replace_if_stuck, PATIENCE);
}

/// Moves an object, such as an `OffscreenCanvas`, to the run worker, where it becomes the global `name`.
pub fn transfer(name: &str, object: &JsValue) {
    Worker::Run.post(&["keep".into(), 0.into(), name.into(), object.clone()], std::slice::from_ref(object));
}
