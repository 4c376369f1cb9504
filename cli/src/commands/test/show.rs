//! One test's result, and the coverage of all, as text and as JSON.

use serde_json::{Value as Json, json};
use warpscope_base::causes;
use warpscope_base::lcov::Tracefile;
use warpscope_base::source::Sources;
use warpscope_protocol::testing::{Element, Miss, TestReport, place};

use super::find::Found;
use crate::findings::{self, without_nulls};
use crate::result::print as print_line;

pub fn print(test: &Found, report: &TestReport, sources: &Sources) {
    let updated = if report.update.is_some() { ", updated" } else { "" };
    if report.has_passed() {
        return print_line(&format!("pass  {} ({}{updated})", test.name, report.basis()));
    }

    let mut lines = Vec::new();
    for miss in &report.misses {
        let mut of_miss = miss.lines(sources);
        if test.is_case_file() {
            of_miss[0] = format!("{}: {}", place(sources, miss.span), of_miss[0]);
        }
        lines.extend(of_miss);
    }
    for group in causes::grouped(&report.findings, |finding| finding) {
        let others = Vec::from_iter(findings::others_in_words(sources, &group[1..]));
        lines.extend(
            warpscope_report::to_text(sources, group[0], &others).trim_end().lines().map(String::from),
        );
    }
    if !report.log.is_empty() {
        lines.push("it printed:".into());
        lines.extend(report.log.iter().map(|line| format!("  {line}")));
    }
    print_line(&format!("FAIL  {}{updated}\n      {}", test.name, lines.join("\n      ")));
}

pub fn to_json(test: &Found, report: &TestReport, sources: &Sources) -> Json {
    let element = |element: &Element| {
        let store = element.store.as_ref().map(|store| {
            json!({ "file": sources.file(store.span.file).name, "line": sources.line(store.span), "by": store.who })
        });
        without_nulls(json!({ "message": element.message, "store": store, "remark": element.remark }))
    };
    let miss = |miss: &Miss| {
        let elements: Json = miss.elements.iter().map(element).collect();
        json!({ "message": miss.message, "line": sources.line(miss.span), "elements": elements })
    };
    json!({
        "name": test.name,
        "file": test.file,
        "passed": report.has_passed(),
        "updated": report.update.is_some(),
        "checked": report.is_checked,
        "compared": report.compared,
        "seconds": report.seconds,
        "misses": report.misses.iter().map(miss).collect::<Json>(),
        "findings": report.findings.iter().map(|finding| findings::to_json(sources, finding)).collect::<Json>(),
    })
}

pub fn print_coverage(coverage: &Tracefile) {
    print_line(&format!("\n{:>11}  {:>11}  file", "lines", "branches"));
    for file in coverage.files() {
        let [lines, branches] =
            [file.lines, file.branches].map(|share| format!("{} of {}", share.ran, share.total));
        let unrun = file.unrun_in_words().map_or(String::new(), |lines| format!(" ({lines} never ran)"));
        print_line(&format!("{lines:>11}  {branches:>11}  {}{unrun}", file.name));
    }
}

pub fn coverage_json(coverage: &Tracefile) -> Json {
    let files = coverage.files();
    files
        .map(|file| json!({ "file": file.name, "line_count": file.lines, "branch_count": file.branches }))
        .collect()
}
