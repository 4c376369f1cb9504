//! Makes a project out of a folder's files: a program, its launch and its test cases, and what those name.

use std::collections::BTreeMap;

use warpscope_base::file_bytes::FileBytes;
use warpscope_base::language::LanguageId;
use warpscope_base::link::LinkOptions;
use warpscope_base::source::{DataFile, FileId, Project, SourceFile, Sources};
use warpscope_data::folder::{is_zip, unzip};
use warpscope_launch::{Document, Launch, case, files};
use warpscope_protocol::Failure;
use warpscope_protocol::folder::{OpenFolder, Opened};
use warpscope_wgsl_link::{Listed, include_folders, needed_files_and_folders, paths};

use crate::languages::front_end;
use crate::{Answer, Service, linked_siblings, shader_roots};

crate::service::routes!(OpenFolder);

impl Answer for OpenFolder {
    async fn answer(self, _: &mut Service) -> Result<Opened, Failure> {
        let folder = Folder::new(self.files)?;
        if let Some(main) = self.choice {
            return folder.project(&main).map(Opened::Project);
        }

        let programs = folder.programs();
        let Some(first) = programs.first() else {
            return Err(Failure::because("there is no script, shader or assembly program among these files"));
        };
        // The modules of a pipeline are programs too, but the one that has the launch stands for them all.
        let likeliest = programs.iter().find(|path| folder.launch_of(path).is_some()).unwrap_or(first);
        let project = folder.project(likeliest);
        let holds_all = |project: &Project| {
            programs.iter().all(|path| project.files.iter().any(|file| file.name == *path))
        };
        if programs.len() == 1 || project.as_ref().is_ok_and(holds_all) {
            return project.map(Opened::Project);
        }
        Ok(Opened::Programs(programs))
    }
}

struct Folder {
    /// By normalized path.
    files: BTreeMap<String, FileBytes>,
    /// Those that are UTF-8.
    texts: Vec<SourceFile>,
    /// For each program that a launch file names as its `source`, the first such file.
    launches: BTreeMap<String, String>,
}

impl Folder {
    fn new(given: Vec<DataFile>) -> Result<Self, Failure> {
        let mut files = BTreeMap::new();
        for file in given {
            // One inside a folder is somebody's data.
            let held = if is_zip(&file.name) && !file.name.contains('/') {
                unzip(&file.bytes)
                    .map_err(|error| Failure::because(format!("`{}` cannot be opened: {error}", file.name)))?
            } else {
                vec![file]
            };
            files.extend(held.into_iter().map(|file| (paths::normalized(&file.name), file.bytes)));
        }

        let text =
            |(path, bytes): (&String, &FileBytes)| Some(SourceFile::new(path, str::from_utf8(bytes).ok()?));
        let texts: Vec<SourceFile> = files.iter().filter_map(text).collect();
        let mut launches = BTreeMap::new();
        for file in texts.iter().filter(|file| file.name.ends_with(".json")) {
            if let Some(source) = source_of(file) {
                launches.entry(source).or_insert(file.name.clone());
            }
        }
        Ok(Self { files, texts, launches })
    }

    /// Where no file is plainly a program, any source file may be meant.
    fn programs(&self) -> Vec<String> {
        let programs: Vec<String> =
            self.texts.iter().filter(|file| is_program(file)).map(|file| file.name.clone()).collect();
        if !programs.is_empty() {
            return programs;
        }
        self.files.keys().filter(|path| LanguageId::of(path).is_some()).cloned().collect()
    }

    fn launch_of(&self, main: &str) -> Option<String> {
        let by_name = || usual_launches(main).into_iter().find(|path| self.files.contains_key(path));
        self.launches.get(main).cloned().or_else(by_name)
    }

    fn text(&self, path: &str) -> Result<SourceFile, Failure> {
        let found = self.texts.binary_search_by(|file| file.name.as_str().cmp(path));
        let index =
            found.map_err(|_| Failure::because(format!("`{path}` is not UTF-8 text: save it as UTF-8")))?;
        Ok(self.texts[index].clone())
    }

    /// With every test case that names it.
    fn project(&self, main: &str) -> Result<Project, Failure> {
        let mut project = self.launched(main, self.launch_of(main))?;
        let is_its_case = |file: &&SourceFile| {
            file.name.ends_with(".json")
                && case::is_case(&file.text)
                && source_of(file).is_some_and(|source| source == main)
        };
        for file in self.texts.iter().filter(is_its_case) {
            case::adopt(&mut project, &file.name, self.launched(main, Some(file.name.clone()))?);
        }
        Ok(project)
    }

    fn launched(&self, main: &str, launch: Option<String>) -> Result<Project, Failure> {
        let mut project = Project { files: vec![self.text(main)?], ..Project::default() }.with_launch("");
        // Without a launch file, its paths start from the program's folder.
        let launch_path = launch.as_deref().unwrap_or(main);
        let launch_folder = paths::parent(launch_path);
        if let Some(launch) = &launch {
            project.launch.text = self.text(launch)?.text;
        }

        // A data file that is missing is for the run to report, at its place in the launch.
        for used in case::named_files(&project.launch.text) {
            if let Some(bytes) = self.files.get(&paths::joined(&launch_folder, &used.file))
                && project.data.iter().all(|file| file.name != used.file)
            {
                project.data.push(DataFile { name: used.file, bytes: bytes.clone() });
            }
        }

        if project.language().is_some_and(|language| language.capabilities().is_shader) {
            self.add_imports(&mut project, launch_path)?;
        } else {
            self.add_siblings(&mut project);
            for name in files::paths_in_script(&project) {
                if let Some(bytes) = self.files.get(&paths::joined(&paths::parent(main), &name))
                    && project.data.iter().all(|file| file.name != name)
                {
                    project.data.push(DataFile { name, bytes: bytes.clone() });
                }
            }
        }
        Ok(project)
    }

    /// The files keep their paths, so the launch's include folders are written anew, from the top.
    fn add_imports(&self, project: &mut Project, launch_path: &str) -> Result<(), Failure> {
        let mut roots = shader_roots(project);
        roots.retain(|path| self.files.contains_key(path));
        let given = include_folders(launch_path, &LinkOptions::of(&Sources::new(project)));

        let needed = needed_files_and_folders(&Listed::new(&self.texts), &roots, &given);
        project.files = needed.files.iter().map(|path| self.text(path)).collect::<Result<_, _>>()?;
        // A launch with a mistake stays as it is, for the editor to show where.
        _ = Launch::edit(project, |launch| launch.set_include(&needed.include));
        Ok(())
    }

    /// Such a project's files have plain names.
    fn add_siblings(&self, project: &mut Project) {
        let main = &project.files[0];
        let folder = paths::parent(&main.name);
        let is_sibling = |file: &&SourceFile| {
            file.name != main.name
                && paths::parent(&file.name) == folder
                && LanguageId::of(&file.name) == project.language()
        };
        let siblings: Vec<SourceFile> = self.texts.iter().filter(is_sibling).cloned().collect();
        project.files.extend(linked_siblings(main, &siblings));
        for file in &mut project.files {
            file.name = paths::name(&file.name).into();
        }
    }
}

/// Whether a file is plainly a program in the language of its ending, and not a part of one.
pub fn is_program(file: &SourceFile) -> bool {
    LanguageId::of(&file.name).is_some_and(|id| front_end(id).language.recognizes(&file.text))
}

/// The path of the program that a launch file names as its `source`.
pub fn source_of(launch: &SourceFile) -> Option<String> {
    let source = Document::parse(&launch.text, FileId::LAUNCH).ok()?.root().get("source")?.text().ok()?;
    Some(paths::joined(&paths::parent(&launch.name), &source))
}

/// Where a program's launch file is looked for, in order, if none names it as its `source`.
pub fn usual_launches(program: &str) -> [String; 2] {
    let stem = program.rsplit_once('.').map_or(program, |(stem, _)| stem);
    [format!("{stem}.json"), paths::joined(&paths::parent(program), "launch.json")]
}
