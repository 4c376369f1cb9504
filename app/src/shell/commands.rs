//! What the user can do by name: from a key, a menu or the palette.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::KeyboardEvent;

use super::slots::{self, Slot};
use crate::widgets::{self, Dialog, icon, icons};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    File,
    Tools,
    Help,
}

#[derive(Clone)]
pub struct Command {
    title: &'static str,
    keys: &'static str,
    menu: Option<Menu>,
    starts_group: bool,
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
        COMMANDS.with_borrow_mut(|all| all.push(self));
    }
}

fn all() -> Vec<Command> {
    COMMANDS.with_borrow(Vec::clone)
}

fn on_key(event: &KeyboardEvent) {
    if document().query_selector("dialog[open]").is_ok_and(|it| it.is_some()) {
        return;
    }
    let held = [
        (event.ctrl_key() || event.meta_key(), "Ctrl+"),
        (event.alt_key(), "Alt+"),
        (event.shift_key(), "Shift+"),
    ];
    let keys = held.iter().filter(|it| it.0).map(|it| it.1).collect::<String>() + &event.key();
    let matches = |it: &Command| it.keys.eq_ignore_ascii_case(&keys) && untrack(|| (it.is_enabled)());
    if let Some(command) = all().into_iter().find(matches) {
        event.prevent_default();
        event.stop_propagation();
        untrack(|| (command.act)());
    }
}

pub fn install() {
    // Captured, so that the keys work inside the editor too.
    let listener = Closure::<dyn Fn(KeyboardEvent)>::new(|event| on_key(&event)).into_js_value();
    _ = window().add_event_listener_with_callback_and_bool("keydown", listener.unchecked_ref(), true);
    let is_open = RwSignal::new(false);
    Command::new("Commands and keys…", move || is_open.set(true)).keys("F1").menu(Menu::Help).add();
    slots::add(Slot::Overlay, 0, move || {
        view! { <Dialog title="Commands and keys" open=is_open>{palette(is_open)}</Dialog> }
    });
}

/// `close` runs first, so that a command may move the focus.
fn item(command: Command, close: impl Fn() + 'static) -> AnyView {
    let Command { title, keys, starts_group, is_enabled, act, .. } = command;
    let press = move |_| {
        close();
        act();
    };
    view! {
        <button class="item" class:starts-group=starts_group disabled=!is_enabled() on:click=press>
            <span>{title}</span>
            {(!keys.is_empty()).then(|| view! { <kbd>{keys}</kbd> })}
        </button>
    }
    .into_any()
}

fn palette(is_open: RwSignal<bool>) -> AnyView {
    let query = RwSignal::new(String::new());
    let found = move || {
        let query = query.read().to_lowercase();
        let mut found = all();
        found.retain(|it| query.split_whitespace().all(|word| it.title.to_lowercase().contains(word)));
        found.sort_by_key(|it| !(it.is_enabled)());
        found
    };
    let take_first = move |event: KeyboardEvent| {
        if event.key() == "Enter"
            && let Some(first) = found().into_iter().find(|it| (it.is_enabled)())
        {
            event.prevent_default();
            is_open.set(false);
            (first.act)();
        }
    };
    view! {
        <div class="palette" on:keydown=widgets::move_focus>
            <input
                type="search"
                aria-label="Find a command"
                placeholder="Find a command"
                autofocus
                bind:value=query
                on:keydown=take_first
            />
            <div class="items">
                {move || found().into_iter().map(|it| item(it, move || is_open.set(false))).collect_view()}
            </div>
        </div>
    }
    .into_any()
}

pub fn menu(menu: Menu) -> AnyView {
    let is_open = RwSignal::new(false);
    let opener = NodeRef::<leptos::html::Button>::new();
    let close = move || {
        opener.get_untracked().inspect(|it| _ = it.focus());
        is_open.set(false);
    };
    let items = move || {
        is_open.get().then(|| {
            let items = all().into_iter().filter(|it| it.menu == Some(menu));
            view! {
                <div class="backdrop" on:click=move |_| close()></div>
                <div class="items">{items.map(|it| item(it, close)).collect_view()}</div>
            }
        })
    };
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Escape" => close(),
        "Tab" if is_open.get_untracked() => close(),
        _ => widgets::move_focus(event),
    };
    view! {
        <div class="menu" on:keydown=on_key>
            <button
                node_ref=opener
                class="quiet"
                aria-expanded=move || is_open.get().to_string()
                on:click=move |_| is_open.update(|it| *it = !*it)
            >
                {format!("{menu:?}")} {icon(icons::CHEVRON_DOWN)}
            </button>
            {items}
        </div>
    }
    .into_any()
}
