//! Runs a test case: a plain run for its values, and Check for its findings.

mod compare;
mod findings;
mod outcome;
mod update;
mod values;

use warpscope_base::finding::Finding;
use warpscope_base::limits::Target;
use warpscope_base::source::{FileId, Project};
use warpscope_launch::case::{Expect, Tolerance};
use warpscope_launch::{Document, Node, Recording, case};
use warpscope_protocol::Failure;
use warpscope_protocol::queues::{ModelQueues, ReadWorkload};
use warpscope_protocol::testing::{Miss, RunTest, TestReport, Update};

use self::outcome::Outcome;
use crate::{Answer, Service};

crate::service::routes!(RunTest);

/// The lines of a program's log that a report keeps.
const KEPT_LOG_LINES: usize = 50;
/// The model's times are sums of floats.
const MAKESPAN_TOLERANCE: f64 = 1e-6;

impl Answer for RunTest {
    async fn answer(self, service: &mut Service) -> Result<TestReport, Failure> {
        let start = service.platform.now();
        let mut report = match run_case(service, &self).await {
            Err(Failure::Refused(findings)) => TestReport::failed(findings),
            other => other?,
        };
        if self.unread.is_empty() && self.project.language().is_some_and(|id| id.capabilities().has_host_code)
        {
            report.library_files =
                service.compiler.script(&self.project, &Target::simulator()).library_files.clone();
        }
        report.seconds = (service.platform.now() - start) / 1e3;
        Ok(report)
    }
}

async fn run_case(service: &mut Service, test: &RunTest) -> Result<TestReport, Failure> {
    let document = Document::parse(&test.project.launch.text, FileId::LAUNCH)?;
    let expect = Expect::read(&document.root())?;
    if let Some(makespan) = &expect.makespan {
        return model_workload(service, test, &expect, makespan).await;
    }

    let recording = Recording::from(test.project.clone());
    let is_recorded_anew = test.updates && expect.is_blank();
    if !expect.needs_run() && !is_recorded_anew {
        if !test.unread.is_empty() {
            return Err(test.unread.clone().into());
        }
        return findings::judge(service, test, &recording, &expect, None).await;
    }

    let outcome = Outcome::of(service, test, &recording).await?;
    let of_run = outcome.judge(&expect, &test.project).await?;
    if !outcome.has_run() {
        return Ok(of_run);
    }
    let of_check =
        findings::judge(service, test, &recording, &expect, outcome.expected_stop(&expect)).await?;

    // A result that rests on a race, or on a run that was cut short, is not one to keep.
    let is_sound = of_run.findings.is_empty() && of_check.findings.is_empty();
    if test.updates
        && is_sound
        && let Some(update) = update::make(&outcome, &expect, &test.project, &of_run).await?
    {
        return Ok(joined(judge_updated(&outcome, update, &test.project).await?, of_check));
    }
    let mut report = joined(of_run, of_check);
    outcome.trace(service, recording, &mut report).await?;
    Ok(report)
}

/// A case may still fail after its update, since a picture cannot hold every value and a bound is not updated.
async fn judge_updated(outcome: &Outcome, update: Update, project: &Project) -> Result<TestReport, Failure> {
    let mut project = project.clone();
    update.apply(&mut project);
    let document = Document::parse(&project.launch.text, FileId::LAUNCH)?;
    let report = outcome.judge(&Expect::read(&document.root())?, &project).await?;
    Ok(TestReport { update: Some(update), ..report })
}

/// Where both met a fault, Check's account of it is kept, since the debugger can open at that.
fn joined(mut of_run: TestReport, of_check: TestReport) -> TestReport {
    let place = |finding: &Finding| (finding.kind, finding.span);
    of_run.findings.retain(|finding| of_check.findings.iter().all(|other| place(other) != place(finding)));
    TestReport {
        misses: [of_run.misses, of_check.misses].concat(),
        findings: [of_run.findings, of_check.findings].concat(),
        compared: of_run.compared,
        log: of_run.log,
        update: of_run.update,
        ..of_check
    }
}

/// Such a case is itself the workload, and has no program.
async fn model_workload(
    service: &mut Service,
    test: &RunTest,
    expect: &Expect<'_>,
    makespan: &Node<'_>,
) -> Result<TestReport, Failure> {
    expect.node.only(&["makespan_ms", "tolerance"])?;
    let text = &test.project.launch.text;
    let workload = ReadWorkload { text: text.clone(), device: None, queues: None }.answer(service).await;
    let workload = workload.map_err(in_the_case)?;
    let got = ModelQueues(workload).answer(service).await?.makespan_ms;

    let tolerance = match expect.node.get("tolerance") {
        Some(_) => expect.tolerance,
        None => Tolerance::mixed(MAKESPAN_TOLERANCE),
    };
    let expected = makespan.value.scalar().as_f64().ok_or_else(|| makespan.expected("a number"))?;
    let mut report = TestReport { compared: 1, ..TestReport::default() };
    if tolerance.admits(got, expected, None) {
        return Ok(report);
    }
    if test.updates {
        let launch = case::with_values(text, vec![(makespan.value.bytes(), got.into())]);
        report.update = Some(Update { launch, files: Vec::new() });
    } else {
        report
            .misses
            .push(miss(makespan, format!("the modelled makespan is {got} ms, and should be {expected}")));
    }
    Ok(report)
}

/// A workload's findings take its text for the main file.
fn in_the_case(mut failure: Failure) -> Failure {
    if let Failure::Refused(findings) = &mut failure {
        for span in findings.iter_mut().filter_map(|finding| finding.span.as_mut()) {
            span.file = FileId::LAUNCH;
        }
    }
    failure
}

fn miss(expectation: &Node, message: String) -> Miss {
    Miss { message, span: expectation.span(), elements: Vec::new() }
}

fn last_lines(log: &[String]) -> Vec<String> {
    log[log.len().saturating_sub(KEPT_LOG_LINES)..].to_vec()
}
