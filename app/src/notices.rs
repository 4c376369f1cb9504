//! Messages that stay under the bar until they are dismissed.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;

use crate::state::{Tone, tone_class};
use crate::widgets::{icon, icons, prose};

#[derive(Clone)]
struct Action {
    label: &'static str,
    act: Arc<dyn Fn() + Send + Sync>,
}

#[derive(Clone)]
pub struct Notice {
    topic: &'static str,
    tone: Tone,
    text: String,
    actions: Vec<Action>,
}

static NOTICES: LazyLock<RwSignal<Vec<Notice>>> = LazyLock::new(RwSignal::default);

pub fn install() {
    LazyLock::force(&NOTICES);
}

impl Notice {
    /// A notice replaces an earlier one on the same topic.
    pub fn new(topic: &'static str, tone: Tone, text: impl Into<String>) -> Self {
        Self { topic, tone, text: text.into(), actions: Vec::new() }
    }

    /// Adds a button, which also dismisses the notice.
    pub fn action(mut self, label: &'static str, act: impl Fn() + Send + Sync + 'static) -> Self {
        self.actions.push(Action { label, act: Arc::new(act) });
        self
    }
}

pub fn notify(notice: Notice) {
    dismiss(notice.topic);
    NOTICES.write().push(notice);
}

pub fn dismiss(topic: &str) {
    NOTICES.write().retain(|notice| notice.topic != topic);
}

pub fn view() -> AnyView {
    (move || NOTICES.get().into_iter().map(row).collect_view()).into_any()
}

fn row(Notice { topic, tone, text, actions }: Notice) -> impl IntoView {
    let button = |Action { label, act }| {
        let press = move |_| {
            dismiss(topic);
            act();
        };
        view! { <button on:click=press>{label}</button> }
    };
    view! {
        <div class=format!("notice {}", tone_class(tone)) role="alert">
            {icon(if matches!(tone, Tone::Warning | Tone::Error) { icons::WARNING } else { icons::INFO })}
            <span>{prose(&text)}</span>
            {actions.into_iter().map(button).collect_view()}
            <button class="quiet icon-only" aria-label="Dismiss" on:click=move |_| dismiss(topic)>
                {icon(icons::CLOSE)}
            </button>
        </div>
    }
}
