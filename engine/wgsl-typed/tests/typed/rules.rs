use std::collections::BTreeMap;

use expect_test::{Expect, expect};
use warpscope_wgsl_syntax::Verdict;
use warpscope_wgsl_typed::check;

pub fn told(program: &str, overrides: &[(&str, f64)]) -> String {
    let overrides: BTreeMap<_, _> =
        overrides.iter().map(|(name, value)| (name.to_string(), *value)).collect();
    let checked = check(program, &overrides);
    let mut diagnostics = checked.diagnostics.clone();
    if !diagnostics.iter().any(|diagnostic| diagnostic.is_fatal()) {
        for (entry, _) in checked.module.compute_entries() {
            diagnostics.extend(checked.module.reach(entry).pipeline_diagnostics.into_iter().cloned());
        }
    }
    let mut lines = String::new();
    for diagnostic in diagnostics {
        let help = diagnostic.help.as_ref().map_or(String::new(), |help| format!("; {help}"));
        lines += &format!(
            "{:?} at `{}`: {}{help}\n",
            diagnostic.verdict,
            &program[diagnostic.range.bytes()],
            diagnostic.message
        );
    }
    lines
}

/// Each line is a program of its own, and must be told something.
pub fn check_lines(programs: &str, expected: Expect) {
    let mut all = String::new();
    for program in programs.lines() {
        let lines = told(program, &[]);
        assert!(!lines.is_empty(), "{program} passes");
        all += &lines;
    }
    expected.assert_eq(&all);
}

#[test]
fn valid_programs_pass_in_silence() {
    let programs = "fn f() -> u32 { loop { return 1; } }
        alias Row = array<Cell, N>; alias Cell = vec2f; const N = 4; var<private> row: Row;
        fn f() { let f = 1; { let f = f + 1; } for (var f = 0; f < 2; f++) { var f = 1.0; } }
        fn f() { var v = vec4u(); v.zyx[1] = 5; v.xy += vec2u(1); (v.wzy).xy.y++; let p = &v; p.xw = p.wx; }
        const_assert !(false && 1 / 0 == 0); const_assert true || array(1)[3] == 0;
        override n = 4; var<workgroup> a: array<u32, n>; fn f(p: ptr<workgroup, array<u32, n>>) { p[9] = 1; } fn g() { f(&a); }
        fn f(a: ptr<function, u32>, b: ptr<function, u32>) -> u32 { return *a + *b; } fn g() { var x = 1u; _ = f(&x, &x); }
        fn f(x: u32) { switch x { case 1, default, 3u {} case 2: { break; } } switch 1 { default {} } }
        @group(0) @binding(0) var t: texture_2d<f32>; fn f() { let u = t; _ = u; _ = 1 << 40; }
        @group(0) @binding(0) var<storage> b: buffer<64>; fn f(p: ptr<storage, buffer<16>>) {} fn g() { f(&b); }
        struct Out { @builtin(position) @invariant at: vec4f, @location(0) @interpolate(flat) id: u32 } @vertex fn v() -> Out { return Out(); }
        fn f() { var i = 0; loop { let n = i + 1; if i == 2 { continue; } continuing { i = n; break if i > 3; } } }";
    for program in programs.lines() {
        assert_eq!(told(program, &[]), "", "{program}");
    }
}

#[test]
fn names_are_resolved_or_suggested() {
    check_lines(
        "fn f() { let count = 1; let x = cuont; }
         fn f() { let x = lerp(1.0, 2.0, 0.5); let y = 1; }
         fn f(x: float3) {}
         fn f() { workgroupBarier(); }
         struct S { mass: f32 } fn f(s: S) { let m = s.mas; }
         fn f() { let min = 1; let x = min(1, 2); }
         fn f() { g(); } fn g() { h(); } fn h() { f(); }
         const a = b; const b = a;
         fn f(x: u32) { let x = 1; }
         fn f() {} fn f(x: u32) {}
         struct S { a: Missing } fn f(s: S) { let x = s.b; }",
        expect![[r#"
            Error at `cuont`: unknown name `cuont`; did you mean `count`?
            Error at `lerp`: unknown function `lerp`; did you mean `mix`?
            Error at `float3`: unknown type `float3`; did you mean `vec3f`?
            Error at `workgroupBarier`: unknown function `workgroupBarier`; did you mean `workgroupBarrier`?
            Error at `mas`: `S` has no member `mas`; did you mean `mass`?
            Error at `min`: `min` is a variable, not a function; it hides WGSL's own `min`: rename it
            Error at `f`: `f` calls itself, through `g`, `h`; WGSL has no recursion: write a loop, with an array as its stack if it needs one
            Error at `a`: the declaration of `a` uses itself, through `b`
            Error at `x`: `x` is declared twice in one scope
            Error at `f`: `f` is declared twice in one scope; WGSL has no overloads: rename one
            Error at `Missing`: unknown type `Missing`
        "#]],
    );
}

#[test]
fn declarations_keep_to_their_address_spaces() {
    check_lines(
        "var x: u32;
         var<workgroup> x: array<u32>;
         var<workgroup> x: u32 = 1;
         var<private> x: atomic<u32>;
         @group(0) var<uniform> x: u32;
         @group(0) @binding(0) var<storage> x: array<bool>;
         @group(0) @binding(0) var<storage, write> x: u32;
         @group(0) @binding(0) var x: texture_storage_2d<rgba8unrom, write>;
         struct S { a: array<u32>, b: u32 }
         struct S { @align(4) a: vec4f }
         override n = 4; const m = n;
         override n = 4; fn f() { var a: array<u32, n>; }
         alias A = array<u32, 0>;
         alias A = array<vec4u, 0x10000000>;
         var<private> h: f16;
         const_assert 1 > 2;",
        expect![[r#"
            Error at `x`: `x` needs an address space; write `var<private>`, `var<workgroup>`, `var<uniform>` or `var<storage>`
            Error at `array<u32>`: a `workgroup` variable cannot be `array<u32>`: only a storage buffer has no fixed size
            Error at `1`: a `workgroup` variable cannot have an initial value
            Error at `atomic<u32>`: a `private` variable cannot be `atomic<u32>`: atomics live only in storage buffers and workgroup memory
            Error at `x`: `x` needs both `@group` and `@binding`
            Error at `array<bool>`: `storage` memory cannot hold a `bool`, which has no layout; use a `u32`
            Error at `write`: a storage buffer cannot be `write`; write `read_write`
            Error at `rgba8unrom`: unknown texel format `rgba8unrom`; did you mean `rgba8unorm`?
            Error at `array<u32>`: only the last member can be a runtime-sized array
            Error at `@align(4)`: `vec4<f32>` is aligned to 16 bytes, so its `@align` cannot be 4
            Error at `n`: the value of a `const` must be a constant, but `n` rests on an override
            Error at `a`: a `function` variable cannot be `array<u32, 4>`: an override can size only a workgroup variable
            Error at `0`: an array's length is 0, and it must be at least 1
            Error at `0x10000000`: this array takes 4 GiB or more
            Error at `f16`: `f16` needs `enable f16;`; put that line at the top of the file
            Error at `1 > 2`: `1 > 2` is false
        "#]],
    );
}

#[test]
fn statements_keep_their_rules() {
    check_lines(
        "fn f(x: u32) -> u32 { if x > 0 { return 1; } }
         fn f() -> u32 { return 1.5; }
         fn f() { let x = 1; x = 2; }
         fn f() { var x = 1u; x = 2i; }
         fn f() { var x = 1.0; x++; }
         fn f() { var v = vec2f(); v.xx = v; }
         fn f() { var v = vec2f(); let p = &v.x; }
         fn f() { var a = array(1, 2); a[2] = 0; }
         fn f(x: u32) { if x {} }
         fn f(x: u32) { switch x { case 1 {} } }
         fn f(x: u32) { switch x { case 1, 1u, default {} } }
         fn f() { loop { continuing { break; } } }
         var<workgroup> a: atomic<u32>; fn f() { let x = a; }
         @group(0) @binding(0) var<storage> a: array<u32>; fn f() { a[0] = 1; }",
        expect![[r#"
            Error at `}`: `f` can end without returning a value; return a `u32` on every path
            Error at `1.5`: what `f` returns must be `u32`, but this is a float; convert it: `u32(...)`
            Error at `x`: `x` cannot be assigned: it is a value, not a variable; a `let`, a `const` and a parameter never change: use a `var`
            Error at `2i`: a value for `x` must be `u32`, but this is `i32`; convert it: `u32(...)`
            Error at `x`: `++` takes an integer, but `x` is `f32`; write `+= 1`
            Error at `v.xx`: `v.xx` cannot be assigned: it names a component twice
            Error at `&v.x`: a vector's component has no address; point at the whole vector, or copy the component to a `var`
            Error at `2`: the index 2 is outside `array<i32, 2>`
            Error at `x`: a condition is a `bool`, but `x` is `u32`; compare it with something, as in `x != 0`
            Error at `switch x`: this `switch` has no `default`; add `default {}`
            Error at `1u`: two cases have the value 1
            Error at `break`: `break` cannot leave a `continuing` block; end the block with `break if condition;`
            Error at `a`: `a` is an atomic, which cannot be read plainly; write `atomicLoad(&...)`, and give the other atomic functions a pointer too
            Error at `a[0]`: `a[0]` cannot be assigned: its buffer is read-only; declare it `var<storage, read_write>`
        "#]],
    );
}

#[test]
fn entry_points_keep_to_their_stages() {
    check_lines(
        "@compute fn f() {}
         @compute @workgroup_size(1) fn f(id: u32) {}
         @compute @workgroup_size(1) fn f(@builtin(global_invocation_id) id: u32) {}
         @compute @workgroup_size(1) fn f(@builtin(vertex_index) id: u32) {}
         @compute @workgroup_size(1) fn f() { g(); } fn g() { _ = dpdx(1.0); }
         @compute @workgroup_size(1) fn f() {} fn g() { f(); }
         @vertex fn f() {}
         @group(0) @binding(0) var<uniform> a: u32; @group(0) @binding(0) var<uniform> b: u32; @compute @workgroup_size(1) fn f() { _ = a + b; }",
        expect![[r#"
            Error at `f`: `f` has no `@workgroup_size`; put `@workgroup_size(64)` after `@compute`
            Error at `id`: this input of an entry point has no attribute; a compute shader takes only values such as `@builtin(global_invocation_id) id: vec3u`
            Refused at `id`: `@builtin(global_invocation_id)` is `vec3<u32>`, not `u32`
            Error at `id`: `@builtin(global_invocation_id)` is `vec3<u32>`, not `u32`
            Error at `id`: a compute shader has no input `@builtin(vertex_index)`
            Error at `dpdx`: a compute shader has no `dpdx`, and `f` reaches this
            Error at `f()`: `f` is an entry point, which cannot be called; move its body to a function that both call
            Error at `f`: a vertex shader must return `@builtin(position)`
            Error at `b`: `a` and `b` both have group 0 and binding 0, and `f` uses both
        "#]],
    );
}

#[test]
fn what_only_browsers_refuse_is_no_error() {
    check_lines(
        "fn f() { _ = subgroupAdd(1u) + subgroupAdd(2u); }
         fn f(a: ptr<function, u32>, b: ptr<function, u32>) { *a = *b; } fn g() { var x = array(1u, 2u); let p = &x[1]; f(&x[0], p); }
         var<private> x: u32; fn h() { x = 1; } fn f(p: ptr<private, u32>) { _ = *p; h(); } fn g() { f(&x); }
         @group(0) @binding(0) var<storage> a: atomic<u32>;
         fn f() { loop {} }
         fn f() { loop { if true { continue; } let n = 1; continuing { break if n > 0; } } }
         struct S { a: u32, b: u32 } fn f(s: S) -> u32 { return s[1]; }
         override n = 4; var<workgroup> a: array<u32, n>; var<workgroup> b: array<u32, n>; fn f() { b = a; }
         var<workgroup> a: atomic<f32>; var<private> b: u64;
         @group(0) @binding(0) var<storage> a: array<u32>; fn f() { _ = a; }",
        expect![[r#"
            Refused at `subgroupAdd`: `subgroupAdd` needs `enable subgroups;`; put that line at the top of the file
            Refused at `p`: two pointers given to `f` lead into one variable, and it writes through one; pass one pointer to the whole variable, or pass a copy
            Refused at `&x`: `f` reaches `x` both by name and through this pointer, and writes it; let it use only one of the two
            Refused at `atomic<u32>`: a read-only buffer cannot hold an atomic; write `var<storage, read_write>`, or use the plain integer type
            Refused at `loop`: this loop has no `break` or `return` to end it
            Refused at `continue`: this `continue` jumps over the declaration of `n`, which `continuing` uses; declare it before the `continue`
            Refused at `s[1]`: a struct cannot be indexed; write `.b`
            Refused at `a`: `a` is `array<u32, 4>`, which cannot be copied as a whole; take a part of it, or a pointer to it with `&`
            Refused at `atomic<f32>`: only native wgpu has `atomic<f32>`
            Refused at `u64`: only native wgpu has `u64`
            Refused at `a`: `a` is `array<u32>`, which cannot be copied as a whole; take a part of it, or a pointer to it with `&`
        "#]],
    );
}

#[test]
fn an_overrides_fault_counts_only_where_it_is_reached() {
    let program = "override n = 4u; override unused = 4u; var<workgroup> a: array<u32, n - 1>;
        var<workgroup> b: array<u32, unused>; @compute @workgroup_size(1) fn f() { a[2] = 1; }";
    assert_eq!(told(program, &[("unused", 0.0)]), "");
    expect![[r#"
        Refused at `2`: the index 2 is outside `array<u32, 0>`
        Error at `n - 1`: with these overrides an array's length is 0, and it must be at least 1
        Refused at `2`: the index 2 is outside `array<u32, 2>`
        Error at `n`: the override `n` is `u32`, which cannot hold -1
    "#]]
    .assert_eq(
        &(told(program, &[("n", 1.0)]) + &told(program, &[("n", 3.0)]) + &told(program, &[("n", -1.0)])),
    );
}

#[test]
fn a_function_with_subgroup_matrices_is_set_aside_and_keeps_its_interface() {
    let program = "enable chromium_experimental_subgroup_matrix;
        @group(0) @binding(0) var<storage, read_write> data: array<f32>;
        alias Tile = subgroup_matrix_left<f32, 8, 8>;
        fn load() -> Tile { return subgroupMatrixLoad<Tile>(&data, 0, false, 8); }
        @compute @workgroup_size(32) fn main() { let tile = load(); }";
    let checked = check(program, &BTreeMap::new());
    assert!(!checked.diagnostics.iter().any(|diagnostic| diagnostic.is_fatal()));
    let (entry, stage) = checked.module.compute_entries()[0];
    assert_eq!(stage.workgroup_size, [32, 1, 1]);
    let function = checked.module.function(entry);
    assert_eq!(function.writes.len(), 1);
    assert!(function.body.as_ref().unwrap_err().message.contains("subgroup matrices"));
}

#[test]
fn mentions_tell_a_name_from_those_that_it_hides() {
    let program = "struct S { x: u32 } const x = 1u; fn f(s: S) -> u32 { let x = x + s.x; return x; }";
    let mentions = check(program, &BTreeMap::new()).mentions;
    let of_x = mentions.iter().filter(|mention| &program[mention.range.bytes()] == "x");
    let starts: Vec<_> = of_x.map(|mention| (mention.range.start, mention.declared.start)).collect();
    assert_eq!(starts, [(11, 11), (26, 26), (58, 58), (62, 26), (68, 11), (78, 58)]);
}

#[test]
fn browsers_take_more_than_the_specification_promises() {
    let programs = "var<(private)> a: array<(vec2<(f32)>), 2>;
        override n = 4; var<workgroup> a: array<u32, n>; fn f(p: ptr<workgroup, array<u32, (n)>>) {} fn g() { f(&a); }
        struct Unused { @location(0) @builtin(position) at: vec4f }
        fn f(b: bool) { const_assert true || b; }
        fn f() { loop { continuing { break if true;; } } }";
    for program in programs.lines() {
        assert_eq!(told(program, &[]), "", "{program}");
    }
    let shipped =
        "enable atomic_vec2u_min_max; @group(0) @binding(0) var<storage, read_write> a: atomic<vec2u>;
        fn f() { atomicStoreMax(&a, vec2u()); }";
    let checked = check(shipped, &BTreeMap::new());
    assert_eq!(checked.diagnostics, []);
    assert_eq!(checked.module.functions[0].body.as_ref().unwrap_err().verdict, Verdict::Unsimulated);

    let chain: String = (0..1000).map(|index| format!("const c{index} = c{} + 1;", index + 1)).collect();
    assert_eq!(told(&format!("{chain} const c1000 = 0; const_assert c0 == 1000;"), &[]), "");
}

#[test]
fn what_native_wgpu_passes_over_is_only_refused() {
    check_lines(
        "@id(1) var<private> x = 1;
         fn f() -> f32 { discard; }
         var<push_constant> scale: f32;
         diagnostic(off, vendor.diagnostic);
         enable dual_source_blending; struct Out { @location(0) @blend_src(0) a: f32, @location(0) @blend_src(1) b: i32 }
         struct Flags { @size(4) on: vec4<bool> }
         struct Unused { @builtin(position) at: vec3f }
         struct Unused { @location(0) a: f32, @location(0) b: f32 }
         struct Unused { @location(0) @interpolate(linear) a: u32 }
         @group(0x80000000) @binding(0) var<storage> x: f32;
         @compute @workgroup_size(65536, 65536) fn f() {}
         fn f() { let table = array<f32, 70000>(); }
         fn f(p: ptr<workgroup, buffer>) { _ = bufferView<u32>(p, 60); } fn g(p: ptr<workgroup, buffer>) { f(p); } fn h(p: ptr<workgroup, buffer<32>>) { g(p); }
         @group(0) @binding(0) var<storage> all: array<f32, 70000>; fn f() { _ = all; }",
        expect![[r#"
            Refused at `@id(1)`: `@id` cannot stand on a variable
            Refused at `}`: `f` can end without returning a value; return a `f32` on every path
            Refused at `push_constant`: only older native wgpu has `push_constant`; write `immediate`
            Refused at `diagnostic`: `diagnostic` is a keyword, not a rule
            Refused at `b`: both members with `@blend_src` must be of one type
            Refused at `@size(4)`: `vec4<bool>` takes 16 bytes, so its `@size` cannot be 4
            Refused at `at`: `@builtin(position)` is `vec4<f32>`, not `vec3<f32>`
            Refused at `b`: two members have `@location(0)`
            Refused at `@interpolate(linear)`: an integer's interpolation must be `flat`
            Refused at `0x80000000`: the argument of `@group` is an `i32` here, and `0x80000000` does not fit in one; make it a `u32`
            Refused at `65536`: a workgroup cannot have 4294967296 threads
            Refused at `table`: outside a storage buffer an array has at most 65535 elements
            Refused at `p`: `g` views this buffer up to byte 64, but it has 32
            Refused at `all`: outside a storage buffer an array has at most 65535 elements
        "#]],
    );
}

#[test]
fn browsers_limits_are_met_exactly() {
    let members = |count: usize| {
        format!("struct S {{ {} }}", (0..count).map(|index| format!("m{index}: u32,")).collect::<String>())
    };
    let cases = |count: usize| {
        format!(
            "fn f() {{ switch 0 {{ case {} default {{}} }} }}",
            (1..count).map(|index| format!("{index},")).collect::<String>()
        )
    };
    let nested = |depth: usize| {
        (0..depth).fold("alias S0 = u32;".into(), |text: String, index| {
            text + &format!("struct S{} {{ m: S{index} }}", index + 1)
        })
    };
    assert_eq!(
        [members(16_383), cases(16_383), nested(255)].map(|program| told(&program, &[])),
        ["", "", ""]
    );
    expect![[r#"
        Refused at `m16383`: a struct has at most 16383 members
        Refused at `switch 0`: a `switch` has at most 16383 cases
        Limit at `S255`: types are nested more than 255 deep
    "#]]
    .assert_eq(&[members(16_384), cases(16_384), nested(256)].map(|program| told(&program, &[])).concat());
}
