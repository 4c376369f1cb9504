//! The files that a script wrote. They reach the disk only within `--out`.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use warpscope_base::source::DataFile;
use warpscope_base::words;
use warpscope_protocol::Failure;
use warpscope_system::files;

use crate::result;

/// Makes the folder before the run, so that no run is spent on a slip in its name.
pub fn prepare(folder: &Path) -> Result<(), Failure> {
    files::create_folders(folder)
        .map_err(|error| Failure::because(format!("cannot make the folder `{}`: {error}", folder.display())))
}

/// Gives its path. It follows no link that leads out of the folder, and replaces none of `inputs`.
pub fn write(folder: &Path, file: &DataFile, inputs: &[PathBuf]) -> Result<PathBuf, Failure> {
    let target = folder.join(&file.name);
    let refuse = |cause: String| Failure::because(format!("cannot write `{}`: {cause}", target.display()));
    let top = files::canonical(folder).map_err(|error| refuse(error.to_string()))?;

    let mut path = top.clone();
    for name in file.name.split('/') {
        files::create_folders(&path).map_err(|error| refuse(error.to_string()))?;
        path.push(name);
        let stays_within = match files::canonical(&path) {
            Ok(existing) => existing.starts_with(&top),
            // Writing through a link to nothing would make that file, wherever it is.
            Err(_) => !is_dangling_link(&path, name),
        };
        if !stays_within {
            return Err(refuse("a link leads out of the folder of `--out`".into()));
        }
    }
    result::save(&target, inputs, &*file.bytes)?;
    Ok(target)
}

/// Some systems take names in any letter case.
fn is_dangling_link(path: &Path, name: &str) -> bool {
    let entries = files::list(&path.with_file_name(".")).unwrap_or_default();
    entries.iter().any(|entry| {
        entry.name.to_lowercase() == name.to_lowercase() && !files::exists(&path.with_file_name(&entry.name))
    })
}

/// For a file, and its path if it was written.
pub fn to_json((file, path): (&DataFile, &Option<PathBuf>)) -> Json {
    let mut json = json!({ "name": file.name, "bytes": file.bytes.len() });
    if let Some(path) = path {
        json["file"] = path.display().to_string().into();
    }
    json
}

pub fn in_words((file, path): (&DataFile, &Option<PathBuf>)) -> String {
    let size = words::bytes(file.bytes.len() as u64);
    match path {
        Some(path) => format!("Wrote {}: {size}", path.display()),
        None => format!("Not written: {}, {size}", file.name),
    }
}
