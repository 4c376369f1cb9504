//! Which lines and branches ran: as a table, as JSON and as an lcov tracefile.

use serde_json::{Value as Json, json};
use warpscope_base::coverage::{CodeCoverage, LineCoverage, Share};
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

/// The format of geninfo(1), in which a decision is a block, and a branch whose test never ran has the count `-`.
pub fn to_lcov(sources: &Sources, coverage: &CodeCoverage) -> String {
    let mut records = Vec::new();
    for lines in by_file(coverage) {
        let name = sources.file(lines[0].file).name.replace(['\n', '\r'], " ");
        records.extend(["TN:".into(), format!("SF:{name}")]);
        for line in lines {
            records.extend(branch_records(line));
        }
        let branches = Share::of(lines.iter().flat_map(LineCoverage::branches).map(|branch| branch.taken));
        records.extend([format!("BRF:{}", branches.total), format!("BRH:{}", branches.ran)]);

        records.extend(lines.iter().map(|line| format!("DA:{},{}", line.line, line.executions)));
        let share = Share::of(lines.iter().map(|line| line.executions));
        records.extend([format!("LF:{}", share.total), format!("LH:{}", share.ran), "end_of_record".into()]);
    }
    records.into_iter().map(|record| record + "\n").collect()
}

fn branch_records(line: &LineCoverage) -> Vec<String> {
    let mut records = Vec::new();
    for (block, branches) in line.decisions.iter().enumerate() {
        let was_tested = branches.iter().any(|branch| branch.taken > 0);
        for (number, branch) in branches.iter().enumerate() {
            let taken = if was_tested { branch.taken.to_string() } else { "-".into() };
            records.push(format!("BRDA:{},{block},{number},{taken}", line.line));
        }
    }
    records
}

fn by_file(coverage: &CodeCoverage) -> impl Iterator<Item = &[LineCoverage]> {
    coverage.lines.chunk_by(|one, next| one.file == next.file)
}
