//! From a dropped folder to a project that runs.

use warpscope_base::source::{DataFile, Project};
use warpscope_protocol::Failure;
use warpscope_protocol::folder::{OpenFolder, Opened};
use warpscope_protocol::run::Device;

use crate::support::{ask, run, words};

const OUT: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32, 1>;";

fn kernel(header: &str, body: &str) -> String {
    format!("{header}\n{OUT}\n@compute @workgroup_size(1) fn main() {{ {body} }}")
}

fn open(files: &[(&str, &[u8])], choice: Option<&str>) -> Result<Opened, Failure> {
    let files =
        files.iter().map(|(name, bytes)| DataFile { name: (*name).into(), bytes: bytes.to_vec().into() });
    ask(OpenFolder { files: files.collect(), choice: choice.map(Into::into) })
}

fn project(files: &[(&str, &[u8])], choice: Option<&str>) -> Project {
    match open(files, choice).unwrap() {
        Opened::Project(project) => project,
        Opened::Programs(programs) => panic!("a choice of {programs:?}"),
    }
}

fn names(project: &Project) -> Vec<&str> {
    project.files.iter().map(|file| file.name.as_str()).collect()
}

#[test]
fn a_chosen_shader_comes_with_what_it_imports_under_any_defines() {
    let first = kernel("#import steps\n#ifdef extra\n#include \"extra.tmpl\"\n#endif", "out[0] = STEP;");
    let second = kernel("", "out[0] = 1;");
    let files = [
        ("app/gpu/first.wgsl", first.as_bytes()),
        ("app/gpu/second.wgsl", second.as_bytes()),
        ("app/gpu/extra.tmpl", b""),
        ("app/gpu/shared/steps.wgsl", b"const STEP = 7u;"),
        ("app/gpu/shared/unused.wgsl", b"const OTHER = 8u;"),
    ];
    let programs = ["app/gpu/first.wgsl", "app/gpu/second.wgsl"].map(String::from).into();
    assert_eq!(open(&files, None), Ok(Opened::Programs(programs)));

    let project = project(&files, Some("app/gpu/first.wgsl"));
    assert_eq!(names(&project), ["app/gpu/first.wgsl", "app/gpu/extra.tmpl", "app/gpu/shared/steps.wgsl"]);
    run(&project, Device::Simulator);
    assert_eq!(words("out"), [7]);
}

#[test]
fn a_pipeline_opens_by_its_launch_with_its_modules_and_data() {
    let double = kernel("#include \"factor.wgsl\"", "out[0] *= FACTOR;");
    let start = kernel("", "out[0] += 1;");
    let launch = r#"{"source": "../start.wgsl", "include": ["../lib"], "buffers": {"out": {"file": "in.csv"}},
        "dispatches": [{"workgroups": [1]}, {"module": "double.wgsl", "workgroups": [1]}]}"#;
    let files = [
        ("p/double.wgsl", double.as_bytes()),
        ("p/start.wgsl", start.as_bytes()),
        ("p/lib/factor.wgsl", b"const FACTOR = 2u;"),
        ("p/cases/one.json", launch.as_bytes()),
        ("p/cases/in.csv", b"20\n"),
    ];
    run(&project(&files, None), Device::Simulator);
    assert_eq!(words("out"), [42]);
}

#[test]
fn a_script_comes_with_the_libraries_that_it_names() {
    let files: [(&str, &[u8]); 3] = [
        ("s/Helpers.cs", b"public class Helpers : Library { public static int Two() { return 2; } }"),
        ("s/Main.cs", b"public class Main : Script { void Start() { Print(Helpers.Two()); } }"),
        ("s/Spare.cs", b"public class Spare : Library { }"),
    ];
    assert_eq!(names(&project(&files, None)), ["Main.cs", "Helpers.cs"]);
}

#[test]
fn what_cannot_be_opened_is_named() {
    let cause = |files: &[(&str, &[u8])]| open(files, None).unwrap_err().summary().to_owned();
    assert!(cause(&[("a/notes.txt", b"hello")]).contains("no script, shader or assembly"));
    assert!(cause(&[("a/main.wgsl", b"// \xe9")]).contains("`a/main.wgsl` is not UTF-8"));
    assert!(cause(&[("a.zip", b"PK")]).contains("`a.zip` cannot be opened"));
}
