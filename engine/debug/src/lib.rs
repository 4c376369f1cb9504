//! Time travel, stepping and timelines over any [`Machine`](warpscope_base::machine::Machine).
//!
//! No trace is kept. Going back is restoring a checkpoint and replaying, and every question about the past or the
//! future is answered by listening to a replay. Knows no language, and leaves drawing to `warpscope_charts`.
//!
//! A *turn* is one statement run by one warp, or by the CPU, and a *position* is a count of turns. Messages call both a
//! step. In the code, a *step* is only the user's move to a later or an earlier statement, which may pass many turns.

pub mod cell;
pub mod chart;
mod debugger;
pub mod export;
pub mod expression;
pub mod history;
pub mod inspect;
mod search;
pub mod stepping;
pub mod stops;
mod summary;
pub mod tape;
mod threads;
pub mod touches;
pub mod writer;

pub use debugger::{Debugger, ExecutionPoint};
