//! What a run left, as text or as the JSON object of docs/command.md, and the exit status that goes with it.

use std::io::{BufWriter, Write};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json, json};
use warpscope_base::driver::Section;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::json::{Typed, scalar_json};
use warpscope_base::texture::TextureInfo;
use warpscope_base::words::suggest;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Ending, OutputInfo, ReadOutput, RunReport, Stats};

use crate::engine::Engine;
use crate::findings;

/// Elements of a buffer that text shows, unless `--print` names it.
const SHOWN_ELEMENTS: u32 = 32;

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
        match finding.kind {
            Kind::Limit => Self::Limit,
            Kind::CompileError | Kind::LaunchError => Self::Refused,
            _ => Self::Fault,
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
    _ = writeln!(std::io::stdout(), "{text}");
}

/// Prints text that a command made, or with `--json` an object that holds it under `key`.
pub fn print_text(engine: &Engine, key: &str, text: &str) -> Outcome {
    print(&if engine.json { json!({ key: text }).to_string() } else { text.trim_end().to_owned() });
    Ok(Status::Ran)
}

pub fn refusal(engine: &Engine, failure: Failure) -> Status {
    let found = if let Failure::Refused(findings) = failure { findings } else { Vec::new() };
    if engine.json {
        print_json(engine, &[], &found, (&[], &[]), &Stats::default(), &Map::new());
    } else {
        findings::print(&engine.sources, &found);
    }
    found.iter().find(|it| it.is_error()).map_or(Status::Refused, Status::of)
}

/// Prints the engine's last run. The status is that of its ending alone.
pub fn report(engine: &mut Engine, args: &ResultArgs, report: &RunReport) -> Outcome {
    report_with(engine, args, report, &Map::new())
}

/// As [`report`], with more members for the JSON object.
pub fn report_with(
    engine: &mut Engine,
    args: &ResultArgs,
    report: &RunReport,
    extra: &Map<String, Json>,
) -> Outcome {
    let unknown = args.print.iter().find(|name| report.outputs.iter().all(|it| it.name != **name));
    if let Some(name) = unknown.filter(|_| report.ending == Ending::Finished) {
        let advice = suggest(name, report.outputs.iter().map(|it| it.name.as_str()));
        return Err(Failure::because(format!("`--print {name}` names no buffer or field: {advice}")));
    }
    let is_wanted = |it: &&OutputInfo| {
        if args.print.is_empty() { it.section != Section::Input } else { args.print.contains(&it.name) }
    };
    let limit = if engine.json || !args.print.is_empty() { u32::MAX } else { SHOWN_ELEMENTS };
    let mut outputs = Vec::new();
    for info in report.outputs.iter().filter(is_wanted) {
        let words = match info.value {
            Some(_) => Vec::new(),
            // A lost device has no buffers left to show, and its finding says so.
            None => {
                engine.ask(ReadOutput { name: info.name.clone(), words: 0..info.words }).unwrap_or_default().0
            }
        };
        outputs.push(Printed { info, words, is_raw: args.raw, limit });
    }
    if engine.json {
        print_json(
            engine,
            &outputs,
            &report.findings,
            (&report.log, &report.assumptions),
            &report.stats,
            extra,
        );
    } else {
        report.assumptions.iter().for_each(|sentence| eprintln!("note: {sentence}"));
        report.log.iter().for_each(|line| print(line));
        for output in &outputs {
            let rest = output.length().checked_sub(limit).filter(|&more| more > 0);
            let rest = rest.map_or(String::new(), |more| {
                format!(" and {more} more (`--print {}` shows all)", output.info.name)
            });
            print(&format!(
                "{} = {}{rest}",
                output.info.name,
                serde_json::to_string(output).unwrap_or_default()
            ));
        }
        report.stats.cycles.into_iter().for_each(|cycles| print(&format!("cycles = {cycles}")));
        findings::print(&engine.sources, &report.findings);
    }
    Ok(match report.ending {
        Ending::Finished => Status::Ran,
        Ending::Fault | Ending::Stopped => report.findings.last().map_or(Status::Fault, Status::of),
    })
}

fn print_json(
    engine: &Engine,
    outputs: &[Printed],
    found: &[Finding],
    (log, assumptions): (&[String], &[String]),
    stats: &Stats,
    extra: &Map<String, Json>,
) {
    #[derive(Serialize)]
    struct Result<'a> {
        buffers: Outputs<'a>,
        fields: Outputs<'a>,
        log: &'a [String],
        findings: Vec<Json>,
        stats: Json,
        assumptions: &'a [String],
        #[serde(flatten)]
        extra: &'a Map<String, Json>,
    }
    let section = |is_field| {
        Outputs(outputs.iter().filter(|it| (it.info.section == Section::Field) == is_field).collect())
    };
    let mut stats = json!(stats);
    if let Some(object) = stats.as_object_mut() {
        object.retain(|_, value| !value.is_null());
    }
    let findings = found.iter().map(|it| findings::to_json(&engine.sources, it)).collect();
    let result =
        Result { buffers: section(false), fields: section(true), log, findings, stats, assumptions, extra };
    let mut out = BufWriter::new(std::io::stdout().lock());
    _ = serde_json::to_writer(&mut out, &result);
    _ = writeln!(out);
}

struct Outputs<'a>(Vec<&'a Printed<'a>>);

impl Serialize for Outputs<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|it| (&it.info.name, it)))
    }
}

struct Printed<'a> {
    info: &'a OutputInfo,
    words: Vec<u32>,
    is_raw: bool,
    /// Elements to show.
    limit: u32,
}

impl Printed<'_> {
    /// Of the list that it prints as; 0 for anything else.
    fn length(&self) -> u32 {
        match (&self.info.ty, self.info.texture) {
            _ if self.info.value.is_some() => 0,
            _ if self.is_raw => self.info.words,
            (_, Some(texture)) => texel_offsets(texture).count() as u32,
            (Some(ty @ warpscope_base::layout::Type::Array { .. }), _) => ty.part_count(),
            _ => 0,
        }
    }
}

fn texel_offsets(texture: TextureInfo) -> impl Iterator<Item = u32> {
    (0..texture.levels).flat_map(move |level| {
        let start = texture.level_offset(level) as u32;
        (0..texture.level_size(level).iter().product())
            .map(move |index: u32| start + index * texture.format.bytes())
    })
}

impl Serialize for Printed<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (words, limit) = (self.words.as_slice(), self.limit as usize);
        match (&self.info.value, &self.info.ty, self.info.texture) {
            (None, ..) if self.is_raw => out.collect_seq(words.iter().take(limit)),
            (None, _, Some(texture)) => out.collect_seq(texel_offsets(texture).take(limit).map(|offset| {
                let format = texture.format;
                let mut channels =
                    format.load(words, offset).map(|bits| scalar_json(format.scalar(), bits)).to_vec();
                channels.truncate(format.channels() as usize);
                if channels.len() == 1 { channels.remove(0) } else { channels.into() }
            })),
            (None, Some(ty), _) if self.length() > 0 => {
                out.collect_seq(ty.parts().take(limit).map(|(offset, ty)| Typed { ty, words, offset }))
            }
            (None, Some(ty), _) => Typed { ty: ty.clone(), words, offset: 0 }.serialize(out),
            (value, ..) => value.serialize(out),
        }
    }
}
