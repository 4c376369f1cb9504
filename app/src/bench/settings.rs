//! The row of settings that each mode of the dialog has.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_protocol::bench::{GROUP_SIZE, Parameters, Workloads};

use super::actions::{Bench, Mode};
use crate::engine;
use crate::state::app;

pub fn view(bench: Bench) -> AnyView {
    match bench.mode.get() {
        Mode::Program => counts(bench),
        Mode::Sweep => sweep(bench),
        Mode::Compare => versions(bench),
        Mode::Suite => workloads(bench),
    }
}

fn counts(bench: Bench) -> AnyView {
    view! {
        <div class="toolbar">
            <span class="dim">"For its place on the roofline, count what one run must do:"</span>
            <label class="row">"Operations" <input type="text" size="12" bind:value=bench.operations /></label>
            <label class="row">"Bytes" <input type="text" size="16" placeholder="its buffers' size" bind:value=bench.bytes /></label>
        </div>
    }
    .into_any()
}

fn sweep(bench: Bench) -> AnyView {
    // The program cannot change while the dialog covers it.
    let parameters =
        engine::watch(|| Some(Parameters(Arc::unwrap_or_clone(app().project_to_run.get_untracked()))));
    let option = move |name: String| {
        let is_chosen = name == *bench.parameter.read_untracked();
        view! { <option selected=is_chosen>{name}</option> }
    };
    let options = move || {
        let names = match parameters.get() {
            Some(Ok(names)) => names.to_vec(),
            _ => vec![GROUP_SIZE.into()],
        };
        // What was chosen may be another program's.
        if !names.contains(&bench.parameter.read_untracked()) {
            bench.parameter.set(names.first().cloned().unwrap_or_default());
        }
        names.into_iter().map(option).collect_view()
    };
    view! {
        <div class="toolbar">
            <label class="row">"Vary" <select on:change:target=move |event| bench.parameter.set(event.target().value())>{options}</select></label>
            <label class="row">"over the values" <input type="text" size="40" bind:value=bench.values /></label>
        </div>
    }
    .into_any()
}

fn versions(bench: Bench) -> AnyView {
    let keep = move |_| bench.baseline.set(Some(app().project_to_run.get_untracked()));
    let advice = move || {
        if bench.baseline.read().is_some() {
            "Version A is kept. Close this, edit the code or the controls, and measure: both are timed in turns."
        } else {
            "Keep the program as it is now, then change it and measure both."
        }
    };
    view! {
        <div class="toolbar">
            <button on:click=keep>"Keep this version as A"</button>
            <span class="dim">{advice}</span>
        </div>
        <div class="toolbar">
            <label class="row">"They must agree in" <input type="text" size="30" placeholder="all of A's outputs" bind:value=bench.compared /></label>
        </div>
    }
    .into_any()
}

fn workloads(bench: Bench) -> AnyView {
    let names = engine::watch(|| Some(Workloads));
    let checkboxes = move || {
        let names = names.get()?.ok()?;
        Some(names.iter().map(|name| workload_checkbox(bench, name.clone())).collect_view())
    };
    view! { <div class="toolbar workloads" role="group" aria-label="Workloads">{checkboxes}</div> }.into_any()
}

fn workload_checkbox(bench: Bench, name: String) -> AnyView {
    let is_checked = !bench.left_out.read_untracked().contains(&name);
    let label = name.clone();
    let toggle = move |event| {
        if event_target_checked(&event) {
            bench.left_out.write().remove(&name);
        } else {
            bench.left_out.write().insert(name.clone());
        }
    };
    view! { <label class="row"><input type="checkbox" checked=is_checked disabled=bench.is_busy on:change=toggle /> {label}</label> }
        .into_any()
}
