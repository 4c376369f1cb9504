//! What time travel costs: `cargo run --release -p warpscope-service --example debugger`.
//!
//! Each workload runs about 100 million thread-steps, and then ten times as many.

use std::time::Instant;

use pollster::block_on;
use warpscope_base::machine::Until;
use warpscope_base::source::{Project, Sources};
use warpscope_debug::Debugger;
use warpscope_debug::chart::{Request, View, Window};
use warpscope_debug::stepping::{Depth, Direction, Move, Unit};
use warpscope_debug::stops::Stops;
use warpscope_debug::tape::{CHECKPOINT_BYTES, Tape, Unpaced};
use warpscope_service::Service;

const ROUNDS: usize = 3;
const SEEKS: usize = 100;

/// Barriers and workgroup memory, in 65,536 threads.
const REDUCE: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<u32, 65536>;
var<workgroup> tile: array<u32, 256>;
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
    tile[t] = data[id.x] + t;
    workgroupBarrier();
    for (var stride = 128u; stride > 0u; stride /= 2u) {
        if t < stride { tile[t] += tile[t + stride]; }
        workgroupBarrier();
    }
    data[id.x] = tile[0] ^ tile[t];
}";

/// Rewrites all of 16 MiB in each launch, so that no two checkpoints share a page for long.
const REWRITE: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<u32, 4194304>;
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let old = data[id.x];
    let mixed = old * 1664525u + id.x;
    data[id.x] = mixed ^ (mixed >> 7u);
}";

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn spread(mut times: Vec<f64>) -> String {
    times.sort_by(f64::total_cmp);
    format!("median {:.1} ms, worst {:.1} ms", times[times.len() / 2], times[times.len() - 1])
}

fn measure(name: &str, project: &Project, rounds: usize) {
    let mut service = Service::native();
    let (mut plain, mut recording, mut steps, mut peak, mut kept) = (f64::MAX, f64::MAX, 0, 0, None);
    for _ in 0..rounds {
        drop(kept.take());
        let mut machine = block_on(service.machine(&project.clone().into())).unwrap();
        plain = plain.min(milliseconds(|| _ = machine.run(Until::END, &mut ())));
        steps = machine.clock().steps;
        let machine = block_on(service.machine(&project.clone().into())).unwrap();
        recording = recording.min(milliseconds(|| {
            let mut tape = block_on(Tape::new(machine, CHECKPOINT_BYTES, &mut Unpaced)).unwrap();
            while !tape.is_at_end() {
                block_on(tape.play(tape.position() + 16_384, &mut (), &mut Unpaced)).unwrap();
                peak = peak.max(tape.bytes());
            }
            kept = Some(tape);
        }));
    }
    let mut debugger = Debugger::new(kept.unwrap(), Sources::new(project), std::rc::Rc::new(()));
    let (length, mut random) = (debugger.tape().recorded(), fastrand::Rng::with_seed(1));
    let (mut seeks, mut backs) = (Vec::new(), Vec::new());
    for _ in 0..SEEKS {
        let back = Move::Step(Direction::Back, Depth::Into, Unit::Thread);
        for (to, times) in [(Move::Seek(random.u64(..length)), &mut seeks), (back, &mut backs)] {
            // As the page asks it: the move, and all that is shown after it.
            times.push(milliseconds(|| {
                block_on(debugger.go(&to, &Stops::default(), &mut Unpaced)).unwrap();
                block_on(debugger.inspect(0, &[], &mut Unpaced)).unwrap();
            }));
            peak = peak.max(debugger.tape().bytes());
        }
    }
    let mut chart = |window| {
        let request = Request { view: View::Lines, window, by_cycle: false };
        milliseconds(|| _ = block_on(debugger.chart(&request, &mut Unpaced)).unwrap())
    };
    let widest_replay = Window { x: length / 2..length / 2 + 190_000, ..Window::ALL };
    let charts = [None, Some(widest_replay), Some(Window::ALL)].map(&mut chart);
    println!("{name}: {} million thread-steps", steps / 1_000_000);
    println!("  recording   {:.2} times the unrecorded {plain:.0} ms", recording / plain);
    println!("  history     {} MiB at its peak", peak >> 20);
    println!("  seek        {}", spread(seeks));
    println!("  step back   {}", spread(backs));
    println!(
        "  timeline    {:.0} ms a workgroup, {:.0} ms the widest replay, {:.0} ms the whole run",
        charts[0], charts[1], charts[2]
    );
}

fn main() {
    for (name, shader, groups, launches) in [("reduce", REDUCE, 256, 41), ("rewrite", REWRITE, 16_384, 8)] {
        for (times, rounds) in [(1, ROUNDS), (10, 1)] {
            let launch = format!(
                r#"{{"dispatches": [{{"workgroups": [{groups}, 1, 1], "repeat": {}}}]}}"#,
                launches * times
            );
            measure(name, &Project::single("bench.wgsl", shader).with_launch(&launch), rounds);
        }
    }
}
