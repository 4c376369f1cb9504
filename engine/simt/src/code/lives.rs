//! Where in the code each register is written and needed.

use crate::code::op::{Op, Use};

#[derive(Clone, Debug, Default)]
pub struct Life {
    pub first: u32,
    /// The last address at which its value may still be read, in this turn of a loop or the next.
    pub last: u32,
    pub reads: u32,
    pub writes: Vec<u32>,
}

impl Life {
    pub fn is_used(&self) -> bool {
        self.reads > 0 || !self.writes.is_empty()
    }

    /// Whether it is written once, and read once.
    pub fn is_passing(&self) -> bool {
        self.reads == 1 && self.writes.len() == 1
    }

    pub fn is_written_in(&self, addresses: std::ops::Range<u32>) -> bool {
        let next = self.writes.partition_point(|&at| at < addresses.start);
        self.writes.get(next).is_some_and(|&at| at < addresses.end)
    }
}

/// The addresses of each `Loop` and its `Repeat`, in the order of their starts.
pub fn loops(ops: &[Op]) -> Vec<(u32, u32)> {
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for (at, op) in (0..).zip(ops) {
        if let Op::Loop(_) = op {
            open.push(found.len());
            found.push((at, at));
        } else if let Op::Repeat = op
            && let Some(index) = open.pop()
        {
            found[index].1 = at;
        }
    }
    found
}

pub fn lives(ops: &mut [Op], registers: usize) -> Vec<Life> {
    let mut lives = vec![Life::default(); registers];
    let (mut loops, mut open) = (loops(ops).into_iter(), Vec::new());
    for (at, op) in (0..).zip(ops) {
        match op {
            Op::Loop(_) => open.extend(loops.next()),
            Op::Repeat => drop(open.pop()),
            _ => op.visit(&mut |reg, how| {
                let life = &mut lives[reg.index()];
                if !life.is_used() {
                    life.first = at;
                }
                let entered = open.get(open.partition_point(|&(start, _)| start < life.first));
                life.last = entered.map_or(at, |&(_, end)| end);
                match how {
                    Use::Read => life.reads += 1,
                    Use::Write => life.writes.push(at),
                }
            }),
        }
    }
    lives
}
