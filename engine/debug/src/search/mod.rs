//! Finds the next or the last position at which something happens, by listening to a replay.

mod finder;

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use warpscope_base::command::REFERENCE_TABLE;
use warpscope_base::layout::Scalar;
use warpscope_base::machine::HOST;
use warpscope_base::observer::Cause;
use warpscope_base::source::{Line, Span};
use warpscope_base::symbols::Symbols;

use self::finder::Finder;
use crate::stepping::Direction;
use crate::stops::{ArmedBreakpoint, Watchpoint};
use crate::tape::{Outcome, Pace, Tape};

/// The turns that a search back replays first.
const FIRST_STRETCH: u64 = 256;

/// Admits the turns that any of some threads take part in.
#[derive(Clone)]
pub(crate) struct TurnFilter {
    pub threads: RangeInclusive<u64>,
    /// The turn is inside fewer calls than this.
    pub depth_below: u32,
    /// The turn's statement starts in this.
    pub line: Option<Span>,
}

impl TurnFilter {
    pub const ANY_DEPTH: u32 = u32::MAX;

    pub fn of(threads: RangeInclusive<u64>) -> Self {
        Self { threads, depth_below: Self::ANY_DEPTH, line: None }
    }

    pub fn of_thread(thread: u64) -> Self {
        Self::of(thread..=thread)
    }
}

/// The CPU too, whose number is the greatest.
pub(crate) const ALL_THREADS: RangeInclusive<u64> = 0..=HOST;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Event {
    BarrierRelease,
    GroupStart,
    LaunchStart,
    /// Of one that was launched at a place.
    LaunchFrom(Span),
    FrameStart(u32),
    Nan,
    Fault,
}

/// What a search looks for: whichever of these it meets first.
#[derive(Clone)]
pub(crate) struct Goal<'a> {
    pub turn: Option<TurnFilter>,
    pub event: Option<Event>,
    pub breakpoints: &'a [ArmedBreakpoint],
    pub watchpoints: &'a [Watchpoint],
    /// Watchpoints do not stop for a launch's copies and clears.
    pub skips_copies: bool,
    /// The threads that breakpoints and watchpoints stop.
    pub stopped_threads: RangeInclusive<u64>,
    /// For the breakpoints' conditions.
    pub symbols: Rc<dyn Symbols>,
    /// The search does not leave this group of the launch in progress.
    pub within_group: Option<u64>,
    /// The thread to name where several would do.
    pub preferred_thread: u64,
}

impl Goal<'_> {
    pub fn has_stops(&self) -> bool {
        !self.breakpoints.is_empty() || !self.watchpoints.is_empty()
    }
}

/// Which part of its goal a hit meets.
pub(crate) enum Trigger {
    /// The turn, or an event that needs no words.
    Reached,
    Breakpoint {
        line: Line,
        /// Why its condition could not be evaluated.
        problem: Option<String>,
    },
    /// With an index of [`Goal::watchpoints`].
    Watchpoint(usize, CellEvent),
    /// A fault or a NaN, in words that follow a thread's name.
    Fault(String),
}

/// What happens to a watched cell.
#[derive(Clone, Copy)]
pub(crate) enum CellEvent {
    Read(Span),
    Store(Span),
    Created(Span),
    /// It comes after the turn of its hit, and before the next.
    Input,
    /// A step of the launch copies to it or clears it. That comes after the turn too.
    Replaced(Span),
    ChangedOnGpu,
}

pub(crate) struct Hit {
    pub position: u64,
    /// `None` for whoever takes the turn.
    pub thread: Option<u64>,
    pub trigger: Trigger,
}

#[derive(Default)]
pub(crate) struct Found {
    pub hit: Option<Hit>,
    /// The first and last turns heard of the threads of [`Goal::turn`], at any depth and line.
    pub own_turns: Option<RangeInclusive<u64>>,
}

/// The first hit among `wanted`, listening from position `from`. The tape is left where the search ended.
pub(crate) async fn forward(
    tape: &mut Tape,
    goal: &Goal<'_>,
    from: u64,
    wanted: Range<u64>,
    pace: &mut dyn Pace,
) -> Outcome<Found> {
    let end = wanted.end;
    let mut finder = Finder::new(goal, wanted, Direction::Forward);
    finder.listen(tape, from..end, pace).await?;
    Ok(finder.found)
}

/// The first hit at or after a position.
pub(crate) async fn first_from(
    tape: &mut Tape,
    goal: &Goal<'_>,
    position: u64,
    pace: &mut dyn Pace,
) -> Outcome<Option<Hit>> {
    Ok(forward(tape, goal, position, position..u64::MAX, pace).await?.hit)
}

/// The first hit after a position.
pub(crate) async fn after(
    tape: &mut Tape,
    goal: &Goal<'_>,
    position: u64,
    pace: &mut dyn Pace,
) -> Outcome<Found> {
    // It listens to the turn at `position` too: a launch or a group that begins next is announced during that.
    forward(tape, goal, position, position + 1..u64::MAX, pace).await
}

/// The last hit among `wanted`. It replays from one checkpoint to the next, going back until one stretch has a hit.
pub(crate) async fn backward(
    tape: &mut Tape,
    goal: &Goal<'_>,
    wanted: Range<u64>,
    pace: &mut dyn Pace,
) -> Outcome<Found> {
    let earliest = wanted.start;
    // Most hits are close, and a short first stretch makes the seek leave a checkpoint there.
    let mut stretch = wanted.end.saturating_sub(FIRST_STRETCH).max(earliest)..wanted.end;
    let mut finder = Finder::new(goal, wanted, Direction::Back);
    while stretch.end > earliest && !finder.has_result() {
        finder.listen(tape, stretch.clone(), pace).await?;
        let checkpoint = tape.checkpoint_before(stretch.start.saturating_sub(1));
        stretch = checkpoint.max(earliest)..stretch.start;
    }
    Ok(finder.found)
}

/// What a faulting thread does, to follow its name.
pub(crate) fn describe_fault(cause: &Cause) -> String {
    let list = |numbers: &[f64]| {
        let texts: Vec<String> = numbers.iter().map(|number| Scalar::F64.text(number.to_bits())).collect();
        texts.join(", ")
    };
    let verb = |is_store: bool| if is_store { "stores to" } else { "reads" };
    match *cause {
        Cause::OutOfBounds { variable: REFERENCE_TABLE, .. } => {
            "uses an array or an object that is null".into()
        }
        Cause::OutOfBounds { variable, index, length, is_store, .. } => {
            format!("{} element {index} of `{variable}`, which has {length}", verb(is_store))
        }
        Cause::ViewOutOfBounds { variable, offset, is_store, .. } => {
            format!("{} `{variable}` through a view at byte {offset} that does not fit", verb(is_store))
        }
        Cause::TexelOutOfBounds { variable, at: [x, y, z], is_store, .. } => {
            format!("{} texel ({x}, {y}, {z}), outside `{variable}`", verb(is_store))
        }
        Cause::BarrierDivergence { .. } => "waits at a barrier that some of its workgroup never reach".into(),
        Cause::InactiveLane { lane, .. } => format!("reads lane {lane} of its subgroup, which takes no part"),
        Cause::Number(_) => "makes a number that a GPU may get wrong".into(),
        Cause::DivisionByZero { .. } => "divides by zero".into(),
        Cause::Nan { operation, operands } => format!("makes a NaN: `{operation}` of {}", list(operands)),
        Cause::Domain { function, arguments, rule } => {
            format!("calls `{function}({})`, which is not defined: it needs {rule}", list(arguments))
        }
    }
}
