//! Files in, one text out.

mod directives;
mod modules;
mod needed;
mod robustness;

use expect_test::Expect;
use warpscope_base::link::LinkOptions;
use warpscope_base::source::{FileId, Project, SourceFile, Sources};
use warpscope_wgsl_link::{Linked, link};

/// A line `--- NAME` starts another file. The first is `main.wgsl`, unless the text starts with such a line.
fn project(files: &str, launch: &str) -> Project {
    let named = if files.starts_with("--- ") { files.into() } else { format!("--- main.wgsl\n{files}") };
    let file = |part: &str| {
        let (name, text) = part.split_once('\n').unwrap_or((part, ""));
        SourceFile::new(name.trim(), text)
    };
    Project { files: named.split("--- ").skip(1).map(file).collect(), ..Project::default() }
        .with_launch(launch)
}

fn linked(files: &str, launch: &str) -> (Sources, Linked) {
    let sources = Sources::new(&project(files, launch));
    let linked = link(&sources, FileId::MAIN, &LinkOptions::of(&sources));
    (sources, linked)
}

/// The findings, and unless one is an error the text, without blank lines and runs of spaces.
fn outcome(files: &str, launch: &str) -> String {
    let (sources, linked) = linked(files, launch);
    let mut lines = Vec::new();
    for finding in &linked.findings {
        let place =
            finding.span.map(|span| format!("{}:{}: ", sources.file(span.file).name, sources.line(span)));
        lines.push(format!("{}{}: {}", place.unwrap_or_default(), finding.kind.name(), finding.message));
        lines.extend(finding.help.iter().map(|help| format!("  {help}")));
    }
    if !linked.has_error() {
        let tidy = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
        lines.extend(linked.text.text().split(['\r', '\n']).map(tidy).filter(|line| !line.is_empty()));
    }
    lines.join("\n") + "\n"
}

fn check(files: &str, launch: &str, expected: Expect) {
    expected.assert_eq(&outcome(files, launch));
}

/// The file, the line and the text that the first `needle` of the linked text stands for.
fn origin(files: &str, launch: &str, needle: &str) -> String {
    let (sources, linked) = linked(files, launch);
    let start = linked.text.text().find(needle).unwrap();
    let span = linked.text.map().span(start..start + needle.len()).unwrap();
    format!("{}:{}: {}", sources.file(span.file).name, sources.line(span), sources.text(span))
}
