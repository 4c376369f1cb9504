//! Small jobs with files and folders.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::process::{Run, announce, command};

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Where cargo builds.
pub fn target_folder() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or("target".into(), PathBuf::from)
}

/// Ten hexadecimal digits, to name a folder after what it was made from.
pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:010x}", hasher.finish() >> 24)
}

/// Every file below a folder, in order. Empty if there is no such folder.
pub fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files_in(path) } else { vec![path] }).collect()
}

pub fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own == extension)
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for file in files_in(from) {
        let copy = to.join(file.strip_prefix(from)?);
        fs::create_dir_all(copy.parent().context("a file has a folder")?)?;
        fs::copy(&file, copy).with_context(|| format!("cannot copy {}", file.display()))?;
    }
    Ok(())
}

/// Leaves an empty folder.
pub fn clear(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir_all(folder)?)
}

/// Writes a `.tar.gz` that unpacks to one folder, which now lies in `.build`.
pub fn archive(folder_name: &str, file: &str) -> Result<()> {
    command("tar", &format!("-czf {file} -C .build {folder_name}")).run()?;
    announce(&format!("Its archive is {file}"));
    Ok(())
}
