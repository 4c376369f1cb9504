//! Fills a timeline's columns. A window is replayed turn by turn if that is quick, and else sampled.
//!
//! A column shows the machine as it is where the column starts, and over that what happens until the next.

mod marks;

use std::ops::Range;
use std::rc::Rc;

use warpscope_base::layout::Scalar;
use warpscope_base::machine::{LaunchInfo, Region, RegionInfo};
use warpscope_base::source::Sources;
use warpscope_base::symbols::Symbols;
use warpscope_charts::heatmap::{Axis, Mark};

use super::Chart;
use crate::cell;
use crate::expression::Expression;
use crate::summary::Summary;
use crate::tape::{Outcome, Pace, Tape};

/// The longest window that is replayed.
pub(super) const REPLAYED_TURNS: u64 = 200_000;
/// The most checkpoints that a sampled window looks at.
const SAMPLES: u32 = 100;

pub(super) enum Rows {
    /// What each thread is doing.
    Threads,
    /// For each expression, its value in so many threads.
    Expressions {
        expressions: Vec<Expression>,
        threads: u64,
    },
    /// `scalars` has what lies at each row's offset, which is slow to find.
    Values {
        region: RegionInfo,
        scalars: Vec<Option<Scalar>>,
    },
    Accesses(RegionInfo),
}

impl Rows {
    pub fn values(region: RegionInfo, y: &Axis) -> Self {
        let unit = cell::unit(&region);
        let scalars = (0..y.count).map(|row| cell::scalar_at(&region, y.unit(row) as u32 * unit)).collect();
        Self::Values { region, scalars }
    }
}

pub(super) struct Filler<'a> {
    chart: Chart,
    /// The one being filled.
    column: u32,
    rows: Rows,
    sources: &'a Sources,
    symbols: &'a dyn Symbols,
    /// Where groups interleave, the one whose memory is shown. Otherwise that is whichever runs.
    only_group: Option<u64>,
    launch: Option<Rc<LaunchInfo>>,
    /// By row: its expression may have another value than in the column before, so it must be evaluated again.
    is_stale: Vec<bool>,
    /// Why an expression last failed.
    problem: Option<String>,
}

/// Workgroup variables are numbered afresh in each launch, so they go by name.
pub(super) fn region_in(launch: Option<&LaunchInfo>, wanted: &RegionInfo) -> Option<Region> {
    if matches!(wanted.region, Region::Buffer(_)) {
        return Some(wanted.region);
    }
    let is_wanted = |info: &&RegionInfo| info.name == wanted.name && matches!(info.region, Region::Shared(_));
    launch?.regions.iter().find(is_wanted).map(|info| info.region)
}

/// Where a cycle starts, as nearly as the checkpoints around it tell.
pub(super) fn estimate_position(tape: &Tape, cycle: u64) -> u64 {
    let checkpoints = tape.checkpoints().iter().map(|checkpoint| (checkpoint.cycles, checkpoint.position));
    let known = checkpoints.chain([(tape.recorded_cycles(), tape.recorded())]);

    let mut earlier_cycle = 0;
    let mut earlier_position = 0;
    for (cycles, position) in known {
        let Some(cycles) = cycles else { continue };
        if cycles > cycle {
            let turns = (position - earlier_position) as f64;
            let turns_before = turns * (cycle - earlier_cycle) as f64 / (cycles - earlier_cycle) as f64;
            return earlier_position + turns_before as u64;
        }
        earlier_cycle = cycles;
        earlier_position = position;
    }
    tape.recorded()
}

impl<'a> Filler<'a> {
    pub fn new(
        chart: Chart,
        rows: Rows,
        sources: &'a Sources,
        symbols: &'a dyn Symbols,
        only_group: Option<u64>,
    ) -> Self {
        let is_stale = vec![true; chart.heatmap.y.count as usize];
        Self { chart, column: 0, rows, sources, symbols, only_group, launch: None, is_stale, problem: None }
    }

    pub async fn fill(mut self, tape: &mut Tape, is_in_cycles: bool, pace: &mut dyn Pace) -> Outcome<Chart> {
        let x = &self.chart.heatmap.x;
        let position_of =
            |unit: u64| if is_in_cycles { estimate_position(tape, unit) } else { unit.min(tape.recorded()) };
        // Where each column starts, and the last one ends.
        let edges: Vec<u64> = (0..=x.count).map(|column| position_of(x.unit(column))).collect();

        if edges[x.count as usize] - edges[0] <= REPLAYED_TURNS {
            self.replay(tape, is_in_cycles, pace).await?;
        } else {
            self.chart.heatmap.is_sampled = true;
            self.chart.positions = edges[..edges.len() - 1].to_vec();
            match self.rows {
                Rows::Threads | Rows::Accesses(_) => self.sample_bursts(&tape.summary, &edges),
                Rows::Expressions { .. } | Rows::Values { .. } => self.sample_checkpoints(tape, pace).await?,
            }
        }

        // A variable is out of scope for part of most windows, which is worth saying only if that leaves nothing.
        if self.chart.heatmap.marks().all(|mark| mark == Mark::Empty) {
            self.chart.heatmap.problem = self.problem;
        }
        Ok(self.chart)
    }

    async fn replay(&mut self, tape: &mut Tape, is_in_cycles: bool, pace: &mut dyn Pace) -> Outcome {
        let x = self.chart.heatmap.x.clone();
        if is_in_cycles {
            tape.seek_cycle(x.start, pace).await?;
        } else {
            tape.seek(x.start, pace).await?;
        }

        for column in 0..x.count {
            self.column = column;
            self.chart.positions.push(tape.position());
            self.look_at(tape.machine());
            // A chart never records more, which would move the axis under the user.
            let end = x.unit(column + 1).min(x.total - 1);
            if is_in_cycles {
                tape.play_to_cycle(end, self, pace).await?;
            } else {
                tape.play(end, self, pace).await?;
            }
        }
        Ok(())
    }

    /// Events come from the summary. Each burst stands for all the turns until the next.
    fn sample_bursts(&mut self, summary: &Summary, edges: &[u64]) {
        for (column, (&start, &end)) in (0..).zip(edges.iter().zip(&edges[1..])) {
            self.column = column;
            let first = summary.bursts.partition_point(|burst| burst.position + summary.gap() <= start);
            let last = summary.bursts.partition_point(|burst| burst.position < end);
            for index in first..last {
                let burst = &summary.bursts[index];
                self.launch = summary.launch_at(burst.position).map(|launch| launch.info.clone());
                self.recall(burst, threads_until_next_burst(summary, index));
            }
        }
    }

    /// Values come from the checkpoints. Columns between two that are looked at repeat the first.
    async fn sample_checkpoints(&mut self, tape: &mut Tape, pace: &mut dyn Pace) -> Outcome {
        let columns = self.chart.heatmap.x.count;
        let columns_per_sample = columns.div_ceil(SAMPLES);
        let mut last_checkpoint = None;
        for column in 0..columns {
            self.column = column;
            let checkpoint = tape.checkpoint_before(self.chart.positions[column as usize]);
            if column % columns_per_sample != 0 || last_checkpoint == Some(checkpoint) {
                self.repeat_column();
                continue;
            }
            last_checkpoint = Some(checkpoint);
            tape.seek(checkpoint, pace).await?;
            self.is_stale.fill(true);
            self.look_at(tape.machine());
            pace.yield_now(checkpoint).await?;
        }
        Ok(())
    }

    fn repeat_column(&mut self) {
        let heatmap = &mut self.chart.heatmap;
        for row in 0..heatmap.y.count {
            heatmap.set(self.column, row, heatmap.mark(self.column - 1, row));
        }
    }
}

/// Groups run in order, so within one launch the threads between those of two bursts ran between the two.
fn threads_until_next_burst(summary: &Summary, index: usize) -> Option<Range<u64>> {
    let burst = &summary.bursts[index];
    let next = summary.bursts.get(index + 1)?;
    if !summary.launch_at(burst.position)?.positions.contains(&next.position) {
        return None;
    }
    Some(burst.turns.last()?.lanes.first..next.turns.first()?.lanes.first)
}
