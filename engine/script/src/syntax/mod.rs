//! From text to a syntax tree. The parser always gives a tree, with the errors beside it; it knows no names.
//!
//! `lexer` makes tokens, with `preprocessor` and `quotes`. `parser` holds the position and the errors, and each of the
//! other files adds the rules for one part of the grammar.

pub mod ast;
mod declarations;
mod directives;
mod exceptions;
mod expressions;
pub mod lexer;
mod literals;
mod members;
mod parser;
mod patterns;
mod preprocessor;
mod primaries;
mod queries;
mod quotes;
mod raw_strings;
mod statements;
mod types;

pub use literals::number;
pub use parser::{NESTING_LIMIT, is_keyword, parse, too_deep};
