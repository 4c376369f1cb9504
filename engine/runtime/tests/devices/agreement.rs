//! The GPU is given other text than the user wrote, and gives what the simulator does.

use std::rc::Rc;

use pollster::block_on;
use warpscope_base::command::{Command, Groups};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::machine::{Order, Pause, Schedule, Until};
use warpscope_gpu::{Context, Gpu};
use warpscope_runtime::{SimulatedDevice, open_gpu};

use crate::commands::{DATA, create, dispatch};
use crate::generated;

const OUT: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;";

pub fn gpu() -> Rc<Gpu> {
    Rc::new(block_on(open_gpu()).ok().expect("there is a GPU, if only in software"))
}

fn commands(wgsl: &str, words: u32) -> [Command; 2] {
    [create(DATA, words), dispatch(wgsl, Groups::Direct([1, 1, 1]))]
}

fn on_gpu(gpu: &Rc<Gpu>, wgsl: &str, words: u32) -> Result<Vec<u32>, Finding> {
    let mut context = Context::new(gpu.clone());
    block_on(context.submit(&commands(wgsl, words)))?;
    block_on(context.read(DATA, 0..words))
}

fn simulated(wgsl: &str, words: u32) -> Vec<u32> {
    let mut device = SimulatedDevice::new(Schedule { order: Order::Fastest, subgroup_size: 32 });
    for command in commands(wgsl, words) {
        device.push(command);
    }
    assert_eq!(device.run(Until::END, &mut ()), Pause::Finished, "{wgsl}");
    device.read(DATA).unwrap().to_vec()
}

#[test]
fn random_programs_give_the_same_bits() {
    let gpu = gpu();
    let setting = |name, default| std::env::var(name).map_or(default, |number| number.parse().unwrap());
    let first = setting("WARPSCOPE_FIRST_SEED", 0);
    for seed in first..first + setting("WARPSCOPE_SEEDS", 5) {
        let wgsl = generated::program(seed);
        let expected = simulated(&wgsl, generated::WORDS);
        assert_eq!(on_gpu(&gpu, &wgsl, generated::WORDS), Ok(expected), "seed {seed}: {wgsl}");
    }
}

/// Where the device has the feature, the words are right. Where it does not, the finding names it at the marked text.
#[test]
fn a_feature_is_used_or_named() {
    let gpu = gpu();
    let holds = |feature: &str, place: &str, wgsl: &str, expected: &[u32]| {
        let words = expected.len() as u32;
        match on_gpu(&gpu, wgsl, words) {
            Ok(found) => assert_eq!(found, expected, "{wgsl}"),
            Err(finding) => {
                assert!(!gpu.has_feature(feature) && finding.message.contains(feature), "{finding:?}");
                assert!(wgsl[finding.span.unwrap().range()].contains(place), "{finding:?}");
            }
        }
    };
    let kernel = |directives: &str, body: &str| {
        format!("{directives} {OUT} @compute @workgroup_size(1) fn main() {{ let one = out[0] + 1; {body} }}")
    };

    let wide = "let big = (u64(one) << 40) * 3 + 5; out[0] = u32(big >> 32); out[1] = u32(i64(one) + -9223372036854775807 - 1 < 0);";
    holds("wgpu-shader-int64", "u64", &kernel("", wide), &[768, 1]);
    let bits = "let x = i64(one) * -3 << 40; let pair = vec2(u64(one) * 6 << 33, 0);
        out[0] = u32(countOneBits(x)); out[1] = u32(countTrailingZeros(x)); out[2] = u32(firstLeadingBit(x));
        out[3] = u32(extractBits(x, 39, 4)); out[4] = u32(insertBits(x, 5, 30, 12) >> 32);
        out[5] = u32(countLeadingZeros(pair).x + countLeadingZeros(pair).y * 100); out[6] = u32(reverseBits(pair).x);
        out[7] = u32(firstTrailingBit(pair).x + firstLeadingBit(pair).x * 100); out[8] = u32(firstTrailingBit(pair).y);";
    let expected = [23, 40, 41, -6i32 as u32, 0xffff_fc01, 6428, 0x3000_0000, 3534, u32::MAX];
    holds("wgpu-shader-int64", "i64", &kernel("", bits), &expected);
    let double = "out[0] = u32((f64(one) + 1e-12lf - 1) * 1e13lf + 0.5);";
    holds("wgpu-shader-f64", "f64", &kernel("enable wgpu_f64;", double), &[10]);

    let halves = "enable f16; @group(0) @binding(0) var<storage, read_write> bytes: buffer;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
            (*bufferView<array<f16>>(&bytes, 0))[i] = f16(i) - 1; }";
    holds("shader-f16", "f16", halves, &[0x0000_bc00, 0x4000_3c00]);

    let sum = "@group(0) @binding(0) var<storage, read_write> sum: atomic<f32>;
        @compute @workgroup_size(4) fn main() { atomicAdd(&sum, 0.25); }";
    holds("wgpu-shader-float32-atomic", "sum", sum, &[1f32.to_bits()]);

    let lanes = format!(
        "enable subgroups; {OUT}
        @compute @workgroup_size(2, 2)
        fn main(@builtin(subgroup_invocation_id) lane: u32, @builtin(global_invocation_id) id: vec3u) {{
            let partner = subgroupShuffleXor(lane, 1) ^ lane;
            let elected = subgroupAdd(u32(subgroupElect()));
            out[id.y * 2 + id.x] = id.y * 1000 + partner * 100 + elected * 10 + subgroupBroadcast(lane + 2, 0);
        }}"
    );
    holds("subgroups", "lane", &lanes, &[112, 112, 1112, 1112]);

    let sized = format!(
        "enable subgroups, subgroup_size_control; {OUT}
        @compute @workgroup_size(128) @subgroup_size(128) fn main() {{ out[0] = subgroupAdd(1u); }}"
    );
    holds("subgroup-size-control", "main", &sized, &[128]);
}

#[test]
fn what_no_compiler_would_survive_is_refused_at_its_place() {
    let gpu = gpu();
    let refused_at = |wgsl: &str| {
        let finding = on_gpu(&gpu, wgsl, 1).unwrap_err();
        assert_eq!(finding.kind, Kind::Limit, "{finding:?}");
        wgsl[finding.span.unwrap().range()].to_owned()
    };

    // The matrix keeps it from being emulated.
    let sine = format!(
        "enable wgpu_f64; {OUT} @compute @workgroup_size(1) fn main() {{
            var turn: mat2x2<f64>; out[0] = u32(sin(turn[0].x)); }}"
    );
    assert_eq!(refused_at(&sine), "out[0] = u32(sin(turn[0].x))");

    let chains =
        "if out[0] == 1 {} else if out[0] == 2 {} else if out[0] == 3 {".repeat(50) + &"}".repeat(50);
    assert!(
        refused_at(&format!("{OUT} @compute @workgroup_size(1) fn main() {{ {chains} }}"))
            .contains("out[0] ==")
    );
    assert_eq!(gpu.health(), Ok(()));
}

#[test]
fn an_aligned_struct_keeps_its_place_in_another() {
    let wgsl = "struct Inner { @align(16) value: u32 } struct Outer { first: u32, inner: Inner }
        @group(0) @binding(0) var<storage, read_write> out: Outer;
        @compute @workgroup_size(1) fn main() { out.inner.value = 7; }";
    assert_eq!(on_gpu(&gpu(), wgsl, 8), Ok(vec![0, 0, 0, 0, 7, 0, 0, 0]));
}

#[test]
fn long_chains_run() {
    let sum = " + one".repeat(400);
    let branches: String =
        (0..300).map(|case| format!("if out[0] == {case} + 200 {{ out[1] = {case}; }} else ")).collect();
    let wgsl = format!(
        "{OUT} @compute @workgroup_size(1) fn main() {{ let one = out[0] + 1; out[0] = one{sum}; {branches} {{}} }}"
    );
    assert_eq!(on_gpu(&gpu(), &wgsl, 2), Ok(vec![401, 201]));
}
