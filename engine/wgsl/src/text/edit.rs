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

    /// Blanks keep every offset as it was.
    pub fn blank(range: Range<usize>) -> Self {
        Self { text: " ".repeat(range.len()), range }
    }
}

#[derive(Debug, Default)]
pub struct Edited {
    pub text: String,
    /// In the order of the text.
    changes: Vec<Change>,
}

/// An edit that was made.
#[derive(Debug)]
struct Change {
    new: Range<usize>,
    old: Range<usize>,
    /// Its index among the edits.
    edit: usize,
}

impl Edited {
    /// Insertions at one place keep their order. An edit that overlaps an earlier one is dropped.
    pub fn new(original: &str, edits: &[Edit]) -> Self {
        let mut order: Vec<usize> = (0..edits.len()).collect();
        order.sort_by_key(|&index| (edits[index].range.start, !edits[index].range.is_empty()));

        let mut text = String::new();
        let mut changes = Vec::new();
        let mut copied = 0;
        for index in order {
            let edit = &edits[index];
            let Some(between) = original.get(copied..edit.range.start) else { continue };
            text += between;
            changes.push(Change {
                new: text.len()..text.len() + edit.text.len(),
                old: edit.range.clone(),
                edit: index,
            });
            text += &edit.text;
            copied = edit.range.end;
        }
        text += &original[copied..];
        Self { text, changes }
    }

    /// The last change that starts at or before an offset.
    fn change_before(&self, offset: usize) -> Option<&Change> {
        let count = self.changes.partition_point(|change| change.new.start <= offset);
        self.changes[..count].last()
    }

    /// The index of the edit whose text starts here.
    pub fn edit_at(&self, offset: usize) -> Option<usize> {
        self.change_before(offset).filter(|change| change.new.start == offset).map(|change| change.edit)
    }

    /// What a range stands for in the original. Part of an edit stands for all that it replaced.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let start = self.original_of_byte(range.start).start;
        let end = if range.is_empty() { start } else { self.original_of_byte(range.end - 1).end };
        start..end
    }

    fn original_of_byte(&self, offset: usize) -> Range<usize> {
        let old = match self.change_before(offset) {
            Some(change) if offset < change.new.end => return change.old.clone(),
            Some(change) => offset - change.new.end + change.old.end,
            None => offset,
        };
        old..old + 1
    }
}
