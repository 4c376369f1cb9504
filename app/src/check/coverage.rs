//! Marks in the gutter for the lines and branches that the last check never reached.

use warpscope_base::coverage::LineCoverage;
use warpscope_base::words::capitalized;

use crate::editor::{self, Decoration};
use crate::run;

pub fn install() {
    editor::decorate(gaps_in_gutter);
}

fn gaps_in_gutter() -> Vec<Decoration> {
    let state = run::state();
    let Some(checked) = state.checked.get() else { return Vec::new() };
    // The debugger has marks of its own there.
    if state.change_since(checked.claim).is_some() || crate::debug::is_open() {
        return Vec::new();
    }
    let reports = checked.value.report.iter();
    reports.flat_map(|report| &report.coverage.code.lines).filter_map(mark).collect()
}

fn mark(line: &LineCoverage) -> Option<Decoration> {
    let gap = line.gap()?;
    let tooltip = format!("{} in the last check", capitalized(&gap));
    let decoration = Decoration::line(line.file, line.line);
    Some(match line.executions {
        0 => decoration.strip("never-ran", &tooltip).class("unchecked-line"),
        _ => decoration.strip("partly-ran", &tooltip).after(&format!("  {gap}"), "inline-note"),
    })
}
