//! An assembled program.

use warpscope_base::finding::Finding;
use warpscope_base::source::Span;

use crate::instructions::Opcode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(u8),
    /// A label is the number of its instruction.
    Number(i32),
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
pub struct Program {
    /// The main file's name, without its folder and ending.
    pub name: String,
    pub instructions: Vec<Instruction>,
    /// Those that it names, in rising order.
    pub registers: Vec<u8>,
    pub warnings: Vec<Finding>,
}

impl Program {
    /// `None` outside the program, where a thread ends.
    #[inline]
    pub fn at(&self, pc: i32) -> Option<&Instruction> {
        self.instructions.get(pc as u32 as usize)
    }

    pub fn span(&self, pc: i32) -> Option<Span> {
        self.at(pc).map(|instruction| instruction.span)
    }

    pub fn uses(&self, opcodes: &[Opcode]) -> bool {
        self.instructions.iter().any(|it| opcodes.contains(&it.opcode))
    }

    /// How many cells it takes to hold every address that these instructions give as a number.
    pub fn cells_named(&self, opcodes: &[Opcode]) -> u32 {
        let cells = |it: &Instruction| match it.sources[0] {
            Operand::Number(address @ 0..) if opcodes.contains(&it.opcode) => address as u32 + 1,
            _ => 0,
        };
        self.instructions.iter().map(cells).max().unwrap_or(0)
    }
}
