//! What a script sees outside itself: its project's files, and in a run that the user watches, the time.

use std::cell::RefCell;
use std::collections::BTreeMap;

use warpscope_base::file_bytes::FileBytes;
use warpscope_base::source::{Project, path_within_project};
use warpscope_host::World;

use crate::platform::PlatformHandle;

#[derive(Clone)]
pub(crate) struct ProjectWorld {
    platform: PlatformHandle,
    folder: Option<String>,
    /// The project's own, and what the folder has been asked for: a replay must read what it read the first time.
    files: RefCell<BTreeMap<String, Option<FileBytes>>>,
    /// The platform's time when its clock started, if it has one.
    clock_start: Option<f64>,
}

impl ProjectWorld {
    pub fn new(project: &Project, platform: &PlatformHandle) -> Self {
        let files = project
            .data
            .iter()
            .filter_map(|file| Some((path_within_project(&file.name)?, Some(file.bytes.clone()))))
            .collect();
        Self {
            platform: platform.clone(),
            folder: project.folder.clone(),
            files: RefCell::new(files),
            clock_start: None,
        }
    }

    pub fn with_clock(self) -> Self {
        Self { clock_start: Some(self.platform.now()), ..self }
    }
}

impl World for ProjectWorld {
    fn read_file(&self, path: &str) -> Option<FileBytes> {
        let from_folder = || self.platform.read_file(self.folder.as_deref()?, path);
        self.files.borrow_mut().entry(path.into()).or_insert_with(from_folder).clone()
    }

    fn milliseconds(&self) -> Option<f64> {
        Some(self.platform.now() - self.clock_start?)
    }
}
