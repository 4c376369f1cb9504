//! Sums the costs of each place in the source.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Moment};
use warpscope_base::machine::{HOST, LaunchInfo, Region, RegionInfo};
use warpscope_base::observer::{Access, Interest, Observer, Statement};
use warpscope_base::profile::{Footprint, LineProfile, Model, Profile, Request, Traffic};
use warpscope_base::source::{Line, Sources, Span};

use super::branches::Branches;
use super::memory::{self, Cost};
use super::notes;
use crate::element;
use crate::sites::Sites;

#[derive(Default)]
struct Site {
    executions: u64,
    turns: u64,
    /// Workgroup memory.
    shared: Requests,
    /// Buffers and textures.
    global: Requests,
}

/// One site's, to one kind of memory.
#[derive(Default)]
struct Requests {
    traffic: Traffic,
    worst: Option<Request>,
    /// Where the kernels were launched in which one cost more than the least.
    wasteful_launches: BTreeSet<Span>,
}

impl Requests {
    fn add(&mut self, access: &Access, info: &RegionInfo, Cost { actual, least }: Cost) {
        let lanes = access.lanes.count();
        let (reads, writes) = if access.kind.writes() { (0, lanes.into()) } else { (lanes.into(), 0) };
        self.traffic.add(Traffic {
            reads,
            writes,
            requests: 1,
            cost: actual.into(),
            least_cost: least.into(),
        });

        let badness = (actual - least, lanes as usize);
        let is_worst = actual > 0 && self.worst.as_ref().is_none_or(|worst| badness > worst.badness());
        if is_worst && let Some(first_lane) = access.lanes.lanes().next() {
            self.worst = Some(Request {
                variable: element::variable(info, access.addresses[first_lane]),
                addresses: access.lanes.lanes().map(|lane| (lane as u32, access.addresses[lane])).collect(),
                size: access.size,
                cost: actual,
                least_cost: least,
                moment: Some(Moment {
                    position: access.position,
                    thread: access.lanes.first + first_lane as u64,
                }),
            });
        }
    }

    /// Makes a note on them say where they were wasteful.
    fn place(&self, mut note: Finding) -> Finding {
        note.launched_at.clone_from(&self.wasteful_launches);
        note
    }

    /// Adds them to the figures of their line.
    fn add_to(&self, traffic: &mut Traffic, worst: &mut Option<Request>) {
        traffic.add(self.traffic);
        if self.worst.as_ref().map(Request::badness) > worst.as_ref().map(Request::badness) {
            worst.clone_from(&self.worst);
        }
    }
}

/// Expects a schedule whose warps have the model's lanes.
pub struct Profiler {
    model: Model,
    sites: Sites<Site>,
    branches: Branches,
    footprints: BTreeSet<Footprint>,
    launch: Option<Rc<LaunchInfo>>,
    /// Room for the words of one access, so that none allocates.
    scratch: Vec<u32>,
}

impl Profiler {
    pub fn new(model: Model) -> Self {
        Self {
            model,
            sites: Sites::default(),
            branches: Branches::default(),
            footprints: BTreeSet::new(),
            launch: None,
            scratch: Vec::new(),
        }
    }

    /// Replaces each moment, for a run whose turns are not the debugger's.
    pub fn retime(&mut self, moment_at: impl Fn(Span) -> Option<Moment>) {
        for (span, site) in self.sites.iter_mut() {
            for worst in [&mut site.shared.worst, &mut site.global.worst].into_iter().flatten() {
                worst.moment = moment_at(span);
            }
        }
        for (span, split) in self.branches.splits.iter_mut() {
            split.moment = moment_at(span);
        }
    }

    pub fn profile(&self, sources: &Sources) -> Profile {
        let mut lines = BTreeMap::new();
        for (span, site) in self.sites.iter() {
            let line = Line::of(sources, span);
            let blank = LineProfile { file: line.file, line: line.number, ..LineProfile::default() };
            let sum = lines.entry(line).or_insert(blank);
            sum.executions += site.executions;
            sum.turns += site.turns;
            site.shared.add_to(&mut sum.shared, &mut sum.worst_shared);
            site.global.add_to(&mut sum.global, &mut sum.worst_global);
        }
        let footprints = self.footprints.iter().cloned().collect();
        Profile { model: self.model, lines: lines.into_values().collect(), footprints }
    }

    /// On the places that cost much more than they need to.
    pub fn notes(&self) -> Vec<Finding> {
        let mut found = Vec::new();
        for (span, Site { shared, global, .. }) in self.sites.iter() {
            if let Some(worst) = &shared.worst {
                found.extend(
                    notes::bank_conflict(self.model, span, shared.traffic, worst)
                        .map(|note| shared.place(note)),
                );
            }
            if let Some(worst) = &global.worst {
                found.extend(
                    notes::uncoalesced(self.model, span, global.traffic, worst)
                        .map(|note| global.place(note)),
                );
            }
        }
        for (span, split) in self.branches.splits.iter() {
            if let Some(kernel) = self.branches.kernels.get(split.kernel) {
                found.extend(notes::divergence(self.model, span, split, kernel));
            }
        }
        found
    }
}

impl Observer for Profiler {
    fn interest(&self) -> Interest {
        Interest { statements: true, accesses: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.branches.begin(launch);
        self.footprints.insert(Footprint {
            kernel: launch.name.clone(),
            threads: launch.group_size.iter().product(),
            shared_bytes: launch.shared_bytes(),
        });
        self.launch = Some(launch.clone());
    }

    fn launch_ended(&mut self, _position: u64) {
        self.branches.end();
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        if statement.lanes.first != HOST {
            let site = self.sites.entry(statement.span, Site::default);
            site.executions += u64::from(statement.lanes.count());
            site.turns += 1;
            self.branches.turn(statement);
        }
        ControlFlow::Continue(())
    }

    fn access(&mut self, access: &Access) {
        if access.lanes.first == HOST {
            return;
        }
        let Some(launch) = &self.launch else { return };
        let Some(info) = launch.regions.iter().find(|info| info.region == access.region) else { return };

        let is_shared = matches!(access.region, Region::Shared(_));
        let cost = if info.texture.is_some() {
            // Textures are tiled in ways that differ from GPU to GPU, so the model has no cost for them.
            Cost { actual: 0, least: 0 }
        } else if is_shared {
            memory::bank_passes(access, self.model, &mut self.scratch)
        } else {
            memory::sectors(access, self.model.sector_bytes, &mut self.scratch)
        };
        let site = self.sites.entry(access.span, Site::default);
        let requests = if is_shared { &mut site.shared } else { &mut site.global };
        requests.add(access, info, cost);
        if cost.actual > cost.least {
            requests.wasteful_launches.extend(launch.span);
        }
    }
}
