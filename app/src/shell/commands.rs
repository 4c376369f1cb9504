//! What the user can do by name: from a key, a menu or the palette.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    File,
    Tools,
    Help,
}

#[derive(Clone)]
pub struct Command {
    pub(super) title: &'static str,
    pub(super) keys: &'static str,
    pub(super) menu: Option<Menu>,
    pub(super) starts_group: bool,
    is_enabled: Rc<dyn Fn() -> bool>,
    act: Rc<dyn Fn()>,
}

thread_local! {
    static COMMANDS: RefCell<Vec<Command>> = RefCell::default();
}

impl Command {
    pub fn new(title: &'static str, act: impl Fn() + 'static) -> Self {
        Self {
            title,
            keys: "",
            menu: None,
            starts_group: false,
            is_enabled: Rc::new(|| true),
            act: Rc::new(act),
        }
    }

    /// Such as `F10` or `Ctrl+Alt+Shift+K`, modifiers in that order. `Ctrl` is also a Mac's Command key.
    pub fn keys(self, keys: &'static str) -> Self {
        Self { keys, ..self }
    }

    pub fn menu(self, menu: Menu) -> Self {
        Self { menu: Some(menu), ..self }
    }

    /// Draws a line above it in its menu.
    pub fn starts_group(self, starts_group: bool) -> Self {
        Self { starts_group, ..self }
    }

    /// While it is not enabled, its keys go to the next command that has them, or to the browser.
    pub fn enabled(self, is_enabled: impl Fn() -> bool + 'static) -> Self {
        Self { is_enabled: Rc::new(is_enabled), ..self }
    }

    pub fn add(self) {
        COMMANDS.with_borrow_mut(|commands| commands.push(self));
    }

    pub(super) fn is_enabled(&self) -> bool {
        (self.is_enabled)()
    }

    pub(super) fn run(&self) {
        (self.act)();
    }
}

/// In the order in which they were added.
pub fn all() -> Vec<Command> {
    COMMANDS.with_borrow(Vec::clone)
}

pub fn install() {
    // Captured, so that the keys work inside the editor too.
    let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
    EventListener::new_with_options(&window(), "keydown", options, |event| {
        untrack(|| on_key(event.unchecked_ref()));
    })
    .forget();
}

fn on_key(event: &KeyboardEvent) {
    let is_dialog_open = matches!(document().query_selector("dialog[open]"), Ok(Some(_)));
    if is_dialog_open {
        return;
    }
    let keys = keys_of(event);
    let takes_keys = |command: &Command| command.keys.eq_ignore_ascii_case(&keys) && command.is_enabled();
    if let Some(command) = all().into_iter().find(takes_keys) {
        event.prevent_default();
        event.stop_propagation();
        command.run();
    }
}

/// As [`Command::keys`] has them.
fn keys_of(event: &KeyboardEvent) -> String {
    let ctrl = if event.ctrl_key() || event.meta_key() { "Ctrl+" } else { "" };
    let alt = if event.alt_key() { "Alt+" } else { "" };
    let shift = if event.shift_key() { "Shift+" } else { "" };
    format!("{ctrl}{alt}{shift}{}", event.key())
}
