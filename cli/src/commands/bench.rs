//! `warpscope bench`.

use std::path::PathBuf;

use warpscope_data::number::parse_positive;
use warpscope_local::Engine;
use warpscope_local::input::LaunchArgs;
use warpscope_protocol::Failure;
use warpscope_protocol::bench::{
    Case, Measure, MeasureWorkload, ROOF_WORKLOADS, Results, Timing, Work, Workloads,
};
use warpscope_protocol::run::{Device, FindGpu};

use super::run::On;
use crate::result::{Outcome, Status, print};

#[derive(clap::Args)]
pub struct Args {
    /// The program to time. Without one, the suite runs
    file: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
    /// The device. The default is the GPU where there is one
    #[arg(long)]
    on: Option<On>,
    /// Time another version beside it, with the same launch
    #[arg(long, value_name = "FILE", requires = "file")]
    against: Vec<PathBuf>,
    /// An output in which the versions must agree. The default is all of the first's
    #[arg(long, value_name = "NAME", requires = "against")]
    compare: Vec<String>,
    /// The operations of one run, to set the program against the device's measured roof
    #[arg(long, value_name = "N", requires = "file", value_parser = parse_positive)]
    operations: Option<f64>,
    /// The bytes that one run has to move. The default is the size of its buffers
    #[arg(long, value_name = "N", requires = "operations", value_parser = parse_positive)]
    bytes: Option<f64>,
    /// Time it for each value of a field, an override or `group-size`
    #[arg(long, value_name = "NAME=A,B,...", requires = "file")]
    sweep: Option<String>,
    /// Run only this workload of the suite
    #[arg(long, value_name = "NAME", conflicts_with = "file")]
    only: Vec<String>,
    /// Run the suite at its smallest sizes, to see that it works
    #[arg(long, conflicts_with = "file")]
    trial: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let device = match args.on {
        Some(on) => on.into(),
        None if engine.ask(FindGpu)?.is_ok() => Device::Gpu,
        None => Device::Simulator,
    };
    let timings = match &args.file {
        Some(file) => time_program(engine, &args, file, device)?,
        None => time_suite(engine, &args, device)?,
    };
    let results = Results(timings);

    if engine.json {
        print(&results.to_json().to_string());
    } else if args.csv {
        let csv = warpscope_data::save_rows(&results.to_rows())
            .map_err(|error| Failure::because(error.to_string()))?;
        print(String::from_utf8_lossy(&csv).trim_end());
    } else {
        print_table(&results);
    }
    Ok(Status::Ran)
}

/// Times a program and the versions of `--against`, for each value of `--sweep`.
fn time_program(
    engine: &mut Engine,
    args: &Args,
    file: &PathBuf,
    device: Device,
) -> Result<Vec<Timing>, Failure> {
    let work = args.operations.map(|operations| Work { operations, bytes: args.bytes });
    let mut timings = Vec::new();
    for setting in settings(args.sweep.as_deref())? {
        let mut cases = Vec::new();
        for version in std::iter::once(file).chain(&args.against) {
            let project = args.launch.open(engine, version)?;
            cases.push(Case { name: version.display().to_string(), project, setting: setting.clone() });
        }
        let Results(measured) =
            engine.ask(Measure { cases, device, compared: args.compare.clone(), work })?;
        timings.extend(measured);
    }

    // A share of the roof needs the roof of this very device.
    if work.is_some() {
        for name in ROOF_WORKLOADS {
            let Results(roof) = engine.ask(MeasureWorkload { name: name.into(), device, is_trial: false })?;
            timings.extend(roof);
        }
    }
    Ok(timings)
}

fn time_suite(engine: &mut Engine, args: &Args, device: Device) -> Result<Vec<Timing>, Failure> {
    let names = if args.only.is_empty() { engine.ask(Workloads)? } else { args.only.clone() };
    let mut timings = Vec::new();
    for name in names {
        let Results(measured) = engine.ask(MeasureWorkload { name, device, is_trial: args.trial })?;
        timings.extend(measured);
    }
    Ok(timings)
}

/// The name and value that each measurement sets. Without `--sweep` there is one, which sets nothing.
fn settings(sweep: Option<&str>) -> Result<Vec<Option<(String, f64)>>, Failure> {
    let Some(sweep) = sweep else { return Ok(vec![None]) };
    let wrong = || Failure::because(format!("`--sweep {sweep}` needs the form NAME=NUMBER,NUMBER,..."));
    let (name, values) = sweep.split_once('=').ok_or_else(wrong)?;

    let mut settings = Vec::new();
    for text in values.split(',') {
        match text.trim().parse::<f64>() {
            Ok(value) if value.is_finite() => settings.push(Some((name.trim().to_owned(), value))),
            _ => return Err(wrong()),
        }
    }
    Ok(settings)
}

const TITLES: [&str; 10] =
    ["", "", "kernel ms", "spread", "compile ms", "transfer ms", "GFLOP/s", "GB/s", "of roof", ""];

fn print_table(results: &Results) {
    let Results(timings) = results;
    if let Some(first) = timings.first() {
        let software = if first.is_software { " (software: these are not a GPU's times)" } else { "" };
        print(&format!("{}{software}\n", first.adapter));
    }

    let mut rows = vec![TITLES.map(String::from)];
    rows.extend(timings.iter().map(|timing| table_row(results, timing)));
    let is_used = |column: usize| rows[1..].iter().any(|row| !row[column].is_empty());
    let used_columns: Vec<usize> = (0..TITLES.len()).filter(|&column| is_used(column)).collect();

    for row in &rows {
        let mut cells = Vec::new();
        for &column in &used_columns {
            let text = &row[column];
            let width = rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max);
            let holds_numbers = !TITLES[column].is_empty();
            cells.push(if holds_numbers { format!("{text:>width$}") } else { format!("{text:<width$}") });
        }
        print(cells.join("  ").trim_end());
    }
}

fn table_row(results: &Results, timing: &Timing) -> [String; TITLES.len()] {
    let spread = 50.0 * (timing.high_ms - timing.low_ms) / timing.median_ms.max(1e-9);
    let verdict = if !timing.verified {
        format!("NOT VERIFIED: {}", timing.verification)
    } else if results.is_suspect(timing) {
        "verified, but SUSPECT: above the measured roof".into()
    } else {
        "verified".into()
    };
    [
        timing.title(),
        timing.size.clone(),
        figure(Some(timing.median_ms)),
        format!("±{spread:.1}%"),
        figure(timing.compile_ms),
        figure(timing.transfer_ms),
        figure(timing.gflops()),
        figure(timing.gigabytes_per_second()),
        results.share_of_roof(timing).map_or(String::new(), |share| format!("{:.0}%", share * 100.0)),
        verdict,
    ]
}

/// Four significant digits, as far as five decimals allow.
fn figure(number: Option<f64>) -> String {
    let Some(number) = number else { return String::new() };
    let decimals = (3.0 - number.log10().floor()).clamp(0.0, 5.0) as usize;
    format!("{number:.decimals$}")
}
