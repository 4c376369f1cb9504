//! A tab for each of the project's files, for its launch, and for each library file that it uses. Where those are too
//! many, the last few that were shown have tabs, and a list has them all.

use std::collections::BTreeMap;

use leptos::prelude::*;
use warpscope_base::finding::Finding;
use warpscope_base::source::{FileId, SourceFile};
use wasm_bindgen::JsCast;
use web_sys::{Element, WheelEvent};

use super::position::{show_file, shown_file};
use crate::state::app;
use crate::widgets::{self, icon, icons};

/// How many files keep a tab, of too many.
const RECENT_FILES: usize = 3;

#[derive(Clone, PartialEq)]
struct FileTab {
    id: FileId,
    name: String,
    /// Where it says more than the name.
    path: Option<String>,
    is_library: bool,
}

pub fn view() -> AnyView {
    let all = Memo::new(|_| file_tabs());
    let recent = Memo::new(|last: Option<&Vec<FileId>>| recent_files(last.cloned().unwrap_or_default()));
    let tabs = Memo::new(move |_| {
        let mut tabs = all.get();
        if tabs.len() > widgets::MOST_BUTTONS {
            tabs.retain(|tab| tab.id == FileId::LAUNCH || recent.read().contains(&tab.id));
        }
        tabs
    });
    view! {
        <div class="tabs" role="tablist" aria-label="Files" on:keydown=widgets::move_focus on:wheel=scroll_sideways>
            {move || tabs.get().into_iter().map(button).collect_view()}
        </div>
        {move || picker(all.get())}
    }
    .into_any()
}

/// With the one in front among them, and the one that has been there longest first.
fn recent_files(mut recent: Vec<FileId>) -> Vec<FileId> {
    let shown = shown_file();
    if shown != FileId::LAUNCH && !recent.contains(&shown) {
        recent.push(shown);
    }
    recent.split_off(recent.len().saturating_sub(RECENT_FILES))
}

fn picker(tabs: Vec<FileTab>) -> Option<AnyView> {
    if tabs.len() <= widgets::MOST_BUTTONS {
        return None;
    }
    let (ids, names): (Vec<FileId>, _) = tabs.into_iter().map(|tab| (tab.id, tab.name)).unzip();
    let ids = StoredValue::new(ids);
    let chosen = move || ids.read_value().iter().position(|&id| id == shown_file());
    Some(widgets::picker("All files", names, chosen, move |place| show_file(ids.read_value()[place])))
}

fn file_tabs() -> Vec<FileTab> {
    let sources = app().sources.get();
    let own_files = app().project.read().files.len();
    let last_part = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
    let mut namesakes = BTreeMap::<String, usize>::new();
    for (_, file) in sources.files() {
        *namesakes.entry(last_part(&file.name)).or_default() += 1;
    }
    let tab = |(id, file): (FileId, &SourceFile)| {
        let is_library = usize::from(id.0) >= own_files;
        let short = last_part(&file.name);
        let is_enough = !is_library && namesakes.get(&short) == Some(&1);
        let name = if is_enough { short } else { file.name.clone() };
        FileTab { id, path: (name != file.name).then(|| file.name.clone()), name, is_library }
    };
    let mut tabs: Vec<_> = sources.files().map(tab).collect();
    // Most scripts use several files of .NET's library, which nobody asked to read.
    tabs.retain(|tab| !(tab.is_library && tab.name.starts_with("System.")) || tab.id == shown_file());
    let launch = FileTab { id: FileId::LAUNCH, name: "launch.json".into(), path: None, is_library: false };
    tabs.insert(own_files.min(tabs.len()), launch);
    tabs
}

fn button(FileTab { id, name, path, is_library }: FileTab) -> AnyView {
    let is_error_here =
        move |finding: &&Finding| finding.is_error() && finding.span.is_some_and(|span| span.file == id);
    let errors = Memo::new(move |_| app().analysis.get().findings.iter().filter(is_error_here).count());
    let hint = if id == FileId::LAUNCH {
        Some("Buffers, dispatches and control values, as the command reads them".into())
    } else if is_library {
        Some("From the standard library, and read-only".into())
    } else {
        path
    };
    // A finding or a step may lead to a file whose tab has scrolled away.
    let tab = NodeRef::<leptos::html::Button>::new();
    Effect::new(move || {
        if let Some(tab) = tab.get()
            && shown_file() == id
        {
            scroll_to(&tab);
        }
    });
    view! {
        <button
            node_ref=tab
            role="tab"
            title=hint
            aria-selected=move || (shown_file() == id).to_string()
            tabindex=move || if shown_file() == id { "0" } else { "-1" }
            on:click=move |_| show_file(id)
            on:focus=move |_| show_file(id)
        >
            {is_library.then(|| icon(icons::LOCK))} {name}
            {move || (errors.get() > 0).then(|| view! { <span class="badge errors">{errors}</span> })}
        </button>
    }
    .into_any()
}

fn scroll_to(tab: &Element) {
    let Some(list) = tab.parent_element() else { return };
    let (own, visible) = (tab.get_bounding_client_rect(), list.get_bounding_client_rect());
    let hidden = (own.left() - visible.left()).min(0.0) + (own.right() - visible.right()).max(0.0);
    list.scroll_by_with_x_and_y(hidden, 0.0);
}

/// The tabs have no scroll bar, and most mice only an upright wheel.
fn scroll_sideways(event: WheelEvent) {
    if let Some(list) = event.current_target().and_then(|target| target.dyn_into::<Element>().ok()) {
        list.scroll_by_with_x_and_y(event.delta_y(), 0.0);
    }
}
