//! What checking costs, against a plain run and against Oclgrind:
//! `cargo run --release -p warpscope-service --example check-cost`.
//!
//! Each figure is the best of several interleaved runs. It needs `oclgrind-kernel` on the PATH.

use std::process::Command;
use std::time::Instant;

use serde_json::json;
use warpscope_base::source::Project;
use warpscope_protocol::check::Check;
use warpscope_protocol::run::{ReadOutput, Run};
use warpscope_service::Service;

const ROUNDS: usize = 5;
const SIDE: usize = 128;

fn case(name: &str, launch: &str) -> Project {
    let read = |file| {
        std::fs::read_to_string(format!("{}/../../tests/cases/speed/{file}", env!("CARGO_MANIFEST_DIR")))
            .unwrap()
    };
    Project::single("case.wgsl", &read(format!("{name}.wgsl")))
        .with_launch(&read(format!("{name}{launch}.json")))
}

fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

fn check(service: &mut Service, project: &Project, is_quick: bool) -> (f64, u64) {
    let question = Check { recording: project.clone().into(), is_quick, ..Check::default() };
    let (time, report) = seconds(|| pollster::block_on(service.ask(question)).unwrap());
    assert!(!report.run.findings.iter().any(|it| it.is_error()));
    (time, report.shadow_bytes)
}

fn against_run() {
    println!("workload            run (s)  races and bounds  every check  shadow (MiB)");
    for name in ["vector-add", "matmul-tiled", "reduce-tree", "collatz", "histogram-atomic"] {
        let (project, mut service) = (case(name, ".large"), Service::native());
        let (mut best, mut shadow) = ([f64::MAX; 3], 0);
        for _ in 0..3 {
            let question = Run { recording: project.clone().into(), ..Run::default() };
            let run = seconds(|| pollster::block_on(service.ask(question)).unwrap()).0;
            let (quick, full) = (check(&mut service, &project, true), check(&mut service, &project, false));
            (best, shadow) = ([best[0].min(run), best[1].min(quick.0), best[2].min(full.0)], quick.1);
        }
        let [run, quick, full] = best;
        println!(
            "{name:<18} {run:>8.3} {:>16.1}x {:>11.1}x {:>13.1}",
            quick / run,
            full / run,
            shadow as f64 / f64::from(1 << 20)
        );
    }
}

fn shadow_growth() {
    let text = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] = 1u; }";
    println!("\nbuffer (KiB)  touched (KiB)  shadow (KiB)");
    for (kib, touched) in [(64, 64), (65_536, 64), (65_536, 1024)] {
        let launch = json!({ "buffers": { "data": { "bytes": kib * 1024 } }, "dispatches": [{ "workgroups": [touched] }] });
        let (_, shadow) = check(
            &mut Service::native(),
            &Project::single("a.wgsl", text).with_launch(&launch.to_string()),
            true,
        );
        println!("{kib:>12} {touched:>14} {:>13}", shadow / 1024);
    }
}

/// Oclgrind is timed as a whole process, so its start and its compiler are timed apart and taken off. Ours
/// stay in.
fn against_oclgrind() {
    let matrix = |wrap: usize, most: usize| {
        (0..SIDE * SIDE).map(|index| (index % wrap % most) as f32).collect::<Vec<_>>()
    };
    let (a, b, bytes) = (matrix(251, 13), matrix(241, 7), SIDE * SIDE * 4);
    let launch = json!({
        "buffers": { "a": { "f32": a }, "b": { "f32": b }, "c": { "bytes": bytes }, "check": { "bytes": 256 } },
        "dispatches": [{ "entry": "multiply", "workgroups": [SIDE / 8, SIDE / 8] }],
    });
    let project = case("matmul-tiled", "").with_launch(&launch.to_string());

    let oclgrind = |side: usize| {
        let list = |values: &[f32]| values.iter().map(f32::to_string).collect::<Vec<_>>().join(" ");
        let (kernel, file) = (
            concat!(env!("CARGO_MANIFEST_DIR"), "/examples/matmul-tiled.cl"),
            std::env::temp_dir().join(format!("warpscope-{}.sim", std::process::id())),
        );
        let arguments =
            format!("<size={bytes}> {}\n<size={bytes}> {}\n<size={bytes} fill=0 dump>", list(&a), list(&b));
        std::fs::write(&file, format!("{kernel}\nmultiply\n{side} {side} 1\n8 8 1\n{arguments}\n")).unwrap();
        let command = || {
            Command::new("oclgrind-kernel").args(["--data-races", "--num-threads", "1"]).arg(&file).output()
        };
        let (time, output) = seconds(|| command().expect("oclgrind-kernel is not on the PATH"));
        std::fs::remove_file(&file).unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let values = String::from_utf8_lossy(&output.stdout).into_owned();
        (time, values.lines().filter_map(|line| line.split_once(" = ")?.1.parse().ok()).collect::<Vec<f32>>())
    };

    let mut best = [f64::MAX; 3];
    for _ in 0..ROUNDS {
        let mut service = Service::native();
        let ((ours, _), (theirs, product), (start, _)) =
            (check(&mut service, &project, true), oclgrind(SIDE), oclgrind(8));
        let words =
            pollster::block_on(service.ask(ReadOutput { name: "c".into(), words: 0..u32::MAX })).unwrap().0;
        assert!(words.into_iter().map(f32::from_bits).eq(product), "the two products differ");
        best = [best[0].min(ours), best[1].min(theirs), best[2].min(start)];
    }
    let [ours, theirs, start] = best;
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
