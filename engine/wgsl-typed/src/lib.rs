//! Checks WGSL by its specification, and gives a typed module with its constants folded.
//!
//! `check` resolves names and holds declarations and statements to their rules. `operations` types and evaluates
//! what is done to values. Neither knows of files, devices or the simulator.

mod check;
pub mod ir;
mod operations;

pub use crate::check::{Checked, LANGUAGE_EXTENSIONS, Mention, check, is_of_wide_types};
