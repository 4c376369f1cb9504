//! Counts how often each statement runs, and which statement each thread runs after it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use warpscope_base::machine::{HOST, LaunchInfo};
use warpscope_base::observer::{Interest, Lanes, Observer, Statement};
use warpscope_base::source::Span;

use crate::sites::Sites;

/// Summed over threads.
#[derive(Clone, Default)]
struct Counts {
    executions: u64,
    /// The statements that came next in the same call. There are few.
    successors: Vec<(Span, u64)>,
}

impl Counts {
    fn add_successor(&mut self, span: Span, threads: u64) {
        match self.successors.iter_mut().find(|(known, _)| *known == span) {
            Some((_, count)) => *count += threads,
            None => self.successors.push((span, threads)),
        }
    }
}

/// The last statement that some lanes of a warp ran, in one of the calls that they are in.
#[derive(Clone, Copy)]
struct Place {
    site: usize,
    mask: u128,
    depth: u32,
}

#[derive(Default)]
pub struct Visits {
    sites: Sites<Counts>,
    /// The first thread of the warp in progress.
    warp: u64,
    /// Its places, of which a lane's deeper ones come later.
    places: Vec<Place>,
    /// The places of the other warps, and of the host.
    waiting: BTreeMap<u64, Vec<Place>>,
    threads_per_group: u64,
}

impl Visits {
    pub fn executions(&self, span: Span) -> u64 {
        self.sites.get(span).map_or(0, |counts| counts.executions)
    }

    pub fn successors(&self, span: Span) -> &[(Span, u64)] {
        self.sites.get(span).map_or(&[], |counts| &counts.successors)
    }

    /// Takes in the statements that only another run of the program reached, and the branches that only it took.
    pub fn add_unseen(&mut self, other: &Self) {
        for (span, theirs) in other.sites.iter() {
            let own = self.sites.entry(span, Counts::default);
            let departures = |counts: &Counts| counts.successors.iter().map(|(_, count)| count).sum::<u64>();
            // A thread that returns or ends has no successor.
            if own.executions == departures(own) {
                own.executions += theirs.executions.saturating_sub(departures(theirs));
            }
            for &(next, count) in &theirs.successors {
                if !own.successors.iter().any(|(known, _)| *known == next) {
                    own.successors.push((next, count));
                    own.executions += count;
                }
            }
        }
    }

    #[inline(never)]
    fn switch_to(&mut self, warp: u64) {
        let resumed = self.waiting.remove(&warp).unwrap_or_default();
        let left = std::mem::replace(&mut self.places, resumed);
        if !left.is_empty() {
            self.waiting.insert(self.warp, left);
        }
        self.warp = warp;
    }

    /// Lanes that leave a loop one by one all wait after its test, and would each keep a place to be searched.
    fn merge_last_places(&mut self) {
        if let [.., earlier, last] = &mut self.places[..]
            && (earlier.site, earlier.depth) == (last.site, last.depth)
        {
            earlier.mask |= last.mask;
            self.places.pop();
        }
    }

    /// Forgets the places of threads that have ended.
    fn forget(&mut self, threads: std::ops::Range<u64>) {
        if threads.contains(&self.warp) {
            self.places.clear();
        }
        while let Some((&warp, _)) = self.waiting.range(threads.clone()).next() {
            self.waiting.remove(&warp);
        }
    }
}

impl Observer for Visits {
    fn interest(&self) -> Interest {
        Interest { statements: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.threads_per_group = launch.threads_per_group();
    }

    fn group_ended(&mut self, _position: u64, group: u64) {
        self.forget(group * self.threads_per_group..(group + 1) * self.threads_per_group);
    }

    fn launch_ended(&mut self, _position: u64) {
        self.forget(0..HOST);
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        let Statement { span, lanes, depth, .. } = *statement;
        if lanes.first != self.warp {
            self.switch_to(lanes.first);
        }
        let threads = u64::from(lanes.count());
        let site = self.sites.number(span, Counts::default);
        self.sites[site].executions += threads;

        // Mostly the same lanes just go on.
        if let Some(last) = self.places.last_mut()
            && last.mask == lanes.mask
            && last.depth == depth
        {
            self.sites[last.site].add_successor(span, threads);
            last.site = site;
            return ControlFlow::Continue(());
        }

        for place in self.places.iter_mut().filter(|place| place.depth >= depth) {
            let moved = Lanes { mask: place.mask & lanes.mask, ..lanes };
            if moved.mask != 0 && place.depth == depth {
                self.sites[place.site].add_successor(span, moved.count().into());
            }
            place.mask &= !moved.mask;
        }
        self.places.retain(|place| place.mask != 0);
        self.merge_last_places();
        self.places.push(Place { site, mask: lanes.mask, depth });
        ControlFlow::Continue(())
    }
}
