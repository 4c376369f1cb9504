//! The debugger, through the questions that the page asks.

mod calls;
mod clicks;
mod expressions;
mod files;
mod memory;
mod objects;
mod pictures;
mod recordings;
mod stepping;
mod travel;
mod writers;

use crate::support::ask;
use warpscope_base::source::{FileId, Project};
use warpscope_launch::Recording;
use warpscope_protocol::debug::{
    Arrival, Cell, Entrance, Evaluated, Go, Inspect, Inspection, Line, Move, StartDebugging, Stops,
};

/// Two groups of two warps: a call, a branch, a barrier, and an exchange through workgroup memory.
const EXCHANGE: &str = "\
@group(0) @binding(0) var<storage, read_write> result: array<u32, 128>;
var<workgroup> tile: array<u32, 64>;
fn twice(x: u32) -> u32 {
    let y = x * 2u;
    return y;
}
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
    var v = twice(id.x);
    if t % 2u == 1u {
        v += 1000u;
    }
    tile[t] = v;
    workgroupBarrier();
    result[id.x] = tile[63u - t];
}";

fn wgsl(text: &str, groups: u32) -> Project {
    let launch = format!(r#"{{"dispatches": [{{"entry": "main", "workgroups": [{groups}, 1, 1]}}]}}"#);
    Project::single("a.wgsl", text).with_launch(&launch)
}

fn exchange() -> Project {
    wgsl(EXCHANGE, 2)
}

fn racy_sum() -> Project {
    Project::single("sum.cs", include_str!("../../../../tests/cases/script/group-sum-racy.cs"))
}

fn sort() -> Project {
    let data: Vec<u32> = (0..32).map(|index| (index * 13 + 20) % 32 + 1).collect();
    Project::single("sort.tgpu", include_str!("sort.tgpu"))
        .with_launch(&format!(r#"{{"threads": 16, "memory": 32, "args": [32], "data": {data:?}}}"#))
}

fn line(number: u32) -> Line {
    Line { file: FileId::MAIN, number }
}

fn start(project: Project) -> Inspection {
    ask(StartDebugging { recording: project.into(), ..StartDebugging::default() }).unwrap();
    go(Move::Open)
}

fn go_with(to: Move, stops: &Stops) -> (Arrival, Inspection) {
    ask(Go { to, stops: stops.clone(), watches: Vec::new() }).unwrap()
}

fn go(to: Move) -> Inspection {
    let (_, here) = go_with(to, &Stops::default());
    here
}

/// What a move says as it ends.
fn message(to: Move) -> String {
    message_of(go_with(to, &Stops::default()))
}

fn message_of((arrival, _): (Arrival, Inspection)) -> String {
    arrival.message.unwrap()
}

/// The [`place`] at which a move ends.
fn place_after(to: Move, stops: &Stops) -> String {
    let (_, here) = go_with(to, stops);
    place(&here)
}

/// "thread 3 on line 9".
fn place(here: &Inspection) -> String {
    here.calls.first().map_or("the end".into(), |call| format!("{} on line {}", here.who, call.line.number))
}

fn watch(expression: &str) -> Result<Evaluated, String> {
    ask(Inspect { frame: 0, watches: vec![expression.into()] }).unwrap().watches.remove(0)
}

/// An expression's value, or what is wrong with it.
fn value(expression: &str) -> String {
    watch(expression).map_or_else(|problem| problem, |found| found.value.to_string())
}

fn cell(expression: &str) -> Cell {
    watch(expression).unwrap().cell.unwrap()
}

/// "Who wrote this?", for an element of four bytes.
fn who_wrote(project: Project, array: &str, index: u32) -> (Arrival, Inspection) {
    let entrance = Entrance::Writer { output: array.into(), offset: index * 4, is_picked: false };
    enter(project.into(), entrance)
}

/// Starts a session at an entrance that is a move.
fn enter(recording: Recording, entrance: Entrance) -> (Arrival, Inspection) {
    let started = ask(StartDebugging { recording, entrance, ..StartDebugging::default() }).unwrap();
    (started.arrival.unwrap(), ask(Inspect::default()).unwrap())
}
