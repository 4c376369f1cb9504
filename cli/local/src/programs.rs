//! Tells which files on disk are programs, and which launch files go with them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use warpscope_base::language::LanguageId;
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_service::{is_program, source_of, usual_launches};
use warpscope_wgsl_link::paths;

use crate::Engine;
use crate::disk::Disk;
use crate::input::{DATA_BYTES, LaunchArgs};

pub const PROJECT_ENDING: &str = ".warpscope.json";
const INSPECTOR_ENDING: &str = ".wgpuc";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Program {
    pub file: String,
    pub launch: Option<String>,
}

impl Program {
    pub fn alone(file: &str) -> Self {
        Self { file: file.into(), launch: None }
    }

    /// Reads it, right or wrong. A launch file among the arguments goes before its own.
    pub fn read(&self, engine: &mut Engine, arguments: &LaunchArgs) -> Result<Project, Failure> {
        let launch = arguments.launch.clone().or(self.launch.as_ref().map(PathBuf::from));
        LaunchArgs { launch, ..arguments.clone() }.read(engine, Path::new(&self.file))
    }

    /// The program that a launch file names as its `source`.
    pub fn of_launch(disk: &Disk, launch: &str) -> Option<Self> {
        if !launch.to_lowercase().ends_with(".json") || holds_a_project(launch) {
            return None;
        }
        let file = source_of(&disk.read_text(Path::new(launch), DATA_BYTES).ok()?)?;
        LanguageId::of(&file).map(|_| Self { file, launch: Some(launch.into()) })
    }
}

/// Whether a file brings its own sources and launch.
pub fn holds_a_project(path: &str) -> bool {
    [PROJECT_ENDING, INSPECTOR_ENDING].iter().any(|ending| path.to_lowercase().ends_with(ending))
}

/// The launch files among some files.
struct Launches {
    /// By the program that they name as their `source`.
    by_source: BTreeMap<String, Vec<String>>,
    /// The other JSON files.
    unclaimed: BTreeSet<String>,
}

impl Launches {
    fn among(disk: &Disk, files: &[String]) -> Self {
        let mut launches = Self { by_source: BTreeMap::new(), unclaimed: BTreeSet::new() };
        for path in files.iter().filter(|path| path.to_lowercase().ends_with(".json")) {
            match Program::of_launch(disk, path) {
                Some(program) => launches.by_source.entry(program.file).or_default().push(path.clone()),
                None => _ = launches.unclaimed.insert(path.clone()),
            }
        }
        launches
    }

    /// Those that name it, or else the one in a usual place.
    fn of(&self, program: &str) -> Vec<String> {
        let is_there = |path: &String| self.unclaimed.contains(path);
        let in_usual_place = || usual_launches(program).into_iter().find(is_there).into_iter().collect();
        self.by_source.get(program).cloned().unwrap_or_else(in_usual_place)
    }
}

/// The launch files beside a program that go with it. The first is the one that the page would pick in a folder.
pub fn find_launches(disk: &Disk, program: &str) -> Vec<String> {
    let program = paths::normalized(program);
    Launches::among(disk, &disk.files_in(&paths::parent(&program))).of(&program)
}

/// Whether a file can be the main one of a program. One that cannot be read can, so that its fault is reported.
pub fn can_be_main(disk: &Disk, path: &str) -> bool {
    LanguageId::of(path).is_some_and(|language| {
        !language.capabilities().has_several_files
            || disk.read_text(Path::new(path), SOURCE_BYTES as u64).ok().is_none_or(|file| is_program(&file))
    })
}

/// What some files hold.
#[derive(Default)]
pub struct Survey {
    /// In the order of their paths. A program is there once for each of its launches.
    pub programs: Vec<Program>,
    /// The source files that are no program, and no part of one.
    pub unused: Vec<String>,
    /// For each source file, the programs that have it.
    users: BTreeMap<String, Vec<Program>>,
}

impl Survey {
    pub fn of(engine: &mut Engine, files: Vec<String>, arguments: &LaunchArgs) -> Self {
        let launches = Launches::among(&engine.disk, &files);
        let mains = files.iter().filter(|path| can_be_main(&engine.disk, path));
        let mains: BTreeSet<&String> = mains.chain(launches.by_source.keys()).collect();

        let mut survey = Self::default();
        let mut unlaunched = Vec::new();
        for file in mains {
            let of_file = launches.of(file);
            if of_file.is_empty() {
                let program = Program::alone(file);
                unlaunched.push((files_of(engine, &program, arguments), program));
            }
            for launch in of_file {
                let program = Program { file: file.clone(), launch: Some(launch) };
                survey.add(files_of(engine, &program, arguments), program);
            }
        }

        // A module of a pipeline, or an included kernel, may mean nothing without the program that it is part of.
        unlaunched.sort_by_key(|(parts, _)| std::cmp::Reverse(parts.len()));
        for (parts, program) in unlaunched {
            if !survey.users.contains_key(&program.file) {
                survey.add(parts, program);
            }
        }

        for file in files {
            if holds_a_project(&file) {
                survey.programs.push(Program::alone(&file));
            } else if LanguageId::of(&file).is_some() && !survey.users.contains_key(&file) {
                survey.unused.push(file);
            }
        }
        survey.programs.sort();
        survey
    }

    fn add(&mut self, files: Vec<String>, program: Program) {
        for file in files {
            self.users.entry(file).or_default().push(program.clone());
        }
        self.programs.push(program);
    }

    /// Those of which it is the main file come first.
    pub fn users_of(&self, file: &str) -> Vec<Program> {
        let mut users = self.users.get(file).cloned().unwrap_or_default();
        users.sort_by_key(|program| program.file != file);
        users
    }
}

/// Of one that cannot be read, only the main file is known.
fn files_of(engine: &mut Engine, program: &Program, arguments: &LaunchArgs) -> Vec<String> {
    match program.read(engine, &arguments.fitted_to(&program.file)) {
        Ok(project) => project.files.iter().map(|file| paths::normalized(&file.name)).collect(),
        Err(_) => vec![program.file.clone()],
    }
}
