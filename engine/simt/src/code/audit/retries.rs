//! Finds the weak exchanges that are tried once before a loop, which then tries them again.

use std::collections::BTreeMap;

use crate::code::kernel::KernelIr;
use crate::code::op::Op;

/// A resource, and the offset of a member in it.
type Member = (u32, u32);

pub struct Retries {
    /// Where the last loop that exchanges each starts.
    last_loops: BTreeMap<Member, usize>,
}

impl Retries {
    pub fn of(ir: &KernelIr) -> Self {
        let mut last_loops = BTreeMap::new();
        let mut open_loops = Vec::new();
        for (at, op) in ir.ops.iter().enumerate() {
            match op {
                Op::Loop(_) => open_loops.push(at),
                Op::Repeat => _ = open_loops.pop(),
                _ => last_loops.extend(exchanged(op).zip(open_loops.last().copied())),
            }
        }
        Self { last_loops }
    }

    /// Whether a loop that starts after these instructions exchanges what the last of them does.
    pub fn follow(&self, before: &[Op]) -> bool {
        let last_loop = before.last().and_then(exchanged).and_then(|member| self.last_loops.get(&member));
        last_loop.is_some_and(|&start| start >= before.len())
    }
}

fn exchanged(op: &Op) -> Option<Member> {
    match op {
        Op::Atomic(atomic) if atomic.expected.is_some() => Some((atomic.resource, atomic.address.offset)),
        Op::WideAtomic(atomic) if atomic.expected.is_some() => Some((atomic.resource, atomic.address.offset)),
        _ => None,
    }
}
