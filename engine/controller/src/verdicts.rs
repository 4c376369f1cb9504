//! Check and Compare, and what they found.

use std::sync::Arc;

use warpscope_base::finding::{Finding, Severity};
use warpscope_base::words::nonzero_counts;
use warpscope_launch::Recording;
use warpscope_launch::recording::Journal;
use warpscope_protocol::check::{Check, CheckReport, Compare, Comparison};
use warpscope_protocol::run::Ending;

use crate::worker::JobKind;
use crate::{Bookmark, Claim, Controller, Cue, Inputs, Order, Stamped, Status, Tone};

#[derive(Default)]
pub(crate) struct Verdicts {
    checked: Option<Arc<Stamped<Checked>>>,
    compared: Option<Arc<Stamped<Comparison>>>,
}

#[derive(Debug, PartialEq)]
pub struct Checked {
    pub findings: Vec<Finding>,
    /// What their moments are moments of.
    pub recording: Recording,
    /// `None` where a grade found them.
    pub report: Option<CheckReport>,
}

/// What to do with a check.
#[derive(Default)]
struct Request {
    is_whole: bool,
    /// To open the debugger at.
    finding: Option<Finding>,
}

impl Controller {
    pub fn checked(&self) -> Option<&Arc<Stamped<Checked>>> {
        self.verdicts.checked.as_ref()
    }

    pub fn compared(&self) -> Option<&Arc<Stamped<Comparison>>> {
        self.verdicts.compared.as_ref()
    }

    pub fn check(&mut self) {
        self.request_check(Request::default());
    }

    /// With every action, however long that takes.
    pub fn check_all(&mut self) {
        self.request_check(Request { is_whole: true, ..Request::default() });
    }

    /// Opens the debugger at a finding of the live run. That took other turns than the debugger does, so a check
    /// has to meet the finding again first.
    pub fn inspect(&mut self, finding: Finding) {
        self.request_check(Request { is_whole: true, finding: Some(finding) });
    }

    /// Takes the findings of a grade, which checked the project as it is now with nothing done to it.
    pub fn take_findings(&mut self, findings: Vec<Finding>) {
        let value = Checked { findings, recording: self.start(), report: None };
        self.verdicts.checked = Some(Arc::new(Stamped { value, claim: Claim::Start(self.now.start) }));
    }

    fn request_check(&mut self, request: Request) {
        self.hold();
        self.say(Tone::Plain, "Checking…");
        self.enqueue(None, |controller| controller.start_check(request));
    }

    fn start_check(&mut self, Request { is_whole, finding }: Request) {
        // Where the screen shows nothing that is true of the project, the check's own run takes its place.
        let is_aside = self.is_current();
        if !is_aside {
            self.begin_run();
        }
        self.say(Tone::Plain, "Checking…");

        let recording = self.recording();
        let asked = self.now;
        let edited = if self.is_as_run() { None } else { Some(self.inputs.project.clone()) };
        let Inputs { max_steps, model, .. } = self.inputs;
        let question =
            Check { recording: recording.clone(), max_steps, model, is_whole, is_aside, ..Check::default() };
        self.start_job(JobKind::Errand, "Checking", question, move |controller, reply| {
            let report = match reply {
                Ok(report) => report,
                Err(failure) => {
                    if !is_aside {
                        controller.lose_run();
                    }
                    return controller.refuse(&failure, asked.start);
                }
            };

            let mut identity = recording.identity();
            if !is_aside {
                if let Some(reached) = edited {
                    controller.journal = Journal { recording, reached };
                }
                controller.adopt(&report);
                identity = controller.journal.recording.identity();
            }
            controller.accept(report, Claim::Run(identity));
            if let Some(finding) = finding {
                controller.debug_at_finding(&finding);
            }
        });
    }

    /// Makes a check's run the live one. The journal keeps the actions that the check did not get to.
    fn adopt(&mut self, CheckReport { run, coverage, .. }: &CheckReport) {
        if coverage.left_out.is_empty() {
            self.journal.recording = coverage.recording.clone();
            self.show_run(run.ending == Ending::Finished);
        } else if run.ending == Ending::Fault {
            self.show_run(false);
        } else {
            self.lose_run();
        }
        self.update_now();
    }

    fn accept(&mut self, report: CheckReport, claim: Claim) {
        self.forget_refusal();
        self.orders.push(Order::Say(verdict(&report).as_verdict(claim, "checked")));
        let findings = report.run.findings.clone();
        let recording = report.coverage.recording.clone();
        let value = Checked { findings, recording, report: Some(report) };
        self.verdicts.checked = Some(Arc::new(Stamped { value, claim }));
    }

    fn debug_at_finding(&mut self, wanted: &Finding) {
        let Some(checked) = self.verdicts.checked.clone() else { return };
        let Checked { findings, recording, .. } = &checked.value;
        let again = findings.iter().find(|found| (found.kind, found.span) == (wanted.kind, wanted.span));
        match again.and_then(|found| Some((found, found.moment?))) {
            Some((found, moment)) => {
                self.cue(Cue::Inspecting(found.clone()));
                self.debug_at(Bookmark::simulated(recording.clone(), found.schedule, moment));
            }
            None => self.say(
                Tone::Warning,
                "Check did not meet that finding again, so the debugger cannot open at it",
            ),
        }
    }

    pub fn compare(&mut self) {
        self.hold();
        self.verdicts.compared = None;
        self.say(Tone::Plain, "Comparing…");
        self.enqueue(None, Self::start_comparison);
    }

    fn start_comparison(&mut self) {
        let recording = self.recording();
        let claim = Claim::Run(recording.identity());
        let question = Compare { recording, max_steps: self.inputs.max_steps, tolerance: Compare::TOLERANCE };
        self.start_job(JobKind::Errand, "Comparing", question, move |controller, reply| match reply {
            Ok(comparison) => {
                let tone = if comparison.mismatch.is_some() { Tone::Warning } else { Tone::Good };
                let status =
                    Status::new(tone, format!("Compared: {}", comparison.summary().replace('`', "")));
                controller.orders.push(Order::Say(status.as_verdict(claim, "compared")));
                controller.verdicts.compared = Some(Arc::new(Stamped { value: comparison, claim }));
            }
            Err(failure) => controller.say_failure(&failure),
        });
    }
}

fn verdict(CheckReport { run, coverage, .. }: &CheckReport) -> Status {
    let has_gaps = coverage.has_gaps();
    let tone = match run.findings.iter().map(|finding| finding.kind.severity()).min() {
        Some(Severity::Error) => Tone::Error,
        Some(Severity::Warning) => Tone::Warning,
        _ if has_gaps => Tone::Plain,
        _ => Tone::Good,
    };
    let tally = tally(&run.findings, has_gaps);
    match run.ending {
        Ending::Finished => {
            let idle =
                coverage.idle_in_words().map_or(String::new(), |idle| format!("; {}", idle.replace('`', "")));
            let left_out =
                coverage.left_out.in_words().map_or(String::new(), |actions| format!("; {actions} left out"));
            let unseen = coverage.never_ran().map_or(String::new(), |unseen| format!("; {unseen}"));
            Status::new(tone, format!("Checked on the simulator: {tally}{idle}{unseen}{left_out}"))
        }
        Ending::Fault => {
            Status::new(tone, format!("Checked on the simulator, as far as the program got: {tally}"))
        }
        Ending::Stopped => {
            Status::new(Tone::Warning, format!("Stopped before the check was done: {tally} so far"))
        }
    }
}

/// "2 errors, 1 note". With `has_gaps`, a clean result is said to be one only of what ran.
pub fn tally(findings: &[Finding], has_gaps: bool) -> String {
    let with =
        |severity| findings.iter().filter(|finding| finding.kind.severity() == severity).count() as u64;
    let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note].map(with);
    let mut parts = nonzero_counts(&[(errors, "error"), (warnings, "warning"), (notes, "note")]);
    if errors + warnings == 0 {
        parts.insert(0, if has_gaps { "nothing wrong in what ran" } else { "no errors or warnings" }.into());
    }
    parts.join(", ")
}
