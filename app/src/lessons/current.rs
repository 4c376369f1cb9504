//! The exercise that the open project holds, if any.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use warpscope_base::finding::Finding;
use warpscope_base::source::LineIndex;
use warpscope_protocol::Failure;
use warpscope_protocol::lessons::{EXTRA, Exercise};

use crate::notices::{self, Notice};
use crate::state::{Tone, app};

/// The topic of the notice on a teacher's file.
pub const SEALED: &str = "exercise";

/// An exercise, and the file that it was read from.
#[derive(PartialEq)]
pub struct Lesson {
    pub text: String,
    pub exercise: Exercise,
}

impl Lesson {
    pub fn parse(text: &str) -> Result<Arc<Self>, Finding> {
        Ok(Arc::new(Self { exercise: Exercise::parse(text)?, text: text.into() }))
    }
}

/// The open project's.
pub static OPEN: LazyLock<Memo<Option<Arc<Lesson>>>> = LazyLock::new(|| {
    let text = Memo::new(|_| app().extras.read().get(EXTRA)?.as_str().map(str::to_owned));
    Memo::new(move |_| {
        let text = text.get()?;
        match Lesson::parse(&text) {
            Ok(lesson) => Some(lesson),
            Err(finding) => {
                refuse("This project's exercise", &text, &finding.into());
                None
            }
        }
    })
});

pub fn refuse(name: &str, text: &str, failure: &Failure) {
    let Failure::Refused(findings) = failure else { return };
    let Some(finding) = findings.first() else { return };
    let mut message = name.to_owned();
    if let Some(span) = finding.span {
        message += &format!(", line {}", LineIndex::new(text).line(span.start));
    }
    message += &format!(": {}", finding.message);
    if let Some(help) = &finding.help {
        message += &format!(" ({help})");
    }
    notices::notify(Notice::new(SEALED, Tone::Error, message));
}
