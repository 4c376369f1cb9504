//! The page's side of its two workers.
//!
//! One answers questions about the text, so that the editor stays quick, and anybody may ask it. The other holds
//! the run and the debugger, and only `run` talks to it. Each takes its questions in order, and is started again
//! if it crashes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use futures_channel::oneshot;
use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_protocol::{Ask, Failure, Progress, wire};
use wasm_bindgen::prelude::*;

use crate::notices::{self, Notice};
use crate::state::Tone;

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

pub enum Message {
    Reply(u32, Vec<u8>),
    Progress(u32, Progress),
    /// The next question starts another worker.
    Crash(Failure),
}

/// It starts with its first message.
pub struct Worker {
    name: &'static str,
    receive: fn(Message),
    channel: RefCell<Option<Channel>>,
}

impl Worker {
    pub const fn new(name: &'static str, receive: fn(Message)) -> Self {
        Self { name, receive, channel: RefCell::new(None) }
    }

    fn post(&self, parts: &[JsValue], transfer: &[JsValue]) {
        let start = || {
            let receive = self.receive;
            let listener = move |kind: String, id: u32, body: JsValue| {
                read(&kind, id, &body).into_iter().for_each(receive)
            };
            start_worker(self.name, &Closure::<dyn Fn(String, u32, JsValue)>::new(listener).into_js_value())
        };
        self.channel
            .borrow_mut()
            .get_or_insert_with(start)
            .post(&parts.iter().collect(), &transfer.iter().collect());
    }

    pub fn ask(&self, id: u32, name: &str, question: &[u8]) {
        let bytes = Uint8Array::from(question);
        self.post(&["ask".into(), id.into(), name.into(), bytes.clone().into()], &[bytes.buffer().into()]);
    }

    /// Makes it give up this question and those before it.
    pub fn cancel(&self, id: u32) {
        self.post(&["cancel".into(), id.into()], &[]);
    }

    /// Moves an object to it, where that becomes the global `name`.
    pub fn keep(&self, name: &str, object: &JsValue) {
        self.post(&["keep".into(), 0.into(), name.into(), object.clone()], std::slice::from_ref(object));
    }

    pub fn terminate(&self) {
        self.channel.take().inspect(Channel::terminate);
    }
}

fn read(kind: &str, id: u32, body: &JsValue) -> Option<Message> {
    match kind {
        "reply" => Some(Message::Reply(id, Uint8Array::new(body).to_vec())),
        "progress" => Some(Message::Progress(id, wire::decode(&Uint8Array::new(body).to_vec()).ok()?)),
        _ => {
            let text = "The engine crashed and was started again. Your work is safe.";
            notices::notify(Notice::new("crash", Tone::Warning, text));
            let cause = body.as_string().unwrap_or_default();
            Some(Message::Crash(Failure::because(format!("the engine crashed ({cause})"))))
        }
    }
}

#[derive(Default)]
struct Questions {
    waiting: BTreeMap<u32, oneshot::Sender<Result<Vec<u8>, Failure>>>,
    last_id: u32,
}

thread_local! {
    static LANGUAGE: Worker = const { Worker::new("Language", receive) };
    static QUESTIONS: RefCell<Questions> = RefCell::default();
}

fn receive(message: Message) {
    QUESTIONS.with_borrow_mut(|Questions { waiting, .. }| match message {
        Message::Reply(id, reply) => _ = waiting.remove(&id).map(|sender| sender.send(Ok(reply))),
        Message::Progress(..) => {}
        Message::Crash(failure) => {
            LANGUAGE.with(Worker::terminate);
            std::mem::take(waiting).into_values().for_each(|sender| _ = sender.send(Err(failure.clone())));
        }
    });
}

fn send(name: &str, question: &[u8]) -> oneshot::Receiver<Result<Vec<u8>, Failure>> {
    let (sender, receiver) = oneshot::channel();
    let id = QUESTIONS.with_borrow_mut(|questions| {
        questions.last_id += 1;
        questions.waiting.insert(questions.last_id, sender);
        questions.last_id
    });
    LANGUAGE.with(|worker| worker.ask(id, name, question));
    receiver
}

/// Asks the language worker at once. Its reply comes after those of the questions before it.
pub fn ask<A: Ask>(question: A) -> impl Future<Output = Result<A::Reply, Failure>> {
    let receiver = send(A::NAME, &wire::encode(&question));
    async move { wire::decode(&receiver.await.unwrap_or(Err(Failure::Cancelled))?)? }
}

/// Keeps a signal at the language worker's reply to a question that depends on other signals.
pub fn watch<A: Ask>(question: impl Fn() -> Option<A> + 'static) -> Watched<A::Reply>
where
    A::Reply: Send + Sync,
{
    let (reply, receive) = watched();
    watch_with(question, receive);
    reply
}

/// Like [`watch`], but hands each reply to a function.
pub fn watch_with<A: Ask>(question: impl Fn() -> Option<A> + 'static, receive: impl Receiver<A::Reply>) {
    keep_asking(question, async |question| Some(ask(question).await), receive);
}

pub type Watched<T> = ReadSignal<Option<Result<Arc<T>, Failure>>>;

/// Takes each reply to a watched question, or `None` when there is no question.
pub trait Receiver<T>: Fn(Option<Result<T, Failure>>) + Clone + 'static {}

impl<T, F: Fn(Option<Result<T, Failure>>) + Clone + 'static> Receiver<T> for F {}

/// A signal, and the receiver that sets it.
pub fn watched<T: Send + Sync + 'static>() -> (Watched<T>, impl Receiver<T>) {
    let reply = RwSignal::new(None);
    let receive = move |received: Option<Result<T, Failure>>| {
        reply.try_set(received.map(|result| result.map(Arc::new)));
    };
    (reply.read_only(), receive)
}

/// Only one question is on its way at a time, and of those that come up meanwhile only the last is sent. One for
/// which `ask` gives nothing leaves the receiver as it is.
pub fn keep_asking<A: Ask>(
    question: impl Fn() -> Option<A> + 'static,
    ask: impl AsyncFn(A) -> Option<Result<A::Reply, Failure>> + Copy + 'static,
    receive: impl Receiver<A::Reply>,
) {
    let alive = StoredValue::new(());
    follow(question, move |question| {
        let receive = receive.clone();
        async move {
            let reply = match question {
                Some(question) => ask(question).await.map(Some),
                None => Some(None),
            };
            if !alive.is_disposed() {
                reply.into_iter().for_each(receive);
            }
        }
    });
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
