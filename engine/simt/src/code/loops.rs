//! What the scheduler needs to know of a loop: whether it may spin-wait for another thread, and what it carries.
//!
//! A gang runs until it ends or reaches a barrier, so one that spins on memory would never let the writer run. The
//! scheduler has such a loop yield, and calls it stuck once neither memory nor the loop's own state changes.
//! Asking that of every loop would be slow, so this picks out those that can wait at all.

use std::collections::BTreeSet;

use crate::code::kernel::KernelIr;
use crate::code::liveness::{LiveRange, LoopExtent};
use crate::code::op::{Loop, Op, Reg, SpinWait, Steering, Use};

/// A longer loop is taken not to wait on an atomic, since finding out takes quadratic time.
const LONGEST_WAIT: usize = 2000;
/// The same for a wait on another group, whose loop often holds a whole fallback.
const LONGEST_POLL: usize = 10_000;

/// Labels must have been resolved, and registers not yet allocated.
pub fn analyze_loop(ops: &mut [Op], extent: LoopExtent, ranges: &[LiveRange], ir: &KernelIr) -> Loop {
    let body = &mut ops[extent.start as usize..extent.end as usize];
    let live_in = LiveIn::of(body, extent.start, ranges, ir);
    let steering = steering_by_storage(body, extent, &live_in, ir);

    if exit_depends_on_atomic(body, extent) {
        // Only what steers the loop or reaches memory is its state. A count of spins that is read after the loop
        // changes for ever, and must not pass for progress.
        let has_effect =
            |op: &Op| !matches!(op, Op::Map { .. } | Op::WideMap(_) | Op::Check(_) | Op::Audit(_));
        let slice = BackwardSlice::of(body, extent.start, Route::Registers, has_effect);
        let state = slice.reads.intersection(&live_in.registers).copied().collect();
        return Loop { end: extent.end, wait: SpinWait::OnAtomic, state, carried: None, steering };
    }

    let wait = if !body.iter().any(|op| sees_other_threads(op, ir)) {
        SpinWait::No
    } else if live_in.is_changed || body.iter().any(has_side_effect) {
        SpinWait::Perhaps
    } else {
        SpinWait::OnStore
    };
    let can_compact = !body.iter().any(depends_on_lane_position);
    let carried = can_compact.then(|| live_in.registers.into_iter().collect());
    Loop { end: extent.end, wait, state: Vec::new(), carried, steering }
}

impl Loop {
    /// Whether it may go round again because of what an atomic gave. `start` is its address.
    pub(crate) fn may_retry(&self, start: u32) -> bool {
        self.wait == SpinWait::OnAtomic || (self.end - start) as usize > LONGEST_WAIT
    }
}

/// The registers that have a value before a loop, and that the loop names.
struct LiveIn {
    registers: BTreeSet<Reg>,
    /// Whether the loop writes any, so that one iteration may differ from the last.
    is_changed: bool,
}

impl LiveIn {
    fn of(body: &mut [Op], start: u32, ranges: &[LiveRange], ir: &KernelIr) -> Self {
        let mut live_in = Self { registers: BTreeSet::new(), is_changed: false };
        for op in body {
            op.visit(&mut |reg, how| {
                let is_constant = ir.registers[reg.index()].is_some();
                if !is_constant && ranges[reg.index()].first < start {
                    live_in.registers.insert(*reg);
                    live_in.is_changed |= how == Use::Write;
                }
            });
        }
        live_in
    }
}

fn reads_atomic(op: &Op) -> bool {
    match op {
        Op::Atomic(atomic) => atomic.old.is_some(),
        Op::WideAtomic(atomic) => atomic.old.is_some(),
        Op::Load(load) => load.is_atomic,
        _ => false,
    }
}

fn sees_other_threads(op: &Op, ir: &KernelIr) -> bool {
    reads_atomic(op) || matches!(op, Op::Load(load) if ir.resources[load.resource as usize].is_written)
}

fn is_collective(op: &Op) -> bool {
    matches!(op, Op::Barrier(_) | Op::Subgroup(_) | Op::WideSubgroup(_))
}

fn has_side_effect(op: &Op) -> bool {
    is_collective(op) || matches!(op, Op::Store(_) | Op::Atomic(_) | Op::WideAtomic(_) | Op::Texture(_))
}

/// Whether it takes a lane's place for its thread's id, which compaction would falsify.
fn depends_on_lane_position(op: &Op) -> bool {
    is_collective(op) || matches!(op, Op::Builtin { .. })
}

/// A loop that merely uses atomics, as a histogram's does, waits for nobody and may still run in a wide gang.
fn exit_depends_on_atomic(body: &mut [Op], extent: LoopExtent) -> bool {
    // Audits do not count, so that a loop waits in the same way with and without them.
    let length = body.iter().filter(|op| !matches!(op, Op::Audit(_))).count();
    if length > LONGEST_WAIT || !body.iter().any(reads_atomic) {
        return false;
    }
    let slice = BackwardSlice::of(body, extent.start, Route::Registers, |op| leaves_loop(op, extent));
    body.iter().zip(slice.holds).any(|(op, is_in_slice)| is_in_slice && reads_atomic(op))
}

fn leaves_loop(op: &Op, extent: LoopExtent) -> bool {
    op.target().is_some_and(|target| target > extent.end)
}

/// `None` unless the loop's exit depends on an atomic in storage. One thread may poll it and tell the others.
fn steering_by_storage(
    body: &mut [Op],
    extent: LoopExtent,
    live_in: &LiveIn,
    ir: &KernelIr,
) -> Option<Steering> {
    let polls = |op: &Op| {
        op.memory_access().is_some_and(|access| ir.is_storage_atomic(&access) && !access.results.is_empty())
    };
    if body.len() > LONGEST_POLL || !body.iter().any(polls) {
        return None;
    }
    let slice = BackwardSlice::of(body, extent.start, Route::Memory, |op| leaves_loop(op, extent));

    let mut reads = Vec::new();
    let mut has_poll = false;
    for ((at, op), is_in_slice) in (extent.start..).zip(&*body).zip(slice.holds) {
        if is_in_slice && op.memory_access().is_some_and(|access| !access.results.is_empty()) {
            reads.push(at);
            has_poll |= polls(op);
        }
    }
    let registers = slice.reads.intersection(&live_in.registers).copied().collect();
    if has_poll { Some(Steering { registers, reads }) } else { None }
}

/// By which way one instruction may feed another.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    Registers,
    /// Also from a write of a variable in memory to any read of that variable.
    Memory,
}

/// Some instructions of a loop, with all that they depend on by value or by branch.
struct BackwardSlice {
    /// For each instruction of the loop, whether it is in the slice.
    holds: Vec<bool>,
    reads: BTreeSet<Reg>,
}

impl BackwardSlice {
    fn of(body: &mut [Op], start: u32, route: Route, is_root: impl Fn(&Op) -> bool) -> Self {
        let controlled_until = controlled_until(body, start);
        let mut holds: Vec<bool> = body.iter().map(is_root).collect();
        let mut reads = BTreeSet::new();
        let mut variables_read = BTreeSet::new();

        // A value may come round from the previous iteration, so go over the body until nothing is added.
        loop {
            let reads_before = reads.len() + variables_read.len();
            let mut next_in_slice = body.len();
            for (at, op) in body.iter_mut().enumerate().rev() {
                let controls_slice = next_in_slice < controlled_until[at];
                let mut feeds_slice = op
                    .memory_access()
                    .is_some_and(|access| access.writes && variables_read.contains(&access.resource));
                op.visit(&mut |reg, how| feeds_slice |= how == Use::Write && reads.contains(reg));

                holds[at] |= controls_slice || feeds_slice;
                if holds[at] {
                    next_in_slice = at;
                    if route == Route::Memory
                        && let Some(access) = op.memory_access()
                        && !access.results.is_empty()
                    {
                        variables_read.insert(access.resource);
                    }
                    op.visit(&mut |reg, how| {
                        if how == Use::Read {
                            reads.insert(*reg);
                        }
                    });
                }
            }
            if reads.len() + variables_read.len() == reads_before {
                return Self { holds, reads };
            }
        }
    }
}

/// For each instruction of a loop, the end of those whose running it decides, counted from the loop's start.
///
/// A branch controls what it skips, and what the jumps in there skip: an `else`, or all that follows a `break`.
fn controlled_until(body: &[Op], start: u32) -> Vec<usize> {
    let target_in_body = |op: &Op| op.target().map(|target| ((target - start) as usize).min(body.len()));
    let targets: Vec<Option<usize>> = body.iter().map(target_in_body).collect();
    let end_of = |at: usize| match targets[at] {
        Some(target) => targets[at..target].iter().flatten().copied().fold(target, usize::max),
        None => at,
    };
    (0..body.len()).map(end_of).collect()
}
