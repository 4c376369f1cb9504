//! One thread while it has the turn: what an instruction's meaning can use.

use std::cmp::Ordering;

use warpscope_base::machine::Region;
use warpscope_base::memory::{BufferId, Words};
use warpscope_base::observer::{Access, AccessKind, Cause, Fault, Lanes, Observer};

use crate::assembly::Instruction;
use crate::instructions::{Opcode, Shape};

pub const REGISTER_WINDOW: usize = 256;
pub const MEMORY: Region = Region::Buffer(BufferId(0));
pub const SHARED: Region = Region::Shared(0);

/// What the last `CMP` found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flags {
    #[default]
    None = 0,
    Equal = 1,
    Less = 2,
    Greater = 3,
}

impl Flags {
    pub fn of(a: i32, b: i32) -> Self {
        match a.cmp(&b) {
            Ordering::Less => Self::Less,
            Ordering::Equal => Self::Equal,
            Ordering::Greater => Self::Greater,
        }
    }

    pub fn name(self) -> &'static str {
        ["none", "equal", "less", "greater"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Ready = 0,
    AtSync = 1,
    AtBlockSync = 2,
    Ended = 3,
}

/// Where a thread goes after an instruction.
pub enum Flow {
    Next,
    /// These two end its part of the cycle.
    Jump(i32),
    Leave(Status),
}

/// `WATCHED` threads announce their accesses. Faults are announced always.
pub struct Thread<'a, const WATCHED: bool> {
    pub id: u32,
    pub pc: i32,
    pub flags: Flags,
    pub position: u64,
    /// Its own, then others' or padding: any `u8` is an index, with no check of bounds.
    pub registers: &'a mut [u32; REGISTER_WINDOW],
    pub storage: &'a mut Storage,
    pub instructions: &'a [Instruction],
    pub observer: &'a mut dyn Observer,
}

/// The memory that threads share.
pub struct Storage {
    pub memory: Words,
    /// One block's after another's.
    pub shared: Words,
    pub shared_cells: u32,
    pub block_size: u32,
}

impl<const WATCHED: bool> Thread<'_, WATCHED> {
    #[inline(always)]
    pub fn load(&mut self, address: i32) -> i32 {
        let Some(&word) = self.storage.memory.get(address as u32 as usize) else {
            self.out_of_bounds(MEMORY, address, false);
            return 0;
        };
        self.announce(MEMORY, AccessKind::Read, address, word as i32);
        word as i32
    }

    #[inline(always)]
    pub fn store(&mut self, address: i32, value: i32) {
        let Some(word) = self.storage.memory.word_mut(address as u32 as usize) else {
            return self.out_of_bounds(MEMORY, address, true);
        };
        *word = value as u32;
        self.announce(MEMORY, AccessKind::Write, address, value);
    }

    /// Out of range is no fault: a sort's last thread relies on it.
    #[inline(always)]
    pub fn order_cells(&mut self, first: i32, second: i32) {
        if (first as u32).max(second as u32) as usize >= self.storage.memory.len() {
            return;
        }
        let (a, b) = (self.load(first), self.load(second));
        if a > b {
            self.store(first, b);
            self.store(second, a);
        }
    }

    #[inline(always)]
    fn shared_index(&self, address: i32) -> Option<usize> {
        let Storage { shared_cells, block_size, .. } = *self.storage;
        if address as u32 >= shared_cells {
            return None;
        }
        Some((self.id / block_size * shared_cells + address as u32) as usize)
    }

    #[inline(always)]
    pub fn load_shared(&mut self, address: i32) -> i32 {
        let Some(index) = self.shared_index(address) else {
            self.out_of_bounds(SHARED, address, false);
            return 0;
        };
        let value = self.storage.shared[index] as i32;
        self.announce(SHARED, AccessKind::Read, address, value);
        value
    }

    #[inline(always)]
    pub fn store_shared(&mut self, address: i32, value: i32) {
        if let Some(word) = self.shared_index(address).and_then(|index| self.storage.shared.word_mut(index)) {
            *word = value as u32;
            self.announce(SHARED, AccessKind::Write, address, value);
        } else {
            self.out_of_bounds(SHARED, address, true);
        }
    }

    #[inline(always)]
    fn announce(&mut self, region: Region, kind: AccessKind, address: i32, value: i32) {
        if WATCHED {
            self.observer.access(&Access {
                position: self.position,
                span: self.instructions[self.pc as usize].span,
                region,
                kind,
                lanes: Lanes::one(self.id.into()),
                addresses: &[address as u32 * 4],
                size: 4,
                values: &[value as u32],
                whole_vector: None,
            });
        }
    }

    #[inline(always)]
    fn out_of_bounds(&mut self, region: Region, address: i32, is_store: bool) {
        let (variable, length) = match region {
            MEMORY => ("memory", self.storage.memory.len() as u32),
            _ => ("shared", self.storage.shared_cells),
        };
        self.observer.fault(&Fault {
            position: self.position,
            span: self.instructions[self.pc as usize].span,
            thread: self.id.into(),
            count: 1,
            is_followed: false,
            cause: Cause::OutOfBounds {
                variable,
                region: Some(region),
                index: address.into(),
                length,
                stride: 4,
                is_store,
            },
        });
    }
}

/// The result of an instruction's meaning.
pub trait Outcome {
    const SHAPE: Shape;

    fn apply<const WATCHED: bool>(self, thread: &mut Thread<WATCHED>, instruction: &Instruction) -> Flow;
}

impl Outcome for () {
    const SHAPE: Shape = Shape::Acts;

    #[inline(always)]
    fn apply<const WATCHED: bool>(self, _: &mut Thread<WATCHED>, _: &Instruction) -> Flow {
        Flow::Next
    }
}

impl Outcome for i32 {
    const SHAPE: Shape = Shape::Computes;

    #[inline(always)]
    fn apply<const WATCHED: bool>(self, thread: &mut Thread<WATCHED>, instruction: &Instruction) -> Flow {
        thread.registers[instruction.destination as usize] = self as u32;
        Flow::Next
    }
}

impl Outcome for bool {
    const SHAPE: Shape = Shape::Branches;

    /// Only a branch that changes the PC ends the thread's part of the cycle.
    #[inline(always)]
    fn apply<const WATCHED: bool>(self, thread: &mut Thread<WATCHED>, instruction: &Instruction) -> Flow {
        let target = instruction.target.value(thread.registers);
        if self && target != thread.pc {
            Flow::Jump(target)
        } else if instruction.opcode == Opcode::JMP {
            Flow::Leave(Status::Ended)
        } else {
            Flow::Next
        }
    }
}

impl Outcome for Status {
    const SHAPE: Shape = Shape::Waits;

    #[inline(always)]
    fn apply<const WATCHED: bool>(self, _: &mut Thread<WATCHED>, _: &Instruction) -> Flow {
        Flow::Leave(self)
    }
}
