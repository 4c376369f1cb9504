//! Which earlier launches a launch needs, from the words that it touches: the last writer of each, and for a word that
//! it writes, all who have read it since.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::ops::Range;

use warpscope_base::machine::Region;

/// An index, kept so that an `Option` of it takes one word. There are two for each word of every buffer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Index(NonZeroU32);

impl Index {
    fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    fn get(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A linked list of launches, newest first, by its first node. Words with the same readers share one.
type Readers = Option<Index>;

#[derive(Clone, Copy)]
struct ReaderNode {
    launch: Index,
    rest: Readers,
}

/// The launches that last touched a word.
#[derive(Clone, Copy, Default)]
struct History {
    writer: Option<Index>,
    readers: Readers,
}

#[derive(Default)]
pub struct Dependences {
    histories: BTreeMap<Region, Vec<History>>,
    nodes: Vec<ReaderNode>,
    current: Current,
}

/// What is known so far of the launch in progress.
#[derive(Default)]
struct Current {
    needs: BTreeSet<Index>,
    /// Lists of readers, and the same with this launch added.
    extended: BTreeMap<Readers, Index>,
    /// The nodes from which on all readers are in `needs` already.
    visited: BTreeSet<Index>,
}

impl Dependences {
    /// `launch` is the one in progress.
    pub fn touch(
        &mut self,
        launch: usize,
        region: Region,
        byte_ranges: impl IntoIterator<Item = Range<u32>>,
        writes: bool,
    ) {
        let launch = Index::new(launch);
        let histories = self.histories.entry(region).or_default();
        for bytes in byte_ranges {
            let words = bytes.start as usize / 4..bytes.end.div_ceil(4) as usize;
            histories.resize(histories.len().max(words.end), History::default());

            for history in &mut histories[words] {
                match history.writer {
                    Some(writer) if writer == launch => continue,
                    Some(writer) => {
                        self.current.needs.insert(writer);
                    }
                    None => {}
                }
                if writes {
                    self.current.need_readers(launch, history.readers, &self.nodes);
                    *history = History { writer: Some(launch), readers: None };
                } else {
                    history.readers = self.current.add_reader(launch, history.readers, &mut self.nodes);
                }
            }
        }
    }

    /// Ends the launch in progress. Returns those that it needs, in rising order.
    pub fn end_launch(&mut self) -> Vec<u32> {
        let Current { needs, .. } = std::mem::take(&mut self.current);
        needs.into_iter().map(|launch| launch.get() as u32).collect()
    }
}

impl Current {
    fn need_readers(&mut self, launch: Index, mut readers: Readers, nodes: &[ReaderNode]) {
        while let Some(first) = readers
            && self.visited.insert(first)
        {
            let node = nodes[first.get()];
            if node.launch != launch {
                self.needs.insert(node.launch);
            }
            readers = node.rest;
        }
    }

    fn add_reader(&mut self, launch: Index, readers: Readers, nodes: &mut Vec<ReaderNode>) -> Readers {
        let has_read_it = readers.is_some_and(|first| nodes[first.get()].launch == launch);
        if has_read_it {
            return readers;
        }
        let extended = self.extended.entry(readers).or_insert_with(|| {
            nodes.push(ReaderNode { launch, rest: readers });
            Index::new(nodes.len() - 1)
        });
        Some(*extended)
    }
}
