//! A tab for each of the project's files, for its launch, and for each library file that it uses.

use leptos::prelude::*;
use warpscope_base::source::FileId;

use super::{show_file, shown_file};
use crate::state::app;
use crate::widgets::{self, icon, icons};

pub fn view() -> AnyView {
    let files = Memo::new(|_| {
        let (sources, own) = (app().sources.get(), app().project.read().files.len());
        let entry = |(id, file): (FileId, &warpscope_base::source::SourceFile)| {
            (id, file.name.clone(), usize::from(id.0) >= own)
        };
        let mut files: Vec<_> = sources.files().map(entry).collect();
        files.insert(own.min(files.len()), (FileId::LAUNCH, "launch.json".into(), false));
        files
    });
    view! {
        <div class="tabs" role="tablist" aria-label="Files" on:keydown=widgets::move_focus>
            {move || files.get().into_iter().map(tab).collect_view()}
        </div>
    }
    .into_any()
}

fn tab((id, name, is_library): (FileId, String, bool)) -> AnyView {
    let errors = Memo::new(move |_| {
        let analysis = app().analysis.get();
        analysis.findings.iter().filter(|it| it.is_error() && it.span.is_some_and(|it| it.file == id)).count()
    });
    let hint = match id {
        FileId::LAUNCH => Some("Buffers, dispatches and control values, as the command reads them"),
        _ => is_library.then_some("From the standard library, and read-only"),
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
