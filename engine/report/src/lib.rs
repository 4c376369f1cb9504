//! Findings as text and as JSON, for the command and for a checked application.

mod json;
mod text;

pub use codespan_reporting::term::termcolor;

pub use crate::json::{to_json, without_nulls};
pub use crate::text::{to_text, write};
