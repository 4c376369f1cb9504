//! A WGSL program of several files is debugged on the lines that the user wrote.

use warpscope_base::source::{FileId, Project, SourceFile};
use warpscope_protocol::debug::Direction::Forward;
use warpscope_protocol::debug::{Breakpoint, Depth, Inspection, Line, Move, StopReason, Stops, Unit};

use super::{go, go_with, start, value};

const MAIN: &str = "\
import package::maths;
#define BUMP(x) x += 1u
@group(0) @binding(0) var<storage, read_write> out: array<u32, 1>;
fn scale() {}
@compute @workgroup_size(1) fn main() {
    var total = maths::total;
#ifdef NEVER
    total = 0u;
#endif
    BUMP(total);
    #include \"store.inc\"
}";
const MATHS: &str = "\
var<private> total = 20u;

fn scale(x: u32) -> u32 {
    @if(false) return x;
    return 2u * x;
}";

fn project() -> Project {
    let files = [("main.wesl", MAIN), ("maths.wesl", MATHS), ("store.inc", "out[0] = maths::scale(total);")];
    Project { files: files.map(|(name, text)| SourceFile::new(name, text)).into(), ..Project::default() }
}

fn place(here: &Inspection) -> (u16, u32) {
    (here.calls[0].line.file.0, here.calls[0].line.number)
}

#[test]
fn steps_go_through_macros_includes_and_modules() {
    assert_eq!(place(&start(project())), (0, 6));
    let places: Vec<_> = (0..3).map(|_| place(&go(Move::Step(Forward, Depth::Into, Unit::Thread)))).collect();
    assert_eq!(places, [(0, 10), (2, 1), (1, 5)]);
}

#[test]
fn a_breakpoint_in_a_module_shows_the_names_as_written() {
    start(project());
    assert_eq!(go(Move::Step(Forward, Depth::Over, Unit::Thread)).calls.len(), 1);
    assert_eq!(value("total"), "20");

    let line = Line { file: FileId(1), number: 5 };
    let breakpoint = Breakpoint { line, condition: "x == 21".into(), threads: String::new() };
    let stops = Stops { breakpoints: vec![breakpoint], watchpoints: Vec::new() };
    let (arrival, here) = go_with(Move::Continue(Forward), &stops);
    assert_eq!((arrival.reason, place(&here)), (StopReason::Breakpoint, (1, 5)));
    assert_eq!(here.calls.iter().map(|call| &*call.function).collect::<Vec<_>>(), ["scale", "main"]);
}
