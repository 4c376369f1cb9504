//! A compiled entry point: its code, what it binds, and what a debugger shows of it.

use std::cell::OnceCell;

use warpscope_base::layout::Type;
use warpscope_base::reflection::Slot;
use warpscope_base::source::Span;

use crate::code::op::{Op, Reg};
use crate::code::{allocate, optimize};

/// What a compiler makes.
#[derive(Debug, Default)]
pub struct Program {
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
    /// Where each register of the program ended up, if it is still needed.
    pub homes: Vec<Option<Reg>>,
    /// Lanes that wait at or after this address have no statement left.
    pub tail: u32,
    pub waits_on_atomics: bool,
}

/// One entry point, ready to run.
#[derive(Debug)]
pub struct Kernel {
    pub(crate) program: Program,
    stepped: OnceCell<Code>,
    fast: OnceCell<Code>,
}

impl Kernel {
    pub fn new(program: Program) -> Self {
        Self { program, stepped: OnceCell::new(), fast: OnceCell::new() }
    }

    /// Fast code counts statements but does not stop at each, and keeps nothing for a debugger.
    pub(crate) fn code(&self, is_fast: bool) -> &Code {
        let code = if is_fast { &self.fast } else { &self.stepped };
        code.get_or_init(|| {
            let (ops, aliases) = optimize::optimize(&self.program, is_fast);
            allocate::allocate(ops, &self.program, &aliases)
        })
    }
}
