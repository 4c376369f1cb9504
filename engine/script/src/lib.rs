//! The front end of the script language: from text to the typed tree of [`ir`], and what an editor asks.
//!
//! `syntax` makes a tree of each file, `link` finds the library files, `check` resolves names and types, and `lower`
//! works on the typed tree alone. Nothing here knows WGSL or a machine.

mod check;
mod gaps;
pub mod ide;
pub mod ir;
mod language;
mod link;
mod lower;
mod syntax;
mod unchecked;

use std::collections::HashSet;

pub use language::ScriptLanguage;
pub use link::link;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::Checked;
use warpscope_base::source::{SourceFile, Sources};

/// Findings kept of one check.
const FINDING_LIMIT: usize = 200;

/// Checks a project, and adds to `sources` the files of `library` whose types it names.
pub fn check(sources: &mut Sources, library: &[SourceFile]) -> Checked<ir::Program> {
    let (program, findings) = analyse(sources, library, &mut check::Probe::default());
    let has_errors = findings.iter().any(Finding::is_error);
    Checked { program: if has_errors { None } else { Some(program) }, findings }
}

/// The program as far as it could be made, and the findings: errors first, each kind in the order of the text.
fn analyse(
    sources: &mut Sources,
    library: &[SourceFile],
    probe: &mut check::Probe,
) -> (ir::Program, Vec<Finding>) {
    let own_files = sources.files().count();
    link::link(sources, library);

    let mut trees = Vec::new();
    let mut from_parser = Vec::new();
    for (id, file) in sources.files() {
        let (tree, findings) = syntax::parse(id, &file.text);
        trees.push(tree);
        from_parser.extend(findings);
    }
    if trees.iter().any(|tree| tree.abandoned) {
        return (ir::Program::default(), from_parser);
    }

    let (program, from_checker) = check::program(sources, &trees, own_files, library, probe);
    let mut findings = without_follow_on_errors(sources, from_parser, from_checker);
    findings.sort_by_key(|finding| (!finding.is_error(), finding.span));
    findings.truncate(FINDING_LIMIT);
    (program, findings)
}

/// Keeps one syntax error a line, and nothing of the checker's on such a line: it is likely to follow from that error.
fn without_follow_on_errors(
    sources: &Sources,
    from_parser: Vec<Finding>,
    from_checker: Vec<Finding>,
) -> Vec<Finding> {
    let line_of = |finding: &Finding| finding.span.map(|span| (span.file, sources.line(span)));
    let mut broken_lines = HashSet::new();
    let mut kept = Vec::new();
    for finding in from_parser {
        if finding.kind != Kind::CompileError || broken_lines.insert(line_of(&finding)) {
            kept.push(finding);
        }
    }
    kept.extend(from_checker.into_iter().filter(|finding| !broken_lines.contains(&line_of(finding))));
    kept
}
