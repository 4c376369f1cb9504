//! What the scheduler needs to know of a loop: whether it may wait for another thread, and what it carries.

use std::collections::BTreeSet;

use crate::code::kernel::Program;
use crate::code::lives::Life;
use crate::code::op::{Loop, Op, Reg, Use, Waits};

/// A longer loop is taken not to wait on an atomic, since finding out takes quadratic time.
const LONGEST_WAIT: usize = 2000;

pub fn describe(ops: &mut [Op], start: u32, end: u32, lives: &[Life], program: &Program) -> Loop {
    let body = &mut ops[start as usize..end as usize];
    let (mut carried, mut changes_carried) = (BTreeSet::new(), false);
    for op in body.iter_mut() {
        op.visit(&mut |reg, how| {
            if program.registers[reg.index()].is_none() && lives[reg.index()].first < start {
                carried.insert(*reg);
                changes_carried |= how != Use::Read;
            }
        });
    }
    let is_written = |resource: u32| program.resources[resource as usize].is_written;
    let polls = |op: &Op| match op {
        Op::Atomic(atomic) => atomic.old.is_some(),
        Op::Load(load) => load.is_atomic,
        _ => false,
    };
    let mut it = Loop { end, ..Loop::default() };
    if body.iter().any(|op| polls(op) || matches!(op, Op::Load(load) if is_written(load.resource))) {
        let acts = |op: &Op| {
            matches!(op, Op::Store(_) | Op::Atomic(_) | Op::Texture(_) | Op::Subgroup(_) | Op::Barrier(_))
        };
        it.waits = if changes_carried || body.iter().any(acts) { Waits::Perhaps } else { Waits::OnStore };
    }
    if body.len() <= LONGEST_WAIT && body.iter().any(polls) {
        let exits = body.iter_mut().map(|op| op.target().is_some_and(|target| *target > end)).collect();
        let (deciding, _) = slice(body, start, exits);
        if body.iter().zip(deciding).any(|(op, decides)| decides && polls(op)) {
            let effects = body.iter().map(|op| !matches!(op, Op::Map { .. } | Op::Watch(_))).collect();
            it.state = slice(body, start, effects).1.intersection(&carried).copied().collect();
            it.waits = Waits::OnAtomic;
        }
    }
    let minds_lanes = |op: &Op| matches!(op, Op::Barrier(_) | Op::Subgroup(_) | Op::Builtin { .. });
    if it.waits != Waits::OnAtomic && !body.iter().any(minds_lanes) {
        it.carried = Some(carried.into_iter().collect());
    }
    it
}

/// Adds to the chosen instructions all that they depend on, by value or by branch. Also gives what they read.
fn slice(body: &mut [Op], start: u32, mut chosen: Vec<bool>) -> (Vec<bool>, BTreeSet<Reg>) {
    let length = body.len();
    let target = |op: &mut Op| op.target().map(|target| ((*target - start) as usize).min(length));
    let targets: Vec<Option<usize>> = body.iter_mut().map(target).collect();
    // A branch governs what it skips, and what the jumps in there skip.
    let reach = |at: usize| targets[at..targets[at].unwrap_or(at)].iter().flatten().copied().max();
    let reaches: Vec<usize> = (0..length).map(|at| reach(at).unwrap_or(at)).collect();
    let mut needed = BTreeSet::new();
    loop {
        let before = needed.len();
        let mut next_chosen = length;
        for (at, op) in body.iter_mut().enumerate().rev() {
            chosen[at] |= next_chosen < reaches[at];
            op.visit(&mut |reg, how| chosen[at] |= how == Use::Write && needed.contains(reg));
            if chosen[at] {
                next_chosen = at;
                op.visit(&mut |reg, how| needed.extend((how == Use::Read).then_some(*reg)));
            }
        }
        if needed.len() == before {
            return (chosen, needed);
        }
    }
}
