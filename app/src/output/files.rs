//! The Files tab: what a script has written.

use leptos::prelude::*;
use warpscope_base::source::DataFile;
use warpscope_base::words;

use crate::widgets::{icon_button, icons};
use crate::{local_files, run};

/// It is tracked.
pub fn count() -> usize {
    run::state().report().map_or(0, |report| report.files.len())
}

pub fn view() -> AnyView {
    let files = Memo::new(|_| run::state().report().map_or(Vec::new(), |report| report.files.clone()));
    // An animation may write a file in every frame, and its button must stay under the pointer.
    let names = move || files.read().iter().map(|file| file.name.clone()).collect::<Vec<_>>();
    view! {
        <div class="scroll" tabindex="0">
            <table class="data written-files" aria-label="Written files">
                <thead><tr><th>"File"</th><th>"Size"</th><td></td></tr></thead>
                <tbody><For each=names key=String::clone children=move |name| row(name, files) /></tbody>
            </table>
        </div>
    }
    .into_any()
}

fn row(name: String, files: Memo<Vec<DataFile>>) -> AnyView {
    let label = format!("Download {name}");
    let shown = name.clone();
    let file = Memo::new(move |_| files.read().iter().find(|file| file.name == name).cloned());
    let size = move || file.get().map(|file| words::bytes(file.bytes.len() as u64));
    let download = move || {
        if let Some(DataFile { name, bytes }) = file.get_untracked() {
            local_files::download(name.rsplit('/').next().unwrap_or(&name), &bytes);
        }
    };
    view! { <tr><th scope="row">{shown}</th><td>{size}</td><td>{icon_button(icons::DOWNLOAD, label, download)}</td></tr> }
        .into_any()
}
