//! Whether compiling takes time in proportion to a shader's size: `cargo xtask bench compile-time`.
//!
//! It times all that `warpscope run` does, from the text to the report, with one thread in each dispatch.

use std::time::Instant;

use pollster::block_on;
use serde_json::json;
use warpscope_base::source::Project;
use warpscope_protocol::run::{Device, Run};
use warpscope_service::Service;

const ROUNDS: usize = 5;
const GROWTH: usize = 4;

struct Case {
    name: &'static str,
    smaller_size: usize,
    make: fn(usize) -> Project,
}

const CASES: [Case; 6] = [
    Case { name: "assignments", smaller_size: 3000, make: assignments },
    Case { name: "lets, each from the last", smaller_size: 3000, make: lets },
    Case { name: "branches in a loop", smaller_size: 3000, make: branches },
    Case { name: "functions, each called once", smaller_size: 3000, make: functions },
    Case { name: "statements of a script's kernel", smaller_size: 3000, make: script_statements },
    Case { name: "entry points, each dispatched", smaller_size: 100, make: entry_points },
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn entry_point(index: usize, body: &str) -> String {
    format!("@compute @workgroup_size(1) fn entry{index}() {{ var x = data[0];\n{body} data[1] = x; }}")
}

fn shader(declarations: &str, entry_points: usize) -> Project {
    let text = format!("@group(0) @binding(0) var<storage, read_write> data: array<u32, 2>;\n{declarations}");
    let dispatch = |index| json!({ "entry": format!("entry{index}"), "workgroups": [1] });
    let launch = json!({ "dispatches": (0..entry_points).map(dispatch).collect::<Vec<_>>() });
    Project::single("a.wgsl", &text).with_launch(&launch.to_string())
}

fn assignments(count: usize) -> Project {
    shader(&entry_point(0, &lines(count, |index| format!("x = x * 3u + {index}u;"))), 1)
}

fn lets(count: usize) -> Project {
    let chain = lines(count, |index| format!("let v{} = v{index} * 3u + 1u;", index + 1));
    shader(&entry_point(0, &format!("let v0 = x; {chain} x = v{count};")), 1)
}

fn branches(count: usize) -> Project {
    let body = lines(count, |index| format!("if x > {index}u {{ x += round; }}"));
    shader(&entry_point(0, &format!("for (var round = 0u; round < 2u; round++) {{ {body} }}")), 1)
}

fn functions(count: usize) -> Project {
    let declared = lines(count, |index| format!("fn add{index}(x: u32) -> u32 {{ return x + {index}u; }}"));
    shader(&(declared + &entry_point(0, &lines(count, |index| format!("x = add{index}(x);")))), 1)
}

fn script_statements(count: usize) -> Project {
    let body = lines(count, |index| format!("x = x * 3 + {index};"));
    let text = format!(
        "class A : Script {{
            uint[] data = new uint[1];
            [Kernel(1)] void Churn(uint i) {{ uint x = data[i]; {body} data[i] = x; }}
            void Start() => Dispatch(Churn, 1);
        }}"
    );
    Project::single("a.cs", &text)
}

fn entry_points(count: usize) -> Project {
    let body = lines(10, |index| format!("x = x * 3u + {index}u;"));
    shader(&lines(count, |index| entry_point(index, &body)), count)
}

/// In seconds. Each round has a thread of its own, since a thread remembers the shaders that it has checked.
fn quickest(case: &Case, size: usize) -> f64 {
    let make = case.make;
    let round = move || {
        let run = Run { recording: make(size).into(), device: Device::Simulator, ..Run::default() };
        let start = Instant::now();
        let report = block_on(Service::native().ask(run)).expect("it compiles");
        assert_eq!(report.findings, []);
        start.elapsed().as_secs_f64()
    };
    let rounds = (0..ROUNDS).map(|_| std::thread::spawn(round).join().expect("it runs"));
    rounds.fold(f64::INFINITY, f64::min)
}

fn main() {
    println!("from a size to {GROWTH} times that");
    for case in &CASES {
        let smaller = quickest(case, case.smaller_size);
        let larger = quickest(case, GROWTH * case.smaller_size);
        println!(
            "{:>5} {:<32} {:>8.1} ms   x{:>4.1} to {:>8.1} ms",
            case.smaller_size,
            case.name,
            smaller * 1e3,
            larger / smaller,
            larger * 1e3,
        );
    }
}
