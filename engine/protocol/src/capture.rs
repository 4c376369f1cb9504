//! A launch as a list of dispatches, and what only a capture of an application's work can be asked.
//!
//! A dispatch's index is its place among the launch's dispatches, from 0. Users count them from 1.

use serde::{Deserialize, Serialize};
use warpscope_base::difference::Difference;
use warpscope_base::finding::{Finding, Moment};
use warpscope_base::source::{DataFile, Project, Span};
use warpscope_base::words::count;
use warpscope_launch::Recording;

crate::asks! {
    ListDispatches => DispatchList,
    CompareCapture => CaptureComparison,
    CutCapture => Project,
    ImportCapture => Project,
}

/// Of any WGSL launch. It runs nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListDispatches {
    pub recording: Recording,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DispatchList {
    pub is_capture: bool,
    pub adapter: Option<String>,
    /// What the capture lacks, a sentence each.
    pub notes: Vec<String>,
    /// Some step has what the GPU left, so there is something to compare.
    pub has_results: bool,
    pub dispatches: Vec<DispatchRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DispatchRow {
    /// Its own, or else its kernel's name.
    pub label: String,
    /// Outermost first.
    pub debug_groups: Vec<String>,
    /// Its text in the launch.
    pub step: Span,
    /// Its entry point's name, or for one that cannot run, the start of its module.
    pub entry: Span,
    /// Its module is not what was captured.
    pub is_edited: bool,
    /// What it runs, or why it is skipped.
    pub work: Result<DispatchWork, Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DispatchWork {
    pub kernel: String,
    /// `None` for an indirect dispatch.
    pub workgroups: Option<[u32; 3]>,
    pub workgroup_size: [u32; 3],
    /// Its buffers and textures.
    pub bindings: Vec<BindingRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BindingRow {
    pub variable: String,
    /// The launch's name for it, which is its output's too.
    pub buffer: String,
    pub label: Option<String>,
    /// What is bound of it, in bytes. All of a texture.
    pub offset: u32,
    pub bytes: u32,
    pub is_written: bool,
}

/// Replays a capture on the simulator, and holds it to what the GPU left. Each recorded result then takes the place
/// of the simulator's, so that later dispatches start from the GPU's own inputs, and rounding does not add up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompareCapture {
    pub recording: Recording,
    pub max_steps: Option<u64>,
    /// As [`Compare`](crate::check::Compare)'s.
    pub tolerance: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaptureComparison {
    /// What ran. The moments of its stores are moments of this.
    pub recording: Recording,
    /// The dispatches that ran.
    pub dispatches: u32,
    /// Those of them that wrote something which a recorded result covers.
    pub compared: u32,
    /// The recorded results that differ.
    pub differing: u32,
    /// The first of those, in order, and always the first that is not [`Reason::Order`].
    pub mismatches: Vec<RecordedMismatch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedMismatch {
    /// The last dispatch that could write the element. `None` where a copy or an upload did, or nothing.
    pub dispatch: Option<u32>,
    /// That dispatch's.
    pub label: Option<String>,
    /// The launch's name for what differs.
    pub buffer: String,
    /// The simulator's value comes first.
    pub difference: Difference,
    /// The simulator's last store to the element in that dispatch, for [`CaptureComparison::first`] alone.
    pub store: Option<(Span, Moment)>,
    pub reason: Reason,
    pub advice: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// A shader that led to it is not the one that the GPU ran.
    Edited,
    /// The capture lacks something that led to it.
    Incomplete,
    /// The simulator's own result changes with the order of threads, or is the GPU's in another order.
    Order,
    OutOfBounds,
    Rounding,
    Unexplained,
}

impl CaptureComparison {
    /// The one to show. A result that depends on order may rightly differ, so any other goes before it.
    pub fn first(&self) -> Option<&RecordedMismatch> {
        self.mismatches.iter().find(|mismatch| mismatch.reason != Reason::Order).or(self.mismatches.first())
    }

    pub fn summary(&self) -> String {
        match self.first() {
            Some(mismatch) => mismatch.summary(),
            None => format!(
                "the simulator agrees with the GPU's recorded results, which cover {} of {}",
                self.compared,
                count(self.dispatches.into(), "dispatch")
            ),
        }
    }
}

impl RecordedMismatch {
    pub fn summary(&self) -> String {
        let Difference { element, values: [simulated, real], .. } = &self.difference;
        let when = match (self.dispatch, &self.label) {
            (Some(index), Some(label)) => format!("after dispatch {} (`{label}`)", index + 1),
            _ => "where no dispatch wrote".into(),
        };
        format!("{when}, `{element}` is {simulated} on the simulator and was {real} on the GPU")
    }
}

/// A capture of one dispatch: its module, its inputs as they were then, and its recorded results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CutCapture {
    pub recording: Recording,
    pub dispatch: u32,
    /// For the dispatches before it.
    pub max_steps: Option<u64>,
}

/// Reads a `.wgpuc` file of WebGPU Inspector.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImportCapture {
    pub file: DataFile,
}
