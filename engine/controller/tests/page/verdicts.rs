//! Check and the queue model are about the run on the screen, and say when they no longer are.

use std::sync::Arc;

use warpscope_base::finding::Kind;
use warpscope_controller::{Claim, Controller};
use warpscope_launch::recording::Change;
use warpscope_protocol::queues::Part;

use crate::TALLY;
use crate::harness::{Page, script};

fn checked_total(page: &Page) -> serde_json::Value {
    let run = &page.controller.checked().unwrap().value.report.as_ref().unwrap().run;
    run.outputs.iter().find(|output| output.name == "total").unwrap().value.clone().unwrap()
}

#[test]
fn check_repeats_the_run_and_its_actions_survive_an_edit() {
    let mut page = Page::running(TALLY);
    page.use_tally(4);
    page.does(Controller::check);
    assert_eq!(checked_total(&page), 60);
    assert!(page.status().starts_with("Checked on the simulator: no errors or warnings"));

    page.edit("i < 10", "i <");
    assert_eq!(page.status(), "The program has changed since it was checked");
    page.does(Controller::check);
    assert!(page.controller.refusal().is_some());
    page.edit("i <", "i < 20");
    page.does(Controller::check);
    assert_eq!((checked_total(&page), page.field("total"), page.frames()), (120.into(), 120.into(), 4));
    page.press("Add");
    assert_eq!(page.field("total"), 220, "the check's run has become the live one");
}

#[test]
fn check_holds_an_animation_so_that_its_findings_stay() {
    let mut page = Page::running(
        "int[] data = new int[64]; [Kernel] void Shift(int i) => data[i] = data[(i + 1) % 64] + 1;
        void Update() => Dispatch(Shift, 64);",
    );
    page.watch_for(2);
    page.refresh();
    page.does(Controller::check);
    page.watch_for(60);
    let checked = page.controller.checked().unwrap().clone();
    assert_eq!(
        (checked.value.findings[0].kind, checked.claim.change(page.controller.now())),
        (Kind::DataRace, None)
    );
    assert_eq!((page.frames(), checked.value.recording.actions().len()), (3, 3));

    page.does(Controller::play_one_frame);
    page.watch_for(5);
    assert_eq!((page.frames(), page.status().as_str()), (4, "The run has gone on since it was checked"));
}

#[test]
fn a_kernel_that_did_not_run_is_not_called_clean() {
    let mut page = Page::with(&TALLY.replace("Dispatch(Tick, 32);", ""));
    page.does(Controller::check);
    assert_eq!(
        page.status(),
        "Checked on the simulator: nothing wrong in what ran, 2 notes; Sum and Tick did not run; lines 2-4 never ran"
    );
}

#[test]
fn each_claim_ends_with_what_it_depends_on_and_comes_back_with_an_undo() {
    let mut page = Page::running(TALLY);
    let now = page.controller.now();
    let claims = [Claim::Program(now.start), Claim::Start(now.start), Claim::Run(now.run)];
    let changes = |page: &Page| claims.map(|claim| claim.change(page.controller.now()));
    page.edit("i < 10", "i < 11");
    assert_eq!(changes(&page), [Some(Change::Program); 3]);
    page.edit("i < 11", "i < 10");
    assert_eq!(changes(&page), [None; 3]);
    page.press("Add");
    assert_eq!(changes(&page), [None, None, Some(Change::Actions)]);
    page.slide("step", 2, false);
    page.settle();
    assert_eq!(changes(&page), [None, Some(Change::Inputs), Some(Change::Actions)]);
    Arc::make_mut(&mut page.inputs.project).launch.text = r#"{ "set": { "step": 3 } }"#.into();
    page.intend(|_| {});
    assert_eq!(changes(&page), [None, Some(Change::Inputs), Some(Change::Inputs)]);
}

#[test]
fn check_does_not_wait_for_ever_behind_a_start() {
    let mut page = Page::with("uint sum; void Start() { while (true) sum++; }");
    page.inputs.max_steps = Some(1_000_000);
    page.intend(Controller::run);
    page.intend(Controller::check);
    page.wait(1000.0);
    page.answer_one();
    page.answer_one();
    assert_eq!(page.controller.screen().unwrap().report.ending, warpscope_protocol::run::Ending::Stopped);
    page.settle();
    assert!(page.status().starts_with("Checked on the simulator, as far as the program got"));
}

#[test]
fn the_queue_model_follows_the_run_and_gives_way_to_the_user() {
    let mut page = Page::running(TALLY);
    page.does(Controller::pause);
    page.inputs.workload = Some(Part::Latest);
    let part = |page: &Page| Some(page.controller.workload()?.value.as_ref().unwrap().part.clone());
    page.wait(250.0);
    assert_eq!(page.asked.last(), Some(&"RecordWorkload"));
    page.press("Add");
    assert_eq!(part(&page), None, "what was being recorded is of the run before the press");
    page.wait(250.0);
    page.settle();
    assert_eq!(part(&page).unwrap(), "the press of `Add`");
    page.open(script(""), None);
    assert_eq!(part(&page), None);
}
