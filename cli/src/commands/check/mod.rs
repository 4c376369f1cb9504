//! `warpscope check`.

mod baseline;
mod comparison;
mod coverage;
mod profile;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value as Json, json};
use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::source::{FileId, Line, Sources};
use warpscope_base::words::{self, count};
use warpscope_checks::allow::can_allow;
use warpscope_checks::policy::Policy;
use warpscope_local::Engine;
use warpscope_local::input::ProgramArgs;
use warpscope_protocol::Failure;
use warpscope_protocol::check::{Check, CheckReport, Compare, Model};
use warpscope_protocol::run::Ending;

use self::baseline::{Baseline, Tally};
use self::comparison::Comparison;
use crate::findings;
use crate::lcov::Tracefile;
use crate::result::{self, Outcome, ResultArgs, Status};

/// The characters of a line that a table shows.
const EXCERPT_LENGTH: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    result: ResultArgs,
    /// Leave out the findings of a kind, or all `warnings` or `notes`
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    allow: Vec<String>,
    /// Fail on the findings of a kind too, or on all `warnings` or `notes`
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    deny: Vec<String>,
    /// Leave out the findings that this file knows
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// First make the baseline hold what is found now
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
    /// Show every finding in full, not each cause once
    #[arg(long)]
    unfold: bool,
    /// Look only for races, bad indices and barriers, which is faster
    #[arg(long, conflicts_with_all = ["profile", "coverage", "lcov", "update_baseline"])]
    quick: bool,
    /// Print how often each line ran, and the branches that were never taken
    #[arg(long)]
    coverage: bool,
    /// Write the same as an lcov tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Print what the model makes of each line
    #[arg(long)]
    profile: bool,
    /// The model's threads in a warp
    #[arg(long, value_name = "N", default_value_t = Model::default().lanes)]
    lanes: u32,
    /// The model's banks of workgroup memory
    #[arg(long, value_name = "N", default_value_t = Model::default().banks)]
    banks: u32,
    /// The model's bytes in a memory transaction
    #[arg(long, value_name = "N", default_value_t = Model::default().sector_bytes)]
    sector_bytes: u32,
    /// Also run on the GPU, or take a capture's results, and fail at the first element that differs from the simulator's
    #[arg(long)]
    compare: bool,
    /// How far two floats may differ, relative to the larger of them and 1
    #[arg(long, value_name = "X", default_value_t = Compare::TOLERANCE, requires = "compare")]
    tolerance: f64,
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let policy = Policy::parse(&args.allow, &args.deny).map_err(Failure::because)?;
    let open_baseline = |path: &PathBuf| Baseline::open(path, &args.program.file, args.update_baseline);
    let baseline = args.baseline.as_ref().map(open_baseline).transpose()?;
    let project = args.program.open(engine)?;
    let max_steps = args.result.max_steps;
    let mut report = engine.ask(Check {
        recording: project.into(),
        max_steps,
        model: Model { lanes: args.lanes, banks: args.banks, sector_bytes: args.sector_bytes },
        is_quick: args.quick,
        allowed: policy.allowed().collect(),
        ..Check::default()
    })?;
    let comparison = if args.compare && report.run.ending == Ending::Finished {
        let recording = report.coverage.recording.clone();
        Some(Comparison::make(engine, Compare { recording, max_steps, tolerance: args.tolerance })?)
    } else {
        None
    };

    let tally = match baseline {
        Some(baseline) => Some(apply_baseline(baseline, &args, &policy, &mut report, &engine.sources)?),
        None => None,
    };
    if let Some(path) = &args.lcov {
        save_lcov(path, &engine.sources, &report)?;
    }

    let extra = extra_json(&args, &engine.sources, &report, comparison.as_ref(), tally);
    let mut status = result::report_with(engine, &args.result, &report.run, &extra)?;
    if !engine.json {
        print_text(&args, &policy, &engine.sources, &report);
        if let Some(comparison) = &comparison {
            comparison.print(&engine.sources);
        }
        result::remark(&summary(&policy, &report, tally));
    }

    for finding in report.run.findings.iter().filter(|finding| policy.fails(finding.kind)) {
        status = status.max(Status::of(finding));
    }
    if comparison.is_some_and(|comparison| comparison.mismatch.is_some()) {
        status = status.max(Status::Fault);
    }
    Ok(status)
}

fn apply_baseline(
    mut baseline: Baseline,
    args: &Args,
    policy: &Policy,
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

fn save_lcov(path: &Path, sources: &Sources, report: &CheckReport) -> Result<(), Failure> {
    let project = report.coverage.recording.project();
    let inputs: Vec<&Path> =
        project.files.iter().chain([&project.launch]).map(|file| Path::new(&file.name)).collect();
    result::save(path, &inputs, Tracefile::of(sources, &report.coverage.code).text())
}

fn extra_json(
    args: &Args,
    sources: &Sources,
    report: &CheckReport,
    comparison: Option<&Comparison>,
    tally: Option<Tally>,
) -> Map<String, Json> {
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
    if let Some(comparison) = comparison {
        extra.insert("comparison".into(), comparison.to_json(sources));
    }
    if let Some(tally) = tally {
        extra.insert("baseline".into(), json!(tally));
    }
    extra
}

fn print_text(args: &Args, policy: &Policy, sources: &Sources, report: &CheckReport) {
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
}

/// What was checked, what was left out, and last the counts, with what never ran.
fn summary(policy: &Policy, report: &CheckReport, tally: Option<Tally>) -> String {
    let mut sentences = vec![report.coverage.describe()];
    sentences.extend(report.describe_reruns());
    if let Some(Tally { known, gone }) = tally {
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

    let counted = |severity, noun| {
        let findings = report.run.findings.iter().filter(|finding| finding.kind.severity() == severity);
        count(findings.count() as u64, noun)
    };
    let errors = counted(Severity::Error, "error");
    let warnings = counted(Severity::Warning, "warning");
    let notes = counted(Severity::Note, "note");
    let unseen = report.coverage.never_ran().map_or(String::new(), |unseen| format!("; {unseen}"));
    format!("{}\ncheck: {errors}, {warnings}, {notes}{unseen}", sentences.join(" "))
}

fn excerpt(sources: &Sources, file: FileId, number: u32) -> String {
    Line { file, number }.text(sources).trim().chars().take(EXCERPT_LENGTH).collect()
}
