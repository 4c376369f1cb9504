//! Asks a question again whenever the signals that it depends on change, of either worker.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_protocol::{Ask, Failure};

/// The last reply. `None` before the first, and while there is no question.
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
    // It is disposed of with the view that asks, whose signals the receiver must then not touch.
    let view_marker = StoredValue::new(());
    follow(question, move |question| {
        let receive = receive.clone();
        async move {
            let reply = match question {
                Some(question) => {
                    let Some(reply) = ask(question).await else { return };
                    Some(reply)
                }
                None => None,
            };
            if !view_marker.is_disposed() {
                receive(reply);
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
        let is_idle = is_working.try_get_value() == Some(false);
        if !is_idle {
            return;
        }

        is_working.set_value(true);
        let work = work.clone();
        spawn_local(async move {
            while let Some(value) = next.try_update_value(Option::take).flatten() {
                work(value).await;
            }
            is_working.try_set_value(false);
        });
    });
}
