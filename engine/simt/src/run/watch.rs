//! The slow way of an access to memory, for runs that look at how threads meet there.
//!
//! It tells polling loops what they read, ends a group's slice after an atomic where groups overlap, and makes the
//! atomics that an observer wants out of order.

use std::ops::ControlFlow;

use warpscope_base::invariant;
use warpscope_base::layout::Scalar;
use warpscope_base::observer::PendingAtomic;

use crate::code::op::{Address, MemoryAccess, Op};
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::overlap::Contact;

/// Where groups run one after another, a loop is looked at only after so many iterations. By then one that simply
/// spins has been noticed in the cheaper way.
const UNWATCHED_ITERATIONS: u64 = 256;

#[derive(Clone, Copy, Default)]
pub struct Watch {
    pub is_on: bool,
    pub groups_overlap: bool,
    /// Counts the writes that may have changed storage.
    pub storage_changes: u64,
    /// The atomic that ends this slice.
    pub contact: Option<Contact>,
}

impl Watch {
    fn follows(&self, iterations: u64) -> bool {
        iterations >= if self.groups_overlap { 1 } else { UNWATCHED_ITERATIONS }
    }
}

impl Interpreter<'_> {
    /// `Break` if the slice must end first, since the statement has had another atomic.
    #[inline(never)]
    pub fn access_watched(&mut self, gang: &mut Gang, op: &Op, at: u32) -> ControlFlow<()> {
        let Some(access) = op.memory_access() else {
            invariant::broken("only accesses to memory are watched");
            return ControlFlow::Continue(());
        };
        let ends_slice = self.watch.groups_overlap && self.ir.is_storage_atomic(&access);
        if ends_slice && self.watch.contact.is_some() {
            gang.pc = at;
            return ControlFlow::Break(());
        }

        let changes_before = self.memory_changes;
        if self.interest.overtakes && access.is_atomic {
            self.access_out_of_order(gang, op, at, &access);
        } else {
            self.access_memory(gang, op);
        }
        let has_changed = self.memory_changes != changes_before;
        let is_storage = self.ir.resources[access.resource as usize].slot.is_some();
        self.watch.storage_changes += u64::from(is_storage && has_changed);
        self.tell_loops(gang, at, &access);

        if ends_slice {
            let reads = !access.results.is_empty();
            let is_in_loop = !gang.loops.is_empty();
            self.watch.contact = Some(Contact { address: at, reads, has_changed, is_in_loop });
            // The gang then stops before its next statement, and statements need no test of their own for that.
            self.clock.stop_position = 0;
        }
        ControlFlow::Continue(())
    }

    fn access_memory(&mut self, gang: &mut Gang, op: &Op) {
        match op {
            Op::Load(transfer) => self.load(gang, transfer),
            Op::Store(transfer) => self.store(gang, transfer),
            Op::Atomic(atomic) => self.atomic(gang, atomic),
            Op::WideAtomic(atomic) => self.atomic_wide(gang, atomic),
            _ => invariant::broken("only accesses to memory are watched"),
        }
    }

    fn tell_loops(&self, gang: &mut Gang, at: u32, access: &MemoryAccess) {
        for open in &mut gang.loops {
            let Some(steering) = &open.info.steering else { continue };
            if steering.reads.binary_search(&at).is_err() {
                continue;
            }
            if self.ir.is_storage_atomic(access) {
                open.cycle.poll = gang.statement;
            }
            if self.watch.follows(open.iterations) {
                for &reg in access.results {
                    gang.active.each(|lane| open.cycle.add(gang.registers.get(reg, lane)));
                }
            }
        }
    }

    /// Ends an iteration of the innermost loop. True if it has polled in vain for a while.
    #[inline(never)]
    pub fn has_polled_in_vain(&self, gang: &mut Gang) -> bool {
        let Some(open) = gang.loops.last_mut() else { return false };
        let Some(steering) = &open.info.steering else { return false };
        if !self.watch.follows(open.iterations) {
            return false;
        }
        open.cycle.add(gang.active.count());
        for &reg in &steering.registers {
            gang.active.each(|lane| open.cycle.add(gang.registers.get(reg, lane)));
        }
        open.cycle.end_iteration(self.clock.position);
        open.cycle.is_fruitless()
    }

    /// The lanes that the observer picks get its bits, and take no part in the access.
    fn access_out_of_order(&mut self, gang: &mut Gang, op: &Op, at: u32, access: &MemoryAccess) {
        let mut overtaking = Vec::new();
        for lane in (0..gang.lanes).filter(|&lane| gang.active.contains(lane)) {
            if let Some(pending) = self.pending_atomic(gang, op, at, access, lane)
                && let Some(bits) = self.observer.overtake(&pending)
            {
                overtaking.push((lane, bits));
            }
        }
        if overtaking.is_empty() {
            return self.access_memory(gang, op);
        }

        let left_out = gang.active.split_lanes(|lane| overtaking.iter().any(|&(own, _)| own == lane));
        if !gang.active.is_empty() {
            self.access_memory(gang, op);
        }
        gang.active.merge(&left_out);
        for (word, &reg) in access.results.iter().enumerate() {
            let row = gang.registers.broadcast(reg);
            for &(lane, bits) in &overtaking {
                row[lane] = (bits >> (32 * word)) as u32;
            }
        }
    }

    /// `None` for one that is out of bounds, or hidden.
    fn pending_atomic(
        &self,
        gang: &Gang,
        op: &Op,
        at: u32,
        access: &MemoryAccess,
        lane: usize,
    ) -> Option<PendingAtomic> {
        let bound = &self.bound[access.resource as usize];
        let address = bound.offset.checked_add(byte_in_lane(gang, access.address, bound.length, lane)?)?;
        let scalar = if access.is_wide { Scalar::U64 } else { Scalar::U32 };
        Some(PendingAtomic {
            span: access.address.span?,
            instruction: at,
            region: bound.region?,
            address,
            thread: self.first_thread(gang) + lane as u64,
            bits: scalar.load(self.views[bound.view].words, address),
            operand: operand_in_lane(gang, op, lane),
        })
    }
}

fn operand_in_lane(gang: &Gang, op: &Op, lane: usize) -> u64 {
    let word = |reg| u64::from(gang.registers.get(reg, lane));
    match op {
        Op::Atomic(update) => word(update.value),
        Op::WideAtomic(update) => word(update.value[0]) | word(update.value[1]) << 32,
        _ => 0,
    }
}

/// Unlike [`Interpreter::locate`], it announces nothing: the access itself will.
fn byte_in_lane(gang: &Gang, address: &Address, runtime_length: u32, lane: usize) -> Option<u32> {
    let mut byte = address.offset;
    for index in &address.indices {
        let value = gang.registers.get(index.from, lane);
        if value >= index.length.unwrap_or(runtime_length) {
            return None;
        }
        byte = byte.wrapping_add(value.wrapping_mul(index.stride));
    }
    Some(byte)
}
