//! What comes back from the device: arrays that a kernel has written, and the kernels' log.

use warpscope_base::command::Command;
use warpscope_base::driver::Yield;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::invariant::OrBroken;
use warpscope_base::memory::BufferId;
use warpscope_base::source::Span;
use warpscope_codegen::log::HEADER_WORDS;

use super::binding::Scratch;
use super::{Host, Interruption};
use crate::array::Location;
use crate::heap;
use crate::kernel_log::{self, KernelLog};

/// One place may download so often in one call from outside before it is taken for a loop.
const DOWNLOADS_BEFORE_A_NOTE: u64 = 3;

impl Host {
    pub(super) fn fetch_wanted(&mut self) -> Result<(), Interruption> {
        while let Some((handle, cause)) = self.state.wanted.pop() {
            if self.heap.array(handle).is_some_and(|array| array.header.is_stale) {
                return Err(self.ask_for(handle, cause));
            }
        }
        Ok(())
    }

    /// Yields for the device's log, if there may be something in it.
    pub(super) fn drain_log(&mut self) -> Result<(), Interruption> {
        match self.state.scratch.get(&Scratch::Log) {
            Some((buffer, _)) if self.state.log_may_hold_failures || self.state.log_holds_lines => {
                Err(Yield::Read { buffer: *buffer, cause: None })
            }
            _ => Ok(()),
        }
    }

    /// Asks for the device's copy of an array.
    pub(super) fn download(&mut self, handle: u32, span: Span) -> Interruption {
        // A failed assertion stops the program before it reads what that kernel left.
        if let Err(interruption) = self.drain_log() {
            return interruption;
        }
        self.count_download(span);
        self.ask_for(handle, (handle != heap::FIELDS).then_some(span))
    }

    fn ask_for(&mut self, handle: u32, cause: Option<Span>) -> Interruption {
        self.state.awaited = handle;
        let array = self
            .heap
            .array(handle)
            .and_then(|array| Some((array.header.location()?.buffer, array.word_count())));
        let (buffer, words) =
            array.or_broken_with("only an array on the device is stale", || (BufferId(0), 0));
        self.count_moved(words);
        Yield::Read { buffer, cause }
    }

    /// A pool brings all its arrays at once.
    pub(super) fn receive_array(&mut self, buffer: BufferId, words: Vec<u32>) {
        if let Some(array) = self.heap.array_mut(self.state.awaited).filter(|array| !array.header.is_pooled) {
            return array.download(words);
        }
        for array in self.heap.arrays().filter(|array| array.header.is_stale && array.header.is_pooled) {
            if let Some(slot) = array.header.slot.filter(|slot| slot.buffer == buffer) {
                array.download(
                    words.iter().skip(slot.word as usize).take(array.word_count()).copied().collect(),
                );
            }
        }
    }

    fn count_download(&mut self, span: Span) {
        let count = self.state.downloads.entry(span).or_default();
        *count += 1;
        if *count < DOWNLOADS_BEFORE_A_NOTE {
            return;
        }
        // The note counts the downloads that led up to it too.
        let hits = if *count == DOWNLOADS_BEFORE_A_NOTE { *count } else { 1 };
        self.state.findings.hit(Kind::ReadbackInLoop, (Some(span), None), hits, || {
            let message = "this reads back from the device over and over, and waits for it each time";
            Finding::new(Kind::ReadbackInLoop, span, message)
                .with_help("read once after the loop, or move what needs the value into a kernel")
        });
    }

    pub(super) fn receive_log(&mut self, buffer: BufferId, words: &[u32]) {
        let KernelLog { lines, failure } = kernel_log::read(&self.compiled, words);
        if failure.is_some() || !lines.is_empty() {
            let emptied = vec![(0, [0; HEADER_WORDS].into())];
            self.state.commands.push(Command::Write { buffer, runs: emptied, cause: None });
        }
        if !lines.is_empty() {
            self.end_open_line();
        }
        for line in &lines {
            self.log.extend(self.state.log_meter.admit(line));
        }
        self.state.fault = failure;
        self.state.log_may_hold_failures = false;
        self.state.log_holds_lines = false;
    }

    /// Gives the device the host's changes to stale arrays, so that each has one whole copy for results to read.
    pub(super) fn settle(&mut self) {
        for array in self.heap.arrays().filter(|array| array.header.is_stale) {
            let runs = array.take_changes();
            if let Some(Location { buffer, .. }) = array.header.location()
                && !runs.is_empty()
            {
                self.state.commands.push(Command::Write { buffer, runs, cause: None });
            }
        }
    }
}
