//! A plan as the subject of a check's reruns.

use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::machine::Schedule;
use warpscope_base::observer::Observer;
use warpscope_checks::allow::Allowed;
use warpscope_checks::outcome::Outcome;
use warpscope_checks::pass::Pass;
use warpscope_checks::reruns::{Ended, Report, Reruns, Subject};
use warpscope_protocol::run::Ending;
use warpscope_protocol::{Failure, Progress};

use crate::plan::Plan;
use crate::platform::PlatformHandle;
use crate::session::Session;
use crate::wgsl::LaunchStarts;

pub(super) struct Rerunner<'a> {
    pub platform: &'a PlatformHandle,
    pub plan: &'a Plan,
    pub allowed: &'a Rc<Allowed>,
    /// It has listened to the first run.
    pub first: &'a Pass,
    /// All that is compared, if not everything is.
    pub results: Option<&'a [String]>,
    /// Of each rerun of a capture. It starts empty.
    pub launch_starts: Vec<(Schedule, LaunchStarts)>,
}

/// For a check that makes none.
pub(super) fn left_out(reason: &str) -> Report {
    let sentence = format!("It was not rerun in other orders or subgroup widths, since {reason}.");
    Report { left_out: vec![sentence], ..Report::default() }
}

impl Rerunner<'_> {
    /// `session` has made the first run, which found `findings` and perhaps ended with a `fault`. The report stands
    /// even if the reruns fail or are stopped.
    pub async fn rerun(
        &mut self,
        session: &mut Session,
        findings: &[Finding],
        fault: Option<Finding>,
    ) -> (Report, Result<(), Failure>) {
        let program = &self.plan.program;
        let has_other_orders = program.language().capabilities().has_warps;
        if !has_other_orders || (fault.is_none() && !self.first.calls_for_reruns(&program.sources)) {
            return (Report::default(), Ok(()));
        }
        let first = self.ended(session, findings.to_vec(), fault);
        let size = program.subgroup_size();
        let mut reruns =
            Reruns::new(program.front_end, &program.sources, self.allowed, self.first, first, size);
        let result = reruns.run(self).await;
        if result.is_err() {
            reruns.report.left_out.push("The reruns were stopped before their end.".into());
        }
        for finding in &mut reruns.report.findings {
            let of_its_run =
                self.launch_starts.iter().find(|(schedule, _)| Some(*schedule) == finding.schedule);
            if let Some((_, starts)) = of_its_run {
                starts.place(finding);
            }
        }
        (reruns.report, result)
    }

    fn ended(&self, session: &mut Session, findings: Vec<Finding>, fault: Option<Finding>) -> Ended {
        let steps = session.clock().steps;
        let outcome = match (fault, session.machine()) {
            (Some(fault), _) => Err(fault),
            (None, Some(machine)) => {
                let outcome = Outcome::of(machine, &self.first.trace.writable);
                Ok(match self.results {
                    Some(names) => outcome.only(names),
                    None => outcome,
                })
            }
            (None, None) => Err(Finding::internal("a check runs on the simulator")),
        };
        Ended { findings, outcome, steps }
    }
}

impl Subject for Rerunner<'_> {
    type Interruption = Failure;

    async fn run(
        &mut self,
        schedule: Schedule,
        max_steps: u64,
        purpose: String,
        observer: &mut dyn Observer,
    ) -> Result<Ended, Failure> {
        self.platform.progress(Progress { text: purpose, fraction: None });
        let mut session = self.plan.observe(self.platform, schedule, Some(max_steps), observer).await?;
        self.launch_starts.extend(session.launch_starts().map(|starts| (schedule, starts.clone())));
        let mut report = session.report().await;
        let fault = if report.ending == Ending::Fault { report.findings.pop() } else { None };
        Ok(self.ended(&mut session, report.findings, fault))
    }
}
