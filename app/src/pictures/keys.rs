//! The keys, for a program that reads them while it plays. A shader is told of those that are held over its picture. A
//! script's frames hold all that no other part of the page has a use for.

use std::cell::RefCell;
use std::collections::BTreeSet;

use gloo::events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use warpscope_base::action::{Action, Keys};
use warpscope_protocol::panel::HELD_KEYS;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};

use super::animation;
use crate::run::{self, Controller};

thread_local! {
    static HELD: RefCell<BTreeSet<u8>> = RefCell::default();
}

pub fn install() {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&window(), "keydown", options, |event| {
        let event: &KeyboardEvent = event.unchecked_ref();
        if let Some(keys) = for_script(event)
            && !event.default_prevented()
            && !is_for_focused_element(event)
        {
            event.prevent_default();
            run::intend(|controller| controller.press_keys(keys));
        }
    })
    .forget();
    EventListener::new(&window(), "keyup", |event| {
        if let Some(keys) = Keys::of_code(&event.unchecked_ref::<KeyboardEvent>().code())
            && animation::current().reads_keys
        {
            run::intend(|controller| controller.release_keys(keys));
        }
    })
    .forget();
    // The page will not hear of their release.
    EventListener::new(&window(), "blur", |_| run::intend(Controller::release_all_keys)).forget();
}

fn is_for_focused_element(event: &KeyboardEvent) -> bool {
    let Some(target) = event.target().and_then(|target| target.dyn_into::<Element>().ok()) else {
        return false;
    };
    let is_within = |selector| matches!(target.closest(selector), Ok(Some(_)));
    let is_press = [" ", "Enter"].contains(&event.key().as_str()) && is_within("button, summary, a");
    is_press || is_within("input, textarea, select, dialog, .menu, .monaco-editor")
}

/// The key, if the script is to have it. A picture leaves such an event to the window, where the shortcuts of controls
/// come first.
pub fn for_script(event: &KeyboardEvent) -> Option<Keys> {
    let is_shortcut = event.ctrl_key() || event.meta_key() || event.alt_key();
    let is_read = animation::current().reads_keys && run::state().is_playing.get_untracked();
    Keys::of_code(&event.code()).filter(|_| is_read && !is_shortcut)
}

/// Says whether a shader took it. Shortcuts, and the keys that leave the picture, stay the page's.
pub fn press(event: &KeyboardEvent) -> bool {
    let is_for_page = event.ctrl_key()
        || event.meta_key()
        || event.alt_key()
        || event.key() == "Tab"
        || event.key().starts_with('F') && event.key().len() > 1;
    let is_read = animation::current().takes_keys && run::state().is_playing.get_untracked();
    let Ok(code) = u8::try_from(event.key_code()) else { return false };
    if is_for_page || !is_read {
        return false;
    }
    event.prevent_default();
    if HELD.with_borrow_mut(|held| held.insert(code)) {
        report();
    }
    true
}

pub fn release(event: &KeyboardEvent) {
    let was_held = |code: u8| HELD.with_borrow_mut(|held| held.remove(&code));
    if u8::try_from(event.key_code()).is_ok_and(was_held) {
        report();
    }
}

/// The picture has lost the focus, and will not hear of their release.
pub fn release_all() {
    if !HELD.take().is_empty() {
        report();
    }
}

fn report() {
    // An action that the run cannot take would start another.
    if run::state().is_current.get_untracked() {
        let value = HELD.with_borrow(|held| held.iter().copied().collect());
        run::intend(|controller| controller.act(Action::Set { path: HELD_KEYS.into(), value }));
    }
}
