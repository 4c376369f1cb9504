//! The tab's history entry, which names what is open.

use leptos::prelude::*;

/// Sets the state and the fragment of the tab's history entry.
pub fn remember_in_tab(state: &str, fragment: &str) {
    let location = window().location();
    let address = [location.pathname(), location.search()].map(Result::unwrap_or_default).concat() + fragment;
    _ = window().history().and_then(|it| it.replace_state_with_url(&state.into(), "", Some(&address)));
}

pub fn tab_state() -> String {
    window().history().and_then(|it| it.state()).ok().and_then(|it| it.as_string()).unwrap_or_default()
}
