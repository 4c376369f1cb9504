//! Benchmarks: of a user's program, and of the suite.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use warpscope_base::source::Project;

use crate::run::Device;

crate::asks! {
    Measure => Results,
    Parameters => Vec<String>,
    Workloads => Vec<String>,
    MeasureWorkload => Results,
}

/// The parameter that stands for the first side of each kernel's group.
pub const GROUP_SIZE: &str = "group size";
/// The workloads that measure a device's roof.
pub const ROOF_WORKLOADS: [&str; 2] = ["arithmetic", "bandwidth"];
/// A rate counts as above the roof once it passes it by more than a measurement's noise.
const NOISE: f64 = 1.05;

/// Times programs in turns, so that they share whatever else the machine is doing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measure {
    /// All after the first are versions of it, and count only if they leave what it leaves.
    pub cases: Vec<Case>,
    pub device: Device,
    /// The outputs in which they must agree. With none, all of the first's.
    pub compared: Vec<String>,
    /// For a place on the roofline.
    pub work: Option<Work>,
}

/// What one run of a program has to do, as its author counts it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub operations: f64,
    /// `None` for the size of its buffers.
    pub bytes: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub name: String,
    pub project: Project,
    /// One of [`Parameters`], and its value for this case.
    pub setting: Option<(String, f64)>,
}

/// What a sweep can vary in a project.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameters(pub Project);

/// The suite's names, in the order to measure them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workloads;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MeasureWorkload {
    pub name: String,
    pub device: Device,
    /// One sample of its smallest size: for a test, not for figures.
    pub is_trial: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub name: String,
    /// For the suite, which of a workload's versions it is.
    pub version: String,
    pub size: String,
    pub adapter: String,
    pub is_software: bool,
    pub is_cpu: bool,
    /// The value of a sweep's parameter.
    pub value: Option<f64>,
    /// Of one repetition.
    pub median_ms: f64,
    /// The quartiles of the samples.
    pub low_ms: f64,
    pub high_ms: f64,
    pub samples: u32,
    /// Repetitions in one sample.
    pub batch: u32,
    /// Kernel launches in one repetition. 0 for work on the CPU.
    pub launches: u64,
    pub timer: String,
    pub compile_ms: Option<f64>,
    pub transfer_ms: Option<f64>,
    pub verified: bool,
    /// What the output was compared with, and how that went.
    pub verification: String,
    pub operations: f64,
    pub bytes: f64,
    pub formula: String,
}

impl Timing {
    pub fn title(&self) -> String {
        if self.version.is_empty() { self.name.clone() } else { format!("{}/{}", self.name, self.version) }
    }

    fn rate(&self, count: f64) -> Option<f64> {
        let has_rate = self.verified && count > 0.0 && self.median_ms > 0.0;
        has_rate.then(|| count / self.median_ms / 1e6)
    }

    /// Billions of operations a second. An unverified result has no rate.
    pub fn gflops(&self) -> Option<f64> {
        self.rate(self.operations)
    }

    pub fn gigabytes_per_second(&self) -> Option<f64> {
        self.rate(self.bytes)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results(pub Vec<Timing>);

/// The device's measured peaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Roof {
    pub gflops: f64,
    pub gigabytes_per_second: f64,
}

impl Roof {
    /// The best rate for so many operations a byte.
    pub fn at(self, intensity: f64) -> f64 {
        self.gflops.min(self.gigabytes_per_second * intensity)
    }
}

impl Results {
    pub fn roof(&self) -> Option<Roof> {
        let [arithmetic, bandwidth] =
            ROOF_WORKLOADS.map(|name| self.0.iter().find(|timing| timing.name == name));
        Some(Roof { gflops: arithmetic?.gflops()?, gigabytes_per_second: bandwidth?.gigabytes_per_second()? })
    }

    /// A device result's share of what the roof allows it.
    pub fn share_of_roof(&self, timing: &Timing) -> Option<f64> {
        if timing.is_cpu {
            return None;
        }
        let intensity = timing.operations / timing.bytes;
        Some(timing.gflops()? / self.roof()?.at(intensity))
    }

    /// Above the roof: its data stayed in a cache, or its count or its time is wrong.
    pub fn is_suspect(&self, timing: &Timing) -> bool {
        self.share_of_roof(timing).is_some_and(|share| share > NOISE)
    }

    /// A result as a JSON object, whose keys are the columns of the table too.
    fn entry(&self, timing: &Timing) -> Map<String, Json> {
        let members = [
            ("name", json!(timing.title())),
            ("size", json!(timing.size)),
            ("value", json!(timing.value)),
            ("adapter", json!(timing.adapter)),
            ("software", json!(timing.is_software)),
            ("median_ms", json!(timing.median_ms)),
            ("low_ms", json!(timing.low_ms)),
            ("high_ms", json!(timing.high_ms)),
            ("samples", json!(timing.samples)),
            ("batch", json!(timing.batch)),
            ("timer", json!(timing.timer)),
            ("compile_ms", json!(timing.compile_ms)),
            ("transfer_ms", json!(timing.transfer_ms)),
            ("verified", json!(timing.verified)),
            ("verification", json!(timing.verification)),
            ("gflops", json!(timing.gflops())),
            ("gigabytes_per_second", json!(timing.gigabytes_per_second())),
            ("share_of_roof", json!(self.share_of_roof(timing))),
            ("suspect", json!(self.is_suspect(timing))),
            ("formula", json!(timing.formula)),
        ];
        members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// The object that the command prints and the page saves.
    pub fn to_json(&self) -> Json {
        let on_device = self.0.iter().find(|timing| !timing.is_cpu);
        json!({
            "adapter": on_device.map(|timing| &timing.adapter),
            "software": on_device.map(|timing| timing.is_software),
            "results": self.0.iter().map(|timing| self.entry(timing)).collect::<Json>(),
        })
    }

    /// The same as a table, titles first.
    pub fn to_rows(&self) -> Vec<Vec<Json>> {
        let titles = self.entry(&Timing::default()).keys().map(|key| json!(key)).collect();
        let mut rows = vec![titles];
        rows.extend(self.0.iter().map(|timing| self.entry(timing).into_values().collect()));
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_above_either_roof_is_suspect_and_an_unverified_one_is_no_rate() {
        let timing = |name: &str, operations, bytes| Timing {
            name: name.into(),
            median_ms: 1.0,
            verified: true,
            operations,
            bytes,
            ..Timing::default()
        };
        let results = Results(vec![timing("arithmetic", 20e9, 1e3), timing("bandwidth", 1e3, 5e8)]);
        assert_eq!(results.roof(), Some(Roof { gflops: 20_000.0, gigabytes_per_second: 500.0 }));
        assert_eq!(results.share_of_roof(&timing("fair", 2e8, 4e8)), Some(0.8));
        assert!(results.is_suspect(&timing("too much memory", 1e8, 6e8)));
        assert!(results.is_suspect(&timing("too many sums", 23e9, 1e3)));
        assert_eq!(Timing { verified: false, ..timing("wrong", 1e9, 1e9) }.gflops(), None);
    }
}
