//! Who has touched each atomic of a launch, and which of those accesses the memory model orders.

use rustc_hash::FxHashMap;
use warpscope_base::finding::Moment;
use warpscope_base::machine::Region;
use warpscope_base::source::Span;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Element {
    pub region: Region,
    pub address: u32,
    /// For workgroup memory, of which each group has its own.
    pub owner: Option<u64>,
}

/// One thread's access to one element.
#[derive(Clone, Copy)]
pub struct Touch {
    pub span: Span,
    /// Numbers the places of the code, with one for each call of a function.
    pub site: usize,
    pub moment: Moment,
    pub group: u64,
    /// Counts the launch's atomics, from 1.
    pub time: u64,
    /// Counts this thread's accesses to this element, from 1.
    pub number: u32,
}

#[derive(Clone, Copy)]
pub struct Write {
    pub touch: Touch,
    /// What the element held.
    pub before: u64,
    /// A store or an exchange, whose result does not depend on what was there.
    pub overwrites: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Contents {
    pub bits: u64,
    pub last_change: Option<Write>,
    /// The last write, if it overwrote. It need not have changed anything.
    pub last_overwrite: Option<Write>,
    /// The last load since the last change, and the last by another thread than that one's.
    pub last_loads: [Option<Touch>; 2],
}

/// A group's barriers so far. A time is that of the last atomic before one.
#[derive(Clone, Copy, Default)]
pub struct Barriers {
    pub last: Option<Span>,
    pub time: u64,
    pub shared_time: u64,
    pub storage_time: u64,
}

impl Barriers {
    /// Whether one lies between an access of the group and now, whichever memory it orders.
    pub fn follow(&self, touch: &Touch) -> bool {
        touch.time <= self.time
    }

    /// The same for one that orders this element.
    pub fn order(&self, touch: &Touch, element: Element) -> bool {
        touch.time <= if element.owner.is_some() { self.shared_time } else { self.storage_time }
    }
}

#[derive(Default)]
pub struct History {
    pub contents: FxHashMap<Element, Contents>,
    last_touches: FxHashMap<(Element, u64), Touch>,
    /// By element and group: its first read since the element last changed.
    first_reads: FxHashMap<(Element, u64), Touch>,
}

impl History {
    pub fn last_touch(&self, element: Element, thread: u64) -> Option<&Touch> {
        self.last_touches.get(&(element, thread))
    }

    pub fn add_touch(&mut self, element: Element, touch: Touch) {
        self.last_touches.insert((element, touch.moment.thread), touch);
    }

    /// `changed` is the time at which the element last did.
    pub fn add_read(&mut self, element: Element, touch: Touch, changed: u64) {
        let first = self.first_reads.entry((element, touch.group)).or_insert(touch);
        if first.time < changed {
            *first = touch;
        }
    }

    /// Whether the memory model has an access come after a write of its element. `barriers` are its group's.
    pub fn orders(&self, write: &Touch, access: &Touch, element: Element, barriers: &Barriers) -> bool {
        let is_since = |touch: &Touch| touch.time >= write.time;
        let read_by_group = self.first_reads.get(&(element, access.group));
        self.last_touch(element, access.moment.thread).is_some_and(is_since)
            || (write.group == access.group && barriers.order(write, element))
            || read_by_group.is_some_and(|read| is_since(read) && barriers.order(read, element))
    }
}
