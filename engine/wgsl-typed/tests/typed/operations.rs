//! Operators, constructors and built-in calls: their values, and what a wrong one is told.

use std::collections::BTreeMap;

use expect_test::expect;
use warpscope_wgsl_typed::check;
use warpscope_wgsl_typed::ir::{Constant, Number};

use crate::rules::{check_lines, told};

fn spelled(value: &Constant) -> String {
    match value {
        Constant::Number(Number::Bool(value)) => value.to_string(),
        Constant::Number(Number::Integer(value)) => value.to_string(),
        Constant::Number(Number::Float(value)) => format!("{value:?}"),
        Constant::Composite(parts) => {
            format!("({})", parts.iter().map(spelled).collect::<Vec<_>>().join(", "))
        }
        Constant::Zero => "zero".into(),
    }
}

/// Each line is an expression, `=>`, its type and its value. Refusals are passed over.
fn check_values(cases: &str) {
    for case in cases.lines() {
        let (expression, expected) = case.split_once(" => ").unwrap();
        let checked = check(&format!("enable f16; const x = {expression};"), &BTreeMap::new());
        let constant =
            checked.module.constants.first().unwrap_or_else(|| panic!("{:?}", checked.diagnostics));
        assert_eq!(format!("{} {}", constant.ty, spelled(&constant.value)), expected, "{expression}");
    }
}

/// As the body of a function that has some values to work on.
fn in_function(statements: &str) -> String {
    let parameters = "b: bool, i: i32, u: u32, x: f32, v: vec3f, m: mat2x2f, p: ptr<function, f32>, \
                      t: texture_2d<f32>, s: sampler";
    statements
        .lines()
        .map(|statement| format!("enable subgroups; fn f({parameters}) {{ {statement}; }}\n"))
        .collect()
}

#[test]
fn constants_have_the_specifications_values() {
    check_values(
        "vec4u(vec2u(), 5, 7).y => u32 0
         vec4(vec3f(), 1) => vec4<f32> (0.0, 0.0, 0.0, 1.0)
         mix(1, 3, 0.25) => AbstractFloat 1.5
         mix(vec2(0, 2), vec2(4), 0.5h) => vec2<f16> (2.0, 3.0)
         array(1, 2.5, 3f) => array<f32, 3> (1.0, 2.5, 3.0)
         2147483647i + 1 => i32 -2147483648
         0u - 1 => u32 4294967295
         -7 % 2 => AbstractInt -1
         -5 >> 100 => AbstractInt -1
         u32(1e20f) => u32 4294967040
         u32(1e20) => u32 4294967295
         i32(-3.9) => i32 -3
         f32(16777217) => f32 16777216.0
         bitcast<u32>(-1) => u32 4294967295
         bitcast<vec2u>(vec2(0x80000000, -2)) => vec2<u32> (2147483648, 4294967294)
         bitcast<vec2h>(0x40003c00u) => vec2<f16> (1.0, 2.0)
         mat2x3(1, 2, 3, 4, 5, 6) * vec2(1, 10) => vec3<AbstractFloat> (41.0, 52.0, 63.0)
         vec3(1, 10, 100) * mat2x3f(1, 2, 3, 4, 5, 6) => vec2<f32> (321.0, 654.0)
         determinant(mat3x3(2, 0, 1, 1, 3, 2, 1, 1, 4)) => AbstractFloat 18.0
         frexp(12.0) => __frexp_result_abstract (0.75, 4)
         array(modf(-1.25), modf(2f))[0] => __modf_result_f32 (-0.25, -1.0)
         ldexp(1, 3i) => AbstractFloat 8.0
         firstLeadingBit(vec3(-1, -5, 5)) => vec3<i32> (-1, 2, 2)
         extractBits(0xf0, 4, 4) => i32 -1
         insertBits(0u, 0xffu, 28, 4) => u32 4026531840
         pack4x8snorm(vec4(-1, 0.5, 2, 0)) => u32 8339585
         round(vec2(2.5, 3.5)) => vec2<AbstractFloat> (2.0, 4.0)
         false && 1 / 0 == 0 => bool false",
    );
}

#[test]
fn native_wgpus_numbers_have_64_bits() {
    check_values(
        "0xfffffffffffffffflu * 0xfffffffffffffffflu => u64 1
         1li << 62 => i64 4611686018427387904
         countLeadingZeros(1lu) => u64 63
         firstTrailingBit(0lu) => u64 18446744073709551615
         reverseBits(1li) => i64 -9223372036854775808
         i32(0x100000005li) => i32 5
         i64(1e30lf) => i64 9223372036854774784
         u64(1e30f) => u64 18446742974197923840
         bitcast<u64>(1.0lf) => u64 4607182418800017408
         0.1lf + 0.2 => f64 0.30000000000000004",
    );
}

#[test]
fn what_only_browsers_refuse_keeps_its_value() {
    check_values(
        "3.4028235e38f => f32 3.4028234663852886e38
         clamp(5, 3, 1) => AbstractInt 1
         vec2(4u, 5) / 0 => vec2<u32> (4, 5)
         bitcast<f32>(0x7f800000) => f32 inf",
    );
    check_lines(
        &in_function(
            "let seed = 0xdeadbeef
             _ = 0x9e3779b9 >> u
             var pair = array(0xdeadbeef, 0xfeedface)
             _ = 3.4028235e38f
             _ = bitcast<f32>(0x7f800000)
             _ = sqrt(-1.0)
             _ = acosh(-114688.0)
             _ = vec2(u) / 0
             _ = clamp(x, 1, 0)
             _ = smoothstep(vec3(0, 1, 2), vec3(1), v)
             _ = extractBits(u, 30, 4)
             _ = ldexp(x, 129)
             _ = textureSampleLevel(t, s, v.xy, 0, vec2(9, 0))
             _ = subgroupShuffleXor(u, 128)
             _ = subgroupBroadcast(u, u)
             _ = subgroupBallot()",
        ),
        expect![[r#"
            Refused at `0xdeadbeef`: `3735928559` does not fit in `i32`; the type holds -2147483648 to 2147483647
            Refused at `0x9e3779b9`: `2654435769` does not fit in `i32`; the type holds -2147483648 to 2147483647
            Refused at `array(0xdeadbeef, 0xfeedface)`: `3735928559` does not fit in `i32`; the type holds -2147483648 to 2147483647
            Refused at `3.4028235e38f`: `3.4028235e38` does not fit in `f32`; the largest is `3.4028234e38`
            Refused at `bitcast<f32>(0x7f800000)`: `bitcast(2139095040)` has no finite value; a constant cannot be infinite or NaN; only a value that is computed as the shader runs can
            Refused at `sqrt(-1.0)`: `sqrt(-1.0)` has no finite value; a constant cannot be infinite or NaN; only a value that is computed as the shader runs can
            Refused at `acosh(-114688.0)`: `acosh(-114688.0)` has no finite value; a constant cannot be infinite or NaN; only a value that is computed as the shader runs can
            Refused at `0`: this divisor is zero
            Refused at `1, 0`: `clamp` has its bounds the wrong way round: `low` is 1.0 and `high` is 0.0
            Refused at `vec3(0, 1, 2), vec3(1)`: the edges of `smoothstep` must differ, but both are 1.0
            Refused at `30, 4`: `extractBits` is given 4 bits from bit 30, but the value has only 32
            Refused at `129`: the `exponent` of `ldexp` must be at most 128 for this type, but it is 129
            Refused at `vec2(9, 0)`: the `offset` of `textureSampleLevel` must be from -8 to 7, not 9
            Refused at `128`: the `mask` of `subgroupShuffleXor` must be from 0 to 127, not 128
            Refused at `u`: the `id` of `subgroupBroadcast` must be a constant expression; `subgroupShuffle` takes any `id`
            Refused at `subgroupBallot()`: `subgroupBallot` needs a condition; write `subgroupBallot(true)`
        "#]],
    );
}

#[test]
fn a_value_without_a_meaning_is_an_error() {
    check_lines(
        &in_function(
            "_ = 3000000000i
             _ = u + -1
             _ = x * 1e39
             _ = 0x7fffffffffffffff + 1
             _ = 1.0 / 0.0
             _ = u % (2 - 2)
             _ = u << 32
             _ = 1i << 31
             _ = textureGather(4, t, s, v.xy)",
        ),
        expect![[r#"
            Error at `3000000000i`: `3000000000` does not fit in `i32`; the type holds -2147483648 to 2147483647
            Error at `-1`: `-1` does not fit in `u32`; the type holds 0 to 4294967295
            Error at `1e39`: `1e39` does not fit in `f32`; the largest is `3.4028234e38`
            Error at `0x7fffffffffffffff + 1`: `9223372036854775807 + 1` does not fit in a 64-bit integer; the type holds -9223372036854775808 to 9223372036854775807
            Error at `1.0 / 0.0`: `1.0 / 0.0` has no finite value; a constant cannot be infinite or NaN; only a value that is computed as the shader runs can
            Error at `2 - 2`: this divisor is zero
            Error at `32`: this shifts by 32 bits, but `u32` has only 32; shift by at most 31
            Error at `1i << 31`: `1 << 31` does not fit in `i32`; the type holds -2147483648 to 2147483647
            Error at `4`: the `component` of `textureGather` must be from 0 to 3, not 4
        "#]],
    );
}

#[test]
fn a_wrong_type_is_named_with_its_cure() {
    check_lines(
        &in_function(
            "_ = x * i
             _ = u + 0.5
             _ = p + 1
             _ = -u
             _ = !i
             _ = b ^ b
             _ = i && b
             _ = v < x
             _ = m * v
             _ = u << i
             var y = x; y *= v
             _ = sin(i)
             _ = max(0, v)
             _ = min(u, i)
             _ = clamp(x, 0)
             _ = select(x, x, i)
             _ = dot(x, x)
             _ = bitcast<u32>(v)
             _ = f32(v)
             _ = vec4f(v)
             _ = vec4f(v, i)
             _ = vec2(x, u)
             _ = mat2x2f(x, x, x)
             _ = array<f32, 2>(x)
             _ = textureLoad(t, v.xy, 0)
             _ = textureLoad(t, vec2(0))
             textureStore(t, vec2(0), vec4(x))
             atomicAdd(u, 1)",
        ),
        expect![[r#"
            Error at `x * i`: `*` needs operands of one type, but has `f32` and `i32`; convert the `i32`: `f32(...)`
            Error at `u + 0.5`: `+` needs operands of one type, but has `u32` and a float; convert the `u32`: `f32(...)`
            Error at `p + 1`: `+` takes numbers, vectors or matrices, not `ptr<function, f32>`; read what it points to: `*p`
            Error at `-u`: `-` takes a signed number or a vector of them, not `u32`; convert it, `-i32(...)`, or let it wrap, `0 - x`
            Error at `!i`: `!` takes a `bool` or a vector of them, not `i32`; compare it, `x == 0`, or flip its bits, `~x`
            Error at `b ^ b`: `^` takes integers, or vectors of them, not `bool`; `a != b` is true if just one of them is
            Error at `i && b`: `&&` takes `bool`s, not `i32`; compare it: `x != 0`
            Error at `v < x`: `<` cannot take `vec3<f32>` and `f32`; put the scalar in each component: `vec3<f32>(...)`
            Error at `m * v`: `*` cannot take `mat2x2<f32>` and `vec3<f32>`; the left side must have as many columns as the right side has rows
            Error at `u << i`: the count of this shift must be `u32`, but it is `i32`; convert it: `u32(...)`
            Error at `y *= v`: `*=` gives `vec3<f32>` here, but its target is `f32`
            Error at `i`: `sin` takes floats, not `i32`; convert it: `f32(...)`
            Error at `0`: the `a` of `max` must be `vec3<f32>`, but this is an integer; put it in each component: `vec3<f32>(...)`
            Error at `min(u, i)`: `min` needs arguments of one type, but has `u32` and `i32`; convert the `i32`: `u32(...)`
            Error at `clamp(x, 0)`: `clamp` takes 3 arguments, but is given 2; write `clamp(value, low, high)`
            Error at `i`: the `condition` of `select` must be `bool`, but this is `i32`; convert it: `bool(...)`
            Error at `x`: `dot` takes a vector, not `f32`
            Error at `bitcast<u32>(v)`: `bitcast` cannot turn `vec3<f32>` into `u32`; both must be numbers or vectors of numbers, with the same count of bits
            Error at `v`: `f32` converts a scalar, not `vec3<f32>`; take one component, or convert each: `vec3<f32>(...)`
            Error at `vec4f(v)`: `vec4` needs 4 components, but is given 3
            Error at `i`: this part of `vec4<f32>` must be `f32`, but this is `i32`; convert it: `f32(...)`
            Error at `vec2(x, u)`: `vec2` needs parts of one type, but has `f32` and `u32`; convert the `u32`: `f32(...)`
            Error at `mat2x2f(x, x, x)`: `mat2x2` needs 2 columns or 4 numbers, but is given 3 values
            Error at `array<f32, 2>(x)`: `array<f32, 2>` has 2 elements, but is given 1 value; give one for each, or none for all zeros
            Error at `v.xy`: the `coords` of `textureLoad` must be `vec2<i32>`, but this is `vec2<f32>`; convert it: `vec2<i32>(...)`
            Error at `textureLoad(t, vec2(0))`: `textureLoad` takes 3 arguments, but is given 2; write `textureLoad(texture, coords, level)`
            Error at `textureStore(t, vec2(0), vec4(x))`: `textureStore` takes a storage texture with `write` or `read_write` access, not `texture_2d<f32>`
            Error at `u`: `atomicAdd` takes a pointer to an atomic, not `u32`; pass a variable's address: `&x`
        "#]],
    );
}

#[test]
fn a_fault_that_rests_on_an_override_is_the_pipelines() {
    let program =
        "override n = 1; @compute @workgroup_size(1) fn f() { var i = 8 / n; i %= n; i = clamp(i, 1, n); }";
    assert_eq!(told(program, &[]), "");
    expect![[r#"
        Refused at `n`: this divisor is zero
        Refused at `n`: this divisor is zero
        Refused at `1, n`: `clamp` has its bounds the wrong way round: `low` is 1 and `high` is 0
    "#]]
    .assert_eq(&told(program, &[("n", 0.0)]));
}

#[test]
fn a_constant_that_doubles_is_shared_until_it_is_too_large() {
    let program = |levels: usize| {
        let constants: String =
            (1..levels).map(|level| format!("const a{level} = array(a{0}, a{0});", level - 1)).collect();
        let uses = format!("_ = a{}[i];", levels - 1).repeat(1000);
        format!("const a0 = array(1, 2); {constants} fn f(i: u32) {{ {uses} }}")
    };
    assert_eq!(told(&program(21), &[]), "");
    expect![[r#"
        Limit at `array(a20, a20)`: a constructor builds at most 16 MiB; keep the data in a buffer
    "#]]
    .assert_eq(&told(&program(100), &[]));
}
