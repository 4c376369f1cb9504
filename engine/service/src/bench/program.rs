//! Timing a user's program.

use warpscope_protocol::bench::{Case, Measure, Results, Timing, Work};
use warpscope_protocol::run::Device;
use warpscope_protocol::{Failure, Progress};

use super::subject::{Recipe, Subject};
use super::verify::{self, Outputs, Verdict};
use super::{sampling, sweep};
use crate::{Answer, Service};

impl Answer for Measure {
    async fn answer(self, service: &mut Service) -> Result<Results, Failure> {
        let mut subjects = Vec::new();
        for case in self.cases {
            subjects.push(prepare(service, case, self.device).await?);
        }
        sampling::measure(service, &mut subjects).await?;

        let mut baseline: Option<Baseline> = None;
        let mut timings = Vec::new();
        for Subject { session, mut timing, .. } in subjects {
            let text = format!("Verifying {}", timing.name);
            service.platform.progress(Progress { text, fraction: None });
            let outputs = Outputs::of(service, &session).await?;
            let mut verdict = verify::alone(service, &session, &outputs).await?;
            match &baseline {
                Some(baseline) => verdict = baseline.add_comparison(verdict, &outputs, &self.compared),
                None => baseline = Some(Baseline { name: timing.name.clone(), outputs }),
            }
            timing.verified = verdict.is_ok();
            let (Ok(verification) | Err(verification)) = verdict;
            timing.verification = verification;
            if let Some(work) = self.work {
                count_work(&mut timing, work, session.device_bytes() as f64);
            }
            timings.push(timing);
        }
        Ok(Results(timings))
    }
}

async fn prepare(service: &mut Service, case: Case, device: Device) -> Result<Subject<'static>, Failure> {
    let project = match &case.setting {
        Some((parameter, value)) => sweep::vary(service, &case.project, parameter, *value)?,
        None => case.project,
    };
    let mut subject = Subject::new(service, Recipe::whole_program(project, device)).await?;
    subject.timing.name = case.name;
    if let Some((parameter, value)) = case.setting {
        subject.timing.size = format!("{parameter} = {value}");
        subject.timing.value = Some(value);
    }
    Ok(subject)
}

/// The first version, whose outputs the others must give too.
struct Baseline {
    name: String,
    outputs: Outputs,
}

impl Baseline {
    fn add_comparison(&self, alone: Verdict, outputs: &Outputs, compared: &[String]) -> Verdict {
        let alone = alone?;
        let agreement = outputs.agree_with(&self.outputs, &self.name, compared)?;
        Ok(format!("{alone}; {agreement}"))
    }
}

fn count_work(timing: &mut Timing, work: Work, buffer_bytes: f64) {
    let source = if work.bytes.is_some() { "as given" } else { "the size of its buffers" };
    timing.formula = format!("operations: as given; bytes: {source}");
    timing.operations = work.operations;
    timing.bytes = work.bytes.unwrap_or(buffer_bytes);
}
