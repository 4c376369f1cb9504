//! The page's side of its two workers.
//!
//! One answers questions about the text, so that the editor stays quick, and anybody may ask it. The other holds
//! the run and the debugger, and only `run` talks to it. Each takes its questions in order, and is started again
//! if it crashes.

mod language;
mod watching;
mod worker;

pub use language::{ask, watch, watch_with};
pub use watching::{Receiver, Watched, follow, keep_asking, watched};
pub use worker::{Message, Worker};
