//! Summaries of a run by which it can be compared with another.

use std::ops::ControlFlow;
use std::rc::Rc;

use warpscope_base::finding::Moment;
use warpscope_base::machine::{HOST, LaunchInfo, Region};
use warpscope_base::observer::{Access, Copied, Interest, Lanes, Observer, Statement};
use warpscope_base::source::Span;

use crate::sites::Sites;

/// A hash of who moved which values where. Digests add up to the same sum however the lanes are grouped.
fn digest(access: &Access) -> u64 {
    let mix =
        |hash: u64, word: u32| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let of_lane = |lane: usize| {
        let values = access.values.iter().skip(lane).step_by(access.addresses.len());
        mix(values.fold(mix(1, access.addresses[lane]), |hash, &value| mix(hash, value)), 0)
    };
    access.lanes.lanes().map(of_lane).fold(0, u64::wrapping_add)
}

/// 0 for an access whose lanes were all out of bounds.
fn first_thread(lanes: Lanes) -> u64 {
    lanes.threads().next().unwrap_or(0)
}

/// Keeps them sorted, since a capture has thousands.
fn add_once(regions: &mut Vec<Region>, region: Region) {
    if let Err(at) = regions.binary_search(&region) {
        regions.insert(at, region);
    }
}

/// All the stores of one place in the source.
struct Stores {
    first: Moment,
    /// The sum of their digests.
    digest: u64,
}

/// When each statement of a kernel first ran, and all that each store wrote.
#[derive(Default)]
pub struct Trace {
    pub(crate) statements: Sites<Moment>,
    stores: Sites<Stores>,
    /// The regions that a kernel stored to.
    pub written: Vec<Region>,
    /// Those, and the ones that a kernel might have stored to in another run.
    pub writable: Vec<Region>,
    pub uses_subgroups: bool,
    pub has_several_groups: bool,
}

impl Trace {
    /// The first store of this run that wrote something else in the other.
    pub fn first_changed_store(&self, other: &Self) -> Option<(Span, Moment)> {
        let has_changed = |(span, own): &(Span, &Stores)| {
            other.stores.get(*span).is_none_or(|theirs| theirs.digest != own.digest)
        };
        let only_in_other = || other.stores.iter().find(|(span, _)| self.stores.get(*span).is_none());
        let (span, stores) = self.stores.iter().find(has_changed).or_else(only_in_other)?;
        Some((span, stores.first))
    }

    /// The first turn of the statement that holds a span.
    pub fn moment(&self, span: Span) -> Option<Moment> {
        let around = self.statements.iter().filter(|(statement, _)| statement.contains(span));
        around.min_by_key(|(statement, _)| statement.range().len()).map(|(_, moment)| *moment)
    }
}

impl Observer for Trace {
    fn interest(&self) -> Interest {
        Interest { statements: true, accesses: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.uses_subgroups |= launch.uses_subgroups;
        self.has_several_groups |= launch.group_count() > 1;
        for info in launch.regions.iter().filter(|info| info.writable) {
            add_once(&mut self.writable, info.region);
        }
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        let Statement { lanes, position, span, .. } = *statement;
        if lanes.first != HOST {
            self.statements.entry(span, || Moment { position, thread: first_thread(lanes) });
        }
        ControlFlow::Continue(())
    }

    fn copied(&mut self, copy: &Copied) {
        add_once(&mut self.written, copy.to);
        add_once(&mut self.writable, copy.to);
    }

    fn access(&mut self, access: &Access) {
        if !access.kind.writes() || access.lanes.first == HOST {
            return;
        }
        add_once(&mut self.written, access.region);
        // Only other subgroup widths are compared by their stores.
        if self.uses_subgroups && !access.kind.is_atomic() {
            let moment = Moment { position: access.position, thread: first_thread(access.lanes) };
            let stores = self.stores.entry(access.span, || Stores { first: moment, digest: 0 });
            stores.digest = stores.digest.wrapping_add(digest(access));
        }
    }
}

/// Finds the last store to a byte, in one launch.
pub struct LastStore {
    launch: u64,
    region: Region,
    address: u32,
    is_inside: bool,
    pub is_done: bool,
    pub found: Option<(Span, Moment)>,
}

impl LastStore {
    pub fn new(launch: u64, region: Region, address: u32) -> Self {
        Self { launch, region, address, is_inside: false, is_done: false, found: None }
    }
}

impl Observer for LastStore {
    fn interest(&self) -> Interest {
        // A machine of one launch may ask before it announces that.
        Interest { accesses: self.is_inside || self.launch == 0, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.is_inside = launch.index == self.launch;
    }

    fn launch_ended(&mut self, _: u64) {
        self.is_done |= self.is_inside;
    }

    fn access(&mut self, access: &Access) {
        if self.is_inside && access.region == self.region && access.kind.writes() {
            let holds = |lane: &usize| self.address.wrapping_sub(access.addresses[*lane]) < access.size;
            if let Some(lane) = access.lanes.lanes().filter(holds).last() {
                let moment = Moment { position: access.position, thread: access.lanes.first + lane as u64 };
                self.found = Some((access.span, moment));
            }
        }
    }
}
