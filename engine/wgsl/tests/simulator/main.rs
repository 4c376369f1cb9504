//! WGSL in, results and events out: the lowering and the simulator together.

mod dialect;
mod events;
mod following;
mod generated;
mod harness;
mod hostile;
mod naga_judge;
mod plain;
mod scheduling;
