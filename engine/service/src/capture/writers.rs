//! Follows which dispatch last could write each byte of a capture's buffers, and why its result may rightly differ
//! from the GPU's.

use std::collections::BTreeMap;
use std::ops::Range;

use warpscope_base::command::Command;
use warpscope_base::memory::BufferId;
use warpscope_launch::wgsl::{Patch, Work};

use super::range_map::RangeMap;
use crate::launch::{BoundBuffer, PlannedDispatch, Step, WgslLaunch, bound_buffers};

/// A dispatch that ran.
#[derive(Clone, Copy)]
pub(super) struct Ran<'a> {
    /// Among the listed dispatches.
    pub index: u32,
    pub step: &'a Step,
    /// Among the simulator's launches.
    pub launch: u64,
}

#[derive(Clone)]
pub(super) struct Writer<'a> {
    pub dispatch: Ran<'a>,
    /// The variable that it wrote through.
    pub bound: BoundBuffer<'a>,
    /// How far copies have moved the bytes since.
    pub shift: i64,
    /// Its own, or that of an input. It ends where the GPU's own result is taken.
    pub doubt: Option<Doubt<'a>>,
}

/// The weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt<'a> {
    /// The name of the module.
    Edited(&'a str),
    /// What a step says that the capture lacks.
    Lacks(&'a str),
    OutOfBounds,
}

pub(super) struct Writers<'a> {
    launch: &'a WgslLaunch,
    by_buffer: BTreeMap<BufferId, RangeMap<Writer<'a>>>,
}

impl<'a> Writers<'a> {
    pub fn new(launch: &'a WgslLaunch) -> Self {
        Self { launch, by_buffer: BTreeMap::new() }
    }

    /// All of a range, with `None` where no dispatch wrote.
    pub fn pieces(&mut self, buffer: BufferId, bytes: Range<u32>) -> Vec<(Range<u32>, Option<Writer<'a>>)> {
        self.of(buffer).pieces(bytes)
    }

    pub fn note_dispatch(&mut self, dispatch: Ran<'a>, planned: &'a PlannedDispatch, own: Option<Doubt<'a>>) {
        let mut doubts = Vec::from_iter(own);
        for bound in bound_buffers(self.launch, planned) {
            doubts.extend(self.of(bound.buffer).within(bound.bytes).filter_map(|(_, writer)| writer.doubt));
        }
        let doubt = doubts.into_iter().min();
        for bound in bound_buffers(self.launch, planned).filter(|bound| bound.is_written) {
            let writer = Writer { dispatch, bound: bound.clone(), shift: 0, doubt };
            self.of(bound.buffer).set(bound.bytes, Some(writer));
        }
    }

    /// For what a step does beside dispatching.
    pub fn note_transfers(&mut self, step: &'a Step) {
        match &step.work {
            Work::Transfer(command) => self.note_command(command),
            Work::Upload(patch) => self.forget(patch),
            Work::Skipped(_) => step.results.iter().for_each(|patch| self.forget(patch)),
            Work::Dispatch(_) => {}
        }
        if let Some(command) = &step.then {
            self.note_command(command);
        }
    }

    /// The GPU's own bytes have taken the place of the simulator's.
    pub fn note_result(&mut self, buffer: BufferId, bytes: Range<u32>) {
        for (part, writer) in self.pieces(buffer, bytes) {
            if let Some(writer) = writer
                && writer.doubt.is_some()
            {
                self.of(buffer).set(part, Some(Writer { doubt: None, ..writer }));
            }
        }
    }

    fn note_command(&mut self, command: &Command) {
        match *command {
            Command::Copy { from, from_offset, to, to_offset, length, .. } => {
                let shift = (i64::from(to_offset) - i64::from(from_offset)) * 4;
                let moved = |byte: u32| (i64::from(byte) + shift) as u32;
                for (part, writer) in self.pieces(from, from_offset * 4..(from_offset + length) * 4) {
                    let writer = writer.map(|writer| Writer { shift: writer.shift + shift, ..writer });
                    self.of(to).set(moved(part.start)..moved(part.end), writer);
                }
            }
            Command::Clear { buffer, offset, length, .. } => {
                self.of(buffer).set(offset * 4..(offset + length) * 4, None);
            }
            // Texels change their layout on the way, so they are not followed.
            _ => {
                for buffer in command.written_buffers() {
                    self.by_buffer.remove(&buffer);
                }
            }
        }
    }

    fn forget(&mut self, patch: &Patch) {
        for bytes in self.launch.ranges_of(patch) {
            self.of(patch.buffer).set(bytes, None);
        }
    }

    fn of(&mut self, buffer: BufferId) -> &mut RangeMap<Writer<'a>> {
        self.by_buffer.entry(buffer).or_default()
    }
}
