//! Assembly on the GPU, beside the simulator.

use serde_json::{Value as Json, json};
use warpscope_base::finding::Kind;
use warpscope_base::source::Project;

use crate::support::{DEVICES, try_run, value};

/// All that the two devices must agree on.
#[derive(Debug, PartialEq)]
struct Outcome {
    memory: Json,
    registers: Json,
    shared: Json,
    cycles: u64,
    findings: Vec<Kind>,
}

fn on_both(text: &str, launch: &Json) -> Outcome {
    let project = Project::single("test.tgpu", text).with_launch(&launch.to_string());
    let [simulated, real] = DEVICES.map(|device| {
        let report = try_run(&project, device).unwrap();
        Outcome {
            memory: value(&report, "memory"),
            registers: value(&report, "registers"),
            shared: value(&report, "shared"),
            cycles: report.stats.cycles.unwrap(),
            findings: report.findings.iter().map(|finding| finding.kind).collect(),
        }
    });
    assert_eq!(simulated, real, "\n{text}");
    real
}

/// The line with its addresses changed to the thread's own cells.
fn without_races(line: &str) -> String {
    match line.replace(',', " ").split_whitespace().collect::<Vec<_>>()[..] {
        ["LD", register, _] => format!("LD {register}, R7"),
        ["ST", _, value] => format!("ST R7, {value}"),
        ["SHLD", register, _] => format!("SHLD {register}, R6"),
        ["SHST", _, value] => format!("SHST R6, {value}"),
        ["CSWAP", ..] => "NOP".into(),
        _ => line.into(),
    }
}

#[test]
fn branches_and_barriers_take_the_same_cycles() {
    for number in 0..16 {
        let read = |ending| {
            let path =
                format!("{}/../../tests/cases/tgpu/mixed-{number:02}.{ending}", env!("CARGO_MANIFEST_DIR"));
            std::fs::read_to_string(path).unwrap()
        };
        let text = read("tgpu").lines().map(without_races).collect::<Vec<_>>().join("\n");
        on_both(&text, &serde_json::from_str(&read("json")).unwrap());
    }
}

#[test]
fn barriers_hold_threads_of_different_workgroups() {
    let text = "
        ADD R0, R6, 1
        delay: ADD R0, R0, -1
        BNE R0, 0, delay
        SHST R6, R7
        SYNCB
        SHLD R1, 99
        ST R7, R1
        SYNC
        LD R2, 299
        ADD R3, R7, 300
        ADD R1, R1, R2
        ST R3, R1";
    let Outcome { memory, cycles, .. } = on_both(text, &json!({"threads": 300, "blocks": 3, "memory": 600}));
    assert_eq!(memory[300], 99 + 299);
    assert_eq!(memory[599], 299 + 299);
    assert_eq!(cycles, 102);
}

#[test]
fn the_corners_agree() {
    for text in [
        "",
        "SYNC",
        "done: JMP done\nST R7, 1",
        "here: BEQ 0, 0, here\nST R7, 1",
        "JMP -5\nST R7, 1",
        "ADD R1, R7, 2\nJMP R1\nADD R0, R0, 1\nADD R0, R0, 2\nSYNCB\nADD R0, R0, 4",
        "ADD R0, 2147483647, 1\nMUL R1, -2147483648, -1\nST R7, -2147483648\nCSWAP -1, 0",
    ] {
        on_both(text, &json!({}));
    }
}

#[test]
fn faults_are_the_same() {
    let kinds = |text| on_both(text, &json!({"threads": 4, "blocks": 2, "max_cycles": 50})).findings;
    assert_eq!(kinds("BEQ R6, 0, other\nSYNC\nother: SYNCB"), [Kind::Deadlock]);
    assert_eq!(kinds("again: ADD R0, R0, 1\nJMP again"), [Kind::Limit]);
    assert_eq!(kinds("LD R0, -1"), [Kind::OutOfBounds]);
    assert_eq!(kinds("SHST -1, 5"), [Kind::OutOfBounds]);
}
