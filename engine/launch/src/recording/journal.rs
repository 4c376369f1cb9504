//! A recording that follows a project through its edits.
//!
//! A control is kept in the launch, so moving one changes the open project, while its recording starts from the
//! launch as it was and has the move as an action. A journal holds both ends, and so can tell the user's own
//! edits from those that its actions made.

use std::collections::BTreeSet;
use std::sync::Arc;

use warpscope_base::action::Action;
use warpscope_base::finding::Finding;
use warpscope_base::source::Project;

use super::{Actions, Recording};
use crate::script::file_name;
use crate::{Launch, Section};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Journal {
    pub recording: Recording,
    /// The project as the actions left it.
    pub reached: Arc<Project>,
}

impl Journal {
    /// Of a project that nothing has been done to.
    pub fn restarted(&self, project: Arc<Project>) -> Self {
        Self { recording: self.recording.with_project(project.clone(), Actions::default()), reached: project }
    }

    /// The same actions on a project that has been edited since. A field that the edit gave another value starts
    /// with that, and loses its actions.
    pub fn recording_of(&self, edited: &Arc<Project>) -> Recording {
        let start = self.recording.project();
        let actions = self.recording.actions();
        if actions.is_empty() || edited.language() != start.language() {
            return self.recording.with_project(edited.clone(), Actions::default());
        }

        let has_same_inputs =
            edited.launch.text == self.reached.launch.text && edited.data == self.reached.data;
        if has_same_inputs {
            if edited.files == start.files {
                return self.recording.clone();
            }
            let project = Project {
                files: edited.files.clone(),
                launch: start.launch.clone(),
                data: start.data.clone(),
                folder: start.folder.clone(),
            };
            return self.recording.with_project(Arc::new(project), actions.clone());
        }

        // A launch that cannot be read is left as it is, for a run to refuse with the place of its mistake.
        self.merged(edited).unwrap_or_else(|_| self.recording.with_project(edited.clone(), actions.clone()))
    }

    /// For an edit of the launch or its data. Each field that it left alone goes back to its value at the start.
    fn merged(&self, edited: &Project) -> Result<Recording, Finding> {
        let start = self.recording.project();
        let actions = self.recording.actions();
        let at_start = Launch::of(start)?;
        let reached = Launch::of(&self.reached)?;
        let now = Launch::of(edited)?;

        // A script's field has an entry of its own, and a shader's member is a part of its buffer's.
        let is_shader = edited.language().is_some_and(|language| language.capabilities().is_shader);
        let section = if is_shader { Section::Buffers } else { Section::Set };
        let is_as_left = |path: &str| {
            let setting = now.entry(section, path);
            let file_in = |project: &Project| {
                let name = setting.and_then(file_name)?;
                project.data.iter().find(|file| file.name == name).cloned()
            };
            setting == reached.entry(section, path) && file_in(edited) == file_in(&self.reached)
        };
        let fields = actions.without_frames().filter_map(Action::field);
        let changed: BTreeSet<&str> = fields.map(|path| entry_name(section, path)).collect();
        let kept: BTreeSet<&str> = changed.into_iter().filter(|path| is_as_left(path)).collect();

        let mut project = edited.clone();
        Launch::edit(&mut project, |launch| {
            for path in &kept {
                launch.put(section, path, at_start.entry(section, path).cloned());
            }
        })?;
        for name in kept.iter().filter_map(|path| file_name(at_start.entry(section, path)?)) {
            project.data.retain(|file| file.name != name);
            project.data.extend(start.data.iter().find(|file| file.name == name).cloned());
        }
        let is_kept = |path: &str| kept.contains(entry_name(section, path));
        let actions = actions.iter().filter(|action| action.field().is_none_or(is_kept));
        Ok(self.recording.with_project(Arc::new(project), actions.collect()))
    }
}

/// The entry of a section that keeps what an action's path names.
fn entry_name(section: Section, path: &str) -> &str {
    match path.split_once('.') {
        Some((buffer, _member)) if section == Section::Buffers => buffer,
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const START: &str = r#"{ "set": { "step": 2 } }"#;
    const REACHED: &str = r#"{ "set": { "step": 5 } }"#;

    fn project(text: &str, launch: &str) -> Arc<Project> {
        Arc::new(Project::single("a.cs", text).with_launch(launch))
    }

    fn journal() -> Journal {
        let press = || Action::Call("Add".into());
        let actions = [press(), Action::Set { path: "step".into(), value: json!(5) }, press()];
        let recording = Recording::new(project("one", START), actions.into_iter().collect());
        Journal { recording, reached: project("one", REACHED) }
    }

    fn setting(recording: &Recording, path: &str) -> serde_json::Value {
        Launch::of(recording.project()).unwrap().entry(Section::Set, path).cloned().unwrap_or_default()
    }

    #[test]
    fn an_edit_of_the_code_keeps_the_actions_and_the_launch_at_the_start() {
        let journal = journal();
        assert_eq!(journal.recording_of(&project("one", REACHED)), journal.recording);
        let edited = journal.recording_of(&project("two", REACHED));
        assert_eq!(
            (edited.project(), edited.actions()),
            (&project("two", START), journal.recording.actions())
        );
    }

    #[test]
    fn an_edit_of_the_launch_takes_only_the_actions_of_the_field_that_it_changes() {
        let other = journal().recording_of(&project("one", r#"{ "set": { "step": 5, "size": 9 } }"#));
        assert_eq!((setting(&other, "step"), setting(&other, "size")), (json!(2), json!(9)));
        assert_eq!(other.actions().tally().in_words().unwrap(), "1 change and 2 presses");

        let same = journal().recording_of(&project("one", r#"{ "set": { "step": 7 } }"#));
        assert_eq!(setting(&same, "step"), json!(7));
        assert_eq!(same.actions().tally().in_words().unwrap(), "2 presses");
    }
}
