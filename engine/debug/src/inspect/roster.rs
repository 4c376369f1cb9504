//! A short list that covers every thread of a launch: one by one beside the followed thread, and in ever larger
//! blocks away from it. Following a block's first thread unfolds that block, so any thread is a few choices away.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use warpscope_base::machine::{HOST, LaunchInfo, ThreadStatus};

use super::TABLE_ROWS;
use crate::debugger::Debugger;
use crate::tape::{Outcome, Pace};
use crate::threads::{group_threads, threads_around};

/// The blocks of workgroups that a larger block unfolds into.
const FAN_OUT: u64 = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub threads: RangeInclusive<u64>,
    /// "thread (5, 2)", "workgroups 16 to 31" or "the CPU".
    pub name: String,
    /// Of its first thread.
    pub status: ThreadStatus,
}

impl Debugger {
    /// In the order of the threads, after the CPU. Empty at the end of the run.
    pub async fn roster(&mut self, pace: &mut dyn Pace) -> Outcome<Vec<Entry>> {
        if self.here(pace).await?.next().is_none() {
            return Ok(Vec::new());
        }
        let machine = self.machine();
        let entry = |threads: RangeInclusive<u64>, name| Entry {
            status: self.status(*threads.start()),
            threads,
            name,
        };

        let mut entries = Vec::new();
        if !machine.stack(HOST).is_empty() {
            entries.push(entry(HOST..=HOST, self.thread_name(HOST)));
        }
        if let Some(launch) = machine.launch() {
            let first_of_group = group_threads(&launch, self.followed_group()).start;
            let centre = if self.thread == HOST { first_of_group } else { self.thread };
            let mut blocks = blocks_in_group(&launch, centre);
            blocks.extend(blocks_of_groups(&launch, launch.group_of(centre)));
            blocks.sort_by_key(|(threads, _)| threads.start);
            entries.extend(
                blocks.into_iter().map(|(threads, name)| entry(threads.start..=threads.end - 1, name)),
            );
        }
        Ok(entries)
    }
}

/// The threads beside `centre` one by one, and the rest of its workgroup by as many.
fn blocks_in_group(launch: &LaunchInfo, centre: u64) -> Vec<(Range<u64>, String)> {
    let mut blocks = Vec::new();
    for first in group_threads(launch, launch.group_of(centre)).step_by(TABLE_ROWS as usize) {
        let threads = threads_around(launch, first, TABLE_ROWS);
        if threads.contains(&centre) || threads.end - first == 1 {
            blocks.extend(threads.map(|one| (one..one + 1, format!("thread {}", launch.thread_name(one)))));
        } else {
            let name = span_of(launch, &threads);
            blocks.push((threads, name));
        }
    }
    blocks
}

/// Every workgroup but one: its neighbours, then the neighbours of the block that those make, and so on.
fn blocks_of_groups(launch: &LaunchInfo, left_out: u64) -> Vec<(Range<u64>, String)> {
    let count = launch.group_count();
    let mut blocks = Vec::new();
    let mut size = 1;
    while size < count {
        let parent_size = size.saturating_mul(FAN_OUT);
        let parent = left_out - left_out % parent_size;
        for first in (0..FAN_OUT).map(|index| parent + index * size).take_while(|&first| first < count) {
            let last = (first + size).min(count) - 1;
            if (first..=last).contains(&left_out) {
                continue;
            }
            let threads = group_threads(launch, first).start..group_threads(launch, last).end;
            let groups = if first == last {
                format!("workgroup {first}")
            } else {
                format!("workgroups {first} to {last}")
            };
            let name = format!("{groups}: {}", span_of(launch, &threads));
            blocks.push((threads, name));
        }
        size = parent_size;
    }
    blocks
}

/// "threads 32 to 63".
fn span_of(launch: &LaunchInfo, threads: &Range<u64>) -> String {
    let first = launch.thread_name(threads.start);
    match threads.end - threads.start {
        1 => format!("thread {first}"),
        _ => format!("threads {first} to {}", launch.thread_name(threads.end - 1)),
    }
}
