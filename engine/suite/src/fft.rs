//! A batch of forward transforms of complex signals.

use std::f64::consts::TAU;

use crate::{Cpu, Input, TUNED_AND_NAIVE, Workload, close, floats, input, random_floats};

type Complex = [f32; 2];

const POINTS: usize = 4096;

pub const FFT: Workload = Workload {
    name: "fft",
    script: include_str!("../../../shaders/bench/fft.cs"),
    methods: TUNED_AND_NAIVE,
    sizes: &[1, 8, 64, 256, 1024, 2048],
    describe: |n| format!("{n} × {POINTS} points"),
    formula: "5 N log₂N operations and 16 N bytes for each transform of N = 4096",
    work: |n| (5.0 * 12.0 * POINTS as f64 * f64::from(n), 16.0 * POINTS as f64 * f64::from(n)),
    inputs: |n| vec![("signals", random_floats(1, n * POINTS as u32 * 2))],
    cpu: Some(Cpu { run: transform, largest: 1024 }),
    verify,
};

fn complex(words: &[u32]) -> &[Complex] {
    let (pairs, _) = floats(words).as_chunks();
    pairs
}

/// `e^(-2πi k / POINTS)` for each k.
fn twiddle_factors() -> Vec<[f64; 2]> {
    (0..POINTS).map(|k| -TAU * k as f64 / POINTS as f64).map(|angle| [angle.cos(), angle.sin()]).collect()
}

/// Radix 2, with a table of twiddle factors.
fn transform(_: u32, inputs: &[Input]) -> Vec<u32> {
    let twiddles: Vec<Complex> =
        twiddle_factors().iter().map(|&[cos, sin]| [cos as f32, sin as f32]).collect();
    let signals = complex(input(inputs, "signals"));
    let mut output = signals.to_vec();
    for (signal, source) in output.chunks_mut(POINTS).zip(signals.chunks(POINTS)) {
        for (index, point) in signal.iter_mut().enumerate() {
            *point = source[index.reverse_bits() >> (usize::BITS - POINTS.ilog2())];
        }
        for half in (0..POINTS.ilog2()).map(|stage| 1 << stage) {
            for block in signal.chunks_mut(2 * half) {
                let (low, high) = block.split_at_mut(half);
                let twiddles = twiddles.iter().step_by(POINTS / 2 / half);
                for ((a, b), &twiddle) in low.iter_mut().zip(high).zip(twiddles) {
                    (*a, *b) = butterfly(*a, *b, twiddle);
                }
            }
        }
    }
    bytemuck::cast_slice(&output).to_vec()
}

#[inline]
fn butterfly(a: Complex, b: Complex, [cos, sin]: Complex) -> (Complex, Complex) {
    let turned = [b[0] * cos - b[1] * sin, b[0] * sin + b[1] * cos];
    ([a[0] + turned[0], a[1] + turned[1]], [a[0] - turned[0], a[1] - turned[1]])
}

/// Transforms two samples of each signal back by the definition. Every frequency has a part in each.
fn verify(_: u32, inputs: &[Input], output: &[u32]) -> bool {
    let signals = input(inputs, "signals");
    if output.len() != signals.len() {
        return false;
    }

    let twiddles = twiddle_factors();
    let pairs = complex(signals).chunks(POINTS).zip(complex(output).chunks(POINTS));
    pairs.enumerate().all(|(index, (signal, spectrum))| {
        let samples = [2 * index + 1, 997 * index + 1234].map(|sample| sample % POINTS);
        samples.into_iter().all(|sample| {
            let got = inverse_at(spectrum, sample, &twiddles);
            (0..2).all(|part| close(got[part], signal[sample][part].into(), 5e-4))
        })
    })
}

/// One sample of the inverse transform.
fn inverse_at(spectrum: &[Complex], sample: usize, twiddles: &[[f64; 2]]) -> [f64; 2] {
    let [mut real, mut imaginary] = [0.0; 2];
    for (k, point) in spectrum.iter().enumerate() {
        let [x, y] = point.map(f64::from);
        let [cos, sin] = twiddles[k * sample % POINTS];
        real = real + x * cos + y * sin;
        imaginary = imaginary + y * cos - x * sin;
    }
    [real / POINTS as f64, imaginary / POINTS as f64]
}
