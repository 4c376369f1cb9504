//! The end of every move: standing at a position, choosing whom to follow there, and saying why.

use serde::{Deserialize, Serialize};
use warpscope_base::machine::{HOST, ThreadStatus};
use warpscope_base::source::{FileId, Sources, Span};

use crate::cell::Cell;
use crate::debugger::Debugger;
use crate::search::{CellEvent, Goal, Hit, Trigger};
use crate::stops::Watchpoint;
use crate::tape::{Outcome, Pace};

/// Why a move ended where it did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StopReason {
    /// It got to the statement, position or thread that it was asked for.
    #[default]
    Reached,
    Breakpoint,
    /// A watched cell, or the one whose writer was asked for, is accessed here.
    Watchpoint,
    /// A thread faults or meets a NaN here, or a fault ended the run.
    Fault,
    StartOfRecording,
    EndOfRun,
    /// The user stopped it.
    Paused,
    /// The run has no such place.
    NotFound,
    /// Something that the user typed is wrong, so it did not start.
    Refused,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub reason: StopReason,
    /// The reason in words, if it is not plain. Code is in backticks.
    pub message: Option<String>,
    /// The cell that it is about.
    pub cell: Option<Cell>,
    /// Of a store to that. The step may be another statement's: a `return` also makes its caller's store.
    pub store: Option<Span>,
}

impl Arrival {
    pub(crate) fn new(reason: StopReason, message: impl Into<String>) -> Self {
        Self { reason, message: Some(message.into()), cell: None, store: None }
    }

    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self::new(StopReason::NotFound, message)
    }

    /// Something stopped it that should stop play too.
    pub fn halts(&self) -> bool {
        self.reason != StopReason::Reached
    }
}

impl Debugger {
    /// Goes to a position. It keeps to the followed thread while that is alive, and else follows the turn.
    pub(super) async fn seek(&mut self, position: u64, pace: &mut dyn Pace) -> Outcome<Arrival> {
        self.tape.seek(position, pace).await?;
        self.position = self.tape.position();
        if !self.is_alive(self.thread) {
            self.follow_turn();
        }
        Ok(match self.tape.ending_here() {
            Some(Ok(())) => {
                Arrival::new(StopReason::EndOfRun, "the run has ended; go back from here to see how")
            }
            Some(Err(fault)) => {
                Arrival::new(StopReason::Fault, format!("the run stopped here: {}", fault.message))
            }
            None => Arrival::default(),
        })
    }

    /// Goes to a position, and follows whoever has the turn there.
    pub(crate) async fn seek_and_follow(&mut self, position: u64, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let arrival = self.seek(position, pace).await?;
        self.follow_turn();
        Ok(arrival)
    }

    /// A thread of the launch in progress that has started, and not ended.
    fn is_alive(&self, thread: u64) -> bool {
        thread != HOST
            && self.launch_has(thread)
            && !matches!(self.machine().thread(thread).status, ThreadStatus::NotStarted | ThreadStatus::Done)
    }

    pub(super) fn launch_has(&self, thread: u64) -> bool {
        self.machine().launch().is_some_and(|launch| thread < launch.thread_count())
    }

    pub(super) fn at_start_of_recording(&self) -> Arrival {
        let message = match &self.starts_at {
            Some(place) => format!("the recording starts here, at {place}"),
            None => "this is the start of the run".into(),
        };
        Arrival::new(StopReason::StartOfRecording, message)
    }

    /// Goes to a hit of a search for `goal`, and says why it is one.
    pub(crate) async fn land(&mut self, hit: Hit, goal: &Goal<'_>, pace: &mut dyn Pace) -> Outcome<Arrival> {
        // An input comes between two turns, and the user should see the value that it gave.
        let is_after_turn =
            matches!(hit.trigger, Trigger::Watchpoint(_, CellEvent::Input | CellEvent::Replaced(_)));
        let position = if is_after_turn { hit.position + 1 } else { hit.position };
        let arrival = self.seek_and_follow(position, pace).await?;
        if let Some(thread) = hit.thread {
            self.thread = thread;
        }

        let who = self.thread_name(self.thread);
        Ok(match hit.trigger {
            Trigger::Reached => arrival,
            Trigger::Breakpoint { line, problem } => {
                let message = match problem {
                    None => format!("{who} reached the breakpoint on line {}", line.number),
                    Some(problem) => {
                        format!("the condition on line {} fails for {who}: {problem}", line.number)
                    }
                };
                Arrival::new(StopReason::Breakpoint, message)
            }
            Trigger::Watchpoint(index, event) => {
                let message = self.describe_cell_event(&goal.watchpoints[index], event);
                let store = if let CellEvent::Store(span) = event { Some(span) } else { None };
                Arrival { store, ..Arrival::new(StopReason::Watchpoint, message) }
            }
            Trigger::Fault(what) => Arrival::new(StopReason::Fault, format!("{who} {what}")),
        })
    }

    /// At its position. The cell goes by the name that it has here, which a swap of arrays may have changed.
    fn describe_cell_event(&self, watched: &Watchpoint, event: CellEvent) -> String {
        let who = self.thread_name(self.thread);
        // An array that `new` is about to make has no name yet.
        let name = self.cell_name(watched.cell).unwrap_or_else(|| watched.name.clone());
        let place = |span: Span| match self.machine().frame() {
            Some(frame) => format!("on {}, in frame {frame}", line_of(&self.sources, span)),
            None => format!("on {}", line_of(&self.sources, span)),
        };

        let sentence = match event {
            CellEvent::Read(span) => format!("{who} reads `{name}` {}", place(span)),
            CellEvent::Store(span) => format!("{who} writes `{name}` {}", place(span)),
            CellEvent::Created(span) => {
                return format!(
                    "nothing has written `{}` since `new` made it zero {}",
                    watched.name,
                    place(span)
                );
            }
            CellEvent::Input => {
                format!("`{name}` is given its value by the launch or a control, just before this step")
            }
            CellEvent::Replaced(span) => {
                format!("the launch overwrites `{name}` {}, just before this step", place(span))
            }
            CellEvent::ChangedOnGpu => format!(
                "`{name}` changes in work that the GPU does after this step; only the simulator can show the store"
            ),
        };

        let final_array = array_of(&watched.name);
        if array_of(&name) == final_array {
            sentence
        } else {
            format!("{sentence}; that array ends up as `{final_array}`")
        }
    }
}

/// "line 4", and outside the main file "line 4 of `scan.wgsl`".
pub(crate) fn line_of(sources: &Sources, span: Span) -> String {
    let line = sources.line(span);
    if span.file == FileId::MAIN {
        format!("line {line}")
    } else {
        format!("line {line} of `{}`", sources.file(span.file).name)
    }
}

/// `data` of `data[3].x`, and `image` of `image(4, 2)`.
fn array_of(cell_name: &str) -> &str {
    cell_name.split_once(['[', '(']).map_or(cell_name, |(array, _)| array)
}
