//! Where the user stands in a run, and whom they follow.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use warpscope_base::finding::Finding;
use warpscope_base::invariant::OrBroken;
use warpscope_base::layout::Type;
use warpscope_base::machine::{HOST, LaunchInfo, Machine, RegionInfo};
use warpscope_base::source::{Sources, Span};
use warpscope_base::symbols::Symbols;

use crate::cell::{self, Cell};
use crate::expression::Scope;
use crate::tape::{Outcome, Pace, Tape};
use crate::threads::thread_name;

/// The lanes of the widest warp.
const MOST_THREADS_IN_A_TURN: u64 = 128;

/// Where the user stands, and how much of the run is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExecutionPoint {
    pub position: u64,
    /// The followed thread.
    pub thread: u64,
    /// The furthest position known: the run's length, if it `is_complete`.
    pub length: u64,
    pub is_complete: bool,
    /// The cycles done here, on a machine that counts them.
    pub cycle: Option<u64>,
    /// Those done at `length`.
    pub length_in_cycles: Option<u64>,
    /// The frame of an animation that is in progress.
    pub frame: Option<u32>,
    /// What ended the run, when this is its end.
    pub fault: Option<Finding>,
}

/// Its tape wanders as questions are answered; `position` is where the user is. A method that takes no [`Pace`] cannot
/// seek, so it looks at the machine wherever the tape has left it.
pub struct Debugger {
    pub(crate) tape: Tape,
    pub(crate) sources: Sources,
    pub(crate) symbols: Rc<dyn Symbols>,
    /// What the run had done before the tape starts, if anything: "frame 12".
    pub(crate) starts_at: Option<String>,
    /// What the user calls the launches from a place, where their kernel's name does not tell them apart.
    pub(crate) launch_names: BTreeMap<Span, String>,
    pub(crate) position: u64,
    /// The followed thread.
    pub(crate) thread: u64,
}

impl Debugger {
    /// Stands where the tape is: for a new one, before the first statement.
    pub fn new(tape: Tape, sources: Sources, symbols: Rc<dyn Symbols>) -> Self {
        let position = tape.position();
        let mut debugger = Self {
            tape,
            sources,
            symbols,
            starts_at: None,
            launch_names: BTreeMap::new(),
            position,
            thread: 0,
        };
        debugger.follow_turn();
        debugger
    }

    /// For a tape that holds only the later part of a run: `place` completes "the recording starts at".
    pub fn starting_at(self, place: Option<String>) -> Self {
        Self { starts_at: place, ..self }
    }

    pub fn naming_launches(self, launch_names: BTreeMap<Span, String>) -> Self {
        Self { launch_names, ..self }
    }

    pub fn tape(&self) -> &Tape {
        &self.tape
    }

    /// Records until the end, an interruption, or about so many statements summed over threads. The user stays put.
    pub async fn record(&mut self, most_statements: u64, pace: &mut dyn Pace) -> Outcome {
        self.tape.seek(self.tape.recorded(), pace).await?;
        loop {
            let statements_left = most_statements.saturating_sub(self.machine().clock().steps);
            if statements_left == 0 || self.tape.is_at_end() {
                return Ok(());
            }
            // A tape counts turns, so it plays as many as cannot go far past the limit, and looks again.
            let turns = statements_left.div_ceil(MOST_THREADS_IN_A_TURN);
            self.tape.play(self.tape.position().saturating_add(turns), &mut (), pace).await?;
        }
    }

    /// Records at most so many turns more, and says whether that reached the end.
    pub async fn record_turns(&mut self, turns: u64, pace: &mut dyn Pace) -> Outcome<bool> {
        self.tape.seek(self.tape.recorded().saturating_add(turns), pace).await?;
        Ok(self.tape.is_at_end())
    }

    /// The machine as it is where the user stands.
    pub async fn here(&mut self, pace: &mut dyn Pace) -> Outcome<&dyn Machine> {
        self.tape.seek(self.position, pace).await?;
        Ok(self.tape.machine())
    }

    pub async fn execution_point(&mut self, pace: &mut dyn Pace) -> Outcome<ExecutionPoint> {
        self.here(pace).await?;
        let fault = match self.tape.ending_here() {
            Some(Err(fault)) => Some(fault.clone()),
            Some(Ok(())) | None => None,
        };
        Ok(ExecutionPoint {
            position: self.position,
            thread: self.thread,
            length: self.tape.recorded(),
            is_complete: self.tape.is_complete(),
            cycle: self.machine().cycles(),
            length_in_cycles: self.tape.recorded_cycles(),
            frame: self.machine().frame(),
            fault,
        })
    }

    /// Brings the tape to where the user stands, and makes it cheap to come back there after a search.
    pub(crate) async fn checkpoint_here(&mut self, pace: &mut dyn Pace) -> Outcome {
        self.here(pace).await?;
        self.tape.remember();
        Ok(())
    }

    pub(crate) fn machine(&self) -> &dyn Machine {
        self.tape.machine()
    }

    /// What a thread sees in one of its frames, counted from the innermost.
    pub(crate) fn scope<'a>(&'a self, regions: &'a [RegionInfo], thread: u64, frame: usize) -> Scope<'a> {
        Scope::new(self.machine(), &*self.symbols, regions, thread, frame)
    }

    /// The launch in progress, else the last before, else the first to come.
    pub(crate) fn nearest_launch(&self) -> Option<Rc<LaunchInfo>> {
        if let Some(launch) = self.machine().launch() {
            return Some(launch);
        }
        let launches = &self.tape.summary.launches;
        let last_before = launches.iter().rfind(|launch| launch.positions.start <= self.tape.position());
        last_before.or(launches.first()).map(|launch| launch.info.clone())
    }

    /// The launch that a thread runs in. The CPU is in none, even while it waits for one.
    pub(crate) fn launch_of(&self, thread: u64) -> Option<Rc<LaunchInfo>> {
        if thread == HOST { None } else { self.machine().launch() }
    }

    /// The group of the followed thread. For the CPU it is the group whose turn it is, and else the first.
    pub(crate) fn followed_group(&self) -> u64 {
        let thread = match self.machine().next() {
            Some(turn) if self.thread == HOST => turn.lanes.first,
            _ => self.thread,
        };
        match self.nearest_launch() {
            Some(launch) if thread != HOST => launch.group_of(thread),
            _ => 0,
        }
    }

    /// Follows a thread that takes the next turn: the same as before if it does.
    pub(crate) fn follow_turn(&mut self) {
        if let Some(turn) = self.machine().next()
            && !turn.lanes.contains(self.thread)
        {
            let first = turn.lanes.threads().next();
            self.thread = first.or_broken_with("some thread takes part in every turn", || self.thread);
        }
    }

    /// "thread (3, 1)", or "the CPU".
    pub(crate) fn thread_name(&self, thread: u64) -> String {
        thread_name(self.nearest_launch().as_deref(), thread)
    }

    /// A cell that was picked inside a kernel whose arrays share a binding, in its own array.
    pub(crate) fn unpacked(&self, cell: Cell) -> Cell {
        self.nearest_launch().map_or(cell, |launch| cell.unpacked_from(&launch))
    }

    /// The region that holds a cell: under the name that it has now if it has one, and else under a launch's.
    pub(crate) fn region_of(&self, cell: Cell) -> Option<RegionInfo> {
        // Workgroup variables are numbered afresh in each launch, so only their own launch knows them.
        let knows_cell = |launch: &LaunchInfo| cell.owner.is_none_or(|owner| owner.launch == launch.index);
        let holds_cell = |region: &&RegionInfo| cell::is_named_by(cell, region);

        let exists_now =
            cell.owner.is_none() || self.machine().launch().is_some_and(|launch| knows_cell(&launch));
        if exists_now && let Some(region) = cell::regions(self.machine()).iter().find(holds_cell) {
            return Some(region.clone());
        }
        let launches = self.tape.summary.launches.iter().filter(|launch| knows_cell(&launch.info));
        launches.flat_map(|launch| &launch.info.regions).find(holds_cell).cloned()
    }

    /// `None` where its array has no name at the tape's position.
    pub(crate) fn cell_name(&self, cell: Cell) -> Option<String> {
        self.region_of(cell).map(|region| cell::name(&region, cell.offset, cell.size))
    }

    /// Those that exist now, then those of other launches. A leading `_` marks one that the compiler made.
    pub(crate) fn known_regions(&self) -> Vec<RegionInfo> {
        let mut known = Vec::new();
        let mut labels = BTreeSet::new();
        for region in cell::regions(self.machine()).iter().chain(&self.tape.summary.regions) {
            let holds_references = matches!(&region.ty, Type::Array { element, .. } if element.is_handle());
            if !region.name.starts_with('_') && !holds_references && labels.insert(cell::label(region)) {
                known.push(region.clone());
            }
        }
        known
    }
}
