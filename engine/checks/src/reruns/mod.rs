//! Runs a program again in other orders and with other subgroup widths, and says what depends on them.
//!
//! `driver` makes the runs that `orders` lists, through a [`Subject`], and `dependence` words what they change. Beside
//! the usual checks, `waits` listens for a group that waits for another, and `handoffs` for places that count on an
//! order between atomics, by way of `history` and `chain`. `evidence` weighs those,
//! and `relaxed` puts them to a trial.

mod atomics;
mod chain;
mod departure;
mod dependence;
mod driver;
mod evidence;
mod handoffs;
mod history;
mod orders;
mod relaxed;
mod rerun;
mod waits;

use warpscope_base::finding::Finding;
use warpscope_base::machine::Schedule;
use warpscope_base::observer::Observer;

pub use self::dependence::order_suspects;
pub use self::driver::Reruns;
use crate::coverage::Visits;
use crate::outcome::Outcome;

/// What can be run again from its start.
pub trait Subject {
    /// Why it made no run, such as the user's Stop.
    type Interruption;

    /// Past `max_steps` it ends with a fault of the kind `limit`. `purpose` is for showing progress.
    fn run(
        &mut self,
        schedule: Schedule,
        max_steps: u64,
        purpose: String,
        observer: &mut dyn Observer,
    ) -> impl Future<Output = Result<Ended, Self::Interruption>>;
}

/// How a run ended.
pub struct Ended {
    /// What went wrong on the way. For the first run, also what the checks found.
    pub findings: Vec<Finding>,
    /// What it left in the buffers that the first run's `Trace` calls writable, or the fault that stopped it.
    pub outcome: Result<Outcome, Finding>,
    pub steps: u64,
}

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// How many other orders were tried.
    pub orders: u32,
    /// The other subgroup widths that were.
    pub widths: Vec<u32>,
    /// A sentence for each reason why a rerun was not made, or not compared.
    pub left_out: Vec<String>,
    /// The code that they reached.
    pub visits: Visits,
}
