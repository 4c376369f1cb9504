//! The list of Warpscope's own exercises.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::invariant::OrBroken;
use warpscope_protocol::lessons::{Course, Exercise};

use super::current::{Lesson, OPEN};
use super::{opening, progress};
use crate::engine;
use crate::local_files;
use crate::shell::{self, Command, Slot};
use crate::widgets::{Dialog, icon, icons};

/// Fetched when first needed.
static LESSONS: LazyLock<RwSignal<Vec<Arc<Lesson>>>> = LazyLock::new(RwSignal::default);

pub fn install() {
    LazyLock::force(&LESSONS);
    let is_open = RwSignal::new(false);
    Effect::new(move || {
        let is_needed = is_open.get() || OPEN.read().is_some();
        if is_needed && LESSONS.read_untracked().is_empty() {
            spawn_local(fetch_lessons());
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

async fn fetch_lessons() {
    // If the worker has crashed, the list stays empty and is asked for again.
    let Ok(files) = engine::ask(Course).await else { return };
    let lessons = files.iter().map(|file| Lesson::parse(&file.text).ok()).collect::<Option<_>>();
    LESSONS.set(lessons.or_broken("the course's exercises can be read"));
}

/// Where an exercise stands in the course.
pub struct Place {
    pub number: usize,
    pub next: Option<Arc<Lesson>>,
}

/// `None` for a teacher's own exercise.
pub fn place(exercise: &Exercise) -> Option<Place> {
    let is_same = |lesson: &Arc<Lesson>| {
        lesson.exercise.title == exercise.title && lesson.exercise.starter == exercise.starter
    };
    let lessons = LESSONS.read();
    let index = lessons.iter().position(is_same)?;
    Some(Place { number: index + 1, next: lessons.get(index + 1).cloned() })
}

fn item(number: usize, lesson: Arc<Lesson>, is_open: RwSignal<bool>) -> AnyView {
    let title = lesson.exercise.title.clone();
    let is_done = progress::has_passed(&lesson.exercise);
    let mark = if is_done {
        view! { <span role="img" aria-label="Passed:">{icon(icons::CHECK)}</span> }.into_any()
    } else {
        view! { <span aria-hidden="true">{number}</span> }.into_any()
    };
    let choose = move |_| {
        is_open.set(false);
        opening::open(&lesson);
    };
    view! { <li class:is-done=is_done><button on:click=choose><span class="number">{mark}</span> {title}</button></li> }
        .into_any()
}

fn list(is_open: RwSignal<bool>) -> AnyView {
    let items =
        move || (1..).zip(LESSONS.get()).map(|(number, lesson)| item(number, lesson, is_open)).collect_view();
    let tally = || {
        let lessons = LESSONS.read();
        let passed = lessons.iter().filter(|lesson| progress::has_passed(&lesson.exercise)).count();
        format!("{passed} of {} passed.", lessons.len())
    };
    let pick = move |_| {
        local_files::pick_files(".md", false, move |files| {
            is_open.set(false);
            for (name, bytes) in &files {
                opening::open_file(name, bytes);
            }
        });
    };
    view! {
        <p>"Short exercises, from one thread to streams. They need no GPU. " <b>{tally}</b></p>
        <ol class="course">{items}</ol>
        <p class="dim">
            "Teaching? Write your own exercise as a Markdown file, as the manual shows, and "
            <button class="link" on:click=pick>"open it here"</button> " to get a link for your class."
        </p>
    }
    .into_any()
}
