//! A discrete-event model of how a GPU's hardware work queues feed its multiprocessors.
//!
//! It is a model, never a measurement: WebGPU has one queue and does not show where blocks run.

mod dependences;
mod file;
mod model;
mod multiprocessors;
mod occupancy;
mod outcome;
mod ranks;
mod recorder;
mod trace;
mod workload;

pub use model::{simulate, simulate_with};
pub use occupancy::{Occupancy, OccupancyLimit};
pub use outcome::{Outcome, Placement, Reason, Timing, Waits, stack_placements};
pub use ranks::Ranks;
pub use recorder::Recorder;
pub use trace::chrome_trace;
pub use workload::{
    DEFAULT_QUEUES, Device, Direction, Launch, MAX_QUEUES, PRESETS, Preset, Refusal, Work, Workload,
};
