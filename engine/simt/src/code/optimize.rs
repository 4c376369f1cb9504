//! Makes fewer instructions of a compiler's plain ones. No pass changes a result, a fault or a count of steps.
//!
//! A pass deletes an instruction by putting a [`nop`] in its place, so that addresses and live ranges hold until
//! the pass ends.

use std::collections::{BTreeMap, BTreeSet};

use crate::code::audit;
use crate::code::function::{Comparison, Function};
use crate::code::kernel::{KernelIr, Variant};
use crate::code::liveness::{LiveRange, live_ranges};
use crate::code::op::{Label, Op, Reg, Use};

/// How far apart two instructions may be and still be fused.
const FUSING_REACH: usize = 48;

/// The code, and for each register the one that now stands for it.
pub fn optimize(ir: &KernelIr, variant: Variant) -> (Vec<Op>, Vec<Reg>) {
    let is_fast = variant == Variant::Fast;
    let registers = ir.registers.len();
    let mut aliases: Vec<Reg> = (0..registers as u32).map(Reg).collect();
    let serves_observers = |op: &Op| matches!(op, Op::Check(_) | Op::KeepAlive(_));
    let is_left_out = |op: &Op| matches!(op, Op::Audit(_)) || (is_fast && serves_observers(op));
    let mut ops: Vec<Op> = match variant {
        Variant::Audited => audit::choose(ir),
        Variant::Fast | Variant::Stepped => ir.ops.iter().filter(|op| !is_left_out(op)).cloned().collect(),
    };

    drop_idle_flow(&mut ops);
    if is_fast {
        merge_steps(&mut ops);
    }
    drop_dead_code(&mut ops, registers);
    share_values(&mut ops, &mut aliases);
    drop_dead_code(&mut ops, registers);
    fuse(&mut ops, registers);
    (ops, aliases)
}

fn nop() -> Op {
    Op::KeepAlive(Box::new([]))
}

fn drop_nops(ops: &mut Vec<Op>) {
    ops.retain(|op| !matches!(op, Op::KeepAlive(regs) if regs.is_empty()));
}

/// Jumps to the next instruction, and joins that nothing jumps to.
fn drop_idle_flow(ops: &mut Vec<Op>) {
    for at in 0..ops.len() {
        let Op::Jump(target) = ops[at] else { continue };
        let does_no_work = |op: &&Op| matches!(op, Op::Join { .. } | Op::KeepAlive(_));
        let mut reached_anyway = ops[at + 1..].iter().take_while(does_no_work);
        if reached_anyway.any(|op| matches!(op, Op::Join { label, .. } if *label == target)) {
            ops[at] = nop();
        }
    }

    let targets: BTreeSet<Label> = ops.iter().filter_map(Op::target).collect();
    ops.retain(|op| !matches!(op, Op::Join { label, .. } if !targets.contains(label)));
    drop_nops(ops);
}

/// Has the first `Step` of each basic block count the block's other statements too.
fn merge_steps(ops: &mut Vec<Op>) {
    let mut first_in_block = None;
    for at in 0..ops.len() {
        match (&ops[at], first_in_block) {
            (Op::Step { .. }, None) => first_in_block = Some(at),
            (Op::Step { .. }, Some(first)) => {
                ops[at] = nop();
                if let Op::Step { count, .. } = &mut ops[first] {
                    *count += 1;
                }
            }
            (op, _) if op.is_flow() => first_in_block = None,
            _ => {}
        }
    }
    drop_nops(ops);
}

fn drop_dead_code(ops: &mut Vec<Op>, registers: usize) {
    let mut reads: Vec<u32> = live_ranges(ops, registers).iter().map(|range| range.reads).collect();
    // A `WriteCells` changes only some lanes of some cells, so it needs them declared.
    for op in ops.iter() {
        if let Op::WriteCells(write) = op {
            for cell in &write.cells {
                reads[cell.index()] += 1;
            }
        }
    }

    // From the end, so that what only a dead instruction read is dead by the time it is reached.
    for op in ops.iter_mut().rev() {
        let is_unread = |reg: &Reg| reads[reg.index()] == 0;
        let is_dead = match op {
            Op::Map { to, .. } | Op::Builtin { to, .. } => is_unread(to),
            Op::WideMap(map) => map.to.iter().all(is_unread),
            _ => false,
        };
        match op {
            Op::Atomic(atomic) if atomic.old.iter().all(is_unread) => atomic.old = None,
            Op::WideAtomic(atomic) if atomic.old.iter().flatten().all(is_unread) => atomic.old = None,
            _ if is_dead => {
                op.visit(&mut |reg, how| {
                    if how == Use::Read {
                        reads[reg.index()] -= 1;
                    }
                });
                *op = nop();
            }
            _ => {}
        }
    }
    drop_nops(ops);
}

/// Copy propagation and local value numbering: drops each copy whose source outlasts it, and each result that the
/// same lanes have computed already.
fn share_values(ops: &mut Vec<Op>, aliases: &mut [Reg]) {
    let ranges = live_ranges(ops, aliases.len());
    let is_unchanged = |reg: Reg, from: u32, until: u32| !ranges[reg.index()].is_written_in(from..until);
    let writes_cells: Vec<bool> = ops.iter().map(|op| matches!(op, Op::WriteCells(_))).collect();
    let checked = checked_results(ops);
    // What this basic block has computed: the register that holds each result, and its instruction's address.
    let mut computed: BTreeMap<(Function, [Reg; 3]), (Reg, u32)> = BTreeMap::new();

    for (at, op) in (0..).zip(ops.iter_mut()) {
        op.visit(&mut |reg, _| *reg = aliases[reg.index()]);
        if op.is_flow() {
            computed.clear();
        }
        let Op::Map { function, to, from, .. } = *op else { continue };
        let range = &ranges[to.index()];
        // A variable holds several values in turn, so no other register can stand for it.
        if range.writes.len() != 1 || checked.contains(&to) {
            continue;
        }

        let mut equal = None;
        if function == Function::Move {
            // A `Map` reads before it writes, so the copy's last reader may be one that writes the source.
            // A `WriteCells` goes a value at a time, and may not.
            let needed_until = range.last + u32::from(writes_cells[range.last as usize]);
            if is_unchanged(from[0], at, needed_until) {
                equal = Some(from[0]);
            }
        } else if let Some(&(result, since)) = computed.get(&(function, from))
            && from.iter().all(|&operand| is_unchanged(operand, since, at))
        {
            equal = Some(result);
        }

        if let Some(equal) = equal {
            aliases[to.index()] = equal;
            *op = nop();
        } else {
            computed.insert((function, from), (to, at));
        }
    }
    drop_nops(ops);
}

/// A check may mark these as suspect, so each needs a register of its own.
fn checked_results(ops: &[Op]) -> BTreeSet<Reg> {
    let mut results = BTreeSet::new();
    for op in ops {
        if let Op::Check(check) = op {
            results.extend(&check.results);
        }
    }
    results
}

/// Folds a result that is used once into its user: a copy, a sum or a branch.
fn fuse(ops: &mut Vec<Op>, registers: usize) {
    let mut ranges = live_ranges(ops, registers);
    let mut block_start = 0;
    for at in 0..ops.len() {
        let user = User { ops, ranges: &ranges, block_start, at };
        if let Some((producer, fused)) = user.fused() {
            ranges[producer.to.index()] = LiveRange::default();
            ops[producer.at] = nop();
            ops[at] = fused;
        }
        if ops[at].is_flow() {
            block_start = at + 1;
        }
    }
    drop_nops(ops);
}

/// An instruction that may take over the work of one before it.
struct User<'a> {
    ops: &'a [Op],
    ranges: &'a [LiveRange],
    block_start: usize,
    at: usize,
}

/// The `Map` that makes one of a user's operands.
struct Producer {
    at: usize,
    function: Function,
    to: Reg,
    from: [Reg; 3],
}

impl User<'_> {
    /// The instruction that it takes over, and the one that does the work of both.
    fn fused(&self) -> Option<(Producer, Op)> {
        match self.ops[self.at] {
            Op::Map { function: Function::Move, to, from: [source, ..], .. } => {
                let producer = self.movable_producer(source)?;
                let fused = Op::map(producer.function, to, producer.from);
                Some((producer, fused))
            }
            Op::Map { function: Function::Add, to, from, .. } => {
                self.multiply_add(Function::Multiply, Function::MultiplyAdd, to, from)
            }
            // `MultiplyAddF` rounds twice, so this changes no result.
            Op::Map { function: Function::AddF, to, from, .. } => {
                self.multiply_add(Function::MultiplyF, Function::MultiplyAddF, to, from)
            }
            Op::Branch { comparison: Comparison::NotEqual, from: [test, Reg::ZERO], .. } => {
                let producer = self.movable_producer(test)?;
                let Function::Compare(made_by) = producer.function else { return None };
                let mut fused = self.ops[self.at].clone();
                if let Op::Branch { comparison, from, .. } = &mut fused {
                    *comparison = made_by;
                    *from = [producer.from[0], producer.from[1]];
                }
                Some((producer, fused))
            }
            _ => None,
        }
    }

    fn multiply_add(
        &self,
        multiply: Function,
        fused: Function,
        to: Reg,
        [a, b, _]: [Reg; 3],
    ) -> Option<(Producer, Op)> {
        for (term, addend) in [(b, a), (a, b)] {
            if let Some(producer) = self.movable_producer(term)
                && producer.function == multiply
            {
                let [x, y, _] = producer.from;
                return Some((producer, Op::map(fused, to, [x, y, addend])));
            }
        }
        None
    }

    /// The instruction that makes `reg`, if only this one needs it and it could as well run here.
    fn movable_producer(&self, reg: Reg) -> Option<Producer> {
        let range = &self.ranges[reg.index()];
        let at = range.first as usize;
        if !range.is_single_use() || at < self.block_start || self.at - at > FUSING_REACH {
            return None;
        }

        let Op::Map { function, to, from, .. } = self.ops[at] else { return None };
        let changes = |operand: &Reg| self.ranges[operand.index()].is_written_in(at as u32..self.at as u32);
        if from.iter().any(changes) {
            return None;
        }
        Some(Producer { at, function, to, from })
    }
}
