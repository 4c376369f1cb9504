//! The instructions.

use std::rc::Rc;

use warpscope_base::source::Span;

use crate::code::function::{Comparison, Function};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reg(pub u32);

impl Reg {
    /// Every program's first register is the constant zero. It fills the operands that a function ignores.
    pub const ZERO: Self = Self(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names a `Join`. A compiler picks any unused number; in finished code it is the `Join`'s address.
pub type Label = u32;

#[derive(Clone, Debug)]
pub enum Op {
    /// Starts `count` statements, the first of which is this one of the kernel's.
    Step {
        statement: u32,
        count: u32,
    },
    /// A compiler leaves `live_until` zero. Lanes that wait at or before that address keep their old value.
    Map {
        function: Function,
        to: Reg,
        from: [Reg; 3],
        live_until: u32,
    },
    Builtin {
        to: Reg,
        builtin: Builtin,
    },
    /// Lanes for which the comparison is `jumps_if` go to `target`.
    Branch {
        comparison: Comparison,
        from: [Reg; 2],
        jumps_if: bool,
        target: Label,
    },
    Jump(Label),
    /// Where lanes wait for the others. Meanwhile a debugger shows them at `statement`.
    Join {
        label: Label,
        statement: Option<u32>,
    },
    /// Starts a loop. A compiler leaves the default in it.
    Loop(Rc<Loop>),
    /// Ends the innermost loop, and goes back to its start.
    Repeat,
    /// Reads registers chosen at run time.
    Pick(Box<Cells>),
    Put(Box<Cells>),
    Load(Box<Transfer>),
    Store(Box<Transfer>),
    Atomic(Box<Atomic>),
    Texture(Box<Texture>),
    Subgroup(Box<Subgroup>),
    Barrier(Box<Fence>),
    Watch(Box<Watch>),
    /// Does nothing, but holds these registers up to here for a debugger.
    Keep(Box<[Reg]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Builtin {
    LocalIndex,
    LocalId(u8),
    GlobalId(u8),
    GroupId(u8),
    GroupCount(u8),
    SubgroupSize,
    /// Which of the cursor's groups a lane is in: the index of its copy of each workgroup variable.
    GroupInCursor,
    /// Of the runtime-sized array in this resource.
    Length(u32),
}

#[derive(Clone, Debug, Default)]
pub struct Loop {
    /// The address of its `Repeat`.
    pub(crate) end: u32,
    pub(crate) waits: Waits,
    /// What decides its course and what it writes, where it waits on an atomic.
    pub(crate) state: Vec<Reg>,
    /// The rows that enter it and that it uses, if its lanes may change places.
    pub(crate) carried: Option<Vec<Reg>>,
}

/// Whether a loop may be waiting for another thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Waits {
    #[default]
    No,
    /// It reads memory that threads write.
    Perhaps,
    /// It changes nothing, so only another thread's plain store can end it.
    OnStore,
    /// What an atomic gives decides when it ends.
    OnAtomic,
}

/// A place in a variable: `offset` plus each index times its stride. In bytes for memory, else in cells.
#[derive(Clone, Debug)]
pub struct Address {
    pub variable: Rc<str>,
    /// `None` in hidden code, which announces nothing.
    pub span: Option<Span>,
    pub offset: u32,
    pub indices: Vec<Index>,
}

#[derive(Clone, Copy, Debug)]
pub struct Index {
    pub from: Reg,
    pub is_signed: bool,
    /// `None` for the resource's runtime-sized array.
    pub length: Option<u32>,
    pub stride: u32,
    pub element_bytes: u32,
}

#[derive(Clone, Debug)]
pub struct Cells {
    pub cells: Vec<Reg>,
    pub address: Address,
    /// To or from the cells from the address on.
    pub values: Vec<Reg>,
    /// As for a `Map`.
    pub live_until: u32,
}

#[derive(Clone, Debug)]
pub struct Transfer {
    pub resource: u32,
    pub address: Address,
    pub parts: Vec<Part>,
    /// The components of each part in turn. An `f16` is its own 16 bits here.
    pub values: Vec<Reg>,
    pub is_atomic: bool,
    /// For one component of a vector: the size of the vector, which is aligned as WGSL aligns it.
    pub vector_bytes: Option<u32>,
}

/// A scalar or a vector, at some bytes from the address.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub offset: u32,
    pub components: u32,
    pub component_bytes: u32,
}

#[derive(Clone, Debug)]
pub struct Atomic {
    pub resource: u32,
    pub address: Address,
    /// Of `value` and the old word.
    pub function: Function,
    pub value: Reg,
    /// If given, only a word that equals it changes.
    pub expected: Option<Reg>,
    pub old: Option<Reg>,
}

#[derive(Clone, Debug)]
pub struct Texture {
    pub resource: u32,
    pub span: Option<Span>,
    pub action: TextureAction,
    /// x, y, z, array layer, mip level, depth reference; three offsets; three gradients in x, three in y.
    pub arguments: [Reg; 15],
    /// What it gives, or what it stores.
    pub values: [Reg; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureAction {
    /// Width, height, depth or layers, and the number of levels.
    Measure,
    Load {
        is_signed: bool,
    },
    Store {
        is_signed: bool,
    },
    Sample(Sampling),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    pub sampler: u32,
    /// The channel of four texels to give, in place of their blend.
    pub gather: Option<u8>,
    pub compares: bool,
    pub has_gradients: bool,
    pub clamps_to_edge: bool,
}

#[derive(Clone, Debug)]
pub struct Subgroup {
    pub exchange: Exchange,
    pub to: Reg,
    pub value: Reg,
    pub lane: Reg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exchange {
    Reduce(Function),
    Inclusive(Function),
    Exclusive {
        function: Function,
        identity: u32,
    },
    /// One of the four words of a ballot.
    Ballot(u32),
    First,
    /// Each lane takes the value of the lane that `lane` names.
    Shuffle,
}

#[derive(Clone, Debug)]
pub struct Fence {
    pub span: Span,
    pub orders_shared: bool,
    pub orders_storage: bool,
    pub orders_textures: bool,
}

/// Looks at the operation just done, for an observer that wants arithmetic faults.
#[derive(Clone, Debug)]
pub struct Watch {
    pub span: Span,
    pub operation: &'static str,
    pub rule: Rule,
    pub operands: Vec<Reg>,
    /// For [`Rule::NoNan`] the results. Otherwise `bool`s, true where the rule is broken.
    pub evidence: Vec<Reg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    NoNan,
    NoZeroDivisor { is_float: bool },
    Domain(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Write,
}

impl Op {
    /// Every register that it names, those that it reads first. A `Put` only writes its cells.
    pub(crate) fn visit(&mut self, visit: &mut dyn FnMut(&mut Reg, Use)) {
        use Use::{Read, Write};
        let mut all = |regs: &mut [Reg], how| regs.iter_mut().for_each(|reg| visit(reg, how));
        let one = std::slice::from_mut;
        let address = match self {
            Self::Pick(it) | Self::Put(it) => Some(&mut it.address),
            Self::Load(it) | Self::Store(it) => Some(&mut it.address),
            Self::Atomic(it) => Some(&mut it.address),
            _ => None,
        };
        for index in address.into_iter().flat_map(|address| &mut address.indices) {
            all(std::slice::from_mut(&mut index.from), Read);
        }
        let (read, also_read, written): (&mut [Reg], &mut [Reg], &mut [Reg]) = match self {
            Self::Map { to, from, .. } => (from, &mut [], one(to)),
            Self::Builtin { to, .. } => (&mut [], &mut [], one(to)),
            Self::Branch { from, .. } => (from, &mut [], &mut []),
            Self::Pick(it) => (&mut it.cells, &mut [], &mut it.values),
            Self::Put(it) => (&mut it.values, &mut [], &mut it.cells),
            Self::Load(it) => (&mut [], &mut [], &mut it.values),
            Self::Store(it) => (&mut it.values, &mut [], &mut []),
            Self::Atomic(it) => (one(&mut it.value), it.expected.as_mut_slice(), it.old.as_mut_slice()),
            Self::Texture(it) => match it.action {
                TextureAction::Store { .. } => (&mut it.arguments, &mut it.values, &mut []),
                _ => (&mut it.arguments, &mut [], &mut it.values),
            },
            Self::Subgroup(it) => (one(&mut it.value), one(&mut it.lane), one(&mut it.to)),
            Self::Watch(it) => (&mut it.operands, &mut it.evidence, &mut []),
            Self::Keep(regs) => (regs, &mut [], &mut []),
            Self::Step { .. } | Self::Jump(_) | Self::Join { .. } | Self::Loop(_) | Self::Repeat => return,
            Self::Barrier(_) => return,
        };
        all(read, Read);
        all(also_read, Read);
        all(written, Write);
    }

    pub(crate) fn target(&mut self) -> Option<&mut Label> {
        match self {
            Self::Branch { target, .. } | Self::Jump(target) => Some(target),
            _ => None,
        }
    }

    /// Whether the active lanes may differ before and after it.
    pub(crate) fn is_flow(&self) -> bool {
        matches!(self, Self::Branch { .. } | Self::Jump(_) | Self::Join { .. } | Self::Loop(_) | Self::Repeat)
    }
}
