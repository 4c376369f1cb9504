//! What each instruction does with the marks of its operands: it passes them on, drops them or uses them.

use warpscope_base::observer::Sink;
use warpscope_base::source::Span;

use super::bits::{self, Operand};
use super::marks::{Mark, absorb};
use crate::code::function::Function;
use crate::code::op::{Address, Cells, Op, Reg, Texture};
use crate::code::wide::{WideFunction, WideMap};
use crate::run::address::Located;
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::mask::Mask;

impl Interpreter<'_> {
    /// Comes before the instruction, which may overwrite its operands.
    #[inline(never)]
    pub fn follow(&mut self, gang: &mut Gang, op: &Op) {
        match op {
            &Op::Map { function, to, from, live_until } => follow_map(gang, function, to, from, live_until),
            Op::WideMap(map) => follow_wide_map(gang, map),
            &Op::Builtin { to, .. } => unmark(gang, &[to]),
            Op::Branch { only_saves_work: true, .. } => {}
            &Op::Branch { from, statement, .. } => {
                for reg in from {
                    self.reach(gang, reg, Sink::Branch, self.statement_span(statement));
                }
            }
            Op::ReadCells(read) => self.follow_access(gang, &read.address, &[], &read.values),
            Op::WriteCells(write) => self.follow_access(gang, &write.address, &[], &[]),
            Op::Load(load) => self.follow_access(gang, &load.address, &[], &load.values),
            Op::Store(store) => self.follow_access(gang, &store.address, &store.values, &[]),
            Op::Atomic(atomic) => {
                let stored = [atomic.value, atomic.expected.unwrap_or(atomic.value)];
                self.follow_access(gang, &atomic.address, &stored, atomic.old.as_slice());
            }
            Op::WideAtomic(atomic) => {
                let stored = [atomic.value, atomic.expected.unwrap_or(atomic.value)];
                let old = atomic.old.as_slice().as_flattened();
                self.follow_access(gang, &atomic.address, stored.as_flattened(), old);
            }
            Op::Texture(texture) => self.follow_texture(gang, texture),
            // These are followed once all their threads have arrived.
            Op::Subgroup(_) | Op::WideSubgroup(_) => {}
            Op::Step { .. }
            | Op::Jump(_)
            | Op::Join { .. }
            | Op::Loop(_)
            | Op::Repeat
            | Op::Barrier(_)
            | Op::Check(_)
            | Op::Audit(_)
            | Op::KeepAlive(_) => {}
        }
    }

    fn statement_span(&self, statement: Option<u32>) -> Option<Span> {
        statement.map(|index| self.ir.statements[index as usize].span)
    }

    fn follow_access(&mut self, gang: &mut Gang, address: &Address, stored: &[Reg], loaded: &[Reg]) {
        // The user does not know the variables of hidden code, such as the log that printing writes to.
        let variable = address.span.map(|_| &*address.variable);
        let span = address.span.or_else(|| self.statement_span(address.statement));
        let bounds = address.guards.iter().flat_map(|guard| guard.regs());
        for reg in address.indices.iter().map(|index| index.from).chain(bounds) {
            self.reach(gang, reg, Sink::Address(variable), span);
        }
        for &reg in stored {
            self.reach(gang, reg, Sink::Store(variable), span);
        }
        unmark(gang, loaded);
    }

    fn follow_texture(&mut self, gang: &mut Gang, texture: &Texture) {
        let ir = self.ir;
        let variable = texture.span.map(|_| ir.resources[texture.resource as usize].name.as_str());
        let span = texture.span.or_else(|| self.statement_span(gang.statement));
        for reg in texture.arguments {
            self.reach(gang, reg, Sink::Address(variable), span);
        }
        if !texture.is_store() {
            return unmark(gang, &texture.values);
        }
        for reg in texture.values {
            self.reach(gang, reg, Sink::Store(variable), span);
        }
    }

    /// Comes after the cells are located, since each lane may read another.
    #[inline(never)]
    pub fn follow_read_of_cells(&self, gang: &mut Gang, read: &Cells, located: &Located) {
        for (first, lanes) in self.lanes_by_cell(gang, located) {
            for (&cell, &to) in read.cells[first..].iter().zip(&read.values) {
                let marks: Vec<Mark> = gang.marks.among(cell, &lanes).collect();
                gang.marks.add(to, marks);
            }
        }
    }

    #[inline(never)]
    pub fn follow_write_to_cells(&self, gang: &mut Gang, write: &Cells, located: &Located) {
        for (first, lanes) in self.lanes_by_cell(gang, located) {
            for (&cell, &from) in write.cells[first..].iter().zip(&write.values) {
                let marks = gang.marks.among(from, &lanes).collect();
                gang.marks.replace_in(cell, &lanes, marks);
            }
        }
    }

    fn lanes_by_cell(&self, gang: &Gang, located: &Located) -> Vec<(usize, Mask)> {
        let lanes = located.lanes(&gang.active);
        if !located.varies && !lanes.is_empty() {
            return vec![(located.base as usize, lanes.clone())];
        }
        lanes.grouped_by(|lane| located.address(&self.addresses, lane) as usize)
    }
}

fn unmark(gang: &mut Gang, results: &[Reg]) {
    for &reg in results {
        gang.marks.replace(reg, Vec::new());
    }
}

#[inline]
fn follow_map(gang: &mut Gang, function: Function, to: Reg, from: [Reg; 3], live_until: u32) {
    if [to].iter().chain(&from).all(|&reg| gang.marks.of(reg).is_empty()) {
        return;
    }

    // A sum may gather the marks of hundreds of reads. They stay where they are, and are not copied at each term.
    let accumulator = (0..3).find(|&index| from[index] == to && bits::reaches_all(function, index));
    let mut result = Vec::new();
    for index in (0..3).filter(|&index| Some(index) != accumulator && !gang.marks.of(from[index]).is_empty())
    {
        pass_on(gang, function, from, index, &mut result);
    }

    if accumulator.is_some() {
        gang.marks.spread(to, &gang.active);
        gang.marks.add(to, result);
    } else if gang.has_waiting_by(live_until) {
        gang.marks.replace_in(to, &gang.active, result);
    } else {
        gang.marks.replace(to, result);
    }
}

/// Gives a function's result the marks that reach it from the operand at `index`.
fn pass_on(gang: &Gang, function: Function, from: [Reg; 3], index: usize, result: &mut Vec<Mark>) {
    let deciders = bits::deciders(function, index);
    let reached = |bits, lane| {
        let mut operands = [Operand::default(); 3];
        for &other in deciders {
            let value = gang.registers.get(from[other], lane);
            operands[other] = Operand { value, suspect: gang.marks.suspect_bits(from[other], lane) };
        }
        bits::reached(function, index, bits, operands)
    };

    let marks = gang.marks.among(from[index], &gang.active);
    let is_alike_in_all_lanes = |reg| gang.registers.uniform(reg).is_some() && gang.marks.of(reg).is_empty();
    if deciders.iter().all(|&other| is_alike_in_all_lanes(from[other])) {
        let passed = marks.map(|mark| Mark { bits: reached(mark.bits, 0), ..mark });
        absorb(result, passed.filter(|mark| mark.bits != 0));
    } else {
        absorb(result, marks.flat_map(|mark| lane_by_lane(mark, reached)));
    }
}

/// A scalar of 64 bits is suspect as a whole, so only a choice or a zero can drop it.
fn follow_wide_map(gang: &mut Gang, map: &WideMap) {
    let operands = |lane| {
        let all_if = |is_so: bool| if is_so { u32::MAX } else { 0 };
        map.from.map(|pair| Operand {
            value: all_if(gang.registers.wide_lanes(pair).get(lane) != 0),
            suspect: all_if(pair.iter().any(|&reg| gang.marks.suspect_bits(reg, lane) != 0)),
        })
    };
    let mut result = Vec::new();
    for (index, pair) in map.from.iter().enumerate() {
        let reached = |_, lane| match map.function {
            WideFunction::Widened(
                function @ (Function::Select | Function::And | Function::Multiply | Function::Compare(_)),
            ) => bits::reached(function, index, u32::MAX, operands(lane)),
            _ => u32::MAX,
        };
        for &reg in pair {
            absorb(
                &mut result,
                gang.marks.among(reg, &gang.active).flat_map(|mark| lane_by_lane(mark, reached)),
            );
        }
    }
    let [low, high] = map.to;
    gang.marks.replace(low, result.clone());
    gang.marks.replace(high, result);
}

/// What is left of a mark, if `reached` gives the bits that its own reach in a lane.
fn lane_by_lane(mark: Mark, reached: impl Fn(u32, usize) -> u32) -> impl Iterator<Item = Mark> {
    let groups = mark.lanes.grouped_by(|lane| reached(mark.bits, lane));
    groups.into_iter().filter(|&(bits, _)| bits != 0).map(move |(bits, lanes)| mark.narrowed(lanes, bits))
}
