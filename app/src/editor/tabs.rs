//! A tab for each of the project's files, for its launch, and for each library file that it uses.

use leptos::prelude::*;
use warpscope_base::finding::Finding;
use warpscope_base::source::{FileId, SourceFile};

use super::position::{show_file, shown_file};
use crate::state::app;
use crate::widgets::{self, icon, icons};

#[derive(Clone, PartialEq)]
struct FileTab {
    id: FileId,
    name: String,
    is_library: bool,
}

pub fn view() -> AnyView {
    let tabs = Memo::new(|_| file_tabs());
    view! {
        <div class="tabs" role="tablist" aria-label="Files" on:keydown=widgets::move_focus>
            {move || tabs.get().into_iter().map(button).collect_view()}
        </div>
    }
    .into_any()
}

fn file_tabs() -> Vec<FileTab> {
    let sources = app().sources.get();
    let own_files = app().project.read().files.len();
    let tab = |(id, file): (FileId, &SourceFile)| FileTab {
        id,
        name: file.name.clone(),
        is_library: usize::from(id.0) >= own_files,
    };
    let mut tabs: Vec<_> = sources.files().map(tab).collect();
    let launch = FileTab { id: FileId::LAUNCH, name: "launch.json".into(), is_library: false };
    tabs.insert(own_files.min(tabs.len()), launch);
    tabs
}

fn button(FileTab { id, name, is_library }: FileTab) -> AnyView {
    let is_error_here =
        move |finding: &&Finding| finding.is_error() && finding.span.is_some_and(|span| span.file == id);
    let errors = Memo::new(move |_| app().analysis.get().findings.iter().filter(is_error_here).count());
    let hint = if id == FileId::LAUNCH {
        Some("Buffers, dispatches and control values, as the command reads them")
    } else if is_library {
        Some("From the standard library, and read-only")
    } else {
        None
    };
    view! {
        <button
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
