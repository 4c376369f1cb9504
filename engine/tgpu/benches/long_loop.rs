//! The `long-loop` case on the machine, beside the same loop in plain Rust.

use std::hint::black_box;
use std::rc::Rc;
use std::time::Instant;

use warpscope_base::machine::{Machine, Pause, Until};
use warpscope_base::source::{Project, Sources};
use warpscope_tgpu::{Config, TinyGpu, assemble};

const SOURCE: &str = include_str!("../../../tests/cases/tgpu/long-loop.tgpu");
const LAUNCH: &str = include_str!("../../../tests/cases/tgpu/long-loop.json");

/// Every thread takes one turn of the loop before any takes the next, as its `SYNC` demands.
fn plain(threads: usize, turns: i32) -> Vec<u32> {
    let mut memory = vec![0_i32; threads];
    let mut registers: Vec<[i32; 8]> =
        black_box((0..threads as i32).map(|id| [0, 0, 0, 0, 0, 0, 0, id]).collect());
    while registers[0][1] != turns {
        for r in &mut registers {
            r[2] = memory[r[7] as usize].wrapping_add(r[1]);
            memory[r[7] as usize] = r[2];
            r[3] = r[1].wrapping_mul(3);
            r[0] = r[0].wrapping_add(r[3]);
            r[1] += 1;
        }
    }
    black_box(registers);
    memory.into_iter().map(|value| value as u32).collect()
}

fn main() {
    let program = Rc::new(assemble(&Sources::new(&Project::single("long-loop.tgpu", SOURCE))).unwrap());
    let config = Rc::new(Config::from_json(&serde_json::from_str(LAUNCH).unwrap(), &program).unwrap());
    let mut best_machine = f64::INFINITY;
    let mut best_plain = f64::INFINITY;
    let mut steps = 0;
    for _ in 0..100 {
        let start = Instant::now();
        let mut gpu = TinyGpu::new(program.clone(), config.clone());
        assert_eq!(gpu.run(Until::END, &mut ()), Pause::Finished);
        best_machine = best_machine.min(start.elapsed().as_secs_f64());

        let start = Instant::now();
        let memory = plain(black_box(256), black_box(1000));
        best_plain = best_plain.min(start.elapsed().as_secs_f64());

        assert_eq!(gpu.read(gpu.regions()[0].region, 0), Some(&*memory));
        steps = gpu.clock().steps;
    }
    println!(
        "machine     {:.2} ms, {:.0} million thread-instructions a second",
        best_machine * 1e3,
        steps as f64 / best_machine / 1e6
    );
    println!("plain Rust  {:.2} ms", best_plain * 1e3);
    println!("ratio       {:.1}", best_machine / best_plain);
}
