//! A shortcut for cycles in which the order of threads cannot matter: all stand at one instruction, and each
//! touches only a cell of its own. Each instruction is then decoded once, and run for every thread in turn.
//!
//! An instruction that this file does not name takes the ordinary way.

use crate::instructions::{Opcode, Shape, TABLE, execute};
use crate::program::{Instruction, Operand};
use crate::scheduler::Control;
use crate::thread::{Flow, Status, Storage, Thread};

/// With fewer threads, or after more instructions, finding out costs more than it saves.
const MIN_THREADS: usize = 8;
pub const MAX_STRETCH: usize = 64;

pub struct Lockstep<'a> {
    pub instructions: &'a [Instruction],
    pub controls: &'a mut [Control],
    pub registers: &'a mut [u32],
    pub registers_each: usize,
    pub storage: &'a mut Storage,
}

/// [`Lockstep::run_all`] for each of these opcodes, and `usize::MAX` for the rest.
macro_rules! specialised {
    ($of:expr; $($opcode:ident)*) => {
        match $of {
            $(Opcode::$opcode => Self::run_all::<{ Opcode::$opcode as usize }>,)*
            _ => Self::run_all::<{ usize::MAX }>,
        }
    };
}

impl Lockstep<'_> {
    /// Runs these threads' parts of the cycle, if it can, and leaves in their controls how each ended. Returns
    /// the turns taken.
    pub fn run(mut self, threads: &[u32]) -> Option<u64> {
        let start = self.controls[*threads.get(MIN_THREADS - 1)? as usize].pc;
        if threads.iter().any(|&id| self.controls[id as usize].pc != start) {
            return None;
        }
        let (mut pc, address) = (usize::try_from(start).ok()?, self.only_address(start as usize)?);
        if address.is_some_and(|address| !self.are_own_cells(address, threads)) {
            return None;
        }
        let (mut threads, mut turns) = (threads.to_vec(), 0);
        while let Some(instruction) = self.instructions.get(pc).filter(|_| !threads.is_empty()) {
            turns += threads.len() as u64;
            let run_all: fn(&mut Self, usize, &mut [u32]) -> usize =
                specialised!(instruction.opcode; SET ADD MUL LD ST BEQ BNE CMP SYNC);
            let going_on = run_all(&mut self, pc, &mut threads);
            threads.truncate(going_on);
            pc += 1;
        }
        for id in threads {
            let control = &mut self.controls[id as usize];
            (control.pc, control.status) = (pc as i32, Status::Ended);
        }
        Some(turns)
    }

    /// The one operand, if any, that gives every address which a thread can reach in this cycle. `None` if there
    /// are several, or it changes on the way.
    fn only_address(&self, start: usize) -> Option<Option<Operand>> {
        use Opcode::*;
        let (mut address, mut is_written) = (None, [false; 256]);
        for (index, instruction) in self.instructions.get(start..)?.iter().enumerate() {
            let first = instruction.sources[0];
            match instruction.opcode {
                _ if index == MAX_STRETCH => return None,
                LD | ST if *address.get_or_insert(first) == first && !is_written[first.register as usize] => {
                }
                SET | ADD | MUL | NOP | CMP | BEQ | BNE | BRGT | BRLT | BRZ => {}
                JMP | SYNC | SYNCB => break,
                _ => return None,
            }
            is_written[instruction.destination as usize] |=
                instruction.opcode.definition().shape == Shape::Computes;
        }
        Some(address)
    }

    /// Whether the threads' addresses rise, and so differ, and are all in memory.
    fn are_own_cells(&self, address: Operand, threads: &[u32]) -> bool {
        let mut least = 0;
        threads.iter().all(|&id| {
            let registers = self.registers[id as usize * self.registers_each..].first_chunk();
            let cell = registers.map_or(usize::MAX, |registers| address.value(registers) as u32 as usize);
            (std::mem::replace(&mut least, cell.saturating_add(1))..self.storage.memory.len()).contains(&cell)
        })
    }

    /// Moves the threads that go on to the front, and counts them. With an opcode's number for `OPCODE`, the loop
    /// holds that meaning alone.
    fn run_all<const OPCODE: usize>(&mut self, pc: usize, threads: &mut [u32]) -> usize {
        let mut instruction = self.instructions[pc];
        instruction.opcode = TABLE.get(OPCODE).map_or(instruction.opcode, |it| it.opcode);
        let (instructions, pc, each) = (self.instructions, pc as i32, self.registers_each);
        let (controls, all_registers, storage) =
            (&mut *self.controls, &mut *self.registers, &mut *self.storage);
        let mut kept = 0;
        for index in 0..threads.len() {
            let id = threads[index];
            let control = &mut controls[id as usize];
            let Some(registers) = all_registers[id as usize * each..].first_chunk_mut() else { break };
            let (flags, observer) = (control.flags, &mut ());
            let mut thread =
                Thread::<false> { id, pc, flags, position: 0, registers, storage, instructions, observer };
            match execute(&mut thread, &instruction) {
                Flow::Next if kept == index => kept += 1,
                Flow::Next => (threads[kept], kept) = (id, kept + 1),
                Flow::Jump(target) => (control.pc, control.status) = (target, Status::Ready),
                Flow::Leave(status) => (control.pc, control.status) = (pc, status),
            }
            if thread.flags != flags {
                control.flags = thread.flags;
            }
        }
        kept
    }
}
