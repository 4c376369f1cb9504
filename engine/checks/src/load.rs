//! Counts a run's work, in all and by thread, stream and side, for the budget of an exercise.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::rc::Rc;

use warpscope_base::finding::Moment;
use warpscope_base::machine::{HOST, LaunchInfo, Region};
use warpscope_base::observer::{Access, HostAccess, HostDeed, Interest, Observer, Statement};
use warpscope_base::source::{FileId, Span};

use crate::sites::Sites;

#[derive(Default)]
pub struct Load {
    /// Scalars and vectors read from buffers or written to them.
    pub accesses: u64,
    pub busiest: BusiestThread,
    /// The buffer accesses of each stream that has a launch.
    pub streams: BTreeMap<u32, u64>,
    /// Those of the main file that the CPU ran.
    pub cpu_statements: u64,
    /// The different words that those stored into arrays.
    pub cpu_values: BTreeSet<u32>,
    stream: u32,
    by_site: Sites<SiteLoad>,
    by_thread: Vec<u64>,
}

/// The thread that made the most accesses in one launch, to workgroup memory too.
#[derive(Clone, Copy, Default)]
pub struct BusiestThread {
    pub accesses: u64,
    pub last_access: Option<(Span, Moment)>,
}

struct SiteLoad {
    accesses: u64,
    first: Moment,
}

impl Load {
    /// The place that accesses buffers most, and its first access.
    pub fn heaviest(&self) -> Option<(Span, Moment)> {
        let (span, site) = self.by_site.iter().max_by_key(|(_, site)| site.accesses)?;
        Some((span, site.first))
    }
}

impl Observer for Load {
    fn interest(&self) -> Interest {
        Interest { statements: true, accesses: true, host_accesses: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.stream = launch.stream;
        self.streams.entry(launch.stream).or_default();
        self.by_thread.clear();
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        if statement.lanes.first == HOST && statement.span.file == FileId::MAIN {
            self.cpu_statements += 1;
        }
        ControlFlow::Continue(())
    }

    fn host_access(&mut self, access: &HostAccess) {
        if access.deed == HostDeed::Store && access.span.file == FileId::MAIN {
            let words = access.bytes.start as usize / 4..access.bytes.end as usize / 4;
            self.cpu_values.extend(access.words.get(words).unwrap_or_default());
        }
    }

    fn access(&mut self, access: &Access) {
        for thread in access.lanes.threads().filter(|&thread| thread != HOST) {
            let moment = Moment { position: access.position, thread };
            if let Region::Buffer(_) = access.region {
                self.accesses += 1;
                *self.streams.entry(self.stream).or_default() += 1;
                self.by_site.entry(access.span, || SiteLoad { accesses: 0, first: moment }).accesses += 1;
            }
            let slot = thread as usize;
            self.by_thread.resize(self.by_thread.len().max(slot + 1), 0);
            self.by_thread[slot] += 1;
            if self.by_thread[slot] > self.busiest.accesses {
                self.busiest = BusiestThread {
                    accesses: self.by_thread[slot],
                    last_access: Some((access.span, moment)),
                };
            }
        }
    }
}
