//! Every operation on scalars of 64 bits, on seeded operands: the simulator against Rust, and the GPU against both.

use fastrand::Rng;
use serde_json::json;
use warpscope_base::source::Project;
use warpscope_protocol::run::Device;

use crate::support::{run, words};

const CASES: usize = 192;

/// A formula of `a`, `b` and `c`, and of `n` and `m`, which are `u32`s below 80. It gives a scalar of 64 bits.
struct Row<T> {
    formula: &'static str,
    expected: fn([T; 3], [u32; 2]) -> u64,
}

/// Each row's result is turned into its bits.
macro_rules! rows {
    ($operands:pat, $counts:pat, $($formula:literal => $expected:expr,)*) => {
        [$(Row {
            formula: $formula,
            #[allow(unused_variables)]
            expected: |$operands, $counts| bytemuck::cast($expected),
        }),*]
    };
}

fn kernel<T>(ty: &str, rows: &[Row<T>], inputs: &[[u64; 4]]) -> Project {
    let store = |(index, row): (usize, &Row<T>)| {
        format!("out[{index} * {CASES} + id.x] = bitcast<u64>({});\n", row.formula)
    };
    let text = format!(
        "struct Operands {{ a: {ty}, b: {ty}, c: {ty}, n: u32, m: u32 }}
        @group(0) @binding(0) var<storage> inputs: array<Operands>;
        @group(0) @binding(1) var<storage, read_write> out: array<u64>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
            let given = inputs[id.x];
            let a = given.a; let b = given.b; let c = given.c; let n = given.n; let m = given.m;
            {}
        }}",
        rows.iter().enumerate().map(store).collect::<String>()
    );
    let input_words: &[u32] = bytemuck::cast_slice(inputs);
    let launch = json!({
        "buffers": { "inputs": { "u32": input_words }, "out": { "length": rows.len() * CASES } },
        "dispatches": [{ "workgroups": [CASES / 64] }],
    });
    Project::single("a.wgsl", &text).with_launch(&launch.to_string())
}

fn hold<T: bytemuck::Pod + std::fmt::Debug>(
    ty: &str,
    rows: &[Row<T>],
    device: Device,
    operand: fn(&mut Rng) -> u64,
    agree: fn(u64, u64) -> bool,
) {
    let mut random = Rng::with_seed(64);
    let mut case = || {
        let [a, b, c] = [(); 3].map(|()| operand(&mut random));
        [a, if random.u8(..8) == 0 { a } else { b }, c, random.u64(..80) | random.u64(..80) << 32]
    };
    let inputs: Vec<[u64; 4]> = (0..CASES).map(|_| case()).collect();
    run(&kernel(ty, rows, &inputs), device);
    let results: Vec<u64> = bytemuck::pod_collect_to_vec(&words("out"));

    let mut faults = Vec::new();
    for (row, results) in rows.iter().zip(results.chunks(CASES)) {
        let fault = inputs.iter().zip(results).find_map(|(&[a, b, c, counts], &found)| {
            let operands: [T; 3] = bytemuck::cast([a, b, c]);
            let counts: [u32; 2] = bytemuck::cast(counts);
            let expected = (row.expected)(operands, counts);
            let text =
                || format!("{} of {operands:?}, {counts:?} is {found:#x}, not {expected:#x}", row.formula);
            (!agree(found, expected)).then(text)
        });
        faults.extend(fault);
    }
    assert!(faults.is_empty(), "`{ty}` on {device:?}:\n{}", faults.join("\n"));
}

fn any_integer(random: &mut Rng) -> u64 {
    match random.u8(..4) {
        0 => {
            [0, 1, u64::MAX, 1 << 63, u64::MAX >> 1, 1 << 32, u32::MAX.into(), 1 << 53 | 1][random.usize(..8)]
        }
        1 => (random.i64(..) >> random.u32(..64)) as u64,
        _ => random.u64(..),
    }
}

fn any_float(random: &mut Rng) -> u64 {
    let awkward = [0.0, -0.0, 0.5, 2.5, -1.0, 1e19, -1e19, 3e9, 1e300, 5e-324, f64::INFINITY, f64::NAN];
    match random.u8(..4) {
        0 => awkward[random.usize(..awkward.len())].to_bits(),
        1 => random.u64(..),
        _ => ordinary_float(random),
    }
}

/// WGSL defines results for these.
fn ordinary_float(random: &mut Rng) -> u64 {
    ((random.f64() - 0.5) * 2f64.powi(random.i32(-3..12))).to_bits()
}

fn are_equal(found: u64, expected: u64) -> bool {
    found == expected
}

fn are_the_same_float(found: u64, expected: u64) -> bool {
    let [found, expected] = [found, expected].map(f64::from_bits);
    found == expected || (found.is_nan() && expected.is_nan())
}

/// Far closer than any `f32` would be.
fn are_close(found: u64, expected: u64) -> bool {
    let [found, expected] = [found, expected].map(f64::from_bits);
    are_the_same_float(found.to_bits(), expected.to_bits())
        || (found - expected).abs() <= 1e-11 * expected.abs().max(1.0)
}

/// The bits `offset..offset + count` that exist, lowest first.
fn field(offset: u32, count: u32) -> std::ops::Range<u32> {
    offset.min(64)..(offset + count).min(64)
}

fn extracted(value: u64, offset: u32, count: u32) -> u64 {
    field(offset, count).map(|bit| (value >> bit & 1) << (bit - offset)).sum()
}

fn inserted(value: u64, bits: u64, offset: u32, count: u32) -> u64 {
    field(offset, count).fold(value, |value, bit| value & !(1 << bit) | (bits >> (bit - offset) & 1) << bit)
}

#[test]
fn unsigned_integers() {
    let rows: &[Row<u64>] = &rows! { [a, b, c], [n, m],
        "a + b" => a.wrapping_add(b),
        "a - b" => a.wrapping_sub(b),
        "a * b + c" => a.wrapping_mul(b).wrapping_add(c),
        "a / b" => a.checked_div(b).unwrap_or(a),
        "a % b" => a.checked_rem(b).unwrap_or(0),
        "a / 10000000019" => a / 10_000_000_019,
        "(a & b) | (~a ^ c)" => (a & b) | (!a ^ c),
        "a << (n % 64)" => a << (n % 64),
        "a >> (n % 64)" => a >> (n % 64),
        "u64() + (1lu << (n % 64))" => 1u64 << (n % 64),
        "u64(a < b) + 2 * u64(a >= c) + 4 * u64(a == b)" => u64::from(a < b) + 2 * u64::from(a >= c) + 4 * u64::from(a == b),
        "select(a, b, a != c && bool(b))" => if a != c && b != 0 { b } else { a },
        "min(a, b) ^ max(abs(b), c)" => a.min(b) ^ b.max(c),
        "clamp(a, min(b, c), max(b, c))" => a.clamp(b.min(c), b.max(c)),
        "dot(vec2(a, b), vec2(c, 3))" => a.wrapping_mul(c).wrapping_add(b.wrapping_mul(3)),
        "(vec4(a, b, c, 7) * 2)[n % 4]" => [a, b, c, 7][n as usize % 4].wrapping_mul(2),
        "u64(u32(a)) + u64(i32(b))" => u64::from(a as u32).wrapping_add(b as i32 as u64),
        "bitcast<vec2<i64>>(vec2(a, b)).y >> 40" => b as i64 >> 40,
        "f64(a)" => a as f64,
        "f64(f32(a))" => f64::from(a as f32),
    };
    for device in [Device::Simulator, Device::Gpu] {
        hold("u64", rows, device, any_integer, are_equal);
    }
}

#[test]
fn signed_integers() {
    let rows: &[Row<i64>] = &rows! { [a, b, c], [n, m],
        "a * b - c" => a.wrapping_mul(b).wrapping_sub(c),
        "-a" => a.wrapping_neg(),
        "a / b" => a.checked_div(b).unwrap_or(a),
        "a % b" => a.checked_rem(b).unwrap_or(0),
        "a >> (n % 64)" => a >> (n % 64),
        "i64(a <= b) + 2 * i64(a > c) + 4 * i64(a < 0)" => i64::from(a <= b) + 2 * i64::from(a > c) + 4 * i64::from(a < 0),
        "abs(a)" => a.wrapping_abs(),
        "sign(a)" => a.signum(),
        "min(a, b) ^ max(b, c)" => a.min(b) ^ b.max(c),
        "clamp(a, min(b, c), max(b, c))" => a.clamp(b.min(c), b.max(c)),
        "i64(i32(a)) + i64(u32(b))" => i64::from(a as i32) + i64::from(b as u32),
        "f64(a)" => a as f64,
        "f64(f32(a))" => f64::from(a as f32),
    };
    for device in [Device::Simulator, Device::Gpu] {
        hold("i64", rows, device, any_integer, are_equal);
    }
}

/// Vulkan has these for 32 bits only.
#[test]
fn bits_of_integers() {
    let unsigned: &[Row<u64>] = &rows! { [a, b, c], [n, m],
        "a << n" => a << (n % 64),
        "countOneBits(a)" => u64::from(a.count_ones()),
        "countLeadingZeros(a)" => u64::from(a.leading_zeros()),
        "countTrailingZeros(a)" => u64::from(a.trailing_zeros()),
        "reverseBits(a)" => a.reverse_bits(),
        "firstLeadingBit(a)" => (0..64).rfind(|bit| a >> bit & 1 == 1).unwrap_or(u64::MAX),
        "firstTrailingBit(a)" => (0..64).find(|bit| a >> bit & 1 == 1).unwrap_or(u64::MAX),
        "extractBits(a, n, m)" => extracted(a, n, m),
        "insertBits(a, b, n, m)" => inserted(a, b, n, m),
    };
    hold("u64", unsigned, Device::Simulator, any_integer, are_equal);
    let signed: &[Row<i64>] = &rows! { [a, b, c], [n, m],
        "firstLeadingBit(a)" => (0..63).rfind(|bit| a >> bit & 1 != i64::from(a < 0)).unwrap_or(-1i64),
        "extractBits(a, n, m)" => {
            let spare = 64 - field(n, m).len() as u32;
            (extracted(a as u64, n, m) as i64).wrapping_shl(spare).wrapping_shr(spare)
        },
    };
    hold("i64", signed, Device::Simulator, any_integer, are_equal);
}

#[test]
fn floats() {
    let rows: &[Row<f64>] = &rows! { [a, b, c], [n, m],
        "a + b" => a + b,
        "-a - b" => -a - b,
        "a * b + c" => a * b + c,
        "fma(a, b, c)" => a * b + c,
        "a / b" => a / b,
        "a * 0.1" => a * 0.1,
        "f64(a < b) + 2 * f64(a >= c) + 4 * f64(a != b) + 8 * f64(bool(c))" =>
            f64::from(u8::from(a < b) + 2 * u8::from(a >= c) + 4 * u8::from(a != b) + 8 * u8::from(c != 0.0)),
        "min(a, b) + max(abs(b), c)" => a.min(b) + b.abs().max(c),
        "saturate(a)" => if a.is_nan() { 0.0 } else { a.clamp(0.0, 1.0) },
        "sign(a)" => f64::from(a > 0.0) - f64::from(a < 0.0),
        "floor(a) + ceil(b) + trunc(c)" => a.floor() + b.ceil() + c.trunc(),
        "round(a)" => a.round_ties_even(),
        "fract(a)" => a - a.floor(),
        "sqrt(abs(a))" => a.abs().sqrt(),
        "inverseSqrt(abs(a))" => 1.0 / a.abs().sqrt(),
        "step(a, b)" => f64::from(a <= b),
        "mix(a, b, 0.25)" => a * 0.75 + b * 0.25,
        "length(vec2(a, b))" => (a * a + b * b).sqrt(),
        "normalize(vec2(a, b)).y" => b / (a * a + b * b).sqrt(),
        "cross(vec3(a, b, c), vec3(c, 2, a)).y" => c * c - a * a,
        "reflect(vec2(a, b), vec2<f64>(0.6, 0.8)).x" => 0.6 * ((0.6 * a + 0.8 * b) * -2.0) + a,
        "faceForward(vec2(a, b), vec2(c, 0), vec2<f64>(1, 0)).y" => if c < 0.0 { b } else { -b },
        "determinant(mat2x2(a, b, c, 2))" => a * 2.0 - b * c,
        "(transpose(mat2x2(a, b, c, 2)) * vec2(b, 3)).y" => c * b + 6.0,
        "f64(f32(a))" => f64::from(a as f32),
        "f64(i32(a)) + f64(u32(b))" => f64::from(a as i32) + f64::from(b as u32),
        "f64(i64(a))" => a.trunc().clamp(-(2f64.powi(63)), 2f64.powi(63).next_down()) as i64 as f64,
        "f64(u64(a))" => a.trunc().clamp(0.0, 2f64.powi(64).next_down()) as u64 as f64,
        "f64(u64(f32(a)))" => (a as f32).clamp(0.0, 2f32.powi(64).next_down()) as u64 as f64,
    };
    hold("f64", rows, Device::Simulator, any_float, are_the_same_float);
    hold("f64", rows, Device::Gpu, ordinary_float, are_close);
}

/// GPUs lack these, or are far less exact in them.
#[test]
fn functions_of_floats() {
    let rows: &[Row<f64>] = &rows! { [a, b, c], [n, m],
        "a % b" => a - b * (a / b).trunc(),
        "modf(a).fract + 3 * modf(vec2(a, b)).whole.y" => a.fract() + 3.0 * b.trunc(),
        "frexp(a).fract + f64(frexp(a).exp)" => {
            let exponent = a.abs().log2().floor() + 1.0;
            a / exponent.exp2() + exponent
        },
        "ldexp(a, i32(n) - 40)" => a * 2f64.powi(n as i32 - 40),
        "smoothstep(-100, 300, a)" => {
            let share = ((a + 100.0) / 400.0).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        },
        "refract(vec2(sin(a), -cos(a)), vec2<f64>(0, 1), 0.5).y" => -(1.0 - 0.25 * a.sin().powi(2)).sqrt(),
        "degrees(a) + radians(b)" => a.to_degrees() + b.to_radians(),
        "pow(abs(a), 1.5) + log(abs(b)) + atan2(a, c)" => a.abs().powf(1.5) + b.abs().ln() + a.atan2(c),
        "asin(tanh(a)) + exp2(-abs(b))" => a.tanh().asin() + (-b.abs()).exp2(),
    };
    hold("f64", rows, Device::Simulator, ordinary_float, are_close);
}
