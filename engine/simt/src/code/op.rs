//! The instructions.

use std::rc::Rc;

use warpscope_base::source::Span;

use crate::code::audit::Audit;
use crate::code::function::{Comparison, Function};
use crate::code::wide::{Pair, WideMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reg(pub u32);

impl Reg {
    /// Every kernel's first register is the constant zero. It fills the operands that a function ignores.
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
    /// Applies a function to every active lane.
    ///
    /// A compiler leaves `live_until` zero. Lanes that wait at or before that address keep their old value.
    Map {
        function: Function,
        to: Reg,
        from: [Reg; 3],
        live_until: u32,
    },
    WideMap(Box<WideMap>),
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
        /// The one that it is part of.
        statement: Option<u32>,
        /// It skips the right side of an `&&` or an `||`, which has no effect, so it does not use its condition.
        only_saves_work: bool,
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
    ReadCells(Box<Cells>),
    /// Writes registers chosen at run time.
    WriteCells(Box<Cells>),
    Load(Box<Transfer>),
    Store(Box<Transfer>),
    Atomic(Box<Atomic>),
    WideAtomic(Box<Atomic<Pair>>),
    Texture(Box<Texture>),
    Subgroup(Box<Subgroup>),
    WideSubgroup(Box<Subgroup<Pair>>),
    Barrier(Box<Fence>),
    Check(Box<ArithmeticCheck>),
    Audit(Rc<Audit>),
    /// Does nothing, but holds these registers up to here for a debugger.
    KeepAlive(Box<[Reg]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Builtin {
    LocalIndex,
    LocalId(u8),
    GlobalId(u8),
    GroupId(u8),
    GroupCount(u8),
    SubgroupSize,
    /// Which of the batch's groups a lane is in: the index of its copy of each workgroup variable.
    GroupInBatch,
    /// Of the runtime-sized array in this resource.
    Length(u32),
}

#[derive(Clone, Debug, Default)]
pub struct Loop {
    /// The address of its `Repeat`.
    pub(crate) end: u32,
    pub(crate) wait: SpinWait,
    /// What decides its course and what it writes, where it waits on an atomic.
    pub(crate) state: Vec<Reg>,
    /// The rows that enter it and that it uses, if its lanes may be compacted.
    pub(crate) carried: Option<Vec<Reg>>,
    /// Where an atomic in storage decides when it ends, also by way of memory.
    pub(crate) steering: Option<Steering>,
}

/// All that a loop's exit depends on.
#[derive(Clone, Debug)]
pub(crate) struct Steering {
    /// Those that enter an iteration.
    pub registers: Vec<Reg>,
    /// The addresses of the instructions that read memory, in order.
    pub reads: Vec<u32>,
}

/// Whether a loop may be waiting for another thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SpinWait {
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
    /// The one that it is part of, which in hidden code is a caller's.
    pub statement: Option<u32>,
    pub offset: u32,
    pub indices: Vec<Index>,
    pub guards: Vec<Guard>,
}

/// A bound that is known only at run time, and may differ from lane to lane. An access past it is out of bounds.
#[derive(Clone, Copy, Debug)]
pub enum Guard {
    /// `from` must be below `length`. The rest is as in an [`Index`].
    Index { from: Reg, wide: Option<Pair>, is_signed: bool, length: Reg, element_bytes: u32 },
    /// A view of `bytes` at the byte `offset` must not pass the byte `end`.
    View { offset: Reg, is_signed: bool, bytes: Reg, end: Reg },
}

impl Guard {
    /// Those that decide whether it holds.
    pub(crate) fn regs(self) -> [Reg; 3] {
        match self {
            Self::Index { from, length, .. } => [from, length, length],
            Self::View { offset, bytes, end, .. } => [offset, bytes, end],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Index {
    pub from: Reg,
    /// An index of 64 bits, for a fault to show. `from` is then its low word, or all ones if it has a high one.
    pub wide: Option<Pair>,
    pub is_signed: bool,
    /// `None` for the resource's runtime-sized array.
    pub length: Option<u32>,
    pub stride: u32,
    pub element_bytes: u32,
}

impl Index {
    /// One that moves the address, and whose bounds are kept in another way.
    pub fn unbounded(from: Reg, stride: u32) -> Self {
        Self { from, wide: None, is_signed: false, length: Some(u32::MAX), stride, element_bytes: stride }
    }
}

/// An access to a variable that is held in registers, one for each scalar.
#[derive(Clone, Debug)]
pub struct Cells {
    pub cells: Vec<Reg>,
    pub address: Address,
    /// To or from the cells from the address on.
    pub values: Vec<Reg>,
    /// As for a `Map`.
    pub live_until: u32,
}

/// A load or a store.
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
pub struct Atomic<Held = Reg> {
    pub resource: u32,
    pub address: Address,
    /// Of `value` and the old word.
    pub function: Function,
    pub value: Held,
    /// If given, only a word that equals it changes.
    pub expected: Option<Held>,
    pub old: Option<Held>,
}

#[derive(Clone, Debug)]
pub struct Texture {
    pub resource: u32,
    pub span: Option<Span>,
    pub action: TextureAction,
    /// Each starts at the index that a constant of this type gives. What is not given is zero.
    pub arguments: [Reg; 15],
    /// What it gives, or what it stores. A channel of 64 bits takes the first two.
    pub values: [Reg; 4],
}

impl Texture {
    /// Three: x, y and z.
    pub const COORDINATES: usize = 0;
    pub const LAYER: usize = 3;
    pub const LEVEL: usize = 4;
    pub const DEPTH_REFERENCE: usize = 5;
    /// Three, as are the gradients.
    pub const OFFSET: usize = 6;
    pub const GRADIENT_X: usize = 9;
    pub const GRADIENT_Y: usize = 12;

    pub(crate) fn is_store(&self) -> bool {
        matches!(self.action, TextureAction::Store { .. } | TextureAction::Atomic { .. })
    }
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
    /// Stores the function of the value and the texel's one channel, and gives nothing.
    Atomic {
        is_signed: bool,
        function: Function,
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
pub struct Subgroup<Held = Reg> {
    pub operation: SubgroupOp,
    pub to: Held,
    pub value: Held,
    pub lane: Reg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubgroupOp {
    Reduce(Function),
    InclusiveScan(Function),
    ExclusiveScan {
        function: Function,
        identity: u64,
    },
    /// One of the four words of a ballot.
    Ballot(u32),
    BroadcastFirst,
    /// Each lane takes the value of the lane that `lane` names. The span is `None` in hidden code.
    Shuffle(Option<Span>),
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
pub struct ArithmeticCheck {
    pub span: Span,
    pub operation: &'static str,
    pub rule: Rule,
    pub operands: Vec<Reg>,
    /// The operands are `f64`s, of two registers each. The evidence is still a word each.
    pub is_wide: bool,
    /// For [`Rule::NoNan`] the results. Otherwise `bool`s, true where the rule is broken.
    pub evidence: Vec<Reg>,
    /// The words of the result. Each piece of evidence speaks for an equal share of them.
    pub results: Vec<Reg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// If it is componentwise, each operand has as many components as the result.
    NoNan {
        is_componentwise: bool,
    },
    NoZeroDivisor {
        is_float: bool,
    },
    Domain(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Write,
}

/// What a load, a store and an atomic have in common.
pub(crate) struct MemoryAccess<'a> {
    pub resource: u32,
    pub address: &'a Address,
    /// The registers that get what it reads.
    pub results: &'a [Reg],
    pub writes: bool,
    pub is_atomic: bool,
    /// For an atomic: whether it has 64 bits.
    pub is_wide: bool,
}

impl Op {
    pub(crate) fn memory_access(&self) -> Option<MemoryAccess<'_>> {
        let writes = !matches!(self, Self::Load(_));
        let atomic = |resource, address, results, is_wide| {
            Some(MemoryAccess { resource, address, results, writes, is_atomic: true, is_wide })
        };
        match self {
            Self::Load(transfer) | Self::Store(transfer) => Some(MemoryAccess {
                resource: transfer.resource,
                address: &transfer.address,
                results: if writes { &[] } else { &transfer.values },
                writes,
                is_atomic: transfer.is_atomic,
                is_wide: transfer.values.len() == 2,
            }),
            Self::Atomic(update) => atomic(update.resource, &update.address, update.old.as_slice(), false),
            Self::WideAtomic(update) => {
                atomic(update.resource, &update.address, update.old.as_slice().as_flattened(), true)
            }
            _ => None,
        }
    }

    pub fn map(function: Function, to: Reg, from: [Reg; 3]) -> Self {
        Self::Map { function, to, from, live_until: 0 }
    }

    fn address_mut(&mut self) -> Option<&mut Address> {
        match self {
            Self::ReadCells(cells) | Self::WriteCells(cells) => Some(&mut cells.address),
            Self::Load(transfer) | Self::Store(transfer) => Some(&mut transfer.address),
            Self::Atomic(atomic) => Some(&mut atomic.address),
            Self::WideAtomic(atomic) => Some(&mut atomic.address),
            _ => None,
        }
    }

    /// Every register that it names, those that it reads first. A `WriteCells` only writes its cells.
    pub(crate) fn visit(&mut self, visit: &mut dyn FnMut(&mut Reg, Use)) {
        use std::slice::from_mut as one;

        if let Some(address) = self.address_mut() {
            for index in &mut address.indices {
                visit(&mut index.from, Use::Read);
                index.wide.iter_mut().flatten().for_each(|reg| visit(reg, Use::Read));
            }
            for guard in &mut address.guards {
                match guard {
                    Guard::Index { from, wide, length, .. } => [from, length]
                        .into_iter()
                        .chain(wide.iter_mut().flatten())
                        .for_each(|reg| visit(reg, Use::Read)),
                    Guard::View { offset, bytes, end, .. } => {
                        [offset, bytes, end].into_iter().for_each(|reg| visit(reg, Use::Read))
                    }
                }
            }
        }

        let (read, also_read, written): (&mut [Reg], &mut [Reg], &mut [Reg]) = match self {
            Self::Map { to, from, .. } => (from, &mut [], one(to)),
            Self::WideMap(map) => (map.from.as_flattened_mut(), &mut [], &mut map.to),
            Self::Builtin { to, .. } => (&mut [], &mut [], one(to)),
            Self::Branch { from, .. } => (from, &mut [], &mut []),
            Self::ReadCells(read) => (&mut read.cells, &mut [], &mut read.values),
            Self::WriteCells(write) => (&mut write.values, &mut [], &mut write.cells),
            Self::Load(load) => (&mut [], &mut [], &mut load.values),
            Self::Store(store) => (&mut store.values, &mut [], &mut []),
            Self::Atomic(atomic) => {
                (one(&mut atomic.value), atomic.expected.as_mut_slice(), atomic.old.as_mut_slice())
            }
            Self::WideAtomic(atomic) => (
                &mut atomic.value,
                atomic.expected.as_mut_slice().as_flattened_mut(),
                atomic.old.as_mut_slice().as_flattened_mut(),
            ),
            Self::Texture(texture) if texture.is_store() => {
                (&mut texture.arguments, &mut texture.values, &mut [])
            }
            Self::Texture(texture) => (&mut texture.arguments, &mut [], &mut texture.values),
            Self::WideSubgroup(subgroup) => (&mut subgroup.value, one(&mut subgroup.lane), &mut subgroup.to),
            Self::Subgroup(subgroup) => {
                (one(&mut subgroup.value), one(&mut subgroup.lane), one(&mut subgroup.to))
            }
            Self::Check(check) => {
                check.results.iter_mut().for_each(|reg| visit(reg, Use::Read));
                (&mut check.operands, &mut check.evidence, &mut [])
            }
            Self::Audit(audit) => {
                return Rc::make_mut(audit).regs_mut().for_each(|reg| visit(reg, Use::Read));
            }
            Self::KeepAlive(regs) => (regs, &mut [], &mut []),
            Self::Step { .. }
            | Self::Jump(_)
            | Self::Join { .. }
            | Self::Loop(_)
            | Self::Repeat
            | Self::Barrier(_) => return,
        };
        for reg in read.iter_mut().chain(also_read) {
            visit(reg, Use::Read);
        }
        for reg in written {
            visit(reg, Use::Write);
        }
    }

    /// Whether it does more than give results. A `Step` counts, since in an expression it is that of a called function.
    pub fn has_effect(&self) -> bool {
        match self {
            Self::Texture(texture) => texture.is_store(),
            Self::Step { .. } | Self::Loop(_) | Self::WriteCells(_) | Self::Store(_) => true,
            Self::Atomic(_) | Self::WideAtomic(_) => true,
            Self::Barrier(_) | Self::Subgroup(_) | Self::WideSubgroup(_) => true,
            _ => false,
        }
    }

    pub(crate) fn target(&self) -> Option<Label> {
        match *self {
            Self::Branch { target, .. } | Self::Jump(target) => Some(target),
            _ => None,
        }
    }

    pub(crate) fn target_mut(&mut self) -> Option<&mut Label> {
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
