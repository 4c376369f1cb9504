//! Files and folders.

use std::path::Path;

pub use crate::platform::files::{canonical, create_folders, current_folder, info, list, read, write};

/// Of what a link leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Info {
    pub is_folder: bool,
    /// Neither a folder, nor a pipe or a device.
    pub is_file: bool,
    pub bytes: u64,
    /// In milliseconds since 1970.
    pub modified: f64,
}

pub struct Entry {
    pub name: String,
    /// A link to a folder is none, so that a search cannot go round in circles.
    pub is_folder: bool,
}

pub fn is_file(path: &Path) -> bool {
    info(path).is_ok_and(|info| info.is_file)
}

pub fn is_folder(path: &Path) -> bool {
    info(path).is_ok_and(|info| info.is_folder)
}

pub fn exists(path: &Path) -> bool {
    info(path).is_ok()
}
