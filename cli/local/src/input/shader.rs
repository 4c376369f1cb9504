//! A WGSL program's other files: `-D`, `-I` and `--dialect`, and finding on disk what it includes and imports.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use warpscope_base::finding::Finding;
use warpscope_base::json_text::JsonText;
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::link::{Dialect, LinkOptions};
use warpscope_base::source::{Project, Sources};
use warpscope_launch::{Launch, Section};
use warpscope_protocol::Failure;
use warpscope_service::shader_roots;
use warpscope_wgsl_link::{Listed, Store, include_folders, needed_files, paths};

use crate::disk::{Disk, absolute};

/// How many files of a folder are searched for a module that names itself, or for a chunk.
const SEARCHED_ENTRIES: usize = 50_000;

#[derive(clap::Args, Clone, Default)]
pub struct LinkArgs {
    /// Define a name for WGSL's #if, macros and @if
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = define)]
    pub defines: Vec<(String, Json)>,
    /// Look here too for what WGSL includes and imports
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include: Vec<String>,
    /// Read WGSL with a site's directives and prelude: compute.toys
    #[arg(long, value_name = "NAME", value_parser = dialect)]
    pub dialect: Option<Dialect>,
}

fn define(argument: &str) -> Result<(String, Json), String> {
    let (name, value) = argument.split_once('=').unwrap_or((argument, "true"));
    let name = name.trim();
    let word = name.trim_matches(['{', '}']);
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    if word.is_empty() || !word.chars().all(is_in_name) {
        return Err("it needs the form NAME or NAME=VALUE".into());
    }
    // A value goes into the code as it was typed, so it is JSON's own only if JSON spells it so.
    let is_same = |json: &Json| (json.is_boolean() || json.is_number()) && json.to_string().as_str() == value;
    Ok((name.into(), serde_json::from_str(value).ok().filter(is_same).unwrap_or_else(|| value.into())))
}

fn dialect(name: &str) -> Result<Dialect, String> {
    let known: Vec<&str> = Dialect::ALL.iter().map(|dialect| dialect.name()).collect();
    Dialect::named(name).ok_or_else(|| format!("the dialects to name are {}", known.join(", ")))
}

/// The same, as an editor's settings have them.
#[derive(Default, Deserialize)]
pub struct LinkSettings {
    defines: Option<Map<String, Json>>,
    include: Option<Vec<String>>,
    dialect: Option<String>,
}

impl LinkSettings {
    /// Paths start from `folder`. An editor's form leaves a text that is not wanted blank.
    pub fn to_arguments(&self, folder: &str) -> Result<LinkArgs, String> {
        let name = self.dialect.as_deref().filter(|name| !name.trim().is_empty());
        let named = |name| dialect(name).map_err(|advice| format!("there is no dialect `{name}`: {advice}"));
        Ok(LinkArgs {
            defines: self.defines.clone().into_iter().flatten().collect(),
            include: self.include.iter().flatten().map(|path| paths::joined(folder, path)).collect(),
            dialect: name.map(named).transpose()?,
        })
    }
}

impl LinkArgs {
    pub fn is_empty(&self) -> bool {
        self.defines.is_empty() && self.include.is_empty() && self.dialect.is_none()
    }

    /// Writes them into the launch, where they win over what it has.
    pub fn add_to(&self, project: &mut Project) -> Result<(), Failure> {
        let launch = Launch::of(project)?;
        let launch_folder = absolute(&paths::parent(&project.launch.name));
        let text = &mut project.launch.text;
        if !self.defines.is_empty() {
            let given = launch.entries(Section::Defines).map(|(name, value)| (name.clone(), value.clone()));
            let defines: Map<String, Json> = given.chain(self.defines.iter().cloned()).collect();
            put_member(text, "defines", &defines.into());
        }
        if !self.include.is_empty() {
            let folders =
                self.include.iter().map(|folder| paths::relative(&launch_folder, &absolute(folder)));
            put_member(text, "include", &folders.chain(launch.include()).collect());
        }
        if let Some(dialect) = self.dialect {
            put_member(text, "dialect", &json!(dialect.name()));
        }
        Ok(())
    }
}

/// Sets a key of a JSON object and leaves the others on their lines, so that a mistake is shown where it is.
fn put_member(text: &mut String, key: &str, value: &Json) {
    if text.trim().is_empty() {
        *text = "{}".into();
    }
    let object = JsonText::of_valid(text);
    let (bytes, new) = if let Some(old) = object.members().filter(|member| member.key == key).last() {
        let lines = "\n".repeat(old.value.as_str().matches('\n').count());
        (old.value.start()..old.value.start() + old.value.as_str().len(), format!("{value}{lines}"))
    } else {
        let closer = object.start() + object.as_str().len() - 1;
        let comma = if object.members().next().is_some() { ", " } else { "" };
        (closer..closer, format!("{comma}\"{key}\": {value}"))
    };
    text.replace_range(bytes, &new);
}

fn folders(project: &Project) -> Vec<String> {
    include_folders(&project.launch.name, &LinkOptions::of(&Sources::new(project)))
}

/// Adds every file that the program may need under some defines. One that is not there is the engine's to report.
pub fn add_needed_files(disk: &Disk, project: &mut Project) -> Result<(), Finding> {
    let include = folders(project);
    let searched =
        [paths::parent(&project.files[0].name)].into_iter().chain(include.iter().cloned()).collect();
    let store = DiskStore { disk, searched, paths: OnceCell::new() };
    for path in needed_files(&store, &shader_roots(project), &include)
        .files
        .iter()
        .skip(1)
        .filter(|path| store.has(path))
    {
        project.files.push(disk.read_text(Path::new(path), SOURCE_BYTES as u64)?);
    }
    Ok(())
}

struct DiskStore<'a> {
    disk: &'a Disk,
    searched: Vec<String>,
    paths: OnceCell<Vec<String>>,
}

impl Store for DiskStore<'_> {
    fn has(&self, path: &str) -> bool {
        self.disk.has(Path::new(path))
    }

    fn read(&self, path: &str) -> Option<Cow<'_, str>> {
        self.has(path)
            .then(|| self.disk.read_text(Path::new(path), SOURCE_BYTES as u64).ok())?
            .map(|file| file.text.into())
    }

    fn paths(&self) -> Vec<String> {
        self.paths
            .get_or_init(|| {
                self.searched
                    .iter()
                    .flat_map(|folder| self.disk.files_under(folder).take(SEARCHED_ENTRIES))
                    .collect()
            })
            .clone()
    }
}

/// Names a program's files from the deepest folder in which they still find each other.
pub fn with_short_paths(project: &Project) -> Project {
    let files: Vec<String> = project.files.iter().map(|file| absolute(&file.name)).collect();
    let include: Vec<String> = folders(project).iter().map(|folder| absolute(folder)).collect();
    let mut top = paths::parent(&files[0]);
    loop {
        if let Some(shortened) = named_from(&top, project, &files, &include) {
            let found =
                needed_files(&Listed::new(&shortened.files), &shader_roots(&shortened), &folders(&shortened))
                    .files;
            let is_whole = shortened.files.iter().all(|file| found.contains(&file.name));
            if is_whole || paths::is_top(&top) {
                return shortened;
            }
        } else if paths::is_top(&top) {
            return project.clone();
        }
        top = paths::parent(&top);
    }
}

/// `None` unless all the files are under `top`.
fn named_from(top: &str, project: &Project, files: &[String], include: &[String]) -> Option<Project> {
    let mut project = project.clone();
    for (file, path) in project.files.iter_mut().zip(files) {
        file.name = paths::under(top, path)?.into();
    }
    project.launch.name = "launch.json".into();
    if !include.is_empty() {
        let inside = include.iter().filter(|folder| *folder == top || paths::under(top, folder).is_some());
        put_member(
            &mut project.launch.text,
            "include",
            &inside.map(|folder| paths::relative(top, folder)).collect(),
        );
    }
    Some(project)
}
