//! The observer that holds a replay's events against a [`Goal`].
//!
//! A replay only runs forward. A search forward stops it at the first hit; a search back hears a whole stretch, and
//! keeps the last.

use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use warpscope_base::layout::Scalar;
use warpscope_base::machine::{HOST, LaunchInfo, Machine, Region, RegionInfo};
use warpscope_base::observer::{
    Access, Barrier, Cause, Copied, Fault, HostAccess, HostDeed, Interest, Observer, Statement,
};

use super::{CellEvent, Event, Found, Goal, Hit, Trigger, TurnFilter, describe_fault};
use crate::cell;
use crate::stepping::Direction;
use crate::stops::starts_in;
use crate::tape::{Outcome, Pace, Tape};
use crate::threads::has_any;

pub(super) struct Finder<'a> {
    goal: &'a Goal<'a>,
    /// The positions at which a hit counts.
    wanted: Range<u64>,
    direction: Direction,
    pub found: Found,
    launch: Option<Rc<LaunchInfo>>,
    /// Of the turn in progress. An event that comes between two turns counts as part of the first.
    turn_position: u64,
    /// A turn on a breakpoint's line. Its condition needs the machine, which an observer cannot see while it runs, so
    /// the finder stops the machine before the turn.
    untested_turn: Option<Statement>,
    /// The position of the last such turn. The machine announces that again as it goes on, and must then be let past.
    tested_position: Option<u64>,
    /// The search has passed the edge of [`Goal::within_group`].
    has_left_group: bool,
}

impl<'a> Finder<'a> {
    pub fn new(goal: &'a Goal<'a>, wanted: Range<u64>, direction: Direction) -> Self {
        Self {
            goal,
            turn_position: wanted.start,
            wanted,
            direction,
            found: Found::default(),
            launch: None,
            untested_turn: None,
            tested_position: None,
            has_left_group: false,
        }
    }

    /// It has a hit, or knows that there is none.
    pub fn has_result(&self) -> bool {
        self.found.hit.is_some() || self.has_left_group
    }

    /// Replays some positions, or forward only as far as it must.
    pub async fn listen(&mut self, tape: &mut Tape, positions: Range<u64>, pace: &mut dyn Pace) -> Outcome {
        tape.seek(positions.start, pace).await?;
        self.launch = tape.machine().launch();
        self.tested_position = None;
        loop {
            tape.play(positions.end, self, pace).await?;
            let Some(turn) = self.untested_turn.take() else { return Ok(()) };
            self.test_breakpoints(tape.machine(), &turn);
            self.tested_position = Some(turn.position);
        }
    }

    fn is_forward(&self) -> bool {
        self.direction == Direction::Forward
    }

    fn can_stop_listening(&self) -> bool {
        self.is_forward() && self.has_result()
    }

    /// `trigger` is called only if the hit is kept.
    fn offer(&mut self, position: u64, thread: Option<u64>, trigger: impl FnOnce() -> Trigger) {
        let is_better = match &self.found.hit {
            None => true,
            Some(kept) => !self.is_forward() && position >= kept.position,
        };
        if is_better && self.wanted.contains(&position) {
            self.found.hit = Some(Hit { position, thread, trigger: trigger() });
        }
    }

    /// For an event that is the whole of its hit.
    fn offer_event(&mut self, event: Event, position: u64) {
        if self.goal.event == Some(event) {
            self.offer(position, None, || Trigger::Reached);
        }
    }

    fn needs_test(&self, turn: &Statement) -> bool {
        self.goal.breakpoints.iter().any(|breakpoint| breakpoint.is_at(turn))
            && has_any(turn.lanes, &self.goal.stopped_threads)
            && self.tested_position != Some(turn.position)
            && self.wanted.contains(&turn.position)
    }

    /// The machine stands before `turn`.
    fn test_breakpoints(&mut self, machine: &dyn Machine, turn: &Statement) {
        let goal = self.goal;
        let lanes = turn.lanes.among(&goal.stopped_threads);
        for breakpoint in goal.breakpoints.iter().filter(|breakpoint| breakpoint.is_at(turn)) {
            if let Some(stop) = breakpoint.test(machine, &*goal.symbols, lanes, goal.preferred_thread) {
                let trigger = Trigger::Breakpoint { line: breakpoint.line, problem: stop.problem };
                self.offer(turn.position, Some(stop.thread), || trigger);
            }
        }
    }

    /// For a turn that the filter's threads take part in.
    fn hear_own_turn(&mut self, turn: &Statement, filter: &TurnFilter) {
        let position = turn.position;
        // A search back hears its stretches out of order, so either end may grow.
        self.found.own_turns = Some(match &self.found.own_turns {
            Some(known) => position.min(*known.start())..=position.max(*known.end()),
            None => position..=position,
        });

        let is_on_line = filter.line.is_none_or(|line| starts_in(turn.span, line));
        if turn.depth < filter.depth_below && is_on_line {
            self.offer(position, None, || Trigger::Reached);
        }
    }

    /// Finds a NaN that came with the data, which no operation announces.
    fn look_for_nan(&mut self, access: &Access) {
        let Some(launch) = self.launch.clone() else { return };
        let Some(region) = launch.regions.iter().find(|region| region.region == access.region) else {
            return;
        };
        let Some(lane) = access.lanes.lanes().find(|&lane| carries_nan(access, lane, region)) else { return };

        let name = cell::name(region, access.addresses[lane], access.size);
        let verb = if access.kind.writes() { "stores a NaN to" } else { "reads a NaN from" };
        let thread = access.lanes.first + lane as u64;
        self.offer(access.position, Some(thread), || Trigger::Fault(format!("{verb} `{name}`")));
    }
}

fn carries_nan(access: &Access, lane: usize, region: &RegionInfo) -> bool {
    let scalar = || match region.texture {
        Some(texture) => Some(texture.format.scalar()),
        None => cell::scalar_at(region, access.addresses[lane]),
    };
    // The bits come first, since finding a cell's type is slow and few words could be a NaN at all.
    [Scalar::F32, Scalar::F16, Scalar::F64].into_iter().any(|float| {
        cell::components(access, lane, float).any(|bits| float.number(bits).is_nan())
            && scalar() == Some(float)
    })
}

impl Observer for Finder<'_> {
    fn interest(&self) -> Interest {
        let Goal { event, watchpoints, stopped_threads, .. } = self.goal;
        Interest {
            statements: true,
            accesses: *event == Some(Event::Nan) || !watchpoints.is_empty(),
            arithmetic: matches!(event, Some(Event::Nan | Event::Fault)),
            host_accesses: !watchpoints.is_empty() && stopped_threads.contains(&HOST),
            ..Interest::default()
        }
    }

    fn statement(&mut self, turn: &Statement) -> ControlFlow<()> {
        // Only a statement can stop the machine, so a hit of any other kind ends the replay here.
        if self.can_stop_listening() {
            return ControlFlow::Break(());
        }
        if self.needs_test(turn) {
            self.untested_turn = Some(*turn);
            return ControlFlow::Break(());
        }

        self.turn_position = turn.position;
        if let Some(filter) = &self.goal.turn
            && has_any(turn.lanes, &filter.threads)
        {
            self.hear_own_turn(turn, filter);
        }
        if self.can_stop_listening() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn access(&mut self, access: &Access) {
        if self.goal.event == Some(Event::Nan) {
            self.look_for_nan(access);
        }

        let writes = access.kind.writes();
        let event = if writes { CellEvent::Store(access.span) } else { CellEvent::Read(access.span) };
        let stoppable = Access { lanes: access.lanes.among(&self.goal.stopped_threads), ..*access };
        for (index, watchpoint) in self.goal.watchpoints.iter().enumerate() {
            if !writes && !watchpoint.on_read {
                continue;
            }
            // Of lanes that store together, the last one's value stays.
            if let Some(lane) = watchpoint.cell.lanes(&stoppable, self.launch.as_deref()).last() {
                let thread = access.lanes.first + lane as u64;
                self.offer(access.position, Some(thread), || Trigger::Watchpoint(index, event));
            }
        }
    }

    fn host_access(&mut self, access: &HostAccess) {
        let event = match access.deed {
            HostDeed::Read => CellEvent::Read(access.span),
            HostDeed::Store => CellEvent::Store(access.span),
            HostDeed::Create => CellEvent::Created(access.span),
            HostDeed::Input => CellEvent::Input,
        };
        let writes = access.deed != HostDeed::Read;
        for (index, watchpoint) in self.goal.watchpoints.iter().enumerate() {
            if (writes || watchpoint.on_read) && watchpoint.cell.lies_in(access.region, &access.bytes) {
                self.offer(access.position, None, || Trigger::Watchpoint(index, event));
            }
        }
    }

    fn copied(&mut self, copy: &Copied) {
        if self.goal.skips_copies {
            return;
        }
        let Some(turn_before) = copy.position.checked_sub(1) else { return };
        for (index, watchpoint) in self.goal.watchpoints.iter().enumerate() {
            if watchpoint.cell.lies_in(copy.to, &copy.bytes) {
                self.offer(turn_before, None, || Trigger::Watchpoint(index, CellEvent::Replaced(copy.cause)));
            }
        }
    }

    fn changed_on_gpu(&mut self, _: u64, region: Region, bytes: Range<u32>) {
        for (index, watchpoint) in self.goal.watchpoints.iter().enumerate() {
            if watchpoint.cell.lies_in(region, &bytes) {
                let trigger = || Trigger::Watchpoint(index, CellEvent::ChangedOnGpu);
                self.offer(self.turn_position, None, trigger);
            }
        }
    }

    fn fault(&mut self, fault: &Fault) {
        let is_wanted = match self.goal.event {
            // Every scan reads lanes that are not there, and drops what it gets.
            Some(Event::Fault) => !matches!(fault.cause, Cause::InactiveLane { .. }),
            Some(Event::Nan) => matches!(fault.cause, Cause::Nan { .. } | Cause::Domain { .. }),
            _ => false,
        };
        if is_wanted {
            self.offer(fault.position, Some(fault.thread), || Trigger::Fault(describe_fault(&fault.cause)));
        }
    }

    fn barrier(&mut self, _: &Barrier) {
        self.offer_event(Event::BarrierRelease, self.turn_position);
    }

    fn frame_changed(&mut self, position: u64, frame: Option<u32>) {
        if let Some(frame) = frame {
            self.offer_event(Event::FrameStart(frame), position);
        }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch = Some(launch.clone());
        self.offer_event(Event::LaunchStart, launch.start);
        if let Some(place) = launch.span {
            self.offer_event(Event::LaunchFrom(place), launch.start);
        }
    }

    fn launch_ended(&mut self, _: u64) {
        if self.is_forward() && self.goal.within_group.is_some() {
            self.has_left_group = true;
        }
    }

    fn group_began(&mut self, position: u64, group: u64) {
        // This stretch holds the group's start, so no earlier one holds any of the group.
        if !self.is_forward() && self.goal.within_group == Some(group) {
            self.has_left_group = true;
        }
        self.offer_event(Event::GroupStart, position);
    }

    fn group_ended(&mut self, _: u64, group: u64) {
        if self.is_forward() && self.goal.within_group == Some(group) {
            self.has_left_group = true;
        }
    }
}
