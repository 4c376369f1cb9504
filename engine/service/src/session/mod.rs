//! Running a program on the simulator, on the GPU, or partly on each.

mod budget;
mod checkpoints;
mod hybrid;
mod itinerary;
mod ledger;
mod live;
mod on_gpu;
mod report;
#[allow(clippy::module_inception)]
mod session;
mod simulation;

pub(crate) use budget::Budget;
pub(crate) use checkpoints::Checkpoint;
pub(crate) use hybrid::serve_gpu;
pub(crate) use itinerary::Itinerary;
pub(crate) use live::LiveRun;
pub(crate) use session::{Session, Setup};
pub(crate) use simulation::Simulation;
use warpscope_runtime::Kernels;
