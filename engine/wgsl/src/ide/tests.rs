//! The editor's questions, on projects whose cursor is written as `§`.

use expect_test::{Expect, expect};
use warpscope_base::ide::Cursor;
use warpscope_base::source::{FileId, SourceFile};

use super::*;

/// Each file's name and text, and then the launch.
type Files<'a> = (&'a [(&'a str, &'a str)], &'a str);

fn at_cursor<T>((files, launch): Files, question: impl FnOnce(Cursor) -> T) -> T {
    let (file, offset) =
        files.iter().enumerate().find_map(|(index, (_, text))| Some((index, text.find('§')?))).unwrap();
    let files: Vec<_> =
        files.iter().map(|(name, text)| SourceFile::new(*name, &text.replace('§', ""))).collect();
    let launch = SourceFile::new("launch.json", launch);
    question(Cursor {
        files: &files,
        library: &[],
        launch: &launch,
        file: FileId(file as u16),
        offset: offset as u32,
    })
}

fn alone<T>(text: &str, question: impl FnOnce(Cursor) -> T) -> T {
    at_cursor((&[("main.wgsl", text)], ""), question)
}

fn offered(cursor: Cursor) -> Vec<String> {
    completions(cursor).into_iter().map(|item| item.name).collect()
}

/// The code, the comment and the file of the declaration.
fn hover(cursor: Cursor) -> String {
    let Some(item) = item_at(cursor) else { return "nothing".into() };
    let file = item.declared.map(|span| {
        let file = &cursor.files[usize::from(span.file.0)];
        assert_eq!(file.text[span.range()], item.name);
        file.name.clone()
    });
    let parts = [item.code, item.doc].into_iter().chain(file);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" | ")
}

/// The files after the rename, or why it is refused.
fn renamed(new_name: &str) -> impl FnOnce(Cursor) -> String {
    move |cursor| {
        let places = match rename(cursor, new_name) {
            Ok(places) => places,
            Err(reason) => return reason,
        };
        assert_eq!(places, references(cursor));
        let mut texts: Vec<_> = cursor.files.iter().map(|file| file.text.clone()).collect();
        for place in places.iter().rev() {
            texts[usize::from(place.file.0)].replace_range(place.range(), new_name);
        }
        texts.join("\n---\n")
    }
}

/// Each `§` in turn is the cursor, for a hover.
fn check_hovers((files, launch): Files, expected: Expect) {
    let mut told = String::new();
    for (index, (name, text)) in files.iter().enumerate() {
        for (at, _) in text.match_indices('§') {
            let mut texts: Vec<_> = files.iter().map(|(_, text)| text.replace('§', "")).collect();
            texts[index].insert(text[..at].replace('§', "").len(), '§');
            let marked: Vec<_> =
                files.iter().zip(&texts).map(|((name, _), text)| (*name, text.as_str())).collect();
            told += &format!("{name}: {}\n", at_cursor((&marked, launch), hover));
        }
    }
    expected.assert_eq(&told);
}

const SHADER: &str = "
    struct Body { at: vec3f, mass: f32 }
    alias Bodies = array<Body>;
    // Every body.
    @group(0) @binding(0) var<storage, read_write> bodies: Bodies;
    fn pull(a: Body, b: ptr<function, array<Body, 2>>) -> vec2<f32> { let hidden = 1; return vec2(); }
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        let body = bodies[id.x];
        for (var k = 0; k < 2; k++) {}
        ";

#[test]
fn completion_follows_scopes_and_types_in_half_typed_text() {
    let names = |typed: &str| alone(&format!("{SHADER}{typed}§\n}}"), offered);
    assert_eq!(names("let x = ")[..6], ["body", "id", "Body", "Bodies", "bodies", "pull"]);
    assert!(names("work").contains(&"workgroupBarrier".into()));
    assert_eq!(names("body."), ["at", "mass"]);
    assert_eq!(names("min(1.0, bodies[id.x + 1u].at.z"), ["x", "y", "z", "xy", "yz", "xyz"]);
    assert_eq!(names("let f = pull(body, &missing); f."), ["x", "y", "xy"]);
    assert_eq!(names("let f = normalize(body.at.xy * 2); for (var j = 0; j < f."), ["x", "y", "xy"]);
    assert_eq!(names("let parts = modf(body.mass); return parts."), ["fract", "whole"]);
    assert_eq!(names("} fn f(@builtin(")[0], "global_invocation_id");
    assert!(names("// body.").is_empty() && names("let a = 1.").is_empty());
}

#[test]
fn hover_and_signatures_give_declarations_types_and_comments() {
    let body = "const §side = 4 * 8; let §far = length(§bodies[id.§x].§at) > 1; debugPrintf(\"%d\", §side); _ = §min(1, 2); }";
    check_hovers(
        (&[("main.wgsl", &format!("{SHADER}{body}"))], ""),
        expect![[r#"
        main.wgsl: const side = 4 * 8 | Its value is 32. | main.wgsl
        main.wgsl: let far: bool | main.wgsl
        main.wgsl: var<storage, read_write> bodies: Bodies | Every body. | main.wgsl
        main.wgsl: x: u32
        main.wgsl: at: vec3f | main.wgsl
        main.wgsl: const side = 4 * 8 | Its value is 32. | main.wgsl
        main.wgsl: min(a: T, b: T) -> T | The lesser value.
    "#]],
    );
    let (_, parameters, index) = alone(&format!("{SHADER}pull(f(1, 2), §"), call_at).unwrap();
    assert_eq!(parameters[index as usize], "b: ptr<function, array<Body, 2>>");
}

#[test]
fn hover_lays_out_structs_members_and_buffers() {
    let text = "struct §Body { id: u32, §at: vec3f, @align(32) §mass: f32 }
        struct World { count: u32, bodies: array<Body> }
        @group(0) @binding(0) var<storage> §world: World;
        var<workgroup> §tile: array<vec3f, 4>;
        @group(0) @binding(1) var §picture: texture_2d<f32>;";
    let mut told = String::new();
    for (at, _) in text.match_indices('§') {
        let marked = format!("{}§{}", text[..at].replace('§', ""), text[at..].replace('§', ""));
        let item = alone(&marked, item_at).unwrap();
        told +=
            &format!("{}: {}\n", item.name, item.layout.map_or("none".into(), |layout| layout.to_markdown()));
    }
    expect![[r#"
        Body: Size 64 bytes, alignment 32.

        ```text
        offset     size  align  member
             0        4      4  id: u32
             4       12         (padding)
            16       12     16  at: vec3<f32>
            28        4         (padding)
            32        4     32  mass: f32
            36       28         (padding)
        ```
        at: Offset 16, size 12 bytes, alignment 16.
        mass: Offset 32, size 4 bytes, alignment 32.
        world: Size 32 + 64 × n bytes, alignment 32.

        ```text
        offset     size  align  member
             0        4      4  count: u32
             4       28         (padding)
            32   64 × n     32  bodies: array<Body>
        ```
        tile: Size 64 bytes, alignment 16, stride 16.
        picture: none
    "#]]
    .assert_eq(&told);
}

#[test]
fn the_outline_has_members_and_whole_declarations() {
    let text = "struct Body { at: vec3f, mass: f32 }\nconst N = 4;\nfn f() -> u32 { let a = 1u; return a; }\nfn g() { let";
    let extents =
        |entries: &[Outline]| entries.iter().map(|entry| &text[entry.extent.range()]).collect::<Vec<_>>();
    let entries = outline(FileId::MAIN, text);
    assert_eq!(extents(&entries), text.lines().collect::<Vec<_>>());
    assert_eq!(extents(&entries[0].children), ["at: vec3f", "mass: f32"]);
}

#[test]
fn hover_works_through_includes_macros_and_conditions() {
    let main = "#include \"cell.wgsl\"
        #if §WIDE\n#define REAL f32\n#else\n#define REAL i32\n#endif
        #define TWICE(x) (x + x + §offset)
        var<private> cell: §Cell;
        fn f() {
            let offset = §REAL(§SIZE);
            let §sum = §TWICE(cell.§weight);
        #ifdef OTHER
            let unread = cell.§weight + §sum;
        #endif
        }";
    let header = "// One of the grid.\nstruct Cell { weight: i32 }\nfn g() { _ = §cell.weight; }";
    let launch = r#"{"defines": {"SIZE": 64, "WIDE": false}}"#;
    check_hovers(
        (&[("main.wgsl", main), ("cell.wgsl", header)], launch),
        expect![[r#"
        main.wgsl: #undef WIDE | The launch turns it off.
        main.wgsl: let offset: i32 | main.wgsl
        main.wgsl: struct Cell | One of the grid. | cell.wgsl
        main.wgsl: #define REAL i32 | main.wgsl
        main.wgsl: #define SIZE 64 | The launch defines it.
        main.wgsl: let sum: i32 | main.wgsl
        main.wgsl: #define TWICE(x) (x + x + offset) | Here it is `(cell.weight + cell.weight + offset)`. | main.wgsl
        main.wgsl: weight: i32 | cell.wgsl
        main.wgsl: weight: i32 | cell.wgsl
        main.wgsl: let sum: i32 | main.wgsl
        cell.wgsl: var<private> cell: Cell | main.wgsl
    "#]],
    );
}

const SHAPES: &str =
    "struct Box { side: f32 }\n// Of a face.\nfn area(box: Box) -> f32 { return square(box.side); }
fn square(x: f32) -> f32 { return x * x; }\nfn unused() -> f32 { return area(Box()); }";

#[test]
fn modules_are_known_by_their_imports() {
    let main = "import package::shapes::{§area, Box as §Cube};\nimport package::shapes;
        fn square() {}
        fn f() { let §cube = §Cube(1); _ = §area(cube) + shapes::§square(cube.§side); §square(); }";
    check_hovers(
        (&[("main.wesl", main), ("shapes.wesl", SHAPES)], ""),
        expect![[r#"
        main.wesl: fn area(box: Box) -> f32 | Of a face. | shapes.wesl
        main.wesl: struct Box | shapes.wesl
        main.wesl: let cube: Box | main.wesl
        main.wesl: struct Box | shapes.wesl
        main.wesl: fn area(box: Box) -> f32 | Of a face. | shapes.wesl
        main.wesl: fn square(x: f32) -> f32 | shapes.wesl
        main.wesl: side: f32 | shapes.wesl
        main.wesl: fn square() | main.wesl
    "#]],
    );

    let typed = |code: &str| {
        let main =
            format!("import package::shapes::{{area, unused}}; import package::shapes;\nfn f() {{ {code} }}");
        at_cursor((&[("main.wesl", &main), ("shapes.wesl", SHAPES)], ""), |cursor| {
            (offered(cursor), call_at(cursor))
        })
    };
    assert_eq!(typed("_ = area(§").0[..4], ["f", "area", "unused", "abs"]);
    assert_eq!(typed("_ = area(§").1.unwrap().1, ["box: Box"]);
    assert_eq!(typed("_ = shapes::§").0, ["Box", "area", "square", "unused"]);
    assert_eq!(typed("let b = shapes::Box(); b.§").0, ["side"]);
}

#[test]
fn the_prelude_of_compute_toys_is_known() {
    let launch = r#"{"dialect": "compute.toys"}"#;
    let toy =
        |code: &str| format!("#define HALF 0.5\n@compute @workgroup_size(16, 16) fn main() {{ {code} }}");
    let text = toy("let §t = §time.§elapsed * §HALF; _ = §passLoad(0, int2(), 0);");
    check_hovers(
        (&[("toy.wgsl", &text)], launch),
        expect![[r#"
        toy.wgsl: let t: f32 | toy.wgsl
        toy.wgsl: var<uniform> time: Time
        toy.wgsl: elapsed: f32
        toy.wgsl: #define HALF 0.5 | toy.wgsl
        toy.wgsl: fn passLoad(layer: i32, texel: vec2<i32>, level: i32) -> vec4<f32>
    "#]],
    );
    assert!(at_cursor((&[("toy.wgsl", &toy("mou§"))], launch), offered).contains(&"mouse".into()));
    assert_eq!(
        at_cursor((&[("toy.wgsl", &toy("_ = time.§"))], launch), offered),
        ["elapsed", "delta", "frame"]
    );
    assert_eq!(at_cursor((&[("toy.wgsl", &toy("_ = §time;"))], launch), renamed("now")), NOTHING);
}

const NOTHING: &str = warpscope_base::ide::NOTHING_TO_RENAME;

#[test]
fn rename_follows_scopes_and_types() {
    let cases = [
        (
            "const §a = 1; fn f(b: i32) { let a = a + b; _ = a; }",
            "const z = 1; fn f(b: i32) { let a = z + b; _ = a; }",
        ),
        (
            "struct S { §x: f32 } fn f(s: S, v: vec2f) { _ = s.x + normalize(v).x; }",
            "struct S { z: f32 } fn f(s: S, v: vec2f) { _ = s.z + normalize(v).x; }",
        ),
        (
            "fn f() { for (var §i = 0; i < 2; i++) { let i = i; } assert(true); }",
            "fn f() { for (var z = 0; z < 2; z++) { let i = z; } assert(true); }",
        ),
        // With mistakes.
        ("fn §f() { let a = ; } fn g() { missing(); f( }", "fn z() { let a = ; } fn g() { missing(); z( }"),
        (
            "struct S { §mass: f32 } fn f() { _ = missing().mass; }",
            "struct S { z: f32 } fn f() { _ = missing().z; }",
        ),
    ];
    for (before, after) in cases {
        assert_eq!(alone(before, renamed("z")), after);
    }
}

#[test]
fn a_rename_that_would_change_the_program_is_refused() {
    let cases = [
        ("const §a = 1;", "loop"),
        ("const §a = 1;", "2b"),
        ("const §a = 1; const b = 2;", "b"),
        ("const §a = 1; fn f() { let b = 2; _ = a; }", "b"),
        ("const b = 1; fn f() { let §a = 2; _ = b; }", "b"),
        ("fn §f(a: i32, b: i32) -> i32 { return a; } fn g() { _ = max(1, 2); }", "max"),
        ("fn f(§a: i32) { let b = 1; let c = ; }", "b"),
        ("#define B 1\nconst §a = 1;", "B"),
        ("#define §B 1\nconst a = B;", "C"),
        ("#define AT(i) v##i\nconst §v1 = 1; const b = AT(1);", "w"),
        ("struct S { §x: f32 } fn f() { _ = missing().x; }", "y"),
        ("const a = §min(1, 2);", "least"),
    ];
    let told = cases.map(|(text, new_name)| alone(text, renamed(new_name)) + "\n");
    expect![[r#"
        `loop` is a keyword, so it cannot be a name
        `2b` cannot be a name: use letters, digits and `_`, with no digit first
        `b` would clash with another name
        `b` would clash with another name
        `b` would clash with another name
        `max` would clash with another name
        `b` would clash with another name
        `B` would clash with another name
        `B` is a macro, which a launch or a build may name too
        the program would not compile with `w` for `v1`
        `.x` on line 1 of `main.wgsl` may belong to another type, and that code has a mistake or is left out by a condition
        there is nothing here that the project declares
    "#]].assert_eq(&told.concat());
}

#[test]
fn rename_reaches_macros_conditions_and_other_roots() {
    let main = "#include \"load.wgsl\"\n#ifdef HALF\nvar<private> §source: f16;\n#else\nvar<private> source: f32;\n#endif
fn f() { _ = LOAD(1) + source; }";
    let header = "#define LOAD(scale) source * scale\n#define OWN(source) source\nfn load() { _ = source; }";
    let other = "#include \"load.wgsl\"\nvar<private> source: u32;";
    let apart = "const source = 1;";
    let files = [("main.wgsl", main), ("load.wgsl", header), ("other.wgsl", other), ("apart.wgsl", apart)];
    expect![[r##"
        #include "load.wgsl"
        #ifdef HALF
        var<private> input: f16;
        #else
        var<private> input: f32;
        #endif
        fn f() { _ = LOAD(1) + input; }
        ---
        #define LOAD(scale) input * scale
        #define OWN(source) source
        fn load() { _ = input; }
        ---
        #include "load.wgsl"
        var<private> input: u32;
        ---
        const source = 1;"##]]
    .assert_eq(&at_cursor((&files, ""), renamed("input")));
}

#[test]
fn a_file_is_not_the_declaration_of_its_name() {
    let files = [
        ("main.wgsl", "#import config\nvar<private> §config: Config;"),
        ("config.wgsl", "struct Config { a: u32 }"),
    ];
    let after = at_cursor((&files, ""), renamed("settings"));
    assert!(after.starts_with("#import config\nvar<private> settings: Config;"), "{after}");
}

#[test]
fn rename_crosses_modules() {
    let rename_in =
        |main: &str| at_cursor((&[("main.wesl", main), ("shapes.wesl", SHAPES)], ""), renamed("NEW"));
    let main = "import package::shapes::{area, area as size, Box};
fn square() {}\nfn f() { _ = area(Box()) + size(Box()) + package::shapes::area(Box()) + package::shapes::square(1); }";
    let told = ["area(Box()) + size", "size(", "square(1)"]
        .map(|word| rename_in(&main.replacen(word, &format!("§{word}"), 1)));
    let changed: Vec<&str> =
        told.iter().flat_map(|text| text.lines().filter(|line| line.contains("NEW")).chain([""])).collect();
    expect![[r#"
        import package::shapes::{NEW, NEW as size, Box};
        fn f() { _ = NEW(Box()) + size(Box()) + package::shapes::NEW(Box()) + package::shapes::square(1); }
        fn NEW(box: Box) -> f32 { return square(box.side); }
        fn unused() -> f32 { return NEW(Box()); }

        import package::shapes::{area, area as NEW, Box};
        fn f() { _ = area(Box()) + NEW(Box()) + package::shapes::area(Box()) + package::shapes::square(1); }

        fn f() { _ = area(Box()) + size(Box()) + package::shapes::area(Box()) + package::shapes::NEW(1); }
        fn area(box: Box) -> f32 { return NEW(box.side); }
        fn NEW(x: f32) -> f32 { return x * x; }
    "#]]
    .assert_eq(&changed.join("\n"));
}

#[test]
fn every_cut_of_a_shader_gets_an_answer() {
    let whole =
        format!("#define A(x) x.at\nimport package::shapes::{{area as é}};{SHADER} _ = é(shapes::Box()); }}");
    for end in (0..whole.len()).step_by(7).filter(|end| whole.is_char_boundary(*end)) {
        for text in [format!("{}§", &whole[..end]), format!("§{}", &whole[end..])] {
            at_cursor((&[("main.wesl", &text), ("shapes.wesl", SHAPES)], ""), |cursor| {
                assert!(completions(cursor).iter().all(|item| !item.name.is_empty()));
                assert!(call_at(cursor).is_none_or(|(item, ..)| item.code.contains('(')));
                assert!(!hover(cursor).is_empty());
                assert!(references(cursor).is_sorted());
                assert!(
                    outline(cursor.file, cursor.text())
                        .iter()
                        .all(|entry| cursor.text()[entry.span.range()] == entry.name
                            && entry.extent.contains(entry.span))
                );
            });
        }
    }
}
