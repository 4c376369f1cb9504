//! The engine in a web worker.
//!
//! Messages are arrays. In: `["ask", id, name, blocks]`, `["cancel", last id]` and `["keep", 0, name, object]`.
//! Out: `["reply", id, blocks]`, `["progress", id, bytes]` and `["crash", 0, cause]`. Blocks are an array of
//! `ArrayBuffer`s, as `warpscope_protocol::transport` packs them.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;

use gloo::events::EventListener;
use js_sys::{Array, Promise, Reflect, Uint8Array};
use warpscope_protocol::transport::Answerer;
use warpscope_protocol::{Progress, wire};
use warpscope_service::{Platform, Service};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DedicatedWorkerGlobalScope, Event, MessageChannel, MessageEvent, Performance};

/// The least time between two reports of progress.
const PROGRESS_MS: f64 = 80.0;

struct Browser {
    clock: Performance,
    /// A message to oneself is the quickest way through the event loop: timers are held back for 4 ms.
    loopback: MessageChannel,
    /// The id of the one that is being answered.
    question: Cell<u32>,
    cancelled_up_to: Cell<u32>,
    last_progress: Cell<f64>,
}

impl Platform for Browser {
    fn now(&self) -> f64 {
        self.clock.now()
    }

    fn yield_now(&self) -> Pin<Box<dyn Future<Output = ()> + '_>> {
        let resumed = Promise::new(&mut |resume, _| self.loopback.port1().set_onmessage(Some(&resume)));
        _ = self.loopback.port2().post_message(&JsValue::NULL);
        Box::pin(async { _ = JsFuture::from(resumed).await })
    }

    fn is_cancelled(&self) -> bool {
        self.question.get() <= self.cancelled_up_to.get()
    }

    fn progress(&self, progress: Progress) {
        if self.now() - self.last_progress.get() >= PROGRESS_MS {
            self.last_progress.set(self.now());
            let body = buffer_of(&wire::encode(&progress).body);
            post("progress", self.question.get(), &body, &Array::of1(&body));
        }
    }
}

struct Worker {
    browser: Rc<Browser>,
    queue: RefCell<VecDeque<Array>>,
    answerer: RefCell<Answerer>,
    /// Taken while it answers.
    service: Cell<Option<Service>>,
}

impl Worker {
    /// Answers the questions in order, until none is left. A call made meanwhile leaves them to the first.
    async fn drain(self: Rc<Self>) {
        let Some(mut service) = self.service.take() else { return };
        while let Some(message) = self.next() {
            let id = id_of(&message);
            let name = message.get(2).as_string().unwrap_or_default();
            // Taken out of the message, so that they do not stay in memory twice while it is answered.
            let blocks = message.pop().unchecked_into::<Array>().into_iter();
            let blocks = blocks.map(|block| Uint8Array::new(&block).to_vec());
            let question = self.answerer.borrow_mut().unpack_question(blocks);
            self.browser.question.set(id);
            let reply = service.ask_encoded(&name, &question).await;
            let blocks: Array =
                self.answerer.borrow().pack_reply(&reply).iter().map(|block| buffer_of(block)).collect();
            post("reply", id, &blocks, &blocks);
        }
        self.service.set(Some(service));
    }

    /// A function of its own, so that the queue is not borrowed while a question is answered.
    fn next(&self) -> Option<Array> {
        self.queue.borrow_mut().pop_front()
    }

    fn receive(self: &Rc<Self>, message: Array) {
        match message.get(0).as_string().as_deref() {
            Some("cancel") => self.browser.cancelled_up_to.set(id_of(&message)),
            Some("keep") => _ = Reflect::set(&scope(), &message.get(2), &message.get(3)),
            _ => {
                self.queue.borrow_mut().push_back(message);
                spawn_local(self.clone().drain());
            }
        }
    }
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn id_of(message: &Array) -> u32 {
    message.get(1).as_f64().unwrap_or(0.0) as u32
}

fn buffer_of(bytes: &[u8]) -> JsValue {
    Uint8Array::from(bytes).buffer().into()
}

fn post(kind: &str, id: u32, body: &JsValue, transfer: &Array) {
    _ = scope().post_message_with_transfer(&Array::of3(&kind.into(), &id.into(), body), transfer);
}

fn main() -> Result<(), JsValue> {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        _ = scope().post_message(&Array::of3(&"crash".into(), &0.into(), &panic.to_string().into()));
    }));

    let browser = Rc::new(Browser {
        clock: scope().performance().ok_or("the worker has no clock")?,
        loopback: MessageChannel::new()?,
        question: Cell::new(0),
        cancelled_up_to: Cell::new(0),
        last_progress: Cell::new(0.0),
    });
    let service = Cell::new(Some(Service::new(browser.clone())));
    let worker =
        Rc::new(Worker { browser, queue: RefCell::default(), answerer: RefCell::default(), service });
    let receive =
        move |event: &Event| worker.receive(event.unchecked_ref::<MessageEvent>().data().unchecked_into());
    EventListener::new(&scope(), "message", receive).forget();
    Ok(())
}
