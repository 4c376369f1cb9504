//! What surrounds an editor: its name, its button, its error and its description.

use leptos::prelude::*;
use serde_json::Value as Json;

use super::bound::{Bound, Problem};
use crate::state::app;
use crate::widgets::{self, icon, icons};

/// One line of a form: a label, an editor, perhaps a button, and below them why a value was refused.
pub struct Line {
    label: String,
    /// For a screen reader: with the names of what it is a part of.
    pub name: String,
    pub problem: Problem,
    button: Option<AnyView>,
}

impl Line {
    pub fn new(label: impl Into<String>) -> Self {
        let label = label.into();
        Self { name: label.clone(), label, problem: RwSignal::default(), button: None }
    }

    pub fn within(self, whole: &str) -> Self {
        Self { name: format!("{whole} {}", self.name), ..self }
    }

    pub fn with_button(self, button: AnyView) -> Self {
        Self { button: Some(button), ..self }
    }

    /// Offers to go back to a default, while the value is another.
    pub fn with_default(self, bound: Bound, default: Json) -> Self {
        let default = StoredValue::new(default);
        let is_changed = move || !bound.read_only && *bound.value.read() != *default.read_value();
        self.with_reset(is_changed, move || bound.set.run(default.get_value()))
    }

    pub fn with_reset(
        self,
        is_changed: impl Fn() -> bool + Send + Sync + 'static,
        reset: impl Fn() + 'static,
    ) -> Self {
        let name = format!("Reset {}", self.name);
        let problem = self.problem;
        let press = move |_| {
            problem.set(None);
            reset();
        };
        let button = view! {
            <button
                class="quiet icon-only reset"
                aria-label=name
                title="Back to the default"
                disabled=move || !is_changed()
                on:click=press
            >
                {icon(icons::RESET)}
            </button>
        };
        self.with_button(button.into_any())
    }

    pub fn around(self, editor: AnyView) -> AnyView {
        let problem = move || {
            self.problem.get().map(|text| view! { <p class="error" role="alert">{widgets::prose(&text)}</p> })
        };
        view! {
            <div class="line">
                <span class="name">{self.label}</span>
                <div class="editor">{editor}</div>
                {self.button}
                {problem}
            </div>
        }
        .into_any()
    }
}

/// Gives a view a description: on hover, and in the status bar.
pub fn described(description: Option<String>, inner: AnyView) -> AnyView {
    let Some(description) = description else { return inner };
    let hint = StoredValue::new(description.clone());
    let show = move || app().hint.set(hint.try_get_value());
    let hide = || app().hint.set(None);
    on_cleanup(hide);
    view! {
        <div
            title=description
            on:pointerenter=move |_| show()
            on:focusin=move |_| show()
            on:pointerleave=move |_| hide()
            on:focusout=move |_| hide()
        >
            {inner}
        </div>
    }
    .into_any()
}

/// A value that is only shown. It can still be reached by keyboard, and copied.
pub fn reading(name: String, text: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    view! { <input type="text" class="reading" readonly aria-label=name prop:value=text /> }.into_any()
}
