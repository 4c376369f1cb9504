//! A batch of forward transforms of complex signals.

use std::f64::consts::TAU;

use crate::{Cpu, Input, TUNED_AND_NAIVE, Workload, close, floats, random_floats};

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
    floats(words).as_chunks().0
}

/// `e^(-2πi k / POINTS)` for each k.
fn turns() -> Vec<[f64; 2]> {
    (0..POINTS).map(|k| -TAU * k as f64 / POINTS as f64).map(|angle| [angle.cos(), angle.sin()]).collect()
}

/// Radix 2, in place, with a table of twiddle factors.
fn transform(_: u32, inputs: &[Input]) -> Vec<u32> {
    let turns: Vec<[f32; 2]> = turns().into_iter().map(|turn| turn.map(|it| it as f32)).collect();
    let mut output = complex(&inputs[0].1).to_vec();
    for (signal, source) in output.chunks_mut(POINTS).zip(complex(&inputs[0].1).chunks(POINTS)) {
        for (index, point) in signal.iter_mut().enumerate() {
            *point = source[index.reverse_bits() >> (usize::BITS - POINTS.ilog2())];
        }
        for half in (0..POINTS.ilog2()).map(|stage| 1 << stage) {
            for block in signal.chunks_mut(2 * half) {
                let (low, high) = block.split_at_mut(half);
                for ((a, b), [cos, sin]) in
                    low.iter_mut().zip(high).zip(turns.iter().step_by(POINTS / 2 / half))
                {
                    let turned = [b[0] * cos - b[1] * sin, b[0] * sin + b[1] * cos];
                    (*a, *b) = ([a[0] + turned[0], a[1] + turned[1]], [a[0] - turned[0], a[1] - turned[1]]);
                }
            }
        }
    }
    bytemuck::cast_slice(&output).to_vec()
}

/// Transforms two samples of each signal back by the definition. Every frequency has a part in each.
fn verify(_: u32, inputs: &[Input], output: &[u32]) -> bool {
    let (turns, signals) = (turns(), complex(&inputs[0].1).chunks(POINTS));
    let is_right = |(index, (signal, spectrum)): (usize, (&[Complex], &[Complex]))| {
        [2 * index + 1, 997 * index + 1234].map(|sample| sample % POINTS).into_iter().all(|sample| {
            let back = spectrum.iter().enumerate().fold([0.0; 2], |[real, imaginary], (k, point)| {
                let ([x, y], [cos, sin]) = (point.map(f64::from), turns[k * sample % POINTS]);
                [real + x * cos + y * sin, imaginary + y * cos - x * sin]
            });
            (0..2).all(|part| close(back[part] / POINTS as f64, signal[sample][part].into(), 5e-4))
        })
    };
    output.len() == inputs[0].1.len() && signals.zip(complex(output).chunks(POINTS)).enumerate().all(is_right)
}
