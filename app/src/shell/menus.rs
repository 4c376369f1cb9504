//! The lists of commands: the bar's menus, and the palette that searches them all.

use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::commands::{self, Command, Menu};
use super::slots::{self, Slot};
use crate::widgets::{self, Dialog, icon, icons};

pub fn install() {
    let is_open = RwSignal::new(false);
    Command::new("Commands and keys…", move || is_open.set(true)).keys("F1").menu(Menu::Help).add();
    slots::add(Slot::Overlay, 0, move || {
        view! { <Dialog title="Commands and keys" open=is_open>{palette(is_open)}</Dialog> }
    });
}

pub fn menu(menu: Menu) -> AnyView {
    let is_open = RwSignal::new(false);
    let opener = NodeRef::<leptos::html::Button>::new();
    let close = move || {
        if let Some(opener) = opener.get_untracked() {
            _ = opener.focus();
        }
        is_open.set(false);
    };
    let items = move || {
        let commands = commands::all().into_iter().filter(|command| command.menu == Some(menu));
        view! {
            <div class="backdrop" on:click=move |_| close()></div>
            <div class="items">{commands.map(|command| item(command, close)).collect_view()}</div>
        }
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
                on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
            >
                {format!("{menu:?}")} {icon(icons::CHEVRON_DOWN)}
            </button>
            {move || is_open.get().then(items)}
        </div>
    }
    .into_any()
}

fn palette(is_open: RwSignal<bool>) -> AnyView {
    let query = RwSignal::new(String::new());
    let found = move || search(&query.read());
    let close = move || is_open.set(false);
    let run_first_on_enter = move |event: KeyboardEvent| {
        if event.key() == "Enter"
            && let Some(first) = found().into_iter().find(Command::is_enabled)
        {
            event.prevent_default();
            close();
            first.run();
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
                on:keydown=run_first_on_enter
            />
            <div class="items">{move || found().into_iter().map(|command| item(command, close)).collect_view()}</div>
        </div>
    }
    .into_any()
}

/// The commands whose titles have every word of the query, enabled ones first.
fn search(query: &str) -> Vec<Command> {
    let query = query.to_lowercase();
    let mut found = commands::all();
    found.retain(|command| query.split_whitespace().all(|word| command.title.to_lowercase().contains(word)));
    found.sort_by_key(|command| !command.is_enabled());
    found
}

/// `close` runs first, so that a command may move the focus.
fn item(command: Command, close: impl Fn() + 'static) -> AnyView {
    let Command { title, keys, starts_group, .. } = command;
    let is_disabled = !command.is_enabled();
    let press = move |_| {
        close();
        command.run();
    };
    view! {
        <button class="item" class:starts-group=starts_group disabled=is_disabled on:click=press>
            <span>{title}</span>
            {(!keys.is_empty()).then(|| view! { <kbd>{keys}</kbd> })}
        </button>
    }
    .into_any()
}
