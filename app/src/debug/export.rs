//! Saving a view as a PNG or an animated GIF.

use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::words::count;
use warpscope_protocol::debug::ExportPicture;
use warpscope_protocol::debug::export::{Animation, Export, FRAMES, Panel, RATES, SIDES};

use super::session::{has_cycles, here};
use crate::local_files;
use crate::run;
use crate::shell::{self, Slot};
use crate::state::{Tone, app};
use crate::widgets::{Dialog, icon_button, icons, theme, whole_number};

/// The dialog, and the view that it is for.
struct Asked {
    is_open: RwSignal<bool>,
    panel: RwSignal<Panel>,
}

static ASKED: LazyLock<Asked> =
    LazyLock::new(|| Asked { is_open: RwSignal::default(), panel: RwSignal::new(Panel::Arrows) });

pub fn button(what: &str, panel: impl Fn() -> Panel + 'static) -> AnyView {
    icon_button(icons::DOWNLOAD, format!("Export {what}"), move || {
        ASKED.panel.set(untrack(&panel));
        ASKED.is_open.set(true);
    })
}

pub fn install() {
    LazyLock::force(&ASKED);
    shell::add(
        Slot::Overlay,
        11,
        || view! { <Dialog title="Export this view" open=ASKED.is_open>{form()}</Dialog> },
    );
}

fn bounded(label: &'static str, value: RwSignal<u64>, range: RangeInclusive<u32>) -> AnyView {
    whole_number(label, value, (*range.start()).into(), (*range.end()).into())
}

/// The part of the run that a GIF plays.
#[derive(Clone, Copy)]
struct Stretch {
    by_cycle: bool,
    /// A timeline plays what it shows, so the user has no ends to choose.
    is_of_timeline: bool,
    from: RwSignal<u64>,
    to: RwSignal<u64>,
    length: u64,
}

impl Stretch {
    /// A hundred turns from where the user stands, or else the first hundred turns or cycles.
    fn new(panel: &Panel) -> Self {
        let request = if let Panel::Chart(request) = panel { Some(request) } else { None };
        let by_cycle = request.is_some_and(|request| request.by_cycle) && untrack(has_cycles);
        let (start, length) = untrack(|| {
            here(|here| match here.point.length_in_cycles {
                Some(cycles) if by_cycle => (0, cycles),
                _ if here.point.position == here.point.length => (0, here.point.length),
                _ => (here.point.position, here.point.length),
            })
        });
        Self {
            by_cycle,
            is_of_timeline: request.is_some_and(|request| request.view.is_timeline()),
            from: RwSignal::new(start),
            to: RwSignal::new(length.min(start + 99)),
            length,
        }
    }

    fn chosen(self) -> Option<Range<u64>> {
        if self.is_of_timeline { None } else { Some(self.from.get_untracked()..self.to.get_untracked() + 1) }
    }

    fn fields(self) -> AnyView {
        if self.is_of_timeline {
            return view! { <span class="dim">"The GIF plays the stretch of time that the timeline shows."</span> }
                .into_any();
        }
        let [from, to] = if self.by_cycle { ["From cycle", "To cycle"] } else { ["From step", "To step"] };
        (whole_number(from, self.from, 0, self.length), whole_number(to, self.to, 0, self.length)).into_any()
    }
}

fn form() -> AnyView {
    let panel = ASKED.panel.get_untracked();
    let stretch = Stretch::new(&panel);
    let width = RwSignal::new(800);
    let height = RwSignal::new(320);
    let rate = RwSignal::new(10);
    let frames = RwSignal::new(100);
    let with_source = RwSignal::new(false);
    // Both buttons submit the form, so that the browser checks its fields first.
    let is_animated = StoredValue::new(false);

    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let read = |field: RwSignal<u64>| field.get_untracked() as u32;
        let mut panels = vec![panel.clone()];
        if with_source.get_untracked() {
            panels.insert(0, Panel::Source);
        }
        let animation =
            Animation { frames_per_second: read(rate), most_frames: read(frames), stretch: stretch.chosen() };
        let export = Export {
            panels,
            size: [read(width), read(height)],
            is_dark: untrack(theme::is_dark),
            by_cycle: stretch.by_cycle,
            animation: is_animated.get_value().then_some(animation),
        };
        ASKED.is_open.set(false);
        spawn_local(download(export));
    };
    view! {
        <form class="stack labels-above" on:submit=save>
            <div class="row">{bounded("Width", width, SIDES)} {bounded("Height", height, SIDES)}</div>
            <div class="row">{bounded("Frames a second", rate, RATES)} {bounded("Most frames", frames, FRAMES)}</div>
            <div class="row">{stretch.fields()}</div>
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
    let main = app().project.read_untracked().files.first().map(|file| file.name.clone()).unwrap_or_default();
    let stem = main.rsplit_once('.').map_or(&*main, |(stem, _)| stem);
    let name = format!("{stem}.{}", if export.animation.is_some() { "gif" } else { "png" });
    match run::errand("Drawing", ExportPicture(export)).await {
        Ok(picture) => {
            local_files::download(&name, &picture.bytes);
            app().say(Tone::Good, format!("Saved {name}: {}", count(picture.frames.into(), "frame")));
        }
        Err(failure) => app().say_failure(&failure),
    }
}
