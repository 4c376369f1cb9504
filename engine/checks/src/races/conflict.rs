//! Two accesses that nothing orders.

use std::collections::BTreeSet;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::language::Language;
use warpscope_base::machine::{LaunchInfo, Region};
use warpscope_base::observer::AccessKind;
use warpscope_base::source::{Sources, Span};

use crate::mention;

/// The kinds of access that the memory model tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Write,
    Read,
    AtomicWrite,
    AtomicUpdate,
    AtomicRead,
}

impl Class {
    pub(super) const ALL: [Self; 5] =
        [Self::Write, Self::Read, Self::AtomicWrite, Self::AtomicUpdate, Self::AtomicRead];

    #[inline]
    pub(super) fn of(kind: AccessKind) -> Self {
        match kind {
            AccessKind::Read => Self::Read,
            AccessKind::Write => Self::Write,
            AccessKind::AtomicRead => Self::AtomicRead,
            AccessKind::AtomicWrite => Self::AtomicWrite,
            AccessKind::AtomicUpdate { .. } => Self::AtomicUpdate,
        }
    }

    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::AtomicRead)
    }

    pub fn is_atomic(self) -> bool {
        !matches!(self, Self::Read | Self::Write)
    }
}

/// The address spaces that barriers order apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Space {
    Shared,
    Storage,
    Texture,
}

/// One of two unordered accesses.
#[derive(Clone, Copy, Debug)]
pub struct Party {
    pub span: Span,
    pub class: Class,
    pub moment: Moment,
    /// For an atomic update: whether the program looks at the old value.
    pub uses_result: bool,
    /// It stored to another component of the vector.
    pub(super) spilled: bool,
    /// What it stored.
    pub(super) value: u32,
}

/// The first of all the unordered accesses between two places.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// `DataRace`, `SameValueRace`, or `OrderDependent` for two atomics.
    pub kind: Kind,
    pub earlier: Party,
    pub later: Party,
    pub count: u64,
    pub launch: Rc<LaunchInfo>,
    /// Of them all.
    pub(super) launched_at: BTreeSet<Span>,
    pub variable: String,
    /// As the source would name it.
    pub element: String,
    /// The element is made of floats.
    pub is_float: bool,
    pub region: Region,
    pub(super) space: Space,
    pub(crate) across_groups: bool,
    /// A barrier for another address space lies between the two.
    pub(super) wrong_barrier: bool,
}

impl Conflict {
    pub(super) fn has_atomic(&self) -> bool {
        self.earlier.class.is_atomic() || self.later.class.is_atomic()
    }

    /// The two meet only because a store to one component may rewrite its whole vector.
    pub(super) fn is_spill(&self) -> bool {
        self.earlier.spilled || self.later.spilled
    }

    /// Its two accesses, and first the one that only reads, if either does.
    pub(crate) fn reader_first(&self) -> (&Party, &Party) {
        if self.earlier.class.writes() { (&self.later, &self.earlier) } else { (&self.earlier, &self.later) }
    }

    /// Where another group writes what this place reads, if that is what it is about.
    pub(crate) fn foreign_write_for(&self, read: Span) -> Option<Span> {
        let pairs = [(self.earlier, self.later), (self.later, self.earlier)];
        let (_, write) = pairs.into_iter().find(|(own, other)| own.span == read && other.class.writes())?;
        if self.across_groups { Some(write.span) } else { None }
    }

    /// Says who did what, and gives no advice.
    pub fn finding(&self, language: &dyn Language, sources: &Sources) -> Finding {
        let Self { earlier, later, element, launch, .. } = self;
        let who = |party: &Party, other: &Party| {
            mention::thread(party.moment.thread, other.moment.thread, launch, language)
        };
        let verb = |party: &Party| match party.class {
            Class::Read => "reads",
            Class::Write if self.is_spill() => "stores into",
            Class::Write => "writes",
            Class::AtomicRead => "atomically loads",
            Class::AtomicWrite => "atomically stores to",
            Class::AtomicUpdate => "atomically updates",
        };
        let also = if earlier.class == later.class { "also " } else { "" };
        let same = if self.kind == Kind::SameValueRace && earlier.value == later.value {
            ", with the same value"
        } else {
            ""
        };

        let message = format!(
            "{} {} `{element}`, which {} {also}{} {}{same}",
            who(later, earlier),
            verb(later),
            who(earlier, later),
            verb(earlier),
            mention::place(earlier.span, later.span, sources),
        );
        let mut finding = Finding::new(self.kind, later.span, message)
            .with_other(earlier.span)
            .with_variable(&self.variable)
            .with_moment(later.moment);
        finding.other_moment = Some(earlier.moment);
        finding.count = self.count;
        finding.launched_at.clone_from(&self.launched_at);
        finding
    }
}
