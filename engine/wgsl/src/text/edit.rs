//! Changes to a text, and the way back from the new text's offsets to the old one's.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(at..at, text)
    }

    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn blank(range: Range<usize>) -> Self {
        Self { text: " ".repeat(range.len()), range }
    }
}

#[derive(Debug, Default)]
pub struct Edited {
    pub text: String,
    /// For each edit made, in the order of the text: where it is now, where it was, and its index.
    changes: Vec<(Range<usize>, Range<usize>, usize)>,
}

impl Edited {
    /// Insertions at one place keep their order. An edit that overlaps an earlier one is dropped.
    pub fn new(original: &str, edits: &[Edit]) -> Self {
        let mut order: Vec<usize> = (0..edits.len()).collect();
        order.sort_by_key(|&index| (edits[index].range.start, !edits[index].range.is_empty()));
        let (mut it, mut copied) = (Self::default(), 0);
        for index in order {
            let Edit { range, text } = &edits[index];
            let Some(between) = original.get(copied..range.start) else { continue };
            it.text += between;
            it.changes.push((it.text.len()..it.text.len() + text.len(), range.clone(), index));
            it.text += text;
            copied = range.end;
        }
        it.text += &original[copied..];
        it
    }

    /// The index of the edit whose text starts here.
    pub fn edit_at(&self, offset: usize) -> Option<usize> {
        let after = self.changes.partition_point(|(new, ..)| new.start <= offset);
        self.changes[..after].last().filter(|(new, ..)| new.start == offset).map(|(.., index)| *index)
    }

    /// What a range stands for in the original. Part of an edit stands for all that it replaced.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let byte = |offset: usize| match self.changes
            [..self.changes.partition_point(|(new, ..)| new.start <= offset)]
            .last()
        {
            Some((new, old, _)) if offset < new.end => old.clone(),
            Some((new, old, _)) => offset - new.end + old.end..offset - new.end + old.end + 1,
            None => offset..offset + 1,
        };
        let start = byte(range.start).start;
        start..if range.is_empty() { start } else { byte(range.end - 1).end }
    }
}
