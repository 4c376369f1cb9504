//! Counts what a run asks of its device, in the same way for the GPU and the simulator.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::command::{Command, SubmitLoad};
use warpscope_base::finding::Finding;
use warpscope_base::limits::within_memory;
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::source::Span;
use warpscope_protocol::run::{Stats, Transfer};

#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    pub stats: Stats,
    pub transfers: Vec<Transfer>,
    pub buffers: BTreeMap<BufferId, Rc<BufferInfo>>,
    /// Since the last submit.
    batched: SubmitLoad,
}

impl Ledger {
    /// Refuses a buffer that would take the run past its memory.
    pub fn record(&mut self, command: &Command) -> Result<(), Finding> {
        match command {
            Command::Create { buffer, info } => {
                within_memory(&info.name, self.bytes() + u64::from(info.bytes), None)?;
                self.buffers.insert(*buffer, info.clone());
            }
            Command::Write { buffer, runs, cause: Some(cause) } => {
                self.stats.uploads += 1;
                self.transfer(
                    true,
                    *buffer,
                    *cause,
                    runs.iter().map(|(_, words)| words.len() as u64 * 4).sum(),
                );
            }
            Command::Dispatch(dispatch) => {
                self.stats.dispatches += 1;
                self.batched.add(dispatch);
            }
            Command::Free(buffer) => drop(self.buffers.remove(buffer)),
            Command::Write { .. } | Command::Copy { .. } => {}
        }
        Ok(())
    }

    /// Of all the buffers.
    pub fn bytes(&self) -> u64 {
        self.buffers.values().map(|buffer| u64::from(buffer.bytes)).sum()
    }

    pub fn is_batch_full(&self) -> bool {
        self.batched.is_full()
    }

    pub fn submitted(&mut self) {
        self.stats.submits += u64::from(!std::mem::take(&mut self.batched).is_empty());
    }

    pub fn read(&mut self, buffer: BufferId, cause: Option<Span>) {
        if let Some(cause) = cause {
            self.stats.downloads += 1;
            self.transfer(false, buffer, cause, self.buffers.get(&buffer).map_or(0, |it| it.bytes.into()));
        }
    }

    fn transfer(&mut self, is_upload: bool, buffer: BufferId, cause: Span, bytes: u64) {
        let name = self.buffers.get(&buffer).map_or("", |it| &it.name);
        match self
            .transfers
            .iter_mut()
            .find(|it| (it.is_upload, it.cause, &*it.name) == (is_upload, cause, name))
        {
            Some(known) => (known.count, known.bytes) = (known.count + 1, known.bytes + bytes),
            None => self.transfers.push(Transfer { is_upload, name: name.into(), cause, count: 1, bytes }),
        }
    }
}
