//! `warpscope record`: the debugger's views as a PNG or an animated GIF.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::json;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::words::{count, suggest};
use warpscope_local::Engine;
use warpscope_local::input::ProgramArgs;
use warpscope_protocol::Failure;
use warpscope_protocol::debug::chart::{Request, View, Window};
use warpscope_protocol::debug::export::{Animation, Export, Panel};
use warpscope_protocol::debug::{Direction, ExportPicture, Go, Move, StartDebugging, Started, Stops};

use crate::findings;
use crate::result::{self, Outcome, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// The file to write: a .gif of the run, or a .png of one step
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What to show; several are stacked: lines, states, values:NAME, accesses:NAME, variable:EXPRESSION,
    /// registers, grid, memory:NAME, arrows, source
    #[arg(long = "view", value_name = "VIEW", default_value = "lines", value_parser = parse_view)]
    views: Vec<Panel>,
    /// The first step to show; for assembly, the first cycle
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// The last step or cycle to show, and the one that a PNG stands at [default: the end]
    #[arg(long)]
    to: Option<u64>,
    /// The threads or cells that timelines show, such as 0-63 [default: all]
    #[arg(long, value_name = "FIRST-LAST", value_parser = |text: &str| parse_pair::<u64>(text, '-'))]
    rows: Option<[u64; 2]>,
    /// For assembly, count instructions instead of cycles
    #[arg(long)]
    instructions: bool,
    /// Frames a second
    #[arg(long, default_value_t = 10)]
    fps: u32,
    /// The most frames; a longer run skips steps evenly
    #[arg(long, default_value_t = 100)]
    max_frames: u32,
    /// Pixels of each view
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "800x320", value_parser = |text: &str| parse_pair::<u32>(text, 'x'))]
    size: [u32; 2],
    /// Light on dark
    #[arg(long)]
    dark: bool,
    /// Stop recording after about this many steps, a step being one statement run by one thread
    #[arg(long, value_name = "N", default_value_t = 200_000_000)]
    max_steps: u64,
}

fn parse_pair<T: std::str::FromStr>(text: &str, separator: char) -> Result<[T; 2], String> {
    let text = text.to_lowercase();
    let parse =
        |(first, second): (&str, &str)| Some([first.trim().parse().ok()?, second.trim().parse().ok()?]);
    text.split_once(separator)
        .and_then(parse)
        .ok_or_else(|| format!("expected two numbers, such as 64{separator}128"))
}

fn parse_view(text: &str) -> Result<Panel, String> {
    const KINDS: [&str; 10] = [
        "lines",
        "states",
        "values",
        "accesses",
        "variable",
        "registers",
        "grid",
        "memory",
        "arrows",
        "source",
    ];
    let (kind, name) = text.split_once(':').unwrap_or((text, ""));
    let name = || match name.trim() {
        "" => Err(format!("say which, as in `{kind}:NAME`")),
        name => Ok(name.to_owned()),
    };
    let view = match kind.to_lowercase().as_str() {
        "arrows" => return Ok(Panel::Arrows),
        "source" => return Ok(Panel::Source),
        "lines" => View::Lines,
        "states" => View::States,
        "registers" => View::Registers,
        "grid" => View::Grid,
        "values" => View::Values(name()?),
        "accesses" => View::Accesses(name()?),
        "variable" => View::Variable(name()?),
        "memory" => View::Memory(name()?, 0),
        _ => return Err(suggest(kind, KINDS)),
    };
    Ok(Panel::Chart(Request { view, window: None, by_cycle: false }))
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let is_animated = is_animated(&args.output)?;
    let project = args.program.open(engine)?;
    let Started { point: start, .. } = engine.ask(StartDebugging {
        recording: project.into(),
        most_steps: Some(args.max_steps),
        ..StartDebugging::default()
    })?;

    let cycle_count = if args.instructions { None } else { start.length_in_cycles };
    let by_cycle = cycle_count.is_some();
    let length = cycle_count.unwrap_or(start.length);
    let last = args.to.unwrap_or(length).min(length);
    if args.from > last {
        return Err(Failure::because(format!(
            "--from {} lies after the last step to show, {last}",
            args.from
        )));
    }
    let shown = args.from..last + 1;

    // A fault is known only at the end of the run. The picture is taken where the debugger then stands.
    let mut go = |to| engine.ask(Go { to, stops: Stops::default(), watches: Vec::new() });
    let (_, at_end) = go(Move::Seek(start.length))?;
    go(Move::Seek(0))?;
    go(if by_cycle { Move::Play(Direction::Forward, last) } else { Move::Seek(last) })?;

    let animation =
        Animation { frames_per_second: args.fps, most_frames: args.max_frames, stretch: Some(shown.clone()) };
    let picture = engine.ask(ExportPicture(Export {
        panels: panels(&args, shown),
        size: args.size,
        is_dark: args.dark,
        by_cycle,
        animation: is_animated.then_some(animation),
    }))?;
    warpscope_system::files::write(&args.output, &picture.bytes)
        .map_err(|error| Failure::because(format!("cannot write `{}`: {error}", args.output.display())))?;

    let mut found = Vec::from_iter(at_end.point.fault);
    let is_cut_short = !start.is_complete && args.to.is_none_or(|to| to > length);
    if is_cut_short {
        let message = format!("the picture ends after about {} steps", args.max_steps);
        let help = "raise the limit with --max-steps, or choose an end with --to";
        found.push(Finding::new(Kind::Limit, None, message).with_help(help));
    }
    print_result(engine, &args.output, picture.frames, &found);
    Ok(found.first().map_or(Status::Ran, Status::of))
}

fn is_animated(output: &Path) -> Result<bool, Failure> {
    match output.extension() {
        Some(ending) if ending.eq_ignore_ascii_case("gif") => Ok(true),
        Some(ending) if ending.eq_ignore_ascii_case("png") => Ok(false),
        _ => Err(Failure::because(format!("the name `{}` must end in .gif or .png", output.display()))),
    }
}

/// The views, with each timeline cut to the steps or cycles of `shown` and to `--rows`.
fn panels(args: &Args, shown: Range<u64>) -> Vec<Panel> {
    let rows = match args.rows {
        Some([first, last]) => first.min(last)..first.max(last).saturating_add(1),
        None => Window::ALL.y,
    };
    let mut panels = args.views.clone();
    for panel in &mut panels {
        if let Panel::Chart(request) = panel {
            let window = Window { x: shown.clone(), y: rows.clone() };
            request.window = Some(if request.view.is_timeline() { window } else { Window::ALL });
        }
    }
    panels
}

fn print_result(engine: &Engine, output: &Path, frames: u32, found: &[Finding]) {
    let output = output.display().to_string();
    if engine.json {
        let found: Vec<_> = found.iter().map(|finding| findings::to_json(&engine.sources, finding)).collect();
        result::print(&json!({ "output": output, "frames": frames, "findings": found }).to_string());
    } else {
        result::print(&format!("Wrote {output}: {}", count(frames.into(), "frame")));
        findings::print(&engine.sources, found);
    }
}
