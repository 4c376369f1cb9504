//! The keys that a script gives its controls.

use gloo::events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use warpscope_base::action::Action;
use warpscope_protocol::panel::{Control, ControlKind, Editor, Field};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};

use super::tree;
use crate::fields::{actions, model};
use crate::shell;

pub fn install() {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&window(), "keydown", options, |event| {
        untrack(|| on_key(event.unchecked_ref()));
    })
    .forget();
}

fn on_key(event: &KeyboardEvent) {
    if event.default_prevented() || is_for_focused_element(event) {
        return;
    }
    let panel = model().panel.get();
    let has_key = |control: &&Control| control.key.as_ref().is_some_and(|key| is_pressed(key, event));
    let Some(control) = offered(&panel.controls).into_iter().find(has_key) else { return };

    event.prevent_default();
    match &control.kind {
        ControlKind::Field(field) => operate(&control.path, field),
        _ => actions::send(Action::Call(control.path.clone())),
    }
}

/// The key types into a box, presses a button, or falls in a dialog.
fn is_for_focused_element(event: &KeyboardEvent) -> bool {
    let Some(target) = event.target().and_then(|target| target.dyn_into::<Element>().ok()) else {
        return false;
    };
    let is_within = |selector| matches!(target.closest(selector), Ok(Some(_)));

    let is_character = !event.ctrl_key() && !event.meta_key() && !event.alt_key() && event.key().len() == 1;
    let is_typed = is_character
        && is_within("input:not([type=range], [type=checkbox]), textarea, select, .monaco-editor");
    let is_press = [" ", "Enter"].contains(&event.key().as_str()) && is_within("button, summary, input");
    is_typed || is_press || is_within("dialog")
}

/// Whether an event is a shortcut such as `Ctrl+R`, `shift+F2` or `Space`.
fn is_pressed(shortcut: &str, event: &KeyboardEvent) -> bool {
    let shortcut = shortcut.to_lowercase().replace(' ', "");
    let (modifiers, key) = match shortcut.strip_suffix('+') {
        Some(modifiers) => (modifiers, "+"),
        None => shortcut.rsplit_once('+').unwrap_or(("", &shortcut)),
    };
    let wants = |names: &[&str]| modifiers.split('+').any(|modifier| names.contains(&modifier));

    // Alt and Shift change the character that a key types, so its place on the keyboard counts too. But where it
    // types another letter, the layout is not QWERTY, and the letter counts.
    let typed = event.key().to_lowercase();
    let code = event.code().to_lowercase();
    let place = code.trim_start_matches("key").trim_start_matches("digit").trim_start_matches("arrow");
    let is_named_key = key.len() > 1;
    let types_letter = typed.starts_with(|first: char| first.is_ascii_alphabetic());
    let is_the_key = typed == key || (place == key && (is_named_key || !types_letter));

    // A symbol needs Shift on some layouts and not on others.
    let is_symbol = typed == key && key.len() == 1 && !key.starts_with(char::is_alphanumeric);
    is_the_key
        && wants(&["ctrl", "control", "cmd"]) == (event.ctrl_key() || event.meta_key())
        && wants(&["alt"]) == event.alt_key()
        && (wants(&["shift"]) == event.shift_key() || is_symbol)
}

/// The fields and buttons that are shown, with those in folded groups.
fn offered(controls: &[Control]) -> Vec<&Control> {
    let mut found = Vec::new();
    for control in controls.iter().filter(|control| model().is_shown(control.show_if)) {
        match &control.kind {
            ControlKind::Group(members) => found.extend(offered(members)),
            _ => found.push(control),
        }
    }
    found
}

/// Toggles a flag, or takes the next choice. Any other field gets the focus.
fn operate(path: &str, field: &Field) {
    let value = model().value(path, field);
    match &field.editor {
        Editor::Flag if !field.read_only => actions::set(path, (value != true).into()),
        Editor::Choice(choices) if !field.read_only && !choices.is_empty() => {
            let next = choices.iter().position(|(name, _)| value == *name).map_or(0, |chosen| chosen + 1);
            let (name, _) = &choices[next % choices.len()];
            actions::set(path, name.clone().into());
        }
        _ => {
            shell::show_tab(tree::TAB);
            let id = tree::element_id(path);
            // By then the tab's view exists.
            request_animation_frame(move || _ = unfold_and_focus(&id));
        }
    }
}

fn unfold_and_focus(id: &str) -> Option<()> {
    let holder = document().get_element_by_id(id)?;
    while let Ok(Some(folded)) = holder.closest("details:not([open])") {
        folded.set_attribute("open", "").ok()?;
    }
    let first = |selector| holder.query_selector(selector).ok().flatten();
    let input = first("input[type=text]").or_else(|| first("input, button"))?;
    input.unchecked_into::<HtmlElement>().focus().ok()
}
