//! `warpscope check`.

use serde_json::{Map, Value as Json, json};
use warpscope_base::finding::Severity;
use warpscope_base::source::Sources;
use warpscope_base::words::count;
use warpscope_protocol::check::{Check, CheckReport, Compare, Comparison, Model, Profile, Traffic};
use warpscope_protocol::run::Ending;

use crate::engine::Engine;
use crate::input::ProgramArgs;
use crate::result::{self, Outcome, ResultArgs, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    result: ResultArgs,
    /// Fail on warnings too
    #[arg(long, value_name = "warnings")]
    deny: Option<Deny>,
    /// Look only for races, bad indices and barriers, which is faster
    #[arg(long, conflicts_with = "profile")]
    quick: bool,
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
    /// Also run on the GPU, and fail at the first element that differs from the simulator's
    #[arg(long)]
    compare: bool,
    /// How far two floats may differ, relative to the larger of them and 1
    #[arg(long, value_name = "X", default_value_t = Compare::TOLERANCE, requires = "compare")]
    tolerance: f64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Deny {
    Warnings,
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let project = args.program.open(engine)?;
    let max_steps = args.result.max_steps;
    let model = Model { lanes: args.lanes, banks: args.banks, sector_bytes: args.sector_bytes };
    let report = engine.ask(Check {
        recording: project.into(),
        max_steps,
        model,
        is_quick: args.quick,
        ..Check::default()
    })?;
    let comparison = if args.compare && report.run.ending == Ending::Finished {
        let recording = report.coverage.recording.clone();
        Some(engine.ask(Compare { recording, max_steps, tolerance: args.tolerance })?)
    } else {
        None
    };

    let mut extra = Map::new();
    if args.profile {
        extra.insert("profile".into(), profile_json(&engine.sources, &report.profile));
    }
    if let Some(comparison) = &comparison {
        extra.insert("comparison".into(), comparison_json(&engine.sources, comparison));
    }
    let mut status = result::report_with(engine, &args.result, &report.run, &extra)?;
    if !engine.json {
        if args.profile {
            print_profile(&engine.sources, &report.profile);
        }
        if let Some(comparison) = &comparison {
            print_comparison(&engine.sources, comparison);
        }
        eprintln!("{}", summary(&report));
    }

    // Severities are ordered from the gravest down.
    let mildest_failure = if args.deny.is_some() { Severity::Warning } else { Severity::Error };
    for finding in &report.run.findings {
        if finding.kind.severity() <= mildest_failure {
            status = status.max(Status::of(finding));
        }
    }
    if comparison.is_some_and(|comparison| comparison.mismatch.is_some()) {
        status = status.max(Status::Fault);
    }
    Ok(status)
}

fn summary(report: &CheckReport) -> String {
    let counted = |severity, noun| {
        let findings = report.run.findings.iter().filter(|finding| finding.kind.severity() == severity);
        count(findings.count() as u64, noun)
    };
    let errors = counted(Severity::Error, "error");
    let warnings = counted(Severity::Warning, "warning");
    let notes = counted(Severity::Note, "note");
    let mut sentences = vec![report.coverage.describe()];
    sentences.extend(report.describe_reruns());
    format!("{}\ncheck: {errors}, {warnings}, {notes}", sentences.join(" "))
}

fn profile_json(sources: &Sources, profile: &Profile) -> Json {
    let lines = profile.lines.iter().map(|line| {
        json!({
            "file": sources.file(line.file).name,
            "line": line.line,
            "executions": line.executions,
            "lane_use": line.lane_use(profile.model),
            "bank_conflicts": line.shared.excess(),
            "transactions": line.global.cost,
            "least_transactions": line.global.least_cost,
        })
    });
    json!({ "model": profile.model, "lines": lines.collect::<Vec<_>>() })
}

fn print_profile(sources: &Sources, profile: &Profile) {
    let Model { lanes, banks, sector_bytes } = profile.model;
    result::print(&format!(
        "A model, not a measurement: warps of {lanes}, {banks} banks, {sector_bytes}-byte sectors."
    ));

    let mut current_file = None;
    for line in &profile.lines {
        if current_file != Some(line.file) {
            current_file = Some(line.file);
            let name = &sources.file(line.file).name;
            result::print(&format!(" line    executions  lane use  bank conflicts  transactions  {name}"));
        }

        // A line that never touches that memory gets a blank, not a 0.
        let figure =
            |traffic: Traffic, value: u64| if traffic.cost == 0 { String::new() } else { value.to_string() };
        let lane_use = if line.turns == 0 {
            String::new()
        } else {
            format!("{:.0}%", line.lane_use(profile.model) * 100.0)
        };
        let text: String =
            sources.text(sources.line_span(line.file, line.line)).trim().chars().take(60).collect();
        result::print(&format!(
            "{:>5}  {:>12}  {lane_use:>8}  {:>14}  {:>12}  {text}",
            line.line,
            line.executions,
            figure(line.shared, line.shared.excess()),
            figure(line.global, line.global.cost)
        ));
    }
}

fn comparison_json(sources: &Sources, comparison: &Comparison) -> Json {
    let mismatch = comparison.mismatch.as_ref().map(|mismatch| {
        json!({
            "kernel": mismatch.kernel,
            "element": mismatch.difference.element,
            "simulator": mismatch.difference.values[0],
            "gpu": mismatch.difference.values[1],
            "count": mismatch.difference.count,
            "line": mismatch.store.map(|(span, _)| sources.line(span)),
        })
    });
    json!({ "dispatches": comparison.dispatches, "mismatch": mismatch })
}

fn print_comparison(sources: &Sources, comparison: &Comparison) {
    eprintln!("compare: {}", comparison.summary());
    let Some(mismatch) = &comparison.mismatch else { return };
    if let Some((span, _)) = mismatch.store {
        eprintln!(
            "  stored at {}:{}: {}",
            sources.file(span.file).name,
            sources.line(span),
            sources.text(span)
        );
    }
    eprintln!("  help: {}", mismatch.advice);
}
