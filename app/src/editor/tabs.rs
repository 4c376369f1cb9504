//! A tab for each file.

use leptos::prelude::*;
use warpscope_base::source::FileId;

use crate::state::app;

pub fn view() -> AnyView {
    let files = Memo::new(|_| {
        let sources = app().sources.get();
        let files = sources.files().chain([(FileId::LAUNCH, sources.file(FileId::LAUNCH))]);
        files.map(|(id, file)| (id, file.name.clone())).collect::<Vec<_>>()
    });
    let tab = |(id, name): (FileId, String)| {
        view! {
            <button
                role="tab"
                aria-selected=move || (super::shown_file() == id).to_string()
                on:click=move |_| super::show_file(id)
            >
                {name}
            </button>
        }
    };
    view! {
        <div class="tabs" role="tablist" aria-label="Files">
            {move || files.get().into_iter().map(tab).collect_view()}
        </div>
    }
    .into_any()
}
