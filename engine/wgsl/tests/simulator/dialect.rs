//! WGSL as browsers take it, and as people save it.

use std::collections::BTreeMap;

use expect_test::expect;
use warpscope_base::finding::Kind;
use warpscope_base::mapped::MappedText;
use warpscope_base::shader::Shader;
use warpscope_base::source::{Columns, FileId, Project, Sources};
use warpscope_wgsl::UserModule;

use crate::harness::{OUT, results};
use crate::plain::taken_by_naga;

fn kernel(head: &str, body: &str) -> String {
    format!(
        "{head}\n{OUT}@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {{\n{body}\n}}"
    )
}

/// It must run, and so must its plain text.
#[track_caller]
fn check(head: &str, body: &str, expected: &[u32]) {
    let text = kernel(head, body);
    assert_eq!(results(&text, 1, expected.len()), expected);
    let plain = taken_by_naga(&Shader::from_source(&text), "main").unwrap();
    assert_eq!(results(&plain, 1, expected.len()), expected);
}

#[test]
fn arrays_longer_than_nagas_constructors_run() {
    let elements: String = (0..2100).map(|element| format!("{element}u, ")).collect();
    check(
        &format!("const LONG = array({elements});"),
        &format!(
            "let whole = LONG; let made = array({elements} i); out[i] = LONG[2045 + i] + whole[i] + made[2100];"
        ),
        &[2045, 2048, 2051, 2054],
    );
}

#[test]
fn the_corners_of_the_language_run() {
    check("enable f16, subgroups;", "if i > 0u { out[i] = u32(subgroupElect()); }", &[0, 1, 0, 0]);
    check(
        "",
        "let zero = 0u; let far: i32 = 9; var a = array(5u, 6u); out[i] = i / zero + a[far] + (i << (zero + 32u));",
        &[0, 2, 4, 6],
    );
    check(
        "requires swizzle_assignment;",
        "var v = vec3u(1); v.zx = vec2(i, 7); v.xy += 1u; out[i] = v.x * 100u + v.y * 10u + v.z;",
        &[820, 821],
    );
    check("", "@diagnostic(off, derivative_uniformity) if i > 0u { out[i] = 1u; }", &[0, 1]);
    let constants = "const ONE = bitcast<f32>(0x3f800000u); const TWO: f32 = ONE * 2;";
    check(constants, "const BITS = pack4xU8(vec4u(5, 0, 0, 0)); out[i] = u32(TWO) + BITS;", &[7]);
    let uniform = "@group(1) @binding(0) var<uniform> tight: array<u32, 4>;";
    assert_eq!(results(&kernel(uniform, "out[i] = tight[i] + 1u;"), 1, 2), [1, 1]);
}

#[test]
fn pointers_into_shared_memory_are_parameters() {
    let head = "requires unrestricted_pointer_parameters;
        struct Pair { a: u32, b: array<u32, 2> }
        var<workgroup> pairs: array<Pair, 4>;
        fn set_to(to: ptr<workgroup, u32>, value: u32) { *to = value; }
        fn fill(pair: ptr<workgroup, Pair>, value: u32) { set_to(&(*pair).a, value); let b = &pair.b; set_to(&b[value % 2u], 5u); }
        fn put(all: ptr<storage, array<u32>, read_write>, at: u32, pair: ptr<workgroup, Pair>) {
            (*all)[at] = arrayLength(all) + pair.a * 10u + pair.b[1];
        }
        fn unused(to: ptr<storage, u32, read_write>) { *to = 1u; }";
    let body = "var k = i; let mine = &pairs[k]; k = 0u; fill(mine, i); workgroupBarrier(); put(&out, i, &pairs[3 - i32(i)],);";
    check(head, body, &[1059, 1044, 1039, 1024]);
}

#[test]
fn f16_rounds_to_nearest_even_after_every_operation() {
    let head = "enable f16; struct Halves { a: f16, b: vec3h } var<workgroup> halves: array<Halves, 4>;";
    let body = "let n = f16(i);
        halves[i] = Halves(2048.0h + n, vec3h(n / 3.0h, f16(65519.0 + f32(i)), f16(f32(i) * 3e-8)));
        workgroupBarrier();
        out[i] = bitcast<u32>(vec2(halves[i].a, halves[i].b.x));
        out[i + 4u] = bitcast<u32>(halves[i].b.yz);";
    check(head, body, &[0x6800, 0x3555_6800, 0x3955_6801, 0x3c00_6802, 0x7bff, 0x1_7c00, 0x1_7c00, 0x2_7c00]);
}

#[test]
fn other_stages_and_their_resources_are_left_alone() {
    let head = "@group(1) @binding(0) var frame: texture_multisampled_2d<f32>;
        @vertex fn corner(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, 1); }
        @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
            if dpdx(at.x) < 0 { discard; }
            return textureLoad(frame, vec2i(at.xy), 0);
        }";
    check(head, "out[i] = i;", &[0, 1, 2, 3]);
}

#[test]
fn what_the_simulator_lacks_is_named_and_still_says_how_to_launch_it() {
    let head = "enable subgroups, chromium_experimental_subgroup_matrix;
        const SIZE = 2; var<workgroup> tile: array<u32, SIZE>;
        @group(0) @binding(1) var<uniform> spare: u32;
        fn first() -> u32 { var block: subgroup_matrix_left<u32, 8, 8>; return tile[0]; }";
    let shader = Shader::from_source(&kernel(head, "out[i] = first();"));
    let lacking = &warpscope_wgsl::compile(&shader, "main").unwrap_err()[0];
    assert_eq!(lacking.kind, Kind::Unsimulated);
    assert!(lacking.message.contains("subgroup") && lacking.span.is_some(), "{lacking:?}");
    let reflection = warpscope_wgsl::reflect(&shader).unwrap();
    let entry = &reflection.entries[0];
    let written: Vec<_> = entry.writes.iter().map(|&index| &reflection.resources[index].name).collect();
    assert_eq!((entry.group_size, entry.shared_bytes, entry.uses.len()), ([4, 1, 1], 16, 1));
    assert_eq!(written, ["out"]);
}

fn refusal(text: &str) -> String {
    let Err(findings) = warpscope_wgsl::compile(&Shader::from_source(text), "main") else {
        return "accepted\n".into();
    };
    let finding = &findings[0];
    let sources = Sources::new(&Project::single("a.wgsl", text));
    let place = sources.place(FileId::MAIN, finding.span.unwrap().start, Columns::Characters);
    format!("{}:{}: {}\n", place.line, place.column, finding.message)
}

#[test]
fn line_endings_a_byte_order_mark_and_any_letters_change_nothing() {
    let text = kernel("// é\nenable subgroups;", "let größe = i * 2u; // 😀\nout[i] = größe;");
    let wrong = text.replace("= größe;", "= größe + grösse;");
    for ending in ["\n", "\r\n", "\r"] {
        assert_eq!(results(&format!("\u{feff}{}", text.replace('\n', ending)), 1, 3), [0, 2, 4]);
        let said = refusal(&wrong.replace('\n', ending));
        assert!(said.starts_with("6:18: ") && said.contains("`grösse`"), "{said}");
    }
}

#[test]
fn a_refusal_gives_the_place_and_the_cause() {
    let cases = [
        ("", "out[i] = 1u"),
        ("", "out[i] = 1.5 * f32(i);"),
        ("", "out[i] = i + f32(i);"),
        ("", "let x = 1u; x = 2u;"),
        ("", "if i { }"),
        ("", "out[i] = i / 0u;"),
        ("", "out[i] = u32(dot(vec2f(f32(i)), vec3f()));"),
        ("", "var v = vec2u(); v = vec3u(i);"),
        ("", "out[i] = u32(f16(i));"),
        ("", "var huge: array<u32, 100000>; huge[i] = 1u;"),
        ("fn f(a: u32) -> u32 { if a > 1u { return a; } }", "out[i] = f(i);"),
        ("fn f(a: u32) {}", "f(f32(i));"),
        ("fn f(a: u32) {}", "f();"),
        ("fn f(a: ptr<workgroup, u32>) {}", "f(&out[0]);"),
        ("fn f(a: ptr<workgroup, u32>) {}", "f();"),
        ("@group(1) @binding(0) var<storage> fixed: u32;", "fixed = i;"),
        ("@group(0) @binding(0) var<storage> twin: u32;", "out[i] = twin;"),
        ("@group(1) @binding(0) var<storage> flags: array<bool>;", ""),
        ("var<workgroup> count: atomic<u32>;", "count = i;"),
        ("var<workgroup> count: atomic<u32>;", "out[i] = count;"),
        ("override size: u32;", "out[i] = size;"),
        ("override A = 0; var<workgroup> tile: array<u32, A>;", "out[i] = tile[0];"),
    ];
    expect![[r#"
        5:1: expected `;`, found `}`
        4:10: a value for `out[i]` must be `u32`, but this is `f32`
        4:10: `+` needs operands of one type, but has `u32` and `f32`
        4:13: `x` cannot be assigned: it is a value, not a variable
        4:4: a condition is a `bool`, but `i` is `u32`
        4:14: this divisor is zero
        4:33: the `b` of `dot` must be `vec2<f32>`, but this is `vec3<f32>`
        4:22: a value for `v` must be `vec2<u32>`, but this is `vec3<u32>`
        4:14: `f16` needs `enable f16;`
        4:1: a thread's own `array<u32, 100000>` takes 390.6 KiB; the most is 256 KiB
        1:47: `f` can end without returning a value
        4:3: the `a` of `f` must be `u32`, but this is `f32`
        4:1: `f` takes 1 argument, but is given 0
        4:3: the `a` of `f` must be `ptr<workgroup, u32>`, but this is `ptr<storage, u32, read_write>`
        4:1: `f` takes 1 argument, but is given 0
        4:1: `fixed` cannot be assigned: its buffer is read-only
        2:48: `twin` and `out` both have group 0 and binding 0, and `main` uses both
        1:43: `storage` memory cannot hold a `bool`, which has no layout
        4:1: `count` cannot be assigned: it is an atomic
        4:10: `count` is an atomic, which cannot be read plainly
        1:10: the override `size` has no value
        1:49: with these overrides an array's length is 0, and it must be at least 1
    "#]]
    .assert_eq(&cases.map(|(head, body)| refusal(&kernel(head, body))).concat());
}

#[test]
fn a_printed_64_bit_value_is_refused_by_browsers_at_its_call() {
    let text = kernel("", "debugPrintf(\"%u\", i); debugPrintf(\"%lu\", i);");
    let module = UserModule::new(&MappedText::of_file(FileId::MAIN, &text), BTreeMap::new()).unwrap();
    let [warning] = &module.warnings[..] else { panic!("{:?}", module.warnings) };
    assert_eq!(warning.kind, Kind::BrowserRefuses);
    assert_eq!(&text[warning.span.unwrap().range()], "debugPrintf(\"%lu\", i)");
}
