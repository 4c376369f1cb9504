//! Events between streams. Every device runs dispatches in the order of the script, so events matter only to the
//! model of work queues.

use std::collections::BTreeMap;

/// Dispatches are numbered from 1. An event is the number of the dispatch that it follows, or 0.
#[derive(Clone, Default)]
pub struct Streams {
    dispatches: u32,
    latest: BTreeMap<u32, u32>,
    /// The events that each stream's next dispatch waits for.
    awaited: BTreeMap<u32, Vec<u32>>,
}

impl Streams {
    pub fn record(&self, stream: u32) -> u32 {
        self.latest.get(&stream).copied().unwrap_or(0)
    }

    pub fn wait(&mut self, stream: u32, event: u32) {
        let awaited = self.awaited.entry(stream).or_default();
        if event != 0 && !awaited.contains(&event) {
            awaited.push(event);
        }
    }

    /// Notes a dispatch, and gives how many dispatches ago each was that it waits for.
    pub fn dispatch(&mut self, stream: u32) -> Vec<u32> {
        self.dispatches = self.dispatches.wrapping_add(1);
        self.latest.insert(stream, self.dispatches);
        let awaited = self.awaited.remove(&stream).unwrap_or_default();
        awaited.into_iter().map(|event| self.dispatches.wrapping_sub(event)).collect()
    }
}
