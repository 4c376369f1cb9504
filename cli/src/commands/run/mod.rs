//! `warpscope run`.

mod pictures;
mod report;
mod saving;
mod targets;
mod written;

use std::path::PathBuf;

use serde_json::Map;
use warpscope_base::action::{Action, Frame};
use warpscope_base::finding::Finding;
use warpscope_base::source::Project;
use warpscope_launch::Launch;
use warpscope_local::input::ProgramArgs;
use warpscope_local::{Engine, StatusLine};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Act, Describe};
use warpscope_protocol::run::{Device, Ending, ReportRun, Run, RunReport};

use self::report::Report;
use self::saving::{Saved, Saving};
use self::targets::Target;
use crate::findings;
use crate::result::{self, Outcome, ResultArgs, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// The device
    #[arg(long, default_value = "sim")]
    on: On,
    /// Save a buffer, array or picture as .npy, .csv, .bin or .png, or its frames as .gif
    #[arg(long, value_name = "NAME=FILE", value_parser = Target::parse)]
    save: Vec<Target>,
    /// Save the run's settings, pictures, tables and log as one HTML file
    #[arg(long, value_name = "FILE.html", value_parser = report::parse_file)]
    report: Option<PathBuf>,
    /// Write the files that a script saves into this folder; without it they are only listed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Play so many frames, in place of the launch file's `frames`
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100_000))]
    frames: Option<u32>,
    #[command(flatten)]
    result: ResultArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum On {
    Sim,
    Gpu,
}

impl From<On> for Device {
    fn from(on: On) -> Self {
        match on {
            On::Sim => Self::Simulator,
            On::Gpu => Self::Gpu,
        }
    }
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let mut project = args.program.open(engine)?;
    // A launch may list millions of numbers, so it is read again only where it may have the key.
    let is_case = project.launch.text.contains("expect") && Launch::of(&project)?.machine("expect").is_some();
    targets::check_files(&args.save, args.report.as_deref(), &args.program, &project)?;
    if let Some(folder) = &args.out {
        written::prepare(folder)?;
    }
    let sources = result::files_of(&project);
    let mut savings = Saving::prepare(engine, &args.save, &project)?;

    // A GIF looks at the run after each frame, so the command plays them, and not the launch.
    let is_filmed = savings.iter().any(Saving::is_gif);
    let mut filmed_frames = 0;
    if (is_filmed || args.frames.is_some()) && takes_frames(engine, &project)? {
        let launch = Launch::of(&project)?;
        let of_launch =
            launch.machine("frames").and_then(|frames| frames.as_f64()).map(|frames| frames as u32);
        let frames = args.frames.or(of_launch).unwrap_or(1);
        filmed_frames = if is_filmed { frames } else { 0 };
        Launch::edit(&mut project, |launch| {
            launch.set_machine("frames", Some((frames - filmed_frames).into()))
        })?;
        engine.open(&project)?;
    } else if args.frames.is_some() {
        return Err(Failure::because("`--frames` is for WGSL, and for a script with `Update`"));
    }

    let mut report = run(engine, &args, project)?;
    if filmed_frames > 0 && report.ending == Ending::Finished {
        report = film(engine, filmed_frames, &mut savings)?;
    }
    let status = save_and_print(engine, &args, report, savings, &sources)?;
    if is_case {
        result::remark("note: `run` does not judge the launch's `expect`; `warpscope test` does");
    }
    Ok(status)
}

fn takes_frames(engine: &mut Engine, project: &Project) -> Result<bool, Failure> {
    if pictures::is_script(project) {
        return Ok(engine.ask(Describe(project.files.clone()))?.has_update);
    }
    Ok(project.language().is_some_and(|language| language.capabilities().is_shader))
}

fn run(engine: &mut Engine, args: &Args, project: Project) -> Result<RunReport, Failure> {
    let report = engine.ask(Run {
        recording: project.into(),
        device: args.on.into(),
        max_steps: args.result.max_steps,
        ..Run::default()
    })?;
    match report.refusal_to_run() {
        Some(refusal) => Err(refusal.into()),
        None => Ok(report),
    }
}

/// Plays on, and adds each frame to every GIF. One that does not finish is the last.
fn film(engine: &mut Engine, frames: u32, savings: &mut [Saving]) -> Result<RunReport, Failure> {
    let status = StatusLine::start();
    for frame in 0..frames {
        status.show(&format!("frame {frame} of {frames}"));
        let acted = engine.ask(Act(Action::Frame(Frame::default())))?;
        for saving in savings.iter_mut().filter(|saving| saving.is_gif()) {
            saving.add_frame(engine)?;
        }
        if acted.ending != Ending::Finished {
            break;
        }
    }
    engine.ask(ReportRun)
}

/// A file that cannot be saved keeps neither the other files nor the results from the user.
fn save_and_print(
    engine: &mut Engine,
    args: &Args,
    mut report: RunReport,
    savings: Vec<Saving>,
    sources: &[PathBuf],
) -> Outcome {
    let mut saved = Vec::new();
    let mut refusals: Vec<Finding> = Vec::new();
    for saving in savings {
        match saving.write(engine) {
            Ok(file) => saved.push(file),
            Err(Failure::Refused(findings)) => refusals.extend(findings),
            Err(Failure::Cancelled) => return Err(Failure::Cancelled),
        }
    }

    let mut written_report = None;
    match args.report.as_ref().map(|file| Report::write(engine, &args.program.file, file)).transpose() {
        Ok(written) => written_report = written,
        Err(Failure::Refused(findings)) => refusals.extend(findings),
        Err(Failure::Cancelled) => return Err(Failure::Cancelled),
    }

    let mut paths = Vec::new();
    for file in &report.files {
        match args.out.as_ref().map(|folder| written::write(folder, file, sources)).transpose() {
            Ok(path) => paths.push(path),
            Err(failure) => {
                refusals.extend(failure.into_findings());
                paths.push(None);
            }
        }
    }

    let mut extra = Map::new();
    if !report.files.is_empty() {
        extra.insert("files".into(), report.files.iter().zip(&paths).map(written::to_json).collect());
    }
    if let Some(written) = &written_report {
        extra.insert("report".into(), written.to_json());
    }
    if !saved.is_empty() {
        extra.insert("saved".into(), saved.iter().map(Saved::to_json).collect());
    }
    let status_of_saving = if refusals.is_empty() { Status::Ran } else { Status::Refused };
    // What ended the run stays the last finding.
    report.findings.splice(0..0, refusals);
    let status = result::report(engine, &args.result, &report, &extra)?;

    if !engine.json {
        findings::print(&engine.sources, &report.findings);
        saved.iter().for_each(|file| result::remark(&file.in_words()));
        written_report.iter().for_each(|written| result::remark(&written.in_words()));
        report.files.iter().zip(&paths).for_each(|file| result::remark(&written::in_words(file)));
        if args.out.is_none() && !report.files.is_empty() {
            result::remark("note: `--out DIR` writes the script's files to disk");
        }
    }
    if !saved.is_empty() && report.ending != Ending::Finished {
        result::remark("note: the run did not finish, so what was saved is its state when it stopped");
    } else if saved.iter().any(|file| file.frames == Some(1)) {
        result::remark(
            "note: the GIF has one frame; `--frames N` plays more of WGSL, or of a script with `Update`",
        );
    }
    Ok(status.max(status_of_saving))
}
