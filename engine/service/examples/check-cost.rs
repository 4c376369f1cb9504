//! What checking costs, against a plain run and against Oclgrind:
//! `cargo run --release -p warpscope-service --example check-cost`.
//!
//! Each figure is the best of several interleaved runs. It needs `oclgrind-kernel` on the PATH.

use std::process::Command;
use std::time::Instant;

use pollster::block_on;
use serde_json::json;
use warpscope_base::finding::Finding;
use warpscope_base::source::Project;
use warpscope_protocol::check::Check;
use warpscope_protocol::run::{ReadOutput, Run};
use warpscope_protocol::wire::WordBlock;
use warpscope_service::Service;

const ROUNDS_AGAINST_RUN: usize = 3;
const ROUNDS_AGAINST_OCLGRIND: usize = 5;
/// Of the matrices that both tools multiply.
const SIDE: usize = 128;
const MATRIX_BYTES: usize = SIDE * SIDE * 4;
/// The side of a workgroup of the product.
const TILE: usize = 8;

/// One of the speed cases. `variant` picks its launch, as in `collatz.large.json`.
fn case(name: &str, variant: &str) -> Project {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases/speed");
    let shader = std::fs::read_to_string(format!("{folder}/{name}.wgsl")).unwrap();
    let launch = std::fs::read_to_string(format!("{folder}/{name}{variant}.json")).unwrap();
    Project::single("case.wgsl", &shader).with_launch(&launch)
}

fn run_seconds(service: &mut Service, project: &Project) -> f64 {
    let question = Run { recording: project.clone().into(), ..Run::default() };
    let start = Instant::now();
    block_on(service.ask(question)).unwrap();
    start.elapsed().as_secs_f64()
}

#[derive(PartialEq)]
enum Checks {
    RacesAndBounds,
    All,
}

struct CheckCost {
    seconds: f64,
    shadow_bytes: u64,
}

fn check(service: &mut Service, project: &Project, checks: Checks) -> CheckCost {
    let is_quick = checks == Checks::RacesAndBounds;
    let question = Check { recording: project.clone().into(), is_quick, ..Check::default() };
    let start = Instant::now();
    let report = block_on(service.ask(question)).unwrap();
    let seconds = start.elapsed().as_secs_f64();

    assert!(!report.run.findings.iter().any(Finding::is_error));
    CheckCost { seconds, shadow_bytes: report.shadow_bytes }
}

fn against_run() {
    println!("workload            run (s)  races and bounds  every check  shadow (MiB)");
    for name in ["vector-add", "matmul-tiled", "reduce-tree", "collatz", "histogram-atomic"] {
        let project = case(name, ".large");
        let mut service = Service::native();
        let [mut run, mut quick, mut full] = [f64::MAX; 3];
        let mut shadow_bytes = 0;
        for _ in 0..ROUNDS_AGAINST_RUN {
            run = run.min(run_seconds(&mut service, &project));
            let cost = check(&mut service, &project, Checks::RacesAndBounds);
            quick = quick.min(cost.seconds);
            shadow_bytes = cost.shadow_bytes;
            full = full.min(check(&mut service, &project, Checks::All).seconds);
        }
        let shadow_mib = shadow_bytes as f64 / f64::from(1 << 20);
        println!("{name:<18} {run:>8.3} {:>16.1}x {:>11.1}x {shadow_mib:>13.1}", quick / run, full / run);
    }
}

fn shadow_growth() {
    // Each workgroup touches one KiB.
    let shader = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] = 1u; }";
    println!("\nbuffer (KiB)  touched (KiB)  shadow (KiB)");
    for (buffer_kib, touched_kib) in [(64, 64), (65_536, 64), (65_536, 1024)] {
        let launch = json!({
            "buffers": { "data": { "bytes": buffer_kib * 1024 } },
            "dispatches": [{ "workgroups": [touched_kib] }],
        });
        let project = Project::single("a.wgsl", shader).with_launch(&launch.to_string());
        let cost = check(&mut Service::native(), &project, Checks::RacesAndBounds);
        println!("{buffer_kib:>12} {touched_kib:>14} {:>13}", cost.shadow_bytes / 1024);
    }
}

/// Small whole numbers, so that a product is exact in any order of summing.
fn matrix(period: usize, bound: usize) -> Vec<f32> {
    (0..SIDE * SIDE).map(|index| (index % period % bound) as f32).collect()
}

struct OclgrindRun {
    seconds: f64,
    product: Vec<f32>,
}

/// Multiplies two matrices, with `side` by `side` threads.
fn oclgrind(a: &[f32], b: &[f32], side: usize) -> OclgrindRun {
    let list = |values: &[f32]| values.iter().map(f32::to_string).collect::<Vec<_>>().join(" ");
    let kernel = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/matmul-tiled.cl");
    let arguments = format!(
        "<size={MATRIX_BYTES}> {}\n<size={MATRIX_BYTES}> {}\n<size={MATRIX_BYTES} fill=0 dump>",
        list(a),
        list(b)
    );
    let file = std::env::temp_dir().join(format!("warpscope-{}.sim", std::process::id()));
    std::fs::write(&file, format!("{kernel}\nmultiply\n{side} {side} 1\n{TILE} {TILE} 1\n{arguments}\n"))
        .unwrap();

    let start = Instant::now();
    let output = Command::new("oclgrind-kernel")
        .args(["--data-races", "--num-threads", "1"])
        .arg(&file)
        .output()
        .expect("oclgrind-kernel is not on the PATH");
    let seconds = start.elapsed().as_secs_f64();
    std::fs::remove_file(&file).unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );

    // It dumps a buffer as lines of `c[0] = 1`.
    let dump = String::from_utf8_lossy(&output.stdout);
    let values = dump.lines().filter_map(|line| line.split_once(" = "));
    OclgrindRun { seconds, product: values.filter_map(|(_, value)| value.parse().ok()).collect() }
}

/// Oclgrind is timed as a whole process, so its start and its compiler are timed apart and taken off. Ours
/// stay in.
fn against_oclgrind() {
    let a = matrix(251, 13);
    let b = matrix(241, 7);
    let launch = json!({
        "buffers": { "a": { "f32": a }, "b": { "f32": b }, "c": { "bytes": MATRIX_BYTES }, "check": { "bytes": 256 } },
        "dispatches": [{ "entry": "multiply", "workgroups": [SIDE / TILE, SIDE / TILE] }],
    });
    let project = case("matmul-tiled", "").with_launch(&launch.to_string());

    let [mut ours, mut theirs, mut start] = [f64::MAX; 3];
    for _ in 0..ROUNDS_AGAINST_OCLGRIND {
        let mut service = Service::native();
        ours = ours.min(check(&mut service, &project, Checks::RacesAndBounds).seconds);
        let whole = oclgrind(&a, &b, SIDE);
        theirs = theirs.min(whole.seconds);
        // One workgroup is next to no work.
        start = start.min(oclgrind(&a, &b, TILE).seconds);

        let WordBlock(words) =
            block_on(service.ask(ReadOutput { name: "c".into(), words: 0..u32::MAX })).unwrap();
        assert!(words.into_iter().map(f32::from_bits).eq(whole.product), "the two products differ");
    }
    println!(
        "\n{SIDE}x{SIDE} tiled product: {ours:.3} s here, {theirs:.2} s in Oclgrind, of which {start:.2} s is its start"
    );
    println!("{:.0} times as fast", (theirs - start) / ours);
}

fn main() {
    against_run();
    shadow_growth();
    against_oclgrind();
}
