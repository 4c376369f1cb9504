//! The observer that keeps a page of what happens to one cell, and counts the rest.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use warpscope_base::machine::{HOST, LaunchInfo, Machine, Region, RegionInfo};
use warpscope_base::observer::{
    Access, AccessKind, Barrier, Copied, HostAccess, HostDeed, Interest, Observer, Statement,
};
use warpscope_base::source::{Line, Sources, Span};

use super::races::{Dated, Epoch};
use super::{Entry, Operation, PAGE};
use crate::cell::{self, Cell, Workgroup};
use crate::threads::thread_name;

pub(super) struct Collector<'a> {
    cell: Cell,
    region: &'a RegionInfo,
    sources: &'a Sources,
    /// The position that the page should have in its middle.
    around: u64,
    pub entries: VecDeque<Dated>,
    pub earlier: u64,
    pub later: u64,
    /// The latest to begin, which may have ended.
    launch: Option<Rc<LaunchInfo>>,
    frame: Option<u32>,
    /// Of the turn in progress.
    turn_position: u64,
    /// Both count only the barriers that order the cell's kind of memory.
    global_barriers: u64,
    group_barriers: BTreeMap<u64, u64>,
    /// The cell is workgroup memory whose group has ended, so nothing more can happen to it.
    is_gone: bool,
}

impl<'a> Collector<'a> {
    /// To listen to `machine` from where it is.
    pub fn new(
        cell: Cell,
        region: &'a RegionInfo,
        sources: &'a Sources,
        around: u64,
        machine: &dyn Machine,
    ) -> Self {
        Self {
            cell,
            region,
            sources,
            around,
            entries: VecDeque::new(),
            earlier: 0,
            later: 0,
            launch: machine.launch(),
            frame: machine.frame(),
            turn_position: 0,
            global_barriers: 0,
            group_barriers: BTreeMap::new(),
            is_gone: false,
        }
    }

    /// Makes room for an entry at a position and says so, or else counts it. A full page slides on until its middle has
    /// reached `around`.
    fn admit(&mut self, position: u64) -> bool {
        if self.entries.len() < PAGE {
            return true;
        }
        let middle = self.entries[PAGE / 2].entry.position;
        let slides = position < self.around || middle < self.around;
        if slides {
            self.entries.pop_front();
            self.earlier += 1;
        } else {
            self.later += 1;
        }
        slides
    }

    fn push(&mut self, position: u64, thread: u64, span: Option<Span>, operation: Operation, value: String) {
        let launch = if thread == HOST { None } else { self.launch.as_deref() };
        let epoch = self.epoch(launch, thread);
        let follows_barrier = self.entries.back().is_some_and(|last| {
            launch.is_some() && last.epoch.launch == epoch.launch && last.epoch.is_ordered_with(epoch)
        });
        let who = match operation {
            Operation::Input => "an input".into(),
            Operation::ChangedOnGpu => "the GPU".into(),
            _ => thread_name(launch, thread),
        };

        let entry = Entry {
            position,
            thread,
            who,
            line: span.map(|span| Line::of(self.sources, span)),
            operation,
            value,
            part: self.part(launch, operation),
            follows_barrier,
            races_with: None,
        };
        self.entries.push_back(Dated { entry, epoch });
    }

    fn epoch(&self, launch: Option<&LaunchInfo>, thread: u64) -> Epoch {
        let group = Workgroup::seen_by(launch, thread).index;
        Epoch {
            launch: launch.map(|launch| launch.index),
            global_barriers: self.global_barriers,
            group,
            // A group gets its count at its first barrier.
            group_barriers: self.group_barriers.get(&group).copied().unwrap_or(0),
        }
    }

    /// For [`Entry::part`].
    fn part(&self, launch: Option<&LaunchInfo>, operation: Operation) -> String {
        let place = match launch {
            Some(launch) => format!("Dispatch {}: `{}`", launch.index + 1, launch.name),
            None if operation == Operation::ChangedOnGpu => "On the GPU".into(),
            None => "On the CPU".into(),
        };
        match self.frame {
            Some(frame) => format!("{place}, frame {frame}"),
            None => place,
        }
    }

    /// What happens between launches belongs to the turn before.
    fn push_transfer(
        &mut self,
        region: Region,
        bytes: Range<u32>,
        cause: Option<Span>,
        operation: Operation,
    ) {
        if self.cell.lies_in(region, &bytes) && self.admit(self.turn_position) {
            self.push(self.turn_position, HOST, cause, operation, String::new());
        }
    }

    /// The region by whose types an access must be read. For an array that shares a binding, that is its pack.
    fn region_accessed<'b>(&'b self, access: &Access) -> &'b RegionInfo {
        let mut bound = self.launch.iter().flat_map(|launch| &launch.regions);
        bound.find(|bound| bound.region == access.region).unwrap_or(self.region)
    }
}

impl Observer for Collector<'_> {
    fn interest(&self) -> Interest {
        Interest { statements: true, accesses: true, host_accesses: true, ..Interest::default() }
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        self.turn_position = statement.position;
        if self.is_gone { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn access(&mut self, access: &Access) {
        let launch = self.launch.clone();
        for lane in self.cell.lanes(access, launch.as_deref()) {
            if self.admit(access.position) {
                let value = cell::accessed_value(self.region_accessed(access), access, lane).to_string();
                let thread = access.lanes.first + lane as u64;
                self.push(access.position, thread, Some(access.span), Operation::Access(access.kind), value);
            }
        }
    }

    fn host_access(&mut self, access: &HostAccess) {
        let operation = match access.deed {
            HostDeed::Read => Operation::Access(AccessKind::Read),
            HostDeed::Store => Operation::Access(AccessKind::Write),
            HostDeed::Create => Operation::Created,
            HostDeed::Input => Operation::Input,
        };
        // An input is no statement's doing. It comes after its turn, so the next position is the first to show it.
        let is_input = operation == Operation::Input;
        let position = if is_input { access.position + 1 } else { access.position };
        let span = if is_input { None } else { Some(access.span) };

        if self.cell.lies_in(access.region, &access.bytes) && self.admit(position) {
            let value = cell::value(self.region, access.words, self.cell.offset, self.cell.size);
            self.push(position, HOST, span, operation, value.to_string());
        }
    }

    fn barrier(&mut self, barrier: &Barrier) {
        let orders_cell = match self.cell.region {
            Region::Shared(_) => barrier.orders_shared,
            Region::Buffer(_) if self.region.texture.is_some() => barrier.orders_textures,
            Region::Buffer(_) => barrier.orders_storage,
        };
        if !orders_cell {
            return;
        }
        match barrier.group {
            Some(group) => *self.group_barriers.entry(group).or_default() += 1,
            None => self.global_barriers += 1,
        }
    }

    fn uploaded(&mut self, _: u64, region: Region, bytes: Range<u32>, cause: Option<Span>) {
        self.push_transfer(region, bytes, cause, Operation::CopiedIn);
    }

    fn downloaded(&mut self, _: u64, region: Region, bytes: Range<u32>) {
        self.push_transfer(region, bytes, None, Operation::CopiedOut);
    }

    fn copied(&mut self, copy: &Copied) {
        let cause = Some(copy.cause);
        let Some((source, start)) = copy.from else {
            return self.push_transfer(copy.to, copy.bytes.clone(), cause, Operation::Cleared);
        };
        self.push_transfer(source, start..start + copy.bytes.len() as u32, cause, Operation::CopiedOut);
        self.push_transfer(copy.to, copy.bytes.clone(), cause, Operation::CopiedIn);
    }

    fn changed_on_gpu(&mut self, _: u64, region: Region, bytes: Range<u32>) {
        self.push_transfer(region, bytes, None, Operation::ChangedOnGpu);
    }

    fn frame_changed(&mut self, _: u64, frame: Option<u32>) {
        self.frame = frame;
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch = Some(launch.clone());
    }

    fn group_ended(&mut self, _: u64, group: u64) {
        self.group_barriers.remove(&group);
        if let Some(launch) = &self.launch
            && self.cell.owner == Some(Workgroup { launch: launch.index, index: group })
        {
            self.is_gone = true;
        }
    }
}
