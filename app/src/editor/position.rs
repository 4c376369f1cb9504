//! Where the user is in the editor: the file in front, and the cursor.

use std::sync::LazyLock;

use leptos::prelude::*;
use warpscope_base::source::{FileId, Place};

use crate::state::app;

static SHOWN: LazyLock<RwSignal<FileId>> = LazyLock::new(RwSignal::default);
pub static CURSOR: LazyLock<RwSignal<Option<(FileId, Place)>>> = LazyLock::new(RwSignal::default);

pub fn install() {
    LazyLock::force(&SHOWN);
    LazyLock::force(&CURSOR);
}

/// The file whose tab is in front.
pub fn shown_file() -> FileId {
    SHOWN.get()
}

pub fn show_file(file: FileId) {
    SHOWN.set(file);
}

/// For an effect. What follows the line is not disturbed by a move within it.
pub fn share_line() {
    let line = CURSOR.get().map(|(file, place)| (file, place.line));
    if line != app().line.get_untracked() {
        app().line.set(line);
    }
}
