//! Reduce, prefix sum and sort.

use crate::{Cpu, TUNED_AND_NAIVE, Workload, close, floats, input, random_floats};

fn random_words(count: u32) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| random.u32(..)).collect()
}

pub const REDUCE: Workload = Workload {
    name: "reduce",
    script: include_str!("../../../shaders/bench/reduce.cs"),
    methods: TUNED_AND_NAIVE,
    sizes: &[1 << 14, 1 << 17, 1 << 20, 1 << 22, 1 << 24, 1 << 26],
    describe: |n| format!("{n} floats"),
    formula: "n operations; 4n bytes",
    work: |n| (n.into(), 4.0 * f64::from(n)),
    inputs: |n| vec![("values", random_floats(1, n))],
    cpu: Some(Cpu {
        run: |_, inputs| {
            // With 32 sums, so that the compiler may use vector instructions.
            let add = |sums: [f32; 32], next: &[f32; 32]| std::array::from_fn(|lane| sums[lane] + next[lane]);
            let (chunks, _) = floats(input(inputs, "values")).as_chunks();
            let sums = chunks.iter().fold([0.0; 32], add);
            vec![sums.iter().sum::<f32>().to_bits()]
        },
        largest: 1 << 26,
    }),
    verify: |n, inputs, output| {
        let want = floats(input(inputs, "values")).iter().map(|&value| f64::from(value)).sum();
        matches!(floats(output), [got] if close((*got).into(), want, 3e-5 * f64::from(n).sqrt()))
    },
};

pub const SCAN: Workload = Workload {
    name: "scan",
    script: include_str!("../../../shaders/bench/scan.cs"),
    methods: TUNED_AND_NAIVE,
    sizes: &[1 << 12, 1 << 15, 1 << 18, 1 << 20, 1 << 22, 1 << 24],
    describe: |n| format!("{n} integers"),
    formula: "n operations; 8n bytes",
    work: |n| (n.into(), 8.0 * f64::from(n)),
    inputs: |n| vec![("values", random_words(n))],
    cpu: Some(Cpu {
        run: |_, inputs| {
            let mut sum = 0u32;
            let exclusive_sum = |&value: &u32| {
                let before = sum;
                sum = sum.wrapping_add(value);
                before
            };
            input(inputs, "values").iter().map(exclusive_sum).collect()
        },
        largest: 1 << 24,
    }),
    verify: |n, inputs, output| {
        let steps = output.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
        output.len() == n as usize
            && output[0] == 0
            && steps.zip(input(inputs, "values")).all(|(step, value)| step == *value)
    },
};

pub const SORT: Workload = Workload {
    name: "sort",
    script: include_str!("../../../shaders/bench/sort.cs"),
    methods: TUNED_AND_NAIVE,
    sizes: &[1 << 10, 1 << 13, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24],
    describe: |n| format!("{n} keys"),
    formula: "n log₂n operations, as a comparison sort needs; 8n bytes",
    work: |n| (f64::from(n) * f64::from(n).log2(), 8.0 * f64::from(n)),
    inputs: |n| vec![("values", random_words(n))],
    cpu: Some(Cpu {
        run: |_, inputs| {
            let mut keys = input(inputs, "values").to_vec();
            keys.sort_unstable();
            keys
        },
        largest: 1 << 22,
    }),
    verify: |n, inputs, output| {
        // A sum of hashes is the same in any order, and differs for other keys.
        let hash = |key: &u32| fastrand::Rng::with_seed((*key).into()).u64(..);
        let fingerprint = |keys: &[u32]| keys.iter().map(hash).fold(0, u64::wrapping_add);
        output.len() == n as usize
            && output.is_sorted()
            && fingerprint(output) == fingerprint(input(inputs, "values"))
    },
};
