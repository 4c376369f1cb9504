//! Buffers into files.

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_data::SaveFormat;
use warpscope_protocol::panel::Save;
use web_sys::{Event, HtmlSelectElement};

use crate::state::app;
use crate::widgets::{icon, icons};
use crate::{local_files, run};

/// Offers a buffer of the last run in each format. `width` is the elements in a row, where it is a grid.
pub fn save_menu(path: String, width: Option<u32>) -> AnyView {
    let label = format!("Save {path}");
    let title = format!("Save {path} as a file");
    let choose = move |event: Event| {
        let menu: HtmlSelectElement = event_target(&event);
        let file_name = format!("{path}.{}", menu.value());
        // Back to its heading, so that the same format can be chosen again.
        menu.set_selected_index(0);
        spawn_local(save(Save { path: path.clone(), file_name, width }));
    };

    let names = ["CSV", "NumPy (.npy)", "Raw bytes (.bin)", "PNG"];
    let option =
        |(format, name): (SaveFormat, &'static str)| view! { <option value=format.ending()>{name}</option> };
    view! {
        <span class="save-menu" title=title>
            {icon(icons::DOWNLOAD)}
            <select aria-label=label disabled=|| run::state().report().is_none() on:change=choose>
                <option disabled selected>"Save as"</option>
                {SaveFormat::ALL.into_iter().zip(names).map(option).collect_view()}
            </select>
        </span>
    }
    .into_any()
}

async fn save(question: Save) {
    let file_name = question.file_name.clone();
    match run::errand("Saving", question).await {
        Ok(bytes) => local_files::download(&file_name, &bytes),
        Err(failure) => app().say_failure(&failure),
    }
}
