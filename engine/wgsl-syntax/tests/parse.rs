//! What the parser makes of texts, right and wrong.

use expect_test::{Expect, expect};
use warpscope_wgsl_syntax::ast::{DeclarationKind, Expression, ExpressionKind, Literal, Templated};
use warpscope_wgsl_syntax::tokens::tokens;
use warpscope_wgsl_syntax::{Diagnostic, Verdict, free_names, parse};

const EVERYTHING: &str = "
    enable f16, subgroups,; requires pointer_composite_access; diagnostic(off, vendor.rule,);
    ; alias Größe = array<vec2<u32,>, (8 >> 1),>;
    struct Pair { @size(WIDE) @align(16,) a: Größe, b: f32, };
    @group(0) @binding(SLOT) var<storage, read_write> data: array<atomic<u32>>;
    @id(1) override count: u32; const table: array<vec2<f32>,1>= array(vec2(.5, 1.e3)); const_assert(1 < 2) || true;
    @must_use fn pick(pick: u32, @builtin(position) @interpolate(flat) b: pick,) -> @location(0) pick { return pick; }
    @compute @diagnostic(warning, derivative_uniformity) fn main() @diagnostic(off, a) {
        let x = x; var<function> y: i32; ;
        (*&y) >>= 1; y++; y--; _ = x--y; *view<u32>(&data) = 1; call(); /* a /* b */ c */
        @diagnostic(off, a) if x { let inner = 1; } else if y {} else { _ = inner; }
        switch x @diagnostic(off, a) { case 1, default, { break; } case K: { discard; } default {} }
        loop { let late = 1; continue; continuing { let last = late; break if last > gone; } }
        for (var i = i; i < 4; i += stride) { let stride = i; } for (;;) {} while last { { return; } }
    }";

fn shape(expression: &Expression) -> String {
    let list = |items: &[Expression]| items.iter().map(shape).collect::<Vec<_>>().join(", ");
    let name = |name: &Templated| match name.template.as_slice() {
        [] => name.name.text.to_owned(),
        template => format!("{}‹{}›", name.name.text, list(template)),
    };
    match &expression.kind {
        ExpressionKind::Literal(literal) => format!("{literal:?}"),
        ExpressionKind::Name(templated) => name(templated),
        ExpressionKind::Call(call) => format!("{}({})", name(&call.callee), list(&call.arguments)),
        ExpressionKind::Parenthesized(inner) => shape(inner),
        ExpressionKind::Unary(operator, operand) => format!("({}{})", operator.symbol(), shape(operand)),
        ExpressionKind::AddressOf(operand) => format!("(&{})", shape(operand)),
        ExpressionKind::Dereference(operand) => format!("(*{})", shape(operand)),
        ExpressionKind::Binary(operator, left, right) => {
            format!("({} {} {})", shape(left), operator.symbol(), shape(right))
        }
        ExpressionKind::Index { base, index } => format!("{}[{}]", shape(base), shape(index)),
        ExpressionKind::Member { base, name } => format!("{}.{}", shape(base), name.text),
    }
}

fn told(text: &str, diagnostic: &Diagnostic) -> String {
    let help = diagnostic.help.as_ref().map(|help| format!("\n    {help}")).unwrap_or_default();
    format!(
        "  {:?} at {:?}: {}{help}\n",
        diagnostic.verdict,
        &text[diagnostic.range.bytes()],
        diagnostic.message
    )
}

fn diagnostics(text: &str) -> Vec<Diagnostic> {
    parse(text).map_or_else(|error| vec![error], |parsed| parsed.diagnostics)
}

fn check_expressions(expressions: &[&str], expected: Expect) {
    let mut report = String::new();
    for written in expressions {
        let text = format!("const_assert {written};");
        report += written;
        if let Ok(parsed) = parse(&text)
            && let DeclarationKind::ConstAssert(expression) = &parsed.module.declarations[0].kind
        {
            report += &format!("  is  {}", shape(expression));
        }
        report += "\n";
        report.extend(diagnostics(&text).iter().map(|diagnostic| told(&text, diagnostic)));
    }
    expected.assert_eq(&report);
}

fn check_texts(texts: &[&str], expected: Expect) {
    let mut report = String::new();
    for text in texts {
        report += &format!("{}\n", text.escape_debug());
        report.extend(diagnostics(text).iter().map(|diagnostic| told(text, diagnostic)));
    }
    expected.assert_eq(&report);
}

#[test]
fn free_names_follow_the_scopes() {
    let parsed = parse(EVERYTHING).unwrap();
    assert_eq!(parsed.diagnostics, []);
    let line =
        |declaration| free_names(declaration).iter().map(|name| name.text).collect::<Vec<_>>().join(" ");
    let lines: Vec<_> = parsed.module.declarations.iter().map(line).collect();
    expect![[r#"
        array vec2 u32
        WIDE Größe f32
        SLOT storage read_write array atomic u32
        u32
        array vec2 f32 array vec2

        u32 pick pick
        x function i32 view u32 data call inner K gone i stride last"#]]
    .assert_eq(&lines.join("\n"));
}

#[test]
fn template_lists_and_split_operators() {
    check_expressions(
        &[
            "a<b<c>>(d)",
            "a<b || c>d",
            "f(a<b, c>(d))",
            "f(a<b, c>d)",
            "a<b>==c",
            "a<b>>=c",
            "a<b>>>c",
            "a<(b>c)>()",
            "a<b<<c>()",
            "a<b<=c>()",
            "a[b<c]>d",
            "a--b",
            "a---b",
            "--a",
            "&&a",
            "-a.b[c] * *d + e",
            "a<>()",
        ],
        expect![[r#"
            a<b<c>>(d)  is  a‹b‹c››(d)
            a<b || c>d  is  ((a < b) || (c > d))
            f(a<b, c>(d))  is  f(a‹b, c›(d))
            f(a<b, c>d)
              Error at "d": expected `,` or `)`, found `d`
                `a < b … > c` reads as a template list, like `array<f32, 4>`: put a comparison in brackets
            a<b>==c  is  (a‹b› == c)
            a<b>>=c  is  (a‹b› >= c)
            a<b>>>c  is  (a‹b› >> c)
            a<(b>c)>()  is  a‹(b > c)›()
            a<b<<c>()  is  a‹(b << c)›()
            a<b<=c>()  is  a‹(b <= c)›()
            a[b<c]>d  is  (a[(b < c)] > d)
            a--b  is  (a - (-b))
            a---b  is  (a - (-(-b)))
            --a  is  (-(-a))
            &&a  is  (&(&a))
            -a.b[c] * *d + e  is  (((-a.b[c]) * (*d)) + e)
            a<>()
              Error at ">": expected a type or a value, found `>`
        "#]],
    );
}

#[test]
fn operators_without_a_precedence_get_that_of_c_and_a_refusal() {
    check_expressions(
        &[
            "a & b & c",
            "a + b < c << d && e && f != g",
            "a & b | c ^ d",
            "a || b && c",
            "a << b + c",
            "a >> b >> c",
            "a < b == c",
            "a & b == c",
            "a + b & c",
            "a | b && c",
            "a &\n b | c",
        ],
        expect![[r#"
            a & b & c  is  ((a & b) & c)
            a + b < c << d && e && f != g  is  ((((a + b) < (c << d)) && e) && (f != g))
            a & b | c ^ d  is  ((a & b) | (c ^ d))
              Refused at "& b |": mixing `&` and `|` needs brackets
                write `(a & b) | (c ^ d)`, which is how it runs here
            a || b && c  is  (a || (b && c))
              Refused at "|| b &&": mixing `||` and `&&` needs brackets
                write `a || (b && c)`, which is how it runs here
            a << b + c  is  (a << (b + c))
              Refused at "<< b +": mixing `<<` and `+` needs brackets
                write `a << (b + c)`, which is how it runs here
            a >> b >> c  is  ((a >> b) >> c)
              Refused at ">> b >>": chaining `>>` needs brackets
                write `(a >> b) >> c`, which is how it runs here
            a < b == c  is  ((a < b) == c)
              Refused at "< b ==": mixing `<` and `==` needs brackets
                write `(a < b) == c`, which is how it runs here
            a & b == c  is  (a & (b == c))
              Refused at "& b ==": mixing `&` and `==` needs brackets
                write `a & (b == c)`, which is how it runs here
            a + b & c  is  ((a + b) & c)
              Refused at "+ b &": mixing `+` and `&` needs brackets
                write `(a + b) & c`, which is how it runs here
            a | b && c  is  ((a | b) && c)
              Refused at "| b &&": mixing `|` and `&&` needs brackets
                write `(a | b) && c`, which is how it runs here
            a &
             b | c  is  ((a & b) | c)
              Refused at "&\n b |": mixing `&` and `|` needs brackets
                write `(… & …) | …`, which is how it runs here
        "#]],
    );
}

#[test]
fn numbers() {
    check_expressions(
        &[
            "0",
            "0xFfu",
            "0x1f",
            "1f",
            "00.5h",
            "01e1",
            "1.",
            "3li",
            "0xffffffffffffffffLU",
            "0xffffffffffffffffflu",
            "2.5lf",
            "0x.8",
            "0X1.8p+1f",
            "0x1p-24h",
            "0x1p-25h",
            "0x1.000001p0f",
            "0x1.00000000000000008p0",
            "012",
            "1.5u",
            "1e",
            "0x",
            "1_000",
            "1e309",
            "0x1p1024",
        ],
        expect![[r#"
            0  is  Integer(0, None)
            0xFfu  is  Integer(255, Some(U32))
            0x1f  is  Integer(31, None)
            1f  is  Float(1.0, Some(F32))
            00.5h  is  Float(0.5, Some(F16))
            01e1  is  Float(10.0, None)
            1.  is  Float(1.0, None)
            3li  is  Integer(3, Some(I64))
            0xffffffffffffffffLU
              Error at "0xffffffffffffffffLU": `0xffffffffffffffffLU` is not a number
                WGSL writes numbers as `12`, `12u`, `12i`, `0xff`, `1.5`, `1e-3`, `1.5f`, `1.5h` or `0x1.8p3`
            0xffffffffffffffffflu
              Error at "0xffffffffffffffffflu": `0xffffffffffffffffflu` is too large for any type
            2.5lf  is  Float(2.5, Some(F64))
            0x.8  is  Float(0.5, None)
            0X1.8p+1f  is  Float(3.0, Some(F32))
            0x1p-24h  is  Float(5.960464477539063e-8, Some(F16))
            0x1p-25h  is  Float(2.9802322387695313e-8, Some(F16))
              Refused at "0x1p-25h": `0x1p-25h` cannot be represented exactly as an `f16`
                a hexadecimal number with a suffix is never rounded: drop digits, or the suffix
            0x1.000001p0f  is  Float(1.0000000596046448, Some(F32))
              Refused at "0x1.000001p0f": `0x1.000001p0f` cannot be represented exactly as an `f32`
                a hexadecimal number with a suffix is never rounded: drop digits, or the suffix
            0x1.00000000000000008p0  is  Float(1.0, None)
              Refused at "0x1.00000000000000008p0": `0x1.00000000000000008p0` has more digits than any type holds
            012
              Error at "012": `012` cannot start with a zero
                WGSL has no octal numbers
            1.5u
              Error at "1.5u": `1.5u` is not a number
                WGSL writes numbers as `12`, `12u`, `12i`, `0xff`, `1.5`, `1e-3`, `1.5f`, `1.5h` or `0x1.8p3`
            1e
              Error at "1e": `1e` is not a number
                WGSL writes numbers as `12`, `12u`, `12i`, `0xff`, `1.5`, `1e-3`, `1.5f`, `1.5h` or `0x1.8p3`
            0x
              Error at "0x": `0x` is not a number
                WGSL writes numbers as `12`, `12u`, `12i`, `0xff`, `1.5`, `1e-3`, `1.5f`, `1.5h` or `0x1.8p3`
            1_000
              Error at "1_000": `1_000` is not a number
                WGSL writes numbers as `12`, `12u`, `12i`, `0xff`, `1.5`, `1e-3`, `1.5f`, `1.5h` or `0x1.8p3`
            1e309
              Error at "1e309": `1e309` is too large for any type
            0x1p1024
              Error at "0x1p1024": `0x1p1024` is too large for any type
        "#]],
    );
}

#[test]
fn hexadecimal_floats_round_to_the_nearest_even() {
    let value = |written: &str| {
        let text = format!("const_assert {written};");
        match &parse(&text).unwrap().module.declarations[0].kind {
            DeclarationKind::ConstAssert(Expression { kind: ExpressionKind::Literal(literal), .. }) => {
                *literal
            }
            other => panic!("{other:?}"),
        }
    };
    for (written, expected) in [
        ("0x1.00000000000008p0", 1.0),
        ("0x1.000000000000080000000001p0", 1.0 + f64::EPSILON),
        ("0x1.00000000000018p0", 1.0 + 2.0 * f64::EPSILON),
        ("0x1.fffffffffffff8p0", 2.0),
        ("0x1.fffffffffffffp1023", f64::MAX),
        ("0x1p-1022", f64::MIN_POSITIVE),
        ("0x1.1p-1075", f64::from_bits(1)),
        ("0x1p-1075", 0.0),
        ("0x1p-99999999999999999999", 0.0),
        ("0x100000000000000000000p-80", 1.0),
    ] {
        assert_eq!(value(written), Literal::Float(expected, None), "{written}");
    }
}

#[test]
fn mistakes_say_what_to_write() {
    check_texts(
        &[
            "const a = b ? c : d;",
            "[[block]] struct S { a: u32 }",
            "struct S { a: u32; }",
            "struct S {}",
            "let a = 1;",
            "const a = 1; enable f16;",
            "void main() {}",
            "const float a = 1;",
            "var a: array<u32;",
            "const a = {1, 2};",
            "const target = 1;",
            "const __a = 1;",
            "const _ = 1;",
            "const a = 1 − 2;",
            "const a\u{a0}= 1;",
            "// \0",
            "/* /* */",
            "fn f() { #if A }",
            "fn f(int a) {}",
            "fn f() { if (a) return; }",
            "fn f() { int a = 1; }",
            "fn f() { ++a; }",
            "fn f() { a[i--] = 1; }",
            "fn f() { (a + b) = 1; }",
            "fn f() { a == 1; }",
            "fn f() { let a = 1 }",
            "fn f() { do {} while a; }",
            "fn f() { switch a { case 1: case 2: {} } }",
            "fn f() { loop { break if a; } }",
            "fn f() { loop { continuing {} a++; } }",
            "fn f() { @a return; }",
            "fn f() { if a { } fn g() {}",
            "fn f() { if a { }",
        ],
        expect![[r##"
            const a = b ? c : d;
              Error at "?": expected `;`, found `?`
                WGSL has no `?:`: write `select(if_false, if_true, condition)`
            [[block]] struct S { a: u32 }
              Error at "[": expected a declaration, found `[`
                attributes are now written as `@group(0) @binding(0)`, and `[[block]]` is gone
            struct S { a: u32; }
              Error at ";": expected `,` or `}`, found `;`
                commas separate the members of a struct
            struct S {}
              Error at "S": the struct `S` needs a member
            let a = 1;
              Error at "let": a `let` can stand only in a function
                write `const`, or `override` for a value that a launch may set
            const a = 1; enable f16;
              Error at "enable": `enable` must come before all declarations
                move it to the top
            void main() {}
              Error at "void": expected a declaration, found `void`
                declare a function as `fn main(name: Type) -> Type`
            const float a = 1;
              Error at "a": expected `:` or `=`, found `a`
                the type follows the name: `const a: float`
            var a: array<u32;
              Error at "<": this `<` has no `>` to close it
            const a = {1, 2};
              Error at "{": expected an expression, found `{`
                build a value with its type, as `array(1, 2, 3)`
            const target = 1;
              Error at "target": `target` is a reserved word in WGSL, so it cannot be a name
                choose another name
            const __a = 1;
              Error at "__a": `__a` cannot be a name: it starts with two underscores
                choose another name
            const _ = 1;
              Error at "_": `_` alone cannot be a name
                choose another name
            const a = 1 − 2;
              Error at "−": the character `−` (U+2212) cannot stand here
            const a\u{a0}= 1;
              Refused at "\u{a0}": WGSL does not allow the blank U+00A0
                replace it with an ordinary space
            // \0
              Refused at "\0": WGSL does not allow a null character
                replace it with an ordinary space
            /* /* */
              Error at "/*": this comment is never closed
                comments nest in WGSL, so each `/*` needs its own `*/`
            fn f() { #if A }
              Error at "#": expected a statement, found `#`
                WGSL has no `#` directives of its own: one for the preprocessor must start its line
            fn f(int a) {}
              Error at "a": expected `:`, found `a`
                the type follows the name, as in `count: u32`
            fn f() { if (a) return; }
              Error at "return": expected `{`, found `return`
                a body needs its braces, even around one statement
            fn f() { int a = 1; }
              Error at "int": expected a statement, found `int`
                the type follows the name: `var a: Type`
            fn f() { ++a; }
              Error at "++": expected a statement, found `++`
                `++` and `--` follow a variable, as a statement of their own: `i++;`
            fn f() { a[i--] = 1; }
              Error at "--": expected `]`, found `--`
                `++` and `--` follow a variable, as a statement of their own: `i++;`
            fn f() { (a + b) = 1; }
              Error at "a + b": this is a value, so nothing can be assigned to it
            fn f() { a == 1; }
              Error at "==": expected `=` or another assignment, found `==`
                a value alone is no statement: drop one with `_ = value;`
            fn f() { let a = 1 }
              Error at "}": expected `;`, found `}`
            fn f() { do {} while a; }
              Error at "do": expected a statement, found `do`
                WGSL has no `do`: write `loop { … continuing { break if done; } }`
            fn f() { switch a { case 1: case 2: {} } }
              Error at "case": expected `{`, found `case`
                list several values in one case, as `case 1, 2:`
            fn f() { loop { break if a; } }
              Error at "break if": `break if` can stand only at the end of a `continuing` block
                write `if condition { break; }`
            fn f() { loop { continuing {} a++; } }
              Error at "a": expected `}`, found `a`
                `continuing` comes last in its loop
            fn f() { @a return; }
              Error at "return": expected a block, an `if`, a `switch` or a loop after an attribute, found `return`
            fn f() { if a { } fn g() {}
              Error at "fn": expected a statement, found `fn`
                this stands only outside functions: is a `}` missing above?
            fn f() { if a { }
              Error at "}": expected `}`, found the end of the text
                a `{` is never closed
        "##]],
    );
}

#[test]
fn depth_is_bounded_and_browsers_have_lower_bounds() {
    let verdicts = |body: String| -> Vec<Verdict> {
        diagnostics(&format!("fn f() {{ {body} }}")).iter().map(|diagnostic| diagnostic.verdict).collect()
    };
    let nested = |open: &str, close: &str, count| format!("{}a{}", open.repeat(count), close.repeat(count));
    for (open, close) in
        [("(", ")"), ("f(", ")"), ("a[", "]"), ("a<", ">"), ("- ", ""), ("", ".a"), ("", "+a")]
    {
        assert_eq!(verdicts(format!("_ = {};", nested(open, close, 120))), [], "{open}{close}");
        assert_eq!(
            verdicts(format!("_ = {};", nested(open, close, 10_000))),
            [Verdict::Limit],
            "{open}{close}"
        );
    }
    let blocks =
        |count| format!("{} _ = {}; {}", "if a {".repeat(count), nested("f(", ")", count), "}".repeat(count));
    assert_eq!(verdicts(blocks(62)), []);
    assert_eq!(verdicts(blocks(63)), [Verdict::Refused]);
    assert_eq!(verdicts(blocks(126)), [Verdict::Refused]);
    assert_eq!(verdicts(blocks(127)), [Verdict::Limit]);

    let chain = |count| format!("{} {{}}", "if a { a++; } else ".repeat(count));
    assert_eq!(verdicts(chain(124)), []);
    assert_eq!(verdicts(chain(125)), [Verdict::Refused]);
    assert_eq!(verdicts(chain(10_000)), [Verdict::Refused]);
}

#[test]
fn mutated_texts_never_panic_and_have_their_places() {
    let all = tokens(EVERYTHING);
    let odd = ["", "--", "&&", ">>=", "<", "é", "\u{a0}", "\"", "/*", "0x", "1e", "#", "_", "\0", "|"];
    let mut parsed_count = 0;
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let token = random.choice(&all).unwrap();
        let new = if random.bool() { random.choice(odd).unwrap() } else { random.choice(&all).unwrap().text };
        let rest = if random.u8(..8) == 0 { "" } else { &EVERYTHING[token.end()..] };
        let text = [&EVERYTHING[..token.start], new, rest].concat();
        for diagnostic in diagnostics(&text) {
            assert!(text.get(diagnostic.range.bytes()).is_some_and(|at| !at.is_empty()), "{text}");
        }
        let Ok(parsed) = parse(&text) else { continue };
        parsed_count += 1;
        for name in parsed.module.declarations.iter().flat_map(free_names) {
            assert_eq!(&text[name.range.bytes()], name.text);
        }
    }
    assert!(parsed_count > 100, "only {parsed_count} mutants parsed");
}
