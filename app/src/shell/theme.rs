//! Light and dark follow the system, until the user picks one.

use gloo::events::EventListener;
use leptos::prelude::*;
use web_sys::MediaQueryList;

use super::commands::{Command, Menu};
use crate::widgets::{self, theme};

const KEY: &str = "theme";

pub fn install() {
    let Ok(Some(system_is_dark)) = window().match_media("(prefers-color-scheme: dark)") else { return };
    apply_choice(&system_is_dark);

    let query = system_is_dark.clone();
    EventListener::new(&system_is_dark, "change", move |_| apply_choice(&query)).forget();
    Command::new("Switch light and dark", move || switch(&system_is_dark)).menu(Menu::Help).add();
}

fn apply_choice(system_is_dark: &MediaQueryList) {
    theme::set_dark(match widgets::remembered(KEY).as_deref() {
        Some("dark") => true,
        Some("light") => false,
        _ => system_is_dark.matches(),
    });
}

/// Switching to what the system has goes back to following it.
fn switch(system_is_dark: &MediaQueryList) {
    let is_dark = !untrack(theme::is_dark);
    let choice = if is_dark == system_is_dark.matches() {
        "system"
    } else if is_dark {
        "dark"
    } else {
        "light"
    };
    widgets::remember(KEY, choice);
    theme::set_dark(is_dark);
}
