//! Transforms of any shape, solvers and neighbour search, against their definitions in `f64`.

use std::f64::consts::TAU;

use fastrand::Rng;
use serde_json::json;

use super::{assert_near, on_both, passes_check, signed, with};
use crate::support::{floats, value, words};

fn randoms(seed: u64, count: usize) -> Vec<f32> {
    let mut random = Rng::with_seed(seed);
    (0..count).map(|_| signed(&mut random)).collect()
}

fn widened(numbers: &[f32]) -> Vec<f64> {
    numbers.iter().copied().map(f64::from).collect()
}

/// Of each plane of `height` rows of `width` points, term by term.
fn transforms(numbers: &[f64], width: usize, height: usize) -> Vec<f64> {
    let mut results = Vec::new();
    for plane in numbers.as_chunks().0.chunks(width * height) {
        for k in 0..plane.len() {
            let mut sum = [0.0; 2];
            for (n, [real, imaginary]) in plane.iter().enumerate() {
                let turns = (k % width * (n % width)) as f64 / width as f64
                    + (k / width * (n / width)) as f64 / height as f64;
                let (sin, cos) = (-TAU * turns).sin_cos();
                sum = [sum[0] + real * cos - imaginary * sin, sum[1] + real * sin + imaginary * cos];
            }
            results.extend(sum);
        }
    }
    results
}

#[test]
fn fourier_transforms_of_any_shape() {
    let members = "public float2[] data; float2[] threes, whole, back, flat, windowed; float2[,] plane = new float2[20, 57];
        class Windowed : Fft {
            protected override float2 Input(uint index, float2 value) => value * index;
            protected override float2 Output(uint index, float2 value) => value + index;
        }
        Fft fft = new(); Windowed window = new();
        void Start() {
            threes = data.ToArray(); whole = data.ToArray(); back = data.ToArray(); windowed = data.ToArray(); flat = data[..96];
            for (int i = 0; i < data.Length; i++) plane[i / 57, i % 57] = data[i];
            fft.Forward(threes, 3); fft.Forward(whole); fft.Forward(plane); fft.Forward2D(flat, 32, 3);
            fft.Forward(back); fft.Forward2D(back, 57, 20); fft.Inverse2D(back, 57, 20); fft.Inverse(back);
            fft.Forward(new float2[0]); fft.Forward(new float2[0, 3]);
            window.Forward(windowed, 5);
        }";
    let data = randoms(1, 2 * 20 * 57);
    let project = with(members, json!({ "data": data.as_chunks::<2>().0 }));
    let data = widened(&data);
    let place = |at: usize| (at / 2 % 5) as f64;
    let weighted: Vec<f64> = data.iter().enumerate().map(|(at, number)| number * place(at)).collect();
    let windowed = transforms(&weighted, 5, 1).into_iter().enumerate().map(|(at, sum)| sum + place(at));
    let expected = [
        ("threes", transforms(&data, 3, 1)),
        ("whole", transforms(&data, 20 * 57, 1)),
        ("plane", transforms(&data, 57, 20)),
        ("flat", transforms(&data[..2 * 96], 32, 3)),
        ("windowed", windowed.collect()),
        ("back", data),
    ];
    on_both(&project, |_| {
        for (name, numbers) in &expected {
            assert_near(&floats(name), numbers, 1e-4);
        }
    });
    passes_check(&project);
}

#[test]
fn reduce_in_several_dimensions() {
    let members = "int sum, least, most, none; Reduce<int> reduce = new();
        void Start() {
            var box = new int[3, 50, 20];
            for (int i = 0; i < 3000; i++) box[i / 1000, i / 20 % 50, i % 20] = i * i % 1009 - 7;
            sum = reduce.Sum(box); least = reduce.Min(new int[,] { { 4, 9, 3 }, { 8, 5, -2 } }); most = reduce.Max(box);
            none = reduce.Sum(new int[2, 0]);
        }";
    let items = (0..3000).map(|i| i * i % 1009 - 7);
    let expected = [items.clone().sum(), -2, items.max().unwrap(), 0].map(|number: i32| json!(number));
    let project = with(members, json!({}));
    on_both(&project, |report| {
        assert_eq!(["sum", "least", "most", "none"].map(|name| value(report, name)), expected);
    });
    passes_check(&project);
}

/// A random graph's Laplacian plus an uneven diagonal, in no order and with many entries for one place.
fn definite_triplets(size: usize) -> Vec<(usize, usize, f32)> {
    let mut random = Rng::with_seed(2);
    let mut triplets: Vec<_> = (0..size).map(|row| (row, row, 0.5 + 20.0 * random.f32())).collect();
    for _ in 0..3 * size {
        let [from, to] = [(); 2].map(|()| random.usize(..size));
        let weight = 10.0 * random.f32();
        triplets.extend([(from, from, weight), (to, to, weight), (from, to, -weight), (to, from, -weight)]);
    }
    random.shuffle(&mut triplets);
    triplets
}

#[test]
fn sparse_products_and_conjugate_gradients() {
    let members = "public int[] rows, columns; public float[] entries, wanted; float[] b, x, rod = new float[20];
        bool solved, hurried, idle, rodSolved; int hurriedIterations, rodIterations;
        class Rod : ConjugateGradient<float> {
            [Kernel] void Bend(int i, float[] u, float[] into) => into[i] = 2 * u[i] - (i > 0 ? u[i - 1] : 0) - (i < 19 ? u[i + 1] : 0);
            protected override void Apply(float[] u, float[] into) => Dispatch(Bend, 20, u, into);
        }
        ConjugateGradient<float> solver = new(); Rod rodSolver = new();
        void Start() {
            int size = wanted.Length;
            var a = new SparseMatrix<float>(size, size, rows[1..], columns[1..], entries[1..]);
            a.Add(rows[0], columns[0], entries[0]);
            b = new float[size]; x = new float[size];
            a.Multiply(wanted, b);
            solved = solver.Solve(a, b, x);
            var zeros = x.ToArray();
            idle = solver.Solve(a, new float[size], zeros) && solver.Iterations == 0 && zeros.Max() == 0;
            solver.maxIterations = 2; hurried = solver.Solve(a, b, zeros); hurriedIterations = solver.Iterations;
            var ones = new float[20]; Array.Fill(ones, 1f);
            rodSolved = rodSolver.Solve(ones, rod); rodIterations = rodSolver.Iterations;
        }";
    let wanted = randoms(3, 90);
    let triplets = definite_triplets(wanted.len());
    let mut b = vec![0.0; wanted.len()];
    for &(row, column, entry) in &triplets {
        b[row] += f64::from(entry) * f64::from(wanted[column]);
    }
    let (rows, columns, entries): (Vec<_>, Vec<_>, Vec<_>) = triplets.into_iter().collect();
    let project =
        with(members, json!({ "rows": rows, "columns": columns, "entries": entries, "wanted": wanted }));
    let parabola: Vec<f64> = (1..=20).map(|i| f64::from(i * (21 - i)) / 2.0).collect();
    on_both(&project, |report| {
        assert_near(&floats("b"), &b, 1e-4);
        assert_near(&floats("x"), &widened(&wanted), 1e-4);
        assert_near(&floats("rod"), &parabola, 1e-3);
        let flags = ["solved", "idle", "rodSolved", "hurried"].map(|name| value(report, name));
        assert_eq!(flags, [true, true, true, false]);
        // A load that is symmetric stirs half of the rod's modes.
        assert_eq!(["hurriedIterations", "rodIterations"].map(|name| value(report, name)), [2, 10]);
    });
    passes_check(&project);
}

#[test]
fn dense_lu() {
    let members =
        "public float[] a, x; float[] small = { 3, 5, 13 }; float determinant; bool factored, singular;
        DenseLu<float> lu = new();
        void Start() {
            factored = lu.Factor(a, x.Length);
            if (factored) lu.Solve(x, x);
            singular = !lu.Factor(new float[,] { { 1, 2 }, { 2, 4 } });
            lu.Solve(new float[,] { { 0, 0, 1 }, { 1, 2, 0 }, { 0, 5, 1 } }, small, small);
            determinant = lu.Determinant();
        }";
    // Over a group's width, and with a diagonal of zeros, so that nothing works without pivoting.
    for size in [0, 5, 131] {
        let mut a = randoms(4, size * size);
        a.iter_mut().step_by(size + 1).for_each(|entry| *entry = 0.0);
        let wanted = widened(&randoms(5, size));
        let rows =
            a.chunks(size.max(1)).map(|row| widened(row).iter().zip(&wanted).map(|(a, x)| a * x).sum());
        let project = with(members, json!({ "a": a, "x": rows.collect::<Vec<f64>>() }));
        on_both(&project, |report| {
            assert_near(&floats("x"), &wanted, 1e-3);
            assert_near(&floats("small"), &[1.0, 2.0, 3.0], 1e-6);
            assert_eq!(["factored", "singular"].map(|name| value(report, name)), [true, true]);
            assert_eq!(value(report, "determinant"), 5.0);
        });
        if size == 5 {
            passes_check(&project);
        }
    }
}

/// Hilbert's matrix of 7 rows has a condition number of 5e8, which `float` cannot cope with.
#[test]
fn solvers_in_double() {
    let members = "double[] direct = new double[7], sparse = new double[7], unstored = new double[7]; bool solved;
        DenseLu<double> lu = new(); ConjugateGradient<double> solver = new();
        static double Row(int i, double[] v) { double sum = 0; for (int j = 0; j < 7; j++) sum += v[j] / (i + j + 1); return sum; }
        void Start() {
            var dense = new double[7, 7]; var a = new SparseMatrix<double>(7, 7); var b = new double[7];
            for (int i = 0; i < 7; i++)
                for (int j = 0; j < 7; j++) { dense[i, j] = 1.0 / (i + j + 1); a.Add(i, j, dense[i, j]); b[i] += dense[i, j] * j; }
            solver.tolerance = 1e-15;
            solved = lu.Solve(dense, b, direct) && solver.Solve(a, b, sparse) && solver.Solve((i, v) => Row(i, v), b, unstored);
        }";
    let project = with(members, json!({}));
    on_both(&project, |report| {
        assert_eq!(value(report, "solved"), true);
        for name in ["direct", "sparse", "unstored"] {
            let found: [f64; 7] = serde_json::from_value(value(report, name)).unwrap();
            assert!((0..).zip(found).all(|(j, x)| (x - f64::from(j)).abs() < 1e-6), "{name}: {found:?}");
        }
    });
    passes_check(&project);
}

#[test]
fn neighbours_in_two_and_three_dimensions() {
    let members = "public float3[] points; uint2[] inSpace, inPlane;
        NeighborGrid<float3> grid = new(); NeighborGrid<float2> shadows = new();
        [Kernel] void Visit(int i) {
            for (var near = grid.Around(points[i]); grid.Next(ref near);)
                if (all(near.offset == points[near.index] - points[i])) inSpace[i] += uint2(1, (uint)near.index);
            shadows.ForEach(points[i].xy, j => inPlane[i] += uint2(1, (uint)j));
        }
        void Start() {
            inSpace = new uint2[points.Length]; inPlane = new uint2[points.Length];
            grid.Build(new float3[0], 1); grid.Build(points, 3); shadows.Build(points, point => point.xy, 1);
            Dispatch(Visit, points.Length);
        }";
    // In quarters, so that distances are exact and many are just the radius. There are more cells than buckets.
    let mut random = Rng::with_seed(6);
    let points: Vec<[f64; 3]> =
        (0..700).map(|_| [(); 3].map(|()| f64::from(random.i32(-70..70)) / 4.0)).collect();
    let counts_and_sums = |axes: usize, radius: f64| -> Vec<u32> {
        let is_near = |a: &[f64; 3], b: &[f64; 3]| {
            (0..axes).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>() <= radius * radius
        };
        let of_point = |center| {
            let near = (0..).zip(&points).filter(|(_, point)| is_near(center, point));
            near.fold([0, 0], |[count, sum], (index, _)| [count + 1, sum + index])
        };
        points.iter().flat_map(of_point).collect()
    };
    let project = with(members, json!({ "points": points }));
    on_both(&project, |_| {
        assert_eq!(words("inSpace"), counts_and_sums(3, 3.0));
        assert_eq!(words("inPlane"), counts_and_sums(2, 1.0));
    });
    passes_check(&project);
}
