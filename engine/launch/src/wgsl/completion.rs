//! Fills in a launch with what its dialect implies, before it is read as any other.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use warpscope_base::finding::Finding;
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
    /// `None` for a launch that has no dialect.
    pub fn of<M: Module>(sources: &Sources, root: &Node) -> Result<Option<Self>, Vec<Finding>> {
        let options = linking::read(root)?;
        if options.dialect.is_none() {
            return Ok(None);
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
