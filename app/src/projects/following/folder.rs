//! Reads a program again and again from a folder that the user has picked, where the browser allows that.

use std::collections::{BTreeMap, BTreeSet};

use gloo::file::File;
use js_sys::Date;
use warpscope_base::file_bytes::FileBytes;
use warpscope_base::source::{DataFile, Project};
use warpscope_base::words;
use warpscope_data::folder::{MOST_FILES, SKIPPED_FOLDERS};
use warpscope_protocol::folder::{OpenFolder, Opened};
use warpscope_protocol::link::Shared;
use wasm_bindgen::prelude::*;

use super::{Seen, pause};
use crate::{engine, local_files};

const CANNOT_READ: &str = "The page may no longer read the folder, or it is gone.";
/// An editor that saves by renaming leaves no file for a moment, so a change must stand for this long.
const SETTLING_MS: u32 = 80;
/// Listing a repository is slow, so the wait for the next listing is this many times as long as the last one took.
const LISTING_REST: f64 = 20.0;

#[wasm_bindgen(js_namespace = ["warpscope", "following"])]
extern "C" {
    #[wasm_bindgen(js_name = canPickFolder)]
    pub fn can_pick() -> bool;
    #[wasm_bindgen(catch, js_name = pickFolder)]
    async fn pick_folder() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = listFolder)]
    async fn list_folder(key: f64, skipped_folders: Vec<String>, most: usize) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = findFiles)]
    async fn find_files(key: f64, paths: Vec<String>) -> Result<JsValue, JsValue>;
}

/// Names a picked folder, also after a reload.
pub type FolderKey = f64;

/// Asks for a folder, and reads it once. `None` on Cancel. The error is a sentence.
pub async fn pick() -> Result<Option<(FolderKey, Vec<(String, Vec<u8>)>)>, String> {
    let picked = pick_folder().await.map_err(|_| "The browser would not let the page open that folder.")?;
    let Some(key) = picked.as_f64() else { return Ok(None) };
    Ok(Some((key, local_files::read_listed(list(key).await?).await?)))
}

async fn list(key: FolderKey) -> Result<Vec<(String, File)>, String> {
    let listing = list_folder(key, SKIPPED_FOLDERS.map(String::from).into(), MOST_FILES).await;
    Ok(local_files::listed(listing.map_err(|_| CANNOT_READ)?))
}

/// What changes when a file is saved.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    bytes: u64,
    modified: f64,
}

/// By path.
type Stamps = BTreeMap<String, Stamp>;

fn stamps(files: &[(String, File)]) -> Stamps {
    let stamp = |file: &web_sys::File| Stamp { bytes: file.size() as u64, modified: file.last_modified() };
    files.iter().map(|(path, file)| (path.clone(), stamp(file.as_ref()))).collect()
}

pub struct Folder {
    key: FolderKey,
    /// The path of the program's main file.
    main: String,
    /// Of all the files that a program may need, as they were last read.
    stamps: Stamps,
    contents: BTreeMap<String, FileBytes>,
    /// Those that are probably this program's. They are looked at between listings too.
    likely: Vec<String>,
    next_listing: f64,
    problem: Option<String>,
}

impl Folder {
    pub fn new(key: FolderKey, main: String) -> Self {
        let likely = vec![main.clone()];
        Self {
            key,
            main,
            stamps: Stamps::new(),
            contents: BTreeMap::new(),
            likely,
            next_listing: 0.0,
            problem: None,
        }
    }

    /// The error says why there is nothing more to follow.
    pub async fn look(&mut self) -> Result<Seen, String> {
        let mut seen = self.likely_stamps().await?;
        let has_changed = self.likely.iter().any(|path| seen.get(path) != self.stamps.get(path));
        if !has_changed && Date::now() < self.next_listing {
            return Ok(Seen { version: None, problem: self.problem.clone() });
        }
        if has_changed {
            pause(SETTLING_MS).await;
            let earlier = std::mem::replace(&mut seen, self.likely_stamps().await?);
            if seen != earlier {
                return Ok(Seen { version: None, problem: self.problem.clone() });
            }
        }

        let start = Date::now();
        let listed = list(self.key).await?;
        self.next_listing = Date::now() + (Date::now() - start) * LISTING_REST;
        let now = stamps(&listed);
        let is_being_saved = self.likely.iter().any(|path| seen.get(path) != now.get(path));
        let mut version = None;
        if !is_being_saved {
            match self.read(listed).await {
                Ok(read) => version = read,
                Err(problem) => self.problem = Some(problem),
            }
        }
        Ok(Seen { version, problem: self.problem.clone() })
    }

    async fn likely_stamps(&self) -> Result<Stamps, String> {
        let found = find_files(self.key, self.likely.clone()).await.map_err(|_| CANNOT_READ)?;
        Ok(stamps(&local_files::listed(found)))
    }

    /// `None` if no file has changed. The error is a sentence.
    async fn read(&mut self, listed: Vec<(String, File)>) -> Result<Option<Shared>, String> {
        if listed.iter().all(|(path, _)| *path != self.main) {
            self.stamps.clear();
            return Err(format!("`{}` is no longer there.", self.main));
        }
        let wanted = local_files::worth_reading(listed)?;
        let now = stamps(&wanted);
        if now == self.stamps {
            return Ok(None);
        }
        self.contents.retain(|path, _| now.get(path) == self.stamps.get(path));
        self.stamps.retain(|path, _| self.contents.contains_key(path));
        for (path, file) in &wanted {
            if !self.contents.contains_key(path) {
                self.contents.insert(path.clone(), local_files::read_file(file).await?.into());
            }
        }
        self.stamps = now;

        let file =
            |(path, bytes): (&String, &FileBytes)| DataFile { name: path.clone(), bytes: bytes.clone() };
        let question =
            OpenFolder { files: self.contents.iter().map(file).collect(), choice: Some(self.main.clone()) };
        match engine::ask(question).await {
            Ok(Opened::Project(project)) => {
                self.likely = self.likely_paths(&project);
                self.problem = None;
                Ok(Some(Shared::titled_by_name(project)))
            }
            Ok(Opened::Programs(_)) => Err(format!("`{}` is no longer a program.", self.main)),
            Err(failure) => Err(format!("{}.", words::capitalized(failure.summary()))),
        }
    }

    /// A project's names are not all paths, so this goes by their last parts. Its launch is likeliest beside it.
    fn likely_paths(&self, project: &Project) -> Vec<String> {
        let sources = project.files.iter().map(|file| &file.name);
        let names: BTreeSet<&str> =
            sources.chain(project.data.iter().map(|file| &file.name)).map(|name| split(name).1).collect();
        let is_likely = |path: &&String| {
            let (folder, name) = split(path);
            names.contains(name) || (folder == split(&self.main).0 && name.ends_with(".json"))
        };
        self.contents.keys().filter(is_likely).cloned().collect()
    }
}

/// Into its folder and its name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
