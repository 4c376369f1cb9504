//! A worker that runs the engine. Its messages are described in `app/worker/src/main.rs`.

use std::cell::RefCell;

use js_sys::{Array, Uint8Array};
use warpscope_protocol::{Failure, Progress, wire};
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

/// From a worker. The number is that of the question.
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
        if let Some(channel) = self.channel.take() {
            channel.terminate();
        }
    }

    fn post(&self, parts: &[JsValue], transfer: &[JsValue]) {
        let mut channel = self.channel.borrow_mut();
        let channel = channel.get_or_insert_with(|| self.start());
        channel.post(&parts.iter().collect(), &transfer.iter().collect());
    }

    fn start(&self) -> Channel {
        let receive = self.receive;
        let listener = move |kind: String, id: u32, body: JsValue| match kind.as_str() {
            "reply" => receive(Message::Reply(id, Uint8Array::new(&body).to_vec())),
            "progress" => {
                if let Ok(progress) = wire::decode(&Uint8Array::new(&body).to_vec()) {
                    receive(Message::Progress(id, progress));
                }
            }
            _ => receive(Message::Crash(announce_crash(&body))),
        };
        start_worker(self.name, &Closure::<dyn Fn(String, u32, JsValue)>::new(listener).into_js_value())
    }
}

/// Tells the user, and gives the failure of the questions that were on their way.
fn announce_crash(cause: &JsValue) -> Failure {
    let text = "The engine crashed and was started again. Your work is safe.";
    notices::notify(Notice::new("crash", Tone::Warning, text));
    Failure::because(format!("the engine crashed ({})", cause.as_string().unwrap_or_default()))
}
