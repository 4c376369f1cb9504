//! The benchmark dialog: this program, a sweep, two versions, and the suite.

mod actions;
mod charts;
mod table;

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_protocol::bench::{GROUP_SIZE, Parameters, Workloads};
use warpscope_protocol::run::Device;

use self::actions::{Bench, Mode};
use crate::local_files::download;
use crate::shell::{self, Slot};
use crate::state::app;
use crate::widgets::{Dialog, empty, icon, icons, prose};
use crate::{engine, run};

pub fn install() {
    let (bench, is_open) = (Bench::new(), RwSignal::new(false));
    shell::add(Slot::BarMiddle, 30, move || {
        view! { <button class="quiet" on:click=move |_| is_open.set(true)>{icon(icons::GAUGE)} "Benchmark"</button> }
    });
    shell::add(Slot::Overlay, 10, move || {
        view! { <Dialog title="Benchmark" open=is_open wide=true>{dialog(bench)}</Dialog> }
    });
}

fn dialog(bench: Bench) -> AnyView {
    let choice = move |mode: Mode| {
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
    };
    let save = move |ending: &'static str| {
        let press = move |_| {
            let results = bench.results();
            let bytes = match ending {
                "csv" => warpscope_data::save_rows(&results.to_rows()).unwrap_or_default(),
                _ => format!("{:#}\n", results.to_json()).into_bytes(),
            };
            download(&format!("benchmark.{ending}"), &bytes);
        };
        let label = ending.to_uppercase();
        view! { <button disabled=move || bench.results().0.is_empty() on:click=press>{icon(icons::DOWNLOAD)} {label}</button> }
    };
    let start = move || {
        let device = if run::state().device() == Device::Gpu { "GPU" } else { "simulator" };
        if bench.is_busy.get() { "Cancel".to_owned() } else { format!("Measure on the {device}") }
    };
    let progress = move || {
        run::state().busy.get().filter(|_| bench.is_busy.get()).map(|job| {
            view! { <progress aria-label="Progress" max="1" value=bench.progress(job.fraction)></progress><span class="dim">{job.text}</span> }
        })
    };
    view! {
        <div class="bench">
            <div class="toolbar">
                <div class="segmented" role="radiogroup" aria-label="What to measure">{Mode::ALL.map(choice)}</div>
                <button class="primary" on:click=move |_| if bench.is_busy.get() { run::intend(run::Controller::stop) } else { bench.start() }>{start}</button>
                {progress}
                <span class="spacer"></span>
                {save("csv")}
                {save("json")}
            </div>
            {move || settings(bench)}
            {move || bench.problem.get().map(|problem| view! { <p class="error padded" role="alert">{prose(&problem)}</p> })}
            {move || outcome(bench)}
        </div>
    }
    .into_any()
}

fn settings(bench: Bench) -> AnyView {
    match bench.mode.get() {
        Mode::Sweep => {
            let known = engine::watch(|| {
                Some(Parameters(Arc::unwrap_or_clone(app().project_to_run.get_untracked())))
            });
            let options = move || {
                let names =
                    known.get().and_then(|it| it.ok()).map_or(vec![GROUP_SIZE.into()], |it| it.to_vec());
                if !names.contains(&bench.parameter.read_untracked()) {
                    bench.parameter.set(names.first().cloned().unwrap_or_default());
                }
                let option = |name: String| view! { <option selected=name == *bench.parameter.read_untracked()>{name.clone()}</option> };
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
        Mode::Compare => {
            let advice = move || match &*bench.baseline.read() {
                Some(_) => {
                    "Version A is kept. Close this, edit the code or the controls, and measure: both are timed in turns."
                }
                None => "Keep the program as it is now, then change it and measure both.",
            };
            view! {
                <div class="toolbar">
                    <button on:click=move |_| bench.baseline.set(Some(app().project_to_run.get_untracked()))>"Keep this version as A"</button>
                    <span class="dim">{advice}</span>
                </div>
                <div class="toolbar">
                    <label class="row">"They must agree in" <input type="text" size="30" placeholder="all of A's outputs" bind:value=bench.compared /></label>
                </div>
            }
            .into_any()
        }
        Mode::Program => view! {
            <div class="toolbar">
                <span class="dim">"For its place on the roofline, count what one run must do:"</span>
                <label class="row">"Operations" <input type="text" size="12" bind:value=bench.operations /></label>
                <label class="row">"Bytes" <input type="text" size="16" placeholder="its buffers' size" bind:value=bench.bytes /></label>
            </div>
        }
        .into_any(),
        Mode::Suite => workloads(bench),
    }
}

fn workloads(bench: Bench) -> AnyView {
    let names = engine::watch(|| Some(Workloads));
    let choice = move |name: &String| {
        let (is_ticked, key) = (!bench.left_out.read_untracked().contains(name), name.clone());
        let tick = move |event| {
            let mut left_out = bench.left_out.write();
            if event_target_checked(&event) {
                left_out.remove(&key)
            } else {
                left_out.insert(key.clone())
            };
        };
        view! { <label class="row"><input type="checkbox" checked=is_ticked disabled=bench.is_busy on:change=tick /> {name.clone()}</label> }
    };
    let choices = move || Some(names.get()?.ok()?.iter().map(choice).collect_view());
    view! { <div class="toolbar workloads" role="group" aria-label="Workloads">{choices}</div> }.into_any()
}

fn outcome(bench: Bench) -> AnyView {
    let (mode, results) = (bench.mode.get(), bench.results());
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
