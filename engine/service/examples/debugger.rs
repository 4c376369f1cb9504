//! What time travel costs: `cargo run --release -p warpscope-service --example debugger`.
//!
//! Each workload runs about 100 million thread-steps, and then ten times as many.

use std::time::Instant;

use pollster::block_on;
use warpscope_base::machine::{Pause, Until};
use warpscope_base::source::{Project, Sources};
use warpscope_debug::Debugger;
use warpscope_debug::chart::{Request, View, Window};
use warpscope_debug::stepping::{Depth, Direction, Move, Unit};
use warpscope_debug::stops::Stops;
use warpscope_debug::tape::{CHECKPOINT_BYTES, Tape, Unpaced};
use warpscope_service::Service;

const ROUNDS: usize = 3;
const SEEKS: usize = 100;
/// Between two looks at the size of the history.
const TURNS_PER_SAMPLE: u64 = 16_384;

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

/// The best times of several rounds, and the tape of the last.
struct Recorded {
    plain_ms: f64,
    recording_ms: f64,
    steps: u64,
    peak_bytes: usize,
    tape: Tape,
}

fn record(project: &Project, rounds: usize) -> Recorded {
    let mut service = Service::native();
    let mut new_machine = || block_on(service.machine(&project.clone().into())).unwrap();
    let [mut plain_ms, mut recording_ms] = [f64::MAX; 2];
    let mut steps = 0;
    let mut peak_bytes = 0;
    let mut last_tape = None;
    for _ in 0..rounds {
        // Saved pages are counted across all tapes, so the last round's go first.
        drop(last_tape.take());

        let mut machine = new_machine();
        plain_ms =
            plain_ms.min(milliseconds(|| assert_eq!(machine.run(Until::END, &mut ()), Pause::Finished)));
        steps = machine.clock().steps;

        let machine = new_machine();
        recording_ms = recording_ms.min(milliseconds(|| {
            let mut tape = block_on(Tape::new(machine, CHECKPOINT_BYTES, [].into(), &mut Unpaced)).unwrap();
            while !tape.is_at_end() {
                block_on(tape.play(tape.position() + TURNS_PER_SAMPLE, &mut (), &mut Unpaced)).unwrap();
                peak_bytes = peak_bytes.max(tape.bytes());
            }
            last_tape = Some(tape);
        }));
    }
    Recorded { plain_ms, recording_ms, steps, peak_bytes, tape: last_tape.unwrap() }
}

/// As the page asks it: the move, and all that is shown after it.
fn move_ms(debugger: &mut Debugger, to: &Move) -> f64 {
    milliseconds(|| {
        block_on(debugger.go(to, &Stops::default(), &mut Unpaced)).unwrap();
        block_on(debugger.inspect(0, &[], &mut Unpaced)).unwrap();
    })
}

fn timeline_ms(debugger: &mut Debugger, window: Option<Window>) -> f64 {
    let request = Request { view: View::Lines, window, by_cycle: false };
    milliseconds(|| {
        block_on(debugger.chart(&request, &mut Unpaced)).unwrap();
    })
}

fn measure(name: &str, project: &Project, rounds: usize) {
    let Recorded { plain_ms, recording_ms, steps, mut peak_bytes, tape } = record(project, rounds);
    let length = tape.recorded();
    let mut debugger = Debugger::new(tape, Sources::new(project), std::rc::Rc::new(()));

    let mut random = fastrand::Rng::with_seed(1);
    let mut seeks = Vec::new();
    let mut steps_back = Vec::new();
    for _ in 0..SEEKS {
        seeks.push(move_ms(&mut debugger, &Move::Seek(random.u64(..length))));
        peak_bytes = peak_bytes.max(debugger.tape().bytes());
        steps_back.push(move_ms(&mut debugger, &Move::Step(Direction::Back, Depth::Into, Unit::Thread)));
        peak_bytes = peak_bytes.max(debugger.tape().bytes());
    }

    let widest_window = Window { x: length / 2..length / 2 + 190_000, ..Window::ALL };
    let workgroup = timeline_ms(&mut debugger, None);
    let widest = timeline_ms(&mut debugger, Some(widest_window));
    let whole = timeline_ms(&mut debugger, Some(Window::ALL));

    println!("{name}: {} million thread-steps", steps / 1_000_000);
    println!("  recording   {:.2} times the unrecorded {plain_ms:.0} ms", recording_ms / plain_ms);
    println!("  history     {} MiB at its peak", peak_bytes >> 20);
    println!("  seek        {}", spread(seeks));
    println!("  step back   {}", spread(steps_back));
    println!(
        "  timeline    {workgroup:.0} ms a workgroup, {widest:.0} ms the widest replay, {whole:.0} ms the whole run"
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
