//! What the options make of one program's check: its comparison, its baseline, its status and its summary.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json, json};
use warpscope_base::finding::{Finding, Kind, Severity, counts_in_words};
use warpscope_base::source::{Project, Sources};
use warpscope_base::words::{self, count};
use warpscope_checks::allow::can_allow;
use warpscope_checks::policy::Policy;
use warpscope_local::Engine;
use warpscope_protocol::Failure;
use warpscope_protocol::check::{Check, CheckReport, Compare, Model};
use warpscope_protocol::run::Ending;

use super::baseline::{Baseline, Tally};
use super::comparison::Comparison;
use super::{Args, coverage, profile};
use crate::findings;
use crate::result::{self, Status};

/// The options, once they are known to make sense.
pub struct Rules<'a> {
    pub args: &'a Args,
    pub policy: Policy,
}

impl Rules<'_> {
    pub fn question(&self, project: Project) -> Check {
        let args = self.args;
        Check {
            recording: project.into(),
            max_steps: args.result.max_steps,
            model: Model { lanes: args.lanes, banks: args.banks, sector_bytes: args.sector_bytes },
            is_quick: args.quick,
            allowed: self.policy.allowed().collect(),
            ..Check::default()
        }
    }

    /// The baseline, for the program that it knows by this path.
    pub fn baseline(&self, path: &str) -> Result<Option<Baseline>, Failure> {
        self.args
            .baseline
            .as_ref()
            .map(|file| Baseline::open(file, path, self.args.update_baseline))
            .transpose()
    }
}

pub struct Verdict {
    /// Without the findings that the baseline knows.
    pub report: CheckReport,
    comparison: Option<Comparison>,
    tally: Option<Tally>,
}

impl Verdict {
    pub fn of(
        engine: &mut Engine,
        rules: &Rules,
        baseline: Option<Baseline>,
        sources: &Sources,
        mut report: CheckReport,
    ) -> Result<Self, Failure> {
        let args = rules.args;
        let mut comparison = None;
        if args.compare && report.run.ending == Ending::Finished {
            let recording = report.coverage.recording.clone();
            let question = Compare { recording, max_steps: args.result.max_steps, tolerance: args.tolerance };
            comparison = Some(Comparison::make(engine, question)?);
        }
        let tally =
            baseline.map(|baseline| apply_baseline(baseline, rules, &mut report, sources)).transpose()?;
        Ok(Self { report, comparison, tally })
    }

    pub fn status(&self, rules: &Rules) -> Status {
        let failing = self.report.run.findings.iter().filter(|finding| rules.policy.fails(finding.kind));
        let differs = self.comparison.as_ref().is_some_and(|comparison| comparison.mismatch.is_some());
        let of_comparison = if differs { Status::Fault } else { Status::Ran };
        failing.map(Status::of).fold(Status::of_run(&self.report.run).max(of_comparison), Status::max)
    }

    /// The members that `check` adds to a run's JSON object.
    pub fn extra_json(&self, args: &Args, sources: &Sources) -> Map<String, Json> {
        let report = &self.report;
        let mut extra = Map::new();
        let reruns =
            json!({ "orders": report.orders, "widths": report.widths, "left_out": report.reruns_left_out });
        extra.insert("reruns".into(), reruns);
        if args.coverage {
            extra.insert("coverage".into(), coverage::to_json(sources, &report.coverage.code));
        }
        if args.profile {
            extra.insert("profile".into(), profile::to_json(sources, &report.profile));
        }
        if let Some(comparison) = &self.comparison {
            extra.insert("comparison".into(), comparison.to_json(sources));
        }
        if let Some(tally) = self.tally {
            extra.insert("baseline".into(), json!(tally));
        }
        extra
    }

    /// Its findings, and the tables that were asked for.
    pub fn print(&self, Rules { args, policy }: &Rules, sources: &Sources) {
        let report = &self.report;
        if args.unfold {
            findings::print(sources, &report.run.findings);
        } else {
            let is_wanted = |kind: Kind| match kind {
                _ if policy.fails(kind) => true,
                Kind::BankConflict | Kind::Uncoalesced | Kind::Divergence => args.profile,
                _ => false,
            };
            findings::print_folded(sources, &report.run.findings, is_wanted);
        }
        if args.coverage {
            coverage::print(sources, &report.coverage.code);
        }
        if args.profile {
            profile::print(sources, &report.profile);
        }
        self.print_comparison(sources);
    }

    pub fn print_comparison(&self, sources: &Sources) {
        if let Some(comparison) = &self.comparison {
            comparison.print(sources);
        }
    }

    /// What was checked, and what was left out.
    pub fn account(&self, policy: &Policy) -> String {
        let report = &self.report;
        let mut sentences = vec![report.coverage.describe()];
        sentences.extend(report.describe_reruns());
        if let Some(Tally { known, gone }) = self.tally {
            sentences.push(format!("The baseline hid {}.", count(known as u64, "known finding")));
            if gone > 0 {
                sentences
                    .push(format!("It has {gone} more that did not occur, which `--update-baseline` drops."));
            }
        }
        let kinds = report.run.findings.iter().map(|finding| finding.kind);
        let denied: BTreeSet<Kind> =
            kinds.filter(|kind| kind.severity() != Severity::Error && policy.fails(*kind)).collect();
        if !denied.is_empty() {
            let names: Vec<String> = denied.iter().map(|kind| format!("`{}`", kind.name())).collect();
            sentences.push(format!("It fails on {}, because of `--deny`.", words::list(&names)));
        }
        sentences.join(" ")
    }

    /// Its counts, with what never ran.
    pub fn summary(&self) -> String {
        let unseen = self.report.coverage.never_ran().map_or(String::new(), |unseen| format!("; {unseen}"));
        counts_in_words(self.report.run.findings.iter().map(|finding| finding.kind)) + &unseen
    }
}

fn apply_baseline(
    mut baseline: Baseline,
    Rules { args, policy }: &Rules,
    report: &mut CheckReport,
    sources: &Sources,
) -> Result<Tally, Failure> {
    // What stopped the program is last, and no file excuses it.
    let stop = if report.run.ending == Ending::Fault { report.run.findings.pop() } else { None };
    let findings = &mut report.run.findings;
    // A run that was cut short would drop the entries that it did not reach.
    if args.update_baseline && report.run.ending == Ending::Finished {
        let is_worth_keeping = |finding: &&Finding| {
            can_allow(finding.kind)
                && (finding.kind.severity() != Severity::Note || policy.fails(finding.kind))
        };
        baseline.update(&findings.iter().filter(is_worth_keeping).collect::<Vec<_>>(), sources)?;
    } else if args.update_baseline {
        result::remark("note: the program did not run to its end, so the baseline is left as it was");
    }
    let tally = baseline.sift(findings, sources);
    findings.extend(stop);
    Ok(tally)
}
