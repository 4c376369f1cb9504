//! Gives the program's registers as few rows as can be, so that they stay in the cache, and resolves labels.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::code::kernel::{Code, Program};
use crate::code::lives::{Life, lives, loops};
use crate::code::loops::describe;
use crate::code::op::{Op, Reg, Waits};

pub fn allocate(mut ops: Vec<Op>, program: &Program, aliases: &[Reg]) -> Code {
    let mut lives = lives(&mut ops, aliases.len());
    drop_keeps(&mut ops, &mut lives);
    resolve_labels(&mut ops);
    let (mut homes, rows) = assign_rows(&ops, &lives, &program.registers);
    let mut constants = Vec::new();
    for (index, value) in program.registers.iter().enumerate() {
        if let Some(value) = value.filter(|_| lives[index].is_used()) {
            homes[index] = Some(Reg((rows + constants.len()) as u32));
            constants.push(value);
        }
    }
    let home = |reg: &mut Reg| *reg = homes[reg.index()].unwrap_or(*reg);
    let mut waits_on_atomics = false;
    for (start, end) in loops(&ops) {
        let mut it = describe(&mut ops, start, end, &lives, program);
        it.state.iter_mut().chain(it.carried.iter_mut().flatten()).for_each(home);
        waits_on_atomics |= it.waits == Waits::OnAtomic;
        ops[start as usize] = Op::Loop(Rc::new(it));
    }
    for (at, op) in (0..).zip(&mut ops) {
        let needed_until =
            |reg: &Reg| if lives[reg.index()].first < at { lives[reg.index()].last } else { 0 };
        match op {
            Op::Map { to, live_until, .. } => *live_until = needed_until(to),
            Op::Put(put) => put.live_until = put.cells.iter().map(needed_until).max().unwrap_or(0),
            _ => {}
        }
        op.visit(&mut |reg, _| home(reg));
    }
    let tail = ops.iter().rposition(|op| matches!(op, Op::Step { .. } | Op::Repeat)).unwrap_or(0) as u32;
    let homes = aliases.iter().map(|alias| homes[alias.index()]).collect();
    Code { ops, rows, constants, homes, tail, waits_on_atomics }
}

/// A life that ended at a `Keep` now ends at the instruction after it.
fn drop_keeps(ops: &mut Vec<Op>, lives: &mut [Life]) {
    let mut next = 0;
    let moved = |op: &Op| {
        let at = next;
        next += u32::from(!matches!(op, Op::Keep(_)));
        at
    };
    let addresses: Vec<u32> = ops.iter().map(moved).collect();
    for life in lives.iter_mut().filter(|life| life.is_used()) {
        for at in [&mut life.first, &mut life.last].into_iter().chain(&mut life.writes) {
            *at = addresses[*at as usize];
        }
    }
    ops.retain(|op| !matches!(op, Op::Keep(_)));
}

fn resolve_labels(ops: &mut [Op]) {
    let mut addresses = BTreeMap::new();
    for (at, op) in (0..ops.len() as u32).zip(ops).rev() {
        if let Op::Join { label, .. } = op {
            addresses.insert(std::mem::replace(label, at), at);
        } else if let Some(target) = op.target() {
            *target = addresses[target];
        }
    }
}

fn assign_rows(ops: &[Op], lives: &[Life], constants: &[Option<u32>]) -> (Vec<Option<Reg>>, usize) {
    let mut starting: Vec<usize> =
        (0..lives.len()).filter(|&index| lives[index].is_used() && constants[index].is_none()).collect();
    starting.sort_by_key(|&index| lives[index].first);
    let mut homes = vec![None; lives.len()];
    let mut ending = std::collections::BinaryHeap::new();
    let (mut free, mut rows) = (Vec::new(), 0);
    for index in starting {
        let life = &lives[index];
        // Only a `Map` may write a row that it reads.
        let reuses_operands = matches!(ops.get(life.first as usize), Some(Op::Map { .. }));
        while let Some(&std::cmp::Reverse((last, row))) = ending.peek()
            && last < life.first + u32::from(reuses_operands)
        {
            ending.pop();
            free.push(row);
        }
        let row = free.pop().unwrap_or_else(|| {
            rows += 1;
            Reg(rows - 1)
        });
        ending.push(std::cmp::Reverse((life.last, row)));
        homes[index] = Some(row);
    }
    (homes, rows as usize)
}
