//! The exercise that the open project holds, if any.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use warpscope_base::source::LineIndex;
use warpscope_protocol::Failure;
use warpscope_protocol::lessons::{EXTRA, Exercise};

use crate::notices::{self, Notice};
use crate::state::{Tone, app};

/// The topic of the notice on a teacher's file.
pub const SEALED: &str = "exercise";

/// An exercise, after its file's text.
pub type Lesson = Arc<(String, Exercise)>;

/// The open project's.
pub static OPEN: LazyLock<Memo<Option<Lesson>>> = LazyLock::new(|| {
    let text = Memo::new(|_| app().extras.read().get(EXTRA)?.as_str().map(str::to_owned));
    Memo::new(move |_| {
        let text = text.get()?;
        let exercise = Exercise::parse(&text)
            .map_err(|finding| refuse("This project's exercise", &text, &finding.into()))
            .ok()?;
        Some(Arc::new((text, exercise)))
    })
});

pub fn refuse(name: &str, text: &str, failure: &Failure) {
    let Failure::Refused(findings) = failure else { return };
    for finding in findings.iter().take(1) {
        let line = finding
            .span
            .map_or(String::new(), |span| format!(", line {}", LineIndex::new(text).line(span.start)));
        let help = finding.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
        notices::notify(Notice::new(SEALED, Tone::Error, format!("{name}{line}: {}{help}", finding.message)));
    }
}
