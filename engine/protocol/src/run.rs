//! Compiling and running a program, and reading what it left.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
pub use warpscope_base::driver::Transfer;
use warpscope_base::driver::{InputFile, Section};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::LanguageId;
use warpscope_base::layout::Type;
use warpscope_base::limits::Target;
use warpscope_base::link::{DefineUse, Dialect};
use warpscope_base::reflection::Reflection;
use warpscope_base::shader::Mapping;
use warpscope_base::source::{DataFile, Project, SourceFile};
use warpscope_base::texture::TextureInfo;
use warpscope_launch::refit::{Aside, Name};
use warpscope_launch::{Launch, Recording};

use crate::wire::WordBlock;

crate::asks! {
    Analyze => Analysis,
    Emit => Emitted,
    Refit => Refitted,
    FindGpu => Result<Adapter, NoGpu>,
    Run => RunReport,
    ReportRun => RunReport,
    ReadOutput => WordBlock,
    ExportPage => String,
}

/// The largest value that the page edits as a form.
pub const FORM_BYTES: u32 = 1024;

/// Compiles without running: the question of every keystroke.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Analyze(pub Project);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    pub findings: Vec<Finding>,
    /// It is a capture that runs, without the steps that its errors are about.
    pub is_capture: bool,
    /// The standard library's files that the program uses. Their ids follow the project's own.
    pub library_files: Vec<SourceFile>,
    /// For WGSL that compiles.
    pub reflection: Option<Reflection>,
    /// For WGSL and assembly: what was taken for all that the launch leaves out.
    #[serde(with = "warpscope_base::json::as_text")]
    pub defaults: Option<Launch>,
    /// For WGSL: what the buffers of up to [`FORM_BYTES`] start with, wherever that comes from.
    #[serde(with = "warpscope_base::json::as_text")]
    pub values: BTreeMap<String, serde_json::Value>,
    /// The defaults taken for what the launch leaves out, a sentence each.
    pub assumptions: Vec<String>,
    /// The kernels' names, as dispatches give them.
    pub kernels: Vec<String>,
    /// A script's `[Test]` methods.
    pub tests: Vec<String>,
    pub dialect_offer: Option<DialectOffer>,
    /// For WGSL, whether it compiles or not: the defines that its files test or use.
    pub defines: Vec<DefineUse>,
}

/// A shader does not seem to be in the dialect that its launch names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DialectOffer {
    Use(Dialect),
    Leave(Dialect),
}

/// Fits a project's launch, and its main file's ending, to code that may have been edited.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refit {
    pub project: Project,
    pub fit: Fit,
    /// Otherwise only the launch may have changed, and a mistake in it is the user's to hear of.
    pub is_code_edited: bool,
}

/// What one [`Refit`] hands to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// Those of the last code that compiled, unless its launch had a mistake.
    pub names: Option<Vec<Name>>,
    pub aside: Vec<Aside>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Refitted {
    pub fit: Fit,
    /// The language that the main file is in, where its ending names another.
    pub language: Option<LanguageId>,
    /// The launch's new text.
    pub launch: Option<String>,
    /// The fields that go by another path now: the old one and the new.
    pub renamed: Vec<(String, String)>,
}

/// The WGSL that the GPU would get.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Emit(pub Project);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Emitted {
    pub text: String,
    pub mappings: Vec<Mapping>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindGpu;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoGpu {
    NoAdapter,
    /// There was one until its device was lost.
    Blocked,
    /// There is an adapter, and this is why it gave no device.
    Refused(String),
}

impl NoGpu {
    pub fn message(&self) -> String {
        match self {
            Self::NoAdapter => "no GPU adapter was found".into(),
            Self::Blocked => {
                "the browser has blocked WebGPU since its device was lost, until it is restarted".into()
            }
            Self::Refused(why) => format!("the GPU adapter gave no device: {why}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adapter {
    pub name: String,
    /// It runs on the CPU, so its times say nothing about a GPU.
    pub is_software: bool,
    pub has_timestamps: bool,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Device {
    #[default]
    Simulator,
    Gpu,
}

/// Runs a recording from its start. It stays in the engine as the live run, until the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub recording: Recording,
    pub device: Device,
    /// `None` for the default.
    pub max_steps: Option<u64>,
    /// Kernels that run on the simulator when `device` is the GPU, beside those marked `[Cpu]`: each with how
    /// many of its first groups, `u32::MAX` for all.
    pub simulated_kernels: Vec<(String, u32)>,
}

/// The live run as it is now, with all of every value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReportRun;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Finished,
    /// The last finding stopped it.
    Fault,
    /// The user did.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunReport {
    pub device: Device,
    pub ending: Ending,
    /// How many of its recording's actions it has begun.
    pub actions: u32,
    /// The frames among them, and those of its launch.
    pub frames: u32,
    pub findings: Vec<Finding>,
    pub log: Vec<String>,
    pub outputs: Vec<OutputInfo>,
    pub stats: Stats,
    pub transfers: Vec<Transfer>,
    /// Those that a script has written.
    pub files: Vec<DataFile>,
    pub assumptions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputInfo {
    pub name: String,
    pub section: Section,
    /// Has no runtime-sized part. `None` for what has no layout.
    pub ty: Option<Type>,
    pub words: u32,
    pub texture: Option<TextureInfo>,
    pub file: Option<InputFile>,
    /// Typed JSON, for fields, lists and what has no layout. The rest, and a list's items, are read with [`ReadOutput`].
    #[serde(with = "warpscope_base::json::as_text")]
    pub value: Option<serde_json::Value>,
}

impl OutputInfo {
    /// It is a script's `List<T>` of plain values: `ty` is of its items, and `value` of the whole object.
    pub fn is_list(&self) -> bool {
        self.section != Section::Field && self.ty.is_some() && self.value.is_some()
    }
}

/// A file with no entry point can be checked, but to run it is a mistake.
pub fn refusal_to_run(findings: &[Finding]) -> Option<Finding> {
    let mut refusal = findings.iter().find(|finding| finding.kind == Kind::NotRun)?.clone();
    refusal.kind = Kind::LaunchError;
    Some(refusal)
}

impl RunReport {
    pub fn refusal_to_run(&self) -> Option<Finding> {
        refusal_to_run(&self.findings)
    }

    /// The elements in a row of a flat buffer that came from a picture or a grid, or is as long as one that did.
    pub fn width_of(&self, name: &str) -> Option<u32> {
        let output = self.outputs.iter().find(|output| output.name == name)?;
        let Some(Type::Array { count: Some(count), .. }) = output.ty else { return None };
        // Its own file comes first.
        let files = output.file.iter().chain(self.outputs.iter().filter_map(|other| other.file.as_ref()));
        files.filter(|file| file.elements == count).find_map(|file| file.width)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    pub seconds: f64,
    pub uploads: u64,
    pub downloads: u64,
    pub dispatches: u64,
    pub submits: u64,
    /// Statements run by the host and by simulated threads.
    pub steps: u64,
    pub cycles: Option<u64>,
}

/// A window of an output of the last run, cut short at its end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadOutput {
    pub name: String,
    pub words: std::ops::Range<u32>,
}

/// A stand-alone HTML page that runs a WGSL project.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExportPage(pub Project);
