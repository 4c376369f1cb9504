//! A run between two of its actions, saved so that either device can go on from there.

use warpscope_base::finding::Finding;
use warpscope_base::machine::{Clock, Snapshot};
use warpscope_base::memory::{Buffer, Memory, SavedMemory};
use warpscope_gpu::SavedBuffers;

use crate::ledger::Ledger;

/// Unlike a machine's snapshot, it holds no work in progress.
pub struct SavedRun {
    pub(crate) driver: Snapshot,
    pub(crate) ledger: Ledger,
    pub(crate) clock: Clock,
    pub(crate) buffers: Buffers,
}

/// They stay on their device until a run goes on from them.
pub(crate) enum Buffers {
    Simulated(SavedMemory),
    Gpu(SavedBuffers),
}

impl SavedRun {
    /// A copy of the device's buffers.
    pub(crate) async fn memory(&self) -> Result<Memory, Finding> {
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
