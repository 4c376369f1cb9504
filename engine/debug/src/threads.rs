//! A launch's threads: their names, and which belong together.

use std::ops::{Range, RangeInclusive};

use warpscope_base::machine::{HOST, LaunchInfo};
use warpscope_base::observer::Lanes;

/// "thread (3, 1)", or "the CPU".
pub fn thread_name(launch: Option<&LaunchInfo>, thread: u64) -> String {
    match launch {
        _ if thread == HOST => "the CPU".into(),
        Some(launch) => format!("thread {}", launch.thread_name(thread)),
        None => format!("thread {thread}"),
    }
}

#[inline]
pub fn has_any(lanes: Lanes, threads: &RangeInclusive<u64>) -> bool {
    lanes.among(threads).mask != 0
}

pub fn group_threads(launch: &LaunchInfo, group: u64) -> Range<u64> {
    let size = launch.threads_per_group();
    group.saturating_mul(size)..group.saturating_add(1).saturating_mul(size)
}

/// The run of `size` threads that holds a thread, counted from the start of its group and ending with it.
pub fn threads_around(launch: &LaunchInfo, thread: u64, size: u32) -> Range<u64> {
    let group = group_threads(launch, launch.group_of(thread));
    let size = u64::from(size.max(1));
    let first = thread - (thread - group.start) % size;
    first..first.saturating_add(size).min(group.end)
}

/// Reads `4, 2`, with the missing coordinates zero.
pub fn parse_global_id(text: &str) -> Option<[u32; 3]> {
    let parts: Vec<&str> = text.split([',', ' ']).filter(|part| !part.is_empty()).collect();
    if !(1..=3).contains(&parts.len()) {
        return None;
    }
    let mut id = [0; 3];
    for (coordinate, part) in id.iter_mut().zip(parts) {
        *coordinate = part.parse().ok()?;
    }
    Some(id)
}
