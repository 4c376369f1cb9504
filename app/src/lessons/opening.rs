//! Opens an exercise as a project: one of the course, or a teacher's file.

use leptos::task::spawn_local;
use warpscope_base::source::SourceFile;
use warpscope_protocol::lessons::{Exercise, Seal};
use warpscope_protocol::link::Shared;

use super::current::{SEALED, refuse};
use super::progress;
use crate::notices::{self, Notice};
use crate::state::Tone;
use crate::{projects, run};

/// Opens an exercise with the answer last left in it.
pub fn open(text: &str) {
    open_with(text, progress::draft);
}

fn open_with(text: &str, answer: fn(&Exercise) -> Option<String>) {
    let Ok(exercise) = Exercise::parse(text) else { return };
    let Shared { title, project, extras } =
        exercise.shared(text, answer(&exercise).as_ref().unwrap_or(&exercise.starter));
    projects::open_new(&title, project, extras);
}

/// Opens a teacher's file without its answers or her own, so that sharing the project gives none away.
pub fn open_file(name: &str, bytes: &[u8]) {
    let SourceFile { name, text } = SourceFile::new(name, &String::from_utf8_lossy(bytes));
    spawn_local(async move {
        match run::errand("Testing the exercise", Seal(text.clone())).await {
            Ok(sealed) => {
                open_with(&sealed, |_| None);
                let message =
                    "The exercise is sound. Share gives your students a link to it, without its answers.";
                notices::notify(Notice::new(SEALED, Tone::Good, message));
            }
            Err(failure) => refuse(&name, &text, &failure),
        }
    });
}
