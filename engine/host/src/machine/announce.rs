//! Tells an observer what the CPU side does to arrays. It costs a test of a flag while nobody listens.

use std::ops::Range;

use warpscope_base::machine::{Clock, Region};
use warpscope_base::observer::{HostAccess, HostDeed, Observer};
use warpscope_base::source::Span;

use super::Host;
use crate::heap::Heap;

/// Some cells of an array, and what was done to them.
pub(super) struct Touched {
    pub handle: u32,
    pub cells: Range<usize>,
    pub deed: HostDeed,
}

impl Touched {
    /// A handle that is no array's stands for plain memory, which is not announced.
    #[cold]
    pub fn announce(self, heap: &Heap, span: Span, clock: &Clock, observer: &mut dyn Observer) {
        let Some(array) = heap.array(self.handle) else { return };
        let cell_bytes = array.header.packed.map_or(4, |small| small.bits() / 8);
        observer.host_access(&HostAccess {
            // The clock has counted the turn in progress already.
            position: clock.position.saturating_sub(1),
            span,
            region: Region::Buffer(array.header.id),
            deed: self.deed,
            bytes: self.cells.start as u32 * cell_bytes..self.cells.end as u32 * cell_bytes,
            words: array.local(),
        });
    }
}

impl Host {
    /// Notes what a rare operation does, for [`Host::announce_touched`] to tell once it is complete.
    pub(super) fn touch(&mut self, handle: u32, cells: Range<usize>, deed: HostDeed) {
        self.touched.push(Touched { handle, cells, deed });
    }

    pub(super) fn announce_touched(&mut self, span: Span, clock: &Clock, observer: &mut dyn Observer) {
        if self.touched.is_empty() || !observer.interest().host_accesses {
            self.touched.clear();
            return;
        }
        for touched in self.touched.drain(..) {
            touched.announce(&self.heap, span, clock, observer);
        }
    }
}
