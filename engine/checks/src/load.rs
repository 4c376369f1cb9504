//! Counts a run's memory accesses, in all and by thread, for the budget of an exercise.

use std::collections::BTreeSet;
use std::rc::Rc;

use warpscope_base::finding::Moment;
use warpscope_base::machine::{HOST, LaunchInfo, Region};
use warpscope_base::observer::{Access, Interest, Observer};
use warpscope_base::source::Span;

use crate::sites::Sites;

#[derive(Default)]
pub struct Load {
    /// Scalars and vectors read from buffers or written to them.
    pub accesses: u64,
    /// The most accesses that one thread made in one launch, to workgroup memory too, with its last.
    pub busiest: (u64, Option<(Span, Moment)>),
    pub streams: BTreeSet<u32>,
    by_site: Sites<(u64, Moment)>,
    by_thread: Vec<u64>,
}

impl Load {
    /// The place that accesses buffers most, and its first access.
    pub fn heaviest(&self) -> Option<(Span, Moment)> {
        self.by_site
            .entries
            .iter()
            .max_by_key(|(_, (count, _))| count)
            .map(|(span, (_, moment))| (*span, *moment))
    }
}

impl Observer for Load {
    fn interest(&self) -> Interest {
        Interest { accesses: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.streams.insert(launch.stream);
        self.by_thread.clear();
    }

    fn access(&mut self, access: &Access) {
        for thread in access.lanes.threads().filter(|&thread| thread != HOST) {
            let moment = Moment { position: access.position, thread };
            if let Region::Buffer(_) = access.region {
                self.accesses += 1;
                self.by_site.entry(access.span, || (0, moment)).0 += 1;
            }
            let slot = thread as usize;
            self.by_thread.resize(self.by_thread.len().max(slot + 1), 0);
            self.by_thread[slot] += 1;
            if self.by_thread[slot] > self.busiest.0 {
                self.busiest = (self.by_thread[slot], Some((access.span, moment)));
            }
        }
    }
}
