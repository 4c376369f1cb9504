//! The files of this machine, as an editor sees them: with the texts that it has not saved yet.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use warpscope_base::file_bytes::FileBytes;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{Columns, LineIndex, SourceFile};
use warpscope_base::words;
use warpscope_system::files;
use warpscope_wgsl_link::paths;

use crate::watch::Seen;

/// Bytes of a launch file or a data file.
pub const DATA_BYTES: u64 = 256 << 20;
const UNSEARCHED_FOLDERS: [&str; 2] = ["node_modules", "target"];

#[derive(Default)]
pub struct Disk {
    /// By absolute path.
    unsaved: BTreeMap<String, String>,
    /// While it is watching.
    seen: RefCell<Option<Seen>>,
}

impl Disk {
    /// From now on it notes each file and folder that it is asked about.
    pub fn start_watching(&mut self) {
        self.seen.replace(Some(Seen::default()));
    }

    pub fn stop_watching(&mut self) -> Seen {
        self.seen.take().unwrap_or_default()
    }

    fn note(&self, path: &Path) {
        if let Some(seen) = &mut *self.seen.borrow_mut() {
            seen.note(path);
        }
    }

    /// Makes a path read as a text, whether there is such a file or not. `None` gives it back to the disk.
    pub fn set_unsaved(&mut self, path: &str, text: Option<String>) {
        match text {
            Some(text) => self.unsaved.insert(absolute(path), text),
            None => self.unsaved.remove(&absolute(path)),
        };
    }

    fn unsaved_text(&self, path: &Path) -> Option<&String> {
        if self.unsaved.is_empty() { None } else { self.unsaved.get(&absolute(&path.to_string_lossy())) }
    }

    pub fn has(&self, path: &Path) -> bool {
        self.note(path);
        self.unsaved_text(path).is_some() || files::is_file(path)
    }

    /// The paths of the files in a folder, in order. One that cannot be read has none.
    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let saved = self.entries(folder).into_iter().filter(|entry| !entry.is_folder).map(|entry| entry.name);
        let whole_folder = absolute(folder);
        let unsaved = self.unsaved.keys().filter(|path| paths::parent(path) == whole_folder);
        let mut names: Vec<String> = saved.chain(unsaved.map(|path| paths::name(path).into())).collect();
        names.sort();
        names.dedup();
        names.iter().map(|name| paths::joined(folder, name)).collect()
    }

    /// The paths of the saved files in a folder and below, in order, without what is hidden, installed or built.
    pub fn files_under(&self, folder: &str) -> impl Iterator<Item = String> + use<'_> {
        let mut pending = vec![(paths::normalized(folder), true)];
        std::iter::from_fn(move || {
            loop {
                let (path, is_folder) = pending.pop()?;
                if !is_folder {
                    return Some(path);
                }
                let mut found = self.entries(&path);
                found.retain(|entry| {
                    !entry.name.starts_with('.') && !UNSEARCHED_FOLDERS.contains(&&*entry.name)
                });
                found.sort_by(|one, other| other.name.cmp(&one.name));
                pending
                    .extend(found.iter().map(|entry| (paths::joined(&path, &entry.name), entry.is_folder)));
            }
        })
    }

    fn entries(&self, folder: &str) -> Vec<files::Entry> {
        // The folder of a bare file name is empty, which the system does not take for the current one.
        let folder = Path::new(if folder.is_empty() { "." } else { folder });
        self.note(folder);
        files::list(folder).unwrap_or_default()
    }

    pub fn read_bytes(&self, path: &Path, limit: u64) -> Result<Vec<u8>, Finding> {
        self.note(path);
        let failed = |error| {
            Finding::new(Kind::LaunchError, None, format!("cannot read `{}`: {error}", path.display()))
        };
        let bytes = match self.unsaved_text(path) {
            Some(text) => text.clone().into_bytes(),
            None if files::info(path).map_err(failed)?.bytes > limit => return Err(too_large(path, limit)),
            // A pipe has no length, and is known to be too long only once that much has been read.
            None => files::read(path, limit + 1).map_err(failed)?,
        };
        if bytes.len() as u64 > limit { Err(too_large(path, limit)) } else { Ok(bytes) }
    }

    /// The file's name is its path as given.
    pub fn read_text(&self, path: &Path, limit: u64) -> Result<SourceFile, Finding> {
        decode(&path.display().to_string(), &self.read_bytes(path, limit)?)
    }
}

/// A file that a script asks for. A link that leads out of the folder counts as no file, and so does a pipe.
pub fn read_within(folder: &str, path: &str) -> Option<FileBytes> {
    let folder = files::canonical(Path::new(folder)).ok()?;
    let file = files::canonical(&folder.join(path)).ok()?;
    if !file.starts_with(&folder) || !files::is_file(&file) {
        return None;
    }
    Some(Disk::default().read_bytes(&file, DATA_BYTES).ok()?.into())
}

pub fn too_large(path: &Path, limit: u64) -> Finding {
    let message =
        format!("`{}` is over the size limit of {} for such a file", path.display(), words::bytes(limit));
    Finding::new(Kind::Limit, None, message)
        .with_help("split it, or move its data to a `.bin` file; this limit is fixed")
}

/// UTF-8, or UTF-16 with a byte-order mark.
pub fn decode(name: &str, bytes: &[u8]) -> Result<SourceFile, Finding> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);

    // U+FFFD marks what could not be decoded, but a sound file may hold one too. NUL suggests UTF-16 with no mark.
    if (is_damaged || text.contains('\0'))
        && let Some(at) = text.find(['\u{fffd}', '\0'])
    {
        let place = LineIndex::new(&text).place(&text, at as u32, Columns::Characters);
        let message = format!("`{name}:{}:{}` is not UTF-8 text", place.line, place.column);
        return Err(Finding::new(Kind::LaunchError, None, message).with_help("save the file as UTF-8"));
    }
    Ok(SourceFile::new(name, &text))
}

/// With forward slashes, and no `.` or `..`.
pub fn absolute(path: &str) -> String {
    paths::joined(&files::current_folder().unwrap_or_default().to_string_lossy(), path)
}
