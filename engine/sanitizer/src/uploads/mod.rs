//! Finds lost uploads, by following the buffers whose uploads and commands interleave within a submit.

mod history;
mod wording;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use warpscope_base::command::{Command, Groups};
use warpscope_base::machine::Region;
use warpscope_base::memory::{BufferId, Memory};
use warpscope_base::observer::{Access, AccessKind, Interest, Observer};
use warpscope_base::texel_copy::{TexelCopy, Texels};
use warpscope_webgpu::{OriginKind, Step};

pub use self::history::Loss;
use self::history::{History, Recorded, Upload};
pub use self::wording::describe;
use crate::projects::buffers_of;

const INDIRECT_BYTES: u32 = 12;

#[derive(Default)]
pub struct Uploads {
    /// Of the submit in progress. Most have none.
    suspects: BTreeMap<BufferId, History>,
    /// See [`History::is_filled_late`].
    filled_late: BTreeSet<BufferId>,
    /// The command in progress.
    running: Option<Recorded>,
}

/// The times at which one submit's calls used a buffer.
#[derive(Default)]
struct Calls {
    uploads: Vec<u64>,
    commands: Vec<u64>,
    has_inexact_time: bool,
    /// Where each upload starts. `None` for a texture.
    starts: HashSet<Option<u32>>,
}

impl Calls {
    fn can_lose_an_upload(&self) -> bool {
        let precedes = |earlier: &[u64], later: &[u64]| match (earlier.iter().min(), later.iter().max()) {
            (Some(first), Some(last)) => first < last,
            _ => false,
        };
        let interleave = precedes(&self.commands, &self.uploads) && precedes(&self.uploads, &self.commands);
        let repeat = self.starts.len() < self.uploads.len() && self.commands.len() > 1;
        interleave || (self.has_inexact_time && repeat)
    }
}

impl Uploads {
    pub fn submitted(&mut self, steps: &[Step]) {
        self.suspects.clear();
        let mut by_buffer: BTreeMap<BufferId, Calls> = BTreeMap::new();
        for Step { command, origin, .. } in steps {
            match origin.kind {
                OriginKind::QueueWrite => {
                    for buffer in command.written_buffers() {
                        let calls = by_buffer.entry(buffer).or_default();
                        calls.uploads.push(origin.time);
                        calls.starts.insert(first_word(command));
                    }
                }
                OriginKind::Encoded if !by_buffer.is_empty() => {
                    for buffer in buffers_of(command) {
                        let Some(calls) = by_buffer.get_mut(&buffer) else { continue };
                        calls.commands.push(origin.time);
                        calls.has_inexact_time |= !origin.is_time_exact;
                    }
                }
                _ => {}
            }
        }
        for (buffer, _) in by_buffer.into_iter().filter(|(_, calls)| calls.can_lose_an_upload()) {
            self.suspects.entry(buffer).or_default().is_filled_late = self.filled_late.contains(&buffer);
        }
    }

    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }

    /// Call it before a step runs. A dispatch's own accesses are then observed.
    pub fn begin_step(&mut self, index: usize, step: &Step, memory: &Memory) {
        if let Command::Free(buffer) = step.command {
            self.filled_late.remove(&buffer);
        }
        self.running = None;
        if !self.has_suspects() || step.origin.kind != OriginKind::Encoded {
            return;
        }
        let recorded =
            Recorded { step: index, time: step.origin.time, is_time_exact: step.origin.is_time_exact };
        self.running = Some(recorded);
        if let Some((buffer, ranges)) = read_by(&step.command, memory)
            && let Some(history) = self.suspects.get_mut(&buffer)
        {
            ranges.into_iter().for_each(|bytes| history.read(recorded, None, bytes));
        }
        if let Some((buffer, ranges)) = written_by(&step.command, memory)
            && let Some(history) = self.suspects.get_mut(&buffer)
        {
            ranges.into_iter().for_each(|bytes| history.write(recorded, bytes));
        }
    }

    /// Call it after a step has run.
    pub fn end_step(&mut self, step: &Step, memory: &Memory) {
        if self.running.is_none() {
            return;
        }
        for id in step.command.written_buffers() {
            if let (Some(history), Some(buffer)) = (self.suspects.get_mut(&id), memory.buffers.get(&id)) {
                history.settle(bytemuck::cast_slice(&buffer.words));
            }
        }
    }

    /// What an upload to a suspect is about to replace, for [`Self::uploaded`].
    pub fn replaced_by(&self, step: &Step, memory: &Memory) -> Option<Replaced> {
        if !self.has_suspects() || step.origin.kind != OriginKind::QueueWrite {
            return None;
        }
        let (buffer, ranges) = written_by(&step.command, memory)?;
        if !self.suspects.contains_key(&buffer) {
            return None;
        }
        let pieces = ranges.into_iter().map(|bytes| Some((bytes.clone(), contents(memory, buffer, bytes)?)));
        Some(Replaced { buffer, pieces: pieces.collect::<Option<_>>()? })
    }

    pub fn uploaded(&mut self, step: &Step, Replaced { buffer, pieces }: Replaced, memory: &Memory) {
        let Some(history) = self.suspects.get_mut(&buffer) else { return };
        for (bytes, old) in pieces {
            let start = bytes.start;
            let Some(new) = contents(memory, buffer, bytes) else { continue };
            history.upload(Upload {
                time: step.origin.time,
                place: step.origin.place.clone(),
                start,
                old,
                new,
            });
        }
    }

    /// Ends a submit.
    pub fn take_losses(&mut self) -> Vec<(BufferId, Loss)> {
        let mut losses = Vec::new();
        for (buffer, history) in std::mem::take(&mut self.suspects) {
            if history.is_filled_late {
                self.filled_late.insert(buffer);
            }
            losses.extend(history.losses.into_iter().map(|loss| (buffer, loss)));
        }
        losses.sort_by_key(|(_, loss)| loss.reader.step);
        losses
    }
}

pub struct Replaced {
    buffer: BufferId,
    pieces: Vec<(Range<u32>, Vec<u8>)>,
}

impl Observer for Uploads {
    fn interest(&self) -> Interest {
        Interest { accesses: self.has_suspects(), ..Interest::default() }
    }

    fn access(&mut self, access: &Access) {
        let (Some(recorded), Region::Buffer(buffer)) = (self.running, access.region) else { return };
        let Some(history) = self.suspects.get_mut(&buffer) else { return };
        let reads = !matches!(access.kind, AccessKind::Write | AccessKind::AtomicWrite);
        let mut previous = None;
        for lane in access.lanes.lanes() {
            let start = access.addresses[lane];
            // All the lanes of a uniform's read have one address.
            if previous.replace(start) == Some(start) {
                continue;
            }
            if reads {
                history.read(recorded, Some(access.span), start..start + access.size);
            }
            if access.kind.writes() {
                history.write(recorded, start..start + access.size);
            }
        }
    }
}

fn first_word(upload: &Command) -> Option<u32> {
    if let Command::Write { runs, .. } = upload { runs.first().map(|(start, _)| *start) } else { None }
}

fn contents(memory: &Memory, buffer: BufferId, bytes: Range<u32>) -> Option<Vec<u8>> {
    let all: &[u8] = bytemuck::cast_slice(&memory.buffers.get(&buffer)?.words);
    Some(all.get(bytes.start as usize..bytes.end as usize)?.to_vec())
}

/// Some ranges of a buffer's bytes.
type Footprint = (BufferId, Vec<Range<u32>>);

/// Without a shader's accesses.
fn read_by(command: &Command, memory: &Memory) -> Option<Footprint> {
    match command {
        Command::Copy { from, from_offset, length, .. } => {
            Some((*from, vec![bytes_of(*from_offset, *length)]))
        }
        Command::CopyTexels(copy) => rows(copy, copy.source()?, memory),
        Command::Dispatch(dispatch) => match dispatch.groups {
            Groups::Indirect { buffer, offset } => {
                Some((buffer, vec![bytes_of(offset / 4, INDIRECT_BYTES / 4)]))
            }
            Groups::Direct(_) => None,
        },
        Command::Create { .. } | Command::Write { .. } | Command::Clear { .. } | Command::Free(_) => None,
    }
}

/// Without a shader's accesses.
fn written_by(command: &Command, memory: &Memory) -> Option<Footprint> {
    match command {
        Command::Write { buffer, runs, .. } => {
            Some((*buffer, runs.iter().map(|(start, words)| bytes_of(*start, words.len() as u32)).collect()))
        }
        Command::Copy { to: buffer, to_offset: offset, length, .. }
        | Command::Clear { buffer, offset, length, .. } => Some((*buffer, vec![bytes_of(*offset, *length)])),
        Command::CopyTexels(copy) => rows(copy, copy.to, memory),
        Command::Create { .. } | Command::Dispatch(_) | Command::Free(_) => None,
    }
}

fn bytes_of(first_word: u32, words: u32) -> Range<u32> {
    first_word * 4..(first_word + words) * 4
}

/// Those of one side of a copy.
fn rows(copy: &TexelCopy, side: Texels, memory: &Memory) -> Option<Footprint> {
    let texture_of = |side: Texels| memory.buffers.get(&side.buffer())?.info.texture;
    let texel_bytes = texture_of(copy.to).or_else(|| texture_of(copy.source()?))?.format.bytes();
    let layout = side.layout(texture_of(side).as_ref(), copy.size)?;
    let row = |start: u64| start as u32..start as u32 + copy.size[0] * texel_bytes;
    Some((side.buffer(), layout.row_starts(copy.size).map(row).collect()))
}
