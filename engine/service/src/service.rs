//! The service's state, and the way from a question to its answer.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::pin::Pin;
use std::rc::Rc;

use warpscope_protocol::{Ask, Failure, Progress, wire};

/// What the engine needs from whoever hosts it.
pub trait Platform {
    /// Milliseconds since any fixed moment.
    fn now(&self) -> f64;

    /// Lets the host read its messages.
    fn yield_now(&self) -> Pin<Box<dyn Future<Output = ()> + '_>> {
        Box::pin(std::future::ready(()))
    }

    /// Whether the user has stopped the question in progress.
    fn is_cancelled(&self) -> bool {
        false
    }

    fn progress(&self, _: Progress) {}
}

pub trait Answer: Ask {
    fn answer(self, service: &mut Service) -> impl Future<Output = Result<Self::Reply, Failure>>;
}

/// How long the engine works before it lets its host read messages.
const SLICE_MS: f64 = 10.0;

/// Answers one question at a time.
pub struct Service {
    pub(crate) platform: Rc<dyn Platform>,
    last_yield: f64,
    kept: BTreeMap<TypeId, Box<dyn Any>>,
}

impl Service {
    pub fn new(platform: Rc<dyn Platform>) -> Self {
        Self { last_yield: platform.now(), platform, kept: BTreeMap::new() }
    }

    pub async fn ask<A: Answer>(&mut self, question: A) -> Result<A::Reply, Failure> {
        if cfg!(debug_assertions) {
            // The way of the page's questions, so that native tests find a type that cannot travel.
            return wire::decode(&answer_encoded::<A>(self, &wire::encode(&question)).await)?;
        }
        question.answer(self).await
    }

    /// Answers an encoded question by its [`Ask::NAME`], with an encoded `Result<Reply, Failure>`.
    /// It is boxed so that its code is compiled here, for size, and not in the worker.
    pub fn ask_encoded<'a>(
        &'a mut self,
        name: &'a str,
        question: &'a [u8],
    ) -> Pin<Box<dyn Future<Output = Vec<u8>> + 'a>> {
        Box::pin(self.route(name, question))
    }

    async fn route(&mut self, name: &str, question: &[u8]) -> Vec<u8> {
        macro_rules! route {
            ($($feature:ident)*) => {$(
                if let Some(reply) = crate::$feature::route(self, name, question).await {
                    return reply;
                }
            )*};
        }
        route!(run bench check debug ide lessons panel queues);
        wire::encode(&Err::<(), _>(Failure::because(format!(
            "the engine knows no question `{name}`; reload the page"
        ))))
    }

    /// Call between slices of long work: it yields when one is due, and fails once the user has stopped.
    pub(crate) async fn yield_now(&mut self) -> Result<(), Failure> {
        if self.platform.now() - self.last_yield >= SLICE_MS {
            self.platform.yield_now().await;
            self.last_yield = self.platform.now();
        }
        if self.platform.is_cancelled() { Err(Failure::Cancelled) } else { Ok(()) }
    }

    /// Keeps a feature's state between questions, one value of each type.
    pub(crate) fn keep<T: Any>(&mut self, state: T) {
        self.kept.insert(TypeId::of::<T>(), Box::new(state));
    }

    /// Takes kept state out, to be used beside the service and then kept again.
    pub(crate) fn take<T: Any>(&mut self) -> Option<T> {
        self.kept.remove(&TypeId::of::<T>())?.downcast().ok().map(|state| *state)
    }

    pub(crate) fn kept<T: Any>(&mut self) -> Option<&mut T> {
        self.kept.get_mut(&TypeId::of::<T>())?.downcast_mut()
    }
}

pub(crate) async fn answer_encoded<A: Answer>(service: &mut Service, question: &[u8]) -> Vec<u8> {
    match wire::decode::<A>(question) {
        Ok(question) => wire::encode(&question.answer(service).await),
        Err(failure) => wire::encode(&Err::<(), _>(failure)),
    }
}

/// Lists the questions that a feature answers.
macro_rules! routes {
    ($($ask:ty),* $(,)?) => {
        pub(crate) async fn route(_service: &mut $crate::Service, _name: &str, _question: &[u8]) -> Option<Vec<u8>> {
            $(if _name == <$ask as warpscope_protocol::Ask>::NAME {
                return Some(Box::pin($crate::service::answer_encoded::<$ask>(_service, _question)).await);
            })*
            None
        }
    };
}
pub(crate) use routes;
