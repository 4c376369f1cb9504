//! The toolbar and the sliders.

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::source::Language;
use warpscope_protocol::queues::{ExportTrace, MAX_QUEUES, PRESETS, Part, Ranks};

use super::source::{Settings, Source, describe_recorded};
use crate::engine;
use crate::local_files::{download, pick_files};
use crate::state::app;
use crate::widgets::{icon, icons, prose};

const BLOCK_COUNTS: [u32; 16] = [1, 2, 3, 4, 6, 8, 13, 16, 26, 32, 52, 104, 208, 512, 1056, 2112];

pub fn toolbar(settings: Settings) -> AnyView {
    let source = move |(source, label): (Source, &'static str)| {
        view! {
            <label>
                <input
                    type="radio"
                    name="workload"
                    disabled=move || source == Source::Script && app().language.get() == Some(Language::Tgpu)
                    prop:checked=move || settings.source.get() == source
                    on:change=move |_| settings.source.set(source)
                />
                {label}
            </label>
        }
    };
    let preset =
        move || PRESETS.iter().find(|it| it.device == settings.device.get()).map_or("", |it| it.name);
    let choose = move |name: String| {
        if let Some(preset) = PRESETS.iter().find(|it| it.name == name) {
            settings.device.set(preset.device);
            settings.queues.set(preset.queues);
        }
    };
    let open = move |_| {
        pick_files(".json", false, move |files| {
            files.into_iter().for_each(|(name, bytes)| settings.open_file(name, &bytes))
        });
    };
    let save =
        move |_| _ = settings.workload().inspect(|it| download("workload.json", it.to_file().as_bytes()));
    let export = move |_| {
        let Ok(workload) = settings.workload() else { return };
        spawn_local(async move {
            match engine::ask(ExportTrace(workload)).await {
                Ok(trace) => download("queues-trace.json", trace.as_bytes()),
                Err(failure) => app().say_failure(&failure),
            }
        });
    };
    let is_empty = Memo::new(move |_| settings.workload().is_err());
    view! {
        <div class="toolbar">
            <div class="segmented" role="radiogroup" aria-label="Workload">
                {[(Source::Ranks, "Ranks"), (Source::Script, "This program"), (Source::File, "Workload file")].map(source)}
            </div>
            <select aria-label="Modelled device" on:change:target=move |event| choose(event.target().value())>
                {PRESETS.map(|it| view! { <option value=it.name prop:selected=move || preset() == it.name>{it.title}</option> })}
                <option value="" hidden prop:selected=move || preset().is_empty()>"The file's device"</option>
            </select>
            <span class="dim caveat">"A model, not a measurement: WebGPU has one queue."</span>
            <span class="spacer"></span>
            <button class="quiet" title="Open workload" on:click=open>{icon(icons::UPLOAD)} <span>"Open workload"</span></button>
            <button class="quiet" title="Save workload" disabled=is_empty on:click=save>{icon(icons::DOWNLOAD)} <span>"Save workload"</span></button>
            <button class="quiet" disabled=is_empty title="Export trace, for Perfetto" on:click=export>
                {icon(icons::COLUMNS)} <span>"Export trace"</span>
            </button>
            {move || (settings.source.get() == Source::Script).then(|| part_of_the_run(settings.part))}
        </div>
    }
    .into_any()
}

/// A slider over some values, in rising order.
fn slider(label: &'static str, values: Vec<u32>, value: Signal<u32>, set: impl Fn(u32) + 'static) -> AnyView {
    let (last, values) = (values.len() - 1, StoredValue::new(values));
    let slide = move |place: f64| values.read_value().get(place as usize).copied().into_iter().for_each(&set);
    view! {
        <label class="slider">
            <span>{label}</span>
            <b aria-hidden="true">{value}</b>
            <input
                type="range"
                min="0"
                max=last
                aria-valuetext=value
                prop:value=move || values.read_value().partition_point(|&it| it < value.get())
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
        PARTS.iter().filter(|(_, known)| *known == label).for_each(|(part, _)| chosen.set(*part))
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
    let Settings { ranks, queues, source, device, .. } = settings;
    let of_ranks = move |label, values, get: fn(Ranks) -> u32, set: fn(&mut Ranks, u32)| {
        slider(label, values, Signal::derive(move || get(ranks.get())), move |value| {
            ranks.update(|it| set(it, value))
        })
    };
    let rank_sliders = move || {
        (source.get() == Source::Ranks).then(|| {
            let capacity = move || {
                let device = device.get();
                device.sms * device.blocks_per_sm.min(device.threads_per_sm / ranks.get().threads)
            };
            view! {
                {of_ranks("Ranks", (1..=64).collect(), |it| it.ranks.into(), |it, value| it.ranks = value as u8)}
                {of_ranks("Kernels a rank", (1..=16).collect(), |it| it.kernels.into(), |it, value| it.kernels = value as u8)}
                {of_ranks("Kernel size, in blocks", BLOCK_COUNTS.into(), |it| it.blocks, |it, value| it.blocks = value)}
                <p class="dim">
                    "Each rank launches its kernels on a stream of its own. This device holds " {capacity}
                    " of their blocks at once; kernels that large gain nothing from more queues."
                </p>
            }
        })
    };
    (
        slider("Queues", (1..=MAX_QUEUES).collect(), queues.into(), move |value| queues.set(value)),
        rank_sliders,
    )
        .into_any()
}
