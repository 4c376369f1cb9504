//! Takes back one change to a project's files, and nothing that has been done since.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::source::Project;
use warpscope_base::words;

use crate::notices::{self, Notice};
use crate::state::{Tone, app};

#[derive(Clone)]
pub struct Undo {
    before: Arc<Project>,
    after: Arc<Project>,
}

impl Undo {
    /// Makes this the open project.
    pub fn replace_project(after: Project) -> Self {
        let undo = Self { before: app().project.get_untracked(), after: Arc::new(after) };
        app().project.set(undo.after.clone());
        undo
    }

    /// Shows a notice, with an Undo button.
    pub fn offer(self, notice: Notice) {
        notices::notify(notice.action("Undo", move || self.apply()));
    }

    /// A file that has been edited since stays as it is, and the page says so.
    pub fn apply(&self) {
        let Self { before, after } = self;
        let mut kept = Vec::new();
        app().edit(|now| {
            kept.extend(revert(&mut now.files, &before.files, &after.files, |file| &file.name));
            kept.extend(revert(&mut now.data, &before.data, &after.data, |file| &file.name));
            if now.launch == after.launch {
                now.launch = before.launch.clone();
            } else if before.launch != after.launch {
                kept.push(now.launch.name.clone());
            }
        });
        if !kept.is_empty() {
            let text =
                format!("Undo left {} alone, to keep what you have changed there since.", words::list(&kept));
            notices::notify(Notice::new("files", Tone::Warning, text));
        }
    }
}

/// Gives the names of the files that have changed again, which it leaves.
fn revert<F: Clone + PartialEq>(
    now: &mut Vec<F>,
    before: &[F],
    after: &[F],
    name: fn(&F) -> &String,
) -> Vec<String> {
    let place = |files: &[F], wanted: &F| files.iter().position(|file| name(file) == name(wanted));
    let mut kept = Vec::new();
    // What the change added or replaced.
    for added in after.iter().filter(|file| !before.contains(file)) {
        match (place(now, added), place(before, added)) {
            (Some(at), _) if now[at] != *added => kept.push(name(added).clone()),
            (Some(at), Some(replaced)) => now[at] = before[replaced].clone(),
            (Some(at), None) => {
                now.remove(at);
            }
            (None, _) => {}
        }
    }
    // What it removed.
    for (at, removed) in before.iter().enumerate().filter(|(_, file)| place(after, file).is_none()) {
        match place(now, removed) {
            Some(_) => kept.push(name(removed).clone()),
            None => now.insert(at.min(now.len()), removed.clone()),
        }
    }
    kept
}
