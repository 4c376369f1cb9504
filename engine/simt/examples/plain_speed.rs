//! The large cases of `tests/cases/speed` as plain Rust on one thread: the limit for the simulator.
//!
//! Prints a line for each: its name, its best time of three in seconds, and its checksum.

use std::hint::black_box;
use std::time::Instant;

fn checksum(values: impl Iterator<Item = u32>) -> [u32; 64] {
    let mut check = [0u32; 64];
    for (index, value) in values.enumerate() {
        check[index % 64] = check[index % 64].wrapping_mul(31).wrapping_add(value) % 1_000_003;
    }
    check
}

fn vector_add() -> [u32; 64] {
    let count = black_box(1 << 21);
    let mut a: Vec<f32> = (0..count).map(|at: u32| (at % 1021) as f32).collect();
    let b: Vec<f32> = (0..count).map(|at| (at % 509) as f32 * 0.25).collect();
    for _ in 0..64 {
        black_box(&mut a).iter_mut().zip(&b).for_each(|(a, b)| *a += b);
    }
    checksum(a.iter().map(|a| (a * 4.0) as u32))
}

fn matmul_tiled() -> [u32; 64] {
    let n: usize = black_box(512);
    let a: Vec<f32> = (0..n * n).map(|at| (at % 251 % 13) as f32).collect();
    let b: Vec<f32> = (0..n * n).map(|at| (at % 241 % 7) as f32).collect();
    let mut c = vec![0.0; n * n];
    for (a_row, c_row) in a.chunks(n).zip(c.chunks_mut(n)) {
        for (a, b_row) in a_row.iter().zip(b.chunks(n)) {
            c_row.iter_mut().zip(b_row).for_each(|(c, b)| *c += a * b);
        }
    }
    checksum(c.iter().map(|&c| c as u32))
}

fn reduce_tree() -> [u32; 64] {
    checksum((0..black_box(32_768)).map(|group: u32| {
        let mut partial: [u32; 256] =
            std::array::from_fn(|at| group * 256 + at as u32).map(|id| id % 1021 * (id % 17));
        for width in (0..8).map(|level| 128 >> level) {
            (0..width).for_each(|at| partial[at] += partial[at + width]);
        }
        partial[0]
    }))
}

fn collatz() -> [u32; 64] {
    checksum((0..black_box(1 << 21)).map(|id: u32| {
        let mut n = id * 37 % 99_991 + 1;
        let mut taken = 0;
        while n != 1 {
            n = if n.is_multiple_of(2) { n / 2 } else { n * 3 + 1 };
            taken += 1;
        }
        taken
    }))
}

fn histogram_atomic() -> [u32; 64] {
    let mut bins = [0; 256];
    for id in 0..black_box(1u32 << 22) {
        let mut state = id % 1_000_003;
        for _ in 0..16 {
            state = (state * 1597 + 51_749) % 1_000_003;
            bins[(state >> 3) as usize % 256] += 1;
        }
    }
    checksum(bins.into_iter())
}

fn main() {
    let names = ["vector-add", "matmul-tiled", "reduce-tree", "collatz", "histogram-atomic"];
    for (name, workload) in
        names.into_iter().zip([vector_add, matmul_tiled, reduce_tree, collatz, histogram_atomic])
    {
        let mut best = f64::MAX;
        let mut check = [0; 64];
        for _ in 0..3 {
            let start = Instant::now();
            check = black_box(workload());
            best = best.min(start.elapsed().as_secs_f64());
        }
        println!("{name} {best:.4} {}", check.map(|word| word.to_string()).join(","));
    }
}
