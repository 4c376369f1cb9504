//! A gang's registers. Each is uniform, with one value for all lanes, or a row with a value for each.

use std::cell::Cell;

use wide::u32x4;

use crate::code::kernel::Code;
use crate::code::op::Reg;
use crate::run::mask::{BLOCK_LANES, MOST_BLOCKS, Mask};

/// The values of [`BLOCK_LANES`] lanes, as four quads of four.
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
    /// All ones, or zero if the first block stands for all. That spares the loops a branch.
    index_mask: usize,
}

/// Where a [`Row`] will be. All of an instruction's are found first, since that may write to the registers.
#[derive(Clone, Copy)]
pub struct RowPlace {
    start: usize,
    index_mask: usize,
}

impl Row<'_> {
    #[inline(always)]
    pub fn get(self, block: usize) -> Block {
        self.blocks[block & self.index_mask & (MOST_BLOCKS - 1)].get()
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
    /// As in a [`Row`].
    index_mask: usize,
}

impl Lanewise<'_> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> u32 {
        self.words[lane & self.index_mask]
    }
}

/// What is known of a register's lanes without looking at them.
#[derive(Clone, Copy)]
enum Shape {
    Varying,
    /// Each holds this, and the row holds rubbish.
    Uniform(u32),
    /// Each holds this plus its own number.
    Ramp(u32),
}

#[derive(Clone)]
pub struct Registers {
    /// The rows, and then spare blocks: one for each of three uniform operands, and [`MOST_BLOCKS`] so that a
    /// [`Row`] may start at any of those.
    blocks: Vec<Block>,
    shapes: Vec<Shape>,
    /// Blocks in a row.
    width: usize,
}

impl Registers {
    pub fn new(code: &Code, lanes: usize) -> Self {
        let width = lanes.div_ceil(BLOCK_LANES);
        let values = std::iter::repeat_n(0, code.rows).chain(code.constants.iter().copied());
        Self {
            blocks: vec![splat(0); code.rows * width + MOST_BLOCKS + 3],
            shapes: values.map(Shape::Uniform).collect(),
            width,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.blocks) + size_of_val(&*self.shapes)
    }

    #[inline(always)]
    pub fn uniform(&self, reg: Reg) -> Option<u32> {
        if let Shape::Uniform(value) = self.shapes[reg.index()] { Some(value) } else { None }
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
    pub fn set_uniform(&mut self, reg: Reg, value: u32) {
        self.shapes[reg.index()] = Shape::Uniform(value);
    }

    #[inline]
    pub fn lanewise(&self, reg: Reg) -> Lanewise<'_> {
        match &self.shapes[reg.index()] {
            Shape::Uniform(value) => Lanewise { words: std::slice::from_ref(value), index_mask: 0 },
            _ => Lanewise { words: self.lanes_of(reg), index_mask: usize::MAX },
        }
    }

    #[inline]
    pub fn get(&self, reg: Reg, lane: usize) -> u32 {
        self.lanewise(reg).get(lane)
    }

    /// Of a register that is not uniform.
    #[inline]
    pub fn lanes_of(&self, reg: Reg) -> &[u32] {
        bytemuck::cast_slice(self.blocks_of(reg))
    }

    /// Of a register that is not uniform.
    #[inline]
    pub fn blocks_of(&self, reg: Reg) -> &[Block] {
        &self.blocks[reg.index() * self.width..][..self.width]
    }

    /// A register's row as it is, to write to. If the register was uniform, the row holds rubbish.
    #[inline]
    pub fn overwrite(&mut self, reg: Reg) -> &mut [Block] {
        self.shapes[reg.index()] = Shape::Varying;
        &mut self.blocks[reg.index() * self.width..][..self.width]
    }

    #[inline]
    pub fn overwrite_lanes(&mut self, reg: Reg) -> &mut [u32] {
        bytemuck::cast_slice_mut(self.overwrite(reg))
    }

    /// The row of a register, with its value in every lane.
    #[inline]
    pub fn broadcast(&mut self, reg: Reg) -> &mut [u32] {
        if let Some(value) = self.uniform(reg) {
            self.overwrite(reg).fill(splat(value));
        }
        self.overwrite_lanes(reg)
    }

    /// A register's lanes, which for a uniform one are put in the spare blocks.
    pub fn filled(&mut self, reg: Reg) -> &[u32] {
        let Some(value) = self.uniform(reg) else { return self.lanes_of(reg) };
        let start = self.blocks.len() - self.width;
        self.blocks[start..].fill(splat(value));
        bytemuck::cast_slice(&self.blocks[start..])
    }

    /// Writes the active lanes from a row's worth of words, and leaves rubbish in the others.
    pub fn write(&mut self, reg: Reg, active: &Mask, words: &[u32]) {
        let row = self.overwrite_lanes(reg);
        active.each(|lane| row[lane] = words[lane]);
    }

    /// Where [`Self::rows`] finds an operand. A uniform one is put in the spare block `spare`.
    #[inline(always)]
    pub fn operand(&mut self, reg: Reg, spare: usize) -> RowPlace {
        let Some(value) = self.uniform(reg) else { return self.place_of(reg) };
        let at = self.blocks.len() - MOST_BLOCKS - spare;
        self.blocks[at] = splat(value);
        RowPlace { start: at, index_mask: 0 }
    }

    #[inline(always)]
    fn place_of(&self, reg: Reg) -> RowPlace {
        RowPlace { start: reg.index() * self.width, index_mask: usize::MAX }
    }

    /// Where [`Self::rows`] finds a result. Unless `keeps_others`, its inactive lanes may hold rubbish.
    #[inline(always)]
    pub fn result(&mut self, reg: Reg, keeps_others: bool) -> RowPlace {
        if keeps_others {
            self.broadcast(reg);
        }
        self.shapes[reg.index()] = Shape::Varying;
        self.place_of(reg)
    }

    #[inline(always)]
    pub fn rows<'a>(&'a mut self) -> impl Fn(RowPlace) -> Row<'a> {
        let cells = Cell::from_mut(&mut self.blocks[..]).as_slice_of_cells();
        move |RowPlace { start, index_mask }| {
            let blocks = cells[start..].first_chunk().expect("the last row is followed by spare blocks");
            Row { blocks, index_mask }
        }
    }
}
