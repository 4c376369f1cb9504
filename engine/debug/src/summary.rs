//! What recording keeps beside checkpoints, in bounded memory: the launches, and short bursts of turns spread evenly
//! over the run. Timelines too long to replay are drawn from it.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range, RangeInclusive};
use std::rc::Rc;

use warpscope_base::finding::Moment;
use warpscope_base::machine::{HOST, LaunchInfo, Region, RegionInfo};
use warpscope_base::observer::{
    Access, AccessKind, Copied, HostAccess, HostDeed, Interest, Observer, Statement,
};
use warpscope_base::source::Span;

use crate::cell::label;

const BURST_TURNS: u64 = 24;
/// Turns from one burst to the next, until there are too many.
const FIRST_GAP: u64 = 512;
const MOST_BURSTS: usize = 2048;
const MOST_EXTENTS_IN_A_BURST: usize = 48;
const MOST_LAUNCHES: usize = 4096;
const MOST_COPIES: usize = 16_384;
const MOST_REGIONS: usize = 256;
const BURST_BYTES: usize =
    BURST_TURNS as usize * size_of::<Statement>() + MOST_EXTENTS_IN_A_BURST * size_of::<Extent>();
const LAUNCH_BYTES: usize = 1024;
/// The end of a launch that is still in progress.
const NOT_ENDED: u64 = u64::MAX;

/// From the first to the last byte that the lanes of one access touch.
pub(crate) struct Extent {
    pub region: Region,
    pub kind: AccessKind,
    pub moment: Moment,
    pub bytes: RangeInclusive<u32>,
}

/// How a timeline marks what the CPU did. Making an array is no access.
pub(crate) fn shown_kind(access: &HostAccess) -> Option<AccessKind> {
    if access.bytes.is_empty() {
        return None;
    }
    match access.deed {
        HostDeed::Read => Some(AccessKind::Read),
        HostDeed::Store | HostDeed::Input => Some(AccessKind::Write),
        HostDeed::Create => None,
    }
}

pub(crate) struct Burst {
    pub position: u64,
    pub turns: Vec<Statement>,
    pub extents: Vec<Extent>,
}

pub(crate) struct LaunchRecord {
    pub info: Rc<LaunchInfo>,
    /// Ends at [`NOT_ENDED`] while the end is not known.
    pub positions: Range<u64>,
}

#[derive(Default)]
pub(crate) struct Summary {
    pub bursts: Vec<Burst>,
    /// The first [`MOST_LAUNCHES`] of the run.
    pub launches: Vec<LaunchRecord>,
    /// The first [`MOST_COPIES`] copies, clears and uploading steps. Those before the first turn can be heard only once.
    pub copies: Vec<Copied>,
    /// The causes of those that are uploads. Like a clear, they have no source.
    pub upload_steps: BTreeSet<Span>,
    /// The position of the first that there was no room for.
    pub copies_end: Option<u64>,
    /// The first region of each name that a launch has used.
    pub regions: Vec<RegionInfo>,
    pub most_threads: u64,
    /// How often every other burst has been dropped.
    halvings: u32,
    is_in_burst: bool,
    last_launch: Option<u64>,
}

impl Summary {
    pub const MOST_BYTES: usize =
        MOST_BURSTS * BURST_BYTES + MOST_LAUNCHES * LAUNCH_BYTES + MOST_COPIES * size_of::<Copied>();

    pub fn new(upload_steps: BTreeSet<Span>) -> Self {
        Self { upload_steps, ..Self::default() }
    }

    /// Turns from one burst to the next.
    pub fn gap(&self) -> u64 {
        FIRST_GAP << self.halvings
    }

    /// Prepares to hear turns from a position on, and says where it must be called again: where a burst starts or ends.
    /// A machine reads an observer's interest only as it starts, and between bursts the summary wants next to nothing.
    pub fn listen_from(&mut self, position: u64) -> u64 {
        if self.bursts.len() >= MOST_BURSTS {
            self.halvings += 1;
            let gap = self.gap();
            self.bursts.retain(|burst| burst.position.is_multiple_of(gap));
        }

        let start = position - position % self.gap();
        self.is_in_burst = position < start + BURST_TURNS;
        if !self.is_in_burst {
            return start + self.gap();
        }
        if self.bursts.last().is_none_or(|burst| burst.position < start) {
            let turns = Vec::with_capacity(BURST_TURNS as usize);
            self.bursts.push(Burst { position: start, turns, extents: Vec::new() });
        }
        start + BURST_TURNS
    }

    /// A bound, since it must be cheap.
    pub fn bytes(&self) -> usize {
        self.bursts.len() * BURST_BYTES + self.launches.len() * LAUNCH_BYTES + size_of_val(&*self.copies)
    }

    pub fn launch_at(&self, position: u64) -> Option<&LaunchRecord> {
        let begun = self.launches.partition_point(|launch| launch.positions.start <= position);
        self.launches[..begun].last().filter(|launch| launch.positions.contains(&position))
    }

    fn burst_in_progress(&mut self) -> Option<&mut Burst> {
        if self.is_in_burst { self.bursts.last_mut() } else { None }
    }

    /// The extents of the burst in progress, if they have room for another.
    fn open_extents(&mut self) -> Option<&mut Vec<Extent>> {
        let extents = &mut self.burst_in_progress()?.extents;
        if extents.len() < MOST_EXTENTS_IN_A_BURST { Some(extents) } else { None }
    }
}

impl Observer for Summary {
    fn interest(&self) -> Interest {
        let listens = self.is_in_burst;
        Interest { statements: listens, accesses: listens, host_accesses: listens, ..Interest::default() }
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        if let Some(burst) = self.burst_in_progress() {
            burst.turns.push(*statement);
        }
        ControlFlow::Continue(())
    }

    fn access(&mut self, access: &Access) {
        let Some(extents) = self.open_extents() else { return };
        // There is no lane if all were out of bounds.
        let Some(thread) = access.lanes.threads().next() else { return };
        let addresses = access.lanes.lanes().map(|lane| access.addresses[lane]);
        let (lowest, highest) = addresses
            .fold((u32::MAX, 0), |(lowest, highest), address| (lowest.min(address), highest.max(address)));
        extents.push(Extent {
            region: access.region,
            kind: access.kind,
            moment: Moment { position: access.position, thread },
            bytes: lowest..=highest + access.size.max(1) - 1,
        });
    }

    fn host_access(&mut self, access: &HostAccess) {
        if let Some(extents) = self.open_extents()
            && let Some(kind) = shown_kind(access)
        {
            extents.push(Extent {
                region: access.region,
                kind,
                moment: Moment { position: access.position, thread: HOST },
                bytes: access.bytes.start..=access.bytes.end - 1,
            });
        }
    }

    fn uploaded(&mut self, position: u64, to: Region, bytes: Range<u32>, cause: Option<Span>) {
        if let Some(cause) = cause
            && self.upload_steps.contains(&cause)
        {
            self.copied(&Copied { position, cause, from: None, to, bytes });
        }
    }

    fn copied(&mut self, copy: &Copied) {
        if self.copies.last().is_some_and(|last| last.position > copy.position) {
            return;
        }
        if self.copies.len() < MOST_COPIES {
            self.copies.push(copy.clone());
        } else {
            self.copies_end.get_or_insert(copy.position);
        }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        // A recording that was interrupted while it waited for the GPU goes over some of its turns again.
        if self.last_launch.is_some_and(|last| last >= launch.index) {
            return;
        }
        self.last_launch = Some(launch.index);
        self.most_threads = self.most_threads.max(launch.thread_count());

        for region in &launch.regions {
            let has_room = self.regions.len() < MOST_REGIONS;
            if has_room && self.regions.iter().all(|known| label(known) != label(region)) {
                self.regions.push(region.clone());
            }
        }
        if self.launches.len() < MOST_LAUNCHES {
            self.launches.push(LaunchRecord { info: launch.clone(), positions: launch.start..NOT_ENDED });
        }
    }

    fn launch_ended(&mut self, position: u64) {
        if let Some(last) = self.launches.last_mut()
            && last.positions.end == NOT_ENDED
        {
            last.positions.end = position;
        }
    }
}
