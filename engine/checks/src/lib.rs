//! Finds races, faults and slow accesses from what a machine announces.
//!
//! Each check is an observer of its own. None compiles a program or makes a machine, and none knows a language: the
//! words of its advice come from the [`Language`](warpscope_base::language::Language) that it is given.
//!
//! A new check goes in [`checkers`].

pub mod allow;
pub mod checker;
pub mod checkers;
pub mod coverage;
mod element;
pub mod faults;
pub mod load;
mod mention;
pub mod numbers;
pub mod outcome;
pub mod pass;
pub mod policy;
pub mod profile;
pub mod races;
pub mod reruns;
mod sites;
pub mod trace;
