//! The dialog that sets after how many steps a run ends.

use leptos::prelude::*;
use warpscope_base::limits::DEFAULT_MAX_STEPS;

use crate::shell::{self, Command, Menu, Slot};
use crate::state::app;
use crate::widgets::{Dialog, grouped};

const NO_LIMIT: u64 = u64::MAX;

pub fn install() {
    let is_open = RwSignal::new(false);
    Command::new("Step limit…", move || is_open.set(true)).menu(Menu::Tools).add();
    shell::add(Slot::Overlay, 0, move || {
        view! {
            <Dialog title="Step limit" open=is_open>
                <p>"A step is one statement run by one thread, on the CPU or in the simulator. A run ends at its limit."</p>
                {[1_000_000, 100_000_000, DEFAULT_MAX_STEPS, NO_LIMIT].map(choice)}
            </Dialog>
        }
    });
}

fn choice(steps: u64) -> AnyView {
    let label = if steps == NO_LIMIT { "No limit".into() } else { format!("{} steps", grouped(steps)) };
    let is_chosen = app().max_steps.get_untracked().unwrap_or(DEFAULT_MAX_STEPS) == steps;
    let choose = move |_| app().max_steps.set(if steps == DEFAULT_MAX_STEPS { None } else { Some(steps) });
    view! {
        <label class="row">
            <input type="radio" name="steps" checked=is_chosen on:change=choose />
            {label}
        </label>
    }
    .into_any()
}
