//! An array among a script's controls: its length and origin, buttons to load and save it, and its table.

use leptos::prelude::*;
use warpscope_base::driver::Fate;
use warpscope_launch::Section;
use warpscope_protocol::panel::{Field, Part, Shows};

use super::loading::FileTarget;
use super::saving::save_menu;
use super::sheet::Sheet;
use crate::fields::{actions, elements, model, output};
use crate::forms::Line;
use crate::state::app;
use crate::widgets;

pub fn view(path: String, label: String, shows: Shows, columns: Vec<Part>, field: &Field) -> AnyView {
    let Field { read_only, restarts, .. } = *field;
    let line = Line::new(&label);
    let path = StoredValue::new(path);
    let elements = Memo::new(move |_| elements(&path.read_value()));
    let sheet = Sheet { path, columns: StoredValue::new(columns), elements, read_only };
    let target = FileTarget { name: path, section: Section::Set, restarts, problem: line.problem };

    let is_open = RwSignal::new(shows == Shows::Table);
    let load_button = (!read_only && shows != Shows::File).then(|| target.button(&label));
    let drop_zone = (!read_only && shows == Shows::File).then(|| target.drop_zone(&label));
    let tools = view! {
        <button
            class="link"
            aria-expanded=move || is_open.get().to_string()
            on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
        >
            {move || summary(&path.read_value(), sheet.length())}
        </button>
        <span class="spacer"></span>
        {load_button}
        {save_menu(path.get_value(), None)}
    };

    let is_set = move || model().settings.read().contains_key(&*path.read_value());
    let reset = move || {
        app().secrets.write().shift_remove(&*path.read_value());
        actions::edit_and_restart(|launch| launch.put(Section::Set, &path.read_value(), None));
    };
    let body = view! {
        {line.with_reset(is_set, reset).around(tools.into_any())}
        {drop_zone}
        {file_notes(path)}
        {move || is_open.get().then(|| sheet.view(label.clone()))}
    };
    if read_only { body.into_any() } else { target.accepting_drops(body.into_any()) }
}

/// "12 items from a.csv".
fn summary(path: &str, length: u32) -> String {
    let origin = match output(path).and_then(|output| output.file) {
        None => String::new(),
        Some(file) => match file.fate {
            Fate::Intact => format!(" from {}", file.name),
            Fate::Changed => format!(" from {}, changed since", file.name),
            Fate::Replaced => format!(", which the program put in place of {}", file.name),
        },
    };
    match length {
        0 => "empty".into(),
        1 => format!("1 item{origin}"),
        _ => format!("{} items{origin}", widgets::grouped(length.into())),
    }
}

/// What was left out of the file that fills the array.
fn file_notes(path: StoredValue<String>) -> AnyView {
    let notes = Memo::new(move |_| {
        output(&path.read_value()).and_then(|output| output.file).map_or(Vec::new(), |file| file.notes)
    });
    let line = |note: &String| view! { <p class="file-note dim">{widgets::prose(note)}</p> };
    (move || notes.read().iter().map(line).collect_view()).into_any()
}
