//! What the model found.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::workload::Workload;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub makespan_ms: f64,
    /// The share of the multiprocessors' time in which they held at least one block.
    pub utilization: f64,
    /// The share of their thread slots' time that was taken.
    pub occupancy: f64,
    pub launches: Vec<Timing>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub issued_ms: f64,
    pub start_ms: f64,
    pub end_ms: f64,
    pub waits: Waits,
    /// The launch that it needed and that ended last, if it had to wait for one.
    pub needed: Option<u32>,
    /// The launch of another stream that last stalled its queue while it was ready.
    pub behind: Option<u32>,
}

/// The time from a launch's issue to its start, by reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waits {
    /// A launch that it needs had not ended.
    pub true_dependence_ms: f64,
    /// It was ready, but the head of its queue was not.
    pub false_dependence_ms: f64,
    /// It, or the head of its queue, was ready and found no room.
    pub full_device_ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    TrueDependence,
    FalseDependence,
    FullDevice,
}

impl Reason {
    pub const ALL: [Self; 3] = [Self::TrueDependence, Self::FalseDependence, Self::FullDevice];

    pub fn name(self) -> &'static str {
        match self {
            Self::TrueDependence => "true dependence",
            Self::FalseDependence => "false dependence",
            Self::FullDevice => "full device",
        }
    }
}

impl Waits {
    pub fn of(&self, reason: Reason) -> f64 {
        match reason {
            Reason::TrueDependence => self.true_dependence_ms,
            Reason::FalseDependence => self.false_dependence_ms,
            Reason::FullDevice => self.full_device_ms,
        }
    }
}

impl Outcome {
    /// For each launch, the part of its wait in which its stream ran nothing, as a start and an end for each reason.
    /// Where a false dependence and a full device took turns, each is gathered into one stretch.
    pub fn gaps(&self, workload: &Workload) -> impl Iterator<Item = Vec<(Reason, [f64; 2])>> {
        let mut stream_ends = BTreeMap::new();
        workload.launches.iter().zip(&self.launches).map(move |(launch, timing)| {
            let stream_is_idle = stream_ends.insert(launch.stream, timing.end_ms).unwrap_or(0.0);
            let ready = timing.issued_ms + timing.waits.true_dependence_ms;
            let unstalled = ready + timing.waits.false_dependence_ms;
            let stretches = [
                (Reason::TrueDependence, [timing.issued_ms.max(stream_is_idle), ready]),
                (Reason::FalseDependence, [ready, unstalled]),
                (Reason::FullDevice, [unstalled, timing.start_ms]),
            ];
            // Sums of milliseconds leave slivers.
            stretches.into_iter().filter(|(_, [start, end])| end - start > end * 1e-12).collect()
        })
    }

    /// Summed over the launches.
    pub fn waits(&self) -> Waits {
        let mut sum = Waits::default();
        for Timing { waits, .. } in &self.launches {
            sum.true_dependence_ms += waits.true_dependence_ms;
            sum.false_dependence_ms += waits.false_dependence_ms;
            sum.full_device_ms += waits.full_device_ms;
        }
        sum
    }
}

/// Blocks of one launch that ran together on one multiprocessor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub launch: u32,
    pub sm: u32,
    pub blocks: u32,
    pub start_ms: f64,
    pub end_ms: f64,
}

/// For placements in the order of their starts: the lowest track of its multiprocessor on which each overlaps no other.
pub fn stack_placements(placements: &[Placement]) -> Vec<u32> {
    let mut track_ends: BTreeMap<u32, Vec<f64>> = BTreeMap::new();
    let mut tracks = Vec::with_capacity(placements.len());
    for placement in placements {
        let ends = track_ends.entry(placement.sm).or_default();
        match ends.iter().position(|&end| end <= placement.start_ms) {
            Some(track) => {
                ends[track] = placement.end_ms;
                tracks.push(track as u32);
            }
            None => {
                tracks.push(ends.len() as u32);
                ends.push(placement.end_ms);
            }
        }
    }
    tracks
}
