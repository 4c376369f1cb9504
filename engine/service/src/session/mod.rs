//! Running an executable for a user: in time slices, within a limit, one action after another.
//!
//! The devices and the run itself are `warpscope_runtime`'s. This adds what takes a program, a recording or the protocol.

mod checkpoints;
mod cpu_side;
mod itinerary;
mod live;
mod report;
mod running;

pub(crate) use checkpoints::Checkpoint;
pub(crate) use cpu_side::CpuSide;
pub(crate) use itinerary::Itinerary;
pub(crate) use live::LiveRun;
pub(crate) use running::{Session, Setup};
pub(crate) use warpscope_runtime::Budget;
