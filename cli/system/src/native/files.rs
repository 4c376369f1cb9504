use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::files::{Entry, Info};

/// Its first bytes, so many at most.
pub fn read(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::write(path, bytes)
}

pub fn create_folders(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn info(path: &Path) -> io::Result<Info> {
    let metadata = fs::metadata(path)?;
    let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Ok(Info {
        is_folder: metadata.is_dir(),
        is_file: metadata.is_file(),
        bytes: metadata.len(),
        modified: modified.as_secs_f64() * 1e3,
    })
}

/// In any order.
pub fn list(folder: &Path) -> io::Result<Vec<Entry>> {
    let describe = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        Ok(Entry { name: entry.file_name().to_string_lossy().into(), is_folder: entry.file_type()?.is_dir() })
    };
    fs::read_dir(folder)?.map(describe).collect()
}

/// Absolute, and with no links.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path)
}

pub fn current_folder() -> io::Result<PathBuf> {
    std::env::current_dir()
}
