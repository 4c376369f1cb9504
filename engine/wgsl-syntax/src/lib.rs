//! Parses WGSL to a syntax tree. Knows no types, and of names only which declarations hide which.

pub mod ast;
mod diagnostic;
mod free_names;
mod lexer;
mod number;
mod parser;
pub mod tokens;
pub mod words;

pub use crate::diagnostic::{Diagnostic, TextRange, Verdict};
pub use crate::free_names::free_names;
pub use crate::parser::{Parsed, parse};
