//! Fills in a launch with what its dialect or its calls imply, before it is read as any other.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use warpscope_base::finding::Finding;
use warpscope_base::link::Call;
use warpscope_base::source::{FileId, Sources, Span};

use super::Module;
use crate::{Document, Node, linking};

pub(super) struct Completed {
    launch: Json,
    text: String,
    /// The variable or the entry point that each entry is for.
    places: BTreeMap<[String; 2], Span>,
    pub assumptions: Vec<String>,
}

impl Completed {
    /// `None` for a launch that has neither.
    pub fn of<M: Module>(sources: &Sources, root: &Node) -> Result<Option<Self>, Vec<Finding>> {
        let options = linking::read(root)?;
        if options.dialect.is_none() && options.calls.is_empty() {
            return Ok(None);
        }
        if let Some(dispatches) = root.get("dispatches").filter(|_| !options.calls.is_empty()) {
            let both = dispatches.error("a case with `returns` runs its calls, and no dispatches");
            return Err(both.with_help("put the dispatches in a case of their own").into());
        }
        let module = M::compile(sources, FileId::MAIN, &options, BTreeMap::new())?;
        let mut launch = root.value.tree();
        let assumptions = module.complete(&mut launch);

        let reflection = module.reflection();
        let mut places = BTreeMap::new();
        for variable in &reflection.resources {
            places.insert(["buffers".into(), variable.name.clone()], variable.span);
        }
        for (index, entry) in reflection.entries.iter().enumerate() {
            places.insert(["dispatches".into(), index.to_string()], entry.span);
        }
        if !options.calls.is_empty() {
            // Refuses a `buffers` that is no object, which could not take the entries below.
            root.members_of("buffers")?;
            let mut dispatches = Vec::new();
            for (index, call) in options.calls.iter().enumerate() {
                dispatches
                    .push(json!({ "entry": Call::entry(index), "workgroups": [1], "label": call.text }));
                places.insert(["dispatches".into(), index.to_string()], call.span);
                launch["buffers"][&call.text] = json!({ "fill": "zero" });
            }
            launch["dispatches"] = dispatches.into();
        }
        Ok(Some(Self { text: launch.to_string(), launch, places, assumptions }))
    }

    pub fn document<'a>(&'a self, given: &'a Document) -> Document<'a> {
        given.completed(&self.text, self.places.clone())
    }

    /// What a form shows for all that the user's launch leaves out.
    pub fn defaults(&self) -> Json {
        json!({ "buffers": self.launch["buffers"], "sliders": self.launch["sliders"] })
    }
}
