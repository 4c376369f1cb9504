//! What a kernel reaches, and what it does there.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_script::ir::{FunctionId, Global, GlobalId, Program, StandIn, Type};

/// Where a launch finds an array or a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Field(GlobalId),
    /// By its place among the kernel's parameters.
    Argument(u32),
}

impl Source {
    /// An element of its buffer. Small numbers lie packed in words.
    pub fn stored_element(self, program: &Program, kernel: FunctionId) -> Type {
        match self.ty(program, kernel).element_or_self() {
            Type::Small(_) => Type::UINT,
            element => element,
        }
    }

    pub fn name(self, program: &Program, kernel: FunctionId) -> &str {
        match self {
            Self::Field(id) => &program[id].path,
            Self::Argument(index) => &program[kernel].locals[index as usize].name,
        }
    }

    pub fn ty(self, program: &Program, kernel: FunctionId) -> &Type {
        match self {
            Self::Field(id) => &program[id].ty,
            Self::Argument(index) => &program[kernel].locals[index as usize].ty,
        }
    }
}

/// Memory that threads share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    Array(Source),
    /// A field that is no array.
    Field(GlobalId),
    Shared(GlobalId),
    /// Not shared after all: what a thread makes with `new`, which all its methods may reach.
    Thread(GlobalId),
}

impl Memory {
    /// `None` for a global that the host has.
    pub(crate) fn on_device(program: &Program, id: GlobalId) -> Option<Self> {
        match program[id] {
            Global { stands_for: Some(StandIn::Thread(_)), .. } => Some(Self::Thread(id)),
            Global { group_shared: Some(_), .. } => Some(Self::Shared(id)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub written: bool,
    pub atomic: bool,
    /// It may be reached ahead of a `Group.Sync()`.
    pub before_barrier: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub memory: BTreeMap<Memory, Access>,
    /// Arrays whose length it reads.
    pub measured: BTreeSet<Source>,
    pub prints: bool,
    pub asserts: bool,
    /// The `Draw` calls on all its paths together.
    pub draws: u64,
    pub draws_in_loop: bool,
    /// The bytes of all the variables of each method that it reaches.
    pub variable_bytes: BTreeMap<FunctionId, u64>,
}

impl Usage {
    pub fn arrays(&self) -> impl Iterator<Item = (Source, Access)> {
        self.memory.iter().filter_map(|(memory, access)| match memory {
            Memory::Array(source) => Some((*source, *access)),
            Memory::Field(_) | Memory::Shared(_) | Memory::Thread(_) => None,
        })
    }

    pub(crate) fn written_fields(&self) -> impl Iterator<Item = GlobalId> {
        self.memory.iter().filter_map(|(memory, access)| match memory {
            Memory::Field(id) if access.written => Some(*id),
            _ => None,
        })
    }

    /// With what is done to each alias counted for the array that it stands for.
    pub(crate) fn with_aliases(&self, aliases: &BTreeMap<Source, Source>) -> Self {
        let mut usage = self.clone();
        for (alias, source) in aliases {
            let access = usage.memory.remove(&Memory::Array(*alias)).unwrap_or_default();
            let merged = usage.memory.entry(Memory::Array(*source)).or_default();
            merged.written |= access.written;
            merged.atomic |= access.atomic;
            merged.before_barrier |= access.before_barrier;
        }
        usage
    }
}
