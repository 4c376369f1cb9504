//! Holds what ran against what could have, line by line.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::coverage::{Branch, CodeCoverage, LineCoverage};
use warpscope_base::inventory::{Choice, Inventory};
use warpscope_base::source::{Line, Sources, Span};

use super::Visits;

/// One way of a decision, in all the copies of its code that defines or type arguments have made.
struct JoinedWay {
    choice: Choice,
    has_statements: bool,
    /// The threads that went on to each of its statements.
    entries: BTreeMap<Span, u64>,
}

pub fn measure(inventory: &Inventory, visits: &Visits, sources: &Sources) -> CodeCoverage {
    let mut lines: BTreeMap<Line, LineCoverage> = BTreeMap::new();
    let statements: BTreeSet<Span> = inventory.statements.iter().map(|statement| statement.span).collect();
    for span in statements {
        let place = Line::of(sources, span);
        let line = lines.entry(place).or_insert_with(|| LineCoverage {
            file: place.file,
            line: place.number,
            executions: 0,
            missed_statements: 0,
            decisions: Vec::new(),
        });
        let executions = visits.executions(span);
        line.executions = line.executions.max(executions);
        line.missed_statements += u32::from(executions == 0);
    }
    for (test, ways) in joined_decisions(inventory, visits) {
        if let Some(line) = lines.get_mut(&Line::of(sources, test)) {
            line.decisions.push(branches(&ways, visits.executions(test)));
        }
    }
    CodeCoverage { lines: lines.into_values().collect() }
}

fn joined_decisions(inventory: &Inventory, visits: &Visits) -> BTreeMap<Span, Vec<JoinedWay>> {
    let mut decisions: BTreeMap<Span, Vec<JoinedWay>> = BTreeMap::new();
    for decision in &inventory.decisions {
        let ways = decisions.entry(decision.test).or_default();
        for (index, way) in decision.ways.iter().enumerate() {
            if index == ways.len() {
                ways.push(JoinedWay { choice: way.choice, has_statements: false, entries: BTreeMap::new() });
            }
            let successors = visits.successors(decision.test).iter().copied();
            ways[index].entries.extend(successors.filter(|(next, _)| inventory.leads_to(way, *next)));
            ways[index].has_statements |= !way.statements.is_empty();
        }
    }
    decisions
}

/// `tests` counts the threads that came to the decision.
fn branches(ways: &[JoinedWay], tests: u64) -> Vec<Branch> {
    let entered = |way: &JoinedWay| way.entries.values().sum::<u64>();
    let went_past = tests.saturating_sub(ways.iter().map(entered).sum());
    let branch = |way: &JoinedWay| {
        let taken = if way.has_statements { entered(way) } else { went_past };
        Branch { choice: way.choice, taken }
    };
    ways.iter().map(branch).collect()
}
