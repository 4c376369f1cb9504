//! What Check finds in a case, held against what the case expects it to.

use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::limits::Target;
use warpscope_base::source::Sources;
use warpscope_base::words;
use warpscope_launch::Recording;
use warpscope_launch::case::{Expect, ExpectedFinding};
use warpscope_protocol::Failure;
use warpscope_protocol::run::Ending;
use warpscope_protocol::testing::{Miss, RunTest, TestReport};

use super::{last_lines, miss};
use crate::Service;
use crate::check::{Options, check};
use crate::plan::UNASKED_FRAMES;

/// `stop` is the kind of fault that the case expects its run to end on.
pub(super) async fn judge(
    service: &mut Service,
    test: &RunTest,
    recording: &Recording,
    expect: &Expect<'_>,
    stop: Option<Kind>,
) -> Result<TestReport, Failure> {
    let mut report = TestReport::default();
    let (found, sources) = match service.plan(recording, &Target::simulator()) {
        Ok(plan) => {
            let plan = plan.with_some_frames(UNASKED_FRAMES);
            let options = Options { max_steps: test.max_steps, ..Options::default() };
            let (checked, _) = check(service, &plan, options).await?;
            if checked.run.ending == Ending::Stopped {
                return Err(Failure::Cancelled);
            }
            report.is_checked = checked.coverage.launches > 0 || checked.coverage.code.line_share().ran > 0;
            report.coverage = checked.coverage.code;
            report.checked_actions = checked.coverage.recording.actions().clone();
            report.log = last_lines(&checked.run.log);
            (checked.run.findings, plan.program.sources.clone())
        }
        Err(Failure::Refused(findings)) => (findings, Sources::new(&test.project)),
        Err(cancelled) => return Err(cancelled),
    };

    for expected in &expect.findings {
        if !found.iter().any(|finding| is_the_one(finding, expected, &sources)) {
            report.misses.push(unfound(expected, &found, &sources));
        }
    }
    for finding in found {
        let kind = finding.kind;
        let is_expected = stop == Some(kind) || expect.findings.iter().any(|expected| expected.kind == kind);
        let is_fault = finding.is_error() || test.denied.contains(&kind);
        if expect.absent.contains(&kind) {
            report.findings.push(finding);
        } else if matches!(kind, Kind::DataRace | Kind::OutOfBounds) && expect.tests_the_machine() {
            report.excused += 1;
        } else if is_fault && !is_expected {
            report.findings.push(finding);
        } else if kind.severity() == Severity::Warning && !is_expected {
            report.warnings += 1;
        }
    }
    Ok(report)
}

fn lines_of(finding: &Finding, sources: &Sources) -> impl Iterator<Item = u32> {
    [finding.span, finding.other].into_iter().flatten().map(|span| sources.line(span))
}

fn is_the_one(finding: &Finding, expected: &ExpectedFinding, sources: &Sources) -> bool {
    let is_there =
        expected.lines.is_empty() || lines_of(finding, sources).any(|line| expected.lines.contains(&line));
    finding.kind == expected.kind && is_there
}

fn unfound(expected: &ExpectedFinding, found: &[Finding], sources: &Sources) -> Miss {
    let mut message = format!("Check finds no `{}`", expected.kind.name());
    if !expected.lines.is_empty() {
        message += &format!(" on line {}", words::joined(&expected.lines, " or "));
    }
    let alike = found.iter().filter(|finding| finding.kind == expected.kind);
    if let Some(line) = alike.flat_map(|finding| lines_of(finding, sources)).next() {
        message += &format!(", but one on line {line}");
    }
    miss(&expected.node, message)
}
