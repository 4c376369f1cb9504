//! The tab's history entry, which names what is open.
//!
//! Its state is a word, a space and the rest: `saved ID`, or for a project that is not saved yet, its kind and its JSON.

use leptos::prelude::*;

/// How a project that is not saved came to be open.
#[derive(Clone, Copy, PartialEq)]
pub enum Unsaved {
    /// One of our own programs, which runs when it is opened.
    Example,
    New,
}

impl Unsaved {
    /// The kind and the project's JSON in a tab's state.
    pub fn read(state: &str) -> Option<(Self, &str)> {
        let (word, json) = state.split_once(' ')?;
        Some((if word == "example" { Self::Example } else { Self::New }, json))
    }

    pub fn remember(self, json: &str) {
        let word = match self {
            Self::Example => "example",
            Self::New => "new",
        };
        remember_in_tab(&format!("{word} {json}"), "");
    }
}

pub fn saved_id_in(state: &str) -> Option<&str> {
    state.strip_prefix("saved ")
}

/// Also takes a link out of the address, since that would open the program as it was.
pub fn remember_saved(id: &str) {
    remember_in_tab(&format!("saved {id}"), "");
}

/// Sets the state and the fragment of the tab's history entry.
pub fn remember_in_tab(state: &str, fragment: &str) {
    let location = window().location();
    let address = [location.pathname(), location.search()].map(Result::unwrap_or_default).concat() + fragment;
    if let Ok(history) = window().history() {
        // Browsers refuse a state that is too large, or changed too often. A reload then opens the latest project.
        _ = history.replace_state_with_url(&state.into(), "", Some(&address));
    }
}

pub fn tab_state() -> String {
    let state = window().history().and_then(|history| history.state());
    state.ok().and_then(|state| state.as_string()).unwrap_or_default()
}

/// The address from its `#` on.
pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}
