//! Register allocation: gives the virtual registers as few rows as can be, so that they stay in the cache.
//!
//! Also fills in all that needs final addresses: jump targets, each loop's description, and `live_until`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::rc::Rc;

use warpscope_base::invariant::OrBroken;

use crate::code::kernel::{Code, KernelIr};
use crate::code::liveness::{LiveRange, live_ranges, loop_extents};
use crate::code::loops::analyze_loop;
use crate::code::op::{Op, Reg, SpinWait};

/// `aliases` gives, for each of the compiler's registers, the one that stands for it in `ops`.
pub fn allocate(mut ops: Vec<Op>, ir: &KernelIr, aliases: &[Reg]) -> Code {
    let mut ranges = live_ranges(&mut ops, aliases.len());
    drop_keep_alives(&mut ops, &mut ranges);
    resolve_labels(&mut ops);

    let (mut physical, rows) = assign_rows(&ops, &ranges, &ir.registers);
    let mut constants = Vec::new();
    for (index, constant) in ir.registers.iter().enumerate() {
        if let Some(value) = *constant
            && ranges[index].is_used()
        {
            physical[index] = Some(Reg((rows + constants.len()) as u32));
            constants.push(value);
        }
    }
    let rename = |reg: &mut Reg| {
        *reg = physical[reg.index()].or_broken_with("every register in use is allocated", || Reg::ZERO);
    };

    // Loops are analysed before renaming, while each register still stands for one value.
    let mut waits_on_atomics = false;
    let mut polls_storage = false;
    for extent in loop_extents(&ops) {
        let mut info = analyze_loop(&mut ops, extent, &ranges, ir);
        info.state.iter_mut().for_each(rename);
        info.carried.iter_mut().flatten().for_each(rename);
        info.steering.iter_mut().flat_map(|steering| &mut steering.registers).for_each(rename);
        polls_storage |= info.steering.is_some();
        waits_on_atomics |= info.wait == SpinWait::OnAtomic;
        ops[extent.start as usize] = Op::Loop(Rc::new(info));
    }
    for (at, op) in (0..).zip(&mut ops) {
        set_live_until(op, at, &ranges);
        op.visit(&mut |reg, _| rename(reg));
    }

    // A kernel without statements is all tail.
    let tail = ops.iter().rposition(|op| matches!(op, Op::Step { .. } | Op::Repeat)).unwrap_or(0) as u32;
    let physical = aliases.iter().map(|alias| physical[alias.index()]).collect();
    let has_storage_atomics =
        ops.iter().filter_map(Op::memory_access).any(|access| ir.is_storage_atomic(&access));
    Code { ops, rows, constants, physical, tail, waits_on_atomics, polls_storage, has_storage_atomics }
}

/// Tells a write how long the value that it replaces is needed by lanes that skip it.
fn set_live_until(op: &mut Op, at: u32, ranges: &[LiveRange]) {
    let old_value_needed_until = |reg: &Reg| {
        let range = &ranges[reg.index()];
        let has_old_value = range.first < at;
        if has_old_value { range.last } else { 0 }
    };
    match op {
        Op::Map { to, live_until, .. } => *live_until = old_value_needed_until(to),
        Op::WriteCells(write) => {
            write.live_until = write.cells.iter().map(old_value_needed_until).fold(0, u32::max);
        }
        _ => {}
    }
}

/// A range that ended at a `KeepAlive` then ends at the instruction after it.
fn drop_keep_alives(ops: &mut Vec<Op>, ranges: &mut [LiveRange]) {
    let is_kept = |op: &Op| !matches!(op, Op::KeepAlive(_));
    let mut new_addresses = Vec::with_capacity(ops.len());
    let mut next = 0;
    for op in ops.iter() {
        new_addresses.push(next);
        next += u32::from(is_kept(op));
    }

    for range in ranges.iter_mut().filter(|range| range.is_used()) {
        for at in [&mut range.first, &mut range.last].into_iter().chain(&mut range.writes) {
            *at = new_addresses[*at as usize];
        }
    }
    ops.retain(is_kept);
}

/// Jumps go forward, so one pass from the end meets every label before its uses.
fn resolve_labels(ops: &mut [Op]) {
    let mut addresses = BTreeMap::new();
    for (at, op) in (0..ops.len() as u32).zip(ops).rev() {
        if let Op::Join { label, .. } = op {
            addresses.insert(*label, at);
            *label = at;
        } else if let Some(target) = op.target_mut() {
            *target = addresses[target];
        }
    }
}

/// Linear scan, with no spilling. Gives the row of each register that needs one, and how many rows there are.
fn assign_rows(ops: &[Op], ranges: &[LiveRange], constants: &[Option<u32>]) -> (Vec<Option<Reg>>, usize) {
    let needs_row = |&index: &usize| ranges[index].is_used() && constants[index].is_none();
    let mut by_start: Vec<usize> = (0..ranges.len()).filter(needs_row).collect();
    by_start.sort_by_key(|&index| ranges[index].first);

    let mut physical = vec![None; ranges.len()];
    // Rows in use, the one whose range ends soonest on top.
    let mut occupied = BinaryHeap::new();
    let mut free = Vec::new();
    let mut rows = 0;
    for index in by_start {
        let range = &ranges[index];
        // Only a `Map` may write a row that it reads.
        let reuses_operands = matches!(ops.get(range.first as usize), Some(Op::Map { .. }));
        while let Some(&Reverse((last, row))) = occupied.peek()
            && last < range.first + u32::from(reuses_operands)
        {
            occupied.pop();
            free.push(row);
        }

        let row = free.pop().unwrap_or_else(|| {
            rows += 1;
            Reg(rows - 1)
        });
        occupied.push(Reverse((range.last, row)));
        physical[index] = Some(row);
    }
    (physical, rows as usize)
}
