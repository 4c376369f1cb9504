//! The tab's history entry, which names what is open.
//!
//! Its state is a word, a space and the rest: `saved ID`, or for a project that is not saved yet, its kind and its JSON.
//! While files on disk are followed, a line `following JSON` comes before that.

use leptos::prelude::*;

/// How the fragment of an address that `warpscope open` prints starts. Its token follows.
const COMMAND_FRAGMENT: &str = "#follow=";
const FOLLOWING: &str = "following ";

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

/// Sets the state and the fragment of the tab's history entry. What is followed stays.
pub fn remember_in_tab(state: &str, fragment: &str) {
    let command = command_token().filter(|_| fragment.is_empty()).map(|token| command_fragment(&token));
    replace_entry(followed().as_deref(), state, command.as_deref().unwrap_or(fragment));
}

/// The command's token stays in the address, so that another tab can be opened from it.
pub fn remember_followed(json: Option<&str>, token: Option<&str>) {
    if json.is_some() || followed().is_some() || command_token().is_some() {
        replace_entry(json, &tab_state(), &token.map_or_else(fragment, command_fragment));
    }
}

fn command_fragment(token: &str) -> String {
    format!("{COMMAND_FRAGMENT}{token}")
}

fn replace_entry(followed: Option<&str>, state: &str, fragment: &str) {
    let state = followed.map_or(String::new(), |json| format!("{FOLLOWING}{json}\n")) + state;
    let location = window().location();
    let address = [location.pathname(), location.search()].map(Result::unwrap_or_default).concat() + fragment;
    if let Ok(history) = window().history() {
        // Browsers refuse a state that is too large, or changed too often. A reload then opens the latest project.
        _ = history.replace_state_with_url(&state.into(), "", Some(&address));
    }
}

/// The JSON of what is followed, and the rest of the state.
fn read_entry() -> (Option<String>, String) {
    let state = window().history().and_then(|history| history.state());
    let state = state.ok().and_then(|state| state.as_string()).unwrap_or_default();
    match state.strip_prefix(FOLLOWING).and_then(|rest| rest.split_once('\n')) {
        Some((json, rest)) => (Some(json.into()), rest.into()),
        None => (None, state),
    }
}

pub fn tab_state() -> String {
    read_entry().1
}

pub fn followed() -> Option<String> {
    read_entry().0
}

/// The address from its `#` on, unless that is the command's.
pub fn fragment() -> String {
    let fragment = window().location().hash().unwrap_or_default();
    if command_token().is_some() { String::new() } else { fragment }
}

pub fn command_token() -> Option<String> {
    // An editor that opens the address may escape its `=`.
    let hash = String::from(js_sys::decode_uri_component(&window().location().hash().ok()?).ok()?);
    Some(hash.strip_prefix(COMMAND_FRAGMENT)?.into())
}
