//! `warpscope test`.

mod find;
mod show;
mod update;

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::lcov::Tracefile;
use warpscope_base::source::Project;
use warpscope_base::words::count;
use warpscope_checks::policy::Policy;
use warpscope_local::{Engine, pool};
use warpscope_protocol::Failure;
use warpscope_protocol::testing::junit::Junit;
use warpscope_protocol::testing::{RunTest, Tally, TestReport};

use self::find::{Finder, Found, Loaded};
use super::run::On;
use crate::result::{self, Outcome, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Case files, programs, projects, or folders to search for them
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names hold this, in any letter case
    #[arg(short = 'k', long, value_name = "TEXT")]
    filter: Vec<String>,
    /// The device that gives the values. Check is always on the simulator
    #[arg(long, default_value = "sim")]
    on: On,
    /// Rewrite the expected values that do not hold, and fill in an empty `expect`
    #[arg(long)]
    update: bool,
    /// Fail on the findings of a kind too, or on all `warnings` or `notes`
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    deny: Vec<String>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print how much of each file the tests ran, all together
    #[arg(long)]
    coverage: bool,
    /// Write the same as an lcov tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    #[command(flatten)]
    jobs: pool::Jobs,
    /// Fail a test that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    timeout: u64,
    /// Stop each run after so many steps; a step is one statement run by one thread
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let policy = Policy::parse(&[""], &args.deny).map_err(Failure::because)?;
    let denied: Vec<Kind> = Kind::ALL.iter().copied().filter(|kind| policy.fails(*kind)).collect();
    let all = Finder::find(engine, &args.paths)?;
    let tests: Vec<&Found> = all.iter().filter(|test| is_wanted(&args.filter, &test.name)).collect();
    let mut results = Results { is_json: engine.json, ..Results::default() };

    let questions = tests.iter().map(|&test| match test.load(engine) {
        Ok(Loaded { project, unread }) => {
            let question = RunTest {
                project: project.clone(),
                unread,
                device: args.on.into(),
                max_steps: args.max_steps,
                denied: denied.clone(),
                updates: args.update && test.is_case_file(),
            };
            pool::Errand { name: test.name.clone(), tag: (test, project), work: pool::Work::Ask(question) }
        }
        Err(broken) => pool::Errand {
            name: test.name.clone(),
            tag: (test, broken.project),
            work: pool::Work::Done(Err(broken.unread.into())),
        },
    });
    pool::ask_all(
        questions,
        args.jobs.count(),
        Duration::from_secs(args.timeout),
        |(test, project), reply| {
            let mut report = reply.unwrap_or_else(|failure| TestReport::failed(with_advice(failure)));
            if let Err(failure) = update::write(&test.file, &project, &report) {
                report = TestReport::failed(failure.into_findings());
            }
            results.add(test, &project, &report);
        },
    );

    results.finish(&args, all.len() - tests.len())?;
    Ok(if results.tally.failed == 0 && !tests.is_empty() { Status::Ran } else { Status::Fault })
}

fn is_wanted(filters: &[String], name: &str) -> bool {
    filters.is_empty() || filters.iter().any(|filter| name.to_lowercase().contains(&filter.to_lowercase()))
}

fn with_advice(failure: Failure) -> Vec<Finding> {
    let mut findings = failure.into_findings();
    for finding in findings.iter_mut().filter(|finding| finding.kind == Kind::Limit && finding.help.is_none())
    {
        finding.help = Some("`--timeout` gives each test more time".into());
    }
    findings
}

/// What is kept of the tests that have run.
#[derive(Default)]
struct Results {
    is_json: bool,
    tally: Tally,
    failed_names: Vec<String>,
    json: Vec<serde_json::Value>,
    junit: Junit,
    coverage: Tracefile,
    /// The files that were read, which no report may be written over.
    inputs: Vec<PathBuf>,
}

impl Results {
    fn add(&mut self, test: &Found, project: &Project, report: &TestReport) {
        let sources = report.sources(project);
        self.tally.add(report);
        self.junit.add(&test.name, &test.file, report, &sources);
        self.coverage.add(&sources, &report.coverage);
        self.inputs
            .extend(project.files.iter().map(|file| &file.name).chain([&test.file]).map(PathBuf::from));
        if !report.has_passed() {
            self.failed_names.push(test.name.clone());
        }
        if self.is_json {
            self.json.push(show::to_json(test, report, &sources));
        } else {
            show::print(test, report, &sources);
        }
    }

    /// `left_out` are those that the filters left out.
    fn finish(&mut self, args: &Args, left_out: usize) -> Result<(), Failure> {
        if let Some(path) = &args.junit {
            result::save(path, &self.inputs, self.junit.text())?;
        }
        if let Some(path) = &args.lcov {
            result::save(path, &self.inputs, self.coverage.text())?;
        }

        let Tally { passed, failed, updated } = self.tally;
        if self.is_json {
            let mut json =
                json!({ "passed": passed, "failed": failed, "updated": updated, "filtered_out": left_out });
            json["tests"] = std::mem::take(&mut self.json).into();
            if args.coverage {
                json["coverage"] = show::coverage_json(&self.coverage);
            }
            result::print(&json.to_string());
            return Ok(());
        }

        if args.coverage {
            show::print_coverage(&self.coverage);
        }
        if failed > 0 && passed + failed > 1 {
            result::print(&format!("\nFailed:\n  {}", self.failed_names.join("\n  ")));
        }
        match (passed + failed, left_out) {
            (0, 0) => {
                result::remark("no test was found: a case is a `.json` launch with `source` and `expect`")
            }
            (0, _) => {
                result::remark(&format!("the filter matches none of {}", count(left_out as u64, "test")))
            }
            _ => {}
        }
        let filtered = if left_out > 0 { format!("; {left_out} filtered out") } else { String::new() };
        result::print(&format!("{}{filtered}", self.tally));
        Ok(())
    }
}
