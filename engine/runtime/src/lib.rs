//! Devices and runs.
//!
//! - A [`SimulatedDevice`] takes commands from anybody, as a GPU's queue does.
//! - A [`Run`] is a `Driver` and the device that answers it: a [`Simulation`], which is a `Machine` and so can be stopped
//!   and taken back, or a [`GpuRun`]. Either can be saved as a [`SavedRun`], and either can go on from one.
//! - Either run can leave some dispatches to the other device, by the rules of `mixed`.
//!
//! Everything here runs on fuel and returns why it paused, so its caller decides when to yield and when to give up.
//! Knows WGSL, as the language of both devices. Knows no other language, no project, and not the protocol.

mod budget;
mod device;
mod gpu;
mod gpu_run;
mod kernels;
mod ledger;
mod mixed;
mod run;
mod saved;
mod simulation;
mod texel_copy;

pub use budget::Budget;
pub use device::SimulatedDevice;
pub use gpu::open_gpu;
pub use gpu_run::{GpuRun, Traffic};
pub use kernels::Kernels;
pub use ledger::Ledger;
pub use mixed::run_on_gpu;
pub use run::Run;
pub use saved::SavedRun;
pub use simulation::Simulation;
