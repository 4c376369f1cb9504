//! What a timeline shows until the user zooms or pans: the followed workgroup, and the memory that it touches.

use std::ops::Range;
use std::rc::Rc;

use warpscope_base::machine::{LaunchInfo, RegionInfo};
use warpscope_base::observer::{Access, Interest, Observer};
use warpscope_charts::heatmap::Window;

use super::columns::{REPLAYED_TURNS, estimate_position, region_in};
use super::page;
use crate::cell;
use crate::debugger::Debugger;
use crate::tape::{Outcome, Pace};
use crate::threads::group_threads;

/// A workgroup's turns are in view if it has no more than this, and else a page of them.
const PAGE_TURNS: u64 = 512;
const PAGE_CYCLES: u64 = 64;
const PAGE_THREADS: u64 = 64;

/// Finds where the group in progress at a position begins and ends, and which bytes of a region it touches.
struct GroupExtent<'a> {
    position: u64,
    /// It starts as all that is replayed, and is cut down at each group's start.
    turns: Range<u64>,
    region: Option<&'a RegionInfo>,
    launch: Option<Rc<LaunchInfo>>,
    bytes: Option<Range<u32>>,
}

impl Observer for GroupExtent<'_> {
    fn interest(&self) -> Interest {
        Interest { accesses: self.region.is_some(), ..Interest::default() }
    }

    fn access(&mut self, access: &Access) {
        let wanted = self.region.and_then(|region| region_in(self.launch.as_deref(), region));
        if wanted != Some(access.region) || access.position >= self.turns.end {
            return;
        }
        for address in access.lanes.lanes().map(|lane| access.addresses[lane]) {
            let bytes = self.bytes.get_or_insert(address..address);
            *bytes = bytes.start.min(address)..bytes.end.max(address + access.size);
        }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch = Some(launch.clone());
    }

    fn group_began(&mut self, position: u64, _: u64) {
        if position <= self.position {
            // All that was heard so far was an earlier group's.
            self.turns.start = position;
            self.bytes = None;
        } else {
            self.turns.end = self.turns.end.min(position);
        }
    }
}

impl Debugger {
    /// The rows of a timeline of threads. With `is_stacked`, the threads are there once for each register.
    pub(super) fn surrounding_threads(&self, is_stacked: bool) -> Range<u64> {
        if self.machine().groups_interleave() {
            return if is_stacked { Window::ALL.y } else { page(self.thread, PAGE_THREADS) };
        }
        self.nearest_launch().map_or(Window::ALL.y, |launch| group_threads(&launch, self.followed_group()))
    }

    /// The time around the present, and the cells of `region` that the group touches in it. `cycle` is the present, for
    /// a timeline in cycles. It moves the tape.
    pub(super) async fn surroundings(
        &mut self,
        cycle: Option<u64>,
        region: Option<&RegionInfo>,
        pace: &mut dyn Pace,
    ) -> Outcome<Window> {
        // The end of a run belongs with what came just before.
        let position = self.position.min(self.tape.recorded().saturating_sub(1));
        let turns = page(position, PAGE_TURNS);
        let cycles = cycle.map(|cycle| page(cycle.saturating_sub(1), PAGE_CYCLES));

        let searched = match &cycles {
            Some(cycles) => {
                let start = estimate_position(&self.tape, cycles.start);
                start..estimate_position(&self.tape, cycles.end + 1).min(start + REPLAYED_TURNS)
            }
            // A group that fits a page may reach a page further either way.
            None => {
                turns.start.saturating_sub(PAGE_TURNS)..(turns.end + PAGE_TURNS).min(self.tape.recorded())
            }
        };
        self.tape.seek(searched.start, pace).await?;
        let launch = self.machine().launch();
        let mut group =
            GroupExtent { position, turns: searched.start..searched.end + 1, region, launch, bytes: None };
        self.tape.play(searched.end, &mut group, pace).await?;

        // A page has one column more, for the state that its last turn leaves.
        let x = match cycles {
            Some(cycles) => cycles.start..cycles.end + 1,
            None if group.turns.end - group.turns.start <= PAGE_TURNS => group.turns,
            None => group.turns.start.max(turns.start)..group.turns.end.min(turns.end + 1),
        };
        let y = match (region.map(cell::unit), group.bytes) {
            (Some(unit), Some(bytes)) => (bytes.start / unit).into()..bytes.end.div_ceil(unit).into(),
            _ => Window::ALL.y,
        };
        Ok(Window { x, y })
    }
}
