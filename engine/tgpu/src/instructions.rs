//! The instruction set. An entry gives an instruction's operands, its meaning in Rust and in WGSL, and its help.
//!
//! The result type decides the rest: an `i32` goes to a register `Rd`, written first; a `bool` says whether to
//! jump to a `target`, written last; a [`Status`] is a barrier to wait at.

use crate::assembly::Instruction;
use crate::thread::{Flags, Flow, Outcome, Status, Thread};

/// What an instruction does with its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Computes,
    Acts,
    Branches,
    Waits,
}

#[derive(Debug)]
pub struct Definition {
    pub opcode: Opcode,
    pub name: &'static str,
    pub shape: Shape,
    /// The operands that it reads: at most [`Instruction::SOURCES`].
    pub sources: &'static [&'static str],
    /// The body of a WGSL function of `sources`.
    pub wgsl: &'static str,
    pub help: &'static str,
}

macro_rules! instructions {
    ($thread:ident; $($name:ident($($source:ident),*) -> $result:ty $meaning:block $wgsl:literal $help:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode { $($name),* }

        pub const TABLE: &[Definition] = &[$(Definition {
            opcode: Opcode::$name,
            name: stringify!($name),
            shape: <$result>::SHAPE,
            sources: &[$(stringify!($source)),*],
            wgsl: $wgsl,
            help: $help,
        }),*];

        #[inline(always)]
        pub(crate) fn execute<const WATCHED: bool>($thread: &mut Thread<WATCHED>, instruction: &Instruction) -> Flow {
            match instruction.opcode {
                $(Opcode::$name => {
                    let [$($source,)* ..] = &instruction.sources;
                    $(let $source = $source.value($thread.registers);)*
                    let result: $result = $meaning;
                    result.apply($thread, instruction)
                })*
            }
        }
    };
}

instructions! {
    thread;

    SET(a) -> i32 { a }
    "return a;"
    "Copies `a` to `Rd`."

    ADD(a, b) -> i32 { a.wrapping_add(b) }
    "return a + b;"
    "Puts `a + b` in `Rd`. To subtract, add a negative number."

    MUL(a, b) -> i32 { a.wrapping_mul(b) }
    "return a * b;"
    "Puts `a * b` in `Rd`."

    NOP() -> () {}
    ""
    "Does nothing."

    LD(address) -> i32 { thread.load(address) }
    "if check_address(address, MEMORY) { return memory[address]; } return 0;"
    "Loads a cell of global memory into `Rd`."

    ST(address, a) -> () { thread.store(address, a) }
    "if check_address(address, MEMORY) { memory[address] = a; }"
    "Stores `a` in a cell of global memory."

    SHLD(address) -> i32 { thread.load_shared(address) }
    "if check_address(address, SHARED) { return shared_memory[block * SHARED + u32(address)]; } return 0;"
    "Loads a cell of the block's shared memory into `Rd`. Out of range, it gives 0."

    SHST(address, a) -> () { thread.store_shared(address, a) }
    "if check_address(address, SHARED) { shared_memory[block * SHARED + u32(address)] = a; }"
    "Stores `a` in a cell of the block's shared memory. Out of range, it does nothing."

    CSWAP(first, second) -> () { thread.order_cells(first, second) }
    "if max(u32(first), u32(second)) >= MEMORY { return; }
    let a = memory[first];
    let b = memory[second];
    if a > b { memory[first] = b; memory[second] = a; }"
    "Swaps the global cells at two addresses if the first holds the greater value. Out of range, it does nothing."

    JMP() -> bool { true }
    "return true;"
    "Jumps to `target`. A jump to itself ends the thread."

    BEQ(a, b) -> bool { a == b }
    "return a == b;"
    "Jumps to `target` if `a` equals `b`."

    BNE(a, b) -> bool { a != b }
    "return a != b;"
    "Jumps to `target` unless `a` equals `b`."

    CMP(a, b) -> () { thread.flags = Flags::of(a, b) }
    "flags = select(select(EQUAL, LESS, a < b), GREATER, a > b);"
    "Compares `a` with `b` and sets the thread's flags, for `BRGT`, `BRLT` and `BRZ`."

    BRGT() -> bool { thread.flags == Flags::Greater }
    "return flags == GREATER;"
    "Jumps to `target` if the last `CMP` found `a > b`."

    BRLT() -> bool { thread.flags == Flags::Less }
    "return flags == LESS;"
    "Jumps to `target` if the last `CMP` found `a < b`."

    BRZ() -> bool { thread.flags == Flags::Equal }
    "return flags == EQUAL;"
    "Jumps to `target` if the last `CMP` found `a == b`."

    SYNC() -> Status { Status::AtSync }
    "return AT_SYNC;"
    "Waits until every live thread is at a `SYNC`."

    SYNCB() -> Status { Status::AtBlockSync }
    "return AT_SYNCB;"
    "Waits until every live thread of the block is at a `SYNCB`."
}

impl Opcode {
    pub fn definition(self) -> &'static Definition {
        &TABLE[self as usize]
    }
}

impl Definition {
    /// In any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLE.iter().find(|definition| definition.name.eq_ignore_ascii_case(name))
    }

    /// Every operand, in the order written.
    pub fn operands(&self) -> Vec<&'static str> {
        let mut operands = self.sources.to_vec();
        match self.shape {
            Shape::Computes => operands.insert(0, "Rd"),
            Shape::Branches => operands.push("target"),
            Shape::Acts | Shape::Waits => {}
        }
        operands
    }

    /// How it is written: `ADD Rd, a, b`.
    pub fn form(&self) -> String {
        format!("{} {}", self.name, self.operands().join(", ")).trim_end().to_owned()
    }
}
