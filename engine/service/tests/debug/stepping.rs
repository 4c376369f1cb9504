//! Each way of stepping, its reverse, and breakpoints.

use warpscope_base::machine::ThreadStatus;
use warpscope_base::source::Project;
use warpscope_protocol::debug::Depth::{Into, Out, Over};
use warpscope_protocol::debug::Direction::{Back, Forward};
use warpscope_protocol::debug::{Breakpoint, Depth, Direction, Move, StopReason, Stops, Unit};

use super::{
    cell, exchange, go, go_with, line, message, message_of, place, place_after, racy_sum, sort, start, value,
    wgsl,
};

fn lines(direction: Direction, depth: Depth, unit: Unit, count: usize) -> Vec<u32> {
    (0..count).map(|_| go(Move::Step(direction, depth, unit)).calls[0].line.number).collect()
}

fn step(direction: Direction, depth: Depth) -> String {
    place(&go(Move::Step(direction, depth, Unit::Thread)))
}

fn breakpoint(number: u32, condition: &str, threads: &str) -> Stops {
    let breakpoint = Breakpoint { line: line(number), condition: condition.into(), threads: threads.into() };
    Stops { breakpoints: vec![breakpoint], watchpoints: Vec::new() }
}

#[test]
fn a_thread_steps_into_over_and_out_and_back() {
    assert_eq!(place(&start(exchange())), "thread 0 on line 9");
    assert_eq!(lines(Forward, Into, Unit::Thread, 6), [4, 5, 10, 13, 14, 15]);
    assert_eq!(value("tile[63]"), "1126", "the other warp has run meanwhile");
    assert_eq!(lines(Back, Into, Unit::Thread, 6), [14, 13, 10, 5, 4, 9]);
    assert_eq!(lines(Forward, Over, Unit::Thread, 2), [10, 13]);
    assert_eq!(lines(Back, Over, Unit::Thread, 2), [10, 9]);
    step(Forward, Into);
    assert_eq!(step(Forward, Out), "thread 0 on line 10");
    step(Back, Into);
    assert_eq!(step(Back, Out), "thread 0 on line 9");
}

#[test]
fn a_warp_stops_where_its_followed_thread_is_masked_off() {
    start(exchange());
    lines(Forward, Over, Unit::Warp, 1);
    let here = go(Move::Step(Forward, Over, Unit::Warp));
    assert_eq!((place(&here), here.status), ("thread 0 on line 11".into(), ThreadStatus::MaskedOff));
    assert_eq!(here.table.rows[1].status, ThreadStatus::Running);
    assert_eq!(lines(Forward, Over, Unit::Warp, 3), [13, 14, 15]);
    assert_eq!(lines(Back, Over, Unit::Warp, 3), [14, 13, 11]);
}

#[test]
fn a_workgroup_step_follows_whichever_warp_runs() {
    start(exchange());
    go(Move::Line(Forward, line(14)));
    let here = go(Move::Step(Forward, Into, Unit::Workgroup));
    assert_eq!(place(&here), "thread 32 on line 9");
    let marks: Vec<_> =
        here.warps.iter().map(|mark| (mark.line.number, mark.status, mark.warps.clone())).collect();
    assert_eq!(marks, [(14, ThreadStatus::AtBarrier, vec![0]), (9, ThreadStatus::Running, vec![1])]);
    assert_eq!(place(&go(Move::Step(Back, Into, Unit::Workgroup))), "thread 0 on line 14");
}

#[test]
fn a_waiting_thread_steps_past_the_line_that_it_shows() {
    start(exchange());
    assert_eq!(place(&go(Move::Follow(40))), "thread 40 on line 9");
    assert_eq!(step(Forward, Over), "thread 40 on line 10");
    assert_eq!(value("v"), "80");
}

#[test]
fn barriers_groups_and_lines_are_found_both_ways() {
    start(exchange());
    let first = go(Move::Barrier(Forward));
    assert_eq!((place(&first), first.status), ("thread 0 on line 14".into(), ThreadStatus::AtBarrier));
    assert_eq!(place(&go(Move::Barrier(Forward))), "thread 96 on line 14");
    assert_eq!(message(Move::Barrier(Forward)), "there is no barrier after this step");
    assert_eq!(place(&go(Move::Workgroup(Back))), "thread 64 on line 9");
    assert_eq!(go(Move::Barrier(Back)).point.position, first.point.position);
    assert_eq!(place(&go(Move::Workgroup(Back))), "thread 0 on line 9");
    assert_eq!(place(&go(Move::Line(Forward, line(11)))), "thread 1 on line 11");
    assert_eq!(place(&go(Move::Line(Back, line(3)))), "thread 1 on line 4");
    assert_eq!(place(&go(Move::Workgroup(Forward))), "thread 64 on line 9");
}

#[test]
fn a_finished_thread_hands_over_to_the_next() {
    start(exchange());
    go(Move::Line(Forward, line(15)));
    assert_eq!(
        message(Move::Step(Forward, Over, Unit::Thread)),
        "thread 0 has finished; now following thread 32"
    );
}

#[test]
fn a_script_steps_from_the_host_into_a_dispatch_and_out() {
    let script = "public class A : Script {
        uint[] values = new uint[8];
        [Kernel(4)] void Fill(uint i) {
            values[i] = i + 1;
        }
        void Start() {
            uint n = 8;
            Dispatch(Fill, n);
            Print(values[7]);
            Print(n);
        }
    }";
    start(Project::single("a.cs", script));
    go(Move::Seek(0));
    assert_eq!(place(&go(Move::Line(Forward, line(8)))), "the CPU on line 8");
    let inside = go(Move::Step(Forward, Into, Unit::Thread));
    let calls: Vec<_> = inside.calls.iter().map(|call| (call.function.as_str(), call.line.number)).collect();
    assert_eq!(calls, [("Fill", 4), ("Start", 8)]);
    assert_eq!(step(Forward, Out), "the CPU on line 9");
    assert_eq!(step(Back, Over), "the CPU on line 8");
    assert_eq!(step(Forward, Over), "the CPU on line 9");
    assert_eq!(go(Move::Step(Forward, Over, Unit::Thread)).log, ["8"]);
    assert!(go(Move::Step(Back, Over, Unit::Thread)).log.is_empty());
    assert_eq!(step(Back, Into), "thread 4 on line 4");
    assert_eq!(step(Back, Out), "the CPU on line 8");
}

#[test]
fn assembly_steps_by_instruction_thread_and_cycle() {
    start(sort());
    assert_eq!(lines(Forward, Into, Unit::Instruction, 6), [8, 9, 10, 12, 13, 7]);
    assert_eq!(value("thread"), "1");
    assert_eq!(lines(Forward, Into, Unit::Thread, 6), [8, 9, 10, 12, 13, 14]);
    let cycle = |direction| go(Move::Step(direction, Into, Unit::Cycle)).point;
    assert_eq!(cycle(Back).position, 16 * 6, "from inside a cycle to its start");
    assert_eq!(value("memory[0] < memory[1] && r2 == 2"), "true");
    assert_eq!(cycle(Forward).cycle, Some(2));
    assert_eq!([cycle(Back).position, cycle(Back).position], [16 * 6, 0]);
}

#[test]
fn breakpoints_take_conditions_and_threads_and_work_backward() {
    start(exchange());
    let visit = |direction, stops: &Stops| place_after(Move::Continue(direction), stops);
    let plain = breakpoint(11, "", "");
    assert_eq!(
        [(); 3].map(|()| visit(Forward, &plain)),
        [1, 33, 65].map(|thread| format!("thread {thread} on line 11"))
    );
    assert_eq!(visit(Back, &plain), "thread 33 on line 11");
    assert_eq!(visit(Forward, &breakpoint(13, "v == 1000 + 2 * 71", "")), "thread 71 on line 13");
    assert_eq!(visit(Back, &breakpoint(13, "t % 2 == 0", "7, 41-50")), "thread 42 on line 13");
    assert_eq!(visit(Forward, &breakpoint(12, "", "(100, 0)")), "thread 100 on line 13");
    assert_eq!(visit(Forward, &breakpoint(11, "", "126")), "the end");

    let complaint = |stops| message_of(go_with(Move::Open, &stops));
    assert_eq!(
        complaint(breakpoint(13, "tiles[t] > 1", "")),
        "the condition on line 13 fails for thread 0: `tiles` is not in scope here; did you mean `tile`?"
    );
    assert_eq!(
        complaint(breakpoint(13, "v = 1", "")),
        "the breakpoint on line 13 is wrong: `=` would assign; compare with `==`"
    );
    assert!(complaint(breakpoint(13, "", "9-3")).contains("is not a list of threads"));
}

#[test]
fn every_stop_has_a_reason_that_a_program_can_read() {
    start(exchange());
    let reason = |to, stops: &Stops| {
        let (arrival, _) = go_with(to, stops);
        arrival.reason
    };
    let none = Stops::default();
    assert_eq!(reason(Move::Step(Back, Into, Unit::Thread), &none), StopReason::StartOfRecording);
    assert_eq!(reason(Move::Barrier(Forward), &none), StopReason::Reached);
    assert_eq!(reason(Move::Writer(cell("tile[3]")), &none), StopReason::Watchpoint);
    assert_eq!(reason(Move::Continue(Forward), &breakpoint(15, "", "")), StopReason::Breakpoint);
    assert_eq!(reason(Move::Continue(Forward), &breakpoint(15, "v = 1", "")), StopReason::Refused);
    assert_eq!(reason(Move::Fault(Forward), &none), StopReason::NotFound);
    assert_eq!(reason(Move::Continue(Forward), &none), StopReason::EndOfRun);
}

#[test]
fn play_stops_at_a_breakpoint() {
    start(racy_sum());
    let stops = breakpoint(18, "stride == 64", "");
    let halts_within = |turns| {
        let (arrival, _) = go_with(Move::Play(Forward, turns), &stops);
        arrival.halts()
    };
    assert!(!halts_within(3));
    assert!(halts_within(10_000));
    assert_eq!(value("stride"), "64");
}

#[test]
fn any_thread_of_a_large_launch_is_reached_by_its_id() {
    let shader =
        "@compute @workgroup_size(16, 16) fn main(@builtin(global_invocation_id) id: vec3u) { _ = id.x; }";
    start(Project::single("a.wgsl", shader).with_launch(r#"{"dispatches": [{"workgroups": [64, 64, 1]}]}"#));
    for id in ["1000, 1001", "3, 500"] {
        go(Move::FollowId(format!("({id})")));
        assert_eq!(value("id.xy"), format!("({id})"));
    }
    assert_eq!(message(Move::FollowId("1024".into())), "`main` has no thread 1024: its last is (1023, 1023)");
}

#[test]
fn the_first_nan_is_found_whether_made_or_brought() {
    let shader = "@group(0) @binding(0) var<storage, read_write> data: array<f32, 64>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32) {
            let x = data[t];
            data[t] = x / (f32(t) - 40.0);
        }";
    start(wgsl(shader, 1));
    go(Move::Seek(u64::MAX));
    let (arrival, here) = go_with(Move::Nan(Forward), &Stops::default());
    assert_eq!(place(&here), "thread 40 on line 4");
    assert_eq!(arrival.reason, StopReason::Fault);
    assert!(arrival.message.unwrap().contains("NaN"));

    let data: Vec<_> = (0..64).map(|index| if index == 7 { f32::NAN } else { 1.0 }.to_bits()).collect();
    start(
        Project::single("a.wgsl", shader)
            .with_launch(&format!(r#"{{"buffers": {{"data": {{"u32": {data:?}}}}}}}"#)),
    );
    assert_eq!(message(Move::Nan(Forward)), "thread 7 reads a NaN from `data[7]`");
    start(exchange());
    assert_eq!(message(Move::Nan(Forward)), "no kernel makes or reads a NaN in this run");
}
