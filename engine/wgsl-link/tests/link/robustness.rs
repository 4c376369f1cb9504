//! Input that is huge, endless or nonsense.

use warpscope_base::finding::Kind;
use warpscope_base::link::LinkOptions;
use warpscope_wgsl_link::{Listed, needed_files_and_folders};

use crate::{linked, project};

#[test]
fn what_would_never_end_meets_a_limit() {
    let numbered = |count: usize, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let long_word = "x".repeat(2000);
    for text in [
        numbered(40, |n| format!("#define M{n} M{0} M{0}\n", n + 1))
            + &format!("#define M40 {long_word}\nM0"),
        numbered(200, |n| format!("#define M{n} M{}\n", n + 1)) + "M0",
        format!("#define F(x) x\n{}1{}", "F(".repeat(200), ")".repeat(200)),
        format!("#if {}1\n#endif", "(!".repeat(10_000)),
        format!("import {};", "a::{".repeat(10_000)),
        numbered(100, |n| format!("#include \"{n}\"\n--- {n}\n")),
        numbered(30, |n| format!("#include \"{n}\"\n#include \"{n}\"\n--- {n}\n")) + "// " + &long_word,
        "#define N 4000000000\n#include \"a, N\"\n--- a\n".to_owned(),
    ] {
        let (_, linked) = linked(&text, "");
        assert_eq!(linked.findings[0].kind, Kind::Limit, "{}", &text[..40]);
    }
}

#[test]
fn any_text_gives_places_inside_its_files() {
    const WORDS: &str = "\n#if |\n#ifdef |\n#elif |\n#else|\n#endif|\n#define |\n#undef |\n#include |\n#import |\n|\n#|\\\n| |\
        import |package|super|::|a|B|F(|defined|\"a\"|\"|é|1|(|)|{|}|[|,|;|:|#|##|...|*| as |@if(|@if(a)|@else |@elif(B)|@|\
        fn a() {|const B = |for (|override fn |virtual |<|.|/*|//|\n#define F(a) |\n#define B |\n#define_import_path ";
    let words: Vec<&str> = WORDS.split('|').collect();
    let mut random = fastrand::Rng::with_seed(18);
    for _ in 0..2000 {
        let mut file =
            || (0..random.usize(..14)).map(|_| words[random.usize(..words.len())]).collect::<String>();
        let files = format!("{}\n--- a.wgsl\n{}", file(), file());
        let (sources, linked) = linked(&files, r#"{"defines": {"a": true}}"#);
        let text = linked.text.text();
        let bytes =
            text.char_indices().filter_map(|(at, found)| linked.text.map().span(at..at + found.len_utf8()));
        let defines = linked.defines(&LinkOptions::of(&sources));
        let findings = linked.findings.iter().filter_map(|finding| finding.span);
        for span in bytes.chain(findings).chain(defines.iter().map(|define| define.span)) {
            assert!(sources.file(span.file).text.get(span.range()).is_some(), "{files:?}");
        }
        let project = project(&files, "");
        let needed = needed_files_and_folders(&Listed::new(&project.files), &["main.wgsl".into()], &[]);
        assert_eq!(needed.files[0], "main.wgsl");
    }
}
