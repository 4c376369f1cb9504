//! How long the model takes for 100,000 launches, beside 10,000 of the same kind.

use std::time::Instant;

use warpscope_queues::{Launch, PRESETS, Work, Workload, simulate};

fn best_seconds(workload: &Workload) -> f64 {
    let once = |_| {
        let start = Instant::now();
        assert_eq!(simulate(workload).map(|outcome| outcome.launches.len()), Ok(workload.launches.len()));
        start.elapsed().as_secs_f64()
    };
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}

fn main() {
    for preset in PRESETS {
        let [small, large] = [10_000, 100_000].map(|count| {
            let mut random = fastrand::Rng::with_seed(1);
            let launch = |_| {
                let (blocks, threads) = (random.u32(1..=64), 32 << random.u32(..=5));
                let work = Work::Kernel {
                    blocks,
                    threads,
                    shared_bytes: random.u32(..8192),
                    block_ms: random.f64(),
                };
                Launch::new("kernel", random.u32(..64), work)
            };
            best_seconds(&Workload {
                device: preset.device,
                queues: 32,
                launches: (0..count).map(launch).collect(),
            })
        });
        println!(
            "{:22} 100,000 launches in {:4.0} ms, {:.1} times as long as 10,000",
            preset.title,
            large * 1e3,
            large / small
        );
    }
}
