//! Running a program on the simulator, on the GPU, or partly on each.

mod answers;
mod budget;
mod gpu;
mod hybrid;
mod kernels;
mod ledger;
mod on_gpu;
mod session;
mod simulation;

pub(crate) use budget::Budget;
pub(crate) use kernels::Kernels;
pub(crate) use ledger::within_memory;
pub(crate) use session::Session;
pub(crate) use simulation::Simulation;
use warpscope_protocol::run::{Analyze, BrowserMessages, Emit, ExportPage, FindGpu, ReadOutput, Run};

crate::service::routes!(Analyze, Emit, FindGpu, Run, ReadOutput, BrowserMessages, ExportPage);
