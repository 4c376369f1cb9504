//! Gathers the data of the debugger's charts, and knows what a click on one means. `warpscope_charts` draws them.

mod arrows;
mod columns;
mod pointer;
mod space;
mod surroundings;
mod timeline;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use warpscope_base::finding::Moment;
use warpscope_base::machine::{LaunchInfo, RegionInfo};
use warpscope_base::words::suggest;
use warpscope_charts::heatmap::Heatmap;
pub use warpscope_charts::heatmap::{Mark, Window};

pub use self::arrows::Arrows;
pub use self::pointer::Target;
use crate::cell::{self, Cell, Workgroup};
use crate::debugger::Debugger;
use crate::expression::find_memory;
use crate::tape::{Outcome, Pace};

const MOST_ROWS: u32 = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum View {
    /// Threads against time, by source line.
    Lines,
    /// Threads against time, by state.
    States,
    /// A region's addresses against time, by value.
    Values(String),
    /// The same, by reads, writes and atomics.
    Accesses(String),
    /// An expression, for threads against time.
    Variable(String),
    /// Every register of each thread against time.
    Registers,
    /// The launch's threads now, in its own dimensions.
    Grid,
    /// A region now: a texture's mip level as a picture, a buffer as rows of cells.
    Memory(String, u32),
}

impl View {
    pub fn is_timeline(&self) -> bool {
        !matches!(self, Self::Grid | Self::Memory(..))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub view: View,
    /// `None` for the surroundings of the followed thread.
    pub window: Option<Window>,
    /// On a machine that counts cycles, time is in those and not in turns.
    pub by_cycle: bool,
}

/// What the rows, or for a picture the points, of a chart stand for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Subject {
    #[default]
    Nothing,
    /// So many threads, once or once for each register.
    Threads(u64),
    /// The threads of a launch by place; `wrap` is the width of the rows of a launch of one dimension.
    Grid { launch: Box<LaunchInfo>, wrap: Option<u64> },
    /// The cell at `(x, y)` is `x * x_stride + y * y_stride` bytes after `first`.
    Cells { region: RegionInfo, first: Cell, x_stride: u32, y_stride: u32 },
}

/// A heatmap, and the way from each of its cells back to the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub heatmap: Heatmap,
    subject: Subject,
    /// For a timeline: the position at which each column starts.
    positions: Vec<u64>,
    /// For a timeline: the launches in view, which name its threads.
    launches: Vec<LaunchInView>,
    /// By the index of a cell that shows a line or an access: the very turn and thread that it was made from, since
    /// one cell may stand for many of both.
    witnesses: BTreeMap<u32, Moment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct LaunchInView {
    positions: Range<u64>,
    /// Without its regions.
    info: LaunchInfo,
}

impl Chart {
    fn new(heatmap: Heatmap, subject: Subject) -> Self {
        Self { heatmap, subject, ..Self::default() }
    }

    fn refusal(problem: impl Into<String>) -> Self {
        let mut chart = Self::default();
        chart.heatmap.problem = Some(problem.into());
        chart
    }

    fn set_witnessed(&mut self, column: u32, row: u32, mark: Mark, witness: Moment) {
        self.heatmap.set(column, row, mark);
        self.witnesses.insert(self.heatmap.cell_index(column, row), witness);
    }

    fn witness(&self, column: u32, row: u32) -> Option<Moment> {
        self.witnesses.get(&self.heatmap.cell_index(column, row)).copied()
    }
}

/// Of the stretches of `size` units from 0 on, the one that holds a unit.
fn page(unit: u64, size: u64) -> Range<u64> {
    let start = unit - unit % size;
    start..start + size
}

impl Debugger {
    pub async fn chart(&mut self, request: &Request, pace: &mut dyn Pace) -> Outcome<Chart> {
        self.checkpoint_here(pace).await?;
        let mut chart = match &request.view {
            View::Grid => self.grid(request.window.as_ref()),
            View::Memory(name, level) => self.memory(name, *level, request.window.as_ref()),
            _ => self.timeline(request, pace).await?,
        };
        chart.heatmap.measure();
        Ok(chart)
    }

    /// By its label, or by a member's name if it has none of its own.
    pub(crate) fn region_named(&self, name: &str) -> Result<RegionInfo, String> {
        let regions = self.known_regions();
        let labels: Vec<String> = regions.iter().map(cell::label).collect();
        if let Some(index) = labels.iter().position(|label| label == name) {
            return Ok(regions[index].clone());
        }
        if let Some(memory) = find_memory(&regions, name) {
            return Ok(memory.region.clone());
        }
        let advice = suggest(name, labels.iter().map(String::as_str));
        Err(format!("no kernel has memory named `{name}`; {advice}"))
    }

    /// The first cell of a region, for the followed group.
    fn first_cell(&self, region: &RegionInfo) -> Cell {
        // A run without launches has no workgroup memory, and so no owner that counts.
        let launch = self.nearest_launch().map_or(0, |launch| launch.index);
        Cell::new(region.region, 0, cell::unit(region), Workgroup { launch, index: self.followed_group() })
    }
}
