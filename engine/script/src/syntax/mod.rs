//! From text to a syntax tree. The parser always gives a tree, with the errors beside it; it knows no names.

pub mod ast;
mod declarations;
mod directives;
mod expressions;
pub mod lexer;
mod literals;
mod parser;
mod statements;

pub use literals::number;
pub use parser::{NESTING_LIMIT, is_keyword, parse, too_deep};
