//! Finds the program that a file is part of, and reads it with the editor's unsaved texts.

use std::collections::BTreeMap;
use std::path::Path;

use lsp_types::{Location, TextDocumentPositionParams};
use warpscope_base::finding::Finding;
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::source::{Columns, FileId, Project, Sources, Span};
use warpscope_local::Engine;
use warpscope_local::disk::absolute;
use warpscope_local::programs::{Program, Survey};
use warpscope_protocol::ide::Cursor;
use warpscope_wgsl_link::paths;

use crate::documents::{Documents, place_of, range_of};
use crate::settings::Settings;

/// How many files of a workspace are searched for the programs that use a file.
const SEARCHED_FILES: usize = 50_000;

pub struct Workspace {
    pub engine: Engine,
    pub documents: Documents,
    pub settings: Settings,
    pub folders: Vec<String>,
    /// For each file that was asked about. Finding one reads many files, so it is not done at each keystroke.
    owners: BTreeMap<String, Program>,
}

/// A program as it is in the editor.
pub struct Reading {
    pub program: Program,
    pub project: Project,
    pub sources: Sources,
    /// Why some of its files are missing from the project.
    pub unread: Vec<Finding>,
}

impl Default for Workspace {
    fn default() -> Self {
        Self {
            engine: Engine::new(false),
            documents: Documents::default(),
            settings: Settings::default(),
            folders: Vec::new(),
            owners: BTreeMap::new(),
        }
    }
}

impl Workspace {
    pub fn forget_owners(&mut self) {
        self.owners.clear();
    }

    /// The file alone, if no program has it.
    pub fn owner_of(&mut self, path: &str) -> Program {
        let owner = self.owners.get(path).cloned().unwrap_or_else(|| self.find_owner(path));
        self.owners.insert(path.into(), owner.clone());
        owner
    }

    pub fn read_owner(&mut self, path: &str) -> Reading {
        let owner = self.owner_of(path);
        let is_main = owner.file == path;
        let reading = self.read(owner);
        // An edit may have dropped the line that included it.
        if is_main || reading.file_at(path).is_some() { reading } else { self.read(Program::alone(path)) }
    }

    fn find_owner(&mut self, path: &str) -> Program {
        let beside = self.engine.disk.files_in(&paths::parent(path));
        let near =
            Survey::of(&mut self.engine, beside, &self.settings.arguments).users_of(path).into_iter().next();
        near.or_else(|| self.users_of(path).into_iter().next()).unwrap_or_else(|| Program::alone(path))
    }

    /// The programs that have a file, in its folder and in all the workspace.
    pub fn users_of(&mut self, path: &str) -> Vec<Program> {
        let disk = &self.engine.disk;
        let mut files = disk.files_in(&paths::parent(path));
        for folder in &self.folders {
            files.extend(disk.files_under(folder).take(SEARCHED_FILES));
        }
        files.extend(self.documents.paths());
        files.sort();
        files.dedup();
        Survey::of(&mut self.engine, files, &self.settings.arguments).users_of(path)
    }

    /// Where its launch cannot be read, the code still is.
    pub fn read(&mut self, program: Program) -> Reading {
        let arguments = self.settings.arguments.fitted_to(&program.file);
        let (project, unread) = match program.read(&mut self.engine, &arguments) {
            Ok(project) => (project, Vec::new()),
            Err(failure) => {
                let mut project =
                    Program::alone(&program.file).read(&mut self.engine, &arguments).unwrap_or_default();
                let launch = program.launch.as_ref().map(Path::new);
                if let Some(Ok(launch)) =
                    launch.map(|path| self.engine.disk.read_text(path, SOURCE_BYTES as u64))
                {
                    project.launch = launch;
                }
                (project, failure.into_findings())
            }
        };
        Reading { program, sources: Sources::new(&project), project, unread }
    }

    /// `None` for a document that is not of ours.
    pub fn cursor(&mut self, place: &TextDocumentPositionParams) -> Option<(Reading, Cursor)> {
        let path = self.documents.path_of(&place.text_document.uri)?;
        let reading = self.read_owner(&path);
        let file = reading.file_at(&path)?;
        let cursor =
            reading.cursor(file, reading.sources.offset(file, place_of(place.position), Columns::Utf16));
        Some((reading, cursor))
    }

    /// `None` in the standard library, which is not on disk.
    pub fn location(&self, reading: &Reading, span: Span) -> Option<Location> {
        let uri = self.documents.uri_of(&reading.path_of(span.file)?);
        Some(Location { uri, range: range_of(&reading.sources, span) })
    }
}

impl Reading {
    pub fn file_at(&self, path: &str) -> Option<FileId> {
        self.project
            .files
            .iter()
            .position(|file| absolute(&file.name) == path)
            .map(|index| FileId(index as u16))
    }

    pub fn path_of(&self, file: FileId) -> Option<String> {
        match file {
            FileId::LAUNCH => self.program.launch.clone(),
            _ => self.project.files.get(usize::from(file.0)).map(|file| absolute(&file.name)),
        }
    }

    pub fn cursor(&self, file: FileId, offset: u32) -> Cursor {
        Cursor { files: self.project.files.clone(), launch: self.project.launch.clone(), file, offset }
    }
}
