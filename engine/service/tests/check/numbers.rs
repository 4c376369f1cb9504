//! `overflow`, `integer-overflow` and `unportable`: what is reported, what is not, and in which words.

use expect_test::expect;
use warpscope_base::finding::Kind;
use warpscope_base::source::Project;
use warpscope_checks::numbers::pitfalls::TABLE;
use warpscope_protocol::check::Check;
use warpscope_protocol::debug::{Go, Move, StartDebugging, Stops};

use super::{faults, groups, kernel};
use crate::support;

/// The type of `x`, `y`, `z` and `out`; what the second of two threads has in those three; and statements.
/// The first thread has ones.
type Case = (&'static str, &'static str, &'static str);

/// The statements are on line 10.
fn project((ty, given, body): Case) -> Project {
    let text = format!(
        "enable f16; enable subgroups;
         @group(0) @binding(0) var<storage, read> given: array<{ty}, 6>;
         @group(0) @binding(1) var<storage, read_write> out: array<{ty}, 2>;
         @group(0) @binding(2) var<storage, read_write> total: atomic<u32>;
         @group(0) @binding(3) var<storage, read_write> charge: atomic<i32>;
         @group(0) @binding(4) var bytes: texture_storage_2d<rgba8uint, write>;
         @group(0) @binding(5) var colours: texture_storage_2d<rgba8unorm, write>;
         @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {{
         let x = given[3 * i]; let y = given[3 * i + 1]; let z = given[3 * i + 2];\n{body}\n}}"
    );
    let launch = format!(
        r#"{{"buffers": {{"given": {{"value": [1, 1, 1, {given}]}}}}, "dispatches": [{{"workgroups": [1]}}]}}"#
    );
    Project::single("k.wgsl", &text).with_launch(&launch)
}

fn all_give(kind: Option<Kind>, cases: &[Case]) {
    for &case in cases {
        let project = project(case);
        let mut found = faults(&project);
        // Types of 64 bits are native wgpu's alone.
        found.retain(|finding| finding.kind != Kind::BrowserRefuses);
        let kinds: Vec<Kind> = found.iter().map(|finding| finding.kind).collect();
        assert_eq!(kinds, Vec::from_iter(kind), "{case:?}\n{}", support::render(&project, &found));
        assert!(found.iter().all(|finding| finding.moment.is_some()), "{case:?}");
    }
}

#[test]
#[rustfmt::skip]
fn numbers_that_do_not_fit_overflow() {
    all_give(Some(Kind::Overflow), &[
        ("f32", "3e38, 3e38, 0", "out[i] = x + y;"),
        ("f32", "-1e20, 1e20, 0", "out[i] = min(x * y, 0.0);"),
        ("f32", "1e30, 1e-30, 0", "out[i] = x / y;"),
        ("f32", "100, 0, 0", "out[i] = exp(x);"),
        ("f32", "10, 50, 0", "out[i] = pow(x, y);"),
        ("f32", "1e20, 1, 1", "out[i] = z / length(vec2f(x, y));"),
        ("f32", "1e20, 1, 1", "out[i] = (mat2x2f(x, y, y, z) * vec2f(x, y)).x;"),
        ("f64", "1e300, 1e300, 0", "out[i] = x * y;"),
        ("f64", "1e300, 0, 0", "out[i] = f64(f32(x));"),
        ("f32", "70000, 0, 0", "out[i] = f32(f16(x));"),
        ("u32", "70000, 0, 0", "out[i] = u32(f16(x));"),
        ("f32", "9000, 0, 0", "var sum = 0h; for (var k = 0; k < 8; k++) { sum += f16(x); } out[i] = f32(sum);"),
        ("f32", "-9000, 0, 0", "var sum = 0h; for (var k = 0; k < 8; k++) { sum += f16(x); } out[i] = f32(max(sum, 0));"),
        ("f32", "300, 0, 0", "var sum = 0h; for (var k = 0; k < 2; k++) { sum += f16(x) * f16(x); } out[i] = f32(min(sum / 999, 999));"),
        ("f32", "300, 0, 0", "let v = vec2h(f16(x)); out[i] = f32(inverseSqrt(dot(v, v)));"),
        ("f32", "0, 0, 0", "out[i] = f32(subgroupAdd(f16(x) + 40000h));"),
        ("f32", "-1, 0, 0", "out[i] = f32(u32(x));"),
        ("f32", "3e9, 0, 0", "out[i] = f32(i32(x));"),
        ("f32", "1e5, 0, 0", "out[i] = f32(pack2x16float(vec2f(x, y)));"),
        ("f32", "1e5, 0, 0", "out[i] = quantizeToF16(x);"),
        ("f32", "200, 0, 0", "out[i] = f32(pack4x8unorm(vec4f(x, y, z, 1)));"),
        ("u32", "256, 0, 0", "out[i] = pack4xU8(vec4u(x, y, z, 1));"),
        ("u32", "256, 0, 0", "textureStore(bytes, vec2u(i, 0), vec4u(x));"),
        ("i32", "-1, 0, 0", "out[i] = i32(u32(x) % 10u);"),
        ("u64", "5000000000, 0, 0", "out[i] = u64(u32(x));"),
    ]);
}

#[test]
#[rustfmt::skip]
fn infinities_and_conversions_that_do_no_harm_are_quiet() {
    all_give(None, &[
        ("f32", "-200, 0, 0", "out[i] = 1.0 / (1.0 + exp(-x));"),
        ("f32", "-20, 0, 0", "let h = f16(x); out[i] = f32(h / (1 + exp(-h)));"),
        ("f32", "100, 0, 0", "out[i] = select(log(1.0 + exp(x)), x, x > 20.0);"),
        ("f32", "3e38, 3e38, 5", "out[i] = min(z, x + y);"),
        ("f32", "3e38, 3e38, 5", "if x + y < z { out[i] = x + y; }"),
        ("f32", "-3e38, 3e38, 0", "out[i] = exp(x - y);"),
        ("f32", "70000, 0, 0", "out[i] = f32(f16(clamp(x, -65504, 65504)));"),
        ("f32", "-0.5, 0, 0", "out[i] = f32(u32(x));"),
        ("f32", "1, 0, 0", "out[i] = f32(u32(x * 4294967295.0));"),
        ("f32", "-7, 0, 0", "out[i] = f32(min(u32(x), 255u));"),
        ("f32", "-7, 0, 0", "out[i] = f32(select(0u, u32(x), x >= 0));"),
        ("f32", "1.001, 0, 0", "out[i] = f32(pack4x8unorm(vec4f(x, y, z, 1)));"),
        ("f32", "9, 0, 0", "textureStore(colours, vec2u(i, 0), vec4f(x));"),
        ("u32", "256, 0, 0", "out[i] = pack4xU8Clamp(vec4u(x, y, z, 1));"),
        ("i32", "-1, 0, 0", "if u32(x) < 8u { out[i] = x; }"),
        ("u64", "5000000000, 0, 0", "out[i] = u64(u32(x)) + u64(u32(x >> 32));"),
    ]);
}

#[test]
#[rustfmt::skip]
fn integers_that_wrap_by_mistake_are_reported() {
    all_give(Some(Kind::IntegerOverflow), &[
        ("u32", "159487, 0, 0", "var n = x; while n > 1 { if n % 2 == 0 { n /= 2; } else { n = 3 * n + 1; } out[i]++; }"),
        ("u32", "159487, 0, 0", "var n = x; while n != 1 { n = select(n >> 1, 3 * n + 1, (n & 1) == 1); out[i]++; }"),
        ("u32", "100000, 100000, 7", "out[i] = x * y / z;"),
        ("u32", "100000, 100000, 1000003", "out[i] = x * y % z;"),
        ("i32", "200000, 200000, 0", "out[i] = (x * y) >> 16;"),
        ("u32", "3000000000, 2000000000, 0", "out[i] = (x + y) / 2;"),
        ("i32", "2147483647, 0, 0", "out[i] = x + 1;"),
        ("i32", "-2000000000, 2000000000, 0", "out[i] = x - y;"),
        ("u32", "4294967295, 9, 0", "out[i] = min(y, x + 1);"),
        ("u32", "20, 0, 0", "var product = 1u; for (var k = 1u; k <= x; k++) { product *= k; } out[i] = product;"),
        ("u32", "9, 0, 0", "var number = 0u; for (var k = 0; k < 10; k++) { number = number * 10 + x; } out[i] = number;"),
        ("u32", "0, 9000, 0", "var sum = 0u; for (var k = 0; k < 99; k++) { let d = x - y; sum += d * d; } out[i] = sum;"),
        ("i32", "40000, 40000, 0", "out[i] = dot(vec2(x, y), vec2(x, y));"),
        ("u32", "3, 5, 0", "out[i] = u32(f32(x - y) * 0.5);"),
        ("u32", "3, 5, 0", "out[i] += abs(x - y);"),
        ("u32", "3, 5, 0", "out[i] = max(x - y, 0);"),
        ("u32", "0, 0, 0", "out[i] = clamp(x - 1, 0, 9);"),
        ("u32", "3, 5, 0", "if x - y > 0 { out[i] = 1; }"),
        ("u32", "3, 0, 0", "out[i] = x - i * 4;"),
        ("u32", "0, 0, 0", "if i < x - 1 { out[i] = 1; }"),
        ("u32", "0, 0, 0", "for (var k = 0u; k < x - 1; k++) { if k == 9 { break; } out[i]++; }"),
        ("u32", "2, 0, 0", "for (var k = x; k >= 0; k--) { if out[i] == 9 { break; } out[i]++; }"),
        ("u32", "0, 10, 0", "out[i] = (x - 1) % y;"),
        ("u32", "65536, 65536, 1", "out[i] = given[x * y + z];"),
        ("f32", "0, 0, 0", "atomicAdd(&charge, i32((x + 20000) * 65536));"),
        ("f32", "0, 0, 0", "atomicAdd(&total, bitcast<u32>(i32((x + 20000) * 65536)));"),
        ("u32", "0, 0, 0", "atomicAdd(&total, x + 3000000000);"),
        ("u32", "0, 0, 0", "out[i] = subgroupAdd(x + 3000000000);"),
        ("i64", "5000000000, 5000000000, 0", "out[i] = x * y;"),
    ]);
}

#[test]
#[rustfmt::skip]
fn hashes_and_generators_are_quiet() {
    all_give(None, &[
        ("u32", "77, 0, 0", "let s = x * 747796405 + 2891336453; let w = ((s >> ((s >> 28) + 4)) ^ s) * 277803737; out[i] = w;"),
        ("u32", "3000000000, 0, 0", "out[i] = x * 1664525 + 1013904223;"),
        ("u32", "1664525, 3000000000, 0", "out[i] = y * given[3] + 12345;"),
        ("u32", "3000000000, 2000000000, 0", "out[i] = x + y; atomicXor(&total, x ^ y);"),
        ("u32", "3000000000, 0, 0", "let square = x * x; out[i] = (square >> 16) | (square << 16);"),
        ("u32", "3000000000, 0, 0", "out[i] = x * 16807 % 2147483647;"),
        ("u32", "3000000000, 0, 0", "var s = x; s ^= s << 13; s ^= s >> 17; s ^= s << 5; out[i] = s + x;"),
        ("u32", "3000000000, 0, 0", "var s = (x ^ 61) ^ (x >> 16); s *= 9; out[i] = s;"),
        ("u32", "3000000000, 0, 0", "var s = x; s += s << 10; out[i] = s * 5 + y;"),
        ("u32", "97, 0, 0", "var h = 2166136261u; for (var k = 0; k < 4; k++) { h = (h ^ x) * 16777619; } out[i] = h;"),
        ("u32", "97, 0, 0", "var h = 0u; for (var k = 0; k < 20; k++) { h = h * 31 + x; } out[i] = h % 1000;"),
        ("u32", "3000000000, 1, 2", "out[i] = (x * 31 + y) * 31 + z;"),
        ("u32", "97, 0, 0", "var h = 5381u; for (var k = 0; k < 20; k++) { h = (h << 5) + h + x; } out[i] = h;"),
        ("u32", "5, 6, 0", "var s = 0u; var v = x; for (var k = 0; k < 8; k++) { s += 0x9e3779b9; v += s + y; } out[i] = v;"),
        ("i32", "-500, 600, 97", "out[i] = abs(x * 73856093 + y * 19349663) % z;"),
        ("u32", "100000, 100000, 0", "let mixed = x * y + i; out[i] = mixed ^ (mixed >> 15);"),
        ("u32", "100000, 100000, 0", "let seed = x * y + i; out[i] = seed;"),
        ("u32", "3000000000, 0, 0", "var checksum = 0u; for (var k = 0; k < 4; k++) { checksum += x; } out[i] = checksum;"),
        ("u32", "3000000000, 0, 0", "atomicAdd(&total, (x ^ (x >> 7)) | 0x80000000);"),
        ("u64", "5000000000, 0, 0", "out[i] = x * 6364136223846793005lu + 1442695040888963407lu;"),
    ]);
}

#[test]
#[rustfmt::skip]
fn idioms_that_wrap_are_quiet() {
    all_give(None, &[
        ("u32", "12, 0, 0", "out[i] = x & (0 - x);"),
        ("u32", "0, 0, 0", "out[i] = x & (x - 1);"),
        ("u32", "0, 0, 0", "out[i] = u32(x > 0) - 1;"),
        ("u32", "0, 0, 0", "let left = x - 1; if left < 6 { out[i] = given[left] / (left + 1) + u32(f32(left)); }"),
        ("u32", "0, 0, 0", "if x > 0 && x - 1 > 0 { out[i] = 1; }"),
        ("u32", "0, 10, 0", "out[i] = (x - 1 + y) % y;"),
        ("u32", "0, 8, 0", "out[i] = (x - 1) % y;"),
        ("u32", "0, 10, 0", "var at = x - 1; if i == 1 { at += y; } out[i] = at / 2;"),
        ("u32", "3, 5, 0", "out[i] = x - y;"),
        ("u32", "3, 0, 0", "atomicMin(&charge, i32(x - 5));"),
        ("u32", "3, 0, 0", "let taken = y + 5 * i; out[i] = x - taken; atomicAdd(&total, u32(x < taken));"),
        ("u32", "3, 0, 0", "if x - 5 >= 0 && x - 5 < 6 { out[i] = 1; }"),
        ("u32", "0, 0, 0", "if i - 1 < x { out[i] = 1; }"),
        ("u32", "3, 5, 0", "out[i] = u32(abs(i32(x - y)));"),
        ("u32", "3, 5, 0", "out[i] = u32(f32((x - y) * (x - y)));"),
        ("u32", "3, 5, 0", "out[i] = select(x - y, y - x, y > x) / 2;"),
        ("u32", "3, 5, 0", "out[i] = min(x - y, y - x);"),
        ("u32", "3, 0, 0", "for (var k = x; k < 6; k--) { out[i] += given[k]; }"),
        ("u32", "3, 0, 0", "for (var d = -1; d <= 1; d++) { out[i] += given[x + u32(d)]; }"),
        ("u32", "3, 0, 0", "out[i] = given[x + 0xffffffff];"),
        ("u32", "3000000000, 2000000000, 0", "let low = x + y; out[i] = low; atomicAdd(&total, u32(low < x));"),
        ("u32", "3000000000, 2000000000, 0", "let sum = x + y; out[i] = select(sum, 0xffffffff, sum < x);"),
        ("u32", "3000000000, 2000000000, 0", "atomicAdd(&total, u32(x > ~y)); out[i] = x + y;"),
        ("u32", "100000, 100000, 0", "let product = x * y; out[i] = select(0, product, product / x == y);"),
        ("u32", "100000, 100000, 0", "out[i] = x * y; atomicAdd(&total, (x >> 16) * (y >> 16) + (((x & 0xffff) * (y >> 16)) >> 16));"),
        ("u32", "4294967290, 10, 0", "out[i] = given[(x + y) & 3];"),
        ("u32", "4294967290, 10, 0", "out[i] = x + y; atomicAdd(&total, given[x % 4]);"),
        ("u32", "4294967295, 0, 0", "out[i] = x; out[i]++;"),
        ("u32", "3000000000, 2000000000, 0", "out[i] = u32(f32(x + y) / 4294967296.0 * 100);"),
        ("i32", "-5, 0, 0", "atomicAdd(&total, u32(x));"),
        ("u32", "5, 0, 0", "atomicSub(&total, x); atomicAdd(&total, x);"),
    ]);
}

/// One for each row of the table, in its order.
#[rustfmt::skip]
const PITFALLS: &[Case] = &[
    ("f32", "50, 0, 0", "out[i] = tanh(x);"),
    ("f32", "2, 0, 0", "if given[i] != given[i] { out[i] = 1; }"),
    ("u32", "2143289344, 0, 0", "out[i] = u32(!(bitcast<f32>(x) < 1.0));"),
    ("u32", "2143289344, 0, 0", "out[i] = u32(bitcast<f32>(x));"),
    ("u32", "2139095040, 0, 0", "out[i] = u32(abs(bitcast<f32>(x)) > 3.4028234e38);"),
    ("u32", "1, 0, 0", "if i == 1 { atomicCompareExchangeWeak(&total, 0, x); }"),
    ("f32", "1e8, 1, 0", "var sum = x; var lost = 0.0; for (var k = 0; k < 4; k++) { let term = y - lost; let next = sum + term; lost = (next - sum) - term; sum = next; } out[i] = sum;"),
    ("f32", "1e7, 0, 0", "out[i] = sin(x);"),
    ("f32", "0, 0, 0", "out[i] = atan2(y, x);"),
    ("f32", "20, 46, 6", "out[i] = clamp(x, y, z);"),
    ("f32", "200, 200, 0", "out[i] = f32(normalize(vec2h(f16(x), f16(y))).x);"),
    ("f32", "0, 0, 0", "out[i] = x / (y + 1e-40);"),
    ("f32", "10, 2, 0", "out[i] = floor(pow(x, y));"),
    ("f32", "41, 41, 0", "out[i] = x % y;"),
    ("u32", "32, 0, 0", "out[i] = (1u << x) - 1;"),
];

#[test]
fn each_pitfall_is_reported_with_its_row() {
    assert_eq!(PITFALLS.len(), TABLE.len());
    for (&case, row) in PITFALLS.iter().zip(TABLE) {
        let project = project(case);
        let found = faults(&project);
        let text = support::render(&project, &found);
        assert_eq!(found.len(), 1, "{case:?}\n{text}");
        assert_eq!(found[0].kind, Kind::Unportable);
        assert!([row.effect, row.cure, row.sources[0].1].iter().all(|part| text.contains(part)), "{text}");
    }
}

#[test]
#[rustfmt::skip]
fn pitfalls_are_known_in_other_shapes() {
    all_give(Some(Kind::Unportable), &[
        ("f32", "12, 0, 0", "out[i] = f32(tanh(f16(x)));"),
        ("f32", "2, 0, 0", "var v = vec2f(x, y); v += z; out[i] = f32(all(v == v));"),
        ("f32", "1e10, 1e-10, 0", "let sum = x + y; let part = sum - x; out[i] = y - part;"),
        ("f32", "1.3, 0, 0", "out[i] = (x + 12582912.0) - 12582912.0;"),
        ("f32", "41, 41, 0", "out[i] = f32(u32(x / y));"),
        ("u32", "0, 5, 7", "out[i] = (y >> x) | (z << (32 - x));"),
        ("u32", "1, 0, 0", "for (var k = 0u; k < i * 3; k++) { atomicCompareExchangeWeak(&total, k, k + 1); }"),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_cures_of_pitfalls_and_their_harmless_kin_are_quiet() {
    all_give(None, &[
        ("f32", "50, 0, 0", "out[i] = tanh(clamp(x, -10, 10));"),
        ("f32", "50, 0, 0", "out[i] = select(tanh(x), 1.0, x > 10);"),
        ("u32", "2143289344, 0, 0", "out[i] = u32((x & 0x7fffffff) > 0x7f800000);"),
        ("u32", "2139095040, 0, 0", "out[i] = u32(f32(y) < bitcast<f32>(x));"),
        ("f32", "2, 0, 0", "var v = x; let before = v; v += y; out[i] = f32(v != before);"),
        ("u32", "1, 0, 0", "loop { let old = atomicLoad(&total); if atomicCompareExchangeWeak(&total, old, old + x).exchanged { break; } }"),
        ("u32", "1, 0, 0", "var got = atomicCompareExchangeWeak(&total, 0, x); while !got.exchanged { got = atomicCompareExchangeWeak(&total, got.old_value, got.old_value + x); }"),
        ("f32", "1e8, 1, 0", "let next = x + y; out[i] = next - x;"),
        ("f32", "1e7, 0, 0", "out[i] = fract(sin(x) * 43758.5453);"),
        ("f32", "0, 0, 0", "out[i] = select(atan2(y, x), 0.0, x == 0 && y == 0);"),
        ("f32", "20, 46, 6", "out[i] = min(max(x, y), z);"),
        ("f32", "-100, 0, 0", "out[i] = exp(x) * y;"),
        ("f32", "2, 5, 0", "out[i] = floor(pow(x, y));"),
        ("f32", "10, 2, 0", "out[i] = f32(u32(round(pow(x, y))));"),
        ("f32", "64, 8, 0", "out[i] = x % y;"),
        ("f32", "41, 41, 0", "out[i] = x / y;"),
        ("u32", "0, 5, 0", "out[i] = (y << x) | (y >> (32 - x));"),
        ("u32", "40, 0, 0", "out[i] |= 1u << x;"),
        ("i32", "-1, 3, 0", "out[i] = (x % y + y) % y;"),
    ]);
}

#[test]
fn a_finding_names_the_thread_the_values_the_gpus_and_the_cure() {
    let cases = [
        ("f32", "300, 0, 0", "out[i] = f32(f16(x) * f16(x));"),
        ("f32", "-3, 0, 0", "out[i] = f32(u32(x));"),
        ("u32", "100000, 100000, 7", "out[i] = x * y / z;"),
        ("u32", "0, 0, 0", "atomicAdd(&total, x + 3000000000);"),
        ("f32", "50.1, 0, 0", "out[i] = tanh(x);"),
    ];
    let texts = cases.map(project).map(|project| support::render(&project, &faults(&project)));
    expect![[r#"
        k.wgsl:10:14: overflow: thread 1 overflows a 16-bit float: `*` of 300 and 300; the value is stored to `out`
          it holds at most 65504, and beyond that any GPU may give an infinity or any other value: work in `f32`, and convert only the result
        k.wgsl:10:14: overflow: thread 1 converts -3 to a 32-bit unsigned integer, which holds 0 to 4294967295; the value is stored to `out`
          every GPU gives the nearest end of that range instead: convert to a signed integer, or clamp it first if 0 is meant
        k.wgsl:10:10: integer-overflow: thread 1 overflows a 32-bit unsigned integer: 100000 * 100000 gives 1410065408; the value is stored to `out`
          it wraps on every GPU, with no error: divide or take the remainder before multiplying, or work in floats or in two words
        k.wgsl:10:1: integer-overflow: thread 1 overflows a 32-bit unsigned integer: `atomicAdd` of 3000000001 and 3000000000 gives 1705032705
          it wraps on every GPU, with no error: use a smaller scale, test against the limit first, or carry into a second word
        k.wgsl:10:10: unportable: thread 1 takes `tanh` of 50.1; the value is stored to `out`
          Metal and some Vulkan drivers, such as Mali's, work it out from `exp`, which overflows, and give 0 or NaN (https://github.com/gpuweb/gpuweb/issues/4458): write `tanh(clamp(x, -10, 10))`, which is as exact
    "#]].assert_eq(&texts.concat());
}

#[test]
fn scripts_are_audited_but_not_for_what_their_compiler_guards() {
    let text = "class Numbers : Script {
        float[] big = { 3e38f, 3e38f };
        float[] total = new float[1];
        int[] sides = { 3, 70000 };
        float[] results = new float[2];
        [Kernel] void Work(uint i) {
            Interlocked.Add(ref total[0], big[i]);
            int side = sides[i];
            sides[i] = side * side;
            results[i] = tanh(big[i]) + (float.IsNaN(big[i]) ? 1 : 0) + clamp(big[i], side, 2f);
            results[i] += side < float.PositiveInfinity ? 1 : 0;
            results[i] += unchecked(side * side);
        }
        void Start() => Dispatch(Work, 2);
    }";
    let project = Project::single("numbers.cs", text);
    expect![[r#"
        numbers.cs:7:13: overflow: thread 1 overflows a 32-bit float: `+` of 3e38 and 3e38; the value is stored to `total`
          it holds at most about 3.4e38, and beyond that any GPU may give an infinity or any other value: scale the numbers down first, or clamp them
        numbers.cs:9:24: integer-overflow: thread 1 overflows a 32-bit signed integer: 70000 * 70000 gives 605032704; the value is stored to `sides`
          it wraps on every GPU, with no error: divide or take the remainder before multiplying, or work in floats or in two words
    "#]].assert_eq(&support::render(&project, &faults(&project)));
}

#[test]
fn a_finding_says_which_guess_it_rests_on() {
    let project = kernel("buffer0 data: array<f32, 2>;", 2, "data[i] = atan2(data[i], 0);");
    let guesses: Vec<Option<String>> =
        faults(&project).into_iter().map(|finding| finding.guess.clone()).collect();
    assert!(matches!(&guesses[..], [Some(guess)] if guess.contains("`data`")), "{guesses:?}");
}

/// The debugger runs code that has no audits, and must still count the same turns.
#[test]
fn inspect_opens_where_the_value_is_made_and_where_it_is_used() {
    let body = "var product = 1u;
        for (var k = 1u; k <= x; k++) {
            product *= k;
        }
        out[i] = product;";
    let project = project(("u32", "14, 0, 0", body));
    let finding = faults(&project).remove(0);
    let places = [finding.moment, finding.other_moment].map(|moment| {
        support::ask(StartDebugging { recording: project.clone().into(), ..StartDebugging::default() })
            .unwrap();
        let watches = vec!["product".into()];
        let (_, here) =
            support::ask(Go { to: Move::Moment(moment.unwrap()), stops: Stops::default(), watches }).unwrap();
        let product = &here.watches[0].as_ref().unwrap().value;
        format!("{} on line {}, with {product}", here.who, here.calls[0].line.number)
    });
    assert_eq!(places, ["thread 1 on line 12, with 479001600", "thread 1 on line 14, with 1278945280"]);
}

#[test]
fn counting_ends_only_after_a_value_is_used_and_then_says_so() {
    // Every square overflows, and only the thread given stores one.
    let overflow = |storing_thread: u32| {
        let body = format!(
            "let big = f32(g.x + 1u) * 1e20; let square = big * big; if g.x == {storing_thread}u {{ out = square; }}"
        );
        let found = faults(&groups(kernel("buffer0 out: f32;", 64, &body), 400));
        assert_eq!(found.iter().map(|finding| finding.kind).collect::<Vec<_>>(), [Kind::Overflow]);
        (found[0].count, found[0].is_count_partial())
    };
    assert_eq!(overflow(0), (10_048, true));
    assert_eq!(overflow(25_599), (25_600, true));
}

#[test]
fn a_quick_check_audits_nothing() {
    let recording = project(("f32", "50, 0, 0", "out[i] = tanh(x);")).into();
    let report = support::ask(Check { recording, is_quick: true, ..Check::default() }).unwrap();
    assert_eq!(report.run.findings, []);
}

#[test]
fn the_manual_has_the_table_of_pitfalls() {
    let mut table =
        String::from("| reported when | who is affected | cure | sources |\n| --- | --- | --- | --- |\n");
    for row in TABLE {
        let sources: Vec<String> =
            row.sources.iter().map(|(name, address)| format!("[{name}]({address})")).collect();
        let cells =
            [row.when, row.effect, row.cure, &sources.join(", ")].map(|cell| cell.replace('|', "\\|"));
        table += &format!("| {} |\n", cells.join(" | "));
    }
    let manual = include_str!("../../../../docs/checks.md");
    assert!(manual.contains(&format!("\n{table}\n")), "docs/checks.md should have this:\n{table}");
}
