//! Everything that Warpscope tells a user about their program, from a syntax error to a race.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::insertion::Insertion;
use crate::machine::Schedule;
use crate::source::Span;
use crate::words::count;

/// Telling which lanes overflow is slow, so a launch stops counting for an operation that is known to so often.
pub const MOST_COUNTED_NUMBER_FAULTS: u64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

macro_rules! kinds {
    ($($variant:ident $name:literal $severity:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Kind { $(#[serde(rename = $name)] $variant,)* }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }
        }
    };
}

kinds! {
    CompileError "compile-error" Error,
    LaunchError "launch-error" Error,
    Limit "limit" Error,
    Unsimulated "unsimulated" Error,
    DataRace "data-race" Error,
    OutOfBounds "out-of-bounds" Error,
    BarrierDivergence "barrier-divergence" Error,
    Deadlock "deadlock" Error,
    Assertion "assertion" Error,
    SameValueRace "same-value-race" Warning,
    UnwrittenRead "unwritten-read" Warning,
    DivisionByZero "division-by-zero" Warning,
    Nan "nan" Warning,
    NonUniformBarrier "non-uniform-barrier" Warning,
    OrderDependent "order-dependent" Warning,
    SubgroupDependent "subgroup-dependent" Warning,
    Overflow "overflow" Warning,
    IntegerOverflow "integer-overflow" Warning,
    Unportable "unportable" Warning,
    InactiveLane "inactive-lane" Warning,
    ForwardProgress "forward-progress" Warning,
    RelaxedOrder "relaxed-order" Warning,
    LostUpload "lost-upload" Warning,
    UnsubmittedCopy "unsubmitted-copy" Warning,
    SkippedDispatch "skipped-dispatch" Warning,
    CompileWarning "compile-warning" Warning,
    BrowserRefuses "browser-refuses" Warning,
    DiscardedRead "discarded-read" Note,
    ReadbackInLoop "readback-in-loop" Note,
    BankConflict "bank-conflict" Note,
    Uncoalesced "uncoalesced" Note,
    Divergence "divergence" Note,
    NotRun "not-run" Note,
    InternalError "internal-error" Error,
    Emulated "emulated" Note,
}

impl Kind {
    /// Whether its findings are of a suspect value, and have as their second place where that ends up.
    pub fn follows_a_value(self) -> bool {
        matches!(
            self,
            Self::OutOfBounds
                | Self::DivisionByZero
                | Self::Nan
                | Self::Overflow
                | Self::IntegerOverflow
                | Self::Unportable
                | Self::InactiveLane
        )
    }

    /// What the second place of such a finding is.
    pub fn other_label(self) -> &'static str {
        match self {
            Self::DataRace | Self::SameValueRace => "the other access",
            _ if self.follows_a_value() => "the value ends up here",
            _ => "see also",
        }
    }
}

/// A position of a machine, and a thread to look at there: where the debugger should open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    pub position: u64,
    pub thread: u64,
}

/// Boxed, so that `Result<T, Finding>` stays small. Its fields are those of [`Details`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding(Box<Details>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub kind: Kind,
    pub span: Option<Span>,
    /// The second place involved: the other access of a race, where a value ends up, or an earlier definition.
    pub other: Option<Span>,
    pub variable: Option<String>,
    /// What happened. Starts in lower case, has no full stop, and puts code in backticks.
    pub message: String,
    /// The likely cause and the cure, in the same style.
    pub help: Option<String>,
    /// The cure that `help` names, where it was tried and worked.
    pub fix: Vec<Insertion>,
    /// What it rests on that the launch left to a guess, and how to give that. In the style of `help`.
    pub guess: Option<String>,
    pub count: u64,
    pub moment: Option<Moment>,
    pub other_moment: Option<Moment>,
    /// That of the run whose turns its moments count, where it is not the debugger's usual one.
    pub schedule: Option<Schedule>,
    /// The places that launched the kernels in which it was seen. A check that does not keep them leaves it empty, and
    /// then `moment` tells of one.
    pub launched_at: BTreeSet<Span>,
    /// Where in a capture it occurs.
    pub dispatches: Option<Dispatches>,
}

/// Some of a launch's dispatches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dispatches {
    /// Their places among all its dispatches, from 0 and ascending. Never empty.
    pub indices: Vec<u32>,
    pub first_label: String,
}

/// "dispatch 3 (`blur`) and 2 more".
impl std::fmt::Display for Dispatches {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Some((first, others)) = self.indices.split_first() else { return Ok(()) };
        write!(out, "dispatch {} (`{}`)", first + 1, self.first_label)?;
        if others.is_empty() { Ok(()) } else { write!(out, " and {} more", others.len()) }
    }
}

impl std::ops::Deref for Finding {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Finding {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl Finding {
    pub fn new(kind: Kind, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            span: span.into(),
            other: None,
            variable: None,
            message: message.into(),
            help: None,
            fix: Vec::new(),
            guess: None,
            count: 1,
            moment: None,
            other_moment: None,
            schedule: None,
            launched_at: BTreeSet::new(),
            dispatches: None,
        }))
    }

    /// A fault of Warpscope's own. `invariant` says what should have held, such as "every local has a slot".
    #[track_caller]
    pub fn internal(invariant: &str) -> Self {
        let place = std::panic::Location::caller();
        let message =
            format!("internal error at {}:{}: expected that {invariant}", place.file(), place.line());
        Self::new(Kind::InternalError, None, message).with_help(
            "this is a fault in Warpscope, not in your program; please report it with a link to the project",
        )
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn with_other(mut self, other: impl Into<Option<Span>>) -> Self {
        self.other = other.into();
        self
    }

    pub fn with_variable(mut self, variable: impl Into<String>) -> Self {
        self.variable = Some(variable.into());
        self
    }

    pub fn with_moment(mut self, moment: Moment) -> Self {
        self.moment = Some(moment);
        self
    }

    /// Its help and its guess, each as a line to follow its message.
    pub fn advice(&self) -> Vec<String> {
        let help = self.help.iter().map(|help| format!("help: {help}"));
        help.chain(self.guess.iter().map(|guess| format!("note: {guess}"))).collect()
    }

    /// Whether it may have happened more often than its count says.
    pub fn is_count_partial(&self) -> bool {
        matches!(self.kind, Kind::Overflow | Kind::IntegerOverflow | Kind::Unportable)
            && self.count >= MOST_COUNTED_NUMBER_FAULTS
    }

    /// The command's, where this error ends its work.
    pub fn exit_status(&self) -> u8 {
        match self.kind {
            Kind::Limit => 3,
            Kind::CompileError | Kind::LaunchError | Kind::Unsimulated => 2,
            _ => 1,
        }
    }

    pub fn is_error(&self) -> bool {
        self.kind.severity() == Severity::Error
    }
}

impl From<Finding> for Vec<Finding> {
    fn from(finding: Finding) -> Self {
        vec![finding]
    }
}

/// "1 error, 0 warnings, 2 notes".
pub fn counts_in_words(kinds: impl Iterator<Item = Kind> + Clone) -> String {
    let counted = |severity: Severity| {
        count(kinds.clone().filter(|kind| kind.severity() == severity).count() as u64, severity.name())
    };
    [Severity::Error, Severity::Warning, Severity::Note].map(counted).join(", ")
}

/// Findings in the order first seen, each once per kind and pair of places.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    list: Vec<Finding>,
    index: BTreeMap<(Kind, Option<Span>, Option<Span>), usize>,
}

impl Findings {
    /// Adds `count` hits. `describe` runs only for the first at these places, in either order.
    pub fn hit(
        &mut self,
        kind: Kind,
        places: (Option<Span>, Option<Span>),
        count: u64,
        describe: impl FnOnce() -> Finding,
    ) -> &mut Finding {
        let (one, other) = places;
        let key = (kind, one.min(other), one.max(other));
        let at = *self.index.entry(key).or_insert_with(|| {
            let mut finding = describe();
            finding.count = 0;
            self.list.push(finding);
            self.list.len() - 1
        });
        self.list[at].count += count;
        &mut self.list[at]
    }

    pub fn add(&mut self, finding: Finding) {
        self.hit(finding.kind, (finding.span, finding.other), finding.count, || finding);
    }

    pub fn list(&self) -> &[Finding] {
        &self.list
    }
}
