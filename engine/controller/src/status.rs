//! What the page claims, and for how long that stays true.

use warpscope_base::finding::Finding;
use warpscope_base::source::Span;
use warpscope_launch::recording::{Change, Identity};
use warpscope_protocol::Failure;

/// The open project at present.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Now {
    /// With what the user has done to it.
    pub run: Identity,
    /// With its launch as it stands, and nothing done to it.
    pub start: Identity,
}

/// What a result is true of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The source, on inputs of its own: a grade.
    Program(Identity),
    /// The source and its launch: a benchmark.
    Start(Identity),
    /// Those, and every action: a check.
    Run(Identity),
}

impl Claim {
    /// What has made it stale, if anything.
    pub fn change(self, now: Now) -> Option<Change> {
        match self {
            Self::Program(identity) => {
                identity.change_to(now.start).filter(|change| *change == Change::Program)
            }
            Self::Start(identity) => identity.change_to(now.start),
            Self::Run(identity) => identity.change_to(now.run),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stamped<T> {
    pub value: T,
    pub claim: Claim,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Warning,
    Error,
}

/// The line at the foot of the page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub tone: Tone,
    pub text: String,
    /// The place that it is about.
    pub span: Option<Span>,
    /// For a verdict: what it is true of, and its participle, such as "checked".
    verdict: Option<(Claim, &'static str)>,
}

impl Status {
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self { tone, text: text.into(), span: None, verdict: None }
    }

    pub fn of_finding(finding: &Finding) -> Self {
        Self { span: finding.span, ..Self::new(Tone::Error, &finding.message) }
    }

    pub fn of_failure(failure: &Failure) -> Self {
        match failure {
            Failure::Cancelled => Self::new(Tone::Plain, "Stopped"),
            Failure::Refused(findings) => {
                let first = findings.iter().find(|finding| finding.is_error()).or(findings.first());
                first.map(Self::of_finding).unwrap_or_default()
            }
        }
    }

    /// It stands only while its claim holds.
    pub fn as_verdict(self, claim: Claim, participle: &'static str) -> Self {
        Self { verdict: Some((claim, participle)), ..self }
    }

    /// What to show at present.
    pub fn at(&self, now: Now) -> Self {
        if let Some((claim, participle)) = self.verdict
            && let Some(change) = claim.change(now)
        {
            return Self::new(Tone::Plain, change.since_it_was(participle));
        }
        self.clone()
    }
}
