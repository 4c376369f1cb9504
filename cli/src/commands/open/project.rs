//! The project that the page follows, read again whenever one of its files has changed.

use std::path::Path;

use serde_json::{Value as Json, json};
use warpscope_base::source::Project;
use warpscope_base::words::capitalized;
use warpscope_launch::case;
use warpscope_local::Engine;
use warpscope_local::input::{LaunchArgs, ProgramArgs, add_expected_files, without_folders};
use warpscope_local::programs::{Program, find_launches, holds_a_project};
use warpscope_local::watch::Seen;
use warpscope_protocol::Failure;
use warpscope_protocol::link::{self, Shared};
use warpscope_wgsl_link::paths;

pub struct FollowedProject {
    arguments: ProgramArgs,
    seen: Seen,
    /// The last version that could be read.
    shared: Shared,
    version: u64,
    /// A sentence on why the files cannot be read as they are now.
    problem: Option<String>,
}

impl FollowedProject {
    /// A program with mistakes is read too: the page shows them.
    pub fn read(engine: &mut Engine, arguments: ProgramArgs) -> Result<Self, Failure> {
        let (shared, seen) = read_watching(engine, &arguments);
        Ok(Self { arguments, seen, shared: shared?, version: 0, problem: None })
    }

    pub fn in_words(&self) -> String {
        format!("`{}` and the files that it needs", self.arguments.file.display())
    }

    /// What the page asks for several times a second.
    pub fn state(&mut self, engine: &mut Engine) -> Json {
        if self.seen.has_changed() {
            let read;
            (read, self.seen) = read_watching(engine, &self.arguments);
            self.problem = read.as_ref().err().map(|failure| format!("{}.", capitalized(failure.summary())));
            if let Some(shared) = read.ok().filter(|shared| *shared != self.shared) {
                self.shared = shared;
                self.version += 1;
            }
        }
        json!({ "version": self.version, "problem": self.problem })
    }

    pub fn as_file(&self) -> String {
        link::to_json(&self.shared)
    }
}

fn read_watching(engine: &mut Engine, arguments: &ProgramArgs) -> (Result<Shared, Failure>, Seen) {
    engine.disk.start_watching();
    let shared = read(engine, arguments).map(Shared::titled_by_name).and_then(|shared| {
        link::check_size(&shared.project)
            .map_err(|refusal| Failure::because(format!("the project {refusal}")))?;
        Ok(shared)
    });
    (shared, engine.disk.stop_watching())
}

/// With its launch file, and the test cases beside it.
fn read(
    engine: &mut Engine,
    ProgramArgs { file, launch: arguments }: &ProgramArgs,
) -> Result<Project, Failure> {
    let file = file.to_string_lossy().into_owned();
    if holds_a_project(&file) {
        return arguments.read(engine, Path::new(&file));
    }
    let mut program = Program::of_launch(&engine.disk, &file).unwrap_or(Program::alone(&file));
    let launches = find_launches(&engine.disk, &program.file);
    program.launch = program.launch.or(launches.first().cloned());
    let mut project = read_launched(engine, &program, arguments)?;

    let of_cases = LaunchArgs { link: arguments.link.clone(), ..LaunchArgs::default() };
    for launch in launches {
        let launched = Program { file: program.file.clone(), launch: Some(launch.clone()) };
        // A case that lacks a file keeps nobody from seeing the program.
        if let Ok(other) = read_launched(engine, &launched, &of_cases)
            && case::is_case(&other.launch.text)
        {
            case::adopt(&mut project, paths::name(&launch), other);
        }
    }
    Ok(project)
}

fn read_launched(engine: &mut Engine, program: &Program, arguments: &LaunchArgs) -> Result<Project, Failure> {
    let mut project = program.read(engine, arguments)?;
    add_expected_files(&engine.disk, &mut project)?;
    Ok(without_folders(project))
}
