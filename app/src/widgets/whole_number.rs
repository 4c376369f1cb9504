//! A labelled box for a whole number, whose limits the browser checks when its form is submitted.

use leptos::prelude::*;

pub fn whole_number(label: &'static str, value: RwSignal<u64>, least: u64, most: u64) -> AnyView {
    let change = move |event| {
        if let Ok(number) = event_target_value(&event).parse() {
            value.set(number);
        }
    };
    view! { <label>{label} <input type="number" required min=least max=most value=value.get_untracked() on:input=change /></label> }.into_any()
}
