//! The list of Warpscope's own exercises.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_protocol::lessons::{Course, Exercise};

use super::current::{Lesson, OPEN};
use super::{opening, progress};
use crate::engine;
use crate::local_files;
use crate::shell::{self, Command, Slot};
use crate::widgets::{Dialog, icon, icons};

/// Fetched when first needed.
static LESSONS: LazyLock<RwSignal<Vec<Lesson>>> = LazyLock::new(RwSignal::default);

pub fn install() {
    LazyLock::force(&LESSONS);
    let is_open = RwSignal::new(false);
    Effect::new(move || {
        if (is_open.get() || OPEN.read().is_some()) && LESSONS.read_untracked().is_empty() {
            spawn_local(async {
                let files = engine::ask(Course).await.unwrap_or_default();
                let lesson =
                    |text: String| Exercise::parse(&text).ok().map(|exercise| Arc::new((text, exercise)));
                LESSONS.set(files.into_iter().filter_map(|file| lesson(file.text)).collect());
            });
        }
    });
    Command::new("Lessons", move || is_open.set(true)).add();
    shell::add(Slot::BarLeft, 20, move || {
        view! { <button class="quiet" title="A course of short exercises" on:click=move |_| is_open.set(true)>{icon(icons::BOOK)} "Lessons"</button> }
    });
    shell::add(
        Slot::Overlay,
        20,
        move || view! { <Dialog title="Lessons" open=is_open>{list(is_open)}</Dialog> },
    );
}

/// The exercise's number in the course, and the file of the one after it.
pub fn place(exercise: &Exercise) -> Option<(usize, Option<String>)> {
    let lessons = LESSONS.read();
    let index =
        lessons.iter().position(|it| it.1.title == exercise.title && it.1.starter == exercise.starter)?;
    Some((index + 1, lessons.get(index + 1).map(|next| next.0.clone())))
}

fn list(is_open: RwSignal<bool>) -> AnyView {
    let item = move |(index, lesson): (usize, Lesson)| {
        let (title, is_done) = (lesson.1.title.clone(), progress::has_passed(&lesson.1));
        let mark = match is_done {
            true => view! { <span role="img" aria-label="Passed:">{icon(icons::CHECK)}</span> }.into_any(),
            false => view! { <span aria-hidden="true">{index + 1}</span> }.into_any(),
        };
        let choose = move |_| {
            is_open.set(false);
            opening::open(&lesson.0);
        };
        view! { <li class:is-done=is_done><button on:click=choose><span class="number">{mark}</span> {title}</button></li> }
    };
    let tally = || {
        let lessons = LESSONS.read();
        format!(
            "{} of {} passed.",
            lessons.iter().filter(|it| progress::has_passed(&it.1)).count(),
            lessons.len()
        )
    };
    let pick = move |_| {
        local_files::pick_files(".md", false, move |files| {
            is_open.set(false);
            files.iter().for_each(|(name, bytes)| opening::open_file(name, bytes));
        });
    };
    view! {
        <p>"Short exercises, from one thread to streams. They need no GPU. " <b>{tally}</b></p>
        <ol class="course">{move || LESSONS.get().into_iter().enumerate().map(item).collect_view()}</ol>
        <p class="dim">
            "Teaching? Write your own exercise as a Markdown file, as the manual shows, and "
            <button class="link" on:click=pick>"open it here"</button> " to get a link for your class."
        </p>
    }
    .into_any()
}
