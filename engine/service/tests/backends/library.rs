//! The standard library against plain Rust, on both devices and under `check`.

mod numerics;

use std::f64::consts::TAU;

use fastrand::Rng;
use serde_json::{Value as Json, json};
use warpscope_base::source::Project;
use warpscope_protocol::run::{Device, RunReport};

use super::{checked, script};
use crate::support::{DEVICES, complaints, floats, run, value, words};

/// Nothing, one, round a wave, round a group, and over several tiles.
const SIZES: [usize; 6] = [0, 1, 33, 256, 1793, 4500];

fn with(members: &str, set: Json) -> Project {
    script(members).with_launch(&json!({ "set": set }).to_string())
}

/// Runs on both devices. The outputs are those of the run that `verify` gets.
fn on_both(project: &Project, verify: impl Fn(&RunReport)) {
    for device in DEVICES {
        verify(&run(project, device));
    }
}

fn passes_check(project: &Project) {
    assert_eq!(checked(project, true), "");
}

/// Runs a script whose `data` takes each size in turn, and checks the last.
fn at_each_size<T: serde::Serialize>(
    members: &str,
    item: impl Fn(&mut Rng) -> T,
    verify: impl Fn(&[T], &RunReport),
) {
    for size in SIZES {
        let mut random = Rng::with_seed(size as u64);
        let data: Vec<T> = (0..size).map(|_| item(&mut random)).collect();
        let project = with(members, json!({ "data": data }));
        on_both(&project, |report| verify(&data, report));
        if Some(&size) == SIZES.last() {
            passes_check(&project);
        }
    }
}

fn signed(random: &mut Rng) -> f32 {
    random.f32() * 2.0 - 1.0
}

fn assert_near(found: &[f32], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((f64::from(*found) - expected).abs() <= tolerance, "[{index}] is {found}, not {expected}");
    }
}

#[test]
fn reduce() {
    let members = "public int[] data; int sum, least, most; float squares;
        class Squares : Reduce<float> { protected override float Item(uint i) => (float)data[i] * data[i]; }
        Reduce<int> reduce = new(); Squares adder = new();
        void Start() { sum = reduce.Sum(data); least = reduce.Min(data); most = reduce.Max(data); squares = adder.Sum((uint)data.Length); }";
    at_each_size(
        members,
        |random| random.i32(5..60),
        |data, report| {
            let least = data.iter().min().unwrap_or(&0);
            let most = data.iter().max().unwrap_or(&0);
            let expected = [&data.iter().sum(), least, most].map(|number| json!(number));
            assert_eq!(["sum", "least", "most"].map(|name| value(report, name)), expected);
            assert_eq!(value(report, "squares"), data.iter().map(|item| f64::from(item * item)).sum::<f64>());
        },
    );
}

#[test]
fn scan() {
    let members = "public uint[] data; uint[] before; Scan<uint> scan = new();
        void Start() { before = new uint[data.Length]; scan.Exclusive(data, before); scan.Inclusive(data, data); }";
    at_each_size(
        members,
        |random| random.u32(..),
        |data, report| {
            let mut sums = vec![0_u32];
            for item in data {
                sums.push(sums[sums.len() - 1].wrapping_add(*item));
            }
            assert_eq!(words("before"), sums[..data.len()]);
            assert_eq!(words("data"), sums[1..]);
            assert_eq!(value(report, "scan.total"), sums[data.len()]);
        },
    );
}

#[test]
fn groups_take_several_tiles_of_a_large_array() {
    let project = script(
        "const uint N = 4200001; uint[] data = new uint[N]; uint sum; Scan<uint> scan = new(); Reduce<uint> reduce = new();
        [Kernel(256)] void Fill(uint i) => data[i] = 3;
        void Start() { Dispatch(Fill, N); sum = reduce.Sum(data); scan.Exclusive(data, data); }",
    );
    assert_eq!(value(&run(&project, Device::Gpu), "sum"), 12_600_003);
    assert!(words("data").into_iter().eq((0..4_200_001).map(|index| index * 3)));
}

#[test]
fn compact_and_append() {
    let members = "public uint[] data; uint[] odd; uint count, dropped;
        class Odd : Compact<uint> { protected override bool Keep(uint item) => item % 2 == 1; }
        Odd compact = new(); Append<uint> list = new(), small = new();
        [Kernel] void Offer(uint i) { if (data[i] % 2 == 1) { list.Add(data[i]); small.Add(1); } }
        void Start() {
            odd = compact.Run(data); list.Clear((uint)data.Length); small.Clear(10);
            Dispatch(Offer, data.Length); count = list.Count; dropped = small.Dropped;
        }";
    at_each_size(
        members,
        |random| random.u32(..),
        |data, report| {
            let mut odd: Vec<u32> = data.iter().copied().filter(|item| item % 2 == 1).collect();
            assert_eq!(words("odd"), odd);
            assert_eq!(
                [value(report, "count"), value(report, "dropped")],
                [odd.len(), odd.len().saturating_sub(10)]
            );
            let mut appended = words("list.items")[..odd.len()].to_vec();
            appended.sort_unstable();
            odd.sort_unstable();
            assert_eq!(appended, odd);
        },
    );
}

#[test]
fn radix_sort() {
    let members = "public float[] data; uint[] origins; int[] whole; RadixSort<float> floats = new(); RadixSort<int> ints = new();
        void Start() {
            origins = new uint[data.Length]; whole = new int[data.Length];
            for (uint i = 0; i < data.Length; i++) { origins[i] = i; whole[i] = asint(data[i]); }
            floats.Sort(data, origins); ints.Sort(whole);
        }";
    let key = |random: &mut Rng| if random.bool() { random.i32(-9..9) as f32 } else { signed(random) * 1e6 };
    at_each_size(members, key, |data, _| {
        let mut origins: Vec<u32> = (0..data.len() as u32).collect();
        origins.sort_by(|a, b| data[*a as usize].total_cmp(&data[*b as usize]));
        assert_eq!(words("origins"), origins);
        assert!(floats("data").into_iter().eq(origins.iter().map(|origin| data[*origin as usize])));
        let mut whole: Vec<u32> = data.iter().map(|key| key.to_bits()).collect();
        whole.sort_by_key(|bits| *bits as i32);
        assert_eq!(words("whole"), whole);
    });
}

#[test]
fn histogram() {
    let members = "public uint[] data; Histogram few = new(), many = new();
        void Start() {
            var real = new float[data.Length];
            for (int i = 0; i < data.Length; i++) real[i] = data[i] - 1000f;
            few.Run(real, 0f, 4096f, 8); few.Run(real, 0f, 4096f, 8); many.Run(data, 5000);
        }";
    at_each_size(
        members,
        |random| random.u32(..6000),
        |data, _| {
            let mut few = vec![0; 8];
            let mut many = vec![0; 5000];
            for item in data.iter().map(|item| *item as usize) {
                if let Some(count) = many.get_mut(item) {
                    *count += 1;
                }
                // The top of the range belongs to the last bin.
                if (1000..=5096).contains(&item) {
                    few[((item - 1000) / 512).min(7)] += 1;
                }
            }
            assert_eq!(words("few.counts"), few);
            assert_eq!(words("many.counts"), many);
        },
    );
}

#[test]
fn random_numbers() {
    const COUNT: usize = 10_001;
    let project = script(
        "const int N = 10001; float[] uniform = new float[N], gaussian = new float[N];
        float3[] inside = new float3[N], on = new float3[N]; RandomNumbers random = new();
        void Start() { random.Uniform(uniform); random.Gaussian(gaussian); random.InSphere(inside); random.OnSphere(on); random.Uniform(new float[0]); }",
    );
    // The library's generator, over again.
    let first_uniform = |stream: u32| {
        let mut v = [1, stream, 0].map(|word| word.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
        for _ in 0..3 {
            for i in 0..3 {
                v[i] = v[i].wrapping_add(v[(i + 1) % 3].wrapping_mul(v[(i + 2) % 3]));
            }
            v = v.map(|word| word ^ word >> 16);
        }
        (v[2] >> 8) as f32 / 16_777_216.0
    };
    // Each tolerance is four standard errors.
    let moment = |values: &[f32], power, expected: f32, deviation: f32| {
        let mean = values.iter().map(|value| value.powi(power)).sum::<f32>() / COUNT as f32;
        assert!((mean - expected).abs() < 0.04 * deviation, "moment {power} is {mean}, not {expected}");
    };
    on_both(&project, |_| {
        let (uniform, gaussian) = (floats("uniform"), floats("gaussian"));
        assert!(uniform.iter().copied().eq((0..COUNT as u32).map(first_uniform)));
        moment(&uniform, 1, 0.5, 0.29);
        moment(&uniform.windows(2).map(|pair| pair[0] * pair[1]).collect::<Vec<_>>(), 1, 0.25, 0.3);
        for (power, expected, deviation) in [(1, 0.0, 1.0), (2, 1.0, 1.42), (4, 3.0, 9.8)] {
            moment(&gaussian, power, expected, deviation);
        }
        let radii = |name| {
            floats(name).chunks(4).map(|point| point[0].hypot(point[1]).hypot(point[2])).collect::<Vec<_>>()
        };
        assert_near(&radii("on"), &[1.0; COUNT], 1e-3);
        assert!(radii("inside").iter().all(|radius| *radius < 1.001));
        moment(&radii("inside"), 3, 0.5, 0.29);
        for axis in 0..3 {
            let along: Vec<f32> = floats("on").chunks(4).map(|point| point[axis]).collect();
            moment(&along, 1, 0.0, 0.58);
            moment(&along, 2, 1.0 / 3.0, 0.3);
        }
    });
    passes_check(&project);
}

fn product(a: &[f32], b: &[f32], [rows, inner, columns]: [usize; 3]) -> Vec<f64> {
    let element = |at: usize| {
        (0..inner)
            .map(|k| f64::from(a[at / columns * inner + k]) * f64::from(b[k * columns + at % columns]))
            .sum()
    };
    (0..rows * columns).map(element).collect()
}

fn matrices([rows, inner, columns]: [usize; 3]) -> [Vec<f32>; 2] {
    let mut random = Rng::with_seed(7);
    [rows * inner, inner * columns].map(|count| (0..count).map(|_| signed(&mut random)).collect())
}

#[test]
fn matrix_times_vector() {
    let members =
        "public float[] m, x; public int rows; float[] y, scaled; float error; MatrixVector product = new();
        void Start() {
            y = new float[rows]; scaled = new float[rows]; product.Multiply(m, x, y);
            product.MultiplyScaled(m, x, scaled, 1000); error = product.ScaledError((uint)x.Length, 1000);
        }";
    for [rows, columns] in [[0, 3], [3, 0], [1, 1], [130, 5], [2, 128], [5, 2300]] {
        let [m, x] = matrices([rows, columns, 1]);
        let project = with(members, json!({"m": m, "x": x, "rows": rows}));
        let expected = product(&m, &x, [rows, columns, 1]);
        on_both(&project, |report| {
            assert_near(&floats("y"), &expected, 1e-4);
            assert_near(&floats("scaled"), &expected, value(report, "error").as_f64().unwrap() + 1e-6);
        });
        passes_check(&project);
    }
}

#[test]
fn matrix_product() {
    let members = "public float[] a, b; public uint3 size; float[] c; MatrixProduct product = new();
        void Start() { c = new float[size.x * size.z]; Array.Fill(c, 9f); product.Multiply(a, b, c, size.x, size.y, size.z); }";
    for size in [[0, 2, 2], [2, 0, 3], [1, 1, 1], [131, 19, 133]] {
        let [a, b] = matrices(size);
        let project = with(members, json!({"a": a, "b": b, "size": size}));
        on_both(&project, |_| assert_near(&floats("c"), &product(&a, &b, size), 1e-4));
        passes_check(&project);
    }
}

/// By halves, in `f64`.
fn transform(signal: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let size = signal.len();
    if size == 1 {
        return signal.to_vec();
    }
    let [even, odd] =
        [0, 1].map(|first| transform(&signal[first..].iter().copied().step_by(2).collect::<Vec<_>>()));
    let point = |k: usize| {
        let (sin, cos) = (-TAU * k as f64 / size as f64).sin_cos();
        let [a, b] = even[k % (size / 2)];
        let [c, d] = odd[k % (size / 2)];
        [a + c * cos - d * sin, b + c * sin + d * cos]
    };
    (0..size).map(point).collect()
}

#[test]
fn fourier_transform() {
    let members = "public uint size, signals; float2[] data, spectrum, back; Fft fft = new();
        [Kernel] void Fill(uint i) => data[i] = back[i] = float2(i * i % 17, i % 5) - 4;
        void Start() {
            data = new float2[size * signals]; spectrum = new float2[size * signals]; back = new float2[size * signals];
            Dispatch(Fill, data.Length); fft.Forward(data, spectrum, size); fft.Forward(back, size); fft.Inverse(back, size);
        }";
    let both = [[8, 0], [1, 3], [2, 1], [32, 67], [2048, 1], [4096, 2]].map(|shape| (shape, &DEVICES[..]));
    for ([size, signals], devices) in both.into_iter().chain([([1 << 17, 1], &[Device::Gpu][..])]) {
        let project = with(members, json!({"size": size, "signals": signals}));
        for device in devices {
            run(&project, *device);
            let data: Vec<f64> = floats("data").into_iter().map(f64::from).collect();
            let expected: Vec<[f64; 2]> = data.as_chunks().0.chunks(size).flat_map(transform).collect();
            assert_near(&floats("spectrum"), expected.as_flattened(), 4e-6 * size as f64);
            assert_near(&floats("back"), &data, 1e-4);
        }
        if devices.len() == 2 {
            passes_check(&project);
        }
    }
}

fn packed(text: &str) -> Vec<u32> {
    let words = text.as_bytes().chunks(4);
    words.map(|bytes| bytes.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte))).collect()
}

fn parsing(text: &str, chunk_bytes: u32) -> Project {
    let start = format!("void Start() {{ parser.chunkBytes = {chunk_bytes}; parser.Parse(text); }}");
    with(
        &format!("public uint[] text; NumberParser parser = new(); {start}"),
        json!({ "text": packed(text) }),
    )
}

#[test]
fn parsing_agrees_with_rust_within_one_ulp() {
    let awkward = "0 -0 +1 .5 5. 1E3 1e+3 -2.5e-3 007 16777217 16777219 3.4028235e38 3.5e38 1e-45 7e-46 1.1754942e-38 1e99999999999 \
        0e999 0.000000000000000000000000000001234 123456789012345678901234567890 4294967295.5 inf -Infinity NaN";
    let mut random = Rng::with_seed(3);
    let mut tokens: Vec<String> = awkward.split(' ').map(String::from).collect();
    tokens.extend((0..600).map(|index| match (index % 3, f32::from_bits(random.u32(..))) {
        (0, number) => format!("{number:e}"),
        (1, number) => format!("{:.17e}", f64::from(number) * (1.0 + random.f64() * 1e-7)),
        _ => format!("{:.*}", random.usize(..9), signed(&mut random) * 1000.0),
    }));
    let separated = tokens
        .iter()
        .map(|token| format!("{token}{}", random.choice(["\n", "\r\n", " ", ", ", ";", "\t"]).unwrap()));
    let text = format!("\u{feff}{}", separated.collect::<String>().trim_end());
    for chunk_bytes in [1 << 20, 3000] {
        let project = parsing(&text, chunk_bytes);
        on_both(&project, |_| {
            let found = words("parser.values");
            assert_eq!(found.len(), tokens.len());
            for (found, token) in found.into_iter().zip(&tokens) {
                let expected = token.parse::<f32>().unwrap().to_bits();
                assert!(
                    found.abs_diff(expected) <= u32::from(token.len() > 15),
                    "{token} gave {}",
                    f32::from_bits(found)
                );
            }
        });
        passes_check(&project);
    }
    for (text, expected) in [("", &[][..]), (" \r\n", &[]), ("7", &[7.0]), ("1 22", &[1.0, 22.0])] {
        on_both(&parsing(text, 4), |_| assert_eq!(floats("parser.values"), expected));
    }
}

#[test]
fn parsing_reports_the_first_bad_token_with_its_line() {
    for (token, chunk_bytes) in
        [("1.2.3", 8), ("1e", 64), ("-", 64), (".", 64), ("12abc", 4), ("infinit", 64), ("e5", 64)]
    {
        for device in DEVICES {
            let found = complaints(&parsing(&format!("1 2\r\n3\r4\n\n5 {token} x\ny"), chunk_bytes), device);
            assert!(found.contains(&format!("line 5: `{token}` is not a number")), "{found}");
        }
    }
}

/// The other tests make only the quick check, which is silent on numbers and on the order of threads.
#[test]
fn no_class_gets_a_warning_from_the_full_check() {
    let members = "const uint N = 300; public uint[] text;
        float[] real = new float[N], other = new float[N], rows = new float[15], square = new float[225];
        float3[] points = new float3[N]; float2[] signal = new float2[256];
        uint[] whole = new uint[N], places = new uint[N], odd; int[] keys = new int[N]; float sum; uint most;
        class Odd : Compact<uint> { protected override bool Keep(uint item) => item % 2 == 1; }
        RandomNumbers random = new(); Reduce<float> reals = new(); Reduce<uint> wholes = new(); Scan<uint> scan = new();
        Odd compact = new(); Append<uint> list = new(); RadixSort<float> byReal = new(); RadixSort<int> byKey = new();
        Histogram bins = new(); MatrixVector vector = new(); MatrixProduct product = new(); Fft fft = new();
        NumberParser parser = new();
        [Kernel] void Fill(uint i) {
            whole[i] = new Rng(7, i).NextUint() % 1000; keys[i] = asint(real[i]); list.Add(1);
            if (i < 256) signal[i] = float2(real[i], other[i]);
        }
        void Start() {
            random.Gaussian(real); random.Uniform(other); random.InSphere(points); random.OnSphere(points);
            list.Clear(N / 2); Dispatch(Fill, N);
            sum = reals.Sum(real); most = wholes.Max(whole); scan.Exclusive(whole, places); odd = compact.Run(whole);
            bins.Run(real, -1f, 1f, 8); bins.Run(whole, 500); byReal.Sort(real, places); byKey.Sort(keys);
            var x = new float[20]; Array.Fill(x, -0.5f);
            vector.Multiply(real, x, rows); vector.MultiplyScaled(real, x, rows, 1000);
            product.Multiply(real, other, square, 15, 20, 15);
            fft.Forward(signal, 128); fft.Inverse(signal, 128); parser.Parse(text);
        }";
    let text = "3.5e38 inf -Infinity NaN 1e99999999999 7e-46 1.1754942e-38 0e999 4294967295.5 \
        0 -1.5e-3 16777217 3.4028235e38 1e-45 123456789012345678901234567890 0.1234567890123456789";
    assert_eq!(checked(&with(members, json!({ "text": packed(text) })), false), "");
}

#[test]
fn lambdas_pick_from_structs() {
    let members = "struct Spot { public int Id; public float Depth; }
        public float[] depths; int[] byDepth, byDouble, kept; uint[] byId, byValue; float sum, least; long squares;
        RadixSort<Spot> sorter = new(); Compact<Spot> compact = new(); Histogram histogram = new();
        Reduce<float> reduce = new(); Reduce<long> wide = new();
        void Start() {
            var spots = depths.Select((depth, id) => new Spot { Id = id, Depth = depth }).ToArray();
            float cut = 2;
            kept = compact.Run(spots, p => p.Depth > cut).Select(p => p.Id).ToArray();
            sum = reduce.Sum(spots, p => p.Depth); least = reduce.Min(spots, p => p.Depth + cut);
            squares = wide.Sum(270000, i => -(long)i * i);
            histogram.Run(spots, p => p.Id % 5 - 1, 3); byId = histogram.counts.ToArray();
            histogram.Run(spots, p => p.Depth, -20, 20, 2); byValue = histogram.counts;
            sorter.Sort(spots, p => p.Depth); byDepth = spots.Select(p => p.Id).ToArray();
            sorter.Sort(spots, p => (p.Id % 2 - 0.5) * (1 + (double)p.Id * 1e-13)); byDouble = spots.Select(p => p.Id).ToArray();
        }";
    let mut random = Rng::with_seed(7);
    let depths: Vec<f32> = (0..200).map(|_| random.i32(-20..20) as f32).collect();
    let ids = || 0..depths.len() as u32;
    let mut by_depth: Vec<u32> = ids().collect();
    by_depth.sort_by_key(|&id| depths[id as usize] as i32);
    let by_double: Vec<u32> = ids().step_by(2).rev().chain(ids().skip(1).step_by(2)).collect();
    let kept: Vec<u32> = ids().filter(|&id| depths[id as usize] > 2.0).collect();
    let negative = depths.iter().filter(|&&depth| depth < 0.0).count() as u32;

    let project = with(members, json!({ "depths": depths }));
    on_both(&project, |report| {
        assert_eq!(["byDepth", "byDouble", "kept"].map(words), [&by_depth[..], &by_double, &kept]);
        assert_eq!(["byId", "byValue"].map(words), [vec![40; 3], vec![negative, 200 - negative]]);
        assert_eq!(value(report, "sum"), depths.iter().sum::<f32>());
        assert_eq!(value(report, "least"), depths.iter().copied().fold(0.0, f32::min) + 2.0);
        assert_eq!(value(report, "squares"), (0..270_000i64).map(|i| -i * i).sum::<i64>());
    });
    passes_check(&project);
}

#[test]
fn the_manuals_samples_run() {
    let samples = include_str!("../../../../docs/library.md").split("```cs\n").skip(1);
    let samples: Vec<&str> = samples.filter_map(|rest| rest.split("```").next()).collect();
    assert_eq!(samples.len(), 4);
    for sample in samples {
        run(&Project::single("sample.cs", sample), Device::Gpu);
    }
}
