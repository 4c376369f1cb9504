//! Parsing a text of numbers, one on each line.

use std::fmt::Write;

use crate::{Cpu, Input, TUNED_AND_NAIVE, Workload, close, floats, input};

/// Of a line, on average: a sign half the time, 1 to 3 digits, a point, 4 digits and a line feed.
const LINE_BYTES: f64 = 9.39;

pub const PARSE: Workload = Workload {
    name: "parse",
    script: include_str!("../../../shaders/bench/parse.cs"),
    methods: TUNED_AND_NAIVE,
    sizes: &[1 << 9, 1 << 12, 1 << 15, 1 << 18, 1 << 20, 1 << 22],
    describe: |n| format!("{n} numbers"),
    formula: "an operation for each byte of text (9.39n); the text and 4n bytes",
    work: |n| (LINE_BYTES * f64::from(n), (LINE_BYTES + 4.0) * f64::from(n)),
    inputs,
    cpu: Some(Cpu {
        run: |_, inputs| {
            let text = std::str::from_utf8(bytemuck::cast_slice(input(inputs, "text"))).unwrap_or("");
            text.split_ascii_whitespace().map(|token| token.parse().unwrap_or(f32::NAN).to_bits()).collect()
        },
        largest: 1 << 22,
    }),
    verify: |n, _, output| {
        let is_right = |(got, want): (&f32, i32)| {
            close((*got).into(), f64::from(want) / 1e4, f64::from(want.abs()) * 3e-11)
        };
        output.len() == n as usize && floats(output).iter().zip(ten_thousandths()).all(is_right)
    },
};

fn ten_thousandths() -> impl Iterator<Item = i32> {
    let mut random = fastrand::Rng::with_seed(1);
    std::iter::repeat_with(move || random.i32(-9_999_999..=9_999_999))
}

fn inputs(n: u32) -> Vec<Input> {
    let mut text = String::new();
    for number in ten_thousandths().take(n as usize) {
        let sign = if number < 0 { "-" } else { "" };
        _ = writeln!(text, "{sign}{}.{:04}", number.abs() / 10_000, number.abs() % 10_000);
    }
    text += &" ".repeat(text.len().next_multiple_of(4) - text.len());
    vec![("text", bytemuck::pod_collect_to_vec(text.as_bytes()))]
}
