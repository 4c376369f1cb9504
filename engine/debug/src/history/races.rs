//! Which entries of a history race. Like the race check it goes by the memory model, not by the order of this run.

use warpscope_base::invariant::OrBroken;

use super::{Entry, Operation};

/// All that can order one access with another.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Epoch {
    /// `None` on the CPU, which is ordered with every launch.
    pub launch: Option<u64>,
    /// The barriers so far that hold all groups.
    pub global_barriers: u64,
    pub group: u64,
    /// The barriers of that group so far.
    pub group_barriers: u64,
}

impl Epoch {
    pub fn is_ordered_with(self, other: Self) -> bool {
        self.launch != other.launch
            || self.global_barriers != other.global_barriers
            || (self.group == other.group && self.group_barriers != other.group_barriers)
    }
}

pub(super) struct Dated {
    pub entry: Entry,
    pub epoch: Epoch,
}

impl Dated {
    fn races_with(&self, other: &Self) -> bool {
        let (Operation::Access(own), Operation::Access(others)) =
            (self.entry.operation, other.entry.operation)
        else {
            return false;
        };
        self.entry.thread != other.entry.thread
            && (own.writes() || others.writes())
            && !(own.is_atomic() && others.is_atomic())
            && !self.epoch.is_ordered_with(other.epoch)
    }
}

/// The entries, each with the nearest of the others that it races with.
pub(super) fn with_races(page: &[Dated]) -> Vec<Entry> {
    let with_race = |own: &Dated| {
        let rivals = page.iter().filter(|other| own.races_with(other)).map(|other| &other.entry);
        let nearest = rivals.min_by_key(|rival| rival.position.abs_diff(own.entry.position));
        Entry { races_with: nearest.map(describe), ..own.entry.clone() }
    };
    page.iter().map(with_race).collect()
}

/// "thread 3's write on line 18".
fn describe(access: &Entry) -> String {
    let noun = if access.operation.kind().writes() { "write" } else { "read" };
    let line = access.line.map(|line| line.number).or_broken("every access is made by a statement");
    format!("{}'s {noun} on line {line}", access.who)
}
