//! Live ranges: where in the code each register is written and needed.

use std::ops::Range;

use crate::code::op::{Op, Use};

#[derive(Clone, Debug, Default)]
pub struct LiveRange {
    /// The address of the instruction that first names the register.
    pub first: u32,
    /// The last address at which its value may still be read, in this iteration of a loop or the next.
    pub last: u32,
    pub reads: u32,
    /// Addresses, in order.
    pub writes: Vec<u32>,
}

impl LiveRange {
    pub fn is_used(&self) -> bool {
        self.reads > 0 || !self.writes.is_empty()
    }

    /// Whether it is written once, and read once.
    pub fn is_single_use(&self) -> bool {
        self.reads == 1 && self.writes.len() == 1
    }

    pub fn is_written_in(&self, addresses: Range<u32>) -> bool {
        let next = self.writes.partition_point(|&at| at < addresses.start);
        self.writes.get(next).is_some_and(|&at| at < addresses.end)
    }
}

/// The addresses of a `Loop` and its `Repeat`.
#[derive(Clone, Copy)]
pub struct LoopExtent {
    pub start: u32,
    pub end: u32,
}

/// In the order of their starts.
pub fn loop_extents(ops: &[Op]) -> Vec<LoopExtent> {
    let mut extents = Vec::new();
    let mut open = Vec::new();
    for (at, op) in (0..).zip(ops) {
        if let Op::Loop(_) = op {
            open.push(extents.len());
            extents.push(LoopExtent { start: at, end: at });
        } else if let Op::Repeat = op
            && let Some(innermost) = open.pop()
        {
            extents[innermost].end = at;
        }
    }
    extents
}

/// One for each register. The code is not changed: it is `mut` only because [`Op::visit`] is.
pub fn live_ranges(ops: &mut [Op], registers: usize) -> Vec<LiveRange> {
    let mut ranges = vec![LiveRange::default(); registers];
    let mut loops_ahead = loop_extents(ops).into_iter();
    let mut open_loops: Vec<LoopExtent> = Vec::new();
    for (at, op) in (0..).zip(ops) {
        match op {
            Op::Loop(_) => open_loops.extend(loops_ahead.next()),
            Op::Repeat => {
                open_loops.pop();
            }
            _ => op.visit(&mut |reg, how| {
                let range = &mut ranges[reg.index()];
                if !range.is_used() {
                    range.first = at;
                }

                // A value from outside a loop is needed again in the next iteration, so it lasts to the end of
                // the outermost loop that it has entered.
                let outermost_entered = open_loops.partition_point(|open| open.start < range.first);
                range.last = open_loops.get(outermost_entered).map_or(at, |entered| entered.end);

                match how {
                    Use::Read => range.reads += 1,
                    Use::Write => range.writes.push(at),
                }
            }),
        }
    }
    ranges
}
