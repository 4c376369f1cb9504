//! The interpreter. `launch` is its face, `scheduler` picks a group, its `crew` picks a gang, and `execute` runs that.
//! The rest are its instructions, and the state that they work on.

mod address;
mod arithmetic_check;
mod atomic;
mod audit;
mod cells;
mod collective;
mod crew;
mod cycle;
mod execute;
mod gang;
mod gather;
mod geometry;
mod group_order;
pub mod inspect;
pub mod launch;
mod mask;
mod memory;
mod overlap;
mod packed;
mod registers;
mod resources;
mod sampling;
mod scheduler;
mod simd;
mod subgroup;
mod suspects;
mod texture;
mod watch;
mod wide;
