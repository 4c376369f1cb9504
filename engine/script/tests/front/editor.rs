//! `§` marks the cursor.

use warpscope_base::ide::Cursor;
use warpscope_base::source::{FileId, SourceFile};
use warpscope_script::ide;

const SCRIPT: &str = "class A : Script
{
    struct Body { public float3 at; float hidden; public Body(float x) { at = x; } public float Height => at.y; }
    enum Mode { Slow, Fast }
    Body[] bodies = { new Body(1) };
    /// <summary>Twice <paramref name=\"x\"/>.</summary>
    float Double(float x, int times = 2) => x * times;
    class Ones : Tally { protected override uint Amount(uint i) => 1; }
    Ones ones = new();
    [Kernel(32)] void Move(uint i) => bodies[i].at.x = Double(i);
    MEMBER
    void Start()
    {
        var first = bodies[0];
        Print($\"{Double(first.Height, times: 3)}\");
        STATEMENT
        int later = 1;
    }
}";

fn at<T>(text: &str, ask: impl FnOnce(Cursor) -> T) -> T {
    let text = text.replace("MEMBER", "").replace("STATEMENT", "");
    let offset = text.find('§').unwrap() as u32;
    let files = [SourceFile::new("main.cs", &text.replace('§', ""))];
    ask(Cursor {
        files: &files,
        library: &crate::library(),
        launch: &SourceFile::default(),
        file: FileId::MAIN,
        offset,
    })
}

fn offered(slot: &str, typed: &str) -> Vec<String> {
    at(&SCRIPT.replace(slot, typed), ide::completions)
        .into_iter()
        .map(|completion| completion.label)
        .collect()
}

#[test]
fn completion_knows_members_swizzles_attributes_and_libraries() {
    let cases: [(&str, &str, &[&str], &[&str]); 20] = [
        (
            "STATEMENT",
            "§",
            &["first", "bodies", "Double", "Dispatch", "sqrt", "float3", "for"],
            &["later", "times"],
        ),
        ("STATEMENT", "first.§", &["at", "Height"], &["Body", "first"]),
        ("STATEMENT", "if (bodies[0].at.x§ > ", &["x", "xy", "xyz", "rgb"], &["w"]),
        ("STATEMENT", "Print($\"{first.H§}\");", &["Height"], &["first"]),
        ("STATEMENT", "var all = new List<Body>(); §", &["all", "PriorityQueue"], &["_Array", "_Iterator"]),
        ("STATEMENT", "var all = new List<Body>(); all[0].§", &["at", "Height"], &["Count"]),
        ("STATEMENT", "bodies.Where(body => body.§);", &["at", "Height"], &["Length"]),
        ("STATEMENT", "Group.§", &["Sync", "LocalIndex"], &["Sum"]),
        ("STATEMENT", "var x = Math.§", &["Sqrt", "PI"], &["sqrt"]),
        ("STATEMENT", "var m = Mode.§;", &["Slow", "Fast"], &["first"]),
        ("STATEMENT", "ones.§", &["total", "Run"], &["secret", "Amount"]),
        ("STATEMENT", "bodies.§", &["Length", "Sum"], &["Width"]),
        ("STATEMENT", "var b = new Body { § };", &["at"], &[]),
        ("STATEMENT", "#pragma acc §", &["parallel", "reduction"], &["first"]),
        ("MEMBER", "[Ra§]  public float speed;", &["Range", "Kernel"], &["bodies"]),
        ("MEMBER", "[§", &["Range"], &["bodies"]),
        ("MEMBER", "[ShowIf(§)] public float speed;", &["bodies"], &["Range"]),
        ("MEMBER", "public Ta§", &["Tally", "Body", "float3", "List"], &["bodies"]),
        ("MEMBER", "§", &["Tally", "public"], &["bodies"]),
        ("MEMBER", "class B : Li§ { }", &["Library", "Tally"], &[]),
    ];
    for (slot, typed, present, absent) in cases {
        let list = offered(slot, typed);
        let has = |name: &&str| list.iter().any(|label| label == name);
        assert!(present.iter().all(has) && !absent.iter().any(has), "{typed}: {list:?}");
    }
    for typed in ["// first.§", "Print(\"first.§\");", "float x = 1§", "float x = 1.§", "float name§ = 1;"]
    {
        assert_eq!(offered("STATEMENT", typed), [""; 0], "{typed}");
    }
}

#[test]
fn hover_gives_the_type_the_comment_and_the_side() {
    let hover = |from: &str, to: &str| {
        let found = at(&SCRIPT.replacen(from, to, 1), ide::hover).unwrap();
        format!("{} | {} | {}", found.code, found.doc, found.side)
    };
    assert_eq!(
        hover("Double(i)", "Dou§ble(i)"),
        "float Double(float x, int times = 2) | Twice `x`. | Runs on the CPU and the GPU."
    );
    assert_eq!(hover("first.Height", "fi§rst.Height"), "Body first |  | Used on the CPU.");
    assert_eq!(hover("first.Height", "first.§Height"), "public float Height { … } |  | Runs on the CPU.");
    assert_eq!(
        hover("Move", "Move§"),
        "void Move(uint i) |  | A kernel: runs on the GPU, in groups of 32 threads."
    );
    assert_eq!(hover(": Tally", ": §Tally"), "public abstract class Tally : Library | Counts things. | ");
    assert!(hover("Print", "Pr§int").ends_with("Works on the CPU and the GPU."));
    assert!(hover("[Kernel", "[Ke§rnel").starts_with("[Kernel("));
}

#[test]
fn hover_lays_out_what_a_kernel_can_hold() {
    let layout = |text: &str| at(text, ide::hover).unwrap().layout.map(|layout| layout.to_markdown());
    let table = "```text
offset     size  align  member
     0       12     16  float3 at
    12        4      4  float hidden
```";
    let of_struct = layout(&SCRIPT.replace("struct Body", "struct §Body"));
    assert_eq!(of_struct.unwrap(), format!("Size 16 bytes, alignment 16.\n\n{table}"));
    let of_array = layout(&SCRIPT.replace("bodies[i]", "§bodies[i]"));
    assert_eq!(of_array.unwrap(), format!("Size 16 × n bytes, alignment 16, stride 16.\n\n{table}"));
    assert_eq!(
        layout(&SCRIPT.replace("hidden", "§hidden")).unwrap(),
        "Offset 12, size 4 bytes, alignment 4."
    );

    for member in ["class §Node { int a; }", "struct §Named { string a; }", "struct §Ring { Ring next; }"]
    {
        assert_eq!(layout(&SCRIPT.replace("MEMBER", member)), None, "{member}");
    }
}

#[test]
fn signatures_follow_the_innermost_open_call() {
    let parameter = |typed: &str| {
        let found = at(&SCRIPT.replace("STATEMENT", typed), ide::signatures)?;
        Some(found.list[found.active as usize].parameters[found.parameter as usize].clone())
    };
    assert_eq!(parameter("Double(§").unwrap(), "float x");
    assert_eq!(parameter("Double(max(1, 2), §)").unwrap(), "int times");
    assert_eq!(parameter("Double(clamp(1, 2, §), 1);").unwrap(), "T high");
    assert_eq!(parameter("var b = new Body(§);").unwrap(), "float x");
    assert_eq!(parameter("Dispatch(Move, 1, 2, §").unwrap(), "arguments...");
    assert_eq!(parameter("Double(1)§;"), None);
}

fn renamed(text: &str, name: &str) -> Result<String, String> {
    at(text, |cursor| {
        let mut text = cursor.files[0].text.clone();
        for span in ide::rename(cursor, name)?.iter().rev() {
            text.replace_range(span.range(), name);
        }
        Ok(text)
    })
}

#[test]
fn rename_changes_every_mention_and_refuses_what_would_break() {
    let plain = SCRIPT.replace("MEMBER", "").replace("STATEMENT", "");
    for name in ["Body", "times", "bodies", "Height"] {
        assert_eq!(
            renamed(&plain.replacen(name, &format!("§{name}"), 1), "Other").unwrap(),
            plain.replace(name, "Other")
        );
    }
    let family = "abstract class B : Library { public abstract int F(); int G() => F(); }
        class A : Script { class C : B { public override int §F() => 1; } C c; int F() => c.F(); }";
    assert_eq!(renamed(family, "H").unwrap().matches("H()").count(), 4);
    let refusal =
        |from: &str, name| renamed(&plain.replacen(from, &format!("§{from}"), 1), name).unwrap_err();
    assert_eq!(refusal("Amount", "Size"), "this name belongs to the library");
    assert_eq!(refusal("first", "for"), "`for` cannot be a name");
    assert_eq!(refusal("first", "later"), "`later` would clash with another name");
    assert_eq!(refusal("times", "x"), "`x` would clash with another name");
}

#[test]
fn definitions_cross_files_and_the_outline_nests() {
    let found = at(&SCRIPT.replace("STATEMENT", "ones.R§un(1);"), ide::definition).unwrap();
    assert_eq!((found.file, &crate::LIBRARY[found.range()]), (FileId(1), "Run"));
    let files = [
        SourceFile::new("main.cs", "class A : Script { int x = Tools.One; }"),
        SourceFile::new("tools.cs", "static class Tools { public const int One = 1; }"),
    ];
    let references = ide::references(Cursor {
        files: &files,
        library: &[],
        launch: &SourceFile::default(),
        file: FileId::MAIN,
        offset: 34,
    });
    assert_eq!(
        references.iter().map(|span| (span.file.0, span.start)).collect::<Vec<_>>(),
        [(0, 33), (1, 38)]
    );

    let outline = ide::outline(FileId::MAIN, &SCRIPT.replace("MEMBER", ""));
    let names: Vec<_> = outline[0].children.iter().map(|child| child.name.as_str()).collect();
    assert_eq!(names, ["Body", "Mode", "bodies", "Double", "Ones", "ones", "Move", "Start"]);
}
