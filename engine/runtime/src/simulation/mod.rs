//! A driver and the simulated device together, as one `Machine`.
//!
//! `run` takes turns between the two, `gpu_queue` holds what a hybrid leaves to the GPU, and `machine` shows it all
//! to the debugger and the checks.

mod gpu_queue;
mod machine;
mod run;

pub use run::Simulation;
