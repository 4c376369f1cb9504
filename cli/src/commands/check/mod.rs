//! `warpscope check`.

mod baseline;
mod comparison;
mod coverage;
mod formats;
mod inputs;
mod many;
mod profile;
mod verdict;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use warpscope_base::lcov::Tracefile;
use warpscope_base::source::{FileId, Line, Sources};
use warpscope_checks::policy::Policy;
use warpscope_local::Engine;
use warpscope_local::input::{DATA_BYTES, LaunchArgs};
use warpscope_local::pool::Jobs;
use warpscope_local::programs::{Program, Survey};
use warpscope_protocol::Failure;
use warpscope_protocol::check::{Compare, Model};
use warpscope_system::files;

use self::formats::Format;
use self::many::Memory;
use self::verdict::{Rules, Verdict};
use crate::result::{self, Outcome, ResultArgs};

/// The characters of a line that a table shows.
const EXCERPT_LENGTH: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    /// Programs, projects, captures, test cases, folders to search for them, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
    /// The path of the program on standard input, which picks its language and where its other files are
    #[arg(long, value_name = "PATH")]
    stdin_name: Option<String>,
    /// How findings are printed. All but `text` go to standard output
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: Format,
    /// Check again whenever a file changes, until Ctrl+C
    #[arg(short, long, conflicts_with = "update_baseline")]
    watch: bool,
    #[command(flatten)]
    jobs: Jobs,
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

pub fn main(engine: &mut Engine, mut args: Args) -> Outcome {
    let policy = Policy::parse(&args.allow, &args.deny).map_err(Failure::because)?;
    refuse_conflicts(engine, &args)?;
    if args.reads_standard_input() {
        let name = inputs::read_standard_input(engine, args.stdin_name.as_deref())?;
        for path in args.paths.iter_mut().filter(|path| *path == inputs::STANDARD_INPUT) {
            *path = PathBuf::from(&name);
        }
    }

    let rules = Rules { args: &args, policy };
    if args.watch {
        watch(engine, &rules);
    }
    let survey = inputs::survey(engine, &args);
    check(engine, &rules, &survey, &mut Memory::default())
}

impl Args {
    fn reads_standard_input(&self) -> bool {
        self.paths.iter().any(|path| path == inputs::STANDARD_INPUT)
    }

    /// Then its results are printed too.
    fn is_for_one_program(&self) -> bool {
        self.format == Format::Text && self.paths.len() == 1 && !files::is_folder(&self.paths[0])
    }
}

fn refuse_conflicts(engine: &Engine, args: &Args) -> Result<(), Failure> {
    let is_for_tools = args.format != Format::Text;
    let prints_results = args.result.raw || !args.result.print.is_empty();
    let conflict = if is_for_tools && (engine.json || args.coverage || args.profile) {
        "`--format` takes standard output for itself, so it cannot go with `--json`, `--coverage` or `--profile`"
    } else if prints_results && !args.is_for_one_program() {
        "`--print` and `--raw` are for one program, without `--format`"
    } else if args.watch && args.reads_standard_input() {
        "`--watch` cannot follow standard input"
    } else if args.stdin_name.is_some() && !args.reads_standard_input() {
        "`--stdin-name` needs `-` among the paths"
    } else {
        return Ok(());
    };
    Err(Failure::because(conflict))
}

fn check(engine: &mut Engine, rules: &Rules, survey: &Survey, memory: &mut Memory) -> Outcome {
    match survey.programs.as_slice() {
        [program] if rules.args.is_for_one_program() => check_one(engine, rules, program),
        _ => many::check(engine, rules, survey, memory),
    }
}

fn check_one(engine: &mut Engine, rules: &Rules, program: &Program) -> Outcome {
    let args = rules.args;
    let baseline = rules.baseline(&program.file)?;
    let project = program.read(engine, &args.launch)?;
    engine.open(&project)?;
    let inputs = result::files_of(&project);
    let sources = engine.sources.clone();

    let report = engine.ask(rules.question(project))?;
    let verdict = Verdict::of(engine, rules, baseline, &sources, report)?;
    if let Some(path) = &args.lcov {
        result::save(path, &inputs, Tracefile::of(&sources, &verdict.report.coverage.code).text())?;
    }

    result::report(engine, &args.result, &verdict.report.run, &verdict.extra_json(args, &sources))?;
    if !engine.json {
        verdict.print(rules, &sources);
        result::remark(&format!("{}\ncheck: {}", verdict.account(&rules.policy), verdict.summary()));
    }
    Ok(verdict.status(rules))
}

fn watch(engine: &mut Engine, rules: &Rules) -> ! {
    let mut memory = Memory::default();
    let mut checked = None;
    loop {
        engine.disk.start_watching();
        let survey = inputs::survey(engine, rules.args);
        // A folder also changes when an editor writes its own files there.
        let inputs = Some(fingerprint(engine, rules, &survey));
        if inputs != checked {
            checked = inputs;
            if let Err(failure) = check(engine, rules, &survey, &mut memory) {
                result::refusal(engine, failure);
            }
            result::remark("Watching for changes; Ctrl+C ends this.\n");
        }
        engine.disk.stop_watching().wait_for_change();
    }
}

/// Of all that a check would read.
fn fingerprint(engine: &mut Engine, rules: &Rules, survey: &Survey) -> u64 {
    let mut hasher = DefaultHasher::new();
    survey.unused.hash(&mut hasher);
    for program in &survey.programs {
        let read = program.read(engine, &rules.args.launch.fitted_to(&program.file));
        read.map_err(|failure| format!("{failure:?}")).hash(&mut hasher);
    }
    if let Some(baseline) = &rules.args.baseline {
        engine.disk.read_bytes(baseline, DATA_BYTES).ok().hash(&mut hasher);
    }
    hasher.finish()
}

fn excerpt(sources: &Sources, file: FileId, number: u32) -> String {
    Line { file, number }.text(sources).trim().chars().take(EXCERPT_LENGTH).collect()
}
