//! `warpscope queues`.

use std::path::PathBuf;

use serde_json::{Value as Json, json};
use warpscope_base::language::LanguageId;
use warpscope_base::source::{Project, Sources};
use warpscope_base::words::count;
use warpscope_local::Engine;
use warpscope_local::input::LaunchArgs;
use warpscope_protocol::Failure;
use warpscope_protocol::queues::{
    ExportTrace, Launch, ModelQueues, Outcome as Modelled, Part, Preset, ReadWorkload, Reason,
    RecordWorkload, Timing, Workload,
};

use crate::result::{self, Outcome, Status, print};

const WORKLOAD_BYTES: u64 = 256 << 20;
/// Launches that text shows.
const SHOWN_LAUNCHES: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// A workload (.json), or a script (.cs) whose own run is the workload
    file: PathBuf,
    /// Hardware work queues, from 1 to 32, in place of the workload's own
    #[arg(long, value_name = "N")]
    queues: Option<u32>,
    /// fermi, k20 or h100, in place of the workload's own device and queues
    #[arg(long, value_name = "PRESET", value_parser = Preset::named)]
    device: Option<Preset>,
    /// Save a Chrome trace, for Perfetto
    #[arg(long, value_name = "TRACE.json")]
    trace: Option<PathBuf>,
    /// Save the workload
    #[arg(long, value_name = "WORKLOAD.json")]
    save: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
    /// Stop a script after so many steps
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let workload = read_workload(engine, &args)?;
    let outcome = engine.ask(ModelQueues(workload.clone()))?;
    if let Some(path) = &args.trace {
        result::save(path, std::slice::from_ref(&args.file), &engine.ask(ExportTrace(workload.clone()))?)?;
    }
    if let Some(path) = &args.save {
        result::save(path, std::slice::from_ref(&args.file), workload.to_file())?;
    }
    print(&if engine.json { to_json(&workload, &outcome) } else { to_text(&workload, &outcome) });
    Ok(Status::Ran)
}

fn read_workload(engine: &mut Engine, args: &Args) -> Result<Workload, Failure> {
    let device = args.device.map(|preset| preset.device);
    let queues = args.queues.or(args.device.map(|preset| preset.queues));

    let is_program = LanguageId::of(&args.file.to_string_lossy()).is_some();
    if is_program {
        let recording = args.launch.open(engine, &args.file)?.into();
        let question = RecordWorkload { recording, part: Part::Whole, max_steps: args.max_steps };
        let recorded = engine.ask(question)?.workload;
        return Ok(Workload {
            device: device.unwrap_or(recorded.device),
            queues: queues.unwrap_or(recorded.queues),
            launches: recorded.launches,
        });
    }

    if args.launch.launch.is_some() || args.launch.has_script_arguments() || !args.launch.link.is_empty() {
        return Err(Failure::because(
            "`--launch`, `--set`, `--call`, `-D` and `-I` are for a program, and this is a workload file",
        ));
    }
    let file = engine.disk.read_text(&args.file, WORKLOAD_BYTES)?;
    let text = file.text.clone();
    engine.sources = Sources::new(&Project { files: vec![file], ..Project::default() });
    engine.ask(ReadWorkload { text, device, queues })
}

/// A launch at a time, since a tree of them all would take several times the memory.
fn to_json(workload: &Workload, outcome: &Modelled) -> String {
    let launch = |(launch, timing): (&Launch, &Timing)| {
        let json = json!({
            "name": launch.name, "stream": launch.stream, "queue": workload.queue_of(launch),
            "issued_ms": timing.issued_ms, "start_ms": timing.start_ms, "end_ms": timing.end_ms,
            "waits": timing.waits, "needed": timing.needed, "behind": timing.behind,
        });
        json.to_string()
    };
    let launches: Vec<String> = workload.launches.iter().zip(&outcome.launches).map(launch).collect();
    let totals: Json = json!({
        "makespan_ms": outcome.makespan_ms, "utilization": outcome.utilization, "occupancy": outcome.occupancy,
        "queues": workload.queues, "device": workload.device, "waits": outcome.waits(),
    });
    let totals = totals.to_string();
    let unclosed_totals = &totals[..totals.len() - 1];
    format!("{unclosed_totals},\"launches\":[{}]}}", launches.join(","))
}

fn to_text(workload: &Workload, outcome: &Modelled) -> String {
    let mut lines = vec![format!(
        "{:>6} {:>6} {:>5} {:>11} {:>11}  name, and its wait",
        "launch", "stream", "queue", "start ms", "end ms"
    )];
    let launches = workload.launches.iter().zip(&outcome.launches);
    for (index, (launch, timing)) in launches.enumerate().take(SHOWN_LAUNCHES) {
        let stream = launch.stream;
        let queue = workload.queue_of(launch);
        let name = launch.name.escape_debug();
        let reasons = Reason::ALL.into_iter().filter(|&reason| timing.waits.of(reason) > 0.0);
        let waits: String =
            reasons.map(|reason| format!(", {:.3} ms {}", timing.waits.of(reason), reason.name())).collect();
        lines.push(format!(
            "{index:>6} {stream:>6} {queue:>5} {:>11.3} {:>11.3}  {name}{waits}",
            timing.start_ms, timing.end_ms
        ));
    }
    if workload.launches.len() > SHOWN_LAUNCHES {
        lines.push(format!("and {} more (`--json` shows all)", workload.launches.len() - SHOWN_LAUNCHES));
    }

    lines.push(format!(
        "\nModelled makespan {:.3} ms on {} and {}; utilisation {:.1}%, occupancy {:.1}%",
        outcome.makespan_ms,
        count(workload.queues.into(), "queue"),
        count(workload.device.sms.into(), "multiprocessor"),
        outcome.utilization * 100.0,
        outcome.occupancy * 100.0,
    ));
    lines.join("\n")
}
