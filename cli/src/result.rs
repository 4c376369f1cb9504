//! What a run left, as text or as the JSON object of docs/command.md, and the exit status that goes with it.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value as Json, json};
use warpscope_base::driver::Section;
use warpscope_base::finding::Finding;
use warpscope_base::invariant::OrBroken;
use warpscope_base::source::Project;
use warpscope_base::words::{self, suggest};
use warpscope_local::Engine;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Ending, OutputInfo, ReadOutput, RunReport, Stats};
use warpscope_system::files;
use warpscope_system::streams::Stream;

use crate::findings;
use crate::findings::without_nulls;
use crate::output::{ByName, Output};

/// Elements of a buffer that text shows, unless `--print` names it.
const SHOWN_ELEMENTS: u32 = 32;

/// The exit status. Of several, the highest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Ran = 0,
    Fault = 1,
    Refused = 2,
    Limit = 3,
}

pub type Outcome = Result<Status, Failure>;

impl Status {
    /// For the error that ended the work.
    pub fn of(finding: &Finding) -> Self {
        match finding.exit_status() {
            3 => Self::Limit,
            2 => Self::Refused,
            _ => Self::Fault,
        }
    }

    /// For work that these findings kept from starting.
    pub fn of_refusal(findings: &[Finding]) -> Self {
        findings.iter().find(|finding| finding.is_error()).map_or(Self::Refused, Self::of)
    }

    /// For a run's ending alone.
    pub fn of_run(report: &RunReport) -> Self {
        match report.ending {
            Ending::Finished => Self::Ran,
            Ending::Fault | Ending::Stopped => report.findings.last().map_or(Self::Fault, Self::of),
        }
    }
}

#[derive(clap::Args)]
pub struct ResultArgs {
    /// Print only this buffer or field, in full
    #[arg(long, value_name = "NAME")]
    pub print: Vec<String>,
    /// Stop after so many steps; a step is one statement run by one thread
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    /// Print buffers as 32-bit words
    #[arg(long)]
    pub raw: bool,
}

/// Writes to standard output. A reader that has gone away is no error.
pub fn print(text: &str) {
    Stream::Output.write_line(text);
}

/// Writes to standard error.
pub fn remark(text: &str) {
    Stream::Error.write_line(text);
}

/// The paths of its sources and its launch.
pub fn files_of(project: &Project) -> Vec<PathBuf> {
    project.files.iter().chain([&project.launch]).map(|file| PathBuf::from(&file.name)).collect()
}

/// Writes a file, unless it is one of those that the command read.
pub fn save(path: &Path, inputs: &[PathBuf], contents: impl AsRef<[u8]>) -> Result<(), Failure> {
    let refuse = |cause: String| Failure::because(format!("cannot write `{}`: {cause}", path.display()));
    if let Ok(existing) = files::canonical(path)
        && inputs.iter().any(|input| files::canonical(input).is_ok_and(|input| input == existing))
    {
        return Err(refuse("it is the input".into()));
    }
    files::write(path, contents.as_ref()).map_err(|error| refuse(error.to_string()))
}

/// Prints text that a command made, or with `--json` an object that holds it under `key`.
pub fn print_text(engine: &Engine, key: &str, text: &str) -> Outcome {
    print(&if engine.json { json!({ key: text }).to_string() } else { text.trim_end().to_owned() });
    Ok(Status::Ran)
}

/// Prints why a command could not do its work.
pub fn refusal(engine: &Engine, failure: Failure) -> Status {
    let found = failure.into_findings();
    if engine.json {
        print_json(&JsonResult {
            buffers: ByName::default(),
            fields: ByName::default(),
            log: &[],
            findings: findings_json(engine, &found),
            stats: without_nulls(json!(Stats::default())),
            assumptions: &[],
            extra: &Map::new(),
        });
    } else {
        findings::print(&engine.sources, &found);
    }
    Status::of_refusal(&found)
}

/// Prints the engine's last run, with more members for the JSON object. Without `--json`, the findings are left to the
/// caller. The status is that of the run's ending alone.
pub fn report(
    engine: &mut Engine,
    args: &ResultArgs,
    report: &RunReport,
    extra: &Map<String, Json>,
) -> Outcome {
    // A run that ended early may not have made all its outputs.
    if report.ending == Ending::Finished {
        check_printed_names(args, report)?;
    }

    let outputs = read_outputs(engine, args, report);
    if engine.json {
        let (fields, buffers) = outputs.iter().partition(|output| output.info.section == Section::Field);
        print_json(&JsonResult {
            buffers: ByName(buffers),
            fields: ByName(fields),
            log: &report.log,
            findings: findings_json(engine, &report.findings),
            stats: without_nulls(json!(report.stats)),
            assumptions: &report.assumptions,
            extra,
        });
    } else {
        print_run(report, &outputs);
    }

    Ok(Status::of_run(report))
}

fn check_printed_names(args: &ResultArgs, report: &RunReport) -> Result<(), Failure> {
    let known: Vec<&str> = report.outputs.iter().map(|output| output.name.as_str()).collect();
    let is_known =
        |name: &str| known.contains(&name) || report.outputs.iter().any(|info| names_items_of(name, info));
    if let Some(name) = args.print.iter().find(|name| !is_known(name)) {
        let advice = suggest(name, known);
        return Err(Failure::because(format!("`--print {name}` names no buffer or field: {advice}")));
    }
    Ok(())
}

/// `list[]` is the items of a `List<T>`.
fn names_items_of(name: &str, info: &OutputInfo) -> bool {
    info.is_list() && name.strip_suffix("[]") == Some(&info.name)
}

/// Those that `--print` names, or else all but the inputs.
fn read_outputs<'a>(engine: &mut Engine, args: &ResultArgs, report: &'a RunReport) -> Vec<Output<'a>> {
    let limit = if engine.json || !args.print.is_empty() { u32::MAX } else { SHOWN_ELEMENTS };
    let mut outputs = Vec::new();
    for info in &report.outputs {
        let are_items_named = args.print.iter().any(|name| names_items_of(name, info));
        let is_wanted = if args.print.is_empty() {
            info.section != Section::Input
        } else {
            are_items_named || args.print.contains(&info.name)
        };
        if !is_wanted {
            continue;
        }

        let shows_items = info.is_list() && (are_items_named || !engine.json);
        let value = info.value.as_ref().filter(|_| !shows_items);
        let mut words = Vec::new();
        if value.is_none() {
            // A lost device has no buffers left to show, and its finding says so.
            words = engine
                .ask(ReadOutput { name: info.name.clone(), words: 0..info.words })
                .unwrap_or_default()
                .0;
        }
        outputs.push(Output { info, value, words, is_raw: args.raw, limit });
    }
    outputs
}

fn print_run(report: &RunReport, outputs: &[Output]) {
    for sentence in &report.assumptions {
        remark(&format!("note: {sentence}"));
    }
    for line in &report.log {
        print(line);
    }
    for output in outputs {
        let name = &output.info.name;
        if output.is_too_large() {
            let size = words::bytes(u64::from(output.info.words) * 4);
            print(&format!("{name} has {size} (`--print {name}` shows all)"));
            continue;
        }
        let value = serde_json::to_string(output).ok().or_broken("every output can be written as JSON");
        match output.omitted_elements() {
            0 => print(&format!("{name} = {value}")),
            more => print(&format!("{name} = {value} and {more} more (`--print {name}` shows all)")),
        }
    }
    if let Some(cycles) = report.stats.cycles {
        print(&format!("cycles = {cycles}"));
    }
}

#[derive(Serialize)]
struct JsonResult<'a> {
    buffers: ByName<'a>,
    fields: ByName<'a>,
    log: &'a [String],
    findings: Vec<Json>,
    stats: Json,
    assumptions: &'a [String],
    #[serde(flatten)]
    extra: &'a Map<String, Json>,
}

fn findings_json(engine: &Engine, found: &[Finding]) -> Vec<Json> {
    found.iter().map(|finding| findings::to_json(&engine.sources, finding)).collect()
}

fn print_json(result: &JsonResult) {
    let mut out = BufWriter::new(Stream::Output);
    _ = serde_json::to_writer(&mut out, result);
    _ = writeln!(out);
}
