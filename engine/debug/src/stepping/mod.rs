//! Every way to move through a run, forward and back. None changes the schedule: a move only says where to stop.
//!
//! Most moves are a search for a [`Goal`], and then a landing on what it found.

mod arrival;
mod jumps;
mod steps;

use serde::{Deserialize, Serialize};
use warpscope_base::finding::Moment;
use warpscope_base::source::{Line, Span};

pub(crate) use self::arrival::line_of;
pub use self::arrival::{Arrival, StopReason};
use crate::cell::Cell;
use crate::debugger::Debugger;
use crate::search::{self, ALL_THREADS, Event, Found, Goal};
use crate::stops::{ArmedBreakpoint, Stops, Watchpoint};
use crate::tape::{Interruption, Outcome, Pace};

/// The position of a run's end, for a seek.
const END: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Forward,
    Back,
}

impl Direction {
    /// The end of the run that it leads to.
    fn limit(self) -> u64 {
        match self {
            Self::Forward => END,
            Self::Back => 0,
        }
    }

    fn advance(self, from: u64, count: u64) -> u64 {
        match self {
            Self::Forward => from.saturating_add(count),
            Self::Back => from.saturating_sub(count),
        }
    }

    fn preposition(self) -> &'static str {
        match self {
            Self::Forward => "after",
            Self::Back => "before",
        }
    }
}

/// Whose statements a step counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    #[default]
    Thread,
    Warp,
    Workgroup,
    /// Anybody's: one turn of the machine.
    Instruction,
    /// One cycle. On a machine that counts none, the same as `Instruction`.
    Cycle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Depth {
    Into,
    Over,
    Out,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Move {
    Step(Direction, Depth, Unit),
    /// To where the last warp of a workgroup reaches a barrier.
    Barrier(Direction),
    /// To the first statement of a workgroup.
    Workgroup(Direction),
    Launch(Direction),
    /// To a line, in the followed thread if it gets there, else in any.
    Line(Direction, Line),
    Continue(Direction),
    /// Continues for at most so many turns, or cycles where there are any.
    Play(Direction, u64),
    /// Forward, the first of the run; back, the last before here.
    Nan(Direction),
    /// To an access out of bounds, a division by zero or a NaN.
    Fault(Direction),
    /// Where a session starts: at the first breakpoint, or else the first kernel.
    Open,
    /// To a position.
    Seek(u64),
    Moment(Moment),
    /// The same, or if the thread is not in progress there, to its first statement in that launch.
    Thread(Moment),
    /// To the first statement of an animation's frame.
    Frame(u32),
    /// Follows a thread, going to its first statement unless its workgroup is in progress.
    Follow(u64),
    /// The same, for an id as typed: `70000` or `12, 5`.
    FollowId(String),
    /// To the store that gave a cell its present value.
    Writer(Cell),
    /// To the first statement of the first launch from a place, such as a step of a launch file.
    LaunchFrom(Span),
    Leg(Leg),
}

/// A part of a long [`Move::Continue`], for a caller that has other things to do on the way. It is over where it
/// [halts](Arrival::halts).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leg {
    pub direction: Direction,
    pub turns: u64,
    /// A breakpoint where the user stands counts, as on a run's first statement.
    pub counts_here: bool,
    /// It also stops where [`Move::Fault`] does.
    pub stops_at_faults: bool,
    /// The thread to stop in, where several would do: the one that was followed before the first leg.
    pub preferred_thread: u64,
}

impl Debugger {
    /// If the user stops a long move forward, it ends where it had got to.
    pub async fn go(&mut self, to: &Move, stops: &Stops, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let armed =
            stops.breakpoints.iter().map(|breakpoint| ArmedBreakpoint::new(breakpoint, &self.sources));
        let relies_on_breakpoints =
            matches!(to, Move::Continue(_) | Move::Play(..) | Move::Open | Move::Leg(_));
        let breakpoints: Vec<ArmedBreakpoint> = match armed.collect() {
            Ok(breakpoints) => breakpoints,
            Err(problem) if relies_on_breakpoints => return Ok(Arrival::new(StopReason::Refused, problem)),
            // A mistyped condition must not keep the user from stepping.
            Err(_) => Vec::new(),
        };

        self.checkpoint_here(pace).await?;
        let unpacked = |watchpoint: &Watchpoint| Watchpoint {
            cell: self.unpacked(watchpoint.cell),
            ..watchpoint.clone()
        };
        let watchpoints: Vec<Watchpoint> = stops.watchpoints.iter().map(unpacked).collect();
        let stops = Goal { breakpoints: &breakpoints, watchpoints: &watchpoints, ..self.empty_goal() };

        match self.make_move(to, stops, pace).await {
            Err(Interruption::Cancelled) => Ok(self.pause()),
            outcome => outcome,
        }
    }

    /// `stops` holds the user's breakpoints and watchpoints, for the moves that heed them.
    async fn make_move(&mut self, to: &Move, stops: Goal<'_>, pace: &mut dyn Pace) -> Outcome<Arrival> {
        match *to {
            Move::Step(direction, depth, unit) => self.step(direction, depth, unit, stops, pace).await,
            Move::Barrier(direction) => self.go_to_barrier(direction, pace).await,
            Move::Workgroup(direction) => {
                self.go_to_start(direction, Event::GroupStart, "workgroup", pace).await
            }
            Move::Launch(direction) => self.go_to_start(direction, Event::LaunchStart, "launch", pace).await,
            Move::Fault(direction) => self.go_to_event(direction, Event::Fault, "fault", pace).await,
            Move::Nan(Direction::Back) => self.go_to_event(Direction::Back, Event::Nan, "NaN", pace).await,
            Move::Nan(Direction::Forward) => self.go_to_first_nan(pace).await,
            Move::Line(direction, line) => self.go_to_line(direction, line, pace).await,
            Move::Continue(direction) => self.continue_to(direction.limit(), stops, pace).await,
            Move::Play(direction, count) => {
                let limit = self.position_after(direction, count, pace).await?;
                self.continue_to(limit, stops, pace).await
            }
            Move::Leg(leg) => self.continue_leg(leg, stops, pace).await,
            Move::Open => self.open(stops, pace).await,
            Move::Seek(position) => self.seek(position, pace).await,
            Move::Moment(moment) => self.go_to_moment(moment, pace).await,
            Move::Thread(Moment { position, thread }) => {
                self.seek(position, pace).await?;
                self.follow(thread, pace).await
            }
            Move::LaunchFrom(place) => self.go_to_launch_from(place, pace).await,
            Move::Frame(frame) => self.go_to_frame(frame, pace).await,
            Move::Follow(thread) => self.follow(thread, pace).await,
            Move::FollowId(ref id) => self.follow_id(id, pace).await,
            Move::Writer(cell) => self.go_to_writer(cell, pace).await,
        }
    }

    /// Ends a move that the user stopped. A search back is at some checkpoint then, which is no place to be left.
    fn pause(&mut self) -> Arrival {
        if self.tape.position() > self.position {
            self.position = self.tape.position();
            self.follow_turn();
        }
        Arrival::new(StopReason::Paused, "paused")
    }

    /// One that nothing meets.
    pub(crate) fn empty_goal<'a>(&self) -> Goal<'a> {
        Goal {
            turn: None,
            event: None,
            breakpoints: &[],
            watchpoints: &[],
            stopped_threads: ALL_THREADS,
            skips_copies: false,
            symbols: self.symbols.clone(),
            within_group: None,
            preferred_thread: self.thread,
        }
    }

    fn event_goal<'a>(&self, event: Event) -> Goal<'a> {
        Goal { event: Some(event), ..self.empty_goal() }
    }

    /// Searches away from where the user stands. For a search back within a group, the tape must be there too.
    async fn find(&mut self, direction: Direction, goal: &Goal<'_>, pace: &mut dyn Pace) -> Outcome<Found> {
        if direction == Direction::Forward {
            return search::after(&mut self.tape, goal, self.position, pace).await;
        }
        let earliest = match self.machine().launch() {
            Some(launch) if goal.within_group.is_some() => launch.start,
            _ => 0,
        };
        search::backward(&mut self.tape, goal, earliest..self.position, pace).await
    }

    /// The position so many turns away, or cycles where there are any.
    async fn position_after(
        &mut self,
        direction: Direction,
        count: u64,
        pace: &mut dyn Pace,
    ) -> Outcome<u64> {
        let Some(mut cycle) = self.machine().cycles() else {
            return Ok(direction.advance(self.position, count));
        };
        if direction == Direction::Back {
            self.tape.seek_cycle(cycle, pace).await?;
            // From inside a cycle, the first stop back is its own start.
            let is_inside_cycle = self.tape.position() < self.position;
            if is_inside_cycle {
                cycle += 1;
            }
        }
        self.tape.seek_cycle(direction.advance(cycle, count), pace).await?;
        Ok(self.tape.position())
    }
}
