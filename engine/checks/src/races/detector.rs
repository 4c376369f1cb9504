//! The observer: it keeps the time of each barrier, and hands each access to the history of its region.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use warpscope_base::finding::{Kind, Moment};
use warpscope_base::invariant::OrBroken;
use warpscope_base::machine::{HOST, LaunchInfo, Region, RegionInfo};
use warpscope_base::observer::{Access, AccessKind, Barrier, Cause, Fault, Interest, Observer};
use warpscope_base::source::Span;

use super::conflict::{Class, Conflict, Party, Space};
use super::history::{Cells, Clash, History, Horizon};
use super::own_cells::{OwnCells, Replayed};
use super::shadow::Mark;
use crate::allow::Allowed;
use crate::element;
use crate::sites::Sites;

/// Shadow memory stops growing here, which a 32-bit address space can still hold beside the buffers.
pub const SHADOW_BYTES: usize = 3 << 29;

/// Ticks of time in a turn: room for the barriers that it passes.
const TICKS: u64 = 4;

/// Summing the shadow memory costs more than an access, so it is done once in so many.
const ACCESSES_PER_SIZE_CHECK: u32 = 64;

/// A region that the launch in progress can write.
struct Watched {
    region: Region,
    /// In the launch's regions.
    index: usize,
    space: Space,
    /// A cell has `1 << shift` bytes.
    shift: u32,
    cells: usize,
    history: History,
    own_cells: OwnCells,
}

impl Watched {
    fn new(index: usize, info: &RegionInfo) -> Self {
        let space = match info.region {
            Region::Shared(_) => Space::Shared,
            Region::Buffer(_) if info.texture.is_some() => Space::Texture,
            Region::Buffer(_) => Space::Storage,
        };
        let shift = element::cell_shift(info);
        let cells = (info.bytes >> shift) as usize;
        Self {
            region: info.region,
            index,
            space,
            shift,
            cells,
            history: History::default(),
            own_cells: OwnCells::default(),
        }
    }
}

struct Site {
    /// A comment allows it to race.
    is_allowed: bool,
    /// It is an atomic update whose old value the program looks at.
    uses_result: bool,
}

/// What makes two clashes one conflict.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    earlier_site: usize,
    earlier_class: Class,
    later_site: usize,
    later_class: Class,
    kind: Kind,
    across_groups: bool,
}

#[derive(Default)]
struct Conflicts {
    list: Vec<Conflict>,
    index: BTreeMap<Key, usize>,
}

impl Conflicts {
    fn remove(&mut self, indices: &[usize]) {
        let is_kept = |at: &usize| indices.binary_search(at).is_err();
        let listed = std::mem::take(&mut self.list).into_iter().enumerate();
        self.list = listed.filter(|(at, _)| is_kept(at)).map(|(_, conflict)| conflict).collect();
        self.index.retain(|_, at| is_kept(at));
        self.index.values_mut().for_each(|at| *at = index_after_removal(*at, indices));
    }
}

/// `removed` is in order.
fn index_after_removal(index: usize, removed: &[usize]) -> usize {
    index - removed.partition_point(|&gone| gone < index)
}

/// A group that is in progress.
#[derive(Clone, Default)]
struct Resident {
    /// The time of its last barrier for each [`Space`].
    fences: [u64; 3],
    /// The indices of the conflicts that it has found since its last barrier.
    unsettled: Vec<usize>,
    /// Its threads have missed each other at a barrier.
    has_diverged: bool,
}

pub struct Races {
    allowed: Rc<Allowed>,
    launch: Option<Rc<LaunchInfo>>,
    group_size: u64,
    /// That of the last access.
    group: u64,
    watched: Vec<Watched>,
    sites: Sites<Site>,
    conflicts: Conflicts,
    /// In ticks, as every time here is.
    time: u64,
    last_access: u64,
    /// Every access before this time is ordered before every later one.
    floor: u64,
    /// By slot.
    residents: Vec<Resident>,
    peak_bytes: usize,
    /// Where shadow memory first ran out.
    pub(super) overflow: Option<Span>,
    /// It has run out in the launch in progress.
    is_full: bool,
    accesses: u32,
}

impl Races {
    pub fn new(allowed: Rc<Allowed>) -> Self {
        Self {
            allowed,
            launch: None,
            group_size: 1,
            group: 0,
            watched: Vec::new(),
            sites: Sites::default(),
            conflicts: Conflicts::default(),
            time: 1,
            last_access: 0,
            floor: 1,
            residents: vec![Resident::default()],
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
        self.watched.iter().map(|watched| watched.history.bytes() + watched.own_cells.bytes()).sum()
    }

    /// A time after every access so far.
    fn next_time(&mut self) -> u64 {
        self.time = self.time.max(self.last_access + 1);
        self.time
    }

    fn resident(&mut self, group: u64) -> &mut Resident {
        let slot = self.launch.as_ref().map(|launch| launch.slot_of(group));
        &mut self.residents[slot.or_broken("a group belongs to a launch")]
    }
}

impl Observer for Races {
    fn interest(&self) -> Interest {
        Interest { accesses: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.peak_bytes = self.shadow_bytes();
        self.floor = self.next_time();
        self.is_full = false;
        self.group = 0;
        self.residents = vec![Resident::default(); launch.resident_groups as usize];
        self.group_size = launch.threads_per_group().max(1);

        let mut earlier = std::mem::take(&mut self.watched);
        for (index, info) in launch.regions.iter().enumerate().filter(|(_, info)| info.writable) {
            let mut watched = Watched::new(index, info);
            // Marks of an earlier launch lie below the floor, so their pages serve again as they are.
            if let Some(kept) = earlier.iter_mut().find(|kept| kept.region == info.region) {
                watched.history = std::mem::take(&mut kept.history);
                watched.own_cells = std::mem::take(&mut kept.own_cells);
                watched.own_cells.begin_launch();
            }
            self.watched.push(watched);
        }
        self.launch = Some(launch.clone());
    }

    fn group_began(&mut self, _: u64, group: u64) {
        let now = self.next_time();
        *self.resident(group) = Resident { fences: [now; 3], ..Resident::default() };
    }

    /// The races around a barrier that only some threads reach are that fault's echoes.
    fn fault(&mut self, fault: &Fault) {
        if !matches!(fault.cause, Cause::BarrierDivergence { .. }) {
            return;
        }
        let resident = self.resident(fault.thread / self.group_size);
        resident.has_diverged = true;
        let echoes = std::mem::take(&mut resident.unsettled);
        if echoes.is_empty() {
            return;
        }
        self.conflicts.remove(&echoes);
        for at in self.residents.iter_mut().flat_map(|resident| &mut resident.unsettled) {
            *at = index_after_removal(*at, &echoes);
        }
    }

    fn barrier(&mut self, barrier: &Barrier) {
        let now = self.next_time();
        let Some(group) = barrier.group else {
            self.floor = now;
            return;
        };
        let resident = self.resident(group);
        resident.unsettled.clear();
        let orders = [barrier.orders_shared, barrier.orders_storage, barrier.orders_textures];
        for (fence, is_ordered) in resident.fences.iter_mut().zip(orders) {
            if is_ordered {
                *fence = now;
            }
        }
    }

    fn access(&mut self, access: &Access) {
        let Some(region) = self.watched.iter().position(|watched| watched.region == access.region) else {
            return;
        };
        // A script loads a whole word for one of its bytes, and nothing tells for which.
        if access.kind == AccessKind::AtomicRead
            && let (Some(launch), Region::Buffer(buffer)) = (&self.launch, access.region)
            && let Some(lane) = access.lanes.lanes().next()
            && launch.sharing.packed_size(buffer, access.addresses[lane]).is_some()
        {
            return;
        }
        let site = self.sites.number(access.span, || Site {
            is_allowed: self.allowed.covers(Kind::DataRace, access.span),
            uses_result: false,
        });
        self.sites[site].uses_result |= access.kind == AccessKind::AtomicUpdate { result_used: true };
        // An allowed access leaves no mark, so that it cannot stand in front of one that is not allowed.
        if self.sites[site].is_allowed || access.lanes.first == HOST {
            return;
        }

        self.accesses = self.accesses.wrapping_add(1);
        if self.accesses.is_multiple_of(ACCESSES_PER_SIZE_CHECK)
            && !self.is_full
            && self.bytes_now() > SHADOW_BYTES
        {
            self.is_full = true;
            self.overflow.get_or_insert(access.span);
        }
        // A division costs as much as several lanes, and the group seldom changes.
        if access.lanes.first.wrapping_sub(self.group * self.group_size) >= self.group_size {
            self.group = access.lanes.first / self.group_size;
        }
        if !self.is_full && !self.resident(self.group).has_diverged {
            self.time = self.time.max(access.position * TICKS);
            self.last_access = self.time;
            self.watch(access, region, site);
        }
    }
}

impl Races {
    /// `region` is an index of `watched`.
    fn watch(&mut self, access: &Access, region: usize, site: usize) {
        let Self { group, group_size, .. } = *self;
        let Self { watched, sites, conflicts, residents, launch: Some(launch), .. } = self else { return };
        let interleaves = launch.resident_groups > 1;
        let resident = &mut residents[launch.slot_of(group)];
        let fences = resident.fences;
        let Watched { space, shift, cells: region_cells, index, ref mut history, ref mut own_cells, .. } =
            watched[region];

        let fence = Mark::stamp(fences[space as usize], 0);
        let floor = Mark::stamp(self.floor, 0);
        let stamp = Mark::stamp(self.time, site);
        let may_list = space == Space::Storage && !interleaves;
        if may_list && own_cells.takes(access, stamp, fence) {
            return;
        }

        let is_shared = space == Space::Shared;
        let horizon = Horizon {
            // Nobody else's workgroup memory is this group's.
            floor: if is_shared { floor.max(fence) } else { floor },
            fence,
            group_start: (group * group_size) as u32,
            group_size: group_size as u32,
            interleaves,
            forgets_at_barriers: is_shared && !interleaves,
        };
        // What was only listed cannot race with itself, so it is marked with no report.
        own_cells.give_up(access, |Replayed { access, stamp, fence }| {
            let group_start = (access.lanes.first / group_size * group_size) as u32;
            let horizon = Horizon { fence, group_start, ..horizon };
            history.add(&access, Cells::of(&access, 0, shift), stamp, &horizon, &mut |_| {});
        });

        let (addresses, size) = access.whole_vector.unwrap_or((access.addresses, access.size));
        // Groups that are in progress together each need shadow memory for their own workgroup memory.
        let base = if is_shared { launch.slot_of(group) * region_cells } else { 0 };
        let class = Class::of(access.kind);
        history.add(access, Cells::of(access, base, shift), stamp, &horizon, &mut |clash: &Clash| {
            let &Clash { kind, other, earlier, later, across_groups, lane, count } = clash;
            let party = |class, mark: Mark| Party {
                span: sites.span(mark.site()),
                class,
                moment: Moment { position: mark.time() / TICKS, thread: mark.thread.into() },
                uses_result: sites[mark.site()].uses_result,
                spilled: mark.has(Mark::SPILLED),
                value: mark.value,
            };
            let key = Key {
                earlier_site: earlier.site(),
                earlier_class: other,
                later_site: site,
                later_class: class,
                kind,
                across_groups,
            };
            let at = *conflicts.index.entry(key).or_insert_with(|| {
                let info = &launch.regions[index];
                conflicts.list.push(Conflict {
                    kind,
                    earlier: party(other, earlier),
                    later: party(class, later),
                    count: 0,
                    launch: launch.clone(),
                    launched_at: BTreeSet::new(),
                    variable: element::variable(info, addresses[lane]),
                    element: element::name(info, addresses[lane], size),
                    is_float: element::is_float(info, addresses[lane]),
                    region: info.region,
                    space,
                    across_groups,
                    wrong_barrier: !across_groups && fences.iter().any(|&fence| fence > earlier.time()),
                });
                resident.unsettled.push(conflicts.list.len() - 1);
                conflicts.list.len() - 1
            });
            conflicts.list[at].count += count;
            conflicts.list[at].launched_at.extend(launch.span);
        });
    }
}
