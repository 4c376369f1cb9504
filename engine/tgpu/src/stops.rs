//! The two ways in which a run stops before its threads have ended, in the same words on both devices.

use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::words::count;

use crate::config::Config;
use crate::program::Program;
use crate::scheduler::Control;
use crate::thread::Status;

/// Every live thread waits, and no barrier is complete. `position` is the simulator's.
pub fn deadlock(program: &Program, config: &Config, threads: &[Control], position: Option<u64>) -> Finding {
    let first_at =
        |status, from: usize| (from..threads.len()).find(|&id| threads[id].status == status).unwrap_or(0);
    // A `SYNCB` can only be held up by a thread of its own block.
    let at_block = first_at(Status::AtBlockSync, 0);
    let block = at_block / config.block_size() as usize;
    let at_all = first_at(Status::AtSync, block * config.block_size() as usize);
    let message = format!(
        "thread {at_all} waits at `SYNC` for every thread, while thread {at_block} waits at `SYNCB` for all of block {block}, so neither can go on"
    );
    let mut finding = Finding::new(Kind::Deadlock, program.span(threads[at_all].pc), message)
        .with_other(program.span(threads[at_block].pc))
        .with_help("the threads of a block must all wait at the same kind of barrier, or end");
    let moment = |thread: usize| position.map(|position| Moment { position, thread: thread as u64 });
    (finding.moment, finding.other_moment) = (moment(at_all), moment(at_block));
    finding
}

pub fn cycle_limit(
    program: &Program,
    config: &Config,
    threads: &[Control],
    position: Option<u64>,
) -> Finding {
    let live = threads.iter().filter(|it| it.status != Status::Ended).count();
    let culprit = threads.iter().position(|it| it.status == Status::Ready);
    let culprit = culprit.or(threads.iter().position(|it| it.status != Status::Ended)).unwrap_or(0);
    let message = format!(
        "stopped at the limit of {}, with {} still live",
        count(config.max_cycles.into(), "cycle"),
        count(live as u64, "thread")
    );
    let mut finding = Finding::new(Kind::Limit, program.span(threads[culprit].pc), message)
        .with_help("look for a loop that never ends, or raise `max_cycles` in the launch");
    finding.moment = position.map(|position| Moment { position, thread: culprit as u64 });
    finding
}
