//! The editor. Monaco lives in `static/ts/editor.ts`, arrives late, and catches up with what it was told.
//!
//! Marks are reactive: give a function, and they follow the signals that it reads for as long as the view
//! or `install` that gave it lives.

mod bridge;
mod generated;
mod marks;
mod tabs;

use std::sync::LazyLock;

pub use bridge::{Range, answer, on_gutter_click, on_hover};
use leptos::prelude::*;
pub use marks::{Decoration, decorate, underline};
use warpscope_base::source::{FileId, Place, Span};

use crate::shell::{self, Slot};
use crate::state::app;

static SHOWN: LazyLock<RwSignal<FileId>> = LazyLock::new(RwSignal::default);
static CURSOR: LazyLock<RwSignal<Option<(FileId, Place)>>> = LazyLock::new(RwSignal::default);

/// The file whose tab is in front.
pub fn shown_file() -> FileId {
    SHOWN.get()
}

pub fn show_file(file: FileId) {
    SHOWN.set(file);
}

/// Shows a span's file and scrolls to it. The cursor and the focus stay.
pub fn reveal(span: Span) {
    show_file(span.file);
    bridge::reveal(span, false);
}

/// Reveals a span, selects it and focuses the editor.
pub fn select(span: Span) {
    shell::maximize(None);
    show_file(span.file);
    bridge::reveal(span, true);
}

pub fn install() {
    let app = app();
    LazyLock::force(&SHOWN);
    LazyLock::force(&CURSOR);
    bridge::install();
    generated::install();
    Effect::new(move || {
        let line = CURSOR.get().map(|(file, place)| (file, place.line));
        if line != app.line.get_untracked() {
            app.line.set(line);
        }
    });
    underline(move || app.analysis.read().findings.clone());
    shell::add(Slot::StatusBar, 80, || {
        let text = || CURSOR.get().map(|(_, place)| format!("Ln {}, Col {}", place.line, place.column));
        view! { <span class="cursor-place">{text}</span> }
    });
}

pub fn view() -> AnyView {
    let holder = NodeRef::<leptos::html::Div>::new();
    holder.on_load(|element| bridge::mount(&element));
    view! {
        <section class="editors" aria-label="Source">
            <div class="editor-pane">
                <div class="tab-bar">{tabs::view()} {shell::slot(Slot::EditorTools)}</div>
                <div class="editor" node_ref=holder></div>
            </div>
            {generated::view()}
        </section>
    }
    .into_any()
}
