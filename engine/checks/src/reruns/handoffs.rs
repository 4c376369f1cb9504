//! Finds the places where a program counts on an order between atomics: through a flag, or across a barrier that
//! orders other memory.
//!
//! Such a place meets other threads' writes only behind that flag or barrier. One that also meets them unannounced, as
//! the probes of a hash table do, takes whatever it finds. Whether the order matters is for a trial to show.

use std::rc::Rc;

use warpscope_base::finding::Moment;
use warpscope_base::machine::{LaunchInfo, Region};
use warpscope_base::observer::{Access, AccessKind, Barrier, Interest, Observer, PendingAtomic};
use warpscope_base::source::Sources;

use super::atomics::{self, bits_in_lane, reads};
use super::history::{Barriers, Contents, Element, History, Touch, Write};
use super::relaxed::{Handoff, Link, Reordering, Slip};
use crate::sites::Sites;

/// Of one launch. The rest of it is not looked at.
pub const MOST_ATOMICS: u64 = 1_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Overwrite,
    CompareExchange,
    Other,
}

struct Site {
    operation: Operation,
    /// It has met a write with no flag or barrier between.
    is_unannounced: bool,
    handoff: Option<Handoff>,
}

/// One lane's atomic.
struct Step {
    site: usize,
    element: Element,
    touch: Touch,
    kind: AccessKind,
    /// What it read, or left.
    bits: u64,
}

pub struct Handoffs<'a> {
    sources: &'a Sources,
    sites: Sites<Site>,
    launch: Option<Rc<LaunchInfo>>,
    history: History,
    /// By slot.
    barriers: Vec<Barriers>,
    time: u64,
    pub has_overflowed: bool,
}

impl<'a> Handoffs<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self {
            sources,
            sites: Sites::default(),
            launch: None,
            history: History::default(),
            barriers: Vec::new(),
            time: 0,
            has_overflowed: false,
        }
    }

    pub fn into_found(mut self) -> Vec<Handoff> {
        let announced = self.sites.iter_mut().filter(|(_, site)| !site.is_unannounced);
        announced.filter_map(|(_, site)| site.handoff.take()).collect()
    }

    fn is_full(&self) -> bool {
        self.time >= MOST_ATOMICS
    }

    fn site_of(&mut self, access: &Access) -> usize {
        self.sites.number(access.span, || {
            let operation = match &*atomics::operation(access.span, self.sources) {
                "store" | "exchange" => Operation::Overwrite,
                "compareexchange" | "compareexchangeweak" => Operation::CompareExchange,
                _ => Operation::Other,
            };
            Site { operation, is_unannounced: false, handoff: None }
        })
    }

    /// The write that a step could come before instead, such that the element still ends as it would.
    fn overtakable(&self, step: &Step, contents: &Contents) -> Option<Write> {
        let operation = self.sites[step.site].operation;
        let has_changed = step.bits != contents.bits;
        if has_changed && contents.last_overwrite.is_some() {
            return contents.last_overwrite;
        }
        let change = contents.last_change?;
        let only_looks = match operation {
            Operation::Overwrite => true,
            // With an older value it might succeed, and only an overwrite would undo that.
            Operation::CompareExchange => !has_changed && change.overwrites,
            Operation::Other => !has_changed,
        };
        if reads(step.kind) && only_looks { Some(change) } else { None }
    }

    /// Looks for what makes a step seem to come after the element's last write.
    fn look_back(&mut self, step: &Step, contents: &Contents, launch: &Rc<LaunchInfo>) {
        let barriers = &self.barriers[launch.slot_of(step.touch.group)];
        let Some(write) = self.overtakable(step, contents) else { return };
        if self.history.orders(&write.touch, &step.touch, step.element, barriers) {
            return;
        }

        let link = if write.touch.group == step.touch.group && barriers.follow(&write.touch) {
            barriers.last.map(Link::Barrier)
        } else {
            let is_told = |read: &Touch| barriers.follow(read) || launch.uses_subgroups;
            self.history.flag_between(&write.touch, &step.touch, step.element, is_told).map(Link::Flag)
        };
        let Some(link) = link else {
            self.sites[step.site].is_unannounced = true;
            return;
        };
        let only_writes = !reads(step.kind) || write.before == contents.bits;
        let reordering = Reordering {
            slip: if only_writes { Slip::LostWrite } else { Slip::StaleRead },
            element: step.element,
            access: step.touch,
            write: write.touch,
            link,
            found: contents.bits,
            instead: write.before,
        };
        self.add(step.site, reordering, launch);
    }

    /// Looks for a load that only a barrier for other memory keeps from seeing this change.
    fn look_for_early_load(&mut self, step: &Step, contents: &Contents, launch: &Rc<LaunchInfo>) {
        let barriers = &self.barriers[launch.slot_of(step.touch.group)];
        let is_exposed = |load: &Touch| {
            load.group == step.touch.group
                && load.moment.thread != step.touch.moment.thread
                && barriers.follow(load)
                && !barriers.order(load, step.element)
        };
        let Some(load) = contents.last_loads.into_iter().flatten().find(is_exposed) else { return };
        let Some(barrier) = barriers.last else { return };
        let Some(site) = self.sites.number_of(load.span) else { return };
        let reordering = Reordering {
            slip: Slip::EarlyRead,
            element: step.element,
            access: load,
            write: step.touch,
            link: Link::Barrier(barrier),
            found: contents.bits,
            instead: step.bits,
        };
        self.add(site, reordering, launch);
    }

    fn add(&mut self, site: usize, reordering: Reordering, launch: &Rc<LaunchInfo>) {
        let handoff =
            self.sites[site].handoff.get_or_insert_with(|| Handoff::new(reordering, launch.clone()));
        handoff.add(&reordering, launch.index);
    }

    fn take_step(&mut self, step: &Step, launch: &Rc<LaunchInfo>) {
        let Step { element, touch, kind, bits, .. } = *step;
        // A texture's atomics are not told of beforehand, and nothing reads them.
        let Some(mut contents) = self.history.contents.get(&element).copied() else { return };
        if !self.sites[step.site].is_unannounced {
            self.look_back(step, &contents, launch);
        }

        let overwrites = kind.writes() && self.sites[step.site].operation == Operation::Overwrite;
        let write = Write { touch, before: contents.bits, overwrites };
        if kind.writes() && bits != contents.bits {
            self.look_for_early_load(step, &contents, launch);
            self.history.add_change(element, touch, &self.barriers[launch.slot_of(touch.group)]);
            contents = Contents { bits, last_change: Some(write), ..Contents::default() };
        }
        if overwrites {
            contents.last_overwrite = Some(write);
        }
        if kind == AccessKind::AtomicRead {
            let [last, other] = contents.last_loads;
            let is_same_thread = last.is_some_and(|last| last.moment.thread == touch.moment.thread);
            contents.last_loads = [Some(touch), if is_same_thread { other } else { last }];
        }
        if reads(kind) {
            self.history.add_read(element, touch, contents.last_change.map_or(0, |write| write.touch.time));
        }
        self.history.add_touch(element, touch);
        self.history.contents.insert(element, contents);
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
                moment: Moment { position: access.position, thread },
                group,
                time: self.time,
                number: self.history.last_touch(element, thread).map_or(1, |last| last.number + 1),
            };
            let step = Step { site, element, touch, kind: access.kind, bits: bits_in_lane(access, lane) };
            self.take_step(&step, &launch);
        }
    }
}
