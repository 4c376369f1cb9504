//! The course, and whichever exercise the open project holds.

mod course;
mod current;
mod exercise;
mod opening;
mod progress;

use std::sync::LazyLock;

use leptos::prelude::*;

use self::current::{OPEN, SEALED};
use crate::notices;
use crate::projects::{self, Remark};
use crate::state::app;

pub fn install() {
    LazyLock::force(&OPEN);
    progress::install();
    course::install();
    exercise::install();
    projects::on_files(|files| {
        for (name, bytes) in files.extract_if(.., |(name, _)| name.to_lowercase().ends_with(".md")) {
            opening::open_file(&name, &bytes);
        }
    });
    projects::remark_on_links(|| {
        let button = ("Copy the exercise alone", share_exercise as fn());
        has_answer().then_some(Remark { sentence: "That includes your answer to the exercise.", button })
    });
    let has_answer = Memo::new(|_| has_answer());
    Effect::new(move || {
        if has_answer.get() {
            notices::dismiss(SEALED);
        }
    });
}

/// The open project is an exercise whose code is no longer its starter.
fn has_answer() -> bool {
    let project = app().project.get();
    let Some(lesson) = OPEN.get() else { return false };
    match &project.files[..] {
        // Line by line, since the editor has changed the line endings.
        [only] => !only.text.lines().eq(lesson.exercise.starter.lines()),
        _ => true,
    }
}

fn share_exercise() {
    if let Some(lesson) = OPEN.get_untracked() {
        let unanswered = lesson.exercise.shared(&lesson.text, &lesson.exercise.starter);
        projects::copy_link_to(&unanswered, "It holds the exercise, without your answer.");
    }
}
