//! The checkpoints of the live run: which to keep, and which of them another recording can start from.

use std::rc::Rc;

use warpscope_base::invariant::OrBroken;
use warpscope_checks::faults::FaultReport;
use warpscope_launch::Recording;
use warpscope_launch::recording::Identity;
use warpscope_runtime::SavedRun;

/// What the checkpoints of the live run may hold, if every array changes between any two.
const MOST_BYTES: u64 = 256 << 20;
const MOST_CHECKPOINTS: u64 = 12;

/// A session between two of its actions.
pub(crate) struct Checkpoint {
    /// Those before it.
    pub actions: usize,
    pub run: SavedRun,
    pub(super) faults: FaultReport,
}

/// Those of one run. They lie close together near its end and ever further apart towards its start, so the way from
/// one to any action is about as long as the way from that action to the end.
#[derive(Default)]
pub(super) struct Checkpoints {
    /// Oldest first.
    kept: Vec<Kept>,
}

struct Kept {
    /// Of the recording up to the checkpoint.
    identity: Identity,
    checkpoint: Rc<Checkpoint>,
}

impl Checkpoints {
    /// Saves the run of a recording, if there is room for its `bytes`.
    pub fn add(&mut self, recording: &Recording, bytes: u64, save: impl FnOnce() -> Checkpoint) {
        let now = recording.actions().len();
        if self.before(now).is_some() {
            return;
        }

        // Room is made first, so that the new one can take the old one's buffers.
        let capacity = (MOST_BYTES / bytes.max(1)).min(MOST_CHECKPOINTS) as usize;
        while self.kept.len() >= capacity.max(1) {
            let places: Vec<usize> = self.kept.iter().map(|kept| kept.checkpoint.actions).collect();
            self.kept.remove(least_missed(&places, now));
        }
        if capacity > 0 {
            self.kept.push(Kept { identity: recording.identity(), checkpoint: Rc::new(save()) });
        }
    }

    /// The one just before the latest action, which has this index.
    pub fn before(&self, action: usize) -> Option<Rc<Checkpoint>> {
        let newest = &self.kept.last()?.checkpoint;
        if newest.actions == action { Some(newest.clone()) } else { None }
    }

    /// Those that a run of a recording would pass too, newest first.
    pub fn along(&self, recording: &Recording) -> Vec<Rc<Checkpoint>> {
        let mut passed = Vec::new();
        let mut candidates = self.kept.iter().peekable();
        for (actions, identity) in recording.identities().enumerate() {
            if let Some(kept) = candidates.next_if(|kept| kept.checkpoint.actions == actions)
                && kept.identity == identity
            {
                passed.push(kept.checkpoint.clone());
            }
        }
        passed.reverse();
        passed
    }
}

/// The index of the place whose loss leaves the smallest gap, for its distance from `now`.
fn least_missed(places: &[usize], now: usize) -> usize {
    let harm = |index: usize| {
        let gap_start = if index == 0 { 0 } else { places[index - 1] };
        let gap_end = places.get(index + 1).copied().unwrap_or(now);
        (gap_end - gap_start) as f64 / (now + 1 - gap_end) as f64
    };
    (0..places.len())
        .min_by(|&left, &right| harm(left).total_cmp(&harm(right)))
        .or_broken("there is a checkpoint to drop")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkpoint_lies_not_much_further_back_than_any_action() {
        let mut places = Vec::new();
        for now in 0..20_000 {
            if places.len() == MOST_CHECKPOINTS as usize {
                places.remove(least_missed(&places, now));
            }
            places.push(now);
            for back in [1, 10, 100, 1000].into_iter().filter(|&back| back <= now) {
                let nearest = places.iter().rfind(|&&place| place <= now - back).unwrap_or(&0);
                assert!(now - nearest <= 10 * back, "{back} before {now}: {places:?}");
            }
        }
    }
}
