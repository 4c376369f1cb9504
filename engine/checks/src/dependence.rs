//! Says which lines make a result depend on the order of threads, or on the width of subgroups.

use std::collections::BTreeSet;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::machine::Order;
use warpscope_base::source::{Sources, Span};

use crate::outcome::Difference;
use crate::races::{Class, Conflict, Party};
use crate::trace::Trace;

/// The most places that one changed result is blamed on.
const MOST_BLAMED: usize = 4;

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
/// is the whole call, or its first argument.
fn operation(span: Span, sources: &Sources) -> String {
    let after_prefix = |text: &str| {
        let name = text.strip_prefix("atomic").or(text.strip_prefix("Interlocked."))?;
        Some(name.split_once('(')?.0.trim().to_lowercase()).filter(|it| it.chars().all(char::is_alphabetic))
    };
    let text = &sources.file(span.file).text;
    (0..=span.start as usize)
        .rev()
        .take(200)
        .find_map(|start| after_prefix(text.get(start..)?))
        .unwrap_or_default()
}

/// Unordered atomics that may not commute, the likeliest kind only. Without one, and without a race, no
/// order of threads can change the result.
pub fn order_suspects<'a>(conflicts: &'a [Conflict], sources: &Sources) -> Vec<&'a Conflict> {
    let weight = |conflict: &Conflict| {
        let parties = [conflict.earlier, conflict.later];
        let [first, second] = parties.map(|party| operation(party.span, sources));
        let overwrites = parties.iter().any(|it| it.class == Class::AtomicWrite);
        let looks = parties.iter().any(|it| it.class == Class::AtomicRead || it.uses_result);
        if overwrites || looks || first.contains("exchange") || second.contains("exchange") {
            2
        } else {
            u8::from(first != second || first.is_empty())
        }
    };
    let mut seen = BTreeSet::new();
    let mut suspects: Vec<_> = conflicts.iter().filter(|it| it.kind == Kind::OrderDependent).collect();
    // Two different lines say more than a line against itself.
    suspects.sort_by_key(|it| (2 - weight(it), it.earlier.span == it.later.span));
    let heaviest = suspects.first().map_or(0, |it| weight(it));
    suspects.retain(|it| {
        heaviest > 0 && weight(it) == heaviest && seen.insert((it.launch.name.clone(), &it.variable))
    });
    suspects
}

pub fn order_findings(
    suspects: &[&Conflict],
    order: Order,
    departure: &Departure,
    sources: &Sources,
) -> Vec<Finding> {
    let when = match order {
        Order::Shuffled { seed: 0, .. } => "when threads run in reverse",
        Order::Shuffled { .. } => "when threads run in a shuffled order",
        _ => "when threads run one at a time",
    };
    let difference = if let Departure::Result(difference) = departure { Some(difference) } else { None };
    let describe = |conflict: &&Conflict| {
        let parties = [conflict.earlier, conflict.later];
        let counts =
            |it: &Party| ["add", "sub", "increment", "decrement"].contains(&&*operation(it.span, sources));
        let is_counter = parties.iter().all(counts);
        let mut finding = conflict.finding(sources);
        let what = format!("{when}, {}", departure.describe());
        let help = if difference.is_some_and(|it| it.is_rounding) {
            finding.message =
                format!("floats meet in `{}` in any order, and round differently: {what}", conflict.element);
            "this is normal for a floating-point sum made with atomics; for the same bits on every run, use a \
             tree reduction or fixed point"
        } else if is_counter && difference.is_some() {
            let same = if difference.is_some_and(|it| it.is_permutation) {
                " (the same values, in another order)"
            } else {
                ""
            };
            finding.message = format!(
                "the counter `{}` hands out slots in the order that threads arrive: {what}{same}",
                conflict.element
            );
            "this is normal for appending to a list; if the order matters, sort afterwards or use a prefix sum, and \
             if not, add the comment `warpscope: allow(order-dependent)`"
        } else {
            finding.message = format!("{}, in either order: {what}", finding.message);
            match difference {
                None => {
                    "a GPU promises no order, and need not run one workgroup while another waits: use a second dispatch"
                }
                Some(_) if conflict.earlier.span == conflict.later.span => {
                    "whichever thread comes first or last wins: if that matters, use an operation that commutes, \
                     such as a minimum or a sum"
                }
                Some(_) => {
                    "atomics do not order each other: put a barrier between the two, or between groups a second dispatch"
                }
            }
        };
        finding.with_help(help)
    };
    suspects.iter().take(MOST_BLAMED).map(describe).collect()
}

/// Blames the last subgroup operation before the first store that changed.
pub fn width_finding(
    widths: [u32; 2],
    departure: &Departure,
    traces: [&Trace; 2],
    sources: &Sources,
) -> Finding {
    let [first, other] = traces;
    let effect = match departure {
        Departure::Finding(finding) => finding.span.map(|span| (span, first.moment(span))),
        _ => first.first_changed_store(other).map(|(span, moment)| (span, Some(moment))),
    };
    let until = effect.and_then(|(_, moment)| moment).map_or(u64::MAX, |moment| moment.position);
    let mut operations =
        first.statements.entries.iter().filter(|(span, _)| calls_subgroup(sources.text(*span)));
    let cause =
        operations.clone().rfind(|(_, moment)| moment.position <= until).or_else(|| operations.next());
    let message =
        format!("with subgroups of {} instead of {}, {}", widths[1], widths[0], departure.describe());
    let effect = effect.map(|(span, _)| span);
    let span = cause.map(|(span, _)| *span).or(effect);
    let mut finding = Finding::new(Kind::SubgroupDependent, span, message)
        .with_other(effect.filter(|_| cause.is_some()))
        .with_help(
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
    ["subgroup", "quad", "Wave."].iter().any(|name| statement.match_indices(name).any(is_call))
}
