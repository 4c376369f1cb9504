//! Exercises: their file, and grading an answer.
//!
//! An exercise is a Markdown file. Its first heading is the title, and its fenced blocks carry a role after the
//! language: `json exercise`, `wgsl starter`, `wgsl model`, `wgsl wrong`, `json expected`. The rest is text for
//! the student. Fields may be added to version 1, and none may change its meaning.

mod parse;
mod scan;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::language::LanguageId;
use warpscope_base::source::{Project, SourceFile, Span};
use warpscope_launch::Launch;

pub use self::scan::Block;
use crate::link::Shared;

crate::asks! {
    Course => Vec<SourceFile>,
    Seal => String,
    Grade => Grading,
}

pub const VERSION: u64 = 1;
pub const MOST_INPUTS: usize = 64;
/// The key of a project's extras that holds its exercise's text.
pub const EXTRA: &str = "exercise";

/// The files of Warpscope's own exercises, in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Course;

/// An exercise as students may see it: the answers and the teacher's notes are gone, and what the model gives stands in their place.
/// Refused unless the model passes and each wrong answer fails.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seal(pub String);

/// Checks an answer on each input of an exercise, until one fails.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grade {
    pub exercise: String,
    pub answer: Vec<SourceFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grading {
    /// For each input that it passed.
    pub passed: Vec<Score>,
    /// What is wrong on the next input. `None` if it passed them all.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub accesses: u64,
    pub budget: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flaw {
    pub message: String,
    pub help: Option<String>,
    pub span: Option<Span>,
    /// Where the debugger should open, with this input as the launch.
    pub moment: Option<Moment>,
    /// For a wrong result: its buffer and byte.
    pub cell: Option<(String, u32)>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub version: u64,
    /// Launches. The student starts with the first.
    pub inputs: Vec<Map<String, Json>>,
    /// The buffers and fields that must equal the model's.
    pub outputs: Vec<String>,
    #[serde(default = "Settings::default_tolerance")]
    pub tolerance: f64,
    /// Buffer accesses allowed, as a multiple of the model's.
    #[serde(default = "Settings::default_budget")]
    pub budget: f64,
    /// Memory accesses allowed to any one thread, as a multiple of those of the model's busiest.
    #[serde(default = "Settings::default_thread_budget")]
    pub thread_budget: f64,
    /// Notes that fail an answer, as errors and warnings always do.
    #[serde(default)]
    pub forbid: Vec<Kind>,
}

impl Settings {
    fn default_tolerance() -> f64 {
        1e-4
    }

    fn default_budget() -> f64 {
        1.25
    }

    fn default_thread_budget() -> f64 {
        2.0
    }
}

/// What the model answer does on one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    #[serde(with = "warpscope_base::json::as_text")]
    pub outputs: Map<String, Json>,
    pub accesses: u64,
    pub thread_accesses: u64,
    pub streams: u64,
    /// Left out by an exercise that was sealed without it.
    #[serde(default)]
    pub sharing: Option<Sharing>,
}

/// How the model answer shares its work out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    pub cpu_statements: u64,
    /// The different values that the CPU stores into arrays.
    pub cpu_values: u64,
    /// The buffer accesses of the stream that makes most.
    pub stream_accesses: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exercise {
    pub title: String,
    /// Markdown, for the student.
    pub text: String,
    /// The `<!-- notes -->`, which are the teacher's. They are in order, and hold no block with a role.
    pub notes: Vec<Span>,
    pub language: LanguageId,
    pub settings: Settings,
    pub starter: String,
    pub model: Option<Block>,
    pub wrong: Vec<Block>,
    pub expected: Option<Vec<Expected>>,
}

fn mistake(span: impl Into<Option<Span>>, message: impl Into<String>) -> Finding {
    Finding::new(Kind::LaunchError, span, message)
}

impl Exercise {
    /// An input as a launch file.
    pub fn launch(&self, input: usize) -> String {
        Launch::from_json(self.settings.inputs.get(input).cloned().into()).text()
    }

    /// As a link or a saved project holds it, with an answer. `file` is its own text.
    pub fn shared(&self, file: &str, answer: &str) -> Shared {
        Shared {
            title: self.title.clone(),
            project: self.project(answer),
            extras: [(EXTRA.into(), file.into())].into(),
        }
    }

    /// Some source as an answer, on the first input.
    pub fn project(&self, source: &str) -> Project {
        Project::single(&format!("answer.{}", self.language.ending()), source).with_launch(&self.launch(0))
    }
}
