//! Input that is too deep or too large is refused, and what is just inside the limits is taken.

/// The first error, on a stack as small as WebAssembly's. An unoptimised build needs the most.
fn first_error(members: String) -> Option<String> {
    let check = move || {
        let (findings, _) = crate::findings(&format!("class A : Script {{ int x; {members} }}"));
        findings.into_iter().find(|finding| finding.is_error())
    };
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap();
    thread.join().unwrap().map(|error| error.message.clone())
}

#[test]
fn nesting_is_bounded() {
    // What stands before, the two sides of each level with its core, and the depth that must work.
    let shapes = [
        ("x = ", "(", "1", ")", 50),
        ("x = ", "F(", "1", ")", 45),
        ("x = ", "- ", "x", "", 100),
        ("x = ", "(int)", "x", "", 100),
        ("x = ", "", "x", " + x", 230),
        ("x = ", "x > 0 ? 1 : ", "2", "", 200),
        ("", "x = ", "1", "", 100),
        ("x = ", "", "int2(1)", ".xy", 0),
        ("x = ", "(", "x", " + x + x + x + x + x + x + x + x)", 15),
        ("x = ", "x switch { _ => ", "1", " }", 20),
        ("", "{", "", "}", 60),
        ("", "if (x > 0) {", "", "}", 50),
        ("", "for (;;) ", "x++", "", 50),
        ("", "if (x > 0) x++; else ", "x++", "", 200),
        ("var a = ", "new[] {", "1", "}", 5),
        ("", "List<", "int", ">", 0),
        ("var b = x is ", "not ", "1", "", 50),
        ("", "void G() {", "", "}", 20),
    ];
    for (start, open, core, close, depth) in shapes {
        let method = |depth| {
            format!(
                "int F(int a) => a; void Start() {{ {start}{}{core}{}; }}",
                open.repeat(depth),
                close.repeat(depth)
            )
        };
        if depth > 0 {
            assert_eq!(first_error(method(depth)), None, "{open}{close}");
        }
        let refusal = first_error(method(5000)).unwrap();
        assert!(refusal.contains("nested too deeply"), "{open}{close}: {refusal}");
    }
    assert!(first_error("class B {".repeat(5000)).unwrap().contains("nested too deeply"));
}

#[test]
fn declarations_that_multiply_are_bounded() {
    let chain = |count: usize, link: &dyn Fn(usize, usize) -> String| {
        (0..count).map(|at| link(at, at + 1)).collect::<String>()
    };
    let cases = [
        (
            chain(2000, &|a, b| format!("const int C{a} = C{b};")) + "const int C2000 = 1;",
            "nested too deeply",
        ),
        (
            chain(40, &|a, b| format!("struct S{a} {{ S{b} a, b; }}"))
                + "struct S40 { int a; } S0 s; bool F() => s.Equals(s);",
            "too large",
        ),
        (
            chain(40, &|a, b| format!("class L{a} : Library {{ L{b} a, b; }}"))
                + "class L40 : Library { } L0 l;",
            "library instances",
        ),
        (chain(500, &|a, b| format!("class B{a} : B{b} {{ }}")) + "class B500 : Library { }", ""),
        (
            chain(100, &|a, b| format!("void F{a}() => F{b}();"))
                + "void F100() { } [Kernel] void K(uint i) => F0();",
            "nested more than 64",
        ),
        (
            chain(60, &|a, b| format!("const string T{b} = T{a} + T{a};")) + "const string T0 = \"ab\";",
            "not a constant",
        ),
        ("struct G<T> { G<G<T>>[] more; } G<int> g;".into(), "more than 10000 types"),
        ("void F<T>(T a) => F(new[] { a }); void Start() => F(1);".into(), "arrays nest"),
    ];
    for (members, wanted) in cases {
        let refusal = first_error(members).unwrap();
        assert!(refusal.contains(wanted), "{wanted}: {refusal}");
    }
}
