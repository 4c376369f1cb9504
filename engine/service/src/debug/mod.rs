//! The debugger: a recorded run, kept between questions.

mod opening;
mod pacer;
mod start;
mod stores;
mod writer;

use warpscope_base::limits::Target;
use warpscope_debug::Debugger;
use warpscope_debug::tape::Outcome;
use warpscope_protocol::Failure;
use warpscope_protocol::debug::{
    Browse, ExportPicture, Go, Hover, Inspect, ListStatements, ListThreads, MakeChart, ReadCalls, ReadCells,
    ReadHistory, ReadLog, StartDebugging, StopDebugging,
};

use self::pacer::{Pacer, failure};
pub(crate) use self::stores::trace_stores;
use crate::{Answer, Service};

crate::service::routes!(
    StartDebugging,
    StopDebugging,
    Go,
    Inspect,
    Hover,
    ListThreads,
    ReadCalls,
    Browse,
    ReadLog,
    ListStatements,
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

/// Does some work with the kept debugger, which stays whatever the outcome.
async fn with_debugger<T>(
    service: &mut Service,
    work: impl AsyncFnOnce(&mut Debugger, &mut Pacer) -> Outcome<T>,
) -> Result<T, Failure> {
    // It is taken out for the while, since the pacer needs the rest of the service.
    let Some(mut debugger) = service.debugger.take() else {
        return Err(Failure::because("nothing is being debugged; press Debug"));
    };
    let outcome = work(&mut debugger, &mut Pacer::new(service)).await;
    service.debugger = Some(debugger);
    outcome.map_err(failure)
}

impl Answer for Go {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        with_debugger(service, async |debugger, pacer| {
            let arrival = debugger.go(&self.to, &self.stops, pacer).await?;
            pacer.can_stop = false;
            let inspection = debugger.inspect(0, &self.watches, pacer).await?;
            Ok((arrival, inspection))
        })
        .await
    }
}

impl Answer for Inspect {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        with_debugger(service, async |debugger, pacer| {
            debugger.inspect(self.frame, &self.watches, pacer).await
        })
        .await
    }
}

impl Answer for Hover {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        with_debugger(service, async |debugger, pacer| debugger.hover(self.frame, self.at, pacer).await).await
    }
}

impl Answer for ListThreads {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        with_debugger(service, async |debugger, pacer| debugger.roster(pacer).await).await
    }
}

impl Answer for ReadCalls {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        with_debugger(service, async |debugger, pacer| debugger.calls(self.thread, pacer).await).await
    }
}

impl Answer for Browse {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        let Self { thread, call, path, window } = self;
        with_debugger(service, async |debugger, pacer| {
            debugger.browse(thread, call, &path, window, pacer).await
        })
        .await
    }
}

impl Answer for ReadLog {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        with_debugger(service, async |debugger, pacer| debugger.log(self.from, pacer).await).await
    }
}

impl Answer for ListStatements {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        let Self(project) = self;
        let inventory = service.compiler.program(&project, &Target::simulator())?.inventory();
        let mut statements: Vec<_> = inventory.statements.iter().map(|statement| statement.span).collect();
        statements.sort();
        statements.dedup();
        Ok(statements)
    }
}

impl Answer for ReadCells {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        with_debugger(service, async |debugger, pacer| debugger.cells(&self.region, self.from, pacer).await)
            .await
    }
}

impl Answer for ReadHistory {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        with_debugger(service, async |debugger, pacer| debugger.history(self.cell, self.around, pacer).await)
            .await
    }
}

impl Answer for MakeChart {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        let Self(request) = self;
        with_debugger(service, async |debugger, pacer| debugger.chart(&request, pacer).await).await
    }
}

impl Answer for ExportPicture {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        let Self(export) = self;
        with_debugger(service, async |debugger, pacer| debugger.export(&export, pacer).await).await
    }
}
