//! Checking a program on the simulator, and comparing the simulator with the GPU.

use serde::{Deserialize, Serialize};
use warpscope_base::finding::Moment;
use warpscope_base::source::{Project, Span};
pub use warpscope_checks::outcome::Difference;
pub use warpscope_checks::profile::{LineProfile, Model, Profile, Request, Traffic};

use crate::run::RunReport;

crate::asks! {
    Check => CheckReport,
    Compare => Comparison,
}

/// Runs a project with every check on. What it leaves stays in the engine, as a run's does.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Check {
    pub project: Project,
    /// For each run that it makes. `None` for the default.
    pub max_steps: Option<u64>,
    pub model: Model,
    /// Races, bounds and barriers only, in one run, whose moments are not the debugger's.
    pub is_quick: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckReport {
    /// The first run, with the findings of them all: errors, warnings, notes, and last what stopped it.
    pub run: RunReport,
    pub profile: Profile,
    /// Reruns in other orders of threads.
    pub orders: u32,
    /// The subgroup widths of the other reruns.
    pub widths: Vec<u32>,
    /// The most that the race check held at once.
    pub shadow_bytes: u64,
}

/// Runs a project on both devices, a dispatch at a time, until they differ.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compare {
    pub project: Project,
    pub max_steps: Option<u64>,
    /// Floats agree within this, times the larger of them and 1.
    pub tolerance: f64,
}

impl Compare {
    /// A little more than the error that WGSL allows `sin` and `cos`.
    pub const TOLERANCE: f64 = 1e-3;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// Those that ran on both devices, the one that differs included.
    pub dispatches: u64,
    pub mismatch: Option<Mismatch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mismatch {
    /// The dispatch after which they differ. `None` where only the final results do.
    pub kernel: Option<String>,
    /// The simulator's value comes first.
    pub difference: Difference,
    /// The simulator's last store to the element.
    pub store: Option<(Span, Moment)>,
    pub advice: String,
}

impl Comparison {
    pub fn summary(&self) -> String {
        let Some(Mismatch { kernel, difference, .. }) = &self.mismatch else {
            let dispatches = if self.dispatches == 1 { "dispatch" } else { "dispatches" };
            return format!("the simulator and the GPU agree, over {} {dispatches}", self.dispatches);
        };
        let Difference { element, values: [simulated, real], .. } = difference;
        let when = match kernel {
            Some(kernel) => format!("after dispatch {} (`{kernel}`)", self.dispatches),
            None => "at the end".into(),
        };
        format!("{when}, `{element}` is {simulated} on the simulator and {real} on the GPU")
    }
}
