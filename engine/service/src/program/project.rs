//! What is known of a project before it is joined with its launch: its language, and the files that it may use.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::LanguageId;
use warpscope_base::limits;
use warpscope_base::source::{FileId, Project, SourceFile, Sources, Span};
use warpscope_base::words;
use warpscope_wgsl::UserModule;
use warpscope_wgsl_link::paths;

use crate::languages::{Compile, front_end};

static LIBRARY: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../../shaders/std");

/// The standard library's files in a language.
pub(crate) fn library(language: LanguageId) -> Vec<SourceFile> {
    let source = |file: &include_dir::File| {
        let name = file.path().to_str().filter(|name| LanguageId::of(name) == Some(language))?;
        Some(SourceFile::new(format!("std/{name}"), file.contents_utf8()?))
    };
    let mut files: Vec<_> = LIBRARY.files().filter_map(source).collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files
}

/// Those of the files beside a main file that hold what it names, so that its project needs them.
pub fn linked_siblings(main: &SourceFile, siblings: &[SourceFile]) -> Vec<SourceFile> {
    let project = Project { files: vec![main.clone()], ..Project::default() };
    let Ok(id) = language(&project) else { return Vec::new() };
    if siblings.is_empty() {
        return Vec::new();
    }
    let mut sources = Sources::new(&project);
    front_end(id).language.link(&mut sources, &[siblings, &library(id)].concat());
    let linked = sources.files().skip(1).map(|(_, file)| file);
    linked.filter(|file| siblings.contains(file)).cloned().collect()
}

/// The paths of a shader's main file, and of each that a dispatch names as its module.
pub fn shader_roots(project: &Project) -> Vec<String> {
    let main = &project.files[0].name;
    let modules = warpscope_launch::linking::modules(project).into_iter().filter_map(|module| module.file);
    [main.clone()].into_iter().chain(modules.map(|name| paths::joined(&paths::parent(main), &name))).collect()
}

/// A project's shader, whatever its launch holds.
pub(crate) fn shader_alone(
    compile: Compile<UserModule>,
    project: &Project,
) -> Result<UserModule, Vec<Finding>> {
    compile(&mut Sources::new(project), &[]).into_result()
}

/// The project's language, once its size is known to be within the limits.
pub(crate) fn language(project: &Project) -> Result<LanguageId, Finding> {
    check_size(project)?;
    project.language().ok_or_else(|| {
        let name = project.files.first().map_or("", |file| &file.name);
        Finding::new(Kind::LaunchError, None, format!("the ending of `{name}` names no language"))
            .with_help("use `.cs` for a script, `.wgsl` for WGSL or `.tgpu` for assembly")
    })
}

fn check_size(project: &Project) -> Result<(), Finding> {
    if project.files.len() > limits::PROJECT_FILES {
        let message =
            format!("the project has {} files; the limit is {}", project.files.len(), limits::PROJECT_FILES);
        return Err(Finding::new(Kind::Limit, None, message).with_help("join small files"));
    }
    for (index, file) in (0..).zip(&project.files) {
        if file.text.len() > limits::SOURCE_BYTES {
            let size = words::bytes(file.text.len() as u64);
            let limit = words::bytes(limits::SOURCE_BYTES as u64);
            let message = format!("`{}` is {size}; the limit for a source file is {limit}", file.name);
            return Err(Finding::new(Kind::Limit, Span::new(FileId(index), 0..0), message)
                .with_help("move its data to a file that the launch names"));
        }
    }
    Ok(())
}
