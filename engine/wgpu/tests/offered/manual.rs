//! The Rust section of docs/applications.md.

use std::path::Path;
use std::process::Command;

/// The section's block of code in this language.
fn block(language: &str) -> &'static str {
    let (_, section) = include_str!("../../../../docs/applications.md").split_once("\n## Rust\n").unwrap();
    let (_, rest) = section.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

#[test]
fn the_sample_is_the_test_beside_this_one() {
    let (_header, sample) = include_str!("sample.rs").split_once("\n\n").unwrap();
    assert_eq!(block("rust"), sample);
}

#[test]
fn the_sample_fails_as_shown_and_is_captured_on_request() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("captures-{}", std::process::id()));
    let mut sample = Command::new(std::env::current_exe().unwrap());
    let output = sample.args(["sample::", "--nocapture"]).env("WARPSCOPE_CAPTURE", &folder).output().unwrap();
    let told = String::from_utf8(output.stderr).unwrap();
    for shown in block("text").lines() {
        assert!(told.lines().any(|line| line == shown), "no {shown:?} in\n{told}");
    }

    let project = folder.read_dir().unwrap().next().unwrap().unwrap().path();
    assert!(told.contains(&format!("note: captured as {}", project.display())), "{told}");
    assert!(std::fs::read_to_string(project).unwrap().contains("let mirrored"));
    std::fs::remove_dir_all(folder).unwrap();
}
