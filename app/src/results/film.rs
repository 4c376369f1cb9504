//! File, Save the animation as a GIF.

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::words::{count, duration, grouped};
use warpscope_protocol::results::{Film, Filmed, Picture};

use super::{has_run, title};
use crate::forms::units;
use crate::run::{self, Controller};
use crate::shell::{self, Command, Menu, Slot};
use crate::state::{Tone, app};
use crate::widgets::{Dialog, icon_button, icons, whole_number};
use crate::{local_files, pictures};

const TITLE: &str = "Save the animation as a GIF";
/// Of a run that has played fewer.
const USUAL_FRAMES: u64 = 120;
/// Of a longer run, about so many frames are kept unless the user says otherwise.
const USUAL_KEPT: u64 = 200;

pub fn install() {
    let is_open = RwSignal::new(false);
    let open = move || {
        run::intend(Controller::pause);
        is_open.set(true);
    };
    Command::new("Save the animation as a GIF…", open)
        .menu(Menu::File)
        .enabled(|| has_run() && pictures::can_play() && pictures::has_any())
        .add();
    shell::add(Slot::PictureTools, 0, move || icon_button(icons::DOWNLOAD, TITLE, open));
    shell::add(Slot::Overlay, 0, move || view! { <Dialog title=TITLE open=is_open>{form(is_open)}</Dialog> });
}

fn frames_played() -> u64 {
    run::state().report().map_or(0, |report| report.frames.into())
}

fn name_of(picture: &Picture) -> String {
    match picture {
        Picture::Scene(_) => "Scene".into(),
        Picture::Figure(figure) => figure.label.clone(),
    }
}

fn form(is_open: RwSignal<bool>) -> AnyView {
    let choices = untrack(pictures::all);
    let options = choices
        .iter()
        .enumerate()
        .map(|(index, picture)| view! { <option value=index>{name_of(picture)}</option> });
    let options = options.collect_view();
    let chosen = RwSignal::new(0);

    let first = RwSignal::new(1);
    let last = RwSignal::new(untrack(frames_played).max(USUAL_FRAMES));
    let every = RwSignal::new(last.get_untracked().div_ceil(USUAL_KEPT).max(2));
    let rate = RwSignal::new(30);
    let kept = move || Some(last.get().checked_sub(first.get())?.checked_div(every.get())? + 1);
    let is_possible = move || kept().is_some_and(|kept| kept <= Film::MOST_KEPT.into());
    let summary = move || match kept() {
        None => "That keeps no frame.".into(),
        Some(kept) if !is_possible() => {
            format!(
                "That keeps {} frames, and the limit is {}.",
                grouped(kept),
                grouped(Film::MOST_KEPT.into())
            )
        }
        Some(kept) => {
            let mut text = format!(
                "{}, for {}. ",
                count(kept, "frame"),
                duration(kept as f64 / rate.get().max(1) as f64)
            );
            text += "The run is played again as you played it";
            if last.get() > frames_played() {
                text += &format!(", and after frame {} with no input", grouped(frames_played()));
            }
            text + "."
        }
    };

    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let Some(picture) = choices.get(chosen.get_untracked()).cloned() else { return };
        let [first, last, every, frames_per_second] =
            [first, last, every, rate].map(|field| field.get_untracked() as u32);
        is_open.set(false);
        spawn_local(download(Film {
            picture,
            frames: first..=last,
            every,
            frames_per_second,
            units: untrack(units::system),
        }));
    };
    let most = u32::MAX.into();
    view! {
        <form class="stack labels-above" on:submit=save>
            <label>
                "Picture"
                <select on:change=move |event| chosen.set(event_target_value(&event).parse().unwrap_or(0))>{options}</select>
            </label>
            <div class="row">{whole_number("From frame", first, 0, most)} {whole_number("To frame", last, 0, most)}</div>
            <div class="row">
                {whole_number("Keep one frame in", every, 1, most)}
                {whole_number("Frames a second", rate, 1, (*Film::RATES.end()).into())}
            </div>
            <span class="dim">{summary}</span>
            <div class="row">
                <span class="spacer"></span>
                <button class="primary" disabled=move || !is_possible()>"Save GIF"</button>
            </div>
        </form>
    }
    .into_any()
}

async fn download(question: Film) {
    let name = format!("{}.gif", title());
    match run::errand("Making the GIF", question).await {
        Ok(Filmed { gif, frames, fault }) => {
            local_files::download(&name, &gif);
            let saved = format!("Saved {name}: {}", count(frames.into(), "frame"));
            match fault {
                Some(fault) => app().say(Tone::Warning, format!("{saved}, since then {fault}")),
                None => app().say(Tone::Good, saved),
            }
        }
        Err(failure) => app().say_failure(&failure),
    }
}
