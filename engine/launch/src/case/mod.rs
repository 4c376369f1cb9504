//! Test cases: launches that say, under `expect`, what their run must give.
//!
//! A project keeps its cases among its data files. Their paths start where those of its launch do.

mod expect;
mod tolerance;

use std::ops::Range;

use serde_json::{Value as Json, json};
use warpscope_base::finding::Finding;
use warpscope_base::source::{DataFile, FileId, Project, SourceFile};

pub use self::expect::{Bound, Expect, ExpectedFinding, ExpectedOutput, Form};
pub use self::tolerance::{Tolerance, ulps_between};
use crate::files::{self, FileUse};
use crate::{Document, Launch, edit};

/// Whether some text is meant as a case. One that is not valid JSON, or misspells the key, is meant so too: to pass
/// it over would be to let a test go unrun.
pub fn is_case(text: &str) -> bool {
    let Ok(document) = Document::parse(text, FileId::LAUNCH) else {
        return text.contains("\"expect\"") && text.contains("\"source\"");
    };
    let root = document.root();
    root.get("expect").is_some() || (root.get("source").is_some() && expect::misspelt(&root).is_some())
}

pub fn has_source(text: &str) -> bool {
    Document::parse(text, FileId::LAUNCH).is_ok_and(|document| document.root().get("source").is_some())
}

/// Those that a project keeps.
pub fn cases(project: &Project) -> Vec<SourceFile> {
    let as_case = |file: &DataFile| {
        let text = str::from_utf8(&file.bytes).ok().filter(|_| file.name.ends_with(".json"))?;
        Some(SourceFile::new(&file.name, text)).filter(|file| is_case(&file.text))
    };
    project.data.iter().filter_map(as_case).collect()
}

/// The launch that runs a script's `[Test]` method.
pub fn of_method(method: &str) -> String {
    Launch::from_json(json!({ "call": [method], "frames": 0, "expect": { "findings": [] } })).text()
}

/// The data files that a launch's `expect` names. Empty if it cannot be read.
pub fn expected_files(project: &Project) -> Vec<FileUse> {
    let Ok(document) = Document::parse(&project.launch.text, FileId::LAUNCH) else { return Vec::new() };
    let Ok(expect) = Expect::read(&document.root()) else { return Vec::new() };
    let named = |output: &ExpectedOutput| files::use_by(&output.node, output.node.key().into());
    expect.outputs.iter().filter_map(named).collect()
}

/// All the data files that a case names.
pub fn named_files(case: &str) -> Vec<FileUse> {
    let project = Project::default().with_launch(case);
    files::uses(&project).into_iter().chain(expected_files(&project)).collect()
}

/// The names of the data files that a project's cases need.
pub fn files_of_cases(project: &Project) -> Vec<String> {
    cases(project).iter().flat_map(|case| named_files(&case.text)).map(|used| used.file).collect()
}

/// Puts a case into a project, in place of any of that name.
pub fn keep(project: &mut Project, case: &SourceFile) {
    put_data(project, DataFile { name: case.name.clone(), bytes: case.text.as_str().into() });
}

/// In place of any of that name.
pub fn put_data(project: &mut Project, file: DataFile) {
    match project.data.iter_mut().find(|old| old.name == file.name) {
        Some(old) => *old = file,
        None => project.data.push(file),
    }
}

/// Adds the launch of `other`, a project of the same program, as the case `name`, with the files that it needs.
pub fn adopt(project: &mut Project, name: &str, other: Project) {
    let mut replacements = Vec::new();
    for used in named_files(&other.launch.text) {
        let Some(file) = other.data.iter().find(|file| file.name == used.file) else { continue };
        let is_anothers =
            |name: &str| project.data.iter().any(|old| old.name == name && old.bytes != file.bytes);
        let name = files::free_name(&file.name, is_anothers);
        if name != file.name {
            replacements.push((used.span.range(), json!(name)));
        }
        put_data(project, DataFile { name, bytes: file.bytes.clone() });
    }
    for file in other.files {
        if project.files.iter().all(|known| known.name != file.name) {
            project.files.push(file);
        }
    }
    keep(project, &SourceFile::new(name, &with_values(&other.launch.text, replacements)));
}

/// Some JSON with other values in some places, which do not overlap. The rest keeps its layout.
pub fn with_values(text: &str, mut replacements: Vec<(Range<usize>, Json)>) -> String {
    replacements.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
    let mut text = text.to_owned();
    for (bytes, value) in replacements {
        text.replace_range(bytes, &edit::one_line(&value));
    }
    text
}

/// A case with another `expect`, which gets a line for each of its keys.
pub fn with_expect(text: &str, old: &Expect, new: &Json) -> String {
    let mut text = text.to_owned();
    text.replace_range(old.node.value.bytes(), &edit::section(new));
    text
}

/// A project's launch as a case that expects nothing yet, unless it is a case already.
pub fn of_launch(project: &Project) -> Result<String, Finding> {
    let mut launch = Launch::of(project)?;
    let main = project.files.first().map_or("", |file| &file.name);
    launch.members.shift_remove("source");
    launch.members.shift_insert(0, "source".into(), main.into());
    launch.members.entry("expect").or_insert(json!({}));
    Ok(launch.text())
}
