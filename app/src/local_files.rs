//! Files on the user's own machine: downloading one, and reading those that are picked or dropped.

use gloo::events::EventListener;
use gloo::file::{File, FileList, ObjectUrl};
use gloo::timers::callback::Timeout;
use js_sys::{Array, Promise, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::limits::CAPTURE_FILE_BYTES;
use warpscope_base::words;
use warpscope_data::folder::{self, Listed};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, HtmlAnchorElement, HtmlInputElement};

use crate::state::{Tone, app};

/// Of a capture that WebGPU Inspector has saved.
pub const INSPECTOR_ENDING: &str = ".wgpuc";
/// The largest file that the page reads, but for a project or a capture.
const MAX_FILE_BYTES: u64 = 256 << 20;
/// The user is told while a project of this size is read.
const SLOW_BYTES: f64 = 16e6;
/// How long a download's URL stays valid. The browser does not say when it has finished reading it.
const DOWNLOAD_URL_MS: u32 = 60_000;

/// Saves bytes as a file of the user's.
pub fn download(name: &str, bytes: &[u8]) {
    if start_download(name, bytes).is_err() {
        app().say(Tone::Error, format!("The browser refused to download {name}"));
    }
}

fn start_download(name: &str, bytes: &[u8]) -> Result<(), JsValue> {
    // Not gloo's `Blob::new`, which throws where the browser has no room for the bytes.
    let blob = web_sys::Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)))?;
    let url = ObjectUrl::from(blob);

    let anchor: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();

    Timeout::new(DOWNLOAD_URL_MS, move || drop(url)).forget();
    Ok(())
}

/// Asks for files, such as `.csv,.npy`, and hands over their names and bytes. Nothing happens on Cancel.
pub fn pick_files(accept: &str, multiple: bool, receive: impl FnOnce(Vec<(String, Vec<u8>)>) + 'static) {
    let Ok(input) = document().create_element("input") else { return };
    let input: HtmlInputElement = input.unchecked_into();
    input.set_type("file");
    input.set_accept(accept);
    input.set_multiple(multiple);

    let picker = input.clone();
    let read = async move { receive(read_files(picker.files()).await) };
    EventListener::once(&input, "change", move |_| spawn_local(read)).forget();
    input.click();
}

/// The names and bytes of picked or dropped files. The status line tells of any that is left out.
pub async fn read_files(list: Option<web_sys::FileList>) -> Vec<(String, Vec<u8>)> {
    let Some(list) = list else { return Vec::new() };
    let mut files = Vec::new();
    for file in FileList::from(list).iter() {
        match read_file(file).await {
            Ok(bytes) => files.push((file.name(), bytes)),
            Err(problem) => app().say(Tone::Error, problem),
        }
    }
    files
}

#[wasm_bindgen(js_namespace = ["warpscope", "folders"])]
extern "C" {
    #[wasm_bindgen(js_name = listDropped)]
    fn list_dropped(transfer: &DataTransfer, skipped_folders: Vec<String>, most: usize) -> Promise;
    #[wasm_bindgen(js_name = pickFolder)]
    fn pick_folder_listing() -> Promise;
}

/// The files of a drop, with those in its folders, by their paths. Call it while the drop's event is handled.
pub fn read_drop(
    transfer: &DataTransfer,
) -> impl Future<Output = Result<Vec<(String, Vec<u8>)>, String>> + use<> {
    let skipped = folder::SKIPPED_FOLDERS.map(String::from).into();
    read_listing(list_dropped(transfer, skipped, folder::MOST_FILES))
}

/// Asks for a folder, and gives its files by their paths. It never ends on Cancel.
pub fn pick_folder() -> impl Future<Output = Result<Vec<(String, Vec<u8>)>, String>> {
    read_listing(pick_folder_listing())
}

async fn read_listing(listing: Promise) -> Result<Vec<(String, Vec<u8>)>, String> {
    let pairs = JsFuture::from(listing).await.map_err(|_| "The browser could not list that folder.")?;
    read_listed(listed(pairs)).await
}

/// The paths and the files of a `Listed[]` of `static/ts/folders.ts`.
pub fn listed(pairs: JsValue) -> Vec<(String, File)> {
    let convert = |pair: Array| {
        let file = File::from(pair.get(1).unchecked_into::<web_sys::File>());
        (pair.get(0).as_string().unwrap_or_else(|| file.name()), file)
    };
    Array::from(&pairs).iter().map(JsCast::unchecked_into).map(convert).collect()
}

pub async fn read_listed(listed: Vec<(String, File)>) -> Result<Vec<(String, Vec<u8>)>, String> {
    let mut files = Vec::new();
    for (path, file) in worth_reading(listed)? {
        files.push((path, read_file(&file).await?));
    }
    Ok(files)
}

/// Loose files all are. Of a folder's, only those that a program can need are.
pub fn worth_reading(files: Vec<(String, File)>) -> Result<Vec<(String, File)>, String> {
    let are_loose = !files.is_empty() && files.iter().all(|(path, _)| !path.contains('/'));
    if are_loose {
        return Ok(files);
    }
    let listed: Vec<Listed> =
        files.iter().map(|(path, file)| Listed { path: path.clone(), bytes: file.size() }).collect();
    let wanted =
        folder::worth_reading(&listed).map_err(|error| format!("That folder cannot be opened: {error}."))?;
    if wanted.is_empty() {
        return Err("That folder holds no program.".into());
    }
    Ok(wanted.into_iter().map(|index| files[index].clone()).collect())
}

pub async fn read_file(file: &File) -> Result<Vec<u8>, String> {
    let name = file.name();
    if [".json", INSPECTOR_ENDING].iter().any(|ending| name.to_lowercase().ends_with(ending)) {
        read_project(&name, file.as_ref()).await
    } else {
        read_within(&name, file.as_ref(), MAX_FILE_BYTES, "a file").await
    }
}

/// The error is a sentence about `name`.
pub async fn read_project(name: &str, blob: &web_sys::Blob) -> Result<Vec<u8>, String> {
    let reading = read_within(name, blob, CAPTURE_FILE_BYTES, "a project or a capture");
    if blob.size() < SLOW_BYTES {
        return reading.await;
    }
    app().say(Tone::Plain, format!("Reading {}…", words::bytes(blob.size() as u64)));
    let outcome = reading.await;
    // The screen keeps the line above while the caller parses the bytes.
    app().say(Tone::Plain, "Ready");
    outcome
}

async fn read_within(name: &str, blob: &web_sys::Blob, limit: u64, kind: &str) -> Result<Vec<u8>, String> {
    if blob.size() > limit as f64 {
        return Err(format!("{name} is over the limit of {} for {kind}", words::bytes(limit)));
    }
    // Not gloo's reader, which throws on any error but the three that it knows.
    match JsFuture::from(blob.array_buffer()).await {
        Ok(buffer) => Ok(Uint8Array::new(&buffer).to_vec()),
        Err(_) => Err(format!("The browser could not read {name}")),
    }
}
