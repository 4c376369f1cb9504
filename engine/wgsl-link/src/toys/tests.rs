//! A toy's text and launch. Whole runs are among the service's tests.

use warpscope_base::source::{Project, SourceFile};
use warpscope_wgsl_syntax::tokens::tokens;

use super::*;

fn linked(project: &Project) -> Result<Toy, Finding> {
    let sources = Sources::new(project);
    let find_file = |name: &str, _| sources.files().find(|(_, file)| file.name == name).map(|(id, _)| id);
    link(&sources, FileId::MAIN, &LinkOptions::of(&sources), find_file)
}

/// What comes before the prelude, with one blank between tokens.
fn body(project: &Project) -> String {
    let toy = linked(project).unwrap();
    let tokens = tokens(toy.text.text());
    let own = tokens.iter().map(|token| token.text).take_while(|text| *text != "alias");
    own.collect::<Vec<_>>().join(" ")
}

fn toy(text: &str) -> Project {
    Project::single("toy.wgsl", text)
}

#[test]
fn a_define_is_expanded_when_it_is_made_and_the_launch_overrules_it() {
    let text = "#define A 2 // two\n#define B (A + LATER)\n#define LATER 7\nB A2 SCREEN_WIDTH";
    assert_eq!(body(&toy(text)), "( 2 + LATER ) A2 256");
    let launch = r#"{ "defines": { "A": 5, "SCREEN_WIDTH": 64 } }"#;
    assert_eq!(body(&toy(text).with_launch(launch)), "( 5 + LATER ) A2 64");
}

#[test]
fn arithmetic_is_whole_until_a_float_appears() {
    for (expression, value) in [
        ("(100 + 255) / 256", "1"),
        ("7 / 2.0", "3.5"),
        ("ceil(7 / 2)", "4.0"),
        ("6 * (3 + 1)**2", "96"),
        ("2^3^2", "512"),
        ("-7 / 2 + max(1u, 0x10)", "13"),
        ("1 << 4 > 15 && !0", "1"),
    ] {
        assert_eq!(arithmetic::evaluate(expression).map(|number| number.text()).as_deref(), Ok(value));
    }
    for wrong in ["", "1 / 0", "2^200", "(1", "1 2", "N", "sin(1, 2)", &"(".repeat(9999), &"- ".repeat(9999)]
    {
        assert!(arithmetic::evaluate(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn conditions_nest_and_enables_come_first() {
    let text = "#define ON 1\n#if ON - 1\n#ifdef ON\na\n#else\nb\n#endif\n#else\nc\n#endif\nenable f16;";
    assert_eq!(body(&toy(text)), "enable f16 ; c");
}

#[test]
fn a_file_of_the_project_replaces_a_header() {
    let mut project = toy("#include \"iq/noise_simplex_2d\"");
    assert!(body(&project).contains("fn noise_simplex_2d"));
    project.files.push(SourceFile::new("iq/noise_simplex_2d.wgsl", "theirs"));
    assert_eq!(body(&project), "theirs");
}

#[test]
fn a_mistake_is_refused_on_its_line() {
    let doubling: String =
        (0..40).map(|level| format!("#define D{} D{level} D{level}\n", level + 1)).collect();
    for (text, line, words) in [
        ("\n#storag a u32", 2, "no directive `#storag`"),
        ("#define A 1\n#define A 2", 2, "defined already"),
        ("#workgroup_count main 4 4", 1, "ENTRY X Y Z"),
        ("#dispatch_count main many", 1, "`many` is not a count"),
        ("\n#ifdef A", 2, "no `#endif`"),
        ("#endif", 1, "no `#if`"),
        ("#include <strings>", 1, "no header `std/strings`"),
        ("#include \"toy\"", 1, "nested more than"),
        ("#include \"davidar/scan\"", 1, "SCAN_TYPE"),
        ("#include <string>\nconst a = \"more than twenty characters\";", 2, "27 characters"),
        ("#data table u32 1, x", 1, "NAME u32"),
        (&doubling, 22, "grows past the limit"),
    ] {
        let project = toy(text);
        let finding = linked(&project).err().unwrap();
        assert!(finding.message.contains(words), "{}", finding.message);
        assert_eq!(Sources::new(&project).line(finding.span.unwrap()), line, "{words}");
    }
}

#[test]
fn the_dialect_is_offered_only_for_its_own_signs() {
    for text in ["#storage a u32", "#include <string>", "fn f() { textureStore(screen, vec2(0), vec4f()); }"]
    {
        assert!(offer(text, FileId::MAIN).is_some(), "{text}");
    }
    for text in [
        "#define A 1\n// #storage a u32",
        "var screen: T; fn f() { textureDimensions(screen); }",
        "#include \"bindings.wgsl\"\nfn f() { textureDimensions(screen); }",
        "import package::io::screen;\nfn f() { textureDimensions(screen); }",
    ] {
        assert_eq!(offer(text, FileId::MAIN), None, "{text}");
    }
}
