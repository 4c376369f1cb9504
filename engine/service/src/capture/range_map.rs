//! A value for each of some ranges of a buffer's bytes.

use std::collections::BTreeMap;
use std::ops::Range;

pub(super) struct RangeMap<T> {
    /// By their starts, each with its end. They are apart, and none is empty.
    ranges: BTreeMap<u32, (u32, T)>,
}

impl<T> Default for RangeMap<T> {
    fn default() -> Self {
        Self { ranges: BTreeMap::new() }
    }
}

impl<T: Clone> RangeMap<T> {
    /// In order, and cut to `range`.
    pub fn within(&self, range: Range<u32>) -> impl Iterator<Item = (Range<u32>, &T)> {
        let first = self.ranges.range(..=range.start).next_back().map_or(range.start, |(start, _)| *start);
        let candidates = self.ranges.range(first..range.end.max(first));
        candidates
            .map(move |(start, (end, value))| (range.start.max(*start)..range.end.min(*end), value))
            .filter(|(part, _)| !part.is_empty())
    }

    /// All of `range`, with `None` for its gaps.
    pub fn pieces(&self, range: Range<u32>) -> Vec<(Range<u32>, Option<T>)> {
        let mut pieces = Vec::new();
        let mut reached = range.start;
        for (part, value) in self.within(range.clone()) {
            if reached < part.start {
                pieces.push((reached..part.start, None));
            }
            reached = part.end;
            pieces.push((part, Some(value.clone())));
        }
        if reached < range.end {
            pieces.push((reached..range.end, None));
        }
        pieces
    }

    /// `None` leaves a gap.
    pub fn set(&mut self, range: Range<u32>, value: Option<T>) {
        if range.is_empty() {
            return;
        }
        self.split_at(range.start);
        self.split_at(range.end);
        let covered: Vec<u32> = self.ranges.range(range.clone()).map(|(start, _)| *start).collect();
        for start in covered {
            self.ranges.remove(&start);
        }
        self.ranges.extend(value.map(|value| (range.start, (range.end, value))));
    }

    fn split_at(&mut self, byte: u32) {
        if let Some((_, (end, value))) = self.ranges.range_mut(..byte).next_back()
            && *end > byte
        {
            let rest = (std::mem::replace(end, byte), value.clone());
            self.ranges.insert(byte, rest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_a_value_for_each_byte_would() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut map = RangeMap::default();
        let mut bytes = [None; 32];
        for round in 0..500 {
            let [written, read] = [(); 2].map(|()| {
                let start = random.u32(0..32);
                start..random.u32(start..=32)
            });
            let value = if random.bool() { Some(round) } else { None };
            bytes[written.start as usize..written.end as usize].fill(value);
            map.set(written, value);

            let pieces = map.pieces(read.clone()).into_iter();
            let held: Vec<_> = pieces.flat_map(|(part, value)| part.map(move |_| value)).collect();
            assert_eq!(held, bytes[read.start as usize..read.end as usize]);
        }
    }
}
