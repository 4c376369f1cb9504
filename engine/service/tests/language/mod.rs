//! The script language, end to end: each program gives C#'s answers on the CPU, the simulator and the GPU.

mod agreement;
mod manual;

use crate::support::{DEVICES, render, run};
use warpscope_base::finding::Kind;
use warpscope_base::source::Project;

fn logs_of(name: &str, text: &str) -> Vec<Vec<String>> {
    let project = Project::single(name, text);
    let log = |device| {
        let mut report = run(&project, device);
        report.findings.retain(|finding| !matches!(finding.kind, Kind::ReadbackInLoop | Kind::Emulated));
        assert_eq!(render(&project, &report.findings), "", "on {device:?}");
        report.log
    };
    DEVICES.map(log).into()
}

/// The comment after a statement is the line that it prints.
fn prints_its_comments(name: &str, text: &str) {
    let comments = text.lines().filter_map(|line| line.split_once("; // ").or(line.split_once("} // ")));
    let expected: Vec<_> = comments.map(|(_, comment)| comment).collect();
    for log in logs_of(name, text) {
        assert_eq!(log, expected);
    }
}

/// Members with a method `Check(1)`, whose assertions must hold on the CPU and in a kernel.
fn holds_on_both_sides(name: &str, members: &str) {
    let kernel = "[Kernel(1)] void Launch(uint i) { Check((int)i + 1); Print(\"checked\"); } void Start() => Dispatch(Launch, 1);";
    for start in ["void Start() { Check(1); Print(\"checked\"); }", kernel] {
        let text = format!("class Test : Script {{ {members} {start} }}");
        assert_eq!(logs_of(name, &text), [["checked"]; 2]);
    }
}

macro_rules! programs {
    ($check:ident in $folder:literal: $($name:ident)*) => {$(
        #[test]
        fn $name() {
            let name = concat!(stringify!($name), ".cs");
            $check(name, include_str!(concat!($folder, "/", stringify!($name), ".cs")));
        }
    )*};
}

programs!(holds_on_both_sides in "both": numbers objects_of_a_thread order statements structs widths);
programs!(prints_its_comments in "programs": kernels libraries loops references system text);
