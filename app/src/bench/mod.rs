//! The benchmark dialog: this program, a sweep, two versions, and the suite.

mod actions;
mod charts;
mod settings;
mod table;

use leptos::prelude::*;
use warpscope_protocol::bench::Results;
use warpscope_protocol::run::Device;

use self::actions::{Bench, Mode};
use crate::local_files::download;
use crate::run;
use crate::shell::{self, Slot};
use crate::state::{Tone, app};
use crate::widgets::{Dialog, empty, icon, icons, prose};

pub fn install() {
    let bench = Bench::new();
    let is_open = RwSignal::new(false);
    shell::add(Slot::BarMiddle, 30, move || {
        view! { <button class="quiet" on:click=move |_| is_open.set(true)>{icon(icons::GAUGE)} "Benchmark"</button> }
    });
    shell::add(Slot::Overlay, 10, move || {
        view! { <Dialog title="Benchmark" open=is_open wide=true>{dialog(bench)}</Dialog> }
    });
}

fn dialog(bench: Bench) -> AnyView {
    let label = move || {
        let device = if run::state().device() == Device::Gpu { "GPU" } else { "simulator" };
        if bench.is_busy.get() { "Cancel".to_owned() } else { format!("Measure on the {device}") }
    };
    let start_or_cancel = move |_| {
        if bench.is_busy.get() {
            run::intend(run::Controller::stop);
        } else {
            bench.start();
        }
    };
    let problem = move || {
        bench
            .problem
            .get()
            .map(|problem| view! { <p class="error padded" role="alert">{prose(&problem)}</p> })
    };
    view! {
        <div class="bench">
            <div class="toolbar">
                <div class="segmented" role="radiogroup" aria-label="What to measure">
                    {Mode::ALL.map(|mode| mode_choice(bench, mode))}
                </div>
                <button class="primary" on:click=start_or_cancel>{label}</button>
                {move || progress(bench)}
                <span class="spacer"></span>
                {download_button(bench, "CSV", download_csv)}
                {download_button(bench, "JSON", download_json)}
            </div>
            {move || settings::view(bench)}
            {problem}
            {move || outcome(bench)}
        </div>
    }
    .into_any()
}

fn mode_choice(bench: Bench, mode: Mode) -> AnyView {
    view! {
        <label>
            <input
                type="radio"
                name="benchmark"
                disabled=bench.is_busy
                prop:checked=move || bench.mode.get() == mode
                on:change=move |_| bench.mode.set(mode)
            />
            {mode.title()}
        </label>
    }
    .into_any()
}

fn progress(bench: Bench) -> Option<AnyView> {
    // The worker may be busy with something else, such as an animation.
    if !bench.is_busy.get() {
        return None;
    }
    let job = run::state().busy.get()?;
    let bar = view! {
        <progress aria-label="Progress" max="1" value=bench.progress(job.fraction)></progress>
        <span class="dim">{job.text}</span>
    };
    Some(bar.into_any())
}

fn download_button(bench: Bench, label: &'static str, save: fn(&Results)) -> AnyView {
    view! {
        <button disabled=move || bench.results().0.is_empty() on:click=move |_| save(&bench.results())>
            {icon(icons::DOWNLOAD)} {label}
        </button>
    }
    .into_any()
}

fn download_csv(results: &Results) {
    match warpscope_data::save_rows(&results.to_rows()) {
        Ok(bytes) => download("benchmark.csv", &bytes),
        Err(error) => app().say(Tone::Error, format!("The results cannot be saved: {error}")),
    }
}

fn download_json(results: &Results) {
    download("benchmark.json", format!("{:#}\n", results.to_json()).as_bytes());
}

fn outcome(bench: Bench) -> AnyView {
    let mode = bench.mode.get();
    let results = bench.results();
    let Some(first) = results.0.first() else { return empty(mode.purpose()) };
    let software = first.is_software.then(|| {
        let barriers = (mode == Mode::Suite).then_some(" Barriers cost it dear, so naive kernels may win.");
        view! { <span class="warning">{icon(icons::WARNING)} " Software: it runs on the CPU, so these are not a GPU's times." {barriers}</span> }
    });
    let chart = match mode {
        Mode::Sweep => charts::sweep(&results),
        Mode::Compare => charts::comparison(&results),
        Mode::Program | Mode::Suite => charts::roofline(&results),
    };
    let stale = bench.change().map(|change| {
        view! { <p class="warning padded">{format!("{}, so these figures are not about it.", change.since_it_was("measured"))}</p> }
    });
    let is_stale = stale.is_some();
    view! {
        {stale}
        <p class="row padded">{icon(icons::CHIP)} <strong>{first.adapter.clone()}</strong> {software}</p>
        <div class="scroll" tabindex="0">{chart} {table::view(&results, is_stale)}</div>
    }
    .into_any()
}
