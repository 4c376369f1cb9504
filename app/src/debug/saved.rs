//! Breakpoints and watches, kept with the project.

use std::cell::RefCell;
use std::sync::Arc;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use warpscope_base::source::{FileId, Project};
use warpscope_protocol::debug::{Breakpoint, Line};

use crate::state::app;

const KEY: &str = "breakpoints";

/// The stored shape. Fields may be added, and none may change its meaning.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    breakpoints: Vec<StoredBreakpoint>,
    watches: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct StoredBreakpoint {
    file: u16,
    line: u32,
    condition: String,
    threads: String,
}

impl Marks {
    pub fn now() -> Self {
        let store = |Breakpoint { line, condition, threads }| StoredBreakpoint {
            file: line.file.0,
            line: line.number,
            condition,
            threads,
        };
        Self {
            breakpoints: app().breakpoints.get().into_iter().map(store).collect(),
            watches: app().watches.get(),
        }
    }

    pub fn has_breakpoints(&self) -> bool {
        !self.breakpoints.is_empty()
    }

    fn put_back(self) {
        let restore = |StoredBreakpoint { file, line, condition, threads }| Breakpoint {
            line: Line { file: FileId(file), number: line },
            condition,
            threads,
        };
        app().breakpoints.set(self.breakpoints.into_iter().map(restore).collect());
        app().watches.set(self.watches);
    }
}

thread_local! {
    /// Opening a project is no change to it, so nothing is written until one of these differs.
    static AS_OPENED: RefCell<Option<(Arc<Project>, Marks)>> = RefCell::default();
}

/// Takes up the marks of a project that has just been opened: its link's, or else its own.
pub fn restore(from_link: Option<Marks>) {
    let own = || Marks::deserialize(app().extras.read().get(KEY)?).ok();
    let marks = from_link.or_else(own).unwrap_or_default();
    AS_OPENED.set(Some((app().project.get(), marks.clone())));
    marks.put_back();
}

pub fn install() {
    Effect::new(|| {
        let project = app().project.get();
        let marks = Marks::now();
        let is_as_opened = AS_OPENED.with_borrow(|opened| {
            opened
                .as_ref()
                .is_some_and(|(old_project, old_marks)| *old_project == project && *old_marks == marks)
        });
        if !is_as_opened {
            AS_OPENED.set(None);
            keep(&marks);
        }
    });
}

fn keep(marks: &Marks) {
    let stored = if *marks == Marks::default() { None } else { serde_json::to_value(marks).ok() };
    if app().extras.read_untracked().get(KEY) == stored.as_ref() {
        return;
    }
    let mut extras = app().extras.write();
    match stored {
        Some(stored) => extras.insert(KEY.into(), stored),
        None => extras.remove(KEY),
    };
}
