//! Saving projects in the browser, through `static/ts/store.ts`.
//!
//! A project stays in memory until the store has taken it, so a full or blocked store loses nothing while the
//! tab is open. A save never overwrites what another tab wrote: it becomes a copy.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::{Array, Date, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};
use warpscope_base::source::{DataFile, Project};
use warpscope_protocol::link::{self, Shared};
use wasm_bindgen::prelude::*;

use super::current::{self, OPEN, Saving};
use crate::notices::{self, Notice};
use crate::state::Tone;

mod js {
    use super::*;

    #[wasm_bindgen(js_namespace = ["warpscope", "store"])]
    extern "C" {
        #[wasm_bindgen(catch)]
        pub async fn list() -> Result<JsValue, JsValue>;
        #[wasm_bindgen(catch)]
        pub async fn load(id: &str) -> Result<JsValue, JsValue>;
        #[wasm_bindgen(catch)]
        pub async fn save(record: &str, files: Option<Array>) -> Result<JsValue, JsValue>;
        #[wasm_bindgen(catch)]
        pub async fn remove(id: &str) -> Result<JsValue, JsValue>;
        #[wasm_bindgen(catch)]
        pub async fn persist() -> Result<JsValue, JsValue>;
        pub fn watch(hear: &JsValue);
    }
}

#[derive(Clone)]
pub struct Entry {
    pub shared: Shared,
    /// The user has made or run it, so it may start on the GPU unasked.
    pub trusted: bool,
    /// It has been deleted, and can be restored.
    pub binned: bool,
}

impl Entry {
    pub fn new(shared: Shared, trusted: bool) -> Self {
        Self { shared, trusted, binned: false }
    }
}

/// An entry as the store had it.
pub struct Loaded {
    entry: Entry,
    id: String,
    /// `None` for one that this tab has yet to write.
    revision: Option<u64>,
}

impl Loaded {
    pub fn peek(&self) -> &Entry {
        &self.entry
    }

    /// What this tab saves under its id from now on follows on from this version.
    pub fn take_up(self) -> Entry {
        if let Some(revision) = self.revision {
            STORE.with_borrow_mut(|store| {
                store.revisions.insert(self.id.clone(), revision);
                store.last_saved = Some((self.id, Rc::new(self.entry.clone())));
            });
        }
        self.entry
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub id: String,
    pub title: String,
    pub main: String,
    /// Milliseconds since 1970.
    pub modified: f64,
    pub binned: bool,
    revision: u64,
    trusted: bool,
    json: String,
}

#[derive(Default)]
struct Store {
    unsaved: BTreeMap<String, Rc<Entry>>,
    /// The revision that this tab last read or wrote.
    revisions: BTreeMap<String, u64>,
    /// Its id and its contents, so that the next save can leave out data files that have not changed.
    last_saved: Option<(String, Rc<Entry>)>,
    is_writing: bool,
    has_asked_to_persist: bool,
}

thread_local! {
    static STORE: RefCell<Store> = RefCell::default();
}

pub fn new_id() -> String {
    format!("{:x}-{:x}", Date::now() as u64, (js_sys::Math::random() * 1e12) as u64)
}

pub fn has_unsaved() -> bool {
    STORE.with_borrow(|store| !store.unsaved.is_empty())
}

fn record(id: &str, Entry { shared, trusted, binned }: &Entry) -> Record {
    Record {
        id: id.into(),
        title: shared.title.clone(),
        main: shared.project.files.first().map(|file| file.name.clone()).unwrap_or_default(),
        modified: Date::now(),
        trusted: *trusted,
        binned: *binned,
        ..Record::default()
    }
}

/// `None` if the browser blocks the store.
async fn stored() -> Option<Vec<Record>> {
    serde_json::from_str(&js::list().await.ok()?.as_string()?).ok()
}

/// What another tab has done to a project since this one read or wrote it.
pub enum ForeignChange {
    Edited,
    Deleted,
}

/// `None` also while this tab has a version of its own to write, which settles the matter.
pub async fn foreign_change_to(id: &str) -> Option<ForeignChange> {
    let records = stored().await?;
    let known = STORE.with_borrow(|store| {
        if store.unsaved.contains_key(id) { None } else { store.revisions.get(id).copied() }
    })?;
    match records.iter().find(|record| record.id == id) {
        Some(record) if record.revision <= known => None,
        Some(record) if !record.binned => Some(ForeignChange::Edited),
        _ => Some(ForeignChange::Deleted),
    }
}

/// See `watch` in `static/ts/store.ts`.
pub fn watch(hear: fn(bool)) {
    js::watch(&Closure::<dyn Fn(bool)>::new(hear).into_js_value());
}

/// Those that are not in the bin, the latest first.
pub async fn list() -> Vec<Record> {
    list_with_bin().await.into_iter().filter(|record| !record.binned).collect()
}

pub async fn list_with_bin() -> Vec<Record> {
    let mut records = stored().await.unwrap_or_default();
    STORE.with_borrow(|store| {
        records.retain(|record| !store.unsaved.contains_key(&record.id));
        records.extend(store.unsaved.iter().map(|(id, entry)| record(id, entry)));
    });
    records.sort_by(|first, second| second.modified.total_cmp(&first.modified));
    records
}

/// "Title", or "Title 2" if that is taken.
pub async fn free_title(title: &str) -> String {
    let taken = list().await;
    let mut candidate = title.to_owned();
    let mut number = 1;
    while taken.iter().any(|record| record.title == candidate) {
        number += 1;
        candidate = format!("{title} {number}");
    }
    candidate
}

/// The error is a sentence.
pub async fn load(id: &str) -> Result<Loaded, String> {
    if let Some(entry) = STORE.with_borrow(|store| store.unsaved.get(id).cloned()) {
        return Ok(Loaded { entry: Entry::clone(&entry), id: id.into(), revision: None });
    }
    let found: Array = js::load(id).await.map_err(|error| format!("{}.", cause(&error)))?.unchecked_into();
    let json = found.get(0).as_string().ok_or("That project has been deleted.")?;
    let record: Record =
        serde_json::from_str(&json).map_err(|error| format!("That project is damaged: {error}."))?;
    let mut shared = link::from_json(record.json.as_bytes())
        .map_err(|refusal| format!("The project “{}” {refusal}. It was left as it is.", record.title))?;
    let file = |pair: JsValue| {
        let pair = Array::from(&pair);
        DataFile {
            name: pair.get(0).as_string().unwrap_or_default(),
            bytes: Uint8Array::new(&pair.get(1)).to_vec().into(),
        }
    };
    shared.project.data = Array::from(&found.get(1)).iter().map(file).collect();
    let entry = Entry { shared, trusted: record.trusted, binned: record.binned };
    Ok(Loaded { entry, id: id.into(), revision: Some(record.revision) })
}

/// For good.
pub async fn erase(id: &str) -> Result<(), String> {
    let is_in_tab_alone =
        STORE.with_borrow(|store| store.unsaved.contains_key(id) && !store.revisions.contains_key(id));
    if !is_in_tab_alone {
        js::remove(id).await.map_err(|error| format!("{}.", cause(&error)))?;
    }
    STORE.with_borrow_mut(|store| {
        store.unsaved.remove(id);
        store.revisions.remove(id);
        store.last_saved = None;
    });
    OPEN.saves.notify();
    Ok(())
}

pub fn save(id: String, entry: Entry) {
    let data = &entry.shared.project.data;
    let has_new_data = !data.is_empty() && !is_stored_with(&id, data);
    let was_writing = STORE.with_borrow_mut(|store| {
        store.unsaved.insert(id, Rc::new(entry));
        std::mem::replace(&mut store.is_writing, true)
    });
    OPEN.saving.set(if has_new_data { Saving::UnderwayWithData } else { Saving::Underway });
    if !was_writing {
        spawn_local(write_all());
    }
}

async fn write_all() {
    // What failed is not tried again in this round, and does not hold up the rest.
    let mut failed: Vec<Rc<Entry>> = Vec::new();
    let mut last_error = None;
    while let Some((id, entry)) = next_unsaved(&failed) {
        match write(&id, &entry).await {
            Ok(Written::Saved) => {}
            Ok(Written::Conflict) => fork(&id).await,
            Err(error) => {
                failed.push(entry);
                last_error = Some(cause(&error));
            }
        }
    }
    STORE.with_borrow_mut(|store| store.is_writing = false);

    // A later version of what failed may have been saved since.
    let problem = if has_unsaved() { last_error } else { None };
    OPEN.saving.set(if problem.is_some() { Saving::Failed } else { Saving::Done });
    OPEN.saves.notify();
    match problem {
        Some(cause) => {
            let text =
                format!("{cause}, so your work is not saved. It is kept for as long as this tab is open.");
            let notice = Notice::new("store", Tone::Error, text);
            notices::notify(notice.action("Download project", current::download_project));
        }
        None => {
            notices::dismiss("store");
            ask_to_persist().await;
        }
    }
}

fn next_unsaved(failed: &[Rc<Entry>]) -> Option<(String, Rc<Entry>)> {
    let has_failed = |entry: &Rc<Entry>| failed.iter().any(|other| Rc::ptr_eq(other, entry));
    STORE.with_borrow(|store| store.unsaved.clone().into_iter().find(|(_, entry)| !has_failed(entry)))
}

/// Once in a visit, and only when there is something to keep: Firefox asks the user.
async fn ask_to_persist() {
    let has_asked = STORE.with_borrow_mut(|store| std::mem::replace(&mut store.has_asked_to_persist, true));
    if !has_asked {
        let is_granted = js::persist().await.is_ok_and(|granted| granted.is_truthy());
        OPEN.may_be_cleared.set(!is_granted);
    }
}

enum Written {
    Saved,
    /// Another tab has written since this one read. Nothing was written.
    Conflict,
}

async fn write(id: &str, entry: &Rc<Entry>) -> Result<Written, JsValue> {
    let Shared { title, project, extras } = &entry.shared;
    let revision = STORE.with_borrow(|store| store.revisions.get(id).map_or(1, |last| last + 1));
    let without_data =
        Project { files: project.files.clone(), launch: project.launch.clone(), ..Project::default() };
    let json = link::to_json(&Shared { title: title.clone(), project: without_data, extras: extras.clone() });
    let record = serde_json::to_string(&Record { revision, json, ..record(id, entry) })
        .map_err(|error| JsError::new(&error.to_string()))?;

    let pair = |file: &DataFile| Array::of2(&file.name.as_str().into(), &Uint8Array::from(&file.bytes[..]));
    let files =
        if is_stored_with(id, &project.data) { None } else { Some(project.data.iter().map(pair).collect()) };
    if !js::save(&record, files).await?.is_truthy() {
        return Ok(Written::Conflict);
    }
    STORE.with_borrow_mut(|store| {
        store.revisions.insert(id.into(), revision);
        // A newer version that came meanwhile stays to be written.
        store.unsaved.retain(|_, waiting| !Rc::ptr_eq(waiting, entry));
        store.last_saved = Some((id.into(), entry.clone()));
    });
    Ok(Written::Saved)
}

fn is_stored_with(id: &str, data: &[DataFile]) -> bool {
    STORE.with_borrow(|store| match &store.last_saved {
        Some((last_id, last)) => last_id == id && last.shared.project.data == data,
        None => false,
    })
}

/// Another tab got there first, so this tab's version goes on under a new name.
async fn fork(id: &str) {
    let Some(title) = STORE.with_borrow(|store| Some(store.unsaved.get(id)?.shared.title.clone())) else {
        return;
    };
    let copy = new_id();
    let copy_title = free_title(&format!("{title} (copy)")).await;
    STORE.with_borrow_mut(|store| {
        if let Some(mut entry) = store.unsaved.remove(id) {
            Rc::make_mut(&mut entry).shared.title = copy_title.clone();
            store.unsaved.insert(copy.clone(), entry);
        }
    });
    let text = format!(
        "“{title}” was changed in another tab. Nothing is lost: this tab's version is now “{copy_title}”."
    );
    notices::notify(Notice::new("fork", Tone::Warning, text));
    if OPEN.id.get_untracked().as_deref() == Some(id) {
        current::adopt(copy, copy_title);
    }
}

fn cause(error: &JsValue) -> String {
    let text_of = |key: &str| js_sys::Reflect::get(error, &key.into()).ok().and_then(|text| text.as_string());
    match text_of("name").as_deref() {
        Some("QuotaExceededError") => "The browser's storage is full".into(),
        // Only the message tells more, such as that a private window takes no record so large.
        Some("UnknownError") => {
            let message = text_of("message").unwrap_or_default();
            format!("The browser's storage failed ({})", message.trim_end_matches('.'))
        }
        name => format!("The browser blocks its storage ({})", name.unwrap_or("no reason given")),
    }
}
