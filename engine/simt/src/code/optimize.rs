//! Makes fewer instructions of a compiler's plain ones. No pass changes a result, a fault or a count of steps.

use std::collections::{BTreeMap, BTreeSet};

use crate::code::function::{Comparison, Function};
use crate::code::kernel::Program;
use crate::code::lives::{Life, lives};
use crate::code::op::{Op, Reg, Use};

/// How far apart two instructions may be and still be fused.
const FUSING_REACH: usize = 48;

/// The code, and for each register the one that now stands for it.
pub fn optimize(program: &Program, is_fast: bool) -> (Vec<Op>, Vec<Reg>) {
    let count = program.registers.len();
    let is_needed = |op: &&Op| !(is_fast && matches!(op, Op::Watch(_) | Op::Keep(_)));
    let mut ops: Vec<Op> = program.ops.iter().filter(is_needed).cloned().collect();
    let mut aliases: Vec<Reg> = (0..count as u32).map(Reg).collect();
    drop_idle_flow(&mut ops);
    if is_fast {
        merge_steps(&mut ops);
    }
    drop_dead(&mut ops, count);
    share_values(&mut ops, &mut aliases);
    drop_dead(&mut ops, count);
    fuse(&mut ops, count);
    (ops, aliases)
}

fn nothing() -> Op {
    Op::Keep(Box::new([]))
}

fn sweep(ops: &mut Vec<Op>) {
    ops.retain(|op| !matches!(op, Op::Keep(regs) if regs.is_empty()));
}

/// Jumps to the next instruction, and joins that nothing jumps to.
fn drop_idle_flow(ops: &mut Vec<Op>) {
    for at in 0..ops.len() {
        let Op::Jump(target) = ops[at] else { continue };
        let mut next = ops[at + 1..].iter().take_while(|op| matches!(op, Op::Join { .. } | Op::Keep(_)));
        if next.any(|op| matches!(op, Op::Join { label, .. } if *label == target)) {
            ops[at] = nothing();
        }
    }
    let targets: BTreeSet<u32> = ops.iter_mut().filter_map(|op| op.target().copied()).collect();
    ops.retain(|op| !matches!(op, Op::Join { label, .. } if !targets.contains(label)));
    sweep(ops);
}

fn merge_steps(ops: &mut Vec<Op>) {
    let mut first = None;
    for at in 0..ops.len() {
        match (&ops[at], first) {
            (Op::Step { .. }, None) => first = Some(at),
            (Op::Step { .. }, Some(first)) => {
                ops[at] = nothing();
                if let Op::Step { count, .. } = &mut ops[first] {
                    *count += 1;
                }
            }
            (op, _) if op.is_flow() => first = None,
            _ => {}
        }
    }
    sweep(ops);
}

fn drop_dead(ops: &mut Vec<Op>, registers: usize) {
    let mut reads: Vec<u32> = lives(ops, registers).iter().map(|life| life.reads).collect();
    // A `Put` changes only some lanes of some cells, so it needs them declared.
    for op in ops.iter() {
        if let Op::Put(put) = op {
            put.cells.iter().for_each(|cell| reads[cell.index()] += 1);
        }
    }
    for op in ops.iter_mut().rev() {
        match op {
            Op::Map { to, .. } | Op::Builtin { to, .. } if reads[to.index()] == 0 => {
                op.visit(&mut |reg, how| reads[reg.index()] -= u32::from(how == Use::Read));
                *op = nothing();
            }
            Op::Atomic(atomic) => atomic.old = atomic.old.filter(|old| reads[old.index()] > 0),
            _ => {}
        }
    }
    sweep(ops);
}

/// Drops each copy whose source outlasts it, and each result that the same lanes have computed already.
fn share_values(ops: &mut Vec<Op>, aliases: &mut [Reg]) {
    let lives = lives(ops, aliases.len());
    let is_put: Vec<bool> = ops.iter().map(|op| matches!(op, Op::Put(_))).collect();
    let mut computed: BTreeMap<(Function, [Reg; 3]), (Reg, u32)> = BTreeMap::new();
    for (at, op) in (0..).zip(ops.iter_mut()) {
        op.visit(&mut |reg, _| *reg = aliases[reg.index()]);
        if op.is_flow() {
            computed.clear();
        }
        let Op::Map { function, to, from, .. } = *op else { continue };
        let life = &lives[to.index()];
        if life.writes.len() != 1 {
            continue;
        }
        let lasts = |reg: &Reg, from: u32, to: u32| !lives[reg.index()].is_written_in(from..to);
        let same = if function == Function::Move {
            // A `Map` reads before it writes, so the copy's last reader may be one that writes the source.
            Some(from[0])
                .filter(|source| lasts(source, at, life.last + u32::from(is_put[life.last as usize])))
        } else {
            let known = computed.get(&(function, from));
            known.filter(|(_, since)| from.iter().all(|reg| lasts(reg, *since, at))).map(|(reg, _)| *reg)
        };
        match same {
            Some(same) => (aliases[to.index()], *op) = (same, nothing()),
            None => drop(computed.insert((function, from), (to, at))),
        }
    }
    sweep(ops);
}

/// Folds a result that is used once into its user: a copy, a sum or a branch.
fn fuse(ops: &mut Vec<Op>, registers: usize) {
    let mut lives = lives(ops, registers);
    let mut block = 0;
    for at in 0..ops.len() {
        // The instruction that makes `reg`, if it could as well run here.
        let maker = |reg: Reg, ops: &[Op], lives: &[Life]| {
            let made = lives[reg.index()].first as usize;
            let is_near = lives[reg.index()].is_passing() && made >= block && at - made <= FUSING_REACH;
            let Op::Map { function, from, .. } = *ops.get(made).filter(|_| is_near)? else { return None };
            let is_steady = |reg: &Reg| !lives[reg.index()].is_written_in(made as u32..at as u32);
            from.iter().all(is_steady).then_some((made, function, from))
        };
        let fused = match ops[at] {
            Op::Map { function: Function::Move, to, from: [source, ..], .. } => maker(source, ops, &lives)
                .map(|(made, function, from)| (made, Op::Map { function, to, from, live_until: 0 })),
            Op::Map { function: sum @ (Function::Add | Function::AddF), to, from: [a, b, _], .. } => {
                let (product, function) = match sum {
                    Function::Add => (Function::Multiply, Function::MultiplyAdd),
                    _ => (Function::MultiplyF, Function::MultiplyAddF),
                };
                [(b, a), (a, b)].into_iter().find_map(|(term, other)| {
                    let (made, _, [x, y, _]) = maker(term, ops, &lives).filter(|it| it.1 == product)?;
                    Some((made, Op::Map { function, to, from: [x, y, other], live_until: 0 }))
                })
            }
            Op::Branch { comparison: Comparison::NotEqual, from: [test, Reg::ZERO], jumps_if, target } => {
                match maker(test, ops, &lives) {
                    Some((made, Function::Compare(comparison), [a, b, _])) => {
                        Some((made, Op::Branch { comparison, from: [a, b], jumps_if, target }))
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        if let Some((made, op)) = fused {
            if let Op::Map { to, .. } = ops[made] {
                lives[to.index()] = Life::default();
            }
            (ops[made], ops[at]) = (nothing(), op);
        }
        if ops[at].is_flow() {
            block = at + 1;
        }
    }
    sweep(ops);
}
