//! Why an answer fails, in words for a student.

use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::invariant;
use warpscope_base::source::Span;
use warpscope_protocol::lessons::Flaw;

pub(super) type Judged<T> = Result<T, Box<Flaw>>;

pub(super) fn flaw(message: String, help: Option<&str>, place: Option<(Span, Moment)>) -> Box<Flaw> {
    let (span, moment) = place.unzip();
    Box::new(Flaw { message, help: help.map(Into::into), span, moment, cell: None, findings: Vec::new() })
}

/// Speaks of the most severe finding, and carries them all.
pub(super) fn flaw_of(findings: Vec<Finding>) -> Box<Flaw> {
    let Some(worst) = findings.iter().min_by_key(|finding| finding.kind.severity()) else {
        invariant::broken("a refusal has a finding");
        return flaw(String::new(), None, None);
    };
    Box::new(Flaw {
        message: format!("{}: {}", worst.kind.name(), worst.message),
        help: worst.help.clone(),
        span: worst.span,
        moment: worst.moment,
        cell: None,
        findings,
    })
}

/// Check's own advice on these is to allow them or to raise a limit, and an answer can do neither.
pub(super) fn advise_a_student(finding: &mut Finding, is_endless: bool) {
    let help = match finding.kind {
        Kind::Limit if is_endless => "look for a loop that never ends",
        Kind::DiscardedRead => "it is still out of bounds: test the index with `if`, before the read",
        Kind::SameValueRace => "it is still a race: let one thread store the value",
        Kind::OrderDependent => {
            "an output must be the same in any order of threads: use a prefix sum, a tree, or an operation that commutes"
        }
        _ => return,
    };
    finding.help = Some(help.into());
}
