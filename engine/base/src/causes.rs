//! Groups the findings that one change would cure, so that a reader meets each cause once.

use std::collections::{BTreeMap, BTreeSet};

use crate::finding::{Finding, Kind, Severity};
use crate::line_list::{self, Stretch};
use crate::source::{Line, Sources, Span};

/// More notes than this are folded.
pub const MOST_UNFOLDED_NOTES: usize = 2;

/// What the findings of a group have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cause<'a> {
    /// Notes are read by the kind.
    Note(Kind),
    /// One mistake with one variable, which has one cure.
    Variable { kind: Kind, variable: &'a str, cure: Option<&'a str> },
    /// One mistake in arithmetic, at several places.
    Cure { kind: Kind, cure: &'a str },
    /// A compiler's message, or one without a cure, stands alone.
    Own { kind: Kind, span: Option<Span>, message: &'a str },
}

impl<'a> Cause<'a> {
    fn of(finding: &'a Finding) -> Self {
        let kind = finding.kind;
        let cure = finding.help.as_deref();
        let is_from_run = finding.moment.is_some();
        match (finding.variable.as_deref(), cure) {
            _ if kind.severity() == Severity::Note => Self::Note(kind),
            (Some(variable), _) if is_from_run => Self::Variable { kind, variable, cure },
            (None, Some(cure)) if !finding.is_error() => Self::Cure { kind, cure },
            _ => Self::Own { kind, span: finding.span, message: &finding.message },
        }
    }
}

/// Errors first, then warnings, then notes. No group is empty. Otherwise the order stays, since an early fault is
/// often the cause of later ones.
pub fn grouped<T>(items: &[T], finding_of: impl Fn(&T) -> &Finding) -> Vec<Vec<&T>> {
    let mut groups: Vec<Vec<&T>> = Vec::new();
    let mut index = BTreeMap::new();
    for item in items {
        let at = *index.entry(Cause::of(finding_of(item))).or_insert(groups.len());
        match groups.get_mut(at) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups.sort_by_key(|group| finding_of(group[0]).kind.severity());
    groups
}

/// "at lines 7 and 9": where each of some findings is.
pub fn places_in_words<'a>(sources: &Sources, findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let spans = findings.into_iter().filter_map(|finding| finding.span);
    let lines: BTreeSet<Line> = spans.map(|span| Line::of(sources, span)).collect();
    if lines.is_empty() {
        return "with no place".into();
    }
    let stretch = |line: Line| Stretch { file: line.file, first: line.number, last: line.number };
    let stretches: Vec<Stretch> = lines.into_iter().map(stretch).collect();
    format!("at {}", line_list::in_words(&stretches, |file| &sources.file(file).name))
}
