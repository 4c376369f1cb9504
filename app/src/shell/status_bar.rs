//! The line at the bottom: what last happened, the job under way, and a hint on what is under the pointer.

use leptos::prelude::*;

use super::slots::{Slot, slot};
use crate::run;
use crate::state::{Status, Tone, app, tone_class};

pub fn view() -> AnyView {
    let status = Memo::new(|_| status());
    let text = move || status.get().text;
    view! {
        <footer class="page-status">
            <span role="status" class=move || tone_class(status.read().tone) title=text>{text}</span>
            {job}
            <span class="hint">{|| app().hint.get()}</span>
            {slot(Slot::StatusBar)}
        </footer>
    }
    .into_any()
}

fn status() -> Status {
    match run::state().busy.get() {
        Some(job) if job.is_frame => Status::new(Tone::Plain, "Running…"),
        _ => app().status.read().at(run::state().now.get()),
    }
}

fn job() -> Option<impl IntoView> {
    let job = run::state().busy.get()?;
    Some(view! {
        <span class="job">
            <progress aria-label="Progress" value=job.fraction></progress>
            {job.text}
        </span>
    })
}
