//! The debugger's sessions.

use warpscope_base::source::FileId;
use warpscope_controller::Controller;
use warpscope_protocol::debug::{Breakpoint, Direction, Line, Move};

use crate::TALLY;
use crate::harness::Page;

fn stop_message(page: &Page) -> String {
    page.controller.session().unwrap().stop_message.clone().unwrap_or_default()
}

#[test]
fn debug_repeats_the_run() {
    let mut page = Page::running(TALLY);
    page.use_tally(4);
    page.inputs.watches = vec!["total".into(), "frames".into()];
    page.does(Controller::debug);
    page.does(|controller| controller.go(Move::Seek(u64::MAX)));
    let here = page.controller.session().unwrap().here.clone().unwrap();
    let values: Vec<_> = here.watches.iter().map(|watch| watch.as_ref().unwrap().value.to_string()).collect();
    assert_eq!(values, ["60", "4"]);
}

#[test]
fn who_wrote_this_is_about_the_frame_that_ends_up_on_the_screen() {
    let mut page = Page::running(TALLY);
    page.watch_for(6);
    page.refresh();
    page.does(|controller| controller.find_writer("cells".into(), 8, None));
    page.watch_for(10);
    assert_eq!(
        (page.frames(), stop_message(&page).as_str()),
        (7, "Thread 2 writes `cells[2]` on line 3, in frame 6")
    );
}

#[test]
fn a_move_after_an_edit_is_made_in_the_edited_program() {
    let mut page = Page::running(TALLY);
    page.press("Add");
    page.does(Controller::debug);
    page.edit("class A", "\n\nclass A");
    page.inputs.breakpoints = vec![Breakpoint::at(Line { file: FileId::MAIN, number: 5 })];
    page.does(|controller| controller.go(Move::Continue(Direction::Forward)));
    assert_eq!(stop_message(&page), "Thread 0 reached the breakpoint on line 5");
    assert!(page.status().starts_with("Debugging thread 0 on line 5,"));
    assert_eq!(page.controller.session().unwrap().claim.change(page.controller.now()), None);
}

#[test]
fn a_scrubber_visits_only_the_last_of_the_positions_that_wait() {
    let mut page = Page::running(TALLY);
    page.use_tally(4);
    page.does(Controller::debug);
    page.asked.clear();
    for position in 1..=9 {
        page.intend(|controller| controller.go(Move::Seek(position)));
    }
    page.settle();
    assert_eq!(page.asked, ["Go", "Go"]);
    assert!(page.status().ends_with("at step 9"));
}

#[test]
fn the_first_stop_pauses_play_and_the_next_ends_the_session() {
    let mut page = Page::running(TALLY);
    page.use_tally(4);
    page.does(Controller::debug);
    page.does(|controller| controller.go(Move::Seek(0)));
    page.does(|controller| controller.play_steps(Some(Direction::Forward), 4));
    page.wait(250.0);
    page.settle();
    page.does(Controller::stop);
    page.wait(250.0);
    page.settle();
    assert!(page.status().ends_with("at step 2"));
    page.does(Controller::stop);
    assert!(page.controller.session().is_none() && !page.controller.can_stop());
}
