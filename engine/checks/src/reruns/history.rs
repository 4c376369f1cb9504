//! The atomics of a launch so far, and which of them the memory model orders.

use rustc_hash::FxHashMap;
use warpscope_base::finding::Moment;
use warpscope_base::machine::Region;
use warpscope_base::source::Span;

use super::atomics::Operation;

/// Counts the atomics of a launch, from 1.
pub type Time = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Element {
    pub region: Region,
    pub address: u32,
    /// For workgroup memory, of which each group has its own.
    pub owner: Option<u64>,
}

/// One thread's atomic.
#[derive(Clone, Copy)]
pub struct Event {
    pub time: Time,
    pub element: Element,
    pub span: Span,
    /// Numbers the places of the code, with one for each call of a function.
    pub site: usize,
    pub operation: Operation,
    pub operand: u64,
    /// The program looks at what it found.
    pub reads: bool,
    pub moment: Moment,
    pub group: u64,
    /// Its thread may have been told what others of its group knew at this time.
    pub told_until: Time,
    /// What the element held, and holds.
    pub before: u64,
    pub after: u64,
    /// The last change of the element before it.
    pub last_change: Option<Time>,
    /// Counts its thread's accesses to the element, from 1.
    pub number: u32,
}

impl Event {
    pub fn changes(&self) -> bool {
        self.before != self.after
    }

    pub fn overwrites(&self) -> bool {
        self.operation == Operation::Overwrite
    }

    /// Whether it could change places with another of its kind, and nobody would know.
    pub fn commutes(&self) -> bool {
        !self.reads && matches!(self.operation, Operation::Accumulate | Operation::Extreme)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Contents {
    pub bits: u64,
    pub last_change: Option<Time>,
    /// The last write, if it overwrote. It need not have changed anything.
    pub last_overwrite: Option<Time>,
    /// The last load since the last change, and the last by another thread than that one's.
    pub last_loads: [Option<Time>; 2],
}

/// A group's barriers so far. A time is that of the last atomic before one.
#[derive(Clone, Copy, Default)]
pub struct Barriers {
    pub last: Option<Span>,
    pub time: Time,
    pub shared_time: Time,
    pub storage_time: Time,
}

impl Barriers {
    /// Whether one lies between an atomic of the group and now, whichever memory it orders.
    pub fn follow(&self, event: &Event) -> bool {
        event.time <= self.time
    }

    /// The same for one that orders its element.
    pub fn order(&self, event: &Event) -> bool {
        event.time <= if event.element.owner.is_some() { self.shared_time } else { self.storage_time }
    }
}

/// One thread's accesses to one element.
#[derive(Clone, Copy, Default)]
pub struct Touches {
    pub count: u32,
    pub last: Time,
    /// The last that does not commute.
    last_fixed: Time,
}

#[derive(Default)]
pub struct History {
    events: Vec<Event>,
    pub contents: FxHashMap<Element, Contents>,
    /// By element and thread.
    touches: FxHashMap<(Element, u64), Touches>,
    /// By element and group: its first read since the element last changed.
    first_reads: FxHashMap<(Element, u64), Time>,
}

impl History {
    /// That of the last atomic.
    pub fn now(&self) -> Time {
        self.events.len()
    }

    pub fn at(&self, time: Time) -> &Event {
        &self.events[time - 1]
    }

    pub fn after(&self, time: Time) -> &[Event] {
        &self.events[time..]
    }

    pub fn touches(&self, element: Element, thread: u64) -> Touches {
        self.touches.get(&(element, thread)).copied().unwrap_or_default()
    }

    pub fn add(&mut self, event: Event) {
        let Event { time, element, .. } = event;
        let contents = self.contents.entry(element).or_default();
        if event.changes() {
            *contents = Contents { bits: event.after, last_change: Some(time), ..Contents::default() };
        }
        if event.overwrites() {
            contents.last_overwrite = Some(time);
        }
        if event.operation == Operation::Load {
            let [last, other] = contents.last_loads;
            let is_same_thread =
                last.is_some_and(|last| self.events[last - 1].moment.thread == event.moment.thread);
            contents.last_loads = [Some(time), if is_same_thread { other } else { last }];
        }
        if event.reads {
            let first = self.first_reads.entry((element, event.group)).or_insert(time);
            if Some(*first) < contents.last_change {
                *first = time;
            }
        }

        let touches = self.touches.entry((element, event.moment.thread)).or_default();
        touches.count = event.number;
        touches.last = time;
        if !event.commutes() {
            touches.last_fixed = time;
        }
        self.events.push(event);
    }

    /// Whether the memory model has an access come after a write of its element, however the updates that commute
    /// fall. `barriers` are the access's group's.
    pub fn orders(&self, write: &Event, access: &Event, barriers: &Barriers) -> bool {
        let own = self.touches(access.element, access.moment.thread);
        let last_own = if write.commutes() { own.last_fixed } else { own.last };
        let read_by_group = self.first_reads.get(&(access.element, access.group));
        write.moment.thread == access.moment.thread
            || last_own >= write.time
            || (write.group == access.group && barriers.order(write))
            || read_by_group.is_some_and(|&read| read >= write.time && barriers.order(self.at(read)))
    }
}
