//! Controls, pictures and data: a script's panel, and its questions about the live run.

mod act;
mod describe;
mod editors;
mod pictures;
mod reach;
mod state;
mod tables;

pub(crate) use act::{forget_replay, replay};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Act, Capture, Describe, Extent, Inspect, Preview, Rows, Save, Show, Survey};

use crate::Service;
use crate::run::Session;

crate::service::routes!(Describe, Preview, Inspect, Act, Capture, Rows, Extent, Survey, Show, Save);

/// Lends the live run to some work, and keeps it whatever comes of that.
async fn with_session<T>(
    service: &mut Service,
    work: impl AsyncFnOnce(&mut Service, &mut Session) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut session = service.take::<Session>().ok_or_else(|| Failure::because("nothing has run yet"))?;
    let result = work(service, &mut session).await;
    service.keep(session);
    result
}

fn no_script() -> Failure {
    Failure::because("the last run was not of a script")
}
