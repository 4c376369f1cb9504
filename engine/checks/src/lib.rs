//! Finds races, faults and slow accesses from what a machine announces.
//!
//! Each check is an observer of its own. None compiles a program or makes a machine.

pub mod allow;
pub mod dependence;
mod element;
pub mod load;
pub mod outcome;
pub mod profile;
pub mod races;
mod sites;
pub mod trace;
pub mod unwritten;
