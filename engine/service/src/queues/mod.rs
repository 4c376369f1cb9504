//! The work-queue model.

mod record;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::FileId;
use warpscope_launch::Document;
use warpscope_protocol::Failure;
use warpscope_protocol::queues::{
    CompareQueues, Comparison, ExportTrace, KEPT_PLACEMENTS, MAX_QUEUES, ModelQueues, Modelled, Outcome,
    ReadWorkload, RecordWorkload, Refusal, Workload, chrome_trace, simulate, simulate_with,
};

use crate::{Answer, Service};

crate::service::routes!(ReadWorkload, RecordWorkload, ModelQueues, CompareQueues, ExportTrace);

/// A refusal, at its place in a file if there is one.
fn finding(refusal: Refusal, document: Option<&Document>) -> Finding {
    if refusal.is_limit {
        return Finding::new(Kind::Limit, None, refusal.message);
    }
    let span = document.map(|document| document.root().descend(&refusal.keys).span());
    Finding::new(Kind::LaunchError, span, refusal.message)
}

impl Answer for ReadWorkload {
    async fn answer(self, _: &mut Service) -> Result<Workload, Failure> {
        let document = Document::parse(&self.text, FileId::MAIN)?;
        let read = Workload::from_json(&document.root().value.tree());
        let mut workload = read.map_err(|refusal| finding(refusal, Some(&document)))?;
        workload.device = self.device.unwrap_or(workload.device);
        workload.queues = self.queues.unwrap_or(workload.queues);
        if let Err(refusal) = workload.check() {
            // A number of queues from the question has no place in the file.
            let is_of_question = self.queues.is_some() && refusal.keys == ["queues"];
            let document = if is_of_question { None } else { Some(&document) };
            return Err(finding(refusal, document).into());
        }
        Ok(workload)
    }
}

impl Answer for ModelQueues {
    async fn answer(self, _: &mut Service) -> Result<Outcome, Failure> {
        Ok(simulate(&self.0).map_err(|refusal| finding(refusal, None))?)
    }
}

fn model(workload: Workload) -> Result<Modelled, Finding> {
    let mut placements = Vec::new();
    let outcome = simulate_with(&workload, |placement| {
        if placements.len() < KEPT_PLACEMENTS {
            placements.push(placement);
        }
    });
    Ok(Modelled { outcome: outcome.map_err(|refusal| finding(refusal, None))?, workload, placements })
}

impl Answer for CompareQueues {
    async fn answer(self, service: &mut Service) -> Result<Comparison, Failure> {
        let many = model(self.0.clone())?;
        let mut workload = self.0;
        // With a queue for every stream, more change nothing.
        let useful = workload.streams().last().map_or(1, |last| last.saturating_add(1)).min(MAX_QUEUES);
        let mut makespans_ms = Vec::new();
        for queues in 1..=useful {
            service.platform.yield_now().await?;
            workload.queues = queues;
            makespans_ms.push(simulate(&workload).map_err(|refusal| finding(refusal, None))?.makespan_ms);
        }
        makespans_ms.resize(MAX_QUEUES as usize, makespans_ms[useful as usize - 1]);
        let one = model(Workload { queues: 1, ..workload })?;
        Ok(Comparison { sides: [one, many], makespans_ms })
    }
}

impl Answer for ExportTrace {
    async fn answer(self, _: &mut Service) -> Result<String, Failure> {
        let Modelled { workload, outcome, placements } = model(self.0)?;
        Ok(chrome_trace(&workload, &outcome, &placements))
    }
}
