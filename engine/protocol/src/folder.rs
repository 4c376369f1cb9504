//! Making a project out of a folder, a zip, or several loose files.

use serde::{Deserialize, Serialize};
use warpscope_base::source::{DataFile, Project};

crate::asks! {
    OpenFolder => Opened,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenFolder {
    /// Named by their paths, with forward slashes. A zip among them stands for its files.
    pub files: Vec<DataFile>,
    /// One of [`Opened::Programs`].
    pub choice: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Opened {
    /// A program, with the files that it needs and its launch.
    Project(Project),
    /// The paths of the programs to choose from.
    Programs(Vec<String>),
}
