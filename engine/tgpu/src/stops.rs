//! The two ways in which a run stops before its threads have ended, in the same words on both devices.

use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::invariant::OrBroken;
use warpscope_base::words::count;

use crate::assembly::Assembly;
use crate::config::Config;
use crate::scheduler::Control;
use crate::thread::Status;

/// A run that cannot go on, at the end of a cycle.
pub struct StuckRun<'a> {
    pub program: &'a Assembly,
    pub config: &'a Config,
    pub threads: &'a [Control],
    /// The simulator's. A GPU has none.
    pub position: Option<u64>,
}

impl StuckRun<'_> {
    /// Every live thread waits, and no barrier is complete.
    pub fn deadlock(&self) -> Finding {
        // On a GPU the threads' states come from memory that the device wrote, so a status may be missing.
        let first_at = |status, from: usize| {
            (from..self.threads.len()).find(|&id| self.threads[id].status == status).unwrap_or(0)
        };
        // A `SYNCB` can only be held up by a thread of its own block.
        let block_size = self.config.block_size() as usize;
        let at_block = first_at(Status::AtBlockSync, 0);
        let block = at_block / block_size;
        let at_all = first_at(Status::AtSync, block * block_size);

        let message = format!(
            "thread {at_all} waits at `SYNC` for every thread, while thread {at_block} waits at `SYNCB` for all \
             of block {block}, so neither can go on"
        );
        let mut finding = Finding::new(Kind::Deadlock, self.program.span(self.threads[at_all].pc), message)
            .with_other(self.program.span(self.threads[at_block].pc))
            .with_help("the threads of a block must all wait at the same kind of barrier, or end");
        finding.moment = self.moment(at_all);
        finding.other_moment = self.moment(at_block);
        finding
    }

    pub fn cycle_limit(&self) -> Finding {
        let is_live = |thread: &Control| thread.status != Status::Ended;
        let live = self.threads.iter().filter(|thread| is_live(thread)).count();
        // A thread that runs is likelier to be in the endless loop than one that waits for it.
        let running = self.threads.iter().position(|thread| thread.status == Status::Ready);
        let culprit = running
            .or_else(|| self.threads.iter().position(is_live))
            .or_broken("a run that reaches its limit has a live thread");

        let message = format!(
            "stopped at the limit of {}, with {} still live",
            count(self.config.max_cycles.into(), "cycle"),
            count(live as u64, "thread")
        );
        let mut finding = Finding::new(Kind::Limit, self.program.span(self.threads[culprit].pc), message)
            .with_help("look for a loop that never ends, or raise `max_cycles` in the launch");
        finding.moment = self.moment(culprit);
        finding
    }

    fn moment(&self, thread: usize) -> Option<Moment> {
        Some(Moment { position: self.position?, thread: thread as u64 })
    }
}
