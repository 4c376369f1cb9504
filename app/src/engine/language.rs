//! Questions to the language worker.

use std::cell::RefCell;
use std::collections::BTreeMap;

use futures_channel::oneshot;
use warpscope_protocol::wire::{self, Encoded};
use warpscope_protocol::{Ask, Failure};

use super::watching::{Receiver, Watched, keep_asking, watched};
use super::worker::{Message, Worker};

type EncodedReply = Result<Encoded, Failure>;

#[derive(Default)]
struct Questions {
    waiting: BTreeMap<u32, oneshot::Sender<EncodedReply>>,
    last_id: u32,
}

thread_local! {
    static WORKER: Worker = const { Worker::new("Language", receive) };
    static QUESTIONS: RefCell<Questions> = RefCell::default();
}

/// Asks at once, and not when it is first awaited. The reply comes after those of the questions before it.
pub fn ask<A: Ask>(question: A) -> impl Future<Output = Result<A::Reply, Failure>> {
    let receiver = send(A::NAME, &wire::encode(&question));
    async move {
        let reply = receiver.await.unwrap_or(Err(Failure::Cancelled))?;
        wire::decode(&reply)?
    }
}

/// Keeps a signal at the reply to a question that depends on other signals.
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

fn send(name: &str, question: &Encoded) -> oneshot::Receiver<EncodedReply> {
    let (sender, receiver) = oneshot::channel();
    let id = QUESTIONS.with_borrow_mut(|questions| {
        questions.last_id += 1;
        questions.waiting.insert(questions.last_id, sender);
        questions.last_id
    });
    WORKER.with(|worker| worker.ask(id, name, question));
    receiver
}

/// Whoever asked may have stopped waiting, so a send may fail.
fn receive(message: Message) {
    QUESTIONS.with_borrow_mut(|Questions { waiting, .. }| match message {
        Message::Reply(id, reply) => {
            if let Some(sender) = waiting.remove(&id) {
                _ = sender.send(Ok(reply));
            }
        }
        Message::Progress(..) => {}
        Message::Crash(failure) => {
            WORKER.with(Worker::terminate);
            for sender in std::mem::take(waiting).into_values() {
                _ = sender.send(Err(failure.clone()));
            }
        }
    });
}
