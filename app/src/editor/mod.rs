//! The editor. Monaco lives in `static/ts/editor.ts`, arrives late, and catches up with what it was told.
//!
//! Marks are reactive: give a function, and they follow the signals that it reads for as long as the view
//! or `install` that gave it lives.

mod bridge;
mod generated;
mod marks;
mod position;
mod tabs;

pub use bridge::{Range, answer, on_gutter_click, on_hover, reveal, select};
use leptos::prelude::*;
pub use marks::{Decoration, decorate, underline};
pub use position::{show_file, shown_file};

use crate::shell::{self, Slot};
use crate::state::app;

pub fn install() {
    position::install();
    bridge::install();
    generated::install();
    Effect::new(position::share_line);
    underline(|| app().analysis.read().findings.clone());
    shell::add(Slot::StatusBar, 80, || {
        let text =
            || position::CURSOR.get().map(|(_, place)| format!("Ln {}, Col {}", place.line, place.column));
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
