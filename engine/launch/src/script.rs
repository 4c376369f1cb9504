//! A script's launch: fields to set, methods to call and frames to play.

use serde_json::Value as Json;
use warpscope_base::finding::Finding;

use crate::{Document, MOST_FRAMES, Node};

/// Only the script can say whether a field or a method exists, so each keeps its place in the file.
pub struct ScriptLaunch<'a> {
    /// Each under its field's path.
    pub settings: Vec<Node<'a>>,
    pub calls: Vec<Call<'a>>,
    /// `None` where the launch does not say.
    pub frames: Option<u32>,
    pub subgroup_size: u32,
}

pub struct Call<'a> {
    pub method: String,
    pub place: Node<'a>,
}

pub fn read<'a>(document: &'a Document) -> Result<ScriptLaunch<'a>, Finding> {
    let root = document.root();
    root.only(&["set", "call", "frames", "subgroup_size"])?;
    let call = |place: Node<'a>| Ok(Call { method: place.text()?, place });
    let calls = root.get("call").map_or(Vec::new(), |calls| calls.items().collect());
    Ok(ScriptLaunch {
        settings: root.members_of("set")?,
        calls: calls.into_iter().map(call).collect::<Result<_, Finding>>()?,
        frames: root.get("frames").map(|frames| frames.whole(0..=MOST_FRAMES)).transpose()?,
        subgroup_size: crate::subgroup_size(&root)?,
    })
}

/// The data file that a setting names, in the form `{ "file": name }`.
pub fn file_name(value: &Json) -> Option<&str> {
    value["file"].as_str()
}
