//! The accesses to one region so far, and which of them a new one is unordered with.

use warpscope_base::finding::Kind;
use warpscope_base::observer::{Access, Lanes};

use super::conflict::Class;
use super::shadow::{Mark, Witnesses};

/// Addresses of reads that may wait before they are marked.
const MOST_DEFERRED: usize = 1 << 16;

/// Which earlier accesses a thread of one group is ordered after. The times are stamps.
#[derive(Clone, Copy)]
pub struct Horizon {
    /// Everybody's, before this.
    pub floor: u64,
    /// Its own group's, before this.
    pub fence: u64,
    pub group_start: u32,
    pub group_size: u32,
    /// Other groups are in progress too.
    pub interleaves: bool,
    /// The group's next barrier will put every access so far below the floor.
    pub forgets_at_barriers: bool,
}

impl Horizon {
    #[inline(always)]
    fn in_group(&self, thread: u32) -> bool {
        thread.wrapping_sub(self.group_start) < self.group_size
    }

    /// The memory model.
    #[inline(always)]
    fn orders(&self, earlier: Mark, thread: u32) -> bool {
        earlier.stamp < self.floor
            || earlier.thread == thread
            || (earlier.stamp < self.fence && self.in_group(earlier.thread))
    }
}

/// Where the cells of an access lie.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    lanes: Lanes,
    addresses: &'a [u32],
    base: usize,
    shift: u32,
    per_lane: usize,
}

impl<'a> Cells<'a> {
    /// A cell has `1 << shift` bytes, and the region begins at cell `base`.
    pub fn of(access: &Access<'a>, base: usize, shift: u32) -> Self {
        let (addresses, size) = access.whole_vector.unwrap_or((access.addresses, access.size));
        Self { lanes: access.lanes, addresses, base, shift, per_lane: (size >> shift).max(1) as usize }
    }

    /// Visits the `part`th cell of each active lane, with the lane and its thread.
    #[inline(always)]
    fn each(&self, part: usize, mut visit: impl FnMut(usize, u32, usize)) {
        // Two loops over 64 bits are faster than one over 128.
        for (half, mut mask) in [(0, self.lanes.mask as u64), (64, (self.lanes.mask >> 64) as u64)] {
            while mask != 0 {
                let lane = half + mask.trailing_zeros() as usize;
                mask &= mask - 1;
                let thread = (self.lanes.first as u32).wrapping_add(lane as u32);
                visit(lane, thread, self.base + part + (self.addresses[lane] >> self.shift) as usize);
            }
        }
    }
}

/// Lanes of one access that are unordered with accesses of one earlier site. The marks are the first lane's.
pub struct Clash {
    pub kind: Kind,
    /// That of the earlier access.
    pub other: Class,
    pub earlier: Mark,
    pub later: Mark,
    pub across_groups: bool,
    pub lane: usize,
    pub count: u64,
}

/// Gathers the lanes that clash alike, so that each kind of clash is reported once for an access.
struct Clashes<'a> {
    class: Class,
    /// By whether the threads are of different groups.
    open: [Option<Clash>; 2],
    /// The lanes that have raced. A lane counts once, however many cells it has.
    raced: u128,
    report: &'a mut dyn FnMut(&Clash),
}

impl Clashes<'_> {
    #[inline]
    fn add(&mut self, (other, earlier): (Class, Mark), later: Mark, across_groups: bool, lane: usize) {
        let kind = verdict((other, earlier), (self.class, later), across_groups);
        if kind == Kind::DataRace {
            if self.raced >> lane & 1 == 1 {
                return;
            }
            self.raced |= 1 << lane;
        }
        match &mut self.open[usize::from(across_groups)] {
            Some(open) if (open.kind, open.other, open.earlier.site()) == (kind, other, earlier.site()) => {
                open.count += 1
            }
            open => {
                let fresh = Clash { kind, other, earlier, later, across_groups, lane, count: 1 };
                if let Some(finished) = open.replace(fresh) {
                    (self.report)(&finished);
                }
            }
        }
    }

    fn close(&mut self) {
        for clash in self.open.iter_mut().filter_map(Option::take) {
            (self.report)(&clash);
        }
        self.raced = 0;
    }
}

/// A read that has not been marked yet.
#[derive(Debug)]
struct Deferred {
    stamp: u64,
    lanes: Lanes,
    addresses: std::ops::Range<usize>,
    per_lane: usize,
}

#[derive(Debug, Default)]
pub struct History {
    /// By [`Class`].
    witnesses: [Witnesses; 5],
    /// Between two barriers, workgroup memory is mostly only read. Such reads are put aside, and marked only if
    /// a store does follow.
    deferred: Vec<Deferred>,
    deferred_addresses: Vec<u32>,
}

impl History {
    pub fn bytes(&self) -> usize {
        self.witnesses.iter().map(|class| class.first.bytes() + class.second.bytes()).sum()
    }

    /// Adds an access, and reports the earlier ones that it is unordered with.
    pub fn add(
        &mut self,
        access: &Access,
        cells: Cells,
        stamp: u64,
        horizon: &Horizon,
        report: &mut dyn FnMut(&Clash),
    ) {
        let class = Class::of(access.kind);
        let is_outdated = self.deferred.first().is_some_and(|read| read.stamp < horizon.floor);
        if is_outdated || class.writes() || self.deferred_addresses.len() > MOST_DEFERRED {
            self.mark_deferred(cells.shift, horizon);
        }

        let mut clashes = Clashes { class, open: [None, None], raced: 0, report };
        for other in Class::ALL {
            let witnesses = &self.witnesses[other as usize];
            // Its own class is dealt with below, as it is marked.
            let can_clash = other != class && (class.writes() || other.writes());
            if !can_clash || witnesses.latest < horizon.floor {
                continue;
            }
            for part in 0..cells.per_lane {
                cells.each(part, |lane, thread, cell| {
                    if let Some(earlier) = unordered(witnesses, cell, thread, horizon) {
                        let later =
                            Mark { stamp: stamp | spill(access, cells, lane, part), thread, value: 0 };
                        clashes.add((other, earlier), later, !horizon.in_group(earlier.thread), lane);
                    }
                });
            }
            clashes.close();
        }

        let own = &mut self.witnesses[class as usize];
        own.latest = stamp;
        if class == Class::Read && horizon.forgets_at_barriers {
            let start = self.deferred_addresses.len();
            self.deferred_addresses.extend_from_slice(cells.addresses);
            let addresses = start..self.deferred_addresses.len();
            self.deferred.push(Deferred { stamp, lanes: cells.lanes, addresses, per_lane: cells.per_lane });
        } else if class.writes() {
            write(own, access, cells, stamp, horizon, &mut clashes);
            clashes.close();
        } else {
            read(own, cells, stamp, horizon);
        }
    }

    fn mark_deferred(&mut self, shift: u32, horizon: &Horizon) {
        for Deferred { stamp, lanes, addresses, per_lane } in
            self.deferred.drain(..).filter(|read| read.stamp >= horizon.floor)
        {
            let cells =
                Cells { lanes, addresses: &self.deferred_addresses[addresses], base: 0, shift, per_lane };
            read(&mut self.witnesses[Class::Read as usize], cells, stamp, horizon);
        }
        self.deferred_addresses.clear();
    }
}

/// A witness that an access by `thread` is not ordered after.
#[inline(always)]
fn unordered(witnesses: &Witnesses, cell: usize, thread: u32, horizon: &Horizon) -> Option<Mark> {
    let first = witnesses.first.get(cell);
    if first.stamp < horizon.floor {
        return None;
    }
    let earlier = if horizon.orders(first, thread) { witnesses.second.get(cell) } else { first };
    if horizon.orders(earlier, thread) { None } else { Some(earlier) }
}

fn read(own: &mut Witnesses, cells: Cells, stamp: u64, horizon: &Horizon) {
    for part in 0..cells.per_lane {
        cells.each(part, |_, thread, cell| remember(own, cell, Mark { stamp, thread, value: 0 }, horizon));
    }
}

/// Stores also clash with their own class, and the lanes of one with each other.
fn write(
    own: &mut Witnesses,
    access: &Access,
    cells: Cells,
    stamp: u64,
    horizon: &Horizon,
    clashes: &mut Clashes,
) {
    let class = clashes.class;
    let lanes = access.addresses.len();
    let is_a_word_a_cell = access.whole_vector.is_none() && access.values.len() == lanes * cells.per_lane;
    for part in 0..cells.per_lane {
        cells.each(part, |lane, thread, cell| {
            let mut mark = if is_a_word_a_cell {
                Mark { stamp, thread, value: access.values[part * lanes + lane] }
            } else {
                Mark {
                    stamp: stamp | spill(access, cells, lane, part),
                    thread,
                    value: fingerprint(access, lane),
                }
            };
            let first = own.first.at(cell);
            if first.stamp < horizon.floor {
                *first = mark;
                return;
            }
            let first = *first;
            if let Some(earlier) = unordered(own, cell, thread, horizon) {
                clashes.add((class, earlier), mark, !horizon.in_group(earlier.thread), lane);
            }
            mark.stamp |= variation(first, mark, horizon);
            remember(own, cell, mark, horizon);
        });
    }
}

/// The flag for a cell that a store to another component of its vector may touch.
#[inline]
fn spill(access: &Access, cells: Cells, lane: usize, part: usize) -> u64 {
    let target = access.addresses[lane].wrapping_sub(cells.addresses[lane]) >> cells.shift;
    // A component of 64 bits takes two cells.
    let own_cells = (access.size >> cells.shift).max(1);
    let is_own = (part as u32).wrapping_sub(target) < own_cells;
    if access.whole_vector.is_some() && !is_own { Mark::SPILLED } else { 0 }
}

/// Equal for two stores of the same texel, or of the same value to the same component.
fn fingerprint(access: &Access, lane: usize) -> u32 {
    let values = access.values.iter().skip(lane).step_by(access.addresses.len());
    values.fold(access.addresses[lane], |hash, word| hash.wrapping_mul(0x9e37_79b1) ^ word)
}

/// The flags of a store that takes the place of an earlier one, whose value would otherwise be forgotten.
#[inline]
fn variation(earlier: Mark, mark: Mark, horizon: &Horizon) -> u64 {
    if !horizon.orders(earlier, mark.thread) {
        return 0;
    }
    let both = Mark::VARIED_IN_GROUP | Mark::VARIED_IN_EPOCH;
    let flags = if earlier.stores_the_same(mark) { earlier.stamp & both } else { both };
    if earlier.stamp < horizon.fence { flags & Mark::VARIED_IN_GROUP } else { flags }
}

/// What two unordered accesses amount to. Stores of one value race in earnest if another was stored there too.
#[inline]
fn verdict((other, earlier): (Class, Mark), (class, mark): (Class, Mark), across_groups: bool) -> Kind {
    let varied = earlier.has(if across_groups { Mark::VARIED_IN_GROUP } else { Mark::VARIED_IN_EPOCH });
    if class.is_atomic() && other.is_atomic() {
        Kind::OrderDependent
    } else if class == Class::Write && other == Class::Write && earlier.stores_the_same(mark) && !varied {
        Kind::SameValueRace
    } else {
        Kind::DataRace
    }
}

/// Keeps a mark as one of its cell's two witnesses.
#[inline(always)]
fn remember(own: &mut Witnesses, cell: usize, mark: Mark, horizon: &Horizon) {
    let first = own.first.at(cell);
    if horizon.orders(*first, mark.thread) {
        *first = mark;
        return;
    }
    let second = own.second.at(cell);
    // Where groups interleave, another group's witness must outlast this group's next barrier.
    let outlasts = horizon.interleaves
        && horizon.in_group(first.thread)
        && second.stamp >= horizon.floor
        && !horizon.in_group(second.thread);
    if !outlasts {
        *second = mark;
    }
}
