//! Who has touched each atomic of a launch, and what then makes one access seem to come after another.

use rustc_hash::FxHashMap;
use warpscope_base::finding::Moment;
use warpscope_base::machine::Region;
use warpscope_base::source::Span;

/// How many of the writes that a place makes after some data are tried as its flag.
const FLAGS_TRIED: usize = 8;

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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Actor {
    Thread(u64),
    Group(u64),
}

/// A change of an element, as a possible flag for what was written before it.
struct Signal {
    element: Element,
    touch: Touch,
    /// The time of its group's last barrier before it.
    barrier_time: u64,
}

/// Those of one place, in the order of time.
struct Signals {
    span: Span,
    list: Vec<Signal>,
}

/// A flag that was written after some data, and read before it.
#[derive(Clone, Copy)]
pub struct Flag {
    pub element: Element,
    pub write: Touch,
    pub read: Touch,
}

#[derive(Default)]
pub struct History {
    pub contents: FxHashMap<Element, Contents>,
    last_touches: FxHashMap<(Element, u64), Touch>,
    /// A thread's last read. A group's first since the element last changed.
    reads: FxHashMap<(Element, Actor), Touch>,
    signals: FxHashMap<Actor, Vec<Signals>>,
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
        self.reads.insert((element, Actor::Thread(touch.moment.thread)), touch);
        let first = self.reads.entry((element, Actor::Group(touch.group))).or_insert(touch);
        if first.time < changed {
            *first = touch;
        }
    }

    pub fn add_change(&mut self, element: Element, touch: Touch, barriers: &Barriers) {
        for actor in [Actor::Thread(touch.moment.thread), Actor::Group(touch.group)] {
            let places = self.signals.entry(actor).or_default();
            let signal = Signal { element, touch, barrier_time: barriers.time };
            match places.iter_mut().find(|signals| signals.span == touch.span) {
                Some(signals) => signals.list.push(signal),
                None => places.push(Signals { span: touch.span, list: vec![signal] }),
            }
        }
    }

    /// Whether the memory model has an access come after a write of its element. `barriers` are its group's.
    pub fn orders(&self, write: &Touch, access: &Touch, element: Element, barriers: &Barriers) -> bool {
        let is_since = |touch: &Touch| touch.time >= write.time;
        let read_by_group = self.reads.get(&(element, Actor::Group(access.group)));
        self.last_touch(element, access.moment.thread).is_some_and(is_since)
            || (write.group == access.group && barriers.order(write, element))
            || read_by_group.is_some_and(|read| is_since(read) && barriers.order(read, element))
    }

    /// The flag that would order an access after a write of `data`, if atomics released and acquired. `is_told` says
    /// whether another thread of the access's group can have passed on what it read.
    ///
    /// A place does not signal for itself: that is a structure whose elements each speak for themselves.
    pub fn flag_between(
        &self,
        write: &Touch,
        access: &Touch,
        data: Element,
        is_told: impl Fn(&Touch) -> bool,
    ) -> Option<Flag> {
        let by_writer = self.signals_after(Actor::Thread(write.moment.thread), write);
        let by_its_group = self.signals_after(Actor::Group(write.group), write);
        by_writer.chain(by_its_group).filter(|signal| signal.element != data).find_map(|signal| {
            let own = self.reads.get(&(signal.element, Actor::Thread(access.moment.thread)));
            let passed_on = self.reads.get(&(signal.element, Actor::Group(access.group)));
            let mut reads = own.into_iter().chain(passed_on.filter(|read| is_told(read)));
            let read = reads.find(|read| read.time > signal.touch.time && read.span != access.span)?;
            Some(Flag { element: signal.element, write: signal.touch, read: *read })
        })
    }

    /// The first few of each other place. A group's come after a write only across a barrier.
    fn signals_after(&self, actor: Actor, write: &Touch) -> impl Iterator<Item = &Signal> {
        let places = self.signals.get(&actor).into_iter().flatten();
        places.filter(|signals| signals.span != write.span).flat_map(move |signals| {
            let first = signals.list.partition_point(|signal| match actor {
                Actor::Thread(_) => signal.touch.time < write.time,
                Actor::Group(_) => signal.barrier_time < write.time,
            });
            signals.list[first..].iter().take(FLAGS_TRIED)
        })
    }
}
