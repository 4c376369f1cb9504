//! What a machine announces as it runs. Checks, traces and breakpoints all listen here, and cost nothing when
//! nobody does. An event covers all the lanes of a warp; inactive lanes hold rubbish.

use std::ops::ControlFlow;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::finding::{Kind, Moment};
use crate::machine::{HOST, LaunchInfo, Region};
use crate::number_fault::NumberFault;
use crate::source::Span;

/// Some threads of one group: thread `first + lane` for each set bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lanes {
    pub first: u64,
    pub mask: u128,
}

impl Lanes {
    pub const HOST: Self = Self::one(HOST);

    pub const fn one(thread: u64) -> Self {
        Self { first: thread, mask: 1 }
    }

    #[inline]
    pub fn count(self) -> u32 {
        // Most warps fit in one word, and the portable count takes a dozen instructions for each.
        u64::try_from(self.mask).map_or_else(|_| self.mask.count_ones(), u64::count_ones)
    }

    pub fn contains(self, thread: u64) -> bool {
        thread.checked_sub(self.first).is_some_and(|lane| lane < 128 && (self.mask >> lane) & 1 == 1)
    }

    /// Those that are among these threads.
    #[inline]
    pub fn among(self, threads: &std::ops::RangeInclusive<u64>) -> Self {
        let first_lane = threads.start().saturating_sub(self.first);
        let mask = match threads.end().checked_sub(self.first) {
            Some(last_lane) if first_lane < 128 => {
                let up_to_last = u128::MAX >> (127 - last_lane.min(127));
                up_to_last & (u128::MAX << first_lane)
            }
            _ => 0,
        };
        Self { mask: self.mask & mask, ..self }
    }

    /// The set bits, lowest first.
    #[inline]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        let mut rest = self.mask;
        std::iter::from_fn(move || {
            if rest == 0 {
                return None;
            }
            let lane = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(lane)
        })
    }

    pub fn threads(self) -> impl Iterator<Item = u64> {
        self.lanes().map(move |lane| self.first + lane as u64)
    }
}

/// A turn about to be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    pub position: u64,
    pub span: Span,
    /// Never empty.
    pub lanes: Lanes,
    /// The warp's lanes that have not ended: `lanes`, and those masked off.
    pub alive: u128,
    /// Calls between the kernel, or the host's first method, and here.
    pub depth: u32,
    pub is_barrier: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AccessKind {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    /// Reads and writes in one. `result_used` says whether the program looks at the old value.
    AtomicUpdate {
        result_used: bool,
    },
}

impl AccessKind {
    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::AtomicRead)
    }

    pub fn is_atomic(self) -> bool {
        !matches!(self, Self::Read | Self::Write)
    }
}

/// One scalar, vector or texel a lane, just after it was accessed. Larger values come in such parts, so that
/// padding is never touched. Lanes that were out of bounds are left out.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    /// Of the turn that makes it.
    pub position: u64,
    pub span: Span,
    pub region: Region,
    pub kind: AccessKind,
    pub lanes: Lanes,
    /// Byte offsets in the region, by lane.
    pub addresses: &'a [u32],
    /// In bytes.
    pub size: u32,
    /// What was read, or what each lane stored (for an update, what it left): component `c` of lane `l` is at
    /// `c * addresses.len() + l`. A scalar of 64 bits counts as two components, its low word first.
    pub values: &'a [u32],
    /// For a store to one component of a vector, which may touch all of it: the vector's offsets and size.
    pub whole_vector: Option<(&'a [u32], u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HostDeed {
    Read,
    Store,
    /// `new` made the array, full of zeros.
    Create,
    /// The launch or a control gave it a value, between two statements.
    Input,
}

/// What a script's CPU side has just done to an array, or to a field that kernels write.
#[derive(Clone, Debug)]
pub struct HostAccess<'a> {
    /// Of the turn that it lies in. An input belongs to the turn before it.
    pub position: u64,
    pub span: Span,
    pub region: Region,
    pub deed: HostDeed,
    pub bytes: std::ops::Range<u32>,
    /// The CPU's copy of the whole region. What lies past its end is zero.
    pub words: &'a [u32],
}

/// A copy or a clear that has just been done, between launches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Copied {
    /// Of the turn after it.
    pub position: u64,
    pub cause: Span,
    /// The source, and the first of its bytes. `None` for a clear.
    pub from: Option<(Region, u32)>,
    pub to: Region,
    /// Those of `to`.
    pub bytes: std::ops::Range<u32>,
}

/// A barrier that has just let its threads go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Barrier {
    pub position: u64,
    pub span: Span,
    /// `None` for assembly's `SYNC`, which holds all groups.
    pub group: Option<u64>,
    pub orders_shared: bool,
    pub orders_storage: bool,
    pub orders_textures: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Fault<'a> {
    pub position: u64,
    pub span: Span,
    /// The first thread that it happened to. `cause` holds that thread's figures.
    pub thread: u64,
    /// How many threads it happened to.
    pub count: u64,
    pub cause: Cause<'a>,
    /// Whether it only gave a suspect value, which the machine follows. It then matters only if a [`Use`] comes.
    pub is_followed: bool,
}

/// A suspect value has reached a place where it matters. Of the faults of one kind and place, a launch announces only
/// the first use.
#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    /// The one that made the value, as it happened to that one thread.
    pub fault: Fault<'a>,
    pub sink: Sink<'a>,
    pub span: Option<Span>,
    pub moment: Moment,
}

/// Where a value matters. The variable is `None` if it is none of the user's, as the log of what is printed is not.
#[derive(Clone, Copy, Debug)]
pub enum Sink<'a> {
    Store(Option<&'a str>),
    Address(Option<&'a str>),
    Branch,
}

#[derive(Clone, Copy, Debug)]
pub enum Cause<'a> {
    /// `region` is `None` for function, private and constant data. `stride` is the element's, in bytes.
    OutOfBounds {
        variable: &'a str,
        region: Option<Region>,
        index: i128,
        length: u32,
        stride: u32,
        is_store: bool,
    },
    /// An access through a view of a `buffer` that needs `bytes` from `offset` on, where its memory stops at `end`.
    ViewOutOfBounds {
        variable: &'a str,
        offset: i64,
        bytes: u32,
        end: u32,
        is_store: bool,
    },
    TexelOutOfBounds {
        variable: &'a str,
        at: [i64; 3],
        level: i64,
        size: [u32; 3],
        is_store: bool,
    },
    /// `thread` reached the barrier, and `absent` of its group did not: it ended, or waits at `other`.
    BarrierDivergence {
        absent: u64,
        other: Option<Span>,
    },
    DivisionByZero {
        is_float: bool,
    },
    /// An operation made a NaN out of operands that held none.
    ///
    /// Here and in `Domain`, an `f32` comes as the `f64` that prints as it does.
    Nan {
        operation: &'a str,
        operands: &'a [f64],
    },
    /// A built-in's result is not defined for these arguments. `rule` says what it needs.
    Domain {
        function: &'a str,
        arguments: &'a [f64],
        rule: &'a str,
    },
    /// A shuffle, a broadcast or a quad operation read a `lane` that takes no part, in a subgroup of `size`.
    InactiveLane {
        lane: i32,
        size: u32,
        why: MissingLane,
    },
    Number(&'a NumberFault),
}

impl Cause<'_> {
    /// Of the finding that it makes, if it matters.
    pub fn kind(&self) -> Kind {
        match self {
            Self::OutOfBounds { .. } | Self::ViewOutOfBounds { .. } | Self::TexelOutOfBounds { .. } => {
                Kind::OutOfBounds
            }
            Self::BarrierDivergence { .. } => Kind::BarrierDivergence,
            Self::DivisionByZero { .. } => Kind::DivisionByZero,
            Self::Nan { .. } | Self::Domain { .. } => Kind::Nan,
            Self::InactiveLane { .. } => Kind::InactiveLane,
            Self::Number(fault) => fault.kind(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingLane {
    OutsideSubgroup,
    /// The workgroup's threads do not fill its last subgroup.
    OutsideWorkgroup,
    /// Its thread has ended, or is on another path.
    Idle,
}

/// A group goes round a loop that polls an atomic in storage, and nothing that it does itself will end the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    /// The loop's statement that polls, or that calls the function which does.
    pub span: Span,
    pub group: u64,
    /// From this position on, the thread that polls has been in the loop.
    pub since: u64,
}

/// One thread's atomic access to storage, just before it is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PendingAtomic {
    pub span: Span,
    /// Its place in the kernel's code, which differs for each call of the function that holds it.
    pub instruction: u32,
    pub region: Region,
    pub address: u32,
    pub thread: u64,
    /// What the element holds now.
    pub bits: u64,
    /// What an update is given. 0 for a load or a store.
    pub operand: u64,
}

/// Which of the costly events an observer wants. It is read at the start of each `run`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interest {
    pub statements: bool,
    pub accesses: bool,
    /// Faults of arithmetic, and [`Cause::InactiveLane`]. Those of bounds and barriers are always announced.
    pub arithmetic: bool,
    /// [`Cause::Number`]. It takes other code, so a launch heeds it only if it is set at the launch's start.
    pub numbers: bool,
    pub host_accesses: bool,
    /// [`Observer::overtake`].
    pub overtakes: bool,
}

/// What either wants.
impl std::ops::BitOr for Interest {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            statements: self.statements || other.statements,
            accesses: self.accesses || other.accesses,
            arithmetic: self.arithmetic || other.arithmetic,
            numbers: self.numbers || other.numbers,
            host_accesses: self.host_accesses || other.host_accesses,
            overtakes: self.overtakes || other.overtakes,
        }
    }
}

pub trait Observer {
    fn interest(&self) -> Interest {
        Interest::default()
    }

    /// `Break` stops the machine before the turn, which is announced again when it goes on.
    fn statement(&mut self, _: &Statement) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn access(&mut self, _: &Access) {}

    fn host_access(&mut self, _: &HostAccess) {}

    fn barrier(&mut self, _: &Barrier) {}

    fn fault(&mut self, _: &Fault) {}

    fn used(&mut self, _: &Use) {}

    /// The host wrote these bytes of a buffer, between launches.
    fn uploaded(&mut self, _position: u64, _: Region, _bytes: std::ops::Range<u32>, _cause: Option<Span>) {}

    /// The host read these bytes of a buffer back.
    fn downloaded(&mut self, _position: u64, _: Region, _bytes: std::ops::Range<u32>) {}

    fn copied(&mut self, _: &Copied) {}

    /// These bytes differ after work that the real GPU did.
    fn changed_on_gpu(&mut self, _position: u64, _: Region, _bytes: std::ops::Range<u32>) {}

    /// A frame of an animation begins, or with `None` work that belongs to no frame.
    fn frame_changed(&mut self, _position: u64, _frame: Option<u32>) {}

    fn launch_began(&mut self, _: &Rc<LaunchInfo>) {}

    fn launch_ended(&mut self, _position: u64) {}

    /// Up to [`LaunchInfo::resident_groups`] are in progress together. Keep a group's state by [`LaunchInfo::slot_of`].
    fn group_began(&mut self, _position: u64, _group: u64) {}

    fn group_ended(&mut self, _position: u64, _group: u64) {}

    fn group_waits(&mut self, _: &Wait) {}

    /// `Some` makes the access as if out of order, as relaxed atomics may be: it reads these bits and changes nothing.
    fn overtake(&mut self, _: &PendingAtomic) -> Option<u64> {
        None
    }
}

/// Nobody.
impl Observer for () {}

/// The body of an [`Observer`] that passes every event to these of its fields, in order, with no virtual call.
///
/// Only the first may stop the machine. The others then do not hear of the turn until it is taken.
#[macro_export]
macro_rules! forward_events {
    ($($field:tt),+) => {
        fn interest(&self) -> $crate::observer::Interest {
            $(self.$field.interest())|+
        }

        fn statement(&mut self, statement: &$crate::observer::Statement) -> std::ops::ControlFlow<()> {
            $(self.$field.statement(statement)?;)+
            std::ops::ControlFlow::Continue(())
        }

        fn access(&mut self, access: &$crate::observer::Access) {
            $(self.$field.access(access);)+
        }

        fn host_access(&mut self, access: &$crate::observer::HostAccess) {
            $(self.$field.host_access(access);)+
        }

        fn barrier(&mut self, barrier: &$crate::observer::Barrier) {
            $(self.$field.barrier(barrier);)+
        }

        fn fault(&mut self, fault: &$crate::observer::Fault) {
            $(self.$field.fault(fault);)+
        }

        fn used(&mut self, usage: &$crate::observer::Use) {
            $(self.$field.used(usage);)+
        }

        fn uploaded(
            &mut self,
            position: u64,
            region: $crate::machine::Region,
            bytes: std::ops::Range<u32>,
            cause: Option<$crate::source::Span>,
        ) {
            $(self.$field.uploaded(position, region, bytes.clone(), cause);)+
        }

        fn downloaded(
            &mut self,
            position: u64,
            region: $crate::machine::Region,
            bytes: std::ops::Range<u32>,
        ) {
            $(self.$field.downloaded(position, region, bytes.clone());)+
        }

        fn copied(&mut self, copy: &$crate::observer::Copied) {
            $(self.$field.copied(copy);)+
        }

        fn changed_on_gpu(
            &mut self,
            position: u64,
            region: $crate::machine::Region,
            bytes: std::ops::Range<u32>,
        ) {
            $(self.$field.changed_on_gpu(position, region, bytes.clone());)+
        }

        fn frame_changed(&mut self, position: u64, frame: Option<u32>) {
            $(self.$field.frame_changed(position, frame);)+
        }

        fn launch_began(&mut self, launch: &std::rc::Rc<$crate::machine::LaunchInfo>) {
            $(self.$field.launch_began(launch);)+
        }

        fn launch_ended(&mut self, position: u64) {
            $(self.$field.launch_ended(position);)+
        }

        fn group_began(&mut self, position: u64, group: u64) {
            $(self.$field.group_began(position, group);)+
        }

        fn group_ended(&mut self, position: u64, group: u64) {
            $(self.$field.group_ended(position, group);)+
        }

        fn group_waits(&mut self, wait: &$crate::observer::Wait) {
            $(self.$field.group_waits(wait);)+
        }

        fn overtake(&mut self, atomic: &$crate::observer::PendingAtomic) -> Option<u64> {
            None$(.or_else(|| self.$field.overtake(atomic)))+
        }
    };
}

/// Both.
impl<A: Observer + ?Sized, B: Observer + ?Sized> Observer for (&mut A, &mut B) {
    forward_events!(0, 1);
}
