//! Prints findings.

use std::io::IsTerminal;

use warpscope_base::finding::Finding;
use warpscope_base::source::Sources;
use warpscope_report::termcolor::{ColorChoice, StandardStream};
pub use warpscope_report::{to_json, without_nulls};

/// Prints to standard error.
pub fn print(sources: &Sources, findings: &[Finding]) {
    let colour = if std::io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
    let out = StandardStream::stderr(colour);
    for finding in findings {
        warpscope_report::write(&mut out.lock(), sources, finding, &[]);
    }
}
