//! The debugger: a recorded run, kept between questions.

mod opening;
mod pacer;
mod start;
mod writer;

use warpscope_protocol::Failure;
use warpscope_protocol::debug::{
    ExportPicture, Go, Hover, Inspect, MakeChart, ReadCells, ReadHistory, StartDebugging, StopDebugging,
};

use self::pacer::{Pacer, failure};
use crate::{Answer, Service};

crate::service::routes!(
    StartDebugging,
    StopDebugging,
    Go,
    Inspect,
    Hover,
    ReadCells,
    ReadHistory,
    MakeChart,
    ExportPicture
);

impl Answer for StopDebugging {
    async fn answer(self, service: &mut Service) -> Result<(), Failure> {
        service.debugger = None;
        Ok(())
    }
}

/// Answers questions from the kept debugger, which stays whatever the outcome.
macro_rules! answers {
    ($($ask:ty => |$question:ident, $debugger:ident, $pacer:ident| $work:expr,)*) => {$(
        impl Answer for $ask {
            async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
                let kept = service.debugger.take();
                let mut $debugger = kept.ok_or_else(|| Failure::because("nothing is being debugged; press Debug"))?;
                let ($question, $pacer) = (self, &mut Pacer::new(service));
                let reply = $work.await.map_err(failure);
                service.debugger = Some($debugger);
                reply
            }
        }
    )*};
}

answers! {
    Go => |go, debugger, pacer| async {
        let arrival = debugger.go(&go.to, &go.stops, pacer).await?;
        pacer.can_stop = false;
        Ok((arrival, debugger.inspect(0, &go.watches, pacer).await?))
    },
    Inspect => |it, debugger, pacer| debugger.inspect(it.frame, &it.watches, pacer),
    Hover => |hover, debugger, pacer| debugger.hover(hover.frame, hover.at, pacer),
    ReadCells => |it, debugger, pacer| debugger.cells(&it.region, it.from, pacer),
    ReadHistory => |it, debugger, pacer| debugger.history(it.cell, it.around, pacer),
    MakeChart => |it, debugger, pacer| debugger.chart(&it.0, pacer),
    ExportPicture => |it, debugger, pacer| debugger.export(&it.0, pacer),
}
