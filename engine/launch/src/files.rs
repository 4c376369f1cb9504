//! The data files that a launch or a script names, and their places in its project.

use std::collections::BTreeSet;

use serde_json::json;
use warpscope_base::finding::Finding;
use warpscope_base::source::{DataFile, FileId, Project, SourceFile, Span, path_within_project};

use crate::{Document, Launch, Node, Section, case};

const READERS: [&str; 4] = ["File.Read", "File.Exists", "File.Open", "StreamReader"];
/// A string just after one of these names a file that is only written.
const WRITERS: [&str; 5] = ["WriteAllText(", "WriteAllLines(", "WriteAllBytes(", "StreamWriter(", ".Save("];

/// A launch's entry that is filled from a file, at the start or by a step.
pub struct FileUse {
    pub entry: String,
    pub file: String,
    /// Of the file's name.
    pub span: Span,
}

/// Empty if the launch cannot be read.
pub fn uses(project: &Project) -> Vec<FileUse> {
    let Ok(document) = Document::parse(&project.launch.text, FileId::LAUNCH) else { return Vec::new() };
    let root = document.root();
    let mut uses = Vec::new();
    for section in [Section::Buffers, Section::Set] {
        for entry in root.members_of(section.key()).unwrap_or_default() {
            uses.extend(use_by(&entry, entry.key().into()));
        }
    }
    for step in root.get("dispatches").iter().flat_map(Node::items) {
        let results = step.get("results");
        for patch in step.get("write").into_iter().chain(results.iter().flat_map(Node::items)) {
            let Ok(Some(entry)) = patch.text_of("buffer") else { continue };
            uses.extend(use_by(&patch, entry));
        }
    }
    uses
}

pub(crate) fn use_by(owner: &Node, entry: String) -> Option<FileUse> {
    let name = owner.get("file")?;
    let span = Span::new(FileId::LAUNCH, name.value.bytes());
    Some(FileUse { entry, file: name.text().ok()?, span })
}

/// Whether a script seems to read files, from its text alone.
pub fn reads_files(project: &Project) -> bool {
    let is_script = project.language().is_some_and(|language| language.capabilities().has_host_code);
    let reads = |file: &SourceFile| READERS.iter().any(|reader| file.text.contains(reader));
    is_script && project.files.iter().any(reads)
}

/// The paths that a script may read, as far as that shows before it runs: its strings, and those that its launch sets.
pub fn paths_in_script(project: &Project) -> BTreeSet<String> {
    if !reads_files(project) {
        return BTreeSet::new();
    }
    let mut texts = Vec::new();
    for line in project.files.iter().flat_map(|file| file.text.lines()) {
        let pieces: Vec<&str> = line.split('"').collect();
        for pair in pieces.chunks_exact(2) {
            if !WRITERS.iter().any(|writer| pair[0].ends_with(writer)) {
                texts.push(pair[1].replace('\\', "/"));
            }
        }
    }
    if let Ok(document) = Document::parse(&project.launch.text, FileId::LAUNCH) {
        let settings = document.root().members_of(Section::Set.key()).unwrap_or_default();
        texts.extend(
            settings
                .iter()
                .filter(|setting| !setting.value.is_list())
                .filter_map(|setting| setting.text().ok()),
        );
    }
    texts.iter().filter_map(|text| path_within_project(text)).collect()
}

/// "data.csv", or "data (2).csv" if that is taken.
pub fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let mut candidate = name.to_owned();
    let mut number = 1;
    while is_taken(&candidate) {
        number += 1;
        candidate = format!("{stem} ({number}){ending}");
    }
    candidate
}

/// Fills an entry from a file, which joins the project. It takes the place of the entry's last file, and of no
/// other: where its name is another's it gets a new one, which is given back with it.
pub fn fill_from(
    project: &mut Project,
    section: Section,
    entry: &str,
    mut file: DataFile,
) -> Result<DataFile, Finding> {
    let format =
        Launch::of(project)?.entry(section, entry).and_then(|old| old["texture"].get("format")).cloned();
    // In two steps, so that the last file's name is free again.
    edit(project, |launch| launch.put(section, entry, Some(json!({}))))?;
    let is_anothers = |name: &str| project.data.iter().any(|old| old.name == name && old.bytes != file.bytes);
    file.name = free_name(&file.name, is_anothers);

    let mut filled = json!({ "file": file.name });
    // The file gives a texture its size, but not its format.
    if let Some(format) = format {
        filled["texture"] = json!({ "format": format });
    }
    Launch::edit(project, |launch| launch.put(section, entry, Some(filled)))?;
    if project.data.iter().all(|old| old.name != file.name) {
        project.data.push(file.clone());
    }
    Ok(file)
}

/// Changes a launch, and takes out of the project the files that this very change has stopped naming, unless a
/// test case or the script names them.
pub fn edit(project: &mut Project, change: impl FnOnce(&mut Launch)) -> Result<(), Finding> {
    let named = |project: &Project| uses(project).into_iter().map(|used| used.file).collect::<BTreeSet<_>>();
    let before = named(project);
    Launch::edit(project, change)?;
    let mut after = named(project);
    if !before.is_subset(&after) {
        after.extend(case::files_of_cases(project));
        after.extend(paths_in_script(project));
    }
    project.data.retain(|file| !before.contains(&file.name) || after.contains(&file.name));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_replaces_its_own_entrys_last_file_and_no_other() {
        let file = |name: &str, byte: u8| DataFile { name: name.into(), bytes: vec![byte].into() };
        let mut project = Project { data: vec![file("spare.csv", 0)], ..Project::default() };
        for (entry, byte) in [("a", 1), ("b", 2), ("a", 3), ("c", 3)] {
            fill_from(&mut project, Section::Set, entry, file("data.csv", byte)).unwrap();
        }
        assert_eq!(project.data, [file("spare.csv", 0), file("data (2).csv", 2), file("data.csv", 3)]);
        let used: Vec<String> =
            uses(&project).iter().map(|used| format!("{} {}", used.entry, used.file)).collect();
        assert_eq!(used, ["a data.csv", "b data (2).csv", "c data.csv"]);
    }
}
