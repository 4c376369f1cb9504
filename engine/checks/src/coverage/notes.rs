//! A note on each stretch of code that was skipped in a function that ran.

use std::collections::BTreeMap;
use std::ops::Range;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::inventory::{Choice, Inventory};
use warpscope_base::source::{Sources, Span};

use super::Visits;

/// A guard that never had to return hides no code, and gets none.
pub fn notes(inventory: &Inventory, visits: &Visits, sources: &Sources) -> Vec<Finding> {
    let mut ways_by_start = BTreeMap::new();
    for decision in inventory.decisions.iter().filter(|decision| visits.executions(decision.test) > 0) {
        for way in decision.ways.iter().filter(|way| !way.statements.is_empty()) {
            ways_by_start.insert(way.statements.start, (decision.test, way.choice));
        }
    }

    // Copies of one function share their places.
    let mut notes: BTreeMap<Span, Finding> = BTreeMap::new();
    for stretch in inventory.functions.iter().flat_map(|function| skipped(inventory, function, visits)) {
        let statements = &inventory.statements[stretch.clone()];
        if statements.iter().all(|statement| statement.only_jumps) {
            continue;
        }
        let first = statements[0].span;
        let in_same_file = statements.iter().filter(|statement| statement.span.file == first.file);
        let first_line = sources.line(first);
        let last_line = in_same_file.map(|statement| sources.line(statement.span)).fold(first_line, u32::max);
        let message = if last_line > first_line {
            format!("lines {first_line} to {last_line} never ran, so they have not been checked")
        } else {
            "this never ran, so it has not been checked".into()
        };
        let help = match ways_by_start.get(&stretch.start) {
            Some(&(test, choice)) => way_in(sources.line(test), choice),
            None => "every thread had left before it: check with an input that lets one through".into(),
        };
        notes.entry(first).or_insert_with(|| Finding::new(Kind::NotRun, first, message).with_help(help));
    }
    notes.into_values().collect()
}

/// The runs of a function's statements that never ran. None, if the function itself did not.
fn skipped(inventory: &Inventory, function: &Range<usize>, visits: &Visits) -> Vec<Range<usize>> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    for index in function.clone().filter(|&index| visits.executions(inventory.statements[index].span) == 0) {
        match stretches.last_mut() {
            Some(stretch) if stretch.end == index => stretch.end += 1,
            _ => stretches.push(index..index + 1),
        }
    }
    stretches.retain(|stretch| stretch != function);
    stretches
}

fn way_in(test_line: u32, choice: Choice) -> String {
    let reason = match choice {
        Choice::True => format!("the condition on line {test_line} was never true"),
        Choice::False => format!("the condition on line {test_line} was never false"),
        Choice::Case | Choice::Other => format!("the `switch` on line {test_line} never chose it"),
    };
    format!("{reason}: check with an input that goes this way too")
}
