//! WESL's imports and conditions, and naga_oil's imports.

use expect_test::expect;

use crate::{check, linked, origin, outcome};

#[test]
fn only_what_is_used_is_linked_and_cycles_are_fine() {
    check(
        "--- app/main.wesl
         import package::maths::{shapes::{area, Rect as Box,}, unused::nothing};
         import noise;
         fn main() { _ = area(Box(1)) + noise::value() + super::maths::PI + constants::ROWS; }
         --- app/maths/shapes.wesl
         import super::PI;
         enable f16;
         const_assert PI > 3;
         struct Rect { side: f32 }
         fn area(rect: Rect) -> f32 { debugPrintf(\"%f\", PI); return rect.side; }
         fn never() { gone::away(); }
         --- app/maths.wgsl
         const PI = package::maths::shapes::Rect(3.14).side;
         --- libs/noise/src/lib.wesl
         fn value() -> f32 { return package::maths::SEED; }
         --- libs/noise/src/maths.wesl
         const SEED = 7;",
        r#"{"include": ["libs"], "defines": {"ROWS": 4}}"#,
        expect![[r#"
            enable f16;
            fn main() { _ = area(Rect(1)) + value() + PI + (4); }
            const_assert PI > 3;
            struct Rect { side: f32 }
            fn area(rect: Rect) -> f32 { debugPrintf("%f", PI); return rect.side; }
            fn value() -> f32 { return SEED; }
            const PI = Rect(3.14).side;
            const SEED = 7;
        "#]],
    );
}

#[test]
fn names_change_only_where_they_would_clash() {
    let files = "import package::a;
         const size = 1; const size_2 = 2;
         fn max() {}
         fn main(@builtin(position) position: vec4f) { let view = a::view; _ = view.view + a::size + a::position + position.x; }
         --- a.wesl
         const size = max(3, 4);
         const position = 5;
         var<private> view: vec2f;";
    check(
        files,
        "",
        expect![[r#"
        const size = 1; const size_2 = 2;
        fn max_2() {}
        fn main(@builtin(position) position_2: vec4f) { let view_2 = view; _ = view_2.view + size_3 + position + position_2.x; }
        const size_3 = max(3, 4);
        const position = 5;
        var<private> view: vec2f;
    "#]],
    );
    assert_eq!(origin(files, "", "size_3 +"), "main.wgsl:4: a::size +");
    assert_eq!(origin(files, "", "const size_3 = max(3, 4);"), "a.wesl:1: const size = max(3, 4);");
    assert_eq!(linked(files, "").1.text.map().with_written_names("size_3 size_2 view_2"), "size size_2 view");
}

#[test]
fn conditions_stand_wherever_wesl_allows() {
    let files = "@if(a) import package::one::n; @else import package::other::n;
         @if(a) enable f16;
         @group(0) @if(a && !(b || false)) @binding(0) var<uniform> u: f32;
         @elif(b) var<private> u: f32;
         @else { const u = 1; const v = 2; }
         struct S { @if(a) x: array<f32, n>, y: f32, @if(b) @size(8) z: array<f32, 2> }
         @if(b) fn g() -> @location(0) f32 { return 1; }
         fn f(@if(a) p: vec2<f32>, @if(b) q: i32) {
             @if(a) if true { _ = 1; } else if false { } else { }
             @else { @if(b) _ = n; }
             switch 1 { @if(a) case 1, 2: { } @else case 3 { } default { } }
             for (@if(a) var i = 0; ; @if(a) i++) { @if(b) break; }
             loop { @if(a) continuing { break if true; } }
         }
         --- one.wesl
         const n = 1;
         --- other.wesl
         const n = 2;";
    check(
        files,
        r#"{"defines": {"a": true, "b": false}}"#,
        expect![[r#"
        enable f16;
        @group(0) @binding(0) var<uniform> u: f32;
        struct S { x: array<f32, n>, y: f32, }
        fn f( p: vec2<f32>, ) {
        if true { _ = 1; } else if false { } else { }
        switch 1 { case 1, 2: { } default { } }
        for ( var i = 0; ; i++) { }
        loop { continuing { break if true; } }
        }
        const n = 1;
    "#]],
    );
    check(
        files,
        r#"{"defines": {"a": 0, "b": 1}}"#,
        expect![[r#"
        var<private> u: f32;
        struct S { y: f32, @size(8) z: array<f32, 2> }
        fn g() -> @location(0) f32 { return 1; }
        fn f( q: i32) {
        { _ = n; }
        switch 1 { case 3 { } default { } }
        for ( ; ; ) { break; }
        loop { }
        }
        const n = 2;
    "#]],
    );
    assert!(
        outcome(files, r#"{"defines": {"a": false, "b": false}}"#).starts_with("const u = 1; const v = 2;\n")
    );
}

#[test]
fn a_block_with_a_condition_hides_only_what_is_not_used_after_it() {
    check(
        "fn f() {
             let outer = 0;
             @if(true) { @if(false) { let used = 1; } @else { let used = 2; } }
             @if(true) { let outer = 3; let own = 4; }
             @if(true) { let own = 5; }
             return used + outer;
         }
         const own = 6;",
        "",
        expect![[r#"
            fn f() {
            let outer = 0;
            let used = 2;
            { let outer = 3; let own = 4; }
            { let own = 5; }
            return used + outer;
            }
            const own = 6;
        "#]],
    );
}

#[test]
fn a_feature_that_is_not_given_is_off_and_named() {
    check(
        "@if(padded) const a = 1;\n@else const a = 2;",
        "",
        expect![[r#"
        main.wgsl:1: compile-warning: the feature `padded` is not given, so it is off
          choose with `-D padded` or `-D padded=false`, with `"defines": {"padded": true}` in the launch, or under Defines in the page
        const a = 2;
    "#]],
    );
}

#[test]
fn naga_oil_finds_modules_by_the_names_they_declare() {
    check(
        "--- assets/shaders/main.wgsl
         #define FAST
         #import engine::{
             light::{shade as lit, COUNT},
             util,
         }
         #import \"shaders/local.wgsl\"::ONE
         #import \"shaders/local.wgsl\" as local
         #import engine::old first, second
         #import whole
         override fn util::tint(x: f32) -> f32 { return util::tint(x) * 2; }
         fn main() { _ = lit() + COUNT + ONE + local::TWO + engine::util::half + first + third; }
         --- assets/shaders/local.wgsl
         const ONE = 1; const TWO = 2;
         --- x/1.wgsl
         #define_import_path engine::light
         #import engine::util::tint
         const COUNT = #{COUNT}u;
         #ifdef FAST
         fn shade() -> f32 { return tint(1); }
         #endif
         --- x/2.wgsl
         #define_import_path engine::util
         const half = 0.5;
         virtual fn tint(x: f32) -> f32 { return x; }
         --- x/3.wgsl
         #define_import_path engine::old
         const first = 1;
         --- x/4.wgsl
         #define_import_path whole
         const third = 3;",
        r#"{"defines": {"COUNT": 3}}"#,
        expect![[r#"
            fn tint(x: f32) -> f32 { return tint_2(x) * 2; }
            fn main() { _ = shade() + COUNT + ONE + TWO + half + first + third; }
            const half = 0.5;
            fn tint_2(x: f32) -> f32 { return x; }
            const third = 3;
            const COUNT = 3u;
            fn shade() -> f32 { return tint(1); }
            const ONE = 1;
            const TWO = 2;
            const first = 1;
        "#]],
    );
}

#[test]
fn mistakes_are_named_at_their_place() {
    check(
        "import package::gone::a;
         import package::shapes::{aera, hidden, round, twice};
         import package::shapes::area as a2; import package::other as a2;
         const twice = a + aera + hidden + round + twice + constants::N;
         --- shapes.wesl
         import package::shapes::round;
         const area = 1; const twice = 2;
         @if(false) const hidden = 2;",
        "",
        expect![[r#"
            main.wgsl:3: compile-error: `a2` is imported twice, from different modules
              give one another name, with `as`
            main.wgsl:1: compile-error: cannot find the module `package::gone` in `.`
              give the folder that holds it with `-I DIR`, or with `"include": ["DIR"]` in the launch; in the page, add the file or drop its folder
            main.wgsl:2: compile-error: `shapes.wesl` declares no `aera`
              did you mean `area`?
            main.wgsl:2: compile-error: `shapes.wesl` declares no `hidden`
              if a condition leaves it out, give the define with `-D NAME`, with `"defines"` in the launch, or under Defines in the page
            main.wgsl:2: compile-error: modules import this from each other, and none declares it
            main.wgsl:2: compile-error: `twice` is imported, and declared here too
              import it under another name, with `as`
            main.wgsl:4: compile-error: `N` is not defined
              give it with `-D N=VALUE`, with `"defines": {"N": VALUE}` in the launch, or under Defines in the page
        "#]],
    );
    let first_line = |files: &str| outcome(files, "").lines().next().unwrap().to_owned();
    let lines = [
        "import a::{b;",
        "import a::;",
        "@else const a = 1;",
        "@if(a > 1) const a = 1;",
        "@if(a) @if(b) fn f() {}",
    ];
    expect![[r#"
        main.wgsl:1: compile-error: expected `,` or `}` in this import
        main.wgsl:1: compile-error: expected a name in this import
        main.wgsl:1: compile-error: this `@else` does not follow an `@if` or an `@elif`
        main.wgsl:1: compile-error: `>` cannot stand in a condition
        main.wgsl:1: compile-error: there is one condition here already"#]]
    .assert_eq(&lines.map(first_line).join("\n"));
}

#[test]
fn half_typed_text_is_still_linked_for_the_editor() {
    let (sources, linked) = linked("import package::a::f;\nfn main() { f(). \n--- a.wesl\nfn f() {}", "");
    assert_eq!(sources.file(linked.findings[0].span.unwrap().file).name, "main.wgsl");
    assert!(linked.text.text().contains("fn f() {}"));
}
