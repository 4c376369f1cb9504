//! Check runs what the user did, and says what that was. Grade runs none of it.

use serde_json::json;
use warpscope_base::action::Action;
use warpscope_base::finding::Kind;
use warpscope_base::source::Project;
use warpscope_protocol::check::{Check, CheckReport, Compare};
use warpscope_protocol::lessons::{Exercise, Grade};
use warpscope_protocol::panel::Inspect;
use warpscope_protocol::run::Device;

use super::kernel;
use crate::support::{ask, frames, press, recording, render, set, use_on, value};

fn script(members: &str) -> Project {
    Project::single("a.cs", &format!("class A : Script {{ {members} }}"))
}

fn check(project: &Project, actions: &[Action]) -> CheckReport {
    ask(Check { recording: recording(project, actions), ..Check::default() }).unwrap()
}

fn kinds(report: &CheckReport) -> Vec<Kind> {
    report.run.findings.iter().map(|finding| finding.kind).collect()
}

const TALLY: &str = "public int step = 1; public int total;
    [Kernel] void Sum(int i) => Interlocked.Add(ref total, step);
    public void Add() => Dispatch(Sum, 10);";

fn tally_actions() -> [Action; 3] {
    [press("Add"), set("step", 5), press("Add")]
}

#[test]
fn a_press_has_the_value_that_its_control_had_then() {
    let report = check(&script(TALLY), &tally_actions());
    assert_eq!(value(&report.run, "total"), 60);
    assert_eq!(
        report.coverage.describe(),
        "It ran the program, then 1 change and 2 presses: 2 kernel launches in all."
    );

    let recording = recording(&script(TALLY), &tally_actions());
    let comparison = ask(Compare { recording, max_steps: None, tolerance: 0.0 }).unwrap();
    assert_eq!(
        comparison.summary(),
        "the simulator and the GPU agree, over 2 dispatches, with 1 change and 2 presses"
    );
}

#[test]
fn a_check_on_the_side_leaves_the_live_run() {
    let live = use_on(Device::Gpu, &script(TALLY), &tally_actions());
    ask(Check { recording: live, is_aside: true, ..Check::default() }).unwrap();
    assert_eq!(ask(Inspect).unwrap().report.device, Device::Gpu);
}

#[test]
fn each_kernel_that_did_not_run_is_named_with_the_way_to_run_it() {
    let project = script(
        "int[] data = new int[64]; [OnChange(Redo)] public int size; public bool wanted;
        [Kernel] void Clash(int i) => data[0] = i;
        [Kernel] void Resize(int i) => data[i] = size;
        [Kernel] void Maybe(int i) => data[i] = 1;
        [Kernel] void Late(int i) => data[i] = 2;
        [Kernel] void Orphan(int i) => data[i] = 3;
        public void Press() => Dispatch(Clash, 64);
        void Redo() => Dispatch(Resize, 64);
        void Start() { if (wanted) Dispatch(Maybe, 64); }
        void Update() { if (Frame == 10) Dispatch(Late, 64); }",
    );
    let report = check(&project, &[]);
    expect_test::expect![[r#"
        a.cs:2:23: not-run: `Clash` did not run, so it has not been checked
          press `Press` and check again, or name it under the launch's `call`
        a.cs:3:23: not-run: `Resize` did not run, so it has not been checked
          change `size` and check again
        a.cs:4:23: not-run: `Maybe` did not run, so it has not been checked
          `Start` did not launch it with these settings
        a.cs:5:23: not-run: `Late` did not run, so it has not been checked
          `Update` did not launch it in the frames that ran: play on until it does, and check again
        a.cs:6:23: not-run: `Orphan` did not run, so it has not been checked
          no button, `Start` or `Update` launches it
        a.cs:9:36: not-run: this never ran, so it has not been checked
          the condition on line 9 was never true: check with an input that goes this way too
        a.cs:10:42: not-run: this never ran, so it has not been checked
          the condition on line 10 was never true: check with an input that goes this way too
        It ran the program, then 3 frames: 0 kernel launches in all. `Clash`, `Resize`, `Maybe`, `Late` and `Orphan` did not run. It reached 3 of 10 lines and 2 of 4 branches."#]]
        .assert_eq(&(render(&project, &report.run.findings) + &report.coverage.describe()));
    assert!(kinds(&check(&project, &[press("Press")])).contains(&Kind::DataRace));

    let mut two = kernel("", 1, "").with_launch(r#"{"dispatches": [{"entry": "main", "workgroups": [1]}]}"#);
    two.files[0].text += "\n@compute @workgroup_size(1) fn other() {}";
    assert_eq!(check(&two, &[]).coverage.idle_kernels, ["other"]);
}

#[test]
fn an_animation_that_has_not_played_gets_a_few_frames_unless_its_launch_says_otherwise() {
    let project = script(
        "int[] data = new int[64];
        [Kernel] void Shift(int i) => data[i] = data[(i + 1) % 64] + 1;
        void Update() => Dispatch(Shift, 64);",
    );
    let report = check(&project, &[]);
    assert_eq!((kinds(&report), report.run.frames), (vec![Kind::DataRace], 3));
    assert_eq!(kinds(&check(&project.with_launch(r#"{"frames": 0}"#), &[])), [Kind::NotRun]);
}

#[test]
fn actions_that_an_edit_has_outdated_are_left_out_and_named() {
    let edited = script(&TALLY.replace("step", "stride")).with_launch(r#"{"set": {"step": 2}}"#);
    let report = check(&edited, &[&tally_actions()[..], &frames(2)].concat());
    assert_eq!(value(&report.run, "total"), 20);
    assert!(
        report.coverage.describe().ends_with("The program no longer takes the change of `step` and frames.")
    );
}

#[test]
fn a_long_animation_loses_the_frames_that_repeat_and_says_so() {
    let project = script(
        "int[] data = new int[256];
        [Kernel] void Spin(int i) { int sum = 0; for (int k = 0; k < 4000; k++) sum += k; data[i] = sum; }
        [Kernel] void Clash(int i) => data[0] = i;
        public void Press() => Dispatch(Clash, 2);
        void Update() => Dispatch(Spin, 256);",
    );
    let recording = recording(&project, &[frames(5000), vec![press("Press")], frames(5000)].concat());
    let report = ask(Check { recording, is_quick: true, ..Check::default() }).unwrap();
    assert_eq!(kinds(&report), [Kind::DataRace]);
    let ran = report.coverage.recording.actions().tally().frames;
    let left_out = report.coverage.left_out.frames;
    assert!(ran < 50 && ran + left_out == 10_000, "{}", report.coverage.describe());
    assert!(report.coverage.describe().contains(&format!("It left out {left_out} frames.")));
}

#[test]
fn a_right_answer_passes_whatever_was_done_to_the_live_run() {
    let answer = script(TALLY).files.remove(0).text;
    let settings = json!({ "version": 1, "inputs": [{ "call": ["Add"] }], "outputs": ["total"] });
    let exercise = format!(
        "# Tally\n\n```json exercise\n{settings}\n```\n```cs starter\n```\n```cs model\n{answer} // Another text.\n```\n"
    );
    let project = Exercise::parse(&exercise).unwrap().project(&answer);
    use_on(Device::Simulator, &project, &tally_actions());
    assert_eq!(ask(Grade { exercise, answer: project.files }).unwrap().flaw, None);
}
