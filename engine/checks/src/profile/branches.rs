//! Charges the lanes that stand idle to the branch that switched them off.

use std::collections::BTreeMap;

use warpscope_base::finding::Moment;
use warpscope_base::observer::Statement;
use warpscope_base::source::Span;

/// A set of lanes that the warp in progress has run with, inside the set of the level before.
struct Level {
    mask: u128,
    /// The last statement that exactly these lanes ran: the branch, if a deeper level follows.
    span: Span,
    moment: Moment,
    /// The turns done when it began.
    since: u64,
}

pub struct Split {
    pub kernel: usize,
    /// Lanes idle, summed over turns.
    pub idle: u64,
    pub count: u64,
    /// Of the first split: the lanes that went on, and those that had come.
    pub example: (u32, u32),
    pub moment: Option<Moment>,
}

#[derive(Default)]
pub struct Branches {
    pub splits: BTreeMap<Span, Split>,
    /// Each kernel's name, and its lanes summed over turns, idle or not.
    pub kernels: Vec<(String, u64)>,
    kernel: usize,
    warp: u64,
    levels: Vec<Level>,
    turns: u64,
}

impl Branches {
    pub fn begin(&mut self, name: &str) {
        self.kernel = self.kernels.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.kernels.push((name.into(), 0));
            self.kernels.len() - 1
        });
    }

    pub fn end(&mut self) {
        while !self.levels.is_empty() {
            self.leave();
        }
    }

    pub fn turn(&mut self, statement: &Statement) {
        let Statement { lanes, span, position, .. } = *statement;
        if lanes.first != self.warp {
            self.end();
            self.warp = lanes.first;
        }
        while self.levels.last().is_some_and(|level| lanes.mask & !level.mask != 0) {
            self.leave();
        }
        let moment = Moment { position, thread: lanes.first + u64::from(lanes.mask.trailing_zeros()) };
        match self.levels.last_mut() {
            Some(level) if level.mask == lanes.mask => (level.span, level.moment) = (span, moment),
            _ => self.levels.push(Level { mask: lanes.mask, span, moment, since: self.turns }),
        }
        self.turns += 1;
        if let Some((_, slots)) = self.kernels.get_mut(self.kernel) {
            *slots += u64::from(self.levels[0].mask.count_ones());
        }
    }

    fn leave(&mut self) {
        let (Some(inner), Some(outer)) = (self.levels.pop(), self.levels.last()) else { return };
        let example = (inner.mask.count_ones(), outer.mask.count_ones());
        let fresh = Split { kernel: self.kernel, idle: 0, count: 0, example, moment: Some(outer.moment) };
        let split = self.splits.entry(outer.span).or_insert(fresh);
        split.idle += u64::from(example.1 - example.0) * (self.turns - inner.since);
        split.count += 1;
    }
}
