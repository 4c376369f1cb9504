//! Which lines and branches ran: as a table and as JSON.

use serde_json::{Value as Json, json};
use warpscope_base::coverage::{CodeCoverage, LineCoverage};
use warpscope_base::source::Sources;

use super::excerpt;
use crate::result;

pub fn print(sources: &Sources, coverage: &CodeCoverage) {
    for lines in by_file(coverage) {
        result::print(&format!(" line    executions  {}", sources.file(lines[0].file).name));
        for line in lines {
            let gap = line.gap().map_or(String::new(), |gap| format!("    <- {gap}"));
            let code = excerpt(sources, line.file, line.line);
            result::print(&format!("{:>5}  {:>12}  {code}{gap}", line.line, line.executions));
        }
    }
}

pub fn to_json(sources: &Sources, coverage: &CodeCoverage) -> Json {
    let lines = coverage.lines.iter().map(|line| {
        json!({
            "file": sources.file(line.file).name,
            "line": line.line,
            "executions": line.executions,
            "missed_statements": line.missed_statements,
            "branches": line.branches().collect::<Vec<_>>(),
        })
    });
    json!({
        "line_count": coverage.line_share(),
        "branch_count": coverage.branch_share(),
        "lines": lines.collect::<Vec<_>>(),
    })
}

fn by_file(coverage: &CodeCoverage) -> impl Iterator<Item = &[LineCoverage]> {
    coverage.lines.chunk_by(|one, next| one.file == next.file)
}
