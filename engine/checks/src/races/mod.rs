//! Finds data races from the accesses that a machine announces.
//!
//! Two accesses are ordered only by a barrier for their address space, in their own group, or by being in
//! different launches. The order they happened to run in never counts, so a lucky schedule hides nothing.
//! Atomics that are unordered do not race, but are kept as suspects for a result that depends on order.

mod advice;
mod shadow;

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::{Kind, Moment};
use warpscope_base::machine::{HOST, LaunchInfo, Region};
use warpscope_base::observer::{Access, AccessKind, Barrier, Interest, Observer};
use warpscope_base::source::{Language, Span};

use self::shadow::{Mark, Witnesses};
use crate::allow::Allowed;
use crate::element;
use crate::sites::Sites;

/// Shadow memory stops growing here, which a 32-bit address space can still hold beside the buffers.
pub const SHADOW_BYTES: usize = 3 << 29;

/// Ticks of time in a turn: room for the barriers that it passes.
const TICKS: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Write,
    Read,
    AtomicWrite,
    AtomicUpdate,
    AtomicRead,
}

impl Class {
    const ALL: [Self; 5] = [Self::Write, Self::Read, Self::AtomicWrite, Self::AtomicUpdate, Self::AtomicRead];

    fn of(kind: AccessKind) -> Self {
        match kind {
            AccessKind::Read => Self::Read,
            AccessKind::Write => Self::Write,
            AccessKind::AtomicRead => Self::AtomicRead,
            AccessKind::AtomicWrite => Self::AtomicWrite,
            AccessKind::AtomicUpdate { .. } => Self::AtomicUpdate,
        }
    }

    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::AtomicRead)
    }

    pub fn is_atomic(self) -> bool {
        !matches!(self, Self::Read | Self::Write)
    }
}

/// The address spaces that barriers order apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Space {
    Shared,
    Storage,
    Texture,
}

/// One of two unordered accesses.
#[derive(Clone, Copy, Debug)]
pub struct Party {
    pub span: Span,
    pub class: Class,
    pub moment: Moment,
    /// For an atomic update: whether the program looks at the old value.
    pub uses_result: bool,
    /// It stored to another component of the vector.
    spilled: bool,
    value: u32,
}

/// The first of all the unordered accesses between two places.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// `DataRace`, `SameValueRace`, or `OrderDependent` for two atomics.
    pub kind: Kind,
    pub earlier: Party,
    pub later: Party,
    pub count: u64,
    pub launch: Rc<LaunchInfo>,
    pub variable: String,
    /// As the source would name it.
    pub element: String,
    pub region: Region,
    space: Space,
    across_groups: bool,
    /// A barrier for another address space lies between the two.
    wrong_barrier: bool,
}

/// Which earlier accesses a thread of one group is ordered after. The times are stamps.
#[derive(Clone, Copy)]
struct Horizon {
    /// Everybody's, before this.
    floor: u64,
    /// Its own group's, before this.
    fence: u64,
    group_start: u32,
    group_size: u32,
}

impl Horizon {
    #[inline]
    fn in_group(&self, thread: u32) -> bool {
        thread.wrapping_sub(self.group_start) < self.group_size
    }

    /// The memory model.
    #[inline]
    fn orders(&self, earlier: Mark, thread: u32) -> bool {
        (earlier.stamp < self.floor)
            | (earlier.thread == thread)
            | ((earlier.stamp < self.fence) & self.in_group(earlier.thread))
    }
}

#[derive(Debug, Default)]
struct Shadow([Witnesses; 5]);

impl Shadow {
    fn bytes(&self) -> usize {
        self.0.iter().map(|it| it.first.bytes() + it.second.bytes()).sum()
    }
}

/// A region that the launch in progress can write.
struct Watched {
    region: Region,
    /// In the launch's regions.
    index: usize,
    space: Space,
    shift: u32,
    cells: usize,
    shadow: Shadow,
}

struct Site {
    allowed: bool,
    uses_result: bool,
}

/// The two sites with their classes, the verdict, and whether the threads are of different groups.
type Key = (usize, Class, usize, Class, Kind, bool);

#[derive(Default)]
struct Conflicts {
    list: Vec<Conflict>,
    index: BTreeMap<Key, usize>,
    last: Option<(Key, usize)>,
}

impl Conflicts {
    #[inline]
    fn hit(&mut self, key: Key, describe: impl FnOnce() -> Conflict) {
        let at = match self.last {
            Some((last, at)) if last == key => at,
            _ => *self.index.entry(key).or_insert_with(|| {
                self.list.push(describe());
                self.list.len() - 1
            }),
        };
        self.last = Some((key, at));
        self.list[at].count += 1;
    }
}

pub struct Races {
    language: Language,
    allowed: Rc<Allowed>,
    launch: Option<Rc<LaunchInfo>>,
    watched: Vec<Watched>,
    sites: Sites<Site>,
    conflicts: Conflicts,
    time: u64,
    last_access: u64,
    /// Every access before this time is ordered before every later one.
    floor: u64,
    /// The time of the last barrier for each [`Space`]: of the one group in progress, or of each of assembly's.
    fences: Vec<[u64; 3]>,
    peak_bytes: usize,
    /// Where shadow memory first ran out.
    overflow: Option<Span>,
    is_full: bool,
    accesses: u32,
}

impl Races {
    pub fn new(language: Language, allowed: Rc<Allowed>) -> Self {
        Self {
            language,
            allowed,
            launch: None,
            watched: Vec::new(),
            sites: Sites::default(),
            conflicts: Conflicts::default(),
            time: 1,
            last_access: 0,
            floor: 1,
            fences: Vec::new(),
            peak_bytes: 0,
            overflow: None,
            is_full: false,
            accesses: 0,
        }
    }

    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts.list
    }

    /// The most shadow memory that any launch has needed.
    pub fn shadow_bytes(&self) -> usize {
        self.peak_bytes.max(self.bytes_now())
    }

    fn bytes_now(&self) -> usize {
        self.watched.iter().map(|it| it.shadow.bytes()).sum()
    }

    /// Assembly's groups are all in progress together.
    fn interleaves(&self) -> bool {
        self.language == Language::Tgpu
    }

    /// A time after every access so far.
    fn cut(&mut self) -> u64 {
        self.time = self.time.max(self.last_access + 1);
        self.time
    }

    fn fences_of(&mut self, group: u64) -> &mut [u64; 3] {
        let slot = if self.interleaves() { group as usize } else { 0 };
        if slot >= self.fences.len() {
            self.fences.resize(slot + 1, [0; 3]);
        }
        &mut self.fences[slot]
    }
}

impl Observer for Races {
    fn interest(&self) -> Interest {
        Interest { accesses: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.peak_bytes = self.shadow_bytes();
        self.floor = self.cut();
        self.is_full = false;
        // Marks of an earlier launch lie below the floor, so their pages serve again as they are.
        let mut old = std::mem::take(&mut self.watched);
        for (index, info) in launch.regions.iter().enumerate().filter(|(_, info)| info.writable) {
            let kept = old.iter_mut().find(|it| it.region == info.region);
            let shift = element::cell_shift(info);
            self.watched.push(Watched {
                region: info.region,
                index,
                space: match info.region {
                    Region::Shared(_) => Space::Shared,
                    Region::Buffer(_) if info.texture.is_some() => Space::Texture,
                    Region::Buffer(_) => Space::Storage,
                },
                shift,
                cells: (info.bytes >> shift) as usize,
                shadow: kept.map(|it| std::mem::take(&mut it.shadow)).unwrap_or_default(),
            });
        }
        self.launch = Some(launch.clone());
    }

    fn group_began(&mut self, _: u64, group: u64) {
        if !self.interleaves() {
            let now = self.cut();
            *self.fences_of(group) = [now; 3];
        }
    }

    fn barrier(&mut self, barrier: &Barrier) {
        let now = self.cut();
        let Some(group) = barrier.group else {
            self.floor = now;
            return;
        };
        let orders = [barrier.orders_shared, barrier.orders_storage, barrier.orders_textures];
        for (fence, _) in self.fences_of(group).iter_mut().zip(orders).filter(|(_, orders)| *orders) {
            *fence = now;
        }
    }

    fn access(&mut self, access: &Access) {
        let Some(slot) = self.watched.iter().position(|it| it.region == access.region) else { return };
        let site = self.sites.index(access.span, || Site {
            allowed: self.allowed.covers(Kind::DataRace, access.span),
            uses_result: false,
        });
        self.sites.entries[site].1.uses_result |=
            access.kind == AccessKind::AtomicUpdate { result_used: true };
        // An allowed access leaves no mark, so that it cannot stand in front of one that is not allowed.
        if self.sites.entries[site].1.allowed || access.lanes.first == HOST {
            return;
        }
        self.accesses = self.accesses.wrapping_add(1);
        if self.accesses.is_multiple_of(64) && !self.is_full && self.bytes_now() > SHADOW_BYTES {
            self.is_full = true;
            self.overflow.get_or_insert(access.span);
        }
        if !self.is_full {
            self.time = self.time.max(access.position * TICKS);
            self.last_access = self.time;
            self.watch(access, slot, site);
        }
    }
}

/// Where the cells of an access lie.
#[derive(Clone, Copy)]
struct Cells<'a> {
    addresses: &'a [u32],
    base: usize,
    shift: u32,
    per_lane: usize,
}

impl Races {
    fn watch(&mut self, access: &Access, slot: usize, site: usize) {
        let group_size = self.launch.as_ref().map_or(1, |launch| launch.threads_per_group().max(1));
        let group = access.lanes.first / group_size;
        let fences = *self.fences_of(group);
        let interleaves = self.interleaves();
        let Self { watched, sites, conflicts, launch: Some(launch), .. } = self else { return };
        let Watched { space, shift, cells: region_cells, index, ref mut shadow, .. } = watched[slot];

        let fence = Mark::stamp(fences[space as usize], 0);
        let floor = Mark::stamp(self.floor, 0);
        let horizon = Horizon {
            // Nobody else's workgroup memory is this group's.
            floor: if space == Space::Shared { floor.max(fence) } else { floor },
            fence,
            group_start: (group * group_size) as u32,
            group_size: group_size as u32,
        };
        let (addresses, size) = access.whole_vector.unwrap_or((access.addresses, access.size));
        let base = if interleaves && space == Space::Shared { group as usize * region_cells } else { 0 };
        let cells = Cells { addresses, base, shift, per_lane: (size >> shift).max(1) as usize };
        let (class, stamp) = (Class::of(access.kind), Mark::stamp(self.time, site));

        let mut rivals = Class::ALL;
        let mut rival_count = 0;
        for other in Class::ALL {
            if (class.writes() || other.writes()) && shadow.0[other as usize].latest >= horizon.floor {
                rivals[rival_count] = other;
                rival_count += 1;
            }
        }
        // The lanes of one store are each other's rivals.
        if class.writes() && !rivals[..rival_count].contains(&class) {
            rivals[rival_count] = class;
            rival_count += 1;
        }
        shadow.0[class as usize].latest = stamp;
        if rival_count == 0 {
            let own = &mut shadow.0[class as usize];
            return for_each_cell(access, cells, |lane, _, cell| {
                let thread = (access.lanes.first as u32).wrapping_add(lane as u32);
                remember(own, cell, Mark { stamp, thread, value: 0 }, &horizon, interleaves);
            });
        }

        let mut reported = [usize::MAX; 5];
        for_each_cell(access, cells, |lane, part, cell| {
            let thread = (access.lanes.first as u32).wrapping_add(lane as u32);
            let mut mark = Mark { stamp, thread, value: 0 };
            if class == Class::Write {
                mark = stored(access, cells, lane, part, mark);
            }
            for &other in &rivals[..rival_count] {
                let witnesses = &shadow.0[other as usize];
                let mut earlier = witnesses.first.get(cell);
                if earlier.stamp < horizon.floor {
                    continue;
                }
                if horizon.orders(earlier, thread) {
                    earlier = witnesses.second.get(cell);
                    if horizon.orders(earlier, thread) {
                        continue;
                    }
                }
                let across_groups = !horizon.in_group(earlier.thread);
                let kind = verdict((other, earlier), (class, mark), across_groups);
                // A lane counts once, however many cells it has, unless a later cell is worse.
                let is_repeat = std::mem::replace(&mut reported[other as usize], lane * 2 + 1) / 2 == lane;
                if kind != Kind::DataRace {
                    reported[other as usize] = usize::MAX;
                } else if is_repeat {
                    continue;
                }
                conflicts.hit((earlier.site(), other, site, class, kind, across_groups), || {
                    let info = &launch.regions[index];
                    let party = |class, mark: Mark| Party {
                        span: sites.entries[mark.site()].0,
                        class,
                        moment: Moment { position: mark.time() / TICKS, thread: mark.thread.into() },
                        uses_result: sites.entries[mark.site()].1.uses_result,
                        spilled: mark.has(Mark::SPILLED),
                        value: mark.value,
                    };
                    Conflict {
                        kind,
                        earlier: party(other, earlier),
                        later: party(class, mark),
                        count: 0,
                        launch: launch.clone(),
                        variable: info.name.clone(),
                        element: element::name(info, addresses[lane], size),
                        region: info.region,
                        space,
                        across_groups,
                        wrong_barrier: !across_groups && fences.iter().any(|&fence| fence > earlier.time()),
                    }
                });
            }
            let own = &mut shadow.0[class as usize];
            if class == Class::Write {
                mark.stamp |= variation(own.first.get(cell), mark, &horizon);
            }
            remember(own, cell, mark, &horizon, interleaves);
        });
    }
}

/// Visits each cell of each active lane, with its number among the lane's cells.
#[inline(always)]
fn for_each_cell(access: &Access, cells: Cells, mut visit: impl FnMut(usize, usize, usize)) {
    for (half, mut mask) in [(0, access.lanes.mask as u64), (64, (access.lanes.mask >> 64) as u64)] {
        while mask != 0 {
            let lane = half + mask.trailing_zeros() as usize;
            mask &= mask - 1;
            let first = cells.base + (cells.addresses[lane] >> cells.shift) as usize;
            for part in 0..cells.per_lane {
                visit(lane, part, first + part);
            }
        }
    }
}

/// A store's mark for one cell, with a value that equals another store's only if both do the same to it.
#[inline]
fn stored(access: &Access, cells: Cells, lane: usize, part: usize, mark: Mark) -> Mark {
    let lanes = access.addresses.len();
    if access.whole_vector.is_none() && access.values.len() == lanes * cells.per_lane {
        return Mark { value: access.values[part * lanes + lane], ..mark };
    }
    let mix = |hash: u32, word: &u32| hash.wrapping_mul(0x9e37_79b1) ^ word;
    let value = access.values.iter().skip(lane).step_by(lanes).fold(0, mix);
    let target = (access.addresses[lane].wrapping_sub(cells.addresses[lane]) >> cells.shift) as usize;
    match access.whole_vector.is_some() && part != target {
        true => Mark { stamp: mark.stamp | Mark::SPILLED, value: mix(value, &(target as u32)), ..mark },
        false => Mark { value, ..mark },
    }
}

/// The flags of a store that takes the place of an earlier one, whose value would otherwise be forgotten.
#[inline]
fn variation(earlier: Mark, mark: Mark, horizon: &Horizon) -> u64 {
    if earlier.stamp < horizon.floor || !horizon.orders(earlier, mark.thread) {
        return 0;
    }
    let both = Mark::VARIED_IN_GROUP | Mark::VARIED_IN_EPOCH;
    let flags = if earlier.stores_the_same(mark) { earlier.stamp & both } else { both };
    if earlier.stamp < horizon.fence { flags & Mark::VARIED_IN_GROUP } else { flags }
}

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

#[inline(always)]
fn remember(own: &mut Witnesses, cell: usize, mark: Mark, horizon: &Horizon, interleaves: bool) {
    let first = own.first.at(cell);
    if horizon.orders(*first, mark.thread) {
        *first = mark;
        return;
    }
    let second = own.second.at(cell);
    // Where groups interleave, another group's witness must outlast this group's next barrier.
    let outlasts = interleaves
        && horizon.in_group(first.thread)
        && second.stamp >= horizon.floor
        && !horizon.in_group(second.thread);
    if !outlasts {
        *second = mark;
    }
}
