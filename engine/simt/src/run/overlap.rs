//! Which of the groups that overlap in time runs next. It knows nothing of their gangs.
//!
//! Each of a few slots runs every so-manyth group, as a GPU's cores might. A group hands over only at an atomic in
//! storage, since nothing else that is free of races can tell one order of groups from another. One that polls keeps
//! running, so that a bounded spin runs out and an endless one shows as a wait.

use warpscope_base::machine::STALL_STEPS;

/// With a seed that chooses at random, a group hands over at one atomic in so many.
const ATOMICS_PER_HANDOVER: u32 = 3;
/// Long spins run out where groups overtake. The other styles poll for this fraction of that time.
const IMPATIENCE: u64 = 64;

/// An atomic in storage that a group has just run.
#[derive(Clone, Copy)]
pub struct Contact {
    pub address: u32,
    /// The program looks at what it read.
    pub reads: bool,
    pub has_changed: bool,
    pub is_in_loop: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Groups start from the highest down, and one that draws a ticket or takes a lock is stalled there.
    /// The last to come there leads: it runs to its end, so the others meet all that it has published.
    /// The first is held while any other can run.
    Overtaking,
    /// No group goes on from an atomic before the others have come to it too.
    Abreast,
    Random,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    NotStarted,
    Ready,
    /// It could run, and is left behind by the others.
    Held,
    /// It waits until the count of changes to storage is no longer this.
    Waiting(u64),
}

#[derive(Clone)]
struct Slot {
    /// The one in progress, or the next.
    group: u64,
    status: Status,
    /// The count of handovers when it last ran.
    last_ran: u64,
    /// The addresses of the atomics that its group has run.
    passed: Vec<u32>,
    leads: bool,
}

#[derive(Clone)]
pub struct Overlap {
    style: Style,
    pub groups: u64,
    slots: Vec<Slot>,
    current: usize,
    handovers: u64,
    has_held_one: bool,
    /// Steps that groups may still poll for while others are stalled. After that, every poll hands over.
    patience: u64,
    /// The clock's steps at the last poll since the last handover.
    last_poll: Option<u64>,
    random: fastrand::Rng,
}

impl Overlap {
    /// `launch` is the launch's index in its run.
    pub fn new(groups: u64, slots: u32, seed: u64, launch: u64) -> Self {
        let slot =
            |group| Slot { group, status: Status::NotStarted, last_ran: 0, passed: Vec::new(), leads: false };
        let (style, patience) = match seed {
            0 => (Style::Overtaking, STALL_STEPS),
            1 => (Style::Abreast, STALL_STEPS / IMPATIENCE),
            _ => (Style::Random, STALL_STEPS / IMPATIENCE),
        };
        Self {
            style,
            groups,
            slots: (0..slots.into()).map(slot).collect(),
            current: 0,
            handovers: 0,
            has_held_one: false,
            patience: patience >> launch.saturating_add(1).ilog2(),
            last_poll: None,
            random: fastrand::Rng::with_seed(seed ^ launch << 32),
        }
    }

    /// The group that a slot runs now, or will next.
    pub fn group_in(&self, slot: usize) -> u64 {
        self.slots[slot].group
    }

    pub fn enter(&mut self, slot: usize) {
        self.handovers += 1;
        self.current = slot;
        self.last_poll = None;
        self.slots[slot].status = Status::Ready;
        self.slots[slot].last_ran = self.handovers;
    }

    pub fn end_group(&mut self) {
        let stride = self.slots.len() as u64;
        let slot = &mut self.slots[self.current];
        slot.group += stride;
        slot.status = Status::NotStarted;
        slot.passed.clear();
        slot.leads = false;
    }

    /// `changes` is the count of changes to storage, here and below.
    pub fn wait(&mut self, changes: u64) {
        self.slots[self.current].status = Status::Waiting(changes);
    }

    /// The slot to go on with, now that the current group has ended or waits. `None` if no group can run.
    pub fn successor(&mut self, changes: u64) -> Option<usize> {
        if self.style == Style::Random
            && let Some(slot) = self.any_available(changes)
        {
            return Some(slot);
        }
        // The group that was stalled last goes on first.
        let stalled = self.with_status(Status::Ready).max_by_key(|&slot| self.slots[slot].last_ran);
        let beyond_window = || self.with_status(Status::NotStarted).min_by_key(|&slot| self.group_in(slot));
        stalled.or_else(|| self.next_to_start()).or_else(|| self.longest_idle(changes)).or_else(beyond_window)
    }

    /// The slot to hand over to after an atomic, if any.
    pub fn after_atomic(&mut self, contact: Contact, steps: u64, changes: u64) -> Option<usize> {
        if contact.reads
            && contact.is_in_loop
            && let Some(slot) = self.after_poll(steps, changes)
        {
            return Some(slot);
        }

        let Slot { passed, leads, .. } = &mut self.slots[self.current];
        let stops_here = match self.style {
            Style::Random if self.random.u32(..ATOMICS_PER_HANDOVER) == 0 => {
                return self.any_available(changes);
            }
            Style::Random => false,
            Style::Overtaking => contact.reads && contact.has_changed && !*leads,
            Style::Abreast => true,
        };
        if !stops_here || passed.contains(&contact.address) {
            return None;
        }
        passed.push(contact.address);

        let is_behind = |&slot: &usize| !self.slots[slot].passed.contains(&contact.address);
        let behind = self.with_status(Status::Ready).filter(is_behind);
        let next = self.next_to_start().or_else(|| behind.max_by_key(|&slot| self.slots[slot].last_ran));
        self.slots[self.current].leads = next.is_none();
        if self.style == Style::Overtaking && next.is_some() && !self.has_held_one {
            self.has_held_one = true;
            self.slots[self.current].status = Status::Held;
        }
        next
    }

    /// The same after a look at memory, in a loop that may be waiting.
    pub fn after_poll(&mut self, steps: u64, changes: u64) -> Option<usize> {
        let last_poll = self.last_poll.replace(steps)?;
        self.patience = self.patience.saturating_sub(steps - last_poll);
        if self.patience == 0 { self.longest_idle(changes) } else { None }
    }

    /// The slots that have a group in this state.
    fn with_status(&self, status: Status) -> impl Iterator<Item = usize> {
        let slots = 0..self.slots.len();
        slots.filter(move |&slot| self.slots[slot].status == status && self.group_in(slot) < self.groups)
    }

    /// The slots whose groups could run. None starts far ahead of the lowest group that has yet to end, unless
    /// that is held.
    fn available(&self, changes: u64) -> impl Iterator<Item = usize> {
        (0..self.slots.len()).filter(move |&slot| match self.slots[slot].status {
            Status::NotStarted => self.may_start(slot),
            Status::Ready | Status::Held => true,
            Status::Waiting(since) => since != changes,
        })
    }

    fn may_start(&self, slot: usize) -> bool {
        let group = self.group_in(slot);
        let window = self.slots.len() as u64;
        let is_near = |other: &Slot| other.status == Status::Held || group < other.group + window;
        group < self.groups && self.slots.iter().all(is_near)
    }

    fn next_to_start(&self) -> Option<usize> {
        let startable = self.with_status(Status::NotStarted).filter(|&slot| self.may_start(slot));
        if self.style == Style::Overtaking {
            startable.max_by_key(|&slot| self.group_in(slot))
        } else {
            startable.min_by_key(|&slot| self.group_in(slot))
        }
    }

    fn longest_idle(&self, changes: u64) -> Option<usize> {
        self.available(changes).min_by_key(|&slot| self.slots[slot].last_ran)
    }

    fn any_available(&mut self, changes: u64) -> Option<usize> {
        let count = self.available(changes).count() as u32;
        if count == 0 {
            return None;
        }
        // Not `Rng::choice`, whose draws depend on the width of `usize`.
        let choice = self.random.u32(..count);
        self.available(changes).nth(choice as usize)
    }
}
