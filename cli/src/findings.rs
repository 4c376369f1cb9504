//! Prints findings: the worst first, and each cause once.

use std::io::Write;

use warpscope_base::causes::{self, MOST_UNFOLDED_NOTES};
use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::source::Sources;
use warpscope_base::words::count;
use warpscope_report::termcolor::{Ansi, NoColor, WriteColor};
pub use warpscope_report::{to_json, without_nulls};
use warpscope_system::streams::Stream;

/// Prints each in full to standard error.
pub fn print(sources: &Sources, findings: &[Finding]) {
    for finding in findings {
        warpscope_report::write(&mut standard_error(), sources, finding, &[]);
    }
}

/// Prints the first of each cause, with the places of the others. Many notes become a line for each kind, unless that
/// kind `is_wanted`.
pub fn print_folded(sources: &Sources, findings: &[Finding], is_wanted: impl Fn(Kind) -> bool) {
    let is_aside = |finding: &Finding| finding.kind.severity() == Severity::Note && !is_wanted(finding.kind);
    let has_many_notes = findings.iter().filter(|finding| is_aside(finding)).count() > MOST_UNFOLDED_NOTES;
    let mut out = standard_error();
    let mut has_folded = false;
    for group in causes::grouped(findings, |finding| finding) {
        let (first, others) = (group[0], &group[1..]);
        if is_aside(first) && has_many_notes {
            _ = writeln!(
                out,
                "note[{}]: {} {}",
                first.kind.name(),
                count(group.len() as u64, "note"),
                causes::places_in_words(sources, group.iter().copied())
            );
            has_folded = true;
        } else if first.kind.severity() == Severity::Note || others.is_empty() {
            group.iter().for_each(|finding| warpscope_report::write(&mut out, sources, finding, &[]));
        } else {
            warpscope_report::write(&mut out, sources, first, others_in_words(sources, others).as_slice());
            has_folded = true;
        }
    }
    if has_folded {
        _ = writeln!(out, "`--unfold` shows each finding in full.");
    }
}

/// For the findings that share a cause with one that is shown.
pub fn others_in_words(sources: &Sources, others: &[&Finding]) -> Option<String> {
    let places = causes::places_in_words(sources, others.iter().copied());
    (!others.is_empty()).then(|| format!("{} more with this cause, {places}", others.len()))
}

fn standard_error() -> Box<dyn WriteColor> {
    let out = std::io::BufWriter::new(Stream::Error);
    if Stream::Error.has_colours() { Box::new(Ansi::new(out)) } else { Box::new(NoColor::new(out)) }
}
