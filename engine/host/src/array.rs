//! One array, and which side has its fresh copy.
//!
//! An array that a kernel may have written is *stale* here. What the host writes is marked word by word, stale or
//! not, so a write never needs a download and an upload carries only what changed.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use warpscope_base::memory::{BufferId, Memory, SavedWords, Words};
use warpscope_script::ir::{Small, StructId, Type};

use crate::small;

/// Two runs with fewer unchanged words between them travel as one. With very many runs, wider gaps close too.
const GAP_WORDS: usize = 16;
const MANY_RUNS: usize = 1024;

/// Where an array starts on the device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location {
    pub buffer: BufferId,
    pub word: u32,
}

#[derive(Clone)]
pub struct Header {
    pub ty: Type,
    /// In the order of its indices. Unused ones are 1.
    pub lengths: [u32; 3],
    pub rank: u8,
    pub count: u32,
    /// In *cells*: words, or in an array that is packed, its elements.
    pub stride: u32,
    pub packed: Option<Small>,
    pub holds_handles: bool,
    /// Its buffer, once it is on the device. No other array of the run has the same.
    pub id: BufferId,
    pub has_own_buffer: bool,
    /// The room that a pool keeps for it.
    pub slot: Option<Location>,
    /// The device's copy is in that slot, whether or not it has a buffer of its own too.
    pub is_pooled: bool,
    pub is_stale: bool,
    /// Either side may have stored to it since it was filled from a file.
    pub is_altered: bool,
    /// Covers every changed word.
    changed_within: Range<usize>,
}

impl Header {
    pub fn own_buffer(&self) -> Option<BufferId> {
        self.has_own_buffer.then_some(self.id)
    }

    /// The struct of its elements, which for an object is its class.
    #[inline]
    pub fn class(&self) -> Option<StructId> {
        match &self.ty {
            Type::Array(element, _) if let Type::Struct(id) = **element => Some(id),
            _ => None,
        }
    }

    /// Of the device's copy, if it has one.
    pub fn location(&self) -> Option<Location> {
        if self.is_pooled { self.slot } else { self.own_buffer().map(|buffer| Location { buffer, word: 0 }) }
    }

    /// The words that hold some cells.
    pub fn words_of(&self, cells: Range<usize>) -> Range<usize> {
        let Some(small) = self.packed else { return cells };
        cells.start / small::per_word(small)..cells.end.div_ceil(small::per_word(small))
    }

    pub fn length(&self, dimension: Option<u8>) -> u32 {
        dimension.map_or(self.count, |axis| self.lengths[usize::from(axis)])
    }
}

pub struct Array {
    pub header: Header,
    /// Empty until the host first touches it.
    words: Words,
    /// A bit for each word that the device has not seen.
    changed: Words,
}

impl Array {
    pub fn new(ty: Type, lengths: [u32; 3], stride: u32, holds_handles: bool) -> Self {
        // The buffer of fields has no array type.
        let rank = ty.element().map_or(1, |(_, rank)| rank);
        // Its size has been held to a limit, so only a product with a zero still to come can wrap.
        let count = lengths.into_iter().fold(1, u32::wrapping_mul);
        let packed = if let Type::Small(small) = ty.element_or_self() { Some(small) } else { None };
        let header = Header {
            ty,
            packed,
            lengths,
            rank,
            count,
            stride,
            holds_handles,
            id: BufferId(0),
            has_own_buffer: false,
            slot: None,
            is_pooled: false,
            is_stale: false,
            is_altered: false,
            changed_within: 0..0,
        };
        Self { header, words: Words::default(), changed: Words::default() }
    }

    pub fn word_count(&self) -> usize {
        self.header.words_of(0..self.cell_count()).end
    }

    pub fn cell_count(&self) -> usize {
        self.header.count as usize * self.header.stride as usize
    }

    /// Those of a buffer's words that are its own.
    pub fn on_device<'m>(&self, device: &'m Memory) -> Option<&'m [u32]> {
        let Location { buffer, word } = self.header.location()?;
        device.buffers.get(&buffer)?.words.get(word as usize..)?.get(..self.word_count())
    }

    /// Some cells of the array, from all its words.
    pub fn cells_in<'w>(&self, words: &'w [u32], cells: Range<usize>) -> Cow<'w, [u32]> {
        match (self.header.packed, words.get(self.header.words_of(cells.clone()))) {
            (_, None) => vec![0; cells.len()].into(),
            (None, Some(words)) => words.into(),
            (Some(small), Some(_)) => cells
                .map(|index| small::unpack(small, words[index / small::per_word(small)], index))
                .collect(),
        }
    }

    fn allocate(&mut self) {
        if self.words.is_empty() {
            self.words = Words::zeroed(self.word_count());
            self.changed = Words::zeroed(self.word_count().div_ceil(32));
        }
    }

    fn is_changed(&self, word: usize) -> bool {
        self.changed.get(word / 32).is_some_and(|bits| bits >> (word % 32) & 1 == 1)
    }

    /// The host's copy, fresh or not. What lies past its end is zero.
    pub fn local(&self) -> &[u32] {
        &self.words
    }

    /// Some words of [`Self::local`].
    pub fn local_words(&self, start: usize, count: usize) -> Cow<'_, [u32]> {
        match self.words.get(start..start + count) {
            Some(words) => words.into(),
            None => vec![0; count].into(),
        }
    }

    pub fn is_fresh(&self, range: Range<usize>) -> bool {
        !self.header.is_stale || range.into_iter().all(|word| self.is_changed(word))
    }

    /// The whole array, each word from the side that stored to it last.
    pub fn latest<'a>(&'a self, on_device: Option<&'a [u32]>) -> Cow<'a, [u32]> {
        match on_device {
            Some(words) if self.header.changed_within.is_empty() => words.into(),
            Some(words) if self.header.is_stale => self.with_changes(words.to_vec()).into(),
            _ if self.words.is_empty() => vec![0; self.word_count()].into(),
            _ => self.local().into(),
        }
    }

    /// The device's copy, with what the host has changed since.
    fn with_changes(&self, mut words: Vec<u32>) -> Vec<u32> {
        words.resize(self.word_count(), 0);
        for run in self.changed_runs(0) {
            words[run.clone()].copy_from_slice(&self.words[run]);
        }
        words
    }

    /// `None` if the device must be asked first.
    #[inline]
    pub fn read(&mut self, range: Range<usize>) -> Option<&[u32]> {
        if !self.is_fresh(range.clone()) {
            return None;
        }
        self.allocate();
        Some(&self.words[range])
    }

    #[inline]
    pub fn write(&mut self, range: Range<usize>) -> &mut [u32] {
        self.allocate();
        self.header.is_altered = true;
        self.mark_changed(range.clone());
        self.words.range_mut(range)
    }

    /// As [`Self::read`], of one element of an array that is packed.
    #[inline]
    pub fn read_packed(&mut self, small: Small, index: usize) -> Option<u32> {
        let word = index / small::per_word(small);
        Some(small::unpack(small, self.read(word..word + 1)?[0], index))
    }

    /// Also to an array that is packed. Then it fails, with no effect, if only the device knows a neighbour's bits.
    pub fn write_cells(&mut self, start: usize, values: &[u32]) -> Option<()> {
        let range = self.header.words_of(start..start + values.len());
        let Some(small) = self.header.packed else {
            self.write(range).copy_from_slice(values);
            return Some(());
        };
        let per_word = small::per_word(small);
        let end = start + values.len();
        let is_cut = |edge: usize| !edge.is_multiple_of(per_word) && edge < self.cell_count();
        if [start, end]
            .into_iter()
            .any(|edge| is_cut(edge) && !self.is_fresh(edge / per_word..edge / per_word + 1))
        {
            return None;
        }
        let first = range.start;
        let words = self.write(range);
        for (index, value) in (start..).zip(values) {
            small::pack(small, &mut words[index / per_word - first], index, *value);
        }
        Some(())
    }

    #[inline]
    fn mark_changed(&mut self, range: Range<usize>) {
        let mut word = range.start;
        while word < range.end {
            let count = (32 - word % 32).min(range.end - word);
            if let Some(bits) = self.changed.word_mut(word / 32) {
                *bits |= u32::MAX >> (32 - count) << (word % 32);
            }
            word += count;
        }
        let within = &mut self.header.changed_within;
        *within = if Range::is_empty(within) {
            range
        } else {
            within.start.min(range.start)..within.end.max(range.end)
        };
    }

    /// The changed words, as runs. Two with at most `gap` words between them are one.
    fn changed_runs(&self, gap: usize) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        let within = &self.header.changed_within;
        for index in within.start / 32..within.end.div_ceil(32) {
            // Wider than a word, so that a run which ends at bit 32 can be shifted out.
            let mut bits = u64::from(self.changed[index]);
            while bits != 0 {
                let first = bits.trailing_zeros();
                let end = first + (bits >> first).trailing_ones();
                bits &= u64::MAX << end;
                let run = index * 32 + first as usize..index * 32 + end as usize;
                match runs.last_mut() {
                    Some(last) if run.start <= last.end + gap => last.end = run.end,
                    _ => runs.push(run),
                }
            }
        }
        runs
    }

    /// What the device lacks, by its place in the device's buffer. It then counts as sent.
    pub fn take_changes(&mut self) -> Vec<(u32, Rc<[u32]>)> {
        if self.header.changed_within.is_empty() {
            return Vec::new();
        }
        // Between the changes to a stale array lie words that only the device knows.
        let mut runs = self.changed_runs(if self.header.is_stale { 0 } else { GAP_WORDS });
        if runs.len() > MANY_RUNS && !self.header.is_stale {
            runs = self.changed_runs(GAP_WORDS * 16);
        }
        let replaces_all = runs.first() == Some(&(0..self.word_count()));
        if replaces_all {
            self.header.is_stale = false;
        }
        let within = std::mem::take(&mut self.header.changed_within);
        self.changed.range_mut(within.start / 32..within.end.div_ceil(32)).fill(0);
        let start = self.header.location().map_or(0, |location| location.word);
        runs.into_iter().map(|run| (start + run.start as u32, self.words[run].into())).collect()
    }

    /// A kernel is about to use the device's copy.
    pub fn note_use(&mut self, writes: bool) {
        self.header.is_stale |= writes && self.header.count > 0;
        self.header.is_altered |= writes;
    }

    pub fn download(&mut self, words: Vec<u32>) {
        let words = self.with_changes(words);
        if self.words.is_empty() {
            self.changed = Words::zeroed(words.len().div_ceil(32));
            self.words = words.into();
        } else {
            self.words.range_mut(0..words.len()).copy_from_slice(&words);
        }
        self.header.is_stale = false;
    }

    pub fn save(&mut self) -> SavedArray {
        SavedArray { header: self.header.clone(), words: self.words.save(), changed: self.changed.save() }
    }
}

pub struct SavedArray {
    header: Header,
    words: SavedWords,
    changed: SavedWords,
}

impl SavedArray {
    /// The bytes beside its pages, which checkpoints share.
    pub fn overhead(&self) -> usize {
        self.words.overhead() + self.changed.overhead()
    }

    /// Takes over the memory of the array that it replaces, so that only the pages which differ are copied.
    pub fn restore(&self, replaced: Option<Array>) -> Array {
        let (mut words, mut changed) = replaced.map(|old| (old.words, old.changed)).unwrap_or_default();
        words.restore(&self.words);
        changed.restore(&self.changed);
        Array { header: self.header.clone(), words, changed }
    }
}
