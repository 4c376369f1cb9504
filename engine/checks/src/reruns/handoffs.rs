//! Finds the places where a program counts on an order between atomics: through a flag, or across a barrier that
//! orders other memory.
//!
//! Such a place meets other threads' writes only behind that flag or barrier. One that also meets them unannounced, as
//! the probes of a hash table do, takes whatever it finds. Whether the order matters is for a trial to show.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_base::finding::Moment;
use warpscope_base::machine::{LaunchInfo, Region};
use warpscope_base::observer::{Access, Barrier, Interest, Observer, PendingAtomic};
use warpscope_base::source::{Sources, Span};

use super::atomics::{Operation, bits_in_lane, reads};
use super::chain;
use super::history::{Barriers, Contents, Element, Event, History};
use super::relaxed::{Handoff, Link, Place, Reordering, Slip};
use crate::element;

/// Of one launch. The rest of it is not looked at.
pub const MOST_ATOMICS: usize = 1_000_000;
/// A place may look back over so many atomics, and so many more for each of the launch. That keeps it linear.
const FREE_EFFORT: usize = 100_000;
const EFFORT_PER_ATOMIC: usize = 8;
const WIDEST_WARP: usize = u128::BITS as usize;

struct Site {
    place: Place,
    operation: Operation,
    /// It has met a write that the memory model does not order it after.
    has_met_write: bool,
    /// It has met a write with no flag or barrier between.
    is_unannounced: bool,
    handoff: Option<Handoff>,
    /// The atomics that it has looked back over, in this launch.
    effort: usize,
}

/// A write that an atomic need not see, and what it would then find.
struct Miss {
    write: Event,
    instead: u64,
}

pub struct Handoffs<'a> {
    sources: &'a Sources,
    sites: Vec<Site>,
    site_numbers: FxHashMap<Place, usize>,
    /// Those of the atomic in progress. The operands are by thread, modulo the widest warp.
    instruction: u32,
    operands: [u64; WIDEST_WARP],
    launch: Option<Rc<LaunchInfo>>,
    history: History,
    /// By slot.
    barriers: Vec<Barriers>,
    pub has_overflowed: bool,
}

impl<'a> Handoffs<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self {
            sources,
            sites: Vec::new(),
            site_numbers: FxHashMap::default(),
            instruction: 0,
            operands: [0; WIDEST_WARP],
            launch: None,
            history: History::default(),
            barriers: Vec::new(),
            has_overflowed: false,
        }
    }

    /// The places that met a write with no flag or barrier between.
    pub fn unannounced(&self) -> impl Iterator<Item = Place> {
        self.sites.iter().filter(|site| site.is_unannounced).map(|site| site.place)
    }

    /// Whether the atomic there has met other threads' writes, and counts on no order in that.
    pub fn has_cleared(&self, span: Span) -> bool {
        let mut calls = self.sites.iter().filter(|site| site.place.span == span).peekable();
        let is_cleared = |site: &Site| site.is_unannounced || (site.has_met_write && site.handoff.is_none());
        calls.peek().is_some() && calls.all(is_cleared)
    }

    pub fn into_found(self) -> Vec<Handoff> {
        self.sites.into_iter().filter(|site| !site.is_unannounced).filter_map(|site| site.handoff).collect()
    }

    fn is_full(&self) -> bool {
        self.history.now() >= MOST_ATOMICS
    }

    /// `address` is that of one of its lanes.
    fn site_of(&mut self, access: &Access, address: u32, launch: &LaunchInfo) -> usize {
        let place = Place { span: access.span, instruction: self.instruction };
        *self.site_numbers.entry(place).or_insert_with(|| {
            let mut regions = launch.regions.iter();
            let is_float =
                regions.any(|info| info.region == access.region && element::is_float(info, address));
            let operation = Operation::of(access, is_float, self.sources);
            self.sites.push(Site {
                place,
                operation,
                has_met_write: false,
                is_unannounced: false,
                handoff: None,
                effort: 0,
            });
            self.sites.len() - 1
        })
    }

    /// The write that an atomic could come before instead.
    fn miss(&mut self, access: &Event, contents: &Contents, barriers: &Barriers) -> Option<Miss> {
        let history = &self.history;
        let write = match (contents.last_overwrite, contents.last_change) {
            (Some(overwrite), _) if access.changes() => *history.at(overwrite),
            (_, Some(change)) if only_looks(access, history.at(change)) => *history.at(change),
            _ => return None,
        };
        if write.operation == Operation::Accumulate && write.commutes() {
            return self.missed_parts(write, access, barriers);
        }
        if history.orders(&write, access, barriers) {
            return None;
        }
        let last_own = history.touches(access.element, access.moment.thread).last;
        if last_own < write.time {
            return Some(Miss { write, instead: write.before });
        }
        // Its own candidate for a minimum or a maximum may have come first.
        let own = history.at(last_own);
        let is_weaker = own.operation == Operation::Extreme && own.operand != access.before;
        if is_weaker { Some(Miss { write, instead: own.operand }) } else { None }
    }

    /// A thread must see its own parts of a sum, but the others' may all come later. `last` is the last part.
    fn missed_parts(&mut self, last: Event, access: &Event, barriers: &Barriers) -> Option<Miss> {
        if access.element.owner.is_some() && barriers.order(&last) {
            return None;
        }
        let history = &self.history;
        let changes = std::iter::successors(Some(&last), |change| Some(history.at(change.last_change?)));
        let mut miss = None;
        for part in changes.take_while(|change| change.commutes() && change.operation == last.operation) {
            self.sites[access.site].effort += 1;
            if !history.orders(part, access, barriers) {
                let Miss { instead, .. } = miss.get_or_insert(Miss { write: *part, instead: access.before });
                *instead = instead.wrapping_sub(part.after).wrapping_add(part.before);
            }
        }
        miss
    }

    /// Looks for what makes an atomic seem to come after a write that it could miss.
    fn look_back(&mut self, access: &Event, contents: &Contents, launch: &Rc<LaunchInfo>) {
        let barriers = self.barriers[launch.slot_of(access.group)];
        let is_unordered = |change| !self.history.orders(self.history.at(change), access, &barriers);
        let site = &mut self.sites[access.site];
        site.has_met_write = site.has_met_write || contents.last_change.is_some_and(is_unordered);

        let Some(Miss { write, instead }) = self.miss(access, contents, &barriers) else { return };
        let link = if write.group == access.group && barriers.follow(&write) {
            barriers.last.map(Link::Barrier)
        } else {
            let between = self.history.after(write.time);
            self.sites[access.site].effort += between.len();
            chain::flag_between(&write, between, access).map(|flag| Link::Flag(Box::new(flag)))
        };
        let Some(link) = link else {
            self.sites[access.site].is_unannounced = true;
            return;
        };
        let slip = if access.reads && instead != access.before { Slip::StaleRead } else { Slip::LostWrite };
        self.add(&Reordering { slip, access: *access, write, link, instead }, launch);
    }

    /// Looks for a load that only a barrier for other memory keeps from seeing this change.
    fn look_for_early_load(&mut self, change: &Event, contents: &Contents, launch: &Rc<LaunchInfo>) {
        let barriers = &self.barriers[launch.slot_of(change.group)];
        let Some(barrier) = barriers.last else { return };
        let is_exposed = |load: &&Event| {
            load.group == change.group
                && load.moment.thread != change.moment.thread
                && barriers.follow(load)
                && !barriers.order(load)
        };
        let mut loads = contents.last_loads.into_iter().flatten().map(|load| self.history.at(load));
        let Some(&load) = loads.find(is_exposed) else { return };
        let link = Link::Barrier(barrier);
        self.add(
            &Reordering { slip: Slip::EarlyRead, access: load, write: *change, link, instead: change.after },
            launch,
        );
    }

    fn add(&mut self, reordering: &Reordering, launch: &Rc<LaunchInfo>) {
        let Site { place, handoff, .. } = &mut self.sites[reordering.access.site];
        let handoff = handoff.get_or_insert_with(|| Handoff::new(*place, reordering.clone(), launch.clone()));
        handoff.add(reordering, launch.index);
    }

    fn follow_lane(&mut self, access: &Access, lane: usize, site: usize, launch: &Rc<LaunchInfo>) {
        let thread = access.lanes.first + lane as u64;
        let group = launch.group_of(thread);
        let element = element_at(access.region, access.addresses[lane], group);
        // A texture's atomics are not told of beforehand, and nothing reads them.
        let Some(&contents) = self.history.contents.get(&element) else { return };
        let now = self.history.now();
        let event = Event {
            time: now + 1,
            element,
            span: access.span,
            site,
            operation: self.sites[site].operation,
            operand: self.operands[thread as usize % WIDEST_WARP],
            reads: reads(access.kind),
            moment: Moment { position: access.position, thread },
            group,
            // Subgroup operations pass values on with no barrier.
            told_until: if launch.uses_subgroups { now } else { self.barriers[launch.slot_of(group)].time },
            before: contents.bits,
            after: if access.kind.writes() { bits_in_lane(access, lane) } else { contents.bits },
            last_change: contents.last_change,
            number: self.history.touches(element, thread).count + 1,
        };
        let Site { is_unannounced, effort, .. } = self.sites[site];
        if !is_unannounced && effort <= FREE_EFFORT + EFFORT_PER_ATOMIC * now {
            self.look_back(&event, &contents, launch);
        }
        if event.changes() {
            self.look_for_early_load(&event, &contents, launch);
        }
        self.history.add(event);
    }
}

/// Whether an atomic could come before a change and find an older value, with no other effect.
fn only_looks(access: &Event, change: &Event) -> bool {
    access.reads
        && match access.operation {
            Operation::Overwrite => true,
            // With an older value it might succeed, and only an overwrite would undo that.
            Operation::CompareExchange => !access.changes() && change.overwrites(),
            _ => !access.changes(),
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
        self.sites.iter_mut().for_each(|site| site.effort = 0);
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
        barriers.time = self.history.now();
        if barrier.orders_shared {
            barriers.shared_time = self.history.now();
        }
        if barrier.orders_storage {
            barriers.storage_time = self.history.now();
        }
    }

    /// It reorders nothing. Only here does it learn what an update is given, and what an element held before its first
    /// write.
    fn overtake(&mut self, atomic: &PendingAtomic) -> Option<u64> {
        if self.is_full() {
            self.has_overflowed = true;
            return None;
        }
        self.instruction = atomic.instruction;
        self.operands[atomic.thread as usize % WIDEST_WARP] = atomic.operand;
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
        let Some(first_lane) = access.lanes.lanes().next() else { return };
        let site = self.site_of(access, access.addresses[first_lane], &launch);
        for lane in access.lanes.lanes() {
            self.follow_lane(access, lane, site, &launch);
        }
    }
}
