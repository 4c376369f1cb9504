//! Function and private variables that are indexed at run time. Each of their scalars is a register: a cell.

use crate::code::function::Function;
use crate::code::op::{Cells, Reg};
use crate::run::address::{Purpose, Target};
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::simd::map;

const CELLS: Target = Target { region: None, runtime_length: 0, shift: 0, purpose: Purpose::Store };

impl Interpreter<'_> {
    #[inline(never)]
    pub fn read_cells(&mut self, gang: &mut Gang, read: &Cells) {
        let located =
            self.locate(gang, &read.address, Target { purpose: Purpose::Read(&read.values), ..CELLS });
        if !gang.marks.is_empty() {
            self.follow_read_of_cells(gang, read, &located);
        }
        for (offset, &to) in read.values.iter().enumerate() {
            let cells = &read.cells[offset..];
            if !located.varies && located.is_all_in_bounds() {
                copy(gang, to, cells[located.base as usize], 0);
                continue;
            }

            self.scratch.clear();
            self.scratch.resize(gang.lanes, 0);
            located.lanes(&gang.active).each(|lane| {
                let cell = cells[located.address(&self.addresses, lane) as usize];
                self.scratch[lane] = gang.registers.get(cell, lane);
            });
            gang.registers.overwrite_lanes(to)[..gang.lanes].copy_from_slice(&self.scratch);
        }
    }

    #[inline(never)]
    pub fn write_cells(&mut self, gang: &mut Gang, write: &Cells) {
        let located = self.locate(gang, &write.address, CELLS);
        if !gang.marks.is_empty() {
            self.follow_write_to_cells(gang, write, &located);
        }
        for (offset, &from) in write.values.iter().enumerate() {
            let cells = &write.cells[offset..];
            if !located.varies && located.is_all_in_bounds() {
                copy(gang, cells[located.base as usize], from, write.live_until);
                continue;
            }

            located.lanes(&gang.active).each(|lane| {
                let cell = cells[located.address(&self.addresses, lane) as usize];
                let value = gang.registers.get(from, lane);
                gang.registers.broadcast(cell)[lane] = value;
            });
        }
    }
}

/// A function of its own, since [`map`] is always inlined.
#[inline(never)]
fn copy(gang: &mut Gang, to: Reg, from: Reg, live_until: u32) {
    map(gang, Function::Move, to, &[from; 3], live_until);
}
