//! Function and private variables that are indexed at run time. Their elements are registers.

use crate::code::function::Function;
use crate::code::op::{Cells, Reg};
use crate::run::address::Target;
use crate::run::cursor::Cursor;
use crate::run::execute::Run;
use crate::run::simd::map;

const CELLS: Target = Target { region: None, runtime_length: 0, shift: 0, is_store: false };

impl Run<'_> {
    #[inline(never)]
    pub fn pick(&mut self, cursor: &mut Cursor, it: &Cells) {
        let located = self.locate(cursor, &it.address, CELLS);
        for (offset, &to) in it.values.iter().enumerate() {
            let cells = &it.cells[offset..];
            if !located.differs && located.is_all_in_bounds() {
                copy(cursor, to, cells[located.base as usize], 0);
                continue;
            }
            self.scratch.clear();
            self.scratch.resize(cursor.lanes, 0);
            located.lanes(&cursor.active).each(|lane| {
                let cell = cells[located.address(&self.addresses, lane) as usize];
                self.scratch[lane] = cursor.registers.get(cell, lane);
            });
            cursor.registers.overwrite_lanes(to)[..cursor.lanes].copy_from_slice(&self.scratch);
        }
    }

    #[inline(never)]
    pub fn put(&mut self, cursor: &mut Cursor, it: &Cells) {
        let located = self.locate(cursor, &it.address, Target { is_store: true, ..CELLS });
        for (offset, &from) in it.values.iter().enumerate() {
            let cells = &it.cells[offset..];
            if !located.differs && located.is_all_in_bounds() {
                copy(cursor, cells[located.base as usize], from, it.live_until);
                continue;
            }
            located.lanes(&cursor.active).each(|lane| {
                let (cell, value) = (
                    cells[located.address(&self.addresses, lane) as usize],
                    cursor.registers.get(from, lane),
                );
                cursor.registers.spread(cell)[lane] = value;
            });
        }
    }
}

#[inline(never)]
fn copy(cursor: &mut Cursor, to: Reg, from: Reg, live_until: u32) {
    map(cursor, Function::Move, to, &[from; 3], live_until);
}
