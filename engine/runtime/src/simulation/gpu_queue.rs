//! What a hybrid simulation leaves to the GPU, and what came back.
//!
//! A GPU need not give the same result twice. So each result is kept, and a replay takes it from here.

use warpscope_base::command::Command;
use warpscope_base::finding::Finding;
use warpscope_base::limits::within_memory;
use warpscope_base::machine::Region;
use warpscope_base::memory::PAGE_WORDS;
use warpscope_base::observer::Observer;

use crate::device::SimulatedDevice;

/// The commands for the GPU, gathered until something needs their result. It is part of a snapshot.
#[derive(Clone, Default)]
pub(super) struct GpuQueue {
    pub commands: Vec<Command>,
    /// The batches before this one, and so the index of its result.
    batches_done: usize,
}

/// The GPU's result for each batch so far. It is no part of a snapshot, and outlives a restore.
#[derive(Default)]
pub(super) struct GpuResults {
    /// For each batch, writes that bring the simulator's memory to what the GPU left.
    writes: Vec<Vec<Command>>,
    bytes: u64,
}

impl GpuResults {
    pub fn push(&mut self, writes: Vec<Command>) -> Result<(), Finding> {
        for write in &writes {
            if let Command::Write { runs: pages, .. } = write {
                self.bytes += (pages.len() * PAGE_WORDS * 4) as u64;
            }
        }
        within_memory("the GPU's results so far", self.bytes, None)?;
        self.writes.push(writes);
        Ok(())
    }
}

impl GpuQueue {
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Empties the queue by giving the device its result. False where the GPU has not given one yet.
    pub fn take_result(
        &mut self,
        results: &GpuResults,
        device: &mut SimulatedDevice,
        observer: &mut dyn Observer,
    ) -> bool {
        let Some(writes) = results.writes.get(self.batches_done) else { return false };
        // The result has the buffers' contents, but not which buffers there are.
        for command in self.commands.drain(..) {
            if matches!(command, Command::Create { .. } | Command::Free(_)) {
                device.apply(command, &mut ());
            }
        }
        for write in writes {
            announce_changes(device, write, observer);
            device.apply(write.clone(), &mut ());
        }
        self.batches_done += 1;
        true
    }
}

/// The GPU's results come in whole pages, of which only some words are new.
fn announce_changes(device: &SimulatedDevice, write: &Command, observer: &mut dyn Observer) {
    if observer.interest().accesses
        && let Command::Write { buffer, runs, .. } = write
        && let Some(before) = device.read(*buffer)
    {
        let position = device.clock().position;
        for (start, words) in runs {
            for (index, word) in (*start..).zip(words.iter()) {
                if before.get(index as usize) != Some(word) {
                    observer.changed_on_gpu(position, Region::Buffer(*buffer), index * 4..index * 4 + 4);
                }
            }
        }
    }
}
