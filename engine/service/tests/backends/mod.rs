//! The script language's two back ends and its standard library, on the simulator and the GPU.

mod arithmetic;
mod browsers;
mod generated;
mod launches;
mod library;
mod limits;
mod machine;
mod objects;
mod transfers;

use crate::support;
use warpscope_base::finding::Severity;
use warpscope_base::source::Project;
use warpscope_protocol::check::Check;

/// A script of these members.
fn script(members: &str) -> Project {
    Project::single("test.cs", &format!("public class Test : Script {{\n{members}\n}}"))
}

/// The errors and warnings of `check`.
fn checked(project: &Project, is_quick: bool) -> String {
    let report =
        support::ask(Check { recording: project.clone().into(), is_quick, ..Check::default() }).unwrap();
    let serious = report.run.findings.into_iter().filter(|finding| finding.kind.severity() != Severity::Note);
    support::render(project, &serious.collect::<Vec<_>>())
}

/// Each of tests/scripts asserts its own results, on the CPU and in kernels.
macro_rules! scripts {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let text = include_str!(concat!("../../../../tests/scripts/", stringify!($name), ".cs"));
            let project = Project::single(concat!(stringify!($name), ".cs"), text);
            for device in support::DEVICES {
                support::run(&project, device);
            }
            assert_eq!(checked(&project, true), "");
        }
    )*};
}

scripts!(atomics bindings constants groups host library maths order places uniformity);
