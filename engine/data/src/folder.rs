//! Which files of a dropped folder or zip are read, and the unpacking of a zip.
//!
//! People drop whole repositories. Reading all of one would take minutes, and its programs need little of it.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};

use warpscope_base::language::LanguageId;
use warpscope_base::source::DataFile;
use warpscope_base::words;

use crate::{Error, MAX_BYTES};

/// Folders of what is installed or built. Those whose names start with a dot are passed over too.
pub const SKIPPED_FOLDERS: [&str; 3] = ["node_modules", "target", "__MACOSX"];
/// Files in a folder or a zip, outside the skipped folders.
pub const MOST_FILES: usize = 100_000;
/// Endings of files that shaders include from folders of their own.
const HEADER_ENDINGS: [&str; 5] = [".tmpl", ".inc", ".h", ".wgsli", ".wgslh"];

/// A file's path, with forward slashes, and its size.
pub struct Listed {
    pub path: String,
    pub bytes: u64,
}

pub fn is_zip(name: &str) -> bool {
    name.to_lowercase().ends_with(".zip")
}

/// The indices of the programs, the headers, and whatever lies beside or below a program.
pub fn worth_reading(listed: &[Listed]) -> Result<Vec<usize>, Error> {
    if listed.len() > MOST_FILES {
        let limit = words::grouped(MOST_FILES as u64);
        return Err(Error::new(format!("it has over {limit} files: open the folder that holds the shaders")));
    }
    let programs =
        listed.iter().filter(|file| !is_skipped(&file.path) && LanguageId::of(&file.path).is_some());
    let program_folders: BTreeSet<&str> = programs.filter_map(|file| folders_of(&file.path).next()).collect();
    let is_wanted = |path: &str| {
        HEADER_ENDINGS.iter().any(|ending| path.ends_with(ending))
            || folders_of(path).any(|folder| program_folders.contains(folder))
    };

    let wanted: Vec<usize> = (0..listed.len())
        .filter(|&index| !is_skipped(&listed[index].path) && is_wanted(&listed[index].path))
        .collect();
    let total = wanted.iter().fold(0u64, |total, &index| total.saturating_add(listed[index].bytes));
    if total > MAX_BYTES as u64 {
        let [total, limit] = [total, MAX_BYTES as u64].map(words::bytes);
        return Err(Error::new(format!(
            "the files beside its programs take {total}, and the limit is {limit}: open a smaller folder"
        )));
    }
    Ok(wanted)
}

fn is_skipped(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with('.') || SKIPPED_FOLDERS.contains(&name))
}

/// From a file's own folder out to the top one, which is empty.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..slash]).chain([""])
}

/// The files of a zip that are [worth reading](worth_reading).
pub fn unzip(bytes: &[u8]) -> Result<Vec<DataFile>, Error> {
    let unreadable = |error: &dyn std::error::Error| Error::new(format!("it is not a readable zip: {error}"));
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| unreadable(&error))?;
    let mut listed = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| unreadable(&error))?;
        // Some programs on Windows write their own slashes.
        let path = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        listed.push(Listed { path: path.trim_start_matches("./").into(), bytes: entry.size() });
    }

    let mut files = Vec::new();
    for index in worth_reading(&listed)? {
        let Listed { path, bytes: size } = &listed[index];
        if path.ends_with('/') || path.is_empty() {
            continue;
        }
        let entry = archive.by_index(index).map_err(|error| unreadable(&error))?;
        // No more is unpacked than the zip said there is, whatever its data would give.
        let mut bytes = Vec::new();
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
        if bytes.len() as u64 != *size {
            return Err(Error::new(format!("it is damaged: `{path}` is not as long as it says")));
        }
        files.push(DataFile { name: path.clone(), bytes: bytes.into() });
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn zip_of(paths: &[&str]) -> Vec<u8> {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for path in paths {
            writer.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
            writer.write_all(path.as_bytes()).unwrap();
        }
        writer.finish().unwrap().into_inner()
    }

    #[test]
    fn only_what_a_program_can_need_is_unpacked() {
        let needed = ["app/gpu/main.wgsl", "app/gpu/data/in.csv", "app/include/steps.tmpl"];
        let others =
            ["app/README.md", "app/.git/HEAD", "app/node_modules/x/a.wgsl", "__MACOSX/app/gpu/._main.wgsl"];
        let files = unzip(&zip_of(&[&needed[..], &others].concat())).unwrap();
        assert_eq!(files, needed.map(|path| DataFile { name: path.into(), bytes: path.into() }));
    }

    #[test]
    fn windows_slashes_part_folders_too() {
        assert_eq!(unzip(&zip_of(&["gpu\\main.wgsl"])).unwrap()[0].name, "gpu/main.wgsl");
    }

    #[test]
    fn too_much_is_refused_before_it_is_read() {
        let listed = ["main.wgsl", "weights.bin"].map(|path| Listed { path: path.into(), bytes: 200 << 20 });
        assert!(worth_reading(&listed).unwrap_err().to_string().contains("400 MiB"));
    }

    #[test]
    fn a_damaged_zip_is_refused_wherever_it_is_cut() {
        let whole = zip_of(&["main.wgsl"]);
        for length in 0..whole.len() {
            assert!(unzip(&whole[..length]).is_err(), "{length}");
        }
    }
}
