//! The toolbar and the sliders.

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_protocol::queues::{ExportTrace, MAX_QUEUES, PRESETS, Part, Ranks};

use super::source::{Settings, Source, describe_recorded};
use crate::engine;
use crate::local_files::{download, pick_files};
use crate::state::app;
use crate::widgets::{icon, icons, prose};

const BLOCK_COUNTS: [u32; 16] = [1, 2, 3, 4, 6, 8, 13, 16, 26, 32, 52, 104, 208, 512, 1056, 2112];

pub fn toolbar(settings: Settings) -> AnyView {
    let sources =
        [(Source::Ranks, "Ranks"), (Source::Script, "This program"), (Source::File, "Workload file")];
    let is_empty = Memo::new(move |_| settings.workload().is_err());
    view! {
        <div class="toolbar">
            <div class="segmented" role="radiogroup" aria-label="Workload">
                {sources.map(|(source, label)| source_choice(settings, source, label))}
            </div>
            {device_menu(settings)}
            <span class="dim caveat">"A model, not a measurement: WebGPU has one queue."</span>
            <span class="spacer"></span>
            <button class="quiet" title="Open workload" on:click=move |_| open_workload(settings)>
                {icon(icons::UPLOAD)} <span>"Open workload"</span>
            </button>
            <button class="quiet" title="Save workload" disabled=is_empty on:click=move |_| save_workload(settings)>
                {icon(icons::DOWNLOAD)} <span>"Save workload"</span>
            </button>
            <button class="quiet" disabled=is_empty title="Export trace, for Perfetto" on:click=move |_| export_trace(settings)>
                {icon(icons::COLUMNS)} <span>"Export trace"</span>
            </button>
            {move || (settings.source.get() == Source::Script).then(|| part_of_the_run(settings.part))}
        </div>
    }
    .into_any()
}

fn source_choice(settings: Settings, source: Source, label: &'static str) -> AnyView {
    let has_nothing_to_queue = || app().language_can(|can| !can.has_dispatches);
    view! {
        <label>
            <input
                type="radio"
                name="workload"
                disabled=move || source == Source::Script && has_nothing_to_queue()
                prop:checked=move || settings.source.get() == source
                on:change=move |_| settings.source.set(source)
            />
            {label}
        </label>
    }
    .into_any()
}

fn device_menu(settings: Settings) -> AnyView {
    // `None` for a device that a file describes.
    let chosen = move || {
        PRESETS.iter().find(|preset| preset.device == settings.device.get()).map(|preset| preset.name)
    };
    let choose = move |name: String| {
        if let Some(preset) = PRESETS.iter().find(|preset| preset.name == name) {
            settings.device.set(preset.device);
            settings.queues.set(preset.queues);
        }
    };
    let options = PRESETS.map(|preset| {
        view! { <option value=preset.name prop:selected=move || chosen() == Some(preset.name)>{preset.title}</option> }
    });
    view! {
        <select aria-label="Modelled device" on:change:target=move |event| choose(event.target().value())>
            {options}
            <option value="" hidden prop:selected=move || chosen().is_none()>"The file's device"</option>
        </select>
    }
    .into_any()
}

fn open_workload(settings: Settings) {
    pick_files(".json", false, move |files| {
        for (name, bytes) in files {
            settings.open_file(name, &bytes);
        }
    });
}

fn save_workload(settings: Settings) {
    if let Ok(workload) = settings.workload() {
        download("workload.json", workload.to_file().as_bytes());
    }
}

fn export_trace(settings: Settings) {
    let Ok(workload) = settings.workload() else { return };
    spawn_local(async move {
        match engine::ask(ExportTrace(workload)).await {
            Ok(trace) => download("queues-trace.json", trace.as_bytes()),
            Err(failure) => app().say_failure(&failure),
        }
    });
}

/// A slider over some values, in rising order.
fn slider(label: &'static str, values: Vec<u32>, value: Signal<u32>, set: impl Fn(u32) + 'static) -> AnyView {
    let last = values.len() - 1;
    let values = StoredValue::new(values);
    let slide = move |place: f64| {
        let chosen = values.read_value().get(place as usize).copied();
        if let Some(chosen) = chosen {
            set(chosen);
        }
    };
    view! {
        <label class="slider">
            <span>{label}</span>
            <b aria-hidden="true">{value}</b>
            <input
                type="range"
                min="0"
                max=last
                aria-valuetext=value
                prop:value=move || values.read_value().partition_point(|&stop| stop < value.get())
                on:input:target=move |event| slide(event.target().value_as_number())
            />
        </label>
    }
    .into_any()
}

fn part_of_the_run(chosen: RwSignal<Part>) -> AnyView {
    const PARTS: [(Part, &str); 2] = [(Part::Latest, "The latest work"), (Part::Whole, "The whole run")];
    let option = move |(part, label): (Part, &'static str)| view! { <option selected=chosen.get_untracked() == part>{label}</option> };
    let choose = move |label: String| {
        if let Some((part, _)) = PARTS.iter().find(|(_, known)| *known == label) {
            chosen.set(*part);
        }
    };
    view! {
        <div class="row part">
            <select aria-label="Part of the run" on:change:target=move |event| choose(event.target().value())>{PARTS.map(option)}</select>
            <span>{|| describe_recorded().as_deref().map(prose)}</span>
        </div>
    }
    .into_any()
}

pub fn sliders(settings: Settings) -> AnyView {
    let Settings { queues, source, .. } = settings;
    view! {
        {slider("Queues", (1..=MAX_QUEUES).collect(), queues.into(), move |value| queues.set(value))}
        {move || (source.get() == Source::Ranks).then(|| rank_sliders(settings))}
    }
    .into_any()
}

fn rank_sliders(Settings { ranks, device, .. }: Settings) -> AnyView {
    let field_slider = move |label, values, get: fn(Ranks) -> u32, set: fn(&mut Ranks, u32)| {
        let value = Signal::derive(move || get(ranks.get()));
        slider(label, values, value, move |value| ranks.update(|ranks| set(ranks, value)))
    };
    let resident_blocks = move || {
        let device = device.get();
        device.sms * device.blocks_per_sm.min(device.threads_per_sm / ranks.get().threads)
    };
    view! {
        {field_slider("Ranks", (1..=64).collect(), |ranks| ranks.ranks.into(), |ranks, value| ranks.ranks = value as u8)}
        {field_slider("Kernels a rank", (1..=16).collect(), |ranks| ranks.kernels.into(), |ranks, value| ranks.kernels = value as u8)}
        {field_slider("Kernel size, in blocks", BLOCK_COUNTS.into(), |ranks| ranks.blocks, |ranks, value| ranks.blocks = value)}
        <p class="dim">
            "Each rank launches its kernels on a stream of its own. This device holds " {resident_blocks}
            " of their blocks at once; kernels that large gain nothing from more queues."
        </p>
    }
    .into_any()
}
