//! The marks of one column: from a look at the machine, from the events of a replay, or from a burst of the summary.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use warpscope_base::finding::Moment;
use warpscope_base::machine::{HOST, LaunchInfo, Machine, Region, ThreadStatus};
use warpscope_base::observer::{
    Access, AccessKind, Barrier, HostAccess, Interest, Lanes, Observer, Statement,
};
use warpscope_base::source::Line;
use warpscope_base::value::Value;
use warpscope_charts::heatmap::{Accessed, Heatmap, Mark};

use super::{Filler, Rows, region_in};
use crate::cell;
use crate::chart::space::memory_mark;
use crate::expression::Scope;
use crate::summary::{Burst, shown_kind};

/// Of a line's text, for tooltips.
const MOST_CHARACTERS: usize = 100;

/// From a warp's first thread to the last of these lanes.
fn threads_up_to_last(lanes: Lanes) -> Range<u64> {
    let count = u128::BITS - lanes.mask.leading_zeros();
    lanes.first..lanes.first.saturating_add(count.into())
}

/// The cells of `unit` bytes that hold any of these bytes.
#[inline]
fn cells_of(bytes: Range<u32>, unit: u32) -> Range<u64> {
    (bytes.start / unit).into()..bytes.end.div_ceil(unit).into()
}

/// A vector stands for its length.
fn value_mark(heatmap: &mut Heatmap, value: &Value) -> Mark {
    match value {
        Value::Scalar(scalar, bits) => Mark::Scalar(*scalar, *bits),
        Value::Text(_) => Mark::Empty,
        Value::Number { text, number } => heatmap.spell(*number, text.clone()),
        Value::Composite { parts, .. } => {
            let squares = parts.iter().map(|(_, part)| part.number().map(|number| number * number));
            match squares.sum::<Option<f64>>() {
                Some(sum) => heatmap.spell(sum.sqrt(), value.to_string()),
                None => Mark::Empty,
            }
        }
    }
}

impl Filler<'_> {
    /// Marks the state of a machine that stands where the column starts.
    pub(super) fn look_at(&mut self, machine: &dyn Machine) {
        self.launch = machine.launch();
        match self.rows {
            Rows::Threads => self.look_at_statuses(machine),
            Rows::Values { .. } => self.look_at_memory(machine),
            Rows::Expressions { .. } => self.look_at_expressions(machine),
            Rows::Accesses(_) => {}
        }
    }

    fn threads_in_launch(&self) -> u64 {
        self.launch.as_deref().map_or(0, LaunchInfo::thread_count)
    }

    fn look_at_statuses(&mut self, machine: &dyn Machine) {
        let threads = self.threads_in_launch();
        let heatmap = &mut self.chart.heatmap;
        for row in heatmap.y.indices(0..threads) {
            heatmap.set(self.column, row, Mark::Status(machine.thread(heatmap.y.unit(row)).status));
        }
    }

    fn look_at_memory(&mut self, machine: &dyn Machine) {
        let Rows::Values { region, scalars } = &self.rows else { return };
        let launch = self.launch.as_deref();
        let running_group = || Some(launch?.group_of(machine.next()?.lanes.first));
        // With no group running, only a buffer can be read, and that is the same for all.
        let group = self.only_group.or_else(running_group).unwrap_or(0);
        // The column stays empty while the region does not exist.
        let Some(words) = region_in(launch, region).and_then(|region| machine.read_latest(region, group))
        else {
            return;
        };

        let unit = cell::unit(region);
        let heatmap = &mut self.chart.heatmap;
        for (row, &scalar) in (0..).zip(scalars) {
            let offset = heatmap.y.unit(row) as u32 * unit;
            heatmap.set(self.column, row, memory_mark(region, scalar, &words, offset));
        }
    }

    /// Evaluating is slow, so a row repeats its last value until its thread has run or memory may have changed.
    fn look_at_expressions(&mut self, machine: &dyn Machine) {
        let Rows::Expressions { expressions, threads } = &self.rows else { return };
        let threads_in_launch = self.threads_in_launch();
        let is_in_progress = |thread: u64| {
            thread < threads_in_launch
                && !matches!(machine.thread(thread).status, ThreadStatus::NotStarted | ThreadStatus::Done)
        };
        let regions = cell::regions(machine);
        let mut scopes = BTreeMap::new();

        let heatmap = &mut self.chart.heatmap;
        for (row, is_stale) in (0..).zip(&mut self.is_stale) {
            let expression = &expressions[(heatmap.y.unit(row) / threads) as usize];
            let thread = heatmap.y.unit(row) % threads;
            // Where groups interleave, a thread that has ended still has its registers.
            if self.only_group.is_none() && !is_in_progress(thread) {
                *is_stale = true;
                continue;
            }
            if !*is_stale {
                heatmap.set(self.column, row, heatmap.mark(self.column - 1, row));
                continue;
            }

            let scope = scopes
                .entry(thread)
                .or_insert_with(|| Scope::new(machine, self.symbols, &regions, thread, 0));
            match scope.evaluate(expression) {
                Ok(evaluated) => {
                    let mark = value_mark(heatmap, &evaluated.value);
                    heatmap.set(self.column, row, mark);
                }
                Err(problem) => self.problem = Some(problem),
            }
            *is_stale = scope.has_read_memory();
        }
    }

    /// Marks a burst of the summary. `unseen_threads` ran after it, and before the next.
    pub(super) fn recall(&mut self, burst: &Burst, unseen_threads: Option<Range<u64>>) {
        if let Rows::Accesses(region) = &self.rows {
            let wanted = region_in(self.launch.as_deref(), region);
            let unit = u64::from(cell::unit(region));
            for extent in burst.extents.iter().filter(|extent| Some(extent.region) == wanted) {
                let cells =
                    u64::from(*extent.bytes.start()) / unit..u64::from(*extent.bytes.end()) / unit + 1;
                self.mark_access(cells, extent.kind, extent.moment);
            }
            return;
        }

        for turn in burst.turns.iter().filter(|turn| turn.lanes.first != HOST) {
            self.mark_turn(turn);
        }
        let Some(threads) = unseen_threads else { return };
        let heatmap = &mut self.chart.heatmap;
        for row in heatmap.y.indices(threads) {
            // Nobody saw on which lines.
            if heatmap.mark(self.column, row) == Mark::Empty {
                heatmap.set(self.column, row, Mark::Status(ThreadStatus::Running));
            }
        }
    }

    /// A cell shows the first turn that any of its threads takes in it.
    fn mark_turn(&mut self, turn: &Statement) {
        for row in self.chart.heatmap.y.indices(threads_up_to_last(turn.lanes)) {
            let heatmap = &mut self.chart.heatmap;
            if matches!(heatmap.mark(self.column, row), Mark::Running(_)) {
                continue;
            }
            let threads_of_row = heatmap.y.unit(row)..=heatmap.y.unit(row + 1) - 1;
            let Some(thread) = turn.lanes.among(&threads_of_row).threads().next() else { continue };

            let line = Line::of(self.sources, turn.span);
            let text = || line.text(self.sources).trim().chars().take(MOST_CHARACTERS).collect();
            heatmap.lines.entry(line).or_insert_with(text);
            let witness = Moment { position: turn.position, thread };
            self.chart.set_witnessed(self.column, row, Mark::Running(line), witness);
        }
    }

    #[inline]
    fn mark_access(&mut self, cells: Range<u64>, kind: AccessKind, moment: Moment) {
        let accessed = Accessed::from(kind);
        for row in self.chart.heatmap.y.indices(cells) {
            // A cell's witness is its first store, or else its first load.
            let (mark, is_witness) = match self.chart.heatmap.mark(self.column, row) {
                Mark::Access(before) => {
                    (Mark::Access(before.and(accessed)), before == Accessed::Read && kind.writes())
                }
                _ => (Mark::Access(accessed), true),
            };
            if is_witness {
                self.chart.set_witnessed(self.column, row, mark, moment);
            } else {
                self.chart.heatmap.set(self.column, row, mark);
            }
        }
    }

    /// Whether an access is to another group's workgroup memory than the one that is shown.
    fn is_of_hidden_group(&self, access: &Access) -> bool {
        match (access.region, self.only_group, &self.launch) {
            (Region::Shared(_), Some(shown), Some(launch)) => launch.group_of(access.lanes.first) != shown,
            _ => false,
        }
    }
}

impl Observer for Filler<'_> {
    fn interest(&self) -> Interest {
        let shows_accesses = matches!(self.rows, Rows::Accesses(_));
        Interest {
            statements: matches!(self.rows, Rows::Threads | Rows::Expressions { .. }),
            accesses: shows_accesses,
            host_accesses: shows_accesses,
            ..Interest::default()
        }
    }

    fn statement(&mut self, turn: &Statement) -> ControlFlow<()> {
        match &self.rows {
            _ if turn.lanes.first == HOST => {}
            Rows::Threads => self.mark_turn(turn),
            Rows::Expressions { expressions, threads } => {
                // Lanes that are masked off count too, since their variables come and go with the warp's place.
                let warp = threads_up_to_last(Lanes { mask: turn.alive, ..turn.lanes });
                for first in (0..expressions.len() as u64).map(|index| index * threads) {
                    for row in self.chart.heatmap.y.indices(first + warp.start..first + warp.end) {
                        self.is_stale[row as usize] = true;
                    }
                }
            }
            Rows::Values { .. } | Rows::Accesses(_) => {}
        }
        ControlFlow::Continue(())
    }

    fn access(&mut self, access: &Access) {
        let Rows::Accesses(region) = &self.rows else { return };
        if region_in(self.launch.as_deref(), region) != Some(access.region) || self.is_of_hidden_group(access)
        {
            return;
        }
        let unit = cell::unit(region);
        for lane in access.lanes.lanes() {
            let address = access.addresses[lane];
            let moment = Moment { position: access.position, thread: access.lanes.first + lane as u64 };
            self.mark_access(cells_of(address..address + access.size, unit), access.kind, moment);
        }
    }

    fn host_access(&mut self, access: &HostAccess) {
        if let Rows::Accesses(region) = &self.rows
            && region.region == access.region
            && let Some(kind) = shown_kind(access)
        {
            let moment = Moment { position: access.position, thread: HOST };
            self.mark_access(cells_of(access.bytes.clone(), cell::unit(region)), kind, moment);
        }
    }

    /// It moves threads on that take no turn.
    fn barrier(&mut self, _: &Barrier) {
        self.is_stale.fill(true);
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch = Some(launch.clone());
        self.is_stale.fill(true);
    }
}
