//! A cursor's registers. Each is one value for all lanes, or a row with a value for each.

use std::cell::Cell;

use wide::u32x4;

use crate::code::kernel::Code;
use crate::code::op::Reg;
use crate::run::mask::{BLOCK_LANES, MOST_BLOCKS, Mask};

pub type Block = [u32x4; 4];

#[inline(always)]
pub fn splat(value: u32) -> Block {
    [u32x4::splat(value); 4]
}

/// A row as the inner loops see it. It is as long as the widest, so that no index needs a check, and it is
/// made of cells, so that a result may be one of the operands.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    blocks: &'a [Cell<Block>; MOST_BLOCKS],
    /// Zero if the first block stands for all.
    spread: usize,
}

impl Row<'_> {
    #[inline(always)]
    pub fn get(self, block: usize) -> Block {
        self.blocks[block & self.spread & (MOST_BLOCKS - 1)].get()
    }

    #[inline(always)]
    pub fn set(self, block: usize, value: Block) {
        self.blocks[block & (MOST_BLOCKS - 1)].set(value);
    }
}

/// A register to read a lane at a time.
#[derive(Clone, Copy)]
pub struct Lanewise<'a> {
    words: &'a [u32],
    spread: usize,
}

impl Lanewise<'_> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> u32 {
        self.words[lane & self.spread]
    }
}

/// What is known of a register's lanes without looking at them.
#[derive(Clone, Copy)]
enum Shape {
    Any,
    /// Each holds this, and the row holds rubbish.
    Same(u32),
    /// Each holds this plus its own number.
    Ramp(u32),
}

#[derive(Clone)]
pub struct Registers {
    /// The rows, and then [`MOST_BLOCKS`] more for [`Row`], of which the first few hold its single values.
    blocks: Vec<Block>,
    shapes: Vec<Shape>,
    /// Blocks in a row.
    width: usize,
}

impl Registers {
    pub fn new(code: &Code, lanes: usize) -> Self {
        let width = lanes.div_ceil(BLOCK_LANES);
        let same = std::iter::repeat_n(0, code.rows).chain(code.constants.iter().copied());
        Self {
            blocks: vec![splat(0); code.rows * width + MOST_BLOCKS + 3],
            shapes: same.map(Shape::Same).collect(),
            width,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.blocks) + size_of_val(&*self.shapes)
    }

    #[inline(always)]
    pub fn same(&self, reg: Reg) -> Option<u32> {
        if let Shape::Same(value) = self.shapes[reg.index()] { Some(value) } else { None }
    }

    /// What lane 0 would hold, if the lanes count up from it.
    #[inline(always)]
    pub fn ramp(&self, reg: Reg) -> Option<u32> {
        if let Shape::Ramp(start) = self.shapes[reg.index()] { Some(start) } else { None }
    }

    /// Notes this of a row that has just been written.
    #[inline(always)]
    pub fn note_ramp(&mut self, reg: Reg, start: u32) {
        self.shapes[reg.index()] = Shape::Ramp(start);
    }

    #[inline(always)]
    pub fn set_same(&mut self, reg: Reg, value: u32) {
        self.shapes[reg.index()] = Shape::Same(value);
    }

    #[inline]
    pub fn lanewise(&self, reg: Reg) -> Lanewise<'_> {
        match &self.shapes[reg.index()] {
            Shape::Same(value) => Lanewise { words: std::slice::from_ref(value), spread: 0 },
            _ => Lanewise { words: bytemuck::cast_slice(self.blocks_of(reg)), spread: usize::MAX },
        }
    }

    #[inline]
    pub fn get(&self, reg: Reg, lane: usize) -> u32 {
        self.lanewise(reg).get(lane)
    }

    /// Of a register whose lanes differ.
    #[inline]
    pub fn blocks_of(&self, reg: Reg) -> &[Block] {
        &self.blocks[reg.index() * self.width..][..self.width]
    }

    /// The row of a register whose old value no longer matters.
    #[inline]
    pub fn overwrite(&mut self, reg: Reg) -> &mut [Block] {
        self.shapes[reg.index()] = Shape::Any;
        &mut self.blocks[reg.index() * self.width..][..self.width]
    }

    #[inline]
    pub fn overwrite_lanes(&mut self, reg: Reg) -> &mut [u32] {
        bytemuck::cast_slice_mut(self.overwrite(reg))
    }

    /// The row of a register, with its value in every lane.
    #[inline]
    pub fn spread(&mut self, reg: Reg) -> &mut [u32] {
        if let Some(value) = self.same(reg) {
            self.overwrite(reg).fill(splat(value));
        }
        self.overwrite_lanes(reg)
    }

    /// A register's lanes, which for a single value are put in the spare blocks.
    pub fn filled(&mut self, reg: Reg) -> &[u32] {
        let Some(value) = self.same(reg) else { return bytemuck::cast_slice(self.blocks_of(reg)) };
        let start = self.blocks.len() - self.width;
        self.blocks[start..].fill(splat(value));
        bytemuck::cast_slice(&self.blocks[start..])
    }

    /// Writes the active lanes from a row's worth of words, and leaves rubbish in the others.
    pub fn write(&mut self, reg: Reg, active: &Mask, words: &[u32]) {
        let row = self.overwrite_lanes(reg);
        active.each(|lane| row[lane] = words[lane]);
    }

    /// Where [`Self::rows`] finds an operand. A single value is spread over the spare block `spare`.
    #[inline(always)]
    pub fn operand(&mut self, reg: Reg, spare: usize) -> (usize, usize) {
        let Some(value) = self.same(reg) else { return (reg.index() * self.width, usize::MAX) };
        let at = self.blocks.len() - MOST_BLOCKS - spare;
        self.blocks[at] = splat(value);
        (at, 0)
    }

    /// Where [`Self::rows`] finds a result. Unless `keeps_others`, its inactive lanes may hold rubbish.
    #[inline(always)]
    pub fn result(&mut self, reg: Reg, keeps_others: bool) -> (usize, usize) {
        if keeps_others {
            self.spread(reg);
        }
        self.shapes[reg.index()] = Shape::Any;
        (reg.index() * self.width, usize::MAX)
    }

    #[inline(always)]
    pub fn rows<'a>(&'a mut self) -> impl Fn((usize, usize)) -> Row<'a> {
        let cells = Cell::from_mut(&mut self.blocks[..]).as_slice_of_cells();
        move |(start, spread)| {
            let blocks = cells[start..].first_chunk().expect("the last row is followed by spare blocks");
            Row { blocks, spread }
        }
    }
}
