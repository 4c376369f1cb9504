//! Says which lines make a result depend on the order of threads, or on the width of subgroups.

use std::collections::BTreeSet;

use warpscope_base::difference::Difference;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::Language;
use warpscope_base::machine::Order;
use warpscope_base::source::{Sources, Span};

use crate::races::{Class, Conflict, Party};
use crate::trace::Trace;

/// The most places that one changed result is blamed on.
const MOST_BLAMED: usize = 4;

// Machines do not announce which built-in a statement calls, so that is read from the source. These are how the
// names of atomics and of subgroup operations start, in every language.
const ATOMIC_PREFIXES: [&str; 3] = ["atomic", "textureAtomic", "Interlocked."];
const SUBGROUP_PREFIXES: [&str; 3] = ["subgroup", "quad", "Wave."];
/// How many bytes before an access the name of its atomic is looked for.
const ATOMIC_SEARCH_BYTES: usize = 200;

/// How a rerun departed from the first run.
pub enum Departure {
    Result(Difference),
    /// It met something that the first run did not.
    Finding(Finding),
    /// It took many times the steps of the first run, and was stopped.
    Endless,
}

impl Departure {
    fn describe(&self) -> String {
        match self {
            Self::Result(Difference { element, values: [first, other], .. }) => {
                format!("`{element}` ends as {other} instead of {first}")
            }
            Self::Finding(finding) => finding.message.clone(),
            Self::Endless => "the program does not finish".into(),
        }
    }
}

/// The atomic that makes an access, in lower case and without its prefix: `add`, `exchange`. The access's place
/// is the whole call, or its first argument. Empty where the source names none.
fn operation(span: Span, sources: &Sources) -> String {
    let called_at = |text: &str| {
        let rest = ATOMIC_PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix))?;
        let (name, _) = rest.split_once('(')?;
        let name = name.trim().to_lowercase();
        if name.chars().all(char::is_alphabetic) { Some(name) } else { None }
    };
    let text = &sources.file(span.file).text;
    let mut starts = (0..=span.start as usize).rev().take(ATOMIC_SEARCH_BYTES);
    starts.find_map(|start| called_at(text.get(start..)?)).unwrap_or_default()
}

/// How likely two unordered atomics are to make a result depend on their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suspicion {
    /// One overwrites the element or looks at it.
    Strong,
    /// They are different updates, unknown ones, or sums of floats, which round by their order.
    Weak,
    /// They are one update, which commutes with itself.
    None,
}

fn suspicion(conflict: &Conflict, sources: &Sources) -> Suspicion {
    let parties = [conflict.earlier, conflict.later];
    let [first, second] = parties.map(|party| operation(party.span, sources));
    let overwrites = parties.iter().any(|party| party.class == Class::AtomicWrite);
    let looks = parties.iter().any(|party| party.class == Class::AtomicRead || party.uses_result);
    if overwrites || looks || first.contains("exchange") || second.contains("exchange") {
        Suspicion::Strong
    } else if first != second || first.is_empty() || conflict.is_float {
        Suspicion::Weak
    } else {
        Suspicion::None
    }
}

/// Unordered atomics that may not commute, the likeliest kind only, and one for each kernel and variable. Without
/// one, and without a race, no order of threads can change the result.
pub fn order_suspects<'a>(conflicts: &'a [Conflict], sources: &Sources) -> Vec<&'a Conflict> {
    let mut suspects: Vec<_> =
        conflicts.iter().filter(|conflict| conflict.kind == Kind::OrderDependent).collect();
    let Some(strongest @ (Suspicion::Strong | Suspicion::Weak)) =
        suspects.iter().map(|conflict| suspicion(conflict, sources)).min()
    else {
        return Vec::new();
    };
    suspects.retain(|conflict| suspicion(conflict, sources) == strongest);

    // Two different lines say more than a line against itself.
    suspects.sort_by_key(|conflict| conflict.earlier.span == conflict.later.span);
    let mut seen = BTreeSet::new();
    suspects.retain(|conflict| seen.insert((&conflict.launch.name, &conflict.variable)));
    suspects
}

pub fn order_findings(
    suspects: &[&Conflict],
    order: Order,
    departure: &Departure,
    language: &dyn Language,
    sources: &Sources,
) -> Vec<Finding> {
    let when = match order {
        Order::Shuffled { seed: 0, .. } => "when threads run in reverse",
        Order::Shuffled { .. } => "when threads run in a shuffled order",
        _ => "when threads run one at a time",
    };
    let effect = format!("{when}, {}", departure.describe());
    let blame = |conflict: &&Conflict| {
        let finding = conflict.finding(language, sources);
        explain_order(finding, conflict, departure, &effect, sources)
    };
    suspects.iter().take(MOST_BLAMED).map(blame).collect()
}

/// Completes a conflict's own finding with the effect that another order had, and the likely reason.
fn explain_order(
    mut finding: Finding,
    conflict: &Conflict,
    departure: &Departure,
    effect: &str,
    sources: &Sources,
) -> Finding {
    let element = &conflict.element;
    let Departure::Result(difference) = departure else {
        finding.message += &format!(", in either order: {effect}");
        return finding.with_help(
            "a GPU promises no order, and need not run one workgroup while another waits: use a second dispatch",
        );
    };

    if difference.is_rounding {
        finding.message = format!("floats meet in `{element}` in any order, and round differently: {effect}");
        return finding.with_help(
            "this is normal for a floating-point sum made with atomics; for the same bits on every run, use a \
             tree reduction or fixed point",
        );
    }

    let counts =
        |party: &Party| matches!(&*operation(party.span, sources), "add" | "sub" | "increment" | "decrement");
    if counts(&conflict.earlier) && counts(&conflict.later) {
        let same = if difference.is_permutation { " (the same values, in another order)" } else { "" };
        finding.message = format!(
            "the counter `{element}` hands out slots in the order that threads arrive: {effect}{same}"
        );
        return finding.with_help(
            "this is normal for appending to a list; if the order matters, sort afterwards or use a prefix sum, and \
             if not, add the comment `warpscope: allow(order-dependent)`",
        );
    }

    finding.message += &format!(", in either order: {effect}");
    finding.with_help(if conflict.earlier.span == conflict.later.span {
        "whichever thread comes first or last wins: if that matters, use an operation that commutes, such as a \
         minimum or a sum"
    } else {
        "atomics do not order each other: put a barrier between the two, or between groups a second dispatch"
    })
}

/// Blames the last subgroup operation before the first store that changed.
pub fn width_finding(
    widths: [u32; 2],
    departure: &Departure,
    traces: [&Trace; 2],
    sources: &Sources,
) -> Finding {
    let [first, other] = traces;
    let [first_width, other_width] = widths;
    let (effect, effect_moment) = match departure {
        Departure::Finding(finding) => (finding.span, finding.span.and_then(|span| first.moment(span))),
        Departure::Result(_) | Departure::Endless => first.first_changed_store(other).unzip(),
    };

    let until = effect_moment.map_or(u64::MAX, |moment| moment.position);
    let mut operations = first.statements.iter().filter(|(span, _)| calls_subgroup(sources.text(*span)));
    let last_before = operations.clone().rfind(|(_, moment)| moment.position <= until);
    let cause = last_before.or_else(|| operations.next()).map(|(span, _)| span);
    let (span, other_span) = if cause.is_some() { (cause, effect) } else { (effect, None) };

    let message =
        format!("with subgroups of {other_width} instead of {first_width}, {}", departure.describe());
    let mut finding = Finding::new(Kind::SubgroupDependent, span, message).with_other(other_span).with_help(
        "a subgroup has from 4 to 128 threads, as the GPU chooses: read its size instead of assuming one",
    );
    finding.moment = span.and_then(|span| first.moment(span));
    finding.variable = match departure {
        Departure::Result(difference) => Some(difference.variable.clone()),
        Departure::Finding(found) => found.variable.clone(),
        Departure::Endless => None,
    };
    finding
}

fn calls_subgroup(statement: &str) -> bool {
    let is_call = |(at, name): (usize, &str)| {
        let rest = &statement[at + name.len()..];
        rest.starts_with(char::is_uppercase)
            && rest.trim_start_matches(char::is_alphanumeric).trim_start().starts_with('(')
    };
    SUBGROUP_PREFIXES.iter().any(|name| statement.match_indices(name).any(is_call))
}
