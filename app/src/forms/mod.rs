//! Editors of typed values, and the lines of a form that hold them.
//!
//! They know a value as JSON with a way to change it, and not where it is kept.

mod bound;
pub mod editors;
mod line;
mod number;
pub mod number_text;
mod slider_scale;
pub mod units;

pub use bound::{Bound, Problem};
pub use line::{Line, described};
