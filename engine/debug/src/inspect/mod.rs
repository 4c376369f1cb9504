//! What there is to see at one position: calls, variables, warps and memory. Always a window, never a whole launch.

mod editor;
mod roster;
mod table;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use warpscope_base::machine::{Frame, HOST, LaunchInfo, RegionInfo, ThreadStatus, Variable};
use warpscope_base::source::{Line, Span};
use warpscope_base::value::Value;

pub use self::editor::WarpMark;
pub use self::roster::Entry;
pub use self::table::{Row, TABLE_ROWS, Table};
use crate::cell::{self, Cell, Workgroup};
use crate::debugger::{Debugger, ExecutionPoint};
use crate::expression::Evaluated;
use crate::expression::tree::{Listing, Path};
use crate::tape::{Outcome, Pace};
use crate::touches::Touches;

const MOST_CALLS: usize = 64;
const LOG_LINES: usize = 200;
/// A depth at which no thread has a frame, so that a scope there has no locals.
const OUTSIDE_ALL_CALLS: usize = usize::MAX;
/// The cells of one answer to [`Debugger::cells`], with padding counted.
pub const MEMORY_PAGE: u32 = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub function: String,
    pub span: Span,
    pub line: Line,
    pub is_host: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    pub point: ExecutionPoint,
    pub launch: Option<LaunchInfo>,
    /// "thread 5", or "the CPU".
    pub who: String,
    pub status: ThreadStatus,
    /// Innermost first; under a kernel, the host's calls that launched it.
    pub calls: Vec<Call>,
    pub table: Table,
    /// The followed thread's, in the chosen call.
    pub locals: Vec<Variable>,
    pub globals: Vec<Variable>,
    pub watches: Vec<Result<Evaluated, String>>,
    /// Values to show at the ends of lines.
    pub inline: Vec<(Line, String)>,
    pub warps: Vec<WarpMark>,
    pub touches: Touches,
    pub regions: Vec<RegionInfo>,
    /// The last lines printed so far.
    pub log: Vec<String>,
    /// The machine's variables are registers.
    pub has_registers: bool,
}

impl Inspection {
    /// Otherwise each thread takes its own turns.
    pub fn has_warps(&self) -> bool {
        self.launch.as_ref().is_none_or(|launch| launch.warp_size > 1)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellValue {
    pub cell: Cell,
    pub name: String,
    pub value: Value,
}

/// One frame of the stack that the user sees, which joins a kernel's thread to the CPU that launched it.
struct StackEntry {
    thread: u64,
    /// Counted from that thread's innermost frame.
    depth: usize,
    frame: Frame,
}

impl Debugger {
    /// `call` is an index of [`Inspection::calls`].
    pub async fn inspect(
        &mut self,
        call: usize,
        watches: &[String],
        pace: &mut dyn Pace,
    ) -> Outcome<Inspection> {
        let touches = self.touches(pace).await?;
        let point = self.execution_point(pace).await?;
        let machine = self.machine();
        let regions = cell::regions(machine);
        let stack = self.stack(self.thread);

        // There is no such call at the end of a run, where the CPU's fields are all that is left to see.
        let chosen = stack.get(call);
        let (thread, depth) = chosen.map_or((self.thread, 0), |entry| (entry.thread, entry.depth));
        let scope = self.scope(&regions, thread, depth);
        let log = machine.log();

        Ok(Inspection {
            point,
            launch: machine.launch().as_deref().cloned(),
            who: self.thread_name(self.thread),
            status: self.status(self.thread),
            calls: stack.iter().map(|entry| self.call(entry)).collect(),
            table: self.table(thread, depth, watches, &regions),
            locals: chosen.map(|entry| entry.frame.variables.clone()).unwrap_or_default(),
            globals: machine.globals(chosen.map_or(HOST, |entry| entry.thread)),
            watches: watches.iter().map(|text| scope.evaluate_text(text)).collect(),
            inline: chosen.map(|entry| self.inline_values(&entry.frame)).unwrap_or_default(),
            warps: self.warp_marks(),
            touches,
            regions: self.known_regions(),
            log: log[log.len().saturating_sub(LOG_LINES)..].to_vec(),
            has_registers: machine.has_registers(),
        })
    }

    /// Those of any thread, as [`Inspection::calls`] has the followed one's. Empty unless it is in progress.
    pub async fn calls(&mut self, thread: u64, pace: &mut dyn Pace) -> Outcome<Vec<Call>> {
        self.here(pace).await?;
        let stack = self.stack(thread);
        let is_in_progress = stack.first().is_some_and(|innermost| innermost.thread == thread);
        Ok(if is_in_progress { stack.iter().map(|entry| self.call(entry)).collect() } else { Vec::new() })
    }

    /// A window of a variable's parts, as a thread sees it in one of its [`Self::calls`]. With no such call, it sees
    /// what lies outside them all.
    pub async fn browse(
        &mut self,
        thread: u64,
        call: usize,
        path: &Path,
        window: Range<u32>,
        pace: &mut dyn Pace,
    ) -> Outcome<Result<Listing, String>> {
        let regions = cell::regions(self.here(pace).await?);
        let stack = self.stack(thread);
        let (thread, depth) =
            stack.get(call).map_or((thread, OUTSIDE_ALL_CALLS), |entry| (entry.thread, entry.depth));
        Ok(self.scope(&regions, thread, depth).list(path, window))
    }

    /// What has been printed so far, from a line on.
    pub async fn log(&mut self, from: usize, pace: &mut dyn Pace) -> Outcome<Vec<String>> {
        Ok(self.here(pace).await?.log().iter().skip(from).cloned().collect())
    }

    /// A page of a region's cells from a byte offset on, without padding. Empty where it does not exist now.
    pub async fn cells(&mut self, name: &str, from: u32, pace: &mut dyn Pace) -> Outcome<Vec<CellValue>> {
        let regions = cell::regions(self.here(pace).await?);
        // Outside a launch there is no workgroup memory, and so no owner that counts.
        let launch = self.machine().launch().map_or(0, |launch| launch.index);
        let owner = Workgroup { launch, index: self.followed_group() };
        let Some(region) = regions.iter().find(|region| cell::label(region) == name) else {
            return Ok(Vec::new());
        };
        let Some(words) = self.machine().read_latest(region.region, owner.index) else {
            return Ok(Vec::new());
        };

        let unit = cell::unit(region);
        let from = from.max(cell::first_byte(region));
        let offsets = (from / unit * unit..region.bytes).step_by(unit as usize).take(MEMORY_PAGE as usize);
        let cell_at = |offset| {
            let size = if region.texture.is_some() { unit } else { cell::scalar_at(region, offset)?.size() };
            Some(CellValue {
                cell: Cell::new(region.region, offset, size, owner),
                name: cell::name(region, offset, size),
                value: cell::value(region, &words, offset, size),
            })
        };
        Ok(offsets.filter_map(cell_at).collect())
    }

    fn status(&self, thread: u64) -> ThreadStatus {
        match self.machine().next() {
            None => ThreadStatus::Done,
            Some(turn) if turn.lanes.contains(thread) => ThreadStatus::Running,
            Some(_) => self.machine().thread(thread).status,
        }
    }

    fn call(&self, StackEntry { thread, frame, .. }: &StackEntry) -> Call {
        Call {
            function: frame.function.clone(),
            span: frame.span,
            line: Line::of(&self.sources, frame.span),
            is_host: *thread == HOST,
        }
    }

    /// A thread's frames, innermost first, and then the CPU's.
    fn stack(&self, thread: u64) -> Vec<StackEntry> {
        let machine = self.machine();
        let entries_of = |thread| {
            let frames = machine.stack(thread).into_iter().enumerate();
            frames.map(move |(depth, frame)| StackEntry { thread, depth, frame })
        };
        let mut stack: Vec<StackEntry> = entries_of(thread).collect();
        if thread != HOST {
            stack.extend(entries_of(HOST));
        }
        stack.truncate(MOST_CALLS);

        // A thread that is masked off is shown where its warp is, or steps by warp would seem not to move.
        let state = machine.thread(thread);
        if state.status == ThreadStatus::MaskedOff
            && let Some(span) = state.span
            && let Some(innermost) = stack.first_mut()
        {
            innermost.frame.span = span;
        }
        // The host has run its `Dispatch` and stands after it, but to the user it is still inside.
        if let Some(span) = machine.launch().and_then(|launch| launch.span)
            && let Some(caller) = stack.iter_mut().find(|entry| entry.thread == HOST)
        {
            caller.frame.span = span;
        }
        stack
    }
}
