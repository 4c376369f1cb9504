//! Checking a program on the simulator, and comparing the simulator with the GPU.

use serde::{Deserialize, Serialize};
use warpscope_base::coverage::CodeCoverage;
pub use warpscope_base::difference::Difference;
use warpscope_base::finding::{Kind, Moment};
pub use warpscope_base::profile::{Footprint, LineProfile, Model, Profile, Request, Traffic};
use warpscope_base::source::{FileId, Span};
use warpscope_base::words::{self, count};
use warpscope_launch::Recording;
use warpscope_launch::recording::Tally;

use crate::run::RunReport;

crate::asks! {
    Check => CheckReport,
    Compare => Comparison,
}

/// Runs a recording with every check on. An animation that has played no frames gets a few.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Check {
    pub recording: Recording,
    /// For each run that it makes. `None` for the default.
    pub max_steps: Option<u64>,
    pub model: Model,
    /// Races, bounds and barriers only, in one run, whose moments are not the debugger's.
    pub is_quick: bool,
    /// Every action, however long that takes. Otherwise a long recording loses what only repeats.
    pub is_whole: bool,
    /// The live run stays as it is. Otherwise the check's own run takes its place.
    pub is_aside: bool,
    /// The kinds to leave out everywhere, as a comment does on its line.
    pub allowed: Vec<Kind>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckReport {
    /// The first run, with the findings of them all: errors, warnings, notes, and last what stopped it.
    pub run: RunReport,
    pub coverage: Coverage,
    pub profile: Profile,
    /// Reruns in other orders of threads.
    pub orders: u32,
    /// The subgroup widths of the other reruns.
    pub widths: Vec<u32>,
    /// Where the program called for reruns that were not made, or not compared: a sentence for each reason.
    pub reruns_left_out: Vec<String>,
    /// The most that the race check held at once.
    pub shadow_bytes: u64,
}

impl CheckReport {
    /// Sentences on the reruns that were made, and those that were not.
    pub fn describe_reruns(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.orders > 0 {
            sentences.push(format!("Rerun in {} of threads.", count(self.orders.into(), "other order")));
        }
        if !self.widths.is_empty() {
            sentences.push(format!("Rerun with subgroups of {}.", words::joined(&self.widths, ", ")));
        }
        sentences.extend(self.reruns_left_out.iter().cloned());
        sentences
    }
}

/// What a check ran. It says nothing of the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    /// The moments of its findings are moments of this.
    pub recording: Recording,
    pub launches: u64,
    /// The actions that it did not get to, or left out because they only repeat.
    pub left_out: Tally,
    /// Those that do not fit the program as it is now, each as "the press of `Add`".
    pub dropped: Vec<String>,
    /// The program's own kernels that were never launched.
    pub idle_kernels: Vec<String>,
    /// Of all its runs. A quick check has none.
    pub code: CodeCoverage,
}

impl Coverage {
    /// Sentences, with code in backticks.
    pub fn describe(&self) -> String {
        let launches = count(self.launches, "kernel launch");
        let mut text = match self.recording.actions().tally().in_words() {
            Some(actions) => format!("It ran the program, then {actions}: {launches} in all."),
            None if self.launches == 0 && self.idle_kernels.is_empty() => "It ran no kernel.".into(),
            None => format!("It ran the program: {launches}."),
        };
        if let Some(left_out) = self.left_out.in_words() {
            text += &format!(" It left out {left_out}.");
        }
        if !self.dropped.is_empty() {
            text += &format!(" The program no longer takes {}.", words::list(&self.dropped));
        }
        if let Some(idle) = self.idle_in_words() {
            text += &format!(" {idle}.");
        }
        if self.code.has_gaps() && self.code.line_share().ran > 0 {
            text += &format!(" It reached {}.", self.code.shares_in_words());
        }
        text
    }

    /// "lines 9-11 and 14 never ran".
    pub fn never_ran(&self) -> Option<String> {
        let files = &self.recording.project().files;
        let name = |file: FileId| files.get(usize::from(file.0)).map_or("", |file| file.name.as_str());
        Some(format!("{} never ran", self.code.gaps_in_words(name)?))
    }

    /// A kernel or an action went unchecked.
    pub fn has_gaps(&self) -> bool {
        !self.idle_kernels.is_empty() || !self.left_out.is_empty()
    }

    /// "`Step` and `Draw` did not run".
    pub fn idle_in_words(&self) -> Option<String> {
        let names: Vec<String> = self.idle_kernels.iter().map(|name| format!("`{name}`")).collect();
        (!names.is_empty()).then(|| format!("{} did not run", words::list(&names)))
    }
}

/// Runs a recording on both devices, a dispatch at a time, until they differ. It takes the actions that a
/// [`Check`] would.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compare {
    pub recording: Recording,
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
    /// What ran. The moment of a mismatch is a moment of this.
    pub recording: Recording,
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
            let actions = self.recording.actions().tally().in_words();
            let actions = actions.map_or(String::new(), |actions| format!(", with {actions}"));
            return format!(
                "the simulator and the GPU agree, over {}{actions}",
                count(self.dispatches, "dispatch")
            );
        };
        let Difference { element, values: [simulated, real], .. } = difference;
        let when = match kernel {
            Some(kernel) => format!("after dispatch {} (`{kernel}`)", self.dispatches),
            None => "at the end".into(),
        };
        format!("{when}, `{element}` is {simulated} on the simulator and {real} on the GPU")
    }
}
