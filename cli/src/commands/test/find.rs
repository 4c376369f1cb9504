//! Finds the tests in the files and folders that were named, and reads each one's project when its turn comes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::language::LanguageId;
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::source::{FileId, Project, SourceFile};
use warpscope_launch::{Document, case};
use warpscope_local::Engine;
use warpscope_local::disk::absolute;
use warpscope_local::input::{DATA_BYTES, LaunchArgs, add_expected_files};
use warpscope_local::programs::PROJECT_ENDING;
use warpscope_protocol::Failure;
use warpscope_protocol::run::Analyze;
use warpscope_protocol::testing::Test;
use warpscope_service::source_of;
use warpscope_system::files;
use warpscope_wgsl_link::paths;

pub struct Found {
    /// A case's path, or `FILE::NAME` for a test inside a script or a project.
    pub name: String,
    pub file: String,
    origin: Origin,
}

enum Origin {
    CaseFile,
    Inside(Rc<Project>, Test),
    /// A file that has tests, and why they cannot be listed.
    Broken(Project, Vec<Finding>),
}

/// A test's project, as much of it as could be read.
pub struct Loaded {
    pub project: Project,
    pub unread: Vec<Finding>,
}

pub struct Finder<'a> {
    engine: &'a mut Engine,
    found: Vec<Found>,
    /// Absolute paths, so that a file that is named twice runs once.
    seen: BTreeSet<String>,
}

impl<'a> Finder<'a> {
    pub fn find(engine: &'a mut Engine, named: &[PathBuf]) -> Result<Vec<Found>, Failure> {
        let mut finder = Self { engine, found: Vec::new(), seen: BTreeSet::new() };
        for path in named {
            let info = files::info(path);
            let info =
                info.map_err(|error| Failure::because(format!("cannot read `{}`: {error}", path.display())))?;
            let path = paths::normalized(&path.to_string_lossy());
            if info.is_folder {
                let files: Vec<String> = finder.engine.disk.files_under(&path).collect();
                files.iter().for_each(|file| finder.search(file));
            } else {
                finder.take_named(&path);
            }
        }
        Ok(finder.found)
    }

    /// A program stands for its own tests, and for the cases beside it that name it.
    fn take_named(&mut self, path: &str) {
        if LanguageId::of(path).is_some() {
            for sibling in self.engine.disk.files_in(&paths::parent(path)) {
                let case = self.read_case(&sibling);
                if case.and_then(|case| source_of(&case)).is_some_and(|source| source == path) {
                    self.add_case(&sibling);
                }
            }
            self.search(path);
        } else if path.ends_with(PROJECT_ENDING) {
            self.search(path);
        } else {
            self.add_case(path);
        }
    }

    fn search(&mut self, path: &str) {
        if path.ends_with(PROJECT_ENDING) || self.is_script_with_tests(path) {
            self.add_tests_inside(path);
        } else if self.read_case(path).is_some() {
            self.add_case(path);
        }
    }

    fn read_case(&self, path: &str) -> Option<SourceFile> {
        if !path.to_lowercase().ends_with(".json") {
            return None;
        }
        // One that is not sound text is still a case, which fails when it is read.
        let bytes = self.engine.disk.read_bytes(Path::new(path), DATA_BYTES).ok()?;
        let lossy = || SourceFile::new(path, &String::from_utf8_lossy(&bytes).replace('\0', ""));
        let file = warpscope_local::disk::decode(path, &bytes).unwrap_or_else(|_| lossy());
        case::is_case(&file.text).then_some(file)
    }

    /// Another framework's tests have the same attribute, so the file must be a script too.
    fn is_script_with_tests(&self, path: &str) -> bool {
        let has_tests = |file: SourceFile| file.text.contains("Test") && warpscope_service::is_program(&file);
        LanguageId::of(path).is_some_and(|language| language.capabilities().has_host_code)
            && self.engine.disk.read_text(Path::new(path), SOURCE_BYTES as u64).is_ok_and(has_tests)
    }

    fn add_case(&mut self, path: &str) {
        if self.seen.insert(absolute(path)) {
            self.found.push(Found { name: path.into(), file: path.into(), origin: Origin::CaseFile });
        }
    }

    fn add_tests_inside(&mut self, path: &str) {
        if !self.seen.insert(absolute(path)) {
            return;
        }
        let broken = |project, findings| Found {
            name: path.into(),
            file: path.into(),
            origin: Origin::Broken(project, findings),
        };
        let project = match LaunchArgs::default().read(self.engine, Path::new(path)) {
            Ok(project) => Rc::new(project),
            Err(failure) => return self.found.push(broken(Project::default(), failure.into_findings())),
        };
        let analysis = self.engine.ask(Analyze(Project::clone(&project).with_launch("")));
        let (methods, mut errors) = match analysis {
            Ok(analysis) => (analysis.tests, analysis.findings),
            Err(failure) => (Vec::new(), failure.into_findings()),
        };
        errors.retain(Finding::is_error);
        let has_attribute = project.files.iter().any(|file| mentions_attribute(&file.text));
        if methods.is_empty() && has_attribute && !errors.is_empty() {
            self.found.push(broken(Project::clone(&project), errors));
        }
        for test in Test::all_of(&project, &methods) {
            let name = format!("{path}::{}", test.name);
            self.found.push(Found { name, file: path.into(), origin: Origin::Inside(project.clone(), test) });
        }
    }
}

/// In code that does not compile, this is all there is to go by.
fn mentions_attribute(code: &str) -> bool {
    let lists = code.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
    lists
        .flat_map(|(attributes, _)| attributes.split(','))
        .any(|attribute| attribute.trim().trim_end_matches("()") == "Test")
}

impl Found {
    pub fn is_case_file(&self) -> bool {
        matches!(self.origin, Origin::CaseFile)
    }

    /// The error is for a test that cannot even be asked of the engine.
    pub fn load(&self, engine: &mut Engine) -> Result<Loaded, Box<Loaded>> {
        match &self.origin {
            Origin::Inside(project, test) => {
                Ok(Loaded { project: test.in_project(project), unread: Vec::new() })
            }
            Origin::Broken(project, findings) => {
                Err(Box::new(Loaded { project: project.clone(), unread: findings.clone() }))
            }
            Origin::CaseFile => {
                let launch = engine.disk.read_text(Path::new(&self.file), DATA_BYTES);
                let launch = launch
                    .map_err(|finding| Loaded { project: Project::default(), unread: finding.into() })?;
                let alone = Project { launch, ..Project::default() };
                load_case(engine, &alone)
                    .map_err(|finding| Box::new(Loaded { project: alone, unread: finding.into() }))
            }
        }
    }
}

/// `alone` has the case, and nothing else.
fn load_case(engine: &mut Engine, alone: &Project) -> Result<Loaded, Finding> {
    let document = Document::parse(&alone.launch.text, FileId::LAUNCH)?;
    let root = document.root();
    let Some(source) = source_of(&alone.launch) else {
        let is_workload = root.get("expect").is_some_and(|expect| expect.get("makespan_ms").is_some());
        if is_workload || root.get("expect").is_none() {
            return Ok(Loaded { project: alone.clone(), unread: Vec::new() });
        }
        return Err(root
            .error("the case has no `source`")
            .with_help("name its program's file: \"source\": \"sum.wgsl\""));
    };

    let arguments = LaunchArgs { launch: Some(alone.launch.name.clone().into()), ..LaunchArgs::default() };
    let mut project = match arguments.read(engine, Path::new(&source)) {
        Ok(project) => project,
        Err(failure) => return Ok(Loaded { project: alone.clone(), unread: failure.into_findings() }),
    };
    add_expected_files(&engine.disk, &mut project)?;
    Ok(Loaded { project, unread: Vec::new() })
}
