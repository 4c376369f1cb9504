//! Small numbers for places in the source, so that a check can keep a figure for each.

use std::collections::BTreeMap;

use warpscope_base::source::Span;

const RECENT: usize = 512;

/// A value for each span, in the order first seen.
#[derive(Clone, Debug)]
pub struct Sites<T> {
    entries: Vec<(Span, T)>,
    index: BTreeMap<Span, usize>,
    /// The span last found for each hash, and its index. A kernel's inner loop never gets past it.
    recent: Box<[Option<(Span, u32)>; RECENT]>,
}

impl<T> Default for Sites<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), index: BTreeMap::new(), recent: Box::new([None; RECENT]) }
    }
}

impl<T> Sites<T> {
    /// The span's number. `make` gives its value the first time.
    #[inline]
    pub fn number(&mut self, span: Span, make: impl FnOnce() -> T) -> usize {
        let hash = (span.start ^ (span.end << 3)) as usize % RECENT;
        match self.recent[hash] {
            Some((known, index)) if known == span => index as usize,
            _ => self.look_up(span, hash, make),
        }
    }

    #[cold]
    #[inline(never)]
    fn look_up(&mut self, span: Span, hash: usize, make: impl FnOnce() -> T) -> usize {
        let index = *self.index.entry(span).or_insert_with(|| {
            self.entries.push((span, make()));
            self.entries.len() - 1
        });
        self.recent[hash] = Some((span, index as u32));
        index
    }

    #[inline]
    pub fn entry(&mut self, span: Span, make: impl FnOnce() -> T) -> &mut T {
        let index = self.number(span, make);
        &mut self[index]
    }

    pub fn number_of(&self, span: Span) -> Option<usize> {
        self.index.get(&span).copied()
    }

    pub fn get(&self, span: Span) -> Option<&T> {
        self.number_of(span).map(|index| &self[index])
    }

    pub fn span(&self, index: usize) -> Span {
        let (span, _) = self.entries[index];
        span
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Span, &T)> + Clone {
        self.entries.iter().map(|(span, value)| (*span, value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Span, &mut T)> {
        self.entries.iter_mut().map(|(span, value)| (*span, value))
    }
}

impl<T> std::ops::Index<usize> for Sites<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        let (_, value) = &self.entries[index];
        value
    }
}

impl<T> std::ops::IndexMut<usize> for Sites<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        let (_, value) = &mut self.entries[index];
        value
    }
}
