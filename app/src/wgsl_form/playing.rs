//! What playing changes in the form: sliders, the members that the frames fill in, and changes that need no restart.

use std::collections::{BTreeMap, BTreeSet};

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::action::Action;
use warpscope_protocol::panel::Editor;

use super::form::Form;
use crate::run;
use crate::state::app;

/// What the launch says of its parameters, by their paths.
#[derive(Clone, Default, PartialEq)]
pub struct Playing {
    sliders: BTreeMap<String, [f64; 2]>,
    /// Each frame gives them the time, the mouse or the like, so the user has nothing to set.
    fed: BTreeSet<String>,
    /// The project's number in `App::opened`.
    opened: u32,
}

impl Playing {
    pub fn follow(form: Form) -> Memo<Self> {
        Memo::new(move |last: Option<&Self>| {
            let opened = app().opened.get();
            let defaults = form.defaults.read();
            let given = form.given.read();
            // A default range follows its value, and must not shrink under a slider that is being dragged.
            let mut sliders: BTreeMap<_, _> = defaults.sliders().collect();
            for (path, [low, high]) in
                last.iter().filter(|last| last.opened == opened).flat_map(|last| &last.sliders)
            {
                if let Some(range) = sliders.get_mut(path) {
                    *range = [range[0].min(*low), range[1].max(*high)];
                }
            }
            sliders.extend(given.sliders());
            Self { sliders, fed: defaults.fed_paths().collect(), opened }
        })
    }

    /// The editor of what a path names, with its sliders and without what is fed. `None` if nothing is left.
    pub fn fitted(&self, path: &str, editor: Editor) -> Option<Editor> {
        if self.fed.contains(path) {
            return None;
        }
        match editor {
            Editor::Number(mut style) => {
                if let Some(range) = self.sliders.get(path) {
                    style.limits = [range[0].max(style.limits[0]), range[1].min(style.limits[1])];
                    style.has_slider = true;
                }
                Some(Editor::Number(style))
            }
            // A vector's components share its range, and each slider needs a line.
            Editor::Row(parts) | Editor::Parts(parts) if self.has_within(path) => {
                let fitted = parts.into_iter().filter_map(|mut part| {
                    let path =
                        part.member.as_ref().map_or(path.to_owned(), |member| format!("{path}.{member}"));
                    part.editor = self.fitted(&path, part.editor)?;
                    Some(part)
                });
                let parts: Vec<_> = fitted.collect();
                (!parts.is_empty()).then_some(Editor::Parts(parts))
            }
            other => Some(other),
        }
    }

    /// Whether a slider or a feed is for this path or a member under it.
    fn has_within(&self, path: &str) -> bool {
        let is_within = |known: &String| {
            known.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.sliders.keys().chain(&self.fed).any(is_within)
    }
}

/// The action that takes a change of a parameter to the run on the screen. `None` where that run has not been
/// played, so that the change shows only in a new one.
pub fn live_change(name: &str, shown: &Json, edited: &Json) -> Option<Action> {
    let screen = run::state().screen.get_untracked()?;
    let is_moving = screen.animation?.plays_at_once || run::state().is_playing.get_untracked();
    if !is_moving && screen.report.frames <= 1 {
        return None;
    }
    let Json::Object(members) = edited else {
        return Some(Action::Set { path: name.into(), value: edited.clone() });
    };
    let (member, value) = members.iter().find(|(member, value)| shown[member.as_str()] != **value)?;
    Some(Action::Set { path: format!("{name}.{member}"), value: value.clone() })
}
