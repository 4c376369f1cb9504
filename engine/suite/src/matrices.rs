//! Matrix times vector, and the matrix product. Matrices are square and stored row by row.

use crate::{Cpu, TUNED_AND_NAIVE, Workload, close, floats, input, random_floats};

pub const MATRIX_VECTOR: Workload = Workload {
    name: "matrix-vector",
    script: include_str!("../../../shaders/bench/matrix-vector.cs"),
    methods: TUNED_AND_NAIVE,
    sizes: &[128, 512, 1024, 2048, 4096],
    describe: |n| format!("{n} × {n}"),
    formula: "2n² operations; 4(n² + 2n) bytes",
    work: |n| (2.0 * f64::from(n).powi(2), 4.0 * f64::from(n) * f64::from(n + 2)),
    inputs: |n| vec![("matrix", random_floats(1, n * n)), ("vector", random_floats(2, n))],
    cpu: Some(Cpu {
        run: |n, inputs| {
            let rows = floats(input(inputs, "matrix")).chunks(n as usize);
            let vector = floats(input(inputs, "vector"));
            rows.map(|row| dot(row, vector).to_bits()).collect()
        },
        largest: 4096,
    }),
    verify: |n, inputs, output| {
        let want = times(input(inputs, "matrix"), &widened(input(inputs, "vector")));
        output.len() == n as usize
            && floats(output).iter().zip(want).all(|(got, want)| close((*got).into(), want, 2e-3))
    },
};

pub const MATRIX_PRODUCT: Workload = Workload {
    name: "matrix-product",
    script: include_str!("../../../shaders/bench/matrix-product.cs"),
    methods: TUNED_AND_NAIVE,
    sizes: &[64, 128, 256, 512, 1024, 2048, 4096],
    describe: |n| format!("{n} × {n}"),
    formula: "2n³ operations; 12n² bytes",
    work: |n| (2.0 * f64::from(n).powi(3), 12.0 * f64::from(n).powi(2)),
    inputs: |n| vec![("a", random_floats(1, n * n)), ("b", random_floats(2, n * n))],
    cpu: Some(Cpu {
        run: |n, inputs| {
            let n = n as usize;
            let a = floats(input(inputs, "a"));
            let b = floats(input(inputs, "b"));
            let mut product = vec![0f32; n * n];
            for (sums, row) in product.chunks_mut(n).zip(a.chunks(n)) {
                for (factor, other) in row.iter().zip(b.chunks(n)) {
                    for (sum, value) in sums.iter_mut().zip(other) {
                        *sum += factor * value;
                    }
                }
            }
            bytemuck::cast_vec(product)
        },
        largest: 1024,
    }),
    // Freivalds' test: C x = A (B x), for an x of signs, covers every entry in n² steps.
    verify: |n, inputs, output| {
        let signs: Vec<f64> = widened(&random_floats(3, n)).into_iter().map(f64::signum).collect();
        let want = times(input(inputs, "a"), &times(input(inputs, "b"), &signs));
        let allowed = 2e-5 * f64::from(n);
        output.len() == (n * n) as usize
            && times(output, &signs).iter().zip(want).all(|(got, want)| close(*got, want, allowed))
    },
};

/// With eight sums, so that the compiler may use vector instructions.
fn dot(row: &[f32], vector: &[f32]) -> f32 {
    let mut sums = [0f32; 8];
    for (row, vector) in row.as_chunks::<8>().0.iter().zip(vector.as_chunks::<8>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + row[lane] * vector[lane]);
    }
    sums.iter().sum()
}

fn widened(words: &[u32]) -> Vec<f64> {
    floats(words).iter().map(|&value| value.into()).collect()
}

fn times(matrix: &[u32], vector: &[f64]) -> Vec<f64> {
    let row = |row: &[f32]| row.iter().zip(vector).map(|(&entry, factor)| f64::from(entry) * factor).sum();
    floats(matrix).chunks(vector.len()).map(row).collect()
}
