//! Saving a view as a PNG or an animated GIF.

use std::sync::LazyLock;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::words::count;
use warpscope_protocol::debug::ExportPicture;
use warpscope_protocol::debug::export::{Animation, Export, FRAMES, Panel, RATES, SIDES};

use super::session::{here, is_assembly};
use crate::local_files;
use crate::run;
use crate::shell::{self, Slot};
use crate::state::{Tone, app};
use crate::widgets::{Dialog, icon_button, icons};

static ASKED: LazyLock<(RwSignal<bool>, RwSignal<Panel>)> =
    LazyLock::new(|| (RwSignal::default(), RwSignal::new(Panel::Arrows)));

pub fn button(what: &str, panel: impl Fn() -> Panel + 'static) -> AnyView {
    icon_button(icons::DOWNLOAD, format!("Export {what}"), move || {
        ASKED.1.set(untrack(&panel));
        ASKED.0.set(true);
    })
}

pub fn install() {
    LazyLock::force(&ASKED);
    shell::add(
        Slot::Overlay,
        11,
        || view! { <Dialog title="Export this view" open=ASKED.0>{form()}</Dialog> },
    );
}

fn number(label: &'static str, value: RwSignal<u64>, least: u64, most: u64) -> AnyView {
    let change = move |event| _ = event_target_value(&event).parse().map(|it| value.set(it));
    view! { <label>{label} <input type="number" required min=least max=most value=value.get_untracked() on:input=change /></label> }.into_any()
}

fn form() -> AnyView {
    let panel = ASKED.1.get_untracked();
    let (is_timeline, by_cycle) = match &panel {
        Panel::Chart(request) => (request.view.is_timeline(), request.by_cycle && untrack(is_assembly)),
        _ => (false, false),
    };
    let (now, length) = untrack(|| {
        here(|it| {
            it.standing.cycles.filter(|_| by_cycle).unwrap_or((it.standing.position, it.standing.length))
        })
    });
    let start = if now == length || by_cycle { 0 } else { now };
    let [width, height, rate, frames, from, to] =
        [800, 320, 10, 100, start, length.min(start + 99)].map(RwSignal::new);
    let (with_source, is_animated) = (RwSignal::new(false), StoredValue::new(false));
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let [width, height, rate, frames] = [width, height, rate, frames].map(|it| it.get_untracked() as u32);
        let stretch = (!is_timeline).then(|| from.get_untracked()..to.get_untracked() + 1);
        let export = Export {
            panels: with_source
                .get_untracked()
                .then_some(Panel::Source)
                .into_iter()
                .chain([panel.clone()])
                .collect(),
            size: [width, height],
            is_dark: untrack(crate::widgets::theme::is_dark),
            by_cycle,
            animation: is_animated.get_value().then_some(Animation {
                frames_per_second: rate,
                most_frames: frames,
                stretch,
            }),
        };
        ASKED.0.set(false);
        spawn_local(download(export));
    };
    let bounded = |label, value, range: std::ops::RangeInclusive<u32>| {
        number(label, value, (*range.start()).into(), (*range.end()).into())
    };
    let stretch = match (is_timeline, by_cycle) {
        (true, _) => {
            view! { <span class="dim">"The GIF plays the stretch of time that the timeline shows."</span> }
                .into_any()
        }
        (_, true) => (number("From cycle", from, 0, length), number("To cycle", to, 0, length)).into_any(),
        _ => (number("From step", from, 0, length), number("To step", to, 0, length)).into_any(),
    };
    view! {
        <form class="stack debug-form" on:submit=save>
            <div class="row">{bounded("Width", width, SIDES)} {bounded("Height", height, SIDES)}</div>
            <div class="row">{bounded("Frames a second", rate, RATES)} {bounded("Most frames", frames, FRAMES)}</div>
            <div class="row">{stretch}</div>
            <label class="row"><input type="checkbox" bind:checked=with_source /> "Show the source above it"</label>
            <div class="row">
                <span class="spacer"></span>
                <button on:click=move |_| is_animated.set_value(false)>"Save PNG"</button>
                <button class="primary" on:click=move |_| is_animated.set_value(true)>"Save GIF"</button>
            </div>
        </form>
    }
    .into_any()
}

async fn download(export: Export) {
    let main = app().project.read_untracked().files.first().map(|it| it.name.clone()).unwrap_or_default();
    let stem = main.rsplit_once('.').map_or(&*main, |it| it.0);
    let name = format!("{stem}.{}", if export.animation.is_some() { "gif" } else { "png" });
    match run::errand("Drawing", ExportPicture(export)).await {
        Ok(picture) => {
            local_files::download(&name, &picture.bytes);
            app().say(Tone::Good, format!("Saved {name}: {}", count(picture.frames.into(), "frame")));
        }
        Err(failure) => app().say_failure(&failure),
    }
}
