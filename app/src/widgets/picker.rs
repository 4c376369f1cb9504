//! A drop-down list, in place of tabs or chips where there are too many for those.

use leptos::prelude::*;

/// More than this many names go in a [`picker`].
pub const MOST_BUTTONS: usize = 24;

/// `chosen` and `choose` deal in places among the names.
pub fn picker(
    label: &'static str,
    names: Vec<String>,
    chosen: impl Fn() -> Option<usize> + Send + Sync + 'static,
    choose: impl Fn(usize) + 'static,
) -> AnyView {
    let list = NodeRef::<leptos::html::Select>::new();
    Effect::new(move || {
        if let Some(list) = list.get() {
            list.set_selected_index(chosen().map_or(-1, |place| place as i32));
        }
    });
    let on_change = move |_| {
        if let Some(Ok(place)) = list.get_untracked().map(|list| usize::try_from(list.selected_index())) {
            choose(place);
        }
    };
    view! {
        <select class="picker" node_ref=list aria-label=label title=label on:change=on_change>
            {names.into_iter().map(|name| view! { <option>{name}</option> }).collect_view()}
        </select>
    }
    .into_any()
}
