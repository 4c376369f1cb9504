//! The SIMT simulator: lane bytecode ([`code`]) and its interpreter ([`Launch`]).
//!
//! A *gang* runs many threads in lockstep, one in each lane. It is one warp when something observes the run, and
//! otherwise as wide as can be: a whole workgroup, or several. An instruction is decoded once and then applied to a
//! *row* of lanes, or once only where they all hold the same value. Knows no source language.

pub mod code;
mod run;

pub use crate::code::kernel::Kernel;
pub use crate::run::inspect::value_of;
pub use crate::run::launch::Launch;
