//! The directives that start with `#`.

use expect_test::expect;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::link::LinkOptions;
use warpscope_base::mapped::MappedText;
use warpscope_base::source::{FileId, Span};

use crate::{check, linked, origin, outcome};

#[test]
fn plain_wgsl_is_left_as_it_is() {
    for text in ["", "fn f() {\r\n}", "// #if a::b import {C}\n/*\n#else */ const N = 1;"] {
        for launch in ["", r#"{"defines": {"UNUSED": 1}}"#] {
            let (_, linked) = linked(text, launch);
            assert_eq!((linked.text, linked.findings), (MappedText::of_file(FileId::MAIN, text), vec![]));
        }
    }
}

#[test]
fn macros_expand_as_in_c() {
    check(
        "#define ONE 1
         #define NEGATIVE -ONE // not a part of it
         #define SUM(a, b) \\
             ((a) + \\
              (b))
         #define ALSO SUM
         #define SPACED (a) a
         #define JOIN(a, b) a ## b
         #define SUFFIXED(n) JOIN(n, u)
         #define SHOW(x, ...) debugPrintf(#x, __VA_ARGS__)
         #define loops loops + ONE
         #define NONE()
         a = SUM(SUM(ONE, f(2, 3)), -NEGATIVE);
         b = ALSO(4,
                  5) + SUM + SPACED;
         c = JOIN(ONE, _x) + SUFFIXED(ONE) + JOIN(, y) NONE();
         SHOW(d + 1, 6, 7); loops;
         #undef ONE
         ONE ONE_MORE",
        "",
        expect![[r#"
            // not a part of it
            a = ((((1) + (f(2, 3)))) + (- -1));
            b = ((4) + (5)) + SUM + (a) a;
            c = ONE_x + 1u + y ;
            debugPrintf("d + 1", 6, 7); loops + 1;
            ONE ONE_MORE
        "#]],
    );
}

#[test]
fn conditions_follow_c_and_compare_words_by_spelling() {
    let holds = |condition: &str| {
        let text = format!("#define EMPTY\n#define TWICE(x) 2 * x\n#if {condition}\nyes\n#else\nno\n#endif");
        outcome(&text, r#"{"defines": {"N": "4u", "FOG": "LINEAR", "ON": true, "OFF": false}}"#)
    };
    for condition in [
        "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9",
        "7 - 2 - 1 == 4 && -7 / 2 == -3 && 7 % 4 == 3",
        "(1 << 4 | 1) == 0x11 && (6 & 3 ^ 1) == 3 && ~0 == -1",
        "defined N && defined(ON) && !defined(OFF) && !MISSING",
        "EMPTY && TWICE(N) >= 8 && {N} < 5",
        "FOG == LINEAR && FOG != EXPONENTIAL",
        "ON == true && OFF == false",
        "N > 9 ? 1 / 0 : 1 || 1 / 0",
    ] {
        assert_eq!(holds(condition), "yes\n", "{condition}");
        assert_eq!(holds(&format!("!({condition})")), "no\n", "{condition}");
    }
}

#[test]
fn one_branch_of_a_conditional_is_taken() {
    let text = "#ifdef A\na\n  # ifndef B\nnot b\n#endif\n#elif B > 1\nb\n#else ifdef C\nc\n#else if D == 3\nd\n\
                #elifndef E\nnot e\n#else\n#error none\n#endif";
    let taken = |defines: &str| outcome(text, &format!(r#"{{"defines": {{ {defines} }} }}"#));
    assert_eq!(taken(r#""A": true, "C": true"#), "a\nnot b\n");
    assert_eq!(taken(r#""B": 2, "C": true"#), "b\n");
    assert_eq!(taken(r#""B": 0, "C": 0"#), "c\n");
    assert_eq!(taken(r#""B": 0, "D": 3"#), "d\n");
    assert_eq!(taken(r#""B": 0, "D": 0"#), "not e\n");
    assert_eq!(taken(r#""B": 0, "D": 0, "E": 0"#), "main.wgsl:15: compile-error: `#error`: none\n");
}

#[test]
fn the_launch_wins_over_the_files() {
    assert_eq!(outcome("#define N 1\nN\n#undef N\nN", r#"{"defines": {"N": 2}}"#), "2\n2\n");
}

#[test]
fn values_are_injected_and_declared_names_are_no_macros() {
    check(
        "#define {SCALE} 2.5
         fn early() -> u32 { return SIZE + id.x; }
         const SIZE: u32 = {SIZE}u;
         const light{SIZE}_on = #{x} && #{OFF} && {SCALE} >
             #SIZE + {{ROWS}} * ##ROWS## - ${ROWS};
         override UNSEEN: u32;",
        r#"{"defines": {"SIZE": 8, "x": true, "OFF": false, "{ROWS}": 3, "UNSEEN": 1}}"#,
        expect![[r#"
            compile-warning: the define `UNSEEN` changes nothing, since the code declares `UNSEEN`
              an `override` takes its value from the launch's `overrides`
            fn early() -> u32 { return SIZE + id.x; }
            const SIZE: u32 = 8u;
            const light8_on = true && false && 2.5 >
            8 + 3 * 3 - 3;
            override UNSEEN: u32;
        "#]],
    );
}

#[test]
fn includes_are_found_beside_the_file_and_then_in_the_folders() {
    check(
        "--- src/main.wgsl
         #enable f16
         #include \"parts\\near.tmpl\"
         #include <far>
         #import shared // once
         #import shared
         #include \"halfTypesCS\"
         #include \"row, ROWS\"
         --- src/parts/near.tmpl
         #pragma once
         #include \"near.tmpl\"
         #include \"../far.wgsl\"
         near // with no end of line--- src/far.wgsl
         #ifndef FAR
         #define FAR
         far
         #endif
         --- lib/far.wgsl
         wrong
         --- lib/shared.wgsl
         shared
         --- lib/deep/half-types.js
         export default /* wgsl */`
         half
         `;
         --- lib/row.wgsl
         #if ROW{i} == 1
         row{i}
         #endif",
        r#"{"include": ["lib/"], "defines": {"ROWS": 3, "ROW0": 1, "ROW1": 0, "ROW2": 1}}"#,
        expect![[r#"
            enable f16;
            far
            near // with no end of line
            shared
            // once
            half
            row0
            row2
        "#]],
    );
}

#[test]
fn every_line_ending_gives_the_same_text_and_places() {
    let files = "#define TWICE(x) \\\n (2 * x)\n#include \"a.wgsl\"\n--- a.wgsl\n\u{feff}#ifdef 0\nno\n#endif\nlet a = TWICE(b[0]) + c;";
    for ending in ["\n", "\r\n", "\r"] {
        let files = files.replace('\n', ending).replace(&format!("--- a.wgsl{ending}"), "--- a.wgsl\n");
        assert_eq!(outcome(&files, ""), "let a = (2 * b[0]) + c;\n");
        assert_eq!(origin(&files, "", "2 *"), "a.wgsl:4: TWICE(b[0])");
        assert_eq!(origin(&files, "", "b[0]"), "a.wgsl:4: b[0]");
        assert_eq!(origin(&files, "", "let a = (2 * b[0]) + c"), "a.wgsl:4: let a = TWICE(b[0]) + c");
    }
}

#[test]
fn mistakes_are_named_at_their_place() {
    check(
        "#include \"gone.wgsl\"
         #import lost
         #defien A
         #define F(a) a
         F(1, 2) #{WIDTH}
         #if DEPTH > 2
         #else
         #elif 1
         #if 1 +
         #endif
         #endif
         #ifdef A
         F(",
        r#"{"include": ["shared"]}"#,
        expect![[r#"
            main.wgsl:1: compile-error: cannot find the file `gone.wgsl` in `.` or `shared`
              give the folder that holds it with `-I DIR`, or with `"include": ["DIR"]` in the launch; in the page, add the file or drop its folder
            main.wgsl:2: compile-error: cannot find `lost` in `.` or `shared`
              give the folder that holds it with `-I DIR`, or with `"include": ["DIR"]` in the launch; in the page, add the file or drop its folder
            main.wgsl:3: compile-error: there is no directive `#defien`
              did you mean `#define`?
            main.wgsl:5: compile-error: the macro `F` takes 1 argument, and is given 2
            main.wgsl:5: compile-error: `WIDTH` is not defined
              give it with `-D WIDTH=VALUE`, with `"defines": {"WIDTH": VALUE}` in the launch, or under Defines in the page
            main.wgsl:6: compile-warning: `DEPTH` is not defined, so it counts as 0 here
              give it with `-D DEPTH=VALUE`, with `"defines": {"DEPTH": VALUE}` in the launch, or under Defines in the page
            main.wgsl:8: compile-error: this `#elif` follows an `#else`
            main.wgsl:9: compile-error: expected a number or a name in this condition, and found its end
            main.wgsl:11: compile-error: this `#endif` has no `#if`
            main.wgsl:12: compile-error: this conditional has no `#endif`
        "#]],
    );
    check(
        "#include \"a\"\n--- a\n#include \"b\"\n--- b\n#include \"a\"",
        "",
        expect![[r#"
        b:1: limit: `a` includes itself without end, through `b`
          put `#pragma once` at its top, or guard it with `#ifndef`
    "#]],
    );
}

#[test]
fn an_error_at_a_name_in_capitals_says_how_to_define_it() {
    let (_, linked) = linked("const A = WG_SIZE + B; const B = a;", "");
    let at = |bytes| Finding::new(Kind::CompileError, Span::new(FileId::MAIN, bytes), "unknown");
    let mut findings = [at(10..17), at(20..21), at(33..34)];
    linked.explain(&mut findings);
    assert!(findings[0].help.as_ref().unwrap().contains("`-D WG_SIZE=VALUE`"));
    assert_eq!([&findings[1].help, &findings[2].help], [&None, &None]);
}

#[test]
fn the_defines_that_a_user_may_give_are_listed() {
    let (sources, linked) = linked(
        "#ifndef GUARD
         #define GUARD
         #ifndef STEP
         #define STEP 7u
         #endif
         #ifdef HALF
         #define TYPE f16
         #if DEPTH > 2 || MODE == SLOW
         #endif
         #else
         #define TYPE f32
         #endif
         @if(padded) const a: TYPE = STEP + WIDTH + GIVEN;
         const b = WIDTH;
         #endif",
        r#"{"defines": {"GIVEN": 1}}"#,
    );
    let mut listing = String::new();
    for define in linked.defines(&LinkOptions::of(&sources)) {
        let kind = if define.is_flag { "flag" } else { "value" };
        listing += &format!("{}: {} {kind} {:?}\n", sources.line(define.span), define.name, define.default);
    }
    expect![[r#"
        3: STEP value Some("7u")
        6: HALF flag None
        8: DEPTH value None
        8: MODE value None
        13: GIVEN value None
        13: padded flag None
        14: WIDTH value None
    "#]]
    .assert_eq(&listing);
}
