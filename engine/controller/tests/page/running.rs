//! Runs, controls, frames and Stop.

use std::cell::Cell;
use std::rc::Rc;

use warpscope_base::action::Action;
use warpscope_controller::{Controller, Cue, Subject};
use warpscope_protocol::run::ReadOutput;

use crate::TALLY;
use crate::harness::{Page, script};

const ENDLESS_FROM_FRAME_3: &str = "public uint begun, ended; uint sum;
    void Update() { begun++; if (Frame >= 3) while (true) sum++; ended++; }";

#[test]
fn the_recording_is_the_run_on_the_screen() {
    let mut page = Page::running(TALLY);
    page.use_tally(20);
    assert_eq!((page.field("total"), page.field("frames")), (60.into(), 20.into()));
    assert_eq!(page.actions(), "1 change, 2 presses and 20 frames");
    assert_eq!(page.controller.recording().project().launch.text, "", "it starts from the launch as it was");

    let project = page.inputs.project.clone();
    let recording = page.controller.recording();
    let mut other = Page::with("");
    other.open(project, Some(recording));
    other.settle();
    assert_eq!(other.controller.screen().unwrap().state, page.controller.screen().unwrap().state);
    assert!(other.cues.contains(&Cue::Replayed { is_whole: true }) && !other.controller.is_playing());
    other.press("Add");
    assert_eq!(other.field("total"), 110);
}

#[test]
fn a_recording_that_takes_long_to_replay_is_kept_and_not_half_shown() {
    let mut author = Page::running(&ENDLESS_FROM_FRAME_3.replace("true", "false"));
    author.watch_for(5);
    let project = script(ENDLESS_FROM_FRAME_3);
    let recording = author.controller.recording();
    let mut page = Page::with("");
    page.open(project.clone(), Some(recording.with_project(project, recording.actions().clone())));
    page.wait(3000.0);
    page.settle();
    assert_eq!(page.cues, [Cue::Replayed { is_whole: false }]);
    assert_eq!((page.controller.screen(), page.actions().as_str()), (None, "5 frames"));
}

#[test]
fn of_the_values_that_a_slider_passes_while_the_worker_is_busy_only_the_last_is_sent() {
    let mut page = Page::running(TALLY);
    page.does(Controller::pause);
    for step in 2..=9 {
        page.slide("step", step, false);
    }
    assert_eq!(page.controller.unsettled()["step"], 9);
    page.settle();
    assert_eq!((page.field("step"), page.actions().as_str()), (9.into(), "2 changes"));
    assert!(page.controller.unsettled().is_empty() && page.controller.is_current());
}

#[test]
fn a_dragged_slider_does_not_hold_up_the_animation() {
    let mut page = Page::running(TALLY);
    for step in 0..40 {
        page.slide("step", step, false);
        page.refresh();
        page.answer_one();
    }
    page.does(Controller::pause);
    assert!(page.frames() >= 15, "{}", page.frames());
}

#[test]
fn what_the_run_cannot_take_starts_another() {
    let mut page = Page::running(TALLY);
    page.press("Add");
    page.slide("step", 3, true);
    page.press("Add");
    assert_eq!((page.field("total"), page.actions().as_str()), (30.into(), "1 press"));
    page.edit("i < 10", "i < 20");
    page.press("Add");
    assert_eq!((page.field("total"), page.actions().as_str()), (60.into(), "1 press"));
}

#[test]
fn after_stop_the_fields_and_the_counter_show_one_frame() {
    let mut page = Page::running(TALLY);
    page.watch_for(22);
    assert!(page.frames() < 20, "boxes follow four times a second");
    page.refresh();
    page.intend(Controller::stop);
    assert!(page.controller.rate().is_some(), "a counter without a rate is final");
    page.settle();
    assert_eq!((page.frames(), page.field("frames"), page.controller.rate()), (23, 23.into(), None));
}

#[test]
fn the_rate_is_that_of_the_frames_that_ran() {
    let mut page = Page::running(TALLY);
    page.watch_for(60);
    assert_eq!(page.controller.rate().map(f64::round), Some(60.0));
}

#[test]
fn an_endless_frame_is_said_to_run_and_stop_keeps_the_frames_before_it() {
    let mut page = Page::running(ENDLESS_FROM_FRAME_3);
    page.watch_for(3);
    page.refresh();
    assert_eq!(page.controller.busy(), None);
    page.wait(500.0);
    assert_eq!(page.controller.busy().unwrap().text, "Running frame 3");
    page.does(Controller::stop);
    assert_eq!(page.status(), "Stopped before frame 3");
    assert_eq!((page.frames(), page.field("begun"), page.field("ended")), (3, 3.into(), 3.into()));
    assert!(page.controller.is_current());
}

#[test]
fn a_frame_on_the_gpu_is_taken_back_too() {
    let mut page = Page::with(
        "public uint sum; int[] cells = new int[4]; [Kernel] void Tick(int i) => Interlocked.Add(ref sum, 1);
        void Update() { Dispatch(Tick, 4); if (Frame == 2) while (true) cells[0]++; }",
    );
    page.inputs.wants_gpu = true;
    page.does(Controller::run);
    page.watch_for(2);
    page.refresh();
    page.does(Controller::stop);
    assert_eq!(page.controller.screen().unwrap().report.device, warpscope_protocol::run::Device::Gpu);
    assert_eq!((page.frames(), page.field("sum")), (2, 8.into()));
}

#[test]
fn run_does_not_wait_for_an_endless_frame() {
    let mut page = Page::running(ENDLESS_FROM_FRAME_3);
    page.watch_for(3);
    page.refresh();
    page.edit("true", "false");
    page.does(Controller::run);
    page.watch_for(30);
    assert!(page.frames() > 3 && page.status().starts_with("Finished"));
}

#[test]
fn a_frame_that_cannot_be_stopped_is_waited_for_until_a_second_stop() {
    let mut page = Page::running(TALLY);
    page.press("Add");
    page.refresh();
    page.intend(Controller::stop);
    page.wait(60_000.0);
    assert_eq!(page.replacements, 0);
    assert!(page.controller.busy().unwrap().text.contains("Stop gives up the whole run"));
    page.intend(Controller::stop);
    page.wait(3000.0);
    assert_eq!((page.replacements, page.controller.screen()), (1, None));
    assert_eq!(page.actions(), "1 press", "the recording outlives the worker");
}

#[test]
fn stop_drops_the_presses_that_wait_and_keeps_the_changes() {
    let mut page = Page::running("public int size; uint sum; public void Spin() { while (true) sum++; }");
    for _ in 0..3 {
        page.intend(|controller| controller.act(Action::Call("Spin".into())));
    }
    page.slide("size", 4, false);
    page.does(Controller::stop);
    assert!(page.status().starts_with("Stopped after"));
    assert_eq!(page.actions(), "1 change and 1 press");
}

#[test]
fn a_read_that_another_run_has_overtaken_is_never_answered() {
    let mut page = Page::running(TALLY);
    let answers = Rc::new(Cell::new(0));
    let read = |page: &mut Page| {
        let answers = answers.clone();
        let question = ReadOutput { name: "cells".into(), words: 0..1 };
        page.intend(|controller| {
            controller.read(Subject::Run, question, move |_| answers.set(answers.get() + 1))
        });
    };
    read(&mut page);
    page.intend(Controller::run);
    read(&mut page);
    page.settle();
    assert_eq!(answers.get(), 0);
    read(&mut page);
    page.settle();
    assert_eq!(answers.get(), 1);
}

#[test]
fn nothing_of_a_closed_project_arrives_in_the_next() {
    let mut page = Page::running(TALLY);
    page.use_tally(2);
    page.intend(Controller::check);
    page.open(script("void Start() {}"), None);
    page.settle();
    let controller = &page.controller;
    assert!(controller.screen().is_none() && controller.checked().is_none() && page.actions().is_empty());
}

#[test]
fn nothing_is_run_with_a_launch_that_has_yet_to_follow_its_code() {
    let mut page = Page::running("public int n = 1;");
    page.inputs.is_refitting = true;
    page.edit("n = 1", "n = 2");
    page.does(Controller::run);
    assert_eq!(page.field("n"), 1);
    page.inputs.is_refitting = false;
    page.refresh();
    page.settle();
    assert_eq!(page.field("n"), 2);
}
