//! A model of what each line costs a GPU: how full its warps are, and how they meet memory.
//!
//! It counts events of the simulator under stated rules. It measures nothing, and knows no caches.

mod branches;
mod memory;
mod notes;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use warpscope_base::finding::Moment;
use warpscope_base::machine::{HOST, LaunchInfo, Region};
use warpscope_base::observer::{Access, Interest, Observer, Statement};
use warpscope_base::source::{Sources, Span};

// TRANSITIONAL
pub use warpscope_base::profile::{LineProfile, Model, Profile, Request, Traffic};

use self::branches::Branches;
use crate::element;
use crate::sites::Sites;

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
