//! An assembled program.

use warpscope_base::finding::Finding;
use warpscope_base::source::Span;

use crate::instructions::Opcode;

/// A register or a number, in a form that is read without a branch. A label is the number of its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub(crate) register: u8,
    /// All ones for a register, and zero for a number.
    mask: i32,
    number: i32,
}

impl Operand {
    pub fn register(register: u8) -> Self {
        Self { register, mask: -1, number: 0 }
    }

    pub fn number(number: i32) -> Self {
        Self { register: 0, mask: 0, number }
    }

    pub fn as_number(self) -> Option<i32> {
        if self.mask == 0 { Some(self.number) } else { None }
    }

    #[inline(always)]
    pub(crate) fn value(&self, registers: &[u32; 256]) -> i32 {
        registers[self.register as usize] as i32 & self.mask | self.number
    }
}

/// Operands that its opcode lacks are zero.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub destination: u8,
    pub sources: [Operand; Self::SOURCES],
    pub target: Operand,
    pub span: Span,
}

impl Instruction {
    pub const SOURCES: usize = 3;
}

#[derive(Clone, Debug, Default)]
pub struct Assembly {
    /// The main file's name, without its folder and ending.
    pub name: String,
    pub instructions: Vec<Instruction>,
    /// Those that it names, in rising order.
    pub registers: Vec<u8>,
    pub warnings: Vec<Finding>,
}

impl Assembly {
    /// `None` outside the program, where a thread ends.
    #[inline]
    pub fn at(&self, pc: i32) -> Option<&Instruction> {
        // A negative number becomes too large a one.
        self.instructions.get(pc as u32 as usize)
    }

    pub fn span(&self, pc: i32) -> Option<Span> {
        self.at(pc).map(|instruction| instruction.span)
    }

    pub fn uses(&self, opcodes: &[Opcode]) -> bool {
        self.instructions.iter().any(|instruction| opcodes.contains(&instruction.opcode))
    }

    /// How many cells it takes to hold every address that these instructions give as a number.
    pub fn cells_named(&self, opcodes: &[Opcode]) -> u32 {
        let cells = |instruction: &Instruction| match instruction.sources[0].as_number() {
            Some(address @ 0..) if opcodes.contains(&instruction.opcode) => address as u32 + 1,
            _ => 0,
        };
        self.instructions.iter().map(cells).max().unwrap_or(0)
    }
}
