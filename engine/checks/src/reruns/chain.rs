//! Follows the news of a write from thread to thread, by way of other atomics.
//!
//! If atomics kept their program's order, a thread at the end of such a chain could not miss the write. WGSL's are
//! relaxed, so it can.

use rustc_hash::FxHashMap;

use super::history::{Element, Touch};

/// Searches may pass over so many events, and so many more for each event of the launch. That keeps them linear.
const FREE_EFFORT: usize = 100_000;
const EFFORT_PER_EVENT: usize = 8;

/// One thread's atomic.
#[derive(Clone, Copy)]
pub struct Event {
    pub element: Element,
    pub touch: Touch,
    /// Its thread may have been told what others of its group knew at this time.
    pub told_until: u64,
    pub reads: bool,
    pub changes: bool,
    /// It writes, and what it leaves does not depend on what was there.
    pub overwrites: bool,
}

/// How two threads met at a flag.
#[derive(Clone, Copy)]
pub enum Meeting {
    /// The first wrote it, and the second saw that.
    Seen,
    /// The first did not see what the second then wrote, as in Dekker's algorithm.
    Missed,
}

/// The last link of a chain.
#[derive(Clone, Copy)]
pub struct Flag {
    pub element: Element,
    pub meeting: Meeting,
    pub first: Touch,
    pub second: Touch,
}

/// The atomics of a launch that read or changed something, in the order of time.
#[derive(Default)]
pub struct Events {
    list: Vec<Event>,
    effort: usize,
}

impl Events {
    pub fn add(&mut self, event: Event) {
        if event.reads || event.changes {
            self.list.push(event);
        }
    }

    pub fn can_afford_search(&self) -> bool {
        self.effort <= FREE_EFFORT + EFFORT_PER_EVENT * self.list.len()
    }

    /// The flag that makes an access seem to come after a write of its element.
    pub fn flag_between(&mut self, write: &Touch, access: &Event) -> Option<Flag> {
        let since = self.list.partition_point(|event| event.touch.time <= write.time);
        self.effort += self.list.len() - since;
        let mut news = News::default();
        for event in self.list[since..].iter().filter(|event| event.element != access.element) {
            // A place does not signal for itself: that is a structure whose elements each speak for themselves.
            if event.touch.site != access.touch.site {
                news.learn(event);
            }
            if !follows_in_group(event, write) && news.known_to(event).is_none() {
                news.cover(event);
            } else if event.touch.site != write.site {
                news.pass_on(event);
            }
        }
        news.known_to(access)
    }
}

/// Whether an event's thread made an earlier access, or may have been told of it by the thread that did.
fn follows_in_group(event: &Event, earlier: &Touch) -> bool {
    event.touch.moment.thread == earlier.moment.thread
        || (event.touch.group == earlier.group && earlier.time <= event.told_until)
}

/// How far the news of one write has spread.
#[derive(Default)]
struct News {
    /// The elements that threads which know have changed, and those that they have only read.
    changed: FxHashMap<Element, Touch>,
    read: FxHashMap<Element, Touch>,
    /// How each thread, and each group, first learnt of it.
    threads: FxHashMap<u64, Flag>,
    groups: FxHashMap<u64, Flag>,
}

impl News {
    fn learn(&mut self, event: &Event) {
        let Event { element, touch, .. } = *event;
        let by_other_thread = |first: &&Touch| first.moment.thread != touch.moment.thread;
        let change = self.changed.get(&element).filter(by_other_thread);
        let read = self.read.get(&element).filter(by_other_thread);
        let flag = match (change, read) {
            (Some(&first), _) if event.reads => {
                Flag { element, meeting: Meeting::Seen, first, second: touch }
            }
            (_, Some(&first)) if event.changes => {
                Flag { element, meeting: Meeting::Missed, first, second: touch }
            }
            _ => return,
        };
        self.threads.entry(touch.moment.thread).or_insert(flag);
        self.groups.entry(touch.group).or_insert(flag);
    }

    fn known_to(&self, event: &Event) -> Option<Flag> {
        let told =
            || self.groups.get(&event.touch.group).filter(|flag| follows_in_group(event, &flag.second));
        self.threads.get(&event.touch.moment.thread).or_else(told).copied()
    }

    /// For a thread that knows.
    fn pass_on(&mut self, event: &Event) {
        let elements = if event.changes { &mut self.changed } else { &mut self.read };
        elements.entry(event.element).or_insert(event.touch);
    }

    /// For one that does not: what it overwrites carries the news no longer.
    fn cover(&mut self, event: &Event) {
        if event.overwrites {
            self.changed.remove(&event.element);
        }
    }
}
