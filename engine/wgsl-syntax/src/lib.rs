//! Parses WGSL to a syntax tree. Knows no types, and of names only which declarations hide which.

pub mod ast;
mod diagnostic;
pub mod tokens;

pub use crate::diagnostic::{Diagnostic, TextRange, Verdict};
