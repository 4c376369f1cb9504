//! Checks any number of programs, on all cores, and reports their findings together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value as Json, json};
use warpscope_base::finding::{Finding, Kind, Severity, counts_in_words};
use warpscope_base::lcov::Tracefile;
use warpscope_base::source::{Project, Sources};
use warpscope_base::words::count;
use warpscope_local::programs::{Program, Survey, holds_a_project};
use warpscope_local::{Engine, pool};
use warpscope_protocol::Failure;
use warpscope_protocol::check::{Check, CheckReport};
use warpscope_system::files;

use super::formats::{Format, Located, Sarif};
use super::verdict::{Rules, Verdict};
use crate::findings::{self, without_nulls};
use crate::result::{self, Outcome, Status};

/// The step limit ends a check, as it does for one program.
const NO_TIMEOUT: Duration = Duration::MAX;
/// The unused files that the summary names.
const MOST_NAMED: usize = 5;

/// The last report on each program, so that `--watch` checks again only what has changed.
#[derive(Default)]
pub struct Memory(BTreeMap<Program, (Project, CheckReport)>);

/// A program that was read, as far as it could be.
struct Subject<'a> {
    program: &'a Program,
    project: Project,
    sources: Sources,
}

pub fn check(engine: &mut Engine, rules: &Rules, survey: &Survey, memory: &mut Memory) -> Outcome {
    if survey.programs.is_empty() {
        let advice = "one is WGSL with a `@compute` entry point, a class that derives from `Script`, or a `.tgpu` file";
        return Err(Finding::new(Kind::LaunchError, None, "no program was found").with_help(advice).into());
    }
    // A wrong baseline is said once, and before any work.
    rules.baseline("")?;

    let mut earlier = std::mem::take(memory).0;
    let mut results = Results::new(rules, survey, engine.json);
    let errands = survey.programs.iter().map(|program| {
        let (subject, refusal) = read(engine, rules, program);
        let remembered = earlier.remove(program).filter(|(project, _)| *project == subject.project);
        let work = match (refusal, remembered) {
            (Some(refusal), _) => pool::Work::Done(Err(refusal)),
            (None, Some((_, report))) => pool::Work::<Check>::Done(Ok(report)),
            (None, None) => pool::Work::Ask(rules.question(subject.project.clone())),
        };
        pool::Errand { name: program.file.clone(), tag: subject, work }
    });
    // The first engine is busy reading the next programs.
    let mut comparer = Engine::new(false);
    pool::ask_all(errands, rules.args.jobs.count(), NO_TIMEOUT, |subject, reply| {
        if let (true, Ok(report)) = (rules.args.watch, &reply) {
            memory.0.insert(subject.program.clone(), (subject.project.clone(), report.clone()));
        }
        let verdict = reply.and_then(|report| {
            let baseline = rules.baseline(baseline_key(survey, subject.program))?;
            Verdict::of(&mut comparer, rules, baseline, &subject.sources, report)
        });
        results.add(&subject, verdict.map_err(Failure::into_findings));
    });
    results.finish()
}

/// With why it cannot be checked, if so.
fn read<'a>(engine: &mut Engine, rules: &Rules, program: &'a Program) -> (Subject<'a>, Option<Failure>) {
    engine.sources = Sources::new(&Project::default());
    let (project, refusal) = match program.read(engine, &rules.args.launch.fitted_to(&program.file)) {
        Ok(project) => {
            let refusal = engine.open(&project).err();
            (project, refusal)
        }
        Err(failure) => (Project::default(), Some(failure)),
    };
    (Subject { program, project, sources: engine.sources.clone() }, refusal)
}

/// A program's path, as when it is checked alone. One with several launches has entries for each.
fn baseline_key<'a>(survey: &Survey, program: &'a Program) -> &'a str {
    let has_several = survey.programs.iter().filter(|other| other.file == program.file).count() > 1;
    program.launch.as_ref().filter(|_| has_several).unwrap_or(&program.file)
}

struct Results<'a> {
    rules: &'a Rules<'a>,
    survey: &'a Survey,
    is_json: bool,
    status: Status,
    failed: u64,
    /// Of the findings that were reported.
    kinds: Vec<Kind>,
    /// Each as its short line: a file that several programs share would otherwise repeat its findings.
    reported: BTreeSet<String>,
    sarif: Sarif,
    programs_json: Vec<Json>,
    findings_json: Vec<Json>,
    coverage: Tracefile,
    /// The files that were read, which no report may be written over.
    inputs: Vec<PathBuf>,
}

impl<'a> Results<'a> {
    fn new(rules: &'a Rules, survey: &'a Survey, is_json: bool) -> Self {
        Self {
            rules,
            survey,
            is_json,
            status: Status::Ran,
            failed: 0,
            kinds: Vec::new(),
            reported: BTreeSet::new(),
            sarif: Sarif::default(),
            programs_json: Vec::new(),
            findings_json: Vec::new(),
            coverage: Tracefile::default(),
            inputs: Vec::new(),
        }
    }

    /// The error is why it was not checked.
    fn add(&mut self, subject: &Subject, verdict: Result<Verdict, Vec<Finding>>) {
        let (found, status) = match &verdict {
            Ok(verdict) => (&verdict.report.run.findings, verdict.status(self.rules)),
            Err(refusal) => (refusal, Status::of_refusal(refusal)),
        };
        self.status = self.status.max(status);
        self.failed += u64::from(status != Status::Ran);
        self.inputs.extend(result::files_of(&subject.project));
        if let Ok(verdict) = &verdict {
            self.coverage.add(&subject.sources, &verdict.report.coverage.code);
        }

        if self.is_json {
            self.add_json(subject, found, status, verdict.as_ref().ok());
        } else if self.rules.args.format == Format::Text {
            self.kinds.extend(found.iter().map(|finding| finding.kind));
            self.print_text(subject, status, &verdict);
        } else {
            found.iter().for_each(|finding| self.add_for_tools(subject, finding));
            verdict.iter().for_each(|verdict| verdict.print_comparison(&subject.sources));
        }
    }

    fn add_json(&mut self, subject: &Subject, found: &[Finding], status: Status, verdict: Option<&Verdict>) {
        let Subject { program, sources, .. } = subject;
        for finding in found {
            let mut json = findings::to_json(sources, finding);
            json["program"] = self.programs_json.len().into();
            self.findings_json.push(json);
        }
        let mut json = json!({ "file": program.file, "launch": program.launch, "status": status as u8 });
        if let Some(verdict) = verdict {
            json["stats"] = without_nulls(json!(verdict.report.run.stats));
            json["assumptions"] = json!(verdict.report.run.assumptions);
            for (key, value) in verdict.extra_json(self.rules.args, sources) {
                json[key] = value;
            }
        }
        self.programs_json.push(without_nulls(json));
    }

    fn print_text(&self, subject: &Subject, status: Status, verdict: &Result<Verdict, Vec<Finding>>) {
        let Program { file, launch } = subject.program;
        let name = launch.as_ref().map_or(file.clone(), |launch| format!("{file} with {launch}"));
        let mark = if status == Status::Ran { "ok  " } else { "FAIL" };
        match verdict {
            Ok(verdict) => {
                verdict.print(self.rules, &subject.sources);
                let run = &verdict.report.run;
                let guesses = if launch.is_none() && !run.assumptions.is_empty() {
                    "; its launch is guessed"
                } else {
                    ""
                };
                result::remark(&format!("{mark}  {name}: {}{guesses}", verdict.summary()));
                if status != Status::Ran || verdict.report.coverage.has_gaps() {
                    result::remark(&format!("      {}", verdict.account(&self.rules.policy)));
                }
            }
            Err(refusal) => {
                findings::print(&subject.sources, refusal);
                result::remark(&format!("{mark}  {name}: it could not be checked"));
            }
        }
    }

    fn add_for_tools(&mut self, Subject { program, project, sources }: &Subject, finding: &Finding) {
        let is_whole = holds_a_project(&program.file);
        // Of a program that could not be read, all the sources that there are came from disk.
        let own_files = if project.files.is_empty() { usize::MAX } else { project.files.len() };
        let located = Located {
            finding,
            severity: if self.rules.policy.fails(finding.kind) {
                Severity::Error
            } else {
                finding.kind.severity()
            },
            sources,
            program: &program.file,
            saved_files: if is_whole { 0 } else { own_files },
            is_launch_saved: program.launch.as_ref().is_some_and(|launch| files::is_file(launch.as_ref()))
                && !self.rules.args.launch.has_script_arguments(),
        };
        let line = located.short();
        if !self.reported.insert(line.clone()) {
            return;
        }
        self.kinds.push(finding.kind);
        match self.rules.args.format {
            Format::Github => result::print(&located.github()),
            Format::Sarif => self.sarif.add(&located),
            Format::Short | Format::Text => result::print(&line),
        }
    }

    fn finish(self) -> Outcome {
        let Survey { programs, unused, .. } = self.survey;
        if let Some(path) = &self.rules.args.lcov {
            result::save(path, &self.inputs, self.coverage.text())?;
        }
        if self.is_json {
            let json =
                json!({ "programs": self.programs_json, "findings": self.findings_json, "unused": unused });
            result::print(&json.to_string());
            return Ok(self.status);
        }

        if self.rules.args.format == Format::Sarif {
            result::print(&self.sarif.text(self.status <= Status::Fault));
        }
        if !unused.is_empty() {
            let more = if unused.len() > MOST_NAMED { ", ..." } else { "" };
            result::remark(&format!(
                "note: left out {}, with no compute entry point or script class and in no program: {}{more}",
                count(unused.len() as u64, "source file"),
                unused[..unused.len().min(MOST_NAMED)].join(", ")
            ));
        }
        let counts = counts_in_words(self.kinds.iter().copied());
        let checked = count(programs.len() as u64, "program");
        result::remark(&format!("check: {counts} in {checked}; {} failed", self.failed));
        Ok(self.status)
    }
}
