//! Changing a launch, which is text that the user may also edit. What a change does not name stays as it is,
//! even where a run would refuse it.

mod entries;
mod parameters;
mod text;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use warpscope_base::finding::Finding;
use warpscope_base::source::{FileId, Project};

pub use self::entries::{DispatchEntry, ResourceEntry};
pub use self::parameters::Parameter;
pub(crate) use self::text::{one_line, section};
use crate::Document;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Launch {
    pub(crate) members: Map<String, Json>,
}

/// A part of a launch that gives values to the program's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// A script's fields.
    Set,
    Buffers,
    Overrides,
    Defines,
}

impl Section {
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Set => "set",
            Self::Buffers => "buffers",
            Self::Overrides => "overrides",
            Self::Defines => "defines",
        }
    }
}

impl Launch {
    /// Refuses text that is no JSON object.
    pub fn of(project: &Project) -> Result<Self, Finding> {
        let document = Document::parse(&project.launch.text, FileId::LAUNCH)?;
        let root = document.root();
        if !root.value.is_object() {
            return Err(root.expected("an object"));
        }
        Ok(Self::from_json(root.value.tree()))
    }

    /// Anything but an object is the empty launch.
    pub fn from_json(json: Json) -> Self {
        match json {
            Json::Object(members) => Self { members },
            _ => Self::default(),
        }
    }

    /// Changes a project's launch. Its text is written anew only if its meaning has changed.
    pub fn edit(project: &mut Project, change: impl FnOnce(&mut Self)) -> Result<(), Finding> {
        let before = Self::of(project)?;
        let mut launch = before.clone();
        change(&mut launch);
        if launch != before {
            project.launch.text = launch.text();
        }
        Ok(())
    }

    pub fn text(&self) -> String {
        if self.members.is_empty() { String::new() } else { text::write(&self.members) }
    }

    pub fn entries(&self, section: Section) -> impl Iterator<Item = (&String, &Json)> {
        self.members.get(section.key()).and_then(Json::as_object).into_iter().flatten()
    }

    pub fn entry(&self, section: Section, name: &str) -> Option<&Json> {
        self.members.get(section.key())?.get(name)
    }

    /// Gives an entry a value, or with `None` takes it out.
    pub fn put(&mut self, section: Section, name: &str, value: Option<Json>) {
        self.change_section(section, |entries| put(entries, name, value));
    }

    pub fn retain(&mut self, section: Section, mut keeps: impl FnMut(&str) -> bool) {
        self.change_section(section, |entries| entries.retain(|name, _| keeps(name)));
    }

    /// A section that becomes empty goes.
    fn change_section(&mut self, section: Section, change: impl FnOnce(&mut Map<String, Json>)) {
        let mut entries = match self.members.get_mut(section.key()).map(Json::take) {
            Some(Json::Object(entries)) => entries,
            _ => Map::new(),
        };
        change(&mut entries);
        put(&mut self.members, section.key(), (!entries.is_empty()).then(|| entries.into()));
    }

    /// Adds methods for a script to call, after those that it calls already.
    pub fn add_calls(&mut self, methods: &[String]) {
        if methods.is_empty() {
            return;
        }
        let mut calls = self.list("call");
        calls.extend(methods.iter().map(|method| json!(method)));
        self.members.insert("call".into(), calls.into());
    }

    /// The dispatches of a WGSL launch, unless it leaves them to the default.
    pub fn dispatches(&self) -> Option<Vec<DispatchEntry>> {
        if self.members.get("dispatches").is_none_or(Json::is_null) {
            return None;
        }
        Some(self.list("dispatches").into_iter().map(DispatchEntry).collect())
    }

    pub fn set_dispatches(&mut self, dispatches: Vec<DispatchEntry>) {
        self.members
            .insert("dispatches".into(), dispatches.into_iter().map(|DispatchEntry(json)| json).collect());
    }

    /// Where a list may stand, one item alone is a list of one.
    pub(crate) fn list(&self, key: &str) -> Vec<Json> {
        match self.members.get(key) {
            None | Some(Json::Null) => Vec::new(),
            Some(Json::Array(items)) => items.clone(),
            Some(only) => vec![only.clone()],
        }
    }

    /// The range of each parameter of a WGSL program that has a slider, by its path.
    pub fn sliders(&self) -> impl Iterator<Item = (String, [f64; 2])> {
        let sliders = self.members.get("sliders").and_then(Json::as_object).into_iter().flatten();
        sliders.filter_map(|(path, range)| {
            let [low, high] = Deserialize::deserialize(range).ok()?;
            (low < high).then(|| (path.clone(), [low, high]))
        })
    }

    /// The parameters that its `play` gives an input.
    pub fn fed_paths(&self) -> impl Iterator<Item = String> {
        self.members.get("play").and_then(Json::as_object).into_iter().flat_map(|feeds| feeds.keys().cloned())
    }

    /// One of the sizes or lists of an assembly program's machine.
    pub fn machine(&self, key: &str) -> Option<&Json> {
        self.members.get(key).filter(|value| !value.is_null())
    }

    pub fn set_machine(&mut self, key: &str, value: Option<Json>) {
        self.put_key(key, value);
    }

    pub(crate) fn put_key(&mut self, key: &str, value: Option<Json>) {
        put(&mut self.members, key, value);
    }

    /// With the defaults that were taken for it written out.
    pub fn completed_by(mut self, defaults: &Self) -> Self {
        for section in [Section::Buffers, Section::Overrides] {
            for (name, entry) in defaults.entries(section) {
                if self.entry(section, name).is_none_or(ResourceEntry::leaves_members_to_guess) {
                    self.put(section, name, Some(entry.clone()));
                }
            }
        }
        if let Some(dispatches) = defaults.dispatches() {
            self.set_dispatches(dispatches);
        }
        self
    }
}

/// Keeps the order of the others.
fn put(members: &mut Map<String, Json>, key: &str, value: Option<Json>) {
    match value {
        Some(value) => members.insert(key.into(), value),
        None => members.shift_remove(key),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, change: impl FnOnce(&mut Launch)) -> Result<String, Finding> {
        let mut project = Project::default().with_launch(text);
        Launch::edit(&mut project, change).map(|()| project.launch.text)
    }

    #[test]
    fn an_edit_keeps_what_it_does_not_name() {
        let text =
            r#"{"about": "a note", "set": {"b": [1, 2], "a": {"x": 1}}, "call": "Go", "args": [1, 2]}"#;
        let change = |launch: &mut Launch| {
            launch.put(Section::Set, "b", Some(json!([3, 4])));
            launch.add_calls(&["Stop".into()]);
        };
        let expected = r#"{
  "about": "a note",
  "set": {
    "b": [3, 4],
    "a": {"x": 1}
  },
  "call": ["Go", "Stop"],
  "args": [1, 2]
}
"#;
        assert_eq!(edited(text, change).unwrap(), expected);
    }

    #[test]
    fn an_edit_that_changes_nothing_keeps_the_text_and_the_last_entry_takes_its_section() {
        let text = "{ \"set\":{\"a\":1} }";
        assert_eq!(edited(text, |launch| launch.put(Section::Set, "a", Some(json!(1)))).unwrap(), text);
        assert_eq!(edited(text, |launch| launch.put(Section::Set, "a", None)).unwrap(), "");
    }

    #[test]
    fn a_launch_with_a_mistake_is_not_written_over() {
        for text in ["{ \"set\": ", "[1]", r#"{"set": {"a": 1, "a": 2}}"#] {
            assert!(edited(text, |launch| launch.put(Section::Set, "b", Some(json!(1)))).is_err(), "{text}");
        }
    }
}
