//! The simulator's buffers, and checkpoints of them that share every page that did not change.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::layout::Type;
use crate::texture::TextureInfo;

/// Chosen by the driver. A script gives every array one, whether or not it ever reaches the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BufferId(pub u64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferInfo {
    /// In the user's words.
    pub name: String,
    pub ty: Type,
    /// A multiple of four.
    pub bytes: u32,
    /// A texture is a buffer of texels, laid out as this says.
    pub texture: Option<TextureInfo>,
}

impl BufferInfo {
    /// Channels of 32 bits are numbers, and narrower ones stay packed.
    pub fn of_texture(name: String, texture: TextureInfo) -> Self {
        let format = texture.format;
        let texel = match (format.bytes() / format.channels(), format.channels()) {
            (4 | 8, 1) => Type::Scalar(format.scalar()),
            (4, size) => Type::Vector { scalar: format.scalar(), size },
            _ => Type::U32,
        };
        Self { name, ty: Type::array(texel, None), bytes: texture.bytes() as u32, texture: Some(texture) }
    }
}

pub const PAGE_WORDS: usize = 1024;

thread_local!(static SAVED_BYTES: Cell<usize> = const { Cell::new(0) });

/// Bytes in all the saved pages alive on this thread, each counted once however many checkpoints share it.
pub fn saved_bytes() -> usize {
    SAVED_BYTES.get()
}

#[derive(Debug)]
struct Page(Box<[u32]>);

impl Page {
    fn new(words: &[u32]) -> Self {
        SAVED_BYTES.set(SAVED_BYTES.get() + words.len() * 4);
        Self(words.into())
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        SAVED_BYTES.set(SAVED_BYTES.get() - self.0.len() * 4);
    }
}

/// Saved [`Words`]. A page of zeros is `None`.
#[derive(Clone, Debug, Default)]
pub struct SavedWords {
    pages: Rc<[Option<Rc<Page>>]>,
    len: usize,
}

impl SavedWords {
    /// Bytes beside the pages, which [`saved_bytes`] counts.
    pub fn overhead(&self) -> usize {
        size_of_val(&*self.pages)
    }
}

/// Words that remember which pages changed since they were last saved or restored.
#[derive(Debug, Default)]
pub struct Words {
    words: Vec<u32>,
    dirty: Vec<bool>,
    /// What the clean pages equal.
    base: SavedWords,
}

impl Words {
    pub fn zeroed(len: usize) -> Self {
        let pages = len.div_ceil(PAGE_WORDS);
        Self {
            words: vec![0; len],
            dirty: vec![false; pages],
            base: SavedWords { pages: vec![None; pages].into(), len },
        }
    }

    /// Panics outside the words, as a slice does.
    #[inline]
    pub fn range_mut(&mut self, range: Range<usize>) -> &mut [u32] {
        self.dirty[range.start / PAGE_WORDS..range.end.div_ceil(PAGE_WORDS)].fill(true);
        &mut self.words[range]
    }

    #[inline]
    pub fn word_mut(&mut self, index: usize) -> Option<&mut u32> {
        let word = self.words.get_mut(index)?;
        self.dirty[index / PAGE_WORDS] = true;
        Some(word)
    }

    /// For inner loops: whoever changes word `i` must set flag `i / PAGE_WORDS`.
    #[inline]
    pub fn words_and_dirty_flags(&mut self) -> (&mut [u32], &mut [bool]) {
        (&mut self.words, &mut self.dirty)
    }

    pub fn save(&mut self) -> SavedWords {
        if self.dirty.contains(&true) {
            let pages = self.words.chunks(PAGE_WORDS).enumerate().map(|(index, words)| {
                let old = &self.base.pages[index];
                // A page that was stored to may still hold what it did.
                let is_unchanged = !self.dirty[index] || old.as_ref().is_some_and(|old| *old.0 == *words);
                if is_unchanged { old.clone() } else { Some(Rc::new(Page::new(words))) }
            });
            self.base.pages = pages.collect();
            self.dirty.fill(false);
        }
        self.base.clone()
    }

    /// Copies only the pages that differ.
    pub fn restore(&mut self, saved: &SavedWords) {
        if self.words.len() != saved.len {
            *self = Self::zeroed(saved.len);
        }
        for (index, words) in self.words.chunks_mut(PAGE_WORDS).enumerate() {
            let wanted = &saved.pages[index];
            let is_same_page =
                wanted.as_ref().map(Rc::as_ptr) == self.base.pages[index].as_ref().map(Rc::as_ptr);
            if self.dirty[index] || !is_same_page {
                match wanted {
                    Some(page) => words.copy_from_slice(&page.0),
                    None => words.fill(0),
                }
            }
        }
        self.dirty.fill(false);
        self.base = saved.clone();
    }
}

impl From<Vec<u32>> for Words {
    fn from(words: Vec<u32>) -> Self {
        let pages = words.len().div_ceil(PAGE_WORDS);
        Self {
            dirty: vec![true; pages],
            base: SavedWords { pages: vec![None; pages].into(), len: words.len() },
            words,
        }
    }
}

impl std::ops::Deref for Words {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.words
    }
}

#[derive(Debug)]
pub struct Buffer {
    pub info: Rc<BufferInfo>,
    pub words: Words,
}

/// The simulated device's memory.
#[derive(Debug, Default)]
pub struct Memory {
    pub buffers: BTreeMap<BufferId, Buffer>,
}

#[derive(Clone, Debug, Default)]
pub struct SavedMemory(Vec<SavedBuffer>);

#[derive(Clone, Debug)]
struct SavedBuffer {
    id: BufferId,
    info: Rc<BufferInfo>,
    words: SavedWords,
}

impl SavedMemory {
    /// Bytes beside the pages, which [`saved_bytes`] counts.
    pub fn overhead(&self) -> usize {
        self.0.iter().map(|buffer| buffer.words.overhead()).sum()
    }
}

impl Memory {
    /// Makes a buffer of zeros.
    pub fn create(&mut self, id: BufferId, info: Rc<BufferInfo>) {
        self.buffers.insert(id, Buffer { words: Words::zeroed(info.bytes as usize / 4), info });
    }

    pub fn save(&mut self) -> SavedMemory {
        let buffers = self.buffers.iter_mut();
        let saved = buffers.map(|(&id, buffer)| SavedBuffer {
            id,
            info: buffer.info.clone(),
            words: buffer.words.save(),
        });
        SavedMemory(saved.collect())
    }

    pub fn restore(&mut self, saved: &SavedMemory) {
        let mut current = std::mem::take(&mut self.buffers);
        for buffer in &saved.0 {
            // A buffer that has been freed since starts again from nothing.
            let mut words = current.remove(&buffer.id).map(|kept| kept.words).unwrap_or_default();
            words.restore(&buffer.words);
            self.buffers.insert(buffer.id, Buffer { info: buffer.info.clone(), words });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_checkpoint_restores_from_any_state() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut words = Words::zeroed(5000);
        let mut history = vec![(words.save(), words.to_vec())];
        for _ in 0..300 {
            match random.u8(..4) {
                0 => history.push((words.save(), words.to_vec())),
                1 => {
                    let (saved, expected) = &history[random.usize(..history.len())];
                    words.restore(saved);
                    assert_eq!(*words, **expected);
                }
                _ => *words.word_mut(random.usize(..5000)).unwrap() = random.u32(..),
            }
        }
    }

    #[test]
    fn checkpoints_hold_only_changed_pages() {
        let mut words = Words::zeroed(PAGE_WORDS * 100);
        words.range_mut(0..2).fill(7);
        let first = words.save();
        words.range_mut(PAGE_WORDS..PAGE_WORDS + 1).fill(7);
        let second = words.save();
        assert_eq!(saved_bytes(), 2 * PAGE_WORDS * 4);
        drop((first, second, words));
        assert_eq!(saved_bytes(), 0);
    }
}
