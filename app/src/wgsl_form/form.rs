//! What the form's sections share: the launch, with the defaults for what it leaves out.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::layout::Scalar;
use warpscope_launch::{DispatchEntry, Launch, Section};
use warpscope_protocol::panel::{Editor, NumberStyle, Part};

use crate::fields::actions;
use crate::forms::{Bound, Line};
use crate::state::app;

#[derive(Clone, Copy)]
pub struct Form {
    /// What the launch file says.
    pub given: Memo<Launch>,
    /// What was taken for the rest, when the launch was last right.
    pub defaults: Memo<Launch>,
    /// What its uniforms started with then.
    pub values: Memo<BTreeMap<String, Json>>,
}

impl Form {
    pub fn new() -> Self {
        Self {
            given: Memo::new(|_| Launch::of(&app().project.read()).unwrap_or_default()),
            defaults: Memo::new(|last: Option<&Launch>| {
                app().analysis.read().defaults.clone().or(last.cloned()).unwrap_or_default()
            }),
            values: Memo::new(|last: Option<&BTreeMap<_, _>>| {
                let analysis = app().analysis.read();
                let is_launch_right = analysis.defaults.is_some();
                if is_launch_right { analysis.values.clone() } else { last.cloned().unwrap_or_default() }
            }),
        }
    }

    pub fn is_given(self, section: Section, key: &str) -> bool {
        self.given.read().entry(section, key).is_some()
    }

    /// As given, or else its default, or else null.
    fn entry(self, section: Section, key: &str) -> Json {
        let given = self.given.read();
        let defaults = self.defaults.read();
        given.entry(section, key).or(defaults.entry(section, key)).cloned().unwrap_or_default()
    }

    /// An entry, and a line for it with a button that takes it out of the launch.
    pub fn line(self, section: Section, key: &str) -> (Line, Bound) {
        let line = Line::new(key);
        let key = StoredValue::new(key.to_owned());
        let put =
            move |value| actions::edit_and_restart(|launch| launch.put(section, &key.read_value(), value));
        let is_given = move || self.is_given(section, &key.read_value());
        let entry = Bound::new(move || self.entry(section, &key.read_value()), move |value| put(Some(value)));
        (line.with_reset(is_given, move || put(None)), entry)
    }

    pub fn dispatches(self) -> Vec<DispatchEntry> {
        self.given.read().dispatches().or_else(|| self.defaults.read().dispatches()).unwrap_or_default()
    }
}

pub fn count_editor(least: u32) -> Editor {
    Editor::Number(NumberStyle { limits: [least.into(), u32::MAX.into()], ..NumberStyle::of(Scalar::U32) })
}

/// A count for each of x, y and z.
pub fn extent_editor(least: u32) -> Editor {
    let sides = (0..).zip(["x", "y", "z"]).map(|(axis, name)| Part::new(axis, name, count_editor(least)));
    Editor::Row(sides.collect())
}

pub fn choice_editor(names: &[&str]) -> Editor {
    // These choices go by name alone.
    const NO_NUMBER: i32 = -1;
    Editor::Choice(names.iter().map(|name| (name.to_string(), NO_NUMBER)).collect())
}
