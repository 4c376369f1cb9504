use std::io;
use std::path::{Path, PathBuf};

use super::errors::io_error;
use crate::files::{Entry, Info};

mod host {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(js_namespace = nodeSystem)]
    extern "C" {
        #[wasm_bindgen(catch, js_name = readFile)]
        pub fn read(path: &str, most: f64) -> Result<Vec<u8>, JsValue>;
        #[wasm_bindgen(catch, js_name = writeFile)]
        pub fn write(path: &str, bytes: &[u8]) -> Result<(), JsValue>;
        #[wasm_bindgen(catch, js_name = createFolders)]
        pub fn create_folders(path: &str) -> Result<(), JsValue>;
        #[wasm_bindgen(catch)]
        pub fn info(path: &str) -> Result<Stats, JsValue>;
        #[wasm_bindgen(catch)]
        pub fn list(folder: &str) -> Result<Vec<Dirent>, JsValue>;
        #[wasm_bindgen(catch)]
        pub fn canonical(path: &str) -> Result<String, JsValue>;
        #[wasm_bindgen(catch, js_name = currentFolder)]
        pub fn current_folder() -> Result<String, JsValue>;
    }

    // Classes of `node:fs`.
    #[wasm_bindgen]
    extern "C" {
        pub type Stats;

        #[wasm_bindgen(method, js_name = isDirectory)]
        pub fn is_directory(this: &Stats) -> bool;
        #[wasm_bindgen(method, js_name = isFile)]
        pub fn is_file(this: &Stats) -> bool;
        #[wasm_bindgen(method, getter)]
        pub fn size(this: &Stats) -> f64;
        #[wasm_bindgen(method, getter = mtimeMs)]
        pub fn modified(this: &Stats) -> f64;

        pub type Dirent;

        #[wasm_bindgen(method, js_name = isDirectory)]
        pub fn is_directory(this: &Dirent) -> bool;
        #[wasm_bindgen(method, getter)]
        pub fn name(this: &Dirent) -> String;
    }
}

/// Its first bytes, so many at most.
pub fn read(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    host::read(&path.to_string_lossy(), most as f64).map_err(io_error)
}

pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    host::write(&path.to_string_lossy(), bytes).map_err(io_error)
}

pub fn create_folders(path: &Path) -> io::Result<()> {
    host::create_folders(&path.to_string_lossy()).map_err(io_error)
}

pub fn info(path: &Path) -> io::Result<Info> {
    let stats = host::info(&path.to_string_lossy()).map_err(io_error)?;
    Ok(Info {
        is_folder: stats.is_directory(),
        is_file: stats.is_file(),
        bytes: stats.size() as u64,
        modified: stats.modified(),
    })
}

/// In any order.
pub fn list(folder: &Path) -> io::Result<Vec<Entry>> {
    let entries = host::list(&folder.to_string_lossy()).map_err(io_error)?;
    Ok(entries.iter().map(|entry| Entry { name: entry.name(), is_folder: entry.is_directory() }).collect())
}

/// Absolute, and with no links.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    host::canonical(&path.to_string_lossy()).map(PathBuf::from).map_err(io_error)
}

pub fn current_folder() -> io::Result<PathBuf> {
    host::current_folder().map(PathBuf::from).map_err(io_error)
}
