//! Messages as people read them.

use leptos::prelude::*;

/// A message, with what stands in backticks set as code. It all stays text.
pub fn prose(message: &str) -> AnyView {
    let part = |(index, part): (usize, &str)| {
        let is_in_backticks = index % 2 == 1;
        if is_in_backticks {
            view! { <code>{part.to_owned()}</code> }.into_any()
        } else {
            part.to_owned().into_any()
        }
    };
    message.split('`').enumerate().map(part).collect_view().into_any()
}

/// What a pane says while it has nothing to show, which should be how to get something.
pub fn empty(message: &str) -> AnyView {
    view! { <p class="empty"><span>{prose(message)}</span></p> }.into_any()
}
