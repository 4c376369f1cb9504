//! A model of what each line costs a GPU: how full its warps are, and how they meet memory.
//!
//! It counts events of the simulator under stated rules. It measures nothing, and knows no caches.

mod branches;
mod memory;
mod notes;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use warpscope_base::finding::Moment;
use warpscope_base::machine::{HOST, LaunchInfo, Region};
use warpscope_base::observer::{Access, Interest, Observer, Statement};
use warpscope_base::source::{FileId, Sources, Span};

use self::branches::Branches;
use crate::element;
use crate::sites::Sites;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model {
    /// Threads that run an instruction together.
    pub lanes: u32,
    /// Workgroup memory serves one four-byte word from each bank in a pass.
    pub banks: u32,
    /// A buffer is fetched in aligned pieces of this size.
    pub sector_bytes: u32,
}

impl Default for Model {
    fn default() -> Self {
        Self { lanes: 32, banks: 32, sector_bytes: 32 }
    }
}

impl Model {
    /// What is wrong with it, if anything.
    pub fn fault(self) -> Option<String> {
        let parts = [
            ("lanes", self.lanes, 1, 128),
            ("banks", self.banks, 1, 128),
            ("sector bytes", self.sector_bytes, 4, 1024),
        ];
        let (name, value, least, most) = parts
            .into_iter()
            .find(|&(_, value, least, most)| !value.is_power_of_two() || value < least || value > most)?;
        Some(format!("the model's {name} must be a power of two from {least} to {most}, not {value}"))
    }
}

/// Requests to one kind of memory. A request is one access by one warp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    /// Scalars and vectors read, summed over threads.
    pub reads: u64,
    /// Those written or updated.
    pub writes: u64,
    pub requests: u64,
    /// Passes through the banks, or sectors fetched.
    pub cost: u64,
    /// The cost of the same bytes in the best arrangement.
    pub least_cost: u64,
}

impl Traffic {
    fn add(&mut self, other: Self) {
        self.reads += other.reads;
        self.writes += other.writes;
        self.requests += other.requests;
        self.cost += other.cost;
        self.least_cost += other.least_cost;
    }

    pub fn excess(self) -> u64 {
        self.cost - self.least_cost
    }
}

/// The dearest request of a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub variable: String,
    /// Each active lane, with the byte that it starts at.
    pub addresses: Vec<(u32, u32)>,
    pub size: u32,
    pub cost: u32,
    pub least_cost: u32,
    pub moment: Option<Moment>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineProfile {
    pub file: FileId,
    pub line: u32,
    /// Statements run, summed over threads.
    pub executions: u64,
    /// Statements run, summed over warps.
    pub turns: u64,
    /// Workgroup memory.
    pub shared: Traffic,
    /// Buffers and textures.
    pub global: Traffic,
    pub worst_shared: Option<Request>,
    pub worst_global: Option<Request>,
}

impl LineProfile {
    /// The share of its warps' lanes that were active, from 0 to 1.
    pub fn lane_use(&self, model: Model) -> f64 {
        self.executions as f64 / (self.turns.max(1) * u64::from(model.lanes)) as f64
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub model: Model,
    /// The lines of kernels that ran, in the order of the source.
    pub lines: Vec<LineProfile>,
}

impl Profile {
    pub fn total(&self, memory: impl Fn(&LineProfile) -> Traffic) -> Traffic {
        let mut total = Traffic::default();
        self.lines.iter().for_each(|line| total.add(memory(line)));
        total
    }
}

#[derive(Default)]
struct Site {
    executions: u64,
    turns: u64,
    /// For workgroup memory and for the rest.
    memory: [(Traffic, Option<Request>); 2],
}

/// Expects a schedule whose warps have the model's lanes.
pub struct Profiler {
    model: Model,
    sites: Sites<Site>,
    branches: Branches,
    launch: Option<Rc<LaunchInfo>>,
    scratch: Vec<u32>,
}

impl Profiler {
    pub fn new(model: Model) -> Self {
        Self {
            model,
            sites: Sites::default(),
            branches: Branches::default(),
            launch: None,
            scratch: Vec::new(),
        }
    }

    /// Replaces each moment, for a run whose turns are not the debugger's.
    pub fn retime(&mut self, moment_at: impl Fn(Span) -> Option<Moment>) {
        for (span, site) in &mut self.sites.entries {
            site.memory.iter_mut().flat_map(|it| &mut it.1).for_each(|worst| worst.moment = moment_at(*span));
        }
        self.branches.splits.iter_mut().for_each(|(span, split)| split.moment = moment_at(*span));
    }

    pub fn profile(&self, sources: &Sources) -> Profile {
        let mut lines = BTreeMap::new();
        for (span, site) in &self.sites.entries {
            let Span { file, .. } = *span;
            let line = sources.line(*span);
            let sum =
                lines.entry((file, line)).or_insert(LineProfile { file, line, ..LineProfile::default() });
            sum.executions += site.executions;
            sum.turns += site.turns;
            let sums = [(&mut sum.shared, &mut sum.worst_shared), (&mut sum.global, &mut sum.worst_global)];
            for ((total, worst), (traffic, request)) in sums.into_iter().zip(&site.memory) {
                total.add(*traffic);
                if request.as_ref().map(Request::badness) > worst.as_ref().map(Request::badness) {
                    worst.clone_from(request);
                }
            }
        }
        Profile { model: self.model, lines: lines.into_values().collect() }
    }
}

impl Request {
    fn badness(&self) -> (u32, usize) {
        (self.cost - self.least_cost, self.addresses.len())
    }
}

impl Observer for Profiler {
    fn interest(&self) -> Interest {
        Interest { statements: true, accesses: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.branches.begin(&launch.name);
        self.launch = Some(launch.clone());
    }

    fn launch_ended(&mut self, _: u64) {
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
        let Some(launch) = self.launch.as_ref().filter(|_| access.lanes.first != HOST) else { return };
        let Some(info) = launch.regions.iter().find(|it| it.region == access.region) else { return };
        let is_shared = matches!(access.region, Region::Shared(_));
        let (cost, least_cost) = match info.texture {
            // Textures are tiled in ways that differ from GPU to GPU, so the model has no cost for them.
            Some(_) => (0, 0),
            None if is_shared => memory::bank_passes(access, self.model.banks, &mut self.scratch),
            None => memory::sectors(access, self.model.sector_bytes, &mut self.scratch),
        };
        let (traffic, worst) =
            &mut self.sites.entry(access.span, Site::default).memory[usize::from(!is_shared)];
        let lanes = access.lanes.count();
        let (reads, writes) = if access.kind.writes() { (0, lanes.into()) } else { (lanes.into(), 0) };
        traffic.add(Traffic { reads, writes, requests: 1, cost: cost.into(), least_cost: least_cost.into() });
        if cost > 0 && Some((cost - least_cost, lanes as usize)) > worst.as_ref().map(Request::badness) {
            *worst = Some(Request {
                variable: element::variable(
                    info,
                    access.lanes.lanes().next().map_or(0, |lane| access.addresses[lane]),
                ),
                addresses: access.lanes.lanes().map(|lane| (lane as u32, access.addresses[lane])).collect(),
                size: access.size,
                cost,
                least_cost,
                moment: access
                    .lanes
                    .threads()
                    .next()
                    .map(|thread| Moment { position: access.position, thread }),
            });
        }
    }
}
