//! What a click on a chart means, and what its tooltip says.

use warpscope_base::finding::Moment;
use warpscope_base::invariant::OrBroken;
use warpscope_base::machine::HOST;
use warpscope_charts::heatmap::{Heatmap, Mark, status_name};

use super::{Chart, Subject, space};
use crate::cell::{self, Cell};
use crate::stepping::Move;
use crate::threads::thread_name;

/// What a click on a chart means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Target {
    pub position: Option<u64>,
    pub thread: Option<u64>,
    pub cell: Option<Cell>,
}

impl Target {
    /// Where the debugger goes.
    pub fn destination(self) -> Option<Move> {
        match (self.position, self.thread) {
            (Some(position), Some(HOST) | None) => Some(Move::Seek(position)),
            (Some(position), Some(thread)) => Some(Move::Thread(Moment { position, thread })),
            (None, Some(HOST) | None) => None,
            (None, Some(thread)) => Some(Move::Follow(thread)),
        }
    }
}

impl Chart {
    /// For a point in the units of the axes.
    pub fn target(&self, x: u64, y: u64) -> Option<Target> {
        self.target_of_cell(self.heatmap.x.index(x)?, self.heatmap.y.index(y)?)
    }

    fn target_of_cell(&self, column: u32, row: u32) -> Option<Target> {
        // A cell shows its first unit each way, unless it has a witness.
        let x = self.heatmap.x.unit(column);
        let y = self.heatmap.y.unit(row);
        let mut target =
            Target { position: self.positions.get(column as usize).copied(), ..Target::default() };
        match &self.subject {
            Subject::Nothing => return None,
            Subject::Threads(count) => target.thread = Some(y % count.max(&1)),
            Subject::Grid { launch, wrap } => target.thread = Some(space::thread_at(launch, *wrap, x, y)?),
            Subject::Cells { region, first, x_stride, y_stride } => {
                let offset = u64::from(first.offset) + x * u64::from(*x_stride) + y * u64::from(*y_stride);
                // The last row of a buffer may be short.
                if offset >= region.bytes.into() {
                    return None;
                }
                target.cell = Some(Cell { offset: offset as u32, ..*first });
            }
        }

        if let Some(witness) = self.witness(column, row) {
            target.position = Some(witness.position);
            target.thread = Some(witness.thread);
        }
        Some(target)
    }

    /// A tooltip, for a point in the units of the axes.
    pub fn describe(&self, x: u64, y: u64) -> Option<String> {
        let column = self.heatmap.x.index(x)?;
        let row = self.heatmap.y.index(y)?;
        let target = self.target_of_cell(column, row)?;

        let what = self.describe_subject(column, row, target)?;
        let when =
            if target.position.is_some() { describe_time(&self.heatmap, column) } else { String::new() };
        let state = self.describe_mark(column, row);
        Some(format!("{what}{when}\n{state}").trim_end().into())
    }

    fn describe_subject(&self, column: u32, row: u32, target: Target) -> Option<String> {
        let row_name = self.heatmap.row_names.get(row as usize);
        match &self.subject {
            Subject::Nothing => None,
            Subject::Cells { region, .. } => {
                target.cell.map(|cell| cell::name(region, cell.offset, cell.size))
            }
            Subject::Grid { launch, .. } => target.thread.map(|thread| thread_name(Some(launch), thread)),
            // The threads are there once for each register, in rows named as `R3 1`.
            Subject::Threads(count) if *count < self.heatmap.y.total => {
                Some(row_name?.replacen(' ', " of thread ", 1))
            }
            Subject::Threads(_) => match self.witness(column, row) {
                Some(witness) => Some(self.who(witness)),
                None => Some(format!("thread {}", row_name?)),
            },
        }
    }

    fn describe_mark(&self, column: u32, row: u32) -> String {
        match self.heatmap.mark(column, row) {
            Mark::Running(line) => {
                let text = self.heatmap.lines.get(&line).map(String::as_str);
                format!(
                    "line {}: {}",
                    line.number,
                    text.or_broken("a heatmap lists every line that it shows")
                )
            }
            Mark::Status(status) => status_name(status).into(),
            Mark::Access(accessed) => {
                let who = self.witness(column, row).map(|witness| self.who(witness));
                format!("{} by {}", accessed.name(), who.or_broken("every access in a chart has a witness"))
            }
            // Padding and colours have no words.
            mark => self.heatmap.value_text(mark).unwrap_or_default(),
        }
    }

    /// "thread (3, 1)", as the launch of that turn names it.
    fn who(&self, moment: Moment) -> String {
        let launch = self.launches.iter().find(|launch| launch.positions.contains(&moment.position));
        thread_name(launch.map(|launch| &launch.info), moment.thread)
    }
}

/// ", step 4", or ", cycles 8 to 11".
fn describe_time(heatmap: &Heatmap, column: u32) -> String {
    let axis = &heatmap.x;
    let first = axis.unit(column);
    if axis.stride > 1 {
        format!(", {}s {first} to {}", axis.label, first + axis.stride - 1)
    } else {
        format!(", {} {first}", axis.label)
    }
}
