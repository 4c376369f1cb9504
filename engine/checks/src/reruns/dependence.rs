//! Says which lines make a result depend on the order of threads, or on the width of subgroups.

use std::collections::BTreeSet;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::Language;
use warpscope_base::machine::{Order, Schedule};
use warpscope_base::source::{Sources, Span};

use super::atomics::operation_name;
use super::departure::Departure;
use crate::mention;
use crate::pass::Pass;
use crate::races::{Class, Conflict, Party};

/// The most places that one changed result is blamed on.
const MOST_BLAMED: usize = 4;

/// How the names of subgroup operations start, in every language. Machines do not announce which built-in is called.
const SUBGROUP_PREFIXES: [&str; 3] = ["subgroup", "quad", "Wave."];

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
    let [first, second] = parties.map(|party| operation_name(party.span, sources));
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

/// A rerun that departed from the first run.
pub struct Blame<'a> {
    pub first: &'a Pass,
    pub rerun: &'a Pass,
    pub schedule: Schedule,
    pub departure: &'a Departure,
    pub language: &'a dyn Language,
    pub sources: &'a Sources,
}

impl Blame<'_> {
    pub fn order_findings(&self) -> Vec<Finding> {
        let effect = format!("{}, {}", self.schedule.in_words(), self.departure.describe());
        let overlaps = matches!(self.schedule.order, Order::Overlapped { .. });
        let mut suspects = order_suspects(self.rerun.races.conflicts(), self.sources);
        if overlaps && !suspects.is_empty() {
            // Whole groups in reverse drew other tickets too and changed nothing, so a counter is the last to blame.
            let is_of_two_places = |conflict: &&Conflict| conflict.earlier.span != conflict.later.span;
            if suspects.iter().any(is_of_two_places) {
                suspects.retain(is_of_two_places);
            }
            let blamed = suspects.iter().take(MOST_BLAMED);
            return blamed.map(|conflict| self.overlap_finding(conflict, &effect)).collect();
        }

        let blame = |conflict: &&Conflict| {
            let finding = conflict.finding(self.language, self.sources);
            let mut finding = explain_order(finding, conflict, self.departure, &effect, self.sources);
            self.open_at_error(&mut finding);
            finding
        };
        let mut suspects = order_suspects(self.first.races.conflicts(), self.sources);
        let keeps_order_of_groups = matches!(self.schedule.order, Order::Warps { .. });
        if keeps_order_of_groups && suspects.iter().any(|conflict| !conflict.across_groups) {
            suspects.retain(|conflict| !conflict.across_groups);
        }
        suspects.iter().take(MOST_BLAMED).map(blame).collect()
    }

    /// `conflict` is the rerun's. The finding stands at the code that only the overlap reached, if there is any.
    fn overlap_finding(&self, conflict: &Conflict, effect: &str) -> Finding {
        let mut finding = conflict.finding(self.language, self.sources);
        finding.schedule = Some(self.schedule);
        let mut statements = self.rerun.trace.statements.iter();
        let new_statement = statements.find(|(span, _)| self.first.trace.statements.get(*span).is_none());
        let (span, moment) = match (self.departure, new_statement) {
            (Departure::Finding(error), _) if error.span.is_some() => (error.span, error.moment),
            (_, Some((span, &moment))) => (Some(span), Some(moment)),
            _ => {
                finding.message += &format!(", in either order: {effect}");
                return finding.with_help(format!(
                    "a GPU runs {}s side by side, so another can come between any two atomics: make the change in \
                     one atomic or a compare-exchange loop, or use a second dispatch",
                    self.language.advice().group
                ));
            }
        };

        let (load, write) = conflict.reader_first();
        let place = |party: &Party| mention::place(party.span, span.unwrap_or(party.span), self.sources);
        let who = |party: &Party, other: &Party| {
            mention::thread(party.moment.thread, other.moment.thread, &conflict.launch, self.language)
        };
        let opening = match self.departure {
            Departure::Finding(_) => effect.to_owned(),
            departure => {
                format!("this runs only {}, and then {}", self.schedule.in_words(), departure.describe())
            }
        };
        finding.message = format!(
            "{opening}; nothing orders {} {} and {} {} at `{}`",
            who(load, write),
            place(load),
            who(write, load),
            place(write),
            conflict.element,
        );
        finding.span = span;
        finding.moment = moment;
        finding.other = Some(load.span);
        finding.other_moment = Some(load.moment);
        finding.with_help(format!(
            "any GPU runs {}s side by side, and under load one falls far behind: the code that copes with that must \
             give the same result as the rest",
            self.language.advice().group
        ))
    }

    /// Where the rerun met an error, Inspect opens that.
    fn open_at_error(&self, finding: &mut Finding) {
        if let Departure::Finding(error) = self.departure
            && error.moment.is_some()
        {
            finding.schedule = Some(self.schedule);
            finding.moment = error.moment;
            finding.other_moment = error.other_moment;
        }
    }

    /// Blames the last subgroup operation before the first store that changed.
    pub fn width_finding(&self, first_width: u32) -> Finding {
        let Self { departure, sources, .. } = *self;
        let first = &self.first.trace;
        let (effect, effect_moment) = match departure {
            Departure::Finding(finding) => (finding.span, finding.span.and_then(|span| first.moment(span))),
            Departure::Result(_) | Departure::Endless => first.first_changed_store(&self.rerun.trace).unzip(),
        };

        let until = effect_moment.map_or(u64::MAX, |moment| moment.position);
        let mut operations = first.statements.iter().filter(|(span, _)| calls_subgroup(sources.text(*span)));
        let last_before = operations.clone().rfind(|(_, moment)| moment.position <= until);
        let cause = last_before.or_else(|| operations.next()).map(|(span, _)| span);
        let (span, other_span): (Option<Span>, _) =
            if cause.is_some() { (cause, effect) } else { (effect, None) };

        let message =
            format!("{} instead of {first_width}, {}", self.schedule.in_words(), departure.describe());
        let mut finding = Finding::new(Kind::SubgroupDependent, span, message).with_other(other_span).with_help(
            "a subgroup has from 4 to 128 threads, as the GPU chooses: read its size instead of assuming one",
        );
        finding.variable = match departure {
            Departure::Result(difference) => Some(difference.variable.clone()),
            Departure::Finding(found) => found.variable.clone(),
            Departure::Endless => None,
        };
        match span.and_then(|span| self.rerun.trace.moment(span)) {
            Some(moment) => {
                finding.schedule = Some(self.schedule);
                finding.moment = Some(moment);
            }
            // The other width never came here.
            None => finding.moment = span.and_then(|span| first.moment(span)),
        }
        self.open_at_error(&mut finding);
        finding
    }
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
        return finding.with_help(if conflict.across_groups {
            "a GPU promises no order, and need not run one workgroup while another waits: use a second dispatch"
        } else {
            "a GPU promises no order, even within a warp: put a barrier between the two"
        });
    };

    if difference.is_rounding {
        finding.message = format!("floats meet in `{element}` in any order, and round differently: {effect}");
        return finding.with_help(
            "this is normal for a floating-point sum made with atomics; for the same bits on every run, use a \
             tree reduction or fixed point",
        );
    }

    let counts = |party: &Party| {
        matches!(&*operation_name(party.span, sources), "add" | "sub" | "increment" | "decrement")
    };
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

fn calls_subgroup(statement: &str) -> bool {
    let is_call = |(at, name): (usize, &str)| {
        let rest = &statement[at + name.len()..];
        rest.starts_with(char::is_uppercase)
            && rest.trim_start_matches(char::is_alphanumeric).trim_start().starts_with('(')
    };
    SUBGROUP_PREFIXES.iter().any(|name| statement.match_indices(name).any(is_call))
}
