//! Charges the lanes that stand idle to the branch that switched them off.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use warpscope_base::finding::Moment;
use warpscope_base::machine::LaunchInfo;
use warpscope_base::observer::Statement;
use warpscope_base::source::Span;

use crate::sites::Sites;

/// A set of lanes that the warp in progress has run with, inside the set of the level before.
struct Level {
    mask: u128,
    /// How many they are.
    lanes: u32,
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
    /// The splits that let every second lane through, or every fourth, and so on.
    pub strided: u64,
    /// The lanes that came to the first split, and those that went on.
    pub lanes_before: u32,
    pub lanes_after: u32,
    pub moment: Option<Moment>,
    pub launched_at: BTreeSet<Span>,
}

pub struct Kernel {
    pub name: String,
    /// Its lanes summed over turns, idle or not.
    pub lane_turns: u64,
}

#[derive(Default)]
pub struct Branches {
    pub splits: Sites<Split>,
    pub kernels: Vec<Kernel>,
    kernels_by_name: BTreeMap<String, usize>,
    /// The one in progress.
    kernel: usize,
    launched_at: Option<Span>,
    /// The first thread of the warp in progress.
    warp: u64,
    levels: Vec<Level>,
    turns: u64,
}

impl Branches {
    pub fn begin(&mut self, launch: &LaunchInfo) {
        let name = launch.name.as_str();
        self.launched_at = launch.span;
        self.kernel = *self.kernels_by_name.entry(name.into()).or_insert_with(|| {
            self.kernels.push(Kernel { name: name.into(), lane_turns: 0 });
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
        // Lanes that come back end the levels that they were out of.
        while self.levels.last().is_some_and(|level| lanes.mask & !level.mask != 0) {
            self.leave();
        }
        let moment = Moment { position, thread: lanes.first + u64::from(lanes.mask.trailing_zeros()) };
        match self.levels.last_mut() {
            Some(level) if level.mask == lanes.mask => {
                level.span = span;
                level.moment = moment;
            }
            _ => self.levels.push(Level {
                mask: lanes.mask,
                lanes: lanes.count(),
                span,
                moment,
                since: self.turns,
            }),
        }
        self.turns += 1;
        if let Some(kernel) = self.kernels.get_mut(self.kernel) {
            kernel.lane_turns += u64::from(self.levels[0].lanes);
        }
    }

    fn leave(&mut self) {
        let Some(inner) = self.levels.pop() else { return };
        // The outermost level follows no branch.
        let Some(outer) = self.levels.last() else { return };
        let split = self.splits.entry(outer.span, || Split {
            kernel: self.kernel,
            idle: 0,
            count: 0,
            strided: 0,
            lanes_before: outer.lanes,
            lanes_after: inner.lanes,
            moment: Some(outer.moment),
            launched_at: BTreeSet::new(),
        });
        split.idle += u64::from(outer.lanes - inner.lanes) * (self.turns - inner.since);
        split.count += 1;
        split.launched_at.extend(self.launched_at);
        split.strided += u64::from(is_strided(inner.mask, outer.mask));
    }
}

/// Whether the lanes that go on lie at even gaps, from one end to the other of those that came.
fn is_strided(going_on: u128, came: u128) -> bool {
    let after_first = going_on & going_on.wrapping_sub(1);
    let has_neighbours = going_on & (going_on >> 1) != 0;
    if after_first == 0 || has_neighbours {
        return false;
    }
    let first = going_on.trailing_zeros();
    let stride = after_first.trailing_zeros() - first;
    going_on == (EVERY_NTH_LANE[stride as usize] << (first % stride)) & came
}

/// By `n`, from lane 0 on.
static EVERY_NTH_LANE: LazyLock<[u128; u128::BITS as usize]> = LazyLock::new(|| {
    std::array::from_fn(|n| (0..u128::BITS).step_by(n.max(1)).fold(0, |mask, lane| mask | 1 << lane))
});
