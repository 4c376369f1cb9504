//! The answers to the questions about running.

use warpscope_protocol::Failure;
use warpscope_protocol::run::{Adapter, FindGpu, NoGpu, ReadOutput, ReportRun, Run, RunReport};
use warpscope_protocol::wire::WordBlock;

use crate::session::{LiveRun, Setup};
use crate::{Answer, Service};

crate::service::routes!(FindGpu, Run, ReportRun, ReadOutput);

impl Answer for FindGpu {
    async fn answer(self, service: &mut Service) -> Result<Result<Adapter, NoGpu>, Failure> {
        Ok(service.gpu.adapter().await)
    }
}

impl Answer for Run {
    async fn answer(self, service: &mut Service) -> Result<RunReport, Failure> {
        // The last run's buffers go first, so that two runs never need room at once.
        service.live_run = None;

        let setup = Setup {
            device: self.device,
            max_steps: self.max_steps,
            simulated_kernels: &self.simulated_kernels,
        };
        let mut session = service.open_session(self.recording.project(), &setup).await?;
        session.start_clock();
        let live = LiveRun::start(&service.platform, session, &self.recording).await?;

        let report = live.session.report().await;
        service.live_run = Some(live);
        Ok(report)
    }
}

impl Answer for ReportRun {
    async fn answer(self, service: &mut Service) -> Result<RunReport, Failure> {
        service.with_live_session(async |_, session| Ok(session.report().await)).await
    }
}

impl Answer for ReadOutput {
    async fn answer(self, service: &mut Service) -> Result<WordBlock, Failure> {
        let words = service
            .with_live_session(async |_, session| session.read_output(&self.name, self.words).await)
            .await?;
        Ok(WordBlock(words))
    }
}
