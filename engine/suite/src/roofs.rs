//! The device's limits, and the costs of the script language and of a launch.

use crate::{Input, Workload, close, floats, input, random_floats};

/// As in arithmetic.cs.
const ROUNDS: i32 = 128;
const CHAINS: u32 = 16;
const STEPS_PER_ROUND: i32 = 4;

pub const ARITHMETIC: Workload = Workload {
    name: "arithmetic",
    script: include_str!("../../../shaders/bench/arithmetic.cs"),
    methods: &[("Peak", "peak")],
    sizes: &[1 << 8, 1 << 11, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22],
    describe: |n| format!("{n} threads"),
    formula: "2 × 8192 multiply-adds a thread; 4n bytes",
    work: |n| {
        (2.0 * f64::from(ROUNDS * STEPS_PER_ROUND) * f64::from(CHAINS) * f64::from(n), 4.0 * f64::from(n))
    },
    inputs: |_| Vec::new(),
    cpu: None,
    verify: |n, _, output| {
        // Each chain is x = x * a + b, which has a closed form.
        let (a, b) = (f64::from(0.999f32), 0.25);
        let decay = a.powi(ROUNDS * STEPS_PER_ROUND);
        let chain = |start: u32| f64::from(start) * decay + b * (1.0 - decay) / (1.0 - a);
        let sums: Vec<f64> =
            (0..256).map(|thread| (0..CHAINS).map(|index| chain(thread + index)).sum()).collect();
        let is_right = |(got, want): (&f32, &f64)| close((*got).into(), *want, want * 1e-4);
        output.len() == n as usize && floats(output).iter().zip(sums.iter().cycle()).all(is_right)
    },
};

pub const BANDWIDTH: Workload = Workload {
    name: "bandwidth",
    script: include_str!("../../../shaders/bench/bandwidth.cs"),
    methods: &[("Peak", "peak")],
    sizes: &[1 << 16, 1 << 19, 1 << 22, 1 << 24, 1 << 26],
    describe: |n| format!("{} KiB", n / 256),
    formula: "n additions; 4n bytes read and n/8 written",
    work: |n| (n.into(), 4.125 * f64::from(n)),
    inputs: |n| vec![("values", random_floats(1, n))],
    cpu: None,
    verify: |n, inputs, output| {
        // As in bandwidth.cs: each thread of a group of 256 sums eight vectors of four floats, a group's width apart.
        let values = floats(input(inputs, "values"));
        let is_right = |(thread, got): (usize, &f32)| {
            let first = thread / 256 * 2048 + thread % 256;
            let read = (0..8).flat_map(|round| &values[(first + round * 256) * 4..][..4]);
            close((*got).into(), read.map(|&value| f64::from(value)).sum(), 1e-4)
        };
        output.len() == n as usize / 32 && floats(output).iter().enumerate().all(is_right)
    },
};

/// The twin of overhead.cs.
pub const HAND_WRITTEN_WGSL: &str = include_str!("../../../shaders/bench/overhead.wgsl");

pub const SCRIPT_OVERHEAD: Workload = Workload {
    name: "overhead",
    script: include_str!("../../../shaders/bench/overhead.cs"),
    methods: &[("Multiply", "script")],
    sizes: &[32, 64, 128, 256, 512, 1024, 2048],
    cpu: None,
    ..crate::matrices::MATRIX_PRODUCT
};

pub const LAUNCHES: Workload = Workload {
    name: "launches",
    script: include_str!("../../../shaders/bench/launches.cs"),
    methods: &[("Launch", "one submit"), ("Launch", "a submit each")],
    sizes: &[1000],
    describe: |n| format!("{n} launches of 64 threads"),
    formula: "wall time from the first launch to the end of the last",
    work: |_| (0.0, 0.0),
    inputs: |_| Vec::<Input>::new(),
    cpu: None,
    verify: |n, _, output| output.len() == 64 && output.iter().all(|&sum| sum == n * (n - 1) / 2),
};
