//! A compiled entry point: its code, what it binds, and what a debugger shows of it.

use std::cell::OnceCell;

use warpscope_base::layout::Type;
use warpscope_base::reflection::Slot;
use warpscope_base::source::Span;

use crate::code::op::{MemoryAccess, Op, Reg};
use crate::code::{allocate, optimize};

/// What a compiler makes: code over virtual registers and labels, not yet optimised.
#[derive(Debug, Default)]
pub struct KernelIr {
    pub ops: Vec<Op>,
    /// For each register, its value if it is a constant. The first is [`Reg::ZERO`].
    pub registers: Vec<Option<u32>>,
    pub group_size: [u32; 3],
    pub resources: Vec<Resource>,
    pub statements: Vec<StatementInfo>,
    pub calls: Vec<Call>,
    pub locals: Vec<Local>,
    /// The last of the private variables in `locals`.
    pub privates: Option<u32>,
    pub uses_subgroups: bool,
    /// The one width that it runs with, whatever the schedule asks for.
    pub subgroup_size: Option<u32>,
}

impl KernelIr {
    /// Whether other groups can see it.
    pub(crate) fn is_storage_atomic(&self, access: &MemoryAccess) -> bool {
        access.is_atomic && self.resources[access.resource as usize].slot.is_some()
    }

    /// Of one group's workgroup variables.
    pub(crate) fn workgroup_bytes(&self) -> u64 {
        let variables = self.resources.iter().filter(|resource| resource.slot.is_none());
        variables.flat_map(|variable| &variable.ty).map(|ty| u64::from(ty.size())).sum()
    }
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub name: String,
    /// `None` for textures and samplers.
    pub ty: Option<Type>,
    /// `None` for a workgroup variable.
    pub slot: Option<Slot>,
    pub is_written: bool,
    /// Whether the user knows it by this name.
    pub is_visible: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct StatementInfo {
    pub span: Span,
    pub call: u32,
    /// The last local in scope.
    pub locals: Option<u32>,
    pub is_barrier: bool,
}

/// One inlined call.
#[derive(Clone, Debug)]
pub struct Call {
    pub function: String,
    /// The statement that makes it.
    pub caller: Option<u32>,
    pub depth: u32,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub shown: Shown,
    /// The one declared before it that is still in scope.
    pub previous: Option<u32>,
}

/// How a debugger shows a local.
#[derive(Clone, Debug)]
pub enum Shown {
    /// A register for each scalar, in memory order.
    Value(Type, Vec<Reg>),
    /// Pieces of text, each followed by the number in a register.
    Text(Vec<(String, Option<Reg>)>),
}

/// Code that can run: labels are addresses, and registers are few.
#[derive(Debug)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    /// Registers below this have a row of lanes. The rest are `constants`.
    pub rows: usize,
    pub constants: Vec<u32>,
    /// Where each virtual register ended up, if it is still needed.
    pub physical: Vec<Option<Reg>>,
    /// Lanes that wait at or after this address have no statement left.
    pub tail: u32,
    pub waits_on_atomics: bool,
    /// Whether an atomic in storage decides when some loop ends.
    pub polls_storage: bool,
    pub has_storage_atomics: bool,
}

impl Code {
    /// The first statement that starts at or after an address.
    pub fn next_statement(&self, pc: u32) -> Option<u32> {
        self.ops[pc as usize..].iter().find_map(|op| match op {
            Op::Step { statement, .. } => Some(*statement),
            _ => None,
        })
    }
}

/// The forms that a kernel's code takes. All give the same results, and count the same steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variant {
    /// Counts statements but does not stop at each, and keeps nothing for a debugger.
    Fast,
    Stepped,
    /// Stepped, with [audits](crate::code::audit).
    Audited,
}

/// One entry point, ready to run.
#[derive(Debug)]
pub struct Kernel {
    pub(crate) ir: KernelIr,
    /// By [`Variant`]. Each is made when a launch first needs it.
    codes: [OnceCell<Code>; 3],
}

impl Kernel {
    pub fn new(ir: KernelIr) -> Self {
        Self { ir, codes: Default::default() }
    }

    pub(crate) fn code(&self, variant: Variant) -> &Code {
        self.codes[variant as usize].get_or_init(|| {
            let (ops, aliases) = optimize::optimize(&self.ir, variant);
            allocate::allocate(ops, &self.ir, &aliases)
        })
    }
}
