//! The benchmark suite's workloads: their data, their counts, their CPU versions and their verification.
//!
//! Each has a script in shaders/bench with a field `n`, its input arrays, an array `output`, and the methods
//! that are timed. The CPU versions are plain Rust on one thread. Verification uses another method than either.

mod arrays;
mod fft;
mod matrices;
mod roofs;
mod text;

/// A script's array, by name.
pub type Input = (&'static str, Vec<u32>);

pub struct Workload {
    pub name: &'static str,
    pub script: &'static str,
    /// The script's methods to time, each with the name of its result.
    pub methods: &'static [(&'static str, &'static str)],
    /// Values of `n`, smallest first. A device climbs as far as it stays quick.
    pub sizes: &'static [u32],
    /// What `n` means.
    pub describe: fn(u32) -> String,
    pub formula: &'static str,
    /// Operations and bytes, by `formula`.
    pub work: fn(u32) -> (f64, f64),
    pub inputs: fn(u32) -> Vec<Input>,
    pub cpu: Option<Cpu>,
    /// Whether the words of `output` are right.
    pub verify: fn(u32, &[Input], &[u32]) -> bool,
}

#[derive(Clone, Copy)]
pub struct Cpu {
    pub run: fn(u32, &[Input]) -> Vec<u32>,
    /// The largest `n` that takes well under a second.
    pub largest: u32,
}

pub const WORKLOADS: [Workload; 11] = [
    roofs::ARITHMETIC,
    roofs::BANDWIDTH,
    matrices::MATRIX_VECTOR,
    matrices::MATRIX_PRODUCT,
    fft::FFT,
    arrays::REDUCE,
    arrays::SCAN,
    arrays::SORT,
    text::PARSE,
    roofs::SCRIPT_OVERHEAD,
    roofs::LAUNCHES,
];

pub use roofs::HAND_WRITTEN_WGSL;

const TUNED_AND_NAIVE: &[(&str, &str)] = &[("Tuned", "library"), ("Naive", "naive")];

/// In [-0.5, 0.5).
fn random_floats(seed: u64, count: u32) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| (random.f32() - 0.5).to_bits()).collect()
}

/// The words of the input of this name. With no such input there are none, and verification fails.
fn input<'a>(inputs: &'a [Input], name: &str) -> &'a [u32] {
    inputs.iter().find(|(known, _)| *known == name).map_or(&[], |(_, words)| words)
}

fn floats(words: &[u32]) -> &[f32] {
    bytemuck::cast_slice(words)
}

/// False for NaN.
fn close(got: f64, want: f64, allowed: f64) -> bool {
    (got - want).abs() <= allowed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verification_takes_the_right_answer_and_refuses_one_wrong_or_missing_word() {
        for workload in &WORKLOADS {
            let Some(cpu) = workload.cpu else { continue };
            let n = workload.sizes[0];
            let inputs = (workload.inputs)(n);
            let mut output = (cpu.run)(n, &inputs);
            assert!((workload.verify)(n, &inputs, &output), "{}", workload.name);
            assert!(!(workload.verify)(n, &inputs, &output[1..]), "{}", workload.name);
            let middle = output.len() / 2;
            output[middle] = (f32::from_bits(output[middle]) + 3.0).to_bits() ^ 1;
            assert!(!(workload.verify)(n, &inputs, &output), "{}", workload.name);
        }
    }
}
