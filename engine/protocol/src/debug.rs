//! The debugger. The engine holds one session, from [`StartDebugging`] to [`StopDebugging`].

use std::ops::Range;

use serde::{Deserialize, Serialize};
use warpscope_base::machine::Schedule;
pub use warpscope_base::source::Line;
use warpscope_base::source::{Project, Span};
pub use warpscope_debug::cell::{self, Cell};
pub use warpscope_debug::expression::{Evaluated, tree};
pub use warpscope_debug::history::{self, History};
pub use warpscope_debug::inspect::{self, CellValue, Inspection};
pub use warpscope_debug::stepping::{Arrival, Depth, Direction, Leg, Move, StopReason, Unit};
pub use warpscope_debug::stops::{self, Breakpoint, Stops, Watchpoint};
pub use warpscope_debug::{ExecutionPoint, chart, export, touches};
use warpscope_launch::Recording;

use crate::run::Device;

crate::asks! {
    StartDebugging => Started,
    StopDebugging => (),
    Go => (Arrival, Inspection),
    Inspect => Inspection,
    Hover => Option<String>,
    ListThreads => Vec<inspect::Entry>,
    ReadCalls => Vec<inspect::Call>,
    Browse => Result<tree::Listing, String>,
    ReadLog => Vec<String>,
    ListStatements => Vec<Span>,
    ReadCells => Vec<CellValue>,
    ReadHistory => History,
    MakeChart => chart::Chart,
    ExportPicture => export::Picture,
}

/// Simulates a recording, and stands at an entrance to it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StartDebugging {
    pub recording: Recording,
    pub entrance: Entrance,
    /// That of a check's rerun. `None` for the usual one.
    pub schedule: Option<Schedule>,
    /// With the GPU, only `[Cpu]` kernels and `simulated_kernels` run on the simulator, where they can be stepped.
    /// If there are none, everything does, and the reply says so.
    pub device: Device,
    /// Where the actions before an entrance run, if no checkpoint of the live run spares that.
    pub skips_on: Device,
    pub simulated_kernels: Vec<(String, u32)>,
    /// It simulates for so long at most, and the rest when a move gets there.
    pub most_milliseconds: Option<f64>,
    /// Likewise, in statements summed over threads. A turn of a whole warp is many of those.
    pub most_steps: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Entrance {
    /// Before the first statement. An animation that has played no frame gets one.
    #[default]
    Start,
    /// Before the first statement of a session that was made before, so that its positions mean the same.
    Again { skipped: Option<u32> },
    /// At the first statement of a frame. One that has not been played is played.
    Frame(u32),
    /// At the store that gave its final value to the cell at a byte of an output.
    Writer {
        output: String,
        offset: u32,
        /// The cell was picked in the live run, so the replay must give the value that is there.
        is_picked: bool,
    },
    /// At the first statement of a dispatch, by its index in a [`DispatchList`](crate::capture::DispatchList).
    Dispatch(u32),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Started {
    /// What the session is of.
    pub recording: Recording,
    /// For a session that starts from a checkpoint: the actions before it, which it cannot step into.
    pub skipped: Option<u32>,
    /// The same in words: "frame 12".
    pub starts_at: Option<String>,
    /// The actions that do not fit the program as it is now, each as "the press of `Add`".
    pub dropped: Vec<String>,
    pub has_frames: bool,
    pub device: Device,
    pub point: ExecutionPoint,
    /// For an entrance that is a move.
    pub arrival: Option<Arrival>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StopDebugging;

/// Moves, and then looks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Go {
    pub to: Move,
    pub stops: Stops,
    pub watches: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inspect {
    /// An index of [`Inspection::calls`].
    pub frame: usize,
    pub watches: Vec<String>,
}

/// The value of an expression that stands in the source, as Markdown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hover {
    /// The chosen one of [`Inspection::calls`].
    pub frame: usize,
    pub at: Span,
}

/// A short list that covers the launch in progress, and the CPU.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListThreads;

/// The calls of a thread that need not be the followed one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadCalls {
    pub thread: u64,
}

/// A variable, with a window of its parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Browse {
    pub thread: u64,
    /// An index of that thread's [`ReadCalls`].
    pub call: usize,
    pub path: tree::Path,
    pub window: Range<u32>,
}

/// What has been printed so far, from a line on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadLog {
    pub from: usize,
}

/// All that a breakpoint can stop at, in order. It needs no session.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListStatements(pub Project);

/// A page of a region's cells.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadCells {
    pub region: String,
    /// In bytes.
    pub from: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadHistory {
    pub cell: Cell,
    /// The position to list the accesses around, where there are many.
    pub around: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MakeChart(pub chart::Request);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExportPicture(pub export::Export);
