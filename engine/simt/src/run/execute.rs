//! Runs one gang until it has to stop.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;

use warpscope_base::command::Sharing;
use warpscope_base::invariant;
use warpscope_base::machine::Clock;
use warpscope_base::observer::{Interest, Lanes, Observer, Statement};

use crate::code::kernel::{Code, KernelIr};
use crate::code::op::{Builtin, Op, SpinWait};
use crate::run::gang::{Gang, State};
use crate::run::geometry::{Batch, Geometry};
use crate::run::mask::{LaneBits, MOST_BLOCKS};
use crate::run::registers::Block;
use crate::run::resources::{BoundResource, View};
use crate::run::simd::{self, Taken};
use crate::run::subgroup::run_if_subgroup_op;
use crate::run::suspects::Site;
use crate::run::watch::Watch;

/// Iterations after which a loop that waits lets other warps run.
const POLLS_IN_A_ROW: u64 = 16;
/// The same for a loop that only may be waiting.
const ITERATIONS_IN_A_ROW: u64 = 4096;

/// All that instructions reach beside their gang.
pub struct Interpreter<'a> {
    pub ir: &'a KernelIr,
    pub code: &'a Code,
    pub geometry: &'a Geometry,
    pub bound: &'a [BoundResource],
    pub views: Vec<View<'a>>,
    pub sharing: &'a Sharing,
    pub clock: &'a mut Clock,
    pub observer: &'a mut dyn Observer,
    pub interest: Interest,
    pub batch: Batch,
    /// Counts the writes that may have changed memory. A spinning gang is worth running again once this has moved.
    pub memory_changes: u64,
    pub watch: Watch,
    /// Where a fault has made a value that was then used.
    pub used_sites: &'a mut BTreeSet<Site>,
    /// By an audit's place in the code: its faults since they were known to matter.
    pub audit_repeats: &'a mut BTreeMap<u32, u64>,
    /// Those of the access in progress.
    pub addresses: Box<[Block; MOST_BLOCKS]>,
    /// The lanes that take the branch in progress.
    pub chosen: LaneBits,
    pub scratch: Vec<u32>,
}

impl Interpreter<'_> {
    /// Runs a gang until it ends or yields to others. `Break` if the clock or the observer stopped it, before a
    /// statement, or if [`Watch::contact`] has ended its slice.
    pub fn execute(&mut self, gang: &mut Gang) -> ControlFlow<()> {
        let ops = &self.code.ops[..];
        while let Some(op) = ops.get(gang.pc as usize) {
            let at = gang.pc;
            gang.pc += 1;
            if !gang.marks.is_empty() {
                self.follow(gang, op);
            }
            match op {
                &Op::Step { statement, count } => {
                    if self.clock.is_up()
                        || (self.interest.statements && self.observer_stops(gang, statement))
                    {
                        gang.pc = at;
                        return ControlFlow::Break(());
                    }
                    gang.statement = Some(statement);
                    self.clock.position += u64::from(count);
                    self.clock.steps += u64::from(count) * u64::from(gang.active.count());
                }
                &Op::Map { function, to, ref from, live_until } => {
                    simd::map(gang, function, to, from, live_until)
                }
                Op::WideMap(map) => self.map_wide(gang, map),
                &Op::Builtin { to, builtin: Builtin::Length(resource) } => {
                    gang.registers.set_uniform(to, self.bound[resource as usize].length);
                }
                &Op::Builtin { to, builtin } => self.geometry.load_builtin(builtin, self.batch, gang, to),
                &Op::Branch { comparison, from: [a, b], jumps_if, target, .. } => {
                    if let (Some(a), Some(b)) = (gang.registers.uniform(a), gang.registers.uniform(b)) {
                        if comparison.holds(a, b) == jumps_if {
                            gang.jump(target);
                        }
                        continue;
                    }
                    match simd::choose(gang, comparison, [a, b], jumps_if, &mut self.chosen) {
                        Taken::None => {}
                        Taken::Some => gang.park(target, &self.chosen),
                        Taken::All => gang.jump(target),
                    }
                }
                &Op::Jump(target) => gang.jump(target),
                Op::Join { .. } => gang.join(at),
                Op::Loop(info) => gang.enter_loop(at, info),
                Op::Repeat => {
                    if self.repeat(gang) {
                        return ControlFlow::Continue(());
                    }
                }
                Op::ReadCells(cells) => self.read_cells(gang, cells),
                Op::WriteCells(cells) => self.write_cells(gang, cells),
                Op::Load(_) | Op::Store(_) | Op::Atomic(_) | Op::WideAtomic(_) if self.watch.is_on => {
                    self.access_watched(gang, op, at)?;
                }
                Op::Load(transfer) => self.load(gang, transfer),
                Op::Store(transfer) => self.store(gang, transfer),
                Op::Atomic(atomic) => self.atomic(gang, atomic),
                Op::WideAtomic(atomic) => self.atomic_wide(gang, atomic),
                Op::Texture(texture) => self.texture(gang, texture),
                Op::Subgroup(_) | Op::WideSubgroup(_) if self.geometry.holds_whole_subgroups() => {
                    self.follow_across_lanes(op, &mut [gang]);
                    run_if_subgroup_op(op, &mut [gang], self.geometry);
                }
                Op::Barrier(fence) if self.geometry.is_wide => self.pass_barrier_alone(gang, fence),
                Op::Subgroup(_) | Op::WideSubgroup(_) | Op::Barrier(_) => {
                    gang.pc = at;
                    gang.state = State::AtCollective;
                    return ControlFlow::Continue(());
                }
                Op::Check(check) if self.interest.arithmetic => self.check_arithmetic(gang, check),
                Op::Audit(audit) if self.interest.numbers => self.audit(gang, audit, at),
                Op::Check(_) | Op::Audit(_) | Op::KeepAlive(_) => {}
            }
        }
        gang.state = State::Done;
        ControlFlow::Continue(())
    }

    fn observer_stops(&mut self, gang: &Gang, statement: u32) -> bool {
        let first = self.first_thread(gang);
        let statement = statement_event(self.ir, self.code, gang, statement, first, self.clock.position);
        self.observer.statement(&statement).is_break()
    }

    /// Starts a loop's next iteration. True if other gangs should run first.
    #[inline]
    fn repeat(&mut self, gang: &mut Gang) -> bool {
        let Some(open) = gang.loops.last_mut() else {
            invariant::broken("a `Repeat` is inside a loop");
            return false;
        };
        gang.pc = open.start + 1;
        open.iterations += 1;
        if self.geometry.is_wide {
            gang.compact_if_sparse();
            return false;
        }

        let polls_in_vain = self.watch.is_on && self.has_polled_in_vain(gang);
        self.lets_others_run(gang) || polls_in_vain
    }

    /// For a gang that has just gone round its innermost loop. It also notices one that spins.
    #[inline]
    fn lets_others_run(&self, gang: &mut Gang) -> bool {
        let Some(open) = gang.loops.last_mut() else { return false };
        match open.info.wait {
            SpinWait::No => return false,
            SpinWait::Perhaps => return open.iterations.is_multiple_of(ITERATIONS_IN_A_ROW),
            SpinWait::OnAtomic | SpinWait::OnStore => {}
        }
        if !open.iterations.is_multiple_of(POLLS_IN_A_ROW) {
            return false;
        }

        // If memory, the lanes and the loop's state are all as they were at the last look, it will go round so
        // until another gang writes.
        let mut hasher = DefaultHasher::new();
        (self.memory_changes, gang.active.count()).hash(&mut hasher);
        for &reg in &open.info.state {
            gang.active.each(|lane| gang.registers.get(reg, lane).hash(&mut hasher));
        }
        let fingerprint = hasher.finish();
        if fingerprint == open.fingerprint {
            gang.state = State::Spinning(self.memory_changes);
        }
        open.fingerprint = fingerprint;
        true
    }

    #[inline]
    pub fn first_thread(&self, gang: &Gang) -> u64 {
        self.geometry.first_thread(self.batch, gang)
    }

    /// Of the turn in progress.
    pub fn position(&self) -> u64 {
        self.clock.position.saturating_sub(1)
    }
}

/// The turn that a gang is about to take.
pub fn statement_event(
    ir: &KernelIr,
    code: &Code,
    gang: &Gang,
    statement: u32,
    first: u64,
    position: u64,
) -> Statement {
    let info = &ir.statements[statement as usize];
    let mask = gang.active.warp_bits();
    let masked_off = gang.waiting.iter().filter(|waiting| waiting.pc < code.tail);
    Statement {
        position,
        span: info.span,
        lanes: Lanes { first, mask },
        alive: masked_off.fold(mask, |alive, waiting| alive | waiting.lanes.warp_bits()),
        depth: ir.calls[info.call as usize].depth,
        is_barrier: info.is_barrier,
    }
}
