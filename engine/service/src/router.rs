//! The way in for encoded questions, which is how the page's workers ask.

use std::pin::Pin;

use warpscope_protocol::Failure;
use warpscope_protocol::wire::{self, Encoded};

use crate::{
    Service, analysis, bench, capture, check, debug, folder, ide, lessons, panel, queues, results, run,
    testing,
};

impl Service {
    /// Answers an encoded question by its `Ask::NAME`, with an encoded `Result<Reply, Failure>`.
    /// It is boxed so that its code is compiled here, for size, and not in the worker.
    pub fn ask_encoded<'a>(
        &'a mut self,
        name: &'a str,
        question: &'a Encoded,
    ) -> Pin<Box<dyn Future<Output = Encoded> + 'a>> {
        Box::pin(self.route(name, question))
    }

    async fn route(&mut self, name: &str, question: &Encoded) -> Encoded {
        macro_rules! offer_to {
            ($($feature:ident),*) => {$(
                if let Some(reply) = $feature::route(self, name, question).await {
                    return reply;
                }
            )*};
        }
        offer_to!(
            analysis, run, bench, capture, check, debug, folder, ide, lessons, panel, queues, results,
            testing
        );

        let unknown = Failure::because(format!("the engine knows no question `{name}`; reload the page"));
        wire::encode(&Err::<(), _>(unknown))
    }
}
