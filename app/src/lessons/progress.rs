//! What the browser remembers of each exercise: whether it was passed, and the answer so far.

use std::sync::LazyLock;

use leptos::prelude::*;
use warpscope_protocol::lessons::Exercise;

use super::current::OPEN;
use crate::state::app;
use crate::widgets::{remember, remembered};

/// Titles passed since the page opened, which count even where the store is blocked.
static PASSED: LazyLock<RwSignal<Vec<String>>> = LazyLock::new(RwSignal::default);

/// The hash of each starter of the course that has been changed, and that of its first, under which progress is kept.
const FORMER_STARTERS: [(u32, u32); 1] = [(0x7b9a_8eb6, 0x4f60_d276)];

fn key(what: &str, exercise: &Exercise) -> String {
    // Two teachers may pick one title, but hardly one starter too. FNV-1a, since the key must never change.
    let hash = exercise
        .starter
        .bytes()
        .filter(u8::is_ascii_graphic)
        .fold(0x811c_9dc5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let former = FORMER_STARTERS.into_iter().find(|(now, _)| *now == hash);
    let hash = former.map_or(hash, |(_, first)| first);
    format!("lesson.v1.{what}.{}.{hash:08x}", exercise.title)
}

pub fn install() {
    LazyLock::force(&PASSED);
    Effect::new(|before: Option<Seen>| {
        let main_text = app().project.read().files.first().map(|file| file.text.clone());
        let now = Seen { opened: app().opened.get(), main_text };
        // Only typing is remembered: opening somebody's link must not replace one's own answer.
        let is_typed =
            before.is_some_and(|before| before.opened == now.opened && before.main_text != now.main_text);
        if is_typed
            && let Some(lesson) = OPEN.get_untracked()
            && let Some(answer) = &now.main_text
        {
            keep_draft(&lesson.exercise, answer);
        }
        now
    });
}

struct Seen {
    /// Counts the projects that have been opened.
    opened: u32,
    main_text: Option<String>,
}

pub fn keep_draft(exercise: &Exercise, answer: &str) {
    remember(&key("draft", exercise), answer);
}

pub fn draft(exercise: &Exercise) -> Option<String> {
    remembered(&key("draft", exercise))
}

pub fn pass(exercise: &Exercise) {
    let key = key("passed", exercise);
    remember(&key, "yes");
    PASSED.update(|passed| passed.push(key));
}

pub fn has_passed(exercise: &Exercise) -> bool {
    let key = key("passed", exercise);
    PASSED.read().contains(&key) || remembered(&key).is_some()
}
