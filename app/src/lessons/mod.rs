//! The course, and whichever exercise the open project holds.

mod course;
mod current;
mod exercise;
mod opening;
mod progress;

use std::sync::LazyLock;

use leptos::prelude::*;

use self::current::{Lesson, OPEN, SEALED};
use crate::projects;
use crate::projects::Remark;
use crate::state::app;

use crate::notices;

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
    let is_starter = |lesson: &Lesson| matches!(&project.files[..], [only] if only.text.lines().eq(lesson.1.starter.lines()));
    OPEN.get().is_some_and(|lesson| !is_starter(&lesson))
}

fn share_exercise() {
    if let Some(lesson) = OPEN.get_untracked() {
        projects::copy_link_to(
            &lesson.1.shared(&lesson.0, &lesson.1.starter),
            "It holds the exercise, without your answer.",
        );
    }
}
