//! Counts what a run asks of its device, in the same way for the GPU and the simulator.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::command::{Command, SubmitLoad};
use warpscope_base::driver::Transfer;
use warpscope_base::finding::Finding;
use warpscope_base::limits::within_memory;
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::source::Span;
use warpscope_base::texel_copy::TexelSource;

/// Only a copy with a cause in the source counts as an upload or a download. The others are Warpscope's own.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub uploads: u64,
    pub downloads: u64,
    pub dispatches: u64,
    /// Those that held a dispatch. The simulator counts those that the GPU would get.
    pub submits: u64,
    pub transfers: Vec<Transfer>,
    /// Into those, by direction, cause and name.
    transfer_indices: BTreeMap<(Direction, Span, String), usize>,
    /// Those that have been created and not freed.
    pub(crate) buffers: BTreeMap<BufferId, Rc<BufferInfo>>,
    bytes: u64,
    /// Since the last submit.
    batched: SubmitLoad,
    batched_copies: u32,
}

/// Of the user's copies and clears, so that a long loop of them needs no more memory than a short one.
const MOST_COPIES_IN_A_SUBMIT: u32 = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Direction {
    Upload,
    Download,
}

impl Ledger {
    /// Of all the buffers.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Refuses a buffer that would take the run past its memory.
    pub(crate) fn record(&mut self, command: &Command) -> Result<(), Finding> {
        match command {
            Command::Create { buffer, info } => {
                within_memory(&info.name, self.bytes() + u64::from(info.bytes), None)?;
                let replaced = self.buffers.insert(*buffer, info.clone());
                self.bytes += u64::from(info.bytes);
                self.bytes -= replaced.map_or(0, |info| u64::from(info.bytes));
            }
            Command::Write { buffer, runs, cause: Some(cause) } => {
                let bytes = runs.iter().map(|(_, words)| words.len() as u64 * 4).sum();
                self.uploads += 1;
                self.record_transfer(Direction::Upload, *buffer, *cause, bytes);
            }
            Command::CopyTexels(copy) => match (&copy.from, copy.cause) {
                (TexelSource::Bytes(bytes), Some(cause)) => {
                    self.uploads += 1;
                    self.record_transfer(Direction::Upload, copy.to.buffer(), cause, bytes.len() as u64);
                }
                (TexelSource::Place(_), Some(_)) => self.batched_copies += 1,
                (_, None) => {}
            },
            Command::Dispatch(dispatch) => {
                self.dispatches += 1;
                self.batched.add(dispatch);
            }
            Command::Free(buffer) => {
                self.bytes -= self.buffers.remove(buffer).map_or(0, |info| u64::from(info.bytes));
            }
            Command::Copy { cause: Some(_), .. } | Command::Clear { cause: Some(_), .. } => {
                self.batched_copies += 1
            }
            Command::Write { cause: None, .. } | Command::Copy { .. } | Command::Clear { .. } => {}
        }
        Ok(())
    }

    pub(crate) fn record_read(&mut self, buffer: BufferId, cause: Option<Span>) {
        if let Some(cause) = cause {
            let bytes = self.buffers.get(&buffer).map_or(0, |info| info.bytes.into());
            self.downloads += 1;
            self.record_transfer(Direction::Download, buffer, cause, bytes);
        }
    }

    pub(crate) fn is_batch_full(&self) -> bool {
        self.batched.is_full() || self.batched_copies >= MOST_COPIES_IN_A_SUBMIT
    }

    pub(crate) fn record_submit(&mut self) {
        self.batched_copies = 0;
        if !self.batched.is_empty() {
            self.submits += 1;
            self.batched = SubmitLoad::default();
        }
    }

    fn record_transfer(&mut self, direction: Direction, buffer: BufferId, cause: Span, bytes: u64) {
        let is_upload = direction == Direction::Upload;
        let name = self.buffers.get(&buffer).map_or("", |info| &info.name);
        let index = *self.transfer_indices.entry((direction, cause, name.into())).or_insert_with(|| {
            self.transfers.push(Transfer { is_upload, name: name.into(), cause, count: 0, bytes: 0 });
            self.transfers.len() - 1
        });
        self.transfers[index].count += 1;
        self.transfers[index].bytes += bytes;
    }
}
