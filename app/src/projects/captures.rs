//! Captures coming in: from the application that opened this tab, or as a file of WebGPU Inspector's.

use js_sys::{Promise, Reflect};
use leptos::task::spawn_local;
use warpscope_base::source::DataFile;
use warpscope_protocol::capture::ImportCapture;
use warpscope_protocol::link::{self, Shared};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::store::Entry;
use super::{opening, saving};
use crate::notices::{self, Notice};
use crate::state::{Tone, app};
use crate::{engine, local_files};

const NOTHING_CAME: &str = "No capture reached this tab. An application with cross-origin isolation or an opener \
    policy cannot hand one over: press Download there, and drop the file here.";

#[wasm_bindgen(js_namespace = warpscope)]
extern "C" {
    /// `receive` in `static/ts/capture/hand-over.ts`, the first time that it is asked.
    #[wasm_bindgen(js_name = takeHandOver)]
    fn take_hand_over() -> Option<Promise>;
}

/// As a new, saved project. Nothing runs.
pub fn open_capture(shared: Shared) {
    opening::show(None, Entry::new(shared, false));
    saving::save();
}

/// `None` unless this tab was opened to take a capture. The error is a sentence.
pub async fn open_handed_over() -> Option<Result<(), String>> {
    let arrival = JsFuture::from(take_hand_over()?);
    app().say(Tone::Plain, "Receiving a capture…");
    Some(match arrival.await {
        Ok(received) if !received.is_null() => open_received(&received).await,
        _ => Err(NOTHING_CAME.into()),
    })
}

async fn open_received(received: &JsValue) -> Result<(), String> {
    let member = |name: &str| Reflect::get(received, &name.into()).unwrap_or_default();
    let bytes = local_files::read_project("The capture", member("file").unchecked_ref()).await?;
    let shared = link::from_json(&bytes).map_err(|refusal| format!("The capture {refusal}."))?;
    drop(bytes);
    link::check_size(&shared.project).map_err(|refusal| format!("The capture {refusal}."))?;

    // The browser vouches for the origin. The title and the extras are only the sender's word.
    let origin = member("origin").as_string().unwrap_or_default();
    let host = origin.split_once("://").map_or("a local page", |(_, host)| host);
    open_capture(Shared { title: format!("Capture of {host}"), ..shared.project.into() });
    Ok(())
}

/// Takes the first `.wgpuc` out of some files, and opens it.
pub fn take_inspector_file(files: &mut Vec<(String, Vec<u8>)>) {
    let is_inspectors =
        |(name, _): &(String, Vec<u8>)| name.to_lowercase().ends_with(local_files::INSPECTOR_ENDING);
    let Some(index) = files.iter().position(is_inspectors) else { return };
    let (name, bytes) = files.remove(index);
    app().say(Tone::Plain, format!("Reading {name}…"));
    let reply = engine::ask(ImportCapture { file: DataFile { name: name.clone(), bytes: bytes.into() } });
    spawn_local(async move {
        match reply.await {
            Ok(project) => open_capture(Shared { title: name, ..project.into() }),
            Err(failure) => {
                app().say(Tone::Plain, "Ready");
                let text = format!("The capture cannot be opened: {}.", failure.summary());
                notices::notify(Notice::new("files", Tone::Error, text));
            }
        }
    });
}
