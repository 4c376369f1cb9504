//! One dispatch in progress.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::rc::Rc;

use warpscope_base::command::Dispatch;
use warpscope_base::command::View;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::machine::Region;
use warpscope_base::machine::{Clock, LaunchInfo, Order, Pause, Schedule};
use warpscope_base::memory::Memory;
use warpscope_base::observer::{Interest, Observer};
use warpscope_base::words;

use crate::code::kernel::{Code, Kernel, KernelIr, Variant};
use crate::code::op::Op;
use crate::run::execute::Interpreter;
use crate::run::geometry::Geometry;
use crate::run::mask::MOST_BLOCKS;
use crate::run::registers::splat;
use crate::run::resources::Resources;
use crate::run::scheduler::Scheduler;
use crate::run::suspects::Site;
use crate::run::watch::Watch;

/// Threads of one group, and bytes of their variables, whatever the device's limits say.
const MOST_GROUP_THREADS: u64 = 1 << 16;
const MOST_GROUP_BYTES: u64 = 1 << 29;

/// A dispatch in progress. A clone is a snapshot.
#[derive(Clone)]
pub struct Launch {
    pub(super) kernel: Rc<Kernel>,
    pub(super) variant: Variant,
    pub(super) info: Rc<LaunchInfo>,
    pub(super) geometry: Rc<Geometry>,
    pub(super) resources: Resources,
    pub(super) scheduler: Scheduler,
    /// [`Interpreter::memory_changes`] and [`Watch::storage_changes`], between runs.
    memory_changes: u64,
    storage_changes: u64,
    used_sites: BTreeSet<Site>,
    audit_repeats: BTreeMap<u32, u64>,
    has_begun: bool,
    /// How it ended, once it has.
    outcome: Option<Pause>,
}

impl Launch {
    /// `index` and `start` are those of [`LaunchInfo`].
    pub fn new(
        kernel: Rc<Kernel>,
        dispatch: &Dispatch,
        groups: [u32; 3],
        index: u64,
        start: u64,
        schedule: Schedule,
        memory: &Memory,
    ) -> Result<Self, Finding> {
        let ir = &kernel.ir;
        let variant = if schedule.order == Order::Fastest { Variant::Fast } else { Variant::Stepped };
        let code = kernel.code(variant);
        check_group_size(ir, code, dispatch)?;

        let geometry = Geometry::new(ir, code, groups, schedule);
        let (resources, mut regions) = Resources::new(ir, dispatch, geometry.groups_in_batch, memory)?;
        for View { buffer, name, ty } in &dispatch.sharing.views {
            if let Some(info) = regions.iter_mut().find(|info| info.region == Region::Buffer(*buffer)) {
                (info.name, info.ty) = (name.clone(), ty.clone());
            }
        }
        let info = LaunchInfo {
            index,
            name: dispatch.name.clone(),
            start,
            span: dispatch.span,
            groups,
            group_size: ir.group_size,
            threads: dispatch.threads,
            warp_size: geometry.lanes as u32,
            resident_groups: geometry.resident_groups(ir, code, schedule.order),
            stream: dispatch.stream,
            uses_subgroups: ir.uses_subgroups && ir.subgroup_size.is_none(),
            sharing: dispatch.sharing.clone(),
            waits_for: dispatch.waits_for.clone(),
            regions,
        };
        let workgroup_views =
            (0..ir.resources.len()).filter(|&index| resources.owned[index].is_shared).collect();
        let scheduler = Scheduler::new(code, &geometry, &info, schedule.order, workgroup_views);
        Ok(Self {
            kernel,
            variant,
            info: Rc::new(info),
            geometry: Rc::new(geometry),
            resources,
            scheduler,
            memory_changes: 0,
            storage_changes: 0,
            used_sites: BTreeSet::new(),
            audit_repeats: BTreeMap::new(),
            has_begun: false,
            outcome: None,
        })
    }

    /// Runs only the first so many groups. Call it before [`Self::run`].
    pub fn limit_groups(&mut self, count: u64) {
        self.scheduler.set_group_count(count.min(self.info.group_count()));
    }

    pub fn info(&self) -> Rc<LaunchInfo> {
        self.info.clone()
    }

    /// The size of a clone.
    pub fn bytes(&self) -> usize {
        let owned: usize = self.resources.owned.iter().map(|owned| owned.words.len() * 4).sum();
        size_of::<Self>() + self.scheduler.bytes() + owned
    }

    /// Goes on until the launch ends, or the clock or the observer stops it before a statement.
    pub fn run(&mut self, memory: &mut Memory, clock: &mut Clock, observer: &mut dyn Observer) -> Pause {
        if let Some(outcome) = &self.outcome {
            return outcome.clone();
        }
        if !self.has_begun {
            self.has_begun = true;
            if self.variant == Variant::Stepped && observer.interest().numbers {
                self.variant = Variant::Audited;
                self.scheduler.fit(self.kernel.code(Variant::Audited));
            }
            observer.launch_began(&self.info);
        }

        let is_fast = self.scheduler.is_fast();
        let bound = self.resources.bound.clone();
        let code = self.kernel.code(self.variant);
        let interest = if is_fast { Interest::default() } else { observer.interest() };
        let groups_overlap = self.info.resident_groups > 1;
        let watch = Watch {
            is_on: !is_fast && (groups_overlap || code.polls_storage || interest.overtakes),
            groups_overlap,
            storage_changes: self.storage_changes,
            contact: None,
        };
        let mut buffers = self.resources.take_buffers(memory);
        let mut interpreter = Interpreter {
            ir: &self.kernel.ir,
            code,
            geometry: &self.geometry,
            bound: &bound,
            sharing: &self.info.sharing,
            views: self.resources.views(&mut buffers, !is_fast),
            clock,
            interest,
            observer,
            // Between batches, the next is set before any gang runs.
            batch: self.scheduler.crew().batch.unwrap_or_default(),
            memory_changes: self.memory_changes,
            watch,
            used_sites: &mut self.used_sites,
            audit_repeats: &mut self.audit_repeats,
            addresses: Box::new([splat(0); MOST_BLOCKS]),
            chosen: [0; MOST_BLOCKS],
            scratch: Vec::new(),
        };
        let pause = run_batches(&mut self.scheduler, &mut interpreter, &self.info);

        self.memory_changes = interpreter.memory_changes;
        self.storage_changes = interpreter.watch.storage_changes;
        memory.buffers.extend(buffers);
        if pause != Pause::Stopped {
            self.outcome = Some(pause.clone());
        }
        pause
    }
}

fn run_batches(scheduler: &mut Scheduler, interpreter: &mut Interpreter, info: &LaunchInfo) -> Pause {
    // A kernel without statements uses no fuel, so nothing could stop it on its way through the groups.
    let is_empty = interpreter.code.ops.iter().all(|op| matches!(op, Op::Builtin { .. } | Op::Map { .. }));
    let stop_position = interpreter.clock.stop_position;
    loop {
        if scheduler.crew().batch.is_none() && (is_empty || !scheduler.go_on(interpreter)) {
            interpreter.observer.launch_ended(interpreter.clock.position);
            return Pause::Finished;
        }
        let flow = interpreter.execute(scheduler.crew_mut().current_mut());
        // An atomic ends a slice by moving the clock's stop.
        let contact = interpreter.watch.contact.take();
        interpreter.clock.stop_position = stop_position;

        match flow {
            ControlFlow::Break(()) if contact.is_none() => return Pause::Stopped,
            ControlFlow::Break(()) => scheduler.offer_handover(contact, interpreter),
            ControlFlow::Continue(()) => {
                if let Err(deadlock) = scheduler.advance(contact, interpreter, info) {
                    return Pause::Fault(deadlock);
                }
            }
        }
    }
}

fn check_group_size(ir: &KernelIr, code: &Code, dispatch: &Dispatch) -> Result<(), Finding> {
    let threads = ir.group_size.iter().fold(1, |product: u64, &side| product.saturating_mul(side.into()));
    let bytes = threads.saturating_mul(code.rows as u64 * 4).saturating_add(ir.workgroup_bytes());
    if (1..=MOST_GROUP_THREADS).contains(&threads) && bytes <= MOST_GROUP_BYTES {
        return Ok(());
    }
    let message = format!(
        "a group of `{}` has {} and {} of variables; the simulator takes {MOST_GROUP_THREADS} and {}",
        dispatch.name,
        words::count(threads, "thread"),
        words::bytes(bytes),
        words::bytes(MOST_GROUP_BYTES)
    );
    Err(Finding::new(Kind::Limit, dispatch.span, message).with_help("use smaller groups or arrays"))
}
