//! The saved states of a tape, under a budget of bytes.
//!
//! Regular checkpoints are taken while recording, ever further apart. A few recent ones mark the places that the user
//! has lately visited, since the next question is most likely about there.

use warpscope_base::machine::{Machine, Snapshot};
use warpscope_base::memory::saved_bytes;

use crate::cell::Workgroup;

const MOST_REGULAR: usize = 512;
const MOST_RECENT: usize = 3;
/// Turns between regular checkpoints, until they are first thinned.
const FIRST_INTERVAL: u64 = 4096;
/// A checkpoint is followed by a turn for each so many of its bytes, so that copying stays a small part of a run.
const BYTES_PER_TURN: usize = 48;

pub(crate) struct Checkpoint {
    pub position: u64,
    pub cycles: Option<u64>,
    /// The group whose turn it is, if a launch is in progress.
    pub running: Option<Workgroup>,
    pub(super) snapshot: Snapshot,
}

impl Checkpoint {
    fn of(machine: &mut dyn Machine) -> Self {
        let running = match (machine.launch(), machine.next()) {
            (Some(launch), Some(turn)) => Some(Workgroup::of(&launch, turn.lanes.first)),
            _ => None,
        };
        Self {
            position: machine.clock().position,
            cycles: machine.cycles(),
            running,
            snapshot: machine.snapshot(),
        }
    }
}

pub(crate) struct Checkpoints {
    /// In order. The first is at the start of the tape, and is never dropped.
    regular: Vec<Checkpoint>,
    /// The least recently used first.
    recent: Vec<Checkpoint>,
    /// The least turns from one regular checkpoint to the next.
    interval: u64,
    next_due: u64,
    budget: usize,
    /// Saved pages are counted for the whole engine, and so many bytes of them were alive before this tape.
    foreign_bytes: usize,
}

impl Checkpoints {
    pub fn new(budget: usize) -> Self {
        Self {
            regular: Vec::new(),
            recent: Vec::new(),
            interval: FIRST_INTERVAL,
            next_due: 0,
            budget,
            foreign_bytes: saved_bytes(),
        }
    }

    /// In order.
    pub fn regular(&self) -> &[Checkpoint] {
        &self.regular
    }

    pub fn all(&self) -> impl Iterator<Item = &Checkpoint> {
        self.regular.iter().chain(&self.recent)
    }

    /// The position at which recording should call [`Self::add_regular`].
    pub fn next_due(&self) -> u64 {
        self.next_due
    }

    pub fn bytes(&self) -> usize {
        let snapshots: usize = self.all().map(|checkpoint| checkpoint.snapshot.bytes).sum();
        saved_bytes().saturating_sub(self.foreign_bytes) + snapshots
    }

    /// The last one at or before a position.
    pub fn latest(&self, position: u64) -> Option<&Checkpoint> {
        let is_in_time = |checkpoint: &Checkpoint| checkpoint.position <= position;
        let regular = self.regular[..self.regular.partition_point(is_in_time)].last();
        let recent = self.recent.iter().filter(|checkpoint| is_in_time(checkpoint));
        regular.into_iter().chain(recent).max_by_key(|checkpoint| checkpoint.position)
    }

    pub fn add_recent(&mut self, machine: &mut dyn Machine) {
        let position = machine.clock().position;
        let checkpoint = match self.recent.iter().position(|checkpoint| checkpoint.position == position) {
            Some(index) => self.recent.remove(index),
            None => Checkpoint::of(machine),
        };
        self.recent.push(checkpoint);

        // They are only a convenience, so even the new one goes if the budget has no room for it.
        while self.recent.len() > MOST_RECENT || (!self.recent.is_empty() && self.bytes() > self.budget) {
            self.recent.remove(0);
        }
    }

    /// For a machine at the furthest position so far.
    pub fn add_regular(&mut self, machine: &mut dyn Machine) {
        let position = machine.clock().position;
        let bytes_before = self.bytes();
        self.regular.push(Checkpoint::of(machine));
        // The first holds all the inputs, which says nothing about what the next will cost.
        let cost = if self.regular.len() == 1 { 0 } else { self.bytes().saturating_sub(bytes_before) };

        while self.needs_thinning(cost) {
            self.drop_every_other();
            self.interval = self.interval.max(position / self.regular.len() as u64);
        }
        self.next_due = position + self.interval.max((cost / BYTES_PER_TURN) as u64);
    }

    /// There must be room for the next, at up to twice the last one's `cost`, so that even the peak is in the budget.
    fn needs_thinning(&self, cost: usize) -> bool {
        let is_too_large = self.regular.len() > 1 && self.bytes() + 2 * cost > self.budget;
        self.regular.len() > MOST_REGULAR || is_too_large
    }

    fn drop_every_other(&mut self) {
        self.regular = std::mem::take(&mut self.regular).into_iter().step_by(2).collect();
        // They may hold the very pages that thinning is to free.
        self.recent.clear();
    }
}
