//! Opens an exercise as a project: one of the course, or a teacher's file.

use leptos::task::spawn_local;
use warpscope_base::invariant;
use warpscope_base::source::SourceFile;
use warpscope_protocol::lessons::Seal;
use warpscope_protocol::link::Shared;

use super::current::{Lesson, SEALED, refuse};
use super::progress;
use crate::notices::{self, Notice};
use crate::state::Tone;
use crate::{projects, run};

/// Opens an exercise with the answer last left in it.
pub fn open(lesson: &Lesson) {
    let draft = progress::draft(&lesson.exercise);
    open_with(lesson, draft.as_ref().unwrap_or(&lesson.exercise.starter));
}

fn open_with(lesson: &Lesson, answer: &str) {
    let Shared { title, project, extras } = lesson.exercise.shared(&lesson.text, answer);
    projects::open_new(&title, project, extras);
}

/// Opens a teacher's file without its answers or her own, so that sharing the project gives none away.
pub fn open_file(name: &str, bytes: &[u8]) {
    let SourceFile { name, text } = SourceFile::new(name, &String::from_utf8_lossy(bytes));
    spawn_local(async move {
        match run::errand("Testing the exercise", Seal(text.clone())).await {
            Ok(sealed) => {
                let Ok(lesson) = Lesson::parse(&sealed) else {
                    return invariant::broken("a sealed exercise can be read");
                };
                open_with(&lesson, &lesson.exercise.starter);
                let message =
                    "The exercise is sound. Share gives your students a link to it, without its answers.";
                notices::notify(Notice::new(SEALED, Tone::Good, message));
            }
            Err(failure) => refuse(&name, &text, &failure),
        }
    });
}
