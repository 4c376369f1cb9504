//! A recording as a link holds it, beside the project as its actions left it.
//!
//! Version 1 is `{ "version": 1, "launch": …, "data": […], "actions": […] }`. `launch` is the launch's text at the
//! start and `data` the files that it had then, each only where the project's own differ. An action is one of
//! `{ "set": path, "value": … }`, `{ "set": path, "word": index, "bits": … }`, `{ "set": path, "file": name }` with
//! `"text"` unless the project has that file, `{ "call": method }`, and `{ "frames": [ticks, …] }` with `"mouse"`
//! unless that is at rest, and `"keys"`, the browser's codes of any that are down. A tick is 1/6000 of a second. Fields
//! may be added, and none may change its meaning.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use warpscope_base::action::{Action, Frame, Keys, Mouse};
use warpscope_base::invariant::OrBroken;
use warpscope_base::source::Project;
use warpscope_launch::Recording;
use warpscope_launch::recording::Actions;

use super::{Refusal, StoredFile};

/// The key of a link's extras that holds the recording of the run on the screen.
pub const EXTRA: &str = "recording";
const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    launch: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    data: Vec<StoredFile>,
    actions: Vec<StoredAction>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredAction {
    #[serde(skip_serializing_if = "Option::is_none")]
    set: Option<String>,
    #[serde(skip_serializing_if = "Json::is_null")]
    value: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    word: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bits: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    frames: Vec<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mouse: Option<StoredMouse>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    keys: Vec<String>,
}

/// Stored as a list: the position, the movement, the wheel, and whether the left and the right button are down.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct StoredMouse([f32; 2], [f32; 2], f32, bool, bool);

impl From<Mouse> for StoredMouse {
    fn from(Mouse { position, delta, wheel, down, right_down }: Mouse) -> Self {
        Self(position, delta, wheel, down, right_down)
    }
}

impl From<StoredMouse> for Mouse {
    fn from(StoredMouse(position, delta, wheel, down, right_down): StoredMouse) -> Self {
        Self { position, delta, wheel, down, right_down }
    }
}

impl StoredAction {
    /// Frames in a row with the same mouse and keys are stored as one action.
    fn can_take_frames_of(&self, next: &Self) -> bool {
        !self.frames.is_empty()
            && !next.frames.is_empty()
            && self.mouse == next.mouse
            && self.keys == next.keys
    }
}

/// The recording's files are the project's.
pub fn store(recording: &Recording, project: &Project) -> Json {
    let mut actions: Vec<StoredAction> = Vec::new();
    for action in recording.actions().iter() {
        let stored = store_action(action, project);
        match actions.last_mut() {
            Some(last) if last.can_take_frames_of(&stored) => last.frames.extend(stored.frames),
            _ => actions.push(stored),
        }
    }

    let start = recording.project();
    let replaced_files = start.data.iter().filter(|file| !project.data.contains(file));
    let stored = Stored {
        version: VERSION,
        launch: (start.launch.text != project.launch.text).then(|| start.launch.text.clone()),
        data: replaced_files.map(StoredFile::of_data).collect(),
        actions,
    };
    serde_json::to_value(stored).ok().or_broken("a recording can be written as JSON")
}

fn store_action(action: Action, project: &Project) -> StoredAction {
    let blank = StoredAction::default();
    match action {
        Action::Set { path, value } => StoredAction { set: Some(path), value, ..blank },
        Action::SetWord { path, word, bits } => {
            StoredAction { set: Some(path), word: Some(word), bits: Some(bits), ..blank }
        }
        Action::Load { path, file } => {
            let text = (!project.data.contains(&file)).then(|| STANDARD.encode(&*file.bytes));
            StoredAction { set: Some(path), file: Some(file.name.clone()), text, ..blank }
        }
        Action::Call(method) => StoredAction { call: Some(method), ..blank },
        Action::Frame(Frame { ticks, mouse, keys }) => {
            let mouse = (mouse != Mouse::default()).then(|| mouse.into());
            StoredAction {
                frames: vec![ticks],
                mouse,
                keys: keys.codes().map(String::from).collect(),
                ..blank
            }
        }
    }
}

pub fn restore(json: &Json, project: &Project) -> Result<Recording, Refusal> {
    if let Some(version) = json["version"].as_u64()
        && version > VERSION
    {
        return Err(Refusal::Newer(version));
    }
    let stored = Stored::deserialize(json).map_err(|error| Refusal::Damaged(error.to_string()))?;

    let mut start = project.clone();
    if let Some(text) = stored.launch {
        start.launch.text = text;
    }
    for file in stored.data {
        start.data.retain(|later| later.name != file.name);
        start.data.push(file.into_data()?);
    }

    let mut actions = Actions::default();
    for action in stored.actions {
        if action.frames.is_empty() {
            actions.push(restore_action(action, project)?);
        } else {
            let mouse = action.mouse.map(Mouse::from).unwrap_or_default();
            let keys = restore_keys(&action.keys)?;
            for ticks in action.frames {
                actions.push(Action::Frame(Frame { ticks, mouse, keys }));
            }
        }
    }
    Ok(Recording::new(Arc::new(start), actions))
}

fn restore_keys(codes: &[String]) -> Result<Keys, Refusal> {
    let unknown = || Refusal::Damaged("its recording has a key of no known name".into());
    codes
        .iter()
        .try_fold(Keys::default(), |keys, code| Ok(keys.with(Keys::of_code(code).ok_or_else(unknown)?)))
}

fn restore_action(stored: StoredAction, project: &Project) -> Result<Action, Refusal> {
    Ok(match stored {
        StoredAction { call: Some(method), .. } => Action::Call(method),
        StoredAction { set: Some(path), word: Some(word), bits: Some(bits), .. } => {
            Action::SetWord { path, word, bits }
        }
        StoredAction { set: Some(path), file: Some(name), text: Some(text), .. } => {
            Action::Load { path, file: Arc::new(StoredFile { name, text }.into_data()?) }
        }
        StoredAction { set: Some(path), file: Some(name), .. } => {
            let file = project.data.iter().find(|file| file.name == name);
            let file = file
                .ok_or_else(|| Refusal::Damaged(format!("its recording names `{name}`, which it lacks")))?;
            Action::Load { path, file: Arc::new(file.clone()) }
        }
        StoredAction { set: Some(path), value, .. } => Action::Set { path, value },
        _ => return Err(Refusal::Damaged("its recording has an action of no known kind".into())),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use warpscope_base::source::DataFile;

    use super::*;

    #[test]
    fn every_kind_of_action_and_the_start_come_back() {
        let file = |byte| DataFile { name: "a.bin".into(), bytes: vec![byte; 4].into() };
        let with = |launch, byte| Project {
            data: vec![file(byte)],
            ..Project::single("a.cs", "").with_launch(launch)
        };
        let load = |byte| Action::Load { path: "rows".into(), file: Arc::new(file(byte)) };
        let mouse = Mouse { position: [0.1, 2.0], right_down: true, ..Mouse::default() };
        let actions = [
            Action::Frame(Frame::default()),
            Action::Frame(Frame { ticks: 7, ..Frame::default() }),
            Action::Frame(Frame { ticks: 9, mouse, ..Frame::default() }),
            Action::Frame(Frame { ticks: 9, mouse, keys: Keys::of_code("ArrowUp").unwrap() }),
            Action::Set { path: "rows".into(), value: Json::Null },
            Action::SetWord { path: "rows".into(), word: 3, bits: 4 },
            load(2),
            load(3),
            Action::Call("Go".into()),
        ];
        let recording = Recording::new(Arc::new(with("{ }", 1)), actions.into_iter().collect());
        let project = with("{}", 3);
        let stored = store(&recording, &project);
        assert_eq!(stored["actions"][0], json!({ "frames": [100, 7] }));
        assert_eq!(stored["actions"][2]["keys"], json!(["ArrowUp"]));
        assert_eq!(stored["actions"][6], json!({ "set": "rows", "file": "a.bin" }));
        assert_eq!(restore(&stored, &project), Ok(recording));
    }

    #[test]
    fn what_cannot_be_read_is_refused() {
        let refusal = |json| restore(&json, &Project::default()).unwrap_err();
        assert_eq!(refusal(json!({ "version": 2, "actions": 1 })), Refusal::Newer(2));
        for actions in [
            json!(1),
            json!([{}]),
            json!([{ "frames": [-1] }]),
            json!([{ "frames": [1], "keys": ["Any"] }]),
            json!([{ "set": "a", "file": "b" }]),
        ] {
            assert!(matches!(refusal(json!({ "version": 1, "actions": actions })), Refusal::Damaged(_)));
        }
    }
}
