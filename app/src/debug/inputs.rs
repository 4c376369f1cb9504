//! The drop-down lists and text boxes that the debugger's views share.

use leptos::prelude::*;

pub const CHEVRON_LEFT: &str = "M9.5 5l-3 3 3 3";

/// A drop-down list of `(label, value)` that keeps a signal at the value chosen.
pub fn choice<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    chosen: RwSignal<T>,
    options: impl Fn() -> Vec<(String, T)> + Send + Sync + 'static,
) -> AnyView {
    let options = Memo::new(move |_| options());
    let labels = Memo::new(move |_| options.read().iter().map(|(label, _)| label.clone()).collect());
    let index = Memo::new(move |_| options.read().iter().position(|(_, value)| *value == *chosen.read()));
    let choose = move |index: usize| {
        if let Some((_, value)) = options.get_untracked().into_iter().nth(index) {
            chosen.set(value);
        }
    };
    select(label, labels, index, Box::new(choose))
}

/// The part of [`choice`] that is not generic, so that the page has its code only once.
fn select(
    label: &'static str,
    labels: Memo<Vec<String>>,
    index: Memo<Option<usize>>,
    choose: Box<dyn Fn(usize)>,
) -> AnyView {
    let option = move |(at, label): (usize, String)| {
        view! { <option value=at prop:selected=move || index.get() == Some(at)>{label}</option> }
    };
    let on_change = move |event| {
        if let Ok(index) = event_target_value(&event).parse() {
            choose(index);
        }
    };
    view! {
        <select aria-label=label title=label on:change=on_change>
            {move || labels.get().into_iter().enumerate().map(option).collect_view()}
        </select>
    }
    .into_any()
}

/// A box that hands over its text on Enter, and empties itself.
pub fn prompt(label: &'static str, placeholder: &'static str, enter: fn(String)) -> AnyView {
    let on_key = move |event: web_sys::KeyboardEvent| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        if event.key() == "Enter" && !input.value().trim().is_empty() {
            enter(input.value().trim().into());
            input.set_value("");
        }
    };
    view! { <input class="debug-prompt" aria-label=label title=label placeholder=placeholder spellcheck="false" on:keydown=on_key /> }
        .into_any()
}
