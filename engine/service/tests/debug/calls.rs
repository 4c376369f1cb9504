//! Steps over calls that hold a breakpoint, and the names that conditions and watches know.

use warpscope_base::source::{FileId, Project, Span};
use warpscope_protocol::debug::Direction::{Back, Forward};
use warpscope_protocol::debug::{Breakpoint, Depth, Hover, Move, Stops, Unit};

use super::{go, line, place, place_after, start, value, wgsl};
use crate::support::ask;

const SCRIPT: &str = "enum Mode { Slow, Fast }
static class Limits { public const float Half = 0.5f; }
class A : Script {
    const int Bias = 7, Unused = 12;
    public Mode mode = Mode.Fast;
    int[] result = new int[128];
    int Square(int x) {
        int y = x * x;
        return y;
    }
    int Poly(int x) {
        const int Bias = 100;
        int a = x + Bias;
        return Square(a);
    }
    [Kernel(64)] void Work(int i) {
        int p = Poly(i);
        result[i] = p + Bias;
    }
    void Start() => Dispatch(Work, 128);
}";

fn breaking_at(number: u32, condition: &str) -> Stops {
    let breakpoint = Breakpoint { condition: condition.into(), ..Breakpoint::at(line(number)) };
    Stops { breakpoints: vec![breakpoint], watchpoints: Vec::new() }
}

#[test]
fn step_over_and_step_out_stop_at_a_breakpoint_inside_the_call() {
    start(Project::single("a.cs", SCRIPT));
    let stops = breaking_at(9, "");
    let step = |direction, depth| place_after(Move::Step(direction, depth, Unit::Thread), &stops);
    assert_eq!(step(Forward, Depth::Over), "thread 0 on line 9");
    assert_eq!(place(&go(Move::Line(Back, line(13)))), "thread 0 on line 13");
    assert_eq!(step(Forward, Depth::Out), "thread 0 on line 9");
    assert_eq!(place(&go(Move::Line(Forward, line(18)))), "thread 0 on line 18");
    assert_eq!(step(Back, Depth::Over), "thread 0 on line 9");
    go(Move::Line(Back, line(17)));
    assert_eq!(step(Forward, Depth::Out), "thread 0 on line 9", "out of the kernel, too");
    go(Move::Line(Forward, line(18)));
    assert_eq!(
        step(Forward, Depth::Out),
        "the end",
        "another thread's breakpoint does not end this one's step"
    );
}

#[test]
fn a_script_s_conditions_know_its_constants_enums_and_group() {
    start(Project::single("a.cs", SCRIPT));
    let values = [
        "Bias",
        "Unused",
        "A.Bias",
        "Limits.Half",
        "Mode.Fast",
        "mode == Mode.Fast",
        "Group.Size.x",
        "Group.Count",
    ];
    assert_eq!(values.map(value), ["7", "12", "7", "0.5", "Fast", "true", "64", "(2, 1, 1)"]);
    let stops = breaking_at(18, "i == Group.Size.x + Bias && mode != Mode.Slow");
    assert_eq!(place_after(Move::Continue(Forward), &stops), "thread 71 on line 18");
    go(Move::Line(Back, line(14)));
    assert_eq!(value("Bias"), "100", "a local constant hides the class's");
}

#[test]
fn a_shader_s_conditions_know_its_constants_and_overrides() {
    let shader = "@group(0) @binding(0) var<storage, read_write> result: array<i32, 64>;
        const BIAS = 7; const HALF = 0.5; const TAPS = array(1u, 2u, 4u);
        override SCALE: i32 = 3; override TWICE: i32 = 2 * SCALE;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32) {
            const NEAR = BIAS + 1;
            result[t] = NEAR * SCALE;
        }";
    let mut project = wgsl(shader, 1);
    project.launch.text = project.launch.text.replacen('{', r#"{"overrides": {"SCALE": 5}, "#, 1);
    start(project);
    let values = ["BIAS", "HALF", "TAPS[2]", "SCALE", "TWICE", "NEAR", "num_workgroups.x"];
    assert_eq!(values.map(value), ["7", "0.5", "4", "5", "10", "8", "1"]);
}

#[test]
fn a_hover_is_read_in_the_call_of_its_own_function() {
    start(Project::single("a.cs", &SCRIPT.replace("Square(a)", "Square(a + 1)")));
    let hover = |before: &str| {
        let at = SCRIPT.replace("Square(a)", "Square(a + 1)").find(before).unwrap() + before.len();
        ask(Hover { frame: 0, at: Span::new(FileId::MAIN, at..at) }).unwrap()
    };
    assert_eq!(hover("int a = "), None, "nobody is in `Poly` yet");
    go(Move::Line(Forward, line(9)));
    assert_eq!(hover("int y = ").unwrap(), "`x = 101` in thread 0");
    assert_eq!(hover("int a = ").unwrap(), "`x = 0` in thread 0");
    assert_eq!(hover("int a = x + ").unwrap(), "`Bias = 100` in thread 0");
    assert_eq!(hover("= p + ").unwrap(), "`Bias = 7` in thread 0");
}
