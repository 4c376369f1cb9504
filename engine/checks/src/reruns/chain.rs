//! Follows the news of a write from thread to thread, by way of other atomics.
//!
//! If atomics kept their program's order, a thread at the end of such a chain could not miss the write. WGSL's are
//! relaxed, so it can.

use rustc_hash::FxHashMap;

use super::history::{Element, Event};

/// How two threads met at a flag.
#[derive(Clone, Copy, PartialEq)]
pub enum Meeting {
    /// The first wrote it, and the second saw that.
    Seen,
    /// The first did not see what the second then wrote, as in Dekker's algorithm.
    Missed,
}

/// The last link of a chain: two atomics of one element.
#[derive(Clone, Copy)]
pub struct Flag {
    pub meeting: Meeting,
    pub first: Event,
    pub second: Event,
}

/// The flag that makes an access seem to come after a write of its element. `between` are the atomics since that.
pub fn flag_between(write: &Event, between: &[Event], access: &Event) -> Option<Flag> {
    let mut news = News::default();
    for event in between.iter().filter(|event| event.element != access.element) {
        // A place does not signal for itself: that is a structure whose elements each speak for themselves.
        if event.site != access.site {
            news.learn(event);
        }
        if !follows_in_group(event, write) && news.known_to(event).is_none() {
            news.cover(event);
        } else if event.site != write.site {
            news.pass_on(event);
        }
    }
    news.known_to(access).copied()
}

/// Whether an atomic's thread made an earlier one, or may have been told of it by the thread that did.
fn follows_in_group(event: &Event, earlier: &Event) -> bool {
    event.moment.thread == earlier.moment.thread
        || (event.group == earlier.group && earlier.time <= event.told_until)
}

/// How far the news of one write has spread.
#[derive(Default)]
struct News<'a> {
    /// The elements that threads which know have changed, and those that they have only read.
    changed: FxHashMap<Element, &'a Event>,
    read: FxHashMap<Element, &'a Event>,
    /// How each thread, and each group, first learnt of it.
    threads: FxHashMap<u64, Flag>,
    groups: FxHashMap<u64, Flag>,
}

impl<'a> News<'a> {
    fn learn(&mut self, event: &Event) {
        let by_other_thread = |first: &&Event| first.moment.thread != event.moment.thread;
        let change = self.changed.get(&event.element).copied().filter(by_other_thread);
        let read = self.read.get(&event.element).copied().filter(by_other_thread);
        let flag = match (change, read) {
            (Some(&first), _) if event.reads => Flag { meeting: Meeting::Seen, first, second: *event },
            (_, Some(&first)) if event.changes() => Flag { meeting: Meeting::Missed, first, second: *event },
            _ => return,
        };
        self.threads.entry(event.moment.thread).or_insert(flag);
        self.groups.entry(event.group).or_insert(flag);
    }

    fn known_to(&self, event: &Event) -> Option<&Flag> {
        let told = || self.groups.get(&event.group).filter(|flag| follows_in_group(event, &flag.second));
        self.threads.get(&event.moment.thread).or_else(told)
    }

    /// For a thread that knows.
    fn pass_on(&mut self, event: &'a Event) {
        if event.changes() {
            self.changed.entry(event.element).or_insert(event);
        } else if event.reads {
            self.read.entry(event.element).or_insert(event);
        }
    }

    /// For one that does not: what it overwrites carries the news no longer.
    fn cover(&mut self, event: &Event) {
        if event.overwrites() {
            self.changed.remove(&event.element);
        }
    }
}
