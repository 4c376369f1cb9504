//! Running test cases, and what came of each.

pub mod junit;

use serde::{Deserialize, Serialize};
use warpscope_base::coverage::CodeCoverage;
use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::source::{DataFile, Project, SourceFile, Sources, Span};
use warpscope_base::words::{count, nonzero_counts};
use warpscope_launch::case;
use warpscope_launch::recording::Actions;

use crate::run::Device;

crate::asks! {
    RunTest => TestReport,
}

/// Runs and checks a project whose launch is a case. The live run and the debugger stay as they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunTest {
    pub project: Project,
    /// Why the project's files could not all be read. A case may expect that.
    pub unread: Vec<Finding>,
    /// For the values. Check is always on the simulator.
    pub device: Device,
    pub max_steps: Option<u64>,
    /// The kinds that fail it as errors do.
    pub denied: Vec<Kind>,
    /// Gives an [`Update`] where that would make it hold, or where it expects nothing yet.
    pub updates: bool,
}

/// One of a project's tests.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub name: String,
    pub launch: String,
    pub home: Home,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    /// The project's own launch is a case.
    Launch,
    /// The data file of its name.
    File,
    Method,
}

impl Test {
    /// `methods` are the script's, from its analysis.
    pub fn all_of(project: &Project, methods: &[String]) -> Vec<Self> {
        let kept = case::cases(project);
        let SourceFile { name, text } = &project.launch;
        // A launch that came from a case file is for trying things out, once the cases themselves are kept.
        let is_copy = !kept.is_empty() && case::has_source(text);
        let mut tests = Vec::new();
        if case::is_case(text) && !is_copy {
            tests.push(Self::new(name, text.clone(), Home::Launch));
        }
        tests.extend(kept.into_iter().map(|file| Self::new(&file.name, file.text, Home::File)));
        tests.extend(methods.iter().map(|method| Self::new(method, case::of_method(method), Home::Method)));
        tests
    }

    fn new(name: &str, launch: String, home: Home) -> Self {
        Self { name: name.into(), launch, home }
    }

    /// The project with this for its launch.
    pub fn in_project(&self, project: &Project) -> Project {
        let mut project = project.clone();
        project.launch.text = self.launch.clone();
        if self.home == Home::File {
            // Without its folder, since the paths in a project's cases start where those of its launch do.
            project.launch.name = self.name.rsplit('/').next().unwrap_or_default().into();
        }
        project
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestReport {
    /// Each expectation that does not hold. After an update, each that still does not.
    pub misses: Vec<Miss>,
    /// Those that fail it: a mistake in the case or the program, or what Check found and the case does not expect.
    pub findings: Vec<Finding>,
    /// Check's other warnings.
    pub warnings: u64,
    /// Races and accesses out of bounds that do not fail it, since it is a test of what TinyGPU does with them.
    pub excused: u64,
    /// The numbers and lines of text that were compared.
    pub compared: u64,
    /// Check ran the program. It cannot run one that is refused, or a workload.
    pub is_checked: bool,
    pub coverage: CodeCoverage,
    /// Those of the run that the moments of `findings` are in. The moments of the stores are in a run with none.
    pub checked_actions: Actions,
    /// The last lines that the program printed.
    pub log: Vec<String>,
    pub update: Option<Update>,
    /// Their ids follow those of the project's own files.
    pub library_files: Vec<SourceFile>,
    pub seconds: f64,
}

/// An expectation that does not hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    /// In the style of a finding's.
    pub message: String,
    /// In the case.
    pub span: Span,
    /// The first that differ.
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Element {
    /// "`out[3].x` is 5, and should be 6".
    pub message: String,
    /// Its output, and its byte in that. `None` for what has no place in memory.
    pub cell: Option<(String, u32)>,
    pub store: Option<Store>,
    /// Where there is no store to name, why.
    pub remark: Option<String>,
}

/// The last store to an element, in a replay on the simulator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Store {
    pub span: Span,
    pub moment: Moment,
    /// "thread 5", or "the CPU".
    pub who: String,
}

/// A case as it would hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Update {
    pub launch: String,
    /// Those of its expected values that are new or have changed.
    pub files: Vec<DataFile>,
}

impl Update {
    /// To a project whose launch is the case.
    pub fn apply(&self, project: &mut Project) {
        project.launch.text = self.launch.clone();
        for file in &self.files {
            case::put_data(project, file.clone());
        }
    }
}

impl TestReport {
    /// For a test that got no further than this.
    pub fn failed(findings: Vec<Finding>) -> Self {
        Self { findings, ..Self::default() }
    }

    pub fn has_passed(&self) -> bool {
        self.misses.is_empty() && self.findings.is_empty()
    }

    /// What a pass rests on: "64 values, checked, 1 warning".
    pub fn basis(&self) -> String {
        let mut parts = nonzero_counts(&[(self.compared, "value")]);
        parts.push(if self.is_checked { "checked" } else { "nothing to check" }.into());
        parts.extend(nonzero_counts(&[(self.warnings, "warning")]));
        if self.excused > 0 {
            parts.push(format!("{} that `cycles` excuses", count(self.excused, "finding")));
        }
        parts.join(", ")
    }

    /// The first reason for its failure.
    pub fn headline(&self) -> Option<&str> {
        let of_miss = self
            .misses
            .first()
            .map(|miss| miss.elements.first().map_or(&miss.message, |first| &first.message));
        of_miss.or(self.findings.first().map(|finding| &finding.message)).map(String::as_str)
    }

    /// The files that its places point into.
    pub fn sources(&self, project: &Project) -> Sources {
        let mut sources = Sources::new(project);
        for file in &self.library_files {
            sources.add(file.clone());
        }
        sources
    }
}

impl Miss {
    /// Its message, and under that each element with its store.
    pub fn lines(&self, sources: &Sources) -> Vec<String> {
        let mut lines = vec![self.message.clone()];
        for Element { message, store, remark, .. } in &self.elements {
            lines.push(format!("  {message}"));
            if let Some(Store { span, who, .. }) = store {
                // The span may be only the left side of its statement.
                let from_there = sources.file(span.file).text.get(span.range().start..).unwrap_or("");
                let code = from_there.split([';', '\n']).next().unwrap_or("").trim_end();
                let code: String = code.chars().take(LONGEST_EXCERPT).collect();
                lines.push(format!("    stored by {who} at {}: {code}", place(sources, *span)));
            }
            lines.extend(remark.iter().map(|remark| format!("    {remark}")));
        }
        lines
    }
}

const LONGEST_EXCERPT: usize = 100;

/// "sum.wgsl:12".
pub fn place(sources: &Sources, span: Span) -> String {
    format!("{}:{}", sources.file(span.file).name, sources.line(span))
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub passed: u64,
    pub failed: u64,
    pub updated: u64,
}

impl Tally {
    pub fn add(&mut self, report: &TestReport) {
        self.passed += u64::from(report.has_passed());
        self.failed += u64::from(!report.has_passed());
        self.updated += u64::from(report.update.is_some());
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} passed, {} failed", self.passed, self.failed)?;
        if self.updated > 0 { write!(out, "; {} updated", count(self.updated, "case")) } else { Ok(()) }
    }
}
