//! A script's controls, as a tree of folding groups.

use std::cell::RefCell;
use std::collections::BTreeSet;

use leptos::prelude::*;
use warpscope_base::action::Action;
use warpscope_protocol::panel::{Control, ControlKind, Editor, Field, Panel};
use web_sys::{Event, HtmlElement};

use crate::fields::{actions, model};
use crate::forms::{Bound, Line, described, editors, units};
use crate::{arrays, pictures};

pub const TAB: &str = "Controls";

thread_local! {
    /// The groups that the user has folded, which outlive a rebuilding of the panel.
    static FOLDED: RefCell<BTreeSet<String>> = RefCell::default();
}

/// Of the element that holds a control.
pub fn element_id(path: &str) -> String {
    format!("control-{path}")
}

/// An animation's Play and Pause are with its pictures, and here if it has none.
pub fn needs_transport() -> bool {
    pictures::can_play() && !pictures::has_any()
}

pub fn view() -> AnyView {
    let needs_transport = Memo::new(|_| needs_transport());
    let needs_unit_switch = Memo::new(|_| needs_unit_switch(&model().panel.read()));
    view! {
        <div class="panel">
            {move || needs_transport.get().then(|| view! { <div class="row">{pictures::transport()}</div> })}
            {move || needs_unit_switch.get().then(units::switch)}
            {move || {
                let panel = model().panel.get();
                // Each editor belongs to its field, so none is reused for another.
                vec![untrack(|| tree(&panel.controls))]
            }}
        </div>
    }
    .into_any()
}

fn needs_unit_switch(panel: &Panel) -> bool {
    let converts =
        |editor: &Editor| matches!(editor, Editor::Number(style) if units::depends_on_system(&style.unit));
    panel.fields().any(|(_, field)| field.editor.any(&converts))
        || panel.figures.iter().any(|figure| units::depends_on_system(&figure.unit))
}

/// Buttons that follow one another share a row.
fn tree(controls: &[Control]) -> AnyView {
    let is_button = |control: &Control| control.kind == ControlKind::Button;
    let row = |row: &[Control]| match row {
        [single] if !is_button(single) => control(single),
        buttons => {
            view! { <div class="buttons">{buttons.iter().map(control).collect_view()}</div> }.into_any()
        }
    };
    controls
        .chunk_by(|first, second| is_button(first) && is_button(second))
        .map(row)
        .collect_view()
        .into_any()
}

fn control(control: &Control) -> AnyView {
    let Control { path, label, tooltip, key, show_if, kind } = control.clone();
    let id = element_id(&path);
    let description = match (tooltip, &key) {
        (Some(tooltip), Some(key)) => Some(format!("{tooltip} ({key})")),
        (tooltip, key) => tooltip.or(key.clone()),
    };
    let inner = match kind {
        ControlKind::Group(members) => group(path, label, &members),
        ControlKind::Button => button(path, label, key),
        ControlKind::Field(field) => field_editor(path, label, *field),
    };
    let is_hidden = Memo::new(move |_| !model().is_shown(show_if));
    view! { <div id=id hidden=is_hidden>{described(description, inner)}</div> }.into_any()
}

fn group(path: String, label: String, members: &[Control]) -> AnyView {
    let starts_open = !FOLDED.with_borrow(|folded| folded.contains(&path));
    let toggled = move |event: Event| {
        let is_open = event_target::<HtmlElement>(&event).has_attribute("open");
        FOLDED.with_borrow_mut(|folded| {
            if is_open {
                folded.remove(&path);
            } else {
                folded.insert(path.clone());
            }
        });
    };
    view! { <details open=starts_open on:toggle=toggled><summary>{label}</summary> {tree(members)}</details> }
        .into_any()
}

fn button(path: String, label: String, key: Option<String>) -> AnyView {
    let press = move |_| actions::send(Action::Call(path.clone()));
    let shown_key = key.clone().map(|key| view! { <kbd aria-hidden="true">{key}</kbd> });
    view! { <button aria-keyshortcuts=key on:click=press>{label} {shown_key}</button> }.into_any()
}

fn field_editor(path: String, label: String, field: Field) -> AnyView {
    if let Editor::Array { shows, columns } = &field.editor {
        return arrays::view(path, label, *shows, columns.clone(), &field);
    }

    let Field { editor, default, read_only, .. } = field.clone();
    let value = {
        let path = path.clone();
        move || model().value(&path, &field)
    };
    let bound = Bound { read_only, ..Bound::new(value, move |value| actions::set(&path, value)) };
    editors::line(&editor, Line::new(label).with_default(bound, default), bound)
}
