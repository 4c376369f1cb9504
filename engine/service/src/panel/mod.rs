//! Controls, pictures and data: a script's panel, and its questions about the live run.

mod animation;
mod describe;
mod editors;
mod pictures;
mod refit;
mod saving;
mod scene;
mod state;
mod tables;

use warpscope_protocol::Failure;
use warpscope_protocol::panel::{
    Act, Acted, Describe, Extent, Inspect, Preview, ReadPixels, Rows, Save, Show, Survey,
};
use warpscope_protocol::run::Refit;

pub(crate) use self::state::starting_values;
use crate::{Answer, Service};

crate::service::routes!(Describe, Preview, Inspect, Act, Rows, Extent, Survey, Show, Save, ReadPixels, Refit);

impl Answer for Act {
    async fn answer(self, service: &mut Service) -> Result<Acted, Failure> {
        service.with_live_run(async |service, live| live.act(&service.platform, self.0).await).await
    }
}
