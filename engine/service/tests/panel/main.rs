//! A script's panel, its live run, and its pictures, on both devices.

mod controls;
mod pictures;
#[path = "../support/mod.rs"]
mod support;

use warpscope_base::source::Project;
use warpscope_protocol::panel::{Act, Action};
use warpscope_protocol::run::{Ending, RunReport};

fn script(members: &str) -> Project {
    Project::single("a.cs", &format!("public class A : Script {{ {members} }}"))
}

fn act(actions: impl IntoIterator<Item = Action>) -> RunReport {
    let report =
        support::ask(Act { actions: actions.into_iter().collect(), wants_report: true }).unwrap().unwrap();
    assert_eq!(report.ending, Ending::Finished, "{:?}", report.findings);
    report
}
