//! Collective operations, where threads need each other: barriers and subgroup operations.
//!
//! Threads take part in the same one if they are at the same instruction in the same iteration of every loop around
//! it. A barrier that only some of a group reach is announced, and then lets those through.

use warpscope_base::observer::{Barrier, Cause, Fault};
use warpscope_base::source::Span;

use crate::code::op::{Fence, Op};
use crate::run::execute::Interpreter;
use crate::run::gang::{Gang, State};
use crate::run::subgroup::run_if_subgroup_op;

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
            is_followed: false,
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
        self.follow_across_lanes(op, &mut participants);
        run_if_subgroup_op(op, &mut participants, self.geometry);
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
