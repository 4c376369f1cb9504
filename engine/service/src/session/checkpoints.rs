//! A script's run between two of its actions, saved so that either device can go on from there.

use std::rc::Rc;

use warpscope_base::faults::FaultReport;
use warpscope_base::finding::Finding;
use warpscope_base::machine::{Clock, Snapshot};
use warpscope_base::memory::{Buffer, Memory, SavedMemory};
use warpscope_gpu::SavedBuffers;
use warpscope_launch::Recording;
use warpscope_launch::recording::Identity;

use super::ledger::Ledger;

/// What the checkpoints of the live run may hold, if every array changes between any two.
const MOST_BYTES: u64 = 256 << 20;
const MOST_CHECKPOINTS: u64 = 12;

pub(crate) struct Checkpoint {
    /// Those before it.
    pub actions: usize,
    pub(super) driver: Snapshot,
    pub(super) ledger: Ledger,
    pub(super) clock: Clock,
    pub(super) faults: FaultReport,
    pub(super) buffers: Buffers,
}

pub(super) enum Buffers {
    Simulated(SavedMemory),
    Gpu(SavedBuffers),
}

impl Checkpoint {
    /// A copy of the device's buffers.
    pub async fn memory(&self) -> Result<Memory, Finding> {
        let mut memory = Memory::default();
        match &self.buffers {
            Buffers::Simulated(saved) => memory.restore(saved),
            Buffers::Gpu(saved) => {
                for (id, info) in &self.ledger.buffers {
                    if let Some(words) = saved.read(*id).await? {
                        memory.buffers.insert(*id, Buffer { info: info.clone(), words: words.into() });
                    }
                }
            }
        }
        Ok(memory)
    }
}

/// Those of one run, oldest first. They lie close together near its end and ever further apart towards its start,
/// so the way from one to any action is about as long as the way from that action to the end.
#[derive(Default)]
pub(super) struct Checkpoints(Vec<(Identity, Rc<Checkpoint>)>);

impl Checkpoints {
    /// Saves the run of a recording, if there is room for its `bytes`.
    pub fn add(&mut self, recording: &Recording, bytes: u64, save: impl FnOnce() -> Checkpoint) {
        let room = (MOST_BYTES / bytes.max(1)).min(MOST_CHECKPOINTS) as usize;
        let now = recording.actions().len();
        if self.before(now).is_some() {
            return;
        }
        // Room is made first, so that the new one can take the old one's buffers.
        while self.0.len() >= room.max(1) {
            let places: Vec<usize> = self.0.iter().map(|(_, checkpoint)| checkpoint.actions).collect();
            self.0.remove(least_missed(&places, now));
        }
        if room > 0 {
            self.0.push((recording.identity(), Rc::new(save())));
        }
    }

    /// The one just before the latest action, which has this index.
    pub fn before(&self, action: usize) -> Option<Rc<Checkpoint>> {
        self.0
            .last()
            .map(|(_, checkpoint)| checkpoint.clone())
            .filter(|checkpoint| checkpoint.actions == action)
    }

    /// Those that a run of a recording would pass too, newest first.
    pub fn along(&self, recording: &Recording) -> Vec<Rc<Checkpoint>> {
        let mut shared = Vec::new();
        let mut candidates = self.0.iter().peekable();
        for (actions, identity) in recording.identities().enumerate() {
            if let Some((saved, checkpoint)) =
                candidates.next_if(|(_, checkpoint)| checkpoint.actions == actions)
                && *saved == identity
            {
                shared.insert(0, checkpoint.clone());
            }
        }
        shared
    }
}

/// The index of the place whose loss leaves the smallest gap, for its distance from `now`.
fn least_missed(places: &[usize], now: usize) -> usize {
    let harm = |index: usize| {
        let before = index.checked_sub(1).map_or(0, |before| places[before]);
        let after = places.get(index + 1).copied().unwrap_or(now);
        (after - before) as f64 / (now + 1 - after) as f64
    };
    (0..places.len()).min_by(|&a, &b| harm(a).total_cmp(&harm(b))).unwrap_or(0)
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
