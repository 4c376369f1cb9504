//! A worker that runs the engine. Its messages are described in `app/worker/src/main.rs`.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use warpscope_protocol::transport::Asker;
use warpscope_protocol::wire::{self, Encoded};
use warpscope_protocol::{Failure, Progress};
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
    Reply(u32, Encoded),
    Progress(u32, Progress),
    /// The next question starts another worker.
    Crash(Failure),
}

/// It starts with its first message.
pub struct Worker {
    name: &'static str,
    receive: fn(Message),
    connection: RefCell<Option<Connection>>,
}

struct Connection {
    channel: Channel,
    asker: Rc<RefCell<Asker>>,
}

impl Worker {
    pub const fn new(name: &'static str, receive: fn(Message)) -> Self {
        Self { name, receive, connection: RefCell::new(None) }
    }

    pub fn ask(&self, id: u32, name: &str, question: &Encoded) {
        let blocks = self.connected(|connection| connection.asker.borrow_mut().pack_question(question));
        let buffers: Vec<JsValue> =
            blocks.iter().map(|block| Uint8Array::from(&block[..]).buffer().into()).collect();
        self.post(&["ask".into(), id.into(), name.into(), Array::from_iter(&buffers).into()], &buffers);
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
        if let Some(connection) = self.connection.take() {
            connection.channel.terminate();
        }
    }

    fn post(&self, parts: &[JsValue], transfer: &[JsValue]) {
        self.connected(|connection| {
            connection.channel.post(&parts.iter().collect(), &transfer.iter().collect())
        });
    }

    fn connected<T>(&self, work: impl FnOnce(&Connection) -> T) -> T {
        work(self.connection.borrow_mut().get_or_insert_with(|| self.start()))
    }

    fn start(&self) -> Connection {
        let receive = self.receive;
        let asker = Rc::new(RefCell::new(Asker::default()));
        // The listener outlives its worker, and must not keep that worker's files.
        let live_asker = Rc::downgrade(&asker);
        let listener = move |kind: String, id: u32, body: JsValue| match kind.as_str() {
            "reply" => {
                let Some(asker) = live_asker.upgrade() else { return };
                let blocks = body.unchecked_into::<Array>();
                let reply = asker.borrow_mut().unpack_reply(blocks.iter().map(|block| bytes_of(&block)));
                receive(Message::Reply(id, reply));
            }
            "progress" => {
                if let Ok(progress) = wire::decode(&bytes_of(&body).into()) {
                    receive(Message::Progress(id, progress));
                }
            }
            _ => receive(Message::Crash(announce_crash(&body))),
        };
        let listener = Closure::<dyn Fn(String, u32, JsValue)>::new(listener).into_js_value();
        Connection { channel: start_worker(self.name, &listener), asker }
    }
}

fn bytes_of(buffer: &JsValue) -> Vec<u8> {
    Uint8Array::new(buffer).to_vec()
}

/// Tells the user, and gives the failure of the questions that were on their way.
fn announce_crash(cause: &JsValue) -> Failure {
    let text = "The engine crashed and was started again. Your work is safe.";
    notices::notify(Notice::new("crash", Tone::Warning, text));
    Failure::because(format!("the engine crashed ({})", cause.as_string().unwrap_or_default()))
}
