//! Finds the places where a program counts on an order between atomics: through a flag, or across a barrier that
//! orders other memory.
//!
//! Such a place meets other threads' writes only behind that flag or barrier. One that also meets them unannounced, as
//! the probes of a hash table do, takes whatever it finds. Whether the order matters is for a trial to show.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_base::finding::Moment;
use warpscope_base::machine::{LaunchInfo, Region};
use warpscope_base::observer::{Access, AccessKind, Barrier, Interest, Observer, PendingAtomic};
use warpscope_base::source::Sources;

use super::atomics::{self, bits_in_lane, reads};
use super::chain::{Event, Events};
use super::history::{Barriers, Contents, Element, History, Touch, Write};
use super::relaxed::{Handoff, Link, Place, Reordering, Slip};

/// Of one launch. The rest of it is not looked at.
pub const MOST_ATOMICS: u64 = 1_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Overwrite,
    CompareExchange,
    Other,
}

struct Site {
    place: Place,
    operation: Operation,
    /// It has met a write with no flag or barrier between.
    is_unannounced: bool,
    handoff: Option<Handoff>,
}

pub struct Handoffs<'a> {
    sources: &'a Sources,
    sites: Vec<Site>,
    site_numbers: FxHashMap<Place, usize>,
    /// That of the atomic in progress.
    instruction: u32,
    launch: Option<Rc<LaunchInfo>>,
    history: History,
    events: Events,
    /// By slot.
    barriers: Vec<Barriers>,
    time: u64,
    pub has_overflowed: bool,
}

impl<'a> Handoffs<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self {
            sources,
            sites: Vec::new(),
            site_numbers: FxHashMap::default(),
            instruction: 0,
            launch: None,
            history: History::default(),
            events: Events::default(),
            barriers: Vec::new(),
            time: 0,
            has_overflowed: false,
        }
    }

    /// The places that met a write with no flag or barrier between.
    pub fn unannounced(&self) -> impl Iterator<Item = Place> {
        self.sites.iter().filter(|site| site.is_unannounced).map(|site| site.place)
    }

    pub fn into_found(self) -> Vec<Handoff> {
        self.sites.into_iter().filter(|site| !site.is_unannounced).filter_map(|site| site.handoff).collect()
    }

    fn is_full(&self) -> bool {
        self.time >= MOST_ATOMICS
    }

    fn site_of(&mut self, access: &Access) -> usize {
        let place = Place { span: access.span, instruction: self.instruction };
        *self.site_numbers.entry(place).or_insert_with(|| {
            let operation = match &*atomics::operation(access.span, self.sources) {
                "store" | "exchange" => Operation::Overwrite,
                "compareexchange" | "compareexchangeweak" => Operation::CompareExchange,
                _ => Operation::Other,
            };
            self.sites.push(Site { place, operation, is_unannounced: false, handoff: None });
            self.sites.len() - 1
        })
    }

    /// The write that an atomic could come before instead, such that the element still ends as it would.
    fn overtakable(&self, event: &Event, contents: &Contents) -> Option<Write> {
        if event.changes && contents.last_overwrite.is_some() {
            return contents.last_overwrite;
        }
        let change = contents.last_change?;
        let only_looks = match self.sites[event.touch.site].operation {
            Operation::Overwrite => true,
            // With an older value it might succeed, and only an overwrite would undo that.
            Operation::CompareExchange => !event.changes && change.overwrites,
            Operation::Other => !event.changes,
        };
        if event.reads && only_looks { Some(change) } else { None }
    }

    /// Looks for what makes an atomic seem to come after the element's last write.
    fn look_back(&mut self, event: &Event, contents: &Contents, launch: &Rc<LaunchInfo>) {
        let Event { element, touch, .. } = *event;
        let barriers = &self.barriers[launch.slot_of(touch.group)];
        let Some(write) = self.overtakable(event, contents) else { return };
        if self.history.orders(&write.touch, &touch, element, barriers) {
            return;
        }

        let link = if write.touch.group == touch.group && barriers.follow(&write.touch) {
            barriers.last.map(Link::Barrier)
        } else if self.events.can_afford_search() {
            self.events.flag_between(&write.touch, event).map(Link::Flag)
        } else {
            return;
        };
        let Some(link) = link else {
            self.sites[touch.site].is_unannounced = true;
            return;
        };
        let only_writes = !event.reads || write.before == contents.bits;
        let reordering = Reordering {
            slip: if only_writes { Slip::LostWrite } else { Slip::StaleRead },
            element,
            access: touch,
            write: write.touch,
            link,
            found: contents.bits,
            instead: write.before,
        };
        self.add(reordering, launch);
    }

    /// Looks for a load that only a barrier for other memory keeps from seeing this change to `bits`.
    fn look_for_early_load(
        &mut self,
        change: &Event,
        bits: u64,
        contents: &Contents,
        launch: &Rc<LaunchInfo>,
    ) {
        let Event { element, touch, .. } = *change;
        let barriers = &self.barriers[launch.slot_of(touch.group)];
        let is_exposed = |load: &Touch| {
            load.group == touch.group
                && load.moment.thread != touch.moment.thread
                && barriers.follow(load)
                && !barriers.order(load, element)
        };
        let Some(load) = contents.last_loads.into_iter().flatten().find(is_exposed) else { return };
        let Some(barrier) = barriers.last else { return };
        let reordering = Reordering {
            slip: Slip::EarlyRead,
            element,
            access: load,
            write: touch,
            link: Link::Barrier(barrier),
            found: contents.bits,
            instead: bits,
        };
        self.add(reordering, launch);
    }

    fn add(&mut self, reordering: Reordering, launch: &Rc<LaunchInfo>) {
        let Site { place, handoff, .. } = &mut self.sites[reordering.access.site];
        let handoff = handoff.get_or_insert_with(|| Handoff::new(*place, reordering, launch.clone()));
        handoff.add(&reordering, launch.index);
    }

    /// `bits` are what the atomic read, or left.
    fn follow_lane(
        &mut self,
        element: Element,
        touch: Touch,
        kind: AccessKind,
        bits: u64,
        launch: &Rc<LaunchInfo>,
    ) {
        // A texture's atomics are not told of beforehand, and nothing reads them.
        let Some(mut contents) = self.history.contents.get(&element).copied() else { return };
        let barrier_time = self.barriers[launch.slot_of(touch.group)].time;
        let event = Event {
            element,
            touch,
            // Subgroup operations pass values on with no barrier.
            told_until: if launch.uses_subgroups { touch.time } else { barrier_time },
            reads: reads(kind),
            changes: kind.writes() && bits != contents.bits,
            overwrites: kind.writes() && self.sites[touch.site].operation == Operation::Overwrite,
        };
        if !self.sites[touch.site].is_unannounced {
            self.look_back(&event, &contents, launch);
        }

        let write = Write { touch, before: contents.bits, overwrites: event.overwrites };
        if event.changes {
            self.look_for_early_load(&event, bits, &contents, launch);
            contents = Contents { bits, last_change: Some(write), ..Contents::default() };
        }
        if event.overwrites {
            contents.last_overwrite = Some(write);
        }
        if kind == AccessKind::AtomicRead {
            let [last, other] = contents.last_loads;
            let is_same_thread = last.is_some_and(|last| last.moment.thread == touch.moment.thread);
            contents.last_loads = [Some(touch), if is_same_thread { other } else { last }];
        }
        if event.reads {
            self.history.add_read(element, touch, contents.last_change.map_or(0, |write| write.touch.time));
        }
        self.history.add_touch(element, touch);
        self.history.contents.insert(element, contents);
        self.events.add(event);
    }
}

fn element_at(region: Region, address: u32, group: u64) -> Element {
    Element { region, address, owner: if matches!(region, Region::Shared(_)) { Some(group) } else { None } }
}

impl Observer for Handoffs<'_> {
    fn interest(&self) -> Interest {
        Interest { accesses: true, overtakes: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.history = History::default();
        self.events = Events::default();
        self.barriers = vec![Barriers::default(); launch.resident_groups as usize];
        self.time = 0;
        self.launch = Some(launch.clone());
    }

    fn group_began(&mut self, _: u64, group: u64) {
        let Some(launch) = &self.launch else { return };
        self.barriers[launch.slot_of(group)] = Barriers::default();
    }

    fn barrier(&mut self, barrier: &Barrier) {
        let Some((launch, group)) = self.launch.as_ref().zip(barrier.group) else { return };
        let barriers = &mut self.barriers[launch.slot_of(group)];
        barriers.last = Some(barrier.span);
        barriers.time = self.time;
        if barrier.orders_shared {
            barriers.shared_time = self.time;
        }
        if barrier.orders_storage {
            barriers.storage_time = self.time;
        }
    }

    /// It reorders nothing. Only here does it learn what an element held before its first write.
    fn overtake(&mut self, atomic: &PendingAtomic) -> Option<u64> {
        if self.is_full() {
            self.has_overflowed = true;
            return None;
        }
        self.instruction = atomic.instruction;
        let element =
            element_at(atomic.region, atomic.address, self.launch.as_ref()?.group_of(atomic.thread));
        let contents = self.history.contents.entry(element).or_default();
        // A script may have stored to it without an atomic.
        if contents.bits != atomic.bits {
            *contents = Contents { bits: atomic.bits, ..Contents::default() };
        }
        None
    }

    fn access(&mut self, access: &Access) {
        if !access.kind.is_atomic() || self.is_full() {
            return;
        }
        let Some(launch) = self.launch.clone() else { return };
        let site = self.site_of(access);
        let group = launch.group_of(access.lanes.first);
        for lane in access.lanes.lanes() {
            self.time += 1;
            let element = element_at(access.region, access.addresses[lane], group);
            let thread = access.lanes.first + lane as u64;
            let touch = Touch {
                span: access.span,
                site,
                moment: Moment { position: access.position, thread },
                group,
                time: self.time,
                number: self.history.last_touch(element, thread).map_or(1, |last| last.number + 1),
            };
            self.follow_lane(element, touch, access.kind, bits_in_lane(access, lane), &launch);
        }
    }
}
