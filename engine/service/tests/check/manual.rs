//! The samples of docs/checks.md.

use warpscope_base::finding::{Kind, Severity};
use warpscope_base::source::Project;

use super::check;
use crate::support;

#[test]
fn each_kind_has_a_sample_that_shows_it_and_one_that_cures_it() {
    let manual = include_str!("../../../../docs/checks.md");
    let elsewhere = [
        Kind::CompileError,
        Kind::CompileWarning,
        Kind::LaunchError,
        Kind::Limit,
        Kind::Unsimulated,
        Kind::ReadbackInLoop,
        Kind::InternalError,
        // The package's tests run the samples of the API's faults.
        Kind::LostUpload,
        Kind::UnsubmittedCopy,
        Kind::SkippedDispatch,
    ];
    for &kind in Kind::ALL.iter().filter(|kind| !elsewhere.contains(kind)) {
        let (_, section) =
            manual.split_once(&format!("### {}\n", kind.name())).unwrap_or_else(|| panic!("no {kind:?}"));
        let mut samples = section.split("```").skip(1).step_by(2).map(|block| {
            let (ending, text) = block.split_once('\n').unwrap();
            Project::single(&format!("sample.{ending}"), text)
        });
        let faulty = samples.next().unwrap();
        let cured = samples.next().unwrap();

        let found = check(&faulty).run.findings;
        assert!(
            found.iter().any(|finding| finding.kind == kind),
            "no {kind:?} in\n{}",
            support::render(&faulty, &found)
        );
        let mut left = check(&cured).run.findings;
        left.retain(|finding| finding.kind == kind || finding.kind.severity() != Severity::Note);
        assert_eq!(support::render(&cured, &left), "", "the cure of {kind:?}");
    }
}
