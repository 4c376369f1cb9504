//! Collective operations, where threads need each other: barriers and subgroup operations.
//!
//! Threads take part in the same one if they are at the same instruction in the same iteration of every loop around
//! it. A barrier that only some of a group reach is announced, and then lets those through.

use warpscope_base::observer::{Barrier, Cause, Fault};
use warpscope_base::source::Span;

use crate::code::op::{Fence, Op, Subgroup, SubgroupOp};
use crate::run::execute::Interpreter;
use crate::run::gang::{Gang, State};
use crate::run::geometry::Geometry;

impl Interpreter<'_> {
    /// A gang that holds whole groups has nobody to wait for, and only checks that no thread is missing.
    #[inline]
    pub fn pass_barrier_alone(&mut self, gang: &Gang, fence: &Fence) {
        if gang.active.count() as usize == gang.lanes {
            return;
        }
        let threads = self.geometry.threads;
        for first in (0..gang.lanes).step_by(threads) {
            let present: Vec<bool> =
                (first..first + threads).map(|lane| gang.active.contains(lane)).collect();
            self.check_divergence(self.first_thread(gang) + first as u64, &present, fence.span, |_| None);
        }
    }

    /// Announces a barrier that some of one group's threads have reached, and some not. `other_barrier` says where
    /// an absent one waits instead.
    fn check_divergence(
        &mut self,
        first_thread: u64,
        present: &[bool],
        span: Span,
        other_barrier: impl Fn(usize) -> Option<Span>,
    ) {
        let Some(arrived) = present.iter().position(|&is_present| is_present) else { return };
        let Some(absent) = present.iter().position(|&is_present| !is_present) else { return };
        self.observer.fault(&Fault {
            position: self.position(),
            span,
            thread: first_thread + arrived as u64,
            count: present.iter().filter(|&&is_present| is_present).count() as u64,
            cause: Cause::BarrierDivergence {
                absent: first_thread + absent as u64,
                other: other_barrier(absent),
            },
        });
    }

    /// The barrier at which a gang waits.
    pub fn fence_of(&self, gang: &Gang) -> Option<&Fence> {
        match self.code.ops.get(gang.pc as usize) {
            Some(Op::Barrier(fence)) if gang.state == State::AtCollective => Some(fence),
            _ => None,
        }
    }

    /// Completes the collective operation that is furthest behind, since no other thread can still arrive at that
    /// one. Barriers count only if `passes_barriers`. False if there was none.
    pub fn release(&mut self, gangs: &mut [Gang], passes_barriers: bool) -> bool {
        let may_go = |gang: &&Gang| {
            gang.state == State::AtCollective && (passes_barriers || self.fence_of(gang).is_none())
        };
        let Some(hindmost) = gangs.iter().filter(may_go).min_by(|a, b| a.progress().cmp(b.progress())) else {
            return false;
        };
        let op = &self.code.ops[hindmost.pc as usize];
        let progress: Vec<(u32, u64)> = hindmost.progress().collect();
        let takes_part =
            |gang: &Gang| gang.state == State::AtCollective && gang.progress().eq(progress.iter().copied());

        if let Op::Barrier(fence) = op {
            self.complete_barrier(gangs, fence, takes_part);
        }
        let mut participants: Vec<&mut Gang> = gangs.iter_mut().filter(|gang| takes_part(gang)).collect();
        if let Op::Subgroup(subgroup) = op {
            run_subgroup_op(subgroup, &mut participants, self.geometry);
        }
        for gang in participants {
            gang.pc += 1;
            gang.state = State::Ready;
        }
        true
    }

    fn complete_barrier(&mut self, gangs: &[Gang], fence: &Fence, takes_part: impl Fn(&Gang) -> bool) {
        let arrived: u32 = gangs.iter().filter(|gang| takes_part(gang)).map(|gang| gang.active.count()).sum();
        if arrived as usize != self.geometry.threads {
            self.report_divergence(gangs, fence, takes_part);
        }
        self.observer.barrier(&Barrier {
            position: self.position(),
            span: fence.span,
            group: Some(self.batch.first),
            orders_shared: fence.orders_shared,
            orders_storage: fence.orders_storage,
            orders_textures: fence.orders_textures,
        });
    }

    fn report_divergence(&mut self, gangs: &[Gang], fence: &Fence, takes_part: impl Fn(&Gang) -> bool) {
        let mut present = Vec::new();
        let mut other_barriers = Vec::new();
        for gang in gangs {
            let is_here = takes_part(gang);
            let other_barrier = self.fence_of(gang).map(|own| own.span).filter(|span| *span != fence.span);
            for lane in 0..gang.lanes {
                let is_active = gang.active.contains(lane);
                present.push(is_here && is_active);
                other_barriers.push(if is_active { other_barrier } else { None });
            }
        }
        self.check_divergence(self.first_thread(&gangs[0]), &present, fence.span, |absent| {
            other_barriers[absent]
        });
    }
}

/// What an active lane brings to a subgroup operation.
#[derive(Clone, Copy)]
struct LaneInput {
    value: u32,
    source_lane: u32,
}

/// Does a subgroup operation among the active lanes of these gangs, which are in order.
pub fn run_subgroup_op(subgroup: &Subgroup, gangs: &mut [&mut Gang], geometry: &Geometry) {
    // Lay the threads out in one row, from the start of the first subgroup that takes part.
    let start = gangs[0].first / geometry.subgroup_size * geometry.subgroup_size;
    let last = &gangs[gangs.len() - 1];
    let length = last.first + last.lanes - start;
    let mut inputs = vec![None; length];
    for gang in gangs.iter() {
        let values = gang.registers.lanewise(subgroup.value);
        let source_lanes = gang.registers.lanewise(subgroup.lane);
        let inputs = &mut inputs[gang.first - start..];
        gang.active.each(|lane| {
            inputs[lane] = Some(LaneInput { value: values.get(lane), source_lane: source_lanes.get(lane) });
        });
    }

    // A subgroup never spans two groups, so a group's last one may be short.
    let mut results = vec![0; length];
    let size = geometry.subgroup_size;
    for (inputs, results) in inputs.chunks(geometry.threads).zip(results.chunks_mut(geometry.threads)) {
        for (inputs, results) in inputs.chunks(size).zip(results.chunks_mut(size)) {
            run_in_one_subgroup(subgroup.operation, inputs, results);
        }
    }

    for gang in gangs {
        gang.registers.write(subgroup.to, &gang.active, &results[gang.first - start..]);
    }
}

/// Inactive lanes have no input, and nothing reads their results. A shuffle from one gives zero.
fn run_in_one_subgroup(operation: SubgroupOp, inputs: &[Option<LaneInput>], results: &mut [u32]) {
    let mut active = inputs.iter().enumerate().filter_map(|(lane, input)| input.map(|input| (lane, input)));
    match operation {
        SubgroupOp::Reduce(function) => {
            if let Some(total) = active.map(|(_, input)| input.value).reduce(|a, b| function.apply([a, b, 0]))
            {
                results.fill(total);
            }
        }
        SubgroupOp::InclusiveScan(function) | SubgroupOp::ExclusiveScan { function, .. } => {
            let mut before = None;
            for (lane, LaneInput { value, .. }) in active {
                let after = before.map_or(value, |before| function.apply([before, value, 0]));
                results[lane] = match operation {
                    SubgroupOp::ExclusiveScan { identity, .. } => before.unwrap_or(identity),
                    _ => after,
                };
                before = Some(after);
            }
        }
        SubgroupOp::Ballot(word) => {
            let votes = active.filter(|(lane, vote)| vote.value != 0 && *lane as u32 / 32 == word);
            results.fill(votes.fold(0, |bits, (lane, _)| bits | 1 << (lane % 32)));
        }
        SubgroupOp::BroadcastFirst => {
            if let Some((_, first)) = active.next() {
                results.fill(first.value);
            }
        }
        SubgroupOp::Shuffle => {
            for (lane, input) in active {
                if let Some(Some(source)) = inputs.get(input.source_lane as usize) {
                    results[lane] = source.value;
                }
            }
        }
    }
}
