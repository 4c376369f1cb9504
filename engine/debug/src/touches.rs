//! What the next turn will do to memory, found by taking it and coming back.

use serde::{Deserialize, Serialize};
use warpscope_base::command::REFERENCES_REGION;
use warpscope_base::layout::HANDLE_MEMBER;
use warpscope_base::machine::{HOST, LaunchInfo, Machine, Region, RegionInfo};
use warpscope_base::observer::{Access, AccessKind, Fault, HostAccess, HostDeed, Interest, Lanes, Observer};
use warpscope_base::source::Line;
use warpscope_base::value::Value;

use crate::cell::{self, Cell, Workgroup};
use crate::debugger::Debugger;
use crate::search::describe_fault;
use crate::tape::{Outcome, Pace};
use crate::threads::threads_around;

const MOST_TOUCHES: usize = 512;
/// One statement of the CPU may fill a whole array.
const MOST_HOST_TOUCHES: usize = 32;
const MOST_FAULTS: usize = 4;

/// One thread's access to one cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub thread: u64,
    pub cell: Cell,
    pub region: String,
    pub name: String,
    pub kind: AccessKind,
    /// What is read, or left by a store.
    pub value: String,
    /// What the cell holds before the turn.
    pub before: String,
}

/// A thread of the warp whose turn it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub thread: u64,
    pub name: String,
    /// It takes part in the turn.
    pub is_active: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Touches {
    /// The statement, with its line's text. `None` at the end of the run.
    pub line: Option<(Line, String)>,
    /// Empty for a turn of the CPU that touches nothing.
    pub lanes: Vec<Lane>,
    pub followed: u64,
    pub touches: Vec<Touch>,
    /// What will go wrong, a sentence each.
    pub faults: Vec<String>,
}

struct Collector<'a> {
    /// As they are before the turn.
    regions: &'a [RegionInfo],
    owner: Workgroup,
    touches: Vec<Touch>,
    /// Each thread, with what it does.
    faults: Vec<(u64, String)>,
}

impl<'a> Collector<'a> {
    /// `None` for an array that has no name before the turn, such as one that the turn makes.
    fn region(&self, region: Region) -> Option<&'a RegionInfo> {
        self.regions.iter().find(|info| info.region == region)
    }

    fn push(
        &mut self,
        thread: u64,
        kind: AccessKind,
        region: &RegionInfo,
        offset: u32,
        size: u32,
        value: Value,
    ) {
        self.touches.push(Touch {
            thread,
            cell: Cell::new(region.region, offset, size, self.owner),
            region: region.name.clone(),
            name: cell::name(region, offset, size),
            kind,
            value: value.to_string(),
            before: String::new(),
        });
    }

    /// An access is announced after it is made, so the old values are read once the machine is back before the turn.
    fn read_old_values(&mut self, machine: &dyn Machine) {
        for touch in &mut self.touches {
            let Cell { region, offset, size, .. } = touch.cell;
            if let Some(info) = self.regions.iter().find(|info| info.region == region)
                && let Some(words) = machine.read_latest(region, self.owner.index)
            {
                touch.before = cell::value(info, &words, offset, size).to_string();
            }
        }
    }
}

impl Observer for Collector<'_> {
    fn interest(&self) -> Interest {
        Interest { accesses: true, arithmetic: true, host_accesses: true, ..Interest::default() }
    }

    fn access(&mut self, access: &Access) {
        let Some(region) = self.region(access.region) else { return };
        for lane in access.lanes.lanes().take(MOST_TOUCHES - self.touches.len()) {
            // How a script's thread finds its way to an array is the compiler's business.
            let path = region.ty.part_at(access.addresses[lane], 1).path;
            let is_table = region.name == REFERENCES_REGION
                || path.trim_start_matches('.').starts_with(REFERENCES_REGION);
            if is_table || (path.ends_with(HANDLE_MEMBER) && !access.kind.writes()) {
                continue;
            }
            let thread = access.lanes.first + lane as u64;
            let value = cell::accessed_value(region, access, lane);
            self.push(thread, access.kind, region, access.addresses[lane], access.size, value);
        }
    }

    fn host_access(&mut self, access: &HostAccess) {
        let kind = match access.deed {
            HostDeed::Read => AccessKind::Read,
            HostDeed::Store => AccessKind::Write,
            HostDeed::Create | HostDeed::Input => return,
        };
        let Some(region) = self.region(access.region) else { return };

        // The CPU accesses a whole struct or range at once, which is shown scalar by scalar.
        let unit = cell::unit(region);
        let offsets = access.bytes.clone().step_by(unit as usize);
        let scalars = offsets.filter(|&offset| cell::scalar_at(region, offset).is_some());
        for offset in scalars.take(MOST_HOST_TOUCHES.saturating_sub(self.touches.len())) {
            self.push(HOST, kind, region, offset, unit, cell::value(region, access.words, offset, unit));
        }
    }

    fn fault(&mut self, fault: &Fault) {
        if self.faults.len() < MOST_FAULTS {
            self.faults.push((fault.thread, describe_fault(&fault.cause)));
        }
    }
}

fn whole_warp(launch: &LaunchInfo, active: Lanes) -> Vec<Lane> {
    let lane = |thread| Lane { thread, name: launch.thread_name(thread), is_active: active.contains(thread) };
    threads_around(launch, active.first, launch.warp_size).map(lane).collect()
}

impl Debugger {
    pub async fn touches(&mut self, pace: &mut dyn Pace) -> Outcome<Touches> {
        let Some(turn) = self.here(pace).await?.next() else { return Ok(Touches::default()) };
        let launch = self.machine().launch();
        let regions = cell::regions(self.machine());
        let owner = Workgroup::seen_by(launch.as_deref(), turn.lanes.first);

        let mut collector = Collector { regions: &regions, owner, touches: Vec::new(), faults: Vec::new() };
        self.tape.remember();
        self.tape.play(self.position + 1, &mut collector, pace).await?;
        collector.read_old_values(self.here(pace).await?);
        let Collector { touches, faults, .. } = collector;

        let lanes = match &launch {
            Some(launch) => whole_warp(launch, turn.lanes),
            None if touches.is_empty() => Vec::new(),
            None => vec![Lane { thread: HOST, name: "CPU".into(), is_active: true }],
        };
        let line = Line::of(&self.sources, turn.span);
        Ok(Touches {
            line: Some((line, line.text(&self.sources).trim().to_owned())),
            lanes,
            followed: self.thread,
            touches,
            faults: faults
                .iter()
                .map(|(thread, what)| format!("{} {what}", self.thread_name(*thread)))
                .collect(),
        })
    }
}
